//! The keywords of a Schema Object that hold no subschema.

use super::Direction;
use crate::json::{Json, Map, Text, parse, text};
use crate::schema::Keyword;

pub(super) const ONE_SCHEMA: [&str; 9] = [
    "items",
    "additionalItems",
    "additionalProperties",
    "unevaluatedItems",
    "unevaluatedProperties",
    "propertyNames",
    "contains",
    "not",
    "if",
];

/// A longer example costs a model more than it tells.
const EXAMPLE_BYTES: usize = 200;

/// Copies the member `key` of `schema` as 2020-12 spells it. Extensions, `xml` and the like are left out.
pub(super) fn copy(key: &Text, schema: &Map<Json>, direction: Direction, out: &mut Map<Json>) {
    use Keyword as K;
    let Some(value) = schema.get(key) else { return };
    let is_true = |key| schema.get(key) == Some(&Json::Bool(true));
    let keyword = if key == "example" { K::Examples } else { K::named(key) };
    let (keyword, value) = match (keyword, value) {
        (K::Extension | K::Dialect | K::Comment | K::Ref | K::ReadOnly | K::WriteOnly, _) => return,
        (K::Const, _) => (keyword, as_typed(value, schema)),
        (K::Deprecated, Json::Bool(false)) => return,
        (K::Type, _) if value.as_str() == Some("file") => {
            out.insert(text!("format"), Json::string("binary"));
            (keyword, Json::string("string"))
        }
        (K::Minimum, _) if is_true("exclusiveMinimum") => (K::ExclusiveMinimum, value.clone()),
        (K::Maximum, _) if is_true("exclusiveMaximum") => (K::ExclusiveMaximum, value.clone()),
        (K::ExclusiveMinimum | K::ExclusiveMaximum, Json::Bool(_)) => return,
        // A parameter of Swagger 2 is its own schema.
        (K::Required, Json::Bool(_)) if schema.contains_key("in") => return,
        (K::Examples, _) => {
            let first = if key == "example" {
                Some(value)
            } else {
                value.as_array().and_then(<[_]>::first)
            };
            let first =
                first.filter(|it| direction == Direction::Request && it.size() <= EXAMPLE_BYTES);
            let Some(first) = first else { return };
            (keyword, Json::array([as_typed(first, schema)]))
        }
        (K::Enum, Json::Array(values)) => {
            (keyword, Json::array(values.iter().map(|it| as_typed(it, schema))))
        }
        (K::Default, _) => (keyword, as_typed(value, schema)),
        _ => (keyword, value.clone()),
    };
    out.insert(keyword.text(), value);
}

/// In YAML, `enum: [1.0, true]` is easily written where strings are meant, and generators write
/// `enum: ["1"]` for numbers. No value would fit either.
fn as_typed(value: &Json, schema: &Map<Json>) -> Json {
    match (value, schema.get("type").and_then(Json::as_str)) {
        (Json::Number(_) | Json::Bool(_), Some("string")) => Json::string(value.to_string()),
        (Json::String(text), Some(stated @ ("integer" | "number" | "boolean"))) => {
            match (parse(text, 0).map(|it| it.value), stated == "boolean") {
                (Ok(meant @ Json::Bool(_)), true) | (Ok(meant @ Json::Number(_)), false) => meant,
                _ => value.clone(),
            }
        }
        _ => value.clone(),
    }
}

/// Mends an `enum` that no value of the schema's type could meet. On a list it is meant for the items,
/// and on a number it has the names that the API takes.
pub(super) fn reconcile_enum(schema: &mut Map<Json>) {
    let values = schema.get("enum").and_then(Json::as_array).unwrap_or_default();
    if values.is_empty() {
        return;
    }
    match schema.get("type").and_then(Json::as_str) {
        Some("array") if values.iter().all(|it| it.as_array().is_none() && !it.is_null()) => {
            let items = schema.get("items").and_then(Json::as_object);
            let mut items = items.cloned().unwrap_or_default();
            let values = Json::array(values.iter().map(|it| as_typed(it, &items)));
            items.insert_if_absent(text!("enum"), values);
            schema.remove("enum");
            schema.insert(text!("items"), items.into());
        }
        Some("integer" | "number") if values.iter().all(|it| it.as_str().is_some()) => {
            schema.insert(text!("type"), Json::string("string"));
            schema.remove("format");
        }
        _ => {}
    }
}

/// `schema`, or if it is nullable, its union with null. Annotations stay outside the union.
pub(super) fn with_null(schema: Map<Json>, is_nullable: bool) -> Json {
    if !is_nullable {
        return schema.into();
    }
    let stays = |key: &str| key != "then" && key != "else" && Keyword::named(key).is_annotation();
    let (mut outer, mut inner): (Map<Json>, Map<Json>) =
        schema.into_iter().partition(|it| stays(&it.0));
    if let Some(values) = inner.get_mut("enum").and_then(Json::as_array_mut)
        && values.iter().any(|it| !it.is_null())
    {
        values.retain(|it| !it.is_null());
    }
    if !inner.is_empty() {
        let null = Json::object([(text!("type"), Json::string("null"))]);
        outer.insert(text!("anyOf"), Json::array([inner.into(), null]));
    }
    outer.into()
}
