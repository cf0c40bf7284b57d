//! Finds the `$ref`s in a schema that is about to become part of another.

use crate::json::{Json, Map, Text};
use crate::schema::SCHEMA_TABLES;

/// Keywords whose value is data, in which a `$ref` means nothing.
const DATA_KEYWORDS: [&str; 5] = ["const", "default", "enum", "example", "examples"];

/// Shows `visit` each reference that is relative to the root of `schema`, and lets it change that.
pub(super) fn for_each_reference<E>(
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
