//! Integers are judged by their digits, and reach the backend with all of them.

use serde_json::json;
use toolshape::CallOptions;

use super::encodings::FIELDS;
use super::{Tool, echo};

#[test]
fn a_number_for_a_64_bit_field_is_read_by_its_digits() {
    let tool = Tool::new(&echo(FIELDS), json!({}));
    let mut as_doubles = CallOptions::default();
    as_doubles.sent_as_doubles = true;
    for (name, number, digits) in [
        ("big", "9007199254740993.0", Some("9007199254740993")),
        ("big", "-9.223372036854775808e18", Some("-9223372036854775808")),
        ("huge", "1e19", Some("10000000000000000000")),
        ("big", "1e19", None),
        ("big", "9007199254740993.5", None),
        ("big", "1.00000000000000000001", None),
        ("huge", "1e300", None),
    ] {
        let text = format!(r#"{{"{name}":{number}}}"#);
        let call = tool.repairing.call("Echo", &text).ok().map(|call| call.arguments.into_owned());
        assert_eq!(call, digits.map(|digits| json!({name: digits}).to_string()), "{text}");
        assert!(tool.repairing.call_with("Echo", &text, &as_doubles).is_err(), "{text}");
    }
}

#[test]
fn a_value_takes_no_integer_that_its_double_would_round() {
    let tool = Tool::encoded(&echo(FIELDS), "binary");
    tool.body(&json!({"loose": [9007199254740992_u64, 1e19, 1e300]}));
    let (_, message) = tool.refusal(&json!({"loose": {"id": 9007199254740993_u64}}));
    assert!(message.contains("write it as a string"), "{message}");
}

#[test]
fn every_item_is_repaired_and_few_are_reported() {
    let source = echo("map<string, M> by_name = 1; repeated int64 ids = 2;");
    let key = "k".repeat(20_000);
    let text = json!({"byName": {&key: {"ids": vec![1; 20_000]}}}).to_string();
    let call = Tool::new(&source, json!({})).repairing.call("Echo", &text).unwrap();
    assert_eq!(call.arguments, json!({"byName": {key: {"ids": vec!["1"; 20_000]}}}).to_string());
    assert!((1..=101).contains(&call.repairs.len()));
    assert_eq!(call.repairs.last().unwrap().code, "repairs-truncated");
}
