//! The vendor filter. The tests with real clients are in `npm/test/clients`.

use serde_json::{Value, json};
use toolshape::Options;
use toolshape::vendor::{Ending, Exchange, Next, Policy, VendorFilter};

const CHAT: &str = "/v1/chat/completions";

fn filter() -> VendorFilter {
    VendorFilter::new(&Options::default(), Policy::default()).unwrap()
}

fn start(url: &str, body: &Value) -> Exchange {
    filter().request(url, &body.to_string()).unwrap().unwrap()
}

fn sent(url: &str, body: &Value) -> Value {
    serde_json::from_str(start(url, body).request()).unwrap()
}

/// An object whose `m` is a map of integers.
fn with_map() -> Value {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    json!({"type": "object", "properties": {"m": map}, "required": ["m"]})
}

fn function(name: &str, strict: bool) -> Value {
    json!({"type": "function", "function": {"name": name, "parameters": with_map(), "strict": strict}})
}

fn chat() -> Exchange {
    start(
        CHAT,
        &json!({"messages": [], "tools": [function("a.b", true), function("plain", false)]}),
    )
}

fn chunk(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]}))
}

fn piece(index: usize, name: Option<&str>, arguments: &str) -> String {
    chunk(
        json!({"tool_calls": [{"index": index, "function": {"name": name, "arguments": arguments}}]}),
    )
}

fn finish(exchange: &mut Exchange, reply: &str) -> (String, Ending) {
    let passed = exchange.push(reply.as_bytes());
    let ending = exchange.end();
    (passed + &ending.rest, ending)
}

