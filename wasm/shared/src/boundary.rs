//! What every area shares: how options come in, and how errors go out.

use js_sys::Reflect;
use serde::de::DeserializeOwned;
use toolshape::{Error, ErrorKind, Location};
use wasm_bindgen::JsValue;

/// A mistake to report to JavaScript, where `runtime.ts` turns it into a `ToolshapeError`.
pub struct Thrown(JsValue);

impl Thrown {
    /// `location` is the place in a document that is at fault.
    pub fn new(kind: ErrorKind, message: &str, location: Option<&Location>) -> Self {
        let error = js_sys::Error::new(message);
        // Neither step can fail: the values are plain, and so is the object.
        let _ = serde_wasm_bindgen::to_value(&kind)
            .map(|kind| Reflect::set(&error, &"kind".into(), &kind));
        let _ = serde_wasm_bindgen::to_value(&location)
            .map(|location| Reflect::set(&error, &"location".into(), &location));
        Self(error.into())
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::new(error.kind(), &error.to_string(), error.location())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

/// Reads an options object, as `plainOptions` in `json.ts` made it.
pub fn options<T: DeserializeOwned>(options: JsValue) -> Result<T, Thrown> {
    let value = serde_wasm_bindgen::from_value(options)
        .map_err(|cause| Thrown::new(ErrorKind::InvalidOption, &cause.to_string(), None))?;
    Ok(toolshape::api::parse_options(value)?)
}

/// Headers, which cross as names and values in turn.
pub fn pairs(texts: Vec<String>) -> Vec<(String, String)> {
    let mut texts = texts.into_iter();
    std::iter::from_fn(|| texts.next().zip(texts.next())).collect()
}
