//! Validation against the source schema. The `jsonschema` crate gives every verdict; the walkers
//! here only ask it about parts, to explain or repair a value that it refused.

mod cost;
mod defaults;
mod explain;
mod parts;
mod phrase;
mod precision;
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

use self::cost::CostlyPatterns;
use crate::json::{Instance, Json, Text};
use crate::schema::{Id, Keyword, Style, Tree};

/// Steps that one match may take back. Patterns without lookaround or backreference take none.
const BACKTRACK_LIMIT: usize = 100_000;
/// How many questions about parts one call may ask.
const QUESTIONS: usize = 200_000;
/// How many of them a failed match counts as, if it may have run to the limit on backtracking.
const FAILED_MATCH: usize = 2_000;
/// How much of the cost of patterns counts as one more.
const COST_OF_A_QUESTION: u64 = 10_000;

/// The validators of one tool, each compiled when it is first needed.
#[derive(Default)]
pub(crate) struct Gate {
    whole: OnceLock<Result<Validator<Instance>, String>>,
    /// For any one subschema.
    parts: OnceLock<Result<Validator<Instance>, String>>,
    /// For one keyword alone.
    keywords: Mutex<HashMap<Constraint, Option<Validator<Instance>>>>,
    costly: OnceLock<CostlyPatterns>,
}

/// A keyword and its value: JSON text, but for a pattern, which is looked up for every key.
type Constraint = (Keyword, Text);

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
            && self.cost(Id::ROOT, arguments).is_ok()
            && self.whole().as_ref().is_ok_and(|validator| validator.is_valid(arguments))
    }

    /// Whether one subschema takes the value.
    pub(crate) fn accepts(&self, id: Id, value: &Json) -> bool {
        let node = &self.tree[id];
        let fits = node.admits.meets(crate::schema::Types::of(value));
        if !fits || value.is_null() || node.is_any() || node.is_only(Keyword::Type) {
            return fits;
        }
        let Ok(cost) = self.cost(id, value) else { return false };
        self.ask(1 + (cost / COST_OF_A_QUESTION) as usize);
        let roots = || std::iter::once(Id::ROOT).chain(self.plan.branch_sources());
        let dispatcher = self
            .gate
            .parts
            .get_or_init(|| self.compiler.compile_text(&self.tree.write_dispatcher(roots())));
        let is_valid = dispatcher.as_ref().is_ok_and(|validator| {
            validator.is_valid(&Json::object([(id.to_text(), value.clone())]))
        });
        if !is_valid && cost > 0 && value.as_str().is_some() {
            self.ask(FAILED_MATCH);
        }
        is_valid
    }

    fn ask(&self, questions: usize) {
        self.questions.set(self.questions.get().saturating_sub(questions));
    }

    /// Whether explaining or repairing has gone on for too long. It then makes do with what it has.
    fn is_tired(&self) -> bool {
        self.questions.get() == 0
    }

    fn rest(&self) {
        self.questions.set(QUESTIONS);
    }

    /// Whether the value meets the one constraint `keyword: data`, if that can be told.
    fn holds(&self, keyword: Keyword, data: &Json, value: &Json) -> Option<bool> {
        if let (Keyword::Pattern, Some((pattern, subject))) =
            (keyword, data.as_str().zip(value.as_str()))
        {
            self.ask((self.cost_of_match(pattern, subject)? / COST_OF_A_QUESTION) as usize);
        }
        let written = data.as_text().filter(|_| keyword == Keyword::Pattern).cloned();
        let written = written.unwrap_or_else(|| data.to_string().into());
        let mut known = self.gate.keywords.lock().ok()?;
        let validator =
            known.entry((keyword, written)).or_insert_with(|| self.compiler.keyword(keyword, data));
        Some(validator.as_ref()?.is_valid(value))
    }

    fn key_matches(&self, pattern: &Text, key: &Text) -> bool {
        let (pattern, key) = (Json::String(pattern.clone()), Json::String(key.clone()));
        self.holds(Keyword::Pattern, &pattern, &key).unwrap_or(false)
    }
}
