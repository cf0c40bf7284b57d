//! What a caller can choose for one call.

use crate::validate::PatternDialect;

use serde::Deserialize;

/// Options of [`Toolset::call_with`](crate::Toolset::call_with).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallOptions {
    /// Overrides [`Options::validate`](crate::Options::validate).
    pub validate: Option<bool>,
    /// Overrides [`Options::repair`](crate::Options::repair).
    pub repair: Option<bool>,
    /// The text was written from numbers that had been parsed as doubles, as in JavaScript. An
    /// integer beyond 2^53 may have lost digits, so it is refused. A string of its digits is taken.
    pub sent_as_doubles: bool,
    /// Whoever takes the arguments will parse their numbers as doubles. An integer that this would
    /// change is refused.
    pub read_as_doubles: bool,
    /// A pattern whose verdict depends on the dialect of regular expressions is left to the server.
    pub server_decides_patterns: bool,
    /// Keys are repaired even if values are not. A server's own validator can forgive a value, but
    /// it drops a misspelt key without a word.
    #[serde(skip)]
    pub(crate) always_repairs_keys: bool,
}

impl CallOptions {
    pub(super) fn pattern_dialect(&self) -> PatternDialect {
        if self.server_decides_patterns { PatternDialect::Server } else { PatternDialect::Ecma }
    }
}
