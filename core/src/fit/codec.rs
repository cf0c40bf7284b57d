//! The plan: how each value goes out to the model (`express`) and comes back (`restore`).

use super::choices::Choices;
use super::json_text::JsonText;
use super::list::List;
use super::map::Entries;
use super::record::{Record, Role};
use super::tag::Tagged;
use super::union::Union;
use crate::finding::Code;
use crate::json::{Json, Text};
use crate::path::{Fault, Repair, Step};
use crate::schema::{Id, Tree};

/// More faults than this could not all be shown.
const FAULTS: usize = 32;
/// How often expressing may turn from one branch of a union to the next.
const SECOND_TRIES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CodecId(usize);

#[derive(Debug)]
pub(super) enum Codec {
    JsonText(JsonText),
    Choices(Choices),
    Entries(Entries),
    List(List),
    Record(Record),
    Union(Union),
    Tagged(Tagged),
    /// That of a definition, which may be referred to before it is known.
    Defined(Option<CodecId>),
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Each codec, and whether it changes any value.
    codecs: Vec<(Codec, bool)>,
    root: Option<CodecId>,
    pub(super) all_required: bool,
}

/// A call's arguments in the source's terms, not yet validated.
pub(crate) struct Restored {
    pub(crate) value: Json,
    /// In the model's terms.
    pub(crate) faults: Vec<Fault>,
    pub(crate) repairs: Vec<Repair>,
    pub(crate) has_long_integers: bool,
}

impl Plan {
    pub(super) fn add(&mut self, codec: Codec) -> CodecId {
        self.codecs.push((codec, true));
        CodecId(self.codecs.len() - 1)
    }

    pub(super) fn set(&mut self, id: CodecId, codec: Codec) {
        if let Some(slot) = self.codecs.get_mut(id.0) {
            slot.0 = codec;
        }
    }

    pub(super) fn reserve(&mut self) -> CodecId {
        self.add(Codec::Defined(None))
    }

    pub(super) fn define(&mut self, slot: CodecId, codec: Option<CodecId>) {
        self.set(slot, Codec::Defined(codec));
    }

    pub(super) fn get(&self, id: CodecId) -> Option<&Codec> {
        self.codecs.get(id.0).map(|(codec, _)| codec)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = CodecId> + use<> {
        (0..self.codecs.len()).map(CodecId)
    }

    /// The codec that does the work for `id`, unless none has any to do.
    pub(super) fn active(&self, mut id: Option<CodecId>) -> Option<CodecId> {
        loop {
            match self.codecs.get(id?.0)? {
                (_, false) => return None,
                (Codec::Defined(inner), _) => id = *inner,
                _ => return id,
            }
        }
    }

    /// Finds the codecs that only lead to definitions which turned out to change nothing.
    pub(super) fn settle(&mut self, root: Option<CodecId>) {
        self.root = root;
        if root.is_none() {
            return self.codecs.clear();
        }
        let mut users = vec![Vec::new(); self.codecs.len()];
        let mut changing = Vec::new();
        for (index, (codec, changes)) in self.codecs.iter_mut().enumerate() {
            let mut uses = |child: CodecId| {
                users.get_mut(child.0).into_iter().for_each(|users| users.push(index))
            };
            match codec {
                Codec::Defined(inner) => inner.iter().copied().for_each(uses),
                Codec::List(list) => list.children().for_each(uses),
                Codec::Union(union) => {
                    union.branches.iter().filter_map(|branch| branch.codec).for_each(uses)
                }
                Codec::Record(record) if !record.changes_keys() => {
                    record.children().for_each(&mut uses)
                }
                _ => changing.push(index),
            }
            *changes = false;
        }
        while let Some(index) = changing.pop() {
            if self
                .codecs
                .get_mut(index)
                .is_some_and(|(_, changes)| !std::mem::replace(changes, true))
            {
                changing.extend(users.get(index).into_iter().flatten());
            }
        }
    }

    /// Whether every value travels as it is.
    pub(crate) fn is_identity(&self) -> bool {
        self.active(self.root).is_none()
    }

    /// The source nodes that expressing asks about.
    pub(crate) fn branch_sources(&self) -> impl Iterator<Item = Id> {
        let unions = self.codecs.iter().filter_map(|(codec, _)| {
            if let Codec::Union(union) = codec { Some(union) } else { None }
        });
        unions.flat_map(|union| &union.branches).map(|branch| branch.source)
    }

    pub(crate) fn express(
        &self,
        tree: &Tree,
        value: &Json,
        accepts: &dyn Fn(Id, &Json) -> bool,
    ) -> Json {
        Outbound { plan: self, tree, accepts, second_tries: SECOND_TRIES }.express(self.root, value)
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
            has_long_integers: false,
        };
        let mut inbound = Inbound {
            plan: self,
            tree,
            may_repair,
            depth,
            wire_path: Vec::new(),
            source_path: Vec::new(),
            restored,
        };
        let value = inbound.restore(self.root, sent);
        Restored { value, ..inbound.restored }
    }

