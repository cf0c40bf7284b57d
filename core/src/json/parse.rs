//! JSON text to [`Json`], with `jiter` as the tokenizer.
//!
//! The parser is `#[inline]`, as is the short path of a call. A binding that is built for speed then
//! compiles its own copy, while the rest of this crate is built for size.

use std::sync::Arc;

use arcstr::ArcStr;
use jiter::{Jiter, JiterError, JiterErrorType, Peek};

use super::{Json, Map, Number, Step, Text};
use crate::diagnostic::{Error, ErrorKind, Location};

/// Text that JSON allows, but that parsers read in different ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ambiguity {
    /// An object has a key twice. The last value is kept.
    RepeatedKey,
    /// A string or a key has half of a surrogate pair. It is read as U+FFFD.
    LoneSurrogate,
}

#[derive(Default)]
pub(crate) struct Parsed {
    pub(crate) value: Json,
    /// One ambiguity, if the text has any, and the path of the member or item that has it.
    pub(crate) ambiguity: Option<(Ambiguity, Vec<Step>)>,
    /// Whether some number has more digits than a double surely holds, or is an integer like `12.0`.
    pub(crate) has_unusual_numbers: bool,
    /// Whether the text had to be respelled before it was JSON.
    pub(crate) was_sloppy: bool,
    /// How many arrays and objects nest in `value`.
    pub(crate) depth: usize,
    /// Where the first array or object beyond the depth limit opens.
    too_deep: Option<usize>,
}

/// Reads one JSON document in which at most `max_depth` arrays and objects nest.
#[inline]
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
#[inline]
pub(crate) fn parse_leniently(text: &str, max_depth: usize) -> Result<Parsed, Error> {
    read(without_mark(text), max_depth, None)
}

