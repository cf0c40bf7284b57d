//! Constraints that the target cannot be told: loosened, described, and left to `call`.

use super::{Draft, Hint, Pass};
use crate::diagnostic::{Code, Grade};
use crate::fit::rules::LENGTHS;
use crate::json::{Json, MAX_SAFE_INTEGER, Map};
use crate::pattern::{Support, support};
use crate::schema::{
    Id, Keyword, Keywords, Node, Operand, PATTERN_RESPELLED, Place, READ_ALIKE, Types,
};

/// The target cannot be told this constraint. The description says it, and `call` enforces it.
pub(super) const CONSTRAINT_ENFORCED: Code = Code::new("constraint-enforced", Grade::Enforced);

/// The target does not take this `format` or content keyword, so the description says it. Formats
/// are enforced only with the option `assertFormats`.
const FORMAT_DESCRIBED: Code = Code::new("format-described", Grade::Exact);

/// An exclusive bound on an integer is written as the inclusive bound next to it.
const BOUND_RESPELLED: Code = Code::new("bound-respelled", Grade::Exact);

/// A keyword is left out because it is about values of a type that the schema does not take.
const KEYWORD_IDLE: Code = Code::new("keyword-idle", Grade::Exact);

/// An array without `items` is given some, which take any value.
const ITEMS_ADDED: Code = Code::new("items-added", Grade::Exact);

/// Longer than this, a pattern tells a model less than the format beside it does.
const READABLE_PATTERN: usize = 80;

