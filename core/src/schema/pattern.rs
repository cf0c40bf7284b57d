//! What a `pattern` is made of, as far as vendors' regular expression engines care.

use serde::{Deserialize, Serialize};

/// A piece of regular expression syntax that some vendor lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Construct {
    Lookaround,
    Backreference,
    WordBoundary,
    UnicodeProperty,
    InlineFlags,
    /// `\d`, `\s`, `\w` and their opposites.
    ClassEscape,
    LazyQuantifier,
    /// A group that does not capture, or that has a name.
    SpecialGroup,
}

impl Construct {
    /// Errs towards yes: vendors scan patterns too, and may not see that a bracket is escaped.
    pub(crate) fn is_in(self, pattern: &str) -> bool {
        let followed_by = |start: &str, ends: &[&str]| {
            pattern.split(start).skip(1).any(|rest| ends.iter().any(|end| rest.starts_with(end)))
        };
        match self {
            Self::Lookaround => followed_by("(?", &["=", "!", "<=", "<!"]),
            Self::Backreference => {
                followed_by("\\", &["1", "2", "3", "4", "5", "6", "7", "8", "9", "k<"])
            }
            Self::WordBoundary => followed_by("\\", &["b", "B"]),
            Self::UnicodeProperty => followed_by("\\", &["p{", "P{"]),
            Self::InlineFlags => followed_by("(?", &["i", "m", "s", "x", "-"]),
            Self::ClassEscape => followed_by("\\", &["d", "D", "s", "S", "w", "W"]),
            Self::LazyQuantifier => {
                ["*?", "+?", "??", "}?"].iter().any(|lazy| pattern.contains(lazy))
            }
            Self::SpecialGroup => pattern.contains("(?"),
        }
    }
}

/// Whether it is a regular expression of ECMA-262, or one that the validator reads all the same.
pub(super) fn is_pattern(pattern: &str) -> bool {
    jsonschema_regex::is_valid_ecma_regex(pattern) || crate::gate::can_match(pattern)
}

/// The most characters that a string can have and match, for a pattern that may look through the
/// whole string from each place in it. The validator's limit on backtracking does not count that.
pub(crate) fn longest_subject(pattern: &str) -> Option<usize> {
    let is_quadratic = !pattern.starts_with('^')
        && Construct::Lookaround.is_in(pattern)
        && (pattern.contains(['*', '+']) || pattern.contains(",}"));
    is_quadratic.then_some(10_000)
}

/// Whether a match of `pattern` always spans the whole string.
pub(crate) fn is_anchored(pattern: &str) -> bool {
    let Some(body) = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$')) else {
        return false;
    };
    let (mut groups, mut in_class, mut escaped) = (0_usize, false, false);
    for character in body.chars() {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' => in_class = true,
            ']' => in_class = false,
            _ if in_class => {}
            '(' => groups += 1,
            ')' => groups = groups.saturating_sub(1),
            '|' if groups == 0 => return false,
            _ => {}
        }
    }
    !escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_must_bind_every_alternative() {
        for pattern in ["^a$", "^(a|b)$", "^[|]$", r"^a\|b$", r"^a\\$"] {
            assert!(is_anchored(pattern), "{pattern}");
        }
        for pattern in ["a", "^a", "a$", "^a|b$", r"^a\$", "^(a)|(b)$"] {
            assert!(!is_anchored(pattern), "{pattern}");
        }
    }
}
