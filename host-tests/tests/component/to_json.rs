//! The component's answers in the form that golden cases expect, which is the npm package's.

use serde_json::{Map, Value, json};
use toolshape_host::api::filters::{Delivery, Side, Verdict};
use toolshape_host::api::types::{
    BackendRequest, CallError, CallOutcome, Error, ErrorKind, Finding, Grade, HeaderMismatch,
    Location, Payload,
};

pub(crate) fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// `text` in the form that the case gave `like` in.
pub(crate) fn like(like: &Value, text: &str) -> Value {
    if like.is_string() { text.into() } else { parse(text) }
}

pub(crate) fn error(error: Error) -> Value {
    let kind = match &error.kind {
        ErrorKind::InvalidJson => "invalid-json",
        ErrorKind::InvalidInput => "invalid-input",
        ErrorKind::InvalidOption => "invalid-option",
        ErrorKind::UnknownTool => "unknown-tool",
        ErrorKind::LimitExceeded => "limit-exceeded",
        ErrorKind::Other(kind) => kind,
    };
    let location = error.location.as_ref().map(location);
    json!({"error": present(json!({"kind": kind, "message": error.message, "location": location}))})
}

pub(crate) fn findings(findings: &[Finding]) -> Value {
    findings.iter().map(finding).collect()
}

/// `as_json` is what `call-json` answered. It must agree, and it has the whole of each error.
pub(crate) fn call(
    outcome: CallOutcome,
    server: Option<String>,
    as_json: &Value,
    sent: &Value,
) -> Value {
    match outcome {
        CallOutcome::Accepted(call) if as_json["arguments"] != parse(&call.arguments) => {
            panic!("`call-json` gives other arguments: {as_json}")
        }
        CallOutcome::Accepted(call) => present(json!({
            "ok": true,
            "name": call.name,
            "server": server,
            "arguments": like(sent, &call.arguments),
            "headers": headers(&call.headers),
            "repairs": findings(&call.repairs),
            "request": call.request.map(request),
        })),
        CallOutcome::Refused(refusal) => {
            assert_eq!(errors(&refusal.errors), without_details(&as_json["errors"]));
            json!({"ok": false, "errors": as_json["errors"], "result": parse(&refusal.result)})
        }
    }
}

pub(crate) fn header_check(mismatch: Option<HeaderMismatch>) -> Value {
    let error = mismatch.map(|it| json!({"code": it.code, "message": it.message}));
    present(json!({"ok": error.is_none(), "error": error}))
}

pub(crate) fn verdict(verdict: Verdict, sent: &Value) -> Value {
    let Verdict::Replace(outcome) = verdict else { return Value::Null };
    let deliveries: Value = outcome.deliveries.iter().map(|it| delivery(it, sent)).collect();
    json!({"deliveries": deliveries, "findings": findings(&outcome.findings)})
}

fn delivery(delivery: &Delivery, sent: &Value) -> Value {
    let refusal = delivery.refusal.as_ref();
    present(json!({
        "to": if delivery.to == Side::Client { "client" } else { "server" },
        "message": like(sent, &delivery.message),
        "headers": headers(&delivery.headers),
        "repairs": findings(&delivery.repairs),
        "refusal": refusal.map(|it| json!({"tool": it.tool, "errors": errors(&it.errors)})),
        "status": delivery.status,
    }))
}

fn request(request: BackendRequest) -> Value {
    match request {
        BackendRequest::Graphql(it) => json!({
            "query": it.query, "operationName": it.operation_name, "variables": parse(&it.variables),
        }),
        BackendRequest::Protobuf(it) => {
            let body = match it.body {
                Payload::Json(text) => parse(&text),
                Payload::Binary(bytes) => bytes.into(),
            };
            json!({"service": it.service, "method": it.method, "body": body})
        }
        BackendRequest::Other(text) => parse(&text),
    }
}

fn finding(finding: &Finding) -> Value {
    let grade = match finding.grade {
        Grade::Exact => "exact",
        Grade::Reversible => "reversible",
        Grade::Enforced => "enforced",
        Grade::Warning => "warning",
        Grade::Error => "error",
    };
    present(json!({
        "tool": finding.tool,
        "code": finding.code,
        "pointer": finding.pointer,
        "message": finding.message,
        "grade": grade,
        "location": finding.location.as_ref().map(location),
    }))
}

fn location(location: &Location) -> Value {
    present(json!({"file": location.file, "line": location.line, "column": location.column}))
}

fn errors(errors: &[CallError]) -> Value {
    let error =
        |it: &CallError| json!({"path": it.path, "keyword": it.keyword, "message": it.message});
    errors.iter().map(error).collect()
}

/// Errors with only the members that WIT's `call-error` has.
pub(crate) fn without_details(errors: &Value) -> Value {
    let error = |it: &Value| json!({"path": it["path"], "keyword": it["keyword"], "message": it["message"]});
    errors.as_array().unwrap().iter().map(error).collect()
}

fn headers(headers: &[(String, String)]) -> Map<String, Value> {
    headers.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}

/// `object` without the members that were `None`.
fn present(mut object: Value) -> Value {
    object.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    object
}
