//! Which subschemas apply to a value, and to each of its members and items. Explaining, repairing,
//! filling in defaults and checking integers all learn it here.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Validation;
use super::compile::key_matches;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand};

/// The steps that it takes to put a subschema or a name in a table, or to look one up.
const STEPS_PER_ENTRY: u64 = 8;

/// Subschemas that one value must all fit, indexed once however many values they apply to.
#[derive(Default)]
pub(crate) struct Applied<'a> {
    pub(super) nodes: Vec<(Id, &'a Node)>,
    /// Those with two or more branches. The branches are not among the `nodes`.
    pub(crate) unions: Vec<(Keyword, &'a [Id])>,
    pub(crate) properties: IndexMap<&'a Text, Vec<Id>, RandomState>,
    pub(crate) required: Set<&'a Text>,
    /// The nodes that say something of keys which they do not name.
    pub(super) with_other_keys: Vec<&'a Node>,
}

impl<'a> Applied<'a> {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.nodes.iter().map(|(_, node)| *node)
    }

    fn add(&mut self, id: Id, node: &'a Node) {
        self.nodes.push((id, node));
        let lists = [Keyword::AnyOf, Keyword::OneOf].map(|keyword| (keyword, node.list(keyword)));
        self.unions.extend(lists.into_iter().filter(|(_, branches)| branches.len() > 1));
        node.properties().for_each(|(name, id)| self.properties.entry(name).or_default().push(id));
        self.required.extend(node.required());
        if node.has(Keyword::PatternProperties) || node.has(Keyword::AdditionalProperties) {
            self.with_other_keys.push(node);
        }
    }
}

impl<'a> Validation<'a> {
    /// The schemas `ids`, and all that `value` must fit because it must fit them. Without a value,
    /// what depends on one is left out.
    #[inline(never)]
    pub(crate) fn applied(&self, ids: &[Id], value: Option<&Json>) -> Rc<Applied<'a>> {
        let (mut found, mut visited) = (Set::from_iter(ids.iter().copied()), 0);
        while let Some(node) = found.get_index(visited).map(|&id| &self.tree[id]) {
            visited += 1;
            if node.nullable && value.is_some_and(Json::is_null) {
                continue;
            }
            for (keyword, operand) in &node.entries {
                match (keyword, operand, value) {
                    (_, Operand::Reference(_, target), _) => found.extend([target]),
                    (Keyword::AllOf, Operand::List(ids), _) => found.extend(ids),
                    (_, Operand::List(ids), _) if keyword.is_union() && ids.len() == 1 => {
                        found.extend(ids)
                    }
                    (_, Operand::Conditional { when, then, otherwise }, Some(value)) => {
                        found.extend(if self.accepts(*when, value) { then } else { otherwise })
                    }
                    (Keyword::DependentSchemas, Operand::Named(schemas), Some(value)) => {
                        self.spend(schemas.len() as u64);
                        let given = schemas.iter().filter(|(name, _)| value.get(name).is_some());
                        found.extend(given.map(|(_, id)| id));
                    }
                    _ => {}
                }
            }
        }
        self.indexed(found)
    }

    pub(super) fn indexed(&self, found: Set<Id>) -> Rc<Applied<'a>> {
        self.spend(STEPS_PER_ENTRY * (3 + found.len() as u64));
        let mut known = self.memo().applied.borrow_mut();
        Rc::clone(known.entry(Vec::from_iter(found)).or_insert_with_key(|ids| {
            let mut applied = Applied::default();
            ids.iter().for_each(|&id| applied.add(id, &self.tree[id]));
            // The table is kept, so this bounds memory too.
            let entries = 4 + ids.len() + applied.properties.len() + applied.required.len();
            self.spend(10 * STEPS_PER_ENTRY * entries as u64);
            Rc::new(applied)
        }))
    }

    /// As [`Self::applied`], with the first branch of each union that takes the value.
    pub(crate) fn applied_with_branches(&self, ids: &[Id], value: &Json) -> Rc<Applied<'a>> {
        let (mut ids, mut settled) = (ids.to_vec(), Set::default());
        loop {
            let (applied, before) = (self.applied(&ids, Some(value)), ids.len());
            for (_, branches) in applied.unions.iter().filter(|(_, it)| settled.insert(it.as_ptr()))
            {
                let candidates = self.candidates(branches, value);
                ids.extend(candidates.into_iter().find(|&branch| self.accepts(branch, value)));
            }
            if ids.len() == before {
                return applied;
            }
        }
    }

    #[inline(never)]
    pub(crate) fn member_schemas(&self, applied: &Applied<'_>, key: &Text) -> Vec<Id> {
        let mut ids = applied.properties.get(key).cloned().unwrap_or_default();
        for node in &applied.with_other_keys {
            let before = ids.len();
            ids.extend(self.matching(node, key));
            if ids.len() == before && node.property(key).is_none() {
                ids.extend(node.one(Keyword::AdditionalProperties));
            }
        }
        self.spend(STEPS_PER_ENTRY * (1 + applied.with_other_keys.len() + ids.len()) as u64);
        ids
    }

    #[inline(never)]
    pub(crate) fn item_schemas(&self, applied: &Applied<'_>, index: usize) -> Vec<Id> {
        self.spend(STEPS_PER_ENTRY + applied.nodes.len() as u64);
        applied.nodes().filter_map(|node| node.item(index)).collect()
    }

    /// The schemas that the node's `patternProperties` give a key.
    pub(super) fn matching(&self, node: &Node, key: &str) -> impl Iterator<Item = Id> {
        let patterns = node.named(Keyword::PatternProperties).into_iter().flatten();
        patterns.filter(|(pattern, _)| key_matches(pattern, key, &self.budget)).map(|(_, id)| *id)
    }
}
