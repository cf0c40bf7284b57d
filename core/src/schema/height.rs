//! How deeply objects and arrays nest, counted through references.
//!
//! Recursion has no depth, so a reference that can lead back to where it stands starts the count
//! afresh. Definitions that reach each other therefore share one height.

use foldhash::{HashMap, HashSet};

use super::{Id, Operand, Tree};
use crate::json::Set;

#[derive(Default)]
struct Definition {
    /// Those of its own nodes.
    levels: usize,
    /// The target of each reference, and the levels around that reference.
    references: Vec<(Id, usize)>,
}

impl Tree {
    /// The levels of the schema at `root`.
    pub(crate) fn height(&self, root: Id) -> usize {
        self.heights(root).get(&root).copied().unwrap_or_default()
    }

    /// The levels of `root` and of each definition that it reaches.
    pub(crate) fn heights(&self, root: Id) -> HashMap<Id, usize> {
        let mut definitions: HashMap<Id, Definition> = HashMap::default();
        let mut users: HashMap<Id, Vec<Id>> = HashMap::default();
        let mut found: Set<Id> = [root].into_iter().collect();
        while let Some(&id) = found.get_index(definitions.len()) {
            let definition = self.definition(id);
            for &(target, _) in &definition.references {
                found.insert(target);
                users.entry(target).or_default().push(id);
            }
            definitions.insert(id, definition);
        }
        // Kosaraju's algorithm: in this order, the unmeasured definitions that one reaches all reach it.
        let mut heights: HashMap<Id, usize> = HashMap::default();
        for first in postorder(found, &users).into_iter().rev() {
            let (mut height, mut cycle, mut pending) = (0, Vec::new(), vec![first]);
            while let Some(id) = pending.pop() {
                let Some(definition) = definitions.remove(&id) else { continue };
                cycle.push(id);
                height = height.max(definition.levels);
                for (target, around) in definition.references {
                    match heights.get(&target) {
                        Some(below) => height = height.max(around + below),
                        None => pending.push(target),
                    }
                }
            }
            heights.extend(cycle.into_iter().map(|id| (id, height)));
        }
        heights
    }

    fn definition(&self, id: Id) -> Definition {
        let mut definition = Definition::default();
        let mut pending = vec![(id, 0)];
        while let Some((id, outer)) = pending.pop() {
            let level = outer + usize::from(self[id].is_a_level());
            definition.levels = definition.levels.max(level);
            for (keyword, operand) in &self[id].entries {
                let around = if keyword.is_in_place() { outer } else { level };
                match operand {
                    Operand::Reference(_, target) => definition.references.push((*target, around)),
                    _ => operand.each_child(|child| pending.push((child, around))),
                }
            }
        }
        definition
    }
}

/// A depth-first search without recursion, since a chain of definitions may outgrow the stack.
fn postorder(ids: Set<Id>, edges: &HashMap<Id, Vec<Id>>) -> Vec<Id> {
    let (mut order, mut seen) = (Vec::new(), HashSet::default());
    let mut pending: Vec<_> = ids.into_iter().map(|id| (id, false)).collect();
    while let Some((id, is_done)) = pending.pop() {
        if is_done {
            order.push(id);
        } else if seen.insert(id) {
            pending.push((id, true));
            pending.extend(edges.get(&id).into_iter().flatten().map(|&next| (next, false)));
        }
    }
    order
}
