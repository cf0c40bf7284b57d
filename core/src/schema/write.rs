//! A [`Tree`] to JSON text. The spelling of null and of references is decided here.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Id, Keyword, Node, Nullable, Operand, Tree, Types};
use crate::json::{Json, Text, Writer};

const NULL: &str = r#"{"type":"null"}"#;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub(crate) nullable: Nullable,
    /// Nothing may stand beside `$ref`, so a reference with annotations goes into an `anyOf`.
    pub(crate) bare_references: bool,
    /// Nothing may stand beside `anyOf`, so its first branch carries the annotations.
    pub(crate) bare_unions: bool,
    /// Only what decides validity is written, and definitions are named by number.
    pub(crate) for_validator: bool,
}

impl Tree {
    /// The schema at `root`, with the definitions that it reaches.
    pub(crate) fn write(&self, root: Id, style: Style) -> String {
        let mut writer = SchemaWriter::new(self, Some(root), style);
        let mut out = Writer::with_capacity(1024);
        out.object(|out| {
            writer.members(&self[root], out);
            writer.definitions(out);
        });
        out.finish()
    }

    /// The end of a chain of references that add nothing. A validator is given that in their place,
    /// since each would cost it stack.
    pub(crate) fn aliased(&self, mut id: Id) -> Id {
        while let Some(target) = self[id].one(Keyword::Ref)
            && self[id].is_only(Keyword::Ref)
            && !self[id].nullable
        {
            id = target;
        }
        id
    }

    /// A schema for objects that hold, under the number of any node that `roots` reach, a value
    /// for that node. One validator then answers for every subschema.
    pub(crate) fn write_dispatcher(&self, roots: impl IntoIterator<Item = Id>) -> String {
        let mut writer =
            SchemaWriter::new(self, None, Style { for_validator: true, ..Style::default() });
        writer.definitions.extend(roots.into_iter().map(|id| (id, id.to_text())));
        let mut out = Writer::default();
        out.object(|out| {
            writer.definitions(out);
            out.key("properties").object(|out| {
                for (id, name) in writer.definitions.clone() {
                    out.key(&name).object(|out| writer.reference(&name, id, out));
                }
            });
        });
        out.finish()
    }
}

struct SchemaWriter<'a> {
    tree: &'a Tree,
    /// Without a root, every subschema is written as a definition.
    root: Option<Id>,
    style: Style,
    definitions: IndexMap<Id, Text, RandomState>,
}

impl<'a> SchemaWriter<'a> {
    fn new(tree: &'a Tree, root: Option<Id>, style: Style) -> Self {
        Self { tree, root, style, definitions: IndexMap::default() }
    }

    fn definitions(&mut self, out: &mut Writer) {
        if self.definitions.is_empty() {
            return;
        }
        out.key("$defs").object(|out| {
            let mut written = 0;
            while let Some((&id, name)) = self.definitions.get_index(written) {
                let tree = self.tree;
                out.key(name).object(|out| self.members(&tree[id], out));
                written += 1;
            }
        });
    }

    fn reference(&mut self, name: &Text, target: Id, out: &mut Writer) {
        let target = if self.style.for_validator { self.tree.aliased(target) } else { target };
        if Some(target) == self.root {
            return out.key("$ref").string("#");
        }
        let by_number = self.style.for_validator;
        let name = self
            .definitions
            .entry(target)
            .or_insert_with(|| if by_number { target.to_text() } else { name.clone() });
        out.key("$ref").string(&format!("#/$defs/{name}"));
    }

