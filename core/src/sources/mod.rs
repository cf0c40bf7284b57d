//! What tools are made from. Each source makes a catalog, and brings the backend that reads it.

#[cfg(any(feature = "graphql", feature = "openapi", feature = "protobuf"))]
mod catalog;
pub mod compose;
#[cfg(feature = "graphql")]
pub mod graphql;
#[cfg(feature = "openapi")]
pub mod openapi;
#[cfg(feature = "protobuf")]
pub mod protobuf;
#[cfg(any(feature = "graphql", feature = "openapi", feature = "protobuf"))]
mod reply;
pub(crate) mod selection;

use std::sync::Arc;

use crate::call::Toolset;
use crate::call::backend::{Backend, OpenBackend};
use crate::diagnostic::{Error, Limits};
use crate::fit::options::Options;
use crate::json::Json;
use crate::schema::references;

/// Each source's backend, under the `backend.kind` that its catalogs have.
const BACKENDS: &[(&str, OpenBackend)] = &[
    #[cfg(feature = "graphql")]
    (graphql::KIND, graphql::open),
    #[cfg(feature = "openapi")]
    (openapi::KIND, openapi::open),
    #[cfg(feature = "protobuf")]
    (protobuf::KIND, protobuf::open),
];

/// Fits tools to a target. `input` is the JSON text of a tool, a list of tools, a `tools/list`
/// result or its JSON-RPC reply, a catalog, a vendor's declarations or request, or a bare schema.
/// `{"servers": {NAME: ...}}` has one of these for each of several servers. An unusable tool is
/// left out with an error finding.
///
/// ```
/// let tool = r#"{"name": "tag", "inputSchema": {"type": "object", "required": ["labels"],
///     "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}}"#;
/// let mut options = toolshape::Options::default();
/// options.target = "openai-strict".into();
/// let toolset = toolshape::fit(tool, &options)?;
///
/// let call = toolset.call("tag", r#"{"labels": [{"key": "team", "value": "web"}]}"#)?;
/// assert_eq!(call.arguments, r#"{"labels":{"team":"web"}}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fit(input: &str, options: &Options) -> Result<Toolset, Error> {
    Toolset::fit(input, options, open_backend)
}

/// As [`fit`], for input that is never a catalog. A program that has only the filters then links no
/// backend.
pub(crate) fn fit_listed(input: &str, options: &Options) -> Result<Toolset, Error> {
    Toolset::fit(input, options, |_, _, _| Err(Error::input("a catalog cannot be used here")))
}

fn open_backend(
    binding: &Json,
    tools: &[Json],
    limits: &Limits,
) -> Result<Arc<dyn Backend>, Error> {
    let kind = binding.get("kind").and_then(Json::as_str).unwrap_or_default();
    match BACKENDS.iter().find(|(known, _)| *known == kind) {
        Some((_, open)) => open(binding, tools, limits),
        None => Err(Error::input(format!(
            "the catalog needs a backend of kind `{kind}`, which this build of toolshape does not have"
        ))),
    }
}
