//! The call path: restore, validate, repair, defaults, request.

use std::borrow::Cow;

use super::Toolset;
use super::steps::PendingCall;
use super::tool::Tool;
use crate::call::{CallOptions, Refusal, Request};
use crate::diagnostic::{Error, ErrorKind, Finding};
use crate::json::{Parsed, parse_arguments};
use crate::schema::Tree;
use crate::validate::{Kind, PatternDialect, Validation, Violation};

/// An accepted call, in the source's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The tool's name in the source. It is borrowed if it was advertised under that name.
    pub name: Cow<'a, str>,
    /// The server that has the tool, if the input named its servers.
    pub server: Option<String>,
    /// JSON text that the source schema accepts. It is borrowed if the model's text needed no change.
    pub arguments: Cow<'a, str>,
    /// The `Mcp-Param-*` headers, safe to send as they are.
    pub headers: Vec<(String, String)>,
    /// Each slip that was mended.
    pub repairs: Vec<Finding>,
    /// What to send, for a tool made from GraphQL, OpenAPI or protobuf.
    pub request: Option<Request>,
}

/// A call as the model would write it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expressed {
    /// The advertised name.
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

impl Toolset {
    /// Turns the model's call of the advertised tool `name` into what the source expects.
    /// `arguments` is JSON text.
    pub fn call<'a>(&self, name: &'a str, arguments: &'a str) -> Result<Call<'a>, Refusal> {
        self.call_with(name, arguments, &CallOptions::default())
    }

    /// As [`Self::call`], with options for this call.
    #[inline]
    pub fn call_with<'a>(
        &self,
        name: &'a str,
        arguments: &'a str,
        options: &CallOptions,
    ) -> Result<Call<'a>, Refusal> {
        let tool = self.tools.get(name).ok_or_else(|| self.unknown_tool())?;
        // Vendors stream no text at all for a call without arguments.
        let text = if arguments.trim().is_empty() { "{}" } else { arguments };

        let sent = self.read_call(tool, text, options)?;
        match self.accept_as_sent(tool, (name, text), &sent, options)? {
            Some(call) => Ok(call),
            None => self.take_each_step(tool, (name, text), sent, options),
        }
    }

    #[inline(never)]
    fn take_each_step<'a>(
        &self,
        tool: &Tool,
        (name, text): (&'a str, &'a str),
        sent: Parsed,
        options: &CallOptions,
    ) -> Result<Call<'a>, Refusal> {
        let mut call = PendingCall::restore(self, tool, name, sent, options)?;
        call.repair_keys()?;
        let mut is_valid = call.validate()?;
        while !is_valid && call.repair() {
            // JSON text that was read may have misspelt keys, and more slips under those.
            let has_renamed = call.repair_keys()?;
            is_valid = call.validate()?;
            if !has_renamed {
                break;
            }
        }
        call.refuse_unless(is_valid)?;
        call.respell_integers()?;
        call.fill_defaults()?;
        let request = call.request()?;
        Ok(call.accept(name, text, request))
    }

    /// The inverse of [`Self::call`], for the source tool `name`. It does not validate.
    pub fn express(&self, name: &str, arguments: &str) -> Result<Expressed, Error> {
        self.express_on(None, name, arguments)
    }

    /// As [`Self::express`], for a name that several servers may have.
    pub fn express_on(
        &self,
        server: Option<&str>,
        name: &str,
        arguments: &str,
    ) -> Result<Expressed, Error> {
        let (advertised, tool) = self.by_source_name(server, name)?;
        let Parsed { value, ambiguity, .. } = self.read_arguments(arguments, false)?;
        if ambiguity.is_some() {
            let message = "the arguments have a key twice, or half of a surrogate pair; remove it";
            return Err(Error::new(ErrorKind::InvalidJson, message));
        }
        if value.as_object().is_none() {
            return Err(Error::input("the arguments must be an object"));
        }
        let validation = self.validation(tool, PatternDialect::Ecma);
        let accepts = |id, value: &_| validation.accepts(id, value);
        let wire = tool.fitted.plan.express(&tool.tree, &value, &accepts);
        if validation.is_exhausted() {
            let message = "the arguments take more work than one call may have; make them smaller";
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        Ok(Expressed { name: advertised.to_string(), arguments: wire.to_string() })
    }

    #[inline]
    pub(super) fn validation<'a>(
        &'a self,
        tool: &'a Tool,
        dialect: PatternDialect,
    ) -> Validation<'a> {
        Validation::new(&tool.tree, &tool.validators, &self.settings.compiler, dialect)
    }

    #[inline]
    fn read_call(&self, tool: &Tool, text: &str, options: &CallOptions) -> Result<Parsed, Refusal> {
        let refuse = |path: &[_], kind| Refusal::new(&tool.tree, vec![Violation::new(path, kind)]);
        let may_mend = options.repair.unwrap_or(self.settings.options.repair);
        let sent = self.read_arguments(text, may_mend);
        let sent = sent.map_err(|error| refuse(&[], Kind::Unreadable(Box::new(error))))?;
        match &sent.ambiguity {
            Some((ambiguity, path)) => Err(refuse(path, Kind::Ambiguous(*ambiguity))),
            None => Ok(sent),
        }
    }

    #[inline]
    pub(super) fn read_arguments(&self, text: &str, may_mend: bool) -> Result<Parsed, Error> {
        let limits = &self.settings.options.limits;
        if text.len() > limits.argument_bytes {
            let cause = format!("the arguments have more than {} bytes", limits.argument_bytes);
            return Err(Error::over_limit(cause, "argumentBytes"));
        }
        parse_arguments(text, limits.depth, may_mend)
    }

    fn unknown_tool(&self) -> Refusal {
        let kind = Kind::UnknownTool(self.tools.keys().cloned().collect());
        Refusal::new(&Tree::default(), vec![Violation::new(&[], kind)])
    }
}
