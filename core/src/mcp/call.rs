//! One `tools/call` request: restored and forwarded, or answered.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use super::fetch::Fetched;
use super::outcome::{Delivery, Side};
use super::results::OpenCall;
use super::retry::Retry;
use super::rpc::{self, Failure, Id, Message, Meta};
use super::scan::{self, Unreadable};
use super::{Arrival, Decision, Filter, MAX_UNANSWERED, ServerValidator};
use crate::call::{Call, CallError, CallOptions, Refusal, Toolset};
use crate::fit::repair::RESPELLED;
use crate::fit::tool::headers;

/// No tool's name is longer, so no more of an unknown one is repeated.
const MAX_QUOTED_NAME: usize = 128;

impl Filter {
    pub(super) fn decide_call(
        &mut self,
        message: &Message<'_>,
        id: &str,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        let request = match CallRequest::read(message, id) {
            Ok(request) => request,
            Err(failure) => return Delivery::failure(id, &failure).into(),
        };
        match self.search.clone() {
            Some(search) => self.decide_fixed_call(&search, &request, arrival, fetched),
            None => self.decide_server_call(&request, arrival, fetched),
        }
    }

    /// Takes a call to one of the server's tools.
    pub(super) fn decide_server_call(
        &mut self,
        request: &CallRequest<'_>,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        let (id, target) = (request.id, self.target_for(request.meta));
        if let Some(fetched) = fetched.filter(|it| it.is_for(target)) {
            return match (fetched.find(&request.name), &fetched.error) {
                (Some(page), _) => {
                    let decision = self.judge(request, &page.toolset, arrival);
                    self.carry_out(decision, request, Arc::clone(&page.toolset))
                }
                (None, Some(error)) => Delivery::error(id, error).into(),
                (None, None) if request.unwrapped.is_some() => request.not_found().into(),
                (None, None) => request.unknown().into(),
            };
        }
        let cached = (self.cache.lock().find(target, &request.name))
            .map(|page| (Arc::clone(&page.toolset), page.is_fresh(arrival)));
        if let Some((toolset, is_fresh)) = cached
            && (is_fresh || self.validator == ServerValidator::Sdk)
        {
            // The SDK's validator is never stale, so an expired page may pass a call on to it.
            let decision = self.judge(request, &toolset, arrival);
            if is_fresh || decision.only_restores() {
                return self.carry_out(decision, request, toolset);
            }
        }
        self.needs_list(id, request.meta, target, arrival)
    }

    /// Notes a call that goes on, so that its result is fitted to the list that it was judged by.
    fn carry_out(
        &mut self,
        decision: Decision,
        request: &CallRequest<'_>,
        toolset: Arc<Toolset>,
    ) -> Decision {
        if let Some(tool) = toolset.position(&request.name).filter(|_| decision.reaches_server()) {
            let call = OpenCall { toolset, tool, names_revision: request.meta.names_revision() };
            self.calls.insert(Id::of(request.id), call);
        }
        decision
    }

    fn judge(
        &self,
        request: &CallRequest<'_>,
        toolset: &Toolset,
        arrival: Arrival<'_>,
    ) -> Decision {
        if let Some(refusal) = request.refuse_headers(toolset, arrival) {
            return refusal.into();
        }
        let options = CallOptions {
            sent_as_doubles: arrival.numbers_are_doubles,
            read_as_doubles: arrival.numbers_are_doubles,
            server_decides_patterns: self.validator != ServerValidator::Absent,
            always_repairs_keys: self.options.repair,
            ..CallOptions::default()
        };
        let call = |options| toolset.call_with(&request.name, request.arguments(), &options);
        let by_schema = match call(options) {
            Ok(call) if request.has_nothing_to_add(&call) => return Decision::Forward,
            Ok(call) => request.forward(call),
            Err(refusal) => request.refuse(refusal),
        };
        let server_decides = self.validator == ServerValidator::Sdk
            && self.options.validate
            && self.retries.len() < MAX_UNANSWERED;
        if by_schema.only_restores() || !server_decides {
            return by_schema.into();
        }

        // The server's validator may take what the schema that was made from it does not.
        let unvalidated =
            |repair| call(CallOptions { validate: Some(false), repair: Some(repair), ..options });
        let as_sent = unvalidated(false).ok();
        // Restoring has slips of its own to mend, such as a map that is not written as a list.
        let mended = (by_schema.to == Side::Client && self.options.repair)
            .then(|| unvalidated(true).ok())
            .flatten();
        let tool = as_sent.iter().chain(&mended).next().map(|call| call.name.to_string());
        let tries = as_sent.into_iter().chain(mended).map(|call| request.forward(call));
        let mut tries: Vec<_> = tries.chain([by_schema.clone()]).collect();
        // A server that parses JSON text itself would drop the misspelt keys that repair found in it.
        let renamed = |it: &Delivery| {
            it.repairs.iter().filter(|it| it.code.as_str() == RESPELLED.name).count()
        };
        tries.retain(|it| renamed(it) >= renamed(&by_schema));
        tries.dedup_by(|later, earlier| later.message == earlier.message);
        let mut fallbacks = VecDeque::from(tries);
        match (tool, fallbacks.pop_front()) {
            (Some(tool), Some(first)) if !fallbacks.is_empty() => {
                Decision::Try(Box::new(first), Retry { id: Id::of(request.id), tool, fallbacks })
            }
            _ => by_schema.into(),
        }
    }
}

pub(super) struct CallRequest<'a> {
    text: &'a str,
    pub(super) id: &'a str,
    pub(super) name: Cow<'a, str>,
    /// The name and the arguments as they stand in `text`.
    written_name: &'a str,
    arguments: Option<&'a str>,
    pub(super) meta: Meta<'a>,
    /// The arguments that count in place of those written, for a call that came in `call_tool`.
    unwrapped: Option<&'a str>,
}

