//! The message filter, driven as a host would drive it.

#[cfg(feature = "search")]
mod search;

use serde_json::{Value, json};
use toolshape::Options;
use toolshape::filter::{Arrival, Delivery, Filter, Outcome, ServerValidator, Side};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CLIENT: &str = "io.modelcontextprotocol/clientInfo";

fn filter_for(target: &str) -> Filter {
    let mut options = Options::default();
    options.target = target.into();
    Filter::new(&options).unwrap()
}

fn tool(name: &str) -> Value {
    let properties = json!({"n": {"type": "integer", "minimum": 1}, "note": {"type": "string"}});
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": ["n"]}})
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params}).to_string()
}

fn call(id: i32, name: &str, arguments: Value) -> String {
    request(id, "tools/call", json!({"name": name, "arguments": arguments}))
}

fn notification(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()
}

fn response(id: impl Into<Value>, result: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result}).to_string()
}

fn client(filter: &mut Filter, message: &str) -> Option<Outcome> {
    filter.client_sent(message, Arrival::default())
}

fn body(delivery: &Delivery) -> Value {
    serde_json::from_str(&delivery.message).unwrap()
}

/// The one delivery of `outcome`, which must go to `side`.
#[track_caller]
fn only(side: Side, outcome: Option<Outcome>) -> Delivery {
    let [delivery] = <[_; 1]>::try_from(outcome.unwrap().deliveries).unwrap();
    assert_eq!(delivery.to, side, "{}", delivery.message);
    delivery
}

#[track_caller]
fn to_client(outcome: Option<Outcome>) -> Value {
    body(&only(Side::Client, outcome))
}

#[track_caller]
fn to_server(outcome: Option<Outcome>) -> Value {
    body(&only(Side::Server, outcome))
}

#[track_caller]
fn assert_held(outcome: Option<Outcome>) {
    let outcome = outcome.unwrap();
    assert!(outcome.held.is_some() && outcome.deliveries.is_empty(), "{outcome:?}");
}

/// Passes one page through, and returns the result that the client gets.
#[track_caller]
fn list(filter: &mut Filter, params: Value, result: Value) -> Value {
    assert_eq!(client(filter, &request("list", "tools/list", params)), None);
    to_client(filter.server_sent(&response("list", result)))["result"].clone()
}

fn listed(target: &str, tools: Value) -> Filter {
    let mut filter = filter_for(target);
    list(&mut filter, json!({}), json!({"tools": tools}));
    filter
}

/// Answers a request of the filter's own.
#[track_caller]
fn answer(filter: &mut Filter, asked: &Value, result: Value) -> Option<Outcome> {
    assert_eq!(asked["method"], "tools/list");
    filter.server_sent(&response(asked["id"].clone(), result))
}

#[test]
fn other_messages_and_calls_that_need_no_change_pass() {
    let mut filter = listed("mcp", json!([tool("a")]));
    for message in [
        request(1, "ping", json!({})),
        response(1, json!({"tools": []})),
        notification("notifications/progress", json!({"progress": 1})),
        format!("[{}]", request(2, "ping", json!({}))),
        r#"{"jsonrpc":"2.0","id":3,"result":{"text":"\ud83d","n":1e999}}"#.to_owned(),
    ] {
        assert_eq!(client(&mut filter, &message), None, "{message}");
        assert_eq!(filter.server_sent(&message), None, "{message}");
    }
    assert_eq!(client(&mut filter, &call(4, "a", json!({"n": 1}))), None);
    assert_eq!(filter.server_sent(&response(4, json!({"content": []}))), None);
    assert!(!filter.watches(Side::Server, None));
}

