//! What a pattern means, what is left to the server, and what matching may cost.

use serde_json::{Value, json};
use toolshape::CallOptions;

use super::checking::check;
use super::fitted::target_names;
use super::{Fitted, fit, taking};

/// Too large to compile.
const HUGE: &str = "^(?:ab|c){200000}d";

fn tool(schema: &Value) -> Fitted {
    fit(&taking(schema.clone()), json!({ "target": "mcp", "repair": false }))
}

/// Whether the call passes by JSON Schema's meaning, and whether it is forwarded to a server.
fn verdicts(schema: &Value, value: &Value) -> (bool, bool) {
    let (fitted, arguments) = (tool(schema), json!({ "x": value }).to_string());
    let mut options = CallOptions::default();
    options.server_decides_patterns = true;
    let forwarded = fitted.toolset.call_with("t", &arguments, &options);
    (fitted.toolset.call("t", &arguments).is_ok(), forwarded.is_ok())
}

/// Schemas that take the value exactly if `pattern` matches `text`.
fn uses(pattern: &str, text: &str) -> Vec<(Value, Value)> {
    let (matching, key) = (json!({ "pattern": pattern }), json!({ text: 1 }));
    vec![
        (matching.clone(), json!(text)),
        (json!({ "if": matching, "else": false }), json!(text)),
        (json!({ "propertyNames": matching }), key.clone()),
        (
            json!({ "patternProperties": { pattern: {} }, "additionalProperties": false }),
            key.clone(),
        ),
        (
            json!({ "allOf": [{ "patternProperties": { pattern: {} } }], "unevaluatedProperties": false }),
            key,
        ),
    ]
}

/// Schemas that take the value exactly if `pattern` does not match `text`.
fn negated_uses(pattern: &str, text: &str) -> Vec<(Value, Value)> {
    let matching = json!({ "pattern": pattern });
    vec![
        (json!({ "not": matching }), json!(text)),
        (
            json!({ "not": { "$ref": "#/properties/x/$defs/p" }, "$defs": { "p": matching } }),
            json!(text),
        ),
        (
            json!({ "if": matching, "then": { "maxLength": 0 }, "else": { "minLength": 1 } }),
            json!(text),
        ),
        (json!({ "oneOf": [matching, { "minLength": 1 }] }), json!(text)),
        (json!({ "contains": matching, "minContains": 0, "maxContains": 0 }), json!([text])),
        (json!({ "patternProperties": { pattern: { "type": "string" } } }), json!({ text: 1 })),
    ]
}

#[track_caller]
fn assert_everywhere(pattern: &str, text: &str, matches: bool, dialects_differ: bool) {
    for (uses, is_valid) in
        [(uses(pattern, text), matches), (negated_uses(pattern, text), !matches)]
    {
        for (schema, value) in uses {
            let expected = (is_valid, is_valid || dialects_differ);
            assert_eq!(verdicts(&schema, &value), expected, "{schema} {value}");
        }
    }
}

#[test]
fn a_match_on_which_dialects_differ_is_left_to_the_server() {
    for (pattern, text, in_ecma) in [
        (r"^\w+$", "José", false),
        (r"^[^\W\d]+$", "José", false),
        (r"^\W$", "é", true),
        (r"^\d+$", "١٢", false),
        (r"^\s$", "\u{feff}", true),
        (r"^\s$", "\u{85}", false),
        (r"^\S+$", "a\u{a0}b", false),
        ("^a.b$", "a\rb", false),
        ("^[a-z]+$", "abc\n", false),
        ("^.{2}$", "😀", false),
        ("^[a&&b][+--]$", "&,", true),
        (r"\bcat\b", "écat", true),
        (r"^é\b", "é", false),
        (r"^(?!\w).", "é", true),
    ] {
        assert_everywhere(pattern, text, in_ecma, true);
    }
}

#[test]
fn a_match_on_which_dialects_agree_is_enforced() {
    for (pattern, text, matches) in [
        (r"^\w+$", "a b", false),
        (r"^\w+$", "José María", false),
        ("^[a-z]+$", "José", false),
        ("^[a-z]+$", "a\nb", false),
        (r"^[\s\S]+$", "é\n", true),
        (r"\bcat\b", "concat\n", false),
        (r"^\p{L}[\p{L}\p{N} ]{0,20}$", "Zoë 2", true),
        (r"^(?=.*\d)(?!-).{3,}(?<!-)$", "ab1", true),
        (r"^(?=.*\d)(?!-).{3,}(?<!-)$", "a1-", false),
        (r"^(?:(a)|b)\1c$", "bc", true),
        (r"^[[a&b]\cJ?[+-.]$", "[,", true),
        ("^[[:alpha:]]+$", "abc", true),
    ] {
        assert_everywhere(pattern, text, matches, false);
    }
}

