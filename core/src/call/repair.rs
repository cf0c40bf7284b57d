//! Repairs the slips that models make, in values that are invalid as sent and have one reading.

use foldhash::HashMap;

use crate::diagnostic::{Code, Grade};
use crate::fit::repair::{
    PARSED_TEXT, PARSED_TEXT_MESSAGE, PLACEHOLDER, Repairs, SLOPPY_TEXT, SLOPPY_TEXT_MESSAGE,
    WRAPPED, WRAPPED_MESSAGE, is_lone_value, is_placeholder,
};
use crate::json::{Json, Map, Set, Text, parse, parse_sloppy};
use crate::schema::{Id, Keyword, Types};
use crate::validate::{Applied, Kind, Step, Validation, Violation};

/// A repair: a number or a boolean was sent as text.
const UNQUOTED: Code = Code::new("repair-unquoted", Grade::Warning);

/// A repair: the word `null` stood for null, where it is no valid string.
const NULL_WORD: Code = Code::new("repair-null-word", Grade::Warning);

/// A repair: an enum member was sent in another letter case, or with blanks or quotes around it.
const ENUM_CASE: Code = Code::new("repair-enum-case", Grade::Warning);

/// A repair: a number was sent for a string, and became its digits.
const QUOTED: Code = Code::new("repair-quoted", Grade::Warning);

/// Repair's share of a call's budget. The rest is kept for saying what is wrong.
const STEPS: u64 = 35_000_000;
/// The steps that it takes to make one change.
const STEPS_PER_CHANGE: u64 = 50;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) depth: usize,
    /// Large integers may have lost digits, and `3.10` its zero, so neither is made into a string.
    pub(super) sent_as_doubles: bool,
    /// Repair is off, but a string is the only way to send a long integer exactly.
    pub(super) only_long_integers: bool,
    /// The model writes null to leave a field out.
    pub(super) null_omits: bool,
}

/// A value after repair, which may still be invalid, with the changes that made it.
#[derive(Default)]
pub(super) struct Repaired {
    pub(super) value: Json,
    pub(super) repairs: Repairs,
}

struct Repairer<'v, 'a> {
    validation: &'v Validation<'a>,
    rules: Rules,
    path: Vec<Step>,
    /// The enum members that each list of schemas has, by their lower case.
    spellings: HashMap<Vec<Id>, HashMap<String, Set<Text>>>,
    /// JSON text that could not be read for certain.
    ambiguous: Option<Violation>,
}

/// Repairs invalid arguments as far as it can. It also returns what kept it from going further.
pub(super) fn repair(
    validation: &Validation<'_>,
    arguments: &Json,
    rules: Rules,
) -> (Option<Repaired>, Option<Violation>) {
    let (path, spellings, ambiguous) = Default::default();
    let mut repairer = Repairer { validation, rules, path, spellings, ambiguous };
    let repaired = repairer.invalid(&[Id::ROOT], arguments, true);
    match repairer.must_stop() {
        // Other readings may have gone untried, so none of those that were found is certain.
        true => (None, Some(Violation::new(&[], Kind::TooManyRepairs))),
        false => (repaired, repairer.ambiguous),
    }
}

impl Repaired {
    /// Takes over the repairs of a part, and gives the part.
    fn absorb(&mut self, part: Self) -> Json {
        self.repairs.append(part.repairs);
        part.value
    }
}

impl Repairer<'_, '_> {
    fn must_stop(&self) -> bool {
        self.validation.spent() > STEPS || self.validation.is_exhausted()
    }

    #[inline(never)]
    fn changed(&self, value: Json, code: Code, message: &'static str) -> Repaired {
        self.validation.spend(STEPS_PER_CHANGE + self.path.len() as u64);
        let mut repairs = Repairs::default();
        repairs.push(&self.path, code, message);
        Repaired { value, repairs }
    }

