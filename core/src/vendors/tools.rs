//! The tools of one request, fitted.

use std::borrow::Cow;
use std::hash::BuildHasher;

use super::node::{ABSENT, Node, list, object};
use super::vendor::{Mode, Vendor};
use super::{Shared, WireFormat};
use crate::call::{Call, CallOptions, Refusal, Toolset};
use crate::diagnostic::{Error, Finding};
use crate::fit::options::Options;
use crate::fit::profile::Compiled;
use crate::fit::profile::declaration::Form;
use crate::fit::tool::input::STRICT_MARK;
use crate::json::{Map, Text};
use crate::mcp::scan::{quote, splice};
use crate::schema::names::{Alphabet, Names};
use crate::sources::fit_listed;

/// Stands for a tool that is left out, until its comma is taken out too. No JSON text holds it.
const GAP: &str = "\0";

/// One tool as a request declares it.
pub(super) struct Declared<'n, 'a> {
    /// The item of the list.
    pub(super) entry: &'n Node<'a>,
    /// The object with its `name` and `description`. It is absent for a vendor's built-in tool.
    pub(super) function: &'n Node<'a>,
    /// JSON Schema, or nothing.
    pub(super) schema: Cow<'a, str>,
    pub(super) namespace: &'n Node<'a>,
    pub(super) mode: Mode,
    /// Arguments that are given as examples.
    pub(super) examples: Vec<&'n Node<'a>>,
}

impl<'n, 'a> Declared<'n, 'a> {
    /// `function` has its schema under `key`.
    pub(super) fn new(entry: &'n Node<'a>, function: &'n Node<'a>, key: &str) -> Self {
        let mode = Mode::strict_if(function["strict"].is_true());
        let schema = if function[key].exists() { function[key].text } else { "" }.into();
        Self { entry, function, schema, namespace: &ABSENT, mode, examples: Vec::new() }
    }

