//! Lets the `jsonschema` crate validate a [`Json`] where it lies, and charges each look to the budget.
//!
//! The crate cannot be interrupted. Once the budget is exhausted, every value looks empty to it instead.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use jsonschema::JsonType;
use jsonschema::json::{self as validated, JsonNumber, NodeIdentity};
use serde_json::Value;

use super::{Budget, PatternDialect};
use crate::json::{Json, Map, Members, Number, Set, Text};
use crate::pattern::{KeyPattern, Pattern, Verdict};

/// One pass of a validator over one value.
pub(super) struct Pass<'a> {
    budget: &'a Budget,
    key_patterns: &'a [KeyPattern],
    /// The patterns of which some match was left to the server.
    pub(super) undecided: RefCell<Vec<Text>>,
    /// The address of the string whose match used up the budget.
    pub(super) exhausted_on: Cell<Option<usize>>,
}

impl<'a> Pass<'a> {
    #[inline]
    pub(super) fn new(budget: &'a Budget, key_patterns: &'a [KeyPattern]) -> Self {
        Self { budget, key_patterns, undecided: RefCell::default(), exhausted_on: Cell::new(None) }
    }

    pub(super) fn of<T: ?Sized>(&'a self, value: &'a T) -> Metered<'a, T> {
        Metered { value, pass: self }
    }

    #[inline]
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.budget.spend(steps as u64)
    }

    /// Whether `subject` may match. `source` is the pattern as the schema has it.
    pub(super) fn may_match(&self, pattern: &Pattern, source: &str, subject: &str) -> bool {
        if self.budget.is_exhausted() {
            return false;
        }
        match self.budget.test(pattern, subject) {
            Verdict::Matches(matches) => return matches,
            Verdict::LeftToServer => self.leave_to_server(source),
            Verdict::OutOfSteps => self.exhausted_on.set(Some(subject.as_ptr().addr())),
        }
        true
    }

    fn leave_to_server(&self, pattern: &str) {
        let mut undecided = self.undecided.borrow_mut();
        if self.spend(undecided.len()) && undecided.iter().all(|known| known != pattern) {
            undecided.push(pattern.into());
        }
    }

    /// The crate matches keys itself and tells nothing of it, so each match is made here first.
    #[inline(never)]
    fn rehearse(&self, key: &str) {
        for pattern in self.key_patterns {
            match pattern.for_validator {
                Some(_) => drop(self.may_match(&pattern.rehearsal, &pattern.source, key)),
                None => self.leave_to_server(&pattern.source),
            }
        }
    }
}

/// A value within a pass.
pub(super) struct Metered<'a, T: ?Sized> {
    pub(super) value: &'a T,
    pub(super) pass: &'a Pass<'a>,
}

impl<T: ?Sized> Clone for Metered<'_, T> {
    fn clone(&self) -> Self {
        self.pass.of(self.value)
    }
}

/// Names [`Metered`] as the representation that a validator reads.
pub(super) struct Instance;

impl validated::Json for Instance {
    type Node<'a> = Metered<'a, Json>;
    type PreparedKey = String;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = 2;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    /// The trait demands it, but keys go through `try_for_each_name_node`, which knows their pass.
    fn with_string_node<T>(
        (): &mut (),
        string: &str,
        visit: impl FnOnce(Metered<'_, Json>) -> T,
    ) -> T {
        visit(Pass::new(&Budget::new(PatternDialect::Ecma), &[]).of(&Json::string(string)))
    }
}

/// The crate only compares numbers with integers of 64 bits: `keywords.rs` does the rest. So any
/// other number is NaN to it, which equals none of them.
impl JsonNumber for &Number {
    fn as_u64(&self) -> Option<u64> {
        self.to_i64()?.try_into().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.to_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        Some(self.to_i64().map_or(f64::NAN, |integer| integer as f64))
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Borrowed(self.text())
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.to_serde())
    }

    fn is_integer(&self) -> bool {
        self.is_whole()
    }
}

