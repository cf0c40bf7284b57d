//! The repairs that are made while restoring as well as after it.

use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::validate::Step;

/// A repair: an object or an array was sent as JSON text.
pub(crate) const PARSED_TEXT: Code = Code::new("repair-json-text", Grade::Warning);
pub(crate) const PARSED_TEXT_MESSAGE: &str = "JSON text was read as the value that it holds";

/// A repair: a lone value was sent for a list.
pub(crate) const WRAPPED: Code = Code::new("repair-lone-value", Grade::Warning);
pub(crate) const WRAPPED_MESSAGE: &str = "a lone value was put in a list";

/// One change that made a call valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    pub(crate) path: Vec<Step>,
    pub(crate) code: Code,
    pub(crate) message: &'static str,
}

/// Whether it could be meant as the one item of a list, and is no placeholder or broken list.
pub(crate) fn is_lone_value(value: &Json) -> bool {
    match value {
        Json::Null | Json::Array(_) => false,
        Json::String(text) => !(is_placeholder(value) || text.trim_start().starts_with('[')),
        _ => true,
    }
}

pub(crate) fn is_placeholder(value: &Json) -> bool {
    value.is_null() || matches!(value.as_str(), Some("" | "null"))
}
