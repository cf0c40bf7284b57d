//! Reads a block, flattening the `allOf` and `$ref` that schema libraries put at a root.

use std::collections::HashSet;

use super::shape::{OnConflict, Shape, Sourced};
use super::{condition, parse};
use crate::diagnostic::Error;
use crate::json::{Json, Map, Text};
use crate::schema::detach::{self, Detached};

/// `place` is what errors call the block, with its title if it has one.
pub(super) fn shape(text: &str, place: &str) -> Result<Shape, Error> {
    let root = parse(text)?;
    let label: Text = match root.get("title").and_then(Json::as_str) {
        Some(title) => format!("{place} ({title:?})").into(),
        None => place.into(),
    };
    let Detached { body, definitions } = detach::detach(&root, &label)?;

    let mut shape = Shape { dialect: root.get("$schema").cloned(), ..Shape::default() };
    let mut is_object = false;
    let mut followed = HashSet::new();
    let mut parts = vec![&body];
    while let Some(part) = parts.pop() {
        let keywords = part.as_object().ok_or_else(|| not_an_object_schema(&label))?;
        is_object |= keywords.contains_key("type") || keywords.contains_key("properties");
        shape.absorb(own_shape(keywords, &label)?, OnConflict::Refuse)?;

        parts.extend(part.get("allOf").and_then(Json::as_array).into_iter().flatten().rev());
        let reference = part.get("$ref").and_then(Json::as_str);
        if let Some(reference) = reference.filter(|&reference| followed.insert(reference)) {
            parts.push(detach::definition(&definitions, reference).ok_or_else(|| {
                Error::input(format!(
                    "{label} refers to `{reference}`; put that schema in its place"
                ))
            })?);
        }
    }
    if !is_object {
        return Err(not_an_object_schema(&label));
    }

    let was_flattened = !followed.is_empty();
    shape.definitions = sourced(&definitions, &label);
    if was_flattened {
        shape.drop_unreached_definitions();
    }
    Ok(shape)
}

/// What one schema says by itself, without the schemas that it includes.
fn own_shape(keywords: &Map<Json>, label: &Text) -> Result<Shape, Error> {
    let malformed = |keyword: &str, expected: &str| {
        Error::input(format!("in {label}, `{keyword}` must be {expected}"))
    };
    let mut shape = Shape::default();
    let mut condition = Map::default();
    for (keyword, value) in keywords {
        match keyword.as_str() {
            "type" if value.as_str() == Some("object") => {}
            "type" => return Err(not_an_object_schema(label)),
            "properties" => {
                let properties =
                    value.as_object().ok_or_else(|| malformed(keyword, "an object"))?;
                shape.properties = sourced(properties, label);
            }
            "required" => {
                let required = |name: &Json| Some((name.as_text()?.clone(), label.clone()));
                let names = value.as_array().and_then(|names| names.iter().map(required).collect());
                shape.required = names.ok_or_else(|| malformed(keyword, "a list of names"))?;
            }
            "description" => shape.descriptions.extend(value.as_text().cloned()),
            "allOf" if value.as_array().is_none() => return Err(malformed(keyword, "a list")),
            "allOf" | "$ref" => {}
            other if condition::KEYWORDS.contains(&other) => {
                condition.insert(keyword.clone(), value.clone());
            }
            _ => {
                shape.keywords.insert(keyword.clone(), Sourced::new(value.clone(), label));
            }
        }
    }
    if !condition.is_empty() {
        shape.conditions.push(Sourced::new(condition.into(), label));
    }
    Ok(shape)
}

fn sourced(schemas: &Map<Json>, label: &Text) -> Map<Sourced> {
    schemas
        .iter()
        .map(|(name, schema)| (name.clone(), Sourced::new(schema.clone(), label)))
        .collect()
}

fn not_an_object_schema(label: &str) -> Error {
    Error::input(format!(
        "{label} is not an object schema; give one with `\"type\": \"object\"` and `properties`, \
         and put a union or any other type inside a property"
    ))
}
