//! Tests of the public API.

// Tells Clippy that the helpers here are test code too, and may panic.
#![cfg(test)]

mod bounded;
mod compose;
#[cfg(feature = "diff")]
mod diff;
mod engine;
mod filter;
mod gateway;
#[cfg(all(feature = "graphql", feature = "openapi", feature = "protobuf"))]
mod golden;
#[cfg(feature = "graphql")]
mod graphql;
mod layers;
#[cfg(feature = "openapi")]
mod openapi;
#[cfg(feature = "protobuf")]
mod protobuf;
#[cfg(all(feature = "graphql", feature = "protobuf"))]
mod selection;
mod vendors;

/// The body of a golden case's reply: a document, or a list of the data of its events.
fn reply_text(reply: &serde_json::Value) -> String {
    let event = |data: &serde_json::Value| format!("data: {data}\n\n");
    reply.as_array().map_or_else(|| reply.to_string(), |events| events.iter().map(event).collect())
}

/// The options of a call whose arguments JavaScript has parsed.
fn sent_as_doubles() -> toolshape::CallOptions {
    let mut options = toolshape::CallOptions::default();
    options.sent_as_doubles = true;
    options
}
