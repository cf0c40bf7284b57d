//! The npm package's second wasm module, which makes catalogs and searches them. Calls to their
//! tools need only the first.

#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

mod graphql;
mod protobuf;
mod search;
