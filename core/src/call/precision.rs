//! Reports the integers in a valid call that a double cannot be trusted with.

use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repair;
use crate::json::{Json, Number, Set, Text};
use crate::schema::{Id, Types};
use crate::validate::Judge;
use crate::validate::Step;

/// In a call's `repairs`: an integer is beyond 2^53, where a double no longer holds every integer.
/// The JSON text of the arguments has every digit that toolshape was given.
const UNSAFE_INTEGER: Code = Code::new("unsafe-integer", Grade::Warning);

/// In a call's `repairs`: the arguments came as an object, with a number beyond 2^53 where an integer
/// is or may be meant. It may have been rounded before toolshape saw it. Pass the arguments as text.
const ROUNDED_INTEGER: Code = Code::new("rounded-integer", Grade::Warning);

struct Search<'a> {
    judge: &'a Judge<'a>,
    /// The large numbers that have been doubles. One that came inside a string has not.
    doubles: Set<Text>,
    path: Vec<Step>,
    found: Vec<Repair>,
}

impl Judge<'_> {
    /// `rounded` is what was sent, if that had been parsed as doubles.
    pub(crate) fn unsafe_integers(&self, arguments: &Json, rounded: Option<&Json>) -> Vec<Repair> {
        let mut doubles = Set::default();
        rounded.into_iter().for_each(|sent| collect_unsafe(sent, &mut doubles));
        let mut search = Search { judge: self, doubles, path: Vec::new(), found: Vec::new() };
        search.value(&[Id::ROOT], arguments);
        search.found
    }
}

fn collect_unsafe(value: &Json, into: &mut Set<Text>) {
    match value {
        Json::Number(number) if number.is_unsafe() => into.extend([number.text().clone()]),
        Json::Array(items) => items.iter().for_each(|item| collect_unsafe(item, into)),
        Json::Object(members) => members.values().for_each(|member| collect_unsafe(member, into)),
        _ => {}
    }
}

impl Search<'_> {
    fn value(&mut self, ids: &[Id], value: &Json) {
        let judge = self.judge;
        match value {
            Json::Number(number) if number.is_unsafe() => self.number(judge.admitted(ids), number),
            Json::Array(items) => {
                let parts = judge.parts(ids, value);
                for (index, item) in items.iter().enumerate() {
                    self.part(Step::Index(index), &Judge::schemas_for_item(&parts, index), item);
                }
            }
            Json::Object(members) => {
                let parts = judge.parts(ids, value);
                for (key, member) in members.iter() {
                    self.part(
                        Step::Key(key.clone()),
                        &judge.schemas_for_member(&parts, key),
                        member,
                    );
                }
            }
            _ => {}
        }
    }

    fn part(&mut self, step: Step, ids: &[Id], value: &Json) {
        self.path.push(step);
        self.value(ids, value);
        self.path.pop();
    }

    fn number(&mut self, admitted: Types, number: &Number) {
        let is_integer = match admitted {
            _ if !admitted.meets(Types::NUMBER - Types::INTEGER) => true,
            // Any value may stand here, so only the spelling can tell.
            _ if admitted.meets(Types::OBJECT) => number.is_long_integer(),
            _ => false,
        };
        let (code, message) = if is_integer && self.doubles.contains(number.text()) {
            (
                ROUNDED_INTEGER,
                "an integer beyond 2^53 may have been rounded before it got here; pass the arguments as JSON text",
            )
        } else if number.is_long_integer() {
            (
                UNSAFE_INTEGER,
                "an integer beyond 2^53 has its exact digits only in the JSON text of the arguments",
            )
        } else {
            return;
        };
        self.found.push(Repair { path: self.path.clone(), code, message });
    }
}
