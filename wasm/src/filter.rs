//! `createFilter`.

use toolshape::filter::{Arrival, Filter, Outcome, Side};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::inbox;
use toolshape_wasm_shared::boundary::{self, Thrown};

/// A `length` is that of the message in the inbox. No answer means: forward it.
#[wasm_bindgen]
pub struct FilterHandle(Filter);

#[wasm_bindgen]
impl FilterHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue, target_by_client: bool) -> Result<Self, Thrown> {
        Ok(Self(Filter::new(&boundary::options(options)?)?.target_by_client(target_by_client)))
    }

    pub fn fork(&self) -> Self {
        Self(self.0.fork())
    }

    pub fn watches(&self, is_from_client: bool, method: Option<String>) -> bool {
        let from = if is_from_client { Side::Client } else { Side::Server };
        self.0.watches(from, method.as_deref())
    }

    /// `headers` has names and values in turn.
    pub fn client_sent(
        &mut self,
        length: usize,
        was_parsed: bool,
        headers: Option<Vec<String>>,
    ) -> Option<String> {
        let pairs: Option<Vec<_>> = headers.map(boundary::pairs);
        let mut arrival = Arrival::default();
        arrival.headers = pairs.as_deref();
        arrival.was_parsed = was_parsed;
        inbox::read(length, |message| self.0.client_sent(message, arrival)).map(answer)
    }

    pub fn server_sent(&mut self, length: usize) -> Option<String> {
        inbox::read(length, |message| self.0.server_sent(message)).map(answer)
    }
}

/// The outcome as JSON text or, for just a message to the server, `>` and that message. Most calls
/// end so, and are spared being escaped and parsed twice.
fn answer(outcome: Outcome) -> String {
    match &outcome.deliveries[..] {
        [only]
            if only.to == Side::Server
                && only.headers.is_empty()
                && only.repairs.is_empty()
                && outcome.findings.is_empty() =>
        {
            [">", &only.message].concat()
        }
        _ => toolshape::api::to_json(&outcome),
    }
}
