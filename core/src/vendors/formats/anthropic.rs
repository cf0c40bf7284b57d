//! Anthropic's Messages.

use super::chat::user_message;
use super::{Format, Merged, Prepared, Preparer, as_object};
use crate::diagnostic::Error;
use crate::vendors::node::{ABSENT, Node, list, object};
use crate::vendors::reply::{Feedback, Pace, Reader};
use crate::vendors::request::Outgoing;
use crate::vendors::tools::{Advertised, Declared};
use crate::vendors::vendor::{ANTHROPIC, Mode, Vendor};

pub(super) struct Messages;

impl Format for Messages {
    fn name(&self) -> &'static str {
        "messages"
    }

    fn vendor(&self) -> Vendor {
        ANTHROPIC
    }

    /// Many an API has a path that ends in `/messages`.
    fn can_follow(&self, request: &Node<'_>) -> bool {
        request["messages"].exists()
    }

    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>> {
        let declared = |entry: &'n Node<'a>| {
            let is_own = !entry["type"].exists() || entry["type"].is("custom");
            let examples = entry["input_examples"].items().iter().collect();
            let function = if is_own { entry } else { &ABSENT };
            Declared { examples, ..Declared::new(entry, function, "input_schema") }
        };
        tools.items().iter().map(declared).collect()
    }

    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String {
        tool.write(entry, &[("input_schema", &tool.schema), ("strict", tool.strict_in(entry))])
    }

    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error> {
        let formats = [&request["output_config"]["format"], &request["output_format"]];
        if let Some(schema) = formats.iter().map(|it| &it["schema"]).find(|it| it.exists()) {
            let output = out.output(schema.text, Mode::Strict)?;
            out.replace(schema, output.schema().to_owned());
        }
        out.name(&ABSENT, &request["tool_choice"]["name"]);
        for message in request["messages"].items() {
            if message["role"].is("assistant") {
                out.answers(&message["content"]);
            }
            message["content"].items().iter().for_each(|block| send_block(block, out));
        }
        Ok(())
    }

    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>) {
        let (index, block, delta) = (event["index"].text, &event["content_block"], &event["delta"]);
        match &*event["type"].string() {
            "error" => reader.event.is_failure = true,
            "ping" => reader.event.pace = Pace::Aside,
            "message_start" => read_message(&event["message"], reader),
            "content_block_start" => {
                reader.event.is_numbered = true;
                if is_call(block, reader) {
                    reader.call(index, &block["id"], &ABSENT, &block["name"]);
                    // It is empty unless the call comes in one piece.
                    if block["input"].text.contains(':') {
                        reader.whole(index, &block["input"]);
                    }
                } else if !(block["type"].is("text") && reader.expects_output()) {
                    reader.event.pace = Pace::Urgent;
                } else {
                    reader.event.pace = Pace::Opening;
                    reader.text(index, &block["text"], Pace::Urgent);
                }
            }
            "content_block_delta" => {
                reader.piece(index, &delta["partial_json"]);
                reader.text(index, &delta["text"], Pace::Urgent);
            }
            "content_block_stop" => reader.close(index),
            "message_delta" => {
                reader.usage(&event["usage"]);
                read_stop(&delta["stop_reason"], reader);
            }
            _ => read_message(event, reader),
        }
    }

    fn preparer(&self, shown: Option<usize>) -> Option<Box<dyn Preparer>> {
        Some(Box::new(Continuation {
            blocks: shown?,
            follows_blocks: shown? > 0,
            is_skipping: false,
        }))
    }

    fn assemble(&self, events: &[Node<'_>]) -> Option<String> {
        let mut blocks: Vec<Merged> = Vec::new();
        for event in events {
            if event["type"].is("content_block_start") {
                blocks.push(Merged::default());
                blocks.last_mut()?.set_all(&event["content_block"]);
            } else if event["type"].is("content_block_delta") {
                let (block, delta) = (blocks.last_mut()?, &event["delta"]);
                for key in ["text", "thinking", "signature", "partial_json"] {
                    block.append(key, &delta[key]);
                }
            }
        }
        let blocks = blocks.into_iter().filter_map(|mut block| {
            if block.text("partial_json").len() > 2 {
                block.set("input", &as_object(&Node::read(block.text("partial_json"))));
            }
            block.set("partial_json", "");
            // The API refuses an empty text, and thinking without one.
            match block.text("type") {
                r#""text""# if block.text("text").len() <= 2 => return None,
                r#""thinking""# if block.text("thinking").is_empty() => {
                    block.set("thinking", "\"\"")
                }
                _ => {}
            }
            Some(block.write())
        });
        Some(object(&[("content", &list(&Vec::from_iter(blocks)))]))
    }

    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String {
        let results = Vec::from_iter(feedback.results.iter().map(|it| {
            object(&[
                ("type", r#""tool_result""#),
                ("tool_use_id", &it.id),
                ("is_error", "true"),
                ("content", &it.text),
            ])
        }));
        let turns = [
            object(&[("role", r#""assistant""#), ("content", reply["content"].text)]),
            user_message(&feedback.complaint.clone().unwrap_or_else(|| list(&results))),
        ];
        request.with(&[("messages", &request["messages"].followed_by(&turns))])
    }
}

fn send_block<'a>(block: &Node<'a>, out: &mut Outgoing<'_, 'a>) {
    match &*block["type"].string() {
        "tool_use" if !block["toolset_name"].exists() => {
            out.call(&block["id"], &ABSENT, &block["name"], &block["input"]);
        }
        "tool_result" => {
            block["content"]
                .items()
                .iter()
                .for_each(|inner| out.name(&ABSENT, &inner["tool_name"]));
        }
        "tool_addition" | "tool_removal" if block["tool"]["type"].is("tool_reference") => {
            out.name(&ABSENT, &block["tool"]["name"]);
        }
        "tool_addition" => out.allow_other_tools(),
        _ => {}
    }
}

/// Whether `block` calls a tool that the request's list may declare.
fn is_call(block: &Node<'_>, reader: &mut Reader<'_>) -> bool {
    let is_from_model = !block["caller"].exists() || block["caller"]["type"].is("direct");
    if block["type"].is("tool_use") && (block["toolset_name"].exists() || !is_from_model) {
        reader.other_call();
    }
    block["type"].is("tool_use") && !block["toolset_name"].exists()
}

fn read_message(message: &Node<'_>, reader: &mut Reader<'_>) {
    reader.usage(&message["usage"]);
    for (index, block) in message["content"].items().iter().enumerate() {
        if is_call(block, reader) {
            reader.whole_call(&block["id"], &block["name"], &block["input"]);
        } else if block["type"].is("text") {
            reader.whole_text(&index.to_string(), &block["text"]);
        }
    }
    read_stop(&message["stop_reason"], reader);
}

fn read_stop(reason: &Node<'_>, reader: &mut Reader<'_>) {
    if reason.exists() {
        reader.stop(matches!(&*reason.string(), "end_turn" | "tool_use" | "stop_sequence"));
    }
}

/// Numbers a retry's blocks after those that the client has.
struct Continuation {
    blocks: usize,
    /// The API wants a turn's thinking back as one reply had it, so the retry's is left out.
    follows_blocks: bool,
    is_skipping: bool,
}

impl Preparer for Continuation {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared {
        if event["type"].is("content_block_start") {
            let kind = event["content_block"]["type"].string();
            self.is_skipping = self.follows_blocks && kind.ends_with("thinking");
            self.blocks += usize::from(!self.is_skipping);
        }
        match event["index"].exists() {
            true if self.is_skipping => Prepared::Dropped,
            true => {
                let index = self.blocks.saturating_sub(1).to_string();
                Prepared::Replaced(event.with(&[("index", &index)]))
            }
            false if event["type"].is("message_start") => Prepared::Dropped,
            false => Prepared::Kept,
        }
    }
}
