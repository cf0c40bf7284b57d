//! The findings about one schema. Most are never read, so their pointers are written late.

use std::borrow::Cow;

use super::{Place, Tree};
use crate::diagnostic::{Code, PendingFinding};
use crate::json::{Set, Text, push_token};

#[derive(Debug, Default)]
pub(crate) struct Findings(Vec<(Code, Place, Option<Text>, Cow<'static, str>)>);

impl Findings {
    pub(crate) fn add(&mut self, code: Code, place: Place, message: impl Into<Cow<'static, str>>) {
        self.0.push((code, place, None, message.into()));
    }

    /// Adds one about the member `key` of the subschema at `place`.
    pub(crate) fn add_at(
        &mut self,
        code: Code,
        place: Place,
        key: impl Into<Text>,
        message: &'static str,
    ) {
        self.0.push((code, place, Some(key.into()), message.into()));
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(Code) -> bool) {
        self.0.retain(|(code, ..)| keeps(*code));
    }

    /// Each once, though a definition may have been inlined many times.
    pub(crate) fn with_pointers(&self, tree: &Tree) -> Set<PendingFinding> {
        let all = self.0.iter().map(|(code, place, key, message)| {
            let mut pointer = tree.pointer(*place);
            key.iter().for_each(|key| push_token(&mut pointer, key));
            code.at(pointer, message.clone())
        });
        all.collect()
    }
}
