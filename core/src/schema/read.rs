//! JSON to a [`Tree`].

use std::collections::VecDeque;

use foldhash::HashMap;

use super::dialect::{DIALECT_UPGRADED, Dialect, KEYWORD_IGNORED, upgrade};
use super::pattern::is_pattern;
use super::resolve::{Resolver, Scope, Target, Unresolved};
use super::{Held, Id, Keyword, Node, Nullable, Place, Tree, Types};
use crate::finding::{Code, Grade, Remark};
use crate::json::{Json, Map, Set, Text, text};
use crate::limits::{Limits, over_limit};
use crate::names::Names;

/// The schema is not valid JSON Schema, or names a dialect other than draft 4, 6, 7, 2019-09 or
/// 2020-12. The tool is left out, since its calls could not be checked.
pub(crate) const SCHEMA_INVALID: Code = Code::new("schema-invalid", Grade::Error);

/// A `$ref` points at nothing in the schema. The tool is left out.
const REFERENCE_DANGLING: Code = Code::new("reference-dangling", Grade::Error);

/// A `$ref` points at another document, and nothing is ever fetched. The tool is left out; copy the
/// other schema under `$defs`.
const REFERENCE_REMOTE: Code = Code::new("reference-remote", Grade::Error);

/// References are written as `#/$defs/Name`. Identifiers and anchors, which only served to find
/// their targets, are left out.
const REFERENCE_RESPELLED: Code = Code::new("reference-respelled", Grade::Exact);

/// Definitions that nothing refers to are left out.
const DEFINITIONS_UNUSED: Code = Code::new("definitions-unused", Grade::Exact);

/// `true` is written as `{}` and `false` as `{"not": {}}`, or as `maxItems` where it ends a list.
/// Several hosts lose all of a server's tools over one boolean schema.
const BOOLEAN_RESPELLED: Code = Code::new("boolean-respelled", Grade::Exact);

/// Reads the schema in the member `field` of a tool. An error is the reason to leave it out.
pub(crate) fn read(schema: &Json, field: Text, limits: &Limits) -> Result<Tree, Remark> {
    let mut tree = Tree::default();
    let root = tree.place(Place::TOOL, field);
    let Some(dialect) = Dialect::of(schema) else {
        let place = tree.place(root, text!("$schema"));
        let message = "names an unknown dialect; use draft 4, 6, 7, 2019-09 or 2020-12";
        return Err(tree.remark(SCHEMA_INVALID, place, message));
    };
    tree.add(Node::any(root));
    let mut reader =
        Reader { tree, schema, root, dialect, limits, links: None, tables: Vec::new() };
    let node = reader.node(schema, root, &Scope::default())?;
    reader.tree.replace(Id::ROOT, node);
    while let Some((id, target, scope)) =
        reader.links.as_mut().and_then(|links| links.unread.pop_front())
    {
        let place =
            target.path.into_iter().fold(root, |place, token| reader.tree.place(place, token));
        let node = reader.node(&target.schema, place, &scope)?;
        reader.tree.replace(id, node);
    }
    reader.note_unused_definitions();
    reader.tree.settle(limits)?;
    Ok(reader.tree)
}

struct Reader<'a> {
    tree: Tree,
    schema: &'a Json,
    root: Place,
    dialect: Dialect,
    limits: &'a Limits,
    /// Made at the first reference or identifier, since most schemas have neither.
    links: Option<Box<Links>>,
    /// Each `$defs` or `definitions`, with how many members it has.
    tables: Vec<(Place, usize)>,
}

struct Links {
    resolver: Resolver,
    names: Names,
    targets: HashMap<(Vec<Text>, Scope), (Text, Id)>,
    unread: VecDeque<(Id, Target, Scope)>,
}

