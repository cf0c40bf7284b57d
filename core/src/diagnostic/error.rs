//! A programmer's mistake. A model's mistake is a [`Refusal`](crate::Refusal) instead.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why an operation could not be done. The message names the cause, the place and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
    #[serde(skip)]
    exceeded: Option<Box<Exceeded>>,
}

/// What a message about a limit is made from.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Exceeded {
    cause: String,
    limit: String,
}

/// What kind of mistake an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// Text that should be JSON is not.
    InvalidJson,
    /// A document is well formed, but is not what the operation takes.
    InvalidInput,
    /// An option or a target is unknown, or has a value that it cannot have.
    InvalidOption,
    /// The toolset has no tool of that name.
    UnknownTool,
    /// The input exceeds one of the [`Limits`](crate::Limits).
    LimitExceeded,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The file's name, where the input had several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
}

impl Location {
    pub(crate) fn of_offset(text: &str, offset: usize) -> Self {
        let before = text.char_indices().take_while(|&(at, _)| at < offset);
        let (line, column) =
            before.fold((1, 1), |(line, column), (_, character)| match character {
                '\n' => (line + 1, 1),
                _ => (line, column + 1),
            });
        Self { file: None, line, column }
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), location: None, exceeded: None }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn option(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidOption, message)
    }

    /// `limit` is the name of the field in the `limits` option.
    pub(crate) fn over_limit(cause: impl fmt::Display, limit: &str) -> Self {
        let message = format!("{cause}; make it smaller or raise the limit `{limit}`");
        let exceeded = Exceeded { cause: cause.to_string(), limit: limit.to_owned() };
        Self { exceeded: Some(Box::new(exceeded)), ..Self::new(ErrorKind::LimitExceeded, message) }
    }

    /// The name of the limit that was exceeded.
    pub(crate) fn limit(&self) -> Option<&str> {
        self.exceeded.as_ref().map(|it| it.limit.as_str())
    }

    /// The message for a model, which cannot raise a limit. `remedy` is what it can do.
    pub(crate) fn for_model(&self, remedy: &str) -> String {
        match self.exceeded.as_deref() {
            Some(Exceeded { cause, limit }) => format!("{cause} (limit `{limit}`); {remedy}"),
            None => self.message.clone(),
        }
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    /// What kind of mistake this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where in the input text the fault lies, if it lies in one place.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
