//! MCP's `CallToolResult`: how one is made, and how any server's is fitted to what clients accept.

mod content;
mod output;
mod plain;

pub(crate) use output::Output;

use crate::diagnostic::{Code, Grade, Limits, PendingFinding};
use crate::fit::tool::fields;
use crate::fit::tool::output::WRAPPER;
use crate::json::{Json, Map, Text, text};

/// A result was given the shape that clients demand, as by adding its JSON as text, wrapping a list
/// in an object or turning an unknown kind of block into text. It holds the same data.
const RESULT_RESHAPED: Code = Code::new("result-reshaped", Grade::Exact);

/// A value in a result has the wrong type for the `outputSchema`. Clients would throw the result
/// away, so the member `name` that holds the value is passed on as `name@raw`.
const RESULT_SET_ASIDE: Code = Code::new("result-set-aside", Grade::Warning);

const CONTENT: &str = "content";
const STRUCTURED: &str = "structuredContent";
const IS_ERROR: &str = "isError";

/// What one tool's results are fitted to.
pub(crate) struct Fitting<'a> {
    pub(crate) output: Option<&'a Output>,
    pub(crate) limits: &'a Limits,
    /// The client follows revision 2026-07-28 or a later one.
    pub(crate) names_revision: bool,
}

impl Fitting<'_> {
    /// What to send in place of a server's result, unless clients take it as it is.
    pub(crate) fn fit(&self, sent: &Json, findings: &mut Vec<PendingFinding>) -> Option<Json> {
        if self.is_plain_text(sent) || is_interim(sent) {
            None
        } else {
            self.reshape(sent, findings)
        }
    }

    fn reshape(&self, sent: &Json, findings: &mut Vec<PendingFinding>) -> Option<Json> {
        let mut result = members_of(sent);
        if let Some(flag) = result.get_mut(IS_ERROR)
            && let Some(meant) = as_flag(flag)
        {
            *flag = Json::Bool(meant);
        }
        content::keep_sound(&mut result, fields::RESULT);
        let is_error = result.get(IS_ERROR) == Some(&Json::Bool(true));

        let mut blocks = content::blocks(result.get(CONTENT));
        // Serialisers write null for what was not set.
        let data = result.get(STRUCTURED).filter(|data| !data.is_null());
        if let Some(data) = data.filter(|data| data.as_object().is_none_or(|it| !it.is_empty()))
            && content::texts(&blocks).is_empty()
        {
            blocks.push(text_block(data));
        }
        let structured = match (self.output, data) {
            (Some(output), _) if data.is_some() || !is_error => {
                let given = result.get(STRUCTURED);
                Some(output.structured(given, &content::texts(&blocks), self.limits, findings))
            }
            (None, _) if self.names_revision => result.get(STRUCTURED).cloned(),
            _ => data.map(as_object),
        };
        result.insert(text!(CONTENT), Json::array(blocks));
        match structured {
            Some(structured) => result.insert(text!(STRUCTURED), structured),
            None => result.remove(STRUCTURED),
        };
        if self.names_revision {
            result.insert_if_absent(text!("resultType"), Json::string("complete"));
        }

        let result = Json::from(result);
        if result == *sent {
            return None;
        }
        if findings.is_empty() {
            findings
                .push(RESULT_RESHAPED.at("", "a result was given the shape that clients demand"));
        }
        Some(result)
    }
}

/// A boolean as other languages write one. R puts it in a list.
fn as_flag(value: &Json) -> Option<bool> {
    match (value, value.as_array()) {
        (_, Some([only])) => as_flag(only),
        (Json::Bool(flag), _) => Some(*flag),
        (Json::Number(number), _) => Some(number.to_f64() != 0.0),
        (Json::String(word), _) if word == "0" || word == "1" => Some(word == "1"),
        _ => value.as_str()?.to_ascii_lowercase().parse().ok(),
    }
}

/// A task, or a request for input. The tool's result comes later.
fn is_interim(sent: &Json) -> bool {
    match sent.get("resultType").and_then(Json::as_str) {
        Some("input_required" | "task") => true,
        // An extension may define other types.
        Some(kind) if kind != "complete" => says_nothing(sent.get(CONTENT), sent.get(STRUCTURED)),
        _ => {
            says_nothing(sent.get(CONTENT), None)
                && sent.get("task").and_then(|it| it.get("taskId")).is_some()
        }
    }
}

