//! The wasm-bindgen binding behind the npm package. It only translates: documents cross as JSON
//! text, options as JavaScript values, and each area of the API has one file.

#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

mod compose;
mod filter;
mod inbox;
mod output;
mod ranker;
mod store;
mod toolset;
mod vendors;
