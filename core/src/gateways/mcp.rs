//! One POST to an MCP server, through a filter of its own.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use super::headers::Headers;
use super::http::{self, Response};
use super::one_tool;
use super::transaction::{COMPRESSED_REPLY, Changes, Context, Step};
use crate::mcp::rpc::{self, Message};
use crate::mcp::scan::{self, quote};
use crate::mcp::{Arrival, Delivery, Filter, Outcome, Side};
use crate::vendors::frames::{self, Frames, Framing};

/// How old a list may be that a call is repaired by. Only a new one refuses a call.
const MAX_AGE_FOR_REPAIR_MS: u64 = 1000;

/// Those of a failed list that tell the client what to do about it.
const RELAYED_HEADERS: [&[u8]; 3] = [b"www-authenticate", b"retry-after", b"location"];

pub(super) struct McpRequest {
    filter: Filter,
    tenant: Vec<u8>,
    /// As JSON text: the client's, and that of the filter's own request that is under way.
    pub(super) id: String,
    own_id: String,
    /// The status and the headers to relay, if the server refused that request.
    refused_list: Option<Response>,
    /// The called tool, while it may be the only one that needs fitting.
    only_tool: Option<String>,
    /// Whether it is a call, or cannot be read and so might have been one.
    may_be_call: bool,
    is_list: bool,
    frames: Frames,
    has_overflowed: bool,
}

/// A JSON-RPC error, whose code says whether the request or the gateway's side is at fault.
pub(super) fn error(id: &str, status: u16, cause: &str) -> String {
    let (code, message) = (if status < 500 { -32600 } else { -32603 }, quote(cause));
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":{message}}}}}"#)
}

impl McpRequest {
    pub(super) fn start(
        context: &mut Context,
        tenant: Vec<u8>,
        text: &str,
        now_ms: u64,
    ) -> (Box<Self>, Step) {
        let read = Message::read(text);
        let message = read.as_ref().ok();
        let call = message.filter(|it| it.method.as_deref() == Some(rpc::CALL));
        let mut request = Box::new(Self {
            filter: context.shared.tenants.filter_for(&tenant),
            tenant,
            id: message.and_then(|it| it.id).unwrap_or("null").to_owned(),
            own_id: String::new(),
            refused_list: None,
            only_tool: None,
            may_be_call: call.is_some() || message.is_none(),
            is_list: false,
            frames: Frames::default(),
            has_overflowed: false,
        });
        let routing = context.headers.iter().filter(|it| repeats_the_call(it.0));
        let routing =
            Vec::from_iter(routing.map(|it| (http::text(it.0).into(), http::text(it.1).into())));
        let arrival = |max_age| Arrival {
            headers: Some(&routing),
            now_ms: Some(now_ms),
            max_list_age_ms: Some(max_age),
            ..Arrival::default()
        };
        // The server tells at most one instance that its tools have changed.
        let ttl = context.shared.config.list_ttl_ms;
        let mut outcome = request.filter.client_sent_read(text, &read, arrival(ttl));
        let stricter_age = match outcome.as_ref().and_then(|it| it.deliveries.first()) {
            Some(it) if it.refusal.is_some() => Some(0),
            Some(it) if !it.repairs.is_empty() => Some(ttl.min(MAX_AGE_FOR_REPAIR_MS)),
            _ => None,
        };
        if let Some(max_age) = stricter_age {
            request.filter = request.filter.fork();
            outcome = request.filter.client_sent_read(text, &read, arrival(max_age));
        }
        let step = match outcome {
            Some(outcome) => request.carry_out(context, outcome),
            None => request.forward(context, Changes::default(), false),
        };
        if matches!(step, Step::Ask(_))
            && context.shared.may_end_soon.swap(false, Ordering::Relaxed)
        {
            request.only_tool = call.and_then(|it| scan::string(it.param("name")?)).map(Into::into);
        }
        (request, step)
    }