/// What a client makes of the pieces of one call.
fn arguments_in(stream: &str, index: usize) -> String {
    let events = stream.lines().filter_map(|line| line.strip_prefix("data: "));
    let calls = events.filter_map(|data| serde_json::from_str::<Value>(data).ok());
    let calls = calls.map(|event| event["choices"][0]["delta"]["tool_calls"][0].clone());
    let own = calls.filter(|call| call["index"] == index);
    own.map(|call| call["function"]["arguments"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn all_other_bytes_of_a_request_and_a_reply_are_kept() {
    let schema = with_map();
    let request = |name: &str, input: &str| {
        format!(
            r#""messages" : [{{"role":"assistant","content":[ {{"type":"thinking","signature":"a\/b\u003d \ud83d"}},
            {{"type":"tool_use", "name": "{name}", "input": {input} }}]}}], "seed": 1.50e0 }}"#
        )
    };
    let tools = format!(
        r#"{{"tools":[{{"type": "bash_20250124", "name":"bash"}}, {{"name":"a.b","strict":true,"input_schema":{schema},"defer_loading":true}}],"#
    );
    let body = tools + &request("a.b", r#"{"m":{"k":12345678901234567890}}"#);
    let mut exchange = filter().request("/v1/messages", &body).unwrap().unwrap();
    let written = r#"{"m":[{"key":"k","value":12345678901234567890}]}"#;
    assert!(exchange.request().ends_with(&request("a_b", written)), "{}", exchange.request());
    assert!(
        exchange.request().starts_with(r#"{"tools":[{"type": "bash_20250124", "name":"bash"}, "#)
    );
    assert!(exchange.request().contains(r#""defer_loading":true"#));

    let reply = |name: &str, input: &str| {
        format!(
            r#" {{"content": [{{"type":"redacted_thinking","data":"\u003d"}}, {{"type":"tool_use","name":"bash","input":{{ }}}},
            {{"type":"tool_use","name":"{name}","input":{input}}}], "stop_reason": "tool_use"}} "#
        )
    };
    let restored = reply("a.b", r#"{"m":{"k":12345678901234567890}}"#);
    assert_eq!(finish(&mut exchange, &reply("a_b", written)).0, restored);
}

#[test]
fn strict_and_other_tools_share_their_names() {
    let tools = [function("a.b", true), function("a_b", false)];
    let sent = sent(CHAT, &json!({"tools": tools}));
    let [strict, other] = [0, 1].map(|index| &sent["tools"][index]["function"]);
    assert!(strict["name"].as_str().unwrap().starts_with("a_b_"));
    assert_eq!(strict["parameters"]["properties"]["m"]["type"], "array");
    assert_eq!(*other, tools[1]["function"]);
}

#[test]
fn a_host_chooses_its_target() {
    let tool = json!({"function": {"name": "t", "description": "a ".repeat(1000)}});
    let length = |url| sent(url, &json!({"tools": [tool]}))["tools"][0].to_string().len();
    assert!(length("https://a.openai.azure.com/openai/v1/chat/completions?api-version=1") < 1100);
    assert!(length("https://api.openai.com/v1/chat/completions") > 2000);
}

#[test]
fn each_namespace_has_its_own_tools() {
    let tool = |strict| json!({"type": "function", "name": "a.b", "parameters": with_map(), "strict": strict});
    let call = |namespace: Option<&str>, name, arguments| json!({"type": "function_call", "namespace": namespace, "name": name, "arguments": arguments});
    let choice = json!({"type": "allowed_tools", "tools": [{"type": "function", "name": "a.b"}]});
    let tools = json!([tool(false), {"type": "namespace", "name": "n", "tools": [tool(true)]}]);
    let mut exchange = start("/v1/responses", &json!({"tools": tools, "tool_choice": choice}));
    assert!(!exchange.request().contains("a.b"));

    let reply = json!({"output": [call(None, "a_b", r#"{"m":{}}"#), call(Some("n"), "a_b", r#"{"m":[]}"#)]});
    let meant = json!({"output": [call(None, "a.b", r#"{"m":{}}"#), call(Some("n"), "a.b", r#"{"m":{}}"#)]});
    assert_eq!(finish(&mut exchange, &reply.to_string()).0, meant.to_string());
}

#[test]
fn examples_and_references_are_written_for_the_model() {
    let tool = json!({"name": "a.b", "strict": true, "input_schema": with_map(), "input_examples": [{"m": {"k": 1}}]});
    let result =
        json!({"type": "tool_result", "content": [{"type": "tool_reference", "tool_name": "a.b"}]});
    let sent = sent("/v1/messages", &json!({"tools": [tool], "messages": [{"content": [result]}]}));
    assert_eq!(sent["tools"][0]["input_examples"], json!([{"m": [{"key": "k", "value": 1}]}]));
    assert_eq!(sent["messages"][0]["content"][0]["content"][0]["tool_name"], "a_b");
}

#[test]
fn gemini_is_read_in_snake_case_and_as_a_list_of_chunks() {
    let declared = json!([{"name": "t", "parameters": with_map()}, {"name": "none", "parameters": {"type": "OBJECT"}}]);
    let body = json!({"tools": {"function_declarations": declared}, "contents": []});
    let mut exchange = start("/v1beta/models/m:streamGenerateContent", &body);
    assert!(exchange.request().contains(r#"{"name":"none"}"#), "{}", exchange.request());

    let chunks = |args| {
        let parts = [json!({"text": "Hi"}), json!({"functionCall": {"name": "t", "args": args}})];
        json!(parts.map(|part| json!({"candidates": [{"content": {"parts": [part]}}]}))).to_string()
    };
    assert_eq!(finish(&mut exchange, &chunks(json!({"m": []}))).0, chunks(json!({"m": {}})));
}

#[test]
fn the_source_name_of_a_renamed_tool_is_no_way_past_the_guard() {
    let tools = [function("a.b", true), json!({"type": "custom", "custom": {"name": "c"}})];
    let mut exchange = start(CHAT, &json!({"tools": tools}));
    let (passed, ending) =
        finish(&mut exchange, &(piece(0, Some("a.b"), "{}") + "data: [DONE]\n\n"));
    assert_eq!((passed.as_str(), ending.next), ("", Next::Retry));
}

#[test]
fn interleaved_calls_are_restored_however_the_stream_is_cut() {
    let stream = [
        piece(0, Some("a_b"), r#"{"m":[{"key":"é","#),
        piece(1, Some("plain"), r#"{"m": "#),
        chunk(json!({"content": "Hi"})),
        piece(0, None, r#""value":1}]}"#),
        piece(1, None, "{}}"),
        "data: [DONE]\n\n".into(),
    ];
    let stream = stream.concat().replace('\n', "\r\n");
    let (whole, ending) = finish(&mut chat(), &stream);
    assert_eq!(ending.next, Next::Done);
    assert_eq!(
        [0, 1].map(|index| arguments_in(&whole, index)),
        [r#"{"m":{"é":1}}"#, r#"{"m": {}}"#]
    );

    let mut exchange = chat();
    let passed: String = stream.as_bytes().chunks(1).map(|byte| exchange.push(byte)).collect();
    assert_eq!(passed + &exchange.end().rest, whole);
}

#[test]
fn a_call_that_has_begun_to_stream_is_repaired_only_after_what_the_client_has() {
    let stream =
        |first, last| piece(0, Some("plain"), first) + &piece(0, None, last) + "data: [DONE]\n\n";
    let (passed, _) = finish(&mut chat(), &stream(r#"{"m":{"k":"#, r#""1"}}"#));
    assert_eq!(arguments_in(&passed, 0), r#"{"m":{"k":1}}"#);

    let (passed, ending) = finish(&mut chat(), &stream(r#"{"m":{"k":"1""#, "}}"));
    assert_eq!(arguments_in(&passed, 0), r#"{"m":{"k":"1""#);
    assert_eq!(
        (ending.next, ending.refusals[0].errors[0].keyword.as_str()),
        (Next::Refuse, "type")
    );
}

#[test]
fn a_vendors_error_passes_in_place_of_a_held_call() {
    let error = "data: {\"error\":{\"message\":\"overloaded\"}}\n\n";
    let (passed, ending) = finish(&mut chat(), &(piece(0, Some("a_b"), "{") + error));
    assert_eq!((passed.as_str(), ending.next), (error, Next::Done));
}

#[test]
fn no_call_passes_after_a_vendors_error() {
    let (error, done) = ("data: {\"error\":{}}\n\n", "data: [DONE]\n\n");
    let (passed, _) = finish(&mut chat(), &[error, &piece(0, Some("plain"), "{}"), done].concat());
    assert_eq!(passed, [error, done].concat());
}

#[test]
fn geminis_enum_of_integers_holds_integers() {
    let floor = json!({"type": "INTEGER", "format": "enum", "enum": ["1", "2"]});
    let parameters = json!({"type": "OBJECT", "properties": {"floor": floor}});
    let tools = json!([{"functionDeclarations": [{"name": "t", "parameters": parameters}]}]);
    let mut exchange = start("/m:generateContent", &json!({"tools": tools}));
    let reply = |floor| {
        let part = json!({"functionCall": {"name": "t", "args": {"floor": floor}}});
        json!({"candidates": [{"content": {"parts": [part]}}]}).to_string()
    };
    assert_eq!(finish(&mut exchange, &reply(json!("2"))).0, reply(json!(2)));
    assert!(exchange.take_findings().iter().all(|it| it.code != "schema-mended"));
}

#[test]
fn partial_arguments_that_stop_or_contradict_themselves_are_refused() {
    let tools = json!([{"functionDeclarations": [{"name": "t", "parameters": with_map()}]}]);
    let event = |call| json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]});
    let opening = event(json!({"name": "t", "willContinue": true}));
    let gap = event(json!({"partialArgs": [{"jsonPath": "$.m[9].value", "numberValue": 1}]}));
    for events in [json!([opening]), json!([opening, gap])] {
        let mut exchange = start("/m:streamGenerateContent", &json!({"tools": tools}));
        let (passed, ending) = finish(&mut exchange, &crate::reply_text(&events));
        assert!(!passed.contains("functionCall"));
        assert_eq!(ending.refusals[0].errors[0].keyword, "incomplete");
    }
}

#[test]
fn a_retry_in_a_conversation_sends_only_the_results() {
    let tool = json!({"type": "function", "name": "t", "parameters": with_map()});
    let mut exchange =
        start("/responses", &json!({"tools": [tool], "conversation": "c", "input": "Go"}));
    let call = json!({"type": "function_call", "call_id": "1", "name": "t", "arguments": "{}"});
    finish(&mut exchange, &json!({"output": [call]}).to_string());
    let input = &serde_json::from_str::<Value>(exchange.request()).unwrap()["input"];
    assert_eq!((input.as_array().unwrap().len(), &input[0]["call_id"]), (1, &json!("1")));
}

fn stream_of(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

#[test]
fn a_deferred_tool_whose_namespace_is_its_name_is_restored_and_guarded() {
    let tool = json!({"type": "function", "name": "a.b", "parameters": with_map(), "strict": true, "defer_loading": true});
    let call = |name, arguments| json!({"type": "function_call", "namespace": name, "name": name, "arguments": arguments});
    let (written, meant) = (call("a_b", r#"{"m":[]}"#), call("a.b", r#"{"m":{}}"#));
    let body = json!({"tools": [{"type": "tool_search"}, tool], "input": [meant]});
    assert_eq!(sent("/responses", &body)["input"][0], written);

    let reply = |call: Value| json!({"output": [call]}).to_string();
    assert_eq!(finish(&mut start("/responses", &body), &reply(written)).0, reply(meant));
    let (passed, ending) = finish(&mut start("/responses", &body), &reply(call("a_b", "{}")));
    assert_eq!((passed.as_str(), ending.next), ("", Next::Retry));
}

#[test]
fn the_wrong_namespace_is_no_way_past_the_guard() {
    let tool = |name| json!({"type": "function", "name": name, "parameters": with_map()});
    let namespace = json!({"type": "namespace", "name": "n", "tools": [tool("inner")]});
    let body = json!({"tools": [{"type": "web_search"}, tool("outer"), namespace]});
    for (namespace, name) in [(None, "inner"), (Some("functions"), "outer")] {
        let call = json!({"type": "function_call", "namespace": namespace, "name": name, "arguments": "{}"});
        let reply = json!({"output": [call]}).to_string();
        assert_eq!(finish(&mut start("/responses", &body), &reply).1.next, Next::Retry, "{name}");
    }
}

#[test]
fn reasoning_without_text_stays_before_the_text_that_it_led_to() {
    let tool = json!({"type": "function", "name": "t", "inputSchema": with_map()});
    let mut exchange = start("ai-sdk:openai.responses", &json!({"tools": [tool]}));
    let kinds = ["reasoning-start", "reasoning-end", "text-start", "text-end"];
    let stream = stream_of(&kinds.map(|kind| json!({"type": kind, "id": "1"})));
    assert_eq!(exchange.push(stream.as_bytes()), stream);
}

#[test]
fn a_client_gets_one_role_however_a_retried_stream_began() {
    let call =
        |arguments| json!([{"index": 0, "function": {"name": "a_b", "arguments": arguments}}]);
    for opening in [stream_of(&[json!({"choices": []})]), chunk(json!({"role": "assistant"}))] {
        let mut exchange = chat();
        let passed = ["{}", r#"{"m":[]}"#].map(|arguments| {
            let turn = chunk(json!({"role": "assistant", "tool_calls": call(arguments)}));
            finish(&mut exchange, &format!("{opening}{turn}data: [DONE]\n\n")).0
        });
        assert_eq!(passed.concat().matches("assistant").count(), 1, "{passed:?}");
    }
}

#[test]
fn a_refused_call_never_parses_though_more_text_follows_it() {
    let pieces = [r#"{"m":{"\"}":"#, r#""x"}}"#, r#"{"m":"#, "{}}"];
    let stream = pieces.map(|it| piece(0, Some("plain"), it)).concat() + "data: [DONE]\n\n";
    let (passed, ending) = finish(&mut chat(), &stream);
    assert_eq!((arguments_in(&passed, 0).as_str(), ending.next), (pieces[0], Next::Refuse));
}

#[test]
fn a_failed_response_lists_no_unjudged_call() {
    let tool = json!({"type": "function", "name": "t", "parameters": with_map()});
    let failure = |output| {
        stream_of(&[
            json!({"type": "response.failed", "response": {"error": {}, "output": output}}),
        ])
    };
    let (reasoning, call) = (
        json!({"type": "reasoning"}),
        json!({"type": "function_call", "name": "t", "arguments": "{}"}),
    );
    let mut exchange = start("/responses", &json!({"tools": [tool]}));
    assert_eq!(
        finish(&mut exchange, &failure(json!([reasoning, call]))).0,
        failure(json!([reasoning]))
    );
}

#[test]
fn text_before_a_call_of_another_kind_need_not_be_an_output() {
    let body = json!({"text": {"format": {"type": "json_schema", "schema": with_map()}}});
    let text = json!({"type": "message", "content": [{"type": "output_text", "text": "On it."}]});
    let call = json!({"type": "custom_tool_call", "call_id": "1"});
    let reply = json!({"output": [text, call]}).to_string();
    assert_eq!(finish(&mut start("/responses", &body), &reply).0, reply);
    let answer = json!({"output": [call, text]}).to_string();
    assert_eq!(finish(&mut start("/responses", &body), &answer).1.next, Next::Refuse);
}

#[test]
fn claude_on_vertex_ai_is_watched() {
    let url = |end| {
        format!("https://aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/{end}")
    };
    let body = json!({"messages": [], "tools": [{"name": "a.b", "input_schema": with_map()}]});
    for end in ["anthropic/models/m:rawPredict", "anthropic/models/m:streamRawPredict"] {
        assert_eq!(
            sent(&url(end), &body)["tools"],
            json!([{"name": "a_b", "input_schema": with_map()}])
        );
    }
    for end in ["anthropic/models/count-tokens:rawPredict", "mistralai/models/m:rawPredict"] {
        assert!(!VendorFilter::watches(&url(end)));
    }
}

#[test]
fn geminis_schemas_are_read_in_snake_case_and_with_references() {
    let list = json!({"type": "ARRAY", "max_items": "1", "items": {"ref": "#/defs/n"}});
    let properties = json!({"ref": {"any_of": [{"type": "BOOLEAN"}, list]}});
    let parameters =
        json!({"type": "OBJECT", "properties": properties, "defs": {"n": {"type": "INTEGER"}}});
    let body =
        json!({"tools": [{"functionDeclarations": [{"name": "t", "parameters": parameters}]}]});
    for (value, next) in
        [(json!([1]), Next::Done), (json!([1, 2]), Next::Retry), (json!(["x"]), Next::Retry)]
    {
        let part = json!({"functionCall": {"name": "t", "args": {"ref": value}}});
        let reply = json!({"candidates": [{"content": {"parts": [part]}}]}).to_string();
        assert_eq!(finish(&mut start("/m:generateContent", &body), &reply).1.next, next, "{value}");
    }
}

#[test]
fn what_is_held_is_bounded() {
    let mut options = Options::default();
    options.limits.input_bytes = 2000;
    let filter = VendorFilter::new(&options, Policy::default()).unwrap();
    let body = json!({"tools": [function("a.b", true)]}).to_string();
    let next = |reply: String| finish(&mut filter.request(CHAT, &body).unwrap().unwrap(), &reply).1;
    assert_eq!(next(chunk(json!({"content": "Hi"})).repeat(100)).next, Next::Done);
    for reply in [piece(0, Some("a_b"), " ").repeat(100), "data: ".repeat(1000), "[".repeat(3000)] {
        assert_eq!(next(reply).refusals[0].errors[0].keyword, "limit");
    }
}

#[test]
fn no_damage_to_an_exchange_panics_or_makes_malformed_json() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../host-tests/golden");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases =
        files.map(|it| serde_json::from_slice::<Value>(&std::fs::read(it).unwrap()).unwrap());
    let (filter, mut exchanges) = (filter(), 0);
    for case in cases.filter(|case| case["operation"] == "exchange") {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut case = case.clone();
            damage(&mut case[if random.bool() { "request" } else { "replies" }], &mut random);
            let url = case["url"].as_str().unwrap();
            let Ok(Some(mut exchange)) = filter.request(url, &case["request"].to_string()) else {
                continue;
            };
            exchanges += 1;
            for reply in case["replies"].as_array().into_iter().flatten() {
                let (passed, _) = finish(&mut exchange, &crate::reply_text(reply));
                let documents = passed.lines().map(|line| line.trim_start_matches("data: "));
                for text in documents.chain([exchange.request()]).filter(|it| it.starts_with('{')) {
                    assert!(serde_json::from_str::<Value>(text).is_ok(), "{text} from {case}");
                }
            }
        }
    }
    assert!(exchanges > 300);
}

/// Replaces one value, most often a deep one.
fn damage(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = random.choice(children).filter(|_| random.u8(..8) > 0) {
        return damage(child, random);
    }
    *value = random
        .choice([json!(null), json!(""), json!("é{"), json!([]), json!({}), json!(7)])
        .unwrap();
}
