//! Keeps toolsets between calls, in bounded memory, so that nobody has to free one.
//!
//! Finalizers run late, and never during a synchronous loop, so we cannot know which toolsets are
//! still in use. We drop the least recently used, and JavaScript fits one again if it is wanted
//! after all. That proves it alive, and earns it a place in a far larger tier. So toolsets that
//! are made and forgotten take little memory, and many live ones are each fitted only twice.

use std::collections::BTreeMap;

/// Room for toolsets that were fitted once. Small, because workerd has 128 MB in all.
const NEW: Capacity = Capacity { count: 256, bytes: 4 << 20 };

/// Room for toolsets that were wanted again after being dropped.
const REUSED: Capacity = Capacity { count: 16_384, bytes: 96 << 20 };

/// `bytes` counts JSON text, of which a toolset's memory is a multiple.
struct Capacity {
    count: usize,
    bytes: usize,
}

pub(crate) struct Store<T> {
    new: Tier<T>,
    reused: Tier<T>,
    clock: u64,
}

struct Tier<T> {
    capacity: Capacity,
    bytes: usize,
    entries: BTreeMap<u64, Entry<T>>,
}

struct Entry<T> {
    value: Box<T>,
    bytes: usize,
    last_used: u64,
}

impl<T> Store<T> {
    pub(crate) const fn new() -> Self {
        Self { new: Tier::new(NEW), reused: Tier::new(REUSED), clock: 0 }
    }

    /// Afterwards `id` is held, however large it is.
    pub(crate) fn insert(&mut self, id: u64, value: T, bytes: usize, was_evicted: bool) {
        self.remove(id);
        self.clock += 1;
        let tier = if was_evicted { &mut self.reused } else { &mut self.new };
        tier.make_room(bytes);
        tier.bytes += bytes;
        tier.entries.insert(id, Entry { value: Box::new(value), bytes, last_used: self.clock });
    }

    pub(crate) fn get(&mut self, id: u64) -> Option<&T> {
        let entry = self.new.entries.get_mut(&id).or_else(|| self.reused.entries.get_mut(&id))?;
        self.clock += 1;
        entry.last_used = self.clock;
        Some(&entry.value)
    }

    pub(crate) fn remove(&mut self, id: u64) {
        self.new.remove(id);
        self.reused.remove(id);
    }
}

impl<T> Tier<T> {
    const fn new(capacity: Capacity) -> Self {
        Self { capacity, bytes: 0, entries: BTreeMap::new() }
    }

    fn make_room(&mut self, bytes: usize) {
        while self.entries.len() >= self.capacity.count || self.bytes + bytes > self.capacity.bytes
        {
            let oldest = self.entries.iter().min_by_key(|(_, entry)| entry.last_used);
            let Some((&id, _)) = oldest else { return };
            self.remove(id);
        }
    }

    fn remove(&mut self, id: u64) {
        self.bytes -= self.entries.remove(&id).map_or(0, |entry| entry.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_in_use_outlasts_any_number_of_forgotten_ones() {
        let mut store = Store::new();
        for id in 0..2000 {
            store.insert(id, id, 10, false);
            assert_eq!(store.get(0), Some(&0));
        }
        assert_eq!(store.new.entries.len(), NEW.count);
        assert_eq!(store.get(1), None);
    }

    #[test]
    fn bytes_are_bounded_but_the_newest_is_always_held() {
        let mut store = Store::new();
        store.insert(1, (), NEW.bytes / 2, false);
        store.insert(2, (), NEW.bytes / 2, false);
        assert!(store.get(1).is_some());
        store.insert(3, (), NEW.bytes * 2, false);
        assert_eq!([1, 2, 3].map(|id| store.get(id).is_some()), [false, false, true]);
        store.remove(3);
        assert_eq!(store.new.bytes, 0);
    }

    #[test]
    fn many_used_in_turn_are_rebuilt_at_most_once() {
        let mut store = Store::new();
        (0..2000).for_each(|id| store.insert(id, (), 10_000, false));
        let mut rebuilt = 0;
        for id in (0..2000).cycle().take(10_000) {
            if store.get(id).is_none() {
                store.insert(id, (), 10_000, true);
                rebuilt += 1;
            }
        }
        assert_eq!(rebuilt, 2000 - NEW.count);
    }
}
