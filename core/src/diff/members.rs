//! Compares the members of two objects, or the items of two arrays.

use super::case::Case;
use super::constraints::{ITEMS, MEMBERS};
use super::gap::{
    ADDED, ADDED_AS_REQUIRED, Gap, PROPERTY_ADDED, PROPERTY_REMOVED, Probe, REMOVED, Sender, Step,
};
use super::walk::Walk;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Types};

/// What is known once two cases themselves are compared.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) gaps: Vec<Gap>,
    /// These are still to be compared.
    pub(super) parts: Vec<Part>,
}

/// A part of a value, with the schemas that each side applies to it.
pub(super) struct Part {
    pub(super) step: Step,
    pub(super) sent: Vec<Id>,
    pub(super) received: Vec<Id>,
}

impl Part {
    fn of(step: Step, sent: &Case<'_>, received: &Case<'_>) -> Self {
        Self { sent: sent.part(&step), received: received.part(&step), step }
    }
}

impl<'a> Case<'a> {
    /// The only keys that its objects are taken to have, unless it speaks of keys that it does not
    /// name. Without this assumption every new optional property would be a break.
    pub(super) fn known_keys(&self, conditions: &Self, is_root: bool) -> Option<Set<&'a Text>> {
        let declared = self.declared().len();
        let expects_others = |case: &Self| {
            let describes =
                |&id: &Id| !case.side.tree[id].is_any() && case.side.tree[id].admits != Types::NONE;
            !case.key_patterns().is_empty()
                || case.undeclared(None).iter().any(describes)
                || !case.subschemas(Keyword::PropertyNames).is_empty()
                || case.sizes(MEMBERS).0 > declared
        };
        let is_free_form = declared == 0 && !is_root;
        (!is_free_form && !expects_others(self) && !expects_others(conditions))
            .then(|| self.mentioned().into_iter().chain(conditions.mentioned()).collect())
    }
}

