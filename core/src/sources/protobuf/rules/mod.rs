//! The standard rules of protovalidate. All are enforced here, on decoded values; a schema repeats
//! those that JSON Schema has a keyword for, and describes the others.

mod formats;
mod pattern;
mod read;

use std::cmp::Ordering;

use self::pattern::Pattern;
use super::codec::scalar::{Mismatch, Scalar};
use super::mask;
use super::types::{Kind, Types};
use crate::json::Json;
use crate::validate::{Budget, PatternDialect};

/// The rules on one field, or on the items, keys or values of one.
#[derive(Default)]
pub(crate) struct Rules {
    pub(super) checks: Vec<Check>,
    /// Whether the zero value passes, whatever `checks` say.
    pub(super) spares_zero: bool,
    /// Whether leaving the field out breaks a rule.
    pub(super) needs_value: bool,
    /// Whether the rules inside the message that it holds are switched off too.
    pub(super) is_ignored: bool,
    /// The names of the rules that are not enforced.
    pub(super) unenforced: Vec<String>,
    /// For the items of a list, or the values of a map.
    items: Option<Box<Rules>>,
    keys: Option<Box<Rules>>,
}

pub(crate) struct Check {
    test: Test,
    keyword: &'static str,
    /// As in "must be at least 1".
    pub(super) phrase: String,
    /// The keyword that says the same in a schema. `None` if it has to be said in words.
    pub(super) stated: Option<(&'static str, Json)>,
}

enum Test {
    In(Vec<Scalar<'static>>),
    NotIn(Vec<Scalar<'static>>),
    /// Holds if the value compares to any of the bounds in one of the ways listed with it.
    Compares(Vec<(Scalar<'static>, &'static [Ordering])>),
    Finite,
    /// Of the characters of a string, the bytes of `bytes`, or the items of a list or a map.
    Count(std::ops::RangeInclusive<u64>),
    ByteCount(std::ops::RangeInclusive<u64>),
    /// A relation between the bytes of the value and those given.
    Bytes(fn(&[u8], &[u8]) -> bool, Vec<u8>),
    Matches(Pattern),
    Format(fn(&str) -> bool),
    Unique,
}

/// A rule's name as the `.proto` file spells it, from its JSON name.
pub(super) fn label(name: &str) -> String {
    if name.starts_with('[') { name.to_owned() } else { mask::to_snake_case(name) }
}

impl Rules {
    pub(super) const NONE: &'static Self = &Self {
        checks: Vec::new(),
        spares_zero: false,
        needs_value: false,
        is_ignored: false,
        unenforced: Vec::new(),
        items: None,
        keys: None,
    };

    pub(super) fn items(&self) -> &Self {
        self.items.as_deref().unwrap_or(Self::NONE)
    }

    pub(super) fn keys(&self) -> &Self {
        self.keys.as_deref().unwrap_or(Self::NONE)
    }

    /// The first rule that `value` breaks.
    pub(super) fn fault_of(&self, value: &Scalar<'_>) -> Option<Mismatch> {
        self.fault_within(value, &Budget::new(PatternDialect::Ecma))
    }

    /// The same, with patterns matched under a `budget` that other values share.
    pub(super) fn fault_within(&self, value: &Scalar<'_>, budget: &Budget) -> Option<Mismatch> {
        let fault = self.first_broken(|| value.is_zero(), |test| test.holds(value, budget))?;
        let too_long =
            "may be right, but the call has too much text to check against patterns; send less";
        Some(if fault.0 == "pattern" && budget.is_exhausted() {
            (fault.0, too_long.into())
        } else {
            fault
        })
    }

    pub(super) fn fault_of_map(&self, entries: usize) -> Option<Mismatch> {
        self.first_broken(|| entries == 0, |test| test.allows_count(entries))
    }

    pub(super) fn fault_of_list(
        &self,
        types: &Types,
        kind: Kind,
        items: &[Json],
    ) -> Option<Mismatch> {
        let holds = |test: &Test| match test {
            Test::Unique => are_unique(types, kind, items),
            _ => test.allows_count(items.len()),
        };
        self.first_broken(|| items.is_empty(), holds)
    }

    fn first_broken(
        &self,
        is_zero: impl Fn() -> bool,
        holds: impl Fn(&Test) -> bool,
    ) -> Option<Mismatch> {
        let broken = self.checks.iter().find(|check| !holds(&check.test))?;
        (!(self.spares_zero && is_zero())).then(|| (broken.keyword, broken.phrase.clone().into()))
    }
}

impl Test {
    fn allows_count(&self, count: usize) -> bool {
        !matches!(self, Self::Count(range) if !range.contains(&(count as u64)))
    }

    fn holds(&self, value: &Scalar<'_>, budget: &Budget) -> bool {
        let bytes = match value {
            Scalar::Text(text) => text.as_bytes(),
            Scalar::Bytes(bytes) => bytes,
            Scalar::Integer(_) | Scalar::Float(_) => &[],
        };
        match (self, value) {
            (Self::In(values), _) => values.iter().any(|listed| listed == value),
            (Self::NotIn(values), _) => values.iter().all(|listed| listed != value),
            (Self::Compares(bounds), _) => bounds.iter().any(|(bound, allowed)| {
                value.partial_cmp(bound).is_some_and(|order| allowed.contains(&order))
            }),
            (Self::Finite, _) => !matches!(value, Scalar::Float(value) if !value.is_finite()),
            (Self::Count(_), Scalar::Text(text)) => self.allows_count(text.chars().count()),
            (Self::Count(range) | Self::ByteCount(range), _) => {
                range.contains(&(bytes.len() as u64))
            }
            (Self::Bytes(relation, other), _) => relation(bytes, other),
            (Self::Matches(pattern), _) => {
                str::from_utf8(bytes).is_ok_and(|it| pattern.is_match(it, budget))
            }
            (Self::Format(is_valid), _) => str::from_utf8(bytes).is_ok_and(is_valid),
            (Self::Unique, _) => true,
        }
    }
}

/// Compares values, not spellings: two aliases of an enum value are the same item.
fn are_unique(types: &Types, kind: Kind, items: &[Json]) -> bool {
    let values = items.iter().filter_map(|item| Scalar::read(types, kind, item).ok());
    let is_nan = |value: &Scalar<'_>| matches!(value, Scalar::Float(value) if value.is_nan());
    let mut values: Vec<_> = values.filter(|value| !is_nan(value)).collect();
    values.sort_unstable_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
    values.is_sorted_by(|one, other| one < other)
}
