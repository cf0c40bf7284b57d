//! Tells the calls that must make the round trip from those that may be closed out.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Root,
    Member,
    /// One branch of a member that is only a union.
    Branch,
    /// One of several schemas that apply to the same value.
    Part,
}

/// The schema with its silent objects closed. What this refuses is within the accepted loss.
pub(super) fn closed(schema: &Value) -> Value {
    close(schema, Position::Root)
}

fn close(schema: &Value, position: Position) -> Value {
    let Some(members) = schema.as_object() else { return schema.clone() };
    let has = |keys: &[&str]| keys.iter().any(|key| members.contains_key(*key));
    let is_combined = has(&["$ref", "allOf", "anyOf", "oneOf", "if"]);
    let is_union = position == Position::Member && !has(&["properties"]);
    let within = |(key, value): (&String, &Value)| {
        let position = match key.as_str() {
            "anyOf" | "oneOf" if is_union => Position::Branch,
            "anyOf" | "oneOf" | "allOf" | "then" | "$defs" => Position::Part,
            _ => Position::Member,
        };
        let value = match (key.as_str(), value) {
            ("properties" | "$defs", Value::Object(named)) => {
                named.iter().map(|(name, it)| (name, close(it, position))).collect()
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(list)) => {
                list.iter().map(|it| close(it, position)).collect()
            }
            ("items" | "additionalProperties" | "then", _) => close(value, position),
            _ => value.clone(),
        };
        (key.clone(), value)
    };
    let mut result: Value = members.iter().map(within).collect();
    let declares = schema["properties"].as_object().is_some_and(|it| !it.is_empty());
    let is_free_form = !declares && !is_combined && !has(&["patternProperties"]);
    match position {
        Position::Member | Position::Branch if is_free_form => {
            result.as_object_mut().unwrap().entry("additionalProperties").or_insert(json!(true));
        }
        Position::Root | Position::Member => result["unevaluatedProperties"] = json!(false),
        _ => {}
    }
    result
}
