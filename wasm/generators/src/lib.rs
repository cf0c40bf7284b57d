//! The npm package's second wasm module, which makes catalogs, searches and compares them. Calls to
//! their tools need only the first.

#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

mod diff;
mod graphql;
mod protobuf;
mod search;
