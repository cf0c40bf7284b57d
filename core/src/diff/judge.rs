//! Where verdicts come from. The npm package has the validator in another wasm module.

use crate::diagnostic::{DEPTH_CEILING, Limits};
use crate::fit::options::Options;

/// Validates calls as [`Toolset::call`](crate::Toolset::call) does, with the target `mcp`, without
/// repair, and with the widest limits.
pub trait Judge {
    /// `tool` is the JSON text of one tool, which is called `name`.
    fn compile(&self, name: &str, tool: &str) -> Option<Verdicts>;
}

/// Takes arguments as JSON text. For a refusal, it gives the `keyword` of the first error.
pub type Verdicts = Box<dyn Fn(&str) -> Result<(), String>>;

pub(super) struct Native;

impl Judge for Native {
    fn compile(&self, name: &str, tool: &str) -> Option<Verdicts> {
        let (input_bytes, schema_nodes) = (usize::MAX, usize::MAX);
        let limits =
            Limits { input_bytes, schema_nodes, depth: DEPTH_CEILING, ..Limits::default() };
        let options = Options { target: "mcp".into(), repair: false, limits, ..Options::default() };
        let (toolset, name) = (crate::sources::fit(tool, &options).ok()?, name.to_owned());
        Some(Box::new(move |arguments| match toolset.call(&name, arguments) {
            Ok(_) => Ok(()),
            Err(refusal) => Err(refusal.errors.into_iter().take(1).map(|it| it.keyword).collect()),
        }))
    }
}
