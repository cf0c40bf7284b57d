//! Takes a value out to the model.

use super::{CodecId, Plan, matches};
use crate::json::Json;
use crate::schema::{Id, Tree, Types};

/// How often expressing may turn from one branch of a union to the next.
const SECOND_TRIES: usize = 10_000;

impl Plan {
    pub(crate) fn express(
        &self,
        tree: &Tree,
        value: &Json,
        accepts: &dyn Fn(Id, &Json) -> bool,
    ) -> Json {
        let pads = self.all_required;
        Outbound { plan: self, tree, accepts, second_tries: SECOND_TRIES, pads }
            .express(self.root, value)
    }

    /// A value as a description shows it: without the nulls that only leave a property out. No
    /// validator is compiled for that, so a union's branch is chosen by its look.
    pub(crate) fn quote(&self, tree: &Tree, codec: Option<CodecId>, value: &Json) -> Json {
        let accepts = &|source: Id, value: &Json| {
            tree[source].admits.meets(Types::of(value)) && matches(tree, source, value)
        };
        Outbound { plan: self, tree, accepts, second_tries: 0, pads: false }.express(codec, value)
    }
}

/// A value on its way to the model.
pub(crate) struct Outbound<'a> {
    plan: &'a Plan,
    pub(crate) tree: &'a Tree,
    /// Whether a source node takes a value.
    pub(crate) accepts: &'a dyn Fn(Id, &Json) -> bool,
    second_tries: usize,
    /// Every property is written, with null for one that is left out.
    pub(crate) pads: bool,
}

impl Outbound<'_> {
    pub(crate) fn express(&mut self, codec: Option<CodecId>, value: &Json) -> Json {
        self.plan.effective(codec).map_or_else(|| value.clone(), |codec| codec.express(value, self))
    }

    pub(crate) fn may_try_again(&mut self) -> bool {
        self.second_tries = self.second_tries.saturating_sub(1);
        self.second_tries > 0
    }
}
