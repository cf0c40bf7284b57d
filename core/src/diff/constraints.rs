//! Finds the receiver's constraints on a value itself that the sender's do not imply.

use std::cmp::Ordering;

use foldhash::HashSet;

use super::case::Case;
use super::gap::{Gap, Probe, shown};
use super::scalars::as_integer;
use super::unenforced::FORMATS;
use super::walk::Walk;
use crate::json::{Json, MAX_SAFE_INTEGER, Number};
use crate::schema::{Id, Keyword as K, Node, Operand, Types};

pub(super) const CHARACTERS: [K; 2] = [K::MinLength, K::MaxLength];
pub(super) const ITEMS: [K; 2] = [K::MinItems, K::MaxItems];
pub(super) const MEMBERS: [K; 2] = [K::MinProperties, K::MaxProperties];

/// The limits that Zod 4 gives every integer.
const SAFE_INTEGERS: [(K, f64); 2] =
    [(K::Minimum, -MAX_SAFE_INTEGER), (K::Maximum, MAX_SAFE_INTEGER)];

impl Walk<'_> {
    pub(super) fn constraints(&self, sent: &Case<'_>, received: &Case<'_>) -> Option<Vec<Gap>> {
        let mut gaps = Vec::new();
        let lost = sent.types - received.types;
        if lost != Types::NONE {
            gaps.push(Gap::new("type", self.sender.allows("fractions"), Probe::OfTypes(lost)));
        }
        for &id in &received.ids {
            let node = &self.received.tree[id];
            self.budget.spend(node.entries.len().saturating_mul(1 + sent.ids.len() / 4))?;
            for (keyword, operand) in &node.entries {
                if keyword.applies_to().meets(sent.types)
                    && !self.implies(sent, node, *keyword, operand)
                {
                    gaps.push(self.unimplied(sent, id, *keyword, operand));
                }
            }
        }
        for keyword in [K::UnevaluatedProperties, K::UnevaluatedItems] {
            let is_limited = !self.takes_anything(&received.subschemas(keyword))
                || !sent.subschemas(keyword).is_empty();
            if is_limited
                && keyword.applies_to() == sent.types
                && (has_unclear_reach(sent, keyword) || has_unclear_reach(received, keyword))
            {
                let message =
                    format!("changed, and with it perhaps what `{}` covers", keyword.name());
                gaps.push(Gap::new(keyword.name(), message, Probe::OfTypes(sent.types)));
            }
        }
        Some(gaps)
    }

    /// The gap for one keyword of the receiver's node `id`.
    fn unimplied(&self, sent: &Case<'_>, id: Id, keyword: K, operand: &Operand) -> Gap {
        let own = sent.entries(keyword).first().map(|(_, it)| shown(it));
        let limit = self.received.tree[id].data(keyword).and_then(Json::as_f64);
        // These come with an upgrade of a library, and few callers can even write such a number.
        if own.is_none() && limit.is_some_and(|it| SAFE_INTEGERS.contains(&(keyword, it))) {
            let message = self.sender.allows("numbers beyond 2^53");
            return Gap::new(keyword.name(), message, Probe::Nothing);
        }
        let is_format = FORMATS.contains(&keyword);
        let probe = if is_format { Probe::Nothing } else { Probe::Against(id, keyword) };
        Gap::new(keyword.name(), self.sender.changed(keyword, own, Some(shown(operand))), probe)
    }

    /// Whether all values of `sent` meet one keyword of the receiver's `node`.
    fn implies(&self, sent: &Case<'_>, node: &Node, keyword: K, operand: &Operand) -> bool {
        let has_alike = |id: Id, keyword| match (self.sent.tree[id].get(keyword), node.get(keyword))
        {
            (Some(own), Some(other)) => self.alike.keywords(keyword, own, other),
            (own, other) => own.is_none() && other.is_none(),
        };
        match (keyword, operand) {
            // These are compared as cases and their parts.
            (K::Type | K::Ref | K::AllOf | K::AnyOf | K::OneOf, _)
            | (K::Required | K::DependentRequired | K::PropertyNames, _)
            | (K::Properties | K::PatternProperties | K::AdditionalProperties, _)
            | (K::PrefixItems | K::Items | K::UnevaluatedProperties | K::UnevaluatedItems, _) => {
                true
            }
            (K::Contains | K::MinContains | K::MaxContains, _) => {
                !node.has(K::Contains)
                    || sent.ids.iter().any(|&id| {
                        has_alike(id, K::Contains)
                            && has_alike(id, keyword)
                            && (keyword != K::Contains || has_alike(id, K::MinContains))
                    })
            }
            (K::UniqueItems, Operand::Data(is_unique)) => {
                *is_unique == Json::Bool(false) || sent.is_unique() || sent.sizes(ITEMS).1 <= 1
            }
            (_, Operand::Data(Json::Number(limit))) => keeps_limit(sent, keyword, limit),
            (K::Not, Operand::One(id)) if !self.received.tree[*id].admits.meets(sent.types) => true,
            _ => sent.ids.iter().any(|&id| has_alike(id, keyword)),
        }
    }

    /// A `oneOf` also refuses a value that a second branch takes.
    pub(super) fn overlaps(&self, sent: &Case<'_>, received: &Case<'_>) -> Option<Vec<Gap>> {
        let mut gaps = Vec::new();
        for &(holder, chosen) in &received.chosen {
            for &rival in
                self.received.tree[holder].list(K::OneOf).iter().filter(|&&it| it != chosen)
            {
                let mut may_match = false;
                for case in Case::all(self.received, &[rival], sent.types, self.budget)? {
                    may_match |= !sent.excludes(&case, false, self.budget)?;
                }
                // The sender's own `oneOf` may have the same rival, and so sends none of its values.
                let is_ruled_out = |&(holder, chosen): &(Id, Id)| {
                    let mut own = self.sent.tree[holder].list(K::OneOf).iter();
                    own.any(|&it| it != chosen && self.alike.schemas(&[it], &[rival]))
                };
                if may_match && !sent.chosen.iter().any(is_ruled_out) {
                    let message = "`oneOf` changed, and a value may now match two of its branches";
                    let message = self.sender.pick(message, "`oneOf` changed, and may allow more");
                    gaps.push(Gap::new("oneOf", message, Probe::Against(holder, K::OneOf)));
                    break;
                }
            }
        }
        Some(gaps)
    }
}

