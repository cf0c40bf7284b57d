use serde_json::json;
use toolshape::Reply;
use toolshape::protobuf::{Body, field_mask_from_paths, field_mask_to_paths};

use super::{ENCODINGS, Tool, echo, file, record};

const MASK: &str = "google.protobuf.FieldMask mask = 1;";

fn on_the_wire(paths: &[&str]) -> Vec<u8> {
    record(1, paths.iter().flat_map(|path| record(1, path)).collect::<Vec<_>>())
}

#[test]
fn a_mask_reaches_the_backend_as_its_paths() {
    let [protojson, binary, pbjson] = ENCODINGS.map(|it| Tool::encoded(&echo(MASK), it));
    let cases: [(&str, &[&str]); 8] = [
        ("vibe,someField", &["vibe", "some_field"]),
        ("title,author.givenName", &["title", "author.given_name"]),
        ("userID", &["user_i_d"]),
        ("Title", &["_title"]),
        (" a,b ", &["a", "b"]),
        ("b,a,b", &["b", "a", "b"]),
        ("", &[]),
        ("*", &["*"]),
    ];
    for (text, paths) in cases {
        let arguments = json!({"mask": text});
        assert_eq!(field_mask_to_paths(text).unwrap(), paths);
        assert_eq!(protojson.json(&arguments), json!({"mask": text.trim()}));
        assert_eq!(binary.body(&arguments), Body::Binary(on_the_wire(paths)));
        assert_eq!(pbjson.json(&arguments), json!({"mask": {"paths": paths}}));
    }
}

#[test]
fn a_malformed_mask_is_refused_under_every_encoding() {
    let texts = ["a, b", "given_name", "a,,b", "a,", "a.*.b", "a.0", "a..b", "a.`b c`", "*,a", "é"];
    for tool in ENCODINGS.map(|it| Tool::encoded(&echo(MASK), it)) {
        for text in texts {
            assert!(field_mask_to_paths(text).is_err(), "{text}");
            assert_eq!(tool.refusal(&json!({"mask": text})).0, "$.mask");
        }
        assert_eq!(tool.refusal(&json!({"mask": {"paths": ["a"]}})).0, "$.mask");
    }
}

