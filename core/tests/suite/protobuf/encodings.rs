use serde_json::json;
use toolshape::Reply;
use toolshape::protobuf::Body;

use super::{ENCODINGS, Tool, echo, record};

pub(super) const FIELDS: &str = "int32 small = 1; int64 big = 2; uint64 huge = 3; float ratio = 4; bytes data = 5;
    Mood mood = 6; enum Mood { NONE = 0; GLAD = 1; } map<int32, string> by_number = 7;
    google.protobuf.Any any = 8; google.protobuf.Timestamp at = 9; google.protobuf.Duration wait = 10;
    google.protobuf.Value loose = 11; oneof pick { string left = 12; M right = 13; }
    repeated sint32 steps = 14; string text = 15 [json_name = 'Text'];";
const M: &str = "type.googleapis.com/t.M";

#[test]
fn values_at_the_edges_come_back_equal_under_every_encoding() {
    let arguments = json!({
        "small": -2147483648_i64, "big": "-9223372036854775808", "huge": "18446744073709551615",
        "ratio": "-Infinity", "data": "+/8=", "mood": "GLAD", "byNumber": {"-1": "", "0": "a"},
        "any": {"@type": M, "ratio": 0.1, "any": {"@type": "a/google.protobuf.FieldMask", "value": "aB"}},
        "at": "0001-01-01T00:00:00.000000001Z", "wait": "-0.500s", "loose": {"a": [null, 1.5, "NaN"]},
        "left": "", "steps": [-1, 0, 2147483647], "Text": "東京".repeat(100),
    });
    for encoding in ENCODINGS {
        assert_eq!(Tool::encoded(&echo(FIELDS), encoding).echoed(&arguments), arguments);
    }
}

#[test]
fn a_bad_value_is_refused_with_its_path_under_every_encoding() {
    let cases = [
        (json!({"small": 2147483648_i64}), "$.small"),
        (json!({"big": "9223372036854775808"}), "$.big"),
        (json!({"huge": "18446744073709551616"}), "$.huge"),
        (json!({"ratio": 1e39}), "$.ratio"),
        (json!({"right": {"data": "not base64!"}}), "$.right.data"),
        (json!({"data": "YQ="}), "$.data"),
        (json!({"mood": "SAD"}), "$.mood"),
        (json!({"byNumber": {"2147483648": ""}}), "$.byNumber"),
        (json!({"at": "2026-02-30T00:00:00Z"}), "$.at"),
        (json!({"at": "2026-02-03"}), "$.at"),
        (json!({"at": "0001-01-01T00:00:00+01:00"}), "$.at"),
        (json!({"wait": "315576000001s"}), "$.wait"),
        (json!({"right": {"left": "", "right": {}}}), "$.right"),
        (json!({"any": {"@type": "type.googleapis.com/t.Unknown"}}), "$.any"),
        (json!({"any": {"small": 1}}), "$.any"),
        (json!({"any": {"@type": M, "left": "", "right": {}}}), "$.any"),
        (json!({"any": {"@type": M, "steps": [1, 0.5]}}), "$.any"),
        (json!({"any": {"@type": M, "unknown": 1}}), "$.any"),
        (json!({"any": {"@type": "a/google.protobuf.Duration", "seconds": 1}}), "$.any"),
    ];
    for tool in ENCODINGS.map(|encoding| Tool::encoded(&echo(FIELDS), encoding)) {
        for (arguments, path) in &cases {
            let (found, message) = tool.refusal(arguments);
            assert!(found.starts_with(path), "{arguments}: {found} {message}");
        }
    }
}

