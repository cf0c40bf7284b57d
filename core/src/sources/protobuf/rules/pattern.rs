//! Regular expressions in RE2's syntax, which protovalidate uses.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::pattern::{self, Support, Verdict};
use crate::validate::{Budget, PatternDialect};

pub(super) struct Pattern {
    ecma: pattern::Pattern,
    /// Whether JSON Schema's dialect, ECMA-262, reads it too and in the same way.
    pub(super) is_portable: bool,
}

impl Pattern {
    /// `None` if it is not a regular expression, or is too large to compile.
    pub(super) fn new(source: &str) -> Option<Self> {
        let (translated, is_portable) = translate(source);
        let mut parser = regex_syntax::ParserBuilder::new().utf8(false).nest_limit(100).build();
        let mut ecma = String::new();
        write_ecma(&parser.parse(&translated).ok()?, &mut ecma)?;
        (pattern::support(&ecma, false) == Support::Matchable)
            .then(|| Self { ecma: pattern::Pattern::new(&ecma), is_portable })
    }

    /// False also where the budget runs out.
    pub(super) fn is_match(&self, text: &str, budget: &Budget) -> bool {
        let verdict = self.ecma.test(text, PatternDialect::Ecma, &|steps| budget.spend(steps));
        if verdict == Verdict::OutOfSteps {
            budget.spend(u64::MAX);
        }
        verdict == Verdict::Matches(true)
    }
}

/// Flags and named classes are spelled out in a parsed pattern, so no dialect's reading of them is left.
fn write_ecma(hir: &Hir, out: &mut String) -> Option<()> {
    let write = |character: char, out: &mut String| match character {
        _ if character.is_alphanumeric() => out.push(character),
        _ => out.extend(character.escape_unicode()),
    };
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(it) => str::from_utf8(&it.0).ok()?.chars().for_each(|it| write(it, out)),
        HirKind::Class(class) => {
            let class = match class {
                Class::Unicode(class) => class.clone(),
                Class::Bytes(class) => class.to_unicode_class()?,
            };
            out.push('[');
            for range in class.iter() {
                write(range.start(), out);
                out.push('-');
                write(range.end(), out);
            }
            out.push(']');
        }
        HirKind::Look(look) => out.push_str(match look {
            Look::Start => "^",
            Look::End => "$",
            Look::StartLF => r"(?<![^\n])",
            Look::EndLF => r"(?![^\n])",
            Look::WordAscii => r"\b",
            Look::WordAsciiNegate => r"\B",
            _ => return None,
        }),
        HirKind::Repetition(it) => {
            out.push_str("(?:");
            write_ecma(&it.sub, out)?;
            let most = it.max.map(|most| most.to_string()).unwrap_or_default();
            out.push_str(&format!("){{{},{most}}}", it.min));
        }
        HirKind::Capture(it) => write_ecma(&it.sub, out)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|it| write_ecma(it, out))?,
        HirKind::Alternation(parts) => {
            for (index, part) in parts.iter().enumerate() {
                out.push_str(if index == 0 { "(?:" } else { "|" });
                write_ecma(part, out)?;
            }
            out.push(')');
        }
    }
    Some(())
}

/// The `regex-syntax` crate's spelling of `source`, and whether `source` is portable. That crate differs
/// from RE2 in its Unicode shorthands, its set operators, and having no `\Q` or literal brace.
fn translate(source: &str) -> (String, bool) {
    let (mut out, mut is_portable, mut in_class) = (String::new(), true, false);
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let taken = |length| rest.get(..length).unwrap_or(rest);
        match (first, rest.chars().nth(1)) {
            ('\\', Some('Q')) => {
                let quoted =
                    rest.get(2..).and_then(|it| it.split("\\E").next()).unwrap_or_default();
                out.push_str(&regex_syntax::escape(quoted));
                (length, is_portable) = (quoted.len() + 4, false);
            }
            ('\\', Some(escaped)) => {
                length += escaped.len_utf8();
                if "pPx".contains(escaped) && rest.get(2..3) == Some("{") {
                    length = rest.find('}').map_or(length, |end| end + 1);
                }
                is_portable &= r"dDwWsSbBnrtfv^$\.*+?()[]{}|/".contains(escaped)
                    || (in_class && escaped == '-');
                out.push_str(shorthand(escaped).unwrap_or(taken(length)));
            }
            ('[', Some(':')) if in_class => {
                length = rest.get(..12).unwrap_or(rest).find(":]").map_or(length, |end| end + 2);
                out.push_str(if length > 1 { taken(length) } else { r"\[" });
                is_portable = false;
            }
            ('[' | '&' | '~', _) if in_class => out.extend(['\\', first]),
            ('[', _) => {
                // A bracket at the start of a class is a member of it.
                let opening = ["[^]", "[]", "["].into_iter().find(|it| rest.starts_with(it));
                length = opening.map_or(1, str::len);
                (in_class, is_portable) = (true, is_portable && length == 1);
                out.push_str(taken(length));
            }
            (']', _) => {
                is_portable &= std::mem::take(&mut in_class);
                out.push(first);
            }
            ('{' | '}', _) if !in_class => match repetition(rest) {
                Some(whole) => {
                    out.push_str(whole);
                    length = whole.len();
                }
                None => {
                    out.extend(['\\', first]);
                    is_portable = false;
                }
            },
            _ => {
                is_portable &= in_class || !rest.starts_with("(?") || rest.starts_with("(?:");
                out.push(first);
            }
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    (out, is_portable)
}

/// The `{n}`, `{n,}` or `{n,m}` that `text` starts with.
fn repetition(text: &str) -> Option<&str> {
    let counts =
        text.strip_prefix('{').filter(|it| it.starts_with(|it: char| it.is_ascii_digit()))?;
    let rest = counts.trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    text.get(..text.len() - rest.strip_prefix('}')?.len())
}

fn shorthand(letter: char) -> Option<&'static str> {
    Some(match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        'B' => r"(?-u:\B)",
        '<' => "<",
        '>' => ">",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_as_re2_does() {
        for (source, is_portable, matching, other) in [
            (r"^\d{2,3}$", true, "123", "١٢٣"),
            (r"^[\w\-&&]+$", true, "a-&", "é"),
            (r"(?i)^abc\z", false, "ABC", "abcd"),
            (r"^[[:alpha:]]+$", false, "abc", "ab1"),
            (r"^\Qa.b\E$", false, "a.b", "axb"),
            (r"^{id}\p{Greek}$", false, "{id}β", "{id}b"),
            (r"^[]a]$", false, "]", "b"),
            (r"(?m)^a.$", false, "x\na\r\ny", "xa\r"),
            (r"\b(ab|c)+?\b", true, "é abc", "abd"),
            (r"^[\p{L}\p{N} _-]{1,255}$", false, "Zoë-2", "a!"),
            (r"^[^\x00-\x1f]*😀$", false, "\u{e000}😀", "\t😀"),
        ] {
            let pattern = Pattern::new(source).unwrap();
            assert_eq!(pattern.is_portable, is_portable, "{source}");
            let matches = |text| pattern.is_match(text, &Budget::new(PatternDialect::Ecma));
            assert!(matches(matching) && !matches(other), "{source}");
        }
        assert!(Pattern::new("(").is_none());
    }
}
