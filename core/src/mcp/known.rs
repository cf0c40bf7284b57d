//! What a filter and its forks know of the server's tools.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::listing::Listing;
use crate::call::Toolset;

/// The target chosen by a client's name, or `None` for the configured one.
pub(super) type Audience = Option<&'static str>;

#[derive(Default)]
pub(super) struct Known {
    listings: BTreeMap<Audience, Listing>,
    /// How many changes to its list the server has announced.
    pub(super) generation: u64,
}

impl Known {
    pub(super) fn listing(&mut self, audience: Audience) -> &mut Listing {
        self.listings.entry(audience).or_default()
    }
}

#[derive(Clone, Default)]
pub(super) struct Shared(Arc<Mutex<Known>>);

impl Shared {
    /// The page that advertises `name`, unless the list has changed since it was read.
    pub(super) fn find(&self, audience: Audience, name: &str) -> Option<Arc<Toolset>> {
        let known = self.lock();
        known.listings.get(&audience)?.find(name, known.generation)
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Known> {
        // Each change leaves the tables whole, so a panic elsewhere spoils nothing.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
