//! `check` is green only for a whole list that the target takes.

use serde_json::{Value, json};

use super::{fit, options};

/// Each finding's grade, code and pointer.
pub(super) fn check(input: Value, target: &str) -> Vec<String> {
    let findings = toolshape::check(&input.to_string(), &options(&json!(target))).unwrap();
    let line = |it: &toolshape::Finding| format!("{:?} {} {}", it.grade, it.code, it.pointer);
    findings.iter().map(|it| line(it).trim_end().to_owned()).collect()
}

fn tool(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object", "properties": {} } })
}

#[test]
fn an_empty_list_is_an_error() {
    for input in [json!([]), json!({ "tools": [] }), json!({ "result": { "tools": [] } })] {
        assert_eq!(check(input, "mcp"), ["Error no-tools"]);
    }
}

#[test]
fn a_page_that_is_not_the_last_is_an_error() {
    let page = |cursor: Value| json!({ "tools": [tool("a")], "nextCursor": cursor });
    assert_eq!(check(page(json!("2")), "mcp"), ["Error list-incomplete"]);
    assert_eq!(check(json!({ "result": page(json!("")) }), "mcp"), ["Error list-incomplete"]);
    assert_eq!(check(page(Value::Null), "mcp"), [""; 0]);
}

#[test]
fn openai_takes_128_tools() {
    let tools = |count| Value::from_iter((0..count).map(|index| tool(&format!("t{index}"))));
    assert_eq!(check(tools(128), "openai"), [""; 0]);
    assert_eq!(check(tools(129), "openai"), ["Error max-tools"]);
    let toolset = toolshape::fit(&tools(200).to_string(), &options(&json!("openai"))).unwrap();
    assert_eq!(Vec::from_iter(toolset.findings().iter().map(|it| &it.code)), ["target-disagrees"]);
}

#[test]
fn openai_wants_properties_at_the_root() {
    let schema = json!({ "type": "object" });
    assert_eq!(fit(&schema, "openai").schema(), json!({ "type": "object", "properties": {} }));
    let found = check(json!({ "name": "t", "inputSchema": schema }), "openai");
    assert_eq!(found, ["Error root-properties /inputSchema"]);
}

#[test]
fn gemini_takes_names_of_128_characters() {
    let found = |length, target| check(tool(&"a".repeat(length)), target).join("; ");
    assert_eq!(found(128, "gemini-json"), "");
    assert_eq!(found(129, "gemini-json"), "Error tool-name /name");
    assert!(!found(64, "gemini").contains("tool-name"));
    assert!(found(128, "gemini").contains("Warning tool-name /name"));
    assert!(!found(128, "gemini").contains("Error tool-name"));
    assert!(found(129, "gemini").contains("Error tool-name /name"));
}

#[test]
fn the_metaschema_names_the_place_and_judges_numbers_by_their_digits() {
    let found = |x: &str| {
        let tool =
            format!(r#"{{"name":"t","inputSchema":{{"type":"object","properties":{{"x":{x}}}}}}}"#);
        let findings = toolshape::check(&tool, &options(&json!({ "target": "mcp" }))).unwrap();
        let invalid = findings.into_iter().filter(|it| it.code == "valid-schema");
        Vec::from_iter(invalid.map(|it| format!("{} {}", it.pointer, it.message))).join("; ")
    };
    assert_eq!(found(r#"{"multipleOf":0.01,"maxLength":18446744073709551616}"#), "");
    for (x, place, expected) in [
        (r#"{"multipleOf":-0.5}"#, "multipleOf", "a number above 0"),
        (r#"{"not":{"minLength":-1}}"#, "not/minLength", "an integer of 0 or more"),
        (r#"{"required":["a","a"]}"#, "required", "free of repeated names"),
        (r#"{"items":[{}]}"#, "items", "a schema"),
        (r#"{"anyOf":[]}"#, "anyOf", "a list of one or more schemas"),
        (r#"{"anyOf":[{},7]}"#, "anyOf/1", "a schema"),
        (r#"{"$defs":{"a/b":{"readOnly":{}}}}"#, "$defs/a~1b/readOnly", "true or false"),
        (r#"{"dependencies":{"a":["b"],"c":{"title":1}}}"#, "dependencies/c/title", "a string"),
        (r##"{"$id":"a#b"}"##, "$id", "a URI without a fragment"),
        (r#"{"exclusiveMinimum":true}"#, "exclusiveMinimum", "a number"),
    ] {
        let said = "is not valid in JSON Schema 2020-12";
        assert_eq!(
            found(x),
            format!("/inputSchema/properties/x/{place} {said}: it must be {expected}")
        );
    }
}
