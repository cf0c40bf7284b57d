//! What a `pattern` is made of, as far as vendors' regular expression engines care.

use serde::{Deserialize, Serialize};

const LOOKAROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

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
            Self::Lookaround => LOOKAROUNDS.iter().any(|opening| pattern.contains(opening)),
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
pub(crate) fn is_pattern(pattern: &str) -> bool {
    jsonschema_regex::is_valid_ecma_regex(pattern) || crate::validate::can_match(pattern)
}

/// How the time of a match can grow, where that is not linearly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cost {
    /// Up to the validator's limit on backtracking.
    Backtracking,
    /// It may also read the rest of the string from each place in it, which that limit misses.
    Quadratic,
}

impl Cost {
    pub(crate) fn of(pattern: &str) -> Option<Self> {
        let looks_around = Construct::Lookaround.is_in(pattern);
        let backtracks = looks_around || Construct::Backreference.is_in(pattern);
        if !backtracks || !operators(pattern).any(|(_, rest)| rest.starts_with(['*', '+', '{'])) {
            return None;
        }
        let starts_anywhere = !pattern.starts_with('^') || has_alternatives(pattern);
        // For each open group: whether it is a lookaround, and whether that is tried at many places.
        let mut open: Vec<(bool, bool)> = Vec::new();
        let (mut looks, mut far_looks, mut has_moved) = (0, 0, false);
        for (_, rest) in operators(pattern) {
            if rest.starts_with('(') {
                let is_look = LOOKAROUNDS.iter().any(|it| rest.starts_with(it));
                let is_far = is_look && (has_moved || !open.is_empty());
                open.push((is_look, is_far));
                (looks, far_looks) = (looks + u32::from(is_look), far_looks + u32::from(is_far));
            } else if let Some((is_look, is_far)) = open.pop_if(|_| rest.starts_with(')')) {
                (looks, far_looks) = (looks - u32::from(is_look), far_looks - u32::from(is_far));
            } else if rest.starts_with(['*', '+']) || rest.starts_with(",}") {
                if far_looks > 0 || (starts_anywhere && looks_around) {
                    return Some(Self::Quadratic);
                }
                has_moved |= looks == 0;
            }
        }
        Some(Self::Backtracking)
    }
}

/// Whether a match of `pattern` always spans the whole string.
pub(crate) fn is_anchored(pattern: &str) -> bool {
    let ends_anchored = operators(pattern).last().is_some_and(|(_, rest)| rest == "$");
    pattern.starts_with('^') && ends_anchored && !has_alternatives(pattern)
}

fn has_alternatives(pattern: &str) -> bool {
    operators(pattern).any(|(groups, rest)| groups == 0 && rest.starts_with('|'))
}

/// For each character that is neither escaped nor in a class: how many groups are open after it,
/// and the pattern from it on.
fn operators(pattern: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut groups, mut in_class, mut escaped) = (0_usize, false, false);
    pattern.char_indices().filter_map(move |(at, character)| {
        let is_operator = !escaped && !in_class;
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' => in_class = true,
            ']' => in_class = false,
            _ if in_class => {}
            '(' => groups += 1,
            ')' => groups = groups.saturating_sub(1),
            _ => {}
        }
        Some((groups, pattern.get(at..)?)).filter(|_| is_operator)
    })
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

    #[test]
    fn a_lookaround_is_quadratic_where_it_is_tried_at_many_places() {
        let linear = ["^(a+)+$", "(?=a)b", r"(?=a)[*]\+"];
        let backtracking = [r"^(?=.*a)(?=.*\d).{8,}$", "^(?:(?!ab).)*$", r"(a+)\1", "^(?!-)a+$"];
        let quadratic =
            ["(?=.*a)b", "^a|(?=.*a)b", "^(?:(?=.*a).)*$", "^.*(?=.*a)b", "^(?!.*(?=.{2,}a))"];
        assert_eq!(linear.map(Cost::of), [None; 3]);
        assert_eq!(backtracking.map(Cost::of), [Some(Cost::Backtracking); 4]);
        assert_eq!(quadratic.map(Cost::of), [Some(Cost::Quadratic); 5]);
    }
}
