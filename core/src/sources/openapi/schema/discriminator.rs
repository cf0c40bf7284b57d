//! A discriminator, as a union whose branches each demand their own values of its property.

use foldhash::{HashMap, HashSet};

use super::{Around, Role, Schemas, keywords, name_in};
use crate::json::{Json, Map, Text, text};
use crate::sources::openapi::files::{Identity, Node};
use crate::sources::openapi::flaw::Flaw;

/// Swagger 2 has no mapping, so there a schema gives its own value in one of these.
const VALUE_EXTENSIONS: [&str; 2] = ["x-ms-discriminator-value", "x-discriminator-value"];

/// Who extends whom, among the schemas of the components.
#[derive(Default)]
pub(super) struct Family<'a> {
    names: HashMap<Identity, &'a str>,
    children: HashMap<Identity, Vec<Node<'a>>>,
}

/// One of the schemas that a discriminator tells apart.
struct Kind<'a> {
    node: Node<'a>,
    name: &'a str,
    /// The values that the mapping gives it.
    mapped: Vec<Json>,
}

/// Whether an entry of an `allOf` has the discriminator for the schema around it. A parent that
/// extends another has it there, among its own properties.
pub(super) fn speaks_for_whole(entry: Node<'_>) -> bool {
    entry.has("discriminator") && !entry.has("$ref") && branches_of(entry).next().is_none()
}

fn discriminator_of(parent: Node<'_>) -> Node<'_> {
    let entry = parent.get("allOf").items().find(|it| speaks_for_whole(*it));
    parent.get_or("discriminator", entry.unwrap_or(parent))
}

/// Swagger 2 has only the property's name.
pub(super) fn property_of(parent: Node<'_>) -> Option<&Text> {
    let discriminator = discriminator_of(parent);
    discriminator.value.as_text().or(discriminator.get("propertyName").value.as_text())
}

fn branches_of<'a>(parent: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    parent.get("oneOf").items().chain(parent.get("anyOf").items())
}

