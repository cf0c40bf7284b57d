//! Slips that have one reading are mended, and reported.

use serde_json::{Value, json};

use super::{fit, parse, taking};

fn optional(x: &Value) -> Value {
    json!({ "type": "object", "properties": { "x": x } })
}

#[test]
fn each_slip_is_mended_unless_repair_is_off() {
    let list = json!({ "type": "array", "items": { "type": "integer" } });
    let nullable = json!({ "type": ["integer", "null"] });
    for (schema, sent, mended, codes) in [
        (&nullable, json!("5"), json!({ "x": 5 }), "repair-unquoted"),
        (&json!({ "type": "boolean" }), json!("true"), json!({ "x": true }), "repair-unquoted"),
        (&list, json!("[1]"), json!({ "x": [1] }), "repair-json-text"),
        (
            &taking(nullable.clone()),
            json!("{\"x\":1}"),
            json!({ "x": { "x": 1 } }),
            "repair-json-text",
        ),
        (&nullable, json!("null"), json!({ "x": null }), "repair-null-word"),
        (&list, json!(null), json!({}), "repair-placeholder"),
        (&json!({ "type": "integer" }), json!(""), json!({}), "repair-placeholder"),
        (&list, json!(1), json!({ "x": [1] }), "repair-lone-value"),
        (&list, json!("1"), json!({ "x": [1] }), "repair-lone-value repair-unquoted"),
        (&json!({ "enum": ["Open"] }), json!("OPEN"), json!({ "x": "Open" }), "repair-enum-case"),
        (&json!({ "type": "string" }), json!(1.5), json!({ "x": "1.5" }), "repair-quoted"),
    ] {
        let sent = json!({ "x": sent });
        for target in ["mcp", "portable", "gemini"] {
            let text = sent.to_string();
            let call = fit(&optional(schema), target).toolset.call("t", &text).unwrap();
            assert_eq!(parse(&call.arguments), mended, "{sent}");
            let reported: Vec<&str> = call.repairs.iter().map(|it| it.code.as_str()).collect();
            assert_eq!((reported.join(" ").as_str(), &*call.repairs[0].pointer), (codes, "/x"));
        }
        assert!(fit(&optional(schema), json!({ "repair": false })).call(&sent).is_err(), "{sent}");
    }
}

#[test]
fn a_valid_value_is_left_alone_beside_one_that_is_mended() {
    let properties =
        json!({ "a": { "type": ["string", "integer", "null"] }, "b": { "type": "integer" } });
    let fitted = fit(&json!({ "properties": properties }), "mcp");
    for valid in ["5", "null", ""] {
        assert_eq!(
            fitted.call(&json!({ "a": valid, "b": "1" })),
            Ok(json!({ "a": valid, "b": 1 }))
        );
    }
}

#[test]
fn nothing_is_guessed() {
    for (schema, sent) in [
        (json!({ "enum": ["ab", "AB"] }), json!("Ab")),
        (json!({ "type": "integer" }), json!("1.5")),
        (json!({ "type": "integer" }), json!("007")),
        (json!({ "type": "integer" }), json!(null)),
        (json!({ "type": "boolean" }), json!("yes")),
        (json!({ "maximum": 5 }), json!(99)),
        (json!({ "maxLength": 1 }), json!("99")),
        (json!({ "type": ["string", "array"], "maxLength": 1 }), json!("ab")),
        (json!({ "type": "array", "items": { "type": "string" } }), json!("[\"cut sho")),
    ] {
        assert!(fit(&taking(schema), "mcp").call(&json!({ "x": sent })).is_err(), "{sent}");
    }
}

