//! The server's tools, as `find_tools` and `describe_tool` tell of them.

use std::sync::Arc;

use super::{Ranker, ToolIndex, ToolWords, scan};
use crate::call::Toolset;

/// The characters that say, among the matches, what a tool is for.
const LONGEST_SUMMARY: usize = 160;
/// What a model needs of a tool in order to call it.
const DESCRIBED: [&str; 5] = ["name", "title", "description", "inputSchema", "annotations"];

pub(super) struct Directory {
    pages: Vec<Arc<Toolset>>,
    /// Each tool's line among the matches.
    lines: Vec<String>,
    index: Box<dyn ToolIndex>,
}

impl Directory {
    pub(super) fn new(pages: Vec<Arc<Toolset>>, ranker: &dyn Ranker) -> Result<Self, String> {
        let tools: Vec<ToolWords> = pages.iter().flat_map(|it| it.listed()).map(words).collect();
        let lines = tools.iter().map(line).collect();
        Ok(Self { index: ranker.index(tools)?, lines, pages })
    }

    /// A page that is read again and has not changed keeps its toolset.
    pub(super) fn is_of(&self, pages: &[Arc<Toolset>]) -> bool {
        self.pages.iter().map(Arc::as_ptr).eq(pages.iter().map(Arc::as_ptr))
    }

    pub(super) fn find(&self, query: &str, limit: usize) -> Result<String, String> {
        let mut text = String::new();
        let positions = self.index.find(query, limit)?;
        let lines = positions.iter().filter_map(|&position| self.lines.get(position));
        lines.take(limit).for_each(|line| text.extend([line, "\n"]));
        if text.pop().is_none() {
            text = format!("None of the {} tools matches. Try other words.", self.lines.len());
        }
        Ok(text)
    }
}

/// The tool `name` as JSON text.
pub(super) fn describe(pages: &[Arc<Toolset>], name: &str) -> Option<String> {
    let tool = pages.iter().find_map(|page| page.listed().nth(page.position(name)?))?;
    scan::edit_members(tool, |key, value| DESCRIBED.contains(&key).then_some(value))
}

fn words(tool: &str) -> ToolWords {
    let text = |object: &str, name| scan::string(scan::member(object, name)?).map(String::from);
    let older_title = || text(scan::member(tool, "annotations")?, "title");
    ToolWords {
        name: text(tool, "name").unwrap_or_default(),
        title: text(tool, "title").or_else(older_title).unwrap_or_default(),
        description: text(tool, "description").unwrap_or_default(),
    }
}

impl ToolWords {
    /// The start of the description's first line.
    pub(super) fn opening(&self) -> &str {
        let line = self.description.trim_start().lines().next().unwrap_or_default();
        let end = line.char_indices().nth(LONGEST_SUMMARY).map_or(line.len(), |(at, _)| at);
        line.get(..end).unwrap_or_default()
    }
}

fn line(tool: &ToolWords) -> String {
    let title = tool.title.lines().next().unwrap_or_default();
    match (title, tool.opening()) {
        ("", "") => tool.name.clone(),
        (words, "") => format!("{}: {words}", tool.name),
        (title, opening) if opening.starts_with(title) => format!("{}: {opening}", tool.name),
        (title, opening) => format!("{}: {title}. {opening}", tool.name),
    }
}
