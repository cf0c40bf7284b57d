//! Regular expressions in RE2's syntax, which protovalidate uses.

use std::sync::OnceLock;

use regex::Regex;

pub(super) struct Pattern {
    translated: String,
    /// Whether JSON Schema's dialect, ECMA-262, reads it too and in the same way.
    pub(super) is_portable: bool,
    /// Compiled on first use: most tools of a catalog are never called.
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// `None` if it is not a regular expression.
    pub(super) fn new(source: &str) -> Option<Self> {
        let (translated, is_portable) = translate(source);
        regex_syntax::parse(&translated).ok()?;
        Some(Self { translated, is_portable, compiled: OnceLock::new() })
    }

    /// True for a pattern that is too large to compile. That is no fault of the call, and the backend
    /// checks it again.
    pub(super) fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Regex::new(&self.translated).ok());
        compiled.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

/// The `regex` crate's spelling of `source`, and whether `source` is portable. That crate differs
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
        ] {
            let pattern = Pattern::new(source).unwrap();
            assert_eq!(pattern.is_portable, is_portable, "{source}");
            assert!(pattern.is_match(matching) && !pattern.is_match(other), "{source}");
        }
        assert!(Pattern::new("(").is_none());
    }

    #[test]
    fn a_pattern_too_large_to_compile_is_left_to_the_backend() {
        assert!(Pattern::new("^((a{1000}){1000}){1000}$").unwrap().is_match("b"));
    }
}
