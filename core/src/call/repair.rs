//! Mends the slips that models make, in values that are invalid as sent and have one reading.

use crate::diagnostic::{Code, Grade};
use crate::fit::repair::{
    PARSED_TEXT, PARSED_TEXT_MESSAGE, Repair, WRAPPED, WRAPPED_MESSAGE, is_lone_value,
    is_placeholder,
};
use crate::json::{Json, Map, Set, parse};
use crate::schema::{Id, Node, Types};
use crate::validate::Judge;
use crate::validate::Step;
use crate::validate::parts::unions;

/// A repair: a number or a boolean was sent as text.
const UNQUOTED: Code = Code::new("repair-unquoted", Grade::Warning);

/// A repair: the word `null` stood for null, where it is no valid string.
const NULL_WORD: Code = Code::new("repair-null-word", Grade::Warning);

/// A repair: null or an empty string stood in an optional field that cannot hold it, which was
/// then left out.
const PLACEHOLDER: Code = Code::new("repair-placeholder", Grade::Warning);

/// A repair: an enum member was sent in another letter case.
const ENUM_CASE: Code = Code::new("repair-enum-case", Grade::Warning);

/// A repair: a number was sent for a string, and became its digits.
const QUOTED: Code = Code::new("repair-quoted", Grade::Warning);

/// A value after repair, which may still be invalid, with the changes that made it.
pub(crate) struct Mended {
    pub(crate) value: Json,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) has_unsafe_numbers: bool,
}

struct Mender<'a> {
    judge: &'a Judge<'a>,
    path: Vec<Step>,
    depth: usize,
    /// Large integers may have lost digits before they got here.
    is_rounded: bool,
}

/// Whether the value's type is the fault. If its own is admitted, giving it the `wanted` one would
/// only dodge the constraint that it breaks.
fn is_instead_of(admitted: Types, wanted: Types, value: &Json) -> bool {
    let own = if let Json::Number(_) = value { Types::NUMBER } else { Types::of(value) };
    admitted.meets(wanted) && !admitted.meets(own)
}

impl Judge<'_> {
    pub(crate) fn repair(
        &self,
        arguments: &Json,
        depth: usize,
        is_rounded: bool,
    ) -> Option<Mended> {
        self.rest();
        self.cost(Id::ROOT, arguments).ok()?;
        Mender { judge: self, path: Vec::new(), depth, is_rounded }.mend(
            &[Id::ROOT],
            arguments,
            true,
        )
    }
}

impl Mended {
    fn unchanged(value: Json) -> Self {
        Self { value, repairs: Vec::new(), has_unsafe_numbers: false }
    }

    /// Takes over the repairs of a part, and gives the part.
    fn absorb(&mut self, mut part: Self) -> Json {
        self.repairs.append(&mut part.repairs);
        self.has_unsafe_numbers |= part.has_unsafe_numbers;
        part.value
    }
}

