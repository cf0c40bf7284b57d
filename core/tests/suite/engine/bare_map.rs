//! An `inputSchema` that is only the map of its properties.

use serde_json::{Value, json};

use super::checking::check;
use super::fit;

#[test]
fn it_is_read_as_the_properties_whatever_they_are_named() {
    let names =
        "sql type description title format items properties required enum $ref definitions id";
    for name in names.split(' ') {
        let fitted = fit(&json!({ name: { "type": "string" } }), "mcp");
        assert_eq!(
            fitted.schema(),
            json!({ "type": "object", "properties": { name: { "type": "string" } } })
        );
        assert_eq!(fitted.codes(), ["bare-properties"], "{name}");
        assert!(fitted.call(&json!({ name: "a" })).is_ok(), "{name}");
        assert!(fitted.call(&json!({ name: {} })).is_err(), "{name}");
    }
}

#[test]
fn keywords_beside_the_properties_keep_their_meaning() {
    let schema = json!({ "sql": { "type": "string" }, "default": {}, "required": ["sql"] });
    let fitted = fit(&schema, "mcp");
    assert_eq!(
        fitted.schema()["properties"],
        json!({ "sql": { "type": "string" }, "default": {} })
    );
    assert!(fitted.call(&json!({})).is_err());
}

#[test]
fn a_real_schema_is_never_taken_for_one() {
    let string = json!({ "type": "string" });
    for schema in [
        json!({}),
        json!({ "type": "object", "vendor": string }),
        json!({ "properties": { "type": string }, "vendor": string }),
        json!({ "properties": {}, "vendor": string }),
        json!({ "additionalProperties": string, "vendor": string }),
        json!({ "description": "Takes nothing.", "vendor": string }),
        json!({ "x-vendor": string }),
        json!({ "vendor": { "type": "internal" } }),
        json!({ "not": string }),
    ] {
        let fitted = fit(&schema, "mcp");
        assert!(
            !fitted.schema().is_null() && !fitted.codes().contains(&"bare-properties"),
            "{schema}"
        );
    }
}

#[test]
fn findings_point_at_what_was_written() {
    let schema: Value = json!({ "tags": { "type": "array" } });
    let found = check(json!({ "name": "t", "inputSchema": schema }), "openai");
    assert_eq!(
        found,
        ["Error bare-properties /inputSchema", "Error array-items /inputSchema/tags"]
    );
    let fitted = fit(&schema, "openai");
    assert_eq!(fitted.toolset.findings()[1].pointer, "/inputSchema/tags");
}
