//! Bounds the time that one call can spend in patterns, by counting the worst case beforehand.
//!
//! The validator limits the backtracking of one match. It does not count how far a lookahead reads
//! from each place in a string, nor how many strings a call has.

use foldhash::HashMap;

use super::Validation;
use crate::json::{Json, Map, Set, Text};
use crate::pattern::Cost;
use crate::schema::{Id, Keyword, Node, Tree};
use crate::validate::{Step, Violation};

/// In characters read: that of one string of 10,000 under a quadratic pattern.
const BUDGET: u64 = 100_000_000;
/// What any match that may backtrack counts as, so that a call can have 5,000 of them.
const LEAST: u64 = 20_000;

/// The patterns of a tool that are not linear. Nearly always there are none.
pub(crate) struct CostlyPatterns(HashMap<Text, Cost>);

impl CostlyPatterns {
    fn of(tree: &Tree) -> Self {
        let all = tree.nodes().flat_map(|(_, node)| own_pattern(node).chain(key_patterns(node)));
        Self(all.filter_map(|pattern| Some((pattern.clone(), Cost::of(pattern)?))).collect())
    }

    fn of_match(&self, pattern: &str, subject: &str) -> u64 {
        match self.0.get(pattern) {
            None => 0,
            Some(Cost::Backtracking) => LEAST,
            Some(Cost::Quadratic) => (subject.chars().count() as u64).saturating_pow(2).max(LEAST),
        }
    }
}

fn own_pattern(node: &Node) -> impl Iterator<Item = &Text> {
    node.data(Keyword::Pattern).and_then(Json::as_text).into_iter()
}

fn key_patterns(node: &Node) -> impl Iterator<Item = &Text> {
    node.named(Keyword::PatternProperties).into_iter().flat_map(Map::keys)
}

impl Validation<'_> {
    fn costly(&self) -> &CostlyPatterns {
        self.validators.costly.get_or_init(|| CostlyPatterns::of(self.tree))
    }

    /// The most that validating `value` against `id` can cost, or where that passes the budget.
    pub(crate) fn cost(&self, id: Id, value: &Json) -> Result<u64, Violation> {
        let patterns = self.costly();
        if patterns.0.is_empty() {
            return Ok(0);
        }
        let mut count = Count { tree: self.tree, patterns, path: Vec::new(), spent: 0 };
        match count.value(Set::from_iter([id]), value) {
            Some(()) => Ok(count.spent),
            None => Err(Violation::new(&count.path, super::Kind::PatternTooCostly)),
        }
    }
}

/// Takes every branch and condition, since to know which apply it would have to match.
struct Count<'a> {
    tree: &'a Tree,
    patterns: &'a CostlyPatterns,
    path: Vec<Step>,
    spent: u64,
}

impl Count<'_> {
    /// `None` once the budget is passed, with `path` at that place.
    fn value(&mut self, mut ids: Set<Id>, value: &Json) -> Option<()> {
        let mut nodes = Vec::new();
        while let Some(node) = ids.get_index(nodes.len()).map(|&id| &self.tree[id]) {
            nodes.push(node);
            for (_, held) in node.entries.iter().filter(|(keyword, _)| keyword.is_in_place()) {
                held.each_child(|child| ids.extend([child]));
            }
        }
        match value {
            _ if nodes.is_empty() => Some(()),
            Json::String(text) => self.spend(nodes.iter().flat_map(|it| own_pattern(it)), text),
            Json::Array(items) => items.iter().enumerate().try_for_each(|(index, item)| {
                let ids = nodes.iter().flat_map(|node| for_item(node, index));
                self.part(Step::Index(index), ids.collect(), item)
            }),
            Json::Object(members) => members.iter().try_for_each(|(key, member)| {
                self.spend(nodes.iter().flat_map(|it| key_patterns(it)), key)?;
                let for_key = nodes.iter().filter_map(|node| node.one(Keyword::PropertyNames));
                self.value(for_key.collect(), &Json::String(key.clone()))?;
                let ids = nodes.iter().flat_map(|node| for_member(node, key));
                self.part(Step::Key(key.clone()), ids.collect(), member)
            }),
            _ => Some(()),
        }
    }

    fn part(&mut self, step: Step, ids: Set<Id>, value: &Json) -> Option<()> {
        self.path.push(step);
        self.value(ids, value)?;
        self.path.pop().map(drop)
    }

    fn spend<'p>(&mut self, patterns: impl Iterator<Item = &'p Text>, subject: &str) -> Option<()> {
        let costs = patterns.map(|pattern| self.patterns.of_match(pattern, subject));
        self.spent = costs.fold(self.spent, u64::saturating_add);
        (self.spent <= BUDGET).then_some(())
    }
}

fn for_item(node: &Node, index: usize) -> impl Iterator<Item = Id> {
    let own = node.item(index).or(node.one(Keyword::UnevaluatedItems));
    [own, node.one(Keyword::Contains)].into_iter().flatten()
}

fn for_member<'a>(node: &'a Node, key: &str) -> impl Iterator<Item = Id> + use<'a> {
    let rest =
        || node.one(Keyword::AdditionalProperties).or(node.one(Keyword::UnevaluatedProperties));
    let by_pattern = node.named(Keyword::PatternProperties).into_iter().flat_map(Map::values);
    node.property(key).or_else(rest).into_iter().chain(by_pattern.copied())
}