    /// The advertised names along a path of properties, unless the value at its end is re-encoded.
    pub(crate) fn plain_path(&self, path: &[Text]) -> Option<Vec<Text>> {
        let mut codec = self.active(self.root);
        let mut step = |key: &Text| match codec.and_then(|id| self.get(id)) {
            None => Some(key.clone()),
            Some(Codec::Record(record)) => record.declared(key).map(|(name, member)| {
                codec = self.active(member.codec);
                name.clone()
            }),
            Some(_) => None,
        };
        path.iter().map(&mut step).collect::<Option<Vec<_>>>().filter(|_| codec.is_none())
    }

    /// Moves a fault from the restored arguments to where the model wrote the value.
    pub(crate) fn translate(&self, tree: &Tree, sent: &Json, fault: &mut Fault) {
        let (mut codec, mut sent) = (self.active(self.root), Some(sent));
        let mut remaining = std::mem::take(&mut fault.path).into_iter().peekable();
        while let Some(current) = codec.and_then(|id| self.get(id)) {
            let (steps, next) = match (current, remaining.peek()) {
                (Codec::Union(union), _) => (
                    Vec::new(),
                    sent.and_then(|sent| union.pick(tree, sent)).and_then(|branch| branch.codec),
                ),
                (Codec::Tagged(Tagged { tag, inner }), _)
                    if sent.is_some_and(|sent| sent.get(tag).is_some()) =>
                {
                    (vec![Step::Key(tag.clone())], *inner)
                }
                (Codec::List(list), Some(&Step::Index(index))) => {
                    (Vec::from_iter(remaining.next()), list.at(index))
                }
                (Codec::Entries(entries), Some(Step::Key(key))) => {
                    let steps = Entries::locate(sent.unwrap_or(&Json::Null), key);
                    remaining.next();
                    (steps, entries.value)
                }
                (Codec::Record(record), Some(Step::Key(key))) => {
                    match (record.declared(key), record.added(&Role::Extras)) {
                        (None, Some((name, extras)))
                            if sent.is_none_or(|sent| sent.get(key).is_none()) =>
                        {
                            (vec![Step::Key(name.clone())], extras.codec)
                        }
                        (None, _) => (Vec::from_iter(remaining.next()), record.rest),
                        (Some((name, member)), _) => (
                            Vec::from_iter(remaining.next().map(|_| Step::Key(name.clone()))),
                            member.codec,
                        ),
                    }
                }
                (_, None) => return reword(current, fault),
                _ => break,
            };
            sent = steps.iter().try_fold(sent, |sent, step| Some(step.of(sent?))).flatten();
            fault.path.extend(steps);
            codec = self.active(next);
        }
        fault.path.extend(remaining);
    }
}

/// Says what the model must write, where that differs from what the source wants.
fn reword(codec: &Codec, fault: &mut Fault) {
    match (codec, fault.keyword) {
        (Codec::Choices(choices), "enum" | "const" | "type") => {
            fault.phrase = format!(
                "must be one of {}",
                crate::gate::listed(choices.labels().as_array().unwrap_or_default())
            );
        }
        (Codec::JsonText(_), "type") => {
            fault.phrase = fault.phrase.replacen("must be", "must be JSON text for a value", 1)
        }
        (Codec::Entries(_), "type") => fault.phrase = "must be a list of {key, value}".to_owned(),
        (Codec::Record(record), "additionalProperties") => {
            fault.phrase = crate::gate::undeclared(record.members.keys())
        }
        _ => {}
    }
}

/// A value on its way to the model.
pub(super) struct Outbound<'a> {
    plan: &'a Plan,
    tree: &'a Tree,
    accepts: &'a dyn Fn(Id, &Json) -> bool,
    second_tries: usize,
}

impl<'a> Outbound<'a> {
    pub(super) fn express(&mut self, codec: Option<CodecId>, value: &Json) -> Json {
        let plan = self.plan;
        match plan.active(codec).and_then(|id| plan.get(id)) {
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

    pub(super) fn all_required(&self) -> bool {
        self.plan.all_required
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
    restored: Restored,
}

impl<'a> Inbound<'a> {
    pub(super) fn restore(&mut self, codec: Option<CodecId>, sent: &Json) -> Json {
        let plan = self.plan;
        match plan.active(codec).and_then(|id| plan.get(id)) {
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
            self.fault("depth", "nests too deeply for the limit `depth`");
            return sent.clone();
        }
        let lengths = (self.wire_path.len(), self.source_path.len());
        self.wire_path.extend_from_slice(wire);
        self.source_path.extend(source);
        let value = self.restore(codec, sent);
        self.wire_path.truncate(lengths.0);
        self.source_path.truncate(lengths.1);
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

    pub(super) fn saw_long_integers(&mut self, saw: bool) {
        self.restored.has_long_integers |= saw;
    }

    pub(super) fn repaired(&mut self, code: Code, message: &'static str) {
        self.restored.repairs.push(Repair { path: self.source_path.clone(), code, message });
    }

    pub(super) fn fault(&mut self, keyword: &'static str, phrase: &str) {
        self.fault_at(&[], keyword, phrase);
    }

    pub(super) fn fault_at(
        &mut self,
        further: &[Step],
        keyword: &'static str,
        phrase: impl Into<String>,
    ) {
        if self.restored.faults.len() < FAULTS {
            self.restored.faults.push(Fault::new(
                &[&self.wire_path, further].concat(),
                keyword,
                phrase,
            ));
        }
    }
}