    fn schema(&mut self, id: Id, out: &mut Writer) {
        let tree = self.tree;
        out.object(|out| match self.root {
            Some(_) => self.members(&tree[id], out),
            None => self.reference(&Text::default(), id, out),
        });
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn members(&mut self, node: &Node, out: &mut Writer) {
        let is_union = node.is_only(Keyword::AnyOf);
        if let (true, [only]) =
            (is_union && node.nullable && self.style.nullable != Nullable::AnyOf, node.branches())
        {
            let mut merged = Node { nullable: true, ..self.tree[*only].clone() };
            merged.annotate_from(node);
            return self.members(&merged, out);
        }
        if let (true, [first, others @ ..]) = (is_union && self.style.bare_unions, node.branches())
        {
            return self.bare_union(node, *first, others, out);
        }
        match self.style.nullable {
            _ if !node.nullable => {}
            Nullable::Keyword => {
                self.plain(node, out);
                return out.key("nullable").raw("true");
            }
            Nullable::TypeArray
                if node.has(Keyword::Type)
                    && !node.entries.iter().any(|(keyword, _)| keyword.is_in_place()) =>
            {
                return self.plain(&with_null_listed(node), out);
            }
            _ if self.style.bare_unions => {
                return out.key("anyOf").array(|out| {
                    out.object(|out| self.plain(&Node { nullable: false, ..node.clone() }, out));
                    out.raw(NULL);
                });
            }
            _ => return self.inside_any_of(node, out),
        }
        self.plain(node, out);
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn plain(&mut self, node: &Node, out: &mut Writer) {
        let is_alone = node.entries.len() == 1 && !node.nullable;
        if self.style.bare_references && node.has(Keyword::Ref) && !is_alone {
            return self.inside_any_of(node, out);
        }
        node.entries.iter().for_each(|(keyword, operand)| self.entry(node, *keyword, operand, out));
    }

    /// The assertions as the branches of an `anyOf`, null last, and the annotations beside it.
    #[cfg_attr(hot_paths, optimize(speed))]
    fn inside_any_of(&mut self, node: &Node, out: &mut Writer) {
        let mut is_written = false;
        for (keyword, operand) in &node.entries {
            if keyword.is_annotation() {
                self.entry(node, *keyword, operand, out);
            } else if !std::mem::replace(&mut is_written, true) {
                out.key("anyOf").array(|out| {
                    if node.is_only(Keyword::AnyOf) {
                        node.branches().iter().for_each(|&branch| self.schema(branch, out));
                    } else {
                        out.object(|out| {
                            node.assertions().for_each(|(keyword, operand)| {
                                self.entry(node, *keyword, operand, out)
                            })
                        });
                    }
                    if node.nullable && self.style.nullable != Nullable::Keyword {
                        out.raw(NULL);
                    }
                });
            }
        }
    }

    #[inline(never)]
    fn bare_union(&mut self, node: &Node, first: Id, others: &[Id], out: &mut Writer) {
        let mut carrier = self.tree[first].clone();
        let both = node
            .description()
            .zip(carrier.description())
            .map(|(outer, own)| format!("{outer}\n{own}"));
        carrier.annotate_from(node);
        carrier.nullable |= node.nullable;
        both.into_iter()
            .for_each(|text| carrier.set_data(Keyword::Description, Json::string(text)));
        out.key("anyOf").array(|out| {
            out.object(|out| self.members(&carrier, out));
            others.iter().for_each(|&branch| self.schema(branch, out));
        });
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn entry(&mut self, node: &Node, keyword: Keyword, operand: &Operand, out: &mut Writer) {
        let is_idle = keyword.is_annotation()
            || matches!(keyword, Keyword::ContentEncoding | Keyword::ContentMediaType);
        match (keyword, operand) {
            _ if self.style.for_validator && is_idle => {}
            (Keyword::Default, Operand::Data(Json::Null)) => {}
            (Keyword::Type, _) if node.types == Types::NONE => out.key("not").raw("{}"),
            (Keyword::Not, _) if node.types == Types::NONE => {}
            (_, Operand::Data(value)) => out.key(keyword.name()).value(value),
            (_, Operand::Extension(extension)) => out.key(&extension.0).value(&extension.1),
            (_, Operand::Reference(name, target)) => self.reference(name, *target, out),
            (
                Keyword::AdditionalProperties
                | Keyword::UnevaluatedProperties
                | Keyword::UnevaluatedItems,
                Operand::One(id),
            ) if self.tree[*id].was_boolean => {
                out.key(keyword.name()).value(&Json::Bool(self.tree[*id].types != Types::NONE));
            }
            (_, Operand::One(id)) => self.schema(*id, out.key(keyword.name())),
            (_, Operand::List(ids)) => {
                out.key(keyword.name()).array(|out| ids.iter().for_each(|&id| self.schema(id, out)))
            }
            (_, Operand::Named(ids)) => {
                out.key(keyword.name()).object(|out| {
                    ids.iter().for_each(|(name, &id)| self.schema(id, out.key(name)))
                });
            }
            (_, Operand::Conditional { when, then, otherwise }) => {
                for (key, id) in [("if", Some(*when)), ("then", *then), ("else", *otherwise)] {
                    id.into_iter().for_each(|id| self.schema(id, out.key(key)));
                }
            }
        }
    }
}

/// A nullable node as one that lists null in its `type` and its `enum`.
#[inline(never)]
fn with_null_listed(node: &Node) -> Node {
    let mut listed = Node { nullable: false, types: node.types | Types::NULL, ..node.clone() };
    let appended = |values: &[Json], last: Json| {
        Operand::Data(Json::array(values.iter().cloned().chain([last])))
    };
    if let Some(names) = node.data(Keyword::Type) {
        let names = names.as_array().unwrap_or(std::slice::from_ref(names));
        listed.set(Keyword::Type, appended(names, Types::NULL.to_json()));
    }
    if let Some(values) = node.choices() {
        listed.take(Keyword::Const);
        listed.set(Keyword::Enum, appended(values, Json::Null));
    }
    listed
}
