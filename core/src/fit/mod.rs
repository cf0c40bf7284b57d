//! Turns a source schema into one that a target takes, and plans how each value is encoded.
//!
//! [`search`] repeats one recursive [`pass`] until the result is within the target's limits. The pass
//! offers each subschema to the [`rewrites`], and those that take one form the [`plan`]. The pass and
//! the plan know a rewrite only through the trait in [`rewrite`].

pub(crate) mod check;
pub(crate) mod options;
mod pass;
mod plan;
pub(crate) mod profile;
pub(crate) mod repair;
mod rewrite;
mod rewrites;
pub(crate) mod rules;
mod search;
pub(crate) mod tool;

pub(crate) use pass::{Fitted, Goal, ROOT_COMPLETED, drop_repeats_of_tool};
pub(crate) use plan::{Plan, Restored};
pub(crate) use search::fit_schema;
