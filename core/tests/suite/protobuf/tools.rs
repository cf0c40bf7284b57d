use serde_json::{Value, json};
use toolshape::Request;

use super::{Tool, echo, file, generate, record};

fn each(list: &Value, member: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

#[test]
fn a_name_is_as_short_as_the_other_methods_allow() {
    let source = file(
        "message M {} service A { rpc Get(M) returns (M); rpc One(M) returns (M); }
         service B { rpc Get(M) returns (M); rpc One(stream M) returns (M); }",
    );
    let other = "syntax = 'proto3'; package u; message M {} service B { rpc Get(M) returns (M); }";
    let catalog = generate(&source, json!({"files": {"u.proto": other}})).unwrap();
    assert_eq!(each(&catalog["tools"], "name"), json!(["A_Get", "One", "t_B_Get", "u_B_Get"]));
    assert_eq!(each(&catalog["findings"], "code"), json!(["streaming-method"]));
    assert_eq!(catalog["findings"][0]["location"]["line"], 3);

    let catalog = generate(&source, json!({"services": ["t.A"]})).unwrap();
    assert_eq!(each(&catalog["tools"], "name"), json!(["Get", "One"]));
    let error = generate(&source, json!({"services": ["C"]})).unwrap_err();
    assert!(error.to_string().contains("`t.A`, `t.B`"), "{error}");
}

#[test]
fn a_request_names_its_service_and_method_and_mirrors_headers() {
    let tool = Tool::new(&echo("string region = 1;"), json!({"headers": {"region": "Region"}}));
    let call = tool.strict.call("Echo", r#"{"region":"eu"}"#).ok().unwrap();
    assert_eq!(call.headers, [("Mcp-Param-Region".to_owned(), "eu".to_owned())]);
    assert!(matches!(call.request, Some(Request::Protobuf(_))));
    let expected = json!({"service": "t.S", "method": "Echo", "body": {"region": "eu"}});
    assert_eq!(serde_json::to_value(call.request).unwrap(), expected);
}

#[test]
fn hints_come_from_the_idempotency_level_and_the_http_verb() {
    let source = file(
        r#"message M {} service S {
          rpc A(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; }
          rpc B(M) returns (M) { option idempotency_level = IDEMPOTENT; }
          rpc C(M) returns (M) { option (google.api.http).get = "/c"; }
          rpc D(M) returns (M) { option (google.api.http).delete = "/d"; }
          rpc E(M) returns (M) { option (google.api.http).post = "/e"; }
        }"#,
    );
    let read_only = json!({"readOnlyHint": true, "idempotentHint": true});
    let deletes = json!({"destructiveHint": true, "idempotentHint": true});
    assert_eq!(
        each(&generate(&source, json!({})).unwrap()["tools"], "annotations"),
        json!([read_only, {"idempotentHint": true}, read_only, deletes, null])
    );
}

#[test]
fn comments_become_descriptions_however_the_file_was_saved() {
    let source = file(
        "// A [Note][t.Note], not `a[i][j]`.\n// buf:lint:ignore X\n// (-- internal --)\nmessage Note {
           string text = 1; // What it says.
           /** How it feels. */
           Mood mood = 2;
         }
         enum Mood {\n// No mood.\nNONE = 0; GLAD = 1; }
         service S {\n// Saves it,\n// at once.\nrpc Save(Note) returns (Note); }",
    );
    let catalog = generate(&source, json!({})).unwrap();
    let tool = &catalog["tools"][0];
    assert_eq!(tool["description"], "Saves it,\nat once.");
    assert_eq!(tool["inputSchema"]["description"], "A Note, not `a[i][j]`.");
    let properties = &tool["inputSchema"]["properties"];
    assert_eq!(properties["text"]["description"], "What it says.");
    assert_eq!(properties["mood"]["description"], "How it feels.\nNONE: No mood.");
    for line_end in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", source.replace('\n', line_end));
        assert_eq!(generate(&saved, json!({})).unwrap(), catalog);
    }
}

#[test]
fn field_behavior_decides_what_is_required_and_what_is_shown() {
    let source = echo(
        "string a = 1 [(google.api.field_behavior) = REQUIRED];
         string b = 2 [(google.api.field_behavior) = OUTPUT_ONLY];
         string c = 3 [(google.api.field_behavior) = INPUT_ONLY];",
    );
    let tool = Tool::new(&source, json!({}));
    let names = |schema: &str| {
        let properties = tool.catalog["tools"][0][schema]["properties"].as_object().unwrap();
        properties.keys().cloned().collect::<String>()
    };
    assert_eq!([names("inputSchema"), names("outputSchema")], ["ac", "ab"]);
    assert_eq!(tool.schema()["required"], json!(["a"]));
    let without = generate(&source, json!({"outputSchemas": false})).unwrap();
    assert_eq!(without["tools"][0].get("outputSchema"), None);
}

#[test]
fn only_shared_and_recursive_messages_are_definitions() {
    let source = echo(
        "message Once {} message Twice {} Once a = 1; Twice b = 2; repeated Twice c = 3; Tree d = 4;
         message Tree { map<string, Tree> children = 1; }",
    );
    let tool = Tool::new(&source, json!({}));
    let definitions = tool.schema()["$defs"].as_object().unwrap();
    assert_eq!(definitions.keys().collect::<Vec<_>>(), ["t.M.Twice", "t.M.Tree"]);
    assert_eq!(tool.schema()["properties"]["a"]["type"], "object");
}

#[test]
fn a_message_that_is_no_object_is_given_as_value() {
    let source = file(
        "service S { rpc Echo(google.protobuf.Int64Value) returns (google.protobuf.Int64Value); }",
    );
    for encoding in super::ENCODINGS {
        let tool = Tool::encoded(&source, encoding);
        assert_eq!(tool.echoed(&json!({"value": "7"})), json!({"value": "7"}));
        assert_eq!(tool.refusal(&json!({"value": "9223372036854775808"})).0, "$.value");
    }
    assert_eq!(Tool::new(&source, json!({})).json(&json!({"value": "7"})), json!("7"));
}

#[test]
fn a_oneof_of_any_size_is_enforced() {
    for size in [2, 100] {
        let members: String = (1..=size).map(|it| format!("bool m{it} = {it};")).collect();
        let tool = Tool::new(&echo(&format!("oneof pick {{ {members} }}")), json!({}));
        tool.body(&json!({"m2": false}));
        tool.refusal(&json!({"m1": false, format!("m{size}"): false}));
    }
}

#[test]
fn a_file_that_buf_marks_as_an_import_gives_no_tools() {
    let catalog = generate("message M {} service S { rpc A(M) returns (M); }", json!({}));
    let set = catalog.unwrap()["backend"]["descriptorSet"].as_str().unwrap().to_owned();
    let set = data_encoding::BASE64.decode(set.as_bytes()).unwrap();
    for (is_import, tools) in [(0, 1), (1, 0)] {
        let marked = record(1, [&set[2..], &[0xd2, 0xf6, 3, 2, 8, is_import]].concat());
        let mut options = toolshape::protobuf::Options::default();
        options.descriptor_set = Some(marked);
        let catalog = toolshape::protobuf::from_protobuf(&options).unwrap();
        assert_eq!(catalog.matches("inputSchema").count(), tools);
    }
}
