//! What the npm package's wasm modules have in common: how options and errors cross, and the way
//! back from a trap.

pub mod boundary;

use toolshape_wasm_base as _;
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