#[test]
fn a_restored_call_keeps_its_digits_and_its_other_members() {
    let mut filter = filter_for("openai-strict");
    let fitted = list(&mut filter, json!({}), json!({"tools": [tool("a.b")], "own": 5}));
    assert_eq!((&fitted["tools"][0]["name"], &fitted["own"]), (&json!("a_b"), &json!(5)));
    let message = |name: &str, rest: &str| {
        format!(
            r#"{{"id":12345678901234567890123,"jsonrpc":"2.0","method":"tools/call","params":{{"arguments":{{"n":9007199254740993{rest}}},"name":"{name}","_meta":{{"x":1.50}}}}}}"#
        )
    };
    let forwarded = only(Side::Server, client(&mut filter, &message("a_b", r#","note":null"#)));
    assert_eq!(forwarded.message, message("a.b", ""));
}

#[test]
fn a_refused_call_is_answered_and_reported() {
    let mut filter = listed("portable", json!([tool("a")]));
    let refused = only(Side::Client, client(&mut filter, &call(7, "a", json!({"n": 0}))));
    assert_eq!(
        (&body(&refused)["id"], &body(&refused)["result"]["isError"]),
        (&json!(7), &json!(true))
    );
    let refusal = refused.refusal.unwrap();
    assert_eq!((refusal.tool.as_str(), refusal.errors[0].keyword.as_str()), ("a", "minimum"));

    let bare = request(8, "tools/call", json!({"name": "a", "_meta": {VERSION: "2026-07-28"}}));
    let result = &to_client(client(&mut filter, &bare))["result"];
    assert_eq!((&result["isError"], &result["resultType"]), (&json!(true), &json!("complete")));
}

#[test]
fn defaults_reach_a_call_that_has_no_arguments() {
    let mut options = Options::default();
    options.apply_defaults = true;
    let mut filter = Filter::new(&options).unwrap();
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer", "default": 3}}});
    list(&mut filter, json!({}), json!({"tools": [{"name": "a", "inputSchema": schema}]}));
    for params in [json!({"name": "a"}), json!({"name": "a", "arguments": null})] {
        let forwarded = to_server(client(&mut filter, &request(1, "tools/call", params)));
        assert_eq!(forwarded["params"], json!({"name": "a", "arguments": {"n": 3}}));
    }
}

#[test]
fn a_parsed_host_is_never_handed_an_integer_that_it_would_round() {
    let schema = json!({"type": "object", "properties": {"any": {}}, "required": ["any"]});
    let mut filter = listed("openai-strict", json!([{"name": "a", "inputSchema": schema}]));
    let mut parsed = Arrival::default();
    parsed.numbers_are_doubles = true;
    let long = call(1, "a", json!({"any": "[9007199254740993]"}));
    assert_eq!(to_client(filter.client_sent(&long, parsed))["result"]["isError"], true);
    assert!(only(Side::Server, client(&mut filter, &long)).message.contains("[9007199254740993]}"));
    let short = call(2, "a", json!({"any": "[9007199254740991]"}));
    only(Side::Server, filter.client_sent(&short, parsed));

    for validator in [ServerValidator::Unknown, ServerValidator::Sdk] {
        let mut filter = listed("mcp", json!([tool("a")]));
        filter.set_server_validator(validator);
        let rounded = call(3, "a", json!({"n": 9_007_199_254_740_992_u64}));
        assert_eq!(to_client(filter.client_sent(&rounded, parsed))["result"]["isError"], true);
    }
}

#[test]
fn names_are_the_same_however_the_pages_are_reached() {
    let first = |cursor: &str| json!({"tools": [tool("a_b")], "nextCursor": cursor});
    let second = json!({"tools": [tool("a.b")]});
    let mut filter = filter_for("openai-strict");
    list(&mut filter, json!({}), first("p2"));
    let page = list(&mut filter, json!({"cursor": "p2"}), second.clone());
    let name = page["tools"][0]["name"].as_str().unwrap();
    assert_ne!(name, "a_b");
    assert_eq!(list(&mut filter, json!({"cursor": "p2"}), second.clone()), page);
    let forwarded = to_server(client(&mut filter, &call(1, name, json!({"n": 1, "note": null}))));
    assert_eq!(forwarded["params"]["name"], "a.b");

    // Another process is asked for the second page first, and the server's cursors never repeat.
    let mut other = filter_for("openai-strict");
    let asked = to_server(client(&mut other, &request(5, "tools/list", json!({"cursor": "p2"}))));
    let asked = to_server(answer(&mut other, &asked, first("p2-again")));
    assert_eq!(to_server(answer(&mut other, &asked, second.clone()))["id"], 5);
    assert_eq!(to_client(other.server_sent(&response(5, second)))["result"], page);
}

#[test]
fn calls_wait_for_one_pass_through_every_page() {
    let mut filter = filter_for("mcp");
    let meta = json!({VERSION: "2026-07-28", "progressToken": 1});
    let first =
        request(1, "tools/call", json!({"name": "b", "arguments": {"n": 1}, "_meta": meta}));
    let asked = only(Side::Server, client(&mut filter, &first));
    assert_eq!(body(&asked)["params"], json!({"_meta": {VERSION: "2026-07-28"}}));
    assert_eq!(asked.headers, [("Mcp-Method".into(), "tools/list".into())]);
    for waiting in [call(2, "a", json!({"n": 0})), call(3, "c", json!({}))] {
        assert_held(client(&mut filter, &waiting));
    }
    let page = json!({"tools": [tool("a")], "nextCursor": "p2"});
    let asked = to_server(answer(&mut filter, &body(&asked), page));
    assert_eq!(asked["params"]["cursor"], "p2");
    let sent = answer(&mut filter, &asked, json!({"tools": [tool("b")]})).unwrap().deliveries;
    assert_eq!((sent[0].to, &sent[0].message), (Side::Server, &first));
    assert_eq!(body(&sent[1])["result"]["isError"], true);
    assert_eq!(body(&sent[2])["error"], json!({"code": -32602, "message": "Unknown tool: c"}));
    assert_eq!(client(&mut filter, &call(4, "a", json!({"n": 1}))), None);
}

#[test]
fn after_a_change_calls_are_checked_against_the_new_list() {
    let changed = notification("notifications/tools/list_changed", json!({}));
    let mut stricter = tool("a");
    stricter["inputSchema"]["properties"]["n"]["minimum"] = json!(5);

    let mut filter = listed("mcp", json!([tool("a")]));
    assert_eq!(filter.server_sent(&changed), None);
    let asked = to_server(client(&mut filter, &call(1, "a", json!({"n": 1}))));
    let refused = to_client(answer(&mut filter, &asked, json!({"tools": [stricter]})));
    assert_eq!(refused["result"]["isError"], true);

    // A list that was asked for before the change may not show it.
    client(&mut filter, &request(2, "tools/list", json!({})));
    filter.server_sent(&changed);
    filter.server_sent(&response(2, json!({"tools": [tool("a")]})));
    assert_eq!(
        to_server(client(&mut filter, &call(3, "a", json!({"n": 1}))))["method"],
        "tools/list"
    );
}

#[test]
fn findings_come_once_for_a_list_that_stays_the_same() {
    let mut filter = filter_for("openai-strict");
    let counts = [1, 2].map(|id| {
        client(&mut filter, &request(id, "tools/list", json!({})));
        filter.server_sent(&response(id, json!({"tools": [tool("a.b")]}))).unwrap().findings.len()
    });
    assert!(counts[0] > 0 && counts[1] == 0, "{counts:?}");
}

#[test]
fn a_malformed_tool_is_left_out() {
    let dangling =
        r##"{"name":"d","inputSchema":{"type":"object","properties":{"x":{"$ref":"#/no"}}}}"##;
    let deep = format!(
        r#"{{"name":"e","inputSchema":{}1{}}}"#,
        r#"{"not":"#.repeat(5000),
        "}".repeat(5000)
    );
    for bad in ["7", "{}", dangling, &deep, r#"{"name":"f","inputSchema":{"maximum":1e999}}"#] {
        let mut filter = filter_for("portable");
        client(&mut filter, &request(1, "tools/list", json!({})));
        let list =
            format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"tools":[{bad},{}]}}}}"#, tool("a"));
        let outcome = filter.server_sent(&list).unwrap();
        assert!(outcome.findings.iter().any(|it| it.grade == toolshape::Grade::Error), "{bad:.40}");
        let tools = &to_client(Some(outcome))["result"]["tools"];
        assert_eq!((tools.as_array().unwrap().len(), &tools[0]["name"]), (1, &json!("a")));
    }
}

