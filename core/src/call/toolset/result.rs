//! The way back for a tool's results.

use super::Toolset;
use super::tool::Tool;
use crate::call::Reply;
use crate::call::result::{self, Fitting};
use crate::diagnostic::{Error, Finding};
use crate::json::parse;

impl Toolset {
    /// The JSON text of the `CallToolResult` for what the server or backend of the source tool `name`
    /// answered. Clients accept it for the advertised tool, and it has all the data. A result that
    /// needs nothing keeps its bytes.
    pub fn result(&self, name: &str, reply: Reply<'_>) -> Result<String, Error> {
        self.result_on(None, name, reply)
    }

    /// As [`Self::result`], for a name that several servers may have.
    pub fn result_on(
        &self,
        server: Option<&str>,
        name: &str,
        reply: Reply<'_>,
    ) -> Result<String, Error> {
        let (_, tool) = self.by_source_name(server, name)?;
        let fitting = self.fitting(tool, false);
        if let Some(backend) = &tool.backend
            && let Some(made) = backend.result(&tool.source_name, reply)
        {
            let fitted = || fitting.fit(&made, &mut Vec::new());
            let fitted = (!backend.keeps_output_schemas()).then(fitted).flatten();
            return Ok(fitted.unwrap_or(made).to_string());
        }
        let Reply::Json(text) = reply else {
            return Err(Error::input(format!(
                "the tool `{name}` has no protobuf backend, so give its reply as JSON"
            )));
        };
        fitting.limits.admit(text.len())?;
        let sent = parse(text, fitting.limits.depth)?.value;
        let made = result::from_reply(sent.clone());
        Ok(match fitting.fit(&made, &mut Vec::new()) {
            None if made.is_copy_of(&sent) => text.trim_start_matches('\u{feff}').to_owned(),
            fitted => fitted.unwrap_or(made).to_string(),
        })
    }

    /// What to send in place of a server's result for the tool at `position`, if it needs fitting.
    /// One that is past a limit passes as it is, since the client may well accept it.
    pub(crate) fn fit_result(
        &self,
        position: usize,
        text: &str,
        names_revision: bool,
    ) -> Option<(String, Vec<Finding>)> {
        let (_, tool) = self.tools.at(position)?;
        let fitting = self.fitting(tool, names_revision);
        fitting.limits.admit(text.len()).ok()?;
        let mut findings = Vec::new();
        let fitted = fitting.fit(&parse(text, fitting.limits.depth).ok()?.value, &mut findings)?;
        Some((fitted.to_string(), findings.iter().map(|it| it.about(&tool.source_name)).collect()))
    }

    pub(crate) fn has_output_schema(&self, position: usize) -> bool {
        self.tools.at(position).is_some_and(|(_, tool)| tool.output.is_some())
    }

    fn fitting<'a>(&'a self, tool: &'a Tool, names_revision: bool) -> Fitting<'a> {
        let limits = &self.settings.options.limits;
        Fitting { output: tool.output.as_deref(), limits, names_revision }
    }
}
