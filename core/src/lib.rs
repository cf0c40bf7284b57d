//! Fits MCP tools to what a model vendor accepts, and turns each call back into what the backend
//! expects.

mod backend;
mod catalog;
pub mod compose;
mod error;
mod finding;
#[cfg(feature = "graphql")]
pub mod graphql;
mod json;
mod limits;
mod path;
#[cfg(feature = "protobuf")]
pub mod protobuf;
mod result;

pub use backend::{Reply, Request};
pub use error::{Error, ErrorKind, Location};
pub use finding::{Finding, Grade};
pub use limits::Limits;
