//! The spelling of a pattern that JavaScript with the `u` flag, Rust's `regex` and Python's `re` all
//! compile to the same meaning.
//!
//! One difference remains, since no spelling avoids it: Python's `$` also matches before a last line
//! feed. Rust has no lookahead to rule that out, and JavaScript has neither `\z` nor `\Z`.

use std::fmt::Write;

use fancy_regex::{Assertion, Expr};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::spelling::{Reading, class};
use super::syntax::{Token, children, parse, tokens, unrolled};

/// Half of what Rust's `regex` allows a compiled pattern by default.
const MOST_COMPILED_BYTES: u64 = 5 << 20;
/// A class of more ranges, such as `\p{L}`, is too long to write out for a model.
const MOST_RANGES: usize = 16;

/// `pattern` itself if it is portable, or else a portable spelling of what it means in ECMA-262.
/// There is none for lookaround, backreferences, word boundaries and most Unicode properties.
pub(super) fn spelling(pattern: &str) -> Option<String> {
    let tree = parse(pattern)?;
    if unrolled(&tree, &compiled_bytes) > MOST_COMPILED_BYTES {
        return None;
    }
    if jsonschema_regex::is_valid_ecma_regex(pattern)
        && tokens(pattern).all(is_common_syntax)
        && has_one_meaning(&tree)
    {
        return Some(pattern.into());
    }
    written_out(&tree)
}

/// The tree in portable syntax, with as few escapes as that allows.
pub(super) fn written_out(tree: &Expr) -> Option<String> {
    let mut written = String::new();
    match tree {
        Expr::Alt(alternatives) => write_alternatives(alternatives, &mut written)?,
        _ => write(tree, &mut written)?,
    }
    Some(written)
}

/// An upper estimate for one atom in Rust's `regex`, which compiles classes to automata over UTF-8.
fn compiled_bytes(atom: &Expr) -> u64 {
    let ranges = class(atom, Reading::Ecma).map_or_else(Vec::new, |class| class.ranges().to_vec());
    ranges.iter().map(|range| if range.end().is_ascii() { 16 } else { 600 }).sum::<u64>() + 64
}

/// Whether all three read the token as the same piece of syntax.
pub(super) fn is_common_syntax(Token { text, rest, in_class }: Token<'_>) -> bool {
    match text.as_bytes() {
        [b'\\', b'x', _, _] => true,
        // Python and Rust do not join escaped surrogates.
        [b'\\', b'u', b'd' | b'D', second, _, _] => *second < b'8',
        [b'\\', b'u', first, _, _, _] => *first != b'{',
        [b'\\', escaped] => {
            br"^$\.*+?()[]{}|/tnrfvdDsSwW".contains(escaped)
                || if in_class { *escaped == b'-' } else { b"bB".contains(escaped) }
        }
        [b'\\', ..] => false,
        // Rust reads these as operations on sets, and Python warns that it will.
        [b'[', ..] if in_class => false,
        [b'&' | b'~' | b'|' | b'-'] if in_class => !rest.starts_with(text),
        [b'['] => !rest.starts_with(']') && !rest.starts_with("^]"),
        [b'('] if !in_class => !rest.starts_with('?') || rest.starts_with("?:"),
        _ => true,
    }
}

/// Whether no class depends on the dialect, as `\d` does and `[\s\S]` does not.
fn has_one_meaning(expr: &Expr) -> bool {
    let bound = |is_upper| class(expr, Reading::Bound { is_upper, is_ascii: false });
    !matches!(expr, Expr::Assertion(Assertion::WordBoundary | Assertion::NotWordBoundary))
        && bound(true) == bound(false)
        && children(expr).all(has_one_meaning)
}

fn write(expr: &Expr, out: &mut String) -> Option<()> {
    match expr {
        Expr::Empty => {}
        Expr::Assertion(Assertion::StartText) => out.push('^'),
        Expr::Assertion(Assertion::EndText) => out.push('$'),
        Expr::Concat(parts) => parts.iter().try_for_each(|part| write(part, out))?,
        Expr::Alt(_) => write_group("(?:", expr, out)?,
        Expr::Group(child) => write_group("(", child, out)?,
        // Laziness changes where a match ends, but not whether there is one.
        Expr::Repeat { child, lo, hi, .. } => {
            match **child {
                Expr::Concat(_) | Expr::Repeat { .. } | Expr::Assertion(_) | Expr::Empty => {
                    write_group("(?:", child, out)?
                }
                _ => write(child, out)?,
            }
            match (*lo, *hi) {
                (0, 1) => out.push('?'),
                (0, usize::MAX) => out.push('*'),
                (1, usize::MAX) => out.push('+'),
                (_, usize::MAX) => write!(out, "{{{lo},}}").ok()?,
                _ if lo == hi => write!(out, "{{{lo}}}").ok()?,
                _ => write!(out, "{{{lo},{hi}}}").ok().filter(|()| lo < hi)?,
            }
        }
        _ => write_class(class(expr, Reading::Ecma)?, out)?,
    }
    Some(())
}