#[test]
fn repair_takes_the_other_spellings_of_protojson() {
    let tool = Tool::new(&echo(FIELDS), json!({}));
    let sent =
        json!({"big": 9007199254740993_i64, "small": "7", "mood": 1, "text": "a", "at": null});
    let expected = json!({"big": "9007199254740993", "small": 7, "mood": "GLAD", "Text": "a"});
    assert_eq!(tool.repaired(&sent), Some(expected));
    assert!(
        tool.repairing
            .call_with("Echo", r#"{"big":9007199254740992}"#, &crate::sent_as_doubles())
            .is_err()
    );
}

#[test]
fn pbjson_packs_an_any_as_bytes() {
    let tool = Tool::encoded(&echo(FIELDS), "pbjson");
    let body = tool.json(&json!({"any": {"@type": M, "small": 1}}));
    assert_eq!(body, json!({"any": {"typeUrl": M, "value": "CAE="}}));
    let reply = r#"{"at":"2026-03-04T05:06:07+00:00","ratio":null}"#;
    assert_eq!(
        tool.read(Reply::Json(reply)),
        Ok(json!({"at": "2026-03-04T05:06:07Z", "ratio": "NaN"}))
    );
}

#[test]
fn a_json_reply_is_respelled_and_keeps_what_a_newer_backend_adds() {
    let tool = Tool::new(&echo(FIELDS), json!({}));
    let reply = json!({"by_number": {}, "big": 5, "small": 0, "mood": "NEW", "added": [1]});
    let expected = json!({"byNumber": {}, "big": "5", "small": 0, "mood": "NEW", "added": [1]});
    assert_eq!(tool.read(Reply::Json(&reply.to_string())), Ok(expected));
    assert_eq!(tool.read(Reply::Binary(br#"{"big":5}"#)), Ok(json!({"big": "5"})));
    assert_eq!(tool.read(Reply::Json(r#""{\"big\":5}""#)), Ok(json!({"big": "5"})));
    assert!(tool.read(Reply::Json("<html>")).is_err());
    assert!(tool.read(Reply::Binary(&[])).is_err());
}

#[test]
fn a_binary_reply_is_read_as_protobuf_requires() {
    let tool = Tool::encoded(&echo(FIELDS), "binary");
    let read = |records: &[&[u8]]| tool.read(Reply::Binary(&records.concat())).unwrap();
    assert_eq!(read(&[]), json!({}));
    // The last scalar wins, and unknown fields and groups are passed over.
    assert_eq!(read(&[&[8, 1], &[0xa3, 6, 8, 9, 0xa4, 6], &[8, 2]]), json!({"small": 2}));
    assert_eq!(read(&[&[0x70, 1], &record(14, [2, 3])]), json!({"steps": [-1, 1, -2]}));
    assert_eq!(read(&[&[0x30, 9]]), json!({"mood": 9}));
    let (one, other) = (record(13, [8, 1]), record(13, [0x10, 2]));
    assert_eq!(read(&[&one, &other]), json!({"right": {"small": 1, "big": "2"}}));
    assert_eq!(read(&[&one, &record(12, "x"), &other]), json!({"right": {"big": "2"}}));
    let unknown = record(8, [record(1, "a/t.New"), record(2, [8, 1])].concat());
    assert_eq!(read(&[&unknown]), json!({"any": {"@type": "a/t.New", "value": "CAE="}}));
}

#[test]
fn a_truncated_reply_is_an_error_result() {
    let tool = Tool::encoded(&echo(FIELDS), "binary");
    let Body::Binary(bytes) = tool.body(&json!({"right": {"big": "-1", "steps": [1]}})) else {
        panic!()
    };
    for length in 1..bytes.len() {
        assert!(tool.read(Reply::Binary(&bytes[..length])).unwrap_err().contains("cut short"));
    }
}

#[test]
fn proto2_has_required_fields_groups_and_extensions() {
    let source = "package t; message M { required int32 id = 1; repeated group Line = 2 { optional int32 n = 3; }
        extensions 10 to 20; } extend M { optional string note = 10; } service S { rpc Echo(M) returns (M); }";
    let tool = Tool::encoded(source, "binary");
    let arguments = json!({"id": 0, "line": [{"n": 1}], "[t.note]": ""});
    assert_eq!(tool.body(&arguments), Body::Binary(vec![8, 0, 0x13, 0x18, 1, 0x14, 0x52, 0]));
    assert_eq!(tool.echoed(&arguments), arguments);
    tool.refusal(&json!({}));
}