impl Pass<'_> {
    /// Leaves in the draft the constraints on `types` that can be told, and those for which
    /// `is_taken_over` says that the caller deals with them. The others are described.
    pub(crate) fn keep_constraints(
        &mut self,
        draft: &mut Draft,
        types: Types,
        is_taken_over: impl Fn(Keyword) -> bool,
    ) {
        let place = draft.node.place;
        let has_format = draft.node.has(Keyword::Format);
        let refuses_lengths = self.allowed.no_lengths_with_patterns
            && (has_format || draft.node.has(Keyword::Pattern));
        let is_bounded = (draft.node.has(Keyword::Minimum), draft.node.has(Keyword::Maximum));
        let mut told = Keywords::default();
        draft.node.entries.retain_mut(|(keyword, operand)| {
            if keyword.is_annotation() || *keyword == Keyword::Type {
                return true;
            }
            if !keyword.applies_to().meets(types) {
                // Where several types were split into branches, it has gone to another of them.
                if !keyword.applies_to().meets(draft.node.admits) {
                    let message = "left out: no valid value has the type that it is about";
                    self.findings.add_at(KEYWORD_IDLE, place, *keyword, message);
                }
                return false;
            }
            if is_taken_over(*keyword) {
                return true;
            }
            let mut tell = |keyword: Keyword, value: &Json| {
                let has_room = stands_alone(keyword)
                    && !told.has(keyword)
                    && !(refuses_lengths && LENGTHS.contains(&keyword));
                has_room.then(|| self.spelling(place, keyword, value, types))?
            };
            if let Operand::Data(value) = operand {
                if let Some(spelling) = tell(*keyword, value) {
                    *value = spelling;
                    told.insert(*keyword);
                    return true;
                }
                if let Some((bound, next)) = inclusive(*keyword, value, types, is_bounded)
                    .filter(|(bound, next)| tell(*bound, next).is_some())
                {
                    let message = "written as an inclusive bound";
                    self.findings.add_at(BOUND_RESPELLED, place, *keyword, message);
                    (*keyword, *value) = (bound, next);
                    told.insert(bound);
                    return true;
                }
            }
            let is_unreadable = has_format && *keyword == Keyword::Pattern && is_long(operand);
            let is_new =
                |hint: &Hint| draft.hints.last().is_none_or(|last| last.words != hint.words);
            let hint =
                self.withhold(place, *keyword, operand).filter(|it| !is_unreadable && is_new(it));
            draft.hints.extend(hint);
            false
        });
    }

    /// The value of a constraint as the target can be told it.
    pub(super) fn spelling(
        &mut self,
        place: Place,
        keyword: Keyword,
        value: &Json,
        types: Types,
    ) -> Option<Json> {
        let spelling = self.allowed.spelling(keyword, value, types)?;
        if keyword == Keyword::Pattern && spelling != *value {
            self.findings.add_at(PATTERN_RESPELLED, place, keyword, READ_ALIKE);
        }
        Some(spelling)
    }

    /// `patternProperties` as the target can be told it.
    pub(super) fn key_patterns(&mut self, place: Place, source: &Map<Id>) -> Option<Map<Id>> {
        let mut spelled = Map::with_capacity(source.len());
        for (pattern, &id) in source {
            spelled.insert(self.allowed.pattern_spelling(pattern)?, id);
        }
        // Two patterns may have one spelling, as `\d` and `[0-9]` do.
        if spelled.len() < source.len() {
            return None;
        }
        if !spelled.keys().eq(source.keys()) {
            self.findings.add_at(PATTERN_RESPELLED, place, Keyword::PatternProperties, READ_ALIKE);
        }
        Some(spelled)
    }

    /// Records that a constraint is not told, and gives the words that stand for it.
    pub(super) fn withhold(
        &mut self,
        place: Place,
        keyword: Keyword,
        operand: &Operand,
    ) -> Option<Hint> {
        if matches!(keyword, Keyword::Format | Keyword::ContentEncoding | Keyword::ContentMediaType)
        {
            self.findings.add_at(FORMAT_DESCRIBED, place, keyword, "moved into the description");
        } else {
            self.loosened += 1;
            // Reading has already reported that only the server checks it.
            let is_unchecked = keyword == Keyword::Pattern
                && matches!(operand, Operand::Data(Json::String(it)) if support(it, false) != Support::Matchable);
            if !is_unchecked {
                let message = "the target cannot be told this, so `call` enforces it";
                self.findings.add_at(CONSTRAINT_ENFORCED, place, keyword, message);
            }
        }
        Hint::of(self.tree, keyword, operand)
    }

    /// Describes these keywords of the draft, whatever the target takes.
    pub(crate) fn withhold_all(&mut self, draft: &mut Draft, keywords: &[Keyword]) {
        for &keyword in keywords {
            while let Some(operand) = draft.node.take(keyword) {
                let hint = self.withhold(draft.node.place, keyword, &operand);
                draft.hints.extend(hint);
            }
        }
    }

    pub(crate) fn report_one_of_widened(&mut self, place: Place) {
        let message = "written as `anyOf`; `call` enforces that only one branch fits";
        self.findings.add_at(CONSTRAINT_ENFORCED, place, Keyword::OneOf, message);
    }

    /// The `items` for an array that has none.
    pub(crate) fn items_of_any_value(&mut self, place: Place) -> Id {
        self.findings.add(ITEMS_ADDED, place, "given `items` that take any value");
        self.tree.add(Node::any(place))
    }
}

fn is_long(pattern: &Operand) -> bool {
    matches!(pattern, Operand::Data(Json::String(text)) if text.len() > READABLE_PATTERN)
}

/// Whether it means the same whatever became of the keywords around it.
fn stands_alone(keyword: Keyword) -> bool {
    !matches!(
        keyword,
        Keyword::MinContains
            | Keyword::MaxContains
            | Keyword::DependentRequired
            | Keyword::Const
            | Keyword::Enum
    )
}

fn inclusive(
    keyword: Keyword,
    bound: &Json,
    types: Types,
    (has_least, has_most): (bool, bool),
) -> Option<(Keyword, Json)> {
    let bound =
        bound.as_f64().filter(|bound| types == Types::INTEGER && bound.abs() < MAX_SAFE_INTEGER)?;
    match keyword {
        Keyword::ExclusiveMinimum if !has_least => {
            Some((Keyword::Minimum, Json::integer(bound.floor() as i64 + 1)))
        }
        Keyword::ExclusiveMaximum if !has_most => {
            Some((Keyword::Maximum, Json::integer(bound.ceil() as i64 - 1)))
        }
        _ => None,
    }
}
