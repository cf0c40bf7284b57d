//! The plan: a graph of codecs, which says in what form each value travels.

use super::choices::Choices;
use super::json_text::JsonText;
use super::list::List;
use super::map::Entries;
use super::record::Record;
use super::tag::Tagged;
use super::union::Union;
use crate::schema::Id;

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
    pub(super) root: Option<CodecId>,
    /// So null stands for an optional property that is left out.
    pub(crate) all_required: bool,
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

    /// The [active](Self::active) codec itself.
    pub(super) fn acting(&self, id: Option<CodecId>) -> Option<&Codec> {
        self.get(self.active(id)?)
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

    /// The source nodes that expressing asks about.
    pub(crate) fn branch_sources(&self) -> impl Iterator<Item = Id> {
        let unions = self.codecs.iter().filter_map(|(codec, _)| {
            if let Codec::Union(union) = codec { Some(union) } else { None }
        });
        unions.flat_map(|union| &union.branches).map(|branch| branch.source)
    }
}
