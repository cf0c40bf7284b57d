//! References: kept, inlined, or cut where they recur or their budget ends.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::annotation::ANNOTATION_DROPPED;
use super::{Draft, Pass, Position};
use crate::diagnostic::{Code, Grade};
use crate::fit::plan::CodecId;
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// A `$ref` is replaced by what it points at.
const REFERENCE_INLINED: Code = Code::new("reference-inlined", Grade::Exact);

/// What one pass knows of the definitions.
pub(crate) struct References<'a> {
    /// The source definitions from which a cycle can be reached.
    recursive: &'a HashSet<Id>,
    /// The levels of each source definition. Empty unless the allowance limits their `reach`.
    heights: &'a HashMap<Id, usize>,
    /// The source definitions that are not spelled out anywhere, and are left to the glossary.
    pub(super) named: &'a HashSet<Id>,
    /// The advertised definition, and its codec, for each source definition that stays one.
    pub(super) definitions: HashMap<Id, (Id, CodecId)>,
    unlowered: VecDeque<(Id, Position)>,
    /// The source nodes being lowered, and the definitions being inlined into them.
    pub(super) open: Vec<Id>,
    /// Roughly the bytes that definitions have added.
    pub(super) spent: usize,
    /// A reference was cut for want of bytes.
    pub(super) overran: bool,
}

impl<'a> References<'a> {
    pub(crate) fn new(
        recursive: &'a HashSet<Id>,
        heights: &'a HashMap<Id, usize>,
        named: &'a HashSet<Id>,
    ) -> Self {
        let (definitions, unlowered, open) = Default::default();
        Self { recursive, heights, named, definitions, unlowered, open, spent: 0, overran: false }
    }
}

impl Pass<'_> {
    /// Whether the allowance covers one more definition here.
    fn can_follow(&mut self, target: Id, at: Position) -> bool {
        // A scalar is hardly longer than the words that would stand for it.
        let is_scalar = self.tree[target].admits - Types::NULL - Types::SCALAR == Types::NONE;
        let is_near = is_scalar
            || (at.references < self.allowance.references && !self.refs.named.contains(&target));
        let is_covered = self.refs.spent <= self.allowance.reference_bytes;
        self.refs.overran |= is_near && !is_covered;
        let is_short = || {
            let node = &self.tree[target];
            node.branches().is_empty() && node.assertions().map(entry_weight).sum::<usize>() < 400
        };
        is_near && (is_covered || (is_scalar && is_short()))
    }

    /// Whether a reference here stays within the allowed depth. One in a definition was counted with
    /// the reference to that.
    pub(super) fn is_within_reach(&self, target: Id, at: Position) -> bool {
        at.is_in_definition
            || self
                .refs
                .heights
                .get(&target)
                .is_none_or(|height| at.level + height <= self.allowance.reach)
    }

    pub(super) fn can_keep(&mut self, target: Id, at: Position) -> bool {
        if self.refs.definitions.contains_key(&target) {
            return true;
        }
        let can_follow = self.can_follow(target, at);
        // It is lowered later, so what it will cost must be guessed at now.
        self.refs.spent += if can_follow { self.guess_weight(target) } else { 0 };
        can_follow
    }

    /// Lowers a subschema that is also written elsewhere, which costs as a reference to it would.
    pub(crate) fn lower_again(&mut self, id: Id, at: Position) -> Draft {
        if !self.goal.reshapes() || self.tree[id].is_any() {
            return self.lower(id, at);
        }
        if self.can_follow(id, at) {
            return self.lower(id, Position { references: at.references + 1, ..at });
        }
        let node = self.flatten(id);
        let takes_null = node.admits.meets(Types::NULL);
        let types = node.admits - Types::NULL;
        let mut draft = self.rewrite(node, types, Position { is_cut: true, ..at });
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
        self.refs.definitions.insert(source, reserved);
        reserved
    }

    /// The advertised definition for a source one. It is filled in after the node that asks.
    pub(super) fn definition(&mut self, source: Id, at: Position) -> (Id, CodecId) {
        self.refs.definitions.get(&source).copied().unwrap_or_else(|| {
            // Level 1, since no definition stands for the root.
            let inner = Position { level: 1, is_in_definition: true, ..Position::default() };
            self.refs
                .unlowered
                .push_back((source, Position { references: at.references + 1, ..inner }));
            self.reserve_definition(source)
        })
    }

    pub(super) fn lower_definitions(&mut self) {
        while let Some((source, at)) = self.refs.unlowered.pop_front() {
            self.refs.spent = self.refs.spent.saturating_sub(self.guess_weight(source));
            self.refs.open.clear();
            let draft = self.lower(source, at);
            let finished = self.finish(draft, at);
            if let Some(&reserved) = self.refs.definitions.get(&source) {
                self.define(reserved, finished);
            }
        }
    }

    /// A flattened node that is a reference and annotations, as the same.
    pub(super) fn keep_reference(&mut self, mut node: Node, target: Id, at: Position) -> Draft {
        let (id, codec) = self.definition(target, at);
        if let Some(Operand::Reference(_, operand)) = node.get_mut(Keyword::Ref) {
            *operand = id;
        }
        node.nullable =
            node.admits.meets(Types::NULL) && !self.tree[target].admits.meets(Types::NULL);
        Draft { codec: Some(codec), ..node.into() }
    }

    /// Merges into a flattened node all that it refers to. False if some of that has to be cut.
    pub(super) fn inline(&mut self, node: &mut Node, at: &mut Position, must: bool) -> bool {
        let (outer, opened) = (*at, self.refs.open.len());
        while let Some(target) = node.one(Keyword::Ref) {
            let (around, here) = self.refs.open.split_at_checked(opened).unwrap_or_default();
            let is_repeat = here.contains(&target);
            let recurs = self.refs.recursive.contains(&target) && around.contains(&target);
            if !is_repeat && !must && (recurs || !self.can_follow(target, outer)) {
                return false;
            }
            node.take(Keyword::Ref);
            if !is_repeat {
                let message = "replaced by its target";
                self.findings.add_at(REFERENCE_INLINED, node.place, Keyword::Ref, message);
                self.refs.open.push(target);
                at.references = outer.references + 1;
                let mut inner = self.flatten(target);
                let is_long = inner.description().is_some_and(|text| text.len() > 100);
                if is_long && !must && self.refs.spent > self.allowance.reference_bytes {
                    inner.take(Keyword::Description);
                    let (name, message) = (Keyword::Description.text(), "left out, to save room");
                    self.findings.add_at(ANNOTATION_DROPPED, inner.place, name, message);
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

#[cfg_attr(hot_paths, optimize(speed))]
pub(super) fn entry_weight((keyword, operand): &(Keyword, Operand)) -> usize {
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
