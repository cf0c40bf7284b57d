//! What the AI SDK gives a language model and gets from it, as JSON.

use super::chat::user_message;
use super::{Format, Merged, Prepared, Preparer, as_object};
use crate::diagnostic::Error;
use crate::json::Map;
use crate::vendors::node::{ABSENT, Node, list, object};
use crate::vendors::reply::{Feedback, Pace, Reader};
use crate::vendors::request::Outgoing;
use crate::vendors::tools::{Advertised, Declared};
use crate::vendors::vendor::{Mode, UNKNOWN, Vendor};

pub(super) struct AiSdk;

impl Format for AiSdk {
    fn name(&self) -> &'static str {
        "ai-sdk"
    }

    fn vendor(&self) -> Vendor {
        UNKNOWN
    }

    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>> {
        let declared = |entry: &'n Node<'a>| {
            let examples = entry["inputExamples"].items().iter().map(|it| &it["input"]).collect();
            let function = if entry["type"].is("function") { entry } else { &ABSENT };
            Declared { examples, ..Declared::new(entry, function, "inputSchema") }
        };
        tools.items().iter().map(declared).collect()
    }

    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String {
        tool.write_strictly(entry, "inputSchema")
    }

    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error> {
        let schema = &request["responseFormat"]["schema"];
        if schema.exists() {
            let output = out.output(schema.text, Mode::Strict)?;
            out.replace(schema, output.schema().to_owned());
        }
        out.name(&ABSENT, &request["toolChoice"]["toolName"]);
        for message in request["prompt"].items() {
            let is_from_model = message["role"].is("assistant");
            if is_from_model {
                out.answers(&message["content"]);
            }
            for part in message["content"].items() {
                if is_call(part, "tool-call") {
                    out.call(&part["toolCallId"], &ABSENT, &part["toolName"], &part["input"]);
                } else if !is_from_model {
                    out.name(&ABSENT, &part["toolName"]);
                }
            }
        }
        Ok(())
    }

    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>) {
        let (id, text_key) = (event["id"].text, &format!("text {}", event["id"].text));
        match &*event["type"].string() {
            "" => {
                for (index, part) in event["content"].items().iter().enumerate() {
                    if is_call(part, "tool-call") {
                        reader.whole_call(&part["toolCallId"], &part["toolName"], &part["input"]);
                    } else if part["type"].is("text") {
                        reader.whole_text(&index.to_string(), &part["text"]);
                    }
                }
                reader.whole_text("output", &event["structuredOutputText"]);
                read_finish(event, reader);
            }
            "finish" => read_finish(event, reader),
            "error" => reader.event.is_failure = true,
            "text-delta" => reader.text(text_key, &event["delta"], Pace::Aside),
            "text-start" | "text-end" if reader.expects_output() => {
                reader.event.pace = Pace::Opening
            }
            "text-start" | "text-end" | "stream-start" | "raw" | "ping" => {
                reader.event.pace = Pace::Aside;
                // Vendors refuse a history in which reasoning comes after the text that it led to.
                reader.event.follows_opening = event["type"].is("text-start");
            }
            "tool-input-start" if is_call(event, "tool-input-start") => {
                reader.call(id, &event["id"], &ABSENT, &event["toolName"]);
            }
            "tool-input-delta" => reader.piece(id, &event["delta"]),
            "tool-input-end" => drop(reader.mention(id)),
            "tool-call" if is_call(event, "tool-call") => {
                let id = &event["toolCallId"];
                reader.call(id.text, id, &ABSENT, &event["toolName"]);
                reader.whole(id.text, &event["input"]);
                reader.close(id.text);
            }
            "response-metadata" => {}
            // Vendors want reasoning back beside the call that it led to.
            kind => {
                reader.event.bars_retry = kind.starts_with("reasoning");
                let is_silent = matches!(kind, "reasoning-start" | "reasoning-end");
                reader.event.pace = if is_silent { Pace::Opening } else { Pace::Urgent };
            }
        }
    }

    fn pieces_are_previews(&self) -> bool {
        true
    }

    fn preparer(&self, shown: Option<usize>) -> Option<Box<dyn Preparer>> {
        Some(Box::new(shown.map(|_| Continuation)?))
    }

    fn assemble(&self, events: &[Node<'_>]) -> Option<String> {
        let (mut content, mut open) = (Vec::<Merged>::new(), Map::<usize>::default());
        for event in events {
            let kind = event["type"].string();
            let (kind, stage) = kind.split_once('-').unwrap_or_default();
            let key = format!("{kind} {}", event["id"].text);
            if matches!(
                (kind, stage),
                ("text" | "reasoning", "start") | ("tool", "call" | "result")
            ) {
                open.insert(key.as_str().into(), content.len());
                content.push(Merged::default());
            } else if !matches!(kind, "text" | "reasoning") {
                continue;
            }
            let part = content.get_mut(*open.get(&key)?)?;
            part.set_all(event);
            if kind != "tool" {
                part.append("text", &event["delta"]);
                part.set("type", &format!("\"{kind}\""));
            }
        }
        Some(object(&[("content", &list(&Vec::from_iter(content.iter().map(Merged::write))))]))
    }

    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String {
        let turn = reply["content"].items().iter().filter_map(|part| {
            let text = if part["text"].exists() { part["text"].text } else { "\"\"" };
            let (text, input) = match &*part["type"].string() {
                "text" if text.len() == 2 => return None,
                "text" | "reasoning" => (text, String::new()),
                _ if is_call(part, "tool-call") => ("", as_object(&part["input"])),
                _ => return None,
            };
            Some(object(&[
                ("type", part["type"].text),
                ("text", text),
                ("toolCallId", part["toolCallId"].text),
                ("toolName", part["toolName"].text),
                ("input", &input),
                ("providerOptions", part["providerMetadata"].text),
            ]))
        });
        let results = Vec::from_iter(feedback.results.iter().map(|it| {
            object(&[
                ("type", r#""tool-result""#),
                ("toolCallId", &it.id),
                ("toolName", &it.name),
                ("output", &object(&[("type", r#""error-text""#), ("value", &it.text)])),
            ])
        }));
        let turns = [
            object(&[("role", r#""assistant""#), ("content", &list(&Vec::from_iter(turn)))]),
            match &feedback.complaint {
                Some(text) => user_message(&format!(r#"[{{"type":"text","text":{text}}}]"#)),
                None => object(&[("role", r#""tool""#), ("content", &list(&results))]),
            },
        ];
        request.with(&[("prompt", &request["prompt"].followed_by(&turns))])
    }
}

/// Whether `part` is of this kind, and for a tool that the client runs.
fn is_call(part: &Node<'_>, kind: &str) -> bool {
    part["type"].is(kind) && !part["providerExecuted"].is_true()
}

fn read_finish(event: &Node<'_>, reader: &mut Reader<'_>) {
    reader.usage(&event["usage"]);
    let reason = event["finishReason"]["unified"].string();
    reader.stop(matches!(&*reason, "stop" | "tool-calls"));
}

/// Leaves out the second `stream-start`.
struct Continuation;

impl Preparer for Continuation {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared {
        if event["type"].is("stream-start") { Prepared::Dropped } else { Prepared::Kept }
    }
}
