//! Schema Objects as JSON Schema 2020-12. Each target of a reference is converted once, and shared
//! by the tools that reach it.

mod closed;
mod discriminator;
mod keywords;
pub(super) mod object;

use foldhash::{HashMap, HashSet};

use super::description::{Description, Version};
use super::files::{Identity, Node};
use super::flaw::Flaw;
use crate::json::{Json, Map, Set, Text, text};
use crate::schema::names::Names;
use crate::schema::{DATA_KEYWORDS, Keyword, SCHEMA_TABLES};

const DEFINITIONS: &str = "#/$defs/";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Request,
    Response,
}

impl Direction {
    /// The keyword of the properties that it leaves out.
    fn mark(self) -> &'static str {
        if self == Self::Request { "readOnly" } else { "writeOnly" }
    }
}

/// How a schema that has a discriminator is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// As a value, which is one of the kinds that the discriminator tells apart.
    Value,
    /// As what those kinds have in common.
    Base,
}

struct Definition<'a> {
    node: Node<'a>,
    role: Role,
    /// With the names of the definitions that it refers to.
    converted: Option<Result<(Json, Vec<Text>), Flaw>>,
}

/// What the schemas around one, which apply to the same value, mean for it.
#[derive(Clone, Copy, Default)]
struct Around<'s> {
    depth: usize,
    /// The properties that this direction leaves out.
    hidden: Option<&'s HashSet<Text>>,
    /// The properties that a closed part must take, since another part declares them.
    declared: Option<&'s Set<Text>>,
    /// The definition that this is a part of, through `allOf` alone.
    owner: Identity,
    /// Whether it is an entry of an `allOf`.
    is_extended: bool,
}

