//! Tests of the public API.

mod engine;
mod filter;
#[cfg(all(feature = "graphql", feature = "protobuf"))]
mod golden;
#[cfg(feature = "graphql")]
mod graphql;
#[cfg(feature = "protobuf")]
mod protobuf;
