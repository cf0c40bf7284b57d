//! Vendors' declarations, outputs and bare schemas as the input of `fit` and `check`.

use serde_json::{Value, json};
use toolshape::{DeclarationOptions, Grade, Toolset};

use super::{parse, target_names};

fn options(target: &str) -> toolshape::Options {
    super::options(&target.into())
}

fn schema() -> Value {
    json!({ "type": "object", "properties": { "city": { "type": "string" } } })
}

fn fit(input: &Value) -> Toolset {
    toolshape::fit(&input.to_string(), &options("mcp")).unwrap()
}

fn entries(input: &Value) -> Vec<Value> {
    let text = toolshape::api::entries(&input.to_string(), &options("mcp")).unwrap();
    serde_json::from_str(&text).unwrap()
}

fn codes(input: &Value) -> Vec<String> {
    fit(input).findings().iter().map(|it| it.code.clone()).collect()
}

#[test]
fn every_vendors_form_gives_the_same_tools() {
    let bare = json!({ "name": "now" });
    let function = json!({ "name": "find", "title": "Find", "parameters": schema() });
    let flat = json!({ "type": "function", "name": "find", "title": "Find", "parameters": schema(), "strict": false });
    let flat_bare =
        json!({ "type": "function", "name": "now", "parameters": null, "description": null });
    let chat = |function: &Value| json!({ "type": "function", "function": function });
    let upper = json!({ "name": "find", "title": "Find", "parameters": { "type": "OBJECT", "properties": { "city": { "type": "STRING" } } } });
    let spec = json!({ "name": "find", "title": "Find", "inputSchema": { "json": schema() } });
    let expected = json!([
        { "name": "find", "title": "Find", "inputSchema": schema() },
        { "name": "now", "inputSchema": { "type": "object", "properties": {} } },
    ]);
    for input in [
        json!([flat, flat_bare]),
        json!({ "tools": [{ "type": "namespace", "name": "geo", "tools": [flat, flat_bare] }] }),
        json!({ "model": "m", "messages": [], "tools": [chat(&function), chat(&bare)] }),
        json!({ "functions": [function, bare] }),
        json!([function, bare]),
        json!([{ "name": "find", "title": "Find", "input_schema": schema() }, bare]),
        json!({ "tools": [{ "functionDeclarations": [upper, bare] }] }),
        json!({ "config": { "tools": [{ "function_declarations": [upper] }, { "function_declarations": bare }] } }),
        json!([{ "name": "find", "title": "Find", "parametersJsonSchema": schema() }, bare]),
        json!({ "toolConfig": { "tools": [{ "toolSpec": spec }, { "toolSpec": bare }] } }),
    ] {
        assert_eq!(parse(fit(&input).tools()), expected, "{input}");
        let entry = &entries(&input)[0];
        let pointer = [&entry["pointer"], &entry["schemaPointer"]].map(|it| it.as_str().unwrap());
        assert!(input.pointer(&pointer.concat()).unwrap()["properties"]["city"].is_object());
    }
    for one in [flat, chat(&function), function] {
        assert_eq!(parse(fit(&one).tools()), json!([expected[0]]), "{one}");
    }
}

#[test]
fn declarations_pass_the_check_of_their_own_target() {
    let map = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    let tool = |index| json!({ "name": format!("t{index}"), "inputSchema": { "type": "object", "properties": { "m": map, "n": { "enum": [1, 2] } } } });
    let none = json!({ "name": "none", "inputSchema": { "type": "object" } });
    // These are more than any budget for strict tools has room for.
    let tools = Value::from_iter((0..25).map(tool).chain([none])).to_string();
    for target in target_names() {
        for chat_completions in [false, true] {
            let mut form = DeclarationOptions::default();
            form.chat_completions = chat_completions;
            let options = options(&target);
            let declared = toolshape::fit(&tools, &options).unwrap().declarations(&form);
            assert_eq!(toolshape::check(&declared, &options).unwrap(), [], "{target}");
            assert_eq!(entries(&parse(&declared)).len(), 26, "{target}");
        }
    }
}