#[test]
fn a_mask_in_a_reply_comes_back_whole_or_not_at_all() {
    let [_, binary, pbjson] = ENCODINGS.map(|it| Tool::encoded(&echo(MASK), it));
    let cases: [(&[&str], Option<&str>); 12] = [
        (&["vibe", "some_field"], Some("vibe,someField")),
        (&["given_name"], Some("givenName")),
        (&["_x"], Some("X")),
        (&[], Some("")),
        (&["*"], Some("*")),
        (&["line_1"], None),
        (&["a__b"], None),
        (&["a_"], None),
        (&["givenName"], None),
        (&[""], None),
        (&["a,b"], None),
        (&["a", "*"], None),
    ];
    for (paths, text) in cases {
        assert_eq!(field_mask_from_paths(paths).ok().as_deref(), text);
        let expected = text.map(|text| json!({"mask": text}));
        assert_eq!(binary.read(Reply::Binary(&on_the_wire(paths))).ok(), expected);
        let reply = json!({"mask": {"paths": paths}}).to_string();
        assert_eq!(pbjson.read(Reply::Json(&reply)).ok(), expected);
    }
    assert_eq!(pbjson.read(Reply::Json(r#"{"mask":{}}"#)), Ok(json!({"mask": ""})));
}

#[test]
fn masks_are_converted_wherever_they_lie() {
    let source = echo(
        "repeated google.protobuf.FieldMask list = 1; map<string, google.protobuf.FieldMask> map = 2;
         oneof pick { google.protobuf.FieldMask chosen = 3; bool other = 4; } M child = 5;",
    );
    let place = |mask| {
        let all = json!({"list": [mask], "map": {"k": mask}, "chosen": mask});
        json!({"list": [mask], "child": {"child": all}})
    };
    let arguments = place(json!("vibe,someField"));
    for encoding in ENCODINGS {
        assert_eq!(Tool::encoded(&source, encoding).echoed(&arguments), arguments);
    }
    let paths = place(json!({"paths": ["vibe", "some_field"]}));
    assert_eq!(Tool::encoded(&source, "pbjson").json(&arguments), paths);
    assert_eq!(Tool::encoded(&source, "binary").repaired(&paths), Some(arguments));
}

#[test]
fn the_schema_is_a_described_string() {
    let tool = Tool::new(&echo(MASK), json!({}));
    let schema = tool.schema()["properties"]["mask"].as_object().unwrap();
    assert_eq!(schema.keys().collect::<Vec<_>>(), ["type", "description"]);
    assert_eq!(schema["type"], "string");
}

#[test]
fn repair_takes_the_forms_that_have_one_reading() {
    let tool = Tool::new(&echo("google.protobuf.FieldMask read_mask = 1;"), json!({}));
    let expected = json!({"readMask": "vibe,a.someField"});
    for mask in [
        json!({"paths": ["vibe", "a.some_field"]}),
        json!(["vibe", "a.someField"]),
        json!("vibe,a.some_field"),
        json!("vibe, a.someField"),
    ] {
        assert_eq!(tool.repaired(&json!({"readMask": mask})).as_ref(), Some(&expected));
        assert_eq!(tool.repaired(&json!({"read_mask": mask})).as_ref(), Some(&expected));
    }
    for mask in [json!("line_1"), json!("a,,b"), json!({"fields": ["a"]}), json!([["a"]])] {
        assert_eq!(tool.repaired(&json!({"readMask": mask})), None, "{mask}");
    }
    assert_eq!(tool.repaired(&json!({"readMask": "a", "read_mask": "b"})), None);
}

fn update(method: &str) -> String {
    file(&format!(
        r#"message Author {{ string given_name = 1 [(google.api.field_behavior) = REQUIRED]; }}
        message Book {{
          string name = 1 [(google.api.field_behavior) = OUTPUT_ONLY];
          string title = 2 [(google.api.field_behavior) = REQUIRED, json_name = "heading"];
          Author author = 3; repeated Author editors = 4; map<string, string> labels = 5;
          int32 revision = 6 [(google.api.field_behavior) = OUTPUT_ONLY];
        }}
        message Operation {{}}
        message Update {{
          Book book = 1; google.protobuf.FieldMask update_mask = 2; google.protobuf.FieldMask read_mask = 3;
        }}
        service Books {{ rpc UpdateBook(Update) returns {method} }}"#
    ))
}

const BY_BODY: &str = r#"(Operation) { option (google.api.http) = { patch: "/v1/{book.name=books/*}" body: "book" }; }"#;

#[test]
fn the_paths_of_an_update_mask_must_be_fields_of_its_resource() {
    for method in ["(Book);", BY_BODY] {
        let tool = Tool::new(&update(method), json!({}));
        for mask in
            ["title,author.givenName", "author", "labels.env", "editors", "revision", "*", ""]
        {
            tool.body(&json!({"updateMask": mask, "readMask": "anything"}));
        }
        for mask in ["heading", "book.title", "author.age", "editors.givenName", "title.x"] {
            assert_eq!(tool.refusal(&json!({"updateMask": mask})).0, "$.updateMask");
        }
        let valid = "`title`, `author`, `editors`, `labels`";
        let (_, message) = tool.refusal(&json!({"updateMask": "title,hunter2"}));
        assert!(message.contains(valid) && !message.contains("hunter2"), "{message}");
        let description = &tool.schema()["properties"]["updateMask"]["description"];
        assert!(description.as_str().unwrap().contains(valid), "{description}");
    }
}

#[test]
fn paths_are_not_checked_where_the_resource_is_uncertain_or_the_check_is_off() {
    let uncertain = Tool::new(&update("(Operation);"), json!({}));
    for tool in [uncertain, Tool::new(&update("(Book);"), json!({"checkMaskPaths": false}))] {
        tool.body(&json!({"book": {}, "updateMask": "book.title"}));
        tool.refusal(&json!({"updateMask": "a..b"}));
    }
}

#[test]
fn a_resource_under_a_mask_is_partial_and_keeps_its_name() {
    let tool = Tool::new(&update(BY_BODY), json!({}));
    tool.body(&json!({"book": {"name": "books/1", "author": {}}, "updateMask": "author"}));
    tool.refusal(&json!({"book": {"revision": 1}}));
    tool.refusal(&json!({"book": {"editors": [{}]}}));
}
