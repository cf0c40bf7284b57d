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

/// The number under which a filter holds a client's message. A host can keep what it knows of the
/// message under it, such as who sent it.
pub type Ticket = u64;

/// What takes the place of a message that is not forwarded as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The messages to send, in this order. There are none for a message that is held or dropped.
    pub deliveries: Vec<Delivery>,
    /// The findings of a new list or of a fitted result, or why the message was dropped.
    pub findings: Vec<Finding>,
    /// Set if the filter holds the message that it was just given, until an outcome releases it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Ticket>,
    /// The messages that it holds no longer: they are now forwarded, answered or cancelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub released: Vec<Ticket>,
}

/// One message to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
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
    /// The held message that this forwards or answers, or for which it asks for the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Ticket>,
    /// Whether this is a request of the filter's own. Its response is for the filter alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_own_request: bool,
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
        Self {
            to,
            message: message.into(),
            headers: Vec::new(),
            repairs: Vec::new(),
            refusal: None,
            status: None,
            ticket: None,
            is_own_request: false,
        }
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

    /// Whether this forwards a call in which there was nothing to repair.
    pub(super) fn only_restores(&self) -> bool {
        self.to == Side::Server && self.repairs.is_empty()
    }

    pub(super) fn bad_request(self) -> Self {
        Self { status: Some(400), ..self }
    }
}

impl Outcome {
    pub(super) fn append(&mut self, later: Self) {
        self.deliveries.extend(later.deliveries);
        self.findings.extend(later.findings);
        self.released.extend(later.released);
    }
}

impl From<Delivery> for Outcome {
    fn from(delivery: Delivery) -> Self {
        Self { deliveries: vec![delivery], ..Self::default() }
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }
}
