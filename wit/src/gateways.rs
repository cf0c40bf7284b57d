//! The `gateways` interface.

use std::cell::RefCell;

use toolshape::gateway::{self, Changes, read_config};

use crate::Component;
use crate::api::gateways::{
    self as api, Ending, Guest, GuestGateway, GuestTransaction, Handling, Headers, Opening, Report,
    Request, Response, Step,
};

pub(crate) struct Gateway(gateway::Gateway);

/// A component without imports cannot be entered twice, so the cell is never borrowed twice.
pub(crate) struct Transaction(RefCell<gateway::Transaction>);

impl Guest for Component {
    type Gateway = Gateway;
    type Transaction = Transaction;
}

impl GuestGateway for Gateway {
    fn create(config: String, upstream: Option<String>) -> Result<api::Gateway, String> {
        let gateway = read_config(&config).and_then(|mut config| {
            config.extend(upstream.map(|url| ("upstream".to_owned(), url.into())));
            gateway::Gateway::new(config)
        });
        let gateway = gateway.inspect(gateway::Gateway::expect_short_life);
        gateway.map(|it| api::Gateway::new(Self(it))).map_err(|error| error.to_string())
    }

    fn open(&self, headers: Headers) -> Opening {
        match self.0.open(headers.into_iter().collect()) {
            gateway::Opening::Pass(headers) => Opening::Pass(pairs(&headers)),
            gateway::Opening::Answer(it, _) => Opening::Answer(response(it)),
            gateway::Opening::Read(it) => {
                Opening::Read(api::Transaction::new(Transaction(RefCell::new(*it))))
            }
        }
    }
}

impl GuestTransaction for Transaction {
    fn max_body(&self) -> u32 {
        self.0.borrow().max_body() as u32
    }

    fn take_request(&self, body: Vec<u8>, now_ms: u64) -> Step {
        let step = self.0.borrow_mut().take_request(&body, b"", now_ms);
        self.step(step, body)
    }

    fn take_list(&self, Response { status, headers, body }: Response) -> Step {
        let headers = headers.into_iter().collect();
        let step = self.0.borrow_mut().take_list(&gateway::Response { status, headers, body });
        self.step(step, Vec::new())
    }

    fn has_list(&self, body: Vec<u8>) -> bool {
        self.0.borrow().has_list(&body)
    }

    fn take_reply_head(&self, status: u16, headers: Headers) -> Handling {
        match self.0.borrow_mut().take_reply_head(status, &headers.into_iter().collect()) {
            gateway::Handling::Pass => Handling::Pass,
            gateway::Handling::Stream => Handling::Streamed,
            gateway::Handling::Whole => Handling::Whole,
            gateway::Handling::Replace(it) => Handling::Replace(response(it)),
        }
    }

    fn push_reply(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.0.borrow_mut().push_reply(&bytes).into()
    }

    fn end_reply(&self) -> Ending {
        let gateway::Ending { rest, status, retry } = self.0.borrow_mut().end_reply();
        Ending { rest: rest.into(), status, retry: retry.map(request) }
    }

    fn fail(&self, status: u16, cause: String) -> Response {
        response(self.0.borrow_mut().fail(status, &cause))
    }

    fn take_report(&self) -> Report {
        let report = self.0.borrow_mut().take_report();
        let counts = report.counts().map(|(name, count)| (name.to_owned(), count as u32)).into();
        Report { counts, warnings: report.warnings }
    }
}

impl Transaction {
    /// `sent` is the client's body. A request that has waited for a list brings its own.
    fn step(&self, step: gateway::Step, sent: Vec<u8>) -> Step {
        match step {
            gateway::Step::Forward(Changes { headers, body }) => {
                let headers = pairs(&self.0.borrow().request(&headers, String::new()).headers);
                Step::Forward(Request { headers, body: body.map_or(sent, String::into_bytes) })
            }
            gateway::Step::Ask(it) => Step::Ask(request(it)),
            gateway::Step::Answer(it) => Step::Answer(response(it)),
        }
    }
}

fn request(gateway::Request { headers, body }: gateway::Request) -> Request {
    Request { headers: pairs(&headers), body: body.into() }
}

fn response(gateway::Response { status, headers, body }: gateway::Response) -> Response {
    Response { status, headers: pairs(&headers), body }
}

fn pairs(headers: &gateway::Headers) -> Headers {
    headers
        .iter()
        .map(|(name, value)| (String::from_utf8_lossy(name).into(), value.into()))
        .collect()
}
