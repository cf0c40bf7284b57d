//! Places in a call's arguments, and what is wrong there.

use crate::json::{Json, Step, Text};
use crate::schema::{Keyword, Types};

/// A reason to refuse a call. It stays data until `call` words it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Violation {
    pub(crate) path: Vec<Step>,
    pub(crate) kind: Kind,
}

/// What is wrong at a place. No variant holds the caller's data.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The value has none of these types. `as_text` says that the model writes it as JSON text.
    Type { expected: Types, as_text: bool },
    /// The value is none of these.
    Enum(Vec<Json>),
    /// The object has a key that is not among `declared`.
    Undeclared { keyword: Keyword, declared: Vec<Text> },
    /// A string that should be JSON text is not.
    MalformedJsonText,
    /// The value nests deeper than the limit allows.
    TooDeep,
    /// A map is not written as a list of entries.
    NotEntries,
    /// An item in a list of entries is not `{key, value}`.
    NotAnEntry,
    /// An entry has the key of an earlier one.
    RepeatedKey,
    /// A property is given both in its place and among the undeclared ones.
    GivenTwice,
    /// The property for undeclared keys holds no object.
    NotExtras,
    /// A property has a value, and is also listed as one to set to null.
    ValueAndNull,
    /// The list of properties to set to null holds something else than these names.
    NotNullNames(Vec<Text>),
    /// The value is valid, but not for the branch of a union that it was restored for.
    WrongBranch,
    /// A rule of the backend, which only its source can word. `requirement` continues the path, as
    /// in "must be at least 1".
    Backend { keyword: &'static str, requirement: String },
}

impl Violation {
    pub(crate) fn new(path: &[Step], kind: Kind) -> Self {
        Self { path: path.to_vec(), kind }
    }

    /// See [`Kind::Backend`].
    pub(crate) fn backend(
        path: &[Step],
        keyword: &'static str,
        requirement: impl Into<String>,
    ) -> Self {
        Self::new(path, Kind::Backend { keyword, requirement: requirement.into() })
    }
}

impl Kind {
    /// The JSON Schema keyword that failed, or a word for a check that no keyword makes.
    pub(crate) fn keyword(&self) -> &'static str {
        match self {
            Self::Type { .. } | Self::NotEntries | Self::NotAnEntry | Self::NotExtras => "type",
            Self::Enum(_) | Self::NotNullNames(_) => "enum",
            Self::Undeclared { keyword, .. } => keyword.name(),
            Self::MalformedJsonText => "json",
            Self::TooDeep => "limit",
            Self::RepeatedKey | Self::GivenTwice => "uniqueKeys",
            Self::ValueAndNull => "conflict",
            Self::WrongBranch => "anyOf",
            Self::Backend { keyword, .. } => keyword,
        }
    }
}
