//! Validation against the source schema. The `jsonschema` crate gives every verdict; the walkers
//! here only ask it about parts, to explain or repair a value that it refused.

#[allow(dead_code)]
mod budget;
#[allow(dead_code)]
mod compile;
mod cost;
mod explain;
pub(crate) mod parts;
mod union;
mod violation;

use std::cell::Cell;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;

pub(crate) use crate::json::Step;
pub(crate) use budget::{Budget, PatternDialect};
pub(crate) use compile::{Compiler, Validator, can_match};
pub(crate) use violation::{Kind, Violation};

use self::cost::CostlyPatterns;
use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Style, Tree};

/// How many questions about parts one call may ask.
const QUESTIONS: usize = 200_000;
/// How many of them a failed match counts as, if it may have run to the limit on backtracking.
const FAILED_MATCH: usize = 2_000;
/// How much of the cost of patterns counts as one more.
const COST_OF_A_QUESTION: u64 = 10_000;

/// The validators of one tool, each compiled when it is first needed.
#[derive(Default)]
pub(crate) struct Gate {
    whole: OnceLock<Result<Validator, String>>,
    /// For any one subschema.
    parts: OnceLock<Result<Validator, String>>,
    /// For one keyword alone.
    keywords: Mutex<HashMap<Constraint, Option<Validator>>>,
    costly: OnceLock<CostlyPatterns>,
}

/// A keyword and its value: JSON text, but for a pattern, which is looked up for every key.
type Constraint = (Keyword, Text);

/// One call's use of a [`Gate`].
pub(crate) struct Judge<'a> {
    gate: &'a Gate,
    pub(crate) tree: &'a Tree,
    pub(crate) plan: &'a crate::fit::Plan,
    compiler: &'a Compiler,
    questions: Cell<usize>,
    budget: Budget,
}

impl Gate {
    pub(crate) fn judge<'a>(
        &'a self,
        tree: &'a Tree,
        plan: &'a crate::fit::Plan,
        compiler: &'a Compiler,
    ) -> Judge<'a> {
        let budget = Budget::new(PatternDialect::Ecma);
        Judge { gate: self, tree, plan, compiler, questions: Cell::new(QUESTIONS), budget }
    }
}

impl Judge<'_> {
    fn whole(&self) -> &Result<Validator, String> {
        let style = Style { for_validator: true, ..Style::default() };
        self.gate
            .whole
            .get_or_init(|| self.compiler.compile_text(&self.tree.write(Id::ROOT, style)))
    }

    pub(crate) fn is_valid(&self, arguments: &Json) -> bool {
        arguments.as_object().is_some()
            && self.cost(Id::ROOT, arguments).is_ok()
            && self
                .whole()
                .as_ref()
                .is_ok_and(|validator| validator.is_valid(arguments, &self.budget))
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
            validator.is_valid(&Json::object([(id.to_text(), value.clone())]), &self.budget)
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
    pub(crate) fn is_tired(&self) -> bool {
        self.questions.get() == 0
    }

    pub(crate) fn rest(&self) {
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
        Some(validator.as_ref()?.is_valid(value, &self.budget))
    }

    fn key_matches(&self, pattern: &Text, key: &Text) -> bool {
        let (pattern, key) = (Json::String(pattern.clone()), Json::String(key.clone()));
        self.holds(Keyword::Pattern, &pattern, &key).unwrap_or(false)
    }
}
