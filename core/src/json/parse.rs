//! JSON text to [`Json`], with `jiter` as the tokenizer.

use std::sync::Arc;

use arcstr::ArcStr;
use jiter::{Jiter, JiterError, JiterErrorType, Peek};

use super::{Json, Map, Number, Text};
use crate::diagnostic::{Error, ErrorKind, Location};

pub(crate) struct Parsed {
    pub(crate) value: Json,
    /// Whether another parser might read another value: of a repeated key we keep the last value,
    /// and we read half of a surrogate pair as U+FFFD.
    pub(crate) is_ambiguous: bool,
    /// Whether some number lies where doubles no longer hold every integer.
    pub(crate) has_unsafe_numbers: bool,
    /// Where the first array or object past the depth limit opens.
    too_deep: Option<usize>,
}

/// Reads one JSON document in which at most `max_depth` arrays and objects nest.
pub(crate) fn parse(text: &str, max_depth: usize) -> Result<Parsed, Error> {
    let parsed = parse_leniently(text, max_depth)?;
    match parsed.too_deep {
        None => Ok(parsed),
        Some(offset) => {
            let cause = "the JSON nests too deeply";
            Err(Error::over_limit(cause, "depth")
                .at(Location::of_offset(without_mark(text), offset)))
        }
    }
}

/// As [`parse`], but what lies deeper than `max_depth` is read as null.
pub(crate) fn parse_leniently(text: &str, max_depth: usize) -> Result<Parsed, Error> {
    let source = ArcStr::from(without_mark(text));
    let mut parser = Parser {
        source: &source,
        tokens: Jiter::new(source.as_bytes()),
        members: Vec::new(),
        parsed: Parsed {
            value: Json::Null,
            is_ambiguous: false,
            has_unsafe_numbers: false,
            too_deep: None,
        },
    };
    match parser.document(max_depth) {
        Ok(value) => Ok(Parsed { value, ..parser.parsed }),
        Err(JiterError { error_type, index }) => {
            if let Some(mended) = without_lone_surrogates(&source) {
                return Ok(Parsed { is_ambiguous: true, ..parse_leniently(&mended, max_depth)? });
            }
            let location = Location::of_offset(&source, index);
            let message = format!(
                "malformed JSON at line {}, column {}: {error_type}",
                location.line, location.column
            );
            Err(Error::new(ErrorKind::InvalidJson, message).at(location))
        }
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// JSON allows an escaped half of a surrogate pair, as is left of an emoji that was cut. No Rust
/// string can hold one. The replacement has the same length, so places stay the same.
#[cold]
fn without_lone_surrogates(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (None, 0);
    while let Some(skipped) = text.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += skipped;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
            (Some(0xD800..=0xDFFF), _) => {
                mended.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 6, "\\ufffd");
            }
            _ => {}
        }
        at += 2;
    }
    mended
}

struct Parser<'a> {
    source: &'a ArcStr,
    tokens: Jiter<'a>,
    /// The members of all open objects, so that each map is allocated once, at its size.
    members: Vec<(Text, Json)>,
    parsed: Parsed,
}

