//! JSON to a [`Tree`]: the walk through the subschemas. `link.rs` reads references, and `data.rs` the
//! members that hold no subschema.

use super::bare_map::{BARE_PROPERTIES, meant_schema};
use super::dialect::{DIALECT_UPGRADED, Dialect, KEYWORD_IGNORED, upgrade};
use super::link::Links;
use super::mend::{self, SCHEMA_MENDED};
use super::resolve::Scope;
use super::{Findings, Id, Keyword, Node, Operand, Place, Tree, Types};
use crate::diagnostic::{Code, Grade, Limits, PendingFinding, over_limit};
use crate::json::{Json, Map, Text, text};
use crate::pattern::Support;

/// The schema cannot be mended, or its draft is not 4, 6, 7, 2019-09 or 2020-12. The tool is left
/// out, since its calls could not be checked.
pub(crate) const SCHEMA_INVALID: Code = Code::new("schema-invalid", Grade::Error);

/// `true` is written as `{}` and `false` as `{"not": {}}`, or as `maxItems` where it ends a list.
/// Several hosts lose all of a server's tools over one boolean schema.
const BOOLEAN_RESPELLED: Code = Code::new("boolean-respelled", Grade::Exact);

/// The schema that a member of a tool holds, however it is wrapped.
pub(crate) struct Root {
    pub(crate) schema: Json,
    /// The source has the root's properties directly in the root.
    pub(crate) is_bare_map: bool,
    /// The key of the wrapper that it was in.
    pub(crate) wrapper: Option<Text>,
    was_wrapped: bool,
}

impl Root {
    pub(crate) fn of(member: &Json, field: &str, limits: &Limits) -> Self {
        let unwrapped = mend::unwrapped(member, limits.depth);
        let was_wrapped = unwrapped.is_some();
        let (schema, wrapper) = unwrapped.unwrap_or_else(|| (member.clone(), None));
        let meant = (field == "inputSchema").then(|| meant_schema(&schema)).flatten();
        Self { is_bare_map: meant.is_some(), schema: meant.unwrap_or(schema), wrapper, was_wrapped }
    }
}

/// Reads `schema`, which is the member `field` of `tool`. An error is the reason to leave it out.
pub(crate) fn read(
    schema: &Json,
    field: Text,
    tool: &Map<Json>,
    limits: &Limits,
) -> Result<(Tree, Findings), PendingFinding> {
    read_with(schema, field, tool, limits, crate::pattern::support)
}

/// As [`read`], without compiling patterns or saying what was respelled.
pub(crate) fn read_unchecked(
    schema: &Json,
    field: Text,
    tool: &Map<Json>,
    limits: &Limits,
) -> Result<Tree, PendingFinding> {
    read_with(schema, field, tool, limits, |_, _| Support::Matchable).map(|(tree, _)| tree)
}

/// Reads a schema that a generator's options hold. Its patterns must be ECMA-262, which keeps the
/// validator out of the generators' wasm module.
#[cfg(feature = "graphql")]
pub(crate) fn read_option(schema: &Json, field: Text) -> Result<Tree, PendingFinding> {
    let support = |pattern: &str, _| match jsonschema_regex::is_valid_ecma_regex(pattern) {
        true => Support::Matchable,
        false => Support::Invalid,
    };
    let (tree, mut found) = read_with(schema, field, &Map::default(), &Limits::default(), support)?;
    // It is copied into tools as it was written, so its author must mend it.
    found.retain(|code| code == SCHEMA_MENDED);
    let Some(mended) = found.with_pointers(&tree).into_iter().next() else { return Ok(tree) };
    let fault = mended.message.split(", and was read").next().unwrap_or_default();
    Err(SCHEMA_INVALID.at(mended.pointer.clone(), fault.to_owned()))
}

fn read_with(
    schema: &Json,
    field: Text,
    tool: &Map<Json>,
    limits: &Limits,
    pattern_support: fn(&str, bool) -> Support,
) -> Result<(Tree, Findings), PendingFinding> {
    let Root { ref schema, is_bare_map, wrapper, was_wrapped } = Root::of(schema, &field, limits);
    let (mut tree, mut findings) = (Tree::with_room(), Findings::default());
    let member = tree.place(Place::TOOL, field);
    let root = wrapper.map_or(member, |key| tree.place(member, key));
    if was_wrapped {
        let message = "must be the schema itself, and was read as the one that it holds";
        findings.add(SCHEMA_MENDED, member, message);
    }
    if is_bare_map {
        let message = "is only a map of properties, and was read as those of an object";
        findings.add(BARE_PROPERTIES, root, message);
    }
    let Some(dialect) = Dialect::of(schema) else {
        let place = tree.place(root, text!("$schema"));
        let message = "names an unknown dialect; use draft 4, 6, 7, 2019-09 or 2020-12";
        return Err(tree.finding(SCHEMA_INVALID, place, message));
    };
    tree.add(Node::any(root));
    let mut reader = Reader {
        tree,
        findings,
        schema,
        root,
        dialect,
        limits,
        pattern_support,
        is_bare_map,
        tool,
        subschemas: 0,
        links: None,
        tables: Vec::new(),
    };
    let node = reader.node(schema, root, &Scope::default())?;
    reader.tree.replace(Id::ROOT, node);
    reader.read_targets()?;
    reader.report_unused_definitions();
    reader.tree.settle(limits, &mut reader.findings)?;
    Ok((reader.tree, reader.findings))
}

