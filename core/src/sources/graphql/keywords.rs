//! The pieces of JSON Schema that inputs and outputs are both written with.

use apollo_compiler::ast::Type;
use apollo_compiler::schema::EnumType;

use crate::json::{Json, Map, Text, text};

pub(super) fn schema_of(keyword: Text, value: Json) -> Map<Json> {
    Map::from_iter([(keyword, value)])
}

pub(super) fn typed(word: &str) -> Map<Json> {
    schema_of(text!("type"), Json::string(word))
}

pub(super) fn nullable(schema: Map<Json>) -> Map<Json> {
    schema_of(text!("anyOf"), Json::array([schema.into(), typed("null").into()]))
}

pub(super) fn one_of_values(definition: &EnumType) -> Map<Json> {
    let values = definition.values.keys().map(|value| Json::string(value.as_str()));
    let mut schema = typed("string");
    schema.insert(text!("enum"), Json::array(values));
    schema
}

/// `named` inside the lists of `ty`, with null allowed at each level where `ty` allows it.
pub(super) fn wrap(ty: &Type, named: Map<Json>) -> Map<Json> {
    let mut schema = named;
    if ty.is_list() {
        let items = wrap(ty.item_type(), schema);
        schema = typed("array");
        schema.insert(text!("items"), items.into());
    }
    if ty.is_non_null() { schema } else { nullable(schema) }
}

/// How many levels of JSON [`wrap`] adds.
pub(super) fn nesting(ty: &Type) -> usize {
    let lists = if ty.is_list() { 1 + nesting(ty.item_type()) } else { 0 };
    lists + if ty.is_non_null() { 0 } else { 2 }
}

pub(super) fn describe(schema: &mut Map<Json>, description: Option<impl Into<Text>>) {
    if let Some(description) = description {
        schema.insert(text!("description"), Json::string(description));
    }
}
