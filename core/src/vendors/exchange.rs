//! One request, its reply, and the retries in between.

use std::sync::Arc;

use super::node::Node;
use super::reply::Reply;
use super::request::{Offer, Sent};
use super::{Shared, WireFormat};
use crate::diagnostic::Finding;
use crate::mcp::RefusalReport;

/// Send [`Self::request`]. If the status is a success, [`Self::push`] the reply's body, decompressed
/// and cut anywhere, and then call [`Self::end`]. Any other reply passes as it is.
pub struct Exchange {
    format: WireFormat,
    request: String,
    reply: Reply,
    retries_left: u32,
}

/// What is left when a reply has ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ending {
    /// The last of the reply for the client.
    pub rest: String,
    /// What to do after passing that on.
    pub next: Next,
    /// Why calls were refused. An output's report names no tool.
    pub refusals: Vec<RefusalReport>,
}

/// What to do when a reply has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// End the client's reply.
    Done,
    /// Send [`Exchange::request`], which now tells the model of the refusals, and push its reply.
    /// What comes of that continues the client's reply.
    Retry,
    /// Fail the client's reply. It has no refused call in a form that could be run.
    Refuse,
}

impl std::fmt::Debug for Exchange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Exchange").field(&self.format.name()).finish()
    }
}

/// What every step of one exchange needs to know.
pub(super) struct Context {
    pub(super) shared: Arc<Shared>,
    pub(super) format: WireFormat,
    pub(super) offer: Offer,
}

impl Exchange {
    pub(super) fn new(shared: Arc<Shared>, format: WireFormat, sent: Sent) -> Self {
        let retries_left = shared.policy.retries;
        let context = Arc::new(Context { shared, format, offer: sent.offer });
        let mut reply = Reply::new(context, retries_left > 0);
        reply.parts.findings = sent.findings;
        Self { format, request: sent.body, reply, retries_left }
    }

    /// The body to send to the vendor.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// Those not taken yet: of tools or an output that had not been fitted before, and of repairs.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        std::mem::take(&mut self.reply.parts.findings)
    }

    pub(crate) fn tools_offered(&self) -> usize {
        self.reply.parts.context.offer.tools.len()
    }

    /// Of the last reply: how many calls were accepted, and how many of those repaired.
    pub(crate) fn calls_accepted(&self) -> (usize, usize) {
        self.reply.parts.calls_accepted()
    }

    /// Takes the next bytes of the reply, and gives what the client can have now.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.reply.push(bytes)
    }

    /// Says that the reply has ended.
    pub fn end(&mut self) -> Ending {
        let rest = self.reply.end();
        let refusals = self.reply.refusals();
        let next = if refusals.is_empty() {
            Next::Done
        } else if let Some(turn) = self.reply.turn_to_retry() {
            let (request, feedback) = (Node::read(&self.request), self.reply.parts.feedback());
            self.request = self.format.retry(&request, &Node::read(&turn), &feedback);
            self.retries_left -= 1;
            self.reply = self.reply.successor(self.retries_left > 0);
            Next::Retry
        } else {
            Next::Refuse
        };
        Ending { rest, next, refusals }
    }
}
