//! `createFilter`.

use toolshape::api::to_json;
use toolshape::filter::{Arrival, Filter, Side};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use crate::ranker::JsRanker;
use toolshape_wasm_shared::boundary::{self, Thrown};

/// A `length` is that of the message in the inbox. An answer is an outcome as JSON text, and no
/// answer means: forward the message.
#[wasm_bindgen]
pub struct FilterHandle(Filter);

#[wasm_bindgen]
impl FilterHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: JsValue,
        target_by_client: bool,
        ranker: Option<JsRanker>,
    ) -> Result<Self, Thrown> {
        let filter = Filter::new(&boundary::options(options)?)?.target_by_client(target_by_client);
        Ok(Self(match ranker {
            Some(ranker) => filter.with_search(ranker),
            None => filter,
        }))
    }

    pub fn fork(&self) -> Self {
        Self(self.0.fork())
    }

    pub fn watches(&self, is_from_client: bool, method: Option<String>) -> bool {
        let from = if is_from_client { Side::Client } else { Side::Server };
        self.0.watches(from, method.as_deref())
    }

    pub fn set_server_validator(&mut self, validator: JsValue) -> Result<(), Thrown> {
        self.0.set_server_validator(boundary::options(validator)?);
        Ok(())
    }

    pub fn invalidate(&mut self) {
        self.0.invalidate();
    }

    pub fn cancel(&mut self, id: &str) -> String {
        to_json(&self.0.cancel(id))
    }

    /// `headers` has names and values in turn.
    pub fn client_sent(
        &mut self,
        length: usize,
        now_ms: f64,
        numbers_are_doubles: bool,
        headers: Option<Vec<String>>,
    ) -> Option<String> {
        let pairs: Option<Vec<_>> = headers.map(boundary::pairs);
        let mut arrival = Arrival::default();
        arrival.headers = pairs.as_deref();
        arrival.now_ms = Some(now_ms as u64);
        arrival.numbers_are_doubles = numbers_are_doubles;
        inbox::read(length, |message| self.0.client_sent(message, arrival)).as_ref().map(to_json)
    }

    pub fn server_sent(&mut self, length: usize) -> Option<String> {
        inbox::read(length, |message| self.0.server_sent(message)).as_ref().map(to_json)
    }
}
