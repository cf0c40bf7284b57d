//! Protovalidate, with the `validate.proto` of the shared corpus.

use serde_json::{Value, json};

use super::{Tool, echo};

fn tool(fields: &str) -> Option<Tool> {
    let path = "/../../shared/corpus/proto/buf/validate/validate.proto";
    let Ok(validate) = std::fs::read_to_string(env!("CARGO_MANIFEST_DIR").to_owned() + path) else {
        eprintln!("skipped: ../shared is missing");
        return None;
    };
    let source = echo(&fields.replace('@', "(buf.validate.field)")) + "import 'validate.proto';";
    Some(Tool::new(&source, json!({"imports": {"validate.proto": validate}})))
}

#[test]
fn each_standard_rule_tells_good_from_bad() {
    let cases: Vec<(&str, &str, Value, Value)> = serde_json::from_str(
        r#"[
        ["string", "@.string.len = 2", ["東京"], ["a", "abc"]],
        ["string", "@.string = {min_bytes: 2, max_bytes: 3}", ["é"], ["a", "東京"]],
        ["string", "@.string = {prefix: 'a', suffix: 'z', contains: 'm'}", ["amz"], ["mz", "am", "az"]],
        ["string", "@.string.not_contains = '.'", ["a"], ["a.b"]],
        ["string", "@.string.pattern = '(?i)^ab$'", ["AB"], ["abc"]],
        ["string", "@.string = {in: ['a', 'b']}", ["b"], ["c"]],
        ["string", "@.string = {not_in: ['a']}", ["b"], ["a"]],
        ["string", "@.string.email = true", ["a@example.com"], ["a", ""]],
        ["string", "@.string.well_known_regex = KNOWN_REGEX_HTTP_HEADER_NAME", ["X-A"], ["X A"]],
        ["string", "@.string.uuid = true, @.ignore = IGNORE_IF_ZERO_VALUE", [""], ["a"]],
        ["string", "@.string.min_len = 9, @.ignore = IGNORE_ALWAYS", ["a"], []],
        ["bytes", "@.bytes = {prefix: 'a', max_len: 2}", ["YWI="], ["YmE=", "YWJj"]],
        ["bytes", "@.bytes.ipv4 = true", ["AAAAAA=="], ["AAAA"]],
        ["bool", "@.bool.const = false", [false], [true]],
        ["int32", "@.int32 = {gt: 0, lte: 5}", [1, 5], [0, 6]],
        ["int32", "@.int32 = {gt: 10, lt: 5}", [4, 11], [5, 10]],
        ["uint64", "@.uint64.lt = 9007199254740993", ["9007199254740992"], ["9007199254740993"]],
        ["sint64", "@.sint64 = {in: [-1]}", ["-1"], ["1"]],
        ["float", "@.float = {gte: 0.1, lte: 0.7}", [0.1, 0.7], [0.09, "NaN", "Infinity"]],
        ["double", "@.double.gt = 0", [0.5, "Infinity"], [0, "NaN"]],
        ["double", "@.double.finite = true", [1], ["-Infinity"]],
        ["E", "@.enum = {defined_only: true, not_in: [0]}", ["B"], ["A", 7]],
        ["repeated E", "@.repeated = {unique: true, max_items: 2}", [["A", "B"]], [["B", "B"], ["B", "ALIAS"]]],
        ["repeated string", "@.repeated.items.string.min_len = 1", [[], ["a"]], [["a", ""]]],
        ["map<string, int32>", "@.map = {max_pairs: 1, keys: {string: {len: 1}}, values: {int32: {gt: 0}}}",
         [{"a": 1}], [{"a": 1, "b": 1}, {"ab": 1}, {"a": 0}]],
        ["map<int32, bool>", "@.map.keys.int32.gt = 0", [{"1": true}], [{"0": true}]],
        ["google.protobuf.Int32Value", "@.int32.lt = 3", [2], [3]],
        ["google.protobuf.Duration", "@.duration.lte = {seconds: 1}", ["1.000s"], ["1.000000001s"]],
        ["google.protobuf.Timestamp", "@.timestamp.gt = {seconds: 0}", ["1970-01-01T00:00:01Z"],
         ["1970-01-01T01:00:00+01:00"]],
        ["google.protobuf.Any", "@.any = {in: ['a/t.M']}", [{"@type": "a/t.M"}], [{"@type": "b/t.M"}]]
        ]"#,
    )
    .unwrap();
    let messages = cases.iter().zip(1..).map(|((kind, rules, ..), number)| {
        format!("message C{number} {{ {kind} v = 1 [{rules}]; }} C{number} c{number} = {number};")
    });
    let choices = "enum E { option allow_alias = true; A = 0; B = 1; ALIAS = 1; }";
    let Some(tool) = tool(&(messages.collect::<String>() + choices)) else { return };
    assert_eq!(tool.catalog["findings"], json!([]));
    for ((_, rules, good, bad), number) in cases.iter().zip(1..) {
        let name = format!("c{number}");
        for value in good.as_array().unwrap() {
            tool.body(&json!({&name: {"v": value}}));
        }
        for value in bad.as_array().unwrap() {
            let (path, _) = tool.refusal(&json!({&name: {"v": value}}));
            assert!(path.starts_with(&format!("$.{name}.v")), "{rules}: {path}");
        }
    }
}