    /// `None` if the part is valid, or nothing in it could be repaired.
    fn part(&mut self, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Repaired> {
        let may_try = !self.must_stop() && self.path.len() < self.rules.depth;
        let is_invalid = may_try && !self.validation.all_accept(ids, value);
        is_invalid.then(|| self.invalid(ids, value, may_wrap)).flatten()
    }

    fn invalid(&mut self, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Repaired> {
        let validation = self.validation;
        let may_wrap = may_wrap
            && !self.rules.only_long_integers
            && is_instead_of(validation.admitted(ids), Types::ARRAY, value)
            && is_lone_value(value);
        if is_container(value) && !may_wrap {
            return self.inside(ids, value, true);
        }
        let mut readings = self.readings(ids, value);
        for reading in &mut readings {
            if let Some(inner) = self.inside(ids, &reading.value, true) {
                reading.value = reading.absorb(inner);
            }
        }
        readings.extend(self.inside(ids, value, true));
        let (valid, mut partial): (Vec<_>, Vec<_>) =
            readings.into_iter().partition(|it| validation.all_accept(ids, &it.value));
        if !valid.is_empty() {
            return only(valid);
        }
        // A container that is repaired in part makes for errors about what is really wrong.
        let wrapped = may_wrap.then(|| self.wrapped(ids, value)).flatten();
        wrapped.or_else(|| partial.pop_if(|it| is_container(&it.value)))
    }

    #[inline(never)]
    fn wrapped(&mut self, ids: &[Id], value: &Json) -> Option<Repaired> {
        let mut list = self.changed(Json::array([value.clone()]), WRAPPED, WRAPPED_MESSAGE);
        if let Some(inner) = self.inside(ids, &list.value, false) {
            list.value = list.absorb(inner);
        }
        self.validation.all_accept(ids, &list.value).then_some(list)
    }

    /// What else a scalar may have been meant as.
    #[inline(never)]
    fn readings(&mut self, ids: &[Id], value: &Json) -> Vec<Repaired> {
        let admitted = self.validation.admitted(ids);
        match value {
            Json::String(text) if self.rules.only_long_integers => {
                let is_long =
                    |it: &Repaired| matches!(&it.value, Json::Number(it) if it.is_unsafe());
                Vec::from_iter(self.parsed(text, admitted).filter(is_long))
            }
            Json::String(text) => {
                let message = "an enum member was spelled as the schema has it";
                let (parsed, members) = (self.parsed(text, admitted), self.members_like(ids, text));
                let recased = |member| self.changed(Json::String(member), ENUM_CASE, message);
                parsed.into_iter().chain(members.into_iter().map(recased)).collect()
            }
            Json::Number(number)
                if is_instead_of(admitted, Types::STRING, value)
                    && !self.rules.only_long_integers
                    && (!self.rules.sent_as_doubles
                        || (number.is_plain_integer() && !number.is_unsafe())) =>
            {
                let message = "a number was turned into a string of its digits";
                vec![self.changed(Json::String(number.text().clone()), QUOTED, message)]
            }
            _ => Vec::new(),
        }
    }

    /// The value that `text` spells, if it has one of the `admitted` types.
    fn parsed(&mut self, text: &str, admitted: Types) -> Option<Repaired> {
        // A schema that takes every type does not say that another one was meant.
        let other_types = admitted - Types::STRING;
        if admitted | Types::NULL == Types::ALL || other_types == Types::NONE {
            return None;
        }
        self.validation.spend(STEPS_PER_CHANGE + text.len() as u64);
        // Where a string may stand, `None` is as likely to be a word as Python's null.
        let may_mend = !(self.rules.only_long_integers
            || (text.trim() == "None" && admitted.meets(Types::STRING)));
        let room = self.rules.depth.saturating_sub(self.path.len());
        let mut parsed = parse_sloppy(text, room, may_mend).ok()?;
        // It was encoded twice. Where a string may stand, the quotes are not known to be a slip.
        if let Some(inner) = parsed.value.as_str()
            && may_mend
            && parsed.ambiguity.is_none()
            && !admitted.meets(Types::STRING)
        {
            parsed = parse(inner, room).ok().filter(|it| !it.value.is_null())?;
        }
        other_types.meets(Types::of(&parsed.value)).then_some(())?;
        if let Some((ambiguity, inner)) = parsed.ambiguity {
            let path = [&self.path[..], &inner].concat();
            self.ambiguous.get_or_insert(Violation::new(&path, Kind::Ambiguous(ambiguity)));
            return None;
        }
        let (code, message) = match parsed.value {
            Json::Null => (NULL_WORD, "the word null was read as null"),
            Json::Array(_) | Json::Object(_) => (PARSED_TEXT, PARSED_TEXT_MESSAGE),
            _ => (UNQUOTED, "text was read as the number or boolean that it spells"),
        };
        let mut repaired = self.changed(parsed.value, code, message);
        if parsed.was_sloppy {
            repaired.repairs.push(&self.path, SLOPPY_TEXT, SLOPPY_TEXT_MESSAGE);
        }
        Some(repaired)
    }

    /// The enum members that differ from `text` only in letter case, or in blanks or quotes around it.
    fn members_like(&mut self, ids: &[Id], text: &str) -> Set<Text> {
        let validation = self.validation;
        let spellings = self.spellings.entry(ids.to_vec()).or_insert_with(|| {
            let mut spellings: HashMap<String, Set<Text>> = HashMap::default();
            let followed = |keyword: Keyword| keyword.is_in_place() && keyword != Keyword::Not;
            for id in validation.tree.reachable(ids.iter().copied(), followed) {
                let members = validation.tree[id].choices().unwrap_or_default();
                validation.spend(STEPS_PER_CHANGE * (1 + members.len() as u64));
                for member in members.iter().filter_map(Json::as_text) {
                    spellings.entry(member.to_lowercase()).or_default().insert(member.clone());
                }
            }
            spellings
        });
        let text = text.to_lowercase();
        let unquoted = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote);
        let bare = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(text.trim());
        spellings.get(&text).or_else(|| spellings.get(bare)).cloned().unwrap_or_default()
    }

    /// Repairs the members or items of a container.
    fn inside(&mut self, ids: &[Id], value: &Json, may_wrap: bool) -> Option<Repaired> {
        let validation = self.validation;
        if !is_container(value) || self.must_stop() {
            return None;
        }
        let (applied, mut whole) = (validation.applied(ids, Some(value)), Repaired::default());
        whole.value = match value {
            Json::Object(members) => self.members(&applied, members, &mut whole),
            _ => self.items(&applied, value.as_array()?, may_wrap, &mut whole),
        };
        for (_, branches) in &applied.unions {
            if let Some(chosen) = self.branch(&applied, branches, &whole.value, may_wrap) {
                whole.value = whole.absorb(chosen);
            }
        }
        (whole.repairs.count() > 0).then_some(whole)
    }

    fn items(
        &mut self,
        applied: &Applied<'_>,
        items: &[Json],
        may_wrap: bool,
        whole: &mut Repaired,
    ) -> Json {
        let may_wrap = may_wrap && !crate::fit::repair::is_row_or_column(items);
        let mut kept = items.to_vec();
        for (index, item) in kept.iter_mut().enumerate() {
            if self.must_stop() {
                break;
            }
            self.path.push(Step::Index(index));
            let ids = self.validation.item_schemas(applied, index);
            if let Some(repaired) = self.part(&ids, item, may_wrap) {
                *item = whole.absorb(repaired);
            }
            self.path.pop();
        }
        Json::Array(kept.into())
    }

    fn members(
        &mut self,
        applied: &Applied<'_>,
        members: &Map<Json>,
        whole: &mut Repaired,
    ) -> Json {
        let mut kept = members.clone();
        kept.retain(|key, member| {
            if self.must_stop() {
                return true;
            }
            self.path.push(Step::Key(key.clone()));
            let ids = self.validation.member_schemas(applied, key);
            let is_optional =
                applied.properties.contains_key(key) && !applied.required.contains(key);
            let is_none = member.as_str() == Some("None")
                && !self.validation.admitted(&ids).meets(Types::STRING);
            // Where null leaves a field out, the word for it must not clear the field.
            let declines = is_optional
                && self.rules.null_omits
                && (is_none || member.as_str() == Some("null"));
            let repaired = (!declines).then(|| self.part(&ids, member, true)).flatten();
            let is_left_out = repaired.is_none()
                && is_optional
                && !self.rules.only_long_integers
                && (is_none || is_placeholder(member))
                && !self.validation.all_accept(&ids, member);
            if let Some(repaired) = repaired {
                *member = whole.absorb(repaired);
            } else if is_left_out {
                let message = "an optional field was left out: it cannot hold this placeholder";
                whole.repairs.push(&self.path, PLACEHOLDER, message);
            }
            self.path.pop();
            !is_left_out
        });
        kept.into()
    }

    /// Repairs a container for the one branch of a union that is clearly meant.
    fn branch(
        &mut self,
        around: &Applied<'_>,
        branches: &[Id],
        value: &Json,
        may_wrap: bool,
    ) -> Option<Repaired> {
        let validation = self.validation;
        let candidates = validation.candidates(branches, value);
        if candidates.iter().any(|&branch| validation.accepts(branch, value)) {
            return None;
        }
        let meant = validation.meant(branches, value).ok().filter(|meant| meant.len() == 1);
        let meant = meant.unwrap_or_default();
        let others = candidates.iter().filter(|branch| !meant.contains(branch));
        let (mut valid, mut partial) = (Vec::new(), None);
        for branch in meant.iter().chain(others) {
            let Some(tried) = self.inside(&[*branch], value, may_wrap) else { continue };
            validation.spend(around.required.len() as u64);
            let is_lost =
                |name: &&Text| value.get(name).is_some() && tried.value.get(name).is_none();
            match (meant.contains(branch), validation.accepts(*branch, &tried.value)) {
                _ if around.required.iter().any(is_lost) => {}
                (true, true) => return Some(tried),
                (true, false) => partial = Some(tried),
                (false, true) => valid.push(tried),
                (false, false) => {}
            }
        }
        if valid.is_empty() { partial } else { only(valid) }
    }
}

fn is_container(value: &Json) -> bool {
    matches!(value, Json::Array(_) | Json::Object(_))
}

/// Whether the value's type is what is wrong. If its own is admitted, giving it the `wanted` one
/// would only dodge the constraint that it breaks.
fn is_instead_of(admitted: Types, wanted: Types, value: &Json) -> bool {
    let own = if let Json::Number(_) = value { Types::NUMBER } else { Types::of(value) };
    admitted.meets(wanted) && !admitted.meets(own)
}

/// The first reading, if all of them come to the same.
fn only(readings: Vec<Repaired>) -> Option<Repaired> {
    let mut readings = readings.into_iter();
    readings.next().filter(|first| readings.all(|other| other.value == first.value))
}
