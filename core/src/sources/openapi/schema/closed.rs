//! Closed schemas that are parts of one object. Generators for .NET and others close a parent and
//! each schema that extends it, so that, to the letter, each refuses the other's properties.

use super::Schemas;
use crate::json::{Json, Map, Set, Text, text};
use crate::sources::openapi::files::Node;
use crate::sources::openapi::flaw::Flaw;

/// Copies stop at this depth, since a schema may extend itself in one of its properties.
const DEEPEST_COPY: usize = 12;

fn is_closed(node: Node<'_>) -> bool {
    matches!(node.get("additionalProperties").value, Json::Bool(false))
}

fn property_names(parts: &[Node<'_>]) -> Set<Text> {
    let properties = parts.iter().flat_map(|it| it.get("properties").members());
    properties.map(|(name, _)| name.clone()).collect()
}

impl<'a> Schemas<'a> {
    /// The properties of all the parts of `node`, if one is closed. If `node` itself is, those of its
    /// branches count too.
    pub(super) fn declared_together(&self, node: Node<'a>) -> Result<Option<Set<Text>>, Flaw> {
        let branches = node.get("oneOf").items().chain(node.get("anyOf").items());
        let branches: Vec<_> = branches.filter(|_| is_closed(node)).collect();
        if !node.has("allOf") && branches.is_empty() {
            return Ok(None);
        }
        let mut parts = self.parts(node)?;
        if !parts.iter().any(|it| is_closed(*it)) {
            return Ok(None);
        }
        for branch in branches {
            parts.extend(self.parts(branch)?);
        }
        let names = property_names(&parts);
        self.description.files.spend(names.len() * parts.len() / 8)?;
        Ok(Some(names))
    }

    /// Whether `node`, converted alone, would refuse one of `declared`.
    pub(super) fn refuses_any(
        &self,
        node: Node<'a>,
        declared: Option<&Set<Text>>,
        depth: usize,
    ) -> Result<bool, Flaw> {
        let Some(declared) = declared.filter(|_| depth <= DEEPEST_COPY) else { return Ok(false) };
        let parts = self.parts(node)?;
        Ok(parts.iter().any(|it| is_closed(*it)) && !declared.is_subset(&property_names(&parts)))
    }
}

/// Lets a converted schema that is closed take `names`, and leaves their values to the other parts.
pub(super) fn admit<'n>(schema: &mut Map<Json>, names: impl Iterator<Item = &'n Text>) {
    if schema.get("additionalProperties") != Some(&Json::Bool(false)) {
        return;
    }
    let properties = schema.get("properties").and_then(Json::as_object);
    let mut properties = properties.cloned().unwrap_or_default();
    names.for_each(|name| properties.insert_if_absent(name.clone(), Json::object([])));
    schema.insert(text!("properties"), properties.into());
}
