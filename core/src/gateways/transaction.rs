//! One request that the gateway reads, and its reply.

use std::sync::Arc;

use super::headers::Headers;
use super::http::{self, Request, Response};
use super::mcp::{self, McpRequest};
use super::model::{self, ModelRequest};
use super::report::Report;
use super::{Shared, tenants};

/// Give it the request's body, and follow its steps. If the request is forwarded, give it the reply:
/// [`Self::take_reply_head`], [`Self::push_reply`] and [`Self::end_reply`].
pub struct Transaction {
    context: Context,
    protocol: Protocol,
    state: State,
}

/// What both protocols work with.
pub(super) struct Context {
    pub(super) shared: Arc<Shared>,
    /// As the client sent them.
    pub(super) headers: Headers,
    pub(super) report: Report,
}

#[derive(Clone, Copy)]
pub(super) enum Protocol {
    Mcp,
    Model,
}

enum State {
    /// Nothing is expected of the reply.
    Idle,
    Mcp(Box<McpRequest>),
    Model(Box<ModelRequest>),
}

/// What to do with a request.
#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    /// Send it on, with `Accept-Encoding: identity`.
    Forward(Changes),
    /// Hold it, send this, and give the whole response to [`Transaction::take_list`].
    Ask(Request),
    /// Do not send it on; the client gets this.
    Answer(Response),
}

/// How a request differs from the one that the client sent.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Each replaces all of its name.
    pub headers: Vec<(String, String)>,
    /// `None` for the client's own.
    pub body: Option<String>,
}

/// What to do with a reply's body. Its length changes, unless it passes.
#[derive(Debug, PartialEq, Eq)]
pub enum Handling {
    /// Send it on as it is.
    Pass,
    /// Push it, and send on what comes out.
    Stream,
    /// The same, but hold the headers if you can: the ending may give another status.
    Whole,
    /// Drop it; the client gets this.
    Replace(Response),
}

/// What is left when a reply has ended.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Ending {
    /// The last of the body for the client.
    pub rest: String,
    /// In place of the upstream's, for a reply that was held whole.
    pub status: Option<u16>,
    /// Send this, and give its reply as you did the first. It continues the client's.
    pub retry: Option<Request>,
}

impl Context {
    pub(super) fn max_body(&self) -> usize {
        self.shared.config.options.limits.input_bytes
    }

    pub(super) fn request(&self, headers: &[(String, String)], body: String) -> Request {
        let mut all = self.headers.clone();
        all.retain(|name| !matches!(name, b"content-length" | b"transfer-encoding" | b"expect"));
        all.set("accept-encoding", "identity");
        headers.iter().for_each(|(name, value)| all.set(name, value));
        Request { headers: self.shared.config.addressed(all), body }
    }

    /// What the client gets in place of a redirect that would lead it past the gateway.
    pub(super) fn redirect_to_gateway(&self, status: u16, headers: &Headers) -> Option<Response> {
        if !(300..400).contains(&status) {
            return None;
        }
        let location = self.shared.config.location_at_gateway(headers)?;
        let mut headers = headers.clone();
        headers.retain(|name| !name.starts_with(b"content-"));
        headers.set("location", &location);
        Some(Response { status, headers, body: Vec::new() })
    }
}

impl Transaction {
    pub(super) fn new(shared: Arc<Shared>, protocol: Protocol, headers: Headers) -> Self {
        let context = Context { shared, headers, report: Report::default() };
        Self { context, protocol, state: State::Idle }
    }

    /// A longer request is refused, so stop reading once you have more than this.
    pub fn max_body(&self) -> usize {
        self.context.max_body()
    }

    /// Takes the request's body. `route` tells upstreams apart where the headers do not. `now_ms` is
    /// on one clock for the whole gateway.
    pub fn take_request(&mut self, body: &[u8], route: &[u8], now_ms: u64) -> Step {
        let most = self.max_body();
        if body.len() > most {
            let cause = format!("the request has more than {most} bytes; see `limits.inputBytes`");
            return Step::Answer(self.refuse(413, &cause));
        }
        let Ok(text) = str::from_utf8(body) else {
            return Step::Answer(self.refuse(400, "the request is not UTF-8"));
        };
        let context = &mut self.context;
        let tenant = tenants::key(&context.headers, route, &context.shared.config.ignore_headers);
        match self.protocol {
            Protocol::Mcp => {
                let (request, step) = McpRequest::start(context, tenant, text, now_ms);
                self.state = State::Mcp(request);
                step
            }
            Protocol::Model => match ModelRequest::start(context, &tenant, text) {
                Ok(Some(request)) => {
                    let changes = Changes { body: Some(request.body()), ..Changes::default() };
                    self.state = State::Model(request.into());
                    Step::Forward(changes)
                }
                Ok(None) => Step::Forward(Changes::default()),
                Err(error) => Step::Answer(self.refuse(400, &error.to_string())),
            },
        }
    }

