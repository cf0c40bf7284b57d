//! GraphQL operations as tools.

#![cfg(test)]

mod calls;
mod clients;
mod filters;
mod inputs;
mod limits;
mod operations;
mod outputs;
mod schemas;

use serde_json::{Value, json};
use toolshape::graphql::{Options, from_graphql};

fn generate(options: Value) -> Result<Value, String> {
    let options: Options = serde_json::from_value(options).map_err(|error| error.to_string())?;
    let text = from_graphql(&options).map_err(|error| error.to_string())?;
    let mut reader = serde_json::Deserializer::from_str(&text);
    reader.disable_recursion_limit();
    Ok(serde::Deserialize::deserialize(&mut reader).unwrap())
}

fn catalog(schema: &str, operations: impl Into<Value>) -> Value {
    generate(json!({ "schema": schema, "operations": operations.into() })).unwrap()
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

fn names(catalog: &Value) -> Vec<&str> {
    column(&catalog["tools"], "name")
}

fn codes(catalog: &Value) -> Vec<&str> {
    column(&catalog["findings"], "code")
}

fn messages(catalog: &Value) -> Vec<&str> {
    column(&catalog["findings"], "message")
}

#[track_caller]
fn assert_verdicts(schema: &Value, valid: Value, invalid: Value) {
    let validator = jsonschema::draft202012::new(schema).unwrap();
    for (values, verdict) in [(valid, true), (invalid, false)] {
        for value in values.as_array().unwrap() {
            assert_eq!(validator.is_valid(value), verdict, "{value} against {schema}");
        }
    }
}
