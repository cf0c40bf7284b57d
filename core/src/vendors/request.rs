//! A request on its way to the vendor. A format points at its parts, and this rewrites them.

use std::borrow::Cow;
use std::sync::Arc;

use super::node::{ABSENT, Node};
use super::output::{Output, fit_output};
use super::spellings::SourceCall;
use super::tools::Tools;
use super::vendor::{Mode, Vendor};
use super::{Shared, WireFormat};
use crate::diagnostic::{Error, Finding};
use crate::mcp::scan::{quote, splice};

/// What a request offered the model, by which its reply is judged.
pub(super) struct Offer {
    pub(super) tools: Arc<Tools>,
    pub(super) output: Option<Arc<Output>>,
    /// The model may know tools, of any name, from elsewhere than the request's list.
    pub(super) has_other_tools: bool,
}

pub(super) struct Sent {
    pub(super) body: String,
    pub(super) offer: Offer,
    /// Those of whatever had not been fitted before.
    pub(super) findings: Vec<Finding>,
}

pub(super) struct Outgoing<'s, 'a> {
    shared: &'s Shared,
    vendor: Vendor,
    offer: Offer,
    findings: Vec<Finding>,
    edits: Vec<(&'a str, Cow<'static, str>)>,
    /// The request's own list of tools.
    list: &'a str,
}

impl<'s, 'a> Outgoing<'s, 'a> {
    pub(super) fn new(
        shared: &'s Shared,
        format: WireFormat,
        vendor: Vendor,
        request: &Node<'a>,
    ) -> Result<Self, Error> {
        let (list, mut findings) = (request["tools"].text, Vec::new());
        let key = [format.name(), vendor.usual, list].join("\0");
        let known = shared.memory().lists.get(&key);
        let tools = match known {
            Some(tools) => tools,
            None => {
                let tools = Arc::new(Tools::fit(list, shared, format, vendor, &mut findings)?);
                shared.memory().lists.insert(key, Arc::clone(&tools), tools.text.len());
                tools
            }
        };
        let offer = Offer { has_other_tools: false, tools, output: None };
        Ok(Self { shared, vendor, offer, findings, edits: Vec::new(), list })
    }

    /// `None` if there is nothing to change, and nothing to look for in the reply.
    pub(super) fn finish(self, body: &'a str) -> Option<Sent> {
        let Self { offer, findings, edits, list, .. } = self;
        let mut edits: Vec<(&str, Cow<'_, str>)> = edits;
        if !offer.tools.is_empty() {
            edits.push((list, offer.tools.text.as_str().into()));
        }
        let body = (!edits.is_empty()).then(|| splice(body, edits))?;
        Some(Sent { body, offer, findings })
    }

    pub(super) fn replace(&mut self, node: &Node<'a>, text: String) {
        self.edits.push((node.text, text.into()));
    }

    /// Says that the model may know tools from elsewhere than the request's list.
    pub(super) fn allow_other_tools(&mut self) {
        self.offer.has_other_tools = true;
    }

    /// A place that names a tool.
    pub(super) fn name(&mut self, namespace: &Node<'a>, name: &Node<'a>) {
        if self.offer.tools.is_alias(&namespace.string(), &name.string()) {
            self.name(&ABSENT, namespace);
            self.name(&ABSENT, name);
        } else if name.exists()
            && let Some(advertised) = self.offer.tools.rename(&namespace.string(), &name.string())
        {
            self.replace(name, quote(&advertised));
        }
    }

    /// An earlier call.
    pub(super) fn call(
        &mut self,
        id: &Node<'_>,
        namespace: &Node<'a>,
        name: &Node<'a>,
        arguments: &Node<'a>,
    ) {
        self.name(namespace, name);
        let (tools, name) = (&self.offer.tools, name.string());
        let namespace = Some(namespace.string()).filter(|it| !tools.is_alias(it, &name));
        let tool = tools.by_source_name(&namespace.unwrap_or_default(), &name);
        if !arguments.exists() || tool.is_some_and(|tool| !tool.needs_restoring) {
            return;
        }
        let call = SourceCall {
            tenant: &self.shared.tenant,
            id: &id.string(),
            name: &name,
            arguments: &arguments.document(),
        };
        let written = self.shared.memory().spellings.find(&call, tool, tools);
        if let Some(written) = written {
            self.replace(arguments, arguments.like(&written));
        }
    }

    /// Fits the schema of a structured output. It comes before any [`Self::answer`].
    pub(super) fn output(&mut self, schema: &str, mode: Mode) -> Result<Arc<Output>, Error> {
        let key = format!("{}\0{}\0{schema}", self.vendor.usual, mode as u8);
        let known = self.shared.memory().outputs.get(&key);
        let output = match known {
            Some(output) => output,
            None => {
                let options = self.vendor.output_options(self.shared, mode)?;
                let output = Arc::new(fit_output(schema, &options)?);
                self.findings.extend_from_slice(output.findings());
                self.shared.memory().outputs.insert(
                    key,
                    Arc::clone(&output),
                    output.schema().len(),
                );
                output
            }
        };
        self.offer.output = Some(Arc::clone(&output));
        Ok(output)
    }

    /// Fits the `schema` of `holder`, which has a `strict` beside it.
    pub(super) fn output_with_strict(&mut self, holder: &Node<'a>) -> Result<(), Error> {
        if holder["schema"].exists() {
            let output =
                self.output(holder["schema"].text, Mode::strict_if(holder["strict"].is_true()))?;
            let strict = output.advertised.strict_in(holder);
            self.replace(holder, holder.with(&[("schema", output.schema()), ("strict", strict)]));
        }
        Ok(())
    }

    /// A text that the model wrote earlier, which may be a structured output.
    pub(super) fn answer(&mut self, text: &Node<'a>) {
        let output = self.offer.output.as_ref().filter(|output| output.needs_restoring());
        if let Some(written) = output.and_then(|output| output.express(&text.string())) {
            self.replace(text, quote(&written));
        }
    }

    /// As [`Self::answer`], for a text or a list of parts that have one.
    pub(super) fn answers(&mut self, content: &Node<'a>) {
        self.answer(content);
        for part in content.items() {
            if part["type"].is("text") || part["type"].is("output_text") {
                self.answer(&part["text"]);
            }
        }
    }
}
