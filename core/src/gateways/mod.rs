//! An HTTP gateway in front of an MCP server or a model vendor, with no I/O of its own.
//!
//! It joins the two filters to HTTP, so that a plug-in only carries bytes to and from its host.

mod config;
mod headers;
mod http;
mod mcp;
mod model;
mod one_tool;
mod report;
mod tenants;
mod transaction;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use config::Config;
pub use config::read_config;
pub use headers::Headers;
pub use http::{Request, Response};
pub use report::Report;
use serde_json::{Map, Value};
use tenants::Tenants;
use transaction::Protocol;
pub use transaction::{Changes, Ending, Handling, Step, Transaction};

use crate::diagnostic::Error;
use crate::mcp::Filter;
use crate::vendors::VendorFilter;

/// Serves any number of requests, of any number of callers. Its clones share their caches.
#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    config: Config,
    tenants: Tenants,
    /// Made for the first request to a model, which an instance may never see.
    vendors: OnceLock<Result<VendorFilter, Error>>,
    may_end_soon: AtomicBool,
}

/// What is to become of a request, as far as its headers tell.
pub enum Opening {
    /// It and its reply pass as they are. These are its headers, addressed to the upstream.
    Pass(Headers),
    /// It is not sent on, and the client gets this.
    Answer(Response, Report),
    /// Its body has to be read first.
    Read(Box<Transaction>),
}

impl Gateway {
    /// `config` holds the gateway's options and those of [`fit`](crate::fit).
    pub fn new(config: Map<String, Value>) -> Result<Self, Error> {
        let config = Config::read(config)?;
        let filter = Filter::new(&config.options)?;
        #[cfg(feature = "search")]
        let filter = if config.search { filter.with_search(crate::mcp::Bm25) } else { filter };
        let tenants = Tenants::new(filter, config.cache_bytes);
        let vendors = OnceLock::new();
        Ok(Self(Arc::new(Shared { config, tenants, vendors, may_end_soon: false.into() })))
    }

    /// Says that the host may drop the gateway after one request. The first call that needs a list
    /// then has only its own tool fitted, and nothing is kept for later ones.
    pub fn expect_short_life(&self) {
        // In search mode the called name is a fixed tool's, and a search needs the whole list.
        self.0.may_end_soon.store(!self.0.config.search, Ordering::Relaxed);
    }

    /// Takes a request's headers, with `:method`, `:authority` and `:path` among them.
    pub fn open(&self, headers: Headers) -> Opening {
        let Some(protocol) = self.protocol_of(&headers) else {
            return Opening::Pass(self.0.config.addressed(headers));
        };
        let unreadable = http::unreadable_encoding(&headers);
        let mut transaction = Box::new(Transaction::new(Arc::clone(&self.0), protocol, headers));
        match unreadable {
            Some(cause) => {
                Opening::Answer(transaction.refuse(415, cause), transaction.take_report())
            }
            None => Opening::Read(transaction),
        }
    }

    fn protocol_of(&self, headers: &Headers) -> Option<Protocol> {
        let config = &self.0.config;
        if !headers.get(":method").eq_ignore_ascii_case(b"POST") {
            return None;
        }
        let path = headers.get(":path");
        if config.mcp.contains(path) {
            return Some(Protocol::Mcp);
        }
        // An AWS signature covers the body, and an upload to some `/messages` is for no model.
        let is_exempt = || {
            headers.get("authorization").starts_with(b"AWS4-")
                || http::has_type(headers, "multipart/")
        };
        (VendorFilter::watches(&http::text(path)) && config.models.contains(path) && !is_exempt())
            .then_some(Protocol::Model)
    }
}
