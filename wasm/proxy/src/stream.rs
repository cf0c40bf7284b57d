//! One HTTP request and its response, as Envoy's callbacks bring them.

use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::Action;
use toolshape::gateway::{
    Changes, Ending, Handling, Opening, Request, Response, Step, Transaction,
};

use crate::plugin::Plugin;

/// As long as a model's client waits by default.
const TIMEOUT_MS: u32 = 600_000;

pub(crate) struct Stream {
    plugin: Rc<Plugin>,
    /// Absent while the request passes as it is.
    reading: Option<Reading>,
}

/// A request that the gateway reads.
struct Reading {
    plugin: Rc<Plugin>,
    transaction: Box<Transaction>,
    phase: Phase,
    cluster: String,
    /// How much of the request's body Envoy holds.
    buffered: usize,
}

enum Phase {
    Request,
    /// The filter's own request for the list is under way.
    Listing,
    /// The filter has sent the call itself, because its headers had already gone.
    Calling,
    Forwarded,
    /// With `is_held`, Envoy keeps the reply's headers and body until it has ended.
    Reply {
        is_held: bool,
    },
    /// A model is being asked again, and `rest` waits for its reply.
    Retrying {
        is_held: bool,
        rest: String,
    },
    Done,
}

impl Stream {
    pub(crate) fn new(plugin: Rc<Plugin>) -> Self {
        Self { plugin, reading: None }
    }

    fn with(&mut self, callback: impl FnOnce(&mut Reading) -> Action) -> Action {
        let Some(reading) = &mut self.reading else { return Action::Continue };
        let action = callback(reading);
        self.plugin.publish(&reading.transaction.take_report());
        action
    }
}

impl HttpContext for Stream {
    fn on_http_request_headers(&mut self, _: usize, is_end: bool) -> Action {
        let transaction = match self.plugin.gateway.open(Host.get_http_request_headers_bytes()) {
            Opening::Pass(_) => return Action::Continue,
            Opening::Answer(response) => return Host.answer(&response),
            Opening::Read(transaction) => transaction,
        };
        let routed = Host.get_property(vec!["xds", "cluster_name"]).unwrap_or_default();
        let cluster =
            String::from_utf8(routed).unwrap_or_else(|it| it.as_bytes().escape_ascii().to_string());
        let plugin = Rc::clone(&self.plugin);
        self.reading =
            Some(Reading { plugin, transaction, phase: Phase::Request, cluster, buffered: 0 });
        Host.set_http_request_header("accept-encoding", Some("identity"));
        if is_end {
            self.with(|it| it.take_request_body(0, true))
        } else if self.plugin.options.hold_headers {
            Action::Pause
        } else {
            Host.remove_http_request_header("content-length");
            Action::Continue
        }
    }

    fn on_http_request_body(&mut self, size: usize, is_end: bool) -> Action {
        self.with(|it| it.take_request_body(size, is_end))
    }

    /// They would release a body whose end was never announced.
    fn on_http_request_trailers(&mut self, _: usize) -> Action {
        self.with(|it| it.fail(400, "a request with trailers cannot be checked"))
    }

    fn on_http_response_headers(&mut self, _: usize, is_end: bool) -> Action {
        self.with(|it| it.take_reply_head(is_end))
    }

    fn on_http_response_body(&mut self, size: usize, is_end: bool) -> Action {
        self.with(|it| it.take_reply_body(size, is_end))
    }

    fn on_http_response_trailers(&mut self, _: usize) -> Action {
        self.with(Reading::take_reply_trailers)
    }
}

impl Context for Stream {
    fn on_http_call_response(&mut self, _: u32, header_count: usize, size: usize, _: usize) {
        self.with(|it| {
            let response = if header_count == 0 { it.no_response() } else { Host.response(size) };
            it.take_own_response(response)
        });
    }
}

