//! The HTTP gateway, driven as a plug-in drives it. `host-tests/gateways` has the real hosts.

use serde_json::{Value, json};
use toolshape::gateway::{
    Changes, Gateway, Handling, Headers, Opening, Request, Response, Step, Transaction, read_config,
};

const JSON: (&str, &str) = ("content-type", "application/json");
const EVENTS: (&str, &str) = ("content-type", "text/event-stream");
const ANN: (&str, &str) = ("x-team", "ann");
const BOB: (&str, &str) = ("x-team", "bob");

fn gateway(config: Value) -> Gateway {
    Gateway::new(read_config(&config.to_string()).unwrap()).unwrap()
}

fn headers(pairs: &[(&str, &str)]) -> Headers {
    pairs.iter().copied().collect()
}

fn open(gateway: &Gateway, path: &str, more: &[(&str, &str)]) -> Opening {
    let line = [(":method", "POST"), (":authority", "gateway.test"), (":path", path)];
    gateway.open(headers(&[&line, more].concat()))
}

fn read(gateway: &Gateway, path: &str, more: &[(&str, &str)]) -> Transaction {
    let Opening::Read(transaction) = open(gateway, path, more) else { panic!("{path} is unread") };
    *transaction
}

fn tools(most: u32) -> Value {
    let schema =
        json!({"properties": {"n": {"type": "integer", "maximum": most}}, "type": "object"});
    json!({"tools": [{"name": "count", "inputSchema": schema}]})
}

fn call(n: Value) -> Vec<u8> {
    let params = json!({"name": "count", "arguments": {"n": n}});
    json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}).to_string().into()
}

fn parse(bytes: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(bytes.as_ref()).unwrap()
}

fn asked(step: Step) -> Request {
    let Step::Ask(request) = step else { panic!("{step:?}") };
    request
}

fn answered(step: Step) -> Response {
    let Step::Answer(response) = step else { panic!("{step:?}") };
    response
}

fn listing(request: &Request, result: &Value) -> Response {
    let body = json!({"jsonrpc": "2.0", "id": parse(&request.body)["id"], "result": result});
    Response { status: 200, headers: headers(&[JSON]), body: body.to_string().into() }
}

/// Whether the call went on, and how many lists it took, from a server that takes up to `most`.
fn judge(gateway: &Gateway, who: &[(&str, &str)], n: Value, most: u32, now: u64) -> (bool, usize) {
    let mut transaction = read(gateway, "/mcp", who);
    let mut step = transaction.take_request(&call(n), b"", now);
    while let Step::Ask(request) = &step {
        step = transaction.take_list(&listing(request, &tools(most)));
    }
    (matches!(step, Step::Forward(_)), transaction.take_report().lists_fetched)
}

#[test]
fn a_list_is_fetched_with_the_callers_headers_and_kept() {
    let gateway = gateway(json!({"upstream": "https://server.test:8443/mcp"}));
    let sent = [
        ANN,
        ("content-length", "9"),
        ("mcp-param-a", "1"),
        ("mcp-method", "tools/call"),
        ("accept-encoding", "br"),
    ];
    let mut transaction = read(&gateway, "/mcp?v=1", &sent);
    let request = asked(transaction.take_request(&call(json!(1)), b"", 0));
    let expected = [
        (":method", "POST"),
        (":path", "/mcp?v=1"),
        ANN,
        ("accept-encoding", "identity"),
        (":scheme", "https"),
        (":authority", "server.test:8443"),
    ];
    assert_eq!(request.headers, headers(&expected));
    assert!(matches!(transaction.take_list(&listing(&request, &tools(5))), Step::Forward(_)));

    let mut second = read(&gateway, "/mcp?v=1", &[ANN, ("x-request-id", "2")]);
    assert_eq!(second.take_request(&call(json!(2)), b"", 1), Step::Forward(Changes::default()));
    assert_eq!(second.take_report().calls_passed, 1);
    // The same headers can lead to another server.
    asked(read(&gateway, "/mcp?v=1", &[ANN]).take_request(&call(json!(2)), b"other", 1));
}

