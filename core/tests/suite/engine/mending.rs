//! Schemas that are nearly valid keep their tools, where they have one reading.

use serde_json::{Value, json};

use super::checking::check;
use super::{fit, options, parse, taking};

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

#[track_caller]
fn assert_read_as(written: &Value, meant: &Value) {
    let fitted = fit(written, "mcp");
    assert_eq!(fitted.schema(), *meant, "{written}");
    assert!(fitted.codes().contains(&"schema-mended"), "{written}");
    // Gemini has no rule about the metaschema to find these.
    let found = check(json!({ "name": "t", "inputSchema": written }), "gemini");
    assert!(found.iter().any(|it| it.starts_with("Error schema-mended")), "{written}");
}

#[test]
fn types_of_other_languages() {
    for (names, meant) in [
        (json!(["int", "Int32", "long", "INTEGER"]), json!("integer")),
        (
            json!([
                "str",
                "DateTimeOffset",
                "time.Time",
                "String",
                "date-time",
                "text",
                "System.String",
                "<class 'str'>"
            ]),
            json!("string"),
        ),
        (json!(["float", "Double"]), json!("number")),
        (json!(["bool"]), json!("boolean")),
        (
            json!([
                "dict",
                "Map<String, Object>",
                "OBJECT",
                "map[string]any",
                "typing.Dict[str, Any]"
            ]),
            json!("object"),
        ),
        (json!(["list", "List[str]", "string[]", "[]string", "list[str | int]"]), json!("array")),
    ] {
        for name in names.as_array().unwrap() {
            assert_read_as(&taking(json!({ "type": name })), &taking(json!({ "type": meant })));
            assert_read_as(&taking(name.clone()), &taking(json!({ "type": meant })));
        }
    }
    let nullable = taking(json!({ "anyOf": [{ "type": "integer" }, { "type": "null" }] }));
    let names = ["Optional[int]", "int | None", "int?", "?int", "Union[int, None]", "integer,null"];
    for name in names.map(Value::from).into_iter().chain([json!(["int", null])]) {
        assert_read_as(&taking(json!({ "type": name })), &nullable);
    }
    assert_read_as(&taking(json!({ "type": "mixed" })), &taking(json!({})));
    let members = json!({ "enum": ["a"] });
    assert_read_as(&taking(json!({ "type": "enum", "enum": ["a"] })), &taking(members));
}

#[test]
fn values_in_the_wrong_form() {
    let string = json!({ "type": "string" });
    for (written, meant) in [
        (json!([]), json!({})),
        (json!(null), json!({})),
        (json!({ "properties": [] }), json!({ "properties": {} })),
        (json!({ "additionalProperties": "False" }), json!({ "additionalProperties": false })),
        (json!({ "items": "string" }), json!({ "items": string })),
        (json!({ "enum": { "0": "a", "2": "b" } }), json!({ "enum": ["a", "b"] })),
        (json!({ "required": { "1": "a" } }), json!({ "required": ["a"] })),
        (json!({ "required": "a" }), json!({ "required": ["a"] })),
        (json!({ "allOf": { "0": string } }), json!({ "allOf": [string] })),
        (json!({ "maximum": "50", "minLength": "1" }), json!({ "maximum": 50, "minLength": 1 })),
        (json!({ "uniqueItems": "true" }), json!({ "uniqueItems": true })),
        (json!({ "type": "", "anyOf": [], "maxLength": -1, "minimum": "" }), json!({})),
    ] {
        assert_read_as(&taking(written), &taking(meant));
    }
    let bounded = fit(&taking(json!({ "type": "int", "maximum": "50" })), "gemini");
    assert!(bounded.call(&json!({ "x": 50 })).is_ok());
    assert!(bounded.call(&json!({ "x": 51 })).is_err());
    let empty = fit(&taking(json!({ "type": "object", "default": [] })), "mcp");
    assert_eq!(empty.schema()["properties"]["x"]["default"], json!({}));
}

#[test]
fn required_in_the_wrong_place() {
    let string = json!({ "type": "string" });
    let marked = |is_required| json!({ "type": "string", "required": is_required });
    let meant =
        json!({ "type": "object", "properties": { "x": string, "y": string }, "required": ["x"] });
    assert_read_as(&object(json!({ "x": marked(true), "y": marked(false) })), &meant);
    assert_read_as(&object(json!({ "x": string, "y": string, "required": ["x"] })), &meant);

    let mut inner = object(json!({ "x": marked(true) }));
    inner["required"] = json!(true);
    assert_read_as(&object(json!({ "x": inner })), &taking(taking(string.clone())));

    let closed = object(json!({ "x": string, "required": ["x"], "additionalProperties": false }));
    let mut meant = taking(string);
    meant["additionalProperties"] = json!(false);
    assert_read_as(&closed, &meant);
}

#[test]
fn a_schema_one_level_too_deep() {
    let meant = taking(json!({ "type": "string" }));
    for written in [
        object(meant.clone()),
        object(json!({ "properties": meant["properties"], "required": ["x"] })),
        json!({ "properties": meant }),
        json!({ "inputSchema": meant }),
        json!({ "type": "object", "schema": meant }),
        json!(meant.to_string()),
    ] {
        assert_read_as(&written, &meant);
    }
    assert_read_as(&taking(object(meant.clone())), &taking(meant));
}

