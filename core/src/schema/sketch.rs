//! Schemas in a few words, for descriptions and error messages.

use super::{Held, Id, Keyword, Node, Tree, Types};
use crate::json::{Json, Set, Text};

/// How much a sketch says about the properties of an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Their types too: `{id: string, tags?: [string]}`.
    Shape,
    /// Only what tells one branch or case from another: `{kind: "file", path, mode?}`.
    Condition,
}

/// The names and the forms of values that a sketch uses, at one place in the arguments.
pub(crate) trait Terms: Copy {
    /// What a property of the source is called here, and the terms for its value.
    fn property(self, name: &Text) -> (Text, Self);
    /// The terms for the values of undeclared keys.
    fn undeclared(self) -> Self;
    /// The terms for one item of a tuple, or for the items after those.
    fn item(self, index: Option<usize>) -> Self;
    fn value(self, value: &Json) -> Json;
}

/// The source's own terms.
#[derive(Clone, Copy)]
struct AsWritten;

impl Terms for AsWritten {
    fn property(self, name: &Text) -> (Text, Self) {
        (name.clone(), self)
    }

    fn undeclared(self) -> Self {
        self
    }

    fn item(self, _: Option<usize>) -> Self {
        self
    }

    fn value(self, value: &Json) -> Json {
        value.clone()
    }
}

/// Past this many bytes a sketch trails off.
const ROOM: usize = 400;
const LEVELS: usize = 4;

impl Tree {
    pub(crate) fn sketch(&self, id: Id, detail: Detail) -> String {
        self.sketch_node(&self[id], detail)
    }

    pub(crate) fn sketch_node(&self, node: &Node, detail: Detail) -> String {
        let mut sketch = Sketch { tree: self, detail, text: String::new() };
        sketch.node(node, 0, AsWritten);
        sketch.text
    }

    /// The branches of a union, side by side.
    pub(crate) fn sketch_branches(&self, branches: &[Id]) -> String {
        let sketches: Set<String> =
            branches.iter().map(|&branch| self.sketch(branch, Detail::Condition)).collect();
        sketches.into_iter().collect::<Vec<_>>().join(" | ")
    }

    /// What a constraint asks for, as words that can follow a description.
    pub(crate) fn phrase(&self, keyword: Keyword, held: &Held) -> Option<String> {
        self.phrase_in(AsWritten, keyword, held)
    }

    /// The same in other terms.
    pub(crate) fn phrase_in(
        &self,
        terms: impl Terms,
        keyword: Keyword,
        held: &Held,
    ) -> Option<String> {
        Sketch { tree: self, detail: Detail::Condition, text: String::new() }
            .phrase(keyword, held, 0, terms)
    }
}

struct Sketch<'a> {
    tree: &'a Tree,
    detail: Detail,
    text: String,
}

