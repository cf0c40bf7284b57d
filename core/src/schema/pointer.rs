//! Reading JSON Pointers.

use crate::json::Json;

/// What one token of a pointer stands for.
pub(crate) fn unescape(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// The member or the item that an unescaped token names.
pub(crate) fn step<'a>(value: &'a Json, token: &str) -> Option<&'a Json> {
    match value {
        Json::Array(items) => items.get(token.parse::<usize>().ok()?),
        _ => value.get(token),
    }
}
