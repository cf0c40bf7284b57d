//! Faults, ranked and worded for the model.

use std::cmp::Reverse;
use std::fmt::Write as _;

use serde::Serialize;

use crate::json::{Json, Set, Text};
use crate::schema::{Keyword, Tree};
use crate::validate::{Step, Violation};

const SHOWN: usize = 5;

/// A call that must not reach the backend.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Up to five errors, best first. They hold no value and no undeclared key.
    pub errors: Vec<CallError>,
    /// The same for the model: the JSON text of a `CallToolResult` with `isError`.
    pub result: String,
}

/// One reason for a [`Refusal`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CallError {
    /// The place as the model wrote it, such as `$.items[2].id`. An undeclared key is `*`.
    pub path: String,
    /// The same place as a JSON Pointer, such as `/items/2/id`. An undeclared key is `*`.
    pub pointer: String,
    /// The JSON Schema keyword that failed, or a word for a check that no keyword makes.
    pub keyword: String,
    /// What is wrong there, such as `must be of type integer`.
    pub message: String,
    /// What the message says, as the JSON text of an object, such as `{"limit":1}`. It is
    /// serialised as that object.
    #[serde(serialize_with = "as_object")]
    pub params: String,
}

impl CallError {
    /// An error of the call as a whole.
    pub(crate) fn new(keyword: &str, message: impl Into<String>) -> Self {
        Self {
            path: "$".to_owned(),
            pointer: String::new(),
            keyword: keyword.to_owned(),
            message: message.into(),
            params: "{}".to_owned(),
        }
    }
}

fn as_object<S: serde::Serializer>(params: &str, out: S) -> Result<S::Ok, S::Error> {
    let params: serde_json::Value =
        serde_json::from_str(params).map_err(serde::ser::Error::custom)?;
    params.serialize(out)
}

impl Refusal {
    /// A refusal of the call as a whole.
    pub(crate) fn plain(keyword: &str, message: impl Into<String>) -> Self {
        Self::of(vec![CallError::new(keyword, message)])
    }

    /// `faults` are in the model's terms. Even without any, the call is refused.
    pub(crate) fn ranked(tree: &Tree, mut faults: Vec<Violation>) -> Self {
        faults.sort_by_cached_key(rank);
        let declared = declared_names(tree);
        let worded: Set<(String, String, &str, String)> = faults
            .into_iter()
            .map(|fault| {
                (
                    path(&fault.path, &declared),
                    pointer(&fault.path, &declared),
                    fault.kind.keyword(),
                    super::phrase::requirement(&fault.kind),
                )
            })
            .collect();
        let errors = worded.into_iter().take(SHOWN).map(|(path, pointer, keyword, message)| {
            CallError { path, pointer, ..CallError::new(keyword, message) }
        });
        match errors.collect::<Vec<_>>() {
            errors if errors.is_empty() => Self::plain("invalid", "is invalid"),
            errors => Self::of(errors),
        }
    }

    fn of(mut errors: Vec<CallError>) -> Self {
        // A pattern or a name from the schema must not start a line of its own.
        errors.iter_mut().for_each(|error| {
            error.message = error.message.replace('\n', "\\n").replace('\r', "\\r")
        });
        let lines: Vec<String> =
            errors.iter().map(|error| format!("{}: {}", error.path, error.message)).collect();
        let result =
            crate::call::result::error(&format!("Input validation error: {}", lines.join("\n")))
                .to_string();
        Self { errors, result }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines: Vec<String> =
            self.errors.iter().map(|error| format!("{}: {}", error.path, error.message)).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Refusal {}

/// The shorter path, then the greater one, then the order of [`Keyword`], which has unions last. A
/// missing property counts as a fault of its object, and those keep the schema's order.
fn rank(fault: &Violation) -> (usize, Reverse<Vec<Step>>, Keyword) {
    let keyword = Keyword::named(fault.kind.keyword());
    let path = match (keyword, fault.path.split_last()) {
        (Keyword::Required | Keyword::DependentRequired, Some((_, object))) => object,
        _ => &fault.path,
    };
    (path.len(), Reverse(path.to_vec()), keyword)
}

fn declared_names(tree: &Tree) -> Set<&Text> {
    let mut names = Set::default();
    for (_, node) in tree.nodes() {
        let needed = node
            .data(Keyword::DependentRequired)
            .and_then(Json::as_object)
            .into_iter()
            .flat_map(|lists| lists.values());
        names.extend(node.properties().map(|(name, _)| name).chain(node.required()));
        names.extend(needed.filter_map(Json::as_array).flatten().filter_map(Json::as_text));
    }
    names
}

fn path(steps: &[Step], declared: &Set<&Text>) -> String {
    steps.iter().fold("$".to_owned(), |mut path, step| {
        // Writing into a string has no way to fail.
        let _ = match step {
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) if !declared.contains(key) => write!(path, ".*"),
            Step::Key(key) if key.is_empty() || key.contains(char::is_control) => {
                write!(path, "[{}]", Json::String(key.clone()))
            }
            Step::Key(key) => write!(path, ".{key}"),
        };
        path
    })
}

fn pointer(steps: &[Step], declared: &Set<&Text>) -> String {
    steps.iter().fold(String::new(), |pointer, step| match step {
        Step::Index(index) => format!("{pointer}/{index}"),
        Step::Key(key) if declared.contains(key) => crate::json::join_pointer(&pointer, key),
        Step::Key(_) => pointer + "/*",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_cannot_be_explained_is_still_refused() {
        let refusal = Refusal::ranked(&Tree::default(), Vec::new());
        assert_eq!(
            refusal.result,
            r#"{"content":[{"type":"text","text":"Input validation error: $: is invalid"}],"isError":true}"#
        );
    }
}
