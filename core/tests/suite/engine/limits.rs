//! Input that would take too much time, memory or stack.

use serde_json::{Value, json};

use super::{Fitted, fit, options, taking, target_names};
use crate::bounded::bounded;

/// For a whole case: its input, fitting, the validators and the calls.
const MEMORY: usize = 256 << 20;

pub(super) fn nested(levels: usize, wrap: impl Fn(Value) -> Value, core: Value) -> Value {
    (0..levels).fold(core, |inner, _| wrap(inner))
}

/// Definitions of which each refers to the next in the way that `link` says.
pub(super) fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let mut schema = taking(json!({ "$ref": "#/$defs/0" }));
    for index in 0..length {
        schema["$defs"][index.to_string()] =
            link(json!({ "$ref": format!("#/$defs/{}", index + 1) }));
    }
    schema["$defs"][length.to_string()] = json!({ "type": "string" });
    schema
}

#[track_caller]
fn assert_over(fitted: &Fitted, limit: &str) {
    assert_eq!(fitted.codes(), ["over-limit"]);
    let message = &fitted.toolset.findings()[0].message;
    assert!(message.contains(&format!("`{limit}`")), "{message}");
}

#[test]
fn each_limit_is_named_and_can_be_changed() {
    let error = toolshape::fit("[    ]", &options(&json!({ "limits": { "inputBytes": 5 } })));
    assert!(error.unwrap_err().to_string().contains("`inputBytes`"));
    let small = fit(&json!({}), json!({ "limits": { "argumentBytes": 5 } }));
    assert!(small.refusal(json!({ "long": 1 })).contains("`argumentBytes`"));
    let three = taking(taking(taking(json!({}))));
    assert_over(&fit(&three, json!({ "limits": { "schemaNodes": 2 } })), "schemaNodes");
    let deep = nested(70, taking, json!({}));
    assert_over(&fit(&deep, "mcp"), "depth");
    assert!(fit(&deep, json!({ "limits": { "depth": 256 } })).schema().is_object());
}

