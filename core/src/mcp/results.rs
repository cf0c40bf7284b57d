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

impl Filter {
    /// Fits `response` if it has the result of a call, and that needs it.
    pub(super) fn take_result(&mut self, id: &Id, response: &Message<'_>) -> Option<Outcome> {
        let (call, result) = (self.calls.take(id)?, response.result?);
        let task = scan::member(result, "task");
        if let Some(key) = task.and_then(|task| key_of_task(scan::member(task, "taskId")?)) {
            self.calls.insert(key, call.clone());
        }
        let (fitted, findings) = call.toolset.fit_result(call.tool, result, call.names_revision)?;
        let message = scan::splice(response.text, vec![(result, fitted.into())]);
        Some(Outcome { findings, ..Delivery::new(Side::Client, message).into() })
    }
}
