//! Refusals that name what is wanted, and show it.

use serde_json::{Value, json};

use super::{fit, parse, taking};

#[test]
fn a_format_is_named_with_an_example_that_the_schema_takes() {
    let refusal = |x: Value| fit(&taking(x), "mcp").call(&json!({ "x": "soon" })).unwrap_err();
    let local =
        r"^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d$";
    let refused = refusal(json!({ "format": "date-time", "pattern": local }));
    assert_eq!(
        refused.to_string(),
        r#"$.x: must have the format date-time, such as "2025-01-31T09:30:00""#
    );
    assert_eq!(refused.errors[0].keyword, "pattern");
    assert_eq!(
        parse(&refused.errors[0].params),
        json!({ "pattern": local, "format": "date-time", "example": "2025-01-31T09:30:00" })
    );
    for (x, message) in [
        (
            json!({ "format": "uri", "pattern": "^https:" }),
            r#"must have the format uri, such as "https://example.com/page", and match the pattern ^https:"#,
        ),
        (json!({ "format": "email", "pattern": "@corp$" }), "must match the pattern @corp$"),
        (
            json!({ "format": "sku", "pattern": "^A", "examples": ["B1", "A1"] }),
            r#"must have the format sku, such as "A1", and match the pattern ^A"#,
        ),
    ] {
        assert_eq!(refusal(x).errors[0].message, message);
    }
}

fn with_choice(conditions: Value) -> Value {
    let mut schema = conditions;
    schema["properties"] = json!({ "url": { "type": "integer" }, "pdf": { "type": "integer" }, "raw": { "type": "integer" } });
    schema
}

#[test]
fn properties_that_exclude_each_other_are_named() {
    let has = |name: &str| json!({ "required": [name] });
    let alone = |name: &str, other: &str| json!({ "required": [name], "not": has(other) });
    let protobuf = json!({ "dependentSchemas": {
        "url": { "not": { "anyOf": [has("pdf"), has("raw")] } },
        "pdf": { "not": has("raw") },
    } });
    for conditions in [
        protobuf.clone(),
        json!({ "not": { "required": ["url", "pdf"] } }),
        json!({ "not": { "anyOf": [{ "required": ["url", "pdf"] }, { "required": ["url", "raw"] }] } }),
        json!({ "if": has("url"), "then": { "not": has("pdf") } }),
        json!({ "oneOf": [has("url"), has("pdf"), has("raw")] }),
        json!({ "oneOf": [alone("url", "pdf"), alone("pdf", "url")] }),
    ] {
        let refusal =
            fit(&with_choice(conditions), "portable").refusal(json!({ "url": 1, "pdf": 2 }));
        assert_eq!(refusal, "$: give only one of `url` and `pdf`");
    }
    let refusal =
        fit(&with_choice(protobuf), "mcp").refusal(json!({ "url": 1, "pdf": 2, "raw": 3 }));
    assert_eq!(refusal, "$: give only one of `url`, `pdf` and `raw`");
    // Any two of these may be given together.
    let not_all = with_choice(json!({ "not": { "required": ["url", "pdf", "raw"] } }));
    assert!(
        fit(&not_all, "mcp")
            .refusal(json!({ "url": 1, "pdf": 2, "raw": 3 }))
            .contains("must not match")
    );
}

#[test]
fn so_are_those_of_which_one_is_needed() {
    let branches = json!([{ "required": ["url"] }, { "required": ["pdf"] }]);
    for conditions in [json!({ "allOf": [{ "anyOf": branches }] }), json!({ "oneOf": branches })] {
        assert_eq!(
            fit(&with_choice(conditions), "mcp").refusal(json!({})),
            "$: give one of `url` or `pdf`"
        );
    }
    let renamed = json!({ "oneOf": [{ "required": ["a b"] }, { "required": ["c"] }] });
    assert_eq!(fit(&renamed, "anthropic").refusal(json!({})), "$: give one of `a_b` or `c`");
}

#[test]
fn a_wrong_shape_in_json_text_gets_the_keys_that_belong_there() {
    let mut schema = taking(json!({ "$ref": "#/$defs/rule" }));
    let properties = json!({ "field": { "type": "string" }, "or": { "$ref": "#/$defs/rule" } });
    schema["$defs"] =
        json!({ "rule": { "type": "object", "properties": properties, "required": ["field"] } });
    let fitted = fit(&schema, "portable");
    let refusal = |innermost: Value| {
        let x = (0..12).fold(innermost, |or, _| json!({ "field": "f", "or": or }));
        fitted.refusal(fitted.express(&json!({ "x": x })))
    };
    let missing = refusal(json!({ "secret": 1 }));
    assert!(
        missing.ends_with(r#".field: is required; its object's properties are ["field", "or"]"#),
        "{missing}"
    );
    let mistyped = refusal(json!(5));
    assert!(
        mistyped.ends_with(r#"of type object; the object's properties are ["field", "or"]"#),
        "{mistyped}"
    );
    assert_eq!(fitted.refusal(json!({ "x": {} })), "$.x.field: is required");
}
