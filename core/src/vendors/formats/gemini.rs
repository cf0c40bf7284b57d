//! Gemini's `generateContent`.

use std::borrow::Cow;

use super::gemini_pieces::Joiner;
use super::{Format, Prepared, Preparer};
use crate::diagnostic::Error;
use crate::schema::gemini::as_json_schema;
use crate::vendors::node::{ABSENT, Node, list, object};
use crate::vendors::reply::{Feedback, Pace, Reader};
use crate::vendors::request::Outgoing;
use crate::vendors::tools::{Advertised, Declared};
use crate::vendors::vendor::{GEMINI, Mode, Vendor};

pub(super) struct Gemini;

impl Format for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn vendor(&self) -> Vendor {
        GEMINI
    }

    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>> {
        let mut declared = Vec::new();
        for tool in repeated(tools) {
            let functions = repeated(field(tool, "functionDeclarations"));
            if functions.is_empty() || tool.members().len() > 1 {
                declared.push(Declared::new(tool, &ABSENT, ""));
            }
            declared.extend(functions.iter().map(|entry| {
                let (schema, mode) = schema_of(entry, "parameters", "parametersJsonSchema");
                Declared { schema: source(schema, mode), mode, ..Declared::new(entry, entry, "") }
            }));
        }
        declared
    }

    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String {
        let (old, _) = schema_of(entry, "parameters", "parametersJsonSchema");
        let key = if tool.is_openapi { "parameters" } else { "parametersJsonSchema" };
        // Gemini has refused objects without properties, and needs no schema for no arguments.
        let is_empty = Node::read(&tool.schema)["properties"].members().is_empty();
        let is_needed = old.exists() && !(tool.is_openapi && is_empty);
        tool.write(entry, &[(&old.key, ""), (key, if is_needed { &tool.schema } else { "" })])
    }

    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error> {
        let config = field(request, "generationConfig");
        let (schema, mode) = schema_of(config, "responseSchema", "responseJsonSchema");
        if schema.exists() && !field(config, "responseMimeType").is("text/x.enum") {
            let output = out.output(&source(schema, mode), mode)?;
            let key =
                if output.advertised.is_openapi { "responseSchema" } else { "responseJsonSchema" };
            out.replace(config, config.with(&[(&schema.key, ""), (key, output.schema())]));
        }
        let calling = field(field(request, "toolConfig"), "functionCallingConfig");
        for name in field(calling, "allowedFunctionNames").items() {
            out.name(&ABSENT, name);
        }
        for content in repeated(&request["contents"]) {
            for part in repeated(&content["parts"]) {
                let call = field(part, "functionCall");
                if call.exists() {
                    out.call(&call["id"], &ABSENT, &call["name"], &call["args"]);
                }
                out.name(&ABSENT, &field(part, "functionResponse")["name"]);
                if content["role"].is("model") && !part["thought"].is_true() {
                    out.answer(&part["text"]);
                }
            }
        }
        Ok(())
    }

    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>) {
        reader.event.is_failure = event["error"].exists();
        reader.usage(&event["usageMetadata"]);
        for candidate in event["candidates"].items() {
            reader.choose(&candidate["index"]);
            for part in candidate["content"]["parts"].items() {
                let call = &part["functionCall"];
                if call.exists() {
                    reader.whole_call(&call["id"], &call["name"], &call["args"]);
                } else if part["text"].exists() && !part["thought"].is_true() {
                    reader.text("text", &part["text"], Pace::Urgent);
                } else {
                    reader.event.pace = Pace::Urgent;
                }
            }
            if candidate["finishReason"].exists() {
                reader.stop(candidate["finishReason"].is("STOP"));
            }
        }
    }

    fn preparer(&self, _: Option<usize>) -> Option<Box<dyn Preparer>> {
        Some(Box::<Joiner>::default())
    }

    fn assemble(&self, events: &[Node<'_>]) -> Option<String> {
        let (mut joiner, mut parts) = (Joiner::default(), Vec::new());
        for event in events {
            let joined = joiner.prepare(event);
            let text = if let Prepared::Replaced(text) = &joined { text } else { event.text };
            let event = Node::read(text);
            let found = event["candidates"].first()["content"]["parts"].items().iter();
            let is_empty =
                |part: &Node<'_>| part.members().len() == 1 && part["text"].text == "\"\"";
            parts.extend(found.filter(|part| !is_empty(part)).map(|part| part.text.to_owned()));
        }
        Some(format!(r#"{{"candidates":[{{"content":{{"parts":{}}}}}]}}"#, list(&parts)))
    }

    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String {
        let mut parts = Vec::from_iter(feedback.results.iter().map(|it| {
            let error = object(&[("error", &it.text)]);
            let response = object(&[("id", &it.id), ("name", &it.name), ("response", &error)]);
            object(&[("functionResponse", &response)])
        }));
        parts.extend(feedback.complaint.iter().map(|it| object(&[("text", it)])));
        let earlier = repeated(&request["contents"]).iter().map(|it| it.text.to_owned());
        let turns = earlier.chain([
            reply["candidates"].first()["content"].with(&[("role", r#""model""#)]),
            object(&[("role", r#""user""#), ("parts", &list(&parts))]),
        ]);
        request.with(&[("contents", &list(&Vec::from_iter(turns)))])
    }
}

/// A member of a request, which may be named in camel case or in snake case.
fn field<'n, 'a>(node: &'n Node<'a>, name: &str) -> &'n Node<'a> {
    let in_snake_case =
        |key: &str| key.contains('_') && key.replace('_', "").eq_ignore_ascii_case(name);
    node.members().iter().rfind(|it| it.key == name || in_snake_case(&it.key)).unwrap_or(&ABSENT)
}

/// The items of a list, which a request may write as its only item.
fn repeated<'n, 'a>(node: &'n Node<'a>) -> &'n [Node<'a>] {
    if node.is_object() { std::slice::from_ref(node) } else { node.items() }
}

fn schema_of<'n, 'a>(holder: &'n Node<'a>, openapi: &str, json: &str) -> (&'n Node<'a>, Mode) {
    match field(holder, json) {
        schema if schema.exists() => (schema, Mode::JsonSchema),
        _ => (field(holder, openapi), Mode::Usual),
    }
}

fn source<'a>(schema: &Node<'a>, mode: Mode) -> Cow<'a, str> {
    match mode {
        _ if !schema.exists() => "".into(),
        Mode::JsonSchema => schema.text.into(),
        _ => as_json_schema(schema.text).into(),
    }
}
