//! Whether subschemas of two trees say the same, through any references and recursion.

use std::cell::RefCell;

use foldhash::HashMap;

use super::budget::{Budget, STEPS_TO_KEEP};
use super::unenforced::ACTIVE_ANNOTATIONS;
use crate::json::{Json, Set};
use crate::schema::{Id, Keyword, Node, Operand, Tree, Types};

/// A node of each tree.
type Pair = (Id, Id);

pub(super) struct Likeness<'a> {
    trees: [&'a Tree; 2],
    budget: &'a Budget,
    known: RefCell<HashMap<Pair, bool>>,
}

impl<'a> Likeness<'a> {
    pub(super) fn new(trees: [&'a Tree; 2], budget: &'a Budget) -> Self {
        Self { trees, budget, known: RefCell::default() }
    }

    /// False also where that cannot be told, as for two ways to say one thing.
    pub(super) fn schemas(&self, left: &[Id], right: &[Id]) -> bool {
        left.len() == right.len()
            && self.all(left.iter().copied().zip(right.iter().copied()).collect())
    }

    pub(super) fn keywords(&self, keyword: Keyword, left: &Operand, right: &Operand) -> bool {
        let mut parts = Vec::new();
        self.operands(keyword, left, right, &mut parts) && self.all(parts)
    }

    /// Settles every pair that these lead to, so that each is compared only once.
    fn all(&self, pairs: Vec<Pair>) -> bool {
        let mut known = self.known.borrow_mut();
        let (mut pending, mut unlike) = (pairs.clone(), Vec::new());
        let mut holders: HashMap<Pair, Vec<Pair>> = HashMap::default();
        while let Some(pair) = pending.pop() {
            let mut parts = Vec::new();
            // Recursion finds a pair alike for now, which it is unless a difference is found below.
            let is_alike = *known.entry(pair).or_insert_with(|| {
                self.budget.spend(STEPS_TO_KEEP).is_some() && self.nodes(pair, &mut parts)
            });
            if is_alike {
                parts.iter().for_each(|part| holders.entry(*part).or_default().push(pair));
                pending.append(&mut parts);
            } else {
                unlike.push(pair);
            }
        }
        while let Some(pair) = unlike.pop() {
            known.insert(pair, false);
            unlike.extend(holders.remove(&pair).unwrap_or_default());
        }
        self.budget.spend(pairs.len()).is_some()
            && pairs.iter().all(|pair| known.get(pair) == Some(&true))
    }

    /// Compares the nodes themselves, and leaves their parts in `parts`.
    fn nodes(&self, (left, right): Pair, parts: &mut Vec<Pair>) -> bool {
        let [left_tree, right_tree] = self.trees;
        let ((a, a_annotations), (b, b_annotations)) =
            (unwrapped(left_tree, left), unwrapped(right_tree, right));
        left_tree[left].admits == right_tree[right].admits
            && a.admits - Types::NULL == b.admits - Types::NULL
            && a_annotations == b_annotations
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
        parts: &mut Vec<Pair>,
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
                Operand::Conditional { when: when_2, then: then_2, otherwise: otherwise_2 },
            ) => {
                pair(Some(*when), Some(*when_2))
                    && pair(*then, *then_2)
                    && pair(*otherwise, *otherwise_2)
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

/// The node inside references and lists of one schema, and the outermost of each of the active
/// annotations.
fn unwrapped(tree: &Tree, mut id: Id) -> (&Node, [Option<&Json>; 2]) {
    let mut annotations = [None; 2];
    loop {
        let node = &tree[id];
        for (found, keyword) in annotations.iter_mut().zip(ACTIVE_ANNOTATIONS) {
            *found = found.or(node.data(keyword));
        }
        id = match node.assertions().next().filter(|(keyword, _)| node.is_only(*keyword)) {
            Some((_, Operand::Reference(_, target))) => *target,
            Some((keyword, Operand::List(ids))) if keyword.is_in_place() => match ids[..] {
                [only] => only,
                _ => return (node, annotations),
            },
            _ => return (node, annotations),
        };
    }
}
