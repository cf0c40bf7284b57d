//! `x-mcp-header`, on the client's side and the server's.

use serde_json::{Value, json};

use super::{Fitted, fit, taking};

fn mirrored(kind: impl Into<Value>) -> Value {
    json!({ "type": kind.into(), "x-mcp-header": "H" })
}

fn header(fitted: &Fitted, x: Value) -> Option<String> {
    let text = json!({ "x": x }).to_string();
    let (name, value) = fitted.toolset.call("t", &text).unwrap().headers.pop()?;
    assert_eq!(name, "Mcp-Param-H");
    Some(value)
}

fn is_advertised(fitted: &Fitted) -> bool {
    fitted.toolset.tools().contains("x-mcp-header")
}

#[test]
fn no_value_can_break_a_header_line() {
    let fitted = fit(&taking(mirrored("string")), "mcp");
    for (value, expected) in [
        ("a b", "a b"),
        ("a\r\nb", "=?base64?YQ0KYg==?="),
        (" a", "=?base64?IGE=?="),
        ("é", "=?base64?w6k=?="),
        ("=?base64?=", "=?base64?PT9iYXNlNjQ/PQ==?="),
    ] {
        assert_eq!(header(&fitted, json!(value)).unwrap(), expected);
        let headers = [("mcp-param-h".to_owned(), expected.to_owned())];
        fitted.toolset.check_headers("t", &json!({ "x": value }).to_string(), &headers).unwrap();
    }
}

#[test]
fn a_number_is_mirrored_and_advertised_only_on_request() {
    for advertises in [false, true] {
        let options = json!({ "target": "mcp", "numberHeaders": advertises });
        let fitted = fit(&taking(mirrored("number")), options);
        assert_eq!(header(&fitted, json!(2.5)).unwrap(), "2.5");
        assert_eq!(is_advertised(&fitted), advertises);
        assert_eq!(fitted.codes() == ["header-withheld"], !advertises);
        assert_eq!(fitted.toolset.check_headers("t", r#"{"x":2.5}"#, &[]).is_err(), advertises);
    }
}

#[test]
fn a_withheld_annotation_still_gives_its_header() {
    let fitted = fit(&taking(mirrored(["integer", "null"])), "gemini");
    assert!(!is_advertised(&fitted));
    assert_eq!(header(&fitted, json!(-7)).unwrap(), "-7");
    assert_eq!(header(&fitted, json!(null)), None);
}

#[test]
fn a_faulty_annotation_is_located_and_the_tool_stays() {
    let twice = json!({ "a": mirrored("string"), "b": { "type": "string", "x-mcp-header": "h" } });
    for (schema, place) in [
        (json!({ "type": "string", "x-mcp-header": "a b" }), ""),
        (json!({ "type": "string", "x-mcp-header": 1 }), ""),
        (mirrored("array"), ""),
        (json!({ "type": "array", "items": mirrored("string") }), "/items"),
        (json!({ "anyOf": [mirrored("string"), { "type": "boolean" }] }), "/anyOf/0"),
        (json!({ "type": "object", "properties": twice }), "/properties/b"),
    ] {
        let fitted = fit(&taking(schema), "mcp");
        assert_eq!(fitted.codes(), ["header-invalid"]);
        let pointer = &fitted.toolset.findings()[0].pointer;
        assert_eq!(*pointer, format!("/inputSchema/properties/x{place}/x-mcp-header"));
        assert_eq!(is_advertised(&fitted), place == "/properties/b");
    }
}

#[test]
fn the_server_refuses_headers_that_disagree() {
    let toolset = fit(&taking(mirrored("integer")), "mcp").toolset;
    let check = |arguments: &str, values: &[&str]| {
        let headers: Vec<_> = values.iter().map(|&it| ("Mcp-Param-H".into(), it.into())).collect();
        toolset.check_headers("t", arguments, &headers).err().map(|it| (it.code, it.message))
    };
    assert_eq!(check(r#"{"x":42}"#, &["42.0"]), None);
    assert_eq!(check("{}", &[]), None);
    for (arguments, values, fault) in [
        (r#"{"x":42}"#, &[][..], "is missing"),
        (r#"{"x":42}"#, &["43"], "does not match its argument"),
        (r#"{"x":42}"#, &["=?base64?NDI?="], "is not well formed"),
        (r#"{"x":42}"#, &["42", "42"], "is given more than once"),
        ("{}", &["42"], "is present, but its argument is not"),
    ] {
        assert_eq!(
            check(arguments, values),
            Some((-32020, format!("Header mismatch: Mcp-Param-H {fault}")))
        );
    }
}

#[test]
fn a_value_that_repair_would_uncover_needs_its_header() {
    let toolset = fit(&taking(taking(mirrored("string"))), "mcp").toolset;
    let hidden = json!({ "x": r#"{"x":"eu"}"# }).to_string();
    let with = |value: &str| [("Mcp-Param-H".to_owned(), value.to_owned())];
    assert!(toolset.check_headers("t", &hidden, &[]).is_err());
    assert!(toolset.check_headers("t", &hidden, &with("us")).is_err());
    assert!(toolset.check_headers("t", &hidden, &with("eu")).is_ok());
}

#[test]
fn a_default_may_have_its_header_or_none() {
    let x = json!({ "type": "string", "default": "eu", "x-mcp-header": "H" });
    let toolset =
        fit(&json!({ "properties": { "x": x } }), json!({ "applyDefaults": true })).toolset;
    assert!(toolset.check_headers("t", "{}", &toolset.call("t", "{}").unwrap().headers).is_ok());
    assert!(toolset.check_headers("t", "{}", &[]).is_ok());
    assert!(toolset.check_headers("t", "{}", &[("Mcp-Param-H".into(), "us".into())]).is_err());
}
