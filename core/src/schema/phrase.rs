//! One keyword in a few words, for descriptions and error messages.

use super::sketch::{Detail, Sketch};
use super::terms::{AsWritten, Terms};
use super::{Id, Keyword, Operand, Tree};
use crate::json::{Json, Text};

impl Tree {
    /// What a constraint asks for, as words that can follow a description.
    pub(crate) fn phrase(&self, keyword: Keyword, operand: &Operand) -> Option<String> {
        self.phrase_in(AsWritten, keyword, operand)
    }

    /// The same in other terms.
    pub(crate) fn phrase_in(
        &self,
        terms: impl Terms,
        keyword: Keyword,
        operand: &Operand,
    ) -> Option<String> {
        Sketch::new(self, Detail::Condition).phrase(keyword, operand, 0, terms)
    }
}

impl Sketch<'_> {
    pub(super) fn phrase(
        &self,
        keyword: Keyword,
        operand: &Operand,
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
        Some(match (keyword, operand) {
            (K::MinLength | K::MinItems | K::MinProperties, Operand::Data(least))
                if least.as_f64() == Some(0.0) =>
            {
                return None;
            }
            // The range of a machine's type tells a model nothing.
            (K::Minimum | K::Maximum, Operand::Data(Json::Number(bound)))
                if bound.to_f64().abs() >= crate::json::MAX_SAFE_INTEGER
                    && (bound.to_f64() > 0.0) == (keyword == K::Maximum) =>
            {
                return None;
            }
            (K::Minimum, Operand::Data(bound)) => format!("at least {bound}"),
            (K::Maximum, Operand::Data(bound)) => format!("at most {bound}"),
            (K::ExclusiveMinimum, Operand::Data(bound)) => format!("above {bound}"),
            (K::ExclusiveMaximum, Operand::Data(bound)) => format!("below {bound}"),
            (K::MultipleOf, Operand::Data(step)) => format!("a multiple of {step}"),
            (K::MinLength | K::MinItems | K::MinProperties, Operand::Data(least))
                if least.as_f64() == Some(1.0) =>
            {
                "not empty".to_owned()
            }
            (K::MinLength, Operand::Data(count)) => counted("at least", count, "character"),
            (K::MaxLength, Operand::Data(count)) => counted("at most", count, "character"),
            (K::MinItems, Operand::Data(count)) => counted("at least", count, "item"),
            (K::MaxItems, Operand::Data(count)) => counted("at most", count, "item"),
            (K::MinProperties, Operand::Data(count)) => counted("at least", count, "key"),
            (K::MaxProperties, Operand::Data(count)) => counted("at most", count, "key"),
            (K::MinContains, Operand::Data(count)) => counted("at least", count, "such item"),
            (K::MaxContains, Operand::Data(count)) => counted("at most", count, "such item"),
            (K::UniqueItems, Operand::Data(Json::Bool(true))) => "no duplicates".to_owned(),
            (K::Pattern, Operand::Data(Json::String(pattern))) => format!("pattern {pattern}"),
            (K::Format, Operand::Data(Json::String(format))) => format!("format {format}"),
            (K::ContentEncoding | K::ContentMediaType, Operand::Data(Json::String(name))) => {
                name.to_string()
            }
            (K::Const, Operand::Data(value)) => format!("always {}", terms.value(value)),
            (K::Enum, Operand::Data(Json::Array(values))) => {
                format!("one of [{}]", listed(values, ","))
            }
            (K::Default, Operand::Data(value)) if !value.is_null() => {
                format!("default {}", terms.value(value))
            }
            (K::Examples, Operand::Data(Json::Array(values))) if !values.is_empty() => {
                format!("e.g. {}", listed(values, ", "))
            }
            (K::Deprecated, Operand::Data(Json::Bool(true))) => "deprecated".to_owned(),
            (K::DependentRequired, Operand::Data(Json::Object(lists))) if !lists.is_empty() => {
                let needs = |(name, names): (&Text, &Json)| {
                    let names =
                        names.as_array().unwrap_or_default().iter().filter_map(Json::as_text);
                    let names = names.map(|name| called(name).to_string());
                    format!("{} needs {}", called(name), joined(names, " and "))
                };
                joined(lists.iter().map(needs), ", ")
            }
            (K::DependentSchemas, Operand::Named(schemas)) if !schemas.is_empty() => {
                let with =
                    |(name, &id): (&Text, &Id)| format!("with {}: {}", called(name), drawn(id));
                joined(schemas.iter().map(with), ", ")
            }
            (K::PatternProperties, Operand::Named(schemas)) if !schemas.is_empty() => {
                let matching = |(pattern, &id): (&Text, &Id)| {
                    format!("keys matching {pattern}: {}", drawn_in(terms.undeclared(), id))
                };
                joined(schemas.iter().map(matching), ", ")
            }
            (K::PropertyNames, Operand::One(id))
                if !(self.tree[*id].is_any() || self.tree[*id].is_only(K::Type)) =>
            {
                format!("keys: {}", self.drawn(*id, level, AsWritten))
            }
            (K::AdditionalProperties | K::UnevaluatedProperties, Operand::One(id))
                if !self.tree[*id].was_boolean && !self.tree[*id].is_any() =>
            {
                format!("values: {}", drawn_in(terms.undeclared(), *id))
            }
            (K::Contains, Operand::One(id)) => {
                format!("with an item {}", drawn_in(terms.item(None), *id))
            }
            (K::Not, Operand::One(id)) => format!("not {}", drawn(*id)),
            (K::PrefixItems, Operand::List(ids)) => {
                let item = |(index, &id)| drawn_in(terms.item(Some(index)), id);
                format!("in order: {}", joined(ids.iter().enumerate().map(item), ", "))
            }
            (K::AnyOf, Operand::List(ids)) => format!("at least one of {}", any(ids)),
            (K::OneOf, Operand::List(ids)) => format!("exactly one of {}", any(ids)),
            (_, Operand::Conditional { when, then, otherwise })
                if then.or(*otherwise).is_some() =>
            {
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