#[test]
fn gemini_takes_the_numbers_that_its_schema_writes_as_strings() {
    let schema = |flats: Value| {
        let flat = json!({ "type": "INTEGER", "format": "enum", "enum": flats });
        let list = json!({ "type": "ARRAY", "items": flat, "minItems": "1", "max_items": "3" });
        json!({ "type": "OBJECT", "properties": { "flats": list } })
    };
    let requests = |schema: Value| {
        [
            json!({ "functionDeclarations": [{ "name": "a", "parameters": schema }] }),
            json!({ "generationConfig": { "responseSchema": schema } }),
        ]
    };
    let faults = |input: &Value| {
        let findings = toolshape::check(&input.to_string(), &options("gemini")).unwrap();
        Vec::from_iter(findings.iter().map(|it| format!("{} {}", it.code, it.pointer)))
    };
    for input in requests(schema(json!(["101", "201"]))) {
        assert_eq!(faults(&input), [""; 0], "{input}");
        assert_eq!(codes(&input), [""; 0], "{input}");
        let flats = &parse(fit(&input).tools())[0]["inputSchema"]["properties"]["flats"];
        assert_eq!(flats["items"]["enum"], json!([101, 201]));
        assert_eq!([&flats["minItems"], &flats["maxItems"]], [1, 3]);
    }
    for input in requests(schema(json!([101, 201]))) {
        assert_eq!(faults(&input), ["string-enums /inputSchema/properties/flats/items/enum"]);
    }
}

#[test]
fn tools_without_schemas_are_never_fitted_and_pass_only_as_geminis_declarations() {
    let tools = json!([{ "name": "now", "description": "The time" }, { "name": "ping" }]);
    let (list, reply) = (json!({ "tools": tools }), json!({ "result": { "tools": tools } }));
    for target in target_names() {
        let is_gemini = ["gemini", "gemini-json", "vertex"].contains(&target.as_str());
        for (input, passes) in [(&tools, is_gemini), (&list, is_gemini), (&reply, false)] {
            let text = input.to_string();
            let toolset = toolshape::fit(&text, &options(&target)).unwrap();
            assert_eq!(parse(toolset.tools()), json!([]), "{target}");
            let codes = Vec::from_iter(toolset.findings().iter().map(|it| &*it.code));
            assert_eq!(codes, ["tool-invalid"; 2], "{target}");

            let findings = toolshape::check(&text, &options(&target)).unwrap();
            let expected = if passes { &[][..] } else { &["tool-invalid"; 2] };
            assert_eq!(Vec::from_iter(findings.iter().map(|it| &*it.code)), expected, "{target}");
        }
    }
    let misspelt = json!([{ "name": "a", "inputschema": schema() }]).to_string();
    assert_eq!(toolshape::check(&misspelt, &options("gemini")).unwrap()[0].code, "tool-invalid");
    assert_eq!(codes(&json!({ "functionDeclarations": tools })), [""; 0]);
}

#[test]
fn the_nulls_in_a_dump_of_geminis_schema_say_nothing() {
    let dumped = |mut schema: Value| {
        let unset = "additional_properties any_of default defs enum example format items max_items minimum nullable pattern properties property_ordering ref required title";
        for keyword in unset.split(' ') {
            schema.as_object_mut().unwrap().entry(keyword).or_insert(Value::Null);
        }
        schema
    };
    let city = dumped(json!({ "type": "STRING" }));
    let root = dumped(json!({ "type": "OBJECT", "properties": { "city": city } }));
    let function = json!({ "name": "find", "parameters": root, "parameters_json_schema": null, "response": null });
    for input in [json!([function]), json!([{ "function_declarations": [function] }])] {
        assert_eq!(toolshape::check(&input.to_string(), &options("gemini")).unwrap(), []);
        assert_eq!(
            parse(fit(&input).tools()),
            json!([{ "name": "find", "inputSchema": schema() }])
        );
    }
    let city = json!({ "type": "STRING", "nullable": true, "default": null });
    let meant = json!([{ "name": "a", "parameters": { "type": "OBJECT", "properties": { "city": city } } }]);
    assert!(entries(&meant)[0]["json"].as_str().unwrap().contains(r#""default":null"#));
}

#[test]
fn long_integers_keep_their_digits() {
    let input = r#"{"functionDeclarations": [{"name": "a", "parameters":
        {"type": "OBJECT", "properties": {"id": {"type": "INTEGER", "maximum": 1234567890123456789}}}}]}"#;
    assert!(
        toolshape::fit(input, &options("mcp")).unwrap().tools().contains("1234567890123456789")
    );
}

