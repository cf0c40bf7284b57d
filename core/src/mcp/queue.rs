//! The client's messages that wait, in the order sent, until the first of them can be judged.

use std::collections::VecDeque;

use super::fetch::Fetched;
use super::outcome::{Delivery, Outcome, Side, Ticket};
use super::rpc::{self, Failure, Id, Message};
use super::{Arrival, Decision, Filter, dropped};

const MAX_QUEUED: usize = 16_384;

#[derive(Default)]
pub(super) struct Queue {
    messages: VecDeque<QueuedMessage>,
    bytes: usize,
}

struct QueuedMessage {
    ticket: Ticket,
    text: String,
    /// The id as it was written, if this is a request.
    id: Option<String>,
    headers: Option<Vec<(String, String)>>,
    /// The rest of its arrival.
    arrival: Arrival<'static>,
    /// The cache's generation when it came. An older list may lack the tool that it calls.
    generation: u64,
}

impl Queue {
    pub(super) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub(super) fn request_ids(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().filter_map(|message| message.id.as_deref())
    }

    /// Takes the request `id` out.
    pub(super) fn remove(&mut self, id: &Id) -> Option<Ticket> {
        let has_id = |it: &QueuedMessage| it.id.as_deref().is_some_and(|it| Id::of(it) == *id);
        let message = self.messages.remove(self.messages.iter().position(has_id)?)?;
        self.bytes -= message.text.len();
        Some(message.ticket)
    }
}

impl Filter {
    /// Puts a message at the end of the queue. `id` is its id, if it is a request.
    pub(super) fn enqueue(
        &mut self,
        text: &str,
        id: Option<&str>,
        arrival: Arrival<'_>,
    ) -> Outcome {
        if self.queue.messages.len() >= MAX_QUEUED
            || self.queue.bytes > self.options.limits.input_bytes
        {
            let cause = "too many messages are waiting for the server's list of tools; try again";
            let failure = Failure::new(rpc::INTERNAL_ERROR, cause);
            return id.map_or_else(|| dropped(cause), |id| Delivery::failure(id, &failure).into());
        }
        let ticket = self.next_ticket();
        self.queue.bytes += text.len();
        self.queue.messages.push_back(QueuedMessage {
            ticket,
            text: text.to_owned(),
            id: id.map(str::to_owned),
            headers: arrival.headers.map(<[_]>::to_vec),
            arrival: Arrival { headers: None, ..arrival },
            generation: self.cache.lock().generation,
        });
        let mut outcome = Outcome { held: Some(ticket), ..Outcome::default() };
        self.drain(None, &mut outcome);
        outcome
    }

    /// Sends on or answers the queued messages, up to the first that needs the list to be fetched.
    /// `fetched` is the fetch that has just ended.
    pub(super) fn drain(&mut self, fetched: Option<&Fetched>, outcome: &mut Outcome) {
        while self.fetch.is_none()
            && let Some(queued) = self.queue.messages.pop_front()
        {
            let QueuedMessage { ticket, ref text, .. } = queued;
            let arrival = Arrival { headers: queued.headers.as_deref(), ..queued.arrival };
            let fetched = fetched.filter(|it| it.generation() >= queued.generation);
            // A batch is no single message, and needs no decision.
            let message = Message::read(text).ok();
            let decision =
                message.as_ref().map_or(Decision::Forward, |it| self.decide(it, arrival, fetched));
            let first_new = outcome.deliveries.len();
            match decision {
                Decision::Forward => {
                    let headers = message.map(|it| it.routing_headers()).unwrap_or_default();
                    let forwarded = Delivery { headers, ..Delivery::new(Side::Server, text) };
                    outcome.deliveries.push(forwarded);
                    outcome.released.push(ticket);
                }
                Decision::Replace(replacement) => {
                    outcome.append(replacement);
                    outcome.released.push(ticket);
                }
                Decision::Try(first, retry) => {
                    outcome.deliveries.push(*first);
                    self.retries.push((ticket, retry));
                }
                Decision::FetchList(fetch) => {
                    outcome.deliveries.push(self.ask_for_page(ticket, fetch, None));
                    self.queue.messages.push_front(queued);
                    return;
                }
            }
            // An earlier delivery of the same decision answers a request that was given up.
            if let Some(last) = outcome.deliveries.iter_mut().skip(first_new).last() {
                last.ticket = Some(ticket);
            }
            self.queue.bytes -= text.len();
        }
    }
}