impl Walk<'_> {
    pub(super) fn members(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        known_keys: Option<&Set<&Text>>,
    ) -> Option<Comparison> {
        let mut found = Comparison::default();
        let cost = 1 + (sent.ids.len() + received.ids.len()) / 4;
        if sent.types == Types::ARRAY {
            let prefix = sent.prefix_length().max(received.prefix_length());
            self.budget.spend(prefix.saturating_mul(cost))?;
            for index in 0..sent.sizes(ITEMS).1.min(prefix + 1) {
                let step = if index < prefix { Step::Item(index) } else { Step::Items(index) };
                found.parts.push(Part::of(step, sent, received));
            }
        } else if sent.types == Types::OBJECT {
            let names = |it: &Case<'_>| {
                it.mentioned().len() + it.dependencies().len() + it.key_patterns().len()
            };
            self.budget.spend((1 + names(sent) + names(received)).saturating_mul(cost))?;
            self.requirements(sent, received, &mut found.gaps);
            self.declared_keys(sent, received, known_keys, &mut found)?;
            self.undeclared_keys(sent, received, &mut found);
        }
        found.parts.retain(|part| !self.takes_anything(&part.received) || !part.sent.is_empty());
        Some(found)
    }

    /// What the receiver requires and the sender does not.
    fn requirements(&self, sent: &Case<'_>, received: &Case<'_>, gaps: &mut Vec<Gap>) {
        let (own, others, required) = (sent.declared(), received.declared(), sent.required());
        for name in received.required().into_iter().filter(|name| !required.contains(name)) {
            let (code, message) = if others.contains(name) && !own.contains(name) {
                self.sender.pick(("required", ADDED_AS_REQUIRED), (PROPERTY_REMOVED, REMOVED))
            } else {
                ("required", self.sender.pick("is now required", "is no longer required"))
            };
            gaps.push(Gap::new(code, message, Probe::Without(None)).about(name));
        }
        for &(given, name) in received.dependencies().difference(&sent.dependencies()) {
            if self.may_send(sent, given) && !required.contains(name) {
                let when = self.sender.pick("now", "no longer");
                let message = format!("is {when} required with `{given}`");
                let probe = Probe::Without(Some(given.clone()));
                gaps.push(Gap::new("dependentRequired", message, probe).about(name));
            }
        }
    }

    fn may_send(&self, sent: &Case<'_>, name: &Text) -> bool {
        self.sent.admitted(&sent.property(name)) != Types::NONE
            && !self.sent.refuses(&sent.part(&Step::Key), &Json::String(name.clone()))
    }

    fn declared_keys(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        known_keys: Option<&Set<&Text>>,
        Comparison { gaps, parts }: &mut Comparison,
    ) -> Option<()> {
        let (own, others) = (sent.declared(), received.declared());
        let (required, demanded) = (sent.required(), received.required());
        let patterns = received.key_patterns();
        for &name in own.union(&others).filter(|name| self.may_send(sent, name)) {
            let part = Part::of(Step::Property(name.clone()), sent, received);
            if patterns.iter().any(|it| self.received.matches(it, name).is_none()) {
                return None;
            }
            let is_constrained = !self.takes_anything(&part.received);
            let is_refused = self.received.admitted(&part.received) == Types::NONE;
            if !others.contains(name) {
                let added = if required.contains(name) { ADDED_AS_REQUIRED } else { ADDED };
                let (code, message) =
                    self.sender.pick((PROPERTY_REMOVED, REMOVED), (PROPERTY_ADDED, added));
                let probe =
                    if is_refused { Probe::With(part.step.clone()) } else { Probe::Nothing };
                gaps.push(Gap::new(code, message, probe).about(name));
                parts.extend((is_constrained && !is_refused).then_some(part));
            } else if is_refused || known_keys.is_none_or(|known| known.contains(name)) {
                parts.push(part);
            } else if self.sender == Sender::Old && is_constrained && !demanded.contains(name) {
                // `additionalProperties: true` invites other keys, so this one may be in use.
                let gap = Gap::new(PROPERTY_ADDED, ADDED, Probe::Nothing).about(name);
                gaps.extend((!part.sent.is_empty()).then_some(gap));
            }
        }
        Some(())
    }

    fn undeclared_keys(
        &self,
        sent: &Case<'_>,
        received: &Case<'_>,
        Comparison { gaps, parts }: &mut Comparison,
    ) {
        let patterns = sent.key_patterns();
        // A key that matches one node's pattern may match another node's too, and so escape these.
        let beside_patterns: Vec<Id> = (sent.nodes())
            .filter(|node| node.has(Keyword::PatternProperties))
            .filter_map(|node| node.one(Keyword::AdditionalProperties))
            .collect();
        for pattern in patterns.iter().copied().map(Some).chain([None]) {
            let mut part = Part::of(Step::Undeclared(pattern.cloned()), sent, received);
            part.sent.retain(|id| pattern.is_none() || !beside_patterns.contains(id));
            if self.sent.admitted(&part.sent) == Types::NONE {
                continue;
            }
            if self.received.admitted(&part.received) == Types::NONE {
                let keys = pattern.map(|it| format!("keys that match {it}"));
                let message = self.sender.allows(keys.as_deref().unwrap_or("undeclared keys"));
                gaps.push(Gap::new("additionalProperties", message, Probe::With(part.step)));
            } else {
                parts.push(part);
            }
        }
        for &pattern in received.key_patterns().difference(&patterns) {
            let message =
                self.sender.changed(Keyword::PatternProperties, None, Some(pattern.to_string()));
            let probe = Probe::With(Step::Undeclared(Some(pattern.clone())));
            gaps.push(Gap::new("patternProperties", message, probe));
        }
        parts.push(Part::of(Step::Key, sent, received));
    }

    pub(super) fn takes_anything(&self, received: &[Id]) -> bool {
        received.iter().all(|&id| self.received.tree[id].is_any())
    }
}
