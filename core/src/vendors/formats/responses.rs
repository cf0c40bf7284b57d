//! OpenAI's Responses.

use super::chat::user_message;
use super::{Format, Prepared, Preparer};
use crate::diagnostic::Error;
use crate::vendors::node::{ABSENT, Node, list, object};
use crate::vendors::reply::{Feedback, Pace, Reader};
use crate::vendors::request::Outgoing;
use crate::vendors::tools::{Advertised, Declared};
use crate::vendors::vendor::{OPENAI, Vendor};

pub(super) struct Responses;

impl Format for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn vendor(&self) -> Vendor {
        OPENAI
    }

    /// A background response is fetched later, by a request that does not say what its tools were.
    fn can_follow(&self, request: &Node<'_>) -> bool {
        request.is_object() && !request["background"].is_true()
    }

    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>> {
        let mut declared = Vec::new();
        for entry in tools.items() {
            let (namespace, members) = match entry["type"].is("namespace") {
                true => (&entry["name"], entry["tools"].items()),
                false => (&ABSENT, std::slice::from_ref(entry)),
            };
            declared.extend(members.iter().map(|entry| {
                let function = if entry["type"].is("function") { entry } else { &ABSENT };
                Declared { namespace, ..Declared::new(entry, function, "parameters") }
            }));
        }
        declared
    }

    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String {
        // Without a `strict`, the API makes optional properties required.
        tool.write_strictly(&Node::read(&entry.with(&[("strict", "false")])), "parameters")
    }

    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error> {
        out.output_with_strict(&request["text"]["format"])?;
        let choice = &request["tool_choice"];
        for named in choice["tools"].items().iter().chain([choice]) {
            if named["type"].is("function") {
                out.name(&named["namespace"], &named["name"]);
            }
        }
        if ["previous_response_id", "conversation", "prompt"].iter().any(|it| request[it].exists())
        {
            out.allow_other_tools();
        }
        for item in request["input"].items() {
            let (namespace, name) = (&item["namespace"], &item["name"]);
            match &*item["type"].string() {
                "function_call" => out.call(&item["call_id"], namespace, name, &item["arguments"]),
                "function_call_output" => out.name(namespace, name),
                "additional_tools" | "tool_search_output" => out.allow_other_tools(),
                _ if item["role"].is("assistant") => out.answers(&item["content"]),
                _ => {}
            }
        }
        Ok(())
    }

    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>) {
        let (kind, index, item) =
            (event["type"].string(), event["output_index"].text, &event["item"]);
        let text_key = format!("{index}/{}", event["content_index"].text);
        // A client takes a stream for one response, whose id the next request may name.
        reader.event.bars_retry = kind != "keepalive";
        match kind.strip_prefix("response.").unwrap_or(&kind) {
            "" => read_response(event, reader),
            "completed" | "incomplete" => read_response(&event["response"], reader),
            "failed" | "error" => reader.event.is_failure = true,
            "created" | "queued" | "in_progress" => reader.event.pace = Pace::Opening,
            "keepalive" => reader.event.pace = Pace::Aside,
            "output_item.added" if item["type"].is("function_call") => {
                reader.call(index, &item["call_id"], &item["namespace"], &item["name"]);
                if !item["arguments"].is("") {
                    reader.whole(index, &item["arguments"]);
                }
            }
            "function_call_arguments.delta" => reader.piece(index, &event["delta"]),
            "function_call_arguments.done" => {
                if event["name"].exists() {
                    reader.call(index, &ABSENT, &ABSENT, &event["name"]);
                }
                reader.whole(index, &event["arguments"]);
                reader.close(index);
            }
            "output_item.done" => read_item(index, item, reader),
            "output_text.delta" => reader.text(&text_key, &event["delta"], Pace::Urgent),
            "output_text.done" => reader.whole_text(&text_key, &event["text"]),
            "content_part.done" => reader.whole_text(&text_key, &event["part"]["text"]),
            "output_item.added" | "content_part.added" => {}
            _ => reader.event.pace = Pace::Urgent,
        }
    }

    fn preparer(&self, _: Option<usize>) -> Option<Box<dyn Preparer>> {
        Some(Box::new(FailureWithoutCalls))
    }

    fn assemble(&self, events: &[Node<'_>]) -> Option<String> {
        let last = events.iter().rfind(|event| event["type"].is("response.completed"))?;
        Some(last["response"].text.to_owned())
    }

    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String {
        let (input, mut items) = (&request["input"], Vec::new());
        // A conversation has kept the input and the turn.
        if !request["conversation"].exists() {
            items.extend(input.text.starts_with('"').then(|| user_message(input.text)));
            // Reasoning that was neither stored nor handed over cannot be sent back.
            let is_lost = |item: &Node<'_>| {
                request["store"].text == "false"
                    && item["type"].is("reasoning")
                    && !item["encrypted_content"].exists()
            };
            let turn = reply["output"].items().iter().filter(|item| !is_lost(item));
            items.extend(input.items().iter().chain(turn).map(|item| item.text.to_owned()));
        }
        items.extend(feedback.results.iter().map(|it| {
            let kind = r#""function_call_output""#;
            object(&[("type", kind), ("call_id", &it.id), ("output", &it.text)])
        }));
        items.extend(feedback.complaint.iter().map(|it| user_message(it)));
        request.with(&[("input", &list(&items))])
    }
}

fn read_response(response: &Node<'_>, reader: &mut Reader<'_>) {
    reader.event.is_failure = response["error"].exists();
    reader.usage(&response["usage"]);
    for (index, item) in response["output"].items().iter().enumerate() {
        read_item(&index.to_string(), item, reader);
    }
    if response["output"].exists() {
        reader.stop(!response["status"].is("incomplete"));
    }
}

fn read_item(index: &str, item: &Node<'_>, reader: &mut Reader<'_>) {
    if item["type"].is("function_call") {
        reader.call(index, &item["call_id"], &item["namespace"], &item["name"]);
        reader.whole(index, &item["arguments"]);
        reader.close(index);
    } else if item["type"].is("message") {
        for (position, part) in item["content"].items().iter().enumerate() {
            reader.whole_text(&format!("{index}/{position}"), &part["text"]);
        }
    } else if item["call_id"].exists() || item["type"].is("mcp_approval_request") {
        // It wants an answer of its own kind, which only the client can give.
        reader.other_call();
    }
}

/// A failure passes unjudged, so the calls that it lists are left out of it.
struct FailureWithoutCalls;

impl Preparer for FailureWithoutCalls {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared {
        let (response, is_call) =
            (&event["response"], |it: &Node<'_>| it["type"].is("function_call"));
        let output = response["output"].items();
        if !event["type"].is("response.failed") || !output.iter().any(is_call) {
            return Prepared::Kept;
        }
        let others =
            Vec::from_iter(output.iter().filter(|it| !is_call(it)).map(|it| it.text.to_owned()));
        Prepared::Replaced(
            event.with(&[("response", &response.with(&[("output", &list(&others))]))]),
        )
    }
}
