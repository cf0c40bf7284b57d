//! The work that one call may cause, in all.

use std::cell::{Cell, OnceCell};

use crate::json::Step;

/// A step is about ten nanoseconds of a release build in WebAssembly, or one look at one value.
const STEPS: u64 = 50_000_000;

/// Whose reading of a pattern decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PatternDialect {
    /// ECMA-262 with the `u` flag, as JSON Schema says.
    #[default]
    Ecma,
    /// The server's, which is unknown. A match on which dialects differ never causes a refusal.
    Server,
}

/// Made once for each call, and shared by all that validates, explains or repairs it.
///
/// Once it is exhausted, no verdict that was given under it means anything, and the call must be
/// refused for that reason alone.
pub(crate) struct Budget {
    left: Cell<u64>,
    pub(super) dialect: PatternDialect,
    pub(super) exhausted_at: OnceCell<Vec<Step>>,
}

impl Budget {
    pub(crate) fn new(dialect: PatternDialect) -> Self {
        Self { left: Cell::new(STEPS), dialect, exhausted_at: OnceCell::new() }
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

    /// The string whose match used up the budget, as a path from the value that the validator was
    /// given. It is empty if the budget ran out in any other way.
    pub(crate) fn exhausted_at(&self) -> &[Step] {
        self.exhausted_at.get().map_or(&[], Vec::as_slice)
    }
}
