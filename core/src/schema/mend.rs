//! Schemas that are nearly valid, as generators and people write them, and the one reading of each.
//!
//! No function here changes the meaning of a valid subschema.

use super::bare_map::is_surely_schema;
use super::{Keyword, Types};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Text, parse, text};

/// An obvious mistake in the schema, such as the type `int`, was corrected. Others with only one
/// reading are `[]` for `{}`, a number as text, `required` in the wrong place, a schema nested a
/// level too deep, a definition that is not where its reference says, and a pattern in no known
/// syntax, which is left to the server. `check` reports it as an error.
pub(crate) const SCHEMA_MENDED: Code = Code::new("schema-mended", Grade::Warning);

/// What SDKs call the member that holds a tool's schema. Arguments have the last three names too.
const WRAPPERS: [&str; 7] =
    ["inputSchema", "input_schema", "outputSchema", "jsonSchema", "schema", "parameters", "json"];

/// Other languages' names for the types, in lower case.
const TYPE_NAMES: [(Types, &str); 10] = [
    (Types::STRING, "string str char text date datetime date-time time uuid guid url uri email"),
    (Types::STRING, "datetimeoffset dateonly timeonly time.time localdate localdatetime"),
    (Types::INTEGER, "integer int long short bigint biginteger int8 int16 int32 int64"),
    (Types::INTEGER, "uint ulong uint8 uint16 uint32 uint64"),
    (Types::NUMBER, "number float double decimal bigdecimal single float32 float64"),
    (Types::BOOLEAN, "boolean bool"),
    (Types::ARRAY, "array list tuple set sequence arraylist slice ienumerable ilist"),
    (Types::OBJECT, "object dict dictionary map mapping hashmap struct record"),
    (Types::NULL, "null none nonetype nil"),
    // With `enum`, the members beside it tell the type.
    (Types::ALL, "any mixed interface{} enum"),
];

/// The types that a name stands for, such as `int`, `System.String`, `list[str]` or `str | None`.
pub(super) fn types_named(name: &str) -> Option<Types> {
    let name = name.to_ascii_lowercase().replace("typing.", "");
    let inside = |opening: &str, closing| name.strip_prefix(opening)?.strip_suffix(closing);
    let optional = inside("optional[", "]").or(inside("", "?")).or(inside("?", ""));
    let null = if optional.is_some() { Types::NULL } else { Types::NONE };
    let names = optional.or(inside("union[", "]")).or(inside("<class '", "'>")).unwrap_or(&name);
    let mut depth = 0_isize;
    let separates = |character| {
        depth += isize::from(matches!(character, '[' | '<'));
        depth -= isize::from(matches!(character, ']' | '>'));
        depth == 0 && matches!(character, '|' | ',')
    };
    names.split(separates).try_fold(null, |all, name| Some(all | one_type(name.trim())?))
}

fn one_type(name: &str) -> Option<Types> {
    if name.ends_with("[]") || name.starts_with("[]") {
        return Some(Types::ARRAY);
    }
    let is_generic = name.ends_with([']', '>']) || name.starts_with("map[");
    let name = name.split_once(['[', '<']).filter(|_| is_generic).map_or(name, |(name, _)| name);
    let packages = ["system.", "java.lang.", "java.util."];
    let name = packages.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    let found = TYPE_NAMES.iter().find(|(_, names)| names.split(' ').any(|it| it == name));
    found.map(|(types, _)| *types)
}

/// The types that the value of a `type` keyword stands for.
#[inline(never)]
pub(super) fn types_meant(value: &Json) -> Option<Types> {
    let listed = as_list(value);
    let names = listed.as_ref().unwrap_or(value).as_array().unwrap_or(std::slice::from_ref(value));
    let one = |name: &Json| match name {
        Json::Null => Some(Types::NULL),
        _ => types_named(name.as_str()?),
    };
    let types = names.iter().try_fold(Types::NONE, |all, name| Some(all | one(name)?));
    types.filter(|&types| types != Types::NONE)
}

/// The schema that stands for a value which is neither an object nor a boolean.
#[inline(never)]
pub(super) fn as_schema(value: &Json) -> Option<Json> {
    match value {
        Json::String(name) if types_named(name).is_some() => {
            Some(Json::object([(text!("type"), value.clone())]))
        }
        _ if value.is_null() || is_empty_list(value) => Some(Json::object([])),
        _ => as_boolean(value).map(Json::Bool),
    }
}

/// What was meant by a value that `keyword` does not take.
#[inline(never)]
pub(super) fn value_meant(keyword: Keyword, value: &Json) -> Option<Json> {
    use Keyword as K;
    let meant = match (keyword, value) {
        (K::Properties | K::PatternProperties | K::DependentSchemas | K::DependentRequired, _) => {
            return is_empty_list(value).then(|| Json::object([]));
        }
        (K::AllOf | K::AnyOf | K::OneOf | K::PrefixItems, _) => return as_list(value),
        // R and PowerShell write a list of one as its item.
        (K::Required, Json::String(name))
            if !name.is_empty() && !name.contains([',', ' ', '[']) =>
        {
            Json::array([value.clone()])
        }
        (_, Json::String(text)) => match as_boolean(value) {
            Some(flag) => Json::Bool(flag),
            None => parse(text, 2).ok()?.value,
        },
        _ => as_list(value)?,
    };
    keyword.unmet_by(&meant).is_none().then_some(meant)
}