#[test]
fn no_caller_is_judged_by_anothers_list() {
    let gateway = gateway(json!({"ignoreHeaders": ["X-Trace"]}));
    assert_eq!(judge(&gateway, &[ANN], json!(9), 10, 0), (true, 1));
    assert_eq!(judge(&gateway, &[BOB], json!(9), 5, 0), (false, 1));
    assert_eq!(judge(&gateway, &[ANN, ("x-trace", "1")], json!(9), 10, 0), (true, 0));

    // Nor by one that is at hand when the server will not give its own.
    let mut stranger = read(&gateway, "/mcp", &[]);
    asked(stranger.take_request(&call(json!(1)), b"", 0));
    let challenge = ("www-authenticate", "Bearer");
    let refusal = Response { status: 401, headers: headers(&[challenge]), body: "No.".into() };
    let response = answered(stranger.take_list(&refusal));
    assert_eq!((response.status, response.headers), (401, headers(&[JSON, challenge])));
    assert_eq!(parse(response.body)["id"], 7);
}

#[test]
fn credentials_that_are_not_utf8_stay_apart() {
    let gateway = gateway(json!({}));
    for byte in [0xfe, 0xff] {
        let sent = [(":method", &b"POST"[..]), (":path", b"/mcp"), ("authorization", &[byte])];
        let sent = Headers::from_iter(sent);
        let Opening::Read(mut transaction) = gateway.open(sent) else { panic!() };
        let request = asked(transaction.take_request(&call(json!(1)), b"", 0));
        transaction.take_list(&listing(&request, &tools(5)));
    }
}

#[test]
fn an_old_list_passes_calls_for_a_while_but_refuses_none() {
    let gateway = gateway(json!({}));
    assert_eq!(judge(&gateway, &[], json!(1), 5, 0), (true, 1));
    assert_eq!(judge(&gateway, &[], json!(9), 10, 1), (true, 1));
    assert_eq!(judge(&gateway, &[], json!("9"), 10, 1000), (true, 0));
    assert_eq!(judge(&gateway, &[], json!("9"), 10, 1001), (true, 1));
    assert_eq!(judge(&gateway, &[], json!(9), 5, 11_000), (true, 0));
    assert_eq!(judge(&gateway, &[], json!(9), 5, 11_001), (false, 1));
}

#[test]
fn the_cache_forgets_idle_callers_and_keeps_busy_ones() {
    let gateway = gateway(json!({"cacheBytes": 50_000}));
    judge(&gateway, &[ANN], json!(1), 5, 0);
    judge(&gateway, &[BOB], json!(1), 5, 0);
    for session in 0..100 {
        judge(&gateway, &[("mcp-session-id", &session.to_string())], json!(1), 5, 0);
        assert_eq!(judge(&gateway, &[ANN], json!(1), 5, 0), (true, 0));
    }
    assert_eq!(judge(&gateway, &[BOB], json!(1), 5, 0), (true, 1));
}

#[test]
fn a_list_that_many_sessions_share_is_counted_once() {
    let gateway = gateway(json!({"cacheBytes": 500_000}));
    let mut long = tools(5);
    long["tools"][0]["description"] = "x".repeat(50_000).into();
    for (round, session) in (0..2).flat_map(|round| (0..50).map(move |it| (round, it))) {
        let mut transaction = read(&gateway, "/mcp", &[("mcp-session-id", &session.to_string())]);
        let step = transaction.take_request(&call(json!(1)), b"", 0);
        if round == 0 {
            transaction.take_list(&listing(&asked(step), &long));
        } else {
            assert_eq!(step, Step::Forward(Changes::default()));
        }
    }
}

#[test]
fn a_short_lived_gateway_judges_as_any_other_and_keeps_no_partial_list() {
    let tool = |name: &str, n: Value| json!({"name": name, "inputSchema": {"type": "object", "properties": {"n": n}}});
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let mut crowded = Vec::from_iter((0..40).map(|it| tool(&format!("t{it}"), map.clone())));
    crowded.push(tool("count", map.clone()));
    let repeated =
        [tool("count", json!({"$ref": "#/no"})), tool("count", json!({"type": "array"}))];
    for target in ["gemini", "anthropic-strict"] {
        for list in [json!(crowded), json!(repeated), json!([tool("other", map.clone())])] {
            let steps = [false, true].map(|is_short_lived| {
                let gateway = gateway(json!({"target": target}));
                if is_short_lived {
                    gateway.expect_short_life();
                }
                let mut transaction = read(&gateway, "/mcp", &[]);
                let step =
                    transaction.take_request(&call(json!([{"key": "a", "value": 1}])), b"", 0);
                transaction.take_list(&listing(&asked(step), &json!({"tools": list})))
            });
            assert_eq!(steps[0], steps[1]);
        }
    }
    let gateway = gateway(json!({}));
    gateway.expect_short_life();
    let lists = [0; 3].map(|now| judge(&gateway, &[], json!(1), 5, now));
    assert_eq!(lists, [(true, 1), (true, 1), (true, 0)]);
}

