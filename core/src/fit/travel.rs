//! Takes a value through the plan: out to the model (`express`), and back (`restore`).

use super::codec::{Codec, CodecId, Plan};
use super::overlap::matches;
use crate::diagnostic::Code;
use crate::fit::repair::Repair;
use crate::json::Json;
use crate::schema::{Id, Tree, Types};
use crate::validate::{Kind, Step, Violation};

/// More faults than this could not all be shown.
const FAULTS: usize = 32;
/// How often expressing may turn from one branch of a union to the next.
const SECOND_TRIES: usize = 10_000;

/// A call's arguments in the source's terms, not yet validated.
pub(crate) struct Restored {
    pub(crate) value: Json,
    /// In the model's terms.
    pub(crate) faults: Vec<Violation>,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) has_unsafe_numbers: bool,
    /// Values that matched no branch of their union, with the source branch that each was restored for.
    guesses: Vec<(Option<usize>, Id)>,
    /// The places of the guesses, each as a step from an earlier one or from the root.
    places: Vec<(Option<usize>, Step)>,
}

impl Restored {
    /// A value that is valid, but not for the branch that it was restored for, may mean something
    /// else than the model wrote. The faults are in the source's terms.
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
        let fault = |(place, _): &(Option<usize>, Id)| {
            let at = |place: &Option<usize>| self.places.get((*place)?);
            let way_up = std::iter::successors(at(place), |(parent, _)| at(parent));
            let mut path: Vec<Step> = way_up.map(|(_, step)| step.clone()).collect();
            path.reverse();
            Violation::new(&path, Kind::WrongBranch)
        };
        self.guesses.iter().filter(is_wrong).take(FAULTS).map(fault).collect()
    }
}

impl Plan {
    pub(crate) fn express(
        &self,
        tree: &Tree,
        value: &Json,
        accepts: &dyn Fn(Id, &Json) -> bool,
    ) -> Json {
        let pads = self.all_required;
        Outbound { plan: self, tree, accepts, second_tries: SECOND_TRIES, pads }
            .express(self.root, value)
    }

    /// A value as a description shows it: without the nulls that only leave a property out. No
    /// validator is compiled for that, so a union's branch is chosen by its look.
    pub(super) fn quote(&self, tree: &Tree, codec: Option<CodecId>, value: &Json) -> Json {
        let accepts = &|source: Id, value: &Json| {
            tree[source].admits.meets(Types::of(value)) && matches(tree, source, value)
        };
        Outbound { plan: self, tree, accepts, second_tries: 0, pads: false }.express(codec, value)
    }

    pub(crate) fn restore(
        &self,
        tree: &Tree,
        sent: &Json,
        may_repair: bool,
        depth: usize,
    ) -> Restored {
        let restored = Restored {
            value: Json::Null,
            faults: Vec::new(),
            repairs: Vec::new(),
            has_unsafe_numbers: false,
            guesses: Vec::new(),
            places: Vec::new(),
        };
        let mut inbound = Inbound {
            plan: self,
            tree,
            may_repair,
            depth,
            wire_path: Vec::new(),
            source_path: Vec::new(),
            known_places: Vec::new(),
            restored,
        };
        let value = inbound.restore(self.root, sent);
        Restored { value, ..inbound.restored }
    }
}

/// A value on its way to the model.
pub(super) struct Outbound<'a> {
    plan: &'a Plan,
    tree: &'a Tree,
    accepts: &'a dyn Fn(Id, &Json) -> bool,
    second_tries: usize,
    /// Every property is written, with null for one that is left out.
    pads: bool,
}

impl<'a> Outbound<'a> {
    pub(super) fn express(&mut self, codec: Option<CodecId>, value: &Json) -> Json {
        match self.plan.acting(codec) {
            Some(Codec::JsonText(codec)) => codec.express(value),
            Some(Codec::Choices(codec)) => codec.express(value),
            Some(Codec::Entries(codec)) => codec.express(value, self),
            Some(Codec::List(codec)) => codec.express(value, self),
            Some(Codec::Record(codec)) => codec.express(value, self),
            Some(Codec::Union(codec)) => codec.express(value, self),
            Some(Codec::Tagged(codec)) => codec.express(value, self),
            Some(Codec::Defined(_)) | None => value.clone(),
        }
    }

    pub(super) fn tree(&self) -> &'a Tree {
        self.tree
    }

    pub(super) fn accepts(&self, source: Id, value: &Json) -> bool {
        (self.accepts)(source, value)
    }

    pub(super) fn pads(&self) -> bool {
        self.pads
    }

    pub(super) fn may_try_again(&mut self) -> bool {
        self.second_tries = self.second_tries.saturating_sub(1);
        self.second_tries > 0
    }
}

/// A value on its way from the model. What cannot be restored is left for validation to judge.
pub(super) struct Inbound<'a> {
    plan: &'a Plan,
    tree: &'a Tree,
    may_repair: bool,
    depth: usize,
    wire_path: Vec<Step>,
    source_path: Vec<Step>,
    /// For the first steps of `source_path`, where each is in `Restored::places`.
    known_places: Vec<usize>,
    restored: Restored,
}

impl<'a> Inbound<'a> {
    pub(super) fn restore(&mut self, codec: Option<CodecId>, sent: &Json) -> Json {
        match self.plan.acting(codec) {
            _ if sent.is_null() => Json::Null,
            Some(Codec::JsonText(codec)) => codec.restore(sent, self),
            Some(Codec::Choices(codec)) => codec.restore(sent),
            Some(Codec::Entries(codec)) => codec.restore(sent, self),
            Some(Codec::List(codec)) => codec.restore(sent, self),
            Some(Codec::Record(codec)) => codec.restore(sent, self),
            Some(Codec::Union(codec)) => codec.restore(sent, self),
            Some(Codec::Tagged(codec)) => codec.restore(sent, self),
            Some(Codec::Defined(_)) | None => sent.clone(),
        }
    }

    /// Restores a part, which lies `wire` further on as sent and `source` further on as restored.
    pub(super) fn descend(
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
            self.fault_too_deep();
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

    pub(super) fn tree(&self) -> &'a Tree {
        self.tree
    }

    pub(super) fn may_repair(&self) -> bool {
        self.may_repair
    }

    /// How many more levels may nest here.
    pub(super) fn room(&self) -> usize {
        self.depth.saturating_sub(self.source_path.len())
    }

    pub(super) fn saw_unsafe_numbers(&mut self, saw: bool) {
        self.restored.has_unsafe_numbers |= saw;
    }

    pub(super) fn guessed(&mut self, branch: Id) {
        for step in self.source_path.iter().skip(self.known_places.len()) {
            self.restored.places.push((self.known_places.last().copied(), step.clone()));
            self.known_places.push(self.restored.places.len() - 1);
        }
        self.restored.guesses.push((self.known_places.last().copied(), branch));
    }

    pub(super) fn repaired(&mut self, code: Code, message: &'static str) {
        self.restored.repairs.push(Repair { path: self.source_path.clone(), code, message });
    }

    pub(super) fn fault(&mut self, kind: Kind) {
        self.fault_at(&[], kind);
    }

    pub(super) fn fault_too_deep(&mut self) {
        self.fault(Kind::TooDeep);
    }

    pub(super) fn fault_at(&mut self, further: &[Step], kind: Kind) {
        if self.restored.faults.len() < FAULTS {
            self.restored.faults.push(Violation::new(&[&self.wire_path, further].concat(), kind));
        }
    }
}
