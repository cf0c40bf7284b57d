//! An input as `fit` and `check` read it, so that no caller has to know the forms that it takes.

use super::to_json;
use crate::diagnostic::Error;
use crate::fit::options::Options;
use crate::fit::tool::declared::Kind;
use crate::fit::tool::input::Input;
use crate::json::Writer;

/// Each entry of `input` as `{server?, pointer, schemaPointer, kind, name, json, fault?}`.
///
/// `json` is the entry as the text of an MCP tool. `pointer` leads to it in its server's document,
/// and `schemaPointer` on to its schema. `fault` is the finding that says why it is no tool.
pub fn entries(input: &str, options: &Options) -> Result<String, Error> {
    let inputs = Input::read_all(input, &options.limits)?;
    let mut out = Writer::with_capacity(input.len());
    out.array(|out| {
        for input in &inputs {
            let entries = input.entries().iter().zip(input.origins());
            for ((entry, origin), tool) in entries.zip(input.tools(&options.limits)) {
                out.object(|out| {
                    input.server.iter().for_each(|server| out.key("server").string(server));
                    out.key("pointer").string(&origin.pointer);
                    out.key("schemaPointer").string(&origin.schema_pointer);
                    out.key("kind").string(match origin.kind {
                        Kind::Mcp => "mcp",
                        Kind::Function | Kind::BuiltIn => "vendor",
                        Kind::Output => "output",
                    });
                    out.key("json").string(&entry.to_string());
                    match tool {
                        Ok(tool) => out.key("name").string(tool.name),
                        Err((name, fault)) => {
                            out.key("name").string(&name);
                            out.key("fault").raw(&to_json(&fault.about(&name)));
                        }
                    }
                });
            }
        }
    });
    Ok(out.finish())
}