impl<'a> validated::Node<'a, Instance> for Metered<'a, Json> {
    type Object = Metered<'a, Map<Json>>;
    type Array = Metered<'a, [Json]>;
    type Number = &'a Number;

    #[inline]
    fn as_object(&self) -> Option<Self::Object> {
        self.pass.spend(1).then(|| self.value.as_object().map(|members| self.pass.of(members)))?
    }

    #[inline]
    fn as_array(&self) -> Option<Self::Array> {
        self.pass.spend(1).then(|| self.value.as_array().map(|items| self.pass.of(items)))?
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.value.as_str().unwrap_or_default();
        self.pass.spend(1 + text.len() / 32).then(|| self.value.as_str().map(Cow::Borrowed))?
    }

    #[inline]
    fn as_number(&self) -> Option<Self::Number> {
        let number = if let Json::Number(number) = self.value { Some(number) } else { None };
        self.pass.spend(1 + number.map_or(0, |it| it.text().len() / 2)).then_some(number)?
    }

    fn as_boolean(&self) -> Option<bool> {
        self.pass.spend(1);
        if let Json::Bool(value) = self.value { Some(*value) } else { None }
    }

    fn is_null(&self) -> bool {
        self.pass.spend(1);
        self.value.is_null()
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.value {
            // This agrees with the accessors above, which answer nothing without budget.
            _ if !self.pass.spend(1) => JsonType::Null,
            Json::Null => JsonType::Null,
            Json::Bool(_) => JsonType::Boolean,
            Json::Number(_) => JsonType::Number,
            Json::String(_) => JsonType::String,
            Json::Array(_) => JsonType::Array,
            Json::Object(_) => JsonType::Object,
        }
    }

    /// `expected` is a scalar, and a number only if it is an integer of 64 bits.
    fn equals_value(&self, expected: &Value) -> bool {
        self.pass.spend(1)
            && match self.value {
                Json::Null => expected.is_null(),
                Json::Bool(value) => expected.as_bool() == Some(*value),
                Json::Number(_) => {
                    expected.is_i64()
                        && self.as_number().and_then(Number::to_i64) == expected.as_i64()
                }
                Json::String(text) => expected.as_str() == Some(text),
                Json::Array(_) | Json::Object(_) => false,
            }
    }

    /// Only errors need it, and the crate is never asked for those.
    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(Value::Null)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        self.pass.spend(2);
        Some(NodeIdentity::new(std::ptr::from_ref(self.value).addr()))
    }
}

/// The members or the items of a value, for as long as the budget lasts.
pub(super) struct Parts<'a, I>(&'a Pass<'a>, I);

impl<'a> Iterator for Parts<'a, Members<'a, Json>> {
    type Item = (&'a str, Metered<'a, Json>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (pass, (key, value)) = (self.0, self.1.next()?);
        if !pass.key_patterns.is_empty() {
            pass.rehearse(key);
        }
        pass.spend(1 + key.len() / 32).then(|| (key.as_str(), pass.of(value)))
    }
}

impl<'a> Iterator for Parts<'a, std::slice::Iter<'a, Json>> {
    type Item = Metered<'a, Json>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.1.next().filter(|_| self.0.spend(1)).map(|item| self.0.of(item))
    }
}

impl<'a> validated::Object<'a, Instance> for Metered<'a, Map<Json>> {
    type Node = Metered<'a, Json>;
    type MemberName = &'a str;
    type MembersIter = Parts<'a, Members<'a, Json>>;

    fn len(&self) -> usize {
        self.value.len()
    }

    #[inline]
    fn get(&self, key: &String) -> Option<Self::Node> {
        self.pass.spend(2).then(|| self.value.get(key).map(|member| self.pass.of(member)))?
    }

    fn members(&self) -> Self::MembersIter {
        Parts(self.pass, self.value.iter())
    }

    fn try_for_each_name_node<B>(
        &self,
        (): &mut (),
        mut visit: impl FnMut(Metered<'_, Json>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut keys = self.value.keys().take_while(|_| self.pass.spend(2));
        keys.try_for_each(|key| visit(self.pass.of(&Json::String(key.clone()))))
    }
}

impl<'a> validated::Array<'a, Instance> for Metered<'a, [Json]> {
    type Node = Metered<'a, Json>;
    type ElementsIter = Parts<'a, std::slice::Iter<'a, Json>>;

    fn len(&self) -> usize {
        self.value.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        Parts(self.pass, self.value.iter())
    }

    fn is_unique(&self) -> bool {
        let mut seen = Set::default();
        self.value.iter().all(|item| self.pass.spend(8 + item.size()) && seen.insert(item))
    }
}