impl Reader<'_> {
    fn links(&mut self) -> &mut Links {
        self.links.get_or_insert_with(|| {
            let resolver = Resolver::new(self.schema, self.dialect == Dialect::Draft7);
            let root = (Vec::new(), resolver.enter(self.schema, &Scope::default()));
            let mut names = Names::default();
            // A definition that has a name keeps it, whichever reference comes first.
            let table = self.schema.get("$defs").or_else(|| self.schema.get("definitions"));
            table
                .and_then(Json::as_object)
                .into_iter()
                .flat_map(Map::keys)
                .for_each(|name| names.reserve(name));
            let targets = [(root, (names.fresh("Root"), Id::ROOT))].into_iter().collect();
            Box::new(Links { resolver, names, targets, unread: VecDeque::new() })
        })
    }

    fn invalid(&self, place: Place, expected: &str) -> Remark {
        self.tree.remark(SCHEMA_INVALID, place, format!("must be {expected}"))
    }

    fn child(&mut self, schema: &Json, place: Place, scope: &Scope) -> Result<Id, Remark> {
        let node = self.node(schema, place, scope)?;
        Ok(self.tree.add(node))
    }

    fn node(&mut self, schema: &Json, place: Place, outer: &Scope) -> Result<Node, Remark> {
        if self.tree.len() > self.limits.schema_nodes {
            let cause = format!("has more than {} subschemas", self.limits.schema_nodes);
            return Err(over_limit(self.tree.pointer(self.root), &cause, "schemaNodes"));
        }
        let members = match schema {
            Json::Object(members) => members,
            Json::Bool(takes_all) => {
                let types = if *takes_all { Types::ALL } else { Types::NONE };
                return Ok(Node { was_boolean: true, ..Node::typed(place, types) });
            }
            _ => return Err(self.invalid(place, "a schema: an object, true or false")),
        };
        let is_resource = |key: &Text| {
            matches!(key.as_str(), "$id" | "id" | "$dynamicAnchor" | "$recursiveAnchor")
        };
        let inner = members.keys().any(is_resource).then(|| {
            let root = self.schema;
            let resolver = &self.links().resolver;
            resolver.enter(schema, &resolver.or_root(root, outer))
        });
        let scope = inner.as_ref().unwrap_or(outer);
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
                self.tree.note_keyword(KEYWORD_IGNORED, place, key.clone(), message);
            } else if let Some(upgraded) = upgraded {
                self.tree.note_keyword(
                    DIALECT_UPGRADED,
                    place,
                    key.clone(),
                    "written as in 2020-12",
                );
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
                node.set(keyword, Held::Conditional { when, then, otherwise });
            } else if !(matches!(key.as_str(), "then" | "else") && members.contains_key("if")) {
                self.entry(&mut node, keyword, key, value, scope)?;
            }
        }
        self.end_closed_list(&mut node);
        Ok(node)
    }

    /// A child that will be written as an object, whatever it was.
    fn subschema(&mut self, schema: &Json, place: Place, scope: &Scope) -> Result<Id, Remark> {
        if let Json::Bool(_) = schema {
            self.tree.note(BOOLEAN_RESPELLED, place, "written without a boolean schema");
        }
        self.child(schema, place, scope)
    }

    /// `key` is how the source spells `keyword`.
    fn entry(
        &mut self,
        node: &mut Node,
        keyword: Keyword,
        key: &Text,
        value: &Json,
        scope: &Scope,
    ) -> Result<(), Remark> {
        use Keyword as K;
        let held = match (keyword, value) {
            (K::Extension | K::Dialect, _) => return self.other(node, key, value, scope),
            (K::Const | K::Default | K::Header, _) => Held::Data(value.clone()),
            // Generators write null for what was not set, and draft 3 marked a property as required.
            (_, Json::Null) | (K::Required, Json::Bool(_)) => return self.ignore(node.place, key),
            (K::Ref, Json::String(reference)) => return self.refer(node, key, reference, scope),
            (K::Type, _) => return self.types(node, key, value),
            (K::AdditionalProperties | K::UnevaluatedProperties | K::UnevaluatedItems, _) => {
                let place = self.tree.place(node.place, key.clone());
                Held::One(self.child(value, place, scope)?)
            }
            (K::Items | K::Contains | K::PropertyNames | K::Not, _) => {
                let place = self.tree.place(node.place, key.clone());
                Held::One(self.subschema(value, place, scope)?)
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
                Held::List(ids)
            }
            (K::Properties | K::PatternProperties | K::DependentSchemas, Json::Object(members)) => {
                let table = self.tree.place(node.place, key.clone());
                let mut ids = Map::with_capacity_and_hasher(members.len(), Default::default());
                for (name, member) in members.iter() {
                    let place = self.tree.place(table, name.clone());
                    if keyword == K::PatternProperties && !is_pattern(name) {
                        return Err(self.invalid(place, "named by a regular expression"));
                    }
                    ids.insert(name.clone(), self.subschema(member, place, scope)?);
                }
                Held::Named(Box::new(ids))
            }
            _ => match unmet(keyword, value) {
                None if keyword == K::Required => {
                    Held::Data(self.without_repeats(node.place, key, value))
                }
                None => Held::Data(value.clone()),
                Some(_) if keyword.is_annotation() || keyword == K::Format => {
                    return self.ignore(node.place, key);
                }
                Some(expected) => {
                    let place = self.tree.place(node.place, key.clone());
                    return Err(self.invalid(place, expected));
                }
            },
        };
        node.set(keyword, held);
        Ok(())
    }

    fn ignore(&mut self, place: Place, key: &Text) -> Result<(), Remark> {
        self.tree.note_keyword(
            KEYWORD_IGNORED,
            place,
            key.clone(),
            "has a value that means nothing here, and was left out",
        );
        Ok(())
    }

    fn without_repeats(&mut self, place: Place, key: &Text, list: &Json) -> Json {
        let names = list.as_array().unwrap_or_default();
        if names.len() < 2 {
            return list.clone();
        }
        let distinct: Set<&Text> = names.iter().filter_map(Json::as_text).collect();
        if distinct.len() == names.len() {
            return list.clone();
        }
        self.tree.note_keyword(DIALECT_UPGRADED, place, key.clone(), "repeats were left out");
        Json::array(distinct.into_iter().cloned().map(Json::String))
    }

    fn types(&mut self, node: &mut Node, key: &Text, value: &Json) -> Result<(), Remark> {
        let names = value.as_array().unwrap_or(std::slice::from_ref(value));
        let types = names
            .iter()
            .try_fold(Types::NONE, |all, name| Some(all | Types::named(name.as_str()?)?));
        let Some(types) = types.filter(|&types| types != Types::NONE) else {
            let place = self.tree.place(node.place, key.clone());
            return Err(self.invalid(
                place,
                "string, number, integer, boolean, array, object or null, or a list of these",
            ));
        };
        node.types = types;
        let written = self.without_repeats(node.place, key, value);
        node.set(Keyword::Type, Held::Data(written));
        Ok(())
    }

    /// A member that is not kept as a keyword of 2020-12.
    fn other(
        &mut self,
        node: &mut Node,
        key: &Text,
        value: &Json,
        scope: &Scope,
    ) -> Result<(), Remark> {
        let place = node.place;
        match (key.as_str(), value) {
            ("$dynamicRef" | "$recursiveRef", Json::String(reference)) => {
                return self.refer(node, key, reference, scope);
            }
            ("$schema", _)
                if place == self.root
                    && value.as_str() == Some("https://json-schema.org/draft/2020-12/schema") =>
            {
                node.set(Keyword::Dialect, Held::Data(value.clone()));
            }
            ("$schema", _) => self.tree.note_keyword(
                DIALECT_UPGRADED,
                place,
                key.clone(),
                "left out: the schema is now 2020-12, which needs none",
            ),
            (
                "$id" | "id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" | "$vocabulary",
                _,
            ) => {
                self.tree.note_keyword(
                    REFERENCE_RESPELLED,
                    place,
                    key.clone(),
                    "left out: no reference needs it",
                );
            }
            ("$defs" | "definitions", _) => {
                let table = self.tree.place(place, key.clone());
                self.tables.push((table, value.as_object().map_or(0, Map::len)));
            }
            ("nullable", Json::Bool(nullable)) => {
                node.nullable = *nullable;
                self.tree.null_spellings.push((place, nullable.then_some(Nullable::Keyword)));
            }
            (
                "nullable" | "then" | "else" | "dependencies" | "$dynamicRef" | "$recursiveRef"
                | "contentSchema",
                _,
            ) => return self.ignore(place, key),
            _ => node.entries.push((
                Keyword::Extension,
                Held::Extension(Box::new((key.clone(), value.clone()))),
            )),
        }
        Ok(())
    }

    fn refer(
        &mut self,
        node: &mut Node,
        key: &Text,
        reference: &str,
        scope: &Scope,
    ) -> Result<(), Remark> {
        let root = self.schema;
        let resolver = &self.links().resolver;
        let scope = &resolver.or_root(root, scope);
        let (target, scope) = match resolver.resolve(reference, key != "$ref", scope) {
            Ok(found) => found,
            Err(why) => {
                let (code, fault) = match why {
                    Unresolved::Dangling => (
                        REFERENCE_DANGLING,
                        "points at nothing in this schema; correct it or add the definition",
                    ),
                    Unresolved::Remote => (
                        REFERENCE_REMOTE,
                        "is in another document, and nothing is fetched; copy that schema under `$defs`",
                    ),
                };
                let place = self.tree.place(node.place, key.clone());
                return Err(self.tree.remark(code, place, format!("`{reference}` {fault}")));
            }
        };
        let identity = (target.path.clone(), scope);
        let (name, id) = match self.links().targets.get(&identity) {
            Some(known) => known.clone(),
            None => {
                let id = self.tree.add(Node::any(node.place));
                let links = self.links();
                let name = links.names.for_definition(&target.path);
                links.unread.push_back((id, target, identity.1.clone()));
                links.targets.insert(identity, (name.clone(), id));
                (name, id)
            }
        };
        if reference.strip_prefix("#/$defs/") != Some(&name) && (id, reference) != (Id::ROOT, "#") {
            self.tree.note_keyword(
                REFERENCE_RESPELLED,
                node.place,
                key.clone(),
                "written as a reference into `$defs`",
            );
        }
        self.tree.has_references = true;
        let held = Held::Reference(name, id);
        if node.has(Keyword::Ref) {
            let second = self.tree.add(Node::any(node.place).with(Keyword::Ref, held));
            node.set(Keyword::AllOf, Held::List([node.list(Keyword::AllOf), &[second]].concat()));
        } else {
            node.set(Keyword::Ref, held);
        }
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
                node.set(Keyword::MaxItems, Held::Data(Json::integer(most as i64)));
            }
        }
    }

    fn note_unused_definitions(&mut self) {
        let mut used: HashMap<String, Set<&Text>> = HashMap::default();
        for (path, _) in self.links.iter().flat_map(|links| links.targets.keys()) {
            if let Some((name, table)) = path.split_last() {
                let table = table.iter().fold(self.tree.pointer(self.root), |at, token| {
                    crate::json::join_pointer(&at, token)
                });
                used.entry(table).or_default().insert(name);
            }
        }
        for &(table, count) in &self.tables {
            if count == 0 || used.get(&self.tree.pointer(table)).map_or(0, Set::len) < count {
                self.tree.note(
                    DEFINITIONS_UNUSED,
                    table,
                    "definitions that nothing refers to were left out",
                );
            }
        }
    }
}

