//! Envelopes, the keys that hosts add, and keys in another spelling.

use serde_json::{Value, json};

use super::{fit, parse, target_names};

fn record(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

fn deploy() -> Value {
    record(json!({ "dryRun": { "type": "boolean" }, "term": { "type": "string" } }))
}

/// What the server gets, and each repair's code and pointer.
#[track_caller]
fn mended(schema: &Value, options: impl Into<Value>, sent: &Value) -> (Value, String) {
    let text = sent.to_string();
    let call = fit(schema, options).toolset.call("t", &text);
    let call = call.unwrap_or_else(|refusal| panic!("{sent}: {refusal}"));
    let repairs = call.repairs.iter().map(|it| format!("{}{}", it.code, it.pointer));
    (parse(&call.arguments), repairs.collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_untouched(schema: &Value, sent: Value) {
    assert_eq!(mended(schema, "mcp", &sent), (sent, String::new()));
}

#[test]
fn arguments_are_taken_out_of_an_envelope() {
    let inner = json!({ "term": "tea" });
    let keys = ["arguments", "input", "parameters", "params", "args", "kwargs", "properties", "t"];
    let bare =
        keys.into_iter().flat_map(|key| [json!({ key: inner }), json!({ key: inner.to_string() })]);
    let labelled = [
        json!({ "name": "t", "arguments": inner }),
        json!({ "type": "tool_use", "id": "toolu_1", "name": "mcp__notes__t", "input": inner }),
        json!({ "args": [], "kwargs": inner }),
    ];
    let fitted = ["mcp", "portable", "openai-strict"].map(|target| fit(&deploy(), target));
    let unrepaired = fit(&deploy(), json!({ "target": "mcp", "repair": false }));
    for sent in bare.chain(labelled) {
        for fitted in &fitted {
            assert_eq!(fitted.call(&sent), Ok(inner.clone()), "{sent}");
        }
        assert_eq!(unrepaired.call(&sent), Ok(sent));
    }
    let nested = json!({ "type": "function", "function": { "name": "t", "arguments": "{'dry_run': True}" } });
    let repairs = "repair-envelope repair-envelope repair-json-syntax repair-key-spelling/dryRun";
    assert_eq!(mended(&deploy(), "mcp", &nested), (json!({ "dryRun": true }), repairs.into()));
    let none = json!({ "name": "t", "arguments": {} });
    assert_eq!(mended(&record(json!({})), "mcp", &none), (json!({}), "repair-envelope".into()));
}

#[test]
fn what_may_be_an_argument_is_no_envelope() {
    let sent = json!({ "params": { "term": "tea" } });
    assert_untouched(&record(json!({ "params": {}, "term": {} })), sent.clone());
    assert_untouched(
        &with(deploy(), "additionalProperties", json!({ "type": "object" })),
        sent.clone(),
    );
    assert_untouched(&with(deploy(), "patternProperties", json!({ "^p": {} })), sent.clone());
    assert_untouched(
        &with(deploy(), "anyOf", json!([record(json!({ "params": {} })), deploy()])),
        sent.clone(),
    );
    assert_untouched(&json!({ "type": "object" }), json!({ "params": {} }));
    assert_untouched(&deploy(), json!({ "exclude": { "term": "tea" } }));
    assert_untouched(&deploy(), json!({ "params": { "other": 1 } }));
    assert_untouched(&deploy(), json!({ "term": "a", "params": { "term": "b" } }));
    assert_untouched(&deploy(), json!({ "name": "another", "arguments": { "term": "b" } }));
}

#[test]
fn a_tool_that_asks_for_extra_keys_gets_one_that_looks_like_an_envelope() {
    let inner = json!({ "term": "tea" });
    let calls = [
        json!({ "data": inner }),
        json!({ "arguments": inner.to_string() }),
        json!({ "body": "{not JSON" }),
        json!({ "type": "object", "properties": inner }),
        json!({ "id": "call_1", "function": { "name": "another", "arguments": inner } }),
    ];
    let open = with(deploy(), "additionalProperties", json!(true));
    for schema in [
        with(deploy(), "additionalProperties", json!({})),
        with(deploy(), "unevaluatedProperties", json!(true)),
        json!({ "allOf": [open] }),
        with(open.clone(), "dependentSchemas", json!({ "dryRun": { "required": ["term"] } })),
        open.clone(),
    ] {
        calls.iter().for_each(|call| assert_untouched(&schema, call.clone()));
        for target in target_names() {
            let fitted = fit(&schema, target.as_str());
            for call in &calls {
                assert_eq!(fitted.call(&fitted.express(call)), Ok(call.clone()), "{target}");
            }
        }
    }
    // Here the model writes a required null by leaving it out.
    let mut nullable = with(open, "required", json!(["term"]));
    nullable["properties"]["term"] = json!({ "type": ["string", "null"] });
    let fitted = fit(&nullable, json!({ "target": "portable", "nullable": "omit" }));
    assert_eq!(fitted.call(&json!({ "data": inner })), Ok(json!({ "data": inner, "term": null })));
}

#[test]
fn a_tool_that_asks_for_extra_keys_has_an_envelope_opened_that_can_be_nothing_else() {
    let inner = json!({ "term": "tea" });
    let (open, bare) =
        (with(deploy(), "additionalProperties", json!(true)), json!({ "data": inner }));
    let either = json!([{ "required": ["term"] }, { "required": ["dryRun"] }]);
    for (schema, target, sent) in [
        (&with(open.clone(), "required", json!(["term"])), "mcp", &bare),
        (&with(open.clone(), "anyOf", either), "mcp", &bare),
        (&open, "openai-strict", &bare),
        (&open, "gemini", &bare),
        (&open, "mcp", &json!({ "t": inner })),
        (&open, "mcp", &json!({ "t": { "arguments": inner } })),
        (&open, "mcp", &json!({ "name": "t", "arguments": { "kwargs": inner } })),
        (&open, "mcp", &json!({ "name": "t", "arguments": inner })),
        (&open, "mcp", &json!({ "tool": "notes.t", "args": inner })),
        (&open, "mcp", &json!({ "function": { "name": "t", "arguments": inner } })),
    ] {
        assert_eq!(mended(schema, target, sent).0, inner, "{target}: {sent}");
    }
}

#[test]
fn arguments_that_are_no_object_are_read_if_they_hold_one() {
    let inner = json!({ "term": "tea" });
    let twice = json!(json!(inner.to_string()).to_string());
    for (sent, meant, code) in [
        (json!(inner.to_string()), &inner, "repair-json-text"),
        (twice, &inner, "repair-json-text"),
        (json!([inner]), &inner, "repair-envelope"),
        (json!(null), &json!({}), "repair-placeholder"),
        (json!([]), &json!({}), "repair-placeholder"),
        (json!(""), &json!({}), "repair-placeholder"),
        (json!({ "": {} }), &json!({}), "repair-envelope"),
    ] {
        assert_eq!(mended(&deploy(), "openai-strict", &sent), (meant.clone(), code.into()));
    }
    for sent in [json!([inner, inner]), json!("tea"), json!(5), json!(r#"{"term": "te"#)] {
        assert_eq!(fit(&deploy(), "mcp").refusal(sent), "$: must be of type object");
    }
}

#[test]
fn arguments_are_put_in_the_one_object_that_a_tool_requires() {
    let optional = record(json!({ "params": deploy() }));
    let required = with(optional.clone(), "required", json!(["params"]));
    for target in ["mcp", "openai-strict"] {
        let (arguments, repairs) = mended(&required, target, &json!({ "dry_run": true }));
        assert_eq!(arguments, json!({ "params": { "dryRun": true } }));
        assert_eq!(repairs, "repair-envelope repair-key-spelling/params/dryRun");
    }
    for sent in [json!({}), json!({ "term": "a", "other": 1 })] {
        assert_eq!(fit(&required, "mcp").refusal(sent), "$.params: is required");
    }
    assert_untouched(&optional, json!({ "term": "a" }));
}

#[test]
fn an_envelope_of_broken_text_is_refused() {
    let refusal = |text: &str| fit(&deploy(), "mcp").refusal(json!({ "arguments": text }));
    assert_eq!(refusal(r#"{"dryRun": true, "term": "te"#), "$: must be well-formed JSON text");
    assert!(refusal(r#"{"dryRun": true, "dryRun": false}"#).contains("twice"));
}

#[test]
fn a_key_that_a_host_adds_is_dropped_unless_it_is_declared() {
    let closed = with(record(json!({})), "additionalProperties", json!(false));
    for key in ["wait_for_previous", "task_progress", "random_string", "toolCallId", "_meta"] {
        let sent = json!({ key: "x" });
        for schema in [&deploy(), &closed, &json!({ "type": "object" })] {
            assert_eq!(
                mended(schema, "gemini", &sent),
                (json!({}), format!("repair-host-key/{key}"))
            );
        }
        assert_untouched(&record(json!({ key: {} })), sent.clone());
        assert_untouched(&with(deploy(), "additionalProperties", json!(true)), sent.clone());
        assert_untouched(
            &with(deploy(), "additionalProperties", json!({ "type": "string" })),
            sent,
        );
    }
    let schema = record(json!({ "action": {}, "session_id": {} }));
    let n8n = json!({ "action": "a", "sessionId": "s", "chatInput": "hi", "tool": "t", "toolCallId": "c" });
    assert_eq!(mended(&schema, "mcp", &n8n).0, json!({ "action": "a" }));
    assert_untouched(&deploy(), json!({ "action": "a", "sessionId": "s" }));
}

#[test]
fn a_misspelt_key_is_renamed_at_any_depth_under_every_target() {
    let labels = json!({ "type": "object", "additionalProperties": deploy() });
    let mut schema = record(json!({
        "job.steps": { "type": "array", "items": { "$ref": "#/$defs/step" } },
        "byName": labels,
    }));
    schema["$defs"] = json!({ "step": { "allOf": [deploy(), record(json!({ "anyValue": {} }))] } });
    let meant = json!({ "job.steps": [{ "dryRun": true, "anyValue": [1] }], "byName": { "dry_run": { "dryRun": true } } });
    for target in target_names() {
        let fitted = fit(&schema, target.as_str());
        let mut text = fitted.express(&meant).to_string();
        for (name, slip) in [("dryRun", "DRY-RUN"), ("anyValue", "any_value"), ("byName", "ByName")]
        {
            text = text.replace(name, slip);
        }
        assert_eq!(fitted.call(&parse(&text)), Ok(meant.clone()), "{target}: {text}");
    }
}

#[test]
fn every_convention_and_stray_mark_is_a_spelling() {
    for key in ["DryRun", "DRY_RUN", "dry run", "--dry-run", "\"dryRun\"", " dryRun\n", "dryRun:"] {
        assert_eq!(mended(&deploy(), "mcp", &json!({ key: true })).0, json!({ "dryRun": true }));
    }
}

#[test]
fn a_misspelt_key_is_found_wherever_a_schema_applies() {
    let (sent, meant) = (json!({ "dry_run": true }), json!({ "dryRun": true }));
    let in_x = |it: &Value| json!({ "x": it });
    let any = record(json!({ "x": { "type": "object" } }));
    for schema in [
        with(any.clone(), "allOf", json!([record(in_x(&deploy()))])),
        with(any.clone(), "dependentSchemas", in_x(&record(in_x(&deploy())))),
        json!({ "patternProperties": { "^x": deploy() } }),
        json!({ "unevaluatedProperties": deploy() }),
        record(in_x(&json!({ "anyOf": [deploy(), { "type": "string" }, { "type": "null" }] }))),
    ] {
        assert_eq!(mended(&schema, "mcp", &in_x(&sent)).0, in_x(&meant), "{schema}");
    }
    let mut conditional = any;
    conditional["if"] = json!({ "properties": { "kind": { "const": "a" } }, "required": ["kind"] });
    conditional["then"] = record(in_x(&deploy()));
    let repaired = mended(&conditional, "mcp", &json!({ "Kind": "a", "x": sent })).0;
    assert_eq!(repaired, json!({ "kind": "a", "x": meant }));
    assert_untouched(&conditional, json!({ "kind": "b", "x": sent }));
}

#[test]
fn a_misspelt_key_is_renamed_without_validation_but_not_without_repair() {
    let sent = json!({ "dry_run": true });
    let renamed = (json!({ "dryRun": true }), "repair-key-spelling/dryRun".to_owned());
    for schema in [deploy(), with(deploy(), "additionalProperties", json!(true))] {
        for target in ["mcp", "openai-strict"] {
            assert_eq!(mended(&schema, target, &sent), renamed);
            assert_eq!(
                mended(&schema, json!({ "target": target, "validate": false }), &sent),
                renamed
            );
            assert_eq!(
                mended(&schema, json!({ "target": target, "repair": false }), &sent).0,
                sent
            );
        }
    }
}

#[test]
fn keys_and_values_are_repaired_within_each_other() {
    let schema = record(json!({ "runOptions": deploy() }));
    let sent = json!({ "run_options": r#"{"dry_run": "true"}"# });
    assert_eq!(mended(&schema, "mcp", &sent).0, json!({ "runOptions": { "dryRun": true } }));
}

#[test]
fn two_spellings_must_agree() {
    for target in ["mcp", "openai-strict"] {
        let both = json!({ "dry_run": true, "dryRun": true });
        assert_eq!(mended(&deploy(), target, &both).0, json!({ "dryRun": true }));
        for sent in [
            json!({ "dryRun": false, "dry_run": true }),
            json!({ "DryRun": false, "dry_run": true }),
        ] {
            assert_eq!(
                fit(&deploy(), target).refusal(sent),
                "$.dryRun: is given in two spellings, with different values; give it once, spelled like this"
            );
        }
    }
}

#[test]
fn a_null_that_means_omitted_is_no_second_value() {
    let schema = record(json!({ "dryRun": { "type": ["boolean", "null"] } }));
    for (sent, meant) in [
        (json!({ "dryRun": null, "dry_run": true }), json!({ "dryRun": true })),
        (json!({ "dryRun": true, "dry_run": null }), json!({ "dryRun": true })),
        (json!({ "dry_run": null }), json!({})),
        (json!({ "dryRun": null, "setToNull": ["dryRun"] }), json!({ "dryRun": null })),
    ] {
        assert_eq!(mended(&schema, "openai-strict", &sent).0, meant, "{sent}");
    }
}

#[test]
fn a_key_with_another_reading_is_left_alone() {
    let sent = json!({ "x": { "dry_run": true } });
    for x in [
        with(deploy(), "additionalProperties", json!({ "type": "boolean" })),
        with(deploy(), "patternProperties", json!({ "_": {} })),
        json!({ "type": "object" }),
        json!({ "anyOf": [deploy(), { "type": "object" }] }),
        json!({ "anyOf": [deploy(), record(json!({ "dry_run": {} }))] }),
        record(json!({ "dryRun": {}, "DryRun": {} })),
        with(
            with(deploy(), "if", json!({ "required": ["term"] })),
            "then",
            record(json!({ "dry_run": {} })),
        ),
    ] {
        let schema = record(json!({ "x": x, "dryRun": {} }));
        assert_untouched(&schema, sent.clone());
    }
    assert_untouched(&record(json!({ "id": {}, "ref": {} })), json!({ "_id": 1, "$ref": 2 }));
    let map = with(deploy(), "additionalProperties", json!({ "type": "boolean" }));
    let (fitted, both) = (fit(&map, "openai-strict"), json!({ "dryRun": false, "dry_run": true }));
    assert_eq!(fitted.call(&fitted.express(&both)), Ok(both));
}

#[test]
fn a_tag_says_whose_spelling_counts() {
    let branch = |tag: &str, key: &str| {
        record(json!({ "kind": { "const": tag }, key: { "type": "boolean" } }))
    };
    let schema = json!({ "oneOf": [branch("a", "dryRun"), branch("b", "dry_run")] });
    let sent = json!({ "kind": "a", "dry_run": true });
    assert_eq!(mended(&schema, "mcp", &sent).0, json!({ "kind": "a", "dryRun": true }));
    assert_untouched(&schema, json!({ "kind": "b", "dry_run": true }));
}

#[test]
fn an_envelope_beside_other_arguments_gives_up_the_keys_of_the_tool() {
    let meant = json!({ "term": "a", "dryRun": true });
    for target in ["mcp", "openai-strict"] {
        for sent in [
            json!({ "term": "a", "kwargs": { "dry_run": true } }),
            json!({ "term": "a", "arguments": meant.to_string() }),
            json!({ "tool_args": meant }),
        ] {
            assert_eq!(mended(&deploy(), target, &sent).0, meant, "{sent}");
        }
    }
    let differing = json!({ "term": "a", "arguments": { "term": "b" } });
    assert!(fit(&deploy(), "mcp").refusal(differing).contains("twice"));
    assert_untouched(&deploy(), json!({ "term": "a", "kwargs": { "other": 1 } }));
    let open = with(deploy(), "additionalProperties", json!(true));
    assert_untouched(&open, json!({ "term": "a", "kwargs": { "dryRun": true } }));
}

#[test]
fn a_declared_name_is_an_argument_even_if_it_is_the_tools_own() {
    let schema = record(json!({ "name": {}, "id": {} }));
    assert_untouched(&schema, json!({ "name": "t", "body": "" }));
    assert_untouched(&schema, json!({ "name": "t", "data": { "id": 1 } }));
    let call = json!({ "name": "t", "arguments": { "name": "Ann" } });
    assert_eq!(mended(&schema, "mcp", &call).0, json!({ "name": "Ann" }));
}

#[test]
fn a_mark_between_digits_makes_another_name() {
    let schema = record(json!({ "v1_10": { "type": "boolean" } }));
    assert_untouched(&schema, json!({ "v11_0": true }));
    assert_eq!(mended(&schema, "mcp", &json!({ "V1-10": true })).0, json!({ "v1_10": true }));
}
