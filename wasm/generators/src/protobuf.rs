//! `toolshape/protobuf`.

use toolshape::protobuf::{self, Options};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use toolshape_wasm_shared::boundary::{self, Thrown};

/// The descriptor set crosses beside the other options, which are JSON.
#[wasm_bindgen]
pub fn protobuf_catalog(
    options: JsValue,
    descriptor_set: Option<Vec<u8>>,
) -> Result<String, Thrown> {
    let mut options: Options = boundary::options(options)?;
    options.descriptor_set = descriptor_set;
    Ok(protobuf::from_protobuf(&options)?)
}

#[wasm_bindgen]
pub fn field_mask_to_paths(text: &str) -> Result<Vec<String>, Thrown> {
    Ok(protobuf::field_mask_to_paths(text)?)
}

#[wasm_bindgen]
pub fn field_mask_from_paths(paths: Vec<String>) -> Result<String, Thrown> {
    Ok(protobuf::field_mask_from_paths(&paths)?)
}
