//! Which branch of a union a value was meant for.

use std::rc::Rc;

use super::Validation;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Types};

/// A property that has its own few values in every branch.
pub(crate) struct Tag {
    pub(super) name: Text,
    /// Each value, with its branch.
    pub(super) values: Vec<(Id, Json)>,
}

impl<'a> Validation<'a> {
    /// The branches that the value's type and tag allow. No other can take it as it is. If the tag
    /// names none, they are those that it names but for a slip, or else all of that type.
    #[inline(never)]
    pub(crate) fn candidates(&self, branches: &[Id], value: &Json) -> Vec<Id> {
        let typed = self.of_its_type(branches, value);
        let Some(tag) = self.tag(&typed, value) else { return typed };
        let Some(given) = value.get(&tag.name) else { return typed };
        let mut named = self.named(&tag, |it| it == given);
        if named.is_empty() && Types::SCALAR.meets(Types::of(given)) {
            let spelled = |it: &Json| it.as_str().map_or_else(|| it.to_string(), str::to_lowercase);
            let given = spelled(given);
            self.spend(10 * tag.values.len() as u64);
            named = self.named(&tag, |it| spelled(it) == given);
        }
        if named.is_empty() { typed } else { named }
    }

    /// The branches that the value most looks like. An error is a tag that names none.
    #[inline(never)]
    pub(crate) fn meant(&self, branches: &[Id], value: &Json) -> Result<Vec<Id>, Rc<Tag>> {
        let mut meant = self.of_its_type(branches, value);
        let tag = self.tag(&meant, value);
        let given = tag.as_ref().and_then(|tag| value.get(&tag.name));
        if let Some((tag, given)) = tag.as_ref().zip(given) {
            meant = self.named(tag, |it| it == given);
        }
        let keyed: Vec<Id> = match meant.len() {
            0 | 1 => meant.clone(),
            _ => meant.iter().copied().filter(|&branch| self.has_keys_of(branch, value)).collect(),
        };
        match tag {
            Some(tag) if meant.is_empty() || (given.is_none() && keyed.is_empty()) => Err(tag),
            _ => Ok(if keyed.is_empty() { meant } else { keyed }),
        }
    }

    /// The values that a schema lists with `const` or `enum`.
    #[inline(never)]
    pub(super) fn choices(&self, id: Id, value: Option<&Json>) -> Option<&'a [Json]> {
        self.applied(&[id], value).nodes().find_map(Node::choices)
    }

    fn of_its_type(&self, branches: &[Id], value: &Json) -> Vec<Id> {
        self.spend(10 + branches.len() as u64);
        let own = if let Json::Number(_) = value { Types::NUMBER } else { Types::of(value) };
        branches.iter().copied().filter(|&branch| self.tree[branch].admits.meets(own)).collect()
    }

    fn named(&self, tag: &Tag, is_given: impl Fn(&Json) -> bool) -> Vec<Id> {
        self.spend(10 + tag.values.len() as u64);
        let named = tag.values.iter().filter(|(_, value)| is_given(value));
        let mut branches: Vec<Id> = named.map(|(branch, _)| *branch).collect();
        branches.dedup();
        branches
    }

    fn tag(&self, branches: &[Id], value: &Json) -> Option<Rc<Tag>> {
        if value.as_object().is_none() || branches.len() < 2 {
            return None;
        }
        let mut known = self.memo().tags.borrow_mut();
        known
            .entry(branches.to_vec())
            .or_insert_with(|| self.find_tag(branches).map(Rc::new))
            .clone()
    }

    fn find_tag(&self, branches: &[Id]) -> Option<Tag> {
        let applied: Vec<_> =
            branches.iter().map(|&branch| self.applied(&[branch], None)).collect();
        let tags = applied.first()?.properties.keys().filter_map(|&name| {
            let lists = applied.iter().map(|branch| {
                branch.properties.get(name)?.iter().find_map(|&id| self.choices(id, None))
            });
            let lists: Vec<&[Json]> = lists.collect::<Option<_>>()?;
            let values = branches.iter().zip(&lists).flat_map(|(&branch, values)| {
                values.iter().map(move |value| (branch, value.clone()))
            });
            let differ = lists.iter().any(|values| Some(values) != lists.first());
            differ.then(|| Tag { name: name.clone(), values: values.collect() })
        });
        // The fewer values the branches share, the better it tells them apart.
        tags.min_by_key(|tag| {
            let distinct: Set<_> = tag.values.iter().map(|(_, value)| value.to_string()).collect();
            tag.values.len() - distinct.len()
        })
    }

    /// Whether it is an object with the branch's required keys, and none that it does not declare.
    fn has_keys_of(&self, branch: Id, value: &Json) -> bool {
        let Some(members) = value.as_object() else { return false };
        let applied = self.applied(&[branch], Some(value));
        self.spend(members.len() as u64);
        applied.required.iter().all(|name| members.contains_key(name))
            && (!applied.nodes().any(|node| node.has(Keyword::Properties))
                || members.keys().all(|key| applied.properties.contains_key(key)))
    }
}