#[test]
fn a_model_is_told_to_send_less_and_a_programmer_to_raise_the_limit() {
    let small = fit(&json!({}), json!({ "limits": { "argumentBytes": 12, "depth": 3 } }));
    for (arguments, limit) in [(r#"{"a":"long enough"}"#, "argumentBytes"), ("[[[[]]]]", "depth")] {
        let refusal = small.toolset.call("t", arguments).unwrap_err();
        assert!(refusal.to_string().ends_with(&format!("(limit `{limit}`); send less")));
        assert!(!refusal.result.contains("raise"), "{}", refusal.result);
        let error = small.toolset.express("t", arguments).unwrap_err();
        assert!(error.to_string().ends_with(&format!("raise the limit `{limit}`")));
    }
}

#[test]
fn a_schema_at_the_depth_limit_works_on_every_target() {
    bounded(MEMORY, || {
        let schema = nested(63, taking, json!({ "type": "integer" }));
        let value = |core: Value| nested(63, |inner| json!({ "x": inner }), core);
        for target in target_names() {
            let fitted = fit(&schema, target);
            assert_eq!(fitted.call(&fitted.express(&value(json!("1")))), Ok(value(json!(1))));
            assert!(
                fitted.refusal(fitted.express(&value(json!("a")))).ends_with("of type integer")
            );
        }
    });
}

#[test]
fn deep_arguments_are_refused_even_inside_json_text() {
    bounded(MEMORY, || {
        let fitted = fit(&taking(json!({})), "openai-strict");
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        let refusal = fitted.toolset.call("t", &format!("{{\"x\":{deep}}}")).unwrap_err();
        assert!(refusal.to_string().contains("`depth`"));
        assert!(fitted.refusal(json!({ "x": deep })).contains("depth"));
    });
}

#[test]
fn references_that_multiply_on_one_value_are_refused() {
    bounded(MEMORY, || {
        for keyword in ["allOf", "anyOf"] {
            assert_over(
                &fit(&chain(60, |next| json!({ keyword: [next, next] })), "mcp"),
                "schemaNodes",
            );
        }
        assert_over(&fit(&chain(5000, |next| next), "mcp"), "depth");
    });
}

#[test]
fn references_that_fan_out_into_properties_stay_small() {
    bounded(MEMORY, || {
        let fan =
            |next| json!({ "type": "object", "properties": { "a": next, "b": next, "c": next } });
        let value = json!({ "x": nested(60, |inner| json!({ "b": inner }), json!("end")) });
        for target in target_names() {
            let fitted = fit(&chain(60, fan), target.as_str());
            assert!(fitted.toolset.tools().len() < 100_000, "{target}");
            assert_eq!(fitted.call(&fitted.express(&value)).as_ref(), Ok(&value), "{target}");
        }
    });
}

#[test]
fn a_long_chain_of_definitions_compiles_within_the_stack() {
    bounded(MEMORY, || {
        let schema = chain(5000, |next| json!({ "type": "object", "properties": { "a": next } }));
        for target in ["mcp", "portable"] {
            let fitted = fit(&schema, target);
            assert!(fitted.call(&json!({ "x": { "a": {} } })).is_ok());
            assert_eq!(
                fitted.refusal(json!({ "x": { "a": true } })),
                "$.x.a: must be of type object"
            );
        }
    });
}

#[test]
fn branches_that_recur_alike_do_not_double_the_work_at_each_level() {
    bounded(MEMORY, || {
        let branch = |tag: &str| {
            let properties = json!({ "next": { "$ref": "#/$defs/A" }, "tag": { "const": tag } });
            json!({ "type": "object", "properties": properties, "required": ["tag"] })
        };
        let mut schema = taking(json!({ "$ref": "#/$defs/A" }));
        schema["$defs"]["A"] = json!({ "anyOf": [branch("a"), branch("b")] });
        let value =
            |core| json!({ "x": nested(100, |next| json!({ "next": next, "tag": "b" }), core) });
        for target in ["mcp", "openai-strict"] {
            let fitted = fit(&schema, target);
            let good = value(json!({ "tag": "a" }));
            assert_eq!(fitted.call(&fitted.express(&good)), Ok(good));
            assert!(fitted.call(&value(json!({ "tag": "c" }))).is_err());
        }
    });
}

#[test]
fn a_catastrophic_pattern_does_not_hang() {
    bounded(MEMORY, || {
        let text = "a".repeat(5000) + "!";
        for pattern in ["^(a+)+$", "^(?=a)(a|aa)+$", "^(a*)*(?<!b)$"] {
            let fitted = fit(&taking(json!({ "items": { "pattern": pattern } })), "mcp");
            assert!(fitted.refusal(json!({ "x": [text] })).contains("must match the pattern"));
        }
    });
}

#[test]
fn a_long_string_is_refused_wherever_a_quadratic_pattern_would_read_it() {
    bounded(MEMORY, || {
        let (pattern, long) = (json!({ "pattern": "(?=.*x)a" }), "a".repeat(1_000_000));
        for (schema, value, place) in [
            (pattern.clone(), json!(long), "$.x"),
            (json!({ "pattern": "^(?:(?!.*x).)*$" }), json!(long), "$.x"),
            (json!({ "not": pattern }), json!(long), "$.x"),
            (
                json!({ "contains": { "anyOf": [pattern, { "const": 1 }] } }),
                json!([long, 1]),
                "$.x[0]",
            ),
            (json!({ "items": pattern }), json!(["ax", long]), "$.x[1]"),
            (json!({ "patternProperties": { "(?=.*x)a": false } }), json!({ &long: 1 }), "$.x"),
            (json!({ "propertyNames": pattern }), json!({ &long: 1 }), "$.x"),
        ] {
            for target in ["mcp", "portable"] {
                let fitted = fit(&taking(schema.clone()), target);
                let refusal = fitted.refusal(fitted.express(&json!({ "x": value })));
                assert!(
                    refusal.contains(&format!("{place}: may be right, but")),
                    "{schema}: {refusal}"
                );
            }
        }
    });
}

#[test]
fn other_text_does_not_count_against_a_quadratic_pattern() {
    bounded(MEMORY, || {
        let properties =
            json!({ "code": { "pattern": "(?=.*x)a" }, "body": { "pattern": "^(?=.*a)a+$" } });
        let fitted = fit(&json!({ "type": "object", "properties": properties }), "mcp");
        assert!(fitted.call(&json!({ "code": "ax", "body": "a".repeat(50_000) })).is_ok());
    });
}

#[test]
fn a_subschema_that_is_written_many_times_stays_within_the_budget() {
    bounded(MEMORY, || {
        let map = |inner| json!({ "type": "object", "additionalProperties": inner, "required": ["a", "b"] });
        let fitted = fit(&nested(12, map, json!({ "type": "string" })), "portable");
        assert!(fitted.toolset.tools().len() < 100_000, "{}", fitted.toolset.tools().len());
    });
}

#[test]
fn nested_unevaluated_properties_are_refused_before_they_cost() {
    bounded(MEMORY, || {
        let closed = |inner| json!({ "allOf": [inner], "unevaluatedProperties": false });
        assert_over(&fit(&nested(25, closed, json!({})), "mcp"), "schemaNodes");
    });
}

#[test]
fn a_limit_on_enum_members_takes_only_some_of_many_small_enums() {
    let small = |index: usize| (format!("p{index}"), json!({ "enum": ["a", "b", "c"] }));
    let properties: Value = (0..334).map(small).collect();
    let fitted = fit(&json!({ "properties": properties }), "openai-strict");
    assert!((200..334).contains(&fitted.toolset.tools().matches("\"enum\"").count()));
}