    /// As an MCP tool. Without `is_wanted`, only its name is real.
    fn source(&self, is_wanted: bool) -> String {
        let schema = if is_wanted && !self.schema.is_empty() { &self.schema } else { "{}" };
        let description = Some(&self.function["description"]).filter(|it| is_wanted && it.exists());
        let meta = if is_wanted { String::new() } else { object(&[(STRICT_MARK, "false")]) };
        object(&[
            ("name", self.function["name"].text),
            ("description", description.map_or("", |it| it.text)),
            ("inputSchema", if schema == "{}" { r#"{"type":"object"}"# } else { schema }),
            ("_meta", &meta),
        ])
    }
}

/// One tool as the model is to see it. `description` and `schema` are JSON text.
#[derive(Clone)]
pub(super) struct Advertised {
    pub(super) name: String,
    description: String,
    pub(super) schema: String,
    pub(super) is_strict: bool,
    /// The schema is in Gemini's subset of OpenAPI.
    pub(super) is_openapi: bool,
}

impl Advertised {
    pub(super) fn all(toolset: &Toolset, options: &Options) -> Result<Vec<Self>, Error> {
        let profile = &Compiled::for_target(&options.target)?.profile;
        let advertised = |tool: &Node<'_>| Self {
            name: tool["name"].string().into(),
            description: tool["description"].text.into(),
            schema: tool["inputSchema"].text.into(),
            is_strict: profile.strict == Some(true) && tool["_meta"][STRICT_MARK].text != "false",
            is_openapi: profile.declaration == Some(Form::Gemini),
        };
        Ok(Node::read(toolset.tools()).items().iter().map(advertised).collect())
    }

    /// `function` with this name and description, and with `changes`.
    pub(super) fn write(&self, function: &Node<'_>, changes: &[(&str, &str)]) -> String {
        let own = [("name", &*quote(&self.name)), ("description", &self.description)];
        function.with(&[&own, changes].concat())
    }

    /// As [`Self::write`], with the schema under `key` and a `strict` that is true to it.
    pub(super) fn write_strictly(&self, function: &Node<'_>, key: &str) -> String {
        let is_needed = function[key].exists() || self.is_strict;
        let schema = if is_needed { &self.schema } else { function[key].text };
        self.write(function, &[(key, schema), ("strict", self.strict_in(function))])
    }

    /// Servers that do not know `strict` may refuse it, so false is written only over a value.
    pub(super) fn strict_in(&self, holder: &Node<'_>) -> &'static str {
        match (self.is_strict, holder["strict"].exists()) {
            (true, _) => "true",
            (false, true) => "false",
            (false, false) => "",
        }
    }
}

pub(super) struct Tool {
    pub(super) source_name: String,
    pub(super) name: String,
    /// The model writes some value of its arguments in another form.
    pub(super) needs_restoring: bool,
    /// Differs between two tools whose calls may be spelled differently.
    pub(super) identity: u64,
    toolset: usize,
}

#[derive(Default)]
pub(super) struct Tools {
    /// The list to send, as JSON text.
    pub(super) text: String,
    /// One for each namespace and mode.
    toolsets: Vec<Toolset>,
    /// By namespace and advertised name.
    tools: Map<Tool>,
    /// The keys of `tools` by namespace and source name. A tool that is left out has none.
    sources: Map<Option<Text>>,
    alphabet: Option<Alphabet>,
    /// The model may call tools that are not among these.
    pub(super) has_others: bool,
}

fn key(namespace: &str, name: &str) -> String {
    [namespace, name].join(GAP)
}

impl Tools {
    /// Fits the JSON text of a request's `tools`.
    pub(super) fn fit(
        text: &str,
        shared: &Shared,
        format: WireFormat,
        vendor: Vendor,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        shared.options.limits.admit(text.len())?;
        let node = Node::read(text);
        let mut declared = format.declared(&node);
        let count = declared.len();
        declared.retain(|tool| tool.function["name"].text.starts_with('"'));
        let usual = Compiled::for_target(&vendor.options(shared, Mode::Usual).target)?;
        let has_others = declared.is_empty() || declared.len() < count;
        let mut tools = Self { alphabet: usual.allowed.tool_names, has_others, ..Self::default() };

        let mut namespaces = Map::<Vec<_>>::default();
        for mut tool in declared {
            if !shared.policy.target_by_request {
                tool.mode = Mode::Usual;
            }
            let namespace = Text::from(&*tool.namespace.string());
            namespaces.insert_if_absent(namespace.clone(), Vec::new());
            if let Some(members) = namespaces.get_mut(&namespace) {
                members.push(tool);
            }
        }
        let mut edits = Vec::new();
        for members in namespaces.values() {
            for mode in [Mode::Usual, Mode::Strict, Mode::JsonSchema] {
                if members.iter().any(|tool| tool.mode == mode) {
                    let options = vendor.options(shared, mode);
                    let fitted = tools.add(members, mode, &options, findings)?;
                    for (tool, advertised) in
                        members.iter().filter(|it| it.mode == mode).zip(fitted)
                    {
                        let written = advertised.map(|it| tools.declare(format, tool, &it));
                        edits.push((tool.entry.text, written.map_or(GAP.into(), Into::into)));
                    }
                }
            }
        }
        tools.text = without_gaps(&splice(text, edits));
        Ok(tools)
    }

    /// Fits those of one namespace's tools that have `mode`. The others lend their names, so that
    /// no renamed tool takes one.
    fn add(
        &mut self,
        members: &[Declared<'_, '_>],
        mode: Mode,
        options: &Options,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Option<Advertised>>, Error> {
        let sources = Vec::from_iter(members.iter().map(|tool| tool.source(tool.mode == mode)));
        let toolset = fit_listed(&list(&sources), options)?;
        let listed = Advertised::all(&toolset, options)?.into_iter().map(Some);
        let mut listed = Map::from_iter(toolset.source_names().cloned().zip(listed));
        let (mut fitted, mut own_names) = (Vec::new(), Map::default());
        for tool in members.iter().filter(|tool| tool.mode == mode) {
            let (namespace, source_name) =
                (tool.namespace.string(), tool.function["name"].string());
            let advertised = listed.get_mut(&source_name).and_then(Option::take);
            let found = advertised.as_ref().map(|advertised| {
                let identity = [&*tool.schema, &advertised.schema];
                let tool = Tool {
                    source_name: source_name.to_string(),
                    name: advertised.name.clone(),
                    needs_restoring: toolset.reencodes(&advertised.name),
                    identity: foldhash::quality::FixedState::default().hash_one(identity),
                    toolset: self.toolsets.len(),
                };
                let found = Text::from(key(&namespace, &advertised.name));
                self.tools.insert(found.clone(), tool);
                found
            });
            self.sources.insert_if_absent(key(&namespace, &source_name).into(), found);
            own_names.insert(Text::from(&*source_name), ());
            fitted.push(advertised);
        }
        let is_own = |it: &&Finding| it.tool.is_empty() || own_names.contains_key(&it.tool);
        findings.extend(toolset.findings().iter().filter(is_own).cloned());
        self.toolsets.push(toolset);
        Ok(fitted)
    }

    /// The entry for `tool`, with its examples as the model would write them.
    fn declare(&self, format: WireFormat, tool: &Declared<'_, '_>, fitted: &Advertised) -> String {
        let own = self.by_name(&tool.namespace.string(), &fitted.name);
        let examples = tool
            .examples
            .iter()
            .filter_map(|example| Some((example.text, self.express(own?, example.text)?.into())));
        format.declare(&Node::read(&splice(tool.entry.text, examples.collect())), fitted)
    }

    pub(super) fn len(&self) -> usize {
        self.tools.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub(super) fn by_name(&self, namespace: &str, name: &str) -> Option<&Tool> {
        self.tools.get(&key(namespace, name))
    }

    pub(super) fn by_source_name(&self, namespace: &str, name: &str) -> Option<&Tool> {
        self.tools.get(self.sources.get(&key(namespace, name))?.as_ref()?)
    }

    /// Whether the client knows a tool by this name, even one that was left out.
    pub(super) fn has_source(&self, namespace: &str, name: &str) -> bool {
        self.sources.contains_key(&key(namespace, name))
    }

    /// Whether the model or the client knows a tool by this name in any namespace.
    pub(super) fn has_anywhere(&self, name: &str) -> bool {
        let ending = key("", name);
        self.tools.keys().chain(self.sources.keys()).any(|key| key.ends_with(&ending))
    }

    /// Whether `namespace` only repeats `name`, as Responses has it for a deferred tool that is in none.
    pub(super) fn is_alias(&self, namespace: &str, name: &str) -> bool {
        !name.is_empty()
            && namespace == name
            && self.by_name(namespace, name).is_none()
            && !self.has_source(namespace, name)
    }

    /// The name for the model, if it is another. A tool that is no longer declared needs one too,
    /// since vendors check the names in the history.
    pub(super) fn rename(&self, namespace: &str, name: &str) -> Option<String> {
        if let Some(tool) = self.by_source_name(namespace, name) {
            return (tool.name != name).then(|| tool.name.clone());
        }
        self.alphabet.filter(|alphabet| !name.is_empty() && !alphabet.allows(name))?;
        let mut names = Names::default();
        let legal = names.legal(name, self.alphabet);
        let is_taken = self.by_name(namespace, &legal).is_some();
        Some(if is_taken { names.legal(name, self.alphabet) } else { legal }.to_string())
    }

    pub(super) fn express(&self, tool: &Tool, arguments: &str) -> Option<String> {
        let toolset = self.toolsets.get(tool.toolset).filter(|_| tool.needs_restoring)?;
        Some(toolset.express(&tool.source_name, arguments).ok()?.arguments)
    }

    /// Without a `tool`, the refusal names those that there are.
    pub(super) fn call<'a>(
        &self,
        tool: Option<&'a Tool>,
        arguments: &'a str,
        options: &CallOptions,
    ) -> Option<Result<Call<'a>, Refusal>> {
        let (toolset, name) = tool.map_or((0, ""), |tool| (tool.toolset, &tool.name));
        Some(self.toolsets.get(toolset)?.call_with(name, arguments, options))
    }
}

/// `text` without each [`GAP`] and one comma beside it.
fn without_gaps(text: &str) -> String {
    let mut pieces = text.split(GAP);
    let mut closed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_comma = piece.trim_start().strip_prefix(',');
        if after_comma.is_none() {
            closed.truncate(closed.trim_end().trim_end_matches(',').len());
        }
        closed += after_comma.unwrap_or(piece);
    }
    closed
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_gap_takes_one_comma_along() {
        for (text, closed) in
            [("[\0]", "[]"), ("[\0,1, \0 ,2,\0, \0]", "[1, 2]"), ("[\0,\0]", "[]")]
        {
            assert_eq!(super::without_gaps(text), closed);
        }
    }
}
