//! Compares the members of two objects, or the items of two arrays.

use super::case::Case;
use super::constraints::ITEMS;
use super::gap::{Gap, PROPERTY_ADDED, PROPERTY_REMOVED, Probe, Step};
use super::walk::Walk;
use crate::schema::{Id, Keyword, Types};

/// A part of a value, with the schemas that each side applies to it.
pub(super) struct Part {
    pub(super) step: Step,
    pub(super) sent: Vec<Id>,
    pub(super) received: Vec<Id>,
}

impl Walk<'_> {
    /// The gaps between the two themselves, and the parts that are still to be compared.
    pub(super) fn members(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        is_at_root: bool,
    ) -> Option<(Vec<Gap>, Vec<Part>)> {
        let (mut gaps, mut parts) = (Vec::new(), Vec::new());
        let cost = 1 + (sent.ids.len() + received.ids.len()) / 4;
        if sent.types == Types::ARRAY {
            let prefix = sent.prefix().max(received.prefix());
            self.budget.spend(prefix.saturating_mul(cost))?;
            for index in 0..sent.sizes(ITEMS).1.min(prefix + 1) {
                let step = if index < prefix { Step::Item(index) } else { Step::Items(index) };
                parts.push(Part { step, sent: sent.item(index), received: received.item(index) });
            }
        } else if sent.types == Types::OBJECT {
            let names = |case: &Case<'_>| {
                case.declared().len()
                    + case.required().len()
                    + case.dependencies().len()
                    + case.key_patterns().len()
            };
            self.budget.spend((1 + names(sent) + names(received)).saturating_mul(cost))?;
            self.demands(sent, received, &mut gaps);
            self.declared(sent, received, is_at_root, &mut gaps, &mut parts)?;
            self.undeclared(sent, received, &mut gaps, &mut parts);
        }
        parts.retain(|part| !self.takes_anything(&part.received) || !part.sent.is_empty());
        Some((gaps, parts))
    }

    /// What the receiver requires and the sender does not.
    fn demands(&self, sent: &Case<'_>, received: &Case<'_>, gaps: &mut Vec<Gap>) {
        let (declared, required, dependencies) =
            (sent.declared(), sent.required(), sent.dependencies());
        let known = received.declared();
        for name in received.required().into_iter().filter(|name| !required.contains(name)) {
            let (code, message) = match !declared.contains(name) && known.contains(name) {
                true => {
                    self.sender.pick(("required", ADDED_AS_REQUIRED), (PROPERTY_REMOVED, REMOVED))
                }
                false => ("required", self.sender.pick("is now required", "is no longer required")),
            };
            gaps.push(Gap::new(code, message, Probe::Without(None)).about(name));
        }
        for (given, name) in received.dependencies() {
            let is_given = declared.contains(given)
                || self.sent.admitted(&sent.property(given)) != Types::NONE;
            if is_given && !required.contains(name) && !dependencies.contains(&(given, name)) {
                let message =
                    format!("is {} required with `{given}`", self.sender.pick("now", "no longer"));
                gaps.push(
                    Gap::new("dependentRequired", message, Probe::Without(Some(given.clone())))
                        .about(name),
                );
            }
        }
    }

    fn declared(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        is_at_root: bool,
        gaps: &mut Vec<Gap>,
        parts: &mut Vec<Part>,
    ) -> Option<()> {
        let (own, others, required) = (sent.declared(), received.declared(), sent.required());
        let mentioned = sent.mentioned(self.budget)?;
        // A record that says nothing of other keys is taken to be sent without any. Otherwise
        // every new optional property would be a break.
        let is_record = (is_at_root || !own.is_empty())
            && sent.key_patterns().is_empty()
            && sent.undeclared(None).iter().all(|&id| self.sent.tree[id].is_any());
        for &name in own.union(&others) {
            let step = Step::Property(name.clone());
            let part = Part { step, sent: sent.property(name), received: received.property(name) };
            if self.sent.admitted(&part.sent) == Types::NONE {
                continue;
            }
            if others.contains(name) {
                if own.contains(name) || mentioned.contains(name) || !is_record {
                    parts.push(part);
                }
                continue;
            }
            let is_refused = self.received.admitted(&part.received) == Types::NONE;
            let may_be_refused = is_refused
                || !received.key_patterns().is_empty()
                    && !self.takes_anything(&received.undeclared(None));
            let added = if required.contains(name) { ADDED_AS_REQUIRED } else { "was added" };
            let (code, message) =
                self.sender.pick((PROPERTY_REMOVED, REMOVED), (PROPERTY_ADDED, added));
            let probe =
                if may_be_refused { Probe::With(part.step.clone()) } else { Probe::Nothing };
            gaps.push(Gap::new(code, message, probe).about(name));
            parts.extend((!is_refused && !self.takes_anything(&part.received)).then_some(part));
        }
        // Once its verdicts have run out, the receiver may have patterns that were not applied.
        if received.key_patterns().is_empty() { Some(()) } else { self.received.budget.spend(0) }
    }

    fn undeclared(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        gaps: &mut Vec<Gap>,
        parts: &mut Vec<Part>,
    ) {
        let patterns = sent.key_patterns();
        for pattern in patterns.iter().copied().map(Some).chain([None]) {
            let step = Step::Undeclared(pattern.cloned());
            let part = Part {
                step,
                sent: sent.undeclared(pattern),
                received: received.undeclared(pattern),
            };
            if self.sent.admitted(&part.sent) == Types::NONE {
                continue;
            }
            if self.received.admitted(&part.received) == Types::NONE {
                let keys = pattern
                    .map_or("undeclared keys".to_owned(), |it| format!("keys that match {it}"));
                gaps.push(Gap::new(
                    "additionalProperties",
                    self.sender.allows(&keys),
                    Probe::With(part.step),
                ));
            } else {
                parts.push(part);
            }
        }
        for pattern in received.key_patterns().into_iter().filter(|it| !patterns.contains(it)) {
            let message =
                self.sender.changed(Keyword::PatternProperties, None, Some(pattern.to_string()));
            gaps.push(Gap::new(
                "patternProperties",
                message,
                Probe::With(Step::Undeclared(Some(pattern.clone()))),
            ));
        }
        let [sent, received] = [sent, received].map(|it| it.subschemas(Keyword::PropertyNames));
        parts.push(Part { step: Step::Key, sent, received });
    }

    pub(super) fn takes_anything(&self, received: &[Id]) -> bool {
        received.iter().all(|&id| self.received.tree[id].is_any())
    }
}

// A change that shows from both sides is worded alike from both, and so is reported once.
const REMOVED: &str = "was removed";
const ADDED_AS_REQUIRED: &str = "was added, and is required";
