//! Writes `12.0` as `12` where the schema wants an integer. JSON Schema takes both, but the parser
//! of a typed server does not.

use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repairs;
use crate::json::{Json, integer_digits, parse};
use crate::schema::{Id, Types};
use crate::validate::{Step, Validation};

/// A repair: an integer was written with a fraction or an exponent, as in `12.0`, and is passed on
/// as its plain digits.
const WHOLE_NUMBER: Code = Code::new("repair-whole-number", Grade::Exact);

/// `looks` counts the values that it has looked at.
fn has_disguised_integer(value: &Json, looks: &mut u64) -> bool {
    *looks += 1;
    match value {
        // From 1e21 on, an exponent marks a double, which does not have all those digits.
        Json::Number(number) => {
            *looks += number.text().len() as u64;
            !number.is_plain_integer() && number.is_whole() && number.to_f64().abs() < 1e21
        }
        Json::Array(items) => items.iter().any(|it| has_disguised_integer(it, looks)),
        Json::Object(members) => members.values().any(|it| has_disguised_integer(it, looks)),
        Json::Null | Json::Bool(_) | Json::String(_) => false,
    }
}

/// Whether [`respell`] has anything to look at.
pub(super) fn may_need_respelling(validation: &Validation<'_>, value: &Json) -> bool {
    let mut looks = 0;
    let is_found = has_disguised_integer(value, &mut looks);
    if is_found {
        // Only then is the value looked through again, a level further down.
        validation.spend(looks);
    }
    is_found
}

#[cold]
pub(super) fn respell(validation: &Validation<'_>, arguments: &mut Json, repairs: &mut Repairs) {
    Walk { validation, repairs, path: Vec::new() }.container(&[Id::ROOT], arguments);
}

struct Walk<'v, 'a> {
    validation: &'v Validation<'a>,
    repairs: &'v mut Repairs,
    path: Vec<Step>,
}

impl Walk<'_, '_> {
    fn container(&mut self, ids: &[Id], value: &mut Json) {
        let validation = self.validation;
        let applied = validation.applied_with_branches(ids, value);
        for (key, member) in
            value.members_mut().filter(|(_, it)| may_need_respelling(validation, it))
        {
            self.part(Step::Key(key.clone()), &validation.member_schemas(&applied, key), member);
        }
        let items = value.as_array_mut().into_iter().flatten().enumerate();
        for (index, item) in items.filter(|(_, it)| may_need_respelling(validation, it)) {
            self.part(Step::Index(index), &validation.item_schemas(&applied, index), item);
        }
    }

    fn part(&mut self, step: Step, ids: &[Id], value: &mut Json) {
        if ids.is_empty() || self.validation.is_exhausted() {
            return;
        }
        self.path.push(step);
        match &*value {
            Json::Number(number) => {
                let digits = self.wants_integer(ids).then(|| integer_digits(number)).flatten();
                if let Some(plain) = digits.and_then(|digits| parse(&digits, 0).ok()) {
                    *value = plain.value;
                    let message = "an integer was written as its plain digits";
                    self.repairs.push(&self.path, WHOLE_NUMBER, message);
                }
            }
            _ => self.container(ids, value),
        }
        self.path.pop();
    }

    /// A `number` is no integer, even if its enum lists only whole ones.
    fn wants_integer(&self, ids: &[Id]) -> bool {
        let stated = || {
            self.validation.applied(ids, None).nodes().fold(Types::ALL, |all, it| all & it.types)
        };
        let is_number =
            |types: Types| types != Types::ALL && types.meets(Types::NUMBER - Types::INTEGER);
        self.validation.admitted(ids) & Types::NUMBER == Types::INTEGER && !is_number(stated())
    }
}
