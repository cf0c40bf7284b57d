//! Schemas as a typed tree: one dialect, references resolved, and null as a flag.

mod bare_map;
mod data;
pub(crate) mod detach;
mod dialect;
mod findings;
pub(crate) mod gemini;
mod height;
mod keyword;
mod link;
mod measure;
mod mend;
pub(crate) mod names;
mod node;
mod null;
mod phrase;
mod read;
mod recursion;
pub(crate) mod references;
mod resolve;
mod settle;
mod sketch;
mod stray;
mod terms;
mod types;
mod values;
mod write;

use std::borrow::Cow;
use std::ops::Index;
use std::sync::{LazyLock, Mutex};

use foldhash::HashMap;

pub(crate) use bare_map::BARE_PROPERTIES;
pub(crate) use data::{PATTERN_RESPELLED, READ_ALIKE};
pub(crate) use findings::Findings;
pub(crate) use keyword::{DATA_KEYWORDS, Keyword, Keywords, SCHEMA_TABLES};
pub(crate) use measure::Measure;
pub(crate) use mend::SCHEMA_MENDED;
pub(crate) use node::{Node, Operand};
pub use null::Nullable;
#[cfg(feature = "graphql")]
pub(crate) use read::read_option;
pub(crate) use read::{Root, read, read_unchecked};
pub(crate) use recursion::Recursion;
pub(crate) use sketch::{Detail, Named};
pub(crate) use terms::Terms;
pub(crate) use types::Types;
pub(crate) use values::ValueIndex;
pub(crate) use write::Style;

use crate::diagnostic::{Code, PendingFinding};
use crate::json::{Text, push_token};

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(usize);

impl Id {
    /// The root of the source schema.
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn to_text(self) -> Text {
        self.0.to_string().into()
    }
}

/// A place in the source tool. It becomes a JSON Pointer only if someone reads a finding about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place(usize);

impl Place {
    const TOOL: Self = Self(usize::MAX);
}

/// A source schema and, after it, the nodes that fitting made from it.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    places: Vec<(Place, Text)>,
    /// How the source spelled each null; `None` for a way that no option writes.
    null_spellings: Vec<(Place, Option<Nullable>)>,
    has_references: bool,
    /// Each is made when its enum is first searched.
    enum_indexes: Mutex<HashMap<Id, ValueIndex>>,
}

/// A state of a [`Tree`] to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        // An id from another tree, or from before a rewind, must not let a value through.
        static MISSING: LazyLock<Node> =
            LazyLock::new(|| Node { admits: Types::NONE, ..Node::typed(Place::TOOL, Types::NONE) });
        self.nodes.get(id.0).unwrap_or(&MISSING)
    }
}

impl Tree {
    /// An empty tree that a usual tool fills without growing it.
    fn with_room() -> Self {
        Self { nodes: Vec::with_capacity(16), places: Vec::with_capacity(8), ..Self::default() }
    }

    pub(crate) fn add(&mut self, mut node: Node) -> Id {
        node.admits = self.admitted(&node);
        self.nodes.push(node);
        Id(self.nodes.len() - 1)
    }

    pub(crate) fn replace(&mut self, id: Id, mut node: Node) {
        node.admits = self.admitted(&node);
        self.edit(id, |slot| *slot = node);
    }

    pub(crate) fn edit(&mut self, id: Id, change: impl FnOnce(&mut Node)) {
        self.forget_indexes(|it| it == id);
        if let Some(node) = self.nodes.get_mut(id.0) {
            change(node);
        }
    }

    /// A node for the values that fit any of `ids` (`AnyOf`) or all of them (`AllOf`).
    pub(crate) fn combine(&mut self, keyword: Keyword, ids: Vec<Id>) -> Id {
        if let [only] = ids[..] {
            return only;
        }
        let place = ids.first().map_or(Place::TOOL, |&first| self[first].place);
        self.add(Node::any(place).with(keyword, Operand::List(ids)))
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (Id, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (Id(index), node))
    }

    pub(crate) fn has_references(&self) -> bool {
        self.has_references
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.nodes.len())
    }

    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.forget_indexes(|id| id.0 >= mark.0);
        self.nodes.truncate(mark.0);
    }

    /// The node that `id` stands for, through references that have only annotations beside them.
    pub(crate) fn resolve(&self, mut id: Id) -> Id {
        while let Some(target) =
            self[id].one(Keyword::Ref).filter(|_| self[id].is_only(Keyword::Ref))
        {
            id = target;
        }
        id
    }

    pub(crate) fn resolved(&self, id: Id) -> &Node {
        &self[self.resolve(id)]
    }

    /// Whether two schemas are written alike, annotations aside. References are not followed.
    pub(crate) fn same(&self, left: Id, right: Id) -> bool {
        let same_operand = |left: &Operand, right: &Operand| match (left, right) {
            (Operand::Data(left), Operand::Data(right)) => left == right,
            (Operand::One(left), Operand::One(right)) => self.same(*left, *right),
            (Operand::Reference(_, left), Operand::Reference(_, right)) => left == right,
            (Operand::List(left), Operand::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(a, b)| self.same(*a, *b))
            }
            (Operand::Named(left), Operand::Named(right)) => {
                let has =
                    |(name, a): (&Text, &Id)| right.get(name).is_some_and(|b| self.same(*a, *b));
                left.len() == right.len() && left.iter().all(has)
            }
            _ => false,
        };
        let (a, b) = (&self[left], &self[right]);
        let has = |(keyword, operand): &(Keyword, Operand)| {
            b.get(*keyword).is_some_and(|other| same_operand(operand, other))
        };
        left == right
            || (a.nullable == b.nullable
                && a.assertions().count() == b.assertions().count()
                && a.assertions().all(has))
    }

    pub(crate) fn place(&mut self, parent: Place, token: Text) -> Place {
        self.places.push((parent, token));
        Place(self.places.len() - 1)
    }

    /// The key that `place` has in its parent.
    pub(crate) fn last_token(&self, place: Place) -> Text {
        self.places.get(place.0).map(|(_, token)| token.clone()).unwrap_or_default()
    }

    pub(crate) fn pointer(&self, place: Place) -> String {
        let steps = std::iter::successors(self.places.get(place.0), |(parent, _)| {
            self.places.get(parent.0)
        });
        let mut pointer = String::new();
        steps
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .for_each(|(_, token)| push_token(&mut pointer, token));
        pointer
    }

    pub(crate) fn finding(
        &self,
        code: Code,
        place: Place,
        message: impl Into<Cow<'static, str>>,
    ) -> PendingFinding {
        code.at(self.pointer(place), message)
    }
}

#[test]
fn an_unknown_node_takes_no_value() {
    let tree = Tree::default();
    assert_eq!(tree[Id(7)].admits, Types::NONE);
    assert_eq!(tree.write(Id(7), Style::default()), r#"{"not":{}}"#);
}