#[test]
fn a_field_whose_zero_value_breaks_a_rule_is_required() {
    let Some(tool) = tool(
        "string a = 1 [@.string.min_len = 1]; optional string b = 2 [@.string.min_len = 1];
         string c = 3 [@.string.max_len = 1]; repeated bool d = 4 [@.repeated.min_items = 1];
         int32 e = 5 [@.required = true]; optional int32 f = 6 [@.required = true];",
    ) else {
        return;
    };
    assert_eq!(tool.schema()["required"], json!(["a", "d", "e", "f"]));
    tool.body(&json!({"a": "a", "d": [false], "e": 1, "f": 0}));
    assert_eq!(tool.refusal(&json!({"a": "a", "d": [false], "e": 0, "f": 0})).0, "$.e");
}

#[test]
fn required_oneofs_and_message_oneofs_are_enforced() {
    let Some(tool) = tool(
        "option (buf.validate.message).oneof = {fields: ['c', 'd'], required: true};
         oneof pick { option (buf.validate.oneof).required = true; bool a = 1; bool b = 2; }
         string c = 3 [@.string.min_len = 2]; repeated bool d = 4;",
    ) else {
        return;
    };
    tool.body(&json!({"a": false, "c": "", "d": [true]}));
    for bad in [json!({"c": "xx"}), json!({"a": true}), json!({"a": true, "c": ""})] {
        tool.refusal(&bad);
    }
    tool.refusal(&json!({"a": true, "c": "xx", "d": [true]}));
}

#[test]
fn a_rule_that_is_not_enforced_gets_a_finding() {
    let Some(tool) = tool(
        "option (buf.validate.message).cel = {id: 'x', expression: 'this.a > 0'};
         repeated int32 a = 1 [@.repeated.items.cel = {id: 'y', expression: 'this > 0'}];
         google.protobuf.Timestamp b = 2 [@.timestamp.gt_now = true];",
    ) else {
        return;
    };
    let findings = tool.catalog["findings"].as_array().unwrap();
    let pointers: Vec<_> = findings.iter().map(|finding| &finding["pointer"]).collect();
    assert_eq!(
        pointers,
        ["/inputSchema/properties/a", "/inputSchema/properties/b", "/inputSchema"]
    );
    assert!(findings.iter().all(|finding| finding["code"] == "rule-not-enforced"));
    assert!(findings[0]["message"].as_str().unwrap().contains("CEL"));
    assert!(findings[1]["message"].as_str().unwrap().ends_with("`timestamp.gt_now`"));
}

#[test]
fn an_ignored_field_switches_off_the_rules_inside_it() {
    let Some(tool) = tool(
        "message Size { int64 n = 1 [@.int64.gt = 0]; } Size checked = 1;
         Size one = 2 [@.ignore = IGNORE_ALWAYS]; repeated Size many = 3 [@.ignore = IGNORE_ALWAYS];",
    ) else {
        return;
    };
    tool.body(&json!({"one": {"n": "0"}, "many": [{}, {"n": "-1"}]}));
    tool.refusal(&json!({"one": {}, "checked": {"n": "0"}}));
    tool.refusal(&json!({"checked": {}}));
}
