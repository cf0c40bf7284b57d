//! Finds the declared names that a key spells in another letter case or naming convention.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::json::Text;

/// An index of names, which answers without allocating.
#[derive(Default)]
pub(crate) struct Spellings {
    /// The sorted hashes of the names that no other name resembles. Nearly every key of a call is one
    /// of them, and a set of the names themselves would cost each key several cache misses.
    distinct: Vec<u64>,
    by_letters: HashMap<u64, Vec<Text>>,
}

impl Spellings {
    pub(crate) fn new<'a>(names: impl IntoIterator<Item = &'a Text>) -> Self {
        let mut by_letters: HashMap<u64, Vec<Text>> = HashMap::default();
        for name in names.into_iter().collect::<crate::json::Set<_>>() {
            by_letters.entry(hash(name)).or_default().push(name.clone());
        }
        let alone = by_letters.values().filter(|it| it.len() == 1).flatten();
        let mut distinct: Vec<u64> = alone.map(|name| exact_hash(name)).collect();
        distinct.sort_unstable();
        Self { distinct, by_letters }
    }

    /// The names that may be other spellings of `key`. It is empty if none is.
    #[inline]
    pub(crate) fn near(&self, key: &Text) -> &[Text] {
        if self.distinct.binary_search(&exact_hash(key)).is_ok() {
            return &[];
        }
        self.by_letters.get(&hash(key)).map_or(&[], Vec::as_slice)
    }

    /// The one name that `key` spells, of those that are declared where it stands.
    pub(crate) fn meant(&self, key: &Text, is_declared: impl Fn(&Text) -> bool) -> Option<&Text> {
        let is_alike = |name: &&Text| {
            is_declared(name) && letters(name).eq(letters(key)) && numbers(name).eq(numbers(key))
        };
        let mut names = self.near(key).iter().filter(is_alike);
        names.next().filter(|name| *name != key && names.next().is_none())
    }
}

/// What `dryRun`, `dry_run`, `--dry-run` and `"DRY RUN":` share. Any other mark in front makes another
/// name, as in `_id` and `$ref`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim_matches(|it: char| it.is_whitespace() || matches!(it, '"' | '\'' | '`'));
    let name = name.strip_prefix("--").unwrap_or(name).trim_end_matches([':', '=', '"']);
    let mut rest = name.chars();
    let all = rest.next().into_iter().chain(rest.filter(|it| !matches!(it, '_' | '-' | ' ')));
    all.map(|it| it.to_lowercase().next().unwrap_or(it))
}

/// Its runs of digits, which tell `v1_10` from `v11_0`.
fn numbers(name: &str) -> impl Iterator<Item = &str> {
    name.split(|it: char| !it.is_ascii_digit()).filter(|run| !run.is_empty())
}

#[inline]
fn exact_hash(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

/// FNV-1a of its [`letters`].
fn hash(name: &str) -> u64 {
    letters(name)
        .fold(0xcbf2_9ce4_8422_2325, |sum, it| (sum ^ u64::from(it)).wrapping_mul(0x100_0000_01b3))
}
