//! The filter's search mode.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use toolshape::filter::{Bm25, Ranker, ToolIndex, ToolWords};

use super::*;

fn described(name: &str, description: &str) -> Value {
    let mut tool = tool(name);
    tool["description"] = description.into();
    tool
}

fn catalog() -> Value {
    json!([
        described("issues.create", "Opens an issue.\n\nAnyone with pull access can."),
        described("issues.listComments", "Lists the comments on an issue."),
        described("call_tool", "Rings a hardware shop."),
    ])
}

fn searching(target: &str, tools: Value) -> (Filter, Value) {
    let mut filter = filter_for(target).with_search(Bm25);
    let result = list(&mut filter, json!({}), json!({"tools": tools}));
    (filter, result["tools"].clone())
}

#[track_caller]
fn text(outcome: Option<Outcome>) -> String {
    to_client(outcome)["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

fn find(filter: &mut Filter, query: &str) -> Option<Outcome> {
    client(filter, &call(1, "find_tools", json!({"query": query})))
}

fn wrapped(name: &str, arguments: Value) -> String {
    call(1, "call_tool", json!({"name": name, "arguments": arguments}))
}

#[test]
fn the_fixed_tools_are_legal_and_carry_any_call_on_every_target() {
    for profile in toolshape::targets() {
        let (mut filter, fixed) = searching(profile.name(), catalog());
        let names = Vec::from_iter(fixed.as_array().unwrap().iter().map(|it| &it["name"]));
        assert_eq!(names, ["find_tools", "describe_tool", "call_tool"]);
        let mut options = Options::default();
        options.target = profile.name().into();
        assert_eq!(toolshape::check(&fixed.to_string(), &options).unwrap(), []);

        let arguments = json!({"n": 9_007_199_254_740_993_u64, "other": [null]});
        let schema = &fixed[2]["inputSchema"];
        let is_text = schema["properties"]["arguments"].to_string().contains("JSON text");
        let written = if is_text { arguments.to_string().into() } else { arguments.clone() };
        let sent = json!({"name": "issues.create", "arguments": written});
        assert!(jsonschema::is_valid(schema, &sent), "{}", profile.name());
        let delivery = only(Side::Server, client(&mut filter, &call(1, "call_tool", sent)));
        assert!(delivery.repairs.iter().all(|it| it.code == "unsafe-integer"));
        let expected = json!({"name": "issues.create", "arguments": arguments});
        assert_eq!(body(&delivery)["params"], expected, "{}", profile.name());
    }
}

#[test]
fn tools_are_found_by_stems_and_described_as_the_source_has_them() {
    let (mut filter, _) = searching("openai-strict", catalog());
    assert_eq!(
        text(find(&mut filter, "commenting issues")),
        "issues.listComments: Lists the comments on an issue.\nissues.create: Opens an issue."
    );
    let first = call(1, "find_tools", json!({"query": "issue pull", "limit": "1"}));
    assert_eq!(text(client(&mut filter, &first)), "issues.create: Opens an issue.");
    for query in ["weather", "", "\"\n"] {
        assert_eq!(text(find(&mut filter, query)), "None of the 3 tools matches. Try other words.");
    }
    let describe = call(1, "describe_tool", json!({"name": "issues.listComments"}));
    let tool: Value = serde_json::from_str(&text(client(&mut filter, &describe))).unwrap();
    assert_eq!(tool, catalog()[1]);
}

#[test]
fn a_wrapped_call_is_repaired_or_refused_as_ever() {
    let (mut filter, _) = searching("portable", catalog());
    let mended = client(&mut filter, &wrapped("call_tool", r#"{"n": "2"}"#.into()));
    let mended = only(Side::Server, mended);
    assert_eq!(body(&mended)["params"], json!({"name": "call_tool", "arguments": {"n": 2}}));
    assert_eq!(mended.repairs.len(), 2);
    let refused = text(client(&mut filter, &wrapped("issues.create", json!({"n": 0}))));
    assert!(refused.contains("$.n: "), "{refused}");
    let bare = call(1, "call_tool", json!({"name": "issues.create"}));
    assert!(text(client(&mut filter, &bare)).contains("$.n: "));
    let flat = call(1, "call_tool", json!({"name": "issues.create", "n": 1}));
    assert_eq!(to_client(client(&mut filter, &flat))["result"]["isError"], true);
    let direct = call(1, "issues.create", json!({"n": 1}));
    assert_eq!(to_client(client(&mut filter, &direct))["error"]["code"], -32602);
}

#[test]
fn an_unknown_name_is_the_models_mistake_and_is_not_repeated() {
    let (mut filter, _) = searching("portable", catalog());
    let described = client(&mut filter, &call(1, "describe_tool", json!({"name": "secret"})));
    let asked = to_server(client(&mut filter, &wrapped("secret", json!({}))));
    for outcome in [described, answer(&mut filter, &asked, json!({"tools": catalog()}))] {
        let delivery = only(Side::Client, outcome);
        assert_eq!(body(&delivery)["result"]["isError"], true);
        assert!(delivery.message.contains("find_tools"));
        assert!(!format!("{delivery:?}").contains("secret"));
    }
}

struct Counting(Arc<AtomicUsize>);

impl Ranker for Counting {
    fn index(&self, tools: Vec<ToolWords>) -> Result<Box<dyn ToolIndex>, String> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Bm25.index(tools)
    }
}

#[test]
fn every_page_is_searched_and_indexed_once_until_the_list_changes() {
    let indexed = Arc::new(AtomicUsize::new(0));
    let mut filter = filter_for("mcp").with_search(Counting(Arc::clone(&indexed)));
    let first_page = json!({"tools": catalog(), "nextCursor": "2"});
    assert_eq!(list(&mut filter, json!({}), first_page.clone()).get("nextCursor"), None);
    let find_in = |filter: &mut Filter, last: &str| {
        let asked = to_server(find(filter, "deploy"));
        let asked = to_server(answer(filter, &asked, first_page.clone()));
        text(answer(filter, &asked, json!({"tools": [tool(last)]})))
    };
    assert_eq!(find_in(&mut filter, "deploy"), "deploy");
    assert_eq!(text(find(&mut filter.fork(), "deploy")), "deploy");
    filter.invalidate();
    assert_eq!(find_in(&mut filter, "deploy"), "deploy");
    assert_eq!(indexed.load(Ordering::Relaxed), 1);
    filter.server_sent(&notification("notifications/tools/list_changed", json!({})));
    assert_eq!(find_in(&mut filter, "deployApp"), "deployApp");

    filter.invalidate();
    let asked = to_server(find(&mut filter, "deploy"));
    let error = json!({"code": -32001, "message": "not authorised"});
    let refusal = json!({"jsonrpc": "2.0", "id": asked["id"], "error": error}).to_string();
    assert_eq!(to_client(filter.server_sent(&refusal))["error"], error);
}

#[test]
fn the_client_sends_the_headers_of_call_tool_and_the_server_gets_the_tools() {
    let mut deploy = tool("deploy");
    deploy["inputSchema"]["properties"]["note"]["x-mcp-header"] = "Note".into();
    let (mut filter, _) = searching("mcp", json!([deploy]));
    let arguments = json!({"name": "deploy", "arguments": {"n": 1, "note": "eu"}});
    let params =
        json!({"name": "call_tool", "arguments": arguments, "_meta": {VERSION: "2026-07-28"}});
    let pairs = |pairs: &[(&str, &str)]| -> Vec<(String, String)> {
        pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
    };
    let mut send = |name: &str| {
        let headers = pairs(&[("Mcp-Method", "tools/call"), ("Mcp-Name", name)]);
        let mut arrival = Arrival::default();
        arrival.headers = Some(&headers);
        filter.client_sent(&request(1, "tools/call", params.clone()), arrival)
    };
    assert_eq!(only(Side::Client, send("deploy")).status, Some(400));
    assert_eq!(
        only(Side::Server, send("call_tool")).headers,
        pairs(&[("Mcp-Method", "tools/call"), ("Mcp-Name", "deploy"), ("Mcp-Param-Note", "eu")])
    );
}

#[test]
fn each_client_gets_the_fixed_tools_for_its_own_target() {
    let mut filter = filter_for("mcp").with_search(Bm25).target_by_client(true);
    let meta = json!({"_meta": {CLIENT: {"name": "gemini-cli-mcp-client"}}});
    let page = json!({"tools": catalog(), "cacheScope": "public"});
    let (named, unnamed) =
        (list(&mut filter, meta, page.clone()), list(&mut filter, json!({}), page));
    assert_ne!(named["tools"], unnamed["tools"]);
    assert_eq!(named["cacheScope"], "private");
}
