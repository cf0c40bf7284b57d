//! Text that is JSON but for slips that have one reading. It is respelled for the strict parser.
//!
//! The repairing parsers on crates.io complete text that was cut off, and those for JSON5 do not
//! read Python's literals. Respelling also leaves digits, repeated keys and depth to the one parser.

use super::{Parsed, parse};
use crate::diagnostic::{Error, ErrorKind};

/// What may follow the backticks that open a code fence.
const LANGUAGES: [&str; 7] = ["", "json", "jsonc", "json5", "python", "javascript", "js"];

/// What chat templates put after a call, and the parsers of model servers sometimes leave there.
const END_TOKENS: [&str; 4] = ["</tool_call>", "<|call|>", "<|tool_call_end|>", "<|im_end|>"];

/// As [`parse`], but if `may_mend` it also reads the slips that this module respells. A fault's
/// place is in the text as it was given.
pub(crate) fn parse_sloppy(text: &str, max_depth: usize, may_mend: bool) -> Result<Parsed, Error> {
    parse(text, max_depth).or_else(|error| mended(text, max_depth, may_mend, error))
}

/// As [`parse_sloppy`], for the whole arguments of a call, which streaming may have added to.
#[inline]
pub(crate) fn parse_arguments(
    text: &str,
    max_depth: usize,
    may_mend: bool,
) -> Result<Parsed, Error> {
    parse(text, max_depth).or_else(|error| mended(once(text), max_depth, may_mend, error))
}

#[cold]
fn mended(text: &str, max_depth: usize, may_mend: bool, error: Error) -> Result<Parsed, Error> {
    let is_malformed = may_mend && error.kind() == ErrorKind::InvalidJson;
    let parsed = is_malformed.then(|| parse(&respelled(text)?, max_depth).ok()).flatten();
    let mut parsed = parsed.ok_or(error)?;
    parsed.was_sloppy = true;
    Ok(parsed)
}

/// Without an end token, a copy of itself, or the `{}` with which some streams open or close.
fn once(text: &str) -> &str {
    let text = text.trim();
    let text = END_TOKENS.iter().find_map(|token| text.strip_suffix(token)).unwrap_or(text);
    let text = text.strip_prefix("{}").filter(|rest| rest.starts_with('{')).unwrap_or(text);
    let text = text.strip_suffix("{}").filter(|rest| rest.ends_with('}')).unwrap_or(text);
    match text.split_at_checked(text.len() / 2) {
        Some((first, second)) if first == second && first.starts_with('{') => first,
        _ => text,
    }
}

/// It never adds a token, so text that was cut off stays malformed.
fn respelled(text: &str) -> Option<String> {
    let text = unfenced(text.trim_start_matches('\u{feff}').trim())?;
    // Text that was escaped once too often has a backslash before its first quote.
    if text.split_once('"').is_some_and(|(head, _)| head.ends_with('\\') && !head.contains('\'')) {
        let unescaped = parse(&format!("\"{text}\""), 0).ok().filter(|it| it.ambiguity.is_none());
        return unescaped?.value.as_str().map(str::to_owned);
    }
    let mut speller = Speller { rest: text, ..Speller::default() };
    while let Some(next) = speller.rest.chars().next() {
        speller.token(next)?;
    }
    // In `C:\Users\new`, a backslash that stands for itself puts `\n` in doubt.
    let is_certain =
        !speller.has_bare_backslash || (speller.has_plain_backslash && !speller.has_escape);
    (is_certain && !speller.holds_comma).then_some(speller.out)
}

/// `None` for a fence that is not closed, or that holds another language.
fn unfenced(text: &str) -> Option<&str> {
    let Some(opened) = text.strip_prefix("```") else { return Some(text) };
    let inside = opened.strip_suffix("```")?;
    let end = inside.find(|it: char| !it.is_ascii_alphanumeric())?;
    let (language, code) = inside.split_at_checked(end)?;
    LANGUAGES.iter().any(|it| it.eq_ignore_ascii_case(language)).then_some(code)
}

#[derive(Clone, Copy)]
enum Open {
    /// `[` or `{`, with what closes it.
    Bracket(char),
    /// The second brace of `{{`, as prompt templates write one.
    Doubled,
    /// It is a tuple only once it has a comma.
    Parenthesis { is_tuple: bool },
}

#[derive(Default)]
struct Speller<'a> {
    rest: &'a str,
    out: String,
    open: Vec<Open>,
    /// A comma after a value is held back until the next token shows that it is not trailing.
    holds_comma: bool,
    has_single_quotes: bool,
    /// Some string has a backslash that starts an escape, or one that does not.
    has_escape: bool,
    has_bare_backslash: bool,
    /// One of the latter is an escape in no language, as in `\d`. Before `_` it may be Markdown's.
    has_plain_backslash: bool,
}

