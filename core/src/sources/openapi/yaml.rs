//! YAML text to [`Json`], with `granit-parser` as the parser. Scalars follow YAML 1.2, as OpenAPI asks.

use arcstr::ArcStr;
use foldhash::HashMap;
use granit_parser::{Event, Marker, Parser, ScalarStyle, Span};

use crate::diagnostic::{Error, Limits, Location};
use crate::json::{Json, Map, Text, parse};

/// A value, with what it comes to once its aliases are written out.
#[derive(Clone, Default)]
struct Value {
    json: Json,
    bytes: usize,
    depth: usize,
}

/// A mapping or a sequence that has not ended.
#[derive(Default)]
struct Open {
    anchor: usize,
    is_mapping: bool,
    members: Map<Json>,
    items: Vec<Json>,
    key: Option<Text>,
    /// What `<<` brings in. A mapping's own members win.
    merged: Vec<Json>,
    bytes: usize,
    depth: usize,
}

/// The document, and the first key that one of its mappings has twice.
pub(super) fn read(text: &str, limits: &Limits) -> Result<(Json, Option<Text>), Error> {
    let source = ArcStr::from(text);
    let (mut open, mut anchors) = (Vec::<Open>::new(), HashMap::<usize, Value>::default());
    let (mut document, mut repeated, mut aliased) = (Json::Null, None, 0_usize);
    for next in Parser::new_from_str(&source) {
        let (event, span) = next.map_err(|error| malformed(error.marker(), &error.info()))?;
        let wants_key = open.last().is_some_and(|it| it.is_mapping && it.key.is_none());
        let (anchor, value) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                open.push(Open { anchor: anchor_id, is_mapping, ..Open::default() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let ended = open.pop().unwrap_or_default();
                (ended.anchor, ended.finish())
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_string = match tag.as_ref().and_then(|tag| tag.core_suffix()) {
                    Some(suffix) => suffix == "str",
                    None => !matches!(style, ScalarStyle::Plain { .. }),
                };
                let typed = (!wants_key && !is_string).then(|| typed(&value)).flatten();
                let json = typed.unwrap_or_else(|| Json::String(slice(&source, &span, &value)));
                (anchor_id, Value { json, bytes: value.len() + 2, depth: 0 })
            }
            Event::Alias { anchor_id, .. } => {
                let cause = "an alias stands inside its own anchor; use `$ref` for recursion";
                let value = anchors.get(&anchor_id).ok_or_else(|| malformed(&span.start, cause))?;
                aliased = aliased.saturating_add(value.bytes);
                if aliased > limits.input_bytes {
                    let cause = format!("YAML aliases add more than {} bytes", limits.input_bytes);
                    return Err(Error::over_limit(cause, "inputBytes").at(location(&span.start)));
                }
                (0, value.clone())
            }
            _ => continue,
        };
        if open.len() + value.depth > limits.depth {
            let error = Error::over_limit("the YAML nests too deeply", "depth");
            return Err(error.at(location(&span.start)));
        }
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        match open.last_mut() {
            Some(parent) => {
                parent.add(value, &mut repeated).map_err(|it| malformed(&span.start, it))?
            }
            None if value.json.is_null() => {}
            None if document.is_null() => document = value.json,
            None => return Err(malformed(&span.start, "a second document ends here; keep one")),
        }
    }
    Ok((document, repeated))
}