pub(super) struct Schemas<'a> {
    description: &'a Description<'a>,
    direction: Direction,
    definitions: Map<Definition<'a>>,
    named: HashMap<(Identity, Role), Text>,
    names: Names,
    family: Option<discriminator::Family<'a>>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(description: &'a Description<'a>, direction: Direction) -> Self {
        let (definitions, named, names) = Default::default();
        Self { description, direction, definitions, named, names, family: None }
    }

    /// The schema at `node`, with references into `#/$defs`. One that is absent takes any value.
    pub(super) fn convert(&mut self, node: Node<'a>) -> Result<Json, Flaw> {
        self.schema(node, Role::Value, Around::default())
    }

    /// Adds the definitions that `root` reaches, nearest first. Those past `budget` bytes take any value.
    pub(super) fn complete(&mut self, mut root: Map<Json>, budget: usize) -> Result<Json, Flaw> {
        let mut reached: Set<Text> = references(&root.clone().into()).into_iter().collect();
        let (mut table, mut bytes) = (Map::default(), 0_usize);
        while let Some(name) = reached.get_index(table.len()).cloned() {
            let (schema, needs) = self.definition(&name)?;
            self.description.files.spend(1 + needs.len())?;
            bytes += if budget == usize::MAX { 0 } else { schema.size() };
            let fits = bytes <= budget || table.is_empty();
            reached.extend(needs.into_iter().filter(|_| fits));
            table.insert(name, if fits { schema } else { Json::object([]) });
        }
        if !table.is_empty() {
            root.insert(text!("$defs"), table.into());
        }
        Ok(root.into())
    }

    /// `root` as the definition that it refers to, if it does nothing else.
    pub(super) fn without_reference(&mut self, root: Map<Json>) -> Result<Map<Json>, Flaw> {
        let target = if root.len() == 1 { self.target(&root.clone().into())? } else { None };
        Ok(target.and_then(|it| it.as_object().cloned()).unwrap_or(root))
    }

    /// What a converted schema's `$ref` leads to.
    fn target(&mut self, schema: &Json) -> Result<Option<Json>, Flaw> {
        let name = schema.get("$ref").and_then(|it| it.as_str()?.strip_prefix(DEFINITIONS));
        name.map(|name| Ok(self.definition(name)?.0)).transpose()
    }

    fn definition(&mut self, name: &str) -> Result<(Json, Vec<Text>), Flaw> {
        let Some(&Definition { node, role, ref converted }) = self.definitions.get(name) else {
            return Ok(Default::default());
        };
        if let Some(converted) = converted {
            return converted.clone();
        }
        let schema =
            self.schema(node, role, Around { owner: node.identity(), ..Around::default() });
        let converted = schema.map(|schema| (schema.clone(), references(&schema)));
        if let Some(definition) = self.definitions.get_mut(name) {
            definition.converted = Some(converted.clone());
        }
        converted
    }

    /// The value of a `$ref` to `node`, which `reference` led to. It is converted when a tool needs it.
    fn refer(&mut self, node: Node<'a>, reference: &str, role: Role) -> Json {
        let role = if discriminator::property_of(node).is_some() { role } else { Role::Value };
        let identity = std::num::NonZero::new(node.identity());
        let identity = identity.map_or(std::ptr::from_ref(node.value).addr(), usize::from);
        let name = self.named.entry((identity, role)).or_insert_with(|| {
            let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
            let stem = name_in(reference).replace(|it| !is_plain(it), "_");
            let suffix = if role == Role::Base || stem.is_empty() { "Base" } else { "" };
            let name = self.names.fresh(&(stem + suffix));
            self.definitions.insert(name.clone(), Definition { node, role, converted: None });
            name
        });
        Json::string(format!("{DEFINITIONS}{name}"))
    }

    fn schema(&mut self, node: Node<'a>, role: Role, around: Around<'_>) -> Result<Json, Flaw> {
        let files = self.description.files;
        let Some(members) = node.value.as_object() else {
            // `fit` mends or reports what is no schema.
            return Ok(if node.value.is_null() { Json::object([]) } else { node.value.clone() });
        };
        files.spend(1 + members.len())?;
        if around.depth > files.limits.depth {
            return Err(node.flaw("the schema nests more deeply than the limit `depth` allows"));
        }
        if role == Role::Value
            && let Some(kinds) = self.kinds_of_parent(node)?
        {
            return Ok(kinds);
        }
        let own_hidden = self.hidden(node, around.hidden)?;
        let hidden = own_hidden.as_ref().or(around.hidden);
        let is_hidden = |name: &str| hidden.is_some_and(|it| it.contains(name));
        let own_declared =
            if around.declared.is_none() { self.declared_together(node)? } else { None };
        let declared = around.declared.or(own_declared.as_ref());
        let below = Around { depth: around.depth + 1, ..Around::default() };
        let beside = Around { hidden, ..below };
        let reference = ["$ref", "$dynamicRef"].iter().find_map(|it| members.get(it)?.as_str());
        let ignores_siblings =
            reference.is_some() && self.description.version != Version::OpenApi31;

        let mut out = Map::with_capacity(members.len());
        for (key, member) in node.members() {
            let value = match (key.as_str(), member.value) {
                (key, Json::Null) if key != "const" => continue,
                _ if ignores_siblings && !Keyword::named(key).is_annotation() => continue,
                ("anyOf" | "oneOf", _) if role == Role::Base => continue,
                ("anyOf" | "oneOf", Json::Array(_))
                    if key == "oneOf" || node.has("discriminator") =>
                {
                    self.tagged_branches(node, member, beside)?
                }
                ("allOf", Json::Array(_)) => self.list(
                    member,
                    Around { declared, owner: around.owner, is_extended: true, ..beside },
                )?,
                ("anyOf", Json::Array(_)) => self.list(member, beside)?,
                ("prefixItems" | "items", Json::Array(_)) => self.list(member, below)?,
                ("then" | "else", _) => self.schema(member, Role::Value, beside)?,
                (key, _) if keywords::ONE_SCHEMA.contains(&key) => {
                    self.schema(member, Role::Value, below)?
                }
                ("$defs" | "definitions", _) => continue,
                (key, Json::Object(_)) if SCHEMA_TABLES.contains(&key) => {
                    let mut table = Map::default();
                    for (name, it) in member.members() {
                        if key != "properties" || !is_hidden(name) {
                            table.insert(name.clone(), self.schema(it, Role::Value, below)?);
                        }
                    }
                    table.into()
                }
                ("required", Json::Array(names)) => {
                    files.spend(names.len())?;
                    Json::array(
                        names.iter().filter(|it| !it.as_str().is_some_and(is_hidden)).cloned(),
                    )
                }
                _ => {
                    keywords::copy(key, members, self.direction, &mut out);
                    continue;
                }
            };
            out.insert(key.clone(), value);
        }
        if let Some(reference) = reference {
            self.add_reference(
                node,
                reference,
                Around { hidden, depth: below.depth, ..around },
                &mut out,
            )?;
        }
        if let Some(declared) = declared {
            closed::admit(&mut out, declared.iter().filter(|name| !is_hidden(name)));
        }
        keywords::reconcile_enum(&mut out);
        Ok(keywords::with_null(out, node.is_set("nullable") || node.is_set("x-nullable")))
    }

    fn list(&mut self, list: Node<'a>, around: Around<'_>) -> Result<Json, Flaw> {
        let schemas = list.items().map(|it| {
            let is_base = around.is_extended && discriminator::speaks_for_whole(it);
            self.schema(it, if is_base { Role::Base } else { Role::Value }, around)
        });
        Ok(Json::array(schemas.collect::<Result<Vec<_>, _>>()?))
    }

    fn add_reference(
        &mut self,
        node: Node<'a>,
        reference: &str,
        around: Around<'_>,
        out: &mut Map<Json>,
    ) -> Result<(), Flaw> {
        let target = self.description.files.resolve(node, reference)?;
        let role = match around.is_extended && self.is_kind_of(around.owner, target)? {
            true => Role::Base,
            false => Role::Value,
        };
        if !self.shows_any(target, around.hidden)?
            && !self.refuses_any(target, around.declared, around.depth)?
        {
            out.insert(text!("$ref"), self.refer(target, reference, role));
            return Ok(());
        }
        // The shared definition has a property that a schema beside it leaves out, or refuses one
        // that such a schema declares.
        let copy = self.schema(target, role, Around { owner: target.identity(), ..around })?;
        let others = out.get("allOf").and_then(Json::as_array).unwrap_or_default();
        let parts = Json::array(others.iter().cloned().chain([copy]));
        out.insert(text!("allOf"), parts);
        Ok(())
    }

    /// `node`, and the schemas that it takes in through `$ref` and `allOf`, outermost first.
    fn parts(&self, node: Node<'a>) -> Result<Vec<Node<'a>>, Flaw> {
        let (mut parts, mut seen, mut next) = (vec![node], HashSet::default(), 0);
        while let Some(&part) = parts.get(next) {
            let reference = part.get("$ref").value.as_str();
            // A reference that leads nowhere is reported if a tool needs it.
            let target = reference.and_then(|it| self.description.files.resolve(part, it).ok());
            let inner = target.into_iter().chain(part.get("allOf").items());
            parts.extend(inner.filter(|it| seen.insert(it.identity())));
            self.description.files.spend(1)?;
            next += 1;
        }
        Ok(parts)
    }

    /// `outer` and the properties that the parts of `node` leave out, if that is more than `outer`.
    fn hidden(
        &self,
        node: Node<'a>,
        outer: Option<&HashSet<Text>>,
    ) -> Result<Option<HashSet<Text>>, Flaw> {
        if !["properties", "allOf", "required"].iter().any(|key| node.has(key)) {
            return Ok(None);
        }
        let mut hidden = self.marked(node)?;
        // What is required beside a union may be declared in its branches.
        for union in [node.get("oneOf"), node.get("anyOf")] {
            let required = node.get("required").items().filter_map(|it| it.value.as_text());
            let mut names: Vec<_> = required.filter(|_| union.items().next().is_some()).collect();
            for branch in union.items() {
                if names.is_empty() {
                    break;
                }
                let marked = self.marked(branch)?;
                names.retain(|name| marked.contains(*name));
            }
            hidden.extend(names.into_iter().cloned());
        }
        if hidden.is_empty() {
            return Ok(None);
        }
        self.description.files.spend(outer.map_or(0, HashSet::len))?;
        hidden.extend(outer.into_iter().flatten().cloned());
        Ok(Some(hidden))
    }

    /// The properties that are `readOnly` in a request, or `writeOnly` in a response.
    fn marked(&self, node: Node<'a>) -> Result<HashSet<Text>, Flaw> {
        let mark = self.direction.mark();
        let mut names = HashSet::default();
        for (name, property) in
            self.parts(node)?.iter().flat_map(|it| it.get("properties").members())
        {
            if self
                .parts(property)?
                .iter()
                .find(|it| it.has(mark))
                .is_some_and(|it| it.is_set(mark))
            {
                names.insert(name.clone());
            }
        }
        Ok(names)
    }

    /// Whether `node`, converted alone, would declare or require one of `hidden`.
    fn shows_any(&self, node: Node<'a>, hidden: Option<&HashSet<Text>>) -> Result<bool, Flaw> {
        let Some(hidden) = hidden else { return Ok(false) };
        let own = self.marked(node)?;
        Ok(self.parts(node)?.iter().any(|part| {
            let required = part.get("required").items().filter_map(|it| it.value.as_text());
            let mut names = part.get("properties").members().map(|(name, _)| name).chain(required);
            names.any(|name| hidden.contains(name) && !own.contains(name))
        }))
    }
}

/// The name of the component, or of the file, that a reference ends in.
fn name_in(reference: &str) -> &str {
    let last = reference.rsplit(['/', '#']).next().unwrap_or_default();
    if reference.contains('#') { last } else { last.rsplit_once('.').map_or(last, |it| it.0) }
}

/// The definitions that a converted schema refers to.
fn references(schema: &Json) -> Vec<Text> {
    fn gather(schema: &Json, names: &mut Vec<Text>) {
        schema.as_array().unwrap_or_default().iter().for_each(|it| gather(it, names));
        for (key, value) in schema.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("$ref", Json::String(it)) => {
                    names.extend(it.strip_prefix(DEFINITIONS).map(Text::from))
                }
                (key, _) if DATA_KEYWORDS.contains(&key) => {}
                (key, Json::Object(table)) if SCHEMA_TABLES.contains(&key) => {
                    table.values().for_each(|it| gather(it, names));
                }
                _ => gather(value, names),
            }
        }
    }
    let mut names = Vec::new();
    gather(schema, &mut names);
    names
}
