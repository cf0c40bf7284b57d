//! Options of `call`, and results.

use serde_json::json;
use toolshape::Reply;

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
    assert_eq!(asserting.refusal(json!({ "x": "soon" })), "$.x: must have the format date");
}

#[test]
fn of_a_repeated_key_only_the_validated_value_goes_on() {
    let toolset = fit(&taking(json!({ "maximum": 5 })), "mcp").toolset;
    assert_eq!(toolset.call("t", r#"{"x":99,"x":1}"#).unwrap().arguments, r#"{"x":1}"#);
    assert!(toolset.call("t", r#"{"x":1,"x":99}"#).is_err());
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
