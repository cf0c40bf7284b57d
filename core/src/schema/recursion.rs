//! Which definitions lead back to themselves.

use foldhash::{HashMap, HashSet};

use super::{Id, Keyword, Operand, Tree, Types};
use crate::json::{Json, Set};

/// Which references count as recursion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Recursion {
    /// Those that pass through no optional property and no list that may be empty.
    Unavoidable,
    Any,
}

impl Tree {
    /// The targets of references, `root` among them, from which a cycle can be reached.
    pub(crate) fn recursive(&self, root: Id, kind: Recursion) -> HashSet<Id> {
        if !self.has_references {
            return HashSet::default();
        }
        let mut definitions: Set<Id> = [root].into_iter().collect();
        let mut users: HashMap<Id, Vec<Id>> = HashMap::default();
        let mut uses: HashMap<Id, usize> = HashMap::default();
        while let Some(&definition) = definitions.get_index(uses.len()) {
            let mut count = 0;
            self.each_reference(definition, kind, |target, counts| {
                definitions.insert(target);
                if counts {
                    users.entry(target).or_default().push(definition);
                    count += 1;
                }
            });
            uses.insert(definition, count);
        }
        // Peel off what refers to nothing that is left. Only cycles and their users stay.
        let mut finite: Vec<Id> =
            uses.iter().filter(|(_, count)| **count == 0).map(|(id, _)| *id).collect();
        while let Some(done) = finite.pop() {
            for user in users.remove(&done).unwrap_or_default() {
                let count = uses.entry(user).or_insert(1);
                *count -= 1;
                finite.extend((*count == 0).then_some(user));
            }
        }
        uses.into_iter().filter(|(_, count)| *count > 0).map(|(id, _)| id).collect()
    }

    /// Visits each reference in a definition, and says whether it counts as recursion of `kind`.
    fn each_reference(&self, definition: Id, kind: Recursion, mut visit: impl FnMut(Id, bool)) {
        let mut pending = vec![(definition, true)];
        while let Some((id, unavoidable)) = pending.pop() {
            let node = &self[id];
            for (keyword, operand) in &node.entries {
                match operand {
                    Operand::Reference(_, target) => {
                        visit(*target, unavoidable || kind == Recursion::Any)
                    }
                    Operand::Named(properties) if *keyword == Keyword::Properties => {
                        let required: Set<_> = node.required().collect();
                        pending.extend(
                            properties
                                .iter()
                                .map(|(name, &id)| (id, unavoidable && required.contains(name))),
                        );
                    }
                    _ => {
                        let has_items = node
                            .data(Keyword::MinItems)
                            .and_then(Json::as_f64)
                            .is_some_and(|least| least > 0.0);
                        let is_certain = keyword.is_in_place()
                            || (keyword.applies_to() == Types::ARRAY && has_items);
                        operand
                            .each_child(|child| pending.push((child, unavoidable && is_certain)));
                    }
                }
            }
        }
    }
}