#[test]
fn properties_with_the_names_of_keywords_stay_properties() {
    let inner = taking(json!({ "type": "string" }));
    for properties in [
        json!({ "type": { "type": "string" }, "properties": inner, "required": { "type": "boolean" } }),
        json!({ "properties": inner }),
        json!({ "inputSchema": inner }),
        json!({ "$defs": inner }),
    ] {
        let fitted = fit(&object(properties.clone()), "mcp");
        assert_eq!((fitted.schema(), fitted.codes()), (object(properties), vec![]));
    }
    let (anything, string) = (json!({ "type": "object" }), json!({ "type": "string" }));
    assert_read_as(
        &object(json!({ "type": "object", "properties": string })),
        &object(json!({ "type": anything, "properties": string })),
    );
    let bare = fit(&json!({ "schema": inner, "city": "str" }), "mcp");
    assert_eq!(bare.schema(), object(json!({ "schema": inner, "city": string })));
}

#[test]
fn definitions_that_are_elsewhere() {
    let table = json!({ "A": { "type": "integer" } });
    let to = |reference: &str| taking(json!({ "$ref": reference }));
    let with = |mut schema: Value, key: &str, value: &Value| {
        schema[key] = value.clone();
        schema
    };
    let tool = |schema: Value| json!({ "name": "t", "inputSchema": schema });
    let sibling = json!({ "x": { "$ref": "#/$defs/A" }, "y": { "$defs": table } });
    for tool in [
        tool(with(to("#/definitions/A"), "$defs", &table)),
        tool(with(to("#/$defs/A"), "definitions", &table)),
        tool(with(to("#/components/schemas/A"), "$defs", &table)),
        tool(with(to("#/$defs/A"), "components", &json!({ "schemas": table }))),
        tool(with(to("A"), "$defs", &table)),
        tool(object(sibling)),
        tool(object(json!({ "x": { "$ref": "#/$defs/A" }, "$defs": table }))),
        with(tool(to("#/$defs/A")), "$defs", &table),
    ] {
        let toolset = toolshape::fit(&tool.to_string(), &options(&json!("portable"))).unwrap();
        let listed = parse(toolset.tools());
        assert_eq!(listed[0]["inputSchema"]["properties"]["x"], table["A"], "{tool}");
        assert!(toolset.findings().iter().any(|it| it.code == "schema-mended"), "{tool}");
    }
}

#[test]
fn the_nearest_definition_wins_and_a_tie_is_refused() {
    let pasted = |name: &str| json!({ "$ref": "#/$defs/A", "$defs": { "A": { "type": name } } });
    let mut schema = object(json!({ "a": pasted("integer"), "b": pasted("boolean") }));
    let meant = object(json!({ "a": { "type": "integer" }, "b": { "type": "boolean" } }));
    assert_eq!(fit(&schema, "portable").schema(), meant);
    schema["properties"]["c"] = json!({ "$ref": "#/$defs/A" });
    assert_eq!(fit(&schema, "portable").codes(), ["reference-dangling"]);
}

#[test]
fn what_has_no_one_reading_is_still_refused() {
    for written in [
        json!({ "type": "strng" }),
        json!({ "maximum": "many" }),
        json!({ "maxLength": "1.5" }),
        json!({ "required": "a, b" }),
        json!({ "enum": { "a": "A" } }),
        json!(["string"]),
        json!("The city."),
    ] {
        assert_eq!(fit(&taking(written.clone()), "mcp").codes(), ["schema-invalid"], "{written}");
    }
}

#[test]
fn output_schemas_are_mended_too() {
    let written = object(json!({ "x": "int", "required": ["x"] }));
    let tool = json!({ "name": "t", "inputSchema": [], "outputSchema": written });
    let toolset = toolshape::fit(&tool.to_string(), &options(&json!("mcp"))).unwrap();
    assert_eq!(
        parse(toolset.tools())[0]["outputSchema"]["properties"],
        json!({ "x": { "anyOf": [{ "type": "integer" }, { "type": "null" }] } })
    );
}

#[test]
fn a_null_schema_is_one_without_arguments() {
    assert_read_as(&Value::Null, &json!({ "type": "object" }));
}

#[test]
fn dialects_that_only_add_annotations_are_read_as_their_drafts() {
    for dialect in [
        "http://json-schema.org/draft-04/hyper-schema#",
        "https://json-schema.org/draft/2019-09/hyper-schema",
        "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#",
    ] {
        let mut schema = taking(json!({ "type": "integer" }));
        schema["$schema"] = dialect.into();
        assert_eq!(fit(&schema, "mcp").schema(), taking(json!({ "type": "integer" })), "{dialect}");
    }
}

#[test]
fn mending_neither_loses_a_required_name_nor_invents_a_property() {
    let meant = json!({ "type": "object", "properties": { "a": {} }, "required": ["a"] });
    assert_read_as(&object(json!({ "a": {}, "type": "object", "required": ["a"] })), &meant);
    let mut nested = object(json!({ "type": "object", "properties": { "a": {} }, "required": [] }));
    nested["required"] = json!(["a"]);
    assert_read_as(&nested, &meant);
}

#[test]
fn a_whole_tool_in_place_of_its_schema() {
    let meant = object(json!({ "a": { "type": "string" } }));
    for key in ["parameters", "inputSchema"] {
        assert_read_as(&json!({ "name": "t", "description": "Does it.", key: meant }), &meant);
    }
}

#[test]
fn a_definition_whose_name_has_slashes_that_its_reference_does_not_escape() {
    let mut schema = taking(json!({ "$ref": "#/$defs/Page[example.com/shop.Item]" }));
    schema["$defs"] = json!({ "Page[example.com/shop.Item]": { "type": "boolean" } });
    let fitted = fit(&schema, "mcp");
    assert!(fitted.codes().contains(&"schema-mended"));
    assert_eq!(fitted.call(&json!({ "x": true })), Ok(json!({ "x": true })));
    assert_eq!(fitted.refusal(json!({ "x": [] })), "$.x: must be of type boolean");
}
