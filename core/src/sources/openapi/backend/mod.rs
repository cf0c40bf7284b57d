//! The `backend` of an OpenAPI catalog. The reader has made every choice, so this part needs none of it.
//!
//! ```json
//! {"kind": "openapi", "server": "https://api.example.com/v1",
//!  "securitySchemes": {"key": {"in": "header", "name": "X-Key"}},
//!  "operations": {"renamePet": {
//!    "method": "PUT", "path": "/pets/{id_path}", "accept": "application/json", "security": [["key"]],
//!    "parameters": {"id_path": {"in": "path", "name": "id"}, "tags": {"in": "query", "explode": true}},
//!    "body": {"kind": "json", "type": "application/json", "required": true, "fields": ["id", "name"]}}}}
//! ```
//!
//! [`style`] and [`body`] list what a parameter and a body may have. Only the sender of a request
//! reads `server`, `securitySchemes` and `security`.

mod body;
pub(super) mod media;
mod response;
pub(super) mod style;

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use crate::call::backend::{Backend, Reply};
use crate::call::request::{HttpRequest, Request};
use crate::diagnostic::{Error, Limits};
use crate::fit::repair::Repairs;
use crate::json::{Json, Map, Step, Text};
use crate::validate::Violation;
use style::Place;

pub(crate) const KIND: &str = "openapi";

struct Api {
    operations: Json,
    /// The tools that have an output schema.
    structured: Map<Json>,
    limits: Limits,
}

pub(crate) fn open(
    binding: &Json,
    tools: &[Json],
    limits: &Limits,
) -> Result<Arc<dyn Backend>, Error> {
    let is_sound = |it: &Json| !word(it, "method").is_empty() && word(it, "path").starts_with('/');
    let operations = binding.get("operations");
    let operations =
        operations.filter(|it| it.as_object().is_some_and(|it| it.values().all(is_sound)));
    let operations = operations.cloned().ok_or_else(|| {
        Error::input("the catalog's OpenAPI `backend` is damaged; generate the catalog again")
    })?;
    let mut structured = Map::default();
    for tool in tools.iter().filter(|tool| tool.get("outputSchema").is_some()) {
        structured.insert(word(tool, "name").into(), Json::Null);
    }
    Ok(Arc::new(Api { operations, structured, limits: *limits }))
}

impl Backend for Api {
    /// The input schema says all that there is to know of the arguments.
    fn repair(&self, _: &str, _: &mut Json, _: bool, _: &mut Repairs) {}

    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>> {
        let Some(operation) = self.operations.get(tool) else { return Ok(None) };
        request(operation, arguments).map(|it| Some(Request::Http(it))).map_err(|it| vec![*it])
    }

    fn result(&self, tool: &str, reply: Reply<'_>) -> Option<Json> {
        self.operations.get(tool)?;
        Some(response::to_result(reply, self.structured.contains_key(tool), &self.limits))
    }
}

/// Why a call cannot be sent.
type Refused = Box<Violation>;

fn refuse(argument: &str, requirement: &str) -> Refused {
    Box::new(Violation::backend(&[Step::Key(argument.into())], "http", requirement))
}

fn request(operation: &Json, arguments: &Json) -> Result<HttpRequest, Refused> {
    let template = word(operation, "path");
    let (template, fixed_query) = template.split_once('?').unwrap_or((template, ""));
    let (mut query, mut cookies, mut headers) = (fixed_query.to_owned(), String::new(), Vec::new());
    let mut in_path = Map::default();
    for (argument, rule) in members(operation.get("parameters")) {
        let Some(value) = arguments.get(argument) else { continue };
        let name = rule.get("name").and_then(Json::as_text).unwrap_or(argument);
        let place = match word(rule, "in") {
            "path" => Place::Path,
            "header" => Place::Header,
            "cookie" => Place::Cookie,
            "querystring" => {
                let text = style::whole_query(value, rule).map_err(|it| refuse(argument, it))?;
                append(&mut query, "&", &text);
                continue;
            }
            _ => Place::Query,
        };
        let text = style::write(name, value, rule, place).map_err(|it| refuse(argument, it))?;
        match (place, text) {
            (_, None) => {}
            (Place::Path, Some(text)) => drop(in_path.insert(argument.clone(), Json::string(text))),
            (Place::Header, Some(text)) => headers.push((name.to_string(), text)),
            (Place::Cookie, Some(text)) => append(&mut cookies, "; ", &text),
            (_, Some(text)) => append(&mut query, "&", &text),
        }
    }
    let mut path = fill(template, &in_path)?;
    append(&mut path, "?", &query);
    let (media_type, body) = body::write(operation, arguments)?.unzip();
    for (name, value) in [
        ("cookie", cookies),
        ("accept", word(operation, "accept").to_owned()),
        ("content-type", media_type.unwrap_or_default()),
    ] {
        if !value.is_empty() {
            headers.push((name.to_owned(), value));
        }
    }
    Ok(HttpRequest { method: word(operation, "method").to_owned(), path, headers, body })
}

/// The template with each `{argument}` replaced. An empty or a dot segment would name another resource.
fn fill(template: &str, values: &Map<Json>) -> Result<String, Refused> {
    let mut path = String::new();
    let mut rest = template;
    // Where the segment starts, and the last argument in it.
    let mut segment = (0, None);
    loop {
        if let Some((argument, after)) = rest.strip_prefix('{').and_then(|it| it.split_once('}')) {
            path += values.get(argument).and_then(Json::as_str).unwrap_or_default();
            (segment.1, rest) = (Some(argument), after);
            continue;
        }
        let mut characters = rest.chars();
        let next = characters.next();
        if let (None | Some('/'), (start, Some(argument))) = (next, segment) {
            let text = percent_decode_str(path.get(start..).unwrap_or_default());
            if text.clone().count() <= 2 && text.into_iter().all(|byte| byte == b'.') {
                let requirement = "must not make a segment of the path empty, `.` or `..`";
                return Err(refuse(argument, requirement));
            }
        }
        let Some(next) = next else { return Ok(path) };
        path.push(next);
        if next == '/' {
            segment = (path.len(), None);
        }
        rest = characters.as_str();
    }
}

fn append(text: &mut String, separator: &str, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push_str(separator);
    }
    text.push_str(more);
}

/// The string member `key`, or else the empty string.
pub(super) fn word<'a>(object: &'a Json, key: &str) -> &'a str {
    object.get(key).and_then(Json::as_str).unwrap_or_default()
}

pub(super) fn is_set(object: &Json, key: &str) -> bool {
    matches!(object.get(key), Some(Json::Bool(true)))
}

pub(super) fn members(object: Option<&Json>) -> impl Iterator<Item = (&Text, &Json)> {
    object.and_then(Json::as_object).into_iter().flatten()
}

/// The strings in the list `key`.
pub(super) fn words<'a>(object: &'a Json, key: &str) -> impl Iterator<Item = &'a Text> + use<'a> {
    object.get(key).and_then(Json::as_array).unwrap_or_default().iter().filter_map(Json::as_text)
}
