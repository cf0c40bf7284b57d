//! Tests of the public API.

// Tells Clippy that the helpers here are test code too, and may panic.
#![cfg(test)]

mod compose;
mod engine;
mod filter;
#[cfg(all(feature = "graphql", feature = "protobuf"))]
mod golden;
#[cfg(feature = "graphql")]
mod graphql;
#[cfg(feature = "protobuf")]
mod protobuf;
