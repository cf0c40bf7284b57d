//! `fitFetch` and `toolshapeMiddleware`.

use js_sys::JsString;
use toolshape::api::{Answer, to_json};
use toolshape::vendor::{Exchange, Policy, VendorFilter};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use toolshape_wasm_shared::boundary::{self, Thrown};

#[wasm_bindgen]
pub fn vendor_watches(url: &str) -> bool {
    VendorFilter::watches(url)
}

#[wasm_bindgen]
pub struct VendorFilterHandle(VendorFilter);

#[wasm_bindgen]
impl VendorFilterHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: JsValue,
        target_by_request: bool,
        retries: Option<u32>,
        hold_all: bool,
    ) -> Result<Self, Thrown> {
        let mut policy = Policy::default();
        (policy.target_by_request, policy.hold_all) = (target_by_request, hold_all);
        policy.retries = retries.unwrap_or(policy.retries);
        Ok(Self(VendorFilter::new(&boundary::options(options)?, policy)?))
    }

    /// `length` is that of the body in the inbox.
    pub fn request(&self, url: &str, length: usize) -> Result<Option<ExchangeHandle>, Thrown> {
        Ok(inbox::read(length, |body| self.0.request(url, body))?.map(ExchangeHandle))
    }
}

#[wasm_bindgen]
pub struct ExchangeHandle(Exchange);

#[wasm_bindgen]
impl ExchangeHandle {
    pub fn request(&self) -> JsString {
        self.0.request().into()
    }

    pub fn take_findings(&mut self) -> Option<String> {
        Some(self.0.take_findings()).filter(|it| !it.is_empty()).map(|it| to_json(&it[..]))
    }

    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.0.push(bytes)
    }

    pub fn end(&mut self) -> String {
        self.0.end().to_json()
    }
}