impl Reading {
    fn take_request_body(&mut self, size: usize, is_end: bool) -> Action {
        let is_complete = is_end || size > self.transaction.max_body();
        if !matches!(self.phase, Phase::Request) || !is_complete {
            return Action::Pause;
        }
        self.buffered = size;
        let body = (size > 0).then(|| Host.get_http_request_body(0, size)).flatten();
        let now = Host.get_current_time().duration_since(UNIX_EPOCH).unwrap_or_default();
        let (body, now_ms) = (body.unwrap_or_default(), now.as_millis() as u64);
        let step = self.transaction.take_request(&body, &self.cluster, now_ms);
        self.follow(step)
    }

    fn follow(&mut self, step: Step) -> Action {
        let holds_headers = self.plugin.options.hold_headers;
        match step {
            Step::Answer(response) => self.answer(&response),
            Step::Ask(request) => self.send(&request, Phase::Listing),
            Step::Forward(Changes { headers, body: Some(body) })
                if !holds_headers && !headers.is_empty() =>
            {
                self.send(&self.transaction.request(&headers, body), Phase::Calling)
            }
            Step::Forward(Changes { headers, body }) => {
                for (name, value) in &headers {
                    Host.set_http_request_header(name, Some(value));
                }
                if let Some(body) = body {
                    Host.set_http_request_body(0, self.buffered, body.as_bytes());
                    if holds_headers {
                        Host.set_http_request_header(
                            "content-length",
                            Some(&body.len().to_string()),
                        );
                    }
                }
                self.phase = Phase::Forwarded;
                Action::Continue
            }
        }
    }

    /// Sends a request of the filter's own, whose response will find the stream in `phase`.
    fn send(&mut self, request: &Request, phase: Phase) -> Action {
        let options = &self.plugin.options;
        let is_replaced =
            |name: &str| options.headers.keys().any(|it| it.eq_ignore_ascii_case(name));
        let kept = request.headers.iter().filter(|it| !is_replaced(&it.0));
        let kept = Vec::from_iter(kept.map(|(name, value)| (name, String::from_utf8_lossy(value))));
        let headers = (kept.iter().map(|(name, value)| (name.as_str(), &**value)))
            .chain(options.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let cluster = options.cluster.as_ref().unwrap_or(&self.cluster);
        let timeout = Duration::from_millis(options.timeout_ms.unwrap_or(TIMEOUT_MS).into());
        let body = Some(request.body.as_bytes());
        if Host.dispatch_http_call(cluster, headers.collect(), body, vec![], timeout).is_err() {
            let cause =
                format!("no request can be sent to the cluster {cluster:?}; see `envoy.cluster`");
            return self.fail(502, &cause);
        }
        self.phase = phase;
        Action::Pause
    }

    fn no_response(&mut self) -> Response {
        self.transaction.fail(502, "the upstream did not answer the gateway's own request")
    }

    fn take_own_response(&mut self, mut response: Response) -> Action {
        match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Listing => {
                let step = self.transaction.take_list(&response);
                if self.follow(step) == Action::Continue {
                    Host.resume_http_request();
                }
            }
            Phase::Calling => {
                match self.transaction.take_reply_head(response.status, &response.headers) {
                    Handling::Pass => {}
                    Handling::Replace(failure) => response = failure,
                    Handling::Stream | Handling::Whole => {
                        response.body = self.finish(String::new(), &response.body).rest.into();
                    }
                }
                Host.answer(&response);
            }
            Phase::Retrying { is_held, rest } => {
                self.transaction.take_reply_head(response.status, &response.headers);
                let ending = self.finish(rest, &response.body);
                if self.end_reply(ending, 0, is_held) == Action::Continue {
                    Host.resume_http_response();
                }
            }
            phase => self.phase = phase,
        }
        Action::Pause
    }

    fn take_reply_head(&mut self, is_end: bool) -> Action {
        // Anything else is a local answer, or came before the upstream had the body.
        let is_awaited = matches!(self.phase, Phase::Forwarded) && !is_end;
        self.phase = Phase::Done;
        if !is_awaited {
            return Action::Continue;
        }
        let headers = Host.get_http_response_headers_bytes();
        let is_held = match self.transaction.take_reply_head(status_in(&headers), &headers) {
            Handling::Pass => return Action::Continue,
            Handling::Replace(response) => return self.answer(&response),
            Handling::Stream => false,
            Handling::Whole => self.plugin.options.hold_headers,
        };
        Host.remove_http_response_header("content-length");
        self.phase = Phase::Reply { is_held };
        if is_held { Action::Pause } else { Action::Continue }
    }

