//! Text that is nearly JSON, and integers that are written as fractions.

use serde_json::{Value, json};

use super::{fit, parse, taking};

const MENDED: [(&str, &str); 16] = [
    ("{'a': True, 'b': [None, False]}", r#"{"a":true,"b":[null,false]}"#),
    (
        r#"{'a': 'it\'s "True", \xe9\U0001f600\n', 'b': "it's None,]"}"#,
        r#"{"a":"it's \"True\", é😀\n","b":"it's None,]"}"#,
    ),
    (r#"{"lines": \n[10, 20]\r\n\t}"#, r#"{"lines":[10,20]}"#),
    ("```json\n{\"a\": \"```\"}\n```\n", r#"{"a":"```"}"#),
    ("```{\"a\": 1}```", r#"{"a":1}"#),
    (r#"{"a": [1, 2, ], "b": {"c": 1,},\n}"#, r#"{"a":[1,2],"b":{"c":1}}"#),
    ("{\"a\": \"two\nlines\"}", r#"{"a":"two\nlines"}"#),
    ("{'a': 0.12345678901234567890123,}", r#"{"a":0.12345678901234567890123}"#),
    ("{'a': (1, 2), 'b': (3,), 'c': (), 4: 1e+2}", r#"{"a":[1,2],"b":[3],"c":[],"4":1e+2}"#),
    ("{a: 1, // one\n b_c: /* two */ 'http://x'}", r#"{"a":1,"b_c":"http://x"}"#),
    (r#"{\"a\": \"b\\nc\"}"#, r#"{"a":"b\nc"}"#),
    (r#"{"a": "it\'s"}"#, r#"{"a":"it's"}"#),
    (r#"{'a': "it's \xe9"}"#, r#"{"a":"it's é"}"#),
    (r#"{"a": "\d+\.", "b": "C:\Users\me"}"#, r#"{"a":"\\d+\\.","b":"C:\\Users\\me"}"#),
    (r#"{{"a": {{"b": 1}}}}"#, r#"{"a":{"b":1}}"#),
    (r#"{"a": {"b": 1}}}"#, r#"{"a":{"b":1}}"#),
];

const REFUSED: [&str; 25] = [
    r#"{{"a": {"b": 1}}"#,
    r#"{\"a\": \"b"#,
    r#"{"a": 1}{"a":"#,
    r#"{"a": 1}{"a": 2}"#,
    r#"{"a": {"b": 1}}, "c": 2}"#,
    r#"{"a": "C:\Users\new"}"#,
    r#"{"a": "C:\Users", "b": "C:\temp"}"#,
    r#"{"a": "snake\_case"}"#,
    r#"{"a": "[\x00-\x1f]"}"#,
    "{'a': (1)}",
    "{'a': 10//2\n}",
    "{'a': [1, // ... and so on\n]}",
    "{a: word}",
    "{'a': 'cut sho",
    "{'a': [1, 2,",
    "{'a': Tru",
    "```json\n{\"a\": 1}",
    "{'a': 1},",
    "{'a': [,]}",
    "{'a': [1,,]}",
    r"{'a': 1\n2}",
    "{'a': 'it's'}",
    r"{'a': '\/'}",
    "{'a': NaN}",
    "{'a': 1, \"a\": 2}",
];

#[test]
fn the_text_of_the_arguments_is_mended_unless_repair_is_off() {
    let any = json!({ "type": "object" });
    let (on, off) = (fit(&any, "mcp"), fit(&any, json!({ "target": "mcp", "repair": false })));
    for (sent, meant) in MENDED {
        let call = on.toolset.call("t", sent).unwrap();
        assert_eq!(
            (&*call.arguments, call.repairs[0].code.as_str()),
            (meant, "repair-json-syntax")
        );
        assert_eq!(off.toolset.call("t", sent).unwrap_err().errors[0].keyword, "json");
    }
    for sent in REFUSED {
        assert!(on.toolset.call("t", sent).is_err(), "{sent}");
    }
    assert!(on.toolset.call("t", &format!("{{'a':{}", "[".repeat(100_000))).is_err());
}

#[test]
fn what_a_stream_added_to_the_arguments_is_left_out() {
    let fitted = fit(&json!({ "type": "object" }), "mcp");
    for sent in [r#"{}{"a":1}"#, r#"{"a":1}{}"#, r#"{"a":1}{"a":1}"#, r#"{"a":1} </tool_call>"#] {
        assert_eq!(fitted.toolset.call("t", sent).unwrap().arguments, r#"{"a":1}"#);
    }
}

/// Whichever way it was written, no beginning of the text passes for the whole.
#[test]
fn text_that_was_cut_off_is_never_completed() {
    let fitted = fit(&json!({ "type": "object" }), "mcp");
    for (sent, meant) in MENDED {
        for start in sent.char_indices().skip(1).map(|(end, _)| sent.split_at(end).0) {
            if let Ok(call) = fitted.toolset.call("t", start) {
                assert_eq!(parse(&call.arguments), parse(meant), "{start}");
            }
        }
    }
}

#[test]
fn json_text_inside_the_arguments_is_mended() {
    // Only the second target asks for JSON text.
    for target in ["mcp", "openai-strict"] {
        let fitted = fit(&taking(json!({ "type": "object" })), target);
        for (sent, meant) in MENDED {
            assert_eq!(fitted.call(&json!({ "x": sent })), Ok(json!({ "x": parse(meant) })));
        }
        for sent in REFUSED {
            assert!(fitted.call(&json!({ "x": sent })).is_err(), "{sent}");
        }
    }
}

#[test]
fn a_lone_literal_is_read_only_where_it_is_no_word() {
    let call = |x: Value, sent: &str| fit(&taking(x), "mcp").call(&json!({ "x": sent })).unwrap();
    assert_eq!(call(json!({ "type": "boolean" }), "True"), json!({ "x": true }));
    assert_eq!(call(json!({ "type": ["integer", "null"] }), "None"), json!({ "x": null }));
    assert_eq!(call(json!({ "enum": ["none", null] }), "None"), json!({ "x": "none" }));
    assert_eq!(call(json!({ "type": "string" }), "{'a': True}"), json!({ "x": "{'a': True}" }));
    assert_eq!(call(json!({ "type": "array" }), r#""[1]""#), json!({ "x": [1] }));
    assert_eq!(call(json!({ "enum": ["open"] }), "\"Open\"\n"), json!({ "x": "open" }));
    let any = fit(&taking(json!({})), "openai-strict");
    assert_eq!(any.call(&json!({ "x": "None" })), Ok(json!({ "x": "None" })));
    let optional = json!({ "properties": { "x": { "type": ["integer", "null"] } } });
    assert_eq!(fit(&optional, "openai-strict").call(&json!({ "x": "None" })), Ok(json!({})));
}

#[test]
fn a_whole_number_becomes_plain_digits_only_for_an_integer() {
    let integer = json!({ "type": "integer" });
    for (x, sent, meant) in [
        (integer.clone(), "12.0", "12"),
        (integer.clone(), "1e2", "100"),
        (integer.clone(), "-1.2e1", "-12"),
        (integer.clone(), "\"12.0\"", "12"),
        (integer.clone(), "9007199254740993.0", "9007199254740993"),
        (json!({ "enum": [12, "all"] }), "12.0", "12"),
        (
            json!({ "anyOf": [{ "type": "array", "items": integer }, { "type": "null" }] }),
            "[1.0,2]",
            "[1,2]",
        ),
        (json!({ "type": "number" }), "12.0", "12.0"),
        (json!({ "type": "number", "enum": [12] }), "12.0", "12.0"),
        (json!({ "anyOf": [integer, { "type": "number" }] }), "12.0", "12.0"),
        (json!({}), "[12.0]", "[12.0]"),
    ] {
        let text = format!(r#"{{"x":{sent}}}"#);
        let call = fit(&taking(x), "mcp").toolset.call("t", &text).unwrap();
        assert_eq!(call.arguments, format!(r#"{{"x":{meant}}}"#));
        assert_eq!(call.repairs.iter().any(|it| it.code == "repair-whole-number"), sent != meant);
    }
    let off = fit(&taking(integer), json!({ "repair": false }));
    assert_eq!(off.toolset.call("t", r#"{"x":12.0}"#).unwrap().arguments, r#"{"x":12.0}"#);
}