impl Sketch<'_> {
    fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.text.push_str(if index > 0 { separator } else { "" });
            if self.text.len() > ROOM {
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
            _ if level > LEVELS => return self.text.push('…'),
            Some(Held::Reference(name, target))
                if level > 1 && self.tree[*target].admits.meets(Types::OBJECT) =>
            {
                self.text.push_str(name)
            }
            Some(Held::Reference(_, target)) => self.child(*target, level.max(1), terms),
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
        let is_drawn = |keyword: K| {
            keyword.is_union()
                || matches!(
                    keyword,
                    K::Type
                        | K::Const
                        | K::Enum
                        | K::Ref
                        | K::AllOf
                        | K::Properties
                        | K::Required
                        | K::Items
                        | K::PrefixItems
                )
        };
        let mut told: Vec<_> =
            node.assertions().filter(|(keyword, _)| !is_drawn(*keyword)).collect();
        told.sort_by_key(|(keyword, _)| *keyword);
        let phrases: Vec<String> = told
            .into_iter()
            .filter_map(|(keyword, held)| self.phrase(*keyword, held, level + 1, terms))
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
    fn drawn(&self, id: Id, level: usize, terms: impl Terms) -> String {
        let mut sketch = Sketch { text: String::new(), ..*self };
        sketch.child(id, level, terms);
        sketch.text
    }

    fn phrase(
        &self,
        keyword: Keyword,
        held: &Held,
        level: usize,
        terms: impl Terms,
    ) -> Option<String> {
        use Keyword as K;
        let drawn_in = |terms, id: Id| self.drawn(id, level, terms);
        let drawn = |id: Id| drawn_in(terms, id);
        let any = |ids: &[Id]| joined(ids.iter().map(|&id| drawn(id)), " | ");
        let listed = |values: &[Json], separator| {
            joined(values.iter().map(|value| terms.value(value).to_string()), separator)
        };
        let called = |name: &Text| terms.property(name).0;
        let counted = |bound: &str, count: &Json, unit: &str| {
            format!("{bound} {count} {unit}{}", if count.as_f64() == Some(1.0) { "" } else { "s" })
        };
        Some(match (keyword, held) {
            (K::MinLength | K::MinItems | K::MinProperties, Held::Data(least))
                if least.as_f64() == Some(0.0) =>
            {
                return None;
            }
            (K::Minimum | K::Maximum, Held::Data(Json::Number(bound)))
                if bound.to_f64().abs() >= crate::json::MAX_SAFE_INTEGER =>
            {
                return None;
            }
            (K::Minimum, Held::Data(bound)) => format!("at least {bound}"),
            (K::Maximum, Held::Data(bound)) => format!("at most {bound}"),
            (K::ExclusiveMinimum, Held::Data(bound)) => format!("above {bound}"),
            (K::ExclusiveMaximum, Held::Data(bound)) => format!("below {bound}"),
            (K::MultipleOf, Held::Data(step)) => format!("a multiple of {step}"),
            (K::MinLength | K::MinItems | K::MinProperties, Held::Data(least))
                if least.as_f64() == Some(1.0) =>
            {
                "not empty".to_owned()
            }
            (K::MinLength, Held::Data(count)) => counted("at least", count, "character"),
            (K::MaxLength, Held::Data(count)) => counted("at most", count, "character"),
            (K::MinItems, Held::Data(count)) => counted("at least", count, "item"),
            (K::MaxItems, Held::Data(count)) => counted("at most", count, "item"),
            (K::MinProperties, Held::Data(count)) => counted("at least", count, "key"),
            (K::MaxProperties, Held::Data(count)) => counted("at most", count, "key"),
            (K::MinContains, Held::Data(count)) => counted("at least", count, "such item"),
            (K::MaxContains, Held::Data(count)) => counted("at most", count, "such item"),
            (K::UniqueItems, Held::Data(Json::Bool(true))) => "no duplicates".to_owned(),
            (K::Pattern, Held::Data(Json::String(pattern))) => format!("pattern {pattern}"),
            (K::Format, Held::Data(Json::String(format))) => format!("format {format}"),
            (K::ContentEncoding | K::ContentMediaType, Held::Data(Json::String(name))) => {
                name.to_string()
            }
            (K::Const, Held::Data(value)) => format!("always {}", terms.value(value)),
            (K::Enum, Held::Data(Json::Array(values))) => {
                format!("one of [{}]", listed(values, ","))
            }
            (K::Default, Held::Data(value)) if !value.is_null() => {
                format!("default {}", terms.value(value))
            }
            (K::Examples, Held::Data(Json::Array(values))) if !values.is_empty() => {
                format!("e.g. {}", listed(values, ", "))
            }
            (K::Deprecated, Held::Data(Json::Bool(true))) => "deprecated".to_owned(),
            (K::DependentRequired, Held::Data(Json::Object(lists))) if !lists.is_empty() => {
                let needs = |(name, names): (&Text, &Json)| {
                    let names =
                        names.as_array().unwrap_or_default().iter().filter_map(Json::as_text);
                    let names = names.map(|name| called(name).to_string());
                    format!("{} needs {}", called(name), joined(names, " and "))
                };
                joined(lists.iter().map(needs), ", ")
            }
            (K::DependentSchemas, Held::Named(schemas)) if !schemas.is_empty() => {
                let with =
                    |(name, &id): (&Text, &Id)| format!("with {}: {}", called(name), drawn(id));
                joined(schemas.iter().map(with), ", ")
            }
            (K::PatternProperties, Held::Named(schemas)) if !schemas.is_empty() => {
                let matching = |(pattern, &id): (&Text, &Id)| {
                    format!("keys matching {pattern}: {}", drawn_in(terms.undeclared(), id))
                };
                joined(schemas.iter().map(matching), ", ")
            }
            (K::PropertyNames, Held::One(id))
                if !(self.tree[*id].is_any() || self.tree[*id].is_only(K::Type)) =>
            {
                format!("keys: {}", self.drawn(*id, level, AsWritten))
            }
            (K::AdditionalProperties | K::UnevaluatedProperties, Held::One(id))
                if !self.tree[*id].was_boolean && !self.tree[*id].is_any() =>
            {
                format!("values: {}", drawn_in(terms.undeclared(), *id))
            }
            (K::Contains, Held::One(id)) => {
                format!("with an item {}", drawn_in(terms.item(None), *id))
            }
            (K::Not, Held::One(id)) => format!("not {}", drawn(*id)),
            (K::PrefixItems, Held::List(ids)) => {
                let item = |(index, &id)| drawn_in(terms.item(Some(index)), id);
                format!("in order: {}", joined(ids.iter().enumerate().map(item), ", "))
            }
            (K::AnyOf, Held::List(ids)) => format!("at least one of {}", any(ids)),
            (K::OneOf, Held::List(ids)) => format!("exactly one of {}", any(ids)),
            (_, Held::Conditional { when, then, otherwise }) if then.or(*otherwise).is_some() => {
                let part = |lead: &str, id: &Option<Id>| {
                    id.map(|id| format!(", {lead} must match {}", drawn(id))).unwrap_or_default()
                };
                let (then, otherwise) = (part("it", then), part("otherwise it", otherwise));
                format!("if it matches {}{then}{otherwise}", drawn(*when))
            }
            _ => return None,
        })
    }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}
