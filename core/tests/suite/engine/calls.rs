//! Options of `call`, and results.

use serde_json::json;
use toolshape::{CallOptions, Reply};

use super::{fit, parse, taking};

#[test]
fn defaults_are_filled_in_on_request() {
    let inner =
        json!({ "type": "object", "properties": { "n": { "type": "integer", "default": 3 } } });
    let sent = json!({ "x": {} });
    assert_eq!(fit(&taking(inner.clone()), "mcp").call(&sent), Ok(sent.clone()));
    let filling = fit(&taking(inner), json!({ "applyDefaults": true }));
    assert_eq!(filling.call(&sent), Ok(json!({ "x": { "n": 3 } })));
}

#[test]
fn formats_are_asserted_on_request() {
    let schema = taking(json!({ "type": "string", "format": "date" }));
    assert!(fit(&schema, "mcp").call(&json!({ "x": "soon" })).is_ok());
    let asserting = fit(&schema, json!({ "assertFormats": true }));
    assert_eq!(
        asserting.refusal(json!({ "x": "soon" })),
        r#"$.x: must have the format date, such as "2025-01-31""#
    );
}

#[test]
fn text_that_parsers_read_differently_is_refused() {
    let schema = taking(json!({ "type": "object", "properties": { "n": {} } }));
    let twice = "$.x.n: is given twice; give each key once";
    let half = "$.x.n: has half of a surrogate pair; write the whole character, or leave it out";
    let toolset = fit(&schema, "mcp").toolset;
    for (object, expected) in [(r#"{"n":99,"n":1}"#, twice), (r#"{"n":"\ud83d"}"#, half)] {
        // As it is, and as JSON text that repair would read.
        for x in [object.to_owned(), json!(object).to_string()] {
            let refusal = toolset.call("t", &format!(r#"{{"x":{x}}}"#)).unwrap_err();
            assert_eq!(refusal.to_string(), expected);
        }
        // As JSON text that the target asks for.
        let as_text = fit(&taking(json!({ "not": { "properties": { "n": false } } })), "gemini");
        assert_eq!(as_text.refusal(json!({ "x": object })), expected);
    }
}

#[test]
fn without_validation_a_call_is_only_restored() {
    let schema = taking(json!({ "type": "object", "additionalProperties": { "type": "integer" } }));
    let sent = r#"{"x":[{"key":"a","value":"1"}]}"#;
    let (restored, repaired) = (r#"{"x":{"a":"1"}}"#, r#"{"x":{"a":1}}"#);
    let lax = fit(&schema, json!({ "target": "gemini", "validate": false })).toolset;
    assert_eq!(lax.call("t", sent).unwrap().arguments, restored);
    assert_eq!(lax.call("t", "[1]").unwrap_err().to_string(), "$: must be of type object");
    let mut options = CallOptions::default();
    options.validate = Some(true);
    assert_eq!(lax.call_with("t", sent, &options).unwrap().arguments, repaired);
    options.repair = Some(false);
    assert!(lax.call_with("t", sent, &options).is_err());
}

#[test]
fn a_result_passes_through_and_any_other_reply_is_wrapped() {
    let toolset = fit(&json!({}), "mcp").toolset;
    let result = |reply: &str| parse(&toolset.result("t", Reply::Json(reply)).unwrap());
    let ready = r#"{"content":[{"type":"text","text":"hi"}],"isError":true}"#;
    assert_eq!(result(ready), parse(ready));
    let content = json!([{ "type": "text", "text": "{\"content\":1}" }]);
    let expected = json!({ "content": content, "structuredContent": { "content": 1 } });
    assert_eq!(result(r#"{"content":1}"#), expected);
}
