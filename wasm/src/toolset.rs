//! `fit`, `check`, the targets, and a toolset's methods.
//!
//! JavaScript chooses each toolset's `id`. A method answers `undefined` when the store no longer
//! holds that toolset. A `length` is that of the document in the inbox.

use std::cell::RefCell;

use js_sys::{Array, JsString, Uint8Array};
use toolshape::api::{Answer, to_json};
use toolshape::{Call, CallOptions, Refusal, Reply, Toolset};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use crate::store::Store;
use toolshape_wasm_shared::boundary::{self, Thrown};

thread_local! {
    static STORE: RefCell<Store<Toolset>> = const { RefCell::new(Store::new()) };
}

fn with_toolset<T>(id: f64, method: impl FnOnce(&Toolset) -> T) -> Option<T> {
    STORE.with_borrow_mut(|store| store.get(id as u64).map(method))
}

fn fit_into_store(
    id: f64,
    length: usize,
    options: JsValue,
    was_evicted: bool,
) -> Result<(), Thrown> {
    let options = boundary::options(options)?;
    let toolset = inbox::read(length, |input| toolshape::fit(input, &options))?;
    let bytes = length + toolset.tools().len();
    STORE.with_borrow_mut(|store| store.insert(id as u64, toolset, bytes, was_evicted));
    Ok(())
}

/// Returns the tools to advertise.
#[wasm_bindgen]
pub fn fit(id: f64, length: usize, options: JsValue) -> Result<JsString, Thrown> {
    fit_into_store(id, length, options, false)?;
    Ok(with_toolset(id, |toolset| toolset.tools().into()).unwrap_or_default())
}

/// Fits a toolset that was dropped and is wanted again.
#[wasm_bindgen]
pub fn refit(id: f64, length: usize, options: JsValue) -> Result<(), Thrown> {
    fit_into_store(id, length, options, true)
}

#[wasm_bindgen]
pub fn check(length: usize, options: JsValue) -> Result<String, Thrown> {
    let options = boundary::options(options)?;
    Ok(to_json(&inbox::read(length, |input| toolshape::check(input, &options))?))
}

#[wasm_bindgen]
pub fn entries(length: usize, options: JsValue) -> Result<String, Thrown> {
    let options = boundary::options(options)?;
    Ok(inbox::read(length, |input| toolshape::api::entries(input, &options))?)
}

#[wasm_bindgen]
pub fn targets() -> String {
    to_json(&toolshape::targets())
}

#[wasm_bindgen]
pub fn target_for_client(client_name: &str) -> String {
    toolshape::target_for_client(client_name).to_owned()
}

#[wasm_bindgen]
pub fn toolset_release(id: f64) {
    STORE.with_borrow_mut(|store| store.remove(id as u64));
}

#[wasm_bindgen]
pub fn toolset_findings(id: f64) -> Option<String> {
    with_toolset(id, |toolset| to_json(toolset.findings()))
}

#[wasm_bindgen]
pub fn toolset_declarations(id: f64, options: JsValue) -> Result<Option<String>, Thrown> {
    let options = boundary::options(options)?;
    Ok(with_toolset(id, |toolset| toolset.declarations(&options)))
}

/// Most calls need no more than their arguments back, and each string that crosses takes time. So
/// the answer is `true` for a call that goes on as it came, and the restored arguments for one in
/// which nothing else changed. Any other gets the whole answer, then its arguments and its
/// request's binary body, if it has them.
#[wasm_bindgen(
    unchecked_return_type = "true | string | [string, string?, Uint8Array?] | undefined"
)]
pub fn toolset_call(
    id: f64,
    name: &str,
    length: usize,
    sent_as_doubles: bool,
    read_as_doubles: bool,
) -> JsValue {
    let mut options = CallOptions::default();
    (options.sent_as_doubles, options.read_as_doubles) = (sent_as_doubles, read_as_doubles);
    let answer = with_toolset(id, |toolset| {
        inbox::read(length, |sent| match &toolset.call_with(name, sent, &options) {
            Ok(call) if has_only_arguments(call, name) => {
                match std::ptr::eq(&*call.arguments, sent) {
                    true => JsValue::TRUE,
                    false => JsValue::from_str(&call.arguments),
                }
            }
            outcome => whole_answer(outcome),
        })
    });
    answer.unwrap_or(JsValue::UNDEFINED)
}

#[inline(never)]
fn whole_answer(outcome: &Result<Call<'_>, Refusal>) -> JsValue {
    let call = outcome.as_ref().ok();
    let arguments = call.map(|call| &*call.arguments);
    let body = call.and_then(|call| call.request.as_ref()?.binary_body()).map(Uint8Array::from);
    Array::of3(&outcome.to_json().into(), &arguments.into(), &body.into()).into()
}

fn has_only_arguments(call: &Call<'_>, advertised_name: &str) -> bool {
    call.name == advertised_name
        && call.server.is_none()
        && call.headers.is_empty()
        && call.repairs.is_empty()
        && call.request.is_none()
}

#[wasm_bindgen]
pub fn toolset_express(
    id: f64,
    server: Option<String>,
    name: &str,
    length: usize,
) -> Result<Option<String>, Thrown> {
    let expressed = with_toolset(id, |toolset| {
        inbox::read(length, |it| toolset.express_on(server.as_deref(), name, it))
    });
    Ok(expressed.transpose()?.map(|call| call.to_json()))
}

#[wasm_bindgen]
pub fn toolset_result(
    id: f64,
    server: Option<String>,
    name: &str,
    length: usize,
) -> Result<Option<String>, Thrown> {
    let result = |toolset: &Toolset| {
        inbox::read(length, |it| toolset.result_on(server.as_deref(), name, Reply::Json(it)))
    };
    Ok(with_toolset(id, result).transpose()?)
}

#[wasm_bindgen]
pub fn toolset_binary_result(
    id: f64,
    server: Option<String>,
    name: &str,
    reply: &[u8],
) -> Result<Option<String>, Thrown> {
    Ok(with_toolset(id, |toolset| toolset.result_on(server.as_deref(), name, Reply::Binary(reply)))
        .transpose()?)
}

#[wasm_bindgen]
pub fn toolset_check_headers(
    id: f64,
    name: &str,
    length: usize,
    headers: Vec<String>,
) -> Option<String> {
    let pairs = boundary::pairs(headers);
    with_toolset(id, |toolset| {
        inbox::read(length, |arguments| toolset.check_headers(name, arguments, &pairs)).to_json()
    })
}
