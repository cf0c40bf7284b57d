//! Whose request it is, and each caller's list of tools, in bounded memory.

use std::cmp::Reverse;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::headers::Headers;
use crate::mcp::Filter;

/// About what a caller, or one page of its list, takes besides text.
const ENTRY_BYTES: usize = 1024;

/// Any header may hold a credential, so all count but those that are known not to.
pub(super) fn key(headers: &Headers, route: &[u8], ignored: &[String]) -> Vec<u8> {
    let mut key = Vec::with_capacity(512);
    key.extend_from_slice(route);
    for (name, value) in headers.iter() {
        if !is_about_one_request(name) && !ignored.iter().any(|it| it.as_bytes() == name) {
            key.push(b'\n');
            key.extend_from_slice(name);
            key.push(b' ');
            key.extend_from_slice(value);
        }
    }
    key
}

fn is_about_one_request(name: &[u8]) -> bool {
    const FAMILIES: [&str; 4] = ["mcp-param-", "x-b3-", "x-datadog-", "x-stainless-"];
    matches!(
        name,
        b":method"
            | b"accept"
            | b"accept-encoding"
            | b"b3"
            | b"connection"
            | b"content-length"
            | b"content-type"
            | b"date"
            | b"expect"
            | b"idempotency-key"
            | b"mcp-method"
            | b"mcp-name"
            | b"sentry-trace"
            | b"traceparent"
            | b"tracestate"
            | b"transfer-encoding"
            | b"x-amzn-trace-id"
            | b"x-cloud-trace-context"
            | b"x-envoy-attempt-count"
            | b"x-envoy-expected-rq-timeout-ms"
            | b"x-request-id"
    ) || FAMILIES.iter().any(|family| name.starts_with(family.as_bytes()))
}

pub(super) struct Tenants(Mutex<Known>);

struct Known {
    /// Each with the time of its last use.
    by_key: HashMap<Vec<u8>, (u64, Filter)>,
    /// Most callers get the same list, which then need not be fitted again.
    latest: Filter,
    uses: u64,
    /// No less than what is kept. Only a sweep finds out how much of it is shared.
    bytes: usize,
    capacity: usize,
}

impl Tenants {
    pub(super) fn new(latest: Filter, capacity: usize) -> Self {
        Self(Mutex::new(Known { by_key: HashMap::default(), latest, uses: 0, bytes: 0, capacity }))
    }

    /// A filter for one request, which knows no list but this caller's.
    pub(super) fn filter_for(&self, key: &[u8]) -> Filter {
        let known = &mut *self.lock();
        let Some((last_use, filter)) = known.by_key.get_mut(key) else {
            return known.latest.fork_apart();
        };
        known.uses += 1;
        *last_use = known.uses;
        filter.fork()
    }

    /// Remembers the list that `filter` has got. So a caller whom the server refuses takes no room.
    pub(super) fn keep(&self, key: &[u8], filter: &Filter) {
        let known = &mut *self.lock();
        known.bytes += bytes_of(key, filter, &mut HashSet::default());
        if known.bytes > known.capacity {
            known.sweep();
            known.bytes += bytes_of(key, filter, &mut HashSet::default());
        }
        known.uses += 1;
        known.latest = filter.fork();
        known.by_key.insert(key.to_owned(), (known.uses, filter.fork()));
    }

    fn lock(&self) -> MutexGuard<'_, Known> {
        // Each change leaves the tables whole, so a panic elsewhere spoils nothing.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    /// Keeps the most recent callers that fit into half of the capacity.
    fn sweep(&mut self) {
        let mut all = Vec::from_iter(self.by_key.drain());
        all.sort_unstable_by_key(|(_, (last_use, _))| Reverse(*last_use));
        let mut counted = HashSet::default();
        self.bytes = 0;
        for (key, tenant) in all {
            let bytes = self.bytes + bytes_of(&key, &tenant.1, &mut counted);
            if bytes > self.capacity / 2 {
                return;
            }
            self.bytes = bytes;
            self.by_key.insert(key, tenant);
        }
    }
}

/// The size of a caller, without the pages whose addresses are in `counted`. It adds its own.
fn bytes_of(key: &[u8], filter: &Filter, counted: &mut HashSet<usize>) -> usize {
    let pages = filter.listed_pages();
    let own = pages.iter().filter(|page| counted.insert(page.as_ptr().addr()));
    own.map(|page| page.len()).sum::<usize>() + key.len() + ENTRY_BYTES * (1 + pages.len())
}