impl Parser<'_> {
    fn document(&mut self, max_depth: usize) -> Result<Json, JiterError> {
        let first = self.tokens.peek()?;
        let value = self.value(first, max_depth)?;
        self.tokens.finish()?;
        Ok(value)
    }

    /// Inlined into the loops, so that only nesting costs a call.
    #[inline(always)]
    fn value(&mut self, peek: Peek, room: usize) -> Result<Json, JiterError> {
        match peek {
            Peek::Array | Peek::Object if room == 0 => {
                self.parsed.too_deep.get_or_insert(self.tokens.current_index());
                self.skip(peek).map(|()| Json::Null)
            }
            Peek::Array => self.array(room - 1),
            Peek::Object => self.object(room - 1),
            Peek::String => Ok(Json::String(share(self.source, self.tokens.known_str()?))),
            Peek::Null => self.tokens.known_null().map(|()| Json::Null),
            Peek::True | Peek::False => self.tokens.known_bool(peek).map(Json::Bool),
            _ => self.number(peek),
        }
    }

    fn number(&mut self, peek: Peek) -> Result<Json, JiterError> {
        let start = self.tokens.current_index();
        self.tokens.known_number_bytes(peek)?;
        let number = Number(self.source.substr(start..self.tokens.current_index()));
        if (number.0.len() > 15 || !number.is_plain_integer()) && number.is_unsafe() {
            if !number.to_f64().is_finite() {
                let error_type = JiterErrorType::JsonError(jiter::JsonErrorType::NumberOutOfRange);
                return Err(JiterError { error_type, index: start });
            }
            self.parsed.has_unsafe_numbers = true;
        }
        Ok(Json::Number(number))
    }

    fn array(&mut self, room: usize) -> Result<Json, JiterError> {
        let mut items = Vec::new();
        let mut next = self.tokens.known_array()?;
        while let Some(peek) = next {
            items.push(self.value(peek, room)?);
            next = self.tokens.array_step()?;
        }
        Ok(Json::Array(Arc::new(items)))
    }

    fn object(&mut self, room: usize) -> Result<Json, JiterError> {
        let start = self.members.len();
        let mut next = self.tokens.known_object()?.map(|key| share(self.source, key));
        while let Some(key) = next {
            let peek = self.tokens.peek()?;
            let value = self.value(peek, room)?;
            self.members.push((key, value));
            next = self.tokens.next_key()?.map(|key| share(self.source, key));
        }
        let written = self.members.len() - start;
        let members = Map::from_members(match start {
            0 => std::mem::take(&mut self.members),
            _ => self.members.split_off(start),
        });
        self.parsed.is_ambiguous |= members.len() != written;
        Ok(members.into())
    }

    /// Passes over one value of any depth, without recursion.
    #[cold]
    fn skip(&mut self, first: Peek) -> Result<(), JiterError> {
        let mut open = Vec::new();
        let mut peek = first;
        loop {
            let mut next = match peek {
                Peek::Array => self.tokens.known_array()?,
                Peek::Object => {
                    self.tokens.known_object()?.is_some().then(|| self.tokens.peek()).transpose()?
                }
                _ => self.tokens.known_skip(peek).map(|()| None)?,
            };
            if next.is_some() {
                open.push(peek);
            }
            peek = loop {
                next = match (next, open.last()) {
                    (Some(peek), _) => break peek,
                    (None, None) => return Ok(()),
                    (None, Some(&Peek::Array)) => self.tokens.array_step()?,
                    (None, Some(_)) => {
                        self.tokens.next_key()?.is_some().then(|| self.tokens.peek()).transpose()?
                    }
                };
                if next.is_none() {
                    open.pop();
                }
            };
        }
    }
}

/// `part` as a slice of `source` if it lies there; a string with escapes is a copy instead.
#[inline]
fn share(source: &ArcStr, part: &str) -> Text {
    source.try_substr_from(part).unwrap_or_else(|| part.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_order_digits_and_escapes() {
        let text = r#"{"z":123456789012345678901234567890,"__proto__":[1.50,"a\n\"é"],"a":{}}"#;
        assert_eq!(parse(text, 2).unwrap().value.to_string(), text);
    }

    #[test]
    fn half_a_surrogate_pair_is_a_replacement_character() {
        let parsed = parse(r#"["\ud83d \ude00 \ud83d\ude00 \\ud83d"]"#, 1).unwrap();
        assert_eq!(parsed.value.to_string(), r#"["� � 😀 \\ud83d"]"#);
        assert!(parsed.is_ambiguous);
    }

    #[test]
    fn a_fault_has_its_line_and_column() {
        let error = parse("\u{feff}{\r\n  \"é\": tru\r\n}", 8).err().unwrap();
        assert_eq!(error.to_string(), "malformed JSON at line 2, column 11: expected ident");
    }

    #[test]
    fn a_number_that_no_double_holds_is_refused() {
        assert!(parse("1e999", 8).err().unwrap().to_string().contains("number out of range"));
    }

    #[test]
    fn deep_nesting_is_cut_without_recursion() {
        let deep = format!("[{}1{},2]", r#"[{"a":0,"b":"#.repeat(200_000), "}]".repeat(200_000));
        assert_eq!(parse_leniently(&deep, 2).unwrap().value.to_string(), "[[null],2]");
        assert_eq!(parse(&deep, 2).err().unwrap().kind(), ErrorKind::LimitExceeded);
    }
}