fn write_group(opening: &str, inside: &Expr, out: &mut String) -> Option<()> {
    out.push_str(opening);
    match inside {
        Expr::Alt(alternatives) => write_alternatives(alternatives, out)?,
        _ => write(inside, out)?,
    }
    out.push(')');
    Some(())
}

fn write_alternatives(alternatives: &[Expr], out: &mut String) -> Option<()> {
    alternatives.iter().enumerate().try_for_each(|(index, alternative)| {
        out.push_str(if index == 0 { "" } else { "|" });
        write(alternative, out)
    })
}

fn write_class(mut class: ClassUnicode, out: &mut String) -> Option<()> {
    let is_negated = class.ranges().last().is_some_and(|range| range.end() == char::MAX);
    if is_negated {
        class.negate();
    }
    match class.ranges() {
        [] => out.push_str(if is_negated { r"[\s\S]" } else { r"[^\s\S]" }),
        [only] if only.start() == only.end() && !is_negated => {
            write_character(only.start(), r"^$\.*+?()[]{}|", out)
        }
        ranges => {
            // At the end of a class a hyphen needs no escape, which some grammar compilers lack.
            let has_hyphen = ranges.iter().any(|it| it.start() == '-' || it.end() == '-');
            if has_hyphen {
                class.difference(&ClassUnicode::new([ClassUnicodeRange::new('-', '-')]));
            }
            out.push_str(if is_negated { "[^" } else { "[" });
            for range in class.ranges() {
                write_character(range.start(), r"^\[]", out);
                out.push_str(if range.len() > 2 { "-" } else { "" });
                if range.len() > 1 {
                    write_character(range.end(), r"^\[]", out);
                }
            }
            out.push_str(if has_hyphen { "-]" } else { "]" });
        }
    }
    (class.ranges().len() <= MOST_RANGES).then_some(())
}

fn write_character(character: char, special: &str, out: &mut String) {
    match character {
        _ if special.contains(character) => out.extend(['\\', character]),
        '\t' | '\n' | '\r' => out.extend(character.escape_default()),
        // The three have no escape in common for a character beyond U+FFFF.
        ' '..='~' | '\u{10000}'.. => out.push(character),
        _ => out.push_str(&format!(r"\u{:04x}", u32::from(character))),
    }
}

#[cfg(test)]
mod tests {
    use crate::pattern::portable;

    #[test]
    fn a_portable_pattern_stays_as_it_is() {
        for pattern in ["^[a-z0-9_-]{1,64}$", r"^(?:a|b)+?\.[\s\S]\/$", r"^[^/\u00e9]+é$", ""] {
            assert_eq!(portable(pattern).as_deref(), Some(pattern));
        }
    }

    #[test]
    fn others_are_respelled_or_have_no_spelling() {
        for (pattern, expected) in [
            (r"^\d{3}\-(?<rest>\w+|x)$", Some("^[0-9]{3}-([0-9A-Z_a-z]+|x)$")),
            ("^.*[[]", Some(r"^[^\n\r\u2028\u2029]*\[")),
            (r"[\w-.]", Some("[.0-9A-Z_a-z-]")),
            (r"\h", None),
            ("(?i)ab", Some("[Aa][Bb]")),
            (r"\bcat", None),
            ("^(?!-)", None),
            (r"(a)\1", None),
            (r"\p{L}", None),
            ("^[^a]{0,65535}$", None),
        ] {
            assert_eq!(portable(pattern).as_deref(), expected, "{pattern}");
        }
    }

    #[test]
    #[cfg(feature = "protobuf")]
    fn node_python_and_rust_read_the_spelling_as_node_reads_the_source() {
        use crate::pattern::differential::{NODE, PYTHON, ask, cases};
        let (mut sources, strings) = cases();
        sources.retain(|source| portable(source).is_some());
        let spellings: Vec<String> =
            sources.iter().map(|it| portable(it).unwrap().to_string()).collect();
        let meant = ask(NODE, &sources, &strings);
        let (node, python) = (ask(NODE, &spellings, &strings), ask(PYTHON, &spellings, &strings));
        for (index, spelling) in spellings.iter().enumerate() {
            let case = format!("{} as {spelling}", sources[index]);
            let (node, python) =
                (node[index].as_ref().expect(&case), python[index].as_ref().expect(&case));
            assert!(meant[index].as_ref().is_none_or(|meant| meant == node), "{case}");
            assert_eq!(portable(spelling).as_deref(), Some(spelling.as_str()), "{case}");
            let rust = regex::Regex::new(spelling).expect(&case);
            for (index, string) in strings.iter().enumerate() {
                assert_eq!(rust.is_match(string), node[index], "{case} {string:?}");
                let is_exception =
                    python[index] && spelling.contains('$') && string.ends_with('\n');
                assert!(python[index] == node[index] || is_exception, "{case} {string:?}");
            }
        }
        let unchanged = sources.iter().zip(&spellings).filter(|(source, it)| source == it).count();
        assert!(
            unchanged > 100 && sources.len() - unchanged > 100,
            "{unchanged} of {}",
            sources.len()
        );
    }
}
