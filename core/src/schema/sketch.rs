//! Schemas in a few words, for descriptions and error messages.

use std::cell::RefCell;

use super::terms::{AsWritten, Terms};
use super::{Id, Keyword, Node, Operand, Tree, Types};
use crate::json::{Json, Set, Text};

/// How much a sketch says about the properties of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Their types too: `{id: string, tags?: [string]}`.
    Shape,
    /// Only what tells one branch or case from another: `{kind: "file", path, mode?}`.
    Condition,
}

/// The definitions that a sketch calls by name, once for each mention.
pub(crate) type Named = Vec<(Text, Id)>;

/// After this many bytes a sketch trails off.
const ROOM: usize = 400;
const LEVELS: usize = 4;

impl Tree {
    pub(crate) fn sketch(&self, id: Id, detail: Detail) -> String {
        self.sketch_node(&self[id], detail)
    }

    pub(crate) fn sketch_node(&self, node: &Node, detail: Detail) -> String {
        let mut sketch = Sketch::new(self, detail);
        sketch.node(node, 0, AsWritten);
        sketch.text
    }

    /// A shape of about `room` bytes at most, which only names its definitions. They join `named`.
    pub(crate) fn sketch_by_name(&self, node: &Node, room: usize, named: &mut Named) -> String {
        self.naming(room, named, &|sketch| sketch.node(node, 0, AsWritten))
    }

    /// What such a shape says of an object after its fields.
    pub(crate) fn sketch_rest(&self, node: &Node, named: &mut Named) -> String {
        self.naming(ROOM, named, &|sketch| sketch.constraints(node, 0, AsWritten))
    }

    fn naming(&self, room: usize, named: &mut Named, draw: &dyn Fn(&mut Sketch<'_>)) -> String {
        let found = RefCell::default();
        let mut sketch = Sketch { room, named: Some(&found), ..Sketch::new(self, Detail::Shape) };
        draw(&mut sketch);
        named.extend(found.take());
        sketch.text
    }

    /// The branches of a union, side by side.
    pub(crate) fn sketch_branches(&self, branches: &[Id]) -> String {
        let sketches: Set<String> =
            branches.iter().map(|&branch| self.sketch(branch, Detail::Condition)).collect();
        sketches.into_iter().collect::<Vec<_>>().join(" | ")
    }
}

pub(super) struct Sketch<'a> {
    pub(super) tree: &'a Tree,
    detail: Detail,
    room: usize,
    /// Where definitions are only named, those that have been.
    named: Option<&'a RefCell<Named>>,
    text: String,
}

impl<'a> Sketch<'a> {
    pub(super) fn new(tree: &'a Tree, detail: Detail) -> Self {
        Self { tree, detail, room: ROOM, named: None, text: String::new() }
    }

    fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.text.push_str(if index > 0 { separator } else { "" });
            if self.text.len() > self.room {
                return self.text.push('…');
            }
            write(self, item);
        }
    }

    fn child(&mut self, id: Id, level: usize, terms: impl Terms) {
        self.node(&self.tree[id], level, terms);
    }

    fn node(&mut self, node: &Node, level: usize, terms: impl Terms) {
        let start = self.text.len();
        match node.get(Keyword::Ref) {
            Some(Operand::Reference(name, target)) if self.named.is_some() => {
                self.text.push_str(name);
                self.named.iter().for_each(|it| it.borrow_mut().push((name.clone(), *target)));
            }
            _ if level > LEVELS => return self.text.push('…'),
            Some(Operand::Reference(name, target))
                if level > 1 && self.tree[*target].admits.meets(Types::OBJECT) =>
            {
                self.text.push_str(name)
            }
            Some(Operand::Reference(_, target)) => self.child(*target, level.max(1), terms),
            _ => {}
        }
        let join = |sketch: &mut Self| {
            sketch.text.push_str(if sketch.text.len() > start { " & " } else { "" })
        };
        if let Some(values) = node.choices() {
            join(self);
            self.each(values, "|", |sketch, value| {
                sketch.text.push_str(&terms.value(value).to_string())
            });
        } else if node.has(Keyword::Properties) || node.has(Keyword::Required) {
            join(self);
            self.object(node, level.max(1), terms);
        } else if node.has(Keyword::Items) || node.has(Keyword::PrefixItems) {
            join(self);
            self.text.push('[');
            let prefix = node.list(Keyword::PrefixItems).iter().copied().zip((0..).map(Some));
            let items = prefix.chain(node.one(Keyword::Items).map(|rest| (rest, None)));
            self.each(items, ", ", |sketch, (item, index)| {
                sketch.child(item, level + 1, terms.item(index))
            });
            self.text.push(']');
        }
        for (keyword, separator) in
            [(Keyword::AllOf, " & "), (Keyword::AnyOf, " | "), (Keyword::OneOf, " | ")]
        {
            if let parts @ [_, ..] = node.list(keyword) {
                join(self);
                self.each(parts, separator, |sketch, &part| {
                    sketch.child(part, level + usize::from(level > 0), terms)
                });
            }
        }
        if self.text.len() == start {
            self.text.push_str(&match node.types {
                Types::ALL
                    if node.entries.iter().any(|(it, _)| it.applies_to() == Types::STRING) =>
                {
                    "string".to_owned()
                }
                Types::ALL => "any".to_owned(),
                Types::NONE => "nothing".to_owned(),
                types => types.joined("|"),
            });
        }
        if self.detail == Detail::Condition || level < 2 {
            self.constraints(node, level, terms);
        }
        self.text.push_str(if node.nullable { "|null" } else { "" });
    }

    fn constraints(&mut self, node: &Node, level: usize, terms: impl Terms) {
        use Keyword as K;
        let kinds = [K::Type, K::Const, K::Enum, K::Ref, K::AllOf, K::AnyOf, K::OneOf];
        let parts = [K::Properties, K::Required, K::Items, K::PrefixItems];
        let is_drawn = |keyword: K| kinds.contains(&keyword) || parts.contains(&keyword);
        let mut told: Vec<_> =
            node.assertions().filter(|(keyword, _)| !is_drawn(*keyword)).collect();
        if self.named.is_some() {
            // The range of a 32-bit integer would be repeated at each field.
            let is_vast =
                |bound| node.data(bound).and_then(Json::as_f64).is_some_and(|it| it.abs() > 2e9);
            told.retain(|(it, _)| !(matches!(it, K::Minimum | K::Maximum) && is_vast(*it)));
        }
        told.sort_by_cached_key(|(keyword, _)| *keyword as usize);
        let phrases: Vec<String> = told
            .into_iter()
            .filter_map(|(keyword, operand)| self.phrase(*keyword, operand, level + 1, terms))
            .collect();
        if !phrases.is_empty() {
            self.text.push_str(" (");
            self.each(phrases, ", ", |sketch, phrase| sketch.text.push_str(&phrase));
            self.text.push(')');
        }
    }

    fn object(&mut self, node: &Node, level: usize, terms: impl Terms) {
        let required: Set<_> = node.required().collect();
        let undeclared =
            required.iter().filter(|name| node.property(name).is_none()).map(|name| (*name, None));
        self.text.push('{');
        self.each(
            node.properties().map(|(name, id)| (name, Some(id))).chain(undeclared),
            ", ",
            |sketch, (name, id)| {
                let (called, terms) = terms.property(name);
                sketch.text.push_str(&called);
                sketch.text.push_str(if required.contains(name) { "" } else { "?" });
                let tells = |node: &Node| {
                    node.choices().is_some_and(|values| values.len() <= 3)
                        || !(node.is_any()
                            || node.has(Keyword::Type)
                            || !node.branches().is_empty())
                };
                if let Some(id) = id
                    .filter(|&id| sketch.detail == Detail::Shape || tells(sketch.tree.resolved(id)))
                {
                    sketch.text.push_str(": ");
                    sketch.child(id, level + 1, terms);
                }
            },
        );
        self.text.push('}');
    }

    /// A sketch of its own, for use in a phrase.
    pub(super) fn drawn(&self, id: Id, level: usize, terms: impl Terms) -> String {
        let mut sketch = Self { text: String::new(), ..*self };
        sketch.child(id, level, terms);
        sketch.text
    }
}
