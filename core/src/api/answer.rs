//! Answers as JSON text, in the shapes that the npm package documents.

use serde::Serialize;

use crate::call::{Call, CallError, Expressed, Refusal};
use crate::fit::tool::headers::HeaderMismatch;
use crate::json::Writer;
use crate::vendors::{Ending, Next, OutputValue};

/// An answer that holds JSON documents. Serde would round their long integers, and this does not.
pub trait Answer {
    /// The answer as one JSON object.
    fn to_json(&self) -> String;
}

/// Any other answer as JSON text, such as findings or profiles.
pub fn to_json(answer: &(impl Serialize + ?Sized)) -> String {
    // This crate's types have only string keys, so writing them has no way to fail.
    serde_json::to_string(answer).unwrap_or_default()
}

/// `{ok: true, name, server?, arguments, headers, repairs, request?}` or `{ok: false, errors, result}`.
impl Answer for Result<Call<'_>, Refusal> {
    fn to_json(&self) -> String {
        outcome(self.is_ok(), |out| match self {
            Ok(call) => {
                out.key("name").string(&call.name);
                call.server.iter().for_each(|server| out.key("server").string(server));
                out.key("arguments").raw(&call.arguments);
                out.key("headers").object(|out| {
                    call.headers.iter().for_each(|(name, value)| out.key(name).string(value));
                });
                out.key("repairs").raw(&to_json(&call.repairs));
                if let Some(request) = &call.request {
                    out.key("request").raw(&request.to_json());
                }
            }
            Err(refusal) => write_refusal(refusal, out),
        })
    }
}

/// `{ok: true, value, repairs}` or `{ok: false, errors, result}`.
impl Answer for Result<OutputValue, Refusal> {
    fn to_json(&self) -> String {
        outcome(self.is_ok(), |out| match self {
            Ok(output) => {
                out.key("value").raw(&output.value);
                out.key("repairs").raw(&to_json(&output.repairs));
            }
            Err(refusal) => write_refusal(refusal, out),
        })
    }
}

/// `{rest, next, refusals: [{tool, errors}]}`, where `next` is `done`, `retry` or `refuse`.
impl Answer for Ending {
    fn to_json(&self) -> String {
        object(|out| {
            out.key("rest").string(&self.rest);
            out.key("next").string(match self.next {
                Next::Done => "done",
                Next::Retry => "retry",
                Next::Refuse => "refuse",
            });
            out.key("refusals").raw(&to_json(&self.refusals));
        })
    }
}

fn write_refusal(refusal: &Refusal, out: &mut Writer) {
    out.key("errors").array(|out| refusal.errors.iter().for_each(|it| out.raw(&it.to_json())));
    out.key("result").raw(&refusal.result);
}

/// `{path, pointer, keyword, message, params}`.
impl Answer for CallError {
    fn to_json(&self) -> String {
        object(|out| {
            out.key("path").string(&self.path);
            out.key("pointer").string(&self.pointer);
            out.key("keyword").string(&self.keyword);
            out.key("message").string(&self.message);
            out.key("params").raw(&self.params);
        })
    }
}

/// `{name, arguments}`.
impl Answer for Expressed {
    fn to_json(&self) -> String {
        object(|out| {
            out.key("name").string(&self.name);
            out.key("arguments").raw(&self.arguments);
        })
    }
}

/// `{ok: true}` or `{ok: false, error}`.
impl Answer for Result<(), HeaderMismatch> {
    fn to_json(&self) -> String {
        outcome(self.is_ok(), |out| {
            if let Err(mismatch) = self {
                out.key("error").raw(&to_json(mismatch));
            }
        })
    }
}

fn outcome(is_ok: bool, members: impl FnOnce(&mut Writer)) -> String {
    object(|out| {
        out.key("ok").raw(if is_ok { "true" } else { "false" });
        members(out);
    })
}

fn object(members: impl FnOnce(&mut Writer)) -> String {
    let mut writer = Writer::default();
    writer.object(members);
    writer.finish()
}
