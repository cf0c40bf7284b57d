//! Compiles schemas with the `jsonschema` crate, and runs them under a budget.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use jsonschema::{Draft, PatternOptions, Registry};
use serde_json::Value;

use super::Budget;
use super::instance::{Instance, Pass};
use super::keywords::Check;
use super::prepare::prepare;
use crate::json::{Json, Set, Step, Text, parse};
use crate::pattern::{KeyPattern, Pattern, Verdict};

pub(super) type Compiled = jsonschema::Validator<Instance>;

/// The most ranges of characters in the patterns for keys of a validator that a toolset keeps.
const KEPT_KEY_RANGES: u64 = 3000;
/// How many [`Variant`]s a thread keeps.
const VARIANTS: usize = 4;

/// What the validators of one toolset have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Compiler {
    asserts_formats: bool,
}

impl Compiler {
    pub(crate) fn new(asserts_formats: bool) -> Self {
        Self { asserts_formats }
    }

    pub(super) fn compile_text(&self, schema: &str) -> Result<Validator, String> {
        // The schema's depth was limited when it was read.
        let parsed = parse(schema, usize::MAX).map_err(|error| error.to_string())?;
        let prepared = prepare(&parsed.value, &Set::default());
        let key_ranges = prepared.key_patterns.iter().map(|pattern| pattern.ranges).sum();
        Ok(Validator {
            kept: (key_ranges <= KEPT_KEY_RANGES)
                .then(|| self.compile(&prepared.schema))
                .transpose()?,
            source: (*self, if prepared.has_patterns { schema } else { "" }.into()),
            key_patterns: prepared.key_patterns,
            key_ranges,
        })
    }

    /// On wasm, `jsonschema` compiles the root's metaschema anew for every validator, and that of
    /// 2020-12 takes longer than most tools. Ours were checked when they were read, so they are
    /// reached through a root of draft 4, whose metaschema is the smallest. The optimised wasm builds
    /// leave even that check out: see `scripts/trim/edits.mjs`.
    fn compile(&self, schema: &Value) -> Result<Compiled, String> {
        const URI: &str = "urn:toolshape:schema";
        let registry = Registry::new()
            .add(URI, Draft::Draft202012.create_resource_ref(schema))
            .and_then(|builder| builder.draft(Draft::Draft202012).prepare())
            .map_err(|error| error.to_string())?;
        // These are for keys, whose matches have been made under the budget before the crate's turn.
        let for_keys = PatternOptions::fancy_regex()
            .backtrack_limit(4 << 20)
            .size_limit(32 << 20)
            .dfa_size_limit(256 << 10);
        let mut options = jsonschema::options_for::<Instance>()
            .with_draft(Draft::Draft4)
            .with_registry(&registry)
            .should_validate_formats(self.asserts_formats)
            .with_pattern_options(for_keys);
        for name in Check::names() {
            options = options
                .with_keyword(name, move |_, operand, _| Check::boxed(name, operand.as_str()));
        }
        options.build(&serde_json::json!({ "$ref": URI })).map_err(|error| error.to_string())
    }
}

/// A compiled schema.
pub(crate) struct Validator {
    /// None if its patterns for keys make it too large to keep.
    kept: Option<Compiled>,
    /// What a [`Variant`] is made from. The text is empty if the schema has no patterns.
    source: (Compiler, Arc<str>),
    key_patterns: Vec<KeyPattern>,
    key_ranges: u64,
}

/// A validator that no toolset keeps: one that is large, or relaxed for some undecided patterns.
struct Variant {
    source: (Compiler, Arc<str>),
    undecided: Set<Text>,
    /// None if there was nothing to relax.
    compiled: Option<Rc<Compiled>>,
}

thread_local! {
    /// The one that was used last is last.
    static RECENT: RefCell<Vec<Variant>> = const { RefCell::new(Vec::new()) };
}

impl Validator {
    /// False once the budget is exhausted.
    #[inline]
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn is_valid(&self, value: &Json, budget: &Budget) -> bool {
        let pass = Pass::new(budget, &self.key_patterns);
        let takes_value = |compiled: &Compiled| compiled.is_valid(pass.of(value));
        let mut is_valid = match &self.kept {
            Some(compiled) => takes_value(compiled),
            None => self.variant(&Set::default(), budget).is_some_and(|it| takes_value(&it)),
        };
        // A match that was left to the server may have caused the refusal, as under `not`. The relaxed
        // schema reads on where the last one gave up, and may meet more such patterns.
        let mut known = 0;
        while !is_valid && pass.undecided.borrow().len() > known {
            let undecided: Set<Text> = pass.undecided.borrow().iter().cloned().collect();
            known = undecided.len();
            is_valid = self.variant(&undecided, budget).is_some_and(|it| takes_value(&it));
        }
        if let Some(path) = pass.exhausted_on.get().and_then(|address| path_to(address, value)) {
            budget.exhausted_at.get_or_init(|| path);
        }
        budget.spend(1) && is_valid
    }

    #[cold]
    fn variant(&self, undecided: &Set<Text>, budget: &Budget) -> Option<Rc<Compiled>> {
        let (compiler, schema) = &self.source;
        RECENT.with_borrow_mut(|recent| {
            let known =
                recent.iter().position(|it| it.undecided == *undecided && it.source == self.source);
            let variant = match known {
                Some(index) => recent.remove(index),
                None => {
                    budget.spend(4 * schema.len() as u64).then_some(())?;
                    recent.drain(..recent.len().saturating_sub(VARIANTS - 1));
                    let prepared = prepare(&parse(schema, usize::MAX).ok()?.value, undecided);
                    let mut compiled = None;
                    if prepared.is_relaxed || undecided.is_empty() {
                        budget
                            .spend(20 * schema.len() as u64 + 40 * self.key_ranges)
                            .then_some(())?;
                        compiled = compiler.compile(&prepared.schema).ok().map(Rc::new);
                    }
                    Variant { source: self.source.clone(), undecided: undecided.clone(), compiled }
                }
            };
            recent.push(variant);
            recent.last()?.compiled.clone()
        })
    }
}

/// The path to the string at `address`, or to the object whose key it is.
#[cold]
fn path_to(address: usize, value: &Json) -> Option<Vec<Step>> {
    let is_it = |text: &Text| text.as_ptr().addr() == address;
    let (step, mut path) = match value {
        Json::Array(items) => (0..).zip(&**items).find_map(|(index, item)| {
            path_to(address, item).map(|path| (Step::Index(index), path))
        })?,
        Json::Object(members) if members.keys().any(is_it) => return Some(Vec::new()),
        Json::Object(members) => members.iter().find_map(|(key, member)| {
            path_to(address, member).map(|path| (Step::Key(key.clone()), path))
        })?,
        _ => return value.as_text().is_some_and(is_it).then(Vec::new),
    };
    path.insert(0, step);
    Some(path)
}

/// Whether a pattern of `patternProperties` surely matches `key`. False if that is left to the
/// server, or if the budget is exhausted.
pub(crate) fn key_matches(pattern: &str, key: &str, budget: &Budget) -> bool {
    budget.spend(10 + pattern.len() as u64 / 8)
        && budget.test(&Pattern::new(pattern), key) == Verdict::Matches(true)
}
