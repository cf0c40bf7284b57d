//! OpenAPI operations as tools.

#![cfg(test)]

mod bodies;
mod descriptions;
mod parameters;
mod results;
mod schemas;

use serde_json::{Value, json};
use toolshape::Toolset;
use toolshape::api::{Answer, parse_options};
use toolshape::openapi::from_openapi;

fn generate(mut options: Value) -> Result<Value, String> {
    if !options["document"].is_string() {
        options["document"] = options["document"].to_string().into();
    }
    let text = parse_options(options).and_then(|options| from_openapi(&options));
    Ok(serde_json::from_str(&text.map_err(|error| error.to_string())?).unwrap())
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// A catalog whose first tool is under test.
struct Api {
    catalog: Value,
    toolset: Toolset,
}

impl Api {
    fn new(options: Value) -> Self {
        let catalog = generate(options).unwrap();
        let options = parse_options(json!({"target": "mcp", "repair": false})).unwrap();
        let toolset = toolshape::fit(&catalog.to_string(), &options).unwrap();
        assert_ne!(toolset.tools(), "[]", "{:?}", toolset.findings());
        Self { catalog, toolset }
    }

    /// One `POST`, beside the schemas of the components.
    fn post(path: &str, operation: Value, schemas: Value) -> Self {
        let paths = json!({path: {"post": operation}});
        let document =
            json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}});
        Self::new(json!({"document": document, "outputSchemas": true}))
    }

    fn with_body(media_type: &str, content: Value, schemas: Value) -> Self {
        let body = json!({"required": true, "content": {media_type: content}});
        Self::post("/", json!({"requestBody": body}), schemas)
    }

    fn tool(&self) -> &Value {
        &self.catalog["tools"][0]
    }

    fn arguments(&self) -> Vec<&str> {
        keys(&self.tool()["inputSchema"]["properties"])
    }

    fn call(&self, arguments: &Value) -> Value {
        let (name, text) = (self.tool()["name"].as_str().unwrap(), arguments.to_string());
        serde_json::from_str(&self.toolset.call(name, &text).to_json()).unwrap()
    }

    #[track_caller]
    fn request(&self, arguments: Value) -> Value {
        let mut call = self.call(&arguments);
        assert_eq!(call["ok"], true, "{arguments}: {call}");
        call["request"].take()
    }

    #[track_caller]
    fn refusal(&self, arguments: Value) -> String {
        let call = self.call(&arguments);
        assert_eq!(call["ok"], false, "{arguments}: {call}");
        call["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn assert_verdicts(&self, valid: Value, invalid: Value) {
        valid.as_array().unwrap().iter().for_each(|it| drop(self.request(it.clone())));
        invalid.as_array().unwrap().iter().for_each(|it| drop(self.refusal(it.clone())));
    }
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}
