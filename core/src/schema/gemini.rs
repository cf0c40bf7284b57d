//! Gemini's `Schema` as the JSON Schema that it means.

use crate::diagnostic::DEPTH_CEILING;
use crate::json::{Json, parse};

/// Keywords as the API also takes them: in snake case, and Vertex AI's references.
const SPELLINGS: [(&str, &str); 11] = [
    ("additional_properties", "additionalProperties"),
    ("any_of", "anyOf"),
    ("defs", "$defs"),
    ("max_items", "maxItems"),
    ("max_length", "maxLength"),
    ("max_properties", "maxProperties"),
    ("min_items", "minItems"),
    ("min_length", "minLength"),
    ("min_properties", "minProperties"),
    ("property_ordering", "propertyOrdering"),
    ("ref", "$ref"),
];

/// Its types are in upper case, and its counts and the members of any `enum` are strings. Text that
/// cannot be read stays as it is, for fitting to report.
pub(crate) fn as_json_schema(text: &str) -> String {
    let Ok(mut parsed) = parse(text, DEPTH_CEILING) else { return text.to_owned() };
    convert(&mut parsed.value);
    parsed.value.to_string()
}

pub(crate) fn convert(schema: &mut Json) {
    respell(schema, true);
}

/// As [`convert`], but each `enum` stays as it is sent, which is what a rule about its spelling needs.
pub(crate) fn with_enums_as_sent(schema: &Json) -> Json {
    let mut schema = schema.clone();
    respell(&mut schema, false);
    schema
}

fn respell(schema: &mut Json, reads_enums: bool) {
    let kind = schema.get("type").and_then(Json::as_str).map(str::to_ascii_lowercase);
    let Some(members) = schema.as_object_mut() else { return };
    let is_numeric = matches!(kind.as_deref(), Some("integer" | "number"));
    // An SDK's dump has null for each keyword that is not set. Only alone is a null a value.
    let is_value = |keyword: &str| matches!(keyword, "default" | "example" | "const");
    if members.iter().any(|(keyword, value)| value.is_null() && !is_value(keyword)) {
        members.retain(|_, value| !value.is_null());
    }
    if kind.as_deref() == Some("type_unspecified") {
        members.remove("type");
    }
    for (other, usual) in SPELLINGS {
        if let Some(value) = members.remove(other) {
            members.insert_if_absent(usual.into(), value);
        }
    }
    let inner = |schema: &mut Json| respell(schema, reads_enums);
    for (keyword, value) in members.iter_mut() {
        match keyword.as_str() {
            "type" => kind.iter().for_each(|kind| *value = Json::string(kind.as_str())),
            "$ref" => {
                if let Some(name) = value.as_str().and_then(|it| it.strip_prefix("#/defs/")) {
                    *value = Json::string(format!("#/$defs/{name}"));
                }
            }
            "items" | "additionalProperties" => inner(value),
            "properties" | "$defs" => value.members_mut().for_each(|(_, property)| inner(property)),
            "anyOf" => value.as_array_mut().into_iter().flatten().for_each(inner),
            "enum" if is_numeric && reads_enums => {
                value.as_array_mut().into_iter().flatten().for_each(unquote_number)
            }
            "minItems" | "maxItems" | "minLength" | "maxLength" | "minProperties"
            | "maxProperties" => unquote_number(value),
            _ => {}
        }
    }
}

fn unquote_number(value: &mut Json) {
    let number = value.as_str().and_then(|digits| parse(digits, 0).ok());
    if let Some(number @ Json::Number(_)) = number.map(|it| it.value) {
        *value = number;
    }
}