impl<'a> Schemas<'a> {
    fn family(&mut self) -> &Family<'a> {
        let description = self.description;
        self.family.get_or_insert_with(|| {
            let mut family = Family::default();
            for (name, node) in description.components("schemas", "definitions").members() {
                let Ok(node) = description.files.follow(node) else { continue };
                family.names.entry(node.identity()).or_insert(name);
                let parents = node.get("allOf").items().filter(|it| it.has("$ref"));
                for parent in parents.filter_map(|it| description.files.follow(it).ok()) {
                    family.children.entry(parent.identity()).or_default().push(node);
                }
            }
            family
        })
    }

    /// What a value of the mapping names: a component, or else the target of a reference.
    fn mapped(&self, parent: Node<'a>, name: &str) -> Result<Node<'a>, Flaw> {
        let (files, named) =
            (self.description.files, self.description.components("schemas", "definitions"));
        files.follow(if named.has(name) { named.get(name) } else { files.resolve(parent, name)? })
    }

    /// The schemas that the mapping names. An entry that leads nowhere names none.
    fn mapping(&self, parent: Node<'a>) -> Vec<Kind<'a>> {
        let (mut kinds, mut positions) = (Vec::<Kind<'a>>::new(), HashMap::default());
        for (value, target) in discriminator_of(parent).get("mapping").members() {
            let reference = target.value.as_str().unwrap_or_default();
            let Ok(node) = self.mapped(parent, reference) else { continue };
            let position = *positions.entry(node.identity()).or_insert(kinds.len());
            if position == kinds.len() {
                kinds.push(Kind { node, name: name_in(reference), mapped: Vec::new() });
            }
            kinds
                .get_mut(position)
                .into_iter()
                .for_each(|it| it.mapped.push(Json::String(value.clone())));
        }
        kinds
    }

    /// The values of `property` that the mappings of `parents` give each schema. The first one wins.
    fn mapped_values(
        &self,
        parents: Vec<Node<'a>>,
        property: &Text,
    ) -> HashMap<Identity, Vec<Json>> {
        let parents = parents.into_iter().rev().filter(|it| property_of(*it) == Some(property));
        parents.flat_map(|it| self.mapping(it)).map(|it| (it.node.identity(), it.mapped)).collect()
    }

    /// Whether the definition `owner` is one of the kinds of `parent`, which it extends. Then it takes
    /// in only what the kinds share, since the whole would lead back to it.
    pub(super) fn is_kind_of(&self, owner: Identity, parent: Node<'a>) -> Result<bool, Flaw> {
        if owner == 0 || property_of(parent).is_none() {
            return Ok(false);
        }
        for branch in branches_of(parent) {
            if self.description.files.follow(branch)?.identity() == owner {
                return Ok(true);
            }
        }
        Ok(branches_of(parent).next().is_none())
    }

    /// For a schema with a discriminator and no union: the union of it and those that extend it.
    pub(super) fn kinds_of_parent(&mut self, parent: Node<'a>) -> Result<Option<Json>, Flaw> {
        let property = property_of(parent).filter(|_| branches_of(parent).next().is_none());
        let Some(property) = property else { return Ok(None) };
        let (files, mut kinds) = (self.description.files, self.mapping(parent));
        let mut listed: HashSet<_> = kinds.iter().map(|it| it.node.identity()).collect();
        let (family, mut pending, mut seen) = (self.family(), vec![parent], HashSet::default());
        while let Some(node) = pending.pop() {
            files.spend(1)?;
            if seen.insert(node.identity()) {
                let name =
                    family.names.get(&node.identity()).filter(|_| listed.insert(node.identity()));
                kinds.extend(name.map(|name| Kind { node, name, mapped: Vec::new() }));
                pending.extend(family.children.get(&node.identity()).into_iter().flatten().rev());
            }
        }
        if kinds.iter().all(|it| it.node.identity() == parent.identity()) {
            return Ok(None);
        }
        let mut inherited = self.mapped_values(self.parts(parent)?, property);
        let mut branches = Vec::new();
        for mut kind in kinds {
            if kind.mapped.is_empty() {
                kind.mapped = inherited.remove(&kind.node.identity()).unwrap_or_default();
            }
            let tags = self.tags(&kind, property)?;
            // A parent whose own name is no value of the property is abstract.
            if tags.is_empty() && kind.node.identity() == parent.identity() {
                continue;
            }
            let role =
                if branches_of(kind.node).next().is_none() { Role::Base } else { Role::Value };
            let target = self.refer(kind.node, &format!("#{}", kind.name), role);
            let branch = Json::object([(text!("$ref"), target)]);
            branches.push(tagged(branch, property, tags));
        }
        let mut union = Map::from_iter([(text!("anyOf"), Json::array(branches))]);
        union.extend(
            parent
                .has("description")
                .then(|| (text!("description"), parent.get("description").value.clone())),
        );
        Ok(Some(keywords::with_null(union, parent.is_set("nullable"))))
    }

    /// The schemas with a discriminator that all the references in `union` extend, if it has several.
    fn common_parents(&self, union: Node<'a>) -> Result<Vec<Node<'a>>, Flaw> {
        let branches: Vec<_> = union.items().filter(|it| it.has("$ref")).collect();
        let [first, _, ..] = branches[..] else { return Ok(Vec::new()) };
        let mut parents = self.parts(first)?;
        parents.retain(|it| property_of(*it).is_some());
        for branch in branches {
            if parents.is_empty() {
                break;
            }
            let parts: HashSet<_> = self.parts(branch)?.iter().map(|it| it.identity()).collect();
            parents.retain(|it| parts.contains(&it.identity()));
        }
        Ok(parents)
    }

    /// The branches in `union`, which is a member of `parent`. The discriminator, or only its mapping,
    /// may be in a schema that they extend: springdoc writes unions so.
    pub(super) fn tagged_branches(
        &mut self,
        parent: Node<'a>,
        union: Node<'a>,
        around: Around<'_>,
    ) -> Result<Json, Flaw> {
        let parents = [vec![parent], self.common_parents(union)?].concat();
        let Some(property) = parents.iter().find_map(|it| property_of(*it)) else {
            return self.list(union, around);
        };
        let mut mapping = self.mapped_values(parents, property);
        let fallback = discriminator_of(parent).get("defaultMapping").value.as_str();
        let fallback = fallback.and_then(|it| self.mapped(parent, it).ok()).map(Node::identity);
        let (mut branches, mut all_tags, mut untagged) = (Vec::new(), Vec::new(), None);
        for branch in union.items() {
            let (node, name) =
                (self.description.files.follow(branch)?, name_in(branch.word("$ref")));
            let schema = match node.identity() == parent.identity() {
                true => Json::object([(text!("$ref"), self.refer(node, name, Role::Base))]),
                false => self.schema(branch, Role::Value, around)?,
            };
            if Some(node.identity()) == fallback {
                untagged = Some(schema);
                continue;
            }
            let name = self.family().names.get(&node.identity()).copied().unwrap_or(name);
            let mapped = mapping.remove(&node.identity()).unwrap_or_default();
            let tags = self.tags(&Kind { node, name, mapped }, property)?;
            all_tags.extend(tags.iter().cloned());
            branches.push(tagged(schema, property, tags));
        }
        // The default of OpenAPI 3.2 takes what has no other branch's value.
        branches.extend(untagged.map(|schema| {
            let others = Json::object([(text!("enum"), Json::array(all_tags))]);
            with_property(schema, property, Json::object([(text!("not"), others)])).into()
        }));
        Ok(Json::array(branches))
    }

    /// The values that choose `kind`, as far as its own schema allows them.
    fn tags(&self, kind: &Kind<'a>, property: &str) -> Result<Vec<Json>, Flaw> {
        // A branch that is a union itself has its values further down.
        let has_name = !kind.name.is_empty() && branches_of(kind.node).next().is_none();
        let mut tags = kind.mapped.clone();
        let stated = VALUE_EXTENSIONS.iter().find_map(|it| kind.node.get(it).value.as_str());
        let own = stated.or(has_name.then_some(kind.name));
        tags.extend(own.filter(|_| kind.mapped.is_empty()).map(Json::string));
        for part in self.parts(kind.node)? {
            for own in self.parts(part.get("properties").get(property))? {
                let only = own.has("const").then(|| std::slice::from_ref(own.get("const").value));
                let allowed = only.or(own.get("enum").value.as_array());
                self.description.files.spend(tags.len() * allowed.map_or(0, <[_]>::len) / 8)?;
                let is_string = matches!(own.word("type"), "" | "string");
                let is_left_out = own.is_set(self.direction.mark());
                tags.retain(|tag| {
                    is_string && !is_left_out && allowed.is_none_or(|it| it.contains(tag))
                });
            }
        }
        Ok(tags)
    }
}

fn tagged(schema: Json, property: &Text, tags: Vec<Json>) -> Json {
    if tags.is_empty() {
        return schema;
    }
    let values = [(text!("type"), Json::string("string")), (text!("enum"), Json::array(tags))];
    let mut branch = with_property(schema, property, Json::object(values));
    branch.insert(text!("required"), Json::array([Json::String(property.clone())]));
    branch.into()
}

fn with_property(schema: Json, property: &Text, values: Json) -> Map<Json> {
    Map::from_iter([
        (text!("type"), Json::string("object")),
        (text!("allOf"), Json::array([schema])),
        (text!("properties"), Json::object([(property.clone(), values)])),
    ])
}
