//! The server's messages: each response goes to the part of the filter that waits for it.

use super::outcome::{Delivery, Outcome, Side};
use super::rpc::{self, Failure, Id, Message};
use super::{Filter, dropped, read_batch};

impl Filter {
    /// Takes a message on its way to the client. `None` means: forward it as it is.
    pub fn server_sent(&mut self, text: &str) -> Option<Outcome> {
        let failure = match Message::read(text) {
            Ok(message) => return self.server_message(&message),
            Err(failure) => failure,
        };
        if let Some(batch) = read_batch(text) {
            return self.server_batch(&batch);
        }
        if text.trim().is_empty() {
            return Some(Outcome::default());
        }
        // A broken response still ends its request, which would otherwise wait for ever.
        let mut outcome = Outcome::default();
        if let Some(id) = rpc::id_of_broken_response(text) {
            let cause = format!("the server's response is unusable: {}", failure.message);
            let answer = Delivery::failure(id, &Failure::new(rpc::INTERNAL_ERROR, cause));
            outcome = self.server_sent(&answer.message).unwrap_or_else(|| answer.into());
        }
        let cause = format!("the server sent {} bytes: {}", text.len(), failure.message);
        outcome.findings.extend(dropped(&cause).findings);
        Some(outcome)
    }

    fn server_message(&mut self, message: &Message<'_>) -> Option<Outcome> {
        if let Some(plain) = message.without_unset_outcome() {
            let outcome = self.server_sent(&plain);
            return outcome.or_else(|| Some(Delivery::new(Side::Client, plain).into()));
        }
        if !self.watches(Side::Server, message.method.as_deref()) {
            return None;
        }
        if message.method.is_some() {
            self.invalidate();
            return None;
        }
        let id = Id::of(message.id?);
        self.take_page(&id, message)
            .or_else(|| self.take_list(&id, message))
            .or_else(|| self.take_verdict(&id, message))
            .or_else(|| self.take_result(&id, message))
    }

    /// A batch that holds a response which needs fitting is taken apart.
    fn server_batch(&mut self, batch: &[Message<'_>]) -> Option<Outcome> {
        let outcomes: Vec<_> = batch.iter().map(|message| self.server_message(message)).collect();
        outcomes.iter().any(Option::is_some).then(|| {
            let mut all = Outcome::default();
            for (message, outcome) in batch.iter().zip(outcomes) {
                all.append(
                    outcome.unwrap_or_else(|| Delivery::new(Side::Client, message.text).into()),
                );
            }
            all
        })
    }
}