#[test]
fn a_short_lived_gateway_reads_an_odd_list_as_any_other() {
    let (strict, loose) = (&tools(0)["tools"][0], &tools(5)["tools"][0]);
    let schema = &loose["inputSchema"];
    for result in [
        format!(
            r#" {{ "_meta" : {{"tools":[{strict}]}} , "t\u006fols" : [ {loose} , {strict} ] }} "#
        ),
        format!(r#"{{"tools":[{{"inputSchema":{schema},"name":"c\u006funt"}},{strict}]}}"#),
        format!(r#"{{"tools":[{{"name":"a","name":"count","inputSchema":{schema}}},{strict}]}}"#),
        format!(r#"{{"tools":[null,{{}},{{"name":1}},{{"name":"\ud83d"}},{loose}]}}"#),
        format!(r#"{{"tools":[{loose}],"tools":[{strict}]}}"#),
        format!(r#"{{"tools":[{loose}],"toolſ":[{strict}]}}"#),
        format!(r#"{{"tools":[{loose}]}},"Result":{{"tools":[{strict}]}}"#),
        format!(r#"{{"tools":[{loose},]}}"#),
        format!(r#"{{"tools":[{loose}]}},"method":"a""#),
    ] {
        let steps = [false, true].map(|is_short_lived| {
            let gateway = gateway(json!({}));
            if is_short_lived {
                gateway.expect_short_life();
            }
            let mut transaction = read(&gateway, "/mcp", &[]);
            let id =
                parse(asked(transaction.take_request(&call(json!(1)), b"", 0)).body)["id"].take();
            let body = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#).into();
            transaction.take_list(&Response { status: 200, headers: headers(&[JSON]), body })
        });
        assert_eq!(steps[0], steps[1], "{result}");
    }
}

#[test]
fn a_list_is_known_to_be_whole_before_its_stream_ends() {
    let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
    let list = listing(&asked(transaction.take_request(&call(json!(1)), b"", 0)), &tools(5)).body;
    let earlier = b"id: 0\ndata:\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{}}\n\ndata: ";
    let stream = [&earlier[..], &list].concat();
    assert!((0..stream.len()).all(|end| !transaction.has_list(&stream[..end])));
    assert!(transaction.has_list(&stream));
}

#[test]
fn a_reply_ends_alike_with_its_last_bytes_and_after_them() {
    let gateway = gateway(json!({"limits": {"inputBytes": 400}}));
    judge(&gateway, &[], json!(1), 5, 0);
    let answer = |result: Value| json!({"jsonrpc": "2.0", "id": 7, "result": result}).to_string();
    let (sound, unsound) = (answer(json!({"content": []})), answer(json!({"content": "é"})));
    let long = answer(json!({"content": "x".repeat(400)}));
    for reply in
        [&sound, &unsound, &long, &format!("\u{feff} {unsound}"), &format!("data: {unsound}\n\n")]
    {
        for cut in 0..=reply.len() {
            let (first, last) = reply.as_bytes().split_at(cut);
            let [mut apart, mut together] = [(); 2].map(|()| read(&gateway, "/mcp", &[]));
            for transaction in [&mut apart, &mut together] {
                transaction.take_request(&call(json!(1)), b"", 0);
                transaction.push_reply(first);
            }
            let expected = apart.push_reply(last) + &apart.end_reply().rest;
            let expected = Some(expected).filter(|it| it.as_bytes() != last);
            assert_eq!(together.end_reply_with(last).map(|it| it.rest), expected, "{reply} {cut}");
        }
    }
}

#[test]
fn a_failure_answers_the_requests_id() {
    let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
    transaction.take_request(br#"{"jsonrpc":"2.0","id":"a","method":"ping"}"#, b"", 0);
    assert_eq!(parse(transaction.fail(502, "gone").body)["id"], "a");

    let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
    asked(transaction.take_request(&call(json!(1)), b"", 0));
    let failure = transaction.fail(502, "gone");
    assert_eq!(parse(answered(transaction.take_list(&failure)).body)["id"], 7);
    assert_eq!(transaction.take_report().warnings, ["gone"]);
}

#[test]
fn a_list_that_fails_in_any_way_lets_no_call_through() {
    let lost = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":"No session"}}"#;
    for (status, header, body, expected) in [
        (404, JSON, lost, "No session"),
        (200, JSON, "", "HTTP 200 and no result"),
        (200, EVENTS, "data: {\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{}}\n\n", "no result"),
        (200, ("content-encoding", "gzip"), "\u{1f}", "compressed"),
        (503, JSON, "<html>", "HTTP 503"),
    ] {
        let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
        asked(transaction.take_request(&call(json!(1)), b"", 0));
        let list = Response { status, headers: headers(&[header]), body: body.into() };
        let response = answered(transaction.take_list(&list));
        let answer = parse(response.body);
        assert_eq!((response.status, &answer["id"]), (status, &json!(7)));
        assert!(answer["error"]["message"].as_str().unwrap().contains(expected), "{answer}");
        let report = transaction.take_report();
        assert_eq!((report.calls_refused, report.warnings.len()), (1, usize::from(status != 404)));
    }
}

#[test]
fn a_stream_is_fitted_event_by_event_however_it_is_cut() {
    let list = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [
        {"name": "a/é", "inputSchema": {"type": "object"}},
    ]}});
    let early = "id: 0\r\ndata:\r\n\r\n: ping\n\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"a\"}\n\n";
    for size in [1, 7, 1000] {
        let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
        transaction.take_request(br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#, b"", 0);
        assert_eq!(transaction.take_reply_head(200, &headers(&[EVENTS])), Handling::Stream);
        let mut push = |text: &str| -> String {
            text.as_bytes().chunks(size).map(|bytes| transaction.push_reply(bytes)).collect()
        };
        assert_eq!(push(early), early);
        let event = push(&format!("id: 1\ndata: {list}\n\n"));
        let fitted = parse(event.strip_prefix("id: 1\ndata: ").unwrap());
        assert!(!fitted["result"]["tools"][0]["name"].as_str().unwrap().contains('/'));
        assert_eq!(transaction.end_reply().rest, "");
        assert_eq!(transaction.take_report().tools_fitted, 1);
    }
}

#[test]
fn every_spelling_of_the_servers_path_is_read() {
    let gateway = gateway(json!({"models": ["/v1"]}));
    for path in ["/mcp/", "/MCP", "//mcp", "/%6dcp", "/mcp;a", "/a/../mcp", "/mcp/../a", "/mcp?a"] {
        read(&gateway, path, &[]);
    }
    // `new URL(path, base)` makes `/mcp` of the first four, and Rails of the last.
    for path in ["//a/mcp", "/\\a/mcp", "/a%2fb/../mcp", "http://a/mcp", "/mcp.json"] {
        read(&gateway, path, &[]);
    }
    read(&gateway, "/v1/messages", &[]);
    for path in ["/", "/mcps", "/a/mcp", "/a/../b", "//a", "/messages", "/v1/embeddings"] {
        assert!(matches!(open(&gateway, path, &[]), Opening::Pass(_)), "{path}");
    }
    for exempt in [("content-type", "multipart/form-data"), ("authorization", "AWS4-HMAC-SHA256")] {
        assert!(matches!(open(&gateway, "/v1/messages", &[exempt]), Opening::Pass(_)));
        read(&gateway, "/mcp", &[exempt]);
    }
    let get = headers(&[(":method", "GET"), (":path", "/mcp")]);
    assert!(matches!(gateway.open(get.clone()), Opening::Pass(it) if it == get));
}

#[test]
fn a_redirect_does_not_lead_past_the_gateway() {
    let gateway = gateway(json!({"upstream": "http://server.test:3000"}));
    let redirect = |location| headers(&[("content-length", "0"), ("location", location)]);
    let handling = |location| {
        let mut transaction = read(&gateway, "/mcp/", &[]);
        transaction.take_request(br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#, b"", 0);
        transaction.take_reply_head(307, &redirect(location))
    };
    let (own, relative) = ("http://server.test:3000/mcp?a", ("location", "/mcp?a"));
    let expected = Response { status: 307, headers: headers(&[relative]), body: Vec::new() };
    assert_eq!(handling(own), Handling::Replace(expected));
    for other in
        ["https://login.test/mcp", "/a?b=http://server.test:3000/", "http://server.test:3000//a"]
    {
        assert_eq!(handling(other), Handling::Pass, "{other}");
    }

    let mut transaction = read(&gateway, "/mcp/", &[]);
    asked(transaction.take_request(&call(json!(1)), b"", 0));
    let list = Response { status: 307, headers: redirect(own), body: Vec::new() };
    let response = answered(transaction.take_list(&list));
    assert_eq!((response.status, response.headers), (307, headers(&[JSON, relative])));
}

#[test]
fn a_stream_of_junk_does_not_fill_the_report() {
    let mut transaction = read(&gateway(json!({})), "/mcp", &[]);
    transaction.take_request(br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#, b"", 0);
    transaction.take_reply_head(200, &headers(&[EVENTS]));
    assert_eq!(transaction.push_reply(&b"data: junk\n\n".repeat(1500)), "");
    assert_eq!(transaction.take_report().warnings.len(), 1000);
}

/// Two pages. The first is everyone's, and has a tool with a fixed tool's name.
fn page_for(who: (&str, &str), request: &Value) -> Value {
    let tool = |name: &str| json!({"name": name, "inputSchema": {"type": "object"}});
    match request["params"]["cursor"].as_str() {
        None => json!({"tools": [tool("find_tools"), tools(5)["tools"][0]], "nextCursor": "2"}),
        Some(_) => json!({"tools": [tool(&format!("diary_of_{}", who.1))]}),
    }
}

/// What becomes of a call to one of the fixed tools.
fn call_fixed(gateway: &Gateway, who: (&str, &str), name: &str, arguments: Value) -> Step {
    let params = json!({"name": name, "arguments": arguments});
    let body = json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params});
    let mut transaction = read(gateway, "/mcp", &[who]);
    let mut step = transaction.take_request(body.to_string().as_bytes(), b"", 0);
    while let Step::Ask(request) = &step {
        step = transaction.take_list(&listing(request, &page_for(who, &parse(&request.body))));
    }
    step
}

#[test]
fn in_search_mode_a_caller_finds_and_calls_only_its_own_tools() {
    let gateway = gateway(json!({"search": true}));
    gateway.expect_short_life();
    let result = |who, name, arguments| {
        parse(answered(call_fixed(&gateway, who, name, arguments)).body)["result"].take()
    };
    let found = |who| result(who, "find_tools", json!({"query": "diary"}))["content"][0].take();
    assert_eq!(found(ANN)["text"], "diary_of_ann");

    // Bob's own listing ends at the page that he shares with Ann.
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let mut transaction = read(&gateway, "/mcp", &[BOB]);
    transaction.take_request(request.to_string().as_bytes(), b"", 0);
    transaction.take_reply_head(200, &headers(&[JSON]));
    let page = json!({"jsonrpc": "2.0", "id": 1, "result": page_for(BOB, &request)});
    transaction.push_reply(page.to_string().as_bytes());
    let listed = parse(transaction.end_reply().rest)["result"]["tools"].take();
    let names = Vec::from_iter(listed.as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(names, ["find_tools", "describe_tool", "call_tool"]);

    for name in ["describe_tool", "call_tool"] {
        assert_eq!(result(BOB, name, json!({"name": "diary_of_ann"}))["isError"], true);
    }
    assert_eq!(found(BOB)["text"], "diary_of_bob");
    assert_eq!(found(ANN)["text"], "diary_of_ann");

    let count = |n: Value| json!({"name": "count", "arguments": {"n": n}});
    assert_eq!(result(BOB, "call_tool", count(json!(9)))["isError"], true);
    let step = call_fixed(&gateway, BOB, "call_tool", count(json!("3")));
    let Step::Forward(Changes { body: Some(body), .. }) = step else { panic!("{step:?}") };
    assert_eq!(parse(body), parse(call(json!(3))));
}

#[test]
fn a_request_that_cannot_be_read_is_answered() {
    let gateway = gateway(json!({"limits": {"inputBytes": 200}}));
    for header in [("content-encoding", "gzip"), ("content-type", "a/json; Charset=\"utf-7\"")] {
        let Opening::Answer(answer, report) = open(&gateway, "/mcp", &[header]) else { panic!() };
        assert_eq!((answer.status, report.calls_refused), (415, 1));
    }
    let without_id = br#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"a"}}"#;
    let nameless = br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{}}"#;
    let batch = [b"[", &call(json!(1))[..], b"]"].concat();
    let bodies = [
        (&[b' '; 201][..], 413),
        (b"\xff", 400),
        (b"", 400),
        (b"{", 400),
        (without_id, 400),
        (nameless, 200),
        (&batch, 400),
    ];
    for (body, status) in bodies {
        let mut transaction = read(&gateway, "/mcp", &[("content-type", "a/json; charset=UTF-8")]);
        assert_eq!(answered(transaction.take_request(body, b"", 0)).status, status);
        assert_eq!(transaction.take_report().calls_refused, 1);
    }
}

#[test]
fn a_reply_that_cannot_be_read_becomes_an_error() {
    let mut transaction = read(&gateway(json!({"limits": {"inputBytes": 200}})), "/mcp", &[]);
    transaction.take_request(br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#, b"", 0);
    let compressed =
        transaction.take_reply_head(200, &headers(&[JSON, ("content-encoding", "br")]));
    assert!(matches!(compressed, Handling::Replace(it) if it.status == 502));
    assert_eq!(transaction.take_reply_head(500, &headers(&[JSON])), Handling::Pass);

    let answer = parse(transaction.push_reply(&[b'{'; 201]));
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(1), &json!(-32603)));
    assert_eq!(transaction.push_reply(b"}") + &transaction.end_reply().rest, "");
}

#[test]
fn a_mistake_in_the_configuration_is_named() {
    for (config, words) in [
        ("[]", "must be a JSON object"),
        (r#"{"target":"gemeni"}"#, "gemini"),
        (r#"{"listTtl":1}"#, "`listTtlMs`"),
        (r#"{"retries":-1}"#, "option `retries`"),
        (r#"{"mcp":["mcp"]}"#, "begins with `/`"),
        (r#"{"upstream":"localhost:1"}"#, "http://"),
        (r#"{"upstream":"http://a:b@c"}"#, "no user"),
        (r#"{"upstream":"http://a/api"}"#, "name it in `mcp`"),
    ] {
        let error = read_config(config).and_then(Gateway::new).err().unwrap().to_string();
        assert!(error.contains(words), "{config}: {error}");
    }
    assert!(read_config("\u{feff}{}\r\n").unwrap().is_empty());
}

fn chat(history: Value) -> Vec<u8> {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer", "maximum": 5}});
    let schema = json!({"type": "object", "properties": {"m": map}, "required": ["m"]});
    let function = json!({"name": "set", "strict": true, "parameters": schema});
    let tools = json!([{"type": "function", "function": function}]);
    json!({"tools": tools, "messages": history}).to_string().into()
}

fn turn(arguments: &str) -> Value {
    let function = json!({"name": "set", "arguments": arguments});
    json!({"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": function}]})
}

fn reply(transaction: &mut Transaction, status: u16, value: u32) -> toolshape::gateway::Ending {
    let message = turn(&format!(r#"{{"m":   [{{"key":"a","value":{value}}}]}}"#));
    let body =
        json!({"choices": [{"index": 0, "finish_reason": "tool_calls", "message": message}]});
    transaction.take_reply_head(status, &headers(&[JSON]));
    assert_eq!(transaction.push_reply(body.to_string().as_bytes()), "");
    transaction.end_reply()
}

#[test]
fn a_model_is_asked_again_and_its_spelling_is_kept_for_one_caller() {
    let gateway = gateway(json!({}));
    let mut transaction = read(&gateway, "/v1/chat/completions", &[ANN, ("idempotency-key", "k")]);
    transaction.take_request(&chat(json!([])), b"", 0);
    let retry = reply(&mut transaction, 200, 9).retry.unwrap();
    assert_eq!(retry.headers.get("idempotency-key"), b"k-2");
    let restored = parse(reply(&mut transaction, 200, 1).rest)["choices"][0]["message"].take();
    assert_eq!(restored, turn(r#"{"m":{"a":1}}"#));
    let counts = transaction.take_report().counts().map(|(_, count)| count);
    assert_eq!(counts, [1, 1, 0, 1, 0]);

    for (who, is_remembered) in [(BOB, false), (ANN, true)] {
        let mut next = read(&gateway, "/v1/chat/completions", &[who]);
        let step = next.take_request(&chat(json!([restored])), b"", 0);
        let Step::Forward(Changes { body: Some(body), .. }) = step else { panic!("{step:?}") };
        assert_eq!(body.contains(":   ["), is_remembered);
    }
}

#[test]
fn a_retry_that_fails_ends_in_the_refusal() {
    let mut transaction = read(&gateway(json!({})), "/v1/chat/completions", &[]);
    transaction.take_request(&chat(json!([])), b"", 0);
    assert!(reply(&mut transaction, 200, 9).retry.is_some());
    let ending = reply(&mut transaction, 429, 1);
    assert_eq!((ending.status, ending.retry), (Some(422), None));
    let message = parse(ending.rest)["error"]["message"].to_string();
    assert!(message.contains("set: $.m") && message.contains("status 429"), "{message}");
}
