//! References: kept, inlined, or cut where they recur or their budget ends.

use super::annotation::ANNOTATION_DROPPED;
use super::codec::CodecId;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// A `$ref` is replaced by what it points at.
const REFERENCE_INLINED: Code = Code::new("reference-inlined", Grade::Exact);

impl Fitter<'_> {
    /// Whether the allowance covers one more definition here.
    fn can_follow(&mut self, target: Id, spot: Spot) -> bool {
        // A scalar is hardly longer than the words that would stand for it.
        let is_scalar = self.tree[target].admits - Types::NULL - Types::SCALAR == Types::NONE;
        let is_near = is_scalar || spot.references < self.allowance.references;
        let is_covered = self.spent <= self.allowance.reference_bytes;
        self.overran |= is_near && !is_covered;
        let is_short = || {
            let node = &self.tree[target];
            node.branches().is_empty() && node.assertions().map(entry_weight).sum::<usize>() < 400
        };
        is_near && (is_covered || (is_scalar && is_short()))
    }

    /// Whether a reference here stays within the allowed depth. One in a definition was counted with
    /// the reference to that.
    pub(super) fn is_within_reach(&self, target: Id, spot: Spot) -> bool {
        spot.is_in_definition
            || self
                .heights
                .get(&target)
                .is_none_or(|height| spot.level + height <= self.allowance.reach)
    }

    pub(super) fn can_keep(&mut self, target: Id, spot: Spot) -> bool {
        if self.definitions.contains_key(&target) {
            return true;
        }
        let can_follow = self.can_follow(target, spot);
        // It is lowered later, so what it will cost must be guessed at now.
        self.spent += if can_follow { self.guess_weight(target) } else { 0 };
        can_follow
    }

    /// Lowers a subschema that is also written elsewhere, which costs as a reference to it would.
    pub(super) fn lower_again(&mut self, id: Id, spot: Spot) -> Draft {
        if self.can_follow(id, spot) {
            return self.lower(id, Spot { references: spot.references + 1, ..spot });
        }
        let node = self.flatten(id);
        let takes_null = node.admits.meets(Types::NULL);
        let mut draft = self.as_text(node);
        draft.node.nullable = takes_null && !draft.encodes_null;
        draft
    }

    fn guess_weight(&self, id: Id) -> usize {
        let node = &self.tree[id];
        let mut total = weight(node);
        for (_, operand) in node.entries.iter().filter(|(keyword, _)| *keyword != Keyword::Ref) {
            operand.each_child(|child| total += self.guess_weight(child));
        }
        total
    }

    pub(super) fn reserve_definition(&mut self, source: Id) -> (Id, CodecId) {
        let reserved = (self.tree.add(Node::any(self.tree[source].place)), self.plan.reserve());
        self.definitions.insert(source, reserved);
        reserved
    }

    /// The advertised definition for a source one. It is filled in after the node that asks.
    pub(super) fn definition(&mut self, source: Id, spot: Spot) -> (Id, CodecId) {
        self.definitions.get(&source).copied().unwrap_or_else(|| {
            // Level 1, since no definition stands for the root.
            self.unlowered.push_back((
                source,
                Spot {
                    level: 1,
                    references: spot.references + 1,
                    is_plain: false,
                    is_in_definition: true,
                },
            ));
            self.reserve_definition(source)
        })
    }

    pub(super) fn lower_definitions(&mut self) {
        while let Some((source, spot)) = self.unlowered.pop_front() {
            self.spent = self.spent.saturating_sub(self.guess_weight(source));
            self.open.clear();
            let draft = self.lower(source, spot);
            let finished = self.finish(draft, spot);
            if let Some(&reserved) = self.definitions.get(&source) {
                self.define(reserved, finished);
            }
        }
    }

    /// A flattened node that is a reference and annotations, as the same.
    pub(super) fn keep_reference(&mut self, mut node: Node, target: Id, spot: Spot) -> Draft {
        let (id, codec) = self.definition(target, spot);
        if let Some(Operand::Reference(_, operand)) = node.get_mut(Keyword::Ref) {
            *operand = id;
        }
        node.nullable =
            node.admits.meets(Types::NULL) && !self.tree[target].admits.meets(Types::NULL);
        Draft { codec: Some(codec), ..node.into() }
    }

    /// Merges into a flattened node all that it refers to. False if some of that has to be cut.
    pub(super) fn inline(&mut self, node: &mut Node, spot: &mut Spot, must: bool) -> bool {
        let (outer, opened) = (*spot, self.open.len());
        while let Some(target) = node.one(Keyword::Ref) {
            let (around, here) = self.open.split_at_checked(opened).unwrap_or_default();
            let is_repeat = here.contains(&target);
            let recurs = self.recursive.contains(&target) && around.contains(&target);
            if !is_repeat && !must && (recurs || !self.can_follow(target, outer)) {
                return false;
            }
            node.take(Keyword::Ref);
            if !is_repeat {
                self.tree.note_keyword(
                    REFERENCE_INLINED,
                    node.place,
                    Keyword::Ref.text(),
                    "replaced by its target",
                );
                self.open.push(target);
                spot.references = outer.references + 1;
                let mut inner = self.flatten(target);
                let is_long = inner.description().is_some_and(|text| text.len() > 100);
                if is_long && !must && self.spent > self.allowance.reference_bytes {
                    inner.take(Keyword::Description);
                    let (name, message) = (Keyword::Description.text(), "left out, to save room");
                    self.tree.note_keyword(ANNOTATION_DROPPED, inner.place, name, message);
                }
                self.merge(node, inner);
            }
        }
        true
    }
}

/// About the bytes that a node takes when written, without its subschemas.
pub(super) fn weight(node: &Node) -> usize {
    2 + 28 * usize::from(node.nullable) + node.entries.iter().map(entry_weight).sum::<usize>()
}

fn entry_weight((keyword, operand): &(Keyword, Operand)) -> usize {
    keyword.name().len()
        + 4
        + match operand {
            Operand::Data(value) => size(value),
            Operand::Extension(extension) => extension.0.len() + size(&extension.1),
            Operand::Named(ids) => ids.keys().map(|name| name.len() + 4).sum(),
            Operand::Reference(name, _) => name.len() + 10,
            _ => 2,
        }
}

/// About the bytes that a value takes when written.
pub(super) fn size(value: &Json) -> usize {
    match value {
        Json::String(text) => text.len() + 3,
        Json::Array(items) => 2 + items.iter().map(size).sum::<usize>(),
        Json::Object(members) => {
            2 + members.iter().map(|(key, member)| key.len() + 3 + size(member)).sum::<usize>()
        }
        _ => 6,
    }
}
