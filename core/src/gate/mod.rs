//! Validation against the source schema. The `jsonschema` crate gives every verdict; the walkers
//! here only ask it about parts, to explain or repair a value that it refused.

mod defaults;
mod explain;
mod parts;
mod phrase;
mod repair;
mod report;
mod union;

use std::cell::Cell;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;
use jsonschema::{Draft, PatternCache, PatternOptions, Registry, Validator};
use serde::Deserialize;

pub(crate) use phrase::{listed, undeclared};
pub(crate) use repair::{
    PARSED_TEXT, PARSED_TEXT_MESSAGE, WRAPPED, WRAPPED_MESSAGE, is_lone_value,
};
pub use report::{CallError, Refusal};

use crate::json::{Instance, Json, Text};
use crate::schema::{Construct, Id, Keyword, Style, Tree, longest_subject};

/// Steps that one match may take back. Patterns without lookaround or backreference take none.
const BACKTRACK_LIMIT: usize = 100_000;
/// How many questions about parts one call may ask.
const QUESTIONS: usize = 200_000;
/// How many of them a failed match counts as, if it may have run to the limit on backtracking.
const FAILED_MATCH: usize = 2_000;

/// The validators of one tool, each compiled when it is first needed.
#[derive(Default)]
pub(crate) struct Gate {
    whole: OnceLock<Result<Validator<Instance>, String>>,
    /// For any one subschema.
    parts: OnceLock<Result<Validator<Instance>, String>>,

    keywords: Mutex<HashMap<Constraint, Option<Validator<Instance>>>>,
}

/// A keyword, and the JSON text of its value.
type Constraint = (Keyword, String);

/// What the validators of one toolset have in common.
#[derive(Clone, Default)]
pub(crate) struct Compiler {
    patterns: PatternCache,
    asserts_formats: bool,
}

impl Compiler {
    pub(crate) fn new(asserts_formats: bool) -> Self {
        Self { asserts_formats, ..Self::default() }
    }

    /// On wasm, `jsonschema` compiles the root's metaschema anew for every validator, and that of
    /// 2020-12 takes longer than most tools. Ours were checked when they were read, so they are
    /// reached through a root of draft 4, whose metaschema is the smallest.
    fn compile(&self, schema: &serde_json::Value) -> Result<Validator<Instance>, String> {
        const URI: &str = "urn:toolshape:schema";
        let registry = Registry::new()
            .add(URI, Draft::Draft202012.create_resource_ref(schema))
            .and_then(|builder| builder.draft(Draft::Draft202012).prepare())
            .map_err(|error| error.to_string())?;
        jsonschema::options_for::<Instance>()
            .with_draft(Draft::Draft4)
            .with_registry(&registry)
            .should_validate_formats(self.asserts_formats)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
            .with_pattern_cache(self.patterns.clone())
            .build(&serde_json::json!({ "$ref": URI }))
            .map_err(|error| error.to_string())
    }

    fn compile_text(&self, schema: &str) -> Result<Validator<Instance>, String> {
        let mut reader = serde_json::Deserializer::from_str(schema);
        // The schema's depth was limited when it was read.
        reader.disable_recursion_limit();
        self.compile(
            &serde_json::Value::deserialize(&mut reader).map_err(|error| error.to_string())?,
        )
    }

    /// A validator for one keyword that holds data.
    fn keyword(&self, keyword: Keyword, value: &Json) -> Option<Validator<Instance>> {
        self.compile(&serde_json::json!({ keyword.name(): value.to_serde() })).ok()
    }
}

/// Whether the validator can run this pattern.
pub(crate) fn can_match(pattern: &str) -> bool {
    Compiler::default().keyword(Keyword::Pattern, &Json::string(pattern)).is_some()
}

/// One call's use of a [`Gate`].
pub(crate) struct Judge<'a> {
    gate: &'a Gate,
    tree: &'a Tree,
    plan: &'a crate::fit::Plan,
    compiler: &'a Compiler,
    questions: Cell<usize>,
}

impl Gate {
    pub(crate) fn judge<'a>(
        &'a self,
        tree: &'a Tree,
        plan: &'a crate::fit::Plan,
        compiler: &'a Compiler,
    ) -> Judge<'a> {
        Judge { gate: self, tree, plan, compiler, questions: Cell::new(QUESTIONS) }
    }
}

impl Judge<'_> {
    fn whole(&self) -> &Result<Validator<Instance>, String> {
        let style = Style { for_validator: true, ..Style::default() };
        self.gate
            .whole
            .get_or_init(|| self.compiler.compile_text(&self.tree.write(Id::ROOT, style)))
    }

    pub(crate) fn is_valid(&self, arguments: &Json) -> bool {
        arguments.as_object().is_some()
            && self.whole().as_ref().is_ok_and(|validator| validator.is_valid(arguments))
    }

    /// Whether one subschema takes the value.
    pub(crate) fn accepts(&self, id: Id, value: &Json) -> bool {
        let node = &self.tree[id];
        let fits = node.admits.meets(crate::schema::Types::of(value));
        if !fits || value.is_null() || node.is_any() || node.is_only(Keyword::Type) {
            return fits;
        }
        self.questions.set(self.questions.get().saturating_sub(1));
        let roots = || std::iter::once(Id::ROOT).chain(self.plan.branch_sources());
        let dispatcher = self
            .gate
            .parts
            .get_or_init(|| self.compiler.compile_text(&self.tree.write_dispatcher(roots())));
        let is_valid = dispatcher.as_ref().is_ok_and(|validator| {
            validator.is_valid(&Json::object([(id.to_text(), value.clone())]))
        });
        if !is_valid && value.as_str().is_some() && self.may_backtrack(id, value) {
            self.questions.set(self.questions.get().saturating_sub(FAILED_MATCH));
        }
        is_valid
    }

    fn may_backtrack(&self, id: Id, value: &Json) -> bool {
        let parts = self.parts(&[id], value);
        let mut patterns = parts.iter().filter_map(|node| node.data(Keyword::Pattern)?.as_str());
        patterns.any(|it| Construct::Lookaround.is_in(it) || Construct::Backreference.is_in(it))
    }

    /// Whether explaining or repairing has gone on for too long. It then makes do with what it has.
    fn is_tired(&self) -> bool {
        self.questions.get() == 0
    }

    fn rest(&self) {
        self.questions.set(QUESTIONS);
    }

    /// Whether the value meets the one constraint `keyword: data`, if that compiles.
    fn holds(&self, keyword: Keyword, data: &Json, value: &Json) -> Option<bool> {
        let most = data.as_str().filter(|_| keyword == Keyword::Pattern).and_then(longest_subject);
        if most.zip(value.as_str()).is_some_and(|(most, text)| text.chars().count() > most) {
            return Some(false);
        }
        let mut known = self.gate.keywords.lock().ok()?;
        let validator = known
            .entry((keyword, data.to_string()))
            .or_insert_with(|| self.compiler.keyword(keyword, data));
        Some(validator.as_ref()?.is_valid(value))
    }

    fn key_matches(&self, pattern: &Text, key: &Text) -> bool {
        let (pattern, key) = (Json::String(pattern.clone()), Json::String(key.clone()));
        self.holds(Keyword::Pattern, &pattern, &key).unwrap_or(false)
    }
}
