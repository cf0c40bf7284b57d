//! Values by their text, in bounded memory.

use foldhash::HashMap;

/// About what an entry takes besides its text.
const OVERHEAD: usize = 128;

/// Has two generations. When the newer is full the older is dropped, and with it whatever has not
/// been used since the time before.
pub(super) struct Cache<V> {
    newer: HashMap<String, (V, usize)>,
    older: HashMap<String, (V, usize)>,
    bytes: usize,
    capacity: usize,
}

impl<V: Clone> Cache<V> {
    /// `capacity` is the bytes of text in one generation.
    pub(super) fn new(capacity: usize) -> Self {
        Self { newer: HashMap::default(), older: HashMap::default(), bytes: 0, capacity }
    }

    pub(super) fn get(&mut self, key: &str) -> Option<V> {
        if let Some((value, _)) = self.newer.get(key) {
            return Some(value.clone());
        }
        let (key, (value, bytes)) = self.older.remove_entry(key)?;
        self.insert(key, value.clone(), bytes);
        Some(value)
    }

    /// `bytes` is the size of the value's text. Afterwards it is held, however large it is.
    pub(super) fn insert(&mut self, key: String, value: V, bytes: usize) {
        let size = key.len() + bytes + OVERHEAD;
        if self.bytes + size > self.capacity {
            self.older = std::mem::take(&mut self.newer);
            self.bytes = 0;
        }
        self.bytes += size;
        self.newer.insert(key, (value, bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_in_use_outlasts_any_number_of_forgotten_ones() {
        let mut cache = Cache::new(10 * OVERHEAD);
        for number in 0..1000 {
            cache.insert(number.to_string(), number, 0);
            assert_eq!(cache.get("0"), Some(0));
        }
        assert!(cache.newer.len() + cache.older.len() < 20);
        assert_eq!(cache.get("1"), None);
    }
}
