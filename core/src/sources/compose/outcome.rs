//! Results of one shape for all of a server's tools: `success`, `error`, `data` and a context.

use super::parse;
use crate::call::result;
use crate::diagnostic::Error;
use crate::json::{Json, Map, text};
use crate::schema::detach::{self, Detached};

/// The `CallToolResult` for `data`, which is JSON text. The fields of `context`, a JSON object, are
/// added beside it.
pub fn success(data: &str, context: Option<&str>) -> Result<String, Error> {
    build(Ok(parse(data)?), context)
}

/// The `CallToolResult` for an error. The fields of `context`, a JSON object, are added beside it.
pub fn failure(message: &str, context: Option<&str>) -> Result<String, Error> {
    build(Err(message), context)
}

/// What a handler returned, as a `CallToolResult`: itself if it is one, and else a [`success`].
pub fn outcome(returned: &str) -> Result<String, Error> {
    let value = parse(returned)?;
    if result::is_result(&value) { Ok(value.to_string()) } else { build(Ok(value), None) }
}

/// The output schema of a tool whose successes carry `data`. Its failures conform to it too, since
/// some clients check those as well.
pub fn outcome_schema(data: &str) -> Result<String, Error> {
    const FRAME: &str = r#"{
        "type": "object",
        "properties": {
            "success": {"type": "boolean"},
            "error": {"anyOf": [{"type": "string"}, {"type": "null"}]}
        },
        "required": ["success", "error"]
    }"#;
    let data = parse(data)?;
    if !matches!(data, Json::Object(_) | Json::Bool(_)) {
        return Err(Error::input("the output schema is not a schema; give a JSON object"));
    }
    let Detached { body, definitions } = detach::detach(&data, "the output schema")?;

    let mut schema = Map::default();
    schema.extend(data.get("$schema").map(|dialect| (text!("$schema"), dialect.clone())));
    schema.extend(parse(FRAME)?.as_object().cloned().unwrap_or_default());
    if let Some(properties) = schema.get_mut("properties").and_then(Json::as_object_mut) {
        properties.insert(text!("data"), body);
    }
    if !definitions.is_empty() {
        schema.insert(text!("$defs"), definitions.into());
    }
    Ok(Json::from(schema).to_string())
}

fn build(outcome: Result<Json, &str>, context: Option<&str>) -> Result<String, Error> {
    let is_error = outcome.is_err();
    let mut fields = Map::default();
    fields.insert(text!("success"), Json::Bool(!is_error));
    match outcome {
        Ok(data) => fields.extend([(text!("error"), Json::Null), (text!("data"), data)]),
        Err(message) => fields.extend([(text!("error"), Json::string(message))]),
    }
    if let Some(context) = context {
        let Json::Object(context) = parse(context)? else {
            return Err(Error::input("the context must be an object"));
        };
        if let Some(name) = ["success", "error", "data"].iter().find(|it| context.contains_key(it))
        {
            return Err(Error::input(format!(
                "the context has a field `{name}`, which every result has already; rename it"
            )));
        }
        fields.extend(Map::clone(&context));
    }
    Ok(result::structured(fields.into(), is_error).to_string())
}
