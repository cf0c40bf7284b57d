//! A refused call: its violations, ranked and placed.

use std::cmp::Reverse;

use serde::{Serialize, Serializer, ser};

use super::phrase;
use crate::json::{Json, Set, Text, join_pointer, parse};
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
    /// What the message says, as the JSON text of an object, such as `{"limit":1}`. Serde
    /// writes it as that object, with the nearest double for an integer beyond 64 bits.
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

    fn of(violation: &Violation, declared: &Set<&Text>) -> Self {
        let (Violation { path, kind, .. }, (words, params)) = (violation, phrase::of(violation));
        // A pattern or a name from the schema must not start a line of its own.
        let message = words.replace('\n', "\\n").replace('\r', "\\r");
        let params = params.to_string();
        let mut error = Self { params, ..Self::new(kind.keyword(), message) };
        for step in path {
            let (written, token) = match step {
                Step::Index(index) => (format!("[{index}]"), index.to_string()),
                Step::Key(key) if !declared.contains(key) => (".*".to_owned(), "*".to_owned()),
                Step::Key(key) if key.is_empty() || key.contains(char::is_control) => {
                    (format!("[{}]", Json::String(key.clone())), key.to_string())
                }
                Step::Key(key) => (format!(".{key}"), key.to_string()),
            };
            error.path += &written;
            error.pointer = join_pointer(&error.pointer, &token);
        }
        error
    }
}

fn as_object<S: Serializer>(params: &str, out: S) -> Result<S::Ok, S::Error> {
    parse(params, usize::MAX).map_err(ser::Error::custom)?.value.serialize(out)
}

impl Refusal {
    /// `violations` are in the model's terms. Only keys that `tree` declares are shown.
    #[cold]
    pub(crate) fn new(tree: &Tree, mut violations: Vec<Violation>) -> Self {
        violations.sort_by_cached_key(rank);
        let (declared, mut errors) = (declared_names(tree), Vec::new());
        for error in violations.iter().map(|violation| CallError::of(violation, &declared)) {
            // A format and the pattern beside it are told in the same words.
            if !errors
                .iter()
                .any(|it: &CallError| it.pointer == error.pointer && it.message == error.message)
            {
                errors.push(error);
            }
            if errors.len() == SHOWN {
                break;
            }
        }
        Self::of(errors)
    }

    pub(crate) fn of(errors: Vec<CallError>) -> Self {
        let refusal = Self { errors, result: String::new() };
        let result = super::result::error(&format!("Input validation error: {refusal}"));
        Self { result: result.to_string(), ..refusal }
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

/// Shallower places come first. Of two at one depth, the later index or key does. At one place, the
/// order is that of [`Keyword`]. A missing property ranks with its object, in the schema's order.
fn rank(violation: &Violation) -> (usize, Reverse<Vec<Step>>, Keyword) {
    let keyword = Keyword::named(violation.kind.keyword());
    let path = match (keyword, violation.path.split_last()) {
        (Keyword::Required | Keyword::DependentRequired, Some((_, object))) => object,
        _ => &violation.path,
    };
    (path.len(), Reverse(path.to_vec()), keyword)
}

fn declared_names(tree: &Tree) -> Set<&Text> {
    let mut names = Set::default();
    for (_, node) in tree.nodes() {
        let lists = node.data(Keyword::DependentRequired).and_then(Json::as_object);
        let needed = lists.into_iter().flat_map(|lists| lists.values());
        names.extend(node.properties().map(|(name, _)| name).chain(node.required()));
        names.extend(needed.filter_map(Json::as_array).flatten().filter_map(Json::as_text));
    }
    names
}
