//! The client's `tools/list` requests, and their results.

use super::cache::ClientTarget;
use super::fetch::Fetched;
use super::outcome::{Delivery, Outcome, Side};
use super::pages::{Asked, ListResult, Pages};
use super::rpc::{self, Failure, Id, Message, Meta};
use super::{Arrival, Decision, Filter, MAX_UNANSWERED, scan};
use crate::diagnostic::{Error, Finding};

/// A request that the server has yet to answer.
pub(super) struct ListRequest {
    pub(super) id: Id,
    written_id: String,
    target: ClientTarget,
    /// The target of the fixed tools, in search mode.
    client_target: ClientTarget,
    cursor: Option<String>,
    asked: Asked,
}

impl Filter {
    pub(super) fn decide_list(
        &mut self,
        request: &Message<'_>,
        id: &str,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        let meta = Meta(request.param("_meta"));
        let target = self.target_for(meta);
        let cursor = request.param("cursor").and_then(scan::string).map(String::from);
        let generation = self.cache.lock().generation;
        let is_placed = cursor.as_deref().is_none_or(|cursor| {
            self.cache.lock().pages(target).place_of_cursor(cursor, generation).is_some()
        });
        if !is_placed {
            // The names on this page depend on pages that went to the client by another way.
            let Some(fetched) = fetched.filter(|it| it.is_for(target)) else {
                return self.needs_list(id, meta, target, arrival);
            };
            if let Some(error) = &fetched.error {
                return Decision::Replace(Delivery::error(id, error).into());
            }
        }
        let asked = Asked { generation, at_ms: arrival.now_ms };
        self.lists.push_back(ListRequest {
            id: Id::of(id),
            written_id: id.to_owned(),
            target,
            client_target: self.target_of_client(meta),
            cursor,
            asked,
        });
        let Some(oldest) =
            self.lists.drain(..self.lists.len().saturating_sub(MAX_UNANSWERED)).next()
        else {
            return Decision::Forward;
        };
        let cause =
            format!("the server left more than {MAX_UNANSWERED} tools/list requests unanswered");
        let given_up =
            Delivery::failure(&oldest.written_id, &Failure::new(rpc::INTERNAL_ERROR, cause));
        self.abandon(oldest.id);
        let deliveries = vec![given_up, Delivery::new(Side::Server, request.text)];
        Decision::Replace(Outcome { deliveries, ..Outcome::default() })
    }

    /// Fits `response` if it is a list for the client.
    pub(super) fn take_list(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        let request = self.lists.remove(self.lists.iter().position(|it| it.id == *id)?)?;
        response.result?;
        let mut findings = Vec::new();
        let delivery = match self.fit_response(&request, response, &mut findings) {
            Ok(message) => Delivery::new(Side::Client, message),
            Err(error) => Delivery::failure(&request.written_id, &unusable_list(&error)),
        };
        Some(Outcome { findings, ..delivery.into() })
    }

    fn fit_response(
        &mut self,
        request: &ListRequest,
        response: &Message<'_>,
        findings: &mut Vec<Finding>,
    ) -> Result<String, Error> {
        let result = ListResult::read(response.result)?;
        let options = self.options_for(request.target);
        let mut cache = self.cache.lock();
        let pages = cache.pages(request.target);
        let by_cursor = |cursor| pages.place_of_cursor(cursor, request.asked.generation);
        let place = match (request.cursor.as_deref(), self.next_client_page) {
            (None, _) => Some(0),
            (Some(""), Some(next)) if pages.has_empty_cursor_for(next) => {
                if pages.adds_nothing(next, &result) {
                    // The server meant the end, and the client would go round for ever.
                    let edit = (result.text, result.as_empty_last_page().into());
                    return Ok(scan::splice(response.text, vec![edit]));
                }
                Some(next)
            }
            // Some clients ask for the first page so.
            (Some(""), _) => {
                let next = by_cursor("").filter(|&next| !pages.adds_nothing(next, &result));
                pages.place_of_tools(result.tools).or(next).or(Some(0))
            }
            (Some(cursor), _) => by_cursor(cursor).or_else(|| pages.place_of_tools(result.tools)),
        };
        if request.cursor.is_none() || self.next_client_page.is_some() {
            self.next_client_page = place.map(|place| place + 1);
        }
        let toolset = match place {
            Some(place) => pages.store(place, &result, request.asked, &options, findings)?,
            // It belongs to a list that is gone. Calls are checked against the current one.
            None => Pages::default().store(0, &result, request.asked, &options, findings)?,
        };
        drop(cache);
        let Some(search) = &self.search else {
            return Ok(self.with_tools(response.text, &result, toolset.tools()));
        };
        let (page, fixed_tools) =
            (result.as_empty_last_page(), search.fixed_tools(request.client_target)?);
        let page = self.with_tools(&page, &ListResult::read(Some(&page))?, fixed_tools.tools());
        Ok(scan::splice(response.text, vec![(result.text, page.into())]))
    }

    /// `text`, which holds `result`, with `tools` as the list for this client.
    fn with_tools(&self, text: &str, result: &ListResult<'_>, tools: &str) -> String {
        let mut edits = vec![(result.tools, tools.into())];
        if self.targets_by_client {
            // A shared cache must not hand one client's list to another.
            edits.extend(result.cache_scope.map(|scope| (scope, r#""private""#.into())));
        }
        scan::splice(text, edits)
    }
}

pub(super) fn unusable_list(error: &Error) -> Failure {
    Failure::new(rpc::INTERNAL_ERROR, format!("the server's list of tools is unusable: {error}"))
}
