//! Takes a value back from the model.

use super::{CodecId, Plan, Spend};
use crate::diagnostic::Code;
use crate::fit::repair::{self, MayRepair, Repairs};
use crate::fit::rewrite::Rewrite;
use crate::json::{Json, Parsed, Text, parse_sloppy};
use crate::schema::{Id, Tree, Types};
use crate::validate::{Kind, Step, Validation, Violation};

/// More violations than this could not all be shown.
const MOST_VIOLATIONS: usize = 32;

/// A call's arguments in the source's terms, not yet validated.
#[derive(Default)]
pub(crate) struct Restored {
    pub(crate) value: Json,
    /// In the model's terms.
    pub(crate) violations: Vec<Violation>,
    pub(crate) repairs: Repairs,
    /// Values that matched no branch of their union, with the source branch that each was restored for.
    guesses: Vec<(Option<usize>, Id)>,
    /// The places of the guesses, each as a step from an earlier one or from the root.
    places: Vec<(Option<usize>, Step)>,
}

impl Restored {
    /// A value that is valid, but not for the branch that it was restored for, may mean something
    /// else than the model wrote. The violations are in the source's terms.
    pub(crate) fn wrong_guesses(&self, accepts: impl Fn(Id, &Json) -> bool) -> Vec<Violation> {
        let mut parts: Vec<Option<&Json>> = Vec::with_capacity(self.places.len());
        let part = |parts: &[_], place: Option<usize>| {
            place.map_or(Some(&self.value), |at| *parts.get(at)?)
        };
        for (parent, step) in &self.places {
            parts.push(part(&parts, *parent).and_then(|parent| step.of(parent)));
        }
        let is_wrong = |(place, branch): &&(Option<usize>, Id)| {
            part(&parts, *place).is_some_and(|part| !accepts(*branch, part))
        };
        let violation = |(place, _): &(Option<usize>, Id)| {
            let at = |place: &Option<usize>| self.places.get((*place)?);
            let way_up = std::iter::successors(at(place), |(parent, _)| at(parent));
            let mut path: Vec<Step> = way_up.map(|(_, step)| step.clone()).collect();
            path.reverse();
            Violation::new(&path, Kind::WrongBranch)
        };
        self.guesses.iter().filter(is_wrong).take(MOST_VIOLATIONS).map(violation).collect()
    }
}

impl Plan {
    pub(crate) fn restore(
        &self,
        validation: &Validation<'_>,
        sent: &Json,
        may_repair: MayRepair,
        depth: usize,
        repairs: Repairs,
    ) -> Restored {
        let mut inbound = Inbound {
            plan: self,
            tree: validation.tree,
            spend: &|steps| validation.spend(steps as u64),
            may_repair: may_repair.values,
            may_repair_keys: may_repair.keys,
            depth,
            wire_path: Vec::new(),
            source_path: Vec::new(),
            known_places: Vec::new(),
            restored: Restored { repairs, ..Restored::default() },
        };
        let value = inbound.restore(self.root, sent);
        Restored { value, ..inbound.restored }
    }
}

/// A value on its way from the model. What cannot be restored is left for validation to judge.
pub(crate) struct Inbound<'a> {
    plan: &'a Plan,
    pub(crate) tree: &'a Tree,
    /// For work that grows with the schema, and not only with the value.
    pub(crate) spend: Spend<'a>,
    pub(crate) may_repair: bool,
    pub(crate) may_repair_keys: bool,
    depth: usize,
    wire_path: Vec<Step>,
    source_path: Vec<Step>,
    /// For the first steps of `source_path`, where each is in `Restored::places`.
    known_places: Vec<usize>,
    restored: Restored,
}

