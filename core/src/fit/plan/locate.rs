//! Puts a violation, which is in the source's terms, into the model's.

use super::Plan;
use crate::json::Json;
use crate::schema::Tree;
use crate::validate::{Kind, Step, Violation};

impl Plan {
    /// Moves a violation from the restored arguments to where the model wrote the value.
    pub(crate) fn translate(&self, tree: &Tree, sent: &Json, violation: &mut Violation) {
        let path = std::mem::take(&mut violation.path);
        let mut locator = Locator { tree, sent: Some(sent), remaining: &path, violation };
        let mut codec = self.root;
        while let Some(current) = self.effective(codec) {
            codec = current.locate(&mut locator);
        }
        locator.violation.path.extend_from_slice(locator.remaining);
    }
}

/// A walk along a violation's path, in the source's value and the model's at once.
pub(crate) struct Locator<'a> {
    pub(crate) tree: &'a Tree,
    /// What the model wrote here, if anything.
    pub(crate) sent: Option<&'a Json>,
    /// The steps in the source's value that are still to go.
    pub(crate) remaining: &'a [Step],
    violation: &'a mut Violation,
}

impl Locator<'_> {
    /// Goes `source` steps on in the source's value, which are `wire` in the model's.
    pub(crate) fn advance(&mut self, source: usize, wire: &[Step]) {
        self.remaining = self.remaining.get(source..).unwrap_or_default();
        self.sent =
            self.sent.and_then(|sent| wire.iter().try_fold(sent, |sent, step| step.of(sent)));
        self.violation.path.extend_from_slice(wire);
    }

    /// Says that the value here is written as JSON text.
    pub(crate) fn enter_text(&mut self) {
        // If the text itself is missing, the fault lies in the object around it.
        let is_missing = matches!(self.violation.kind, Kind::Missing { .. });
        self.violation.is_in_text = !(is_missing && self.remaining.is_empty());
    }

    /// What is wrong, if the violation is about this very value and about one of `keywords`.
    pub(crate) fn kind_if(&mut self, keywords: &[&str]) -> Option<&mut Kind> {
        let kind = &mut self.violation.kind;
        (self.remaining.is_empty() && keywords.contains(&kind.keyword())).then_some(kind)
    }
}
