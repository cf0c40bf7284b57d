//! Requests and results.

use toolshape::{CallOptions, Reply, Toolset};

use super::*;

fn toolset() -> (Toolset, Value) {
    let mut catalog = generate(json!({
        "schema": "scalar Big enum Size { S } type Query { size(ids: [ID], big: Big): Size! }",
        "operations": "query Q($ids: [ID], $big: Big) { size(ids: $ids, big: $big) }",
        "scalars": {"Big": "integer"},
        "outputSchemas": true,
    }))
    .unwrap();
    let options = json!({"target": "mcp", "limits": {"inputBytes": 5000}});
    let toolset =
        toolshape::fit(&catalog.to_string(), &toolshape::api::parse_options(options).unwrap());
    (toolset.unwrap(), catalog["tools"][0]["outputSchema"].take())
}

#[test]
fn integers_are_sent_by_their_digits() {
    let (toolset, _) = toolset();
    for (sent, variables) in [
        (
            r#"{"ids":[9007199254740993.0,1e19]}"#,
            r#"{"ids":["9007199254740993","10000000000000000000"]}"#,
        ),
        (r#"{"big":9007199254740993.0}"#, r#"{"big":9007199254740993}"#),
        (r#"{"big":123456789012345678901234567890}"#, r#"{"big":123456789012345678901234567890}"#),
    ] {
        let request = toolset.call("Q", sent).unwrap().request.unwrap();
        assert!(
            request.to_json().ends_with(&format!(r#""Q","variables":{variables}}}"#)),
            "{sent}"
        );
        assert_eq!(request.binary_body(), None);
        let serialized = serde_json::to_string(&request).ok();
        assert_eq!(serialized, Some(request.to_json()).filter(|_| !sent.contains("12345")));
    }
    let mut as_doubles = CallOptions::default();
    as_doubles.sent_as_doubles = true;
    assert!(toolset.call_with("Q", r#"{"ids":[9007199254740992]}"#, &as_doubles).is_err());
}

#[test]
fn every_item_is_repaired_and_few_are_reported() {
    let text = json!({"ids": vec![1; 20_000]}).to_string();
    let call = toolset().0.call("Q", &text).unwrap();
    assert_eq!(call.arguments, json!({"ids": vec!["1"; 20_000]}).to_string());
    assert!((1..=101).contains(&call.repairs.len()));
    assert_eq!(call.repairs.last().unwrap().code, "repairs-truncated");
}

#[test]
fn a_response_that_the_output_schema_refuses_is_set_aside() {
    let (toolset, schema) = toolset();
    for (data, name) in [(json!({"size": "S"}), "data"), (json!({"size": "XL"}), "data@raw")] {
        let result = toolset.result("Q", Reply::Json(&json!({"data": data}).to_string())).unwrap();
        let result: Value = serde_json::from_str(&result).unwrap();
        assert_eq!(
            (result.get("isError"), &result["structuredContent"]),
            (None, &json!({name: data}))
        );
        assert_verdicts(&schema, json!([result["structuredContent"]]), json!([]));
    }
}

#[test]
fn a_response_over_a_limit_is_an_error_only_if_it_has_errors() {
    let (toolset, schema) = toolset();
    let deep = "[".repeat(200) + &"]".repeat(200);
    for value in [format!("{:?}", "a".repeat(5000)), deep, "1e999".to_owned()] {
        for (errors, is_error) in [("[]", None), (r#"[{"message":"no"}]"#, Some(&json!(true)))] {
            let response = format!(r#"{{"data":{{"size":{value}}},"errors":{errors}}}"#);
            for reply in [response.clone(), json!(response).to_string()] {
                let result = toolset.result("Q", Reply::Json(&reply)).unwrap();
                let result: Value = serde_json::from_str(&result).unwrap();
                assert_eq!(
                    (result.get("isError"), &result["content"][1]["text"]),
                    (is_error, &json!(response))
                );
                assert_verdicts(&schema, json!([result["structuredContent"]]), json!([]));
            }
        }
    }
}
