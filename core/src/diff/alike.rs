//! Whether subschemas of two trees say the same, through any references and recursion.

use std::cell::RefCell;

use foldhash::HashSet;

use super::budget::Budget;
use crate::json::{Json, Set};
use crate::schema::{Id, Keyword, Node, Operand, Tree, Types};

/// The annotations that change what a call does.
pub(super) const NOTES: [Keyword; 2] = [Keyword::Default, Keyword::Header];

pub(super) struct Likeness<'a> {
    trees: [&'a Tree; 2],
    budget: &'a Budget,
    known: RefCell<HashSet<(Id, Id)>>,
}

impl<'a> Likeness<'a> {
    pub(super) fn new(trees: [&'a Tree; 2], budget: &'a Budget) -> Self {
        Self { trees, budget, known: RefCell::default() }
    }

    /// False also where that cannot be told, as for two ways to say one thing.
    pub(super) fn of(&self, left: &[Id], right: &[Id]) -> bool {
        left.len() == right.len()
            && self.all(left.iter().copied().zip(right.iter().copied()).collect())
    }

    pub(super) fn of_operands(&self, keyword: Keyword, left: &Operand, right: &Operand) -> bool {
        let mut parts = Vec::new();
        self.operands(keyword, left, right, &mut parts) && self.all(parts)
    }

    fn all(&self, mut pending: Vec<(Id, Id)>) -> bool {
        // A pair that comes up again is taken to be alike, which it is if all others are.
        let mut assumed = HashSet::default();
        while let Some(pair) = pending.pop() {
            let is_new = !self.known.borrow().contains(&pair) && assumed.insert(pair);
            if self.budget.spend(1).is_none() || (is_new && !self.nodes(pair, &mut pending)) {
                return false;
            }
        }
        self.known.borrow_mut().extend(assumed);
        true
    }

    /// Compares the nodes themselves, and leaves their parts in `parts`.
    fn nodes(&self, (left, right): (Id, Id), parts: &mut Vec<(Id, Id)>) -> bool {
        let [left_tree, right_tree] = self.trees;
        let ((a, a_notes), (b, b_notes)) =
            (unwrapped(left_tree, left), unwrapped(right_tree, right));
        left_tree[left].admits == right_tree[right].admits
            && a.admits - Types::NULL == b.admits - Types::NULL
            && a_notes == b_notes
            && constraints(a).count() == constraints(b).count()
            && constraints(a).all(|(keyword, operand)| {
                b.get(*keyword).is_some_and(|other| self.operands(*keyword, operand, other, parts))
            })
    }

    fn operands(
        &self,
        keyword: Keyword,
        left: &Operand,
        right: &Operand,
        parts: &mut Vec<(Id, Id)>,
    ) -> bool {
        let before = parts.len();
        let mut pair = |left: Option<Id>, right: Option<Id>| {
            parts.extend(left.zip(right));
            left.is_some() == right.is_some()
        };
        let agrees = match (left, right) {
            (Operand::Data(Json::Array(left)), Operand::Data(Json::Array(right)))
                if keyword != Keyword::Const =>
            {
                self.budget.spend(left.len() / 4).is_some()
                    && left.len() == right.len()
                    && Set::from_iter(left.iter()) == Set::from_iter(right.iter())
            }
            (Operand::Data(left), Operand::Data(right)) => left == right,
            (Operand::One(left), Operand::One(right))
            | (Operand::Reference(_, left), Operand::Reference(_, right)) => {
                pair(Some(*left), Some(*right))
            }
            (Operand::List(left), Operand::List(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right).all(|(a, b)| pair(Some(*a), Some(*b)))
            }
            (Operand::Named(left), Operand::Named(right)) => {
                left.len() == right.len()
                    && left.iter().all(|(name, id)| pair(Some(*id), right.get(name).copied()))
            }
            (
                Operand::Conditional { when, then, otherwise },
                Operand::Conditional {
                    when: other_when,
                    then: other_then,
                    otherwise: other_otherwise,
                },
            ) => {
                pair(Some(*when), Some(*other_when))
                    && pair(*then, *other_then)
                    && pair(*otherwise, *other_otherwise)
            }
            _ => false,
        };
        self.budget.spend(parts.len() - before).is_some() && agrees
    }
}

/// What a node asserts besides its types.
fn constraints(node: &Node) -> impl Iterator<Item = &(Keyword, Operand)> {
    node.assertions().filter(|(keyword, _)| *keyword != Keyword::Type)
}

/// The node inside references and lists of one schema, and the outermost of each of the [`NOTES`].
fn unwrapped(tree: &Tree, mut id: Id) -> (&Node, [Option<&Json>; 2]) {
    let mut notes = [None; 2];
    loop {
        let node = &tree[id];
        for (note, keyword) in notes.iter_mut().zip(NOTES) {
            *note = note.or(node.data(keyword));
        }
        id = match node.assertions().next().filter(|(keyword, _)| node.is_only(*keyword)) {
            Some((_, Operand::Reference(_, target))) => *target,
            Some((keyword, Operand::List(ids))) if keyword.is_in_place() => match ids[..] {
                [only] => only,
                _ => return (node, notes),
            },
            _ => return (node, notes),
        };
    }
}
