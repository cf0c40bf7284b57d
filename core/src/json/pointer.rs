//! Places in a value: paths and JSON Pointers.

use super::{Json, Text};

/// One step of a path into a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Index(usize),
    /// Masked in every report unless the schema declares it, since a caller's key may be a secret.
    Key(Text),
}

impl Step {
    /// The part of `value` that it leads to.
    pub(crate) fn of<'a>(&self, value: &'a Json) -> Option<&'a Json> {
        match self {
            Self::Index(index) => value.as_array()?.get(*index),
            Self::Key(key) => value.get(key),
        }
    }
}

/// Appends one reference token to a JSON Pointer.
pub(crate) fn push_token(pointer: &mut String, token: &str) {
    pointer.push('/');
    if token.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&token.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(token);
    }
}

/// `pointer`, continued by `token`.
pub(crate) fn join_pointer(pointer: &str, token: &str) -> String {
    let mut joined = String::with_capacity(pointer.len() + token.len() + 1);
    joined.push_str(pointer);
    push_token(&mut joined, token);
    joined
}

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