impl Open {
    fn add(&mut self, value: Value, repeated: &mut Option<Text>) -> Result<(), &'static str> {
        self.bytes = self.bytes.saturating_add(value.bytes);
        self.depth = self.depth.max(value.depth);
        match (self.key.take(), value.json) {
            (_, item) if !self.is_mapping => self.items.push(item),
            (None, Json::String(key)) => self.key = Some(key),
            (None, Json::Array(_) | Json::Object(_)) => {
                return Err("a key must be text; put quotes around braces and brackets");
            }
            (None, scalar) => self.key = Some(scalar.to_string().into()),
            (Some(key), Json::Array(all)) if key == "<<" => self.merged.extend(all.iter().cloned()),
            (Some(key), one @ Json::Object(_)) if key == "<<" => self.merged.push(one),
            (Some(key), member) => {
                if self.members.insert(key.clone(), member).is_some() {
                    repeated.get_or_insert(key);
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Value {
        for (key, member) in self.merged.iter().filter_map(Json::as_object).flatten() {
            self.members.insert_if_absent(key.clone(), member.clone());
        }
        let json = if self.is_mapping { self.members.into() } else { Json::array(self.items) };
        Value { json, bytes: self.bytes.saturating_add(2), depth: self.depth + 1 }
    }
}

/// What a plain scalar stands for, unless that is a string. Digits after a zero, as in `007`, are one.
fn typed(text: &str) -> Option<Json> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Some(Json::Null),
        "true" | "True" | "TRUE" => return Some(Json::Bool(true)),
        "false" | "False" | "FALSE" => return Some(Json::Bool(false)),
        _ if !text.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it)) => {
            return None;
        }
        _ => {}
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return i64::from_str_radix(digits, radix).ok().map(Json::integer);
        }
    }
    text.parse::<f64>().ok()?;
    let unsigned = text.trim_start_matches(['+', '-']);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let zero = if unsigned.starts_with('.') { "0" } else { "" };
    let digits = unsigned.trim_end_matches('.').replace(".e", "e").replace(".E", "E");
    Some(parse(&format!("{sign}{zero}{digits}"), 0).ok()?.value)
}

/// `value` as a part of the source where it is one, so that a finding can give its line.
fn slice(source: &ArcStr, span: &Span, value: &str) -> Text {
    let start = span.start.byte_offset().unwrap_or_default();
    let mut ranges = [start, start + 1].into_iter().map(|start| start..start + value.len());
    let found = ranges.find(|range| source.get(range.clone()) == Some(value));
    found.map_or_else(|| value.into(), |range| source.substr(range))
}

fn location(marker: &Marker) -> Location {
    Location { file: None, line: marker.line(), column: marker.col() + 1 }
}

fn malformed(marker: &Marker, cause: &str) -> Error {
    let at = location(marker);
    Error::input(format!("malformed YAML at line {}, column {}: {cause}", at.line, at.column))
        .at(at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::json;

    fn yaml(text: &str) -> Result<String, String> {
        read(text, &Limits::default()).map(|it| it.0.to_string()).map_err(|it| it.to_string())
    }

    #[test]
    fn scalars_follow_yaml_1_2_and_keep_their_digits() {
        let text = "[no, on, 2024-01-31, 007, 1_000, 1.0.2, '1', !!str 2, .inf, '-', \
                    ~, True, 0x1F, +1, -.5, 2., 1e3, 9223372036854775807123]";
        let expected = r#"["no","on","2024-01-31","007","1_000","1.0.2","1","2",".inf","-",
                    null,true,31,1,-0.5,2,1e3,9223372036854775807123]"#;
        assert_eq!(yaml(text), Ok(json(expected).to_string()));
        assert_eq!(yaml("200: a\nnull:\n"), Ok(r#"{"200":"a","null":null}"#.into()));
    }

    #[test]
    fn a_mappings_own_members_win_over_merged_ones() {
        let merged = yaml("a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}");
        assert_eq!(merged, Ok(r#"{"a":{"x":1,"y":1},"b":{"y":2,"x":1}}"#.into()));
    }

    #[test]
    fn aliases_are_bounded_in_size_and_depth() {
        let chain = |copies: usize, length: usize| {
            let link = |at| format!("a{}: &a{0} [{}]\n", at + 1, format!("*a{at},").repeat(copies));
            yaml(&format!("a0: &a0 x\n{}", (0..length).map(link).collect::<String>()))
        };
        assert!(chain(9, 30).unwrap_err().contains("`inputBytes`"));
        assert!(chain(1, 300).unwrap_err().contains("`depth`"));
        assert!(yaml("a: &a [*a]").unwrap_err().contains("line 1"));
    }
}