    /// Takes the response to a [`Step::Ask`]. If there was none, give [`Self::fail`]'s.
    pub fn take_list(&mut self, response: &Response) -> Step {
        match &mut self.state {
            State::Mcp(request) => request.take_list(&mut self.context, response),
            _ => Step::Answer(self.fail(500, "no list was asked for")),
        }
    }

    /// Whether `body`, the start of the response to a [`Step::Ask`], has the answer already. A server
    /// need not end its stream after that.
    pub fn has_list(&self, body: &[u8]) -> bool {
        matches!(&self.state, State::Mcp(request) if request.has_list(body))
    }

    /// The whole request for a [`Step::Forward`], for a host that sends it itself.
    pub fn request(&self, headers: &[(String, String)], body: String) -> Request {
        self.context.request(headers, body)
    }

    /// Takes the start of the reply. For that of a retry, the answer is always [`Handling::Stream`].
    pub fn take_reply_head(&mut self, status: u16, headers: &Headers) -> Handling {
        let is_json = http::has_type(headers, "json");
        let handling = match &mut self.state {
            State::Model(request) if request.is_retry() => {
                request.take_retry_head(status, headers);
                return Handling::Stream;
            }
            _ if !http::is_success(status) => {
                let redirect = self.context.redirect_to_gateway(status, headers);
                return redirect.map_or(Handling::Pass, Handling::Replace);
            }
            State::Model(request) => request.take_head(is_json),
            State::Mcp(request)
                if request.awaits_answer()
                    && (is_json || http::has_type(headers, "text/event-stream")) =>
            {
                Handling::Stream
            }
            _ => return Handling::Pass,
        };
        if http::is_compressed(headers) {
            return Handling::Replace(self.fail(502, COMPRESSED_REPLY));
        }
        handling
    }

    /// Takes the next bytes of the reply, cut anywhere, and gives what the client can have now.
    pub fn push_reply(&mut self, bytes: &[u8]) -> String {
        match &mut self.state {
            State::Mcp(request) => request.push(&mut self.context, bytes),
            State::Model(request) => request.push(bytes),
            State::Idle => String::new(),
        }
    }

    /// Says that the reply has ended.
    pub fn end_reply(&mut self) -> Ending {
        match &mut self.state {
            State::Mcp(it) => Ending { rest: it.end(&mut self.context), ..Ending::default() },
            State::Model(request) => request.end(&mut self.context),
            State::Idle => Ending::default(),
        }
    }

    /// Pushes the last `bytes` and ends the reply. The ending begins with what they gave. `None`
    /// means that they go on as they are, and that nothing follows.
    pub fn end_reply_with(&mut self, bytes: &[u8]) -> Option<Ending> {
        if let State::Mcp(request) = &mut self.state
            && let Some(document) = request.as_whole_document(&self.context, bytes)
        {
            let rest = request.fit_document(&mut self.context, document)?;
            return Some(Ending { rest, ..Ending::default() });
        }
        let passed = self.push_reply(bytes);
        let mut ending = self.end_reply();
        ending.rest = if passed.is_empty() { ending.rest } else { passed + &ending.rest };
        (ending.retry.is_some() || ending.rest.as_bytes() != bytes).then_some(ending)
    }

    /// An error for the client, in its protocol's form. It is also reported.
    pub fn fail(&mut self, status: u16, cause: &str) -> Response {
        self.context.report.warnings.push(cause.to_owned());
        let body = match (&self.state, self.protocol) {
            (State::Mcp(request), _) => mcp::error(&request.id, status, cause),
            (_, Protocol::Mcp) => mcp::error("null", status, cause),
            (_, Protocol::Model) => model::error(status, cause),
        };
        Response::json(status, body)
    }

    /// As [`Self::fail`], for a request that cannot be checked. It counts as a refused call.
    pub fn refuse(&mut self, status: u16, cause: &str) -> Response {
        self.context.report.calls_refused += 1;
        self.fail(status, cause)
    }

    /// What has happened since this was last called.
    pub fn take_report(&mut self) -> Report {
        std::mem::take(&mut self.context.report)
    }
}

pub(super) const COMPRESSED_REPLY: &str =
    "the upstream compressed its reply, though it was asked not to, so it cannot be checked";
