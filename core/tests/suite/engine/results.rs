//! Output schemas as they are advertised, and results that clients accept for them.

use serde_json::{Value, json};
use toolshape::{Options, Reply, Toolset};

use super::parse;

fn returning(schema: &Value) -> Toolset {
    let mut tool = json!({ "name": "t", "inputSchema": { "type": "object" } });
    if !schema.is_null() {
        tool["outputSchema"] = schema.clone();
    }
    toolshape::fit(&tool.to_string(), &Options::default()).unwrap()
}

fn advertised(toolset: &Toolset) -> Value {
    parse(toolset.tools())[0]["outputSchema"].take()
}

/// The fitted result, which must fit the advertised schema in either draft and need nothing more.
#[track_caller]
fn fitted(schema: &Value, sent: &Value) -> Value {
    let toolset = returning(schema);
    let text = toolset.result("t", Reply::Json(&sent.to_string())).unwrap();
    assert_eq!(toolset.result("t", Reply::Json(&text)).unwrap(), text);
    let result = parse(&text);
    if !schema.is_null() && (result["isError"] != true || !result["structuredContent"].is_null()) {
        let (schema, content) = (advertised(&toolset), &result["structuredContent"]);
        assert!(jsonschema::draft7::is_valid(&schema, content), "{content} for {schema}");
        assert!(jsonschema::draft202012::is_valid(&schema, content), "{content} for {schema}");
    }
    result
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

fn or_null(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

#[test]
fn an_output_schema_asserts_only_types_and_says_the_rest() {
    let schema = json!({
        "type": "object", "required": ["at"], "additionalProperties": false,
        "properties": {
            "at": { "type": "string", "format": "date-time", "description": "When" },
            "words": { "type": "integer", "format": "uint64", "minimum": 0, "formatMinimum": 1 },
            "state": { "enum": ["on", "off"], "x-unit": "none" },
            "pair": { "type": "array", "prefixItems": [{ "type": "string" }], "items": { "type": "number" } },
            "either": { "oneOf": [{ "type": "integer" }, { "type": "number" }] },
            "never": false,
        },
    });
    let described = |name: &str, description: &str| json!({ "anyOf": [{ "type": name }, { "type": "null" }], "description": description });
    let mut expected = object(json!({
        "at": described("string", "When (format date-time)"),
        "words": described("integer", "format uint64; at least 0"),
        "state": described("string", r#"one of ["on","off"]"#),
        "pair": described("array", "in order: string"),
        "either": { "anyOf": [{ "type": "integer" }, { "type": "number" }, { "type": "null" }] },
        "never": {},
    }));
    expected["properties"]["state"]["x-unit"] = json!("none");
    assert_eq!(advertised(&returning(&schema)), expected);
    let again = returning(&expected);
    assert_eq!(advertised(&again), expected);
    assert_eq!(again.findings().iter().find(|it| it.pointer.starts_with("/outputSchema")), None);
}

#[test]
fn a_root_that_is_no_object_is_wrapped_with_its_references() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "array", "items": { "$ref": "#" },
    });
    let list = json!({ "type": "array", "items": { "$ref": "#/$defs/Root" } });
    let mut expected = object(json!({ "result": list }));
    expected["$defs"] = json!({ "Root": list });
    let toolset = returning(&schema);
    assert_eq!(advertised(&toolset), expected);
    assert_eq!(toolset.findings()[0].code, "output-schema-wrapped");
    // Go describes a pointer to a struct so.
    let pointer = returning(&json!({ "type": ["null", "object"] }));
    assert_eq!(advertised(&pointer), json!({ "type": "object" }));
}

#[test]
fn a_result_that_needs_nothing_keeps_its_bytes() {
    let toolset = returning(&object(json!({ "n": { "type": "number", "maximum": 1 } })));
    let sent = r#"{ "structuredContent": {"n": 1.50e3, "more": "\u00e9\ud83d"}, "own": 1,
        "content": [{"text": "x", "type": "text", "annotations": {"priority": 1.0}}] }"#;
    assert_eq!(toolset.result("t", Reply::Json(sent)).unwrap(), sent);
}

