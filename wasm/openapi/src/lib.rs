//! The wasm module behind `toolshape/openapi`, which makes catalogs. Calls to their tools need only
//! the engine.

use toolshape::openapi::{self, Options};
use toolshape_wasm_shared::boundary::{self, Thrown};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

/// The document crosses beside the other options, so that it is copied only once.
#[wasm_bindgen]
pub fn openapi_catalog(document: String, options: JsValue) -> Result<String, Thrown> {
    let mut options: Options = boundary::options(options)?;
    options.document = document;
    Ok(openapi::from_openapi(&options)?)
}

/// For the command, which reads the files that a description refers to.
#[wasm_bindgen]
pub fn openapi_references(name: &str, text: &str, limits: JsValue) -> Result<Vec<String>, Thrown> {
    Ok(openapi::referenced_files(name, text, &boundary::options(limits)?))
}
