//! What a target can demand, and the questions that fitting asks of its demands.

mod allowed;
mod rule;
mod subschema;

pub(crate) use allowed::{Allowed, LENGTHS, has_unsafe_number, is_fraction};
pub(crate) use rule::{Budget, OwnRule, Rule};
pub(crate) use subschema::{RuleViolation, Subschema, Subschemas};