    fn carry_out(&mut self, context: &mut Context, outcome: Outcome) -> Step {
        context.report.note(&outcome.findings);
        let Some(mut delivery) = outcome.deliveries.into_iter().next() else {
            let cause = "the body must be a JSON-RPC message, and a tools/call must have an id";
            context.report.calls_refused += 1;
            return Step::Answer(Response::json(400, error("null", 400, cause)));
        };
        if delivery.to == Side::Client {
            return self.answer(context, delivery);
        }
        delivery.headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        if !delivery.is_own_request {
            let Delivery { mut headers, message, repairs, .. } = delivery;
            headers.retain(|(name, value)| !context.headers.values(name).eq([value.as_bytes()]));
            let changes = Changes { headers, body: Some(message) };
            return self.forward(context, changes, !repairs.is_empty());
        }
        context.report.lists_fetched += 1;
        self.own_id = scan::member(&delivery.message, "id").unwrap_or_default().to_owned();
        let mut request = context.request(&[], delivery.message);
        request.headers.retain(|name| !repeats_the_call(name) && name != b"idempotency-key");
        delivery.headers.iter().for_each(|(name, value)| request.headers.set(name, value));
        Step::Ask(request)
    }

    fn forward(&mut self, context: &mut Context, changes: Changes, is_repaired: bool) -> Step {
        let is_call = self.filter.has_open_calls();
        self.is_list = !is_call && self.awaits_answer();
        context.report.calls_passed += usize::from(is_call && !is_repaired);
        context.report.calls_repaired += usize::from(is_repaired);
        Step::Forward(changes)
    }

    fn answer(&mut self, context: &mut Context, delivery: Delivery) -> Step {
        let is_refusal = delivery.refusal.is_some();
        // In search mode, the answer to a call may be its result.
        let has_failed = || scan::member(&delivery.message, "result").is_none();
        context.report.calls_refused +=
            usize::from(is_refusal || (self.may_be_call && has_failed()));
        let mut response = Response::json(delivery.status.unwrap_or(200), delivery.message);
        // A client that was refused the list must still learn to sign in, or to start a session.
        let matters = |it: &Response| !is_refusal || matches!(it.status, 401 | 403 | 404);
        if let Some(refused) = self.refused_list.take().filter(matters) {
            response.status = refused.status;
            refused.headers.iter().for_each(|(name, value)| response.headers.push(name, value));
        }
        Step::Answer(response)
    }

    pub(super) fn take_list(&mut self, context: &mut Context, response: &Response) -> Step {
        let Response { status, ref headers, ref body } = *response;
        let is_success = http::is_success(status);
        self.refused_list = (!is_success).then(|| {
            let relayed =
                Headers::from_iter(headers.iter().filter(|it| RELAYED_HEADERS.contains(&it.0)));
            let relayed = Response { status, headers: relayed, body: Vec::new() };
            context.redirect_to_gateway(status, &relayed.headers).unwrap_or(relayed)
        });
        let (messages, cause) = if http::is_compressed(headers) {
            (Vec::new(), Some(COMPRESSED_REPLY.to_owned()))
        } else if body.len() > context.max_body() {
            (Vec::new(), Some(too_long(context)))
        } else {
            (messages_in(body), None)
        };
        let only_tool = self.only_tool.take();
        for message in messages.iter().filter(|_| is_success) {
            let options = &context.shared.config.options;
            let short = only_tool
                .as_ref()
                .and_then(|it| one_tool::list_of(it, message, &mut self.filter, options));
            if let Some(outcome) = self.offer(short.as_deref().unwrap_or(message)) {
                if short.is_none() && scan::member(message, "result").is_some() {
                    context.shared.tenants.keep(&self.tenant, &self.filter);
                }
                return self.carry_out(context, outcome);
            }
        }
        let cause = cause.unwrap_or_else(|| {
            format!("the server answered tools/list with HTTP {status} and no result")
        });
        // It is no fault that a client must sign in or go elsewhere. A host that got no response has
        // reported why.
        if !(300..500).contains(&status) && context.report.warnings.is_empty() {
            context.report.warnings.push(cause.clone());
        }
        // A transport's error has no id.
        let fault = messages.last().and_then(|it| scan::member(it, "error"));
        let failure = match fault {
            Some(fault) => rpc::response(&self.own_id, "error", fault),
            None => error(&self.own_id, 502, &cause),
        };
        match self.offer(&failure) {
            Some(outcome) => self.carry_out(context, outcome),
            None => Step::Answer(Response::json(502, error(&self.id, 502, &cause))),
        }
    }

    /// What follows from `message`, if it is the response that the held request waits for.
    fn offer(&mut self, message: &str) -> Option<Outcome> {
        let outcome = self.filter.server_sent(message)?;
        outcome.deliveries.iter().any(|it| it.ticket.is_some()).then_some(outcome)
    }

