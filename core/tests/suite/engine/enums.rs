//! The labels of enum members, and large enums.

use serde_json::{Value, json};

use super::checking::check;
use super::promises::{advertised, legal, lossless};
use super::{fit, taking};

#[test]
fn strict_mode_is_shown_no_quote_or_line_feed() {
    for (members, labels) in [
        (json!(["5\"", "5'", "a\nb"]), json!(["5'_2", "5'", "a b"])),
        (json!(["", 1, { "a": "b" }]), json!(["''", "1", "{'a':'b'}"])),
    ] {
        let fitted = fit(&taking(json!({ "enum": members })), "openai-strict");
        assert_eq!(fitted.schema()["properties"]["x"]["enum"], labels);
        legal(&fitted, &json!("openai-strict")).unwrap();
        for member in members.as_array().unwrap() {
            lossless(&fitted, &advertised(&fitted), &json!({ "x": member })).unwrap();
        }
    }
}

#[test]
fn check_finds_a_quote_or_line_feed() {
    for (keyword, value) in [("enum", json!(["a", "b\""])), ("const", json!("a\nb"))] {
        let mut schema = taking(json!({ "type": "string", keyword: value }));
        schema["additionalProperties"] = json!(false);
        let found = check(json!({ "name": "t", "inputSchema": schema }), "openai-strict");
        assert_eq!(found, [format!("Error enums-without /inputSchema/properties/x/{keyword}")]);
        legal(&fit(&schema, "openai-strict"), &json!("openai-strict")).unwrap();
    }
}

#[test]
fn a_member_is_found_however_it_is_spelled() {
    let fitted = fit(&taking(json!({ "enum": [0, 2, { "a": 1, "b": [2] }] })), "portable");
    for (value, label) in [(json!(2.0), "2"), (json!({ "b": [2.0], "a": 1 }), "{'a':1,'b':[2]}")] {
        assert_eq!(fitted.express(&json!({ "x": value })), json!({ "x": label }));
    }
}

/// Comparing each item with each member would take minutes.
#[test]
fn a_long_list_of_members_of_a_large_enum_goes_out_and_comes_back() {
    let members = Value::from_iter(0..30_000);
    let items = json!({ "anyOf": [{ "enum": members }, { "type": "boolean" }] });
    let fitted = fit(&taking(json!({ "type": "array", "items": items })), "portable");
    let (started, arguments) = (std::time::Instant::now(), json!({ "x": members }));
    let sent = fitted.express(&arguments);
    assert_eq!(sent["x"][29_999], "29999");
    assert_eq!(fitted.call(&sent), Ok(arguments));
    assert!(started.elapsed().as_secs() < 60);
}
