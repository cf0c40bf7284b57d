//! The wit-bindgen guest behind `toolshape.wasm`. It only translates between the types in `wit/`
//! and those of the core.

// A native linker refuses the names that a component exports.
#![cfg(target_arch = "wasm32")]

mod answers;
mod compose;
mod filters;
mod gateways;
mod options;
mod sources;
mod tools;
mod toolsets;
mod vendors;

mod bindings {
    wit_bindgen::generate!({ world: "toolshape" });
}

use bindings::exports::toolshape::core as api;
use toolshape_wasm_base as _;

struct Component;

bindings::export!(Component with_types_in bindings);
