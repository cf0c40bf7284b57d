//! The fitted tools that a filter shares with its forks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Arrival;
use super::pages::{Page, Pages};
use crate::call::Toolset;

/// The target chosen by a client's name, or `None` for the configured one.
pub(super) type ClientTarget = Option<&'static str>;

#[derive(Default)]
pub(super) struct ToolCache {
    lists: BTreeMap<ClientTarget, Pages>,
    /// How many times the server's list is known to have changed.
    pub(super) generation: u64,
}

impl ToolCache {
    pub(super) fn pages(&mut self, target: ClientTarget) -> &mut Pages {
        self.lists.entry(target).or_default()
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Arc<str>> {
        self.lists.values().flat_map(Pages::sources)
    }

    /// The page that advertises `name`, unless the list has changed since it was read.
    pub(super) fn find(&self, target: ClientTarget, name: &str) -> Option<&Page> {
        self.lists.get(&target)?.find(name, self.generation)
    }

    /// Every page's tools, if all pages are at hand and fresh.
    pub(super) fn whole_list(
        &self,
        target: ClientTarget,
        arrival: Arrival<'_>,
    ) -> Option<Vec<Arc<Toolset>>> {
        self.lists.get(&target)?.whole(self.generation, arrival)
    }
}

#[derive(Clone, Default)]
pub(super) struct SharedCache(Arc<Mutex<ToolCache>>);

impl SharedCache {
    pub(super) fn outdated_copy(&self) -> Self {
        let cache = self.lock();
        let copy = ToolCache { lists: cache.lists.clone(), generation: cache.generation + 1 };
        Self(Arc::new(copy.into()))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, ToolCache> {
        // Each change leaves the tables whole, so a panic elsewhere spoils nothing.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