#[test]
fn structured_content_is_made_to_fit_and_keeps_all_its_data() {
    let (number, string) = (json!({ "type": "number" }), json!({ "type": "string" }));
    let list = json!({ "type": ["null", "array"], "items": string });
    let record = object(json!({ "n": number }));
    let rows = object(json!({ "rows": { "type": "array", "items": record }, "tags": list }));
    let map = json!({ "type": "object", "additionalProperties": number });
    let union = json!({ "oneOf": [record, object(json!({ "n": { "type": "boolean" } }))] });
    for (schema, sent, expected) in [
        (&list, json!(["a"]), json!({ "result": ["a"] })),
        (&list, json!({ "result": ["a"] }), json!({ "result": ["a"] })),
        (&list, json!("[\"a\"]"), json!({ "result": ["a"] })),
        (&list, json!([1]), json!({ "result@raw": [1] })),
        (&or_null(string.clone()), json!("[1]"), json!({ "result": "[1]" })),
        (&json!({ "type": "boolean" }), json!(false), json!({ "result": false })),
        (&Value::Null, json!([1]), json!({ "result": [1] })),
        (&record, json!([1]), json!({ "result": [1] })),
        (&record, json!("{\"n\":1}"), json!({ "n": 1 })),
        (&record, json!({ "n": null, "new": 1 }), json!({ "n": null, "new": 1 })),
        (&record, json!({ "n": "1", "n@raw": 2 }), json!({ "n@raw@raw": "1", "n@raw": 2 })),
        (
            &rows,
            json!({ "rows": [{ "n": 1 }, { "n": "x" }], "tags": ["a", 2] }),
            json!({ "rows": [{ "n": 1 }, { "n@raw": "x" }], "tags@raw": ["a", 2] }),
        ),
        (&map, json!({ "a": "x" }), json!({ "a": "x" })),
        (
            &object(json!({ "m": map })),
            json!({ "m": { "a": "x" } }),
            json!({ "m@raw": { "a": "x" } }),
        ),
        (&union, json!({ "n": "x" }), json!({ "result@raw": { "n": "x" } })),
    ] {
        let result = fitted(schema, &json!({ "content": [text("ok")], "structuredContent": sent }));
        assert_eq!(result, json!({ "content": [text("ok")], "structuredContent": expected }));
    }
}

#[test]
fn missing_structured_content_comes_from_the_text() {
    let string = json!({ "type": "string" });
    let list = json!({ "type": "array", "items": string });
    let record = object(json!({ "n": { "type": "number" } }));
    for (schema, texts, expected) in [
        (&record, &["{\"n\":1}"][..], json!({ "n": 1 })),
        (&record, &["Found one:", "{\"n\":1}"], json!({ "n": 1 })),
        (&record, &["{\"n\":\"1\"}"], json!({ "n@raw": "1" })),
        (&record, &["All is well"], json!({ "result": "All is well" })),
        (&record, &["{\"n\":1,\"n\":2}"], json!({ "result": "{\"n\":1,\"n\":2}" })),
        (&record, &[], json!({})),
        (&list, &["[\"a\"]"], json!({ "result": ["a"] })),
        (&list, &["a"], json!({ "result": ["a"] })),
        (&list, &["a", "b"], json!({ "result": ["a", "b"] })),
        (&string, &["42"], json!({ "result": "42" })),
        (&object(json!({ "result": string })), &["42"], json!({ "result": "42" })),
        (&object(json!({ "result": list })), &["a"], json!({ "result": ["a"] })),
    ] {
        let content = Vec::from_iter(texts.iter().map(|it| text(it)));
        let result = fitted(schema, &json!({ "content": content }));
        assert_eq!(result, json!({ "content": content, "structuredContent": expected }));
    }
}

#[test]
fn an_error_needs_no_structured_content_but_what_it_has_must_fit() {
    let schema = object(json!({ "code": { "type": "integer" } }));
    let mut error = json!({ "content": [text("no")], "isError": true });
    assert_eq!(fitted(&schema, &error), error);
    error["structuredContent"] = json!({ "code": "DENIED" });
    let result = fitted(&schema, &error);
    error["structuredContent"] = json!({ "code@raw": "DENIED" });
    assert_eq!(result, error);
}

#[test]
fn a_result_without_text_gets_its_json_with_every_digit() {
    let toolset = returning(&Value::Null);
    let sent = r#"{"structuredContent":{"id":9007199254740993},"isError":null,"_meta":null}"#;
    assert_eq!(
        toolset.result("t", Reply::Json(sent)).unwrap(),
        r#"{"structuredContent":{"id":9007199254740993},"content":[{"type":"text","text":"{\"id\":9007199254740993}"}]}"#
    );
}

