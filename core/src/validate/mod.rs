//! Validation against the source schema. The `jsonschema` crate gives every verdict, on a whole call
//! or on one part of it.
//!
//! Explaining and repairing recurse through a value. What they call on the way is `#[inline(never)]`,
//! which keeps their frames small enough for wasmtime's default stack.

mod applied;
mod budget;
mod choice;
mod compile;
mod declared;
mod examples;
mod explain;
mod instance;
mod keywords;
pub(crate) mod metaschema;
mod prepare;
mod spellings;
mod union;
mod validators;
mod violation;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

pub(crate) use crate::json::Step;
pub(crate) use applied::Applied;
pub(crate) use budget::{Budget, PatternDialect};
pub(crate) use compile::{Compiler, Validator};
pub(crate) use declared::Declared;
pub(crate) use examples::usual as usual_examples;
pub(crate) use spellings::Spellings;
pub(crate) use validators::Validators;
pub(crate) use violation::{Kind, LISTED, Violation};

use crate::json::Json;
use crate::schema::{Id, Keyword, Tree, Types};

/// The steps that it takes to ask the validator about a part, however small.
const STEPS_PER_VERDICT: u64 = 30;

/// One call's use of a tool's [`Validators`].
pub(crate) struct Validation<'a> {
    pub(crate) tree: &'a Tree,
    validators: &'a Validators,
    compiler: &'a Compiler,
    budget: Budget,
    spent: Cell<u64>,
    memo: OnceCell<Box<Memo<'a>>>,
}

/// What a call has worked out about subschemas. A valid call never needs it.
#[derive(Default)]
struct Memo<'a> {
    applied: RefCell<HashMap<Vec<Id>, Rc<Applied<'a>>>>,
    tags: RefCell<HashMap<Vec<Id>, Option<Rc<union::Tag>>>>,
    /// For each subschema, the object in which a value is handed to the validator.
    envelopes: RefCell<HashMap<Id, Json>>,
}

impl<'a> Validation<'a> {
    #[inline]
    pub(crate) fn new(
        tree: &'a Tree,
        validators: &'a Validators,
        compiler: &'a Compiler,
        dialect: PatternDialect,
    ) -> Self {
        Self {
            tree,
            validators,
            compiler,
            budget: Budget::new(dialect),
            spent: Cell::new(0),
            memo: OnceCell::new(),
        }
    }

    fn memo(&self) -> &Memo<'a> {
        self.memo.get_or_init(Box::default)
    }

    /// Whether the schema takes the arguments, which nest at most `depth` deep. An error says why
    /// that cannot be told.
    #[inline]
    pub(crate) fn is_valid(&self, arguments: &Json, depth: usize) -> Result<bool, Violation> {
        let whole = self.validators.whole(self.tree, self.compiler);
        let whole =
            whole.map_err(|reason| Violation::new(&[], Kind::Uncompilable(reason.into())))?;
        let safe_depth = self.validators.safe_depth(self.tree);
        if safe_depth < depth && safe_depth < arguments.depth() {
            return Err(Violation::new(&[], Kind::TooDeepForSchema(safe_depth)));
        }
        self.check_budget()?;
        let is_valid = arguments.as_object().is_some() && whole.is_valid(arguments, &self.budget);
        let at_its_place = |it| Violation { path: self.budget.exhausted_at().to_vec(), ..it };
        self.check_budget().map(|()| is_valid).map_err(at_its_place)
    }

    /// Whether one subschema takes the value. It means nothing once the budget is exhausted.
    #[inline(never)]
    pub(crate) fn accepts(&self, id: Id, value: &Json) -> bool {
        let has_type = self.tree[id].admits.meets(Types::of(value));
        let id = self.tree.aliased(id);
        let node = &self.tree[id];
        if !has_type || value.is_null() || node.is_any() || node.is_only(Keyword::Type) {
            return has_type;
        }
        let subschemas = node.branches().len() + node.list(Keyword::AllOf).len();
        let reading = steps_to_read(value, self.validators.safe_depth(self.tree));
        if !self.spend(reading.map_or(u64::MAX, |it| it + STEPS_PER_VERDICT + subschemas as u64)) {
            return false;
        }
        let mut envelopes = self.memo().envelopes.borrow_mut();
        let envelope =
            envelopes.entry(id).or_insert_with(|| Json::object([(id.to_text(), Json::Null)]));
        envelope.members_mut().for_each(|(_, slot)| *slot = value.clone());
        let validator = self.validators.subschemas(self.tree, self.compiler);
        validator.is_some_and(|validator| validator.is_valid(envelope, &self.budget))
    }

    pub(crate) fn all_accept(&self, ids: &[Id], value: &Json) -> bool {
        ids.iter().all(|&id| self.accepts(id, value))
    }

    /// Every type that a value of all these schemas may have.
    pub(crate) fn admitted(&self, ids: &[Id]) -> Types {
        ids.iter().fold(Types::ALL, |types, &id| types & self.tree[id].admits)
    }

    /// Charges work on parts to the call's budget, and says whether any of that is left.
    pub(crate) fn spend(&self, steps: u64) -> bool {
        self.spent.set(self.spent.get().saturating_add(steps));
        self.budget.spend(steps)
    }

    /// All that [`Self::spend`] has charged.
    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.budget.is_exhausted()
    }

    /// The reason to refuse a call whose budget is exhausted.
    #[inline]
    pub(crate) fn check_budget(&self) -> Result<(), Violation> {
        match self.budget.ran_out_in_pattern() {
            _ if !self.is_exhausted() => Ok(()),
            false => Err(Violation::new(&[], Kind::TooCostly)),
            true => Err(Violation::new(&[], Kind::PatternTooCostly)),
        }
    }
}

/// `None` if the value nests more than `depth` deep.
fn steps_to_read(value: &Json, depth: usize) -> Option<u64> {
    let of_part = |part| steps_to_read(part, depth.checked_sub(1)?);
    let inside = match value {
        Json::Array(items) => items.iter().map(of_part).sum(),
        Json::Object(members) => members.values().map(of_part).sum(),
        Json::String(text) => Some(text.len() as u64 / 32),
        Json::Null | Json::Bool(_) | Json::Number(_) => Some(0),
    };
    inside.map(|steps| steps + 3)
}
