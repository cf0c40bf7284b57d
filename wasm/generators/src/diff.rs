//! `toolshape/diff`. The validator is in the engine's module, so its verdicts come through JavaScript.

use toolshape::diff::{Judge, Verdicts, diff_with, to_json};
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::wasm_bindgen;

use toolshape_wasm_shared::boundary::{self, Thrown};

#[wasm_bindgen]
extern "C" {
    pub type JsJudge;
    type JsVerdicts;

    #[wasm_bindgen(method, catch, js_name = compile)]
    fn compile_tool(this: &JsJudge, name: &str, tool: &str) -> Result<JsVerdicts, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn refusal(this: &JsVerdicts, arguments_text: &str) -> Result<Option<String>, JsValue>;
}

impl Judge for JsJudge {
    fn compile(&self, name: &str, tool: &str) -> Option<Verdicts> {
        let verdicts = self.compile_tool(name, tool).ok()?;
        Some(Box::new(move |arguments| match verdicts.refusal(arguments) {
            Ok(keyword) => keyword.map_or(Ok(()), Err),
            Err(_) => Err(String::new()),
        }))
    }
}

#[wasm_bindgen]
pub fn diff_tools(
    before: &str,
    after: &str,
    options: JsValue,
    judge: &JsJudge,
) -> Result<String, Thrown> {
    Ok(to_json(&diff_with(before, after, &boundary::options(options)?, judge)?))
}