fn keeps_limit(sent: &Case<'_>, keyword: K, limit: &Number) -> bool {
    let count = limit.to_f64() as usize;
    match keyword {
        K::Minimum | K::ExclusiveMinimum => {
            keeps_bound(sent, keyword, limit, [K::Minimum, K::ExclusiveMinimum], Ordering::Greater)
        }
        K::Maximum | K::ExclusiveMaximum => {
            keeps_bound(sent, keyword, limit, [K::Maximum, K::ExclusiveMaximum], Ordering::Less)
        }
        K::MultipleOf => {
            let one = (sent.types == Types::INTEGER).then(|| Number::of(1));
            sent.numbers(keyword).into_iter().chain(&one).any(|step| step.is_multiple_of(limit))
        }
        K::MinLength => sent.sizes(CHARACTERS).0 >= count,
        K::MaxLength => sent.sizes(CHARACTERS).1 <= count,
        K::MinItems => sent.sizes(ITEMS).0 >= count,
        K::MaxItems => sent.sizes(ITEMS).1 <= count,
        K::MinProperties => sent.sizes(MEMBERS).0.max(sent.required().len()) >= count,
        K::MaxProperties => sent.sizes(MEMBERS).1 <= count,
        _ => false,
    }
}

/// `inside` is how a number within the bound compares with it.
fn keeps_bound(
    sent: &Case<'_>,
    keyword: K,
    limit: &Number,
    [inclusive, exclusive]: [K; 2],
    inside: Ordering,
) -> bool {
    let keeps = |bound: &Number, is_reached: bool| {
        bound.cmp(limit) == inside || (bound == limit && (keyword == inclusive || !is_reached))
    };
    let next = |bound: &Number| {
        as_integer(bound)
            .filter(|_| sent.types == Types::INTEGER)
            .map(|it| Number::of(it + inside as i128))
    };
    sent.numbers(inclusive).into_iter().any(|bound| keeps(bound, true))
        || sent
            .numbers(exclusive)
            .into_iter()
            .any(|bound| keeps(bound, false) || next(bound).is_some_and(|it| keeps(&it, true)))
}

/// `Case` reads `unevaluatedProperties` and `unevaluatedItems` as covering whatever none of its nodes
/// describes. That may be wrong if a node outside the keyword's own subschemas describes parts, or
/// if one inside does so only for some values.
fn has_unclear_reach(case: &Case<'_>, keyword: K) -> bool {
    let tree = &case.side.tree;
    let holder = match case.entries(keyword)[..] {
        [] => return false,
        [(holder, _)] => holder,
        _ => return true,
    };
    let mut inside = HashSet::from_iter([holder]);
    let sometimes = [K::If, K::DependentSchemas, K::Contains, K::PatternProperties];
    let always = [K::Properties, K::AdditionalProperties, K::PrefixItems, K::Items];
    // A node comes before its subschemas.
    case.ids.iter().any(|id| {
        let node = &tree[*id];
        if !inside.contains(id) {
            return always.iter().chain(&sometimes).any(|&it| node.has(it));
        }
        inside.extend(
            [node.list(K::AllOf), node.list(K::AnyOf), node.one(K::Ref).as_slice()].concat(),
        );
        inside.extend(
            case.chosen.iter().filter(|(holder, _)| holder == id).map(|&(_, branch)| branch),
        );
        node.list(K::AnyOf).len() > 1 || sometimes.iter().any(|&it| node.has(it))
    })
}
