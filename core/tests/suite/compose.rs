//! Closed blocks. `npm/test` has the other tests of composing.

use serde_json::{Value, json};
use toolshape::compose::{Block, compose};

fn composed(blocks: &[&Value]) -> Result<Value, String> {
    let texts: Vec<String> = blocks.iter().map(ToString::to_string).collect();
    let blocks: Vec<Block<'_>> = texts.iter().map(|text| Block::new(text)).collect();
    compose(&blocks).map(|text| text.parse().unwrap()).map_err(|error| error.to_string())
}

fn closed_by(keyword: &str) -> Value {
    json!({ "properties": { "path": { "type": "string" } }, keyword: false })
}

fn object(mut keywords: Value) -> Value {
    keywords["type"] = json!("object");
    keywords
}

fn id_or_path() -> Value {
    let by_id = json!({ "properties": { "id": { "type": "integer" } }, "required": ["id"] });
    object(json!({ "oneOf": [by_id, { "required": ["path"] }] }))
}

#[test]
fn a_closed_block_may_not_shut_out_what_another_asks_for() {
    let closed = closed_by("additionalProperties");
    assert_eq!(
        composed(&[&closed, &id_or_path()]).unwrap_err(),
        "block 1 says `\"additionalProperties\": false`, which would refuse the property `id` that \
         block 2 asks for; declare `id` in a block's own `properties`, or leave \
         `additionalProperties` out"
    );
    for asks in [
        json!({ "required": ["id"] }),
        json!({ "anyOf": [{ "properties": { "id": {} } }] }),
        json!({ "dependentRequired": { "path": ["id"] } }),
        json!({ "if": { "required": ["path"] }, "else": { "required": ["id"] } }),
    ] {
        let error = composed(&[&object(asks), &closed]).unwrap_err();
        assert!(error.starts_with("block 2 ") && error.contains("`id` that block 1"), "{error}");
    }
}

#[test]
fn any_block_may_declare_it() {
    let declares = json!({ "properties": { "id": {} } });
    let whole = composed(&[&closed_by("additionalProperties"), &id_or_path(), &declares]).unwrap();
    assert!(jsonschema::is_valid(&whole, &json!({ "id": 1 })));
}

#[test]
fn a_property_that_is_only_tested_for_or_forbidden_needs_no_place() {
    for mentions in [
        json!({ "not": { "required": ["id"] } }),
        json!({ "anyOf": [{ "properties": { "id": false } }] }),
        json!({ "dependentRequired": { "id": ["path"] } }),
        json!({ "if": { "required": ["id"] }, "then": { "required": ["path"] } }),
    ] {
        let whole = composed(&[&closed_by("additionalProperties"), &object(mentions)]).unwrap();
        assert!(jsonschema::is_valid(&whole, &json!({ "path": "a" })));
    }
}

#[test]
fn unevaluated_properties_spares_what_a_branch_declares() {
    let closed = closed_by("unevaluatedProperties");
    let whole = composed(&[&closed, &id_or_path()]).unwrap();
    assert!(jsonschema::is_valid(&whole, &json!({ "id": 1 })));
    let tests = json!({ "if": { "properties": { "id": {} } }, "then": { "required": ["id"] } });
    let whole = composed(&[&closed, &object(tests)]).unwrap();
    assert!(jsonschema::is_valid(&whole, &json!({ "id": 1 })));
    let only_requires = object(json!({ "anyOf": [{ "required": ["id"] }] }));
    assert!(composed(&[&closed, &only_requires]).unwrap_err().contains("`id` that block 2"));
}