#[test]
fn other_faults_are_still_refused_beside_a_match_that_is_left_open() {
    let word = json!({ "pattern": r"^\w+$" });
    let schema = json!({ "properties": {
        "a": word, "b": { "not": word }, "c": { "not": { "pattern": r"^\d$" } },
        "d": { "not": { "pattern": "^x" } }, "n": { "type": "integer" },
    } });
    assert_eq!(verdicts(&schema, &json!({ "a": "é", "b": "é", "c": "١" })), (false, true));
    assert_eq!(verdicts(&schema, &json!({ "a": "é", "b": "é", "n": 0.5 })), (false, false));
    assert_eq!(verdicts(&schema, &json!({ "a": "é", "b": "é", "d": "x" })), (false, false));
}

#[test]
fn a_pattern_that_cannot_be_compiled_is_reported_and_refuses_nothing() {
    for pattern in [HUGE, r"^\p{NoSuchProperty}$", r"^\h$", "^[a-z&&[^b]]$"] {
        for (schema, value) in uses(pattern, "a").into_iter().chain(negated_uses(pattern, "a")) {
            assert!(tool(&schema).codes().contains(&"pattern-unchecked"), "{schema}");
            assert_eq!(verdicts(&schema, &value), (true, true), "{schema}");
        }
    }
    let schema = json!({ "not": { "pattern": HUGE }, "maxLength": 1 });
    assert_eq!(verdicts(&schema, &json!("ab")), (false, false));
}

#[test]
fn a_match_that_runs_out_of_steps_refuses_the_call_wherever_it_stands() {
    let (pattern, text) = (r"^(a|aa)+\1b", "a".repeat(2000));
    for (schema, value) in uses(pattern, &text).into_iter().chain(negated_uses(pattern, &text)) {
        let refusal = tool(&schema).call(&json!({ "x": value })).unwrap_err();
        assert_eq!(refusal.errors[0].keyword, "patternLimit", "{schema}: {refusal}");
    }
}

#[test]
fn many_matches_share_one_budget() {
    let fitted = tool(&json!({ "items": { "not": { "pattern": r"^(a|aa)+\1b" } } }));
    let call = |count| fitted.call(&json!({ "x": vec!["a".repeat(18); count] }));
    assert!(call(5).is_ok());
    let refusal = call(5000).unwrap_err();
    assert_eq!(refusal.errors[0].keyword, "patternLimit", "{refusal}");
}

#[test]
fn a_pattern_that_reads_ahead_from_every_place_takes_ten_thousand_bytes() {
    let text = "b".repeat(9998) + "ax";
    assert!(tool(&json!({ "pattern": "(?=.*x)a" })).call(&json!({ "x": text })).is_ok());
}

#[test]
fn linear_patterns_take_long_and_many_strings() {
    for (pattern, value) in [
        (r"^(?=.*\d)(?!-).{8,}$", json!(vec!["password1"; 20_000])),
        (r"^(?=.*\d)(a|aa)+1$", json!(["a".repeat(200_000) + "1"])),
        (r"^[\s\S]{0,1000000}$", json!(["é".repeat(200_000)])),
        (r"^[\p{L} ]{0,2000}\p{L}$", json!(["é".repeat(2000)])),
    ] {
        let schema = json!({ "items": { "pattern": pattern } });
        assert!(!tool(&schema).codes().contains(&"pattern-unchecked"), "{pattern}");
        assert_eq!(verdicts(&schema, &value), (true, true), "{pattern}");
    }
}

#[test]
fn an_automaton_that_makes_a_state_for_every_character_runs_out_of_steps() {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..1_000_000).map(|_| if random.bool() { 'a' } else { 'b' }).collect();
    let fitted = tool(&json!({ "not": { "pattern": "a[ab]{200}c" } }));
    let refusal = fitted.call(&json!({ "x": text })).unwrap_err();
    assert_eq!(refusal.errors[0].keyword, "patternLimit", "{refusal}");
}

#[test]
fn a_large_pattern_for_keys_is_enforced() {
    let schema = json!({ "patternProperties": { r"^\p{L}[\p{L} ]{0,9}$": {} }, "additionalProperties": false });
    assert_eq!(verdicts(&schema, &json!({ "Zoë": 1 })), (true, true));
    assert_eq!(verdicts(&schema, &json!({ "Zoë2": 1 })), (false, false));
}

