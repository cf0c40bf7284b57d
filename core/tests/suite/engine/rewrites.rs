//! What each rewrite does, as snapshots to be read the way that a model would.

use serde_json::{Value, json};

use super::promises::{advertised, legal, lossless};
use super::{fit, taking};

/// One line for each property, where pretty-printing would take ten.
fn by_property(schema: &Value) -> String {
    let member = |(key, value): (&String, &Value)| match value.as_object() {
        Some(named) if ["properties", "$defs"].contains(&key.as_str()) => named
            .iter()
            .fold(format!("  {key}:"), |all, (name, it)| format!("{all}\n    {name}: {it}")),
        _ => format!("  {key}: {value}"),
    };
    schema.as_object().unwrap().iter().map(member).collect::<Vec<_>>().join("\n")
}

fn show(name: &str, targets: &[&str], schema: Value, calls: Value) {
    let mut page = format!("source\n{}\n", by_property(&schema));
    for &target in targets {
        let fitted = fit(&schema, target);
        legal(&fitted, &json!(target)).unwrap();
        page += &format!("\n{target}\n{}\n", by_property(&fitted.schema()));
        for it in fitted.toolset.findings() {
            let place = it.pointer.trim_start_matches("/inputSchema");
            page += &format!("  ! {} at #{place}: {}\n", it.code, it.message);
        }
        for call in calls.as_array().unwrap() {
            lossless(&fitted, &advertised(&fitted), call).unwrap();
            page += &format!("  {call} is written {}\n", fitted.express(call));
        }
    }
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, page);
    });
}

#[test]
fn optional_and_nullable() {
    let schema = json!({
        "type": "object",
        "properties": {
            "title": { "type": "string" },
            "owner": { "type": ["string", "null"], "description": "Null unassigns it." },
            "due": { "anyOf": [{ "type": "string" }, { "type": "null" }], "default": null },
            "parent": { "type": "integer", "nullable": true },
        },
        "required": ["parent"],
    });
    let calls = json!([{ "parent": null }, { "parent": 1, "owner": null }]);
    show("optional_and_nullable", &["portable", "openai-strict", "gemini"], schema, calls);
}

#[test]
fn maps() {
    let schema = taking(json!({
        "type": "object",
        "additionalProperties": { "type": "integer" },
        "propertyNames": { "pattern": "^[a-z]+$" },
        "maxProperties": 5,
    }));
    show("maps", &["portable", "openai-strict"], schema, json!([{ "x": { "red": 1 } }]));
}

#[test]
fn extra_keys() {
    let schema = json!({
        "type": "object",
        "properties": { "id": { "type": "string" } },
        "required": ["id", "token"],
        "additionalProperties": true,
    });
    let calls = json!([{ "id": "a", "token": 5, "more": [1] }]);
    show("extra_keys", &["portable", "openai-strict"], schema, calls);
}

#[test]
fn any_value() {
    let schema = json!({
        "type": "object",
        "properties": {
            "value": { "description": "What to store." },
            "options": { "type": "object" },
            "rows": { "type": "array" },
        },
    });
    let calls = json!([{ "value": "hi", "options": { "a": 1 }, "rows": [null, 2] }]);
    show("any_value", &["portable", "gemini"], schema, calls);
}

#[test]
fn root_union() {
    let branch = |kind: &str, name: &str| {
        let properties = json!({ "kind": { "const": kind }, name: { "type": "string" } });
        json!({ "type": "object", "properties": properties, "required": ["kind", name] })
    };
    let schema = json!({ "oneOf": [branch("file", "path"), branch("link", "url")] });
    let calls = json!([{ "kind": "link", "url": "u" }]);
    show("root_union", &["mcp", "anthropic", "openai-strict"], schema, calls);
}

#[test]
fn intersection() {
    let schema = taking(json!({ "allOf": [
        { "type": "object", "properties": { "n": { "type": "integer", "minimum": 1 } } },
        { "properties": { "n": { "maximum": 9 }, "s": { "type": "string" } }, "required": ["n"] },
    ]}));
    show("intersection", &["portable"], schema, json!([{ "x": { "n": 2 } }]));
}

#[test]
fn recursion() {
    let filter = json!({ "$ref": "#/definitions/Filter" });
    let mut schema = taking(filter.clone());
    schema["definitions"] = json!({ "Filter": {
        "type": "object",
        "properties": { "name": { "type": "string" }, "or": { "type": "array", "items": filter } },
    }});
    let calls = json!([{ "x": { "or": [{ "name": "a" }] } }]);
    show("recursion", &["anthropic", "openai-strict", "portable"], schema, calls);
}

#[test]
fn tuples() {
    let items = json!([{ "type": "string" }, { "type": "number" }]);
    let schema = taking(json!({ "type": "array", "items": items, "additionalItems": false }));
    show("tuples", &["mcp", "portable"], schema, json!([{ "x": ["a", 1.5] }]));
}

#[test]
fn choices() {
    let schema = json!({
        "type": "object",
        "properties": {
            "level": { "type": "integer", "enum": [1, 2], "default": 1 },
            "sort": { "enum": ["", "name"] },
            "version": { "const": "v2" },
            "size": { "oneOf": [{ "const": "s", "title": "Small" }, { "const": "l", "title": "Large" }] },
        },
    });
    show("choices", &["portable"], schema, json!([{ "level": 2, "sort": "" }]));
}

#[test]
fn names() {
    let text = json!({ "type": "string" });
    let properties = json!({ "$filter": text, "page[size]": text, "page_size_": text });
    let schema = json!({ "type": "object", "properties": properties });
    show("names", &["anthropic"], schema, json!([{ "$filter": "a", "page[size]": "b" }]));
}

#[test]
fn constraints() {
    let schema = json!({
        "type": "object",
        "properties": {
            "count": { "type": "integer", "exclusiveMinimum": 0, "maximum": 50, "description": "How many." },
            "code": { "type": "string", "pattern": "^(?!x)", "format": "slug", "not": { "const": "all" } },
            "tags": { "type": "array", "items": { "type": "string" }, "uniqueItems": true, "maxItems": 3 },
        },
        "if": { "required": ["code"] },
        "then": { "required": ["count"] },
    });
    show("constraints", &["anthropic-strict", "gemini"], schema, json!([{ "count": 1 }]));
}

#[test]
fn branches_that_would_look_alike() {
    let schema = taking(json!({ "anyOf": [{ "type": "string" }, { "type": "object" }] }));
    let calls = json!([{ "x": "{}" }, { "x": {} }]);
    show("branches_that_would_look_alike", &["openai-strict"], schema, calls);
}
