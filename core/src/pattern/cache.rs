//! Compiled patterns, shared by every toolset of a thread and bounded in size. A toolset that held
//! its own would keep them until its host's garbage collector came for it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;

use super::{Facts, Matcher, Reading, Support, portable};
use crate::json::Text;

/// Beyond this the cache is emptied, and patterns are compiled again as they are needed.
const MOST_BYTES: usize = 16 << 20;
/// A slot is a generation, which is never used twice, plus an index below this.
const GENERATION: u64 = 1 << 24;

pub(super) struct Entry {
    pub(super) facts: Facts,
    matchers: Vec<(Reading, Option<Matcher>)>,
    /// Its portable spelling, once that has been asked for.
    portable: Option<Option<Text>>,
}

impl Entry {
    pub(super) fn matcher(&mut self, source: &str, reading: Reading) -> Option<&mut Matcher> {
        let is_known = self.matchers.iter().any(|(known, _)| *known == reading);
        if !is_known && self.facts.support == Support::Matchable {
            self.matchers.push((reading, super::compile(source, reading)));
        }
        self.matchers.iter_mut().find(|(known, _)| *known == reading)?.1.as_mut()
    }

    pub(super) fn portable(&mut self, source: &str) -> Option<Text> {
        if self.facts.support != Support::Matchable {
            return None;
        }
        self.portable.get_or_insert_with(|| portable::spelling(source).map(Text::from)).clone()
    }

    fn bytes(&self) -> usize {
        let matchers = self.matchers.iter().flat_map(|(_, matcher)| matcher);
        let spelling = self.portable.iter().flatten().map(|it| it.len());
        matchers.map(|it| it.bytes).chain(spelling).sum()
    }
}

struct Cache {
    entries: IndexMap<Box<str>, Entry, foldhash::fast::RandomState>,
    bytes: usize,
    generation: u64,
}

impl Cache {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(GENERATION);
        let generation = NEXT.fetch_add(GENERATION, Ordering::Relaxed);
        Self { entries: IndexMap::default(), bytes: 0, generation }
    }
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::new(Cache::new());
}

/// Runs `work` on the entry of `source`. `slot` remembers its place, which saves hashing it.
pub(super) fn with<T>(source: &str, slot: &AtomicU64, work: impl FnOnce(&mut Entry) -> T) -> T {
    CACHE.with_borrow_mut(|cache| {
        let index = slot.load(Ordering::Relaxed).wrapping_sub(cache.generation);
        let entry = match cache.entries.get_index_mut(index.min(GENERATION) as usize) {
            Some((_, entry)) => entry,
            None => {
                let place = cache.entries.entry(source.into());
                slot.store(cache.generation + place.index() as u64, Ordering::Relaxed);
                place.or_insert_with(|| {
                    cache.bytes += source.len() + 200;
                    Entry { facts: Facts::of(source), matchers: Vec::new(), portable: None }
                })
            }
        };
        let before = entry.bytes();
        let result = work(entry);
        cache.bytes += entry.bytes() - before;
        if cache.bytes > MOST_BYTES {
            *cache = Cache::new();
        }
        result
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::{Pattern, PatternDialect, Verdict};

    fn matches(pattern: &Pattern, subject: &str) -> bool {
        pattern.test(subject, PatternDialect::Ecma, &|_| true) == Verdict::Matches(true)
    }

    #[test]
    fn a_large_class_is_not_copied_for_each_repetition() {
        assert!(matches(&Pattern::new(r"^\p{L}[\p{L}\p{N} ]{0,254}$"), "Zoë 2"));
        assert!(matches(&Pattern::new(r"^[\p{L}\p{N} ]{0,254}\p{L}$"), "2 Zoë"));
        assert!(CACHE.with_borrow(|cache| cache.bytes) < 100_000);
    }

    #[test]
    fn a_full_cache_is_emptied_and_patterns_still_find_their_own_matchers() {
        let (first, generation) = (Pattern::new("^a$"), CACHE.with_borrow(|it| it.generation));
        for number in 0..300 {
            assert!(matches(&first, "a"));
            assert!(matches(
                &Pattern::new(&format!(r"(.)\1{number:x>4}")),
                &format!("bb{number:x>4}")
            ));
            assert!(CACHE.with_borrow(|cache| cache.bytes) <= MOST_BYTES);
        }
        assert_ne!(CACHE.with_borrow(|cache| cache.generation), generation);
    }
}
