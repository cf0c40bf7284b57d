//! Checks a document against the metaschema of JSON Schema 2020-12.

use super::compile::Compiled;
use super::instance::{Instance, Pass};
use super::keywords::Check;
use super::{Budget, PatternDialect};
use crate::json::{Json, Text, join_pointer};
use crate::schema::{Keyword, SCHEMA_TABLES};

thread_local! {
    /// Building it costs more than checking a whole list of tools.
    static METASCHEMA: Option<Compiled> = compile();
}

/// The crate has one ready, but for its own JSON value, which would link every keyword a second time.
fn compile() -> Option<Compiled> {
    let mut options = jsonschema::options_for::<Instance>();
    for name in ["minimum", "exclusiveMinimum"] {
        options = options
            .with_keyword(name, move |_, bound, _| Check::boxed(name, Some(&bound.to_string())));
    }
    options =
        options.with_keyword("pattern", |_, source, _| Check::boxed("pattern", source.as_str()));
    let root = serde_json::json!({ "$ref": "https://json-schema.org/draft/2020-12/schema" });
    options.build(&root).ok()
}

/// The pointer to the first thing that is wrong with `schema`, and what it must be.
pub(crate) fn first_violation(schema: &Json) -> Option<(String, &'static str)> {
    let search = Search { budget: Budget::new(PatternDialect::Ecma) };
    if search.is_schema(schema) {
        return None;
    }
    Some(search.fault_in(schema, String::new()))
}

/// Narrows a fault down by asking the metaschema about ever smaller parts.
struct Search {
    budget: Budget,
}

impl Search {
    /// True once the budget is exhausted, so that no fault is made up.
    fn is_schema(&self, value: &Json) -> bool {
        let pass = Pass::new(&self.budget, &[]);
        METASCHEMA.with(|it| it.as_ref().is_none_or(|it| it.is_valid(pass.of(value))))
            || self.budget.is_exhausted()
    }

    fn allows(&self, keyword: &Text, operand: Json) -> bool {
        self.is_schema(&Json::object([(keyword.clone(), operand)]))
    }

    fn fault_in(&self, schema: &Json, pointer: String) -> (String, &'static str) {
        let mut members = schema.as_object().into_iter().flatten();
        let Some((keyword, operand)) = members.find(|&(key, it)| !self.allows(key, it.clone()))
        else {
            return (pointer, "a schema");
        };
        let pointer = join_pointer(&pointer, keyword);
        let part = match operand {
            Json::Object(named) if SCHEMA_TABLES.contains(&keyword.as_str()) => {
                let alone = |name: &Text, part: &Json| Json::object([(name.clone(), part.clone())]);
                let found = named.iter().find(|(name, it)| !self.allows(keyword, alone(name, it)));
                found.map(|(name, part)| (name.to_string(), part))
            }
            Json::Array(items) if self.allows(keyword, Json::array([Json::object([])])) => {
                let found = items.iter().enumerate().find(|(_, item)| !self.is_schema(item));
                found.map(|(index, item)| (index.to_string(), item))
            }
            _ if [Json::Bool(true), Json::object([])]
                .into_iter()
                .all(|it| self.allows(keyword, it)) =>
            {
                return self.fault_in(operand, pointer);
            }
            _ => None,
        };
        match part {
            Some((token, part)) => self.fault_in(part, join_pointer(&pointer, &token)),
            None => (pointer, expected(keyword, operand)),
        }
    }
}

/// What the operand of `keyword` must be, given that it is not.
fn expected(keyword: &str, operand: &Json) -> &'static str {
    match keyword {
        "type" => "the name of a JSON type in lower case, or a list of different ones",
        "$id" => "a URI without a fragment",
        "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" => "a name such as `my-anchor`",
        "$vocabulary" => "an object of true or false",
        _ if SCHEMA_TABLES.contains(&keyword) => "an object of schemas",
        _ => Keyword::named(keyword).unmet_by(operand).unwrap_or("free of repeated names"),
    }
}
