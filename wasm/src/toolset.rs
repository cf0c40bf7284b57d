//! `fit`, `check`, the targets, and a toolset's methods.
//!
//! JavaScript chooses each toolset's `id`. A method answers `undefined` when the store no longer
//! holds that toolset. A `length` is that of the document in the inbox.

use std::cell::RefCell;

use js_sys::{Array, JsString, Uint8Array};
use serde::{Serialize, Serializer};
use toolshape::protobuf::{self, Body};
use toolshape::{Call, Finding, Refusal, Reply, Request, Toolset, graphql};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use crate::store::Store;
use toolshape_wasm_shared::boundary::{self, Thrown, json};

thread_local! {
    static STORE: RefCell<Store<Toolset>> = const { RefCell::new(Store::new()) };
}

fn with_toolset<T>(id: f64, method: impl FnOnce(&Toolset) -> T) -> Option<T> {
    STORE.with_borrow_mut(|store| store.get(id as u64).map(method))
}

fn fit_into_store(id: f64, length: usize, options: JsValue, is_proven: bool) -> Result<(), Thrown> {
    let options = boundary::options(options)?;
    let toolset = inbox::read(length, |input| toolshape::fit(input, &options))?;
    let bytes = length + toolset.tools().len();
    STORE.with_borrow_mut(|store| store.insert(id as u64, toolset, bytes, is_proven));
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
    Ok(json(&inbox::read(length, |input| toolshape::check(input, &options))?))
}

#[wasm_bindgen]
pub fn targets() -> String {
    json(&toolshape::targets())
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
    with_toolset(id, |toolset| json(toolset.findings()))
}

#[wasm_bindgen]
pub fn toolset_declarations(id: f64, options: JsValue) -> Result<Option<String>, Thrown> {
    let options = boundary::options(options)?;
    Ok(with_toolset(id, |toolset| toolset.declarations(&options)))
}

/// Answers `true` if the call goes on just as it came. Otherwise the answer's first line has the
/// fields that differ from such a call, if any do, and the rest is the arguments, if they changed.
/// A binary request's body comes beside that text, or in place of `true` if the caller `knows_method`.
#[wasm_bindgen(
    unchecked_return_type = "true | string | Uint8Array | [string, Uint8Array] | undefined"
)]
pub fn toolset_call(
    id: f64,
    name: &str,
    length: usize,
    was_object: bool,
    knows_method: bool,
) -> JsValue {
    let mut options = toolshape::CallOptions::default();
    options.sent_as_doubles = was_object;
    let answer = with_toolset(id, |toolset| {
        inbox::read(length, |sent| match toolset.call_with(name, sent, &options) {
            Ok(call) => accepted(&call, name, sent, knows_method),
            Err(Refusal { errors, result, .. }) => {
                format!("{{\"ok\":false,\"errors\":{},\"result\":{result}}}\n", json(&errors))
                    .into()
            }
        })
    });
    answer.unwrap_or(JsValue::UNDEFINED)
}

fn accepted(call: &Call<'_>, advertised_name: &str, sent: &str, knows_method: bool) -> JsValue {
    #[derive(Serialize)]
    struct Fields<'a> {
        name: &'a str,
        #[serde(serialize_with = "as_object")]
        headers: &'a [(String, String)],
        repairs: &'a [Finding],
    }

    let Call { name, arguments, headers, repairs, request, .. } = call;
    let is_plain = name == advertised_name && headers.is_empty() && repairs.is_empty();
    let changed = if std::ptr::eq(&**arguments, sent) { "" } else { arguments };
    let fields = if is_plain { String::new() } else { json(&Fields { name, headers, repairs }) };
    let is_as_sent = is_plain && changed.is_empty();
    if let Some(Request::Protobuf(protobuf::Request { body: Body::Binary(bytes), .. })) = request
        && is_as_sent
        && knows_method
    {
        return Uint8Array::from(bytes.as_slice()).into();
    }
    let Some(request) = request else {
        return if is_as_sent { JsValue::TRUE } else { [&fields, "\n", changed].concat().into() };
    };
    let (request, bytes) = request_parts(request);
    let opening = fields.strip_suffix('}').map_or("{".to_owned(), |others| [others, ","].concat());
    let text = JsValue::from([&opening, "\"request\":", &request, "}\n", changed].concat());
    match bytes {
        Some(bytes) => Array::of2(&text, &Uint8Array::from(bytes)).into(),
        None => text,
    }
}

/// A request as JSON text, and its body if that is binary. Serde would round a long integer.
fn request_parts(request: &Request) -> (String, Option<&[u8]>) {
    match request {
        Request::Graphql(graphql::Request { query, operation_name, variables, .. }) => {
            let (query, name) = (json(query), json(operation_name));
            (format!(r#"{{"query":{query},"operationName":{name},"variables":{variables}}}"#), None)
        }
        Request::Protobuf(protobuf::Request { service, method, body, .. }) => {
            let (body, bytes) = match body {
                Body::Json(text) => (text.as_str(), None),
                Body::Binary(bytes) => ("null", Some(bytes.as_slice())),
            };
            let (service, method) = (json(service), json(method));
            (format!(r#"{{"service":{service},"method":{method},"body":{body}}}"#), bytes)
        }
        other => (json(other), None),
    }
}

fn as_object<S: Serializer>(pairs: &[(String, String)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

#[wasm_bindgen]
pub fn toolset_express(id: f64, name: &str, length: usize) -> Result<Option<String>, Thrown> {
    let expressed = with_toolset(id, |toolset| inbox::read(length, |it| toolset.express(name, it)));
    Ok(expressed
        .transpose()?
        .map(|it| format!("{{\"name\":{},\"arguments\":{}}}", json(&it.name), it.arguments)))
}

#[wasm_bindgen]
pub fn toolset_result(id: f64, name: &str, length: usize) -> Result<Option<String>, Thrown> {
    let result =
        |toolset: &Toolset| inbox::read(length, |it| toolset.result(name, Reply::Json(it)));
    Ok(with_toolset(id, result).transpose()?)
}

#[wasm_bindgen]
pub fn toolset_binary_result(id: f64, name: &str, reply: &[u8]) -> Result<Option<String>, Thrown> {
    Ok(with_toolset(id, |toolset| toolset.result(name, Reply::Binary(reply))).transpose()?)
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
        match inbox::read(length, |arguments| toolset.check_headers(name, arguments, &pairs)) {
            Ok(()) => r#"{"ok":true}"#.to_owned(),
            Err(mismatch) => format!("{{\"ok\":false,\"error\":{}}}", json(&mismatch)),
        }
    })
}
