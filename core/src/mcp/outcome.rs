//! What the filter tells its host to do.

use serde::Serialize;

use super::rpc::{self, Failure};
use crate::call::CallError;
use crate::diagnostic::Finding;

/// One end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// The end that lists and calls tools.
    Client,
    /// The end that has the tools.
    Server,
}

/// What takes the place of a message that is not forwarded as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The messages to send, in this order. There are none for a message that is held or dropped.
    pub deliveries: Vec<Delivery>,
    /// The findings of a list that was not fitted before, or why the message was dropped.
    pub findings: Vec<Finding>,
}

/// One message to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Delivery {
    /// Who gets it.
    pub to: Side,
    /// A JSON-RPC message.
    pub message: String,
    /// HTTP headers to set on a request to the server, over those that the client sent:
    /// `Mcp-Param-*` and, since revision 2026-07-28, `Mcp-Method` and `Mcp-Name`.
    pub headers: Vec<(String, String)>,
    /// What was repaired in the call that `message` forwards.
    pub repairs: Vec<Finding>,
    /// Why the call that `message` answers did not reach the server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<RefusalReport>,
    /// The HTTP status for an answer to the client, where it is not 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

/// Why the filter answered a call itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RefusalReport {
    /// The name that was called.
    pub tool: String,
    /// What is wrong with the call.
    pub errors: Vec<CallError>,
}

impl Delivery {
    pub(super) fn new(to: Side, message: impl Into<String>) -> Self {
        let (headers, repairs) = (Vec::new(), Vec::new());
        Self { to, message: message.into(), headers, repairs, refusal: None, status: None }
    }

    /// Answers the client's request `id` with `error`. Both are JSON text.
    pub(super) fn error(id: &str, error: &str) -> Self {
        Self::new(Side::Client, rpc::response(id, "error", error))
    }

    pub(super) fn failure(id: &str, failure: &Failure) -> Self {
        Self::error(id, &failure.to_json())
    }

    pub(super) fn refusing(self, tool: &str, errors: Vec<CallError>) -> Self {
        Self { refusal: Some(RefusalReport { tool: tool.to_owned(), errors }), ..self }
    }

    pub(super) fn bad_request(self) -> Self {
        Self { status: Some(400), ..self }
    }
}

impl From<Delivery> for Outcome {
    fn from(delivery: Delivery) -> Self {
        Self { deliveries: vec![delivery], findings: Vec::new() }
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        Self { deliveries: Vec::new(), findings: vec![finding] }
    }
}
