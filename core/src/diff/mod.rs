//! Which changes between two lists of tools break existing callers.
//!
//! The two schemas of a tool are walked side by side. Wherever the new one may refuse what the old
//! one took, a call is made up to show it, and only a validator's verdicts make that a break.
//!
//! The *sender* is the schema whose values are at stake, and the *receiver* the one that must take
//! them. For arguments the old schema is the sender, and for results the new one.
//!
//! 1. `tools` pairs the tools, and `report` compares each pair.
//! 2. `walk` skips what is `alike`, and splits the rest into *cases* that have no unions.
//! 3. `members`, `constraints` and `unenforced` find the *gaps*: what the receiver may refuse.
//! 4. `example` tries `samples` until one shows a gap. A gap without an example only may break.

mod alike;
mod budget;
mod case;
mod change;
mod constraints;
mod example;
mod gap;
mod judge;
mod members;
mod report;
mod samples;
mod scalars;
mod side;
mod tools;
mod unenforced;
mod walk;

use serde::Deserialize;

pub use change::{Change, Severity, Subject, to_json};
pub use judge::{Judge, Verdicts};

use crate::diagnostic::{Error, Limits};

/// Options of [`diff`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// How large each input may be.
    pub limits: Limits,
}

/// The changes from `old` to `new`, gravest first. Each is JSON text, as [`fit`](crate::fit) takes it.
///
/// ```
/// use toolshape::diff::{Options, Severity, diff};
///
/// let old = r#"{"name": "list", "inputSchema": {"type": "object",
///     "properties": {"limit": {"type": "integer", "maximum": 100}}}}"#;
/// let changes = diff(old, &old.replace("100", "50"), &Options::default())?;
/// assert_eq!(changes[0].severity, Severity::Breaking);
/// assert_eq!(changes[0].example.as_deref(), Some(r#"{"limit":51}"#));
/// # Ok::<(), toolshape::Error>(())
/// ```
pub fn diff(old: &str, new: &str, options: &Options) -> Result<Vec<Change>, Error> {
    diff_with(old, new, options, &judge::Native)
}

/// As [`diff`], for a build that leaves the validator out and has `judge` give its verdicts.
pub fn diff_with(
    old: &str,
    new: &str,
    options: &Options,
    judge: &dyn Judge,
) -> Result<Vec<Change>, Error> {
    let mut changes = tools::compare(old, new, &options.limits, judge)?;
    changes.sort_by_cached_key(|change| change.severity as usize);
    Ok(changes)
}
