//! The client's `tools/list` requests, and their results.

use super::known::Audience;
use super::listing::{ListResult, Listing, read_cursor};
use super::outcome::{Delivery, Outcome, Side};
use super::rpc::{self, Failure, Id, Message, Meta};
use super::{Arrival, Filter, scan};
use crate::diagnostic::{Error, Finding};

/// How many requests each of the filter's tables holds.
pub(super) const MAX_WAITING: usize = 1024;

pub(super) struct PendingList {
    pub(super) id: Id,
    written_id: String,
    audience: Audience,
    cursor: Option<String>,
    generation: u64,
}

impl Filter {
    pub(super) fn list(&mut self, request: &Message<'_>, id: &str) -> Option<Outcome> {
        let audience = self.audience(Meta(request.param("_meta")));
        let is_placed = request.param("cursor").and_then(read_cursor).is_none_or(|cursor| {
            let mut known = self.known.lock();
            let generation = known.generation;
            known.listing(audience).place_of_cursor(&cursor, generation).is_some()
        });
        if !is_placed {
            // The names on this page depend on pages that went to the client by another way.
            return Some(self.hold(request, id, audience, Arrival::default()));
        }
        let given_up = self.await_list(request, id, audience)?;
        let deliveries = vec![given_up, Delivery::new(Side::Server, request.text)];
        Some(Outcome { deliveries, findings: Vec::new() })
    }

    /// Notes that `request` goes to the server. In a full table it takes the place of the oldest
    /// request, whose answer is returned.
    pub(super) fn await_list(
        &mut self,
        request: &Message<'_>,
        id: &str,
        audience: Audience,
    ) -> Option<Delivery> {
        let generation = self.known.lock().generation;
        let cursor = request.param("cursor").and_then(read_cursor);
        let written_id = id.to_owned();
        self.pending.push_back(PendingList {
            id: Id::of(id),
            written_id,
            audience,
            cursor,
            generation,
        });
        let oldest = (self.pending.len() > MAX_WAITING).then(|| self.pending.pop_front())??;
        let cause =
            format!("the server left more than {MAX_WAITING} tools/list requests unanswered");
        self.abandon(oldest.id);
        Some(Delivery::failure(&oldest.written_id, &Failure::new(rpc::INTERNAL_ERROR, cause)))
    }

    /// Fits `response` if it is a list for the client.
    pub(super) fn listed(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        let request = self.pending.remove(self.pending.iter().position(|it| it.id == *id)?)?;
        response.result?;
        let mut findings = Vec::new();
        let delivery = match self.fit_response(&request, response, &mut findings) {
            Ok(message) => Delivery::new(Side::Client, message),
            Err(error) => Delivery::failure(&request.written_id, &unusable_list(&error)),
        };
        Some(Outcome { deliveries: vec![delivery], findings })
    }

    fn fit_response(
        &self,
        request: &PendingList,
        response: &Message<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<String, Error> {
        let result = ListResult::read(response.result)?;
        let options = self.options_for(request.audience);
        let mut known = self.known.lock();
        let listing = known.listing(request.audience);
        let place = request.cursor.as_ref().map_or(Some(0), |cursor| {
            let by_cursor = listing.place_of_cursor(cursor, request.generation);
            by_cursor.or_else(|| listing.place_of_tools(result.tools))
        });
        let toolset = match place {
            Some(place) => listing.store(place, &result, request.generation, &options, findings)?,
            // It belongs to a list that is gone. Calls are checked against the current one.
            None => Listing::default().store(0, &result, request.generation, &options, findings)?,
        };
        let mut edits = vec![(result.tools, toolset.tools().into())];
        if self.targets_by_client {
            // A shared cache must not hand one client's list to another.
            edits.extend(result.cache_scope.map(|scope| (scope, r#""private""#.into())));
        }
        Ok(scan::splice(response.text, edits))
    }
}

pub(super) fn unusable_list(error: &Error) -> Failure {
    Failure::new(rpc::INTERNAL_ERROR, format!("the server's list of tools is unusable: {error}"))
}
