//! Input past each default limit gets an answer that names it, within caps on memory and time.

use std::time::Duration;

use serde_json::{Value, json};
use toolshape_host::api::types::{CallOutcome, Error, Finding, Grade, Options, Target};
use toolshape_host::{Caps, Instance, default_options};

use crate::to_json::parse;
use crate::{RUNTIME, from_json, nest, tool};

/// A call that needs more traps, which fails its test. The time leaves room for a busy machine.
const CAPS: Caps = Caps { memory: 192 << 20, time: Duration::from_secs(20) };

const INPUT_BYTES: usize = 32 << 20;
const ARGUMENT_BYTES: usize = 8 << 20;
const SCHEMA_NODES: usize = 100_000;
const FAR_TOO_DEEP: usize = 100_000;

fn capped() -> Instance {
    RUNTIME.instantiate(CAPS).unwrap()
}

fn strict() -> Options {
    Options { targets: vec![Target::BuiltIn("openai-strict".into())], ..default_options() }
}

/// The advertised tools, or why there are none.
fn fit(input: &str) -> Result<String, String> {
    let mut instance = capped();
    let (exports, store) = instance.enter();
    let fitted = exports.toolshape_core_tools().call_fit(store, &input.into(), &strict());
    let fitted = fitted.unwrap().map_err(|error| error.message)?;
    let is_error = |finding: &Finding| finding.grade == Grade::Error;
    fitted.findings.into_iter().find(is_error).map_or(Ok(fitted.tools), |it| Err(it.message))
}

/// What the model is told of a call, which must be refused.
fn refusal(schema: &Value, arguments: &str) -> String {
    let (input, mut instance) = (tool(&schema.to_string()), capped());
    let (exports, store) = instance.enter();
    let tools = exports.toolshape_core_tools();
    match tools.call_call(store, &input, &strict(), "t", &arguments.into()).unwrap().unwrap() {
        CallOutcome::Refused(refusal) => refusal.result,
        CallOutcome::Accepted(_) => panic!("it was accepted"),
    }
}

fn graphql(schema: &str, operations: &str) -> String {
    let options = json!({"schema": schema, "operations": operations, "outputSchemas": true});
    let mut instance = capped();
    let (exports, store) = instance.enter();
    let api = exports.toolshape_core_graphql();
    why_no_tools(api.call_from_graphql(store, &from_json::graphql(&options)).unwrap())
}

fn protobuf(definitions: &str) -> String {
    let file =
        format!(r#"syntax = "proto3"; service S {{ rpc Do(M) returns (M); }} {definitions}"#);
    let options = from_json::protobuf(&json!({"files": {"a.proto": file}}));
    let mut instance = capped();
    let (exports, store) = instance.enter();
    why_no_tools(exports.toolshape_core_protobuf().call_from_protobuf(store, &options).unwrap())
}

fn why_no_tools(catalog: Result<String, Error>) -> String {
    let findings = |catalog: Value| {
        assert_eq!(catalog["tools"], json!([]));
        catalog["findings"].to_string()
    };
    catalog.map_or_else(|error| error.message, |catalog| findings(parse(&catalog)))
}

fn taking(value: Value) -> Value {
    json!({"type": "object", "properties": {"a": value}, "required": ["a"]})
}

/// A schema of `length` definitions, each made by `link` from a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> String {
    let reference = |place: usize| json!({"$ref": format!("#/$defs/d{place}")});
    let mut schema = taking(reference(0));
    schema["$defs"] = (0..length).map(|it| (format!("d{it}"), link(reference(it + 1)))).collect();
    schema["$defs"][format!("d{length}")] = json!({"type": "integer"});
    schema.to_string()
}

#[track_caller]
fn assert_names(limit: &str, answer: &str) {
    assert!(answer.contains(&format!("limit `{limit}`")), "{answer:.400}");
}

#[test]
fn too_many_bytes() {
    let padding = " ".repeat(INPUT_BYTES);
    assert_names("inputBytes", &fit(&format!("[{padding}]")).unwrap_err());
    assert_names("inputBytes", &graphql("type Query { a: ID }", &padding));
    assert_names("inputBytes", &protobuf(&padding));
    let arguments = format!(r#"{{"a":[{}1]}}"#, "1,".repeat(ARGUMENT_BYTES / 2));
    assert_names("argumentBytes", &refusal(&taking(json!({"type": "array"})), &arguments));
}

#[test]
fn too_deep_json() {
    let schema = nest(r#"{"not":"#, "{}", "}", FAR_TOO_DEEP);
    assert_names("depth", &fit(&tool(&schema)).unwrap_err());
    assert_names("depth", &fit(&tool(&chain(5000, |next| next))).unwrap_err());

    let (any, lists) = (taking(json!({})), nest("[", "1", "]", FAR_TOO_DEEP));
    assert_names("depth", &refusal(&any, &format!(r#"{{"a":{lists}}}"#)));
    // This target takes any value as JSON text in a string.
    let in_string = refusal(&any, &json!({"a": lists}).to_string());
    assert!(in_string.contains("deep"), "{in_string}");
}

#[test]
fn too_deep_graphql_and_protobuf() {
    let operation = format!("query Q {}", nest("{ q ", "{ a }", "}", FAR_TOO_DEEP));
    assert_names("depth", &graphql("type Query { q: Query, a: ID }", &operation));
    let schema = format!("type Query {{ a: {} }}", nest("[", "ID", "]", FAR_TOO_DEEP));
    assert_names("depth", &graphql(&schema, "query Q { a }"));
    // This one is fixed, so the message gives its value and no option.
    let said = protobuf(&nest("message M { ", "", "}", FAR_TOO_DEEP));
    assert!(said.contains("nests more than 40 levels"), "{said}");
}

#[test]
fn too_many_subschemas() {
    let properties: Value = (0..=SCHEMA_NODES).map(|it| (format!("p{it}"), json!({}))).collect();
    let schema = json!({"type": "object", "properties": properties});
    assert_names("schemaNodes", &fit(&tool(&schema.to_string())).unwrap_err());
}

#[test]
fn fragments_that_double_at_each_step() {
    let fragment = |place: usize| {
        let next = place + 1;
        format!("fragment F{place} on Query {{ x: q {{ ...F{next} }} y: q {{ ...F{next} }} }}")
    };
    let fragments: String = (0..50).map(fragment).collect();
    let operation = format!("query Q {{ ...F0 }} {fragments} fragment F50 on Query {{ a }}");
    assert_names("schemaNodes", &graphql("type Query { q: Query, a: ID }", &operation));
}

#[test]
fn references_that_double_at_each_step_stay_small_or_are_refused() {
    let links: [fn(Value) -> Value; 3] = [
        |next| json!({"type": "object", "properties": {"x": next, "y": next}}),
        |next| json!({"anyOf": [next, {"type": "array", "items": next}]}),
        |next| json!({"allOf": [next, next]}),
    ];
    for link in links {
        match fit(&tool(&chain(50, link))) {
            Ok(tools) => assert!(tools.len() < 100_000, "{} bytes", tools.len()),
            Err(cause) => assert_names("schemaNodes", &cause),
        }
    }
}

#[test]
fn a_catastrophic_pattern_refuses_the_call() {
    let arguments = json!({"a": format!("{}!", "a".repeat(10_000))}).to_string();
    for pattern in ["^(a+)+$", r"^(a+)+\1$", "^((?=a)a+)+$"] {
        let said = refusal(&taking(json!({"type": "string", "pattern": pattern})), &arguments);
        assert!(said.contains("$.a: ") && said.contains("pattern"), "{said}");
    }
}