impl Mender<'_> {
    fn changed(&self, value: Json, code: Code, message: &'static str) -> Mended {
        Mended {
            repairs: vec![Repair { path: self.path.clone(), code, message }],
            ..Mended::unchanged(value)
        }
    }

    /// `None` if the value is valid, or nothing in it could be mended.
    fn mend(&mut self, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Mended> {
        let judge = self.judge;
        if judge.is_tired() || self.path.len() >= self.depth || judge.all_accept(ids, value) {
            return None;
        }
        let mut readings = self.readings(ids, value);
        readings.extend(self.inside(ids, value));
        for reading in readings.iter_mut().filter(|it| Types::of(&it.value) != Types::of(value)) {
            if let Some(inner) = self.inside(ids, &reading.value) {
                reading.value = reading.absorb(inner);
            }
        }
        let (valid, mut partial): (Vec<_>, Vec<_>) =
            readings.into_iter().partition(|it| judge.all_accept(ids, &it.value));
        if !valid.is_empty() {
            return only(valid);
        }
        let wants_list = is_instead_of(judge.admitted(ids), Types::ARRAY, value);
        let wrapped =
            (may_wrap && wants_list && is_lone_value(value)).then(|| self.wrapped(ids, value));
        // A container that is mended in part makes for errors about what is really wrong.
        wrapped.flatten().or_else(|| {
            partial.pop_if(|it| (Types::OBJECT | Types::ARRAY).meets(Types::of(&it.value)))
        })
    }

    fn wrapped(&mut self, ids: &[Id], value: &Json) -> Option<Mended> {
        let mut list = self.changed(Json::array([value.clone()]), WRAPPED, WRAPPED_MESSAGE);
        if let Some(inner) = self.inside_with(ids, &list.value, false) {
            list.value = list.absorb(inner);
        }
        self.judge.all_accept(ids, &list.value).then_some(list)
    }

    /// What else a scalar may have been meant as.
    fn readings(&self, ids: &[Id], value: &Json) -> Vec<Mended> {
        let admitted = self.judge.admitted(ids);
        let mut readings = Vec::new();
        match value {
            Json::Number(number)
                if is_instead_of(admitted, Types::STRING, value)
                    && !(self.is_rounded && number.is_unsafe()) =>
            {
                readings.push(self.changed(
                    Json::String(number.text().clone()),
                    QUOTED,
                    "a number was turned into a string of its digits",
                ));
            }
            Json::String(text) => {
                // A schema that takes every type does not say that another one was meant.
                let is_typed = admitted | Types::NULL != Types::ALL;
                let parsed = parse(text, self.depth - self.path.len())
                    .ok()
                    .filter(|it| is_typed && admitted.meets(Types::of(&it.value)));
                readings.extend(parsed.and_then(|parsed| {
                    let (code, message) = match parsed.value {
                        Json::String(_) => return None,
                        Json::Null => (NULL_WORD, "the word null was read as null"),
                        Json::Bool(_) | Json::Number(_) => {
                            (UNQUOTED, "text was read as the number or boolean that it spells")
                        }
                        Json::Array(_) | Json::Object(_) => (PARSED_TEXT, PARSED_TEXT_MESSAGE),
                    };
                    Some(Mended {
                        has_unsafe_numbers: parsed.has_unsafe_numbers,
                        ..self.changed(parsed.value, code, message)
                    })
                }));
                let (mut members, lower) = (Set::default(), text.to_lowercase());
                self.enum_members(ids, value, &mut members);
                let alike = members.into_iter().filter(|member| member.to_lowercase() == lower);
                readings.extend(alike.map(|member| {
                    self.changed(
                        Json::String(member),
                        ENUM_CASE,
                        "an enum member was given its letter case",
                    )
                }));
            }
            _ => {}
        }
        readings
    }

    fn enum_members(&self, ids: &[Id], value: &Json, into: &mut Set<crate::json::Text>) {
        let parts = self.judge.parts(ids, value);
        into.extend(
            parts
                .iter()
                .filter_map(|node| node.choices())
                .flatten()
                .filter_map(Json::as_text)
                .cloned(),
        );
        unions(&parts).for_each(|(_, branches)| self.enum_members(branches, value, into));
    }

    fn inside(&mut self, ids: &[Id], value: &Json) -> Option<Mended> {
        self.inside_with(ids, value, true)
    }

    /// Mends the members or items of a container. Under a union, one branch must clearly be meant.
    fn inside_with(&mut self, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Mended> {
        let judge = self.judge;
        if !(Types::OBJECT | Types::ARRAY).meets(Types::of(value))
            || judge.is_tired()
            || judge.all_accept(ids, value)
        {
            return None;
        }
        let parts = judge.parts(ids, value);
        let mut mended = Mended::unchanged(Json::Null);
        mended.value = match value {
            Json::Object(members) => self.members(&parts, members, &mut mended),
            _ => Json::array(value.as_array().unwrap_or_default().iter().enumerate().map(
                |(index, item)| {
                    self.part(
                        Step::Index(index),
                        &Judge::schemas_for_item(&parts, index),
                        item,
                        may_wrap,
                    )
                    .map_or_else(|| item.clone(), |it| mended.absorb(it))
                },
            )),
        };
        for (_, branches) in unions(&parts) {
            let value = mended.value.clone();
            if branches.iter().any(|&branch| judge.accepts(branch, &value)) {
                continue;
            }
            let required: Vec<_> = parts.iter().flat_map(|node| node.required()).collect();
            let keeps_required = |it: &Mended| {
                required
                    .iter()
                    .all(|name| it.value.get(name).is_some() || value.get(name).is_none())
            };
            let meant = judge.meant(branches, &value).ok().filter(|meant| meant.len() == 1);
            let mut attempt = |branch: Id| {
                let mended =
                    self.inside_with(&[branch], &value, may_wrap).filter(keeps_required)?;
                Some((judge.accepts(branch, &mended.value), mended))
            };
            let chosen = match meant.iter().flatten().find_map(|&branch| attempt(branch)) {
                Some((true, valid)) => Some(valid),
                partial => {
                    let others = branches.iter().filter(|&&branch| {
                        judge.tree[branch].admits.meets(Types::of(&value))
                            && meant.as_ref().is_none_or(|meant| !meant.contains(&branch))
                    });
                    let tries = others.filter_map(|&branch| attempt(branch));
                    let valid: Vec<_> =
                        tries.filter_map(|(is_valid, it)| is_valid.then_some(it)).collect();
                    if valid.is_empty() { partial.map(|(_, it)| it) } else { only(valid) }
                }
            };
            mended.value = chosen.map_or(value, |it| mended.absorb(it));
        }
        (!mended.repairs.is_empty()).then_some(mended)
    }

    fn members(&mut self, parts: &[&Node], members: &Map<Json>, mended: &mut Mended) -> Json {
        let judge = self.judge;
        let required: Set<_> = parts.iter().flat_map(|node| node.required()).collect();
        let mut kept = Map::default();
        for (key, member) in members {
            let (ids, step) = (judge.schemas_for_member(parts, key), Step::Key(key.clone()));
            let is_optional =
                !required.contains(key) && parts.iter().any(|node| node.property(key).is_some());
            // Where null leaves a field out, the word for it must not clear the field.
            let declines =
                is_optional && judge.plan.all_required && member.as_str() == Some("null");
            match (!declines).then(|| self.part(step.clone(), &ids, member, true)).flatten() {
                Some(part) => drop(kept.insert(key.clone(), mended.absorb(part))),
                None if is_optional
                    && is_placeholder(member)
                    && !judge.all_accept(&ids, member) =>
                {
                    let path = [&self.path[..], &[step]].concat();
                    let message = "an optional field was left out: it cannot hold this placeholder";
                    mended.repairs.push(Repair { path, code: PLACEHOLDER, message });
                }
                None => drop(kept.insert(key.clone(), member.clone())),
            }
        }
        kept.into()
    }

    fn part(&mut self, step: Step, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Mended> {
        self.path.push(step);
        let mended = self.mend(ids, value, may_wrap);
        self.path.pop();
        mended
    }
}

/// The first reading, if all of them come to the same.
fn only(readings: Vec<Mended>) -> Option<Mended> {
    let mut readings = readings.into_iter();
    readings.next().filter(|first| readings.all(|other| other.value == first.value))
}
