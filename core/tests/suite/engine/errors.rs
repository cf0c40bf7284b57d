//! What a refusal says, and what it never says.

use serde_json::{Value, json};

use super::{Fitted, fit, parse, taking};

fn strictly(schema: &Value, target: &str) -> Fitted {
    fit(schema, json!({ "target": target, "repair": false }))
}

#[test]
fn each_keyword_has_its_phrase() {
    for (schema, value, phrase) in [
        (json!({ "type": "integer" }), json!("5"), "must be of type integer"),
        (json!({ "const": "a" }), json!("b"), "must be \"a\""),
        (json!({ "minimum": 1 }), json!(0), "must be greater than or equal to 1"),
        (json!({ "exclusiveMaximum": 1 }), json!(1), "must be less than 1"),
        (json!({ "multipleOf": 2 }), json!(3), "must be a multiple of 2"),
        (json!({ "minLength": 1 }), json!(""), "must be at least 1 character"),
        (json!({ "maxItems": 2 }), json!([1, 2, 3]), "must have at most 2 items"),
        (json!({ "uniqueItems": true }), json!([1, 1]), "must not repeat an item"),
        (json!({ "pattern": "^a" }), json!("b"), "must match the pattern ^a"),
        (json!({ "not": { "const": 1 } }), json!(1), "must not match 1"),
        (json!(false), json!(1), "must be left out"),
        (
            json!({ "if": { "const": 1 }, "else": { "type": "string" } }),
            json!(2),
            "must be of type string",
        ),
    ] {
        let refusal = strictly(&taking(schema), "mcp").refusal(json!({ "x": value }));
        assert_eq!(refusal, format!("$.x: {phrase}"));
    }
}

#[test]
fn the_result_has_the_five_best_errors() {
    let text = json!({ "type": "string" });
    let properties = json!({ "id": text, "list": { "items": text }, "z": text });
    let fitted = strictly(&json!({ "properties": properties, "required": ["id"] }), "mcp");
    let refusal = fitted.call(&json!({ "list": [0, 1, 2, 3], "z": 0 })).unwrap_err();
    let text = "Input validation error: $.id: is required\n$.z: must be of type string\n\
        $.list[3]: must be of type string\n$.list[2]: must be of type string\n\
        $.list[1]: must be of type string";
    let expected = json!({ "content": [{ "type": "text", "text": text }], "isError": true });
    assert_eq!(parse(&refusal.result), expected);
    assert_eq!(refusal.errors[0].keyword, "required");
}

#[test]
fn values_and_undeclared_keys_are_never_echoed() {
    let mut schema = taking(json!({ "type": "object", "additionalProperties": { "enum": ["a"] } }));
    schema["additionalProperties"] = json!(false);
    assert_eq!(
        strictly(&schema, "mcp").refusal(json!({ "x": { "sk-1": "sk-2" }, "sk-3": 1 })),
        "$: has a property that is not accepted; the properties are [\"x\"]\n\
         $.x.*: must be one of [\"a\"]"
    );
    let malformed = strictly(&schema, "mcp").toolset.call("t", "{\"x\": sk-4}").unwrap_err();
    assert_eq!(malformed.to_string(), "$: malformed JSON at line 1, column 7: expected value");
}

#[test]
fn paths_are_those_that_the_model_wrote() {
    let map = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    let schema = json!({ "type": "object", "properties": { "page[size]": map } });
    let fitted = strictly(&schema, "gemini");
    let name = fitted.schema()["properties"].as_object().unwrap().keys().next().unwrap().clone();
    let sent = |second: Value| json!({ &name: [{ "key": "a", "value": 1 }, second] });
    assert_eq!(
        fitted.refusal(sent(json!({ "key": "b", "value": "x" }))),
        format!("$.{name}[1].value: must be of type integer")
    );
    assert_eq!(
        fitted.refusal(sent(json!({ "key": "a", "value": 2 }))),
        format!("$.{name}[1].key: repeats an earlier key")
    );
}

#[test]
fn a_tagged_union_reports_the_branch_that_its_tag_names() {
    let branch = |kind: &str, size: &str| {
        let properties = json!({ "unit": { "enum": ["px", kind] }, "kind": { "const": kind }, "size": { "type": size } });
        json!({ "type": "object", "properties": properties, "required": ["kind", "size"] })
    };
    let schema = taking(json!({ "oneOf": [branch("a", "string"), branch("b", "integer")] }));
    for target in ["mcp", "openai-strict"] {
        let refusal = |x: Value| strictly(&schema, target).refusal(json!({ "x": x }));
        assert_eq!(
            refusal(json!({ "unit": "px", "kind": "b", "size": "s" })),
            "$.x.size: must be of type integer"
        );
        assert_eq!(
            refusal(json!({ "kind": "c", "size": 1 })),
            "$.x.kind: must be one of [\"a\", \"b\"]"
        );
    }
}

#[test]
fn the_order_of_keywords_does_not_matter() {
    let refusal =
        |schema: &str| strictly(&taking(parse(schema)), "mcp").refusal(json!({ "x": "b" }));
    let first = refusal(r#"{"pattern": "a", "minLength": 2, "enum": ["aa"]}"#);
    assert_eq!(first, refusal(r#"{"enum": ["aa"], "minLength": 2, "pattern": "a"}"#));
    assert_eq!(first.lines().count(), 3);
}

#[test]
fn an_error_has_a_pointer_and_parameters() {
    let many: Vec<usize> = (0..41).collect();
    let map = |values: Value| json!({ "additionalProperties": values });
    for (schema, value, pointer, params) in [
        (
            json!({ "type": ["integer", "null"] }),
            json!("a"),
            "/x",
            json!({ "types": ["integer", "null"] }),
        ),
        (
            json!({ "maximum": u64::MAX - 1 }),
            json!(u64::MAX),
            "/x",
            json!({ "limit": u64::MAX - 1 }),
        ),
        (json!({ "items": { "pattern": "^a" } }), json!(["b"]), "/x/0", json!({ "pattern": "^a" })),
        (
            json!({ "enum": many }),
            json!(41),
            "/x",
            json!({ "values": many[..40], "truncated": true }),
        ),
        (json!({ "required": ["a.b/c~"] }), json!({}), "/x/a.b~1c~0", json!({})),
        (
            json!({ "dependentRequired": { "a": ["b"] } }),
            json!({ "a": 1 }),
            "/x/b",
            json!({ "given": "a" }),
        ),
        (map(json!({ "const": 1 })), json!({ "sk-1": 2 }), "/x/*", json!({ "values": [1] })),
        (map(json!(false)), json!({ "sk-1": 2 }), "/x", json!({ "properties": [] })),
    ] {
        let refusal = strictly(&taking(schema), "mcp").call(&json!({ "x": value })).unwrap_err();
        let error = json!(refusal.errors[0]);
        assert_eq!((&error["pointer"], &error["params"]), (&json!(pointer), &params));
    }
}

#[test]
fn an_unknown_tool_is_a_refusal_that_lists_the_known_ones() {
    let refusal = fit(&json!({}), "mcp").toolset.call("sk-1", "{}").unwrap_err();
    assert_eq!(refusal.to_string(), "$: names an unknown tool; the tools are [\"t\"]");
}
