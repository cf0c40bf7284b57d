//! The filter's own pass through the server's list, for a request that it cannot judge yet.

use std::sync::Arc;

use super::cache::ClientTarget;
use super::client_list::unusable_list;
use super::outcome::{Delivery, Outcome, Side, Ticket};
use super::pages::{Asked, ListResult, Page, Pages};
use super::rpc::{self, Id, Message, Meta};
use super::{Arrival, Decision, Filter, MAX_UNANSWERED, scan};
use crate::call::Toolset;
use crate::diagnostic::{Error, Finding};

pub(super) struct Fetch {
    target: ClientTarget,
    asked: Asked,
    /// A copy, so that lists which pass meanwhile cannot pull pages from under it.
    pages: Pages,
    pages_read: usize,
    /// The id, as written, and the `_meta` of the request that needs the list.
    cause: String,
    meta: Option<String>,
}

/// A fetch that waits for a page.
pub(super) struct RunningFetch {
    fetch: Box<Fetch>,
    /// The queued request that needs the list.
    pub(super) ticket: Ticket,
    /// The id of the request for the page, and whether its cursor is the empty string.
    pub(super) awaited: Id,
    has_empty_cursor: bool,
}

/// A fetch that has ended. Its pages judge the requests that waited, however soon they expire.
pub(super) struct Fetched {
    fetch: Box<Fetch>,
    /// The JSON-RPC error that cut it short.
    pub(super) error: Option<String>,
}

impl Fetched {
    pub(super) fn generation(&self) -> u64 {
        self.fetch.asked.generation
    }

    pub(super) fn is_for(&self, target: ClientTarget) -> bool {
        self.fetch.target == target
    }

    pub(super) fn toolsets(&self) -> Vec<Arc<Toolset>> {
        self.fetch.pages.toolsets().collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<&Page> {
        self.fetch.pages.find(name, self.generation())
    }
}

impl Filter {
    /// The decision that the request `id` has to wait for the list.
    pub(super) fn needs_list(
        &self,
        id: &str,
        meta: Meta<'_>,
        target: ClientTarget,
        arrival: Arrival<'_>,
    ) -> Decision {
        let mut cache = self.cache.lock();
        Decision::FetchList(Box::new(Fetch {
            target,
            asked: Asked { generation: cache.generation, at_ms: arrival.now_ms },
            pages: cache.pages(target).clone(),
            pages_read: 0,
            cause: id.to_owned(),
            meta: meta.for_own_request(),
        }))
    }

    pub(super) fn ask_for_page(
        &mut self,
        ticket: Ticket,
        fetch: Box<Fetch>,
        cursor: Option<&str>,
    ) -> Delivery {
        self.requests_made += 1;
        // With the cause's id in it, it differs from the ids of another filter on the same path.
        let cause = scan::string(&fetch.cause).unwrap_or(fetch.cause.as_str().into());
        let id = scan::quote(&format!("toolshape-{}-for-{cause}", self.requests_made));
        let meta = fetch.meta.as_deref();
        let request = Delivery {
            headers: Meta(meta).routing_headers(rpc::LIST, None),
            ticket: Some(ticket),
            is_own_request: true,
            ..Delivery::new(Side::Server, rpc::list_request(&id, cursor, meta))
        };
        let (awaited, has_empty_cursor) = (Id::of(&id), cursor == Some(""));
        self.fetch = Some(RunningFetch { fetch, ticket, awaited, has_empty_cursor });
        request
    }

    /// Fits `result` ahead of the response that will bring it as the first page, and says whether it
    /// advertises `name`. The page counts for nothing until then, as in [`Self::fork_apart`].
    pub(crate) fn fit_ahead(&mut self, result: &str, name: &str) -> bool {
        let (Some(running), Ok(result)) = (&mut self.fetch, ListResult::read(Some(result))) else {
            return false;
        };
        let never = Asked { generation: 0, at_ms: None };
        let mut pages = Pages::default();
        let toolset = pages.store(0, &result, never, &self.options, &mut Vec::new());
        let is_advertised = toolset.is_ok_and(|it| it.advertises(name));
        if is_advertised {
            running.fetch.pages = pages;
        }
        is_advertised
    }

    /// Takes `response` if it answers a request of the filter's own.
    pub(super) fn take_page(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        if let Some(place) = self.abandoned.iter().position(|abandoned| abandoned == id) {
            self.abandoned.remove(place);
            return Some(Outcome::default());
        }
        let mut running = self.fetch.take_if(|running| running.awaited == *id)?;
        let mut outcome = Outcome::default();
        let next_cursor = self.read_page(&mut running, response, &mut outcome.findings);
        let RunningFetch { mut fetch, ticket, .. } = running;
        if let Ok(Some(cursor)) = &next_cursor {
            outcome.deliveries.push(self.ask_for_page(ticket, fetch, Some(cursor)));
            return Some(outcome);
        }
        // After an error, pages that have only expired still count, as MCP allows.
        if next_cursor.is_ok() {
            fetch.pages.truncate(fetch.pages_read);
            *self.cache.lock().pages(fetch.target) = fetch.pages.clone();
        }
        self.drain(Some(&Fetched { fetch, error: next_cursor.err() }), &mut outcome);
        Some(outcome)
    }

    /// Gives the next page's cursor, or the JSON-RPC error that ends the fetch.
    fn read_page(
        &self,
        running: &mut RunningFetch,
        response: &Message<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<String>, String> {
        let Fetch { target, asked, pages, pages_read, .. } = &mut *running.fetch;
        // Some servers mean the end by an empty cursor. They refuse it, or give a page again.
        if let (None, Some(error)) = (response.result, response.error) {
            return if running.has_empty_cursor { Ok(None) } else { Err(error.to_owned()) };
        }
        let unusable = |error| unusable_list(&error).to_json();
        let result = ListResult::read(response.result).map_err(unusable)?;
        if running.has_empty_cursor && pages.adds_nothing(*pages_read, &result) {
            return Ok(None);
        }
        let options = self.options_for(*target);
        pages.store(*pages_read, &result, *asked, &options, findings).map_err(unusable)?;
        *pages_read += 1;
        let cursor = result.next_cursor.as_deref().filter(|cursor| !cursor.is_empty());
        let next_place = cursor.and_then(|cursor| pages.place_of_cursor(cursor, asked.generation));
        if next_place.is_some_and(|next| next < *pages_read) {
            return Err(unusable(Error::input("it repeats a cursor, so it would never end")));
        }
        Ok(result.next_cursor)
    }

    /// Has the response to `id` swallowed, should it still come.
    pub(super) fn abandon(&mut self, id: Id) {
        if self.abandoned.len() >= MAX_UNANSWERED {
            self.abandoned.pop_front();
        }
        self.abandoned.push_back(id);
    }
}
