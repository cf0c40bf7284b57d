//! The wasm-bindgen binding behind the npm package. It only translates: documents cross as JSON
//! text, options as JavaScript values, and each area of the API has one file.

#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

mod boundary;
mod compose;
mod filter;
mod graphql;
#[cfg(target_arch = "wasm32")]
mod heap;
mod inbox;
mod protobuf;
#[cfg(target_arch = "wasm32")]
mod seed;
mod store;
mod toolset;

use wasm_bindgen::prelude::wasm_bindgen;

/// Has the glue replace this instance before the next call. After a trap its memory is unsound.
#[wasm_bindgen]
pub fn discard_instance() {
    wasm_bindgen::handler::schedule_reinit();
}

/// A call for the glue to replace the instance at. It cannot wait for any other, since the glue
/// would first copy that call's strings into the old instance.
#[wasm_bindgen]
pub fn start_instance() {}