impl<'a> CallRequest<'a> {
    fn read(message: &Message<'a>, id: &'a str) -> Result<Self, Failure> {
        let nameless =
            || Failure::new(rpc::INVALID_PARAMS, "tools/call needs the tool's `name` as a string");
        let [name, arguments, meta] =
            scan::pick(message.params.unwrap_or_default(), ["name", "arguments", "_meta"])
                .map_err(|cause| match cause {
                    Unreadable::Ambiguous(name) => Failure::ambiguous(rpc::INVALID_PARAMS, name),
                    Unreadable::Malformed => nameless(),
                })?;
        let written_name = name.ok_or_else(nameless)?;
        let name = scan::string(written_name).ok_or_else(nameless)?;
        Ok(Self {
            text: message.text,
            id,
            name,
            written_name,
            arguments,
            meta: Meta(meta),
            unwrapped: None,
        })
    }

    /// This request as a call to another tool. `name` and `arguments` are JSON text.
    pub(super) fn unwrapped(&self, name: &'a str, arguments: &'a str) -> Self {
        Self { name: scan::string(name).unwrap_or_default(), unwrapped: Some(arguments), ..*self }
    }

    /// Answers in the server's place.
    pub(super) fn answer(&self, text: &str) -> Delivery {
        let result = format!(r#"{{"content":[{{"type":"text","text":{}}}]}}"#, scan::quote(text));
        Delivery::new(Side::Client, rpc::response(self.id, "result", &self.completed(result)))
    }

    /// In search mode a tool's name is an argument, so a wrong one is for the model to mend.
    pub(super) fn not_found(&self) -> Delivery {
        let message = "must be the name of a tool; find_tools gives the names";
        let (path, pointer) = ("$.name".to_owned(), "/name".to_owned());
        let error = CallError { path, pointer, ..CallError::new("tool", message) };
        // The name that the model made up may be of any length.
        let outer = Self { name: scan::string(self.written_name).unwrap_or_default(), ..*self };
        outer.refuse(Refusal::of(vec![error]))
    }

    pub(super) fn refuse_headers(
        &self,
        toolset: &Toolset,
        arrival: Arrival<'_>,
    ) -> Option<Delivery> {
        let message = self.header_mismatch(toolset, arrival.headers?)?;
        Some(self.fail(&Failure::new(rpc::HEADER_MISMATCH, message), "x-mcp-header").bad_request())
    }

    pub(super) fn refuse(&self, refusal: Refusal) -> Delivery {
        let answer = rpc::response(self.id, "result", &self.completed(refusal.result));
        Delivery::new(Side::Client, answer).refusing(&self.name, refusal.errors)
    }

    /// The protocol's answer for a tool that the server does not list.
    pub(super) fn unknown(&self) -> Delivery {
        let name: String = self.name.chars().take(MAX_QUOTED_NAME).collect();
        self.fail(&Failure::new(rpc::INVALID_PARAMS, format!("Unknown tool: {name}")), "tool")
    }

    pub(super) fn arguments(&self) -> &'a str {
        self.unwrapped.or(self.arguments).filter(|&arguments| arguments != "null").unwrap_or("{}")
    }

    fn has_nothing_to_add(&self, call: &Call<'_>) -> bool {
        matches!(call.arguments, Cow::Borrowed(_))
            && self.unwrapped.is_none()
            && call.name == self.name
            && self.arguments != Some("null")
            && call.headers.is_empty()
            && call.repairs.is_empty()
    }

    fn forward(&self, call: Call<'_>) -> Delivery {
        let name = scan::quote(&call.name);
        let edits = match self.arguments {
            Some(written) => vec![(self.written_name, name.into()), (written, call.arguments)],
            None if call.arguments == "{}" => vec![(self.written_name, name.into())],
            None => {
                let both = format!(r#"{name},"arguments":{}"#, call.arguments);
                vec![(self.written_name, both.into())]
            }
        };
        let mut headers = self.meta.routing_headers(rpc::CALL, Some(&call.name));
        headers.extend(call.headers);
        let message = scan::splice(self.text, edits);
        Delivery { headers, repairs: call.repairs, ..Delivery::new(Side::Server, message) }
    }

    /// Older revisions have no such headers. `Mcp-Name` is checked here because the server will
    /// see only the one that replaces it.
    fn header_mismatch(&self, toolset: &Toolset, sent: &[(String, String)]) -> Option<String> {
        if !self.meta.names_revision() {
            return None;
        }
        for (header, expected) in [("Mcp-Method", rpc::CALL), ("Mcp-Name", &self.name)] {
            let mut values = sent.iter().filter(|(name, _)| name.eq_ignore_ascii_case(header));
            let value = values.next().and_then(|(_, value)| headers::decode(value));
            if value.as_deref() != Some(expected) || values.next().is_some() {
                return Some(format!("the header {header} must be sent once, and match the body"));
            }
        }
        toolset.check_headers(&self.name, self.arguments(), sent).err().map(|it| it.message)
    }

    /// Since 2026-07-28 a result says that it is complete.
    fn completed(&self, result: String) -> String {
        match result.strip_suffix('}') {
            Some(open)
                if self.meta.names_revision() && scan::member(&result, "resultType").is_none() =>
            {
                format!(r#"{open},"resultType":"complete"}}"#)
            }
            _ => result,
        }
    }

    fn fail(&self, failure: &Failure, keyword: &str) -> Delivery {
        let message = failure.message.clone();
        let error = CallError::new(keyword, message);
        Delivery::failure(self.id, failure).refusing(&self.name, vec![error])
    }
}
