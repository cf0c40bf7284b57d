//! One POST to an MCP server, through a filter of its own.

use std::sync::atomic::Ordering;

use super::http::{self, Response};
use super::one_tool;
use super::transaction::{COMPRESSED_REPLY, Changes, Context, Step};
use crate::mcp::scan::{self, quote};
use crate::mcp::{Arrival, Delivery, Filter, Outcome, Side};
use crate::vendors::frames::{self, Frames, Framing};

/// How old a list may be that a call is repaired by. Only a new one refuses a call.
const MAX_AGE_FOR_REPAIR_MS: u64 = 1000;

/// Those of a failed list that tell the client what to do about it.
const RELAYED_HEADERS: [&str; 3] = ["www-authenticate", "retry-after", "location"];

pub(super) struct McpRequest {
    filter: Filter,
    tenant: String,
    /// As JSON text: the client's, and that of the filter's own request that is under way.
    id: String,
    own_id: String,
    /// The status and the headers to relay, if the server refused that request.
    refused_list: Option<Response>,
    /// The called tool, while it may be the only one that needs fitting.
    only_tool: Option<String>,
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
        tenant: String,
        text: &str,
        now_ms: u64,
    ) -> (Self, Step) {
        let routing = context.headers.iter().filter(|it| it.0.starts_with("mcp-"));
        let routing = routing.map(|it| (it.0.clone(), http::text(&it.1).into()));
        let routing = Vec::from_iter(routing);
        let judge = |max_age| {
            let mut filter = context.shared.tenants.filter_for(&tenant);
            let arrival = Arrival {
                headers: Some(&routing),
                now_ms: Some(now_ms),
                max_list_age_ms: Some(max_age),
                ..Arrival::default()
            };
            (filter.client_sent(text, arrival), filter)
        };
        // The server tells at most one instance that its tools have changed.
        let ttl = context.shared.config.list_ttl_ms;
        let first = judge(ttl);
        let (outcome, filter) = match first.0.as_ref().and_then(|it| it.deliveries.first()) {
            Some(it) if it.refusal.is_some() => judge(0),
            Some(it) if !it.repairs.is_empty() => judge(ttl.min(MAX_AGE_FOR_REPAIR_MS)),
            _ => first,
        };
        let mut request = Self {
            filter,
            tenant,
            id: scan::member(text, "id").unwrap_or("null").to_owned(),
            own_id: String::new(),
            refused_list: None,
            only_tool: None,
            is_list: false,
            frames: Frames::default(),
            has_overflowed: false,
        };
        let step = match outcome {
            Some(outcome) => request.carry_out(context, outcome),
            None => request.forward(context, Changes::default(), false),
        };
        if matches!(step, Step::Ask(_))
            && context.shared.may_end_soon.swap(false, Ordering::Relaxed)
        {
            request.only_tool = one_tool::called_in(text);
        }
        (request, step)
    }

    fn carry_out(&mut self, context: &mut Context, outcome: Outcome) -> Step {
        context.report.note(&outcome.findings);
        let Some(mut delivery) = outcome.deliveries.into_iter().next() else {
            let cause = "the body must be a JSON-RPC message, and a tools/call must have an id";
            return Step::Answer(Response::json(400, error("null", 400, cause)));
        };
        if delivery.to == Side::Client {
            return self.answer(context, delivery);
        }
        delivery.headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        if !delivery.is_own_request {
            let Delivery { mut headers, message, repairs, .. } = delivery;
            headers.retain(|(name, value)| !http::has_only(&context.headers, name, value));
            let changes = Changes { headers, body: Some(message) };
            return self.forward(context, changes, !repairs.is_empty());
        }
        context.report.lists_fetched += 1;
        self.own_id = scan::member(&delivery.message, "id").unwrap_or_default().to_owned();
        let mut request = context.request(&delivery.headers, delivery.message);
        request.headers.retain(|(name, _)| {
            !matches!(&**name, "mcp-name" | "idempotency-key") && !name.starts_with("mcp-param-")
        });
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
        context.report.calls_refused += usize::from(is_refusal);
        let mut response = Response::json(delivery.status.unwrap_or(200), delivery.message);
        // A client that was refused the list must still learn to sign in, or to start a session.
        let matters = |it: &Response| !is_refusal || matches!(it.status, 401 | 403 | 404);
        if let Some(refused) = self.refused_list.take().filter(matters) {
            response.status = refused.status;
            response.headers.extend(refused.headers);
        }
        Step::Answer(response)
    }

    pub(super) fn take_list(&mut self, context: &mut Context, response: &Response) -> Step {
        let Response { status, ref headers, ref body } = *response;
        let is_success = http::is_success(status);
        self.refused_list = (!is_success).then(|| {
            let relayed = headers.iter().filter(|it| RELAYED_HEADERS.contains(&&*it.0));
            let relayed =
                Response { status, headers: relayed.cloned().collect(), body: Vec::new() };
            context.redirect_to_gateway(status, &relayed.headers).unwrap_or(relayed)
        });
        let mut cause = format!("the server answered tools/list with HTTP {status} and no result");
        let mut messages = Vec::new();
        if http::is_compressed(headers) {
            cause = COMPRESSED_REPLY.to_owned();
        } else if body.len() > context.max_body() {
            cause = too_long(context);
        } else {
            messages = messages_in(body);
        }
        let last = messages.last().filter(|it| it.contains(r#""error""#));
        if let Some(fault) = last.and_then(|it| scan::member(it, "error")) {
            // A transport's error has no id.
            messages.push(format!(r#"{{"jsonrpc":"2.0","id":{},"error":{fault}}}"#, self.own_id));
        }
        messages.push(error(&self.own_id, 502, &cause));
        let (only_tool, options) = (self.only_tool.take(), &context.shared.config.options);
        for message in
            messages.iter().filter(|it| is_success || scan::member(it, "error").is_some())
        {
            let short =
                only_tool.as_ref().and_then(|name| one_tool::list_of(name, message, options));
            let outcome =
                self.filter.server_sent(short.as_ref().unwrap_or(message)).unwrap_or_default();
            // Only the awaited response lets the held request move.
            if outcome.deliveries.iter().any(|it| it.ticket.is_some()) {
                if short.is_none() && scan::member(message, "result").is_some() {
                    context.shared.tenants.keep(&self.tenant, &self.filter);
                }
                return self.carry_out(context, outcome);
            }
        }
        Step::Answer(Response::json(502, error(&self.id, 502, &cause)))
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
        let fitted = self.fit(context, rest.trim_start_matches('\u{feff}'));
        fitted.and_then(|mut messages| messages.pop()).unwrap_or(rest)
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

fn too_long(context: &Context) -> String {
    let most = context.max_body();
    format!("the server answered with more than {most} bytes; see `limits.inputBytes`")
}

fn tools_in(response: &str) -> Option<usize> {
    scan::items(scan::member(scan::member(response, "result")?, "tools")?).map(|it| it.len())
}

fn messages_in(body: &[u8]) -> Vec<String> {
    let mut frames = Frames::default();
    let mut events = frames.push(body);
    if frames.framing == Some(Framing::Document) {
        return vec![frames.rest().trim_start_matches('\u{feff}').to_owned()];
    }
    events.push(frames.rest());
    events.iter().map(|event| frames::data(event)).filter(|data| !data.is_empty()).collect()
}
