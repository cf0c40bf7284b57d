//! The keywords that the `jsonschema` crate cannot decide for us: it holds a schema's numbers as
//! doubles, and it can neither count the steps of a match nor leave one open.

use std::cmp::Ordering;

use jsonschema::json::Node;
use jsonschema::{Keyword, ValidationError};

use super::instance::{Instance, Metered};
use crate::json::{Json, Number, Set, parse};
use crate::pattern::Pattern;

/// `enum` and `const` go by these names where the crate would not be exact. Replacing them outright
/// would turn off its dispatch on the tags of a union.
pub(super) const EXACT_ENUM: &str = "exactEnum";
pub(super) const EXACT_CONST: &str = "exactConst";

/// Takes every value, at the cost of one step.
pub(super) const STEP: &str = "step";

/// The keywords whose operand is given as JSON text, which keeps its digits.
pub(super) const NUMERIC: [&str; 5] =
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];

pub(super) enum Check {
    Pattern(Pattern),
    /// Whether the value may compare so with the bound.
    Bound(Number, fn(Ordering) -> bool),
    MultipleOf(Number),
    Among(Set<Json>),
    Step,
}

impl Check {
    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        NUMERIC.into_iter().chain(["pattern", EXACT_ENUM, EXACT_CONST, STEP])
    }

    /// The keyword `name`, as the crate's factories return it.
    pub(super) fn boxed(
        name: &str,
        operand: Option<&str>,
    ) -> Result<Box<dyn for<'i> Keyword<'i, Instance>>, ValidationError<'static>> {
        match operand.and_then(|operand| Self::new(name, operand)) {
            Some(check) => Ok(Box::new(check)),
            None => Err(ValidationError::custom(format!("`{name}` has a bad value"))),
        }
    }

    fn new(name: &str, operand: &str) -> Option<Self> {
        Some(match name {
            "pattern" => Self::Pattern(Pattern::new(operand)),
            STEP => Self::Step,
            _ => match (name, parse(operand, usize::MAX).ok()?.value) {
                (EXACT_CONST, value) => Self::Among(Set::from_iter([value])),
                (EXACT_ENUM, Json::Array(values)) => Self::Among(values.iter().cloned().collect()),
                ("minimum", Json::Number(bound)) => Self::Bound(bound, Ordering::is_ge),
                ("maximum", Json::Number(bound)) => Self::Bound(bound, Ordering::is_le),
                ("exclusiveMinimum", Json::Number(bound)) => Self::Bound(bound, Ordering::is_gt),
                ("exclusiveMaximum", Json::Number(bound)) => Self::Bound(bound, Ordering::is_lt),
                ("multipleOf", Json::Number(divisor)) => Self::MultipleOf(divisor),
                _ => return None,
            },
        })
    }
}

impl<'i> Keyword<'i, Instance> for Check {
    fn validate(&self, instance: Metered<'i, Json>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) { Ok(()) } else { Err(ValidationError::custom("")) }
    }

    fn is_valid(&self, instance: Metered<'i, Json>) -> bool {
        let (value, pass) = (instance.value, instance.pass);
        match self {
            Self::Pattern(pattern) => instance
                .as_string()
                .is_none_or(|text| pass.may_match(pattern, pattern.source(), &text)),
            Self::Bound(bound, allows) => instance.as_number().is_none_or(|number| {
                pass.spend(bound.text().len() / 16) && allows(number.cmp(bound))
            }),
            Self::MultipleOf(divisor) => instance.as_number().is_none_or(|number| {
                let (own, other) = (number.text().len(), divisor.text().len());
                pass.spend((own + 4 * other).saturating_mul(other + 1))
                    && number.is_multiple_of(divisor)
            }),
            Self::Among(values) => pass.spend(4 + value.size()) && values.contains(value),
            Self::Step => pass.spend(1),
        }
    }
}
