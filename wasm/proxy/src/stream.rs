//! One HTTP request and its response, as Envoy's callbacks bring them.

use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::{Action, MapType};
use toolshape::gateway::{
    Changes, Ending, Handling, Opening, Request, Response, Step, Transaction,
};

use crate::host::{Host, status_in};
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
    cluster: Vec<u8>,
    /// How much of the request's body Envoy holds.
    buffered: usize,
    /// Whether Envoy holds the head of a reply that began before the request was judged.
    has_early_reply: bool,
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
        let transaction = match self.plugin.gateway.open(Host.headers(MapType::HttpRequestHeaders))
        {
            Opening::Pass(_) => return Action::Continue,
            Opening::Answer(response, report) => {
                self.plugin.publish(&report);
                return Host.answer(&response);
            }
            Opening::Read(transaction) => transaction,
        };
        self.reading = Some(Reading {
            plugin: Rc::clone(&self.plugin),
            transaction,
            phase: Phase::Request,
            cluster: Host.cluster(),
            buffered: 0,
            has_early_reply: false,
        });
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
        self.with(|it| {
            let refusal = it.transaction.refuse(400, "a request with trailers cannot be checked");
            it.answer(&refusal)
        })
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
                if self.has_early_reply && self.take_reply_head(false) == Action::Continue {
                    Host.resume_http_response();
                }
                Action::Continue
            }
        }
    }

    /// Sends a request of the filter's own, whose response will find the stream in `phase`.
    fn send(&mut self, request: &Request, phase: Phase) -> Action {
        let options = &self.plugin.options;
        let text = String::from_utf8_lossy;
        let is_replaced =
            |name: &str| options.headers.keys().any(|it| it.eq_ignore_ascii_case(name));
        let own = request.headers.iter().map(|(name, value)| (text(name), text(value)));
        let kept = Vec::from_iter(own.filter(|it| !is_replaced(&it.0)));
        let headers = (kept.iter().map(|(name, value)| (&**name, &**value)))
            .chain(options.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let cluster = options.cluster.as_ref().map_or_else(|| text(&self.cluster), Into::into);
        let timeout = Duration::from_millis(options.timeout_ms.unwrap_or(TIMEOUT_MS).into());
        let body = Some(request.body.as_bytes());
        if Host.dispatch_http_call(&cluster, headers.collect(), body, vec![], timeout).is_err() {
            let cause = format!(
                "the cluster {cluster:?} is unknown or has no healthy host; see `envoy.cluster`"
            );
            let failure = self.transaction.fail(502, &cause);
            let step = match phase {
                Phase::Listing => self.transaction.take_list(&failure),
                _ => Step::Answer(failure),
            };
            return self.follow(step);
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
        let headers = Host.headers(MapType::HttpResponseHeaders);
        let status = status_in(&headers);
        // A server that has only the headers may open its stream, and then wait for the body.
        let is_unjudged = matches!(self.phase, Phase::Request | Phase::Listing | Phase::Calling);
        if is_unjudged && status == 200 && !is_end && headers.get("content-length").is_empty() {
            self.has_early_reply = true;
            return Action::Pause;
        }
        // Anything else is a local answer, or refuses the request by its headers.
        let is_awaited = matches!(self.phase, Phase::Forwarded) && !is_end;
        self.phase = Phase::Done;
        if !is_awaited {
            return Action::Continue;
        }
        let is_held = match self.transaction.take_reply_head(status, &headers) {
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
        let ending = if is_end {
            self.transaction.end_reply_with(&bytes)
        } else {
            let rest = self.transaction.push_reply(&bytes);
            (rest.as_bytes() != bytes).then(|| Ending { rest, ..Ending::default() })
        };
        ending.map_or(Action::Continue, |ending| self.end_reply(ending, size, is_held))
    }

    /// The ending of a reply whose last bytes these are, with `earlier` before its rest.
    fn finish(&mut self, earlier: String, bytes: &[u8]) -> Ending {
        let passed = earlier + &self.transaction.push_reply(bytes);
        let ending = self.transaction.end_reply();
        Ending { rest: passed + &ending.rest, ..ending }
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
                let failure = self.transaction.fail(502, "a reply with trailers cannot be fitted");
                self.answer(&failure)
            }
            _ => Action::Continue,
        }
    }

    fn answer(&mut self, response: &Response) -> Action {
        self.phase = Phase::Done;
        Host.answer(response)
    }
}