/// `surrogate_at` is the offset of the first lone surrogate that was replaced in `text`.
#[inline]
#[cfg_attr(hot_paths, optimize(speed))]
fn read(text: &str, max_depth: usize, surrogate_at: Option<usize>) -> Result<Parsed, Error> {
    let source = ArcStr::from(text);
    let ambiguity = surrogate_at.map(|_| (Ambiguity::LoneSurrogate, Vec::new()));
    let mut parser = Parser {
        source: &source,
        tokens: Jiter::new(source.as_bytes()),
        // Enough for most calls, whose members take about 20 bytes each.
        members: Vec::with_capacity((text.len() / 10).min(8)),
        least_room: max_depth,
        ambiguous_at: surrogate_at.unwrap_or(usize::MAX),
        parsed: Parsed { ambiguity, ..Parsed::default() },
    };
    match parser.document(max_depth) {
        Ok(value) => Ok(Parsed { value, depth: max_depth - parser.least_room, ..parser.parsed }),
        Err(JiterError { error_type, index }) => {
            drop(parser);
            if let Some((mended, first)) = without_lone_surrogates(&source) {
                return read(&mended, max_depth, Some(first));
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

#[inline]
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// JSON allows an escaped half of a surrogate pair, as is left of an emoji that was cut. No Rust
/// string can hold one. The replacement has the same length, so places stay the same.
/// Returns the new text and the offset of the first replacement.
#[cold]
fn without_lone_surrogates(text: &str) -> Option<(String, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (None, 0);
    while let Some(skipped) = text.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += skipped;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
            (Some(0xD800..=0xDFFF), _) => {
                let (copy, _) = mended.get_or_insert_with(|| (text.to_owned(), at));
                copy.replace_range(at..at + 6, "\\ufffd");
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
    /// How many more levels could have nested at the deepest place so far.
    least_room: usize,
    /// The offset of `parsed.ambiguity`. Each container around it adds its step to the path.
    ambiguous_at: usize,
    parsed: Parsed,
}

impl Parser<'_> {
    #[inline]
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

    #[inline]
    #[cfg_attr(hot_paths, optimize(speed))]
    fn number(&mut self, peek: Peek) -> Result<Json, JiterError> {
        let start = self.tokens.current_index();
        self.tokens.known_number_bytes(peek)?;
        let number = Number(self.source.substr(start..self.tokens.current_index()));
        if !number.is_short_integer() && !number.is_short_fraction() {
            if (number.is_unsafe() || number.0.len() > 20) && !number.is_in_range() {
                let error_type = JiterErrorType::JsonError(jiter::JsonErrorType::NumberOutOfRange);
                return Err(JiterError { error_type, index: start });
            }
            self.parsed.has_unusual_numbers |= number.0.len() > 15 || number.is_whole();
        }
        Ok(Json::Number(number))
    }

    #[inline]
    #[cfg_attr(hot_paths, optimize(speed))]
    fn array(&mut self, room: usize) -> Result<Json, JiterError> {
        self.least_room = self.least_room.min(room);
        let mut items = Vec::new();
        let mut next = self.tokens.known_array()?;
        while let Some(peek) = next {
            let from = self.tokens.current_index();
            let item = self.value(peek, room)?;
            self.trace_ambiguity(from, || Step::Index(items.len()));
            next = self.tokens.array_step()?;
            // With the usual room for four, `[[[…]]]` would take 70 times its text.
            if next.is_none() && items.is_empty() {
                items.reserve_exact(1);
            }
            items.push(item);
        }
        Ok(Json::Array(Arc::new(items)))
    }

    #[inline]
    #[cfg_attr(hot_paths, optimize(speed))]
    fn object(&mut self, room: usize) -> Result<Json, JiterError> {
        self.least_room = self.least_room.min(room);
        let (start, opening) = (self.members.len(), self.tokens.current_index());
        let mut from = opening;
        let mut next = self.tokens.known_object()?.map(|key| share(self.source, key));
        while let Some(key) = next {
            let peek = self.tokens.peek()?;
            let value = self.value(peek, room)?;
            self.trace_ambiguity(from, || Step::Key(key.clone()));
            from = self.tokens.current_index();
            self.members.push((key, value));
            next = self.tokens.next_key()?.map(|key| share(self.source, key));
        }
        let (members, repeated) = Map::with_first_repeat(match start {
            0 => std::mem::take(&mut self.members),
            _ => self.members.split_off(start),
        });
        if let Some(key) = repeated.filter(|_| self.parsed.ambiguity.is_none()) {
            self.parsed.ambiguity = Some((Ambiguity::RepeatedKey, vec![Step::Key(key)]));
            self.ambiguous_at = opening;
        }
        Ok(members.into())
    }

    /// Puts `step` at the front of the ambiguity's path, if that lies in what was read since `from`.
    #[inline(always)]
    fn trace_ambiguity(&mut self, from: usize, step: impl FnOnce() -> Step) {
        if (from..self.tokens.current_index()).contains(&self.ambiguous_at)
            && let Some((_, path)) = &mut self.parsed.ambiguity
        {
            path.insert(0, step());
        }
    }

    /// Skips one value of any depth, without recursion.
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
#[cfg_attr(hot_paths, optimize(speed))]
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
    fn tells_how_deep_the_value_is() {
        for text in ["1", "[]", r#"[[1],{"a":[{}]},[]]"#] {
            let parsed = parse(text, 8).unwrap();
            assert_eq!(parsed.depth, parsed.value.depth());
        }
    }

    #[test]
    fn half_a_surrogate_pair_is_a_replacement_character() {
        let parsed = parse(r#"["\ud83d \ude00 \ud83d\ude00 \\ud83d"]"#, 1).unwrap();
        assert_eq!(parsed.value.to_string(), r#"["� � 😀 \\ud83d"]"#);
    }

    #[test]
    fn an_ambiguity_has_its_kind_and_place() {
        let found = |text| parse(text, 8).unwrap().ambiguity;
        let key = |name: &str| Step::Key(name.into());
        let repeated = r#"{"z":0,"a":[0,{"b":1,"c":2,"\u0062":1},{"d":1,"d":2}],"y":0}"#;
        let path = vec![key("a"), Step::Index(1), key("b")];
        assert_eq!(found(repeated), Some((Ambiguity::RepeatedKey, path)));
        let path = vec![key("a"), Step::Index(1)];
        assert_eq!(found(r#"{"a":["","\ud83d",""]}"#), Some((Ambiguity::LoneSurrogate, path)));
        let path = vec![key("\u{fffd}")];
        assert_eq!(found(r#"{"a":1,"\ude00":2}"#), Some((Ambiguity::LoneSurrogate, path)));
        assert_eq!(found(r#"{"a":{"a":"\ud83d\ude00"}}"#), None);
    }

    #[test]
    fn a_fault_has_its_line_and_column() {
        let error = parse("\u{feff}{\r\n  \"é\": tru\r\n}", 8).err().unwrap();
        assert_eq!(error.to_string(), "malformed JSON at line 2, column 11: expected ident");
    }

    #[test]
    fn a_number_that_no_double_holds_is_refused() {
        for text in ["1e999", "1e-9223372036854775808"] {
            assert!(parse(text, 8).err().unwrap().to_string().contains("number out of range"));
        }
    }

    #[test]
    fn deep_nesting_is_cut_without_recursion() {
        let deep = format!("[{}1{},2]", r#"[{"a":0,"b":"#.repeat(200_000), "}]".repeat(200_000));
        assert_eq!(parse_leniently(&deep, 2).unwrap().value.to_string(), "[[null],2]");
        assert_eq!(parse(&deep, 2).err().unwrap().kind(), ErrorKind::LimitExceeded);
    }
}
