//! Tests of the public API.

mod engine;
mod filter;
#[cfg(feature = "graphql")]
mod graphql;
#[cfg(feature = "protobuf")]
mod protobuf;
