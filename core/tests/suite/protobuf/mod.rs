//! Protobuf methods as tools, through the public API.

mod bad_input;
mod built_in;
mod encodings;
mod google;
mod masks;
mod numbers;
mod replies;
mod rules;
mod tools;

use serde_json::{Value, json};
use toolshape::protobuf::{self, Body};
use toolshape::{Error, Reply, Request, Toolset};

const ENCODINGS: [&str; 3] = ["protojson", "binary", "pbjson"];

/// A proto3 file of package `t` that imports the well-known types and Google's annotations.
fn file(declarations: &str) -> String {
    let imports = ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"]
        .map(|name| format!("import \"google/protobuf/{name}.proto\";"));
    format!(
        "syntax = \"proto3\"; package t; import \"google/api/annotations.proto\"; \
         import \"google/api/field_behavior.proto\"; {}\n{declarations}",
        imports.concat()
    )
}

/// A file whose one method, `Echo`, takes and returns a message `M` with these fields.
fn echo(fields: &str) -> String {
    file(&format!("message M {{ {fields} }} service S {{ rpc Echo(M) returns (M); }}"))
}

fn generate(source: &str, mut options: Value) -> Result<Value, Error> {
    options["files"]["t.proto"] = source.into();
    let catalog = protobuf::from_protobuf(&toolshape::api::parse_options(options)?)?;
    Ok(serde_json::from_str(&catalog).unwrap())
}

/// The first tool of a catalog, fitted to `mcp`.
struct Tool {
    catalog: Value,
    name: String,
    strict: Toolset,
    repairing: Toolset,
}

impl Tool {
    fn new(source: &str, options: Value) -> Self {
        let catalog = generate(source, options).unwrap();
        let fit = |repair: bool| {
            let options = toolshape::api::parse_options(json!({"target": "mcp", "repair": repair}));
            toolshape::fit(&catalog.to_string(), &options.unwrap()).unwrap()
        };
        let name = catalog["tools"][0]["name"].as_str().unwrap().to_owned();
        Self { name, strict: fit(false), repairing: fit(true), catalog }
    }

    fn encoded(source: &str, encoding: &str) -> Self {
        Self::new(source, json!({"encoding": encoding}))
    }

    fn schema(&self) -> &Value {
        &self.catalog["tools"][0]["inputSchema"]
    }

    #[track_caller]
    fn body(&self, arguments: &Value) -> Body {
        match self.strict.call(&self.name, &arguments.to_string()).map(|call| call.request) {
            Ok(Some(Request::Protobuf(request))) => request.body,
            Ok(other) => panic!("{arguments} gave {other:?}"),
            Err(refusal) => panic!("{arguments} was refused: {:?}", refusal.errors),
        }
    }

    #[track_caller]
    fn json(&self, arguments: &Value) -> Value {
        serde_json::to_value(self.body(arguments)).unwrap()
    }

    /// The path and the message of the first error.
    #[track_caller]
    fn refusal(&self, arguments: &Value) -> (String, String) {
        let text = arguments.to_string();
        let Err(refusal) = self.strict.call(&self.name, &text) else { panic!("accepted {text}") };
        (refusal.errors[0].path.clone(), refusal.errors[0].message.clone())
    }

    /// The arguments after repair, or `None` if they are still refused.
    fn repaired(&self, arguments: &Value) -> Option<Value> {
        let text = arguments.to_string();
        let call = self.repairing.call(&self.name, &text).ok()?;
        assert!(!call.repairs.is_empty(), "{text} needed no repair");
        Some(serde_json::from_str(&call.arguments).unwrap())
    }

    /// The structured content of a result, or the text of an error.
    fn read(&self, reply: Reply<'_>) -> Result<Value, String> {
        let result = self.strict.result(&self.name, reply).unwrap();
        let mut result: Value = serde_json::from_str(&result).unwrap();
        match result["isError"].as_bool() {
            Some(true) => Err(result["content"][0]["text"].as_str().unwrap().to_owned()),
            _ => Ok(result["structuredContent"].take()),
        }
    }

    /// The result when the backend answers with the request.
    #[track_caller]
    fn echoed(&self, arguments: &Value) -> Value {
        match self.body(arguments) {
            Body::Json(text) => self.read(Reply::Json(&text)).unwrap(),
            Body::Binary(bytes) => self.read(Reply::Binary(&bytes)).unwrap(),
        }
    }
}

/// One length-delimited record.
fn record(number: u8, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let (mut out, mut length) = (vec![number << 3 | 2], bytes.as_ref().len());
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    [&out, &[length as u8][..], bytes.as_ref()].concat()
}
