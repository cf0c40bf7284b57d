#![doc = include_str!("../README.md")]
#![cfg_attr(
    not(all(feature = "diff", feature = "graphql", feature = "openapi", feature = "protobuf")),
    allow(unused, reason = "some shared code serves only these features")
)]
// The npm package builds this crate for size, and sets `hot_paths` to exempt the functions so marked.
// Code that few tools need is `#[inline(never)]`, since V8 compiles each function whole on first use.
#![cfg_attr(hot_paths, feature(optimize_attribute))]

// The layers, lowest first. Each imports only those before it.
mod diagnostic;

mod json;

mod pattern;

mod schema;

mod validate;

mod fit;

mod call;

mod sources;

#[cfg(feature = "diff")]
pub mod diff;

mod mcp;

mod vendors;

pub mod api;

mod gateways;

/// An MCP message filter: toolshape between any client and any server, with no I/O of its own.
pub mod filter {
    #[cfg(feature = "search")]
    pub use crate::mcp::Bm25;
    pub use crate::mcp::{
        Arrival, Delivery, Filter, Outcome, Ranker, RefusalReport, ServerValidator, Side, Ticket,
        ToolIndex, ToolWords,
    };
}

/// A filter for requests to a model vendor and their replies, with no I/O of its own.
pub mod vendor {
    pub use crate::vendors::{Ending, Exchange, Next, Policy, VendorFilter};
}

/// An HTTP gateway in front of an MCP server or a model vendor, with no I/O of its own.
pub mod gateway {
    pub use crate::gateways::{
        Changes, Ending, Gateway, Handling, Headers, Opening, Report, Request, Response, Step,
        Transaction, read_config,
    };
}

pub use call::{Call, CallError, CallOptions, Expressed, Refusal, Reply, Request, Toolset};
pub use diagnostic::{Error, ErrorKind, Finding, Grade, Limits, Location};
pub use fit::check::check;
pub use fit::options::Options;
pub use fit::profile::declaration::DeclarationOptions;
pub use fit::profile::{Profile, Target, target_for_client, targets};
pub use fit::tool::headers::HeaderMismatch;
pub use schema::Nullable;
#[cfg(feature = "graphql")]
pub use sources::graphql;
#[cfg(feature = "openapi")]
pub use sources::openapi;
#[cfg(feature = "protobuf")]
pub use sources::protobuf;
pub use sources::selection::Selection;
pub use sources::{compose, fit};
pub use vendors::{Output, OutputValue, fit_output};