impl Inbound<'_> {
    pub(crate) fn restore(&mut self, codec: Option<CodecId>, sent: &Json) -> Json {
        match self.plan.effective(codec) {
            Some(codec) if !sent.is_null() => codec.restore(sent, self),
            _ => sent.clone(),
        }
    }

    /// Restores a part, which lies `wire` further on as sent and `source` further on as restored.
    pub(crate) fn descend(
        &mut self,
        codec: Option<CodecId>,
        sent: &Json,
        wire: &[Step],
        source: Option<Step>,
    ) -> Json {
        if codec.is_none() {
            return sent.clone();
        }
        if self.room() == 0 {
            self.refuse_too_deep();
            return sent.clone();
        }
        let lengths = (self.wire_path.len(), self.source_path.len());
        self.wire_path.extend_from_slice(wire);
        self.source_path.extend(source);
        let value = self.restore(codec, sent);
        self.wire_path.truncate(lengths.0);
        self.source_path.truncate(lengths.1);
        self.known_places.truncate(lengths.1);
        value
    }

    /// Whether the values of `codec` are restored by an `R`.
    pub(crate) fn is_restored_by<R: Rewrite>(&self, codec: Option<CodecId>) -> bool {
        self.plan.effective(codec).is_some_and(|it| it.as_a::<R>().is_some())
    }

    /// How many more levels may nest here.
    pub(crate) fn room(&self) -> usize {
        self.depth.saturating_sub(self.source_path.len())
    }

    pub(crate) fn guessed(&mut self, branch: Id) {
        for step in self.source_path.iter().skip(self.known_places.len()) {
            self.restored.places.push((self.known_places.last().copied(), step.clone()));
            self.known_places.push(self.restored.places.len() - 1);
        }
        self.restored.guesses.push((self.known_places.last().copied(), branch));
    }

    pub(crate) fn repaired(&mut self, code: Code, message: &'static str) {
        self.restored.repairs.push(&self.source_path, code, message);
    }

    /// Reports that the source's property `name` was sent in another spelling.
    pub(crate) fn respelled(&mut self, name: &Text) {
        self.source_path.push(Step::Key(name.clone()));
        self.repaired(repair::RESPELLED, repair::RESPELLED_MESSAGE);
        self.source_path.pop();
    }

    pub(crate) fn refuse(&mut self, kind: Kind) {
        self.refuse_at(&[], kind);
    }

    pub(crate) fn refuse_too_deep(&mut self) {
        self.refuse(Kind::TooDeep);
    }

    pub(crate) fn refuse_at(&mut self, further: &[Step], kind: Kind) {
        if self.restored.violations.len() < MOST_VIOLATIONS {
            self.restored
                .violations
                .push(Violation::new(&[&self.wire_path, further].concat(), kind));
        }
    }

    pub(crate) fn parse(
        &mut self,
        text: &str,
        may_mend: bool,
    ) -> Result<Json, crate::diagnostic::Error> {
        parse_sloppy(text, self.room(), may_mend).map(|parsed| self.take(parsed))
    }

    fn take(&mut self, parsed: Parsed) -> Json {
        if parsed.was_sloppy {
            self.repaired(repair::SLOPPY_TEXT, repair::SLOPPY_TEXT_MESSAGE);
        }
        if let Some((ambiguity, inner)) = &parsed.ambiguity {
            self.refuse_at(inner, Kind::Ambiguous(*ambiguity));
        }
        parsed.value
    }

    /// The object or array that `sent` holds as JSON text, where that may be repaired.
    pub(crate) fn unquoted(&mut self, sent: &Json, wanted: Types) -> Option<Json> {
        let text = sent.as_str().filter(|_| self.may_repair)?;
        let wanted = wanted & (Types::OBJECT | Types::ARRAY);
        let parsed = parse_sloppy(text, self.room(), true).ok();
        let parsed = parsed.filter(|it| wanted.meets(Types::of(&it.value)))?;
        self.repaired(repair::PARSED_TEXT, repair::PARSED_TEXT_MESSAGE);
        Some(self.take(parsed))
    }

    /// A list that was sent as JSON text or as its one item. These repairs cannot wait for validation,
    /// since the items have yet to be restored.
    pub(crate) fn as_list(&mut self, sent: &Json) -> Option<Json> {
        self.unquoted(sent, Types::ARRAY).or_else(|| {
            (self.may_repair && repair::is_lone_value(sent)).then(|| {
                self.repaired(repair::WRAPPED, repair::WRAPPED_MESSAGE);
                Json::array([sent.clone()])
            })
        })
    }
}
