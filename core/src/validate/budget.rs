//! The work that one call may cause, in all.

use std::cell::{Cell, OnceCell};

use crate::json::Step;
pub(crate) use crate::pattern::PatternDialect;
use crate::pattern::{Pattern, Verdict};

/// A step is one look at one value, or one byte under a pattern: up to about ten nanoseconds.
const STEPS: u64 = 50_000_000;

/// Made once for each call, and shared by all that validates, explains or repairs it.
///
/// Once it is exhausted, no verdict that was given under it means anything, and the call must be
/// refused for that reason alone.
pub(crate) struct Budget {
    left: Cell<u64>,
    dialect: PatternDialect,
    ran_out_in_pattern: Cell<bool>,
    pub(super) exhausted_at: OnceCell<Vec<Step>>,
}

impl Budget {
    #[inline]
    pub(crate) fn new(dialect: PatternDialect) -> Self {
        let (ran_out_in_pattern, exhausted_at) = Default::default();
        Self { left: Cell::new(STEPS), dialect, ran_out_in_pattern, exhausted_at }
    }

    /// Whether there were that many steps left.
    #[inline]
    pub(crate) fn spend(&self, steps: u64) -> bool {
        self.left.set(self.left.get().saturating_sub(steps));
        !self.is_exhausted()
    }

    #[inline]
    pub(crate) fn is_exhausted(&self) -> bool {
        self.left.get() == 0
    }

    pub(crate) fn ran_out_in_pattern(&self) -> bool {
        self.ran_out_in_pattern.get()
    }

    /// The string whose match used up the budget, as a path from the value that the validator was
    /// given. For a key it leads to the object. It is empty if the budget ran out in any other way.
    pub(crate) fn exhausted_at(&self) -> &[Step] {
        self.exhausted_at.get().map_or(&[], Vec::as_slice)
    }

    /// A match that cannot be finished exhausts the budget, so it never counts as a mismatch.
    pub(super) fn test(&self, pattern: &Pattern, subject: &str) -> Verdict {
        let verdict = pattern.test(subject, self.dialect, &|steps| self.spend(steps));
        if verdict == Verdict::OutOfSteps {
            self.left.set(0);
            self.ran_out_in_pattern.set(true);
        }
        verdict
    }
}
