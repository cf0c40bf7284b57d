use toolshape::Reply;

use super::*;

fn result_of(api: &Api, reply: Value) -> Value {
    serde_json::from_str(&api.toolset.result("post", Reply::Json(&reply.to_string())).unwrap())
        .unwrap()
}

fn result(status: u16, media_type: &str, body: &str) -> Value {
    let reply = json!({"status": status, "headers": {"Content-Type": media_type}, "body": body});
    result_of(&Api::post("/", json!({}), json!({})), reply)
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn json_is_structured_and_keeps_its_digits() {
    let list = result(200, "application/vnd.api+json; charset=utf-8", "[12345678901234567890]");
    assert_eq!(text(&list), "[12345678901234567890]");
    assert_eq!(list["structuredContent"], json!({"result": [12345678901234567890_u64]}));
    for (media_type, body) in
        [("text/plain", "12"), ("application/json", "{oops"), ("text/csv", "a,b")]
    {
        assert_eq!(
            result(200, media_type, body),
            json!({"content": [{"type": "text", "text": body}]})
        );
    }
}

#[test]
fn what_is_no_response_is_a_body() {
    let api = Api::post("/", json!({}), json!({}));
    for body in [json!({"status": 404, "id": 1}), json!({"content": [], "isError": true})] {
        let result = result_of(&api, body.clone());
        assert_eq!((&result["structuredContent"], &result["isError"]), (&body, &Value::Null));
    }
}

#[test]
fn bytes_become_the_block_for_their_type() {
    let api = Api::post("/", json!({}), json!({}));
    let block = |media_type| {
        let reply =
            json!({"status": 200, "headers": {"content-type": media_type}, "bodyBase64": "/A=="});
        result_of(&api, reply)["content"][0].take()
    };
    assert_eq!(
        block("audio/wav"),
        json!({"type": "audio", "data": "/A==", "mimeType": "audio/wav"})
    );
    assert_eq!(block("application/zip")["resource"]["blob"], "/A==");
    assert_eq!(block("text/plain; charset=ISO-8859-1")["text"], "ü");
    assert_eq!(
        result(200, "application/pdf", "%PDF")["content"][0]["resource"]["blob"],
        "JVBERg=="
    );
}

#[test]
fn an_error_status_says_what_to_do() {
    let problem = result(
        422,
        "application/problem+json",
        r#"{"title":"Bad","detail":"Too old.","field":"age"}"#,
    );
    assert_eq!(problem["isError"], true);
    assert_eq!(
        text(&problem),
        "The API answered HTTP 422: the request was refused.\nBad: Too old.\n{\"field\":\"age\"}"
    );
    let page = result(502, "text/html", "<html><title> Bad Gateway </title><body>…");
    assert!(text(&page).ends_with("taken effect.\n(an HTML page, \"Bad Gateway\")"), "{page}");
    assert!(text(&result(400, "text/plain", &"ü".repeat(9000))).ends_with("ü… (cut short)"));
}

#[test]
fn a_reply_that_breaks_its_schema_still_reaches_the_model() {
    let content = json!({"application/json": {"schema": {"type": "object", "properties": {"n": {"type": "integer"}}}}});
    let api = Api::post("/", json!({"responses": {"200": {"content": content}}}), json!({}));
    let broken = result_of(
        &api,
        json!({"status": 200, "headers": {"link": ["<a>", "<b>"]}, "body": {"n": "x"}}),
    );
    assert_eq!(column(&broken["content"], "text"), [r#"{"n":"x"}"#, "Link: <a>, <b>"]);
    assert_eq!(broken["structuredContent"], json!({"n@raw": "x"}));
    let empty = result_of(&api, json!({"status": 204}));
    assert_eq!((&empty["structuredContent"], &empty["isError"]), (&json!({}), &Value::Null));
}

#[test]
fn a_body_that_nests_too_deeply_keeps_its_status_and_its_data() {
    let api = Api::post("/", json!({}), json!({}));
    let body = format!("{}7{}", "[".repeat(300), "]".repeat(300));
    let reply = format!(r#"{{"status":400,"body":{body}}}"#);
    let result = api.toolset.result("post", Reply::Json(&reply)).unwrap();
    assert!(result.contains("HTTP 400") && result.contains(&body), "{result}");
}

#[test]
fn an_error_in_another_encoding_is_still_read() {
    let headers = json!({"content-type": "text/plain; charset=windows-1252"});
    let reply = json!({"status": 400, "headers": headers, "bodyBase64": "bm8gY2Fm6Q=="});
    let result = result_of(&Api::post("/", json!({}), json!({})), reply);
    assert!(text(&result).ends_with("\nno caf\u{fffd}"), "{result}");
}
