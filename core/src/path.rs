//! Places in a call's arguments, and what is wrong there.

use crate::json::{Json, Text};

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

/// A reason to refuse a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) path: Vec<Step>,
    /// The JSON Schema keyword that failed, or a word for a check that no keyword makes.
    pub(crate) keyword: &'static str,
    /// Continues the path, as in "must be at least 1". It never quotes the caller's data.
    pub(crate) phrase: String,
}

impl Fault {
    pub(crate) fn new(path: &[Step], keyword: &'static str, phrase: impl Into<String>) -> Self {
        Self { path: path.to_vec(), keyword, phrase: phrase.into() }
    }
}

/// One change that made a call valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    pub(crate) path: Vec<Step>,
    pub(crate) code: crate::finding::Code,
    pub(crate) message: &'static str,
}