#[test]
fn an_output_with_any_root_is_fitted_as_fit_output_does() {
    let list =
        json!({ "type": "array", "items": { "anyOf": [{ "type": "integer" }, { "$ref": "#" }] } });
    for root in [schema(), list, json!({ "enum": ["a"] }), json!({ "type": ["string", "null"] })] {
        let output = toolshape::fit_output(&root.to_string(), &options("mcp")).unwrap();
        let named = json!({ "name": "output", "schema": root, "strict": true });
        let format = json!({ "type": "json_schema", "json_schema": named });
        for input in [
            json!({ "model": "m", "response_format": format }),
            json!({ "text": { "format": named } }),
            json!({ "output_config": { "format": { "type": "json_schema", "schema": root } } }),
            json!({ "generationConfig": { "responseJsonSchema": root } }),
            format,
            named,
            root.clone(),
        ] {
            let expected = json!([{ "name": "output", "inputSchema": parse(output.schema()) }]);
            assert_eq!(parse(fit(&input).tools()), expected, "{input}");
            let is_wrapped = root != schema();
            assert_eq!(codes(&input).contains(&"output-wrapped".to_owned()), is_wrapped);
            let faults = toolshape::check(&input.to_string(), &options("openai-strict")).unwrap();
            assert_eq!(faults.iter().any(|it| it.code == "object-root"), is_wrapped, "{input}");
        }
    }
}

#[test]
fn a_vendors_own_tool_is_left_out_with_a_warning() {
    for own in [
        json!({ "type": "web_search" }),
        json!({ "type": "bash_20250124", "name": "bash" }),
        json!({ "googleSearch": {} }),
        json!({ "function_declarations": null, "google_search": {}, "retrieval": null }),
        json!({ "cachePoint": { "type": "default" } }),
    ] {
        let toolset = fit(&json!([own, { "name": "find", "input_schema": schema() }]));
        let findings = Vec::from_iter(toolset.findings().iter().map(|it| (&*it.code, it.grade)));
        assert_eq!(findings, [("tool-built-in", Grade::Warning)], "{own}");
        assert_eq!(parse(toolset.tools())[0]["name"], "find");
    }
}

#[test]
fn a_misspelt_member_is_an_error_and_no_function_without_arguments() {
    for input in [
        json!({ "name": "a", "inputschema": schema() }),
        json!([{ "type": "function", "name": "a", "paramters": schema() }]),
        json!({ "type": "function", "function": { "name": "a", "paramters": schema() } }),
        json!([{ "type": "function", "nmae": "a", "parameters": schema() }]),
        json!([{ "name": "a" }, { "name": "b", "inputSchema": schema() }]),
        json!([schema()]),
        // A server is held to MCP's form.
        json!({ "result": { "tools": [{ "name": "a", "input_schema": schema() }] } }),
    ] {
        assert_eq!(codes(&input), ["tool-invalid"], "{input}");
    }
}

#[test]
fn a_schema_that_is_too_deep_is_noticed_in_the_deepest_envelope() {
    let deep = (0..128).fold(json!({}), |inner, _| json!({ "not": inner }));
    let spec = json!({ "toolSpec": { "name": "a", "inputSchema": { "json": deep } } });
    let request = json!({ "config": { "config": { "toolConfig": { "tools": [spec] } } } });
    let toolset = fit(&json!({ "servers": { "s": request } }));
    assert_eq!(toolset.tools(), "[]");
    assert!(toolset.findings()[0].message.contains("levels deep"));
}
