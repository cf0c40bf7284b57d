//! Regular expressions: what a `pattern` is made of, and whether it matches, within a number of steps.
//!
//! Two corners differ from ECMA-262. In multiline mode, lines end only at `\n`, `\r` and `\r\n`. A
//! group in a loop keeps its last capture for a backreference, where ECMA-262 forgets it.

mod cache;
#[cfg(test)]
mod differential;
mod engine;
#[cfg(feature = "diff")]
mod example;
mod foreign;
mod portable;
mod spelling;
mod syntax;

use std::sync::atomic::AtomicU64;

#[cfg(feature = "diff")]
pub(crate) use example::{Variant, example};
pub(crate) use foreign::respelled;
pub(crate) use syntax::Construct;

use self::engine::{Matcher, Spend};
use self::spelling::{Reading, Spelling};
use self::syntax::Facts;
use crate::json::Text;

/// The most ranges of characters in a pattern for keys, with each repetition written out. The
/// validator compiles those itself, into about 70 bytes for each range.
const MOST_KEY_RANGES: u64 = 250_000;

/// What can be done with a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    Matchable,
    /// It is a regular expression, but too large or with syntax that no engine here has.
    Unsupported,
    Invalid,
}

/// What can be done with a pattern, which is one of `patternProperties` if `is_for_keys`.
pub(crate) fn support(pattern: &str, is_for_keys: bool) -> Support {
    match facts(pattern) {
        Facts { support: Support::Matchable, ranges, .. }
            if is_for_keys && ranges > MOST_KEY_RANGES =>
        {
            Support::Unsupported
        }
        facts => facts.support,
    }
}

/// Whether a match of `pattern` always spans the whole string, and it says so with `^` and `$`.
pub(crate) fn is_anchored(pattern: &str) -> bool {
    pattern.starts_with('^') && pattern.ends_with('$') && facts(pattern).is_anchored
}

/// `pattern` as JavaScript, Rust and Python all read it alike, if it has such a spelling.
pub(crate) fn portable(pattern: &str) -> Option<Text> {
    cache::with(pattern, &AtomicU64::default(), |entry| entry.portable(pattern))
}

/// A portable `pattern` without its [`Construct::NeedlessEscape`]s.
pub(crate) fn with_fewer_escapes(pattern: &str) -> Option<Text> {
    portable::written_out(&syntax::parse(pattern)?).map(Text::from)
}

impl Construct {
    pub(crate) fn is_in(self, pattern: &str) -> bool {
        facts(pattern).constructs & self.bit() != 0
    }
}

fn facts(pattern: &str) -> Facts {
    cache::with(pattern, &AtomicU64::default(), |entry| entry.facts)
}

/// Whose reading of a pattern decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PatternDialect {
    /// ECMA-262 with the `u` flag, as JSON Schema says.
    #[default]
    Ecma,
    /// The server's, which is unknown. A match on which dialects differ never causes a refusal.
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Matches(bool),
    /// Dialects differ on this string, or the pattern is not supported.
    LeftToServer,
    OutOfSteps,
}

/// A pattern to match many strings against. What it compiles to is in a cache of bounded size.
pub(crate) struct Pattern {
    source: Box<str>,
    /// Where the cache last had it.
    slot: AtomicU64,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Self {
        Self { source: source.into(), slot: AtomicU64::default() }
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// `spend` is told of the steps as they are taken, and answers whether there were that many.
    pub(crate) fn test(&self, subject: &str, dialect: PatternDialect, spend: Spend<'_>) -> Verdict {
        cache::with(&self.source, &self.slot, |entry| {
            if entry.facts.has_set_operator && dialect == PatternDialect::Server {
                return Verdict::LeftToServer;
            }
            let mut read = |reading, subject: &str| match entry.matcher(&self.source, reading) {
                None => Verdict::LeftToServer,
                Some(it) => {
                    it.is_match(subject, spend).map_or(Verdict::OutOfSteps, Verdict::Matches)
                }
            };
            let ecma = read(Reading::Ecma, subject);
            let (Verdict::Matches(matches), PatternDialect::Server) = (ecma, dialect) else {
                return ecma;
            };
            if spend(subject.len() as u64 / 8)
                && subject.bytes().all(|it| matches!(it, b' '..=b'~'))
            {
                return ecma;
            }
            let opposed = Reading::Bound { is_upper: !matches, is_ascii: subject.is_ascii() };
            let mut other = read(opposed, subject);
            // .NET, and JavaScript without the `u` flag, see two characters in one beyond U+FFFF.
            let is_pair = |character| character > '\u{ffff}';
            if other == ecma && subject.contains(is_pair) {
                other = read(opposed, &subject.replace(is_pair, "\u{e000}\u{e000}"));
            }
            if other == ecma || other == Verdict::OutOfSteps {
                other
            } else {
                Verdict::LeftToServer
            }
        })
    }
}

/// A pattern of `patternProperties`, which the validator matches with engines of its own.
pub(crate) struct KeyPattern {
    pub(crate) source: Box<str>,
    /// What to give the validator, for it to read as ECMA-262 does. None if it is not supported.
    pub(crate) for_validator: Option<String>,
    /// The same pattern, in a form that takes as many steps here as it will take there.
    pub(crate) rehearsal: Pattern,
    /// See [`MOST_KEY_RANGES`].
    pub(crate) ranges: u64,
}

impl KeyPattern {
    pub(crate) fn new(source: &str) -> Self {
        let facts = facts(source);
        let has = |construct: Construct| facts.constructs & construct.bit() != 0;
        let for_validator = match support(source, true) {
            Support::Matchable if facts.is_ecma && !has(Construct::WordBoundary) => {
                Some(source.to_owned())
            }
            Support::Matchable => syntax::parse(source)
                .and_then(|tree| Spelling::of(&[&tree], Reading::Ecma))
                .map(|spelling| spelling.for_backtracking(None)),
            _ => None,
        };
        // The validator does not take lookarounds apart, and an alternative keeps us from it.
        let rehearsal = match has(Construct::Lookaround) {
            true => Pattern::new(&format!("{source}|^[]")),
            false => Pattern::new(source),
        };
        let ranges = if for_validator.is_some() { facts.ranges } else { 0 };
        Self { source: source.into(), for_validator, rehearsal, ranges }
    }
}

/// The matcher of one reading. None if the pattern cannot be compiled.
fn compile(source: &str, reading: Reading) -> Option<Matcher> {
    Matcher::new(&syntax::parse(source)?, reading)
}
