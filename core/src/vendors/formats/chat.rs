//! OpenAI's Chat Completions, which most other vendors and servers speak too.

use super::{Format, Merged, Prepared, Preparer};
use crate::diagnostic::Error;
use crate::json::Map;
use crate::mcp::scan::splice;
use crate::vendors::node::{ABSENT, Node, list, object};
use crate::vendors::reply::{Feedback, Pace, Reader};
use crate::vendors::request::Outgoing;
use crate::vendors::tools::{Advertised, Declared};
use crate::vendors::vendor::{OPENAI, Vendor};

pub(super) struct Chat;

impl Format for Chat {
    fn name(&self) -> &'static str {
        "chat-completions"
    }

    fn vendor(&self) -> Vendor {
        OPENAI
    }

    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>> {
        tools.items().iter().map(|it| Declared::new(it, &it["function"], "parameters")).collect()
    }

    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String {
        entry.with(&[("function", &tool.write_strictly(&entry["function"], "parameters"))])
    }

    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error> {
        out.output_with_strict(&request["response_format"]["json_schema"])?;
        let choice = &request["tool_choice"];
        for named in choice["allowed_tools"]["tools"].items().iter().chain([choice]) {
            out.name(&ABSENT, &named["function"]["name"]);
        }
        for message in request["messages"].items() {
            if message["role"].is("tool") {
                out.name(&ABSENT, &message["name"]);
            } else if message["role"].is("assistant") {
                out.answers(&message["content"]);
            }
            for call in message["tool_calls"].items() {
                let function = &call["function"];
                out.call(&call["id"], &ABSENT, &function["name"], &function["arguments"]);
            }
        }
        Ok(())
    }

    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>) {
        reader.event.is_failure = event["error"].exists();
        reader.usage(&event["usage"]);
        for choice in event["choices"].items() {
            reader.choose(&choice["index"]);
            let (message, delta) = (&choice["message"], &choice["delta"]);
            reader.event.is_numbered |= delta["role"].exists();
            reader.whole_text("text", &message["content"]);
            for call in message["tool_calls"].items() {
                match &call["function"] {
                    it if it.exists() => {
                        reader.whole_call(&call["id"], &it["name"], &it["arguments"])
                    }
                    _ => reader.other_call(),
                }
            }
            reader.text("text", &delta["content"], Pace::Aside);
            for call in delta["tool_calls"].items() {
                let (key, function) = (call["index"].text, &call["function"]);
                if function.exists() || call["type"].is("function") {
                    reader.call(key, &call["id"], &ABSENT, &function["name"]);
                    reader.piece(key, &function["arguments"]);
                } else if !reader.mention(key) {
                    reader.other_call();
                }
            }
            match &*choice["finish_reason"].string() {
                "" => {}
                reason => reader.stop(!matches!(reason, "length" | "content_filter" | "error")),
            }
        }
    }

    fn preparer(&self, shown: Option<usize>) -> Option<Box<dyn Preparer>> {
        // Azure's first chunk has no choices, so a client may have that and no role yet.
        Some(Box::new(shown.filter(|&roles| roles > 0).map(|_| Continuation)?))
    }

    fn assemble(&self, events: &[Node<'_>]) -> Option<String> {
        let (mut message, mut calls) = (Merged::default(), Vec::<(Merged, Merged)>::new());
        let mut by_index = Map::<usize>::default();
        for delta in events.iter().map(|event| &event["choices"].first()["delta"]) {
            // Besides the text, some servers need their `reasoning_content` back.
            for member in delta.members().iter().filter(|it| it.key != "tool_calls") {
                message.append(&member.key, member);
            }
            for call in delta["tool_calls"].items() {
                let (index, id, function) = (call["index"].text, &call["id"], &call["function"]);
                let known = by_index.get(index).and_then(|&position| calls.get(position));
                if known.is_none_or(|(own, _)| !id.is("") && own.text("id") != id.text) {
                    by_index.insert(index.into(), calls.len());
                    calls.push(Default::default());
                }
                let (own, own_function) = calls.get_mut(*by_index.get(index)?)?;
                own.set_all(call);
                own_function.append("arguments", &function["arguments"]);
                if !function["name"].is("") {
                    own_function.set("name", function["name"].text);
                }
            }
        }
        let calls = Vec::from_iter(calls.into_iter().map(|(mut call, function)| {
            call.set("index", "");
            call.set("function", &function.write());
            call.write()
        }));
        message.set("role", r#""assistant""#);
        if !calls.is_empty() {
            message.set("tool_calls", &list(&calls));
        }
        Some(format!(r#"{{"choices":[{{"message":{}}}]}}"#, message.write()))
    }

    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String {
        let mut turns = vec![reply["choices"].first()["message"].text.to_owned()];
        turns.extend(feedback.results.iter().map(|it| {
            object(&[("role", r#""tool""#), ("tool_call_id", &it.id), ("content", &it.text)])
        }));
        turns.extend(feedback.complaint.iter().map(|it| user_message(it)));
        request.with(&[("messages", &request["messages"].followed_by(&turns))])
    }
}

/// `content` is JSON text.
pub(super) fn user_message(content: &str) -> String {
    object(&[("role", r#""user""#), ("content", content)])
}

/// Leaves out the second `role`, which some clients would join to the first.
struct Continuation;

impl Preparer for Continuation {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared {
        let delta = &event["choices"].first()["delta"];
        if !delta["role"].exists() {
            return Prepared::Kept;
        }
        Prepared::Replaced(splice(
            event.text,
            vec![(delta.text, delta.with(&[("role", "")]).into())],
        ))
    }
}