    fn take_reply_body(&mut self, size: usize, is_end: bool) -> Action {
        let Phase::Reply { is_held } = self.phase else { return Action::Continue };
        if is_held && !is_end {
            return Action::Pause;
        }
        let bytes = (size > 0).then(|| Host.get_http_response_body(0, size)).flatten();
        let bytes = bytes.unwrap_or_default();
        let ending = match is_end {
            true => self.finish(String::new(), &bytes),
            false => Ending { rest: self.transaction.push_reply(&bytes), ..Ending::default() },
        };
        if ending.retry.is_none() && ending.rest.as_bytes() == bytes {
            return Action::Continue;
        }
        self.end_reply(ending, size, is_held)
    }

    /// The ending of a reply whose last bytes these are, with `earlier` before its rest.
    fn finish(&mut self, earlier: String, bytes: &[u8]) -> Ending {
        let passed = earlier + &self.transaction.push_reply(bytes);
        let ending = self.transaction.end_reply();
        if passed.is_empty() { ending } else { Ending { rest: passed + &ending.rest, ..ending } }
    }

    /// Puts the ending in place of the `buffered` bytes that Envoy holds, or starts its retry.
    fn end_reply(&mut self, ending: Ending, buffered: usize, is_held: bool) -> Action {
        let Ending { rest, status, retry } = ending;
        if let Some(request) = retry {
            Host.set_http_response_body(0, buffered, &[]);
            return self.send(&request, Phase::Retrying { is_held, rest });
        }
        if let Some(status) = status.filter(|_| is_held) {
            Host.set_http_response_header(":status", Some(&status.to_string()));
        }
        Host.set_http_response_body(0, buffered, rest.as_bytes());
        Action::Continue
    }

    /// Nothing can be added to the body now, so a reply that is not all out is broken off.
    fn take_reply_trailers(&mut self) -> Action {
        match self.phase {
            Phase::Reply { is_held }
                if is_held || self.transaction.end_reply() != Ending::default() =>
            {
                self.fail(502, "a reply with trailers cannot be fitted")
            }
            _ => Action::Continue,
        }
    }

    fn fail(&mut self, status: u16, cause: &str) -> Action {
        let response = self.transaction.fail(status, cause);
        self.answer(&response)
    }

    fn answer(&mut self, response: &Response) -> Action {
        self.phase = Phase::Done;
        Host.answer(response)
    }
}

/// The host's functions, which act on the stream whose callback is running.
struct Host;

impl Context for Host {}

impl HttpContext for Host {}

impl Host {
    /// The response to a request of the filter's own.
    fn response(&self, size: usize) -> Response {
        let headers = self.get_http_call_response_headers_bytes();
        let body = self.get_http_call_response_body(0, size).unwrap_or_default();
        Response { status: status_in(&headers), headers, body }
    }

    /// Once a response has begun, Envoy resets the stream instead.
    fn answer(&self, response: &Response) -> Action {
        let is_envoys = |name: &str| {
            matches!(name, ":status" | "content-length" | "transfer-encoding" | "connection")
        };
        let headers = response.headers.iter().filter(|it| !is_envoys(&it.0));
        let headers =
            headers.filter_map(|(name, value)| Some((&**name, str::from_utf8(value).ok()?)));
        self.send_http_response(response.status.into(), headers.collect(), Some(&response.body));
        Action::Pause
    }
}

fn status_in(headers: &[(String, Vec<u8>)]) -> u16 {
    let status = headers.iter().find(|it| it.0 == ":status");
    status.and_then(|it| str::from_utf8(&it.1).ok()?.parse().ok()).unwrap_or(502)
}
