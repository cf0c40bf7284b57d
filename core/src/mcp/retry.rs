//! Calls that the published schema objects to, and that the server's own validator gets to judge.

use std::collections::VecDeque;

use super::outcome::{Delivery, Outcome, Side};
use super::rpc::{Id, Message};
use super::{Filter, scan};

/// A call that is at the server, and what to do if the server's validator refuses it.
pub(super) struct Retry {
    pub(super) id: Id,
    /// The tool's name on the server.
    pub(super) tool: String,
    /// To send in turn: the call once repaired, or else the refusal, or both.
    pub(super) fallbacks: VecDeque<Delivery>,
}

impl Retry {
    /// What to send in place of `response`, if that refuses the arguments.
    fn fallback(&mut self, response: &Message<'_>) -> Option<Delivery> {
        let [content, is_error] = scan::pick(response.result?, ["content", "isError"]).ok()?;
        let [block] = scan::items(content.filter(|_| is_error == Some("true"))?)?[..] else {
            return None;
        };
        let text = scan::string(scan::member(block, "text")?)?;
        // Version 1 of the SDK puts the error's code first.
        let text = text.strip_prefix("MCP error -32602: ").unwrap_or(&text);
        let cause = text.strip_prefix("Input validation error: ")?;
        if cause.starts_with(&format!("Invalid arguments for tool {}: ", self.tool)) {
            return self.fallbacks.pop_front();
        }
        // A tool from `defineTool` validates in its handler, so it is never called again. Its
        // refusal names places in the source's terms, and the filter's in the model's.
        self.fallbacks.pop_back().filter(|last| cause.starts_with('$') && last.to == Side::Client)
    }
}

impl Filter {
    /// Takes `response` if it answers a call that has a fallback.
    pub(super) fn take_verdict(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        let place = self.retries.iter().position(|(_, retry)| retry.id == *id)?;
        let (ticket, mut retry) = self.retries.remove(place);
        let Some(fallback) = retry.fallback(response) else {
            let as_sent = || Delivery::new(Side::Client, response.text).into();
            let answer = self.take_result(id, response).unwrap_or_else(as_sent);
            return Some(Outcome { released: vec![ticket], ..answer });
        };
        if fallback.to == Side::Client {
            self.calls.take(id);
        }
        let mut outcome = Outcome::from(Delivery { ticket: Some(ticket), ..fallback });
        if retry.fallbacks.is_empty() {
            outcome.released.push(ticket);
        } else {
            self.retries.push((ticket, retry));
        }
        Some(outcome)
    }
}
