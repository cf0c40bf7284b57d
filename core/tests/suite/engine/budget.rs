//! A call's work and memory stay in proportion to it, or it is refused for a limit.

use serde_json::{Value, json};
use toolshape::{Finding, Refusal};

use super::limits::nested;
use super::{fit, parse, taking};
use crate::bounded::bounded;

/// Makes the call within 50 times its size in memory. A first call has compiled the validators.
#[track_caller]
fn call(
    schema: Value,
    target: &str,
    first: Value,
    x: Value,
) -> Result<(Value, Vec<Finding>), Refusal> {
    let (fitted, sent) = (fit(&schema, target), json!({ "x": x }).to_string());
    let first = fitted.toolset.call("t", &json!({ "x": first }).to_string()).map(|it| it.repairs);
    assert_ne!(first, Ok(Vec::new()), "the first call must be invalid as sent");
    let outcome = bounded(50 * sent.len() + 200_000, move || {
        fitted.toolset.call("t", &sent).map(|call| (call.arguments.into_owned(), call.repairs))
    });
    outcome.map(|(arguments, repairs)| (parse(&arguments)["x"].take(), repairs))
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

#[test]
fn a_call_that_needs_nothing_holds_only_its_parsed_text() {
    let fitted = fit(&taking(json!({ "type": "integer", "minimum": 1 })), "mcp");
    assert!(fitted.toolset.call("t", r#"{"x":1}"#).is_ok());
    assert!(bounded(400, move || fitted.toolset.call("t", r#"{"x":2}"#).is_ok()));
}

#[test]
fn repairs_under_a_long_key_are_counted_and_not_all_listed() {
    let key = "k".repeat(20_000);
    let map =
        json!({ "type": "object", "additionalProperties": list(json!({ "type": "string" })) });
    let sent = json!({ &key: vec![1; 20_000] });
    let (x, repairs) = call(taking(map), "mcp", json!({ "k": [1] }), sent).unwrap();
    assert_eq!(x, json!({ &key: vec!["1"; 20_000] }));
    let codes: Vec<_> = repairs.iter().map(|it| it.code.as_str()).collect();
    assert_eq!(codes, ["repair-quoted", "repairs-truncated"]);
    assert_eq!(repairs[1].message, "19999 more are not listed");
}

#[test]
fn a_long_integer_is_reported_after_any_number_of_repairs() {
    let mut sent = vec!["1"; 500];
    sent.push("9007199254740993");
    let schema = taking(list(json!({ "type": "integer" })));
    let (_, repairs) = call(schema, "mcp", json!(["1"]), json!(sent)).unwrap();
    assert_eq!((repairs.len(), repairs[101].code.as_str()), (102, "unsafe-integer"));
}

#[test]
fn every_item_of_a_long_list_of_tagged_unions_is_repaired() {
    let branch = |kind: usize| {
        let properties =
            json!({ "kind": { "const": format!("k{kind}") }, "n": { "type": "integer" } });
        json!({ "type": "object", "properties": properties, "required": ["kind", "n"] })
    };
    let schema = taking(list(json!({ "oneOf": (0..20).map(branch).collect::<Value>() })));
    let sent = |count| json!(vec![json!({ "kind": "K19", "n": "1" }); count]);
    let (x, _) = call(schema, "mcp", sent(1), sent(10_000)).unwrap();
    assert_eq!(x, json!(vec![json!({ "kind": "k19", "n": 1 }); 10_000]));
}

#[test]
fn too_many_slips_are_refused_with_the_limit_and_the_first_errors() {
    let schema = taking(list(json!({ "type": "integer", "minimum": 1 })));
    let refusal = call(schema, "mcp", json!(["0"]), json!(vec!["1"; 300_000])).unwrap_err();
    let keywords: Vec<_> = refusal.errors.iter().map(|it| it.keyword.as_str()).collect();
    assert_eq!(keywords, ["limit", "type", "type", "type", "type"]);
}

#[test]
fn the_one_bad_item_of_a_long_list_is_found() {
    let schema = taking(list(json!({ "minimum": 1 })));
    let refusal = call(schema, "mcp", json!([0]), (0..250_000).collect()).unwrap_err();
    assert_eq!(refusal.to_string(), "$.x[0]: must be greater than or equal to 1");
}

#[test]
fn the_case_of_many_enum_members_is_repaired() {
    let members =
        |prefix: &str| (0..8000).map(|it| format!("{prefix}-member-{it}")).collect::<Value>();
    let schema = taking(list(json!({ "enum": members("a") })));
    let (x, _) = call(schema, "mcp", json!(["A-member-0"]), members("A")).unwrap();
    assert_eq!(x, members("a"));
}

#[test]
fn errors_under_a_wide_intersection_are_found() {
    let name = |index: usize| format!("property-number-{index}");
    let part =
        |it| json!({ "properties": { name(it): { "type": "integer" } }, "required": [name(it)] });
    let fitted = fit(&taking(json!({ "allOf": (0..10_000).map(part).collect::<Value>() })), "mcp");
    let sent = json!({ "x": (1..10_000).map(|it| (name(it), true)).collect::<Value>() });
    // Most of this is the three validators.
    let refusal = bounded(300 << 20, move || fitted.refusal(sent));
    let first =
        "$.x.property-number-0: is required\n$.x.property-number-9999: must be of type integer";
    assert!(refusal.starts_with(first), "{refusal}");
}

/// A list of lists, with 80 definitions between one level and the next.
fn chained(link: impl Fn(Value) -> Value) -> Value {
    let mut schema = super::limits::chain(80, link);
    schema["$defs"]["80"] =
        json!({ "type": ["array", "integer"], "items": { "$ref": "#/$defs/0" } });
    schema
}

#[test]
fn a_chain_of_plain_references_costs_no_stack() {
    let fitted = fit(&chained(|next| next), "mcp");
    let value = |core| json!({ "x": nested(126, |inner| json!([inner]), core) });
    bounded(8 << 20, move || {
        assert_eq!(fitted.call(&value(json!("1"))), Ok(value(json!(1))));
        assert!(fitted.refusal(value(json!(true))).ends_with("must be of type integer or array"));
    });
}

#[test]
fn a_value_too_deep_for_a_chain_of_constraints_is_refused() {
    let fitted = fit(&chained(|next| json!({ "$ref": next["$ref"], "maxItems": 1 })), "mcp");
    let value = |levels| json!({ "x": nested(levels, |inner| json!([inner]), json!(1)) });
    bounded(8 << 20, move || {
        assert_eq!(fitted.call(&value(11)), Ok(value(11)));
        let expected = "$: nests more than 12 deep, the most that this schema can check; send less";
        assert_eq!(fitted.refusal(value(127)), expected);
        // Repair would bring the same depth out of a string.
        let text = json!({ "x": value(100)["x"].to_string() });
        assert_eq!(fitted.call(&text).unwrap_err().errors[0].keyword, "limit");
    });
}

#[test]
fn defaults_that_would_outgrow_the_call_are_refused() {
    let item = json!({ "properties": { "a": { "default": "a".repeat(10_000) } } });
    let fitted = fit(&taking(list(item)), json!({ "target": "mcp", "applyDefaults": true }));
    let sent = json!({ "x": vec![json!({}); 20_000] });
    let refusal = bounded(8 << 20, move || fitted.call(&sent).unwrap_err());
    assert_eq!(refusal.errors[0].keyword, "limit");
}

/// Each of these makes the validator visit 2,000 subschemas that need no look at the item.
#[test]
fn a_wide_schema_times_a_long_list_is_refused_for_the_limit() {
    let wide = |each: &dyn Fn(usize) -> Value| (0..2000).map(each).collect::<Vec<_>>();
    let last = |branches: Vec<Value>| [branches, vec![json!({ "minLength": 1 })]].concat();
    for (items, item) in [
        (json!({ "allOf": wide(&|it| json!({ "minimum": it })) }), json!("a")),
        (json!({ "allOf": wide(&|_| json!({ "uniqueItems": false })) }), json!("a")),
        (json!({ "anyOf": last(wide(&|_| json!({ "not": { "format": "x" } }))) }), json!("a")),
    ] {
        let fitted = fit(&taking(list(items)), "mcp");
        assert!(fitted.call(&json!({ "x": [item] })).is_ok());
        let refusal = fitted.call(&json!({ "x": vec![item; 30_000] })).err();
        assert_eq!(refusal.expect("it must be refused").errors[0].keyword, "limit");
    }
}

#[test]
fn restoring_a_long_list_for_a_wide_schema_is_refused_for_the_limit() {
    let names = || (0..400).map(|it| format!("p{it}"));
    let nullable = names().map(|name| (name, json!({ "type": ["integer", "null"] })));
    let (properties, required) = (Value::from_iter(nullable), Value::from_iter(names()));
    let nulls = json!({ "type": "object", "properties": properties, "required": required });
    let branch = |kind: usize| {
        let mut branch = nulls.clone();
        branch["properties"]["kind"] = json!({ "const": format!("k{kind}") });
        branch["required"].as_array_mut().unwrap().push(json!("kind"));
        branch
    };
    let union = json!({ "anyOf": [branch(0), branch(1)] });
    for items in [nulls.clone(), union] {
        let options = json!({ "target": "mcp", "nullable": "omit", "validate": false });
        let fitted = fit(&taking(list(items)), options);
        let sent = |count| json!({ "x": vec![json!({ "kind": "k1" }); count] });
        assert_eq!(fitted.call(&sent(1)).unwrap()["x"][0].as_object().unwrap().len(), 401);
        let sent = sent(100_000).to_string();
        let refusal = bounded(200 << 20, move || fitted.toolset.call("t", &sent).unwrap_err());
        assert_eq!(refusal.errors[0].keyword, "limit");
    }
}

#[test]
fn every_item_of_a_long_list_gets_its_key_and_its_integer_respelled() {
    let schema = taking(list(json!({ "properties": { "rowId": { "type": "integer" } } })));
    let sent = |count| json!(vec![json!({ "row_id": 1.0 }); count]);
    let (x, _) = call(schema, "mcp", sent(1), sent(20_000)).unwrap();
    assert_eq!(x, json!(vec![json!({ "rowId": 1 }); 20_000]));
}
