//! JSON-RPC messages, as far as the filter reads and writes them.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::scan::{self, Unreadable};
use crate::fit::tool::headers;
use crate::json::{self, Json, Writer};

pub(crate) const CALL: &str = "tools/call";
pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const INITIALIZE: &str = "initialize";
pub(super) const LIST: &str = "tools/list";
pub(super) const LIST_CHANGED: &str = "notifications/tools/list_changed";
pub(super) const PROGRESS: &str = "notifications/progress";
pub(super) const TASK_RESULT: &str = "tasks/result";

const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const INTERNAL_ERROR: i32 = -32603;
pub(super) const HEADER_MISMATCH: i32 = -32020;

/// One message. Apart from `method`, each part is a slice of `text`.
pub(crate) struct Message<'a> {
    pub(super) text: &'a str,
    pub(crate) id: Option<&'a str>,
    pub(crate) method: Option<Cow<'a, str>>,
    pub(super) params: Option<&'a str>,
    pub(super) result: Option<&'a str>,
    pub(super) error: Option<&'a str>,
}

/// A JSON-RPC error of the filter's own.
pub(crate) struct Failure {
    pub(super) code: i32,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(super) fn ambiguous(code: i32, name: &str) -> Self {
        Self::new(code, format!("the member `{name}` must be written once, and spelled exactly so"))
    }

    /// The `error` member of a response.
    pub(super) fn to_json(&self) -> String {
        format!(r#"{{"code":{},"message":{}}}"#, self.code, scan::quote(&self.message))
    }
}

impl<'a> Message<'a> {
    pub(crate) fn read(text: &'a str) -> Result<Self, Failure> {
        let names = ["jsonrpc", "id", "method", "params", "result", "error"];
        let [version, id, method, params, result, error] =
            scan::pick(text, names).map_err(|cause| match cause {
                Unreadable::Ambiguous(name) => Failure::ambiguous(INVALID_REQUEST, name),
                Unreadable::Malformed => match serde_json::from_str::<IgnoredAny>(text) {
                    Ok(_) => not_json_rpc("it must be an object"),
                    Err(cause) => Failure::new(PARSE_ERROR, format!("malformed JSON: {cause}")),
                },
            })?;
        let name = method.and_then(scan::string);
        if version.and_then(scan::string).as_deref() != Some("2.0") {
            Err(not_json_rpc(r#"it must have "jsonrpc": "2.0""#))
        } else if name.is_none() && (method.is_some() || result.or(error).is_none()) {
            Err(not_json_rpc("it must have a `method` that is a string, a `result` or an `error`"))
        } else if name.is_some() && id.is_some_and(|id| !is_id(id)) {
            Err(not_json_rpc("the `id` of a request must be a string or a number"))
        } else if id.is_some_and(|id| id != "null" && !is_portable_id(id)) {
            Err(not_json_rpc("the `id` must be well-formed Unicode text or a finite number"))
        } else {
            Ok(Self { text, id, method: name, params, result, error })
        }
    }

    /// A response with both `result` and `error`, without the one that is null. Libraries for
    /// JSON-RPC 1.0 write it so, and MCP's clients ignore such a response.
    pub(super) fn without_unset_outcome(&self) -> Option<String> {
        let unset = match (self.result?, self.error?) {
            (_, "null") => "error",
            ("null", _) => "result",
            _ => return None,
        };
        scan::edit_members(self.text, |key, value| (key != unset).then_some(value))
    }

    /// One member of `params`.
    pub(crate) fn param(&self, name: &'static str) -> Option<&'a str> {
        scan::member(self.params?, name)
    }

    /// The headers that this message needs over HTTP, if it goes on as it is.
    pub(super) fn routing_headers(&self) -> Vec<(String, String)> {
        let Some(method @ (CALL | LIST)) = self.method.as_deref() else { return Vec::new() };
        let name = self.param("name").filter(|_| method == CALL).and_then(scan::string);
        Meta(self.param("_meta")).routing_headers(method, name.as_deref())
    }
}

fn not_json_rpc(remedy: &str) -> Failure {
    Failure::new(INVALID_REQUEST, format!("not a JSON-RPC message: {remedy}"))
}

fn is_id(value: &str) -> bool {
    value.starts_with(|first: char| matches!(first, '"' | '-' | '0'..='9'))
}

/// Other readers change a lone surrogate, or a number such as `1e999`. A response would then match
/// no request, and pass unchecked.
fn is_portable_id(value: &str) -> bool {
    // Most are integers, which are far cheaper to read as such.
    value.parse::<i64>().is_ok()
        || scan::string(value).is_some()
        || value.parse().is_ok_and(f64::is_finite)
}

/// The id to answer with when `text` could not be read as a message.
pub(super) fn id_of_unreadable(text: &str) -> &str {
    scan::member(text, "id").filter(|id| is_id(id)).unwrap_or("null")
}

/// The id in `text`, if that was meant as a response. A line of a JSON log can have an `id` too.
pub(super) fn id_of_broken_response(text: &str) -> Option<&str> {
    let is_log_line = scan::pick(text, ["jsonrpc", "result"]) == Ok([None, None]);
    let is_response = !is_log_line && scan::member(text, "method").is_none();
    scan::member(text, "id").filter(|id| is_response && is_portable_id(id))
}

/// A request's id, equal to itself however the other side spells it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Id {
    /// Most are, and this takes no allocation.
    Integer(i64),
    Other(Json),
}

impl Id {
    pub(super) fn of(value: &str) -> Self {
        if let Ok(integer) = value.parse() {
            return Self::Integer(integer);
        }
        match json::parse(value, 0).map_or_else(|_| Json::string(value), |parsed| parsed.value) {
            Json::Number(it) => it.to_i64().map_or(Self::Other(Json::Number(it)), Self::Integer),
            other => Self::Other(other),
        }
    }

    pub(super) fn to_json(&self) -> String {
        match self {
            Self::Integer(integer) => integer.to_string(),
            Self::Other(other) => other.to_string(),
        }
    }
}

/// The `_meta` of a request. Since 2026-07-28 it says what `initialize` used to say.
#[derive(Clone, Copy)]
pub(super) struct Meta<'a>(pub(super) Option<&'a str>);

impl<'a> Meta<'a> {
    /// Whether the request follows 2026-07-28 or a later revision.
    pub(super) fn names_revision(self) -> bool {
        self.get("io.modelcontextprotocol/protocolVersion").is_some()
    }

