//! Tools fitted to a target.

mod as_sent;
mod build;
mod call;
mod result;
mod steps;
mod tool;

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

pub use call::{Call, Expressed};

use crate::call::listed;
use crate::diagnostic::{Error, ErrorKind, Finding};
use crate::fit::profile::declaration::{DeclarationOptions, Form};
use crate::fit::tool::headers::HeaderMismatch;
use crate::json::{Json, Map, Set, Text, Writer};
use build::{Claims, Settings};
use tool::Tool;

/// The tools to advertise, and the way back for their calls.
pub struct Toolset {
    settings: Arc<Settings>,
    /// By advertised name.
    tools: Map<Tool>,
    /// The JSON list of the advertised tools.
    listing: String,
    claims: Claims,
    /// The findings that no advertised tool holds, and how many of those come before each.
    others: Vec<(usize, Finding)>,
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
            let mut findings = Vec::new();
            let mut others = self.others.iter().peekable();
            for index in 0..=self.tools.len() {
                while let Some((_, finding)) = others.next_if(|(before, _)| *before <= index) {
                    findings.push(finding.clone());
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
        let sent =
            self.read_arguments(arguments, false).map(|parsed| parsed.value).unwrap_or_default();
        let mirrored = LazyCell::new(|| {
            self.call(name, arguments).map(|call| call.headers).unwrap_or_default()
        });
        tool.headers.iter().try_for_each(|header| header.check(&sent, headers, &|| &mirrored))
    }

    /// The server that has the advertised tool `name`, if the input named its servers.
    pub fn server_of(&self, name: &str) -> Option<&str> {
        self.tools.get(name)?.server.as_deref()
    }

    pub(crate) fn advertises(&self, name: &str) -> bool {
        self.tools.contains_key(name)
    }

    /// Each tool of [`Self::tools`], as JSON text.
    pub(crate) fn listed(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|(name, tool)| tool.declaration(name, &self.listing).tool)
    }

    /// Each advertised tool's name in the source, in the order of [`Self::tools`].
    pub(crate) fn source_names(&self) -> impl Iterator<Item = &Text> {
        self.tools.values().map(|tool| &tool.source_name)
    }

    /// Whether the model writes some value of the advertised tool `name` in another form.
    pub(crate) fn reencodes(&self, name: &str) -> bool {
        self.tools.get(name).is_some_and(|tool| tool.fitted.plan.changes_values())
    }

    /// The place in the list of the tool that is advertised as `name`.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.tools.position(name)
    }

    /// The tool that the source calls `name`, with its advertised name. Without `server`, only one
    /// server may have it.
    fn by_source_name(&self, server: Option<&str>, name: &str) -> Result<(&Text, &Tool), Error> {
        let is_there = |tool: &Tool| server.is_none() || tool.server.as_deref() == server;
        let is_it = |(_, tool): &(&Text, &Tool)| tool.source_name == name && is_there(tool);
        // A tool keeps its name only if no other server has one of that name.
        if let Some(found) = self.tools.get_key_value(name).filter(is_it) {
            return Ok(found);
        }
        let found: Vec<_> = self.tools.iter().filter(is_it).collect();
        let list = |names: Set<&Text>| {
            listed(&Vec::from_iter(names.into_iter().cloned().map(Json::String)))
        };
        let message = match (&found[..], server) {
            ([only], _) => return Ok(*only),
            ([], Some(server)) if !self.tools.values().any(is_there) => {
                let servers: Set<_> =
                    self.tools.values().filter_map(|it| it.server.as_ref()).collect();
                match servers.is_empty() {
                    true => format!("unknown server `{server}`; the input named no servers"),
                    false => {
                        format!("unknown server `{server}`; those with tools are {}", list(servers))
                    }
                }
            }
            ([], _) => {
                let names = self.tools.values().filter(|it| is_there(it)).map(|it| &it.source_name);
                format!("unknown tool `{name}`; the source's tools are {}", list(names.collect()))
            }
            _ => {
                let servers = list(found.iter().filter_map(|(_, it)| it.server.as_ref()).collect());
                format!("several servers have a tool `{name}`; give one of {servers} as `server`")
            }
        };
        Err(Error::new(ErrorKind::UnknownTool, message))
    }
}
