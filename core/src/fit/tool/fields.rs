//! The optional members of a tool and of a result. Clients refuse a whole list of tools, or a whole
//! result, over one that has the wrong type.

use crate::diagnostic::{Code, Grade, PendingFinding};
use crate::json::{Json, join_pointer};

/// A tool's field, such as `description`, has the wrong type and was dropped. MCP clients would
/// refuse the whole list.
const FIELD_MISTYPED: Code = Code::new("field-mistyped", Grade::Warning);

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    String,
    Boolean,
    Number,
    /// A number from 0 to 1.
    Share,
    /// A string or an integer.
    Token,
    /// A date and a time, with a zone.
    Instant,
    OneOf(&'static [&'static str]),
    /// Members that are not listed may be anything.
    Object(Shapes),
    List(&'static Shape),
    /// An object that is of no use without its `src`.
    Icon,
}

pub(crate) type Shapes = &'static [(&'static str, Shape)];

const TOOL: &[(&str, Shape)] = &[
    ("title", Shape::String),
    ("description", Shape::String),
    ("annotations", Shape::Object(ANNOTATIONS)),
    ("execution", Shape::Object(&[("taskSupport", Shape::OneOf(TASK_SUPPORT))])),
    ("icons", Shape::List(&Shape::Icon)),
    ("_meta", Shape::Object(&[])),
];
const ANNOTATIONS: &[(&str, Shape)] = &[
    ("title", Shape::String),
    ("readOnlyHint", Shape::Boolean),
    ("destructiveHint", Shape::Boolean),
    ("idempotentHint", Shape::Boolean),
    ("openWorldHint", Shape::Boolean),
];
const TASK_SUPPORT: &[&str] = &["forbidden", "optional", "required"];
const ICON: &[(&str, Shape)] = &[
    ("mimeType", Shape::String),
    ("sizes", Shape::List(&Shape::String)),
    ("theme", Shape::OneOf(&["light", "dark"])),
];

pub(crate) const RESULT: Shapes =
    &[("isError", Shape::Boolean), ("_meta", Shape::Object(RESULT_META))];
const RESULT_META: Shapes = &[
    ("progressToken", Shape::Token),
    ("io.modelcontextprotocol/related-task", Shape::Object(&[("taskId", Shape::String)])),
];
pub(crate) const BLOCK: Shapes =
    &[("annotations", Shape::Object(BLOCK_ANNOTATIONS)), ("_meta", Shape::Object(&[]))];
const BLOCK_ANNOTATIONS: Shapes = &[
    ("audience", Shape::List(&Shape::OneOf(&["user", "assistant"]))),
    ("priority", Shape::Share),
    ("lastModified", Shape::Instant),
];
pub(crate) const RESOURCE: Shapes = &[("mimeType", Shape::String), ("_meta", Shape::Object(&[]))];
pub(crate) const LINK: Shapes = &[
    ("name", Shape::String),
    ("title", Shape::String),
    ("description", Shape::String),
    ("mimeType", Shape::String),
    ("size", Shape::Number),
    ("icons", Shape::List(&Shape::Icon)),
];

/// What is sound of the tool's member `key`. Each part that is not gets a finding.
pub(crate) fn sound(key: &str, value: &Json, findings: &mut Vec<PendingFinding>) -> Option<Json> {
    member(TOOL, key, value, &|| String::new(), findings)
}

fn member(
    shapes: &[(&str, Shape)],
    key: &str,
    value: &Json,
    at: &dyn Fn() -> String,
    findings: &mut Vec<PendingFinding>,
) -> Option<Json> {
    match shapes.iter().find(|(name, _)| *name == key) {
        Some((_, shape)) => shape.keep(value, &|| join_pointer(&at(), key), findings),
        None => Some(value.clone()),
    }
}

impl Shape {
    pub(crate) fn fits(self, value: &Json) -> bool {
        let mut faults = Vec::new();
        self.keep(value, &String::new, &mut faults);
        faults.is_empty()
    }

    fn keep(
        self,
        value: &Json,
        at: &dyn Fn() -> String,
        findings: &mut Vec<PendingFinding>,
    ) -> Option<Json> {
        let expected = match (self, value) {
            (Self::String | Self::Token, Json::String(_))
            | (Self::Boolean, Json::Bool(_))
            | (Self::Number, Json::Number(_)) => return Some(value.clone()),
            (Self::Share, Json::Number(share)) if (0.0..=1.0).contains(&share.to_f64()) => {
                return Some(value.clone());
            }
            (Self::Token, Json::Number(number)) if number.is_whole() => return Some(value.clone()),
            (Self::Instant, Json::String(text)) if is_instant(text) => return Some(value.clone()),
            (Self::OneOf(words), Json::String(word)) if words.contains(&word.as_str()) => {
                return Some(value.clone());
            }
            (Self::Object(shapes), Json::Object(members)) => {
                return Some(Json::object(members.iter().filter_map(|(key, value)| {
                    Some((key.clone(), member(shapes, key, value, at, findings)?))
                })));
            }
            (Self::List(shape), Json::Array(items)) => {
                return Some(Json::array(items.iter().enumerate().filter_map(|(index, item)| {
                    shape.keep(item, &|| format!("{}/{index}", at()), findings)
                })));
            }
            (Self::Icon, _) if value.get("src").and_then(Json::as_str).is_some() => {
                return Self::Object(ICON).keep(value, at, findings);
            }
            (Self::String | Self::Token, _) => "a string".to_owned(),
            (Self::Boolean, _) => "true or false".to_owned(),
            (Self::Number | Self::Share, _) => "a number".to_owned(),
            (Self::Instant, _) => "a date and a time".to_owned(),
            (Self::OneOf(words), _) => format!("one of {}", words.join(", ")),
            (Self::Object(_), _) => "an object".to_owned(),
            (Self::List(_), _) => "a list".to_owned(),
            (Self::Icon, _) => "an object with a string `src`".to_owned(),
        };
        findings.push(FIELD_MISTYPED.at(at(), format!("must be {expected}, or be left out")));
        None
    }
}

/// Whether it is laid out as in RFC 3339, and is on the calendar. MySQL's zero date is not.
fn is_instant(text: &str) -> bool {
    let layout = text.replace(|it: char| it.is_ascii_digit(), "0");
    let Some(rest) = layout.strip_prefix("0000-00-00T00:00:00") else { return false };
    let zone = rest.strip_prefix(".0").map_or(rest, |rest| rest.trim_start_matches('0'));
    let number = |from, to| text.get(from..to).and_then(|it| it.parse().ok()).unwrap_or(0_u32);
    let year = number(0, 4);
    let days = match number(5, 7) {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    let is_clock = |at| number(at, at + 2) < 24 && number(at + 3, at + 5) < 60;
    (1..=days).contains(&number(8, 10))
        && is_clock(11)
        && number(17, 19) < 60
        && (zone == "Z" || (matches!(zone, "+00:00" | "-00:00") && is_clock(text.len() - 5)))
}
