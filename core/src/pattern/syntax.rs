//! A pattern's tree, from the parser of `fancy-regex`, and what can be told from it.

use fancy_regex::{Assertion, Expr};
use serde::{Deserialize, Serialize};

use super::portable::is_common_syntax;
use super::{Matcher, Reading, Support, respelled, spelling};

/// The longest pattern that is parsed, in bytes.
const LONGEST: usize = 64 << 10;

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
    /// What JavaScript with the `u` flag, Rust or Python refuses, or reads as other syntax.
    UncommonSyntax,
    /// Whatever can match a character that JSON escapes, as `.` and `[^a]` can. Some grammars match
    /// a pattern against a string's JSON text.
    JsonEscape,
    /// An escape of punctuation that means itself there, as in `\/` and `[\.]`.
    NeedlessEscape,
    /// A quantifier on a character beyond ASCII or given by its code, or on an escape that follows
    /// a literal, as in `a\.?`.
    RepeatedEscape,
    /// `^` after the start, or `$` before the end.
    InnerAnchor,
    /// A count above 1,000.
    LongRepetition,
}

impl Construct {
    pub(super) const fn bit(self) -> u16 {
        1 << self as u16
    }

    fn bit_if(self, holds: bool) -> u16 {
        if holds { self.bit() } else { 0 }
    }

    /// Those in a tree and in its parts.
    fn in_tree(expr: &Expr) -> u16 {
        let own = match expr {
            Expr::LookAround(..) => Self::Lookaround.bit(),
            Expr::Backref { .. } => Self::Backreference.bit(),
            Expr::Assertion(Assertion::WordBoundary | Assertion::NotWordBoundary) => {
                Self::WordBoundary.bit()
            }
            &Expr::Repeat { lo, hi, greedy, .. } => {
                Self::LazyQuantifier.bit_if(!greedy)
                    | Self::LongRepetition.bit_if(if hi == usize::MAX { lo } else { hi } > 1000)
            }
            _ => Self::JsonEscape.bit_if(can_match_json_escape(expr)),
        };
        children(expr).fold(own, |all, child| all | Self::in_tree(child))
    }

    /// Those that are a matter of spelling, which a tree does not keep.
    fn in_token(Token { text, rest, in_class }: Token<'_>) -> u16 {
        let own = match (text, rest.as_bytes()) {
            (r"\d" | r"\D" | r"\s" | r"\S" | r"\w" | r"\W", _) => Self::ClassEscape.bit(),
            (r"\p" | r"\P", _) => Self::UnicodeProperty.bit(),
            ("(", [b'?', b'i' | b'm' | b's' | b'x' | b'-', ..]) if !in_class => {
                Self::InlineFlags.bit() | Self::SpecialGroup.bit()
            }
            ("(", [b'?', ..]) if !in_class => Self::SpecialGroup.bit(),
            _ => 0,
        };
        let special: &[u8] = if in_class { br"\[]" } else { br"\^$.*+?()[]{}|" };
        let is_needless = matches!(text.as_bytes(),
            [b'\\', it] if !it.is_ascii_alphanumeric() && !special.contains(it));
        let own = own | Self::NeedlessEscape.bit_if(is_needless);
        if in_class || text == "[" {
            return own;
        }
        let repeats = |rest: &str| rest.starts_with(['*', '+', '?', '{']);
        let is_literal = !"^$.*+?()]{}|".contains(text);
        let is_repeated = ((text.len() > 2 || !text.is_ascii()) && repeats(rest))
            || (is_literal && rest.starts_with('\\') && rest.get(2..).is_some_and(repeats));
        own | Self::RepeatedEscape.bit_if(is_repeated)
            | Self::InnerAnchor.bit_if(rest.starts_with('^') || (text == "$" && !rest.is_empty()))
    }
}

fn can_match_json_escape(atom: &Expr) -> bool {
    spelling::class(atom, Reading::Ecma).is_some_and(|class| {
        class.ranges().iter().any(|range| {
            let characters = range.start()..=range.end();
            range.start() < ' ' || characters.contains(&'"') || characters.contains(&'\\')
        })
    })
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) support: Support,
    pub(super) is_ecma: bool,
    /// Whether a class has `&&`, `~~` or `--`, which Rust or Java read as an operation on sets.
    pub(super) has_set_operator: bool,
    pub(super) is_anchored: bool,
    /// The bit of each [`Construct`] that it has. All of them, if it cannot be parsed.
    pub(super) constructs: u16,
    /// About how many ranges of characters it has, with each repetition written out.
    pub(super) ranges: u64,
}

