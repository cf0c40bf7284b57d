//! Every header is printable, agrees with its own call, and with no other.

#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use toolshape::Toolset;

static TOOLSET: LazyLock<Toolset> = LazyLock::new(|| {
    let mirrored = |kind| (kind, json!({ "type": kind, "x-mcp-header": kind }));
    let properties: serde_json::Value = ["string", "integer"].map(mirrored).into_iter().collect();
    let tool = json!({ "name": "t", "inputSchema": { "properties": properties } });
    toolshape::fit(&tool.to_string(), &Default::default()).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: (&str, &str, i64)| {
    let (text, other, integer) = input;
    let arguments = |text: &str| json!({ "string": text, "integer": integer }).to_string();
    let mut headers = TOOLSET.call("t", &arguments(text)).unwrap().headers;
    assert!(headers.iter().all(|(_, value)| value.bytes().all(|it| (b' '..=b'~').contains(&it))));
    TOOLSET.check_headers("t", &arguments(text), &headers).unwrap();
    assert_eq!(TOOLSET.check_headers("t", &arguments(other), &headers).is_ok(), text == other);

    // Any header at all stands for one value at most.
    headers[0].1 = other.to_owned();
    let agrees = |text: &str| TOOLSET.check_headers("t", &arguments(text), &headers).is_ok();
    assert!(text == other || !(agrees(text) && agrees(other)));
});
