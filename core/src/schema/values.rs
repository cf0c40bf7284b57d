//! Finds a value among the members of an enum without comparing it with each.

use std::hash::BuildHasher;
use std::sync::PoisonError;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Id, Tree};
use crate::json::Json;

/// Up to this many members, comparing with each is as quick.
const FEW: usize = 16;

impl Tree {
    /// Whether `value` is among those that the node's `const` or `enum` lists.
    pub(crate) fn lists(&self, id: Id, value: &Json) -> bool {
        let members = self[id].choices().unwrap_or_default();
        if members.len() <= FEW {
            return members.contains(value);
        }
        let mut indexes = self.enum_indexes.lock().unwrap_or_else(PoisonError::into_inner);
        indexes.entry(id).or_insert_with(|| ValueIndex::new(members)).position(value).is_some()
    }

    /// For when the nodes that `is_changed` no longer are what they were.
    pub(super) fn forget_indexes(&mut self, is_changed: impl Fn(Id) -> bool) {
        let indexes = self.enum_indexes.get_mut().unwrap_or_else(PoisonError::into_inner);
        indexes.retain(|&id, _| !is_changed(id));
    }
}

#[derive(Debug, Default)]
pub(crate) struct ValueIndex {
    /// By their text, which tells apart the long integers that round to one double.
    by_text: HashMap<String, usize>,
    by_meaning: HashMap<u64, Vec<(usize, Json)>>,
}

impl ValueIndex {
    pub(crate) fn new<'a>(values: impl IntoIterator<Item = &'a Json>) -> Self {
        let mut index = Self::default();
        for (position, value) in values.into_iter().enumerate() {
            let alike = index.by_meaning.entry(meaning(value)).or_default();
            if !alike.is_empty() {
                index.by_text.entry(value.to_string()).or_insert(position);
            }
            alike.push((position, value.clone()));
        }
        index
    }

    /// The position of a member that equals `value`.
    pub(crate) fn position(&self, value: &Json) -> Option<usize> {
        let alike = self.by_meaning.get(&meaning(value))?;
        let spelled = (alike.len() > 1).then(|| self.by_text.get(&value.to_string())).flatten();
        spelled.or_else(|| Some(&alike.iter().find(|(_, member)| member == value)?.0)).copied()
    }
}

/// A hash that equal values share, however their numbers are spelled and their keys ordered.
fn meaning(value: &Json) -> u64 {
    let state = FixedState::default();
    match value {
        Json::Null => 0,
        Json::Bool(flag) => state.hash_one(flag),
        Json::Number(number) => state.hash_one((number.to_f64() + 0.0).to_bits()),
        Json::String(text) => state.hash_one(text.as_str()),
        Json::Array(items) => {
            items.iter().fold(1, |all, item| state.hash_one((all, meaning(item))))
        }
        Json::Object(members) => members
            .iter()
            .fold(2, |all, (key, member)| all ^ state.hash_one((key.as_str(), meaning(member)))),
    }
}
