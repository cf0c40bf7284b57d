//! A server's tools, fitted page by page.

use std::sync::Arc;

use super::scan;
use crate::call::Toolset;
use crate::diagnostic::{Code, Error, ErrorKind, Finding, Grade};
use crate::fit::options::Options;
use crate::json;
use crate::sources::fit;

/// A tool in a server's `tools/list` result is JSON that cannot be read, such as a number that no
/// double holds. The message filter leaves it out, and lists the others.
const TOOL_UNREADABLE: Code = Code::new("tool-unreadable", Grade::Error);

/// A server that pages for ever is cut off here.
const MAX_PAGES: usize = 1000;

/// The parts of a `tools/list` result. `tools` and `cache_scope` are slices of the message.
pub(super) struct ListResult<'a> {
    pub(super) tools: &'a str,
    pub(super) cache_scope: Option<&'a str>,
    pub(super) next_cursor: Option<String>,
}

impl<'a> ListResult<'a> {
    pub(super) fn read(result: Option<&'a str>) -> Result<Self, Error> {
        match scan::pick(result.unwrap_or_default(), ["tools", "cacheScope", "nextCursor"]) {
            Ok([Some(tools), cache_scope, cursor]) if tools.starts_with('[') => {
                Ok(Self { tools, cache_scope, next_cursor: cursor.and_then(read_cursor) })
            }
            _ => Err(Error::input("the result must be an object with one array named `tools`")),
        }
    }
}

/// Some servers end a list with an empty cursor, and clients take that as none.
pub(super) fn read_cursor(value: &str) -> Option<String> {
    scan::string(value).filter(|cursor| !cursor.is_empty()).map(Into::into)
}

/// The pages of one list, from the first on. A tool's name depends on the pages before its own.
#[derive(Clone, Default)]
pub(super) struct Listing {
    pages: Vec<Page>,
}

#[derive(Clone)]
struct Page {
    source: Arc<str>,
    toolset: Arc<Toolset>,
    next_cursor: Option<String>,
    /// How many changes the server had announced when this page was asked for.
    generation: u64,
}

impl Listing {
    /// The page that advertises `name`, unless the list has changed since it was read.
    pub(super) fn find(&self, name: &str, generation: u64) -> Option<Arc<Toolset>> {
        let page = self.current(generation).find(|page| page.toolset.advertises(name))?;
        Some(Arc::clone(&page.toolset))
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
        generation: u64,
        options: &Options,
        findings: &mut Vec<Finding>,
    ) -> Result<Arc<Toolset>, Error> {
        let next_cursor = result.next_cursor.clone();
        if let Some(page) = self.pages.get_mut(place).filter(|page| *page.source == *result.tools) {
            page.next_cursor = next_cursor;
            page.generation = page.generation.max(generation);
            return Ok(Arc::clone(&page.toolset));
        }
        self.pages.truncate(place);
        if place >= MAX_PAGES {
            return Err(Error::input(format!("the list has more than {MAX_PAGES} pages")));
        }
        let earlier_bytes: usize = self.pages.iter().map(|page| page.source.len()).sum();
        options.limits.admit(earlier_bytes + result.tools.len())?;
        let fit_page = |tools: &str| match self.pages.last() {
            Some(previous) => previous.toolset.next_page(tools),
            None => fit(tools, options),
        };
        let toolset = Arc::new(match fit_page(result.tools) {
            Err(error) if error.kind() == ErrorKind::InvalidJson => {
                fit_page(&readable_tools(result.tools, options, findings))?
            }
            fitted => fitted?,
        });
        findings.extend_from_slice(toolset.findings());
        let source = result.tools.into();
        self.pages.push(Page { source, toolset: Arc::clone(&toolset), next_cursor, generation });
        Ok(toolset)
    }

    /// Forgets the pages from `place` on.
    pub(super) fn truncate(&mut self, place: usize) {
        self.pages.truncate(place);
    }

    fn current(&self, generation: u64) -> impl Iterator<Item = &Page> {
        self.pages.iter().take_while(move |page| page.generation >= generation)
    }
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
