//! Fitting JSON Schema to targets, and the way back for calls.

#![cfg(test)]

mod calls;
mod errors;
mod generate;
mod headers;
mod limits;
mod nullable;
mod official;
mod promises;
mod properties;
mod reading;
mod repair;
mod rewrites;

use serde_json::{Value, json};
use toolshape::{Refusal, Toolset};

/// One tool, named `t`, fitted with some options.
struct Fitted {
    toolset: Toolset,
}

fn parse(text: &str) -> Value {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut reader).unwrap()
}

fn options(options: &Value) -> toolshape::Options {
    let options = if options.is_string() { json!({ "target": options }) } else { options.clone() };
    toolshape::parse_options(options).unwrap()
}

/// `with` is a target's name, or all the options.
fn fit(schema: &Value, with: impl Into<Value>) -> Fitted {
    let tool = json!({ "name": "t", "inputSchema": schema }).to_string();
    Fitted { toolset: toolshape::fit(&tool, &options(&with.into())).unwrap() }
}

/// The schema of a tool whose one argument, `x`, is required.
fn taking(x: Value) -> Value {
    json!({ "type": "object", "properties": { "x": x }, "required": ["x"] })
}

fn target_names() -> Vec<String> {
    toolshape::targets().iter().map(|profile| profile.name().to_owned()).collect()
}

impl Fitted {
    /// Null if the tool was left out.
    fn schema(&self) -> Value {
        parse(self.toolset.tools())[0]["inputSchema"].clone()
    }

    fn codes(&self) -> Vec<&str> {
        self.toolset.findings().iter().map(|finding| finding.code.as_str()).collect()
    }

    fn express(&self, arguments: &Value) -> Value {
        parse(&self.toolset.express("t", &arguments.to_string()).unwrap().arguments)
    }

    fn call(&self, arguments: &Value) -> Result<Value, Refusal> {
        self.toolset.call("t", &arguments.to_string()).map(|call| parse(&call.arguments))
    }

    /// The lines of the refusal.
    #[track_caller]
    fn refusal(&self, arguments: Value) -> String {
        self.call(&arguments).unwrap_err().to_string()
    }
}
