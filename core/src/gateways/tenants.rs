//! Whose request it is, and each caller's list of tools, in bounded memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::http::Headers;
use crate::mcp::Filter;
use crate::vendors::cache::Cache;

/// About what a caller takes besides the text of its list and its headers.
const TENANT_BYTES: usize = 2048;

/// Any header may hold a credential, so all count but those that are known not to.
pub(super) fn key(headers: &Headers, route: &str, ignored: &[String]) -> String {
    let mut key = String::with_capacity(512);
    key += route;
    for (name, value) in headers {
        if is_about_one_request(name) || ignored.contains(name) {
            continue;
        }
        key.extend(["\n", name]);
        match str::from_utf8(value) {
            Ok(text) => key.extend([" ", text]),
            Err(_) => key += &format!("\0{}", value.escape_ascii()),
        }
    }
    key
}

fn is_about_one_request(name: &str) -> bool {
    const FAMILIES: [&str; 4] = ["mcp-param-", "x-b3-", "x-datadog-", "x-stainless-"];
    matches!(
        name,
        ":method"
            | "accept"
            | "accept-encoding"
            | "b3"
            | "connection"
            | "content-length"
            | "content-type"
            | "date"
            | "expect"
            | "idempotency-key"
            | "mcp-method"
            | "mcp-name"
            | "sentry-trace"
            | "traceparent"
            | "tracestate"
            | "transfer-encoding"
            | "x-amzn-trace-id"
            | "x-cloud-trace-context"
            | "x-envoy-attempt-count"
            | "x-envoy-expected-rq-timeout-ms"
            | "x-request-id"
    ) || FAMILIES.iter().any(|family| name.starts_with(family))
}

pub(super) struct Tenants(Mutex<Known>);

struct Known {
    by_key: Cache<Arc<Filter>>,
    /// Most callers get the same list, which then need not be fitted again.
    latest: Arc<Filter>,
}

impl Tenants {
    pub(super) fn new(filter: Filter, bytes: usize) -> Self {
        Self(Mutex::new(Known { by_key: Cache::new(bytes / 2), latest: filter.into() }))
    }

    /// A filter for one request, which knows no list but this caller's.
    pub(super) fn filter_for(&self, key: &str) -> Filter {
        let mut known = self.lock();
        known.by_key.get(key).map_or_else(|| known.latest.fork_apart(), |it| it.fork())
    }

    /// Remembers the list that `filter` has got. So a caller whom the server refuses takes no room.
    pub(super) fn keep(&self, key: &str, filter: &Filter) {
        let (mut known, kept) = (self.lock(), Arc::new(filter.fork()));
        known.latest = Arc::clone(&kept);
        known.by_key.insert(key.to_owned(), kept, filter.listed_bytes() + TENANT_BYTES);
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        // Each change leaves the tables whole, so a panic elsewhere spoils nothing.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
