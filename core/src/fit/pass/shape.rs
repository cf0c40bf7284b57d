//! Hands each node to its rewrite, for targets that take only part of JSON Schema's structure.

use super::{Draft, Hint, Pass, Position};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Types};

/// A schema without `type`, or with several, says each type that it takes in a branch of its own.
pub(crate) const TYPES_SPELLED_OUT: Code = Code::new("types-spelled-out", Grade::Exact);

/// No value is valid here, which the target cannot be told. An optional property is left out, and
/// `call` refuses anything else.
pub(super) const NEVER_VALID: Code = Code::new("never-valid", Grade::Enforced);

/// The target misreads `{}`, so a schema that takes any value says so in its description.
const ANY_DESCRIBED: Code = Code::new("any-described", Grade::Exact);

/// How many source nodes may be open at once, so that the recursion fits in a small stack.
const OPEN_NODES: usize = 100;

impl Pass<'_> {
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn reshape(&mut self, id: Id, mut at: Position) -> Draft {
        let recurs = self.refs.open.contains(&id) && !self.tree[id].is_any();
        let is_spent = self.refs.open.len() > OPEN_NODES || self.tree.len() > self.allowance.nodes;
        let mut node = self.flatten(id);
        let takes_null = node.admits.meets(Types::NULL);
        let target = node.one(Keyword::Ref).filter(|&target| {
            self.allowance.keeps_references
                && node.is_only(Keyword::Ref)
                && !at.is_plain
                && self.is_within_reach(target, at)
        });
        if let Some(target) = target.filter(|&target| self.can_keep(target, at)) {
            return self.keep_reference(node, target, at);
        }
        self.refs.open.push(id);
        at.is_plain |= node.has(Keyword::Header);
        let is_cut =
            recurs || is_spent || target.is_some() || !self.inline(&mut node, &mut at, false);
        let mut draft = match node.admits - Types::NULL {
            Types::NONE if takes_null => return self.rewrite(node, Types::NULL, at),
            Types::NONE => self.never(node),
            Types::OBJECT if is_cut && !self.refs.named.is_empty() => self.free_form(node, at),
            types => self.rewrite(node, types, Position { is_cut, ..at }),
        };
        draft.node.nullable = takes_null && !draft.encodes_null && !draft.node.is_any();
        draft
    }

    pub(super) fn reshape_root(&mut self) -> Draft {
        let mut node = self.flatten(Id::ROOT);
        self.refs.open.push(Id::ROOT);
        // What the root refers to is the schema itself, and no addition to it.
        self.inline(&mut node, &mut Position::default(), true);
        self.rewrite(node, Types::OBJECT, Position::default())
    }

    pub(super) fn describe_if_empty(&mut self, node: &mut Node) {
        if self.allowed.no_empty_schemas && node.entries.is_empty() {
            self.findings.add(
                ANY_DESCRIBED,
                node.place,
                "given a description, so as not to be `{}`",
            );
            node.set_data(Keyword::Description, Json::string("Any value"));
        }
    }

    /// An object that is only described. Where the target has open objects, it needs no JSON text.
    fn free_form(&mut self, mut node: Node, at: Position) -> Draft {
        let shape = self.shape_withheld(&node);
        node.reduce_to(Types::OBJECT);
        let mut draft = self.rewrite(node, Types::OBJECT, at);
        draft.hints.push(shape);
        draft
    }

    fn never(&mut self, mut node: Node) -> Draft {
        self.findings.add(NEVER_VALID, node.place, "no value is valid here, so `call` refuses any");
        node.reduce_to(Types::STRING);
        Draft { hints: vec![Hint::new("no value is valid")], ..node.into() }
    }

    /// Offers a flattened node to each rewrite. `types` are those that a valid value may have, null
    /// aside unless it is the only one. What none takes is a plain string, number or boolean.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn rewrite(&mut self, mut node: Node, types: Types, at: Position) -> Draft {
        for rewrite in self.rewrites {
            match (rewrite.apply)(self, node, types, at) {
                Ok(draft) => return draft,
                Err(declined) => node = declined,
            }
        }
        let mut draft = Draft::from(node);
        self.give_types(&mut draft.node, types);
        let written = draft.node.types;
        self.keep_constraints(&mut draft, written, |_| false);
        draft
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn give_types(&mut self, node: &mut Node, types: Types) {
        let written = types.each().fold(Types::NONE, |all, one| all | one);
        if !node.has(Keyword::Type) {
            let message = "given the type that its other keywords imply";
            self.findings.add(TYPES_SPELLED_OUT, node.place, message);
        }
        // `number` stays, though an enum beside it may hold only integers.
        node.set_types(if node.types == Types::NUMBER { node.types } else { written });
    }
}
