//! A server's tools, fitted page by page.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Arrival, scan};
use crate::call::Toolset;
use crate::diagnostic::{Code, Error, ErrorKind, Finding, Grade};
use crate::fit::options::Options;
use crate::json;
use crate::sources::fit_listed;

/// A server listed a tool whose JSON cannot be read. It may have a number that no double holds. The
/// message filter leaves it out, and lists the others.
const TOOL_UNREADABLE: Code = Code::new("tool-unreadable", Grade::Error);

/// A server that pages for ever is cut off here.
const MAX_PAGES: usize = 1000;

/// The parts of a `tools/list` result. Those that are JSON text are slices of the message.
pub(super) struct ListResult<'a> {
    pub(super) text: &'a str,
    pub(super) tools: &'a str,
    pub(super) cache_scope: Option<&'a str>,
    pub(super) next_cursor: Option<String>,
    ttl_ms: Option<u64>,
}

impl<'a> ListResult<'a> {
    pub(super) fn read(result: Option<&'a str>) -> Result<Self, Error> {
        let text = result.unwrap_or_default();
        match scan::pick(text, ["tools", "cacheScope", "nextCursor", "ttlMs"]) {
            Ok([Some(tools), cache_scope, cursor, ttl]) if tools.starts_with('[') => Ok(Self {
                text,
                tools,
                cache_scope,
                next_cursor: cursor.and_then(scan::string).map(Into::into),
                // What is negative or no number counts as 0.
                ttl_ms: ttl.filter(|&it| it != "null").map(|it| it.parse().unwrap_or(0.0) as u64),
            }),
            _ => Err(Error::input("the result must be an object with one array named `tools`")),
        }
    }

    /// This result without its tools and its cursor.
    pub(super) fn as_empty_last_page(&self) -> String {
        scan::edit_members(self.text, |key, value| match key {
            "tools" => Some("[]"),
            "nextCursor" => None,
            _ => Some(value),
        })
        .unwrap_or_default()
    }
}

/// When a page was asked for. It shows the server's tools as they were then, or later.
#[derive(Clone, Copy)]
pub(super) struct Asked {
    /// How many times the list was known to have changed.
    pub(super) generation: u64,
    pub(super) at_ms: Option<u64>,
}

/// The pages of one list, from the first on. A tool's name depends on the pages before its own.
#[derive(Clone, Default)]
pub(super) struct Pages {
    pages: Vec<Page>,
}

#[derive(Clone)]
pub(super) struct Page {
    source: Arc<str>,
    pub(super) toolset: Arc<Toolset>,
    next_cursor: Option<String>,
    generation: u64,
    /// The times at which it is fresh, if it has a `ttlMs`.
    lifetime: Option<Range<u64>>,
    asked_at_ms: Option<u64>,
}

impl Page {
    /// Without a clock, a page that expires at all must be taken to have expired.
    pub(super) fn is_fresh(&self, Arrival { now_ms, max_list_age_ms, .. }: Arrival<'_>) -> bool {
        let age = now_ms.zip(self.asked_at_ms).and_then(|(now, asked)| now.checked_sub(asked));
        self.lifetime.as_ref().is_none_or(|it| now_ms.is_some_and(|now| it.contains(&now)))
            && max_list_age_ms.is_none_or(|most| age.is_some_and(|age| age < most))
    }
}

impl Pages {
    /// The page that advertises `name`, unless the list has changed since it was read.
    pub(super) fn find(&self, name: &str, generation: u64) -> Option<&Page> {
        self.current(generation).find(|page| page.toolset.advertises(name))
    }

    /// Every page's tools, if the pages are fresh and lead to a last one.
    pub(super) fn whole(&self, generation: u64, arrival: Arrival<'_>) -> Option<Vec<Arc<Toolset>>> {
        let mut fresh = self.current(generation).take_while(|page| page.is_fresh(arrival));
        let last = fresh.position(|page| page.next_cursor.is_none())?;
        Some(self.toolsets().take(last + 1).collect())
    }

    pub(super) fn toolsets(&self) -> impl Iterator<Item = Arc<Toolset>> {
        self.pages.iter().map(|page| Arc::clone(&page.toolset))
    }

    /// Whether the page before `place` leads on with an empty cursor.
    pub(super) fn has_empty_cursor_for(&self, place: usize) -> bool {
        let previous = place.checked_sub(1).and_then(|previous| self.pages.get(previous));
        previous.is_some_and(|page| page.next_cursor.as_deref() == Some(""))
    }

