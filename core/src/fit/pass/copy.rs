//! For targets that take all of JSON Schema's structure: a copy, less the odd constraint.
//!
//! Leaving a constraint out must only ever widen the schema. Under `not`, `if`, `oneOf` and the
//! like a wider part makes a narrower whole, so those go too when something inside them does.

use super::constraint::CONSTRAINT_ENFORCED;
use super::{Draft, Hint, Pass, Position};
use crate::json::Map;
use crate::schema::{Id, Keyword, Node, Operand, Types};

impl Pass<'_> {
    pub(super) fn copy(&mut self, id: Id, at: Position) -> Draft {
        let source = self.tree[id].clone();
        let nests = source.assertions().any(|(keyword, operand)| {
            !keyword.is_in_place() && !matches!(operand, Operand::Data(_))
        });
        let is_cut = source.one(Keyword::Ref).is_some_and(|target| !self.can_keep(target, at));
        if at.level > 0 && (is_cut || (nests && at.level >= self.allowance.levels)) {
            return self.outline(source);
        }
        let loosened = self.loosened;
        let mut draft =
            Draft::from(Node { entries: Vec::with_capacity(source.entries.len()), ..source });
        for (keyword, operand) in source.entries {
            match self.copy_entry(keyword, &operand, &draft.node, at) {
                Some(entry) => draft.node.entries.push(entry),
                None => draft.hints.extend(self.withhold(source.place, keyword, &operand)),
            }
        }
        let (node, source) = (&draft.node, &self.tree[id]);
        let lost = |keyword: Keyword| source.has(keyword) && !node.has(keyword);
        let (lost_patterns, lost_contains) =
            (lost(Keyword::PatternProperties), lost(Keyword::Contains));
        if self.allowed.array_items
            && node.has(Keyword::Type)
            && node.types.meets(Types::ARRAY)
            && !node.has(Keyword::Items)
        {
            let any = self.items_of_any_value(node.place);
            draft.node.set(Keyword::Items, Operand::One(any));
            // That evaluates every item, which an `unevaluatedItems` further out would notice.
            self.loosened += 1;
        }
        let dependents = [
            (lost_patterns, &[Keyword::AdditionalProperties][..]),
            (lost_contains, &[Keyword::MinContains, Keyword::MaxContains]),
            (
                self.loosened > loosened,
                &[Keyword::MaxContains, Keyword::UnevaluatedProperties, Keyword::UnevaluatedItems],
            ),
        ];
        dependents
            .into_iter()
            .filter(|(is_lost, _)| *is_lost)
            .for_each(|(_, keywords)| self.withhold_all(&mut draft, keywords));
        draft
    }

    fn copy_entry(
        &mut self,
        keyword: Keyword,
        operand: &Operand,
        node: &Node,
        at: Position,
    ) -> Option<(Keyword, Operand)> {
        let loosened = self.loosened;
        let at = if keyword.is_in_place() { at } else { at.inside() };
        let copied = match operand {
            _ if keyword.is_annotation() => operand.clone(),
            Operand::Data(value) => {
                Operand::Data(self.spelling(node.place, keyword, value, node.types)?)
            }
            Operand::Reference(name, target) => {
                self.loosened += usize::from(self.allowance.doubts_references);
                Operand::Reference(name.clone(), self.definition(*target, at).0)
            }
            Operand::Named(ids) if keyword == Keyword::PatternProperties => {
                let spelled = self.key_patterns(node.place, ids)?;
                self.copy_named(&spelled, at)
            }
            Operand::One(id) => Operand::One(self.child(*id, at).0),
            Operand::List(ids) => {
                Operand::List(ids.iter().map(|&id| self.child(id, at).0).collect())
            }
            Operand::Named(ids) => self.copy_named(ids, at),
            Operand::Conditional { when, then, otherwise } => {
                let when = self.child(*when, at).0;
                if self.loosened > loosened {
                    return None;
                }
                let mut part = |id: &Option<Id>| id.map(|id| self.child(id, at).0);
                Operand::Conditional { when, then: part(then), otherwise: part(otherwise) }
            }
            Operand::Extension(_) => operand.clone(),
        };
        match keyword {
            Keyword::AnyOf if node.has(Keyword::AnyOf) => None,
            _ if self.loosened == loosened => Some((keyword, copied)),
            Keyword::Not => None,
            Keyword::OneOf if node.has(Keyword::AnyOf) => None,
            Keyword::OneOf => {
                self.report_one_of_widened(node.place);
                Some((Keyword::AnyOf, copied))
            }
            _ => Some((keyword, copied)),
        }
    }

    fn copy_named(&mut self, ids: &Map<Id>, at: Position) -> Operand {
        let copies = ids.iter().map(|(name, &id)| {
            let mut draft = self.lower(id, at);
            self.drop_repeated_title(&mut draft.node, name);
            (name.clone(), self.commit(draft, at).0)
        });
        Operand::Named(Box::new(copies.collect()))
    }

    /// Reports that a subschema is only described, and gives the words.
    pub(super) fn shape_withheld(&mut self, source: &Node) -> Hint {
        self.loosened += 1;
        let message = "described and not spelled out, to keep the schema small; `call` enforces it";
        self.findings.add(CONSTRAINT_ENFORCED, source.place, message);
        self.shape_in_words(source)
    }

    /// A subschema beyond the allowance, as its type and a sketch.
    fn outline(&mut self, mut source: Node) -> Draft {
        let hints = vec![self.shape_withheld(&source)];
        let types = source.admits - Types::NULL;
        source.entries.retain(|(keyword, _)| keyword.is_annotation());
        let mut node = Node { entries: source.entries, ..Node::any(source.place) };
        if let Some(only) = types.single().filter(|&only| only != Types::ARRAY) {
            node.set_types(only);
            node.nullable = source.admits.meets(Types::NULL);
        }
        Draft { hints, ..node.into() }
    }
}
