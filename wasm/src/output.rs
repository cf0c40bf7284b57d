//! `fitOutput`. Outputs are kept as toolsets are, under an `id` that JavaScript chooses.

use std::cell::RefCell;

use toolshape::api::{Answer, to_json};
use toolshape::{CallOptions, Output};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use crate::store::Store;
use toolshape_wasm_shared::boundary::{self, Thrown};

thread_local! {
    static STORE: RefCell<Store<Output>> = const { RefCell::new(Store::new()) };
}

/// Fits the schema in the inbox, and returns `{schema, findings}`.
#[wasm_bindgen]
pub fn output_fit(id: f64, length: usize, options: JsValue) -> Result<String, Thrown> {
    let options = boundary::options(options)?;
    let output = inbox::read(length, |schema| toolshape::fit_output(schema, &options))?;
    let answer =
        format!(r#"{{"schema":{},"findings":{}}}"#, output.schema(), to_json(output.findings()));
    STORE.with_borrow_mut(|store| store.insert(id as u64, output, length + answer.len(), false));
    Ok(answer)
}

/// Answers `undefined` when the store no longer holds the output.
#[wasm_bindgen]
pub fn output_parse(id: f64, length: usize, sent_as_doubles: bool) -> Option<String> {
    let mut options = CallOptions::default();
    options.sent_as_doubles = sent_as_doubles;
    STORE.with_borrow_mut(|store| {
        let output = store.get(id as u64)?;
        Some(inbox::read(length, |text| output.parse_with(text, &options)).to_json())
    })
}
