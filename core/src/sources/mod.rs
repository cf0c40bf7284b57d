//! What tools are made from. Each source makes a catalog, and brings its backend.

pub(crate) mod catalog;
pub mod compose;
#[cfg(feature = "graphql")]
pub mod graphql;
#[cfg(feature = "protobuf")]
pub mod protobuf;
