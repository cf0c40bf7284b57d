//! How the model wrote its calls, to write them the same way when they come back in the history.

use std::sync::Arc;

use super::cache::Cache;
use super::tools::{Tool, Tools};

pub(super) struct Spellings(Cache<(u64, Arc<str>)>);

/// A call as the client has it.
pub(super) struct SourceCall<'a> {
    pub(super) tenant: &'a str,
    pub(super) id: &'a str,
    pub(super) name: &'a str,
    pub(super) arguments: &'a str,
}

impl SourceCall<'_> {
    fn key(&self) -> String {
        [self.tenant, self.id, self.name, self.arguments].join("\0")
    }
}

impl Spellings {
    pub(super) fn new() -> Self {
        Self(Cache::new(2 << 20))
    }

    /// The arguments for the model, unless they are the client's. `tool` is absent if the request no
    /// longer declares it. One that has changed gets its present spelling, so the model sees only one.
    pub(super) fn find(
        &mut self,
        call: &SourceCall<'_>,
        tool: Option<&Tool>,
        tools: &Tools,
    ) -> Option<Arc<str>> {
        self.find_or(call, tool, &|tool| tools.express(tool, call.arguments))
    }

    /// Of two equal calls without ids the first counts, so that the history never changes.
    pub(super) fn remember(&mut self, call: &SourceCall<'_>, tool: &Tool, written: &str) {
        self.find_or(call, Some(tool), &|_| Some(written.to_owned()));
    }

    fn find_or(
        &mut self,
        call: &SourceCall<'_>,
        tool: Option<&Tool>,
        write: &dyn Fn(&Tool) -> Option<String>,
    ) -> Option<Arc<str>> {
        if tool.is_some_and(|tool| !tool.needs_restoring) {
            return None;
        }
        let key = call.key();
        if let Some((identity, written)) = self.0.get(&key)
            && tool.is_none_or(|tool| tool.identity == identity)
        {
            return Some(written);
        }
        let (tool, written) = (tool?, Arc::<str>::from(write(tool?)?));
        self.0.insert(key, (tool.identity, Arc::clone(&written)), written.len());
        Some(written)
    }
}
