//! Calls that are costly to judge get their answer within caps on memory, time and wasmtime's stack.

use std::time::Duration;

use serde_json::{Value, json};
use toolshape_host::api::types::{Options, Target};
use toolshape_host::{Caps, default_options};

use crate::to_json::parse;
use crate::{RUNTIME, nest, tool};

/// A call that needs more traps, which fails its test. The time leaves room for a busy machine.
const CAPS: Caps = Caps { memory: 64 << 20, time: Duration::from_secs(60) };

fn call(caps: Caps, schema: &Value, x: &str) -> Value {
    let options = Options { targets: vec![Target::BuiltIn("mcp".into())], ..default_options() };
    let mut instance = RUNTIME.instantiate(caps).unwrap();
    let (exports, store) = instance.enter();
    let (input, arguments) = (tool(&schema.to_string()), format!(r#"{{"x":{x}}}"#));
    let tools = exports.toolshape_core_tools();
    parse(&tools.call_call_json(store, &input, &options, "t", &arguments).unwrap().unwrap())
}

fn taking(x: Value) -> Value {
    json!({"type": "object", "properties": {"x": x}})
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

#[test]
fn many_strings_against_a_backtracking_pattern() {
    let schema = taking(list(json!({"not": {"pattern": r"^(a|aa)+\1b"}})));
    let answer = call(CAPS, &schema, &json!(vec!["a".repeat(18); 5000]).to_string());
    assert_eq!(answer["errors"][0]["keyword"], "patternLimit");
}

#[test]
fn many_repairs_under_a_long_key() {
    let key = "k".repeat(20_000);
    let map = json!({"type": "object", "additionalProperties": list(json!({"type": "string"}))});
    let answer = call(CAPS, &taking(map), &json!({&key: vec![1; 20_000]}).to_string());
    assert_eq!(answer["arguments"]["x"], json!({&key: vec!["1"; 20_000]}));
}

#[test]
fn the_case_of_many_enum_members() {
    let members = |prefix: &str| (0..8000).map(|it| format!("{prefix}-{it}")).collect::<Value>();
    let schema = taking(list(json!({"enum": members("a")})));
    assert_eq!(call(CAPS, &schema, &members("A").to_string())["arguments"]["x"], members("a"));
}

#[test]
fn errors_under_a_wide_intersection() {
    let part = |it| json!({"properties": {format!("p{it}"): {"type": "integer"}}});
    let schema = taking(json!({"allOf": (0..10_000).map(part).collect::<Value>()}));
    let x: Value = (0..10_000).map(|it| (format!("p{it}"), true)).collect();
    let answer = call(Caps { memory: 256 << 20, ..CAPS }, &schema, &x.to_string());
    assert_eq!(answer["errors"][0]["pointer"], "/x/p9999");
}

#[test]
fn a_deep_value_under_a_long_chain_of_references() {
    let reference = |place: usize| json!({"$ref": format!("#/$defs/d{place}")});
    let chain = |link: fn(Value) -> Value| {
        let mut schema = taking(reference(0));
        schema["$defs"] = (0..80).map(|it| (format!("d{it}"), link(reference(it + 1)))).collect();
        schema["$defs"]["d80"] = json!({"type": ["array", "integer"], "items": reference(0)});
        schema
    };
    let nested = |levels| nest("[", "1", "]", levels);
    assert_eq!(call(CAPS, &chain(|next| next), &nested(120))["ok"], true);

    let constrained = chain(|next| json!({"$ref": next["$ref"], "maxItems": 1}));
    assert_eq!(call(CAPS, &constrained, &nested(11))["ok"], true);
    assert_eq!(call(CAPS, &constrained, &nested(127))["errors"][0]["keyword"], "limit");
}
