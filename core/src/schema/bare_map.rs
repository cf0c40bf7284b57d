//! An `inputSchema` that is only the map of its properties, such as `{"sql": {"type": "string"}}`.

use super::mend::{types_meant, types_named};
use super::{Keyword, SCHEMA_TABLES};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Text, text};

/// The `inputSchema` is only a map of properties. To a host, that is a schema without arguments. It
/// is read as the `properties` of an object. `check` reports it as an error.
pub(crate) const BARE_PROPERTIES: Code = Code::new("bare-properties", Grade::Warning);

/// With a schema as its value, each of these says something of an object's keys.
const ABOUT_KEYS: [&str; 3] = ["additionalProperties", "unevaluatedProperties", "propertyNames"];
/// A real schema may have nothing but these, each with a value that looks like a schema.
const AMBIGUOUS: [&str; 6] = ["not", "if", "then", "else", "const", "default"];

/// The schema that was meant, if `schema` is a bare map.
pub(super) fn meant_schema(schema: &Json) -> Option<Json> {
    let members = schema.as_object()?;
    let is_keyword = |key: &str, value: &Json| match value {
        Json::Object(_) => matches!(key, "$defs" | "definitions") && !is_surely_schema(value),
        Json::Array(_) => key == "required",
        Json::Bool(_) => key == "additionalProperties",
        _ => key == "$schema",
    };
    // As in `{"city": "string"}`.
    let is_type_name = |key: &str, value: &Json| {
        value.as_str().is_some_and(|name| {
            Keyword::named(key) == Keyword::Extension && types_named(name).is_some()
        })
    };
    let is_property = |key: &str, value: &Json| {
        // An object schema alone under `properties` may as well be the whole schema, misplaced.
        let is_misplaced = key == "properties" && members.len() == 1 && value.get(key).is_some();
        let is_table = SCHEMA_TABLES.contains(&key) && !is_surely_schema(value);
        (value.as_object().is_some() || is_type_name(key, value))
            && !(is_table || is_misplaced || ABOUT_KEYS.contains(&key))
    };
    let is_telling = |(key, value): (&Text, &Json)| {
        (is_surely_schema(value) || is_type_name(key, value))
            && !key.starts_with("x-")
            && !AMBIGUOUS.contains(&key.as_str())
    };
    if !members.iter().all(|(key, value)| is_keyword(key, value) || is_property(key, value))
        || !members.iter().any(is_telling)
    {
        return None;
    }
    let owned = members.iter().map(|(key, value)| (key.clone(), value.clone()));
    let (keywords, properties): (Map<Json>, Map<Json>) =
        owned.partition(|(key, value)| is_keyword(key, value));
    let object =
        [(text!("type"), Json::string("object")), (text!("properties"), properties.into())];
    Some(Json::object(object.into_iter().chain(keywords)))
}

/// Whether it has a keyword whose value is no schema, so that it cannot be a table of schemas.
pub(super) fn is_surely_schema(value: &Json) -> bool {
    let has_list = |key: &&str| value.get(key).and_then(Json::as_array).is_some();
    let has_text = |key: &&str| value.get(key).and_then(Json::as_str).is_some();
    match value.get("type") {
        Some(names) => types_meant(names).is_some(),
        None => {
            ["enum", "anyOf", "oneOf", "allOf"].iter().any(has_list)
                || ["$ref", "const", "description"].iter().any(has_text)
        }
    }
}