/// Whether a value that `keyword` does not take is a generator's way to say that it is not set.
pub(super) fn is_unset(keyword: Keyword, value: &Json) -> bool {
    use Keyword as K;
    match (keyword, value) {
        (K::MultipleOf, Json::Number(_)) => value.as_f64() == Some(0.0),
        (K::Maximum | K::ExclusiveMaximum, Json::String(text)) if text == "Infinity" => true,
        (K::Minimum | K::ExclusiveMinimum, Json::String(text)) if text == "-Infinity" => true,
        (_, Json::Number(_)) => value.as_f64() == Some(-1.0),
        (_, Json::String(text)) => text.is_empty(),
        (_, Json::Object(members)) => members.is_empty(),
        _ => is_empty_list(value),
    }
}

pub(super) fn as_boolean(value: &Json) -> Option<bool> {
    match value {
        Json::Bool(flag) => Some(*flag),
        Json::String(text) if text.len() <= 5 => text.to_ascii_lowercase().parse().ok(),
        _ => None,
    }
}

/// PHP writes an empty object as a list.
pub(super) fn is_empty_list(value: &Json) -> bool {
    value.as_array().is_some_and(<[Json]>::is_empty)
}

/// PHP writes a list with gaps as an object.
fn as_list(value: &Json) -> Option<Json> {
    let members = value.as_object()?;
    let is_list = !members.is_empty() && members.keys().all(|key| key.parse::<usize>().is_ok());
    is_list.then(|| Json::array(members.values().cloned()))
}

/// The keywords of an object that were written among its properties, where they are no schemas.
#[inline(never)]
pub(super) fn misplaced_keywords(object: &Map<Json>) -> Vec<(&Text, &Json)> {
    let Some(table) = object.get("properties").and_then(Json::as_object) else { return Vec::new() };
    // Under a name that is required, `[]` is PHP's empty schema.
    let names = object.get("required").and_then(Json::as_array).unwrap_or_default();
    let required = table.get_key_value("required").filter(|(_, value)| {
        Keyword::Required.unmet_by(value).is_none() && !names.contains(&Json::string("required"))
    });
    let closing = required
        .and_then(|_| table.get_key_value("additionalProperties"))
        .filter(|(_, value)| **value == Json::Bool(false));
    let definitions = table.get_key_value("$defs").filter(|(_, value)| is_table_of_schemas(value));
    let kind = required
        .and_then(|_| table.get_key_value("type"))
        .filter(|(_, it)| it.as_str() == Some("object"));
    [required, closing, kind, definitions].into_iter().flatten().collect()
}

/// The schema that was meant, if a whole schema stands where its `properties` belong.
#[inline(never)]
pub(super) fn unnested(object: &Map<Json>) -> Option<Json> {
    let inner = object.get("properties")?.as_object()?;
    let table = inner.get("properties")?;
    let says_object = inner.get("type").and_then(Json::as_str).and_then(types_named);
    let is_nested = match says_object {
        Some(Types::OBJECT) => {
            is_empty_list(table) || (table.as_object().is_some() && !is_surely_schema(table))
        }
        _ => inner.get("required").and_then(Json::as_array).is_some() && is_table_of_schemas(table),
    };
    is_nested.then(|| {
        let mut merged = object.clone();
        inner.iter().for_each(|(key, value)| drop(merged.insert(key.clone(), value.clone())));
        let required = [object, inner].map(|it| it.get("required").and_then(Json::as_array));
        if let [Some(outer), Some(inner)] = required {
            merged.insert(text!("required"), Json::array([outer, inner].concat()));
        }
        merged.into()
    })
}

fn is_table_of_schemas(value: &Json) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty() && it.values().all(is_surely_schema))
}

/// The schema that a tool's member holds as JSON text or in a wrapper, and the wrapper's key.
pub(super) fn unwrapped(root: &Json, depth: usize) -> Option<(Json, Option<Text>)> {
    if let Some(text) = root.as_str() {
        let schema = parse(text, depth).ok()?.value;
        return schema.as_object().is_some().then_some((schema, None));
    }
    let says_nothing = |key: &str, value: &Json| match key {
        "type" | "$schema" => value.as_str().is_some(),
        // The whole tool was given as its schema. In a bare map, these would name a type.
        "name" | "description" => value.as_str().is_some_and(|it| types_named(it).is_none()),
        "properties" => value.as_object().is_some_and(Map::is_empty),
        _ => false,
    };
    let members = root.as_object()?;
    let mut others = members.iter().filter(|(key, value)| !says_nothing(key, value));
    let (key, inner) = others.next().filter(|_| others.next().is_none())?;
    // Alone, `{"schema": …}` is a bare map with one property.
    let names = if members.len() > 1 { &WRAPPERS[..] } else { &WRAPPERS[..4] };
    (names.contains(&key.as_str()) && inner.get("properties").is_some())
        .then(|| (inner.clone(), Some(key.clone())))
}
