//! The filter's option `search`: a ranker in JavaScript, as `rankerForCore` in `ranker.ts` made it.

use toolshape::filter::{Ranker, ToolIndex, ToolWords};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    pub type JsRanker;
    pub type JsIndex;

    /// `texts` has each tool's name, title and description in turn.
    #[wasm_bindgen(method, catch, js_name = index)]
    fn index_texts(this: &JsRanker, texts: Vec<String>) -> Result<JsIndex, JsValue>;

    #[wasm_bindgen(method, catch, js_name = find)]
    fn find_positions(this: &JsIndex, query: &str, limit: usize) -> Result<Vec<usize>, JsValue>;
}

impl Ranker for JsRanker {
    fn index(&self, tools: Vec<ToolWords>) -> Result<Box<dyn ToolIndex>, String> {
        let texts = tools.into_iter().flat_map(|it| [it.name, it.title, it.description]);
        Ok(Box::new(self.index_texts(texts.collect()).map_err(message)?))
    }
}

impl ToolIndex for JsIndex {
    fn find(&self, query: &str, limit: usize) -> Result<Vec<usize>, String> {
        self.find_positions(query, limit).map_err(message)
    }
}

fn message(thrown: JsValue) -> String {
    thrown.as_string().unwrap_or_default()
}
