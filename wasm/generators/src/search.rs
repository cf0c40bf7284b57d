//! `toolshape/search`.

use toolshape::ErrorKind;
use toolshape::filter::{Bm25, Ranker, ToolIndex, ToolWords};
use wasm_bindgen::prelude::wasm_bindgen;

use toolshape_wasm_shared::boundary::Thrown;

#[wasm_bindgen]
pub struct SearchIndex(Box<dyn ToolIndex>);

#[wasm_bindgen]
impl SearchIndex {
    /// `texts` has each tool's name, title and description in turn.
    #[wasm_bindgen(constructor)]
    pub fn new(texts: Vec<String>) -> Result<Self, Thrown> {
        let mut texts = texts.into_iter();
        let tools = std::iter::from_fn(|| {
            Some(ToolWords {
                name: texts.next()?,
                title: texts.next()?,
                description: texts.next()?,
            })
        });
        Bm25.index(tools.collect()).map(Self).map_err(thrown)
    }

    pub fn find(&self, query: &str, limit: usize) -> Result<Vec<usize>, Thrown> {
        self.0.find(query, limit).map_err(thrown)
    }
}

fn thrown(message: String) -> Thrown {
    Thrown::new(ErrorKind::InvalidInput, &message, None)
}
