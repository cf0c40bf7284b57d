//! Every spelling of null is read, and each is written.

use serde_json::{Value, json};

use super::{fit, taking};

fn spellings() -> [Value; 8] {
    let (color, nothing) =
        (json!({ "type": "string", "enum": ["red", "blue"] }), json!({ "type": "null" }));
    [
        json!({ "anyOf": [color, nothing] }),
        json!({ "anyOf": [nothing, color] }),
        json!({ "oneOf": [color, nothing] }),
        json!({ "oneOf": [{ "const": null }, color] }),
        json!({ "anyOf": [color, { "enum": [null] }] }),
        json!({ "type": ["string", "null"], "enum": ["red", "blue", null] }),
        json!({ "type": ["null", "string"], "enum": [null, "red", "blue"], "default": null }),
        json!({ "type": "string", "enum": ["red", "blue"], "nullable": true }),
    ]
}

fn in_list(item: Value) -> Value {
    taking(json!({ "type": "array", "items": item }))
}

#[test]
fn each_option_writes_one_form_whatever_was_read() {
    let written = [
        ("any-of", spellings()[0].clone()),
        ("type-array", spellings()[5].clone()),
        ("keyword", spellings()[7].clone()),
    ];
    for (option, expected) in written {
        for spelling in spellings() {
            let fitted =
                fit(&in_list(spelling.clone()), json!({ "target": "mcp", "nullable": option }));
            assert_eq!(fitted.schema(), in_list(expected.clone()), "{spelling} as {option}");
            assert_eq!(
                !fitted.codes().contains(&"null-respelled"),
                spelling == expected,
                "{spelling} as {option}"
            );
        }
    }
}

#[test]
fn verdicts_and_errors_do_not_depend_on_the_spelling() {
    for spelling in spellings() {
        let fitted = fit(&in_list(spelling), json!({ "target": "mcp", "repair": false }));
        assert!(fitted.call(&json!({ "x": [null, "red"] })).is_ok());
        assert_eq!(
            fitted.refusal(json!({ "x": [7, "null"] })),
            "$.x[1]: must be one of [\"red\", \"blue\"]\n$.x[0]: must be of type string or null"
        );
    }
}

#[test]
fn an_enum_without_null_refuses_it_whatever_the_type_says() {
    let fitted = fit(&taking(json!({ "type": ["string", "null"], "enum": ["a"] })), "mcp");
    assert_eq!(fitted.schema(), taking(json!({ "type": "string", "enum": ["a"] })));
    assert!(fitted.call(&json!({ "x": null })).is_err());
}

#[test]
fn under_omit_a_required_null_is_left_out() {
    let schema = taking(json!({ "type": ["string", "null"] }));
    let fitted = fit(&schema, json!({ "nullable": "omit" }));
    assert_eq!(
        fitted.schema()["properties"],
        json!({ "x": { "type": "string", "description": "For null, leave it out" } })
    );
    assert_eq!(fitted.call(&json!({})), Ok(json!({ "x": null })));
}

#[test]
fn declining_a_field_in_strict_mode_never_clears_it() {
    let schema =
        json!({ "type": "object", "properties": { "x": { "type": ["integer", "null"] } } });
    let fitted = fit(&schema, "openai-strict");
    assert_eq!(fitted.call(&json!({ "x": null, "set_to_null": [] })), Ok(json!({})));
    assert_eq!(fitted.call(&json!({ "x": "null", "set_to_null": [] })), Ok(json!({})));
    assert_eq!(fitted.call(&json!({ "x": null, "set_to_null": ["x"] })), Ok(json!({ "x": null })));
    assert_eq!(
        fitted.refusal(json!({ "x": "a", "set_to_null": ["x"] })),
        "$.x: has a value, and is also listed as a field to set to null"
    );
}

#[test]
fn a_field_whose_default_is_null_can_be_cleared_and_says_how() {
    let due = json!({ "type": ["string", "null"], "default": null, "description": "Pass null to clear it." });
    let schema = json!({ "type": "object", "properties": { "due": due, "set_to_null": { "type": "boolean" } } });
    for options in [json!({ "target": "openai-strict" }), json!({ "nullable": "omit" })] {
        let fitted = fit(&schema, options.clone());
        let sent = fitted.express(&json!({ "due": null }));
        let (list, _) =
            sent.as_object().unwrap().iter().find(|(_, it)| **it == json!(["due"])).unwrap();
        assert_eq!(fitted.call(&sent), Ok(json!({ "due": null })));
        let told =
            |fitted: &super::Fitted| fitted.schema()["properties"]["due"]["description"].clone();
        assert_eq!(told(&fitted), format!("Pass null to clear it. (for null, name it in {list})"));

        let mut tight = options;
        tight["maxBytes"] = json!(10);
        assert_eq!(told(&fit(&schema, tight)), format!("For null, name it in {list}"));
    }
}

#[test]
fn a_field_of_json_text_says_how_to_write_null() {
    let fitted = fit(&json!({ "type": "object", "properties": { "x": {} } }), "openai-strict");
    let told = &fitted.schema()["properties"]["x"]["description"];
    assert_eq!(told, "Any value as JSON text; for null, write \"null\"");
    assert_eq!(fitted.call(&json!({ "x": "null" })), Ok(json!({ "x": null })));
}

#[test]
fn the_lists_of_nulls_stay_within_the_budget_for_enum_members() {
    let field =
        |index| (format!("f{index}"), json!({ "type": ["string", "null"], "default": null }));
    let schema = json!({ "type": "object", "properties": Value::from_iter((0..1200).map(field)) });
    let fitted = fit(&schema, "openai-strict");
    super::promises::legal(&fitted, &json!("openai-strict")).unwrap();
    let cleared = json!({ "f1199": null });
    assert_eq!(fitted.call(&fitted.express(&cleared)), Ok(cleared));
}
