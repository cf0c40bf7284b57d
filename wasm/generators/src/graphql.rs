//! `toolshape/graphql`.

use std::collections::BTreeMap;

use serde_json::Value;
use toolshape::graphql::{Scalars, from_graphql};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use toolshape_wasm_shared::boundary::{self, Thrown};

#[wasm_bindgen]
pub fn graphql_catalog(options: JsValue) -> Result<String, Thrown> {
    Ok(from_graphql(&boundary::options(options)?)?)
}

/// For the command, which checks each source of mappings before one overrides another.
#[wasm_bindgen]
pub fn graphql_check_scalars(scalars: JsValue) -> Result<(), Thrown> {
    Scalars::try_from(boundary::options::<BTreeMap<String, Value>>(scalars)?)?;
    Ok(())
}
