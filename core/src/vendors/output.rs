//! A schema for a model's answer, fitted as the arguments of a tool are.

use super::node::{Node, object};
use super::tools::Advertised;
use super::vendor::both;
use crate::call::{CallOptions, Refusal, Toolset};
use crate::diagnostic::{Error, ErrorKind, Finding, Grade};
use crate::fit::options::Options;
use crate::fit::profile::Compiled;
use crate::fit::tool::input::wrapping;
use crate::json::{Json, parse};
use crate::schema::detach::wrapped;
use crate::sources::fit_listed;

const NAME: &str = "output";

/// A schema for a structured output that a target accepts, and the way back from the model's answer.
pub struct Output {
    toolset: Toolset,
    pub(super) advertised: Advertised,
    findings: Vec<Finding>,
    is_wrapped: bool,
}

/// An accepted answer, in the source's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputValue {
    /// JSON text that the source schema accepts.
    pub value: String,
    /// Each slip that was mended.
    pub repairs: Vec<Finding>,
}

/// Fits `schema`, the JSON text of a schema with any root, to a target's rules for structured output.
///
/// ```
/// let mut options = toolshape::Options::default();
/// options.target = "openai-strict".into();
/// let output = toolshape::fit_output(r#"{"type": "array", "items": {"type": "integer"}}"#, &options)?;
/// assert_eq!(output.parse(r#"{"value": [1, 2]}"#)?.value, "[1, 2]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fit_output(schema: &str, options: &Options) -> Result<Output, Error> {
    options.limits.admit(schema.len())?;
    let schema = parse(schema, options.limits.depth)?.value;
    if !matches!(schema, Json::Object(_) | Json::Bool(_)) {
        return Err(Error::input("the output schema is not a schema; give a JSON object"));
    }
    let wrapper = wrapped(&schema)?;
    let (is_wrapped, schema) = (wrapper.is_some(), wrapper.unwrap_or(schema));
    let mut output = Output::new(&schema, is_wrapped, options)?;
    // A tool that is over a budget for strict schemas does without, but an output cannot. So more
    // and more of it becomes JSON text.
    let must_be_strict = Compiled::for_target(&options.target)?.profile.strict == Some(true);
    for most in [64, 32, 24, 16, 8, 4] {
        if output.advertised.is_strict || !must_be_strict {
            break;
        }
        let rule = format!(r#"{{"version":1,"rules":[{{"rule":{{"max-properties":{most}}}}}]}}"#);
        let mut narrow = options.clone();
        narrow.target = both(&options.target, &rule.as_str().into())?;
        output = Output::new(&schema, is_wrapped, &narrow)?;
    }
    Ok(output)
}

impl std::fmt::Debug for Output {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Output").field(&self.schema()).finish()
    }
}

impl Output {
    fn new(root: &Json, is_wrapped: bool, options: &Options) -> Result<Self, Error> {
        let toolset = fit_listed(&format!(r#"{{"name":"{NAME}","inputSchema":{root}}}"#), options)?;
        let mut findings = Vec::from_iter(is_wrapped.then(|| wrapping("").about("")));
        let prefix = if is_wrapped { "/inputSchema/properties/value" } else { "/inputSchema" };
        findings.extend(toolset.findings().iter().map(|finding| relative(finding, prefix)));
        let Some(advertised) = Advertised::all(&toolset, options)?.pop() else {
            let reason = findings.iter().find(|finding| finding.grade == Grade::Error);
            let reason = reason.map(|it| format!("at `{}`: {}", it.pointer, it.message));
            let message =
                format!("the output schema cannot be used, {}", reason.unwrap_or_default());
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        Ok(Self { toolset, advertised, findings, is_wrapped })
    }

    /// The schema to send, as JSON text. Its root is an object.
    pub fn schema(&self) -> &str {
        &self.advertised.schema
    }

    /// Every change that was made. A pointer leads into the source schema.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Restores, validates and repairs the model's answer, as [`Toolset::call`] does a call.
    pub fn parse(&self, text: &str) -> Result<OutputValue, Refusal> {
        self.parse_with(text, &CallOptions::default())
    }

    /// As [`Self::parse`], with options for this answer.
    pub fn parse_with(&self, text: &str, options: &CallOptions) -> Result<OutputValue, Refusal> {
        // No text, or null, may be meant as a call without arguments, but it is no answer.
        let unrepaired = CallOptions { repair: Some(false), ..*options };
        let options = if text.contains('{') { options } else { &unrepaired };
        let text = if text.trim().is_empty() { "null" } else { text };
        let call = self.toolset.call_with(&self.advertised.name, text, options)?;
        let value = match self.is_wrapped {
            true => Node::read(&call.arguments)["value"].text,
            false => &call.arguments,
        };
        let prefix = if self.is_wrapped { "/value" } else { "" };
        Ok(OutputValue {
            value: if value.is_empty() { "null" } else { value }.to_owned(),
            repairs: call.repairs.iter().map(|repair| relative(repair, prefix)).collect(),
        })
    }

    /// How the model would write `value`, if it is one that the source accepts.
    pub(super) fn express(&self, value: &str) -> Option<String> {
        Node::read(value).exists().then_some(())?;
        let arguments = if self.is_wrapped { object(&[("value", value)]) } else { value.into() };
        let written = self.toolset.express(NAME, &arguments).ok()?.arguments;
        self.parse(&written).is_ok().then_some(written)
    }

    pub(super) fn needs_restoring(&self) -> bool {
        self.is_wrapped || self.toolset.reencodes(&self.advertised.name)
    }
}

/// `finding` without the tool that the output was put in.
fn relative(finding: &Finding, prefix: &str) -> Finding {
    let pointer = &finding.pointer;
    let inside = pointer.strip_prefix(prefix).or_else(|| pointer.strip_prefix("/inputSchema"));
    Finding { tool: String::new(), pointer: inside.unwrap_or_default().into(), ..finding.clone() }
}
