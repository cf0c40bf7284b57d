#![doc = include_str!("../README.md")]
#![cfg_attr(
    not(all(feature = "graphql", feature = "protobuf")),
    allow(unused, reason = "some shared code serves only these sources")
)]

mod backend;
mod catalog;
mod check;
pub mod compose;
mod declaration;
mod error;
mod fields;
pub mod filter;
mod finding;
mod fit;
mod gate;
#[cfg(feature = "graphql")]
pub mod graphql;
mod headers;
mod input;
mod json;
mod limits;
mod names;
mod options;
mod path;
mod profile;
#[cfg(feature = "protobuf")]
pub mod protobuf;
mod result;
mod schema;
mod toolset;

pub use backend::{Reply, Request};
pub use check::check;
pub use declaration::DeclarationOptions;
pub use error::{Error, ErrorKind, Location};
pub use finding::{Finding, Grade};
pub use gate::{CallError, Refusal};
pub use headers::HeaderMismatch;
pub use limits::Limits;
pub use options::{Options, parse_options};
pub use profile::{Profile, Target, target_for_client, targets};
pub use schema::Nullable;
pub use toolset::{Call, Expressed, Toolset, fit};