#[test]
fn a_list_that_fails_ends_the_requests_that_wait_for_it() {
    for (member, code) in [
        (r#""result":{"tools":{}}"#, -32603),
        (r#""result":null"#, -32603),
        (r#""result":{},"result":{}"#, -32603),
        (r#""error":{"code":-32601,"message":"no"}"#, -32601),
    ] {
        let mut filter = filter_for("mcp");
        let reply = |id: &Value| format!(r#"{{"jsonrpc":"2.0","id":{id},{member}}}"#);
        let asked = to_server(client(&mut filter, &call(1, "a", json!({"n": 1}))));
        let failed = to_client(filter.server_sent(&reply(&asked["id"])));
        assert_eq!(
            (&failed["id"], &failed["error"]["code"]),
            (&json!(1), &json!(code)),
            "{member}"
        );

        client(&mut filter, &request(2, "tools/list", json!({})));
        let failed = filter
            .server_sent(&reply(&json!(2)))
            .map_or(-32601, |outcome| to_client(Some(outcome))["error"]["code"].as_i64().unwrap());
        assert_eq!(failed, code, "{member}");
        assert!(!filter.watches(Side::Server, None));
    }
}

#[test]
fn a_list_without_end_is_cut_off() {
    for (step, pages) in [(0, 2), (1, 1001)] {
        let mut filter = filter_for("mcp");
        let mut sent = only(Side::Server, client(&mut filter, &call(1, "a", json!({}))));
        let mut count = 0;
        while sent.to == Side::Server {
            count += 1;
            let page = json!({"tools": [], "nextCursor": (count * step).to_string()});
            sent = answer(&mut filter, &body(&sent), page).unwrap().deliveries.remove(0);
        }
        assert_eq!((count, &body(&sent)["error"]["code"]), (pages, &json!(-32603)));
    }
}

#[test]
fn a_cancelled_call_is_never_sent() {
    let mut filter = filter_for("mcp");
    let asked = to_server(client(&mut filter, &call(1, "a", json!({"n": 1}))));
    let cancel = notification("notifications/cancelled", json!({"requestId": 1}));
    let Outcome { deliveries, released, .. } = client(&mut filter, &cancel).unwrap();
    let own = notification("notifications/cancelled", json!({"requestId": asked["id"]}));
    assert_eq!(Vec::from_iter(deliveries.iter().map(|it| &it.message)), [&cancel, &own]);
    assert_eq!(released, [1]);
    assert_eq!(client(&mut filter, &cancel), None);
    let again = to_server(client(&mut filter, &call(2, "a", json!({"n": 1}))));
    let tools = json!({"tools": [tool("a")]});
    assert_eq!(answer(&mut filter, &asked, tools.clone()), Some(Outcome::default()));
    assert_eq!(to_server(answer(&mut filter, &again, tools))["id"], 2);
}

#[test]
fn the_tables_of_waiting_requests_are_bounded() {
    let mut filter = filter_for("mcp");
    for id in 0..1024 {
        assert_eq!(client(&mut filter, &request(id, "tools/list", json!({}))), None);
    }
    let sent = client(&mut filter, &request(5001, "tools/list", json!({}))).unwrap().deliveries;
    assert_eq!(
        (sent[0].to, &body(&sent[0])["id"], sent[1].to),
        (Side::Client, &json!(0), Side::Server)
    );
    assert_eq!(filter.server_sent(&response(0, json!({"tools": []}))), Some(Outcome::default()));

    to_server(client(&mut filter, &call(1, "a", json!({}))));
    let change = notification("notifications/roots/list_changed", json!({}));
    (1..16_384).for_each(|_| assert_held(client(&mut filter, &change)));
    assert_eq!(to_client(client(&mut filter, &call(2, "a", json!({}))))["error"]["code"], -32603);
    assert_eq!(client(&mut filter, &change).unwrap().findings[0].code, "message-dropped");
}

#[test]
fn no_spelling_of_a_call_gets_past_the_check() {
    let mut filter = listed("mcp", json!([tool("a")]));
    let bad = call(1, "a", json!({"n": 0}));
    for message in [
        format!("[{bad}]"),
        format!("[[{bad}]]"),
        format!("{bad}{bad}"),
        format!("\u{feff}{bad}"),
        bad.replace("tools/call", r"tools\/call"),
        bad.replace(r#""id":1,"#, ""),
        bad.replace(r#""id":1"#, r#""id":null"#),
        bad.replace(r#""jsonrpc":"2.0","#, ""),
        bad.replace(r#""method""#, r#""method":"ping","Method""#),
        bad.replace(r#""method""#, r#""result":{},"method""#),
        bad.replace(r#""arguments""#, r#""arguments":{"n":1},"arguments""#),
        bad.replace(r#""arguments""#, r#""arguments":{"n":1},"Arguments""#),
    ] {
        let outcome = client(&mut filter, &message).unwrap();
        assert!(outcome.deliveries.iter().all(|it| it.to == Side::Client), "{message}");
        assert!(outcome.deliveries.len() + outcome.findings.len() > 0, "{message}");
    }
}

#[test]
fn a_line_that_is_not_json_rpc_is_answered_or_dropped() {
    let mut filter = filter_for("mcp");
    for (line, id, code) in
        [("{", "null", -32700), ("7", "null", -32600), (r#"{"id":4}"#, "4", -32600)]
    {
        let answer = to_client(client(&mut filter, line));
        assert_eq!(
            (answer["id"].to_string().as_str(), &answer["error"]["code"]),
            (id, &json!(code))
        );
    }
    for log_line in ["Server listening on stdio", r#"{"level":"info","id":4,"error":null}"#] {
        let Outcome { deliveries, findings, .. } = filter.server_sent(log_line).unwrap();
        assert_eq!((deliveries.len(), findings[0].code.as_str()), (0, "message-dropped"));
    }
    assert_eq!(client(&mut filter, "\r"), Some(Outcome::default()));
}

#[test]
fn headers_are_supplied_and_checked() {
    let region = json!({"region": {"type": "string", "x-mcp-header": "Region"}});
    let tools = json!([{"name": "é", "inputSchema": {"type": "object", "properties": region}}]);
    let mut filter = filter_for("portable");
    let fitted = list(&mut filter, json!({}), json!({"tools": tools}));
    let name = fitted["tools"][0]["name"].as_str().unwrap();
    let params =
        json!({"name": name, "arguments": {"region": "eu"}, "_meta": {VERSION: "2026-07-28"}});
    let message = request(1, "tools/call", params);
    let headers = |name: &str, region: &str| -> Vec<(String, String)> {
        let pairs =
            [("Mcp-Method", "tools/call"), ("Mcp-Name", name), ("Mcp-Param-Region", region)];
        pairs.map(|(name, value)| (name.into(), value.into())).into()
    };
    let mut send = |headers: &[(String, String)]| {
        let mut arrival = Arrival::default();
        arrival.headers = Some(headers);
        filter.client_sent(&message, arrival)
    };
    assert_eq!(
        only(Side::Server, send(&headers(name, "eu"))).headers,
        headers("=?base64?w6k=?=", "eu")
    );
    for wrong in [headers(name, "us"), headers("other", "eu"), Vec::new()] {
        let refused = only(Side::Client, send(&wrong));
        assert_eq!((&body(&refused)["error"]["code"], refused.status), (&json!(-32020), Some(400)));
    }
}

#[test]
fn the_client_can_choose_the_target_only_where_that_is_turned_on() {
    let schema = json!({"type": "object", "properties": {"n": {"const": 1}}});
    let page = json!({"tools": [{"name": "a", "inputSchema": schema}], "cacheScope": "public"});
    let fitted_for =
        |target| list(&mut filter_for(target), json!({}), page.clone())["tools"].clone();
    let info = json!({"name": "gemini-cli-mcp-client", "version": "1"});
    let chosen = fitted_for(toolshape::target_for_client("gemini-cli-mcp-client"));
    assert_ne!(chosen, fitted_for("mcp"));

    for (is_on, expected, scope) in
        [(true, chosen, "private"), (false, fitted_for("mcp"), "public")]
    {
        let mut filter = filter_for("mcp").target_by_client(is_on);
        let result = list(&mut filter, json!({"_meta": {CLIENT: info}}), page.clone());
        assert_eq!((&result["tools"], &result["cacheScope"]), (&expected, &json!(scope)));
        assert_eq!(list(&mut filter, json!({}), page.clone())["tools"], fitted_for("mcp"));
        client(&mut filter, &request(1, "initialize", json!({"clientInfo": info})));
        assert_eq!(list(&mut filter, json!({}), page.clone())["tools"], expected);
    }
}

#[test]
fn forks_share_tools_but_not_request_ids() {
    let parent = filter_for("mcp");
    let (mut one, mut other) = (parent.fork(), parent.fork());
    client(&mut one, &request(1, "tools/list", json!({})));
    assert_eq!(other.server_sent(&response(1, json!({"content": []}))), None);
    one.server_sent(&response(1, json!({"tools": [tool("a")]}))).unwrap();
    assert_eq!(client(&mut other, &call(1, "a", json!({"n": 1}))), None);
}

/// Requests, pages, changes and responses in every order that a connection allows.
#[test]
fn in_any_order_each_request_gets_one_answer_and_no_bad_call_gets_through() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut filter = filter_for("openai-strict");
        let (mut at_server, mut answered, mut sent) = (Vec::<Value>::new(), Vec::new(), 0);
        while sent < 30 || !at_server.is_empty() {
            let (to, message) = if sent < 30 && (at_server.is_empty() || random.bool()) {
                sent += 1;
                let arguments = json!({"n": random.i32(0..3), "note": null});
                let message = match random.usize(..5) {
                    0 => request(sent, "tools/list", json!({})),
                    1 => request(sent, "tools/list", json!({"cursor": "p2"})),
                    choice => call(sent, ["a_1", "b_2", "c_3"][choice - 2], arguments),
                };
                (Side::Server, message)
            } else if random.usize(..8) == 0 {
                (Side::Client, notification("notifications/tools/list_changed", json!({})))
            } else {
                let asked = at_server.swap_remove(random.usize(..at_server.len()));
                let params = &asked["params"];
                let result = if asked["method"] == "tools/call" {
                    assert!(params["name"] == "a.1" || params["name"] == "b.2", "seed {seed}");
                    let allowed = [json!({"n": 1}), json!({"n": 2})];
                    assert!(allowed.contains(&params["arguments"]), "seed {seed}");
                    json!({"content": []})
                } else if params["cursor"] == "p2" {
                    json!({"tools": [tool("b.2")]})
                } else {
                    json!({"tools": [tool("a.1")], "nextCursor": "p2"})
                };
                (Side::Client, response(asked["id"].clone(), result))
            };
            let outcome = match to {
                Side::Server => client(&mut filter, &message),
                Side::Client => filter.server_sent(&message),
            };
            let deliveries = outcome.map_or(vec![(to, message)], |outcome| {
                outcome.deliveries.into_iter().map(|it| (it.to, it.message)).collect()
            });
            for (to, message) in deliveries {
                let message: Value = serde_json::from_str(&message).unwrap();
                if to == Side::Server {
                    at_server.push(message);
                } else if let Some(id) = message.get("id") {
                    let name = message["result"]["tools"][0]["name"].as_str();
                    assert!(matches!(name, None | Some("a_1" | "b_2")), "seed {seed}");
                    assert!(
                        message["error"].is_null()
                            || message["error"]["message"] == "Unknown tool: c_3"
                    );
                    answered.push(id.as_i64().unwrap());
                }
            }
        }
        answered.sort_unstable();
        assert_eq!(answered, Vec::from_iter(1..=30), "seed {seed}");
    }
}

#[test]
fn a_call_after_a_change_is_not_judged_by_a_list_asked_for_before_it() {
    let mut filter = filter_for("mcp");
    let stale = to_server(client(&mut filter, &call(1, "old", json!({"n": 1}))));
    filter.server_sent(&notification("notifications/tools/list_changed", json!({})));
    assert_held(client(&mut filter, &call(2, "new", json!({"n": 1}))));
    let sent = answer(&mut filter, &stale, json!({"tools": [tool("old")]})).unwrap().deliveries;
    assert_eq!((sent.len(), &body(&sent[0])["id"]), (2, &json!(1)));
    let current = answer(&mut filter, &body(&sent[1]), json!({"tools": [tool("new")]}));
    assert_eq!(to_server(current)["params"]["name"], "new");
}

#[test]
fn messages_reach_the_server_in_the_order_sent() {
    let mut filter = listed("mcp", json!([tool("known")]));
    let sent = [
        call(1, "new", json!({"n": 1})),
        notification("notifications/roots/list_changed", json!({})),
        call(2, "known", json!({"n": 1})),
        format!("[{}]", request(3, "ping", json!({}))),
        request(4, "tools/list", json!({})),
        request(5, "resources/read", json!({"uri": "file:///a"})),
    ];
    let asked = only(Side::Server, client(&mut filter, &sent[0]));
    assert_eq!((asked.ticket, asked.is_own_request), (Some(1), true));
    sent[1..].iter().for_each(|message| assert_held(client(&mut filter, message)));
    assert_eq!(Vec::from_iter(filter.waiting_requests()), ["1", "2", "4", "5"]);

    // The server may need any of these before it can list.
    assert_eq!(filter.server_sent(&request(1, "ping", json!({}))), None);
    for urgent in [
        response(1, json!({})),
        notification("notifications/progress", json!({"progress": 1})),
        notification("notifications/cancelled", json!({"requestId": 0})),
    ] {
        assert_eq!(client(&mut filter, &urgent), None, "{urgent}");
    }

    let tools = json!({"tools": [tool("known"), tool("new")]});
    let outcome = answer(&mut filter, &body(&asked), tools).unwrap();
    let delivered = outcome.deliveries.iter().map(|it| (it.ticket.unwrap(), &it.message));
    assert_eq!(Vec::from_iter(delivered), Vec::from_iter((1..).zip(&sent)));
    assert_eq!((outcome.released, filter.waiting_requests().count()), (Vec::from_iter(1..=6), 0));
}

#[test]
fn cancelling_a_request_frees_those_behind_it() {
    let mut filter = filter_for("mcp");
    let ping = request(2, "ping", json!({}));
    to_server(client(&mut filter, &call(1, "a", json!({"n": 1}))));
    assert_held(client(&mut filter, &ping));
    assert_held(client(&mut filter, &call(3, "a", json!({"n": 1}))));
    let Outcome { deliveries, released, .. } = filter.cancel("1");
    assert_eq!((released, &deliveries[0].message), (vec![1, 2], &ping));
    let tools = json!({"tools": [tool("a")]});
    assert_eq!(to_server(answer(&mut filter, &body(&deliveries[1]), tools))["id"], 3);

    filter.fork().invalidate();
    assert!(only(Side::Server, client(&mut filter, &call(4, "a", json!({})))).is_own_request);
}

#[test]
fn a_list_that_fails_spares_a_known_tool_behind_it() {
    let mut filter = listed("mcp", json!([tool("a")]));
    let asked = to_server(client(&mut filter, &call(1, "b", json!({}))));
    assert_held(client(&mut filter, &call(2, "a", json!({"n": 1}))));
    let sent = answer(&mut filter, &asked, json!(null)).unwrap().deliveries;
    assert_eq!(Vec::from_iter(sent.iter().map(|it| it.to)), [Side::Client, Side::Server]);
}

#[test]
fn a_list_expires_after_its_ttl() {
    let at = |now_ms| {
        let mut arrival = Arrival::default();
        arrival.now_ms = now_ms;
        arrival
    };
    let valid = call(1, "a", json!({"n": 1}));
    for (ttl, listed_at, now, is_fresh) in [
        (json!(100), Some(1000), Some(1099), true),
        (json!(100), Some(1000), Some(1100), false),
        (json!(100), Some(1000), Some(999), false),
        (json!(100), Some(1000), None, false),
        (json!(100), None, Some(1), false),
        (json!(0), Some(1000), Some(1000), false),
        (json!(-5), Some(1000), Some(1000), false),
        (json!(1e300), Some(1000), Some(1 << 60), true),
        (json!(null), None, None, true),
    ] {
        let mut filter = filter_for("mcp");
        filter.client_sent(&request(0, "tools/list", json!({})), at(listed_at));
        filter.server_sent(&response(0, json!({"tools": [tool("a")], "ttlMs": ttl})));
        let outcome = filter.client_sent(&valid, at(now));
        assert_eq!(outcome.is_none(), is_fresh, "{ttl} {listed_at:?} {now:?}");
        if !is_fresh {
            // The new list judges the call, though it has expired as well.
            let mut stricter = tool("a");
            stricter["inputSchema"]["properties"]["n"]["minimum"] = json!(5);
            let page = json!({"tools": [stricter], "ttlMs": 0});
            let refused = to_client(answer(&mut filter, &to_server(outcome), page));
            assert_eq!(refused["result"]["isError"], true);
        }
    }
}

#[test]
fn when_listing_fails_an_expired_list_counts_but_not_one_that_has_changed() {
    for (has_changed, side) in [(false, Side::Server), (true, Side::Client)] {
        let mut filter = filter_for("mcp");
        list(&mut filter, json!({}), json!({"tools": [tool("a")], "ttlMs": 0}));
        if has_changed {
            filter.invalidate();
        }
        let asked = to_server(client(&mut filter, &call(1, "a", json!({"n": 1}))));
        only(side, answer(&mut filter, &asked, json!(null)));
    }
}

#[test]
fn an_empty_cursor_is_followed_until_it_brings_nothing_new() {
    let page = |name| json!({"result": {"tools": [tool(name)], "nextCursor": ""}});
    let mut reworded = page("a");
    reworded["result"]["tools"][0]["description"] = json!("It differs each time.");
    for (wanted, replies) in [
        ("b", vec![page("a"), json!({"result": {"tools": [tool("b")]}})]),
        ("c", vec![page("a"), page("b"), page("c"), page("c")]),
        ("a", vec![page("a"), page("a")]),
        ("a", vec![page("a"), reworded]),
        ("a", vec![page("a"), json!({"result": {"tools": [], "nextCursor": ""}})]),
        ("a", vec![page("a"), json!({"error": {"code": -32602, "message": "bad cursor"}})]),
    ] {
        let mut filter = filter_for("mcp");
        let wanted = call(1, wanted, json!({"n": 1}));
        let mut sent = only(Side::Server, client(&mut filter, &wanted));
        for (place, mut reply) in replies.into_iter().enumerate() {
            assert_eq!(body(&sent)["params"]["cursor"], json!((place > 0).then_some("")));
            (reply["jsonrpc"], reply["id"]) = (json!("2.0"), body(&sent)["id"].clone());
            sent = only(Side::Server, filter.server_sent(&reply.to_string()));
        }
        assert_eq!(sent.message, wanted);
    }
}

#[test]
fn a_client_that_follows_an_empty_cursor_gets_each_tool_once() {
    let page = |name| json!({"tools": [tool(name)], "nextCursor": ""});
    let mut filter = filter_for("mcp");
    for _ in 0..2 {
        assert_eq!(list(&mut filter, json!({}), page("a")), page("a"));
        assert_eq!(list(&mut filter, json!({"cursor": ""}), page("b")), page("b"));
        assert_eq!(list(&mut filter, json!({"cursor": ""}), page("b")), json!({"tools": []}));
    }
    for name in ["a", "b"] {
        assert_eq!(client(&mut filter, &call(1, name, json!({"n": 1}))), None);
    }

    // This client begins each list with an empty cursor.
    let mut other = filter.fork();
    for _ in 0..2 {
        assert_eq!(list(&mut other, json!({"cursor": ""}), page("a")), page("a"));
    }
}

#[test]
fn an_id_or_a_method_that_readers_disagree_on_refuses_the_message() {
    let mut filter = listed("mcp", json!([tool("a")]));
    for (id, method) in
        [(r#""\ud800""#, "tools/list"), ("1e999", "tools/list"), ("1", r"tools/list\udc00")]
    {
        let sent = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}"}}"#);
        let refused = only(Side::Client, client(&mut filter, &sent));
        assert!(refused.message.contains("-32600"), "{sent}");
    }
    for id in [r#""\ud800""#, "1e999", "[1]"] {
        let sent = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"tools":[]}}}}"#);
        let Outcome { deliveries, findings, .. } = filter.server_sent(&sent).unwrap();
        assert_eq!((deliveries.len(), findings[0].code.as_str()), (0, "message-dropped"));
    }
}

#[test]
fn a_pattern_that_depends_on_the_dialect_is_left_to_a_server_that_may_check_it() {
    let properties = json!({"who": {"type": "string", "pattern": r"^\w+$"}});
    let tools = json!([{"name": "a", "inputSchema": {"type": "object", "properties": properties}}]);
    let mut filter = listed("mcp", tools);
    let greet = |who| call(1, "a", json!({"who": who}));
    assert_eq!(client(&mut filter, &greet("José")), None);
    only(Side::Client, client(&mut filter, &greet("a b")));
    filter.set_server_validator(ServerValidator::Absent);
    only(Side::Client, client(&mut filter, &greet("José")));
}

#[test]
fn without_validation_a_call_is_only_restored() {
    let mut options = Options::default();
    (options.target, options.validate) = ("openai-strict".into(), false);
    let mut filter = Filter::new(&options).unwrap();
    list(&mut filter, json!({}), json!({"tools": [tool("a")]}));
    let sent = to_server(client(&mut filter, &call(1, "a", json!({"n": "0", "note": null}))));
    assert_eq!(sent["params"]["arguments"], json!({"n": "0"}));
}

fn error_result(text: &str) -> String {
    response(1, json!({"content": [{"type": "text", "text": text}], "isError": true}))
}

#[test]
fn the_sdks_validator_decides_before_anything_is_repaired() {
    let refusal = "Input validation error: Invalid arguments for tool a.b: n";
    let mut filter = listed("openai-strict", json!([tool("a.b")]));
    filter.set_server_validator(ServerValidator::Sdk);
    let first_try = |filter: &mut Filter, n: Value| {
        let sent = to_server(client(filter, &call(1, "a_b", json!({"n": n, "note": null}))));
        assert_eq!(sent["params"], json!({"name": "a.b", "arguments": {"n": n}}));
    };

    for words in [refusal, &format!("MCP error -32602: {refusal}")] {
        first_try(&mut filter, json!("5"));
        let repaired = only(Side::Server, filter.server_sent(&error_result(words)));
        assert_eq!(
            (&body(&repaired)["params"]["arguments"]["n"], repaired.repairs.len()),
            (&json!(5), 1)
        );
        assert_eq!(filter.server_sent(&error_result(words)), None);
    }

    first_try(&mut filter, json!(0));
    let refused = only(Side::Client, filter.server_sent(&error_result(refusal)));
    assert_eq!(refused.refusal.unwrap().errors[0].keyword, "minimum");

    // After any of these a handler may have run.
    for answer in [
        error_result("the disk is full"),
        error_result(&refusal.replace("a.b", "another")),
        error_result("Input validation error: $.n: must be even"),
        error_result(refusal).replace("true", "false"),
    ] {
        first_try(&mut filter, json!("5"));
        assert_eq!(only(Side::Client, filter.server_sent(&answer)).message, answer);
    }

    first_try(&mut filter, json!("5"));
    assert_eq!(filter.cancel("1").released.len(), 1);
    assert!(!filter.watches(Side::Server, None));
}

#[test]
fn no_server_gets_a_misspelt_key_whoever_validates() {
    let options = json!({"type": "object", "properties": {"dryRun": {"type": "boolean"}}});
    let schema = json!({"type": "object", "properties": {"options": options, "n": {"minimum": 1}}});
    for validator in [ServerValidator::Absent, ServerValidator::Unknown, ServerValidator::Sdk] {
        let mut filter = listed("mcp", json!([{"name": "a", "inputSchema": schema}]));
        filter.set_server_validator(validator);
        for (id, sent) in [(1, json!({"dry_run": true})), (2, json!(r#"{"dry_run": true}"#))] {
            let sent = to_server(client(&mut filter, &call(id, "a", json!({"options": sent}))));
            assert_eq!(sent["params"]["arguments"], json!({"options": {"dryRun": true}}));
        }
        let both = json!({"options": {"dry_run": true, "dryRun": false}});
        assert_eq!(to_client(client(&mut filter, &call(3, "a", both)))["result"]["isError"], true);
        if validator == ServerValidator::Sdk {
            let invalid = call(4, "a", json!({"options": {"dry_run": true}, "n": 0}));
            let sent = to_server(client(&mut filter, &invalid));
            assert_eq!(sent["params"]["arguments"], json!({"options": {"dryRun": true}, "n": 0}));
        }
    }
}

#[test]
fn an_expired_list_may_pass_a_call_on_to_the_sdks_validator_but_not_refuse_one() {
    let mut filter = filter_for("mcp");
    filter.set_server_validator(ServerValidator::Sdk);
    list(&mut filter, json!({}), json!({"tools": [tool("a")], "ttlMs": 0}));
    assert_eq!(client(&mut filter, &call(1, "a", json!({"n": 1}))), None);
    assert!(only(Side::Server, client(&mut filter, &call(2, "a", json!({"n": 0})))).is_own_request);
}

fn listing_names() -> Filter {
    let mut names = tool("a.b");
    names["outputSchema"] = json!({"type": "array", "items": {"type": "string"}});
    listed("openai-strict", json!([names, tool("plain")]))
}

fn names_result(structured: Value) -> Value {
    json!({"content": [{"type": "text", "text": "[\"ann\"]"}], "structuredContent": structured})
}

#[test]
fn a_result_is_fitted_to_the_tool_that_was_called() {
    let mut filter = listing_names();
    let arguments = json!({"n": 1, "note": null});
    to_server(client(&mut filter, &call(1, "a_b", arguments.clone())));
    to_server(client(&mut filter, &call(2, "plain", arguments)));
    // The client checks it against the list that it had when it called.
    list(&mut filter, json!({}), json!({"tools": []}));
    let text_only = json!({"content": names_result(json!(0))["content"]});
    assert_eq!(filter.server_sent(&response(2, text_only.clone())), None);
    let outcome = filter.server_sent(&response(1.0, text_only)).unwrap();
    assert_eq!(
        (&*outcome.findings[0].tool, &*outcome.findings[0].code),
        ("a.b", "result-reshaped")
    );
    assert_eq!(to_client(Some(outcome))["result"], names_result(json!({"result": ["ann"]})));
    assert!(!filter.watches(Side::Server, None));
}

#[test]
fn a_result_is_fitted_when_the_servers_validator_took_the_call() {
    let mut filter = listing_names();
    filter.set_server_validator(ServerValidator::Sdk);
    let held = client(&mut filter, &call(1, "a_b", json!({"n": 0, "note": null}))).unwrap().held;
    let outcome = filter.server_sent(&response(1, names_result(json!(["ann"])))).unwrap();
    assert_eq!(outcome.released, [held.unwrap()]);
    assert_eq!(to_client(Some(outcome))["result"], names_result(json!({"result": ["ann"]})));
}

#[test]
fn a_task_passes_and_its_result_is_fitted() {
    let mut filter = listing_names();
    client(&mut filter, &call(1, "a_b", json!({"n": 1, "note": null})));
    assert_eq!(filter.server_sent(&response(1, json!({"task": {"taskId": "7"}}))), None);
    assert_eq!(client(&mut filter, &request(2, "tasks/result", json!({"taskId": "7"}))), None);
    let fitted = to_client(filter.server_sent(&response(2, names_result(json!(["ann"])))));
    assert_eq!(fitted["result"], names_result(json!({"result": ["ann"]})));
}

#[test]
fn a_newer_client_gets_a_bare_list_and_a_result_type() {
    let mut filter = listed("mcp", json!([tool("a")]));
    let mut answered = |result: Value| {
        let params = json!({"name": "a", "arguments": {"n": 1}, "_meta": {VERSION: "2026-07-28"}});
        assert_eq!(client(&mut filter, &request(1, "tools/call", params)), None);
        filter.server_sent(&response(1, result))
    };
    let mut complete = names_result(json!(["ann"]));
    complete["resultType"] = json!("complete");
    assert_eq!(to_client(answered(names_result(json!(["ann"]))))["result"], complete);
    assert_eq!(answered(complete), None);
    assert_eq!(answered(json!({"resultType": "input_required", "requestState": "s"})), None);
}

#[test]
fn what_a_server_sends_in_place_of_a_result_becomes_one() {
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    let data = json!({"content": text(r#"{"n":1}"#), "structuredContent": {"n": 1}});
    for (sent, expected) in [
        (json!({"n": 1}), data.clone()),
        (json!({"toolResult": {"n": 1}}), data.clone()),
        (json!({"structured_content": {"n": 1}}), data),
        (json!({"toolResult": {"content": text("hi")}}), json!({"content": text("hi")})),
        (
            json!({"content": "hi", "is_error": true}),
            json!({"content": text("hi"), "isError": true}),
        ),
        (text("hi"), json!({"content": text("hi")})),
        (json!("hi"), json!({"content": text("hi"), "structuredContent": {"result": "hi"}})),
        (json!(null), json!({"content": []})),
        (json!({}), json!({"content": []})),
    ] {
        let mut filter = listed("mcp", json!([tool("a")]));
        client(&mut filter, &call(1, "a", json!({"n": 1})));
        assert_eq!(to_client(filter.server_sent(&response(1, sent)))["result"], expected);
    }
}

#[test]
fn a_null_beside_the_result_or_the_error_is_left_out() {
    let mut filter = filter_for("mcp");
    let error = json!({"code": 1, "message": "no"});
    let failed = json!({"jsonrpc": "2.0", "id": 1, "result": null, "error": error}).to_string();
    assert_eq!(
        to_client(filter.server_sent(&failed)),
        json!({"jsonrpc": "2.0", "id": 1, "error": error})
    );
    let done = r#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#;
    assert_eq!(only(Side::Client, filter.server_sent(done)).message, response(1, json!({})));
}

#[test]
fn calls_that_are_never_answered_are_forgotten_oldest_first() {
    let mut filter = listed("mcp", json!([tool("a")]));
    (0..33_000).for_each(|id| drop(client(&mut filter, &call(id, "a", json!({"n": 1})))));
    assert_eq!(filter.server_sent(&response(0, json!({}))), None);
    assert!(filter.server_sent(&response(20_000, json!({}))).is_some());
}
