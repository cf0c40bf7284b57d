//! The tools of several servers as one toolset.

use serde_json::{Value, json};
use toolshape::{ErrorKind, Reply, Toolset};

use super::{options, parse, taking};

fn tool(name: &str, kind: &str) -> Value {
    json!({ "name": name, "inputSchema": taking(json!({ "type": kind })) })
}

fn fit(servers: Value, target: &str) -> Toolset {
    toolshape::fit(&json!({ "servers": servers }).to_string(), &options(&json!(target))).unwrap()
}

fn names(toolset: &Toolset) -> Vec<String> {
    let tools = parse(toolset.tools());
    tools.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn tools_of_one_name_both_stay_callable() {
    let servers = json!({
        "mail": [tool("find", "string"), tool("send", "string")],
        "the web": { "tools": [tool("find", "integer")] },
        "text": tool("a.b", "string").to_string(),
    });
    let toolset = fit(servers, "openai");
    assert_eq!(names(&toolset), ["mail_find", "send", "the_web_find", "a_b"]);
    for (advertised, server, name, arguments) in [
        ("mail_find", "mail", "find", r#"{"x":"a"}"#),
        ("send", "mail", "send", r#"{"x":"a"}"#),
        ("the_web_find", "the web", "find", r#"{"x":1}"#),
        ("a_b", "text", "a.b", r#"{"x":"a"}"#),
    ] {
        let call = toolset.call(advertised, arguments).unwrap();
        assert_eq!((call.server.as_deref(), &*call.name), (Some(server), name));
        assert_eq!(toolset.server_of(advertised), Some(server));
        assert_eq!(toolset.express_on(Some(server), name, arguments).unwrap().name, advertised);
    }
    assert!(toolset.call("the_web_find", r#"{"x":"a"}"#).is_err());
    assert_eq!(toolset.express("a.b", "{}").unwrap().name, "a_b");
}

#[test]
fn a_prefixed_name_never_takes_another_tools() {
    let find = tool("find", "string");
    let toolset = fit(json!({ "a": [find], "b": [find], "c": [tool("a_find", "string")] }), "mcp");
    let names = names(&toolset);
    assert_eq!(names[1..], ["b_find", "a_find"]);
    assert_eq!([&names[0], &names[2]].map(|it| toolset.server_of(it)), [Some("a"), Some("c")]);
}

#[test]
fn a_wrong_or_missing_server_is_named_with_the_choices() {
    let find = tool("find", "string");
    let toolset = fit(json!({ "a": [find, tool("send", "string")], "b": [find] }), "mcp");
    for (server, name, expected) in [
        (None, "find", r#"several servers have a tool `find`; give one of ["a", "b"] as `server`"#),
        (Some("c"), "find", r#"unknown server `c`; those with tools are ["a", "b"]"#),
        (Some("b"), "send", r#"unknown tool `send`; the source's tools are ["find"]"#),
    ] {
        let error = toolset.result_on(server, name, Reply::Json("1")).unwrap_err();
        assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::UnknownTool, expected));
    }
    let refusal = |input: &str| toolshape::fit(input, &Default::default()).unwrap_err().to_string();
    assert!(refusal(r#"{"servers":{"a":[],"b":7}}"#).starts_with("server `b`: the input holds no"));
    assert!(refusal(r#"{"servers":[]}"#).starts_with("`servers` must be an object"));
}

#[test]
fn a_requests_budget_counts_every_server() {
    let list = Vec::from_iter((0..12).map(|index| tool(&format!("t{index}"), "string")));
    let toolset = fit(json!({ "a": list, "b": list }), "anthropic-strict");
    let declared = parse(&toolset.declarations(&Default::default()));
    let strict = declared.as_array().unwrap().iter().filter(|it| it["strict"] == true);
    assert_eq!((names(&toolset).len(), strict.count()), (24, 20));
}

#[test]
fn a_finding_says_its_server() {
    let find = tool("find", "string");
    let servers = json!({ "a": [find, find], "b": [find] });
    let repeated = |findings: &[toolshape::Finding]| -> Vec<String> {
        let repeated = findings.iter().filter(|it| it.code == "tool-repeated");
        repeated.map(|it| it.message.split(':').next().unwrap().to_owned()).collect()
    };
    assert_eq!(repeated(fit(servers.clone(), "mcp").findings()), ["server `a`"]);
    let input = json!({ "servers": servers }).to_string();
    let checked = toolshape::check(&input, &options(&json!("mcp"))).unwrap();
    assert_eq!(repeated(&checked), ["server `a`", "server `b`"]);
}

#[cfg(feature = "graphql")]
#[test]
fn each_catalog_keeps_its_own_backend() {
    let catalog = |field: &str| {
        let (schema, operations) =
            (format!("type Query {{ {field}: Int }}"), format!("query Get {{ {field} }}"));
        let source = json!({ "schema": schema, "operations": operations });
        toolshape::graphql::from_graphql(&toolshape::api::parse_options(source).unwrap()).unwrap()
    };
    let plain = json!({ "name": "Get", "inputSchema": { "type": "object" } });
    let toolset = fit(json!({ "a": catalog("tides"), "b": catalog("winds"), "c": plain }), "mcp");
    let query = |name| Some(toolset.call(name, "{}").unwrap().request?.to_json());
    assert!(query("a_Get").unwrap().contains("tides") && query("b_Get").unwrap().contains("winds"));
    assert_eq!(query("c_Get"), None);
}