/// SDKs add an empty `content` to whatever a handler returns.
fn says_nothing(content: Option<&Json>, structured: Option<&Json>) -> bool {
    content.is_none_or(|it| it.is_null() || it.as_array() == Some(&[]))
        && structured.is_none_or(Json::is_null)
}

/// The members of the result that a server meant by `sent`.
fn members_of(sent: &Json) -> Map<Json> {
    // The revision 2024-10-07 had this one member.
    let only = sent.as_object().filter(|members| members.len() == 1);
    let sent = only.and_then(|members| members.get("toolResult")).unwrap_or(sent);
    let Some(mut members) = sent.as_object().cloned() else {
        let blocks = Json::object([(text!(CONTENT), sent.clone())]);
        let key = if is_result(&blocks) { text!(CONTENT) } else { text!(STRUCTURED) };
        return Map::from_iter([(key, sent.clone())]);
    };
    for (written, meant) in [("structured_content", STRUCTURED), ("is_error", IS_ERROR)] {
        if let Some(position) = members.position(written) {
            members.rename(position, &meant.into());
        }
    }
    if says_nothing(members.get(CONTENT), members.get(STRUCTURED)) {
        // The data stands where the result should.
        let mut data = members.clone();
        data.retain(|key, _| !MEMBERS.contains(&key.as_str()));
        if !data.is_empty() {
            // Beside a `content` the members were valid, and a client may read them there.
            if members.get(CONTENT).is_none_or(Json::is_null) {
                members.retain(|key, _| MEMBERS.contains(&key.as_str()));
            }
            members.insert(text!(STRUCTURED), data.into());
        }
    }
    members
}

/// A reply as a result: one that is meant as a result stays, and any other value is wrapped.
pub(crate) fn from_reply(reply: Json) -> Json {
    let has = |key| reply.get(key).is_some();
    let is_meant = is_result(&reply)
        || has(STRUCTURED)
        || has("structured_content")
        || (has(CONTENT) && (has(IS_ERROR) || has("is_error")));
    if is_meant { reply } else { structured(reply, false) }
}

/// `value` as text and as `structuredContent`.
pub(crate) fn structured(value: Json, is_error: bool) -> Json {
    let members = [(text!(CONTENT), Json::array([text_block(&value)])), (text!(STRUCTURED), value)];
    Json::object(members.into_iter().chain(is_error.then(|| (text!(IS_ERROR), Json::Bool(true)))))
}

/// An error that has only words.
pub(crate) fn error(message: &str) -> Json {
    Json::object([
        (text!(CONTENT), Json::array([text_block(&Json::string(message))])),
        (text!(IS_ERROR), Json::Bool(true)),
    ])
}

/// A string as it is, and any other value as JSON.
pub(crate) fn text_block(value: &Json) -> Json {
    let text = value.as_text().cloned().unwrap_or_else(|| value.to_string().into());
    Json::object([
        (text!("type"), Json::String(text!("text"))),
        (text!("text"), Json::String(text)),
    ])
}

fn wrapped(value: &Json) -> Json {
    Json::object([(text!(WRAPPER), value.clone())])
}

fn as_object(value: &Json) -> Json {
    if value.as_object().is_some() { value.clone() } else { wrapped(value) }
}

/// Renames a member that clients would refuse. They ignore one that they do not know.
fn set_aside(members: &mut Map<Json>, name: &str) {
    let Some(position) = members.position(name) else { return };
    let mut aside = raw_name(name);
    while !members.rename(position, &aside) {
        aside = raw_name(&aside);
    }
}

pub(crate) fn raw_name(name: &str) -> Text {
    format!("{name}@raw").into()
}

const MEMBERS: [&str; 5] = [CONTENT, STRUCTURED, IS_ERROR, "resultType", "_meta"];

/// Data often has a `content` list of its own (a page of rows, a rich-text document), so the
/// other members and the kinds of block must be MCP's too.
pub(crate) fn is_result(reply: &Json) -> bool {
    const BLOCKS: [&str; 5] = ["text", "image", "audio", "resource", "resource_link"];
    let (Some(members), Some(blocks)) =
        (reply.as_object(), reply.get("content").and_then(Json::as_array))
    else {
        return false;
    };
    members.keys().all(|key| MEMBERS.contains(&key.trim_end_matches("@raw")))
        && blocks.iter().all(|block| {
            block.get("type").and_then(Json::as_str).is_some_and(|kind| BLOCKS.contains(&kind))
        })
}
