//! Tools fitted to a target.

mod build;
mod call;
mod result;
mod steps;
mod tool;

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

pub use call::{Call, Expressed};

use crate::call::backend::Backend;
use crate::diagnostic::{Error, ErrorKind, Finding, PendingFinding};
use crate::fit::profile::declaration::{DeclarationOptions, Form};
use crate::fit::tool::headers::HeaderMismatch;
use crate::json::{Map, Text, Writer};
use build::{Claims, Settings};
use tool::Tool;

/// The tools to advertise, and the way back for their calls.
pub struct Toolset {
    settings: Arc<Settings>,
    /// By advertised name.
    tools: Map<Tool>,
    /// The advertised name of each tool that has another in the source.
    renamed: Map<Text>,
    /// The JSON list of the advertised tools.
    listing: String,
    backend: Option<Arc<dyn Backend>>,
    claims: Claims,
    /// Those of the catalog.
    inherited: Vec<Finding>,
    /// What is said of no advertised tool, and how many of those come before it.
    pending: Vec<(usize, Text, PendingFinding)>,
    findings: OnceLock<Vec<Finding>>,
}

impl std::fmt::Debug for Toolset {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = Vec::from_iter(self.tools.keys());
        formatter.debug_struct("Toolset").field("tools", &names).finish_non_exhaustive()
    }
}

impl Toolset {
    /// The MCP tools to advertise, in input order, as a JSON list.
    pub fn tools(&self) -> &str {
        &self.listing
    }

    /// Every change that was made, and every tool that was left out.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| {
            let mut findings = self.inherited.clone();
            let mut others = self.pending.iter().peekable();
            for index in 0..=self.tools.len() {
                while let Some((_, name, finding)) = others.next_if(|(before, ..)| *before <= index)
                {
                    findings.push(finding.about(name));
                }
                findings
                    .extend(self.tools.at(index).into_iter().flat_map(|(_, tool)| tool.findings()));
            }
            findings
        })
    }

    /// The same tools as the vendor's request takes them, as a JSON list. For a target that is no
    /// vendor's API, they are the MCP tools.
    pub fn declarations(&self, options: &DeclarationOptions) -> String {
        let form = self.settings.target.profile.declaration.unwrap_or(Form::Mcp);
        let mut writer = Writer::with_capacity(self.listing.len());
        writer.array(|out| {
            self.tools.iter().for_each(|(name, tool)| {
                tool.declaration(name, &self.listing).write(form, options, out)
            })
        });
        writer.finish()
    }

    /// The server's side of `x-mcp-header`, for a call to the advertised tool `name`. It demands
    /// only the headers whose annotation was advertised.
    pub fn check_headers(
        &self,
        name: &str,
        arguments: &str,
        headers: &[(String, String)],
    ) -> Result<(), HeaderMismatch> {
        let Some(tool) = self.tools.get(name).filter(|tool| !tool.headers.is_empty()) else {
            return Ok(());
        };
        // Arguments that cannot be read hold no value, and `call` will refuse them.
        let sent = self.read_arguments(arguments).map(|parsed| parsed.value).unwrap_or_default();
        let mirrored = LazyCell::new(|| {
            self.call(name, arguments).map(|call| call.headers).unwrap_or_default()
        });
        tool.headers.iter().try_for_each(|header| header.check(&sent, headers, &|| &mirrored))
    }

    pub(crate) fn advertises(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    /// The place in the list of the tool that is advertised as `name`.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.tools.position(name)
    }

    fn by_source_name(&self, name: &str) -> Result<(&Text, &Tool), Error> {
        let found = self.tools.get_key_value(self.renamed.get(name).map_or(name, Text::as_str));
        found.filter(|(_, tool)| tool.source_name == name).ok_or_else(|| {
            let names: Vec<_> = self
                .tools
                .values()
                .map(|tool| crate::json::Json::String(tool.source_name.clone()))
                .collect();
            Error::new(
                ErrorKind::UnknownTool,
                format!(
                    "unknown tool `{name}`; the source's tools are {}",
                    crate::call::listed(&names)
                ),
            )
        })
    }
}