#[test]
fn a_string_with_a_separator_is_not_made_into_a_list() {
    let list = |items: Value| taking(json!({ "type": "array", "items": items }));
    // The second list is repaired while it is restored, since its items are re-encoded.
    for (schema, target) in
        [(list(json!({ "type": "string" })), "mcp"), (list(json!({})), "gemini")]
    {
        let fitted = fit(&schema, target);
        for text in ["a,b", "a; b", "a\nb", "a|b", "a\tb", "甲、乙", "{a,b}"] {
            assert_eq!(fitted.refusal(json!({ "x": text })), "$.x: must be of type array");
        }
        assert_eq!(fitted.call(&json!({ "x": "New York" })), Ok(json!({ "x": ["New York"] })));
    }
    let call =
        fit(&list(json!({ "type": "object" })), "mcp").call(&json!({ "x": r#"{"a":1,"b":2}"# }));
    assert_eq!(call, Ok(json!({ "x": [{ "a": 1, "b": 2 }] })));
}

#[test]
fn a_flat_list_is_taken_neither_for_a_row_nor_for_a_column() {
    let rows =
        |cell| taking(json!({ "type": "array", "items": { "type": "array", "items": cell } }));
    // The second is repaired while it is restored, since its cells are re-encoded.
    for (schema, target) in
        [(rows(json!({ "type": "string" })), "mcp"), (rows(json!({})), "gemini")]
    {
        let fitted = fit(&schema, target);
        let refusal = fitted.refusal(json!({ "x": ["a", "b"] }));
        assert!(refusal.contains("$.x[0]: must be of type array"), "{refusal}");
        assert_eq!(fitted.call(&json!({ "x": ["a"] })), Ok(json!({ "x": [["a"]] })));
        assert_eq!(fitted.call(&json!({ "x": [["a"], "b"] })), Ok(json!({ "x": [["a"], ["b"]] })));
    }
}

#[test]
fn a_fraction_that_has_been_a_double_is_not_made_into_a_string() {
    let toolset = fit(&taking(json!({ "type": "string" })), "mcp").toolset;
    assert_eq!(toolset.call("t", r#"{"x":3.10}"#).unwrap().arguments, r#"{"x":"3.10"}"#);
    let parsed = |sent| toolset.call_with("t", sent, &crate::sent_as_doubles());
    assert_eq!(parsed(r#"{"x":3.1}"#).unwrap_err().to_string(), "$.x: must be of type string");
    assert_eq!(parsed(r#"{"x":12}"#).unwrap().arguments, r#"{"x":"12"}"#);
}

#[test]
fn express_refuses_text_that_it_would_change() {
    let toolset = fit(&taking(json!({ "type": "string" })), "mcp").toolset;
    for text in [r#"{"x":"a","x":"b"}"#, r#"{"x":"\ud83d"}"#] {
        let error = toolset.express("t", text).unwrap_err();
        assert_eq!(error.kind(), toolshape::ErrorKind::InvalidJson, "{text}");
    }
}

#[test]
fn a_slip_inside_a_union_is_restored_for_the_branch_that_was_meant() {
    let integer = json!({ "type": "integer" });
    let branch = |required: &str, properties: Value| json!({ "type": "object", "properties": properties, "required": [required] });
    let keyed = taking(json!({ "anyOf": [
        branch("a", json!({ "a": integer })),
        branch("b", json!({ "b": integer, "y": { "type": ["string", "null"] } })),
    ]}));
    let fitted = fit(&keyed, "openai-strict");
    let sent =
        |set_to_null: Value| json!({ "x": { "b": "1", "y": null, "set_to_null": set_to_null } });
    assert_eq!(fitted.call(&sent(json!([]))), Ok(json!({ "x": { "b": 1 } })));
    assert_eq!(fitted.call(&sent(json!("y"))), Ok(json!({ "x": { "b": 1, "y": null } })));
    let tagged = taking(json!({ "anyOf": [
        branch("k", json!({ "k": { "const": "a" } })),
        branch("k", json!({ "k": { "const": "b" }, "j": {} })),
    ]}));
    let call = fit(&tagged, "portable").call(&json!({ "x": { "k": "B", "j": "[1]" } }));
    assert_eq!(call, Ok(json!({ "x": { "k": "b", "j": [1] } })));
}

#[test]
fn a_value_restored_for_one_branch_does_not_pass_as_another() {
    let schema = taking(json!({ "anyOf": [
        { "type": "object", "properties": { "j": {}, "n": { "type": "integer" } }, "required": ["n"] },
        { "type": "object", "properties": { "m": { "type": "integer" } } },
    ]}));
    assert_eq!(
        fit(&schema, "portable").refusal(json!({ "x": { "j": "1" } })),
        "$.x: must be written exactly as one of its schema's branches"
    );
}

#[test]
fn a_word_for_null_or_a_broken_object_is_no_item_of_a_list() {
    let schema = optional(&json!({ "type": "array", "items": { "type": "string" } }));
    for target in ["mcp", "openai-strict"] {
        let fitted = fit(&schema, target);
        assert_eq!(fitted.call(&json!({ "x": "None" })), Ok(json!({})));
        assert_eq!(fitted.call(&json!({ "x": "{id}" })), Ok(json!({ "x": ["{id}"] })));
        for sent in ["undefined", "{'a'}", r#"{"a": "cut o"#] {
            assert!(fitted.call(&json!({ "x": sent })).is_err(), "{sent}");
        }
    }
}
