//! Decides which rewrite a node goes to, for targets that take only part of JSON Schema's structure.

use super::hint::Hint;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::schema::{Id, Keyword, Node, Types};

/// A schema without `type`, or with several, says each type that it takes in a branch of its own.
pub(super) const TYPES_SPELLED_OUT: Code = Code::new("types-spelled-out", Grade::Exact);

/// No value is valid here, which the target cannot be told. An optional property is left out, and
/// `call` refuses anything else.
pub(super) const NEVER_VALID: Code = Code::new("never-valid", Grade::Enforced);

/// How many source nodes may be open at once, so that the recursion fits in a small stack.
const OPEN_NODES: usize = 100;

impl Fitter<'_> {
    pub(super) fn reshape(&mut self, id: Id, mut spot: Spot) -> Draft {
        let recurs = self.open.contains(&id) && !self.tree[id].is_any();
        let is_spent = self.open.len() > OPEN_NODES || self.tree.len() > self.allowance.nodes;
        let mut node = self.flatten(id);
        let takes_null = node.admits.meets(Types::NULL);
        let target = node.one(Keyword::Ref).filter(|&target| {
            self.allowance.keeps_references
                && node.is_only(Keyword::Ref)
                && !spot.is_plain
                && self.is_within_reach(target, spot)
        });
        if let Some(target) = target.filter(|&target| self.can_keep(target, spot)) {
            return self.keep_reference(node, target, spot);
        }
        self.open.push(id);
        spot.is_plain |= node.has(Keyword::Header);
        let is_cut =
            recurs || is_spent || target.is_some() || !self.inline(&mut node, &mut spot, false);
        let mut draft = match node.admits - Types::NULL {
            Types::NONE if takes_null => return self.only_null(node),
            Types::NONE => self.never(node),
            _ if is_cut => self.as_text(node),
            types => self.shape(node, types, spot),
        };
        draft.node.nullable = takes_null && !draft.encodes_null && !draft.node.is_any();
        draft
    }

    pub(super) fn reshape_root(&mut self) -> Draft {
        let mut node = self.flatten(Id::ROOT);
        self.open.push(Id::ROOT);
        // What the root refers to is the schema itself, and no addition to it.
        self.inline(&mut node, &mut Spot::default(), true);
        self.object(node, Spot::default())
    }

    fn never(&mut self, mut node: Node) -> Draft {
        self.tree.note(NEVER_VALID, node.place, "no value is valid here, so `call` refuses any");
        node.reduce_to(Types::STRING);
        Draft { hints: vec![Hint::new("no value is valid")], ..node.into() }
    }

    /// `types` are those that a valid value may have, null aside.
    fn shape(&mut self, node: Node, types: Types, spot: Spot) -> Draft {
        let mut draft = match self.choices(node, types, spot) {
            Ok(listed) => return listed,
            Err(unlisted) => unlisted,
        };
        let hints = std::mem::take(&mut draft.hints);
        let node = draft.node;
        let unions = node.entries.iter().filter(|(keyword, _)| keyword.is_union()).count();
        let has_parts = [Keyword::Properties, Keyword::Items, Keyword::PrefixItems]
            .iter()
            .any(|&keyword| node.has(keyword));
        let mut draft = match types.single() {
            _ if unions == 1 && !has_parts => self.union(node, spot),
            Some(only) => self.of_type(node, only, spot),
            None if types == Types::ALL - Types::NULL => self.untyped(node, spot),
            None if types - Types::SCALAR == Types::NONE && !self.allowed.single_type => {
                self.scalar(node, types)
            }
            None => self.split(node, types, Types::NONE, spot),
        };
        draft.hints.extend(hints);
        draft
    }

    pub(super) fn of_type(&mut self, node: Node, only: Types, spot: Spot) -> Draft {
        match only {
            Types::OBJECT | Types::ARRAY if spot.level >= self.allowance.levels => {
                let admits = node.admits & (only | Types::NULL);
                self.as_text(Node { admits, ..node })
            }
            Types::OBJECT => self.object(node, spot),
            Types::ARRAY => self.list(node, spot),
            _ => self.scalar(node, only),
        }
    }

    /// Every string, number and boolean that is not an enum comes here.
    fn scalar(&mut self, node: Node, types: Types) -> Draft {
        let mut draft = Draft::from(node);
        self.give_types(&mut draft.node, types);
        let written = draft.node.types;
        self.sift(&mut draft, written, |_| false);
        draft
    }

    pub(super) fn give_types(&mut self, node: &mut Node, types: Types) {
        let written = types.each().fold(Types::NONE, |all, one| all | one);
        if !node.has(Keyword::Type) {
            self.tree.note(
                TYPES_SPELLED_OUT,
                node.place,
                "given the type that its other keywords imply",
            );
        }
        // `number` stays, though an enum beside it may hold only integers.
        node.set_types(if node.types == Types::NUMBER { node.types } else { written });
    }

    /// A node that takes every type. Only its objects and arrays can have a shape worth showing.
    fn untyped(&mut self, node: Node, spot: Spot) -> Draft {
        let has = |keywords: &[Keyword]| keywords.iter().any(|&keyword| node.has(keyword));
        let mut shaped = Types::NONE;
        if has(&[Keyword::Properties]) {
            shaped = shaped | Types::OBJECT;
        }
        if has(&[Keyword::Items, Keyword::PrefixItems]) {
            shaped = shaped | Types::ARRAY;
        }
        match shaped {
            Types::NONE if self.allowed.typed => self.as_text(node),
            Types::NONE => {
                let mut draft = Draft::from(node);
                draft.node.set_types(Types::ALL);
                self.withhold_all(&mut draft, &[Keyword::Required]);
                self.sift(&mut draft, Types::ALL, |_| false);
                draft
            }
            _ => self.split(node, shaped, Types::ALL - Types::NULL - shaped, spot),
        }
    }

    /// One branch for each of `types`, and one more for all of `others`.
    fn split(&mut self, node: Node, types: Types, others: Types, spot: Spot) -> Draft {
        self.tree.note(TYPES_SPELLED_OUT, node.place, "written with one branch for each type");
        let assertions = Node { entries: node.assertions().cloned().collect(), ..node };
        let mut branches = Vec::new();
        for only in types.each() {
            let source = self.tree.add(Node::typed(node.place, only));
            branches.push((source, self.of_type(assertions.clone(), only, spot)));
        }
        if others != Types::NONE {
            let source = self.tree.add(Node::typed(node.place, others));
            if self.allowed.typed {
                branches.push((source, self.other_values_as_text(node.place, others)));
            } else {
                let others = self.tree[source].clone();
                let draft = self.shape(others, self.tree[source].admits, spot);
                branches.push((source, draft));
            }
        }
        self.gather(node, branches, spot)
    }
}