impl Facts {
    pub(super) fn of(pattern: &str) -> Self {
        let is_ecma = jsonschema_regex::is_valid_ecma_regex(pattern);
        let has_set_operator = tokens(pattern).any(|Token { text, rest, in_class }| {
            in_class && matches!(text, "&" | "~" | "-") && rest.starts_with(text)
        });
        let Some(tree) = parse(pattern) else {
            let support = if is_ecma { Support::Unsupported } else { Support::Invalid };
            return Self {
                support,
                is_ecma,
                has_set_operator,
                is_anchored: false,
                constructs: u16::MAX,
                ranges: 0,
            };
        };
        let mut constructs = tokens(pattern)
            .fold(Construct::in_tree(&tree), |all, token| all | Construct::in_token(token));
        if !(is_ecma && tokens(pattern).all(is_common_syntax)) {
            constructs |= Construct::UncommonSyntax.bit();
        }
        // Compiling is far slower than fitting, and nothing can fail in it for most patterns.
        let may_fail =
            [Construct::Lookaround, Construct::Backreference, Construct::UnicodeProperty];
        let is_sure = is_ecma
            && may_fail.iter().all(|construct| constructs & construct.bit() == 0)
            && unrolled(&tree, &|_| 1) <= 1000;
        // Outside ECMA-262, these mean one thing to the parser and another to other engines.
        let is_doubtful = !is_ecma
            && (has_set_operator || tokens(pattern).any(|it| matches!(it.text, r"\h" | r"\H")));
        let is_matchable =
            is_sure || (!is_doubtful && Matcher::new(&tree, Reading::Ecma).is_some());
        let ranges = |atom: &Expr| match constructs & Construct::UnicodeProperty.bit() {
            0 => 4,
            _ => spelling::class(atom, Reading::Ecma).map_or(1, |it| it.ranges().len() as u64),
        };
        Self {
            support: if is_matchable { Support::Matchable } else { Support::Unsupported },
            is_ecma,
            has_set_operator,
            is_anchored: matches!(
                sequence(&tree),
                [Expr::Assertion(Assertion::StartText), .., Expr::Assertion(Assertion::EndText)]
            ),
            constructs,
            ranges: if is_matchable { unrolled(&tree, &ranges) } else { 0 },
        }
    }
}

/// The tree of a pattern of ECMA-262, or of another dialect where the syntax cannot be mistaken.
pub(super) fn parse(pattern: &str) -> Option<Expr> {
    if pattern.len() > LONGEST {
        return None;
    }
    let respelled = respelled(pattern);
    Some(Expr::parse_tree(&for_parser(respelled.as_deref().unwrap_or(pattern))).ok()?.expr)
}

/// The parser lacks two of ECMA-262's escapes, and reads `[`, `&&`, `~~` and `--` in a class as
/// operations on sets.
fn for_parser(pattern: &str) -> String {
    let mut written = String::with_capacity(pattern.len());
    let (mut previous, mut may_start_range, mut ends_range) = ("", false, false);
    for Token { text, rest, in_class } in tokens(pattern) {
        let is_range = text == "-" && may_start_range && !rest.starts_with(']');
        match (text, text.as_bytes()) {
            (r"\0", _) if !rest.starts_with(|it: char| it.is_ascii_digit()) => written.push('\0'),
            (_, [b'\\', b'c', letter]) => written.push(char::from(letter % 32)),
            ("[" | "&" | "~" | "-", _) if in_class && !is_range => written.extend([r"\", text]),
            _ => written.push_str(text),
        }
        let is_member = in_class && (text, previous) != ("^", "");
        may_start_range = is_member && !is_range && !ends_range;
        (previous, ends_range) = (if in_class { text } else { "" }, is_range);
    }
    written
}

/// One character, one escape, or one POSIX class such as `[:alpha:]`.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) rest: &'a str,
    /// Whether it is between the brackets of a class.
    pub(super) in_class: bool,
}

pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    let mut is_open = false;
    std::iter::from_fn(move || {
        let mut lengths = rest.chars().map(char::len_utf8);
        let first = lengths.next()?;
        let length = match rest.as_bytes() {
            [b'\\', b'c', letter, ..] if letter.is_ascii_alphabetic() => 3,
            [b'\\', b'u', b'{', digits @ ..] => {
                4 + digits.iter().take_while(|it| it.is_ascii_hexdigit()).count()
            }
            [b'\\', b'u', digits @ ..] => {
                2 + digits.iter().take(4).take_while(|it| it.is_ascii_hexdigit()).count()
            }
            [b'\\', b'x', digits @ ..] => {
                2 + digits.iter().take(2).take_while(|it| it.is_ascii_hexdigit()).count()
            }
            [b'\\', ..] => first + lengths.next().unwrap_or(0),
            [b'[', b':', name @ ..] if is_open => {
                let letters = name.iter().take_while(|it| it.is_ascii_lowercase()).count();
                if letters > 0 && name.get(letters..letters + 2) == Some(b":]") {
                    letters + 4
                } else {
                    1
                }
            }
            _ => first,
        };
        let text;
        (text, rest) = rest.split_at_checked(length).unwrap_or((rest, ""));
        let in_class = is_open && text != "]";
        is_open = in_class || text == "[";
        Some(Token { text, rest, in_class })
    })
}

