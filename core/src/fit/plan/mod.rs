//! The plan: a graph of codecs, which says in what form the model writes each value.

mod express;
mod locate;
mod overlap;
mod restore;

pub(crate) use express::Outbound;
pub(crate) use locate::Locator;
pub(crate) use overlap::{Comparison, Overlap, Side, is_closed, matches, misfit};
pub(crate) use restore::{Inbound, Restored};

use super::rewrite::Rewrite;
use crate::json::Text;
use crate::schema::Id;

/// Charges steps to a call's budget, and says whether any of that is left.
pub(crate) type Spend<'a> = &'a dyn Fn(usize) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodecId(usize);

enum Slot {
    Codec(Box<dyn Rewrite>),
    /// The codec of a definition, which may be referred to before it is known.
    Defined(Option<CodecId>),
}

/// One alternative of a union.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    /// A source node that says which values take this branch.
    pub(crate) source: Id,
    pub(crate) wire: Id,
    pub(crate) codec: Option<CodecId>,
}

/// A part of a source value.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Property(&'a Text),
    /// The value of any key that is not declared.
    Undeclared,
    /// One item of a tuple, or the items after those.
    Item(Option<usize>),
}

/// The advertised name of a [`Part`], if it is a property, and its codec.
pub(crate) type Found = (Option<Text>, Option<CodecId>);

#[derive(Default)]
pub(crate) struct Plan {
    /// Each codec, and whether it changes any value.
    codecs: Vec<(Slot, bool)>,
    root: Option<CodecId>,
    /// The target requires every property, so null stands for one that is left out.
    pub(crate) all_required: bool,
}

impl Plan {
    pub(super) fn add(&mut self, codec: impl Rewrite) -> CodecId {
        self.codecs.push((Slot::Codec(Box::new(codec)), true));
        CodecId(self.codecs.len() - 1)
    }

    pub(super) fn replace(&mut self, id: CodecId, codec: impl Rewrite) {
        if let Some((slot, _)) = self.codecs.get_mut(id.0) {
            *slot = Slot::Codec(Box::new(codec));
        }
    }

    pub(super) fn reserve(&mut self) -> CodecId {
        self.codecs.push((Slot::Defined(None), true));
        CodecId(self.codecs.len() - 1)
    }

    pub(super) fn define(&mut self, id: CodecId, codec: Option<CodecId>) {
        self.codecs.get_mut(id.0).into_iter().for_each(|(slot, _)| *slot = Slot::Defined(codec));
    }

    pub(super) fn get(&self, id: CodecId) -> Option<&dyn Rewrite> {
        if let (Slot::Codec(codec), _) = self.codecs.get(id.0)? { Some(&**codec) } else { None }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = CodecId> + use<> {
        (0..self.codecs.len()).map(CodecId)
    }

    /// The codec that does the work for `id`, unless none has any to do.
    pub(super) fn effective_id(&self, mut id: Option<CodecId>) -> Option<CodecId> {
        loop {
            match self.codecs.get(id?.0)? {
                (_, false) => return None,
                (Slot::Defined(inner), _) => id = *inner,
                _ => return id,
            }
        }
    }

    pub(super) fn effective(&self, id: Option<CodecId>) -> Option<&dyn Rewrite> {
        self.get(self.effective_id(id)?)
    }

    pub(crate) fn changes_values(&self) -> bool {
        self.effective(self.root).is_some()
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
            let inner = match codec {
                Slot::Defined(inner) => Some(Vec::from_iter(*inner)),
                Slot::Codec(codec) => codec.only_delegates_to(),
            };
            changing.extend(inner.is_none().then_some(index));
            for inner in inner.into_iter().flatten() {
                users.get_mut(inner.0).into_iter().for_each(|users| users.push(index));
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
        let codecs = self.ids().filter_map(|id| self.get(id));
        codecs.flat_map(Rewrite::branches).map(|branch| branch.source)
    }

    /// The advertised names along a path of properties, unless the value at its end is re-encoded.
    pub(crate) fn plain_path(&self, path: &[Text]) -> Option<Vec<Text>> {
        let mut codec = self.root;
        let step = |key: &Text| {
            let Some(current) = self.effective(codec) else { return Some(key.clone()) };
            let (name, next) = current.part(Part::Property(key), &|_| None)?;
            codec = next;
            name
        };
        let names: Option<Vec<_>> = path.iter().map(step).collect();
        names.filter(|_| self.effective(codec).is_none())
    }
}
