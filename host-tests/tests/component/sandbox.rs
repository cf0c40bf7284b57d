//! What a host can count on: no imports, no trap on bad input, and caps that hold.

use std::time::Duration;

use serde_json::{Value, json};
use toolshape_host::api::types::{CallOutcome, Error, ErrorKind, Grade, Options, Target};
use toolshape_host::{Caps, Instance, default_options};
use wasmtime::Trap;

use crate::{RUNTIME, from_json, instance, nest, to_json, tool};

/// The most that `limits.depth` can be.
const DEEPEST: usize = 256;

fn deepest_options(target: &str) -> Options {
    let limits = vec![("depth".into(), DEEPEST as u32)];
    Options { targets: vec![Target::BuiltIn(target.into())], limits, ..default_options() }
}

fn fit(instance: &mut Instance, input: &str) -> wasmtime::Result<Result<String, Error>> {
    let (exports, store) = instance.enter();
    let fitted =
        exports.toolshape_core_tools().call_fit(store, &input.into(), &default_options())?;
    Ok(fitted.map(|fitted| fitted.tools))
}

#[test]
fn input_at_the_nesting_limit_fits_in_the_default_stack() {
    let object = r#"{"type":"object","required":["a"],"properties":{"a":"#;
    let in_object = |schema: &str| format!("{object}{schema}}}}}");
    let recursive =
        r##"{"type":"object","properties":{"a":{"anyOf":[{"$ref":"#"},{"type":"integer"}]}}}"##;
    let (room, integer) = (DEEPEST - 4, r#"{"type":"integer"}"#);
    let objects = |levels| nest(r#"{"a":"#, "1", "}", levels);
    let lists = |levels| format!(r#"{{"a":{}}}"#, nest("[", "1", "]", levels));
    let cases = [
        (nest(object, integer, "}}", room / 2), objects(room / 2)),
        (in_object(&nest(r#"{"type":"array","items":"#, integer, "}", room)), lists(room)),
        (in_object(&nest(r#"{"anyOf":[{"type":"null"},"#, integer, "]}", room / 2)), objects(1)),
        (in_object(&nest(r#"{"not":"#, integer, "}", room)), objects(1)),
        (recursive.to_owned(), objects(room)),
        (in_object("{}"), lists(room)),
    ];
    let mut instance = instance();
    for target in ["mcp", "portable", "openai-strict", "gemini"] {
        for (schema, arguments) in &cases {
            let (input, options) = (tool(schema), deepest_options(target));
            let place = format!("{target}: {schema:.90}");
            let (exports, store) = instance.enter();
            let tools = exports.toolshape_core_tools();
            tools.call_check(&mut *store, &input, &options).expect(&place).unwrap();
            let api = exports.toolshape_core_toolsets().toolset();
            let toolset = api.call_fit(&mut *store, &input, &options).expect(&place).unwrap();
            let findings = api.call_findings(&mut *store, toolset).unwrap();
            assert!(findings.iter().all(|it| it.grade != Grade::Error), "{place} {findings:?}");
            let sent =
                api.call_express(&mut *store, toolset, "t", arguments).expect(&place).unwrap();
            match api.call_call(&mut *store, toolset, "t", &sent.arguments).expect(&place) {
                CallOutcome::Accepted(call) => assert_eq!(call.arguments, *arguments, "{place}"),
                CallOutcome::Refused(refusal) => panic!("{place} {refusal:?}"),
            }
            // Explaining and repairing a fault at the bottom recurse too.
            for fault in ["[true]", "1.5"] {
                let wrong = sent.arguments.replace('1', fault);
                api.call_call(&mut *store, toolset, "t", &wrong).expect(&place);
            }
            toolset.resource_drop(store).unwrap();
        }
    }
}

#[test]
fn nesting_of_any_depth_is_an_error_and_never_a_trap() {
    let mut instance = instance();
    for depth in [30, 60, 120, 250, 500, 100_000] {
        let lists = nest("[", "1", "]", depth);
        let (exports, store) = instance.enter();
        let (input, options) = (tool(r#"{"type":"object"}"#), deepest_options("openai-strict"));
        let tools = exports.toolshape_core_tools();
        let call = tools.call_call(&mut *store, &input, &options, "t", &lists).unwrap().unwrap();
        assert!(matches!(call, CallOutcome::Refused(_)));
        for options in [
            Options { more: Some(lists.clone()), ..default_options() },
            Options { targets: vec![Target::Profile(lists.clone())], ..default_options() },
        ] {
            tools.call_fit(&mut *store, &input, &options).unwrap().unwrap_err();
        }

        let limits = json!({"depth": DEEPEST});
        let operation = format!("query Q {}", nest("{ next ", "{ id }", "}", depth));
        let schema = "type Query { next: Query, id: ID }";
        let options = json!({"schema": schema, "operations": operation, "outputSchemas": true, "limits": limits});
        let graphql = exports.toolshape_core_graphql();
        let from_graphql = graphql.call_from_graphql(&mut *store, &from_json::graphql(&options));
        let messages = nest("message M { ", "", "}", depth);
        let file =
            format!(r#"syntax = "proto3"; service S {{ rpc Do(M) returns (M); }} {messages}"#);
        let options = from_json::protobuf(&json!({"files": {"a.proto": file}, "limits": limits}));
        let from_protobuf = exports.toolshape_core_protobuf().call_from_protobuf(store, &options);
        for catalog in [from_graphql.unwrap(), from_protobuf.unwrap()] {
            let has_tools = catalog.is_ok_and(|it| !it.contains(r#""tools":[]"#));
            assert!(if depth == 30 { has_tools } else { depth < 500 || !has_tools }, "{depth}");
        }
    }
    fit(&mut instance, "[]").unwrap().unwrap();
}

#[test]
fn what_only_wit_can_get_wrong_is_an_error() {
    let mut instance = instance();
    let (exports, store) = instance.enter();
    let more = |more: &str| Options { more: Some(more.into()), ..default_options() };
    for (options, words) in [
        (more("{"), "option `more`"),
        (more("[]"), "option `more`"),
        (Options { repair: Some(true), ..more(r#"{"repair":false}"#) }, "`repair` is given twice"),
        (Options { targets: vec![Target::Profile("{".into())], ..default_options() }, "line 1"),
        (Options { limits: vec![("deep".into(), 1)], ..default_options() }, "`depth`"),
    ] {
        let fitted = exports.toolshape_core_tools().call_fit(&mut *store, &"[]".into(), &options);
        let error = fitted.unwrap().unwrap_err();
        assert!(matches!(error.kind, ErrorKind::InvalidOption), "{error:?}");
        assert!(error.message.contains(words), "{error:?}");
    }
}

#[test]
fn dropped_toolsets_give_their_memory_back() {
    let input = tool(&json!({"type": "object", "description": "x".repeat(1 << 20)}).to_string());
    let mut instance = RUNTIME.instantiate(Caps { memory: 48 << 20, ..Caps::default() }).unwrap();
    for _ in 0..100 {
        let (exports, store) = instance.enter();
        let api = exports.toolshape_core_toolsets().toolset();
        let toolset = api.call_fit(&mut *store, &input, &default_options()).unwrap().unwrap();
        api.call_tools(&mut *store, toolset).unwrap();
        toolset.resource_drop(store).unwrap();
    }
}

#[test]
fn a_call_past_a_cap_traps_and_the_next_instance_works() {
    let one = |n| json!({"name": format!("t{n}"), "inputSchema": {"type": "object", "title": "x".repeat(99)}});
    let many = (0..100_000).map(one).collect::<Value>().to_string();

    let mut hurried = RUNTIME.instantiate(Caps { time: Duration::ZERO, ..Caps::default() });
    // Even starting up may take longer than no time at all.
    let trap = hurried.as_mut().map_or_else(
        |error| error.downcast_ref().copied(),
        |instance| fit(instance, &many).unwrap_err().downcast_ref().copied(),
    );
    assert_eq!(trap, Some(Trap::Interrupt));

    let mut cramped = RUNTIME.instantiate(Caps { memory: 16 << 20, ..Caps::default() }).unwrap();
    let trap = fit(&mut cramped, &many).unwrap_err();
    assert!(format!("{trap:#}").contains("growing memory"), "{trap:#}");

    assert_eq!(to_json::parse(&fit(&mut instance(), "[]").unwrap().unwrap()), json!([]));
}