/// The parts that follow one another at the top of a tree.
pub(super) fn sequence(expr: &Expr) -> &[Expr] {
    if let Expr::Concat(parts) = expr { parts } else { std::slice::from_ref(expr) }
}

/// The parts of the syntax that is supported. `Expr::children_iter` can panic on the rest.
pub(super) fn children(expr: &Expr) -> std::slice::Iter<'_, Expr> {
    match expr {
        Expr::Concat(parts) | Expr::Alt(parts) => parts.iter(),
        Expr::Group(child) => std::slice::from_ref(&**child).iter(),
        Expr::LookAround(child, _) | Expr::AtomicGroup(child) | Expr::Repeat { child, .. } => {
            std::slice::from_ref(&**child).iter()
        }
        _ => [].iter(),
    }
}

/// Whether a finite automaton can match it.
pub(super) fn is_regular(expr: &Expr) -> bool {
    !matches!(expr, Expr::LookAround(..) | Expr::Backref { .. } | Expr::AtomicGroup(_))
        && children(expr).all(is_regular)
}

/// The sum of its atoms' weights, with each counted repetition written out.
pub(super) fn unrolled(expr: &Expr, weight: &dyn Fn(&Expr) -> u64) -> u64 {
    let parts = children(expr).map(|child| unrolled(child, weight)).reduce(u64::saturating_add);
    let times = match *expr {
        Expr::Repeat { lo, hi: usize::MAX, .. } => lo,
        Expr::Repeat { hi, .. } => hi,
        _ => 1,
    };
    parts.unwrap_or_else(|| weight(expr)).saturating_mul(times.max(1) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::is_anchored;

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
    fn a_construct_is_told_from_text_that_looks_like_it() {
        for (construct, with, without) in [
            (Construct::Lookaround, "a(?!b)", r"\(?!b[(?=]"),
            (Construct::Backreference, r"(?<a>.)\k<a>", r"(.)\\1"),
            (Construct::WordBoundary, r"\Ba", r"[\b]"),
            (Construct::UnicodeProperty, r"[\P{L}]", r"\\p{2}"),
            (Construct::InlineFlags, "(?i:a)", r"\(?i\)"),
            (Construct::ClassEscape, r"[\d]", r"\\d"),
            (Construct::LazyQuantifier, "a{2,3}?", r"\+?[*?]\p{L}?"),
            (Construct::SpecialGroup, "(?:a)", r"\(?(a)"),
            (Construct::UncommonSyntax, r"[a[\]]", r"[a\[\]]\d\b"),
            (Construct::UncommonSyntax, r"a\_", r"a\.[\-]"),
            (Construct::JsonEscape, "[^/]", r"[a-z]\.\d"),
            (Construct::JsonEscape, "[A-z]", "[#-Z]"),
            (Construct::NeedlessEscape, r"[\.]", r"\.[\]\\]\d"),
            (Construct::NeedlessEscape, r"a\/", r"a\\/"),
            (Construct::RepeatedEscape, r"a\.?", r"a\.[0-9]\.?[a\]+]"),
            (Construct::RepeatedEscape, "é+", "[é]+é"),
            (Construct::InnerAnchor, "^(^a|b)$", r"^[^a$]\^\$b$"),
            (Construct::InnerAnchor, "a$|b", "a|b$"),
            (Construct::LongRepetition, "a{1,1001}", "a{1000,}b*"),
        ] {
            assert!(construct.is_in(with) && !construct.is_in(without), "{construct:?}");
        }
    }
}
