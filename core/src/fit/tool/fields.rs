//! The members of a tool besides its name and its schemas. Clients refuse a whole list of tools over
//! one that has the wrong type.

use crate::diagnostic::{Code, Grade, PendingFinding};
use crate::json::{Json, join_pointer};

/// A member of the tool, such as `description` or `annotations.readOnlyHint`, does not have the type
/// that MCP gives it. Clients would refuse the whole list, so the member is left out.
const FIELD_MISTYPED: Code = Code::new("field-mistyped", Grade::Warning);

#[derive(Clone, Copy)]
enum Shape {
    String,
    Boolean,
    OneOf(&'static [&'static str]),
    /// Members that are not listed may be anything.
    Object(&'static [(&'static str, Shape)]),
    List(&'static Shape),
    /// An object that is of no use without its `src`.
    Icon,
}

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
    fn keep(
        self,
        value: &Json,
        at: &dyn Fn() -> String,
        findings: &mut Vec<PendingFinding>,
    ) -> Option<Json> {
        let expected = match (self, value) {
            (Self::String, Json::String(_)) | (Self::Boolean, Json::Bool(_)) => {
                return Some(value.clone());
            }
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
            (Self::String, _) => "a string".to_owned(),
            (Self::Boolean, _) => "true or false".to_owned(),
            (Self::OneOf(words), _) => format!("one of {}", words.join(", ")),
            (Self::Object(_), _) => "an object".to_owned(),
            (Self::List(_), _) => "a list".to_owned(),
            (Self::Icon, _) => "an object with a string `src`".to_owned(),
        };
        findings.push(FIELD_MISTYPED.at(at(), format!("must be {expected}, or be left out")));
        None
    }
}
