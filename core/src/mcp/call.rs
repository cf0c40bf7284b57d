//! One `tools/call` request: restored and forwarded, or answered.

use std::borrow::Cow;

use super::Arrival;
use super::outcome::{Delivery, Side};
use super::rpc::{self, Failure, Message, Meta};
use super::scan::{self, Unreadable};
use crate::call::{Call, CallError, CallOptions, Toolset};
use crate::fit::tool::headers;
use crate::json::{self, Json};

/// No tool's name is longer, so no more of an unknown one is repeated.
const MAX_QUOTED_NAME: usize = 128;

pub(super) struct CallRequest<'a> {
    text: &'a str,
    id: &'a str,
    pub(super) name: Cow<'a, str>,
    /// The name and the arguments as they stand in `text`.
    written_name: &'a str,
    arguments: Option<&'a str>,
    pub(super) meta: Meta<'a>,
}

impl<'a> CallRequest<'a> {
    pub(super) fn read(message: &Message<'a>, id: &'a str) -> Result<Self, Failure> {
        let nameless =
            || Failure::new(rpc::INVALID_PARAMS, "tools/call needs the tool's `name` as a string");
        let [name, arguments, meta] =
            scan::pick(message.params.unwrap_or_default(), ["name", "arguments", "_meta"])
                .map_err(|cause| match cause {
                    Unreadable::Ambiguous(name) => Failure::ambiguous(rpc::INVALID_PARAMS, name),
                    Unreadable::Malformed => nameless(),
                })?;
        let written_name = name.ok_or_else(nameless)?;
        let name = scan::string(written_name).ok_or_else(nameless)?;
        Ok(Self { text: message.text, id, name, written_name, arguments, meta: Meta(meta) })
    }

    /// What to send in place of this request. `None` if it can go on as it is.
    pub(super) fn judge(&self, toolset: &Toolset, arrival: Arrival<'_>) -> Option<Delivery> {
        if let Some(message) = arrival.headers.and_then(|it| self.header_mismatch(toolset, it)) {
            let failure = Failure::new(rpc::HEADER_MISMATCH, message);
            return Some(self.fail(&failure, "x-mcp-header").bad_request());
        }
        let options = CallOptions { sent_as_doubles: arrival.was_parsed, ..CallOptions::default() };
        match toolset.call_with(&self.name, self.arguments(), &options) {
            Ok(call) if self.has_nothing_to_add(&call) => None,
            Ok(call) if arrival.was_parsed && would_be_rounded(&call) => {
                let cause = "an integer in the arguments is too long for this server's JavaScript \
                             to hold exactly";
                Some(self.fail(&Failure::new(rpc::INVALID_PARAMS, cause), "precision"))
            }
            Ok(call) => Some(self.forward(call)),
            Err(refusal) => {
                let answer = rpc::response(self.id, "result", &self.completed(refusal.result));
                Some(Delivery::new(Side::Client, answer).refusing(&self.name, refusal.errors))
            }
        }
    }

    /// The protocol's answer for a tool that the server does not list.
    pub(super) fn unknown(&self) -> Delivery {
        let name: String = self.name.chars().take(MAX_QUOTED_NAME).collect();
        self.fail(&Failure::new(rpc::INVALID_PARAMS, format!("Unknown tool: {name}")), "tool")
    }

    /// This request, going on as it is.
    pub(super) fn unchanged(&self) -> Delivery {
        Delivery {
            headers: self.routing_headers(&self.name),
            ..Delivery::new(Side::Server, self.text)
        }
    }

    fn arguments(&self) -> &'a str {
        self.arguments.filter(|&arguments| arguments != "null").unwrap_or("{}")
    }

    fn has_nothing_to_add(&self, call: &Call<'_>) -> bool {
        matches!(call.arguments, Cow::Borrowed(_))
            && call.name == self.name
            && self.arguments != Some("null")
            && call.headers.is_empty()
            && call.repairs.is_empty()
    }

    fn forward(&self, call: Call<'_>) -> Delivery {
        let name = scan::quote(&call.name);
        let edits = match self.arguments {
            Some(written) => vec![(self.written_name, name.into()), (written, call.arguments)],
            None if call.arguments == "{}" => vec![(self.written_name, name.into())],
            None => {
                let both = format!(r#"{name},"arguments":{}"#, call.arguments);
                vec![(self.written_name, both.into())]
            }
        };
        let mut headers = self.routing_headers(&call.name);
        headers.extend(call.headers);
        let message = scan::splice(self.text, edits);
        Delivery { headers, repairs: call.repairs, ..Delivery::new(Side::Server, message) }
    }

    fn routing_headers(&self, name: &str) -> Vec<(String, String)> {
        if !self.meta.names_revision() {
            return Vec::new();
        }
        vec![("Mcp-Method".into(), rpc::CALL.into()), ("Mcp-Name".into(), headers::encode(name))]
    }

    /// Older revisions have no such headers. `Mcp-Name` is checked here because the server will
    /// see only the one that replaces it.
    fn header_mismatch(&self, toolset: &Toolset, sent: &[(String, String)]) -> Option<String> {
        if !self.meta.names_revision() {
            return None;
        }
        for (header, expected) in [("Mcp-Method", rpc::CALL), ("Mcp-Name", &self.name)] {
            let mut values = sent.iter().filter(|(name, _)| name.eq_ignore_ascii_case(header));
            let value = values.next().and_then(|(_, value)| headers::decode(value));
            if value.as_deref() != Some(expected) || values.next().is_some() {
                return Some(format!("the header {header} must be sent once, and match the body"));
            }
        }
        toolset.check_headers(&self.name, self.arguments(), sent).err().map(|it| it.message)
    }

    /// Since 2026-07-28 a result says that it is complete.
    fn completed(&self, result: String) -> String {
        match result.strip_suffix('}') {
            Some(open)
                if self.meta.names_revision() && scan::member(&result, "resultType").is_none() =>
            {
                format!(r#"{open},"resultType":"complete"}}"#)
            }
            _ => result,
        }
    }

    fn fail(&self, failure: &Failure, keyword: &str) -> Delivery {
        let message = failure.message.clone();
        let error = CallError::new(keyword, message);
        Delivery::failure(self.id, failure).refusing(&self.name, vec![error])
    }
}

/// Restoring can bring a long integer out of a string, and the host is about to parse it.
fn would_be_rounded(call: &Call<'_>) -> bool {
    fn has_long_integer(value: &Json) -> bool {
        match value {
            Json::Number(number) => {
                let digits = number.text().as_str();
                number.is_plain_integer() && number.to_f64().to_string() != digits
            }
            Json::Array(items) => items.iter().any(has_long_integer),
            Json::Object(members) => members.values().any(has_long_integer),
            _ => false,
        }
    }
    // The call was accepted, so its depth is within the limit.
    let Cow::Owned(arguments) = &call.arguments else { return false };
    let mut runs = arguments.as_bytes().split(|byte| !byte.is_ascii_digit());
    runs.any(|digits| digits.len() > 15)
        && json::parse(arguments, usize::MAX)
            .is_ok_and(|parsed| parsed.has_unsafe_numbers && has_long_integer(&parsed.value))
}
