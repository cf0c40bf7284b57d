//! A call that has succeeded never gets an error result, and its result fits the output schema.

use serde_json::{Value, json};
use toolshape::Reply;

use super::encodings::FIELDS;
use super::{Tool, echo, file, record};

#[track_caller]
fn assert_result(tool: &Tool, reply: Reply<'_>, expected: Value) {
    let content = tool.read(reply).unwrap();
    assert_eq!(content, expected);
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    assert!(options.build(&tool.catalog["tools"][0]["outputSchema"]).unwrap().is_valid(&content));
}

/// A `Timestamp` or a `Duration` of 2^42 seconds.
const FAR: [u8; 8] = [8, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 1];

#[test]
fn what_protojson_cannot_spell_is_kept_in_a_binary_reply() {
    let fields = format!("{FIELDS} repeated google.protobuf.Timestamp times = 16;");
    let tool = Tool::encoded(&echo(&fields), "binary");
    let far = json!({"seconds": "4398046511104", "nanos": 0});
    let infinity = [&[0x11][..], &f64::INFINITY.to_le_bytes()].concat();
    let cut_short = [record(1, "a/t.M"), record(2, [8])].concat();
    let times = [&[0x82, 1, 0, 0x82, 1, 8][..], &FAR].concat();
    for (bytes, mut expected) in [
        (record(9, FAR), json!({"at@raw": far})),
        (record(13, record(10, FAR)), json!({"right": {"wait@raw": far}})),
        (times, json!({"times@raw": ["1970-01-01T00:00:00Z", far]})),
        (record(11, infinity), json!({"loose": {"numberValue": "Infinity"}})),
        (record(15, [0xff]), json!({"Text@base64": ["/w=="]})),
        (record(8, cut_short), json!({"any": {"@type": "a/t.M", "value": "CA=="}})),
        (vec![0x30, 9], json!({"mood": 9})),
    ] {
        expected["small"] = 1.into();
        assert_result(&tool, Reply::Binary(&[&[8, 1][..], &bytes].concat()), expected);
    }
}

#[test]
fn what_the_output_schema_refuses_is_set_aside_in_a_json_reply() {
    for tool in ["protojson", "pbjson"].map(|encoding| Tool::encoded(&echo(FIELDS), encoding)) {
        for (name, value) in [
            ("at", json!("+10000-01-01T00:00:00Z")),
            ("wait", json!("315576000001s")),
            ("steps", json!([1, "x"])),
            ("byNumber", json!({"x": ""})),
            ("right", json!(5)),
            ("any", json!({"@type": 5})),
        ] {
            let reply = json!({"big": 5, name: value}).to_string();
            let expected = json!({"big": "5", format!("{name}@raw"): value});
            assert_result(&tool, Reply::Json(&reply), expected);
        }
        let unknown = json!({"any": {"@type": "a/t.New", "n": 1}});
        assert_result(&tool, Reply::Json(&unknown.to_string()), unknown);
    }
}

#[test]
fn a_reply_that_is_a_bare_value_is_set_aside_too() {
    let source = file("message M {} service S { rpc Now(M) returns (google.protobuf.Timestamp); }");
    let expected = json!({"value@raw": {"seconds": "4398046511104", "nanos": 0}});
    assert_result(&Tool::encoded(&source, "binary"), Reply::Binary(&FAR), expected);
}

#[test]
fn a_reply_over_a_limit_is_passed_on_as_it_came() {
    let long = json!({"Text": "a".repeat(30_000)}).to_string();
    let deep = format!(r#"{{"loose":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    let bytes = record(15, "a".repeat(30_000));
    let encoded = format!("base64:{}", data_encoding::BASE64.encode(&bytes));
    for (encoding, reply, text) in [
        ("protojson", Reply::Json(&long), &long),
        ("pbjson", Reply::Json(&deep), &deep),
        ("binary", Reply::Binary(&bytes), &encoded),
    ] {
        let catalog = Tool::encoded(&echo(FIELDS), encoding).catalog.to_string();
        let options =
            toolshape::api::parse_options(json!({"limits": {"inputBytes": 30_000}})).unwrap();
        let result = toolshape::fit(&catalog, &options).unwrap().result("Echo", reply).unwrap();
        let result: Value = serde_json::from_str(&result).unwrap();
        assert_eq!((result.get("isError"), &result["structuredContent"]), (None, &json!({})));
        assert_eq!(result["content"][1]["text"], **text);
    }
}
