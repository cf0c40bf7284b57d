//! Listing first: the filter's own pass through the list, for requests that it cannot judge yet.

use super::call::CallRequest;
use super::known::Audience;
use super::list::{MAX_WAITING, unusable_list};
use super::listing::{ListResult, Listing};
use super::outcome::{Delivery, Outcome, Side};
use super::rpc::{self, Failure, Id, Message, Meta};
use super::{Arrival, Filter, scan};
use crate::diagnostic::{Error, Finding};

pub(super) struct Walk {
    audience: Audience,
    /// The request for the next page, which is page number `place`.
    awaited: Id,
    place: usize,
    generation: u64,
    /// A copy, so that lists which pass meanwhile cannot pull pages from under it.
    listing: Listing,
    /// The id and the `_meta` of the request that started it.
    cause: String,
    meta: Option<String>,
    held: Vec<Held>,
}

struct Held {
    id: Id,
    text: String,
    headers: Option<Vec<(String, String)>>,
    was_parsed: bool,
}

impl Filter {
    /// Keeps `request` until the whole list has been read, and asks for it if nobody has.
    pub(super) fn hold(
        &mut self,
        request: &Message<'_>,
        id: &str,
        audience: Audience,
        arrival: Arrival<'_>,
    ) -> Outcome {
        let waiting = self.walks.iter().flat_map(|walk| &walk.held);
        let bytes: usize = waiting.clone().map(|held| held.text.len()).sum();
        if waiting.count() >= MAX_WAITING || bytes > self.options.limits.input_bytes {
            let cause = "too many requests are waiting for the server's list of tools; try again";
            return Delivery::failure(id, &Failure::new(rpc::INTERNAL_ERROR, cause)).into();
        }
        let held = Held {
            id: Id::of(id),
            text: request.text.to_owned(),
            headers: arrival.headers.map(<[_]>::to_vec),
            was_parsed: arrival.was_parsed,
        };
        // A listing begun before the tools changed may lack the one that is called.
        let generation = self.known.lock().generation;
        let is_current =
            |walk: &&mut Walk| walk.audience == audience && walk.generation == generation;
        if let Some(walk) = self.walks.iter_mut().find(is_current) {
            walk.held.push(held);
            return Outcome::default();
        }
        let mut known = self.known.lock();
        let walk = Walk {
            audience,
            awaited: held.id.clone(),
            place: 0,
            generation: known.generation,
            listing: known.listing(audience).clone(),
            cause: scan::string(id).unwrap_or(id.into()).into_owned(),
            meta: Meta(request.param("_meta")).for_own_request(),
            held: vec![held],
        };
        drop(known);
        self.ask(walk, None).into()
    }

    fn ask(&mut self, mut walk: Walk, cursor: Option<&str>) -> Delivery {
        self.requests_made += 1;
        // With the cause's id in it, it differs from the ids of another filter on the same path.
        let id = scan::quote(&format!("toolshape-{}-for-{}", self.requests_made, walk.cause));
        let meta = walk.meta.as_deref();
        let mut request = Delivery::new(Side::Server, rpc::list_request(&id, cursor, meta));
        request.headers = list_headers(Meta(meta));
        walk.awaited = Id::of(&id);
        self.walks.push(walk);
        request
    }

    /// Takes `response` if it answers a request of the filter's own.
    pub(super) fn continue_walk(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        if let Some(place) = self.abandoned.iter().position(|abandoned| abandoned == id) {
            self.abandoned.remove(place);
            return Some(Outcome::default());
        }
        let mut walk = self.walks.remove(self.walks.iter().position(|walk| walk.awaited == *id)?);
        let mut findings = Vec::new();
        let deliveries = match self.read_page(&mut walk, response, &mut findings) {
            Ok(Some(cursor)) => vec![self.ask(walk, Some(&cursor))],
            Ok(None) => self.release(walk, None),
            Err(error) => self.release(walk, Some(&error)),
        };
        Some(Outcome { deliveries, findings })
    }

    /// Gives the next page's cursor, or the JSON-RPC error that ends the walk.
    fn read_page(
        &self,
        walk: &mut Walk,
        response: &Message<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<String>, String> {
        if let (None, Some(error)) = (response.result, response.error) {
            return Err(error.to_owned());
        }
        let unusable = |error| unusable_list(&error).to_json();
        let result = ListResult::read(response.result).map_err(unusable)?;
        let options = self.options_for(walk.audience);
        let Walk { listing, place, generation, .. } = walk;
        listing.store(*place, &result, *generation, &options, findings).map_err(unusable)?;
        *place += 1;
        let next_place = |cursor| listing.place_of_cursor(cursor, *generation);
        if result.next_cursor.as_deref().and_then(next_place).is_some_and(|next| next < *place) {
            return Err(unusable(Error::input("it repeats a cursor, so it would never end")));
        }
        Ok(result.next_cursor)
    }

    /// Judges the held requests by the pages that were read. `error` is why there are no more.
    fn release(&mut self, mut walk: Walk, error: Option<&str>) -> Vec<Delivery> {
        walk.listing.truncate(walk.place);
        if error.is_none() {
            *self.known.lock().listing(walk.audience) = walk.listing.clone();
        }
        let mut deliveries = Vec::new();
        for held in &walk.held {
            // Each was read when it arrived, so reading it again cannot fail.
            let Ok(message @ Message { id: Some(id), .. }) = Message::read(&held.text) else {
                continue;
            };
            let call = (message.method.as_deref() == Some(rpc::CALL))
                .then(|| CallRequest::read(&message, id).ok())
                .flatten();
            let toolset = call.as_ref().and_then(|it| walk.listing.find(&it.name, walk.generation));
            let delivery = match (call, toolset, error) {
                (Some(call), Some(toolset), _) => {
                    let headers = held.headers.as_deref();
                    let arrival = Arrival { headers, was_parsed: held.was_parsed };
                    call.judge(&toolset, arrival).unwrap_or_else(|| call.unchanged())
                }
                (_, _, Some(error)) => Delivery::error(id, error),
                (Some(call), None, None) => call.unknown(),
                (None, _, None) => {
                    deliveries.extend(self.await_list(&message, id, walk.audience));
                    let headers = list_headers(Meta(message.param("_meta")));
                    Delivery { headers, ..Delivery::new(Side::Server, message.text) }
                }
            };
            deliveries.push(delivery);
        }
        deliveries
    }

    /// Forgets a held request. A walk that nothing waits for is given up, so that a server which
    /// never answered it is asked anew.
    pub(super) fn cancel_held(&mut self, id: &Id) {
        self.walks.iter_mut().for_each(|walk| walk.held.retain(|held| held.id != *id));
        while let Some(place) = self.walks.iter().position(|walk| walk.held.is_empty()) {
            let walk = self.walks.remove(place);
            self.abandon(walk.awaited);
        }
    }

    /// Has the response to `id` swallowed, should it still come.
    pub(super) fn abandon(&mut self, id: Id) {
        if self.abandoned.len() >= MAX_WAITING {
            self.abandoned.pop_front();
        }
        self.abandoned.push_back(id);
    }
}

fn list_headers(meta: Meta<'_>) -> Vec<(String, String)> {
    meta.names_revision().then(|| ("Mcp-Method".into(), rpc::LIST.into())).into_iter().collect()
}
