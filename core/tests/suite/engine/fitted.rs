//! One fitted tool, with JSON values in place of text.

use serde_json::{Value, json};
use toolshape::{Refusal, Toolset};

/// One tool, named `t`, fitted with some options.
pub(crate) struct Fitted {
    pub(crate) toolset: Toolset,
}

pub(crate) fn parse(text: &str) -> Value {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut reader).unwrap()
}

pub(crate) fn options(options: &Value) -> toolshape::Options {
    let options = if options.is_string() { json!({ "target": options }) } else { options.clone() };
    toolshape::api::parse_options(options).unwrap()
}

/// `with` is a target's name, or all the options.
pub(crate) fn fit(schema: &Value, with: impl Into<Value>) -> Fitted {
    let tool = json!({ "name": "t", "inputSchema": schema }).to_string();
    Fitted { toolset: toolshape::fit(&tool, &options(&with.into())).unwrap() }
}

pub(crate) fn target_names() -> Vec<String> {
    toolshape::targets().iter().map(|profile| profile.name().to_owned()).collect()
}

impl Fitted {
    /// Null if the tool was left out.
    pub(crate) fn schema(&self) -> Value {
        parse(self.toolset.tools())[0]["inputSchema"].clone()
    }

    pub(crate) fn codes(&self) -> Vec<&str> {
        self.toolset.findings().iter().map(|finding| finding.code.as_str()).collect()
    }

    pub(crate) fn express(&self, arguments: &Value) -> Value {
        parse(&self.toolset.express("t", &arguments.to_string()).unwrap().arguments)
    }

    pub(crate) fn call(&self, arguments: &Value) -> Result<Value, Refusal> {
        self.toolset.call("t", &arguments.to_string()).map(|call| parse(&call.arguments))
    }

    /// The lines of the refusal.
    #[track_caller]
    pub(crate) fn refusal(&self, arguments: Value) -> String {
        self.call(&arguments).unwrap_err().to_string()
    }
}
