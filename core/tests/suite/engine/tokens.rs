//! What fitting leaves out, or writes once, to save tokens.

use serde_json::{Value, json};

use super::promises::{advertised, legal, lossless};
use super::{fit, options, parse, taking, target_names};

const SAFE: i64 = 9_007_199_254_740_991;

fn fit_tool(tool: &Value, target: &str) -> Value {
    let toolset = toolshape::fit(&tool.to_string(), &options(&target.into())).unwrap();
    parse(toolset.tools())[0]["inputSchema"].clone()
}

fn address() -> Value {
    let line = |words: &str| json!({ "type": "string", "description": words });
    let properties = json!({
        "street": line("The street and the number of the house"),
        "city": line("The city, in its own language"),
        "labels": { "type": "object", "additionalProperties": { "type": "string" } },
    });
    json!({ "type": "object", "properties": properties, "required": ["city"] })
}

fn described(mut schema: Value, words: &str) -> Value {
    schema["description"] = words.into();
    schema
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

#[test]
fn a_title_goes_only_if_it_repeats_a_name_or_a_description() {
    let titled = |title: &str| json!({ "type": "string", "title": title });
    let mut schema = object(json!({
        "user_id": titled("User Id"),
        "q": described(titled("Search words"), "search words"),
        "price": titled("Price ($)"),
        "n": titled("Page size"),
    }));
    schema["title"] = "get_userArguments".into();
    schema["description"] = "Gets a user.\n".into();
    let tool = json!({ "name": "get_user", "description": "Gets a user.", "inputSchema": schema });
    let expected = object(json!({
        "user_id": { "type": "string" },
        "q": { "type": "string", "description": "search words" },
        "price": titled("Price ($)"),
        "n": titled("Page size"),
    }));
    for target in ["mcp", "anthropic", "portable"] {
        assert_eq!(fit_tool(&tool, target), expected, "{target}");
    }
    let other = json!({ "name": "find", "description": "Finds.", "inputSchema": schema });
    let kept = fit_tool(&other, "mcp");
    assert_eq!((&kept["title"], &kept["description"]), (&schema["title"], &schema["description"]));
}

#[test]
fn a_definition_keeps_its_title_where_its_name_is_gone() {
    let mut schema = taking(json!({ "$ref": "#/$defs/Colour" }));
    schema["$defs"] = json!({ "Colour": { "type": "string", "title": "Colour" }, "Unused": {} });
    assert_eq!(fit(&schema, "mcp").schema()["$defs"], json!({ "Colour": { "type": "string" } }));
    assert_eq!(fit(&schema, "portable").schema()["properties"]["x"]["title"], "Colour");
}

#[test]
fn what_zod_adds_is_left_out_and_still_enforced() {
    let count = json!({ "type": "integer", "minimum": -SAFE, "maximum": SAFE });
    let counts = |count: Value| json!({ "type": "object", "additionalProperties": count });
    let mut schema = taking(counts(count));
    schema["properties"]["x"]["propertyNames"] = json!({ "type": "string" });
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    assert_eq!(fit(&schema, "mcp").schema(), taking(counts(json!({ "type": "integer" }))));
    for target in target_names() {
        let fitted = fit(&schema, target.as_str());
        let text = fitted.schema().to_string();
        assert!(!text.contains("9007") && !text.contains("$schema"), "{target}: {text}");
        lossless(&fitted, &advertised(&fitted), &json!({ "x": { "a": SAFE } })).unwrap();
        let beyond = fitted.express(&json!({ "x": { "a": SAFE + 1 } }));
        assert_eq!(fitted.call(&beyond).unwrap_err().errors[0].keyword, "maximum", "{target}");
    }
}

#[test]
fn a_safe_bound_stays_where_it_decides_something() {
    let safe = json!({ "type": "integer", "maximum": SAFE });
    for x in [
        json!({ "not": safe }),
        json!({ "oneOf": [safe, { "type": "integer", "minimum": 0 }] }),
        json!({ "type": "integer", "minimum": SAFE }),
    ] {
        let schema = taking(x);
        assert_eq!(fit(&schema, "mcp").schema(), schema);
    }
}

#[test]
fn a_repeated_shape_is_written_once_where_the_target_has_references() {
    let schema = object(json!({
        "billing": described(address(), "Who pays"),
        "shipping": { "anyOf": [address(), { "type": "null" }], "description": "Who receives" },
        "stops": { "type": "array", "items": address() },
    }));
    let place = json!({ "city": "Oslo", "labels": { "door": "B" } });
    let values = [json!({ "billing": place, "shipping": null, "stops": [place] }), json!({})];
    for target in target_names() {
        let fitted = fit(&schema, target.as_str());
        legal(&fitted, &target.as_str().into()).unwrap();
        let wire = advertised(&fitted);
        values.iter().for_each(|value| lossless(&fitted, &wire, value).unwrap());
        let text = fitted.schema().to_string();
        assert!(text.contains("Who pays") && text.contains("Who receives"), "{target}");
        let cityless = fitted.express(&json!({ "stops": [{}] }));
        assert_eq!(fitted.call(&cityless).unwrap_err().errors[0].path, "$.stops[0].city");
    }
    for (target, times) in [("mcp", 1), ("openai-strict", 1), ("portable", 3), ("gemini", 3)] {
        let text = fit(&schema, target).schema().to_string();
        assert_eq!(text.matches("its own language").count(), times, "{target}: {text}");
    }
    let once = fit(&schema, "mcp").schema();
    let billing = json!({ "$ref": "#/$defs/Shape", "description": "Who pays" });
    assert_eq!((&once["properties"]["billing"], &once["$defs"]["Shape"]), (&billing, &address()));
    assert_eq!(fit(&once, "mcp").schema(), once);
}

#[test]
fn shapes_that_differ_or_are_short_stay_where_they_are() {
    let variant = |words: &str| {
        let mut shape = address();
        shape["properties"]["city"]["description"] = words.into();
        shape
    };
    let point = object(json!({ "x": { "type": "number" }, "y": { "type": "number" } }));
    let schema = object(json!({
        "a": variant("First"), "b": variant("Other"), "c": variant("Third"), "from": point, "to": point,
    }));
    assert_eq!(fit(&schema, "mcp").schema(), schema);
}

#[test]
fn a_shape_inside_a_shared_one_counts_once_and_names_never_collide() {
    let mut trip = object(json!({ "stop": address(), "own": { "$ref": "#/$defs/Shape" } }));
    let definitions = |trip: &Value| {
        let mut schema = object(json!({ "out": trip, "back": trip }));
        schema["$defs"] = json!({ "Shape": { "type": "boolean" } });
        fit(&schema, "mcp").schema()["$defs"].clone()
    };
    let shared = definitions(&trip);
    assert_eq!(shared.as_object().unwrap().len(), 2);
    assert_eq!(shared["Shape"], json!({ "type": "boolean" }));
    trip["properties"]["start"] = address();
    trip["properties"]["end"] = address();
    let shared = definitions(&trip);
    assert_eq!(shared.as_object().unwrap().len(), 3);
    assert_eq!(shared.to_string().matches("its own language").count(), 1);
}

#[test]
fn a_header_keeps_its_own_type() {
    let regions: Vec<String> = (0..40).map(|number| format!("region-{number}")).collect();
    let region = json!({ "type": "string", "enum": regions });
    let mut schema = object(json!({ "home": region, "from": region, "to": region }));
    schema["properties"]["home"]["x-mcp-header"] = "Region".into();
    let fitted = fit(&schema, "mcp");
    assert_eq!(fitted.schema()["properties"]["home"], schema["properties"]["home"]);
    assert_eq!(fitted.schema()["properties"]["to"], json!({ "$ref": "#/$defs/Shape" }));
}

#[test]
fn a_nullable_copy_stays_where_null_is_spelled_with_its_type() {
    let mut typed = address();
    typed["type"] = json!(["object", "null"]);
    let union = json!({ "anyOf": [address(), { "type": "null" }] });
    let schema = object(json!({ "a": address(), "b": address(), "typed": typed, "union": union }));
    for (spelling, types) in
        [("keyword", json!("object")), ("type-array", json!(["object", "null"]))]
    {
        let fitted = fit(&schema, json!({ "target": "mcp", "nullable": spelling })).schema();
        let properties = &fitted["properties"];
        assert_eq!([&properties["typed"]["type"], &properties["union"]["type"]], [&types; 2]);
        assert_eq!(properties["b"], json!({ "$ref": "#/$defs/Shape" }));
    }
}
