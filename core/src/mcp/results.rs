//! The calls that are at the server, and their results.

use std::sync::Arc;

use foldhash::HashMap;

use super::outcome::{Delivery, Outcome, Side};
use super::rpc::{Id, Message};
use super::{Filter, scan};
use crate::call::Toolset;
use crate::json::Json;

/// With so many calls unanswered, the older half is forgotten, and their results pass as they are.
const MAX_OPEN: u64 = 32_768;

#[derive(Clone)]
pub(super) struct OpenCall {
    pub(super) toolset: Arc<Toolset>,
    /// Its place in the toolset.
    pub(super) tool: usize,
    pub(super) names_revision: bool,
}

/// By the id of the request that the result will answer, or by the task that the call became.
#[derive(Default)]
pub(super) struct OpenCalls {
    /// Each with how many came before it.
    calls: HashMap<Id, (u64, OpenCall)>,
    count: u64,
}

impl OpenCalls {
    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub(super) fn insert(&mut self, id: Id, call: OpenCall) {
        if self.calls.len() as u64 >= MAX_OPEN {
            self.calls.retain(|_, (before, _)| *before + MAX_OPEN / 2 >= self.count);
        }
        self.calls.insert(id, (self.count, call));
        self.count += 1;
    }

    pub(super) fn take(&mut self, id: &Id) -> Option<OpenCall> {
        self.calls.remove(id).map(|(_, call)| call)
    }

    /// Notes the `tasks/result` request `id`. The task is kept, since it may be asked for again.
    pub(super) fn expect_result_of_task(&mut self, id: &str, task_id: Option<&str>) {
        if let Some((_, call)) = task_id.and_then(key_of_task).and_then(|it| self.calls.get(&it)) {
            self.insert(Id::of(id), call.clone());
        }
    }
}

/// A list, which no request has for its id.
fn key_of_task(task_id: &str) -> Option<Id> {
    Some(Id::Other(Json::array([Json::string(&*scan::string(task_id)?)])))
}

/// Whether `result` is one block of text, as the SDKs write it. Most results are. Telling so takes no
/// tree and no copy of the text.
fn is_only_text(result: &str, names_revision: bool) -> bool {
    let text = || {
        let rest = result.strip_prefix(r#"{"content":[{"type":"text","text":"#)?;
        let rest =
            rest.strip_suffix(if names_revision { r#","resultType":"complete"}"# } else { "}" })?;
        rest.strip_suffix(r#","isError":false"#).unwrap_or(rest).strip_suffix("}]")
    };
    text().is_some_and(scan::is_one_string)
}

impl Filter {
    /// Fits `response` if it has the result of a call, and that needs it.
    pub(super) fn take_result(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        let (call, result) = (self.calls.take(id)?, response.result?);
        if is_only_text(result, call.names_revision) && !call.toolset.has_output_schema(call.tool) {
            return None;
        }
        let task = scan::member(result, "task");
        if let Some(key) = task.and_then(|task| key_of_task(scan::member(task, "taskId")?)) {
            self.calls.insert(key, call.clone());
        }
        let (fitted, findings) = call.toolset.fit_result(call.tool, result, call.names_revision)?;
        let message = scan::splice(response.text, vec![(result, fitted.into())]);
        Some(Outcome { findings, ..Delivery::new(Side::Client, message).into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::options::Options;
    use crate::sources::fit_listed;

    #[test]
    fn only_a_result_that_needs_no_fitting_counts_as_only_text() {
        let tool = r#"{"name":"a","inputSchema":{"type":"object"}}"#;
        let toolset = fit_listed(tool, &Options::default()).unwrap();
        let texts = [r#""a\"}]""#, r#""""#, "1", r#""a","text":"b""#, r#""a"},{"type":"b""#];
        let others = [
            "",
            r#","isError":false"#,
            r#","isError":"false""#,
            r#","resultType":"complete""#,
            r#","isError":false,"resultType":"complete""#,
            r#","structuredContent":[{"a":"b"}]"#,
        ];
        let mut passed = 0;
        for (text, other) in texts.iter().flat_map(|it| others.map(|other| (it, other))) {
            let result = format!(r#"{{"content":[{{"type":"text","text":{text}}}]{other}}}"#);
            for names_revision in [false, true].into_iter().filter(|&it| is_only_text(&result, it))
            {
                assert!(toolset.fit_result(0, &result, names_revision).is_none(), "{result}");
                passed += 1;
            }
        }
        assert_eq!(passed, 8);
    }
}
