//! Places in a call's arguments, and what is wrong there.

use crate::diagnostic::Error;
use crate::json::{Ambiguity, Json, Step, Text};
use crate::schema::{Keyword, Types};

/// A list in an error trails off after this many members, so a violation needs only one more.
pub(crate) const LISTED: usize = 40;

/// A reason to refuse a call. It stays data until `call` words it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Violation {
    pub(crate) path: Vec<Step>,
    pub(crate) kind: Kind,
    /// The properties of the object that belongs here, or that lacks this one.
    pub(crate) properties: Vec<Text>,
    /// It lies in JSON text, so the advertised schema does not show those properties.
    pub(crate) is_in_text: bool,
}

/// What is wrong at a place. No variant holds the caller's data.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The value has none of these types. `as_text` says that the model writes it as JSON text.
    Type { expected: Types, as_text: bool },
    /// The value is null, which only a condition or a union refuses.
    Null,
    /// No value may stand here.
    Forbidden,
    /// The value is none of these.
    Enum(Vec<Json>),
    /// The value breaks a keyword that holds this data, such as a bound or a pattern.
    Constraint(Keyword, Json),
    /// The value breaks a keyword that holds subschemas, of which this is a sketch.
    Shape(Keyword, String),
    /// The string lacks the format, or breaks the `pattern` that stands beside it.
    Format { name: Text, example: Json, pattern: Option<Text> },
    /// The object has several of `names`, or lacks one. `shape` is a sketch of what says so.
    Choice { keyword: Keyword, names: Vec<Text>, is_missing: bool, shape: String },
    /// The value fits more than one of these branches of a `oneOf`.
    SeveralBranches(String),
    /// A property is absent that is required always, or because another is `given`.
    Missing { given: Option<Text> },
    /// The property is absent that names a union's branch by one of these values.
    MissingTag(Vec<Json>),
    /// The object has a key that is not among `declared`.
    Undeclared { keyword: Keyword, declared: Vec<Text> },
    /// The tool is not among these.
    UnknownTool(Vec<Text>),
    /// The text of the arguments is malformed, or exceeds a limit.
    Unreadable(Box<Error>),
    /// JSON text has more than one reading.
    Ambiguous(Ambiguity),
    /// An integer has been rounded, or would be. `may_quote` says that a string would get through.
    LongInteger { may_quote: bool },
    /// A string that should be JSON text is not.
    MalformedJsonText,
    /// The value nests deeper than the limit allows.
    TooDeep,
    /// The value nests deeper than this, the most that the schema's chains of references allow.
    TooDeepForSchema(usize),
    /// The call's budget ran out.
    TooCostly,
    /// It ran out while a pattern was matched.
    PatternTooCostly,
    /// Repair used up its share of it.
    TooManyRepairs,
    /// The tool's schema does not compile, for this reason.
    Uncompilable(String),
    /// A map is not written as a list of entries.
    NotEntries,
    /// An item in a list of entries is not `{key, value}`.
    NotAnEntry,
    /// An entry has the key of an earlier one.
    RepeatedKey,
    /// A property is given both in its place and among the undeclared ones.
    GivenTwice,
    /// A property has different values under two spellings of its name.
    SpelledTwice,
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
        Self { path: path.to_vec(), kind, properties: Vec::new(), is_in_text: false }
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
            Self::Type { .. }
            | Self::Null
            | Self::NotEntries
            | Self::NotAnEntry
            | Self::NotExtras => "type",
            Self::Enum(_) | Self::NotNullNames(_) => "enum",
            Self::Constraint(keyword, _)
            | Self::Shape(keyword, _)
            | Self::Choice { keyword, .. }
            | Self::Undeclared { keyword, .. } => keyword.name(),
            Self::Format { pattern: Some(_), .. } => "pattern",
            Self::Format { pattern: None, .. } => "format",
            Self::Forbidden => "not",
            Self::SeveralBranches(_) => "oneOf",
            Self::Missing { given: None } | Self::MissingTag(_) => "required",
            Self::Missing { given: Some(_) } => "dependentRequired",
            Self::UnknownTool(_) => "tool",
            Self::Unreadable(error) if error.limit().is_some() => "limit",
            Self::Unreadable(_)
            | Self::MalformedJsonText
            | Self::Ambiguous(Ambiguity::LoneSurrogate) => "json",
            Self::RepeatedKey
            | Self::GivenTwice
            | Self::SpelledTwice
            | Self::Ambiguous(Ambiguity::RepeatedKey) => "uniqueKeys",
            Self::LongInteger { .. } => "precision",
            Self::TooDeep | Self::TooDeepForSchema(_) | Self::TooCostly | Self::TooManyRepairs => {
                "limit"
            }
            Self::PatternTooCostly => "patternLimit",
            Self::Uncompilable(_) => "schema",
            Self::ValueAndNull => "conflict",
            Self::WrongBranch => "anyOf",
            Self::Backend { keyword, .. } => keyword,
        }
    }
}
