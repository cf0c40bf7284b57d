//! Files that a Buf workspace imports and does not hold.

use serde_json::json;

use super::{Tool, generate};

const NOTES: &str = r#"syntax = "proto3"; package t;
    import "buf/validate/validate.proto";
    import "google/api/annotations.proto";
    import "google/api/client.proto";
    import "google/api/field_behavior.proto";
    import "google/api/resource.proto";
    import "google/api/visibility.proto";
    import "protoc-gen-openapiv2/options/annotations.proto";
    option (grpc.gateway.protoc_gen_openapiv2.options.openapiv2_swagger) = { info: { title: "Notes" } };
    message Note {
      option (google.api.resource) = { type: "t/Note" };
      enum Kind { PLAIN = 0 [(google.api.value_visibility).restriction = "PREVIEW"]; }
      string id = 1 [(google.api.resource_reference).type = "t/Note", (google.api.field_behavior) = REQUIRED];
      sint32 size = 2 [(buf.validate.field).sint32.lte = 9];
    }
    service Notes {
      option (google.api.default_host) = "notes.example";
      rpc Get(Note) returns (Note) {
        option (google.api.method_signature) = "id";
        option (google.api.http) = { get: "/notes/{id}" additional_bindings { get: "/n/{id}" } };
      }
    }"#;

#[test]
fn options_that_shape_a_tool_are_read_and_the_others_are_ignored() {
    let tool = Tool::new(NOTES, json!({}));
    assert_eq!(tool.catalog["tools"][0]["annotations"]["readOnlyHint"], true);
    assert_eq!(tool.schema()["required"], json!(["id"]));
    assert_eq!(tool.json(&json!({ "id": "a", "size": 9 })), json!({ "id": "a", "size": 9 }));
    assert_eq!(tool.schema()["properties"]["size"]["maximum"], 9);
    assert_eq!(tool.refusal(&json!({ "id": "a", "size": 10 })).0, "$.size");
}

#[test]
fn a_misspelt_option_is_still_an_error() {
    for (right, wrong) in [("sint32.lte", "sint32.most"), ("field_behavior) =", "behavior) =")] {
        let error = generate(&NOTES.replace(right, wrong), json!({})).unwrap_err();
        assert!(error.to_string().starts_with("t.proto:"), "{error}");
    }
}

#[test]
fn a_file_that_is_given_comes_before_its_stand_in() {
    let imports = json!({ "imports": { "google/api/client.proto": "syntax = \"proto3\";" } });
    let error = generate(NOTES, imports).unwrap_err();
    assert!(error.to_string().contains("google.api."), "{error}");
}

#[test]
fn a_pattern_too_large_to_compile_has_a_finding_and_a_costly_one_ends() {
    let with = |pattern: &str| {
        let rule = format!("repeated.items.string.pattern = '{pattern}'");
        Tool::new(
            &NOTES.replace("sint32 size", "repeated string size").replace("sint32.lte = 9", &rule),
            json!({}),
        )
    };
    let vast = with("(?i)^((a{1000}b){1000}c){1000}$");
    assert_eq!(vast.catalog["findings"][0]["code"], "rule-not-enforced");
    vast.body(&json!({ "id": "a", "size": ["b"] }));
    // Each character takes its automaton to a new state.
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..1_000_000).map(|_| if random.bool() { 'a' } else { 'b' }).collect();
    let (_, message) = with("(?i)a[ab]{40}c").refusal(&json!({ "id": "a", "size": [text] }));
    assert!(message.contains("may be right"), "{message}");
}
