//! Which subschemas apply to a value, and to each of its members and items.

use super::Judge;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Types};

impl<'a> Judge<'a> {
    /// The schemas `ids`, and all that `value` must fit because it must fit them. The branches of a
    /// real union are not among them.
    pub(crate) fn parts(&self, ids: &[Id], value: &Json) -> Vec<&'a Node> {
        let mut found: Set<Id> = ids.iter().copied().collect();
        let mut parts = Vec::new();
        while let Some(node) = found.get_index(parts.len()).map(|&id| &self.tree[id]) {
            parts.push(node);
            for entry in node.entries.iter().filter(|_| !(node.nullable && value.is_null())) {
                match entry {
                    (_, Operand::Reference(_, target)) => drop(found.insert(*target)),
                    (keyword, Operand::List(ids))
                        if *keyword == Keyword::AllOf || (keyword.is_union() && ids.len() == 1) =>
                    {
                        found.extend(ids)
                    }
                    (_, Operand::Conditional { when, then, otherwise }) => {
                        found.extend(if self.accepts(*when, value) { then } else { otherwise })
                    }
                    (Keyword::DependentSchemas, Operand::Named(schemas)) => {
                        found.extend(
                            schemas
                                .iter()
                                .filter(|(name, _)| value.get(name).is_some())
                                .map(|(_, id)| id),
                        );
                    }
                    _ => {}
                }
            }
        }
        parts
    }

    /// The schemas that `node` declares for a key, by name or by pattern.
    pub(crate) fn declared_for(&self, node: &Node, key: &Text) -> Vec<Id> {
        let patterns = node.named(Keyword::PatternProperties).into_iter().flatten();
        let matching =
            patterns.filter(|(pattern, _)| self.key_matches(pattern, key)).map(|(_, id)| *id);
        node.property(key).into_iter().chain(matching).collect()
    }

    pub(crate) fn schemas_for_member(&self, parts: &[&Node], key: &Text) -> Vec<Id> {
        let of_part = |node: &&Node| match self.declared_for(node, key) {
            declared if declared.is_empty() => {
                Vec::from_iter(node.one(Keyword::AdditionalProperties))
            }
            declared => declared,
        };
        parts.iter().flat_map(of_part).collect()
    }

    pub(crate) fn schemas_for_item(parts: &[&Node], index: usize) -> Vec<Id> {
        parts.iter().filter_map(|node| node.item(index)).collect()
    }

    pub(crate) fn all_accept(&self, ids: &[Id], value: &Json) -> bool {
        ids.iter().all(|&id| self.accepts(id, value))
    }

    /// Every type that a value of all these schemas may have.
    pub(crate) fn admitted(&self, ids: &[Id]) -> Types {
        ids.iter().fold(Types::ALL, |types, &id| types & self.tree[id].admits)
    }
}

/// Each union of two or more branches among `parts`.
pub(crate) fn unions<'a>(parts: &[&'a Node]) -> impl Iterator<Item = (Keyword, &'a [Id])> {
    parts.iter().flat_map(|node| &node.entries).filter_map(|entry| match entry {
        (keyword, Operand::List(branches)) if keyword.is_union() && branches.len() > 1 => {
            Some((*keyword, &branches[..]))
        }
        _ => None,
    })
}
