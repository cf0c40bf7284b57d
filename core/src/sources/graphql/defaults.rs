//! A default value as the JSON that a caller would send for it.

use apollo_compiler::Schema;
use apollo_compiler::ast::{Type, Value};

use crate::json::{self, Json};

/// `None` for a value that its type does not take, which is a fault of the schema. Also for one
/// with an integer beyond 2^53: JavaScript would round it in the catalog, and the server knows it.
pub(super) fn to_json(value: &Value, ty: &Type, schema: &Schema) -> Option<Json> {
    typed(value, ty, schema, untyped)
}

pub(super) fn is_of_type(value: &Value, ty: &Type, schema: &Schema) -> bool {
    typed(value, ty, schema, |_| Some(Json::Null)).is_some()
}

fn typed(
    value: &Value,
    ty: &Type,
    schema: &Schema,
    leaf: fn(&Value) -> Option<Json>,
) -> Option<Json> {
    if value.is_null() {
        return (!ty.is_non_null()).then_some(Json::Null);
    }
    if ty.is_list() {
        let item = |value: &Value| typed(value, ty.item_type(), schema, leaf);
        return Some(match value.as_list() {
            Some(items) => {
                Json::array(items.iter().map(|it| item(it)).collect::<Option<Vec<_>>>()?)
            }
            None => Json::array([item(value)?]),
        });
    }
    let name = ty.inner_named_type();
    if let Some(input) = schema.get_input_object(name) {
        let members = value.as_object()?.iter().map(|(key, member)| {
            Some((key.as_str().into(), typed(member, &input.fields.get(key)?.ty, schema, leaf)?))
        });
        return members.collect::<Option<Vec<_>>>().map(Json::object);
    }
    let fits = match (name.as_str(), value) {
        ("ID", Value::Int(digits)) => return Some(Json::string(digits.as_str())),
        ("ID" | "String", _) => value.as_str().is_some(),
        ("Int", _) => value.to_i32().is_some(),
        ("Float", _) => value.to_f64().is_some(),
        ("Boolean", _) => value.to_bool().is_some(),
        _ => match schema.get_enum(name) {
            Some(definition) => definition.values.contains_key(value.as_enum()?),
            None => true,
        },
    };
    fits.then(|| leaf(value))?
}

fn untyped(value: &Value) -> Option<Json> {
    let number = |digits: &str| json::parse(digits, 0).ok().map(|parsed| parsed.value);
    Some(match value {
        Value::Null => Json::Null,
        Value::Boolean(value) => Json::Bool(*value),
        Value::Int(digits) => number(digits.as_str())
            .filter(|it| !matches!(it, Json::Number(it) if it.is_long_integer()))?,
        Value::Float(digits) => number(digits.as_str())?,
        Value::String(text) => Json::string(text.as_str()),
        Value::Enum(name) => Json::string(name.as_str()),
        Value::List(items) => {
            Json::array(items.iter().map(|it| untyped(it)).collect::<Option<Vec<_>>>()?)
        }
        Value::Object(members) => {
            let members = members.iter().map(|(key, it)| Some((key.as_str().into(), untyped(it)?)));
            Json::object(members.collect::<Option<Vec<_>>>()?)
        }
        Value::Variable(_) => return None,
    })
}