    /// Whether `result` only repeats tools from before `place`, or has none and no new cursor.
    pub(super) fn adds_nothing(&self, place: usize, result: &ListResult<'_>) -> bool {
        let earlier = self.pages.iter().take(place).flat_map(|page| tool_names(&page.source));
        let names: BTreeSet<_> = tool_names(result.tools).collect();
        if names.is_empty() {
            return result.next_cursor.as_deref().is_none_or(str::is_empty);
        }
        names.is_subset(&earlier.collect())
    }

    /// The place of the page that `cursor` asks for.
    pub(super) fn place_of_cursor(&self, cursor: &str, generation: u64) -> Option<usize> {
        let leads_on = |page: &Page| page.next_cursor.as_deref() == Some(cursor);
        self.current(generation).position(leads_on).map(|place| place + 1)
    }

    /// The place of the page that holds exactly these tools, for cursors that differ each time.
    pub(super) fn place_of_tools(&self, tools: &str) -> Option<usize> {
        self.pages.iter().position(|page| *page.source == *tools)
    }

    /// Stores `result` as the page at `place`. A page that has not changed keeps its compiled
    /// validators and the pages after it, and adds no findings.
    pub(super) fn store(
        &mut self,
        place: usize,
        result: &ListResult<'_>,
        Asked { generation, at_ms }: Asked,
        options: &Options,
        findings: &mut Vec<Finding>,
    ) -> Result<Arc<Toolset>, Error> {
        let next_cursor = result.next_cursor.clone();
        let lifetime = result.ttl_ms.map(|ttl| at_ms.map_or(0..0, |at| at..at.saturating_add(ttl)));
        if let Some(page) = self.pages.get_mut(place).filter(|page| *page.source == *result.tools) {
            page.next_cursor = next_cursor;
            (page.lifetime, page.asked_at_ms) = (lifetime, at_ms);
            page.generation = page.generation.max(generation);
            return Ok(Arc::clone(&page.toolset));
        }
        self.pages.truncate(place);
        if place >= MAX_PAGES {
            return Err(Error::input(format!("the list has more than {MAX_PAGES} pages")));
        }
        let earlier_bytes: usize = self.sources().map(|source| source.len()).sum();
        options.limits.admit(earlier_bytes + result.tools.len())?;
        // As a server's result, the list is held to MCP's form.
        let as_result = |tools: &str| format!(r#"{{"result":{tools}}}"#);
        let fit_page = |tools: &str| match self.pages.last() {
            Some(previous) => previous.toolset.next_page(&as_result(tools)),
            None => fit_listed(&as_result(tools), options),
        };
        let toolset = Arc::new(match fit_page(result.tools) {
            Err(error) if error.kind() == ErrorKind::InvalidJson => {
                fit_page(&readable_tools(result.tools, options, findings))?
            }
            fitted => fitted?,
        });
        findings.extend_from_slice(toolset.findings());
        let source = result.tools.into();
        let page = Page {
            source,
            toolset: Arc::clone(&toolset),
            next_cursor,
            generation,
            lifetime,
            asked_at_ms: at_ms,
        };
        self.pages.push(page);
        Ok(toolset)
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Arc<str>> {
        self.pages.iter().map(|page| &page.source)
    }

    /// Forgets the pages from `place` on.
    pub(super) fn truncate(&mut self, place: usize) {
        self.pages.truncate(place);
    }

    fn current(&self, generation: u64) -> impl Iterator<Item = &Page> {
        self.pages.iter().take_while(move |page| page.generation >= generation)
    }
}

/// The names as they are written.
fn tool_names(tools: &str) -> impl Iterator<Item = &str> {
    scan::items(tools).into_iter().flatten().filter_map(|tool| scan::member(tool, "name"))
}

fn readable_tools(tools: &str, options: &Options, findings: &mut Vec<Finding>) -> String {
    let mut tools = scan::items(tools).unwrap_or_default();
    tools.retain(|tool| {
        let Err(error) = json::parse_leniently(tool, options.limits.depth) else { return true };
        let name = scan::member(tool, "name").and_then(scan::string).unwrap_or_default();
        findings.push(TOOL_UNREADABLE.at("", format!("left out: {error}")).about(&name));
        false
    });
    format!("[{}]", tools.join(","))
}
