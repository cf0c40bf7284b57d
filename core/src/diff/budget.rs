//! Bounds the work on one tool.

use std::cell::Cell;

const STEPS_PER_BYTE: usize = 200;
const FEWEST_STEPS: usize = 200_000;
const MOST_STEPS: usize = 20_000_000;

/// What a place, a gap or a comparison costs, for the memory that it takes.
pub(super) const STEPS_TO_KEEP: usize = 20;

pub(super) struct Budget(Cell<usize>);

impl Budget {
    /// For schemas of this many bytes.
    pub(super) fn new(bytes: usize) -> Self {
        Self(Cell::new(bytes.saturating_mul(STEPS_PER_BYTE).clamp(FEWEST_STEPS, MOST_STEPS)))
    }

    /// `None` once there are no steps left.
    pub(super) fn spend(&self, steps: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        (self.0.get() > 0).then_some(())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