#[test]
fn each_block_becomes_one_that_clients_take() {
    let png = json!({ "type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png" });
    let source = json!({ "type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo=" });
    let noted = |key: &str, notes: Value| json!({ "type": "text", "text": "a", key: notes });
    let naive = json!({ "lastModified": "2026-01-02T03:04:05" });
    let zoned = noted("annotations", json!({ "lastModified": "2026-01-02T03:04:05.25+01:00" }));
    let as_text = |block: Value| (block.clone(), text(&block.to_string()));
    for (sent, expected) in [
        (json!("a"), text("a")),
        (json!({ "type": "text" }), text("")),
        (json!({ "type": "text", "text": null }), text("")),
        as_text(json!({ "type": "text", "value": "a" })),
        (json!({ "type": "error", "text": "a" }), text("a")),
        (json!({ "type": "text", "text": { "n": 1 } }), text("{\"n\":1}")),
        (noted("annotations", Value::Null), text("a")),
        (noted("annotations", json!({ "priority": null })), noted("annotations", json!({}))),
        (noted("annotations", naive.clone()), noted("annotations@raw", naive)),
        (zoned.clone(), zoned),
        (json!({ "type": "image", "data": "data:image/png;base64,iVBORw0KGgo=" }), png.clone()),
        (json!({ "type": "image", "data": "iVBORw0KGgo=" }), png.clone()),
        (json!({ "type": "image", "source": source }), png),
        (
            json!({ "type": "resource_link", "uri": "a:b", "size": null }),
            json!({ "type": "resource_link", "uri": "a:b", "name": "a:b" }),
        ),
        as_text(json!({ "type": "json", "json": { "n": 1 } })),
        as_text(
            json!({ "type": "image", "data": "https://a.example/b.png", "mimeType": "image/png" }),
        ),
        as_text(json!({ "type": "resource", "resource": { "text": "a" } })),
    ] {
        let result = fitted(&Value::Null, &json!({ "content": [sent], "isError": "False" }));
        assert_eq!(result, json!({ "content": [expected], "isError": false }));
    }
}

#[test]
fn an_error_stays_one_however_its_flag_is_written() {
    for (flag, meant) in
        [(json!(1), true), (json!("1"), true), (json!([true]), true), (json!(0), false)]
    {
        let result = fitted(&Value::Null, &json!({ "content": [text("a")], "isError": flag }));
        assert_eq!(result, json!({ "content": [text("a")], "isError": meant }));
    }
    let result = fitted(&Value::Null, &json!({ "content": [text("a")], "is_error": true }));
    assert_eq!(result, json!({ "content": [text("a")], "isError": true }));
}

#[test]
fn data_beside_empty_content_is_shown() {
    let result = fitted(&Value::Null, &json!({ "content": [], "isError": true, "error": "no" }));
    let (content, data) = ([text(r#"{"error":"no"}"#)], json!({ "error": "no" }));
    assert_eq!(
        result,
        json!({ "content": content, "isError": true, "error": "no", "structuredContent": data })
    );
    let task = json!({ "content": [], "isError": false, "task": { "taskId": "1" } });
    assert_eq!(fitted(&Value::Null, &task), task);
}

#[test]
fn a_result_of_an_unknown_type_is_fitted() {
    let sent = json!({ "content": [text("a")], "structuredContent": [1], "resultType": "success" });
    assert_eq!(fitted(&Value::Null, &sent)["structuredContent"], json!({ "result": [1] }));
}

#[test]
fn metadata_that_clients_refuse_is_left_out_or_set_aside() {
    let with = |key: &str, meta: Value| json!({ "content": [text("a")], key: meta });
    let unset =
        json!({ "progressToken": null, "io.modelcontextprotocol/related-task": null, "a": 1 });
    assert_eq!(fitted(&Value::Null, &with("_meta", unset)), with("_meta", json!({ "a": 1 })));
    for (token, key) in [(json!(1), "_meta"), (json!("a"), "_meta"), (json!(1.5), "_meta@raw")] {
        let meta = json!({ "progressToken": token });
        assert_eq!(fitted(&Value::Null, &with("_meta", meta.clone())), with(key, meta));
    }
    for (instant, key) in [
        ("2024-02-29T23:59:59-11:30", "annotations"),
        ("0000-00-00T00:00:00Z", "annotations@raw"),
        ("2025-02-29T00:00:00Z", "annotations@raw"),
        ("2025-01-01T24:00:00Z", "annotations@raw"),
        ("2025-01-01T00:00:00+25:00", "annotations@raw"),
    ] {
        let notes = json!({ "lastModified": instant });
        let sent = json!({ "content": [{ "type": "text", "text": "a", "annotations": notes }] });
        assert_eq!(fitted(&Value::Null, &sent)["content"][0][key], notes);
    }
}

#[test]
fn a_property_that_javascript_objects_inherit_has_no_type() {
    let schema = object(json!({ "constructor": { "type": "string", "description": "The team" } }));
    let expected = object(json!({ "constructor": { "description": "The team" } }));
    assert_eq!(advertised(&returning(&schema)), expected);
}
