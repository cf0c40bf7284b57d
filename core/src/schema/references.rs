//! Finds the `$ref`s in a schema, and the definitions that they need.

use std::collections::HashSet;
use std::convert::Infallible;

use percent_encoding::percent_decode_str;

use crate::json::pointer::unescape;
use crate::json::{Json, Map, Text};
use crate::schema::{DATA_KEYWORDS, SCHEMA_TABLES};

/// Shows `visit` each reference that is relative to the root of `schema`, and lets it change that.
pub(crate) fn for_each_reference<E>(
    schema: &mut Json,
    visit: &mut impl FnMut(&mut Text) -> Result<(), E>,
) -> Result<(), E> {
    if let Some(schemas) = schema.as_array_mut() {
        return schemas.iter_mut().try_for_each(|schema| for_each_reference(schema, visit));
    }
    // Inside a schema with an `$id` of its own, references are relative to that schema.
    if schema.get("$id").and_then(Json::as_str).is_some_and(|id| !id.starts_with('#')) {
        return Ok(());
    }
    for (keyword, value) in schema.members_mut() {
        match (keyword.as_str(), value) {
            ("$ref", Json::String(reference)) => visit(reference)?,
            (keyword, _) if DATA_KEYWORDS.contains(&keyword) => {}
            (keyword, value) if SCHEMA_TABLES.contains(&keyword) => {
                for schema in value.as_object_mut().into_iter().flat_map(Map::values_mut) {
                    for_each_reference(schema, visit)?;
                }
            }
            (_, value) => for_each_reference(value, visit)?,
        }
    }
    Ok(())
}

/// The names of the definitions that `schema` needs, directly or through others.
pub(crate) fn reached(mut schema: Json, definitions: &Map<Json>) -> HashSet<Text> {
    let mut names = HashSet::new();
    let mut pending = Vec::new();
    let mut uses_anchors = false;
    loop {
        let Ok(()) = for_each_reference::<Infallible>(&mut schema, &mut |reference| {
            match definition_name(reference).map(Text::from) {
                Some(name) if names.insert(name.clone()) => pending.extend(definitions.get(&name)),
                Some(_) => {}
                None => uses_anchors = true,
            }
            Ok(())
        });
        match pending.pop() {
            // An anchor or an `$id` could be in any of them.
            _ if uses_anchors => return definitions.keys().cloned().collect(),
            Some(next) => schema = next.clone(),
            None => return names,
        }
    }
}

/// The definition that `reference` points at, or into.
pub(crate) fn definition_name(reference: &str) -> Option<String> {
    let token = reference.strip_prefix("#/$defs/")?.split('/').next()?;
    Some(unescape(&percent_decode_str(token).decode_utf8_lossy()))
}
