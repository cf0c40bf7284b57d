//! A filter between a program and a model vendor, with no I/O of its own.
//!
//! A [`formats::Format`] says where a wire format keeps things. [`request`] rewrites them on the
//! way out, [`reply`] on the way back, and an [`Exchange`] joins the two.

mod cache;
mod exchange;
mod formats;
pub(crate) mod frames;
mod node;
mod output;
mod reply;
mod request;
mod spellings;
mod tools;
mod vendor;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cache::Cache;
pub use exchange::{Ending, Exchange, Next};
use formats::Format;
use node::Node;
pub use output::{Output, OutputValue, fit_output};
use request::Outgoing;
use spellings::Spellings;
use tools::Tools;
use vendor::Vendor;

use crate::diagnostic::Error;
use crate::fit::options::Options;
use crate::sources::fit_listed;

/// What a [`VendorFilter`] does, besides the [`Options`] that it fits tools with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// Whether each request's host, format and `strict` choose the target, in place of
    /// [`Options::target`]. On by default.
    pub target_by_request: bool,
    /// How often a model is told of a refusal and asked again. 2 by default.
    pub retries: u32,
    /// Whether a stream's calls and output are all held until they are judged. By default, those
    /// that need no restoring stream on, and so cannot be taken back for a retry.
    pub hold_all: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self { target_by_request: true, retries: 2, hold_all: false }
    }
}

/// Fits the tools in requests to a model, and restores the calls in its replies. It remembers
/// fitted tools and the spelling of calls in bounded memory, which its clones share.
#[derive(Clone)]
pub struct VendorFilter(Arc<Shared>);

struct Shared {
    options: Options,
    policy: Policy,
    memory: Arc<Mutex<Memory>>,
    /// Whose calls these are. One tenant never gets another's spelling.
    tenant: String,
}

struct Memory {
    lists: Cache<Arc<Tools>>,
    outputs: Cache<Arc<Output>>,
    spellings: Spellings,
}

impl Shared {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        // Each change leaves the tables whole, so a panic elsewhere spoils nothing.
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for VendorFilter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("VendorFilter").field(&self.0.policy).finish()
    }
}

impl VendorFilter {
    /// Fails if `options` are not valid.
    pub fn new(options: &Options, policy: Policy) -> Result<Self, Error> {
        fit_listed("[]", options)?;
        let memory = Memory {
            lists: Cache::new(2 << 20),
            outputs: Cache::new(512 << 10),
            spellings: Spellings::new(),
        };
        let (options, memory) = (options.clone(), Arc::new(memory.into()));
        Ok(Self(Arc::new(Shared { options, policy, memory, tenant: String::new() })))
    }

    /// A filter for one of many tenants, who share its bounded memory.
    pub(crate) fn for_tenant(&self, tenant: String) -> Self {
        let (options, memory) = (self.0.options.clone(), Arc::clone(&self.0.memory));
        Self(Arc::new(Shared { options, policy: self.0.policy, memory, tenant }))
    }

    /// Whether a POST to `url` is in a known format. The body of any other need not be read.
    pub fn watches(url: &str) -> bool {
        formats::for_url(url).is_some()
    }

    /// Takes a POST on its way to a vendor. `None` means that it and its reply pass as they are.
    ///
    /// `url` may lack its scheme and host. With `ai-sdk:PROVIDER`, the body is the parameters of a
    /// language model of the AI SDK, and the reply is its result or its stream parts.
    pub fn request(&self, url: &str, body: &str) -> Result<Option<Exchange>, Error> {
        let Some(format) = formats::for_url(url) else { return Ok(None) };
        let request = Node::read(body);
        if !format.can_follow(&request) {
            return Ok(None);
        }
        let vendor = Vendor::at(url).unwrap_or_else(|| format.vendor());
        let mut outgoing = Outgoing::new(&self.0, format, vendor, &request)?;
        format.send(&request, &mut outgoing)?;
        Ok(outgoing.finish(body).map(|sent| Exchange::new(Arc::clone(&self.0), format, sent)))
    }
}

/// A wire format has no state, so one value serves all requests.
type WireFormat = &'static dyn Format;