#[test]
fn nested_unions_over_shared_references_end() {
    let next = |level: usize| json!({ "$ref": format!("#/$defs/d{}", level + 1) });
    let level = |level| (format!("d{level}"), json!({ "anyOf": [next(level), next(level)] }));
    let mut definitions: serde_json::Map<_, _> = (0..12).map(level).collect();
    let item = json!({ "$ref": "#/$defs/d0", "unevaluatedProperties": false });
    definitions.insert("d12".into(), json!({ "type": "object", "properties": { "a": item } }));
    let mut schema = taking(item);
    schema["$defs"] = definitions.into();
    let fitted = fit(&schema, json!({ "target": "mcp", "repair": false }));
    assert!(fitted.call(&json!({ "x": {} })).is_ok());
    let nested = (0..8).fold(json!(1), |inner, _| json!({ "a": inner }));
    assert!(fitted.call(&json!({ "x": nested })).is_err());
}

#[test]
fn every_vendor_target_advertises_the_portable_spelling_or_none() {
    for target in target_names().into_iter().filter(|name| name != "mcp") {
        for (source, spelling, matching, other) in [
            (r"^[a-z[\]]+$", Some(r"^[\[\]a-z]+$"), "a[b]", "A"),
            (r"^(?P<year>\d{4})\-$", Some("^([0-9]{4})-$"), "2026-", "٢٠٢٦-"),
            ("^(?!-)[a-z-]+$", None, "a-", "-a"),
            (r"^\p{L}+$", None, "Zoë", "2"),
        ] {
            let fitted = fit(&taking(json!({ "type": "string", "pattern": source })), &*target);
            let has_patterns =
                !["gemini-json", "vertex", "moonshot", "codex", "ollama"].contains(&&*target);
            let advertised = &fitted.schema()["properties"]["x"]["pattern"];
            assert_eq!(advertised.as_str(), spelling.filter(|_| has_patterns), "{target}");
            let code =
                if advertised.is_null() { "constraint-enforced" } else { "pattern-respelled" };
            assert!(fitted.codes().contains(&code), "{target} {source}");
            assert!(fitted.call(&json!({ "x": matching })).is_ok(), "{target} {source}");
            assert!(fitted.call(&json!({ "x": other })).is_err(), "{target} {source}");
        }
    }
}

#[test]
fn patterns_for_keys_are_respelled_unless_two_become_one() {
    let (small, whole) = (json!({ "maximum": 5 }), json!({ "type": "integer" }));
    let advertised =
        |fitted: &Fitted| fitted.schema()["properties"]["x"]["patternProperties"].clone();
    let tool = |schema: &Value| fit(&taking(schema.clone()), "anthropic");
    let one = tool(&json!({ "patternProperties": { r"\d": small } }));
    assert_eq!(advertised(&one), json!({ "[0-9]": small }));
    let two = tool(&json!({ "patternProperties": { r"\d": small, "[0-9]": whole } }));
    assert_eq!(advertised(&two), Value::Null);
    for (value, is_valid) in [(1.0, true), (6.0, false), (0.5, false)] {
        assert_eq!(two.call(&json!({ "x": { "1": value } })).is_ok(), is_valid, "{value}");
    }
}

#[test]
fn check_tells_a_pattern_that_is_refused_from_one_that_is_read_otherwise() {
    let found = |pattern: &str| {
        let schema = taking(json!({ "type": "string", "pattern": pattern }));
        let found = check(json!({ "name": "t", "inputSchema": schema }), "portable");
        found.join("; ").replace(" /inputSchema/properties/x/pattern", "")
    };
    assert_eq!(found("^[0-9]+$"), "");
    assert_eq!(found(r"^\d+$"), "Warning portable-patterns");
    assert_eq!(found(r"^[a[\]]$"), "Error patterns-without; Warning portable-patterns");
    assert!(found("(").starts_with("Error schema-mended"));
}

#[test]
fn a_pattern_in_no_known_syntax_keeps_its_tool_and_is_not_advertised() {
    for pattern in ["(", "*.txt", r"^\Qa.b\E$"] {
        for (schema, value) in uses(pattern, "a").into_iter().chain(negated_uses(pattern, "a")) {
            assert!(tool(&schema).codes().contains(&"schema-mended"), "{schema}");
            assert_eq!(verdicts(&schema, &value), (true, true), "{schema}");
        }
        let fitted = fit(&taking(json!({ "pattern": pattern })), "mcp");
        assert_eq!(fitted.schema()["properties"]["x"].get("pattern"), None);
    }
    let fitted = fit(&taking(json!({ "pattern": r"\d" })), "mcp");
    assert_eq!(fitted.schema()["properties"]["x"]["pattern"], r"\d");
}

#[test]
fn a_pattern_that_is_left_to_the_server_is_not_said_to_be_enforced() {
    for (pattern, is_enforced) in [(r"^\p{Harbour}$", false), ("(", false), ("^(?!-)", true)] {
        let fitted = fit(&taking(json!({ "type": "string", "pattern": pattern })), "portable");
        assert_eq!(fitted.codes().contains(&"constraint-enforced"), is_enforced, "{pattern}");
    }
}
