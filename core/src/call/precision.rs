//! What becomes of an integer beyond 2^53, where a double no longer holds every integer.
//!
//! toolshape keeps every digit. Such an integer is refused only if the caller says that it has
//! been a double, or will be one.

use super::CallOptions;
use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repairs;
use crate::json::{Json, Number, Set, Text, parse};
use crate::schema::{Id, Types};
use crate::validate::{Kind, Step, Validation, Violation};

/// A call has an integer beyond 2^53. This is listed in its `repairs`, since a double no longer
/// holds every integer there. The JSON text of the arguments has every digit that toolshape was
/// given.
const UNSAFE_INTEGER: Code = Code::new("unsafe-integer", Grade::Warning);

/// No refusal shows more.
const VIOLATIONS: usize = 5;

struct Search<'v, 'a> {
    validation: &'v Validation<'a>,
    options: &'v CallOptions,
    /// The large numbers that have been doubles. One that came inside a string has not.
    doubles: Set<Text>,
    path: Vec<Step>,
    kept: Repairs,
    refused: Vec<Violation>,
}

/// A warning for each long integer in `arguments`, or the places of those that are not exact.
pub(super) fn check(
    validation: &Validation<'_>,
    sent: &Json,
    arguments: &Json,
    options: &CallOptions,
) -> Result<Repairs, Vec<Violation>> {
    let (doubles, path, kept, refused) = Default::default();
    let mut search = Search { validation, options, doubles, path, kept, refused };
    if options.sent_as_doubles {
        collect_unsafe(sent, &mut search.doubles);
    }
    // The schema matters only where an integer may be refused.
    let may_refuse = !search.doubles.is_empty() || options.read_as_doubles;
    search.value(if may_refuse { &[Id::ROOT] } else { &[] }, arguments);
    validation.check_budget().map_err(|violation| vec![violation])?;
    if search.refused.is_empty() { Ok(search.kept) } else { Err(search.refused) }
}

fn collect_unsafe(value: &Json, into: &mut Set<Text>) {
    match value {
        Json::Number(number) if number.is_unsafe() => into.extend([number.text().clone()]),
        Json::Array(items) => items.iter().for_each(|item| collect_unsafe(item, into)),
        Json::Object(members) => members.values().for_each(|member| collect_unsafe(member, into)),
        _ => {}
    }
}

/// Whether [`check`] has anything to look at.
pub(super) fn has_unsafe_number(value: &Json) -> bool {
    match value {
        Json::Number(number) => number.is_unsafe(),
        Json::Array(items) => items.iter().any(has_unsafe_number),
        Json::Object(members) => members.values().any(has_unsafe_number),
        Json::Null | Json::Bool(_) | Json::String(_) => false,
    }
}

fn may_hold_long_integer(value: &Json) -> bool {
    matches!(value, Json::Array(_) | Json::Object(_)) || has_unsafe_number(value)
}

impl Search<'_, '_> {
    fn value(&mut self, ids: &[Id], value: &Json) {
        let validation = self.validation;
        if let Json::Number(number) = value {
            return self.number(validation.admitted(ids), number);
        }
        if validation.is_exhausted() {
            return;
        }
        let applied = (!ids.is_empty()).then(|| validation.applied_with_branches(ids, value));
        let items = value.as_array().unwrap_or_default().iter().enumerate();
        for (index, item) in items.filter(|(_, item)| may_hold_long_integer(item)) {
            let ids = applied.as_ref().map(|it| validation.item_schemas(it, index));
            self.part(Step::Index(index), &ids.unwrap_or_default(), item);
        }
        let members = value.as_object().into_iter().flatten();
        for (key, member) in members.filter(|(_, member)| may_hold_long_integer(member)) {
            let ids = applied.as_ref().map(|it| validation.member_schemas(it, key));
            self.part(Step::Key(key.clone()), &ids.unwrap_or_default(), member);
        }
    }

    fn part(&mut self, step: Step, ids: &[Id], value: &Json) {
        self.path.push(step);
        self.value(ids, value);
        self.path.pop();
    }

    fn number(&mut self, admitted: Types, number: &Number) {
        let is_integer_meant = match admitted {
            // The call will be refused for the number's type.
            _ if !admitted.meets(Types::NUMBER | Types::STRING) => return,
            _ if !admitted.meets(Types::NUMBER - Types::INTEGER) => true,
            // Any value may stand here, so only the spelling can tell.
            _ if admitted.meets(Types::OBJECT) => number.is_long_integer(),
            _ => false,
        };
        let is_rounded = match self.doubles.contains(number.text()) {
            true => is_integer_meant,
            false => {
                self.options.read_as_doubles
                    && (is_integer_meant || number.is_long_integer())
                    && !survives_as_double(number, is_integer_meant)
            }
        };
        if is_rounded && self.refused.len() < VIOLATIONS {
            // A string for an integer is restored to a number, which the reader would round.
            let may_quote = admitted.meets(Types::STRING) || !self.options.read_as_doubles;
            self.refused.push(Violation::new(&self.path, Kind::LongInteger { may_quote }));
        } else if number.is_long_integer() {
            let message = "an integer beyond 2^53 has its exact digits only in the JSON text of the arguments";
            self.kept.push(&self.path, UNSAFE_INTEGER, message);
        }
    }
}

/// Whether the nearest double is written with the same value, and for an integer also has it.
fn survives_as_double(number: &Number, is_integer_meant: bool) -> bool {
    let double = number.to_f64();
    let is_same =
        |text: String| parse(&text, 0).is_ok_and(|it| it.value == Json::Number(number.clone()));
    is_same(double.to_string()) && (!is_integer_meant || is_same(format!("{double:.0}")))
}
