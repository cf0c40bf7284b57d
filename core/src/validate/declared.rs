//! The keys that an object may have, before it is known which of its branches it takes.

use std::rc::Rc;

use super::{Applied, Spellings, Validation};
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Tree, Types};

/// Every subschema that may apply to one value. The value need not be valid.
pub(crate) struct Declared<'a> {
    pub(crate) possible: Rc<Applied<'a>>,
    /// The `then` or `else` that does not apply.
    passed_over: Vec<Id>,
    /// Some of them are branches of a union, of which one is enough.
    pub(crate) has_alternatives: bool,
    /// One alternative takes any object, so no key can be called a mistake.
    pub(crate) is_free_form: bool,
}

impl Declared<'_> {
    pub(crate) fn has(&self, key: &Text) -> bool {
        self.possible.properties.contains_key(key) || self.possible.required.contains(key)
    }

    /// What the subschemas say that undeclared keys hold.
    pub(crate) fn rest(&self) -> impl Iterator<Item = Id> {
        let keywords = [Keyword::AdditionalProperties, Keyword::UnevaluatedProperties];
        self.possible.nodes().flat_map(move |node| keywords.map(|it| node.one(it))).flatten()
    }
}

impl<'a> Validation<'a> {
    /// All names that the tool's schema declares, wherever it does.
    #[inline]
    pub(crate) fn spellings(&self) -> &'a Spellings {
        self.validators.spellings(self.tree)
    }

    /// Of a union it takes the branches that the value's type and tag allow. `are_alternatives` says
    /// whether `ids` may come from different branches further up.
    pub(crate) fn declared(
        &self,
        ids: &[Id],
        are_alternatives: bool,
        value: &Json,
    ) -> Declared<'a> {
        let tree = self.tree;
        let (mut found, mut visited) = (Set::from_iter(ids.iter().copied()), 0);
        let is_any_object = |&id: &Id| is_bare(tree, id) && !tree.resolved(id).is_any();
        let mut is_free_form = are_alternatives && ids.iter().any(is_any_object);
        let (mut has_alternatives, mut passed_over) = (are_alternatives, Vec::new());
        while let Some(node) = found.get_index(visited).map(|&id| &tree[id]) {
            visited += 1;
            for (keyword, operand) in node.entries.iter().filter(|(it, _)| it.is_in_place()) {
                match operand {
                    Operand::List(branches) if keyword.is_union() => {
                        let branches = self.candidates(branches, value);
                        if branches.len() > 1 {
                            has_alternatives = true;
                            is_free_form |= branches.iter().any(|&id| is_bare(tree, id));
                        }
                        found.extend(branches);
                    }
                    Operand::Conditional { when, then, otherwise } => {
                        found.insert(*when);
                        let holds = self.accepts(*when, value);
                        found.extend(if holds { then } else { otherwise });
                        passed_over.extend(if holds { otherwise } else { then });
                    }
                    // A name that only `not` has is one that the object must not get.
                    _ if *keyword == Keyword::Not => {}
                    _ => operand.each_child(|child| found.extend([child])),
                }
            }
        }
        Declared { possible: self.indexed(found), passed_over, has_alternatives, is_free_form }
    }

    /// Whether it is declared under a condition that does not hold. The model was still shown it.
    pub(crate) fn is_declared_otherwise(&self, declared: &Declared<'_>, key: &Text) -> bool {
        self.applied(&declared.passed_over, None).properties.contains_key(key)
    }

    /// Whether a key that is not declared is an entry of a map. `additionalProperties: true` makes
    /// no map: it says no more than silence does.
    pub(crate) fn is_map_key(&self, declared: &Declared<'_>, key: &Text) -> bool {
        let is_schema = |node: &Node| !node.is_any() && node.admits != Types::NONE;
        self.spend(declared.possible.nodes.len() as u64);
        declared.rest().any(|id| is_schema(self.tree.resolved(id)))
            || declared.possible.nodes().any(|node| self.matching(node, key).next().is_some())
    }
}

/// Whether it takes objects, and says nothing of their keys.
fn is_bare(tree: &Tree, id: Id) -> bool {
    let node = tree.resolved(id);
    let is_silent = |keyword| match keyword {
        Keyword::AdditionalProperties => node.one(keyword).is_some_and(|it| tree[it].is_any()),
        Keyword::Type | Keyword::PropertyNames => true,
        _ => false,
    };
    node.admits.meets(Types::OBJECT) && node.assertions().all(|(keyword, _)| is_silent(*keyword))
}
