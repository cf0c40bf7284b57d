//! What a host counts and logs.

use crate::diagnostic::{Finding, Grade};

/// A host may take its report only when a stream has ended, and a stream need never end.
const MAX_WARNINGS: usize = 1000;

/// What has happened since the last report. It holds no value of any call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Tools that went to a client or a model, once for each list that they were in.
    pub tools_fitted: usize,
    /// Calls that went on with nothing to repair.
    pub calls_passed: usize,
    /// Calls that went on once repaired.
    pub calls_repaired: usize,
    /// Calls, models' outputs and unreadable requests that did not go on.
    pub calls_refused: usize,
    /// Pages of tools that the gateway asked for itself.
    pub lists_fetched: usize,
    /// Lines for the operator's log.
    pub warnings: Vec<String>,
}

impl Report {
    /// Each count with its name, always in the same order.
    pub fn counts(&self) -> [(&'static str, usize); 5] {
        [
            ("tools_fitted", self.tools_fitted),
            ("calls_passed", self.calls_passed),
            ("calls_repaired", self.calls_repaired),
            ("calls_refused", self.calls_refused),
            ("lists_fetched", self.lists_fetched),
        ]
    }

    pub(super) fn note(&mut self, findings: &[Finding]) {
        let room = MAX_WARNINGS.saturating_sub(self.warnings.len());
        for it in findings.iter().filter(|it| it.grade >= Grade::Warning).take(room) {
            // Quoted, because a server's names could otherwise forge lines.
            let place = format!("{}{}", it.tool, it.pointer);
            self.warnings.push(format!("{} at {place:?}: {:?}", it.code, it.message));
        }
    }
}
