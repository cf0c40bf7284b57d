//! What toolshape has to say about a tool.

use std::borrow::Cow;

use arcstr::Substr;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Location;

/// One change to a tool or to a call, or one fault in a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The tool's name in the source. Empty when the finding is about no single tool.
    pub tool: String,
    /// What kind of finding this is. Codes are stable; messages are not.
    pub code: String,
    /// A JSON Pointer into the source tool or, for a repair, into the restored arguments.
    pub pointer: String,
    /// What happened, for people.
    pub message: String,
    /// How much it matters.
    pub grade: Grade,
    /// The place in a GraphQL, OpenAPI or protobuf source file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

/// How much a [`Finding`] matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// Spelled another way, with the same meaning.
    Exact,
    /// The model writes the value in another form, which `call` turns back.
    Reversible,
    /// The target cannot be told a constraint, so `call` enforces it.
    Enforced,
    /// Something is narrowed, dropped or mangled.
    Warning,
    /// The tool cannot be used.
    Error,
}

/// A kind of finding. Each is declared, with its explanation, beside the code that reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    pub(crate) name: &'static str,
    pub(crate) grade: Grade,
}

impl Code {
    pub(crate) const fn new(name: &'static str, grade: Grade) -> Self {
        Self { name, grade }
    }

    pub(crate) fn at(
        self,
        pointer: impl Into<Substr>,
        message: impl Into<Cow<'static, str>>,
    ) -> PendingFinding {
        PendingFinding { code: self, pointer: pointer.into(), message: message.into() }
    }
}

/// A [`Finding`] before it is given its tool's name. Cheap to make, since most are never read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PendingFinding {
    pub(crate) code: Code,
    pub(crate) pointer: Substr,
    pub(crate) message: Cow<'static, str>,
}

impl PendingFinding {
    pub(crate) fn about(&self, tool: &str) -> Finding {
        Finding {
            tool: tool.to_owned(),
            code: self.code.name.to_owned(),
            pointer: self.pointer.to_string(),
            message: self.message.to_string(),
            grade: self.code.grade,
            location: None,
        }
    }
}
