//! Tests of the public API.

#[cfg(feature = "graphql")]
mod graphql;
