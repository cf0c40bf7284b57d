//! The rule `max-levels`, which counts through references but not round a cycle.

use serde_json::{Value, json};

use super::limits::{chain, nested};
use super::promises::{advertised, legal, lossless};
use super::{fit, options, taking};

fn holding(next: Value) -> Value {
    json!({ "type": "object", "properties": { "a": next }, "required": ["a"] })
}

fn to(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// What `check` says of the schema under a limit of four levels.
fn breach(schema: &Value) -> Option<String> {
    let target = json!({ "target": { "version": 1, "rules": [{ "rule": { "max-levels": 4 } }] } });
    let tool = json!({ "name": "t", "inputSchema": schema }).to_string();
    toolshape::check(&tool, &options(&target)).unwrap().pop().map(|finding| finding.message)
}

/// The levels that the model writes, before any JSON text.
fn depth(value: &Value) -> usize {
    match value {
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

#[test]
fn a_chain_of_references_counts_in_full() {
    assert_eq!(breach(&chain(3, holding)), None);
    assert_eq!(breach(&chain(4, holding)).unwrap(), "has 5 levels, and the target takes 4");
    assert_eq!(breach(&chain(5000, holding)).unwrap(), "has 5001 levels, and the target takes 4");
}

#[test]
fn a_cycle_adds_nothing_but_what_leads_into_and_out_of_it_counts() {
    let with_end = |end: Value| {
        let mut schema = taking(holding(to("A")));
        let last = json!({ "type": "object", "properties": { "back": to("A"), "on": to("End") } });
        schema["$defs"] =
            json!({ "A": holding(to("B")), "B": holding(to("C")), "C": last, "End": end });
        schema
    };
    assert_eq!(breach(&with_end(holding(json!({})))), None);
    let deeper = with_end(holding(holding(json!({}))));
    assert_eq!(breach(&deeper).unwrap(), "has 5 levels, and the target takes 4");
}

#[test]
fn a_long_chain_is_spelled_out_to_the_limit_and_no_further() {
    let map = |next| json!({ "type": "object", "additionalProperties": next });
    let value = json!({ "x": nested(40, |inner| json!({ "a": inner }), json!("end")) });
    for (schema, target, levels) in [
        (chain(40, holding), "openai-strict", 10),
        (chain(40, holding), "moonshot", 5),
        (chain(40, map), "openai-strict", 9),
    ] {
        let fitted = fit(&schema, target);
        legal(&fitted, &json!(target)).unwrap();
        lossless(&fitted, &advertised(&fitted), &value).unwrap();
        assert_eq!(depth(&fitted.express(&value)), levels, "{target}");
    }
}

#[test]
fn levels_that_re_encoding_adds_are_counted() {
    // Seven levels in the source, and thirteen as lists of entries.
    let schema = chain(6, |next| json!({ "type": "object", "additionalProperties": next }));
    let value = json!({ "x": nested(6, |inner| json!({ "a": inner }), json!("end")) });
    let fitted = fit(&schema, "openai-strict");
    lossless(&fitted, &advertised(&fitted), &value).unwrap();
    assert_eq!(depth(&fitted.express(&value)), 9);
}

#[test]
fn a_definition_is_cut_only_where_it_lies_too_deep() {
    let mut schema = chain(12, holding);
    schema["properties"]["near"] = to("9");
    let fitted = fit(&schema, "openai-strict");
    legal(&fitted, &json!("openai-strict")).unwrap();
    let near = nested(3, |inner| json!({ "a": inner }), json!("end"));
    assert_eq!(fitted.express(&json!({ "near": near }))["near"], near);
    assert_eq!(fitted.schema()["properties"]["near"]["anyOf"][0], to("9"));
}
