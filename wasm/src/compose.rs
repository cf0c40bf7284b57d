//! `toolshape/compose`.

use toolshape::compose::{self, Block};
use wasm_bindgen::prelude::wasm_bindgen;

use toolshape_wasm_shared::boundary::Thrown;

/// `overrides` has a 1 for each schema that overrides those before it, and a 0 for each other.
#[wasm_bindgen]
pub fn compose_blocks(schemas: Vec<String>, overrides: &[u8]) -> Result<String, Thrown> {
    let blocks = schemas.iter().zip(overrides).map(|(schema, overrides)| match overrides {
        0 => Block::new(schema),
        _ => Block::overriding(schema),
    });
    Ok(compose::compose(&blocks.collect::<Vec<_>>())?)
}

#[wasm_bindgen]
pub fn compose_pick(schema: &str, names: Vec<String>) -> Result<String, Thrown> {
    Ok(compose::pick(schema, &names)?)
}

#[wasm_bindgen]
pub fn compose_omit(schema: &str, names: Vec<String>) -> Result<String, Thrown> {
    Ok(compose::omit(schema, &names)?)
}

#[wasm_bindgen]
pub fn compose_partial(schema: &str) -> Result<String, Thrown> {
    Ok(compose::partial(schema)?)
}

#[wasm_bindgen]
pub fn compose_success(data: &str, context: Option<String>) -> Result<String, Thrown> {
    Ok(compose::success(data, context.as_deref())?)
}

#[wasm_bindgen]
pub fn compose_failure(message: &str, context: Option<String>) -> Result<String, Thrown> {
    Ok(compose::failure(message, context.as_deref())?)
}

#[wasm_bindgen]
pub fn compose_outcome(returned: &str) -> Result<String, Thrown> {
    Ok(compose::outcome(returned)?)
}

#[wasm_bindgen]
pub fn compose_outcome_schema(data: &str) -> Result<String, Thrown> {
    Ok(compose::outcome_schema(data)?)
}
