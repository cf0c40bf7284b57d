//! MCP's `CallToolResult`.

use crate::json::{Json, text};

/// A reply as a result: one that already is a result stays, and any other value is wrapped.
pub(crate) fn from_reply(reply: Json) -> Json {
    if is_result(&reply) { reply } else { structured(reply, false) }
}

/// `value` as text and as `structuredContent`.
pub(crate) fn structured(value: Json, is_error: bool) -> Json {
    let text = value.as_text().cloned().unwrap_or_else(|| value.to_string().into());
    let members =
        [(text!("content"), content(Json::String(text))), (text!("structuredContent"), value)];
    Json::object(members.into_iter().chain(is_error.then(|| (text!("isError"), Json::Bool(true)))))
}

/// An error that has only words.
pub(crate) fn error(message: &str) -> Json {
    Json::object([
        (text!("content"), content(Json::string(message))),
        (text!("isError"), Json::Bool(true)),
    ])
}

fn content(text: Json) -> Json {
    Json::array([Json::object([
        (text!("type"), Json::String(text!("text"))),
        (text!("text"), text),
    ])])
}

/// Data often has a `content` list of its own (a page of rows, a rich-text document), so the
/// other members and the kinds of block must be MCP's too.
pub(crate) fn is_result(reply: &Json) -> bool {
    const MEMBERS: [&str; 5] = ["content", "structuredContent", "isError", "resultType", "_meta"];
    const BLOCKS: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];
    let (Some(members), Some(blocks)) =
        (reply.as_object(), reply.get("content").and_then(Json::as_array))
    else {
        return false;
    };
    members.keys().all(|key| MEMBERS.contains(&key.as_str()))
        && blocks.iter().all(|block| {
            block.get("type").and_then(Json::as_str).is_some_and(|kind| BLOCKS.contains(&kind))
        })
}