/// What the value of a keyword that holds data must be, if it is not that.
fn unmet(keyword: Keyword, value: &Json) -> Option<&'static str> {
    use Keyword as K;
    let is_names = |value: &Json| {
        value.as_array().is_some_and(|names| names.iter().all(|name| name.as_str().is_some()))
    };
    let number = value.as_f64();
    let (holds, expected) = match keyword {
        K::Minimum | K::Maximum | K::ExclusiveMinimum | K::ExclusiveMaximum => {
            (number.is_some(), "a number")
        }
        K::MultipleOf => (number.is_some_and(|step| step > 0.0), "a number above 0"),
        K::MinLength
        | K::MaxLength
        | K::MinItems
        | K::MaxItems
        | K::MinContains
        | K::MaxContains
        | K::MinProperties
        | K::MaxProperties => (
            number.is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
            "an integer of 0 or more",
        ),
        K::UniqueItems | K::Deprecated | K::ReadOnly | K::WriteOnly => {
            (matches!(value, Json::Bool(_)), "true or false")
        }
        K::Enum | K::Examples => (value.as_array().is_some(), "a list"),
        K::Required => (is_names(value), "a list of names"),
        K::DependentRequired => (
            value.as_object().is_some_and(|lists| lists.values().all(is_names)),
            "an object of lists of names",
        ),
        K::Pattern => (value.as_str().is_some_and(is_pattern), "a regular expression"),
        K::AllOf | K::AnyOf | K::OneOf | K::PrefixItems => (false, "a list of one or more schemas"),
        K::Properties | K::PatternProperties | K::DependentSchemas => {
            (false, "an object of schemas")
        }
        _ => (value.as_str().is_some(), "a string"),
    };
    (!holds).then_some(expected)
}