    pub(super) fn client_info(self) -> Option<&'a str> {
        self.get("io.modelcontextprotocol/clientInfo")
    }

    /// The same for a request of the filter's own, whose progress the client must not hear of.
    pub(super) fn for_own_request(self) -> Option<String> {
        scan::edit_members(self.0?, |key, value| (key != "progressToken").then_some(value))
            .filter(|meta| meta != "{}")
    }

    /// `Mcp-Method` and `Mcp-Name`, which older revisions do not have.
    pub(super) fn routing_headers(self, method: &str, name: Option<&str>) -> Vec<(String, String)> {
        if !self.names_revision() {
            return Vec::new();
        }
        let name = name.map(|name| ("Mcp-Name".into(), headers::encode(name)));
        [("Mcp-Method".into(), method.into())].into_iter().chain(name).collect()
    }

    fn get(self, name: &'static str) -> Option<&'a str> {
        scan::member(self.0?, name)
    }
}

/// A response. `member` is `result` or `error`; `id` and `value` are JSON text.
pub(crate) fn response(id: &str, member: &str, value: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"{member}":{value}}}"#)
}

/// A `tools/list` request. `id` and `meta` are JSON text.
pub(super) fn list_request(id: &str, cursor: Option<&str>, meta: Option<&str>) -> String {
    let mut writer = Writer::default();
    writer.object(|out| {
        out.key("jsonrpc").string("2.0");
        out.key("id").raw(id);
        out.key("method").string(LIST);
        out.key("params").object(|out| {
            cursor.inspect(|cursor| out.key("cursor").string(cursor));
            meta.inspect(|meta| out.key("_meta").raw(meta));
        });
    });
    writer.finish()
}
