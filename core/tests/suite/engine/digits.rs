//! Numbers are judged by their digits, in the arguments and in the schema.

use serde_json::json;

use super::options;

#[test]
fn numbers_are_judged_by_their_digits() {
    let long = "123456789012345678901234567890123456789012345678901234567890";
    let (below, above) = (long.replace("890", "889"), format!("{long}.01"));
    let (most, step) = (format!(r#""maximum":{long}"#), format!(r#""multipleOf":{long}"#));
    for (keywords, valid, invalid) in [
        (r#""type":"integer""#, "9007199254740993.0", "9007199254740993.5"),
        (r#""type":"integer""#, "0e-999999999999", "1e-999999999999"),
        (r#""items":{"type":"integer"}"#, "[1.5e1]", "[1.0000000000000000001]"),
        (r#""maximum":9007199254740992"#, "9007199254740992.0", "9007199254740993.0"),
        (
            r#""type":"integer","minimum":-18446744073709551616"#,
            "-18446744073709551616",
            "-18446744073709551617",
        ),
        (r#""exclusiveMinimum":0"#, "1e-999999999999", "-0.0"),
        (r#""exclusiveMaximum":0.1"#, "0.09999999999999999999", "1e-1"),
        (&most, &below, &above),
        (&step, &format!("{long}e20"), &below),
        (r#""multipleOf":0.01"#, "19.99", "19.990000000000000001"),
        (r#""multipleOf":3"#, "18446744073709551618", "18446744073709551617"),
        (r#""multipleOf":7e-300"#, "14", "15"),
        (r#""const":5"#, "0.5e1", "5.0000000000000000001"),
        (r#""const":18446744073709551617"#, "18446744073709551617.0", "18446744073709551616"),
        (
            r#""const":{"a":[0.1],"b":1}"#,
            r#"{"b":1.0,"a":[1e-1]}"#,
            r#"{"a":[0.10000000000000001],"b":1}"#,
        ),
        (r#""enum":[1,9007199254740992]"#, "9007199254740992.0", "9007199254740992.5"),
        (r#""enum":["a",2,null]"#, "2.0", "2.0000000000000000001"),
        (
            r#""enum":[0.5,1e30]"#,
            "1000000000000000000000000000000",
            "1000000000000000000000000000001",
        ),
        (r#""uniqueItems":true"#, "[18446744073709551616,18446744073709551617]", "[0,-0.0]"),
        (
            r#""uniqueItems":true"#,
            "[[0.1],[0.10000000000000001]]",
            r#"[{"a":1,"b":2},{"b":2.0,"a":1}]"#,
        ),
    ] {
        let schema = format!(r#"{{"type":"object","properties":{{"x":{{{keywords}}}}}}}"#);
        let tool = format!(r#"{{"name":"t","inputSchema":{schema}}}"#);
        let toolset =
            toolshape::fit(&tool, &options(&json!({ "target": "mcp", "repair": false }))).unwrap();
        let (valid, invalid) = (format!(r#"{{"x":{valid}}}"#), format!(r#"{{"x":{invalid}}}"#));
        assert!(toolset.call("t", &valid).is_ok(), "{keywords} {valid}");
        let refusal = toolset.call("t", &invalid).expect_err(keywords);
        assert!(keywords.contains(&refusal.errors[0].keyword), "{keywords}: {refusal}");
    }
}
