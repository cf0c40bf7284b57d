//! Lines of a conversation, each after `>` from the client or `<` from the server. The filter sends
//! only JSON, and no call goes on with arguments that the listed tool forbids.

#![no_main]

use serde_json::{Value, json};
use toolshape::filter::{Filter, Side};

libfuzzer_sys::fuzz_target!(|conversation: &str| {
    let mut options = toolshape::Options::default();
    options.target = "openai-strict".into();
    let mut filter = Filter::new(&options).unwrap();
    let schema = json!({ "properties": { "n": { "type": "integer" } }, "required": ["n"] });
    let list = json!({ "tools": [{ "name": "t", "inputSchema": schema }] });
    // The server may list another `t` once it has spoken freely of tools.
    let mut is_known = true;
    for line in conversation.lines() {
        let Some((side, text)) = line.split_at_checked(1) else { continue };
        let mut sent = match side {
            ">" => filter.client_sent(text, Default::default()).map_or_else(
                || vec![(Side::Server, text.to_owned())],
                |outcome| outcome.deliveries.into_iter().map(|it| (it.to, it.message)).collect(),
            ),
            _ => {
                is_known &= !text.contains("result") && !text.contains('\\');
                let deliveries = filter.server_sent(text).into_iter().flat_map(|it| it.deliveries);
                deliveries.map(|it| (it.to, it.message)).collect()
            }
        };
        while let Some((to, text)) = sent.pop() {
            serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}'))
                .unwrap();
            let message: Value = serde_json::from_str(&text).unwrap_or_default();
            match message["method"].as_str().filter(|_| to == Side::Server) {
                Some("tools/call") if is_known => {
                    assert!(message["params"]["arguments"]["n"].is_number(), "{text}");
                }
                Some("tools/list") => {
                    let reply = json!({ "jsonrpc": "2.0", "id": message["id"], "result": list });
                    let outcome = filter.server_sent(&reply.to_string());
                    let deliveries = outcome.into_iter().flat_map(|it| it.deliveries);
                    sent.extend(deliveries.map(|it| (it.to, it.message)));
                }
                _ => {}
            }
        }
    }
});