pub(super) struct Reader<'a> {
    pub(super) tree: Tree,
    pub(super) findings: Findings,
    pub(super) schema: &'a Json,
    pub(super) tool: &'a Map<Json>,
    pub(super) root: Place,
    pub(super) dialect: Dialect,
    limits: &'a Limits,
    pub(super) pattern_support: fn(&str, bool) -> Support,
    is_bare_map: bool,
    subschemas: usize,
    /// Made at the first reference or identifier, since most schemas have neither.
    pub(super) links: Option<Box<Links>>,
    /// Each `$defs` or `definitions`, with how many members it has.
    pub(super) tables: Vec<(Place, usize)>,
}

impl Reader<'_> {
    pub(super) fn invalid(&self, place: Place, expected: &str) -> PendingFinding {
        self.tree.finding(SCHEMA_INVALID, place, format!("must be {expected}"))
    }

    fn child(&mut self, schema: &Json, place: Place, scope: &Scope) -> Result<Id, PendingFinding> {
        let node = self.node(schema, place, scope)?;
        Ok(self.tree.add(node))
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn node(
        &mut self,
        schema: &Json,
        place: Place,
        outer: &Scope,
    ) -> Result<Node, PendingFinding> {
        self.subschemas += 1;
        if self.subschemas > self.limits.schema_nodes {
            let cause = format!("has more than {} subschemas", self.limits.schema_nodes);
            return Err(over_limit(self.tree.pointer(self.root), &cause, "schemaNodes"));
        }
        let members = match schema {
            Json::Object(members) => members,
            Json::Bool(takes_all) => {
                let types = if *takes_all { Types::ALL } else { Types::NONE };
                return Ok(Node { was_boolean: true, ..Node::typed(place, types) });
            }
            _ => {
                let expected = "a schema: an object, true or false";
                let meant = mend::as_schema(schema).ok_or_else(|| self.invalid(place, expected))?;
                let message = format!("must be a schema, and was read as {meant}");
                self.findings.add(SCHEMA_MENDED, place, message);
                return self.node(&meant, place, outer);
            }
        };
        let inner = self.scope_begun_by(schema, outer);
        let scope = inner.as_ref().unwrap_or(outer);
        let has_properties = members.contains_key("properties");
        if has_properties && let Some(meant) = mend::unnested(members) {
            let place = self.tree.place(place, text!("properties"));
            let message =
                "must be a map of properties, and was read as the whole schema that it is";
            self.findings.add(SCHEMA_MENDED, place, message);
            return self.node(&meant, place, scope);
        }
        let misplaced = if has_properties { mend::misplaced_keywords(members) } else { Vec::new() };
        let hides_siblings =
            self.dialect == Dialect::Draft7 && members.contains_key("$ref") && place != self.root;
        let mut node = Node { entries: Vec::with_capacity(members.len()), ..Node::any(place) };
        for (key, value) in members.iter() {
            let keyword = Keyword::named(key);
            let upgraded = upgrade(key, value, members);
            let constrains =
                upgraded.is_some() || !(keyword.is_annotation() || keyword == Keyword::Ref);
            if self.dialect.predates(key) || (hides_siblings && constrains) {
                let message = "has no effect here in the schema's draft; name a later `$schema` to give it one";
                self.findings.add_at(KEYWORD_IGNORED, place, key.clone(), message);
            } else if let Some(upgraded) = upgraded {
                self.findings.add_at(DIALECT_UPGRADED, place, key.clone(), "written as in 2020-12");
                for (name, value) in &upgraded {
                    self.entry(&mut node, Keyword::named(name), key, value, scope)?;
                }
            } else if keyword == Keyword::If {
                let mut part = |key: Text| {
                    let schema = members.get(&key)?;
                    let place = self.tree.place(place, key);
                    Some(self.subschema(schema, place, scope))
                };
                let when = part(key.clone()).transpose()?.unwrap_or(Id::ROOT);
                let (then, otherwise) =
                    (part(text!("then")).transpose()?, part(text!("else")).transpose()?);
                node.set(keyword, Operand::Conditional { when, then, otherwise });
            } else if keyword == Keyword::Properties && !misplaced.is_empty() {
                let mut table = value.as_object().cloned().unwrap_or_default();
                table.retain(|name, _| misplaced.iter().all(|(key, _)| *key != name));
                self.entry(&mut node, keyword, key, &table.into(), scope)?;
            } else if !(matches!(key.as_str(), "then" | "else") && members.contains_key("if")) {
                self.entry(&mut node, keyword, key, value, scope)?;
            }
        }
        if node.has(Keyword::Properties) {
            self.gather_misplaced(&mut node, members, &misplaced);
        }
        if node.types == Types::OBJECT
            && node.data(Keyword::Default).is_some_and(mend::is_empty_list)
        {
            let message = "is a list where an object belongs, and was read as {}";
            self.findings.add_at(KEYWORD_IGNORED, place, Keyword::Default, message);
            node.set_data(Keyword::Default, Json::object([]));
        }
        self.end_closed_list(&mut node);
        Ok(node)
    }

    /// A child that will be written as an object, whatever it was.
    fn subschema(
        &mut self,
        schema: &Json,
        place: Place,
        scope: &Scope,
    ) -> Result<Id, PendingFinding> {
        if let Json::Bool(_) = schema {
            self.findings.add(BOOLEAN_RESPELLED, place, "written without a boolean schema");
        }
        self.child(schema, place, scope)
    }

    /// `key` is how the source spells `keyword`.
    #[cfg_attr(hot_paths, optimize(speed))]
    fn entry(
        &mut self,
        node: &mut Node,
        keyword: Keyword,
        key: &Text,
        value: &Json,
        scope: &Scope,
    ) -> Result<(), PendingFinding> {
        use Keyword as K;
        let operand = match (keyword, value) {
            (K::Extension | K::Dialect, _) => return self.other_member(node, key, value, scope),
            (K::Const | K::Default | K::Header, _) => Operand::Data(value.clone()),
            // Generators write null for what was not set.
            (_, Json::Null) => return self.ignore(node.place, key),
            // As in draft 3. The object that has the property reads it.
            (K::Required, _) if mend::as_boolean(value).is_some() => {
                let message = "must be a list of names, and was read as whether this property is in its object's";
                self.findings.add_at(SCHEMA_MENDED, node.place, key.clone(), message);
                return Ok(());
            }
            (K::Ref, Json::String(reference)) => return self.refer(node, key, reference, scope),
            (K::Pattern, Json::String(pattern)) => {
                let place = self.tree.place(node.place, key.clone());
                Operand::Data(Json::String(self.pattern(pattern, place, false)))
            }
            (K::Type, _) => return self.types(node, key, value),
            (K::AdditionalProperties | K::UnevaluatedProperties | K::UnevaluatedItems, _) => {
                let place = self.tree.place(node.place, key.clone());
                Operand::One(self.child(value, place, scope)?)
            }
            (K::Items | K::Contains | K::PropertyNames | K::Not, _) => {
                let place = self.tree.place(node.place, key.clone());
                Operand::One(self.subschema(value, place, scope)?)
            }
            (K::AllOf | K::AnyOf | K::OneOf | K::PrefixItems, Json::Array(items))
                if !items.is_empty() =>
            {
                let list = self.tree.place(node.place, key.clone());
                let mut ids = node.list(keyword).to_vec();
                for (index, item) in items.iter().enumerate() {
                    let place = self.tree.place(list, index.to_string().into());
                    ids.push(self.subschema(item, place, scope)?);
                }
                Operand::List(ids)
            }
            (K::Properties | K::PatternProperties | K::DependentSchemas, Json::Object(members)) => {
                let table = match self.is_bare_map && node.place == self.root {
                    true => self.root,
                    false => self.tree.place(node.place, key.clone()),
                };
                let mut ids = Map::with_capacity(members.len());
                for (name, member) in members.iter() {
                    let place = self.tree.place(table, name.clone());
                    let name = match keyword {
                        K::PatternProperties => self.pattern(name, place, true),
                        _ => name.clone(),
                    };
                    ids.insert(name, self.subschema(member, place, scope)?);
                }
                Operand::Named(Box::new(ids))
            }
            _ => match keyword.unmet_by(value) {
                None if keyword == K::Required => {
                    Operand::Data(self.without_repeats(node.place, key, value))
                }
                None => Operand::Data(value.clone()),
                Some(expected) => {
                    let place = self.tree.place(node.place, key.clone());
                    return match mend::value_meant(keyword, value) {
                        Some(meant) => {
                            let message = format!("must be {expected}, and was read as that");
                            self.findings.add(SCHEMA_MENDED, place, message);
                            self.entry(node, keyword, key, &meant, scope)
                        }
                        None if keyword.is_annotation() || keyword == K::Format => {
                            self.ignore(node.place, key)
                        }
                        None => self.unset(keyword, value, place, expected),
                    };
                }
            },
        };
        node.set(keyword, operand);
        Ok(())
    }

    /// `items: false` as `maxItems`, which validators of every draft read alike.
    fn end_closed_list(&self, node: &mut Node) {
        if node.one(Keyword::Items).is_some_and(|items| self.tree[items].types == Types::NONE) {
            node.take(Keyword::Items);
            let most = node.list(Keyword::PrefixItems).len();
            if node
                .data(Keyword::MaxItems)
                .and_then(Json::as_f64)
                .is_none_or(|given| given > most as f64)
            {
                node.set_data(Keyword::MaxItems, Json::integer(most as i64));
            }
        }
    }
}