    pub(super) fn has_list(&self, body: &[u8]) -> bool {
        let is_answer = |it: Message<'_>| {
            it.method.is_none() && it.id.and_then(scan::string) == scan::string(&self.own_id)
        };
        messages_in(body).iter().any(|it| Message::read(it).is_ok_and(is_answer))
    }

    pub(super) fn awaits_answer(&self) -> bool {
        self.filter.watches(Side::Server, None)
    }

    pub(super) fn push(&mut self, context: &mut Context, bytes: &[u8]) -> String {
        if self.has_overflowed {
            return String::new();
        }
        let events = self.frames.push(bytes);
        let mut passed: String = events.into_iter().map(|it| self.fit_event(context, it)).collect();
        if self.frames.len() > context.max_body() {
            let cause = too_long(context);
            let answer = error(&self.id, 502, &cause);
            context.report.warnings.push(cause);
            passed += &match std::mem::take(&mut self.frames).framing {
                Some(Framing::Events) => frames::with_data("", &answer),
                _ => answer,
            };
            self.has_overflowed = true;
        }
        passed
    }

    pub(super) fn end(&mut self, context: &mut Context) -> String {
        let rest = self.frames.rest();
        if self.frames.framing != Some(Framing::Document) {
            return self.fit_event(context, rest);
        }
        self.fit_document(context, rest.trim_start_matches('\u{feff}')).unwrap_or(rest)
    }

    /// `last_bytes` as text, if they are all of a reply in JSON, which then needs no buffer.
    pub(super) fn as_whole_document<'a>(
        &self,
        context: &Context,
        last_bytes: &'a [u8],
    ) -> Option<&'a str> {
        let is_untouched =
            self.frames.framing.is_none() && self.frames.len() == 0 && !self.has_overflowed;
        as_document(last_bytes).filter(|it| is_untouched && it.len() <= context.max_body())
    }

    pub(super) fn fit_document(&mut self, context: &mut Context, text: &str) -> Option<String> {
        self.fit(context, text)?.pop()
    }

    fn fit_event(&mut self, context: &mut Context, event: String) -> String {
        let data = frames::data(&event);
        let fitted = if data.is_empty() { None } else { self.fit(context, &data) };
        match fitted {
            Some(messages) => messages.iter().map(|it| frames::with_data(&event, it)).collect(),
            None => event,
        }
    }

    /// The messages that take the place of one from the server.
    fn fit(&mut self, context: &mut Context, message: &str) -> Option<Vec<String>> {
        let outcome = self.filter.server_sent(message)?;
        context.report.note(&outcome.findings);
        let messages = Vec::from_iter(outcome.deliveries.into_iter().map(|it| it.message));
        if self.is_list
            && let Some(count) = messages.iter().find_map(|it| tools_in(it))
        {
            context.report.tools_fitted += count;
            context.shared.tenants.keep(&self.tenant, &self.filter);
        }
        Some(messages)
    }
}

/// Whether this header says what the body says, for routers that do not read bodies.
fn repeats_the_call(name: &[u8]) -> bool {
    matches!(name, b"mcp-method" | b"mcp-name") || name.starts_with(b"mcp-param-")
}

fn too_long(context: &Context) -> String {
    let most = context.max_body();
    format!("the server answered with more than {most} bytes; see `limits.inputBytes`")
}

fn tools_in(response: &str) -> Option<usize> {
    scan::items(scan::member(scan::member(response, "result")?, "tools")?).map(|it| it.len())
}

/// `body` as text, if it plainly is one JSON object and no stream.
fn as_document(body: &[u8]) -> Option<&str> {
    body.starts_with(b"{").then(|| str::from_utf8(body).ok())?
}

fn messages_in(body: &[u8]) -> Vec<Cow<'_, str>> {
    if let Some(document) = as_document(body) {
        return vec![document.into()];
    }
    let mut frames = Frames::default();
    let mut events = frames.push(body);
    if frames.framing == Some(Framing::Document) {
        return vec![frames.rest().trim_start_matches('\u{feff}').to_owned().into()];
    }
    events.push(frames.rest());
    events
        .iter()
        .map(|event| frames::data(event))
        .filter(|data| !data.is_empty())
        .map(Cow::Owned)
        .collect()
}