impl<'a> Speller<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(bytes)?;
        Some(taken)
    }

    fn next(&mut self) -> Option<char> {
        self.take(self.rest.chars().next()?.len_utf8())?.chars().next()
    }

    fn follows(&self, tokens: &[char]) -> bool {
        self.out.trim_end().ends_with(tokens)
    }

    /// The length of the white space or the comment that comes next.
    fn blank(&self, next: char) -> Option<usize> {
        let may_comment = !self.open.is_empty() && (self.holds_comma || self.out.ends_with(' '));
        let end = match self.rest.get(..2) {
            Some(r"\n" | r"\r" | r"\t") => return Some(2),
            Some("//") if may_comment => "\n",
            Some("/*") if may_comment => "*/",
            _ => return next.is_whitespace().then(|| next.len_utf8()),
        };
        let (comment, _) = self.rest.split_once(end)?;
        // With an ellipsis, it stands for something that was left out.
        (!comment.contains("...") && !comment.contains('…')).then(|| comment.len() + end.len())
    }

    fn token(&mut self, next: char) -> Option<()> {
        if let Some(length) = self.blank(next) {
            self.out.extend((!self.out.ends_with(' ')).then_some(' '));
            return self.take(length).map(drop);
        }
        if std::mem::take(&mut self.holds_comma) && !matches!(next, ']' | '}' | ')') {
            self.out.push(',');
        }
        let is_in_word =
            |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '.' | '-' | '+');
        if is_in_word(next) {
            let word =
                self.take(self.rest.find(|it| !is_in_word(it)).unwrap_or(self.rest.len()))?;
            match word {
                _ if self.rest.trim_start().starts_with(':') => self.out.extend(["\"", word, "\""]),
                "True" | "TRUE" => self.out.push_str("true"),
                "False" | "FALSE" => self.out.push_str("false"),
                "None" => self.out.push_str("null"),
                _ => self.out.push_str(word),
            }
            return Some(());
        }
        match self.next()? {
            '"' | '\'' => return self.string(next),
            ']' | '}' | ')' => return self.close(next),
            '{' if self.out.ends_with('{') => self.open.push(Open::Doubled),
            '{' | '[' => {
                self.open.push(Open::Bracket(if next == '{' { '}' } else { ']' }));
                self.out.push(next);
            }
            '(' => {
                self.open.push(Open::Parenthesis { is_tuple: false });
                self.out.push('[');
            }
            ',' if !self.follows(&['[', '{', ',']) => {
                if let Some(Open::Parenthesis { is_tuple }) = self.open.last_mut() {
                    *is_tuple = true;
                }
                self.holds_comma = true;
            }
            ':' => self.out.push(':'),
            _ => return None,
        }
        Some(())
    }

    fn close(&mut self, closer: char) -> Option<()> {
        match (self.open.pop(), closer) {
            (Some(Open::Bracket(wanted)), _) if wanted == closer => self.out.push(closer),
            (Some(Open::Parenthesis { is_tuple }), ')') if is_tuple || self.follows(&['[']) => {
                self.out.push(']');
            }
            (Some(Open::Doubled), '}') if self.rest.starts_with('}') => {}
            // A brace too many after the end. Anything but more of them fails to parse.
            (None, '}') if self.follows(&['}']) => {}
            _ => return None,
        }
        Some(())
    }

    /// Writes the string that `quote` has opened as JSON, with the same contents.
    fn string(&mut self, quote: char) -> Option<()> {
        self.has_single_quotes |= quote == '\'';
        self.out.push('"');
        loop {
            match self.next()? {
                next if next == quote => break,
                '\\' => self.escape(quote)?,
                next @ ('"' | ..' ') => self.push_escaped(next),
                next => self.out.push(next),
            }
        }
        self.out.push('"');
        Some(())
    }

    fn escape(&mut self, quote: char) -> Option<()> {
        let next = self.next()?;
        let digits = match next {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => 0,
        };
        let hex = self.rest.get(..digits).filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
        match (next, hex.and_then(|hex| u32::from_str_radix(hex, 16).ok())) {
            // Python keeps this backslash, and JSON does not.
            ('/', _) if quote == '\'' => return None,
            ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't', _) | ('u', Some(_)) => {
                self.out.extend(['\\', next]);
            }
            ('\'', _) => self.out.push(next),
            // Outside Python's text, `\x00` may as well belong to a regular expression.
            (_, Some(code)) => {
                self.push_escaped(char::from_u32(code).filter(|_| self.has_single_quotes)?);
                self.take(digits)?;
            }
            (_, None) => {
                self.has_bare_backslash = true;
                self.has_plain_backslash |=
                    next.is_alphabetic() && !matches!(next, 'a' | 'e' | 'u' | 'v');
                self.out.extend(['\\', '\\', next]);
                return Some(());
            }
        }
        self.has_escape = true;
        Some(())
    }

    fn push_escaped(&mut self, character: char) {
        for unit in character.encode_utf16(&mut [0; 2]) {
            self.out.push_str(&format!("\\u{unit:04x}"));
        }
    }
}
