//! Keywords that change what a call does, though no validator refuses it for them.

use super::case::Case;
use super::gap::{Gap, Probe, listed};
use super::walk::Walk;
use crate::json::{Json, Set};
use crate::schema::{Keyword, Operand, Types};

/// The annotations that a server or a client acts on.
pub(super) const ACTIVE_ANNOTATIONS: [Keyword; 2] = [Keyword::Default, Keyword::Header];

/// They tell a server how to read a string, and only the server checks them.
pub(super) const FORMATS: [Keyword; 3] =
    [Keyword::Format, Keyword::ContentEncoding, Keyword::ContentMediaType];

impl<'a> Walk<'a> {
    /// Each branch of a union may have a value of its own for `keyword`.
    pub(super) fn changed_annotation(
        &self,
        keyword: Keyword,
        cases: [&[Case<'a>]; 2],
    ) -> Option<Gap> {
        let outermost = |case: &Case<'a>| case.nodes().find_map(|node| node.data(keyword));
        let [sent, received] = cases.map(|all| Set::from_iter(all.iter().filter_map(outermost)));
        let (old, new) = self.sender.pick((&sent, &received), (&received, &sent));
        let probe = match keyword {
            Keyword::Default if drops_default(old, new) => Probe::Effect,
            // A default where there was none only tells what the server did anyway.
            Keyword::Default if drops_default(&sent, &received) => Probe::Nothing,
            Keyword::Header if old != new => Probe::Effect,
            _ => return None,
        };
        let [sent, received] = [sent, received].map(|it| (!it.is_empty()).then(|| listed(it)));
        Some(Gap::new(keyword.name(), self.sender.changed(keyword, sent, received), probe))
    }

    /// The validator decides about listed values, and so overlooks what only the server checks.
    pub(super) fn unchecked_on_choices(
        &self,
        sent: &[Case<'a>],
        received: &[Case<'a>],
    ) -> Option<Vec<Gap>> {
        let values = || sent.iter().flat_map(Case::listed_values);
        let has_parts = values().any(|it| !Types::SCALAR.meets(Types::of(it)));
        let mut demands = Vec::new();
        for case in received.iter().filter(|_| values().next().is_some()) {
            demands.push((case, self.unchecked(case, has_parts)?));
        }
        let mut gaps = Vec::new();
        for case in sent.iter().filter(|_| demands.iter().any(|(_, it)| !it.is_empty())) {
            let own = self.unchecked(case, has_parts)?;
            for value in case.listed_values() {
                self.budget.spend(demands.len())?;
                let is_new = |it: &&(Keyword, &Json)| {
                    !own.contains(*it) && (has_parts || it.0.applies_to().meets(Types::of(value)))
                };
                // One branch that takes the value, and demands nothing new of it, is enough.
                let takers = demands.iter().filter(|(other, _)| other.may_take(value));
                let demand =
                    takers.map(|(_, all)| all.iter().find(is_new)).min_by_key(Option::is_some);
                if let Some(&(keyword, operand)) = demand.flatten() {
                    let before = own.iter().find(|it| it.0 == keyword).map(|it| it.1.to_string());
                    let message = self.sender.changed(keyword, before, Some(operand.to_string()));
                    gaps.push(Gap::new(keyword.name(), message, Probe::Nothing));
                    break;
                }
            }
        }
        Some(gaps)
    }

    /// The case's formats, and its patterns that cannot be compiled.
    fn unchecked(&self, case: &Case<'a>, with_parts: bool) -> Option<Set<(Keyword, &'a Json)>> {
        let side = case.side;
        let ids = side.tree.reachable(case.ids.clone(), |it| with_parts || it == Keyword::If);
        self.budget.spend(1 + ids.len())?;
        let entries = ids.into_iter().flat_map(|id| &side.tree[id].entries);
        let unchecked = entries.filter_map(|entry| match entry {
            (Keyword::Pattern, Operand::Data(pattern)) => {
                side.matches(pattern.as_text()?, "").is_none().then_some((entry.0, pattern))
            }
            (keyword, Operand::Data(value)) => {
                FORMATS.contains(keyword).then_some((entry.0, value))
            }
            _ => None,
        });
        Some(unchecked.collect())
    }
}

/// Whether `after` lacks a default of `before`. To lose `default: null` changes nothing.
fn drops_default(before: &Set<&Json>, after: &Set<&Json>) -> bool {
    before.difference(after).any(|it| !it.is_null() || !after.is_empty())
}
