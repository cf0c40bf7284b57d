//! Lists of tools, and schemas that are old, odd or broken.

use serde_json::{Value, json};

use super::{fit, options, parse, taking, target_names};

#[test]
fn an_unusable_tool_is_left_out_and_the_others_go_on() {
    let looping =
        json!({ "$defs": { "A": { "anyOf": [{ "$ref": "#/$defs/A" }] } }, "$ref": "#/$defs/A" });
    for (schema, code, pointer) in [
        (taking(json!({ "$ref": "#/$defs/A" })), "reference-dangling", "/properties/x/$ref"),
        (
            taking(json!({ "$ref": "https://example.com/a" })),
            "reference-remote",
            "/properties/x/$ref",
        ),
        (looping, "reference-loop", "/$defs/A"),
        (taking(json!({ "type": "strng" })), "schema-invalid", "/properties/x/type"),
        (json!({ "$schema": "https://example.com/own" }), "schema-invalid", "/$schema"),
        (json!({ "type": "string" }), "root-not-object", ""),
        (json!(7), "schema-invalid", ""),
    ] {
        let tools = json!([{ "name": "bad", "inputSchema": schema }, { "name": "good", "inputSchema": {} }]);
        let toolset = toolshape::fit(&tools.to_string(), &options(&json!({}))).unwrap();
        assert_eq!(parse(toolset.tools())[0]["name"], "good");
        let finding = &toolset.findings()[0];
        assert_eq!((&*finding.tool, &*finding.code), ("bad", code));
        assert_eq!(
            (&finding.pointer, finding.grade),
            (&format!("/inputSchema{pointer}"), toolshape::Grade::Error)
        );
    }
}

#[test]
fn older_drafts_are_written_as_2020_12() {
    let old = json!({
        "minimum": 0, "exclusiveMinimum": true,
        "items": [{ "type": "string" }], "additionalItems": { "type": "integer" },
        "dependencies": { "a": ["b"] },
    });
    let new = json!({
        "exclusiveMinimum": 0,
        "prefixItems": [{ "type": "string" }], "items": { "type": "integer" },
        "dependentRequired": { "a": ["b"] },
    });
    assert_eq!(fit(&taking(old), "mcp").schema(), taking(new));
}

#[test]
fn a_legal_tool_is_unchanged_to_the_byte() {
    let tools = r#"[{"title":"T","inputSchema":{"required":["z"],"type":"object","properties":{"z":{"maximum":1.50,"type":"number"},"a":{"type":"string"}}},"name":"t","_meta":{"k":1}}]"#;
    for target in ["mcp", "portable", "anthropic"] {
        let toolset = toolshape::fit(tools, &options(&json!(target))).unwrap();
        assert_eq!((toolset.tools(), toolset.findings()), (tools, &[][..]));
    }
}

#[test]
fn properties_named_like_keywords_are_data() {
    let names = ["__proto__", "$ref", "type", "properties", "nullable", "x-mcp-header", "$id"];
    let properties: Value =
        names.iter().map(|&name| (name, json!({ "type": "integer" }))).collect();
    let call: Value = names.iter().map(|&name| (name, 1)).collect();
    for target in target_names() {
        let fitted = fit(&json!({ "type": "object", "properties": properties }), target);
        assert_eq!(fitted.schema()["properties"].as_object().unwrap().len(), names.len());
        assert_eq!(fitted.call(&fitted.express(&call)), Ok(call.clone()));
    }
}

#[test]
fn renamed_tools_do_not_collide_and_come_back() {
    let long = "x".repeat(80);
    let sources = ["a.b", "a_b", "a b", &format!("{long}1"), &format!("{long}2")];
    let tools: Value =
        sources.iter().map(|name| json!({ "name": name, "inputSchema": {} })).collect();
    let toolset = toolshape::fit(&tools.to_string(), &options(&json!("openai"))).unwrap();
    let listed = parse(toolset.tools());
    assert_eq!(listed[1]["name"], "a_b");
    for (index, source) in sources.into_iter().enumerate() {
        let name = listed[index]["name"].as_str().unwrap();
        assert!(name.len() <= 64);
        assert_eq!(toolset.call(name, "{}").unwrap().name, source);
        assert_eq!(toolset.express(source, "{}").unwrap().name, name);
    }
}

#[test]
fn a_mistyped_field_is_left_out_and_the_rest_stays() {
    let tool = json!({
        "name": "t", "inputSchema": { "type": "object" }, "description": null,
        "annotations": { "readOnlyHint": "yes", "title": "T" }, "icons": [{}, { "src": "a" }],
        "outputSchema": { "$ref": "#/gone" },
    });
    let toolset = toolshape::fit(&tool.to_string(), &options(&json!("mcp"))).unwrap();
    let kept = json!({
        "name": "t", "inputSchema": { "type": "object" },
        "annotations": { "title": "T" }, "icons": [{ "src": "a" }],
    });
    assert_eq!(parse(toolset.tools())[0], kept);
    let places: Vec<&str> = toolset.findings().iter().map(|it| it.pointer.as_str()).collect();
    assert_eq!(
        places,
        ["/outputSchema/$ref", "/description", "/annotations/readOnlyHint", "/icons/0"]
    );
    let faults = toolshape::check(&tool.to_string(), &options(&json!("mcp"))).unwrap();
    assert_eq!(faults.iter().filter(|it| it.code == "field-mistyped").count(), 3);
}

#[test]
fn a_catalog_is_never_taken_for_a_plain_list() {
    let catalog = json!({ "version": "1", "tools": [], "backend": { "kind": "graphql" } });
    let error = toolshape::fit(&catalog.to_string(), &options(&json!({}))).unwrap_err();
    assert!(error.to_string().contains("`version` must be a number"));
}

#[test]
fn a_tool_past_the_strict_budget_is_marked_so_that_check_and_fit_agree() {
    let schema = taking(json!({ "type": "integer", "minimum": 1 }));
    let tool = |n| json!({ "name": format!("t{n}"), "_meta": { "k": 1 }, "inputSchema": schema });
    let strict = options(&json!("anthropic-strict"));
    let first = toolshape::fit(&(0..21).map(tool).collect::<Value>().to_string(), &strict).unwrap();
    assert_eq!(parse(first.tools())[19]["_meta"], json!({ "k": 1 }));
    assert_eq!(parse(first.tools())[20]["_meta"], json!({ "k": 1, "toolshape/strict": false }));
    assert_eq!(toolshape::check(first.tools(), &strict).unwrap(), []);
    let again = toolshape::fit(first.tools(), &strict).unwrap();
    assert_eq!((again.tools(), again.findings()), (first.tools(), &[][..]));
}

#[test]
fn patterns_of_other_dialects_are_enforced() {
    for pattern in [r"\A[\w-.]{,3}\Z", r"^a[^]b$", r"^[^\ud800-\udfff]{3}$"] {
        let fitted = fit(&taking(json!({ "type": "string", "pattern": pattern })), "mcp");
        assert_eq!(fitted.codes(), ["pattern-respelled"]);
        assert!(fitted.call(&json!({ "x": "a-b" })).is_ok(), "{pattern}");
        assert!(fitted.refusal(json!({ "x": "a-bc" })).contains("must match the pattern"));
    }
}
