//! An integer beyond 2^53 arrives exactly, or the call is refused.

use serde_json::{Value, json};
use toolshape::CallOptions;

use super::{fit, taking};

const LONG: &str = "9007199254740993";
const QUOTED: &str = r#""9007199254740993""#;
const QUOTE_IT: &str = "write its digits as a string";
const NO_WAY: &str = "which this server cannot take exactly in any form";

/// The `x` that arrives, or the end of the advice in the refusal.
fn outcome(schema: &Value, x: &str, sent_as_doubles: bool, read_as_doubles: bool) -> String {
    let mut options = CallOptions::default();
    (options.sent_as_doubles, options.read_as_doubles) = (sent_as_doubles, read_as_doubles);
    let (toolset, sent) = (fit(&taking(schema.clone()), "mcp").toolset, format!(r#"{{"x":{x}}}"#));
    match toolset.call_with("t", &sent, &options) {
        Ok(call) => call.arguments.get(5..call.arguments.len() - 1).unwrap().to_owned(),
        Err(refusal) => {
            assert_eq!(refusal.errors[0].keyword, "precision", "{refusal}");
            refusal.errors[0].message.rsplit([';', ',']).next().unwrap().trim().to_owned()
        }
    }
}

#[test]
fn digits_are_kept_and_reported() {
    let integer = fit(&taking(json!({ "type": "integer" })), "openai-strict").toolset;
    for x in [LONG, QUOTED, "9007199254740993.0", "123456789012345678901234567890"] {
        let sent = format!(r#"{{"x":{x}}}"#);
        let call = integer.call("t", &sent).unwrap();
        assert_eq!(call.arguments, format!(r#"{{"x":{}}}"#, x.trim_matches('"').replace(".0", "")));
        assert_eq!(call.repairs.last().unwrap().code, "unsafe-integer");
    }
    assert_eq!(outcome(&json!({ "type": "string" }), LONG, false, false), QUOTED);
}

#[test]
fn a_double_is_refused_where_an_integer_may_be_meant() {
    let (integer, number) = (json!({ "type": "integer" }), json!({ "type": "number" }));
    let in_union =
        |a: &Value| json!({ "anyOf": [{ "type": "string" }, { "properties": { "a": a } }] });
    for (schema, x, expected) in [
        (&integer, "9007199254740991", "9007199254740991"),
        (&integer, "9007199254740992", QUOTE_IT),
        (&integer, "-1e+24", QUOTE_IT),
        (&integer, QUOTED, LONG),
        (&json!({ "type": "integer", "maximum": i64::MAX }), "9223372036854776000", QUOTE_IT),
        (&json!({ "type": "string" }), "9007199254740992", QUOTE_IT),
        (&in_union(&integer), r#"{"a":1e+24}"#, QUOTE_IT),
        (&in_union(&number), r#"{"a":1e+18}"#, r#"{"a":1e+18}"#),
        (&json!({}), "1000000000000000000", QUOTE_IT),
        (&json!({}), "6.02e+23", "6.02e+23"),
        (&number, "1000000000000000000", "1000000000000000000"),
    ] {
        assert_eq!(outcome(schema, x, true, false), expected, "{schema} {x}");
    }
}

#[test]
fn the_advice_to_quote_works_with_repair_off() {
    let schema = taking(json!({ "items": { "type": "integer" } }));
    let toolset = fit(&schema, json!({ "target": "mcp", "repair": false })).toolset;
    let call = |sent| toolset.call_with("t", sent, &crate::sent_as_doubles());
    assert_eq!(call(r#"{"x":[1,9007199254740992]}"#).unwrap_err().errors[0].pointer, "/x/1");
    assert_eq!(
        call(r#"{"x":["9007199254740993"]}"#).unwrap().arguments,
        r#"{"x":[9007199254740993]}"#
    );
    assert!(call(r#"{"x":["5"]}"#).is_err());
}

#[test]
fn an_integer_that_its_reader_would_round_is_refused() {
    let (integer, either) =
        (json!({ "type": "integer" }), json!({ "type": ["integer", "string"] }));
    for (schema, x, sent_as_doubles, expected) in [
        (&integer, LONG, false, NO_WAY),
        (&integer, QUOTED, true, NO_WAY),
        (&integer, "9007199254740993.0", false, NO_WAY),
        // A double holds 2^62, but is written as the second number, which it does not hold.
        (&integer, "4611686018427387904", false, NO_WAY),
        (&integer, "4611686018427388000", false, NO_WAY),
        (&integer, "1000000000000000000", false, "1000000000000000000"),
        (&either, LONG, false, QUOTE_IT),
        (&either, QUOTED, true, QUOTED),
        (&json!({ "type": "number" }), LONG, false, NO_WAY),
        (&json!({ "type": "number" }), "6.02e+23", true, "6.02e+23"),
    ] {
        assert_eq!(outcome(schema, x, sent_as_doubles, true), expected, "{schema} {x}");
    }
}

#[test]
fn an_integer_that_restoring_or_a_default_brings_in_is_checked_too() {
    let mut reading = CallOptions::default();
    reading.read_as_doubles = true;
    let x = json!({ "enum": [1, 9_007_199_254_740_993_u64], "default": 9_007_199_254_740_993_u64 });
    let schema = json!({ "type": "object", "properties": { "x": x } });
    let toolset = fit(&schema, json!({ "target": "gemini", "applyDefaults": true })).toolset;
    for sent in [r#"{"x":"9007199254740993"}"#, "{}"] {
        assert_eq!(toolset.call("t", sent).unwrap().repairs[0].code, "unsafe-integer");
        let refusal = toolset.call_with("t", sent, &reading).unwrap_err();
        assert_eq!(refusal.errors[0].keyword, "precision");
    }
}
