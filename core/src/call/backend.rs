//! The seam between a toolset and what its tools were made from.

use std::sync::Arc;

use crate::call::Request;
use crate::diagnostic::{Error, Limits};
use crate::fit::repair::Repairs;
use crate::json::Json;
use crate::validate::Violation;

/// What a backend answered.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reply<'a> {
    /// JSON text. For an OpenAPI tool, `{"status", "headers", "body"}`, with `bodyBase64` for bytes.
    Json(&'a str),
    /// An encoded protobuf message.
    Binary(&'a [u8]),
}

/// Turns valid arguments into requests, and replies into results. `tool` is the source's name.
pub(crate) trait Backend: Send + Sync {
    /// Makes the repairs that only this backend knows of. It runs, before the general repairs, on
    /// arguments that failed validation or [`Self::request`], and leaves their valid parts alone.
    /// `sent_as_doubles` says that an integer beyond 2^53 may have lost digits before it got here.
    fn repair(
        &self,
        tool: &str,
        arguments: &mut Json,
        sent_as_doubles: bool,
        repairs: &mut Repairs,
    );

    /// Checks what a schema cannot say, and builds the request. `None` for a tool it does not bind.
    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>>;

    /// The `CallToolResult` for a reply. `None` for a tool it does not bind.
    fn result(&self, tool: &str, reply: Reply<'_>) -> Option<Json>;

    /// Whether [`Self::result`] sees to it that each result fits the tool's output schema. Neither
    /// then needs fitting.
    fn keeps_output_schemas(&self) -> bool {
        false
    }
}

/// Opens the `backend` member of a catalog, which has these tools.
pub(crate) type OpenBackend = fn(&Json, &[Json], &Limits) -> Result<Arc<dyn Backend>, Error>;
