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
    let texts = ["a, b", "given_name", "a,,b", "a,", "a.*.b", "a.`b", "a..b", "a.b c", "*,a", "é"];
    for tool in ENCODINGS.map(|it| Tool::encoded(&echo(MASK), it)) {
        for text in texts {
            assert!(field_mask_to_paths(text).is_err(), "{text}");
            assert_eq!(tool.refusal(&json!({"mask": text})).0, "$.mask");
        }
        assert!(tool.refusal(&json!({"mask": "a,".repeat(40_000) + "a"})).1.contains("bytes"));
        assert_eq!(tool.refusal(&json!({"mask": {"paths": ["a"]}})).0, "$.mask");
    }
}

#[test]
fn a_mask_in_a_reply_comes_back_whole() {
    let [_, binary, pbjson] = ENCODINGS.map(|it| Tool::encoded(&echo(MASK), it));
    let well_formed: [(&[&str], &str); 9] = [
        (&["vibe", "some_field"], "vibe,someField"),
        (&["_x"], "X"),
        (&[], ""),
        (&["*"], "*"),
        (&["line_1"], "line_1"),
        (&["a__b", "a_"], "a__b,a_"),
        (&["givenName"], "`givenName`"),
        (&["labels.teamName", "labels.Cost-Center"], "labels.`teamName`,labels.Cost-Center"),
        (&["by_name.`a.b, ``c`.given_name"], "byName.`a.b, ``c`.givenName"),
    ];
    for (paths, text) in well_formed {
        assert_eq!(field_mask_from_paths(paths).unwrap(), text);
        assert_eq!(field_mask_to_paths(text).unwrap(), paths);
    }
    let malformed: [(&[&str], &str); 4] =
        [(&[""], "``"), (&["a,b"], "`a,b`"), (&["a", "*"], "a,*"), (&["a.*.b_c"], "a.*.bC")];
    assert!(malformed.iter().all(|(paths, _)| field_mask_from_paths(paths).is_err()));
    for (paths, text) in well_formed.into_iter().chain(malformed) {
        assert_eq!(binary.read(Reply::Binary(&on_the_wire(paths))), Ok(json!({"mask": text})));
        let reply = json!({"mask": {"paths": paths}}).to_string();
        assert_eq!(pbjson.read(Reply::Json(&reply)), Ok(json!({"mask": text})));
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
    for mask in [json!("a,,b"), json!({"fields": ["a"]}), json!([["a"]])] {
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
            tool.body(&json!({"book": {"name": "a"}, "updateMask": mask, "readMask": "anything"}));
        }
        for mask in ["heading", "book.title", "author.age", "editors.givenName", "title.x"] {
            assert_eq!(
                tool.refusal(&json!({"book": {"name": "a"}, "updateMask": mask})).0,
                "$.updateMask"
            );
        }
        let valid = "`title`, `author`, `editors`, `labels`";
        let (_, message) =
            tool.refusal(&json!({"book": {"name": "a"}, "updateMask": "title,hunter2"}));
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

fn sites(encoding: &str) -> Tool {
    let source = file(
        "message Contact { string given_name = 1; }
        message Site {
          string address_line_1 = 1; map<string, string> labels = 2; map<string, Contact> by_role = 3;
          google.protobuf.Struct extra = 4; map<int32, string> ports = 5; string camelName = 6;
          Contact owner = 7; google.protobuf.FieldMask changed = 8;
        }
        message Other { map<string, string> owner = 1; repeated Site sites = 2; }
        message Update {
          google.protobuf.FieldMask update_mask = 1; google.protobuf.FieldMask read_mask = 2; Site site = 3;
        }
        service Sites { rpc UpdateSite(Update) returns (Site); }",
    );
    Tool::encoded(&source, encoding)
}

#[test]
fn map_keys_stay_as_written_and_every_field_can_be_named() {
    let [protojson, binary, pbjson] = ENCODINGS.map(sites);
    // What the model writes, the path that it means, and protojson's spelling if there is one.
    let cases = [
        ("labels.teamName", "labels.teamName", None),
        ("labels.`teamName`", "labels.teamName", None),
        ("labels.team_name", "labels.team_name", Some("labels.teamName")),
        ("labels.cost-center", "labels.cost-center", Some("labels.cost-center")),
        ("labels.`app.io/name`", "labels.`app.io/name`", Some("labels.`app.io/name`")),
        ("labels.`a,b`", "labels.`a,b`", None),
        ("byRole.TeamLead.givenName", "by_role.TeamLead.given_name", None),
        ("extra.innerKey.deepKey", "extra.innerKey.deepKey", None),
        ("ports.443", "ports.443", Some("ports.443")),
        ("addressLine1", "address_line_1", None),
        ("address_line_1", "address_line_1", None),
        ("camelName", "camelName", None),
    ];
    for (text, path, as_protojson) in cases {
        for name in ["updateMask", "readMask"] {
            let arguments = json!({name: text});
            assert_eq!(pbjson.json(&arguments), json!({name: {"paths": [path]}}));
            match as_protojson {
                Some(sent) => assert_eq!(protojson.json(&arguments), json!({name: sent})),
                None => assert!(protojson.refusal(&arguments).1.contains("protojson"), "{text}"),
            }
        }
        assert_eq!(binary.body(&json!({"updateMask": text})), Body::Binary(on_the_wire(&[path])));
        let reply = binary.read(Reply::Binary(&record(8, record(1, path)))).unwrap();
        let again = json!({"updateMask": reply["changed"]});
        assert_eq!(binary.body(&again), Body::Binary(on_the_wire(&[path])));
    }
    let reply = protojson.read(Reply::Json(r#"{"changed":"labels.teamName,labels.`A b`"}"#));
    assert_eq!(reply, Ok(json!({"changed": "labels.team_name,labels.`A b`"})));
}

#[test]
fn a_name_that_could_be_a_key_or_a_field_needs_backticks() {
    let tool = sites("pbjson");
    let paths = |name: &str, text: &str| tool.json(&json!({name: text}))[name]["paths"].take();
    assert_eq!(paths("updateMask", "owner.givenName"), json!(["owner.given_name"]));
    assert!(tool.refusal(&json!({"readMask": "owner.givenName"})).1.contains("backticks"));
    assert_eq!(paths("readMask", "owner.`given_name`"), json!(["owner.given_name"]));
    assert_eq!(paths("readMask", "owner.`givenName`"), json!(["owner.givenName"]));
    assert_eq!(paths("readMask", "sites.labels.teamName"), json!(["sites.labels.teamName"]));
}

#[test]
fn repair_leaves_map_keys_alone() {
    let sent = json!({"updateMask": {"paths": ["labels.team_name", "by_role.a_b.given_name"]}});
    let expected = json!({"updateMask": "labels.team_name,byRole.a_b.givenName"});
    assert_eq!(sites("binary").repaired(&sent), Some(expected));
}

#[test]
fn the_description_offers_only_fields_that_the_encoding_carries() {
    for (encoding, is_offered) in [("binary", true), ("protojson", false)] {
        let words = sites(encoding).schema()["properties"]["updateMask"]["description"].to_string();
        assert!(words.contains("backticks") && words.contains("`byRole`"), "{words}");
        assert_eq!(words.contains("`addressLine1`"), is_offered);
    }
}
