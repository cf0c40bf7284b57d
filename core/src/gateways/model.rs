//! One POST to a model vendor, with its retries.

use super::headers::Headers;
use super::http;
use super::transaction::{COMPRESSED_REPLY, Context, Ending, Handling};
use crate::diagnostic::Error;
use crate::mcp::RefusalReport;
use crate::mcp::scan::quote;
use crate::vendors::{Exchange, Next, VendorFilter};

/// Clients would send the request again after a 5xx.
const REFUSED: u16 = 422;

pub(super) struct ModelRequest {
    exchange: Exchange,
    /// Whether the client gets events, and not one document.
    is_stream: bool,
    retries: u32,
    /// Why the last reply was refused.
    refusal: String,
    /// Why the retry's reply is of no use.
    failed_retry: Option<String>,
}

/// It has the members by which each vendor's client knows an error.
pub(super) fn error(status: u16, cause: &str) -> String {
    let error =
        format!(r#"{{"type":"toolshape_error","code":{status},"message":{}}}"#, quote(cause));
    format!(r#"{{"type":"error","error":{error}}}"#)
}

impl ModelRequest {
    /// `None` if the request and its reply pass as they are.
    pub(super) fn start(
        context: &mut Context,
        tenant: &[u8],
        body: &str,
    ) -> Result<Option<Self>, Error> {
        let Context { shared, headers, report } = context;
        let url = shared.config.authority(headers) + &http::header(headers, ":path");
        let new_filter = || VendorFilter::new(&shared.config.options, shared.config.policy);
        let vendors = shared.vendors.get_or_init(new_filter).as_ref().map_err(Error::clone)?;
        let exchange = vendors.for_tenant(tenant.escape_ascii().to_string()).request(&url, body)?;
        Ok(exchange.map(|mut exchange| {
            report.tools_fitted += exchange.tools_offered();
            report.note(&exchange.take_findings());
            let refusal = String::new();
            Self { exchange, is_stream: false, retries: 0, refusal, failed_retry: None }
        }))
    }

    pub(super) fn body(&self) -> String {
        self.exchange.request().to_owned()
    }

    pub(super) fn is_retry(&self) -> bool {
        self.retries > 0
    }

    pub(super) fn take_head(&mut self, is_json: bool) -> Handling {
        self.is_stream = !is_json;
        if is_json { Handling::Whole } else { Handling::Stream }
    }

    pub(super) fn take_retry_head(&mut self, status: u16, headers: &Headers) {
        if !http::is_success(status) {
            self.failed_retry = Some(format!("the retry got status {status}"));
        } else if http::is_compressed(headers) {
            self.failed_retry = Some(COMPRESSED_REPLY.to_owned());
        }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> String {
        if self.failed_retry.is_some() {
            return String::new();
        }
        let passed = self.exchange.push(bytes);
        // Events can come under the wrong type.
        self.is_stream |= !passed.is_empty();
        passed
    }

    pub(super) fn end(&mut self, context: &mut Context) -> Ending {
        if let Some(cause) = self.failed_retry.take() {
            self.refusal += &format!("; {cause}");
            return self.refuse(context, String::new());
        }
        let ending = self.exchange.end();
        context.report.calls_refused += ending.refusals.len();
        self.refusal = describe(&ending.refusals);
        match ending.next {
            Next::Done => {
                let (calls, repaired) = self.exchange.calls_accepted();
                context.report.calls_passed += calls - repaired;
                context.report.calls_repaired += repaired;
                Ending { rest: ending.rest, ..Ending::default() }
            }
            Next::Retry => {
                self.retries += 1;
                let mut request = context.request(&[], self.body());
                // Under the same key, a retry would get the refused reply again.
                if let Some(key) = context.headers.values("idempotency-key").next() {
                    let suffix = format!("-{}", self.retries + 1);
                    request.headers.set("idempotency-key", [key, suffix.as_bytes()].concat());
                }
                Ending { rest: ending.rest, status: None, retry: Some(request) }
            }
            Next::Refuse => self.refuse(context, ending.rest),
        }
    }

    fn refuse(&self, context: &mut Context, rest: String) -> Ending {
        context.report.warnings.push(format!("{:?}", self.refusal));
        let error = error(REFUSED, &self.refusal);
        if self.is_stream {
            Ending { rest: format!("{rest}event: error\ndata: {error}\n\n"), ..Ending::default() }
        } else {
            Ending { rest: error, status: Some(REFUSED), retry: None }
        }
    }
}

fn describe(refusals: &[RefusalReport]) -> String {
    let lines = refusals.iter().flat_map(|RefusalReport { tool, errors }| {
        let colon = if tool.is_empty() { "" } else { ": " };
        errors.iter().map(move |it| format!("{tool}{colon}{}: {}", it.path, it.message))
    });
    format!("toolshape refused the model's reply: {}", Vec::from_iter(lines).join("; "))
}
