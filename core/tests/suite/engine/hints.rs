//! What fitting adds to a description uses the names and the forms that the model sees.

use serde_json::{Value, json};

use super::{fit, parse, taking};

/// A target that keeps references, and has neither `$` in names nor numbers in enums nor maps.
fn narrow() -> Value {
    let names = json!({ "property-names": { "characters": "a-z0-9_", "maxLength": 64 } });
    let rules = [names, json!("typed"), json!("string-enums"), json!("closed-objects")];
    json!({ "target": { "version": 1, "rules": rules.map(|rule| json!({ "rule": rule })) } })
}

fn page() -> Value {
    json!({ "type": "object", "properties": { "$top": { "enum": [1, 2] }, "$skip": { "type": "integer" } } })
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

/// The description of the argument `x`.
fn told(schema: &Value, options: impl Into<Value>) -> String {
    fit(schema, options).schema()["properties"]["x"]["description"].as_str().unwrap().to_owned()
}

#[test]
fn a_default_that_is_sent_as_described_comes_back_as_the_default() {
    let map = json!({ "type": "object", "additionalProperties": page() });
    let look_alikes = json!({ "anyOf": [{ "type": "string" }, { "type": "object" }] });
    let kind = |kind: u8| with(page(), "properties", json!({ "$kind": { "const": kind } }));
    for (x, default, written) in [
        (json!({ "enum": [1, 2] }), json!(2), r#""2""#),
        (page(), json!({ "$top": 1 }), r#"{"top":"1"}"#),
        (json!({ "$ref": "#/$defs/Page" }), json!({ "$top": 1 }), r#"{"top":"1"}"#),
        (json!({ "type": "array", "items": page() }), json!([{ "$skip": 5 }]), r#"[{"skip":5}]"#),
        (map, json!({ "$a": { "$top": 2 } }), r#"[{"key":"$a","value":{"top":"2"}}]"#),
        (json!({}), json!({ "$a": 1 }), r#""{\"$a\":1}""#),
        (look_alikes, json!({}), r#"{"json":"{}"}"#),
        (json!({ "anyOf": [kind(1), kind(2)] }), json!({ "$kind": 2 }), r#"{"kind":"2"}"#),
    ] {
        let x = with(x, "default", default.clone());
        let schema = with(taking(x), "$defs", json!({ "Page": page() }));
        let description = told(&schema, narrow());
        assert_eq!(description.split_once("efault ").unwrap().1, written);
        let call = fit(&schema, narrow()).call(&json!({ "x": parse(written) })).unwrap();
        assert_eq!(call["x"], default);
    }
}

#[test]
fn conditions_and_examples_use_the_advertised_names_and_values() {
    let is_one = json!({ "properties": { "$top": { "const": 1 } }, "required": ["$top"] });
    let skips = json!({ "required": ["$skip"] });
    for (keyword, value, words) in [
        ("examples", json!([{ "$top": 1 }, {}]), r#"E.g. {"top":"1"}, {}"#),
        ("dependentRequired", json!({ "$skip": ["$top"] }), "skip needs top"),
        ("dependentSchemas", json!({ "$skip": is_one }), r#"With skip: {top: "1"}"#),
        ("not", is_one.clone(), r#"Not {top: "1"}"#),
        ("oneOf", json!([is_one, skips]), r#"Exactly one of {top: "1"} | {skip}"#),
    ] {
        assert_eq!(told(&taking(with(page(), keyword, value)), narrow()), words);
    }
    let conditional = with(with(page(), "if", is_one.clone()), "then", skips);
    let words = told(&taking(conditional), narrow());
    assert_eq!(words, r#"If it matches {top: "1"}, it must match {skip}"#);
    let list = json!({ "type": "array", "items": page(), "contains": is_one });
    assert_eq!(told(&taking(list), narrow()), r#"With an item {top: "1"}"#);
}

#[test]
fn a_description_follows_its_node_into_a_tag_or_the_tool() {
    let free = json!({ "type": "object", "default": {} });
    let schema = fit(&taking(json!({ "anyOf": [{ "type": "string" }, free] })), narrow()).schema();
    let wrapper = &schema["properties"]["x"]["anyOf"][1];
    assert_eq!(
        wrapper["properties"]["json"]["description"],
        r#"An object as JSON text; default "{}""#
    );
    assert_eq!(wrapper.get("description"), None);

    let mut options = narrow();
    let rule = json!({ "rule": { "root-without": ["description"] } });
    options["target"]["rules"].as_array_mut().unwrap().push(rule);
    let fitted = fit(&with(page(), "dependentRequired", json!({ "$skip": ["$top"] })), options);
    assert_eq!(parse(fitted.toolset.tools())[0]["description"], "skip needs top");
    assert_eq!(fitted.schema().get("description"), None);
}

#[test]
fn nulls_that_only_leave_a_property_out_are_not_shown() {
    let properties = json!({ "a": { "type": ["string", "null"] }, "b": { "type": "string" } });
    let x = json!({ "type": "object", "properties": properties, "examples": [{}, { "a": null }] });
    assert_eq!(told(&taking(x), "openai-strict"), r#"E.g. {}, {"set_to_null":["a"]}"#);
}

#[test]
fn inside_json_text_the_source_has_the_say() {
    let inner = json!({ "type": "object", "properties": { "$next": { "$ref": "#/$defs/A" } } });
    let schema = with(taking(json!({ "$ref": "#/$defs/A" })), "$defs", json!({ "A": inner }));
    let cut = &fit(&schema, "gemini").schema()["properties"]["x"]["properties"]["next"];
    assert_eq!(cut["description"], "An object as JSON text; shape: A\nA = {$next?: A}");
}

#[test]
fn many_examples_of_a_long_enum_take_a_bounded_time() {
    let numbers: Vec<u32> = (0..30_000).collect();
    let words = told(&taking(json!({ "enum": numbers, "examples": numbers })), narrow());
    assert!(words.starts_with(r#"E.g. "0", "1""#) && words.ends_with(", 29999"));
}
