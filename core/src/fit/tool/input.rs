//! The documents that hold tools: one tool, a list, a `tools/list` result or reply, a catalog, a
//! vendor's request or a part of one, a bare schema, or one of these for each of several servers.

use serde::Deserialize;

pub(crate) use super::declared::STRICT_MARK;
use super::declared::{Declared, Kind, MAX_STEPS, Origin, stray_schema};
use crate::diagnostic::{Code, Error, Finding, Grade, Limits, PendingFinding, over_limit};
use crate::json::{Json, Map, Parsed, Text, join_pointer, parse_leniently, text};
use crate::schema::detach::wrapped;

/// An entry lacks a `name` or an `inputSchema`. It may not even be an object, and is left out.
const TOOL_INVALID: Code = Code::new("tool-invalid", Grade::Error);

/// An earlier tool has the same name. Calls could not be told apart, so the later one is left out.
const TOOL_REPEATED: Code = Code::new("tool-repeated", Grade::Error);

/// A vendor's own tool, such as a web search, was left out. It has no schema to fit.
const TOOL_BUILT_IN: Code = Code::new("tool-built-in", Grade::Warning);

/// The root of an output's schema, or of a bare one, is no plain object, which vendors want. The
/// model writes it as the property `value` of an object, and `parse` takes it out.
const OUTPUT_WRAPPED: Code = Code::new("output-wrapped", Grade::Reversible);

pub(crate) fn wrapping(pointer: &'static str) -> PendingFinding {
    OUTPUT_WRAPPED.at(pointer, "the model writes it as the property `value`")
}

/// Why a tool is left out whose name an earlier one has.
pub(crate) fn repeated_name() -> PendingFinding {
    TOOL_REPEATED.at("/name", "an earlier tool has this name; give each its own")
}

/// The newest format of catalog that this build reads.
const CATALOG_VERSION: f64 = 1.0;
/// How deep a schema can start: in a server's document, in a declaration, and in Bedrock's `json`.
/// One more tells that it was cut.
const ENVELOPE: usize = 2 + MAX_STEPS + 2 + 1;

/// The tools of one server.
pub(crate) struct Input {
    /// Its name, if the input named its servers.
    pub(crate) server: Option<Text>,
    declared: Declared,
    /// That of the document, or more. A shallow one spares us a look at each tool's.
    depth: usize,
    /// It is a page of a list, and not the last.
    pub(crate) has_next_page: bool,
    /// Those of a catalog.
    pub(crate) findings: Vec<Finding>,
    pub(crate) backend: Option<Json>,
}

pub(crate) struct SourceTool<'a> {
    pub(crate) name: &'a Text,
    pub(crate) members: &'a Map<Json>,
    pub(crate) schema: &'a Json,
}

/// A tool, or the entry's name, if it has one, and the reason to leave it out.
pub(crate) type ToolOrFault<'a> = Result<SourceTool<'a>, (Text, PendingFinding)>;

impl SourceTool<'_> {
    pub(crate) fn may_be_strict(&self) -> bool {
        self.members.get("_meta").and_then(|meta| meta.get(STRICT_MARK)) != Some(&Json::Bool(false))
    }
}

/// Says which server a finding is about, since two may have a tool of the same name.
pub(crate) fn on_server(server: Option<&Text>, mut finding: Finding) -> Finding {
    if let Some(server) = server {
        finding.message = format!("server `{server}`: {}", finding.message);
    }
    finding
}

impl Input {
    /// One for each server, in the order given.
    pub(crate) fn read_all(text: &str, limits: &Limits) -> Result<Vec<Self>, Error> {
        limits.admit(text.len())?;
        let parse = |text: &str| parse_leniently(text, limits.depth + ENVELOPE);
        let Parsed { value: document, depth, .. } = parse(text)?;
        let has_own =
            ["tools", "inputSchema", "result"].iter().any(|it| document.get(it).is_some());
        let Some(servers) = document.get("servers").filter(|_| !has_own) else {
            return Ok(vec![Self::read(&document, depth, None)?]);
        };
        let servers = servers.as_object().filter(|servers| !servers.contains_key(""));
        let servers = servers.ok_or_else(|| {
            Error::input("`servers` must be an object that has each server's tools under its name")
        })?;
        let read = |(name, tools): (&Text, &Json)| {
            let server = Some(name.clone());
            let input = match tools.as_str() {
                Some(text) => parse(text).and_then(|it| Self::read(&it.value, it.depth, server)),
                None => Self::read(tools, depth, server),
            };
            input.map_err(|error| Error::new(error.kind(), format!("server `{name}`: {error}")))
        };
        servers.iter().map(read).collect()
    }

    fn read(document: &Json, depth: usize, server: Option<Text>) -> Result<Self, Error> {
        if let Some(error) = document.get("error").filter(|_| document.get("jsonrpc").is_some()) {
            return Err(Error::input(format!(
                "the input is a JSON-RPC error, and holds no tools: {error}"
            )));
        }
        let result = document.get("result").filter(|_| document.get("name").is_none());
        let body = result.unwrap_or(document);
        let declared = match result {
            Some(result) => Declared::by_server(result, "/result"),
            None => Declared::anywhere(document),
        };
        let mut input = Self {
            server,
            declared,
            depth,
            has_next_page: false,
            findings: Vec::new(),
            backend: None,
        };
        if body.get("inputSchema").is_none() && body.get("tools").and_then(Json::as_array).is_some()
        {
            input.has_next_page = body.get("nextCursor").is_some_and(|cursor| !cursor.is_null());
            input.read_catalog(body)?;
        } else if input.entries().is_empty() && body.as_array().is_none() {
            return Err(Error::input(
                "the input holds no tools; give a tool with `name` and `inputSchema`, a list of tools, `{\"tools\": [...]}`, a catalog, a vendor's declarations or a schema",
            ));
        }
        Ok(input)
    }

    /// For `check` alone. Such a list may also be MCP tools whose schemas were forgotten, and
    /// fitting those to empty ones would lose their arguments.
    pub(crate) fn read_bare_names_as_functions(&mut self) {
        self.declared.read_bare_names_as_functions();
    }

    /// Gives each output the root that a tool needs. `check` judges them as they are.
    pub(crate) fn wrap_outputs(&mut self) -> Result<(), Error> {
        for (tool, origin) in self.declared.tools.iter_mut().zip(&self.declared.origins) {
            if let Some(schema) = tool.get("inputSchema").filter(|_| origin.kind == Kind::Output)
                && let Some(root) = wrapped(schema)?
            {
                let name = tool.get("name").and_then(Json::as_str).unwrap_or_default();
                let finding = wrapping("/inputSchema").about(name);
                self.findings.push(on_server(self.server.as_ref(), finding));
                tool.as_object_mut().map(|members| members.insert(text!("inputSchema"), root));
            }
        }
        Ok(())
    }

    fn read_catalog(&mut self, catalog: &Json) -> Result<(), Error> {
        let version = catalog.get("version").and_then(Json::as_f64);
        if version.is_none() && catalog.get("backend").is_some_and(|it| it.get("kind").is_some()) {
            return Err(Error::input(format!(
                "the catalog's `version` must be a number, such as {CATALOG_VERSION}; make it again"
            )));
        }
        let Some(version) =
            version.filter(|_| catalog.get("findings").or(catalog.get("backend")).is_some())
        else {
            return Ok(());
        };
        if version > CATALOG_VERSION {
            return Err(Error::input(format!(
                "the catalog has format version {version}, and this toolshape reads up to {CATALOG_VERSION}; upgrade toolshape"
            )));
        }
        if let Some(findings) = catalog.get("findings") {
            self.findings = Vec::deserialize(findings.to_serde()).map_err(|error| {
                Error::input(format!(
                    "the catalog's `findings` are damaged ({error}); make it again"
                ))
            })?;
        }
        let of_catalog = std::mem::take(&mut self.findings).into_iter();
        self.findings = of_catalog.map(|it| on_server(self.server.as_ref(), it)).collect();
        self.backend = catalog.get("backend").cloned();
        Ok(())
    }

    /// The list of tools, as it was written or as a vendor's declarations mean it.
    pub(crate) fn entries(&self) -> &[Json] {
        &self.declared.tools
    }

    /// One for each entry.
    pub(crate) fn origins(&self) -> &[Origin] {
        &self.declared.origins
    }

    /// Each entry as a tool.
    pub(crate) fn tools(&self, limits: &Limits) -> impl Iterator<Item = ToolOrFault<'_>> {
        self.entries().iter().enumerate().map(move |(index, it)| self.tool(index, it, limits))
    }

    /// Gives the entries away, so that each can be freed as soon as it is fitted.
    pub(crate) fn take_entries(&mut self) -> Vec<Json> {
        std::mem::take(&mut self.declared.tools)
    }

    /// Reads `tool`, which is the entry at `index`.
    pub(crate) fn tool<'a>(
        &self,
        index: usize,
        tool: &'a Json,
        limits: &Limits,
    ) -> ToolOrFault<'a> {
        if self.origins().get(index).is_some_and(|origin| origin.kind == Kind::BuiltIn) {
            let message = format!(
                "entry {} of the list is left out: it is the vendor's own, and has no schema to fit",
                index + 1
            );
            return Err((Text::default(), TOOL_BUILT_IN.at("", message)));
        }
        let name = tool.get("name").and_then(Json::as_text).filter(|name| !name.is_empty());
        let (Some(members), Some(name)) = (tool.as_object(), name) else {
            let message = format!(
                "entry {} of the list is left out: a tool is an object with a `name`",
                index + 1
            );
            return Err((Text::default(), TOOL_INVALID.at("/name", message)));
        };
        let Some(schema) = members.get("inputSchema") else {
            let message = match stray_schema(tool) {
                Some(key) => {
                    format!("is missing, and `{key}` is not read in its place; check the spelling")
                }
                None => {
                    "is missing; for a tool without arguments, give {\"type\": \"object\"}".into()
                }
            };
            return Err((name.clone(), TOOL_INVALID.at("/inputSchema", message)));
        };
        let is_too_deep = |(_, member): &(&Text, &Json)| {
            self.depth + ENVELOPE > limits.depth && member.depth() > limits.depth
        };
        match members.iter().find(is_too_deep) {
            Some((key, _)) => {
                let cause = format!("nests more than {} levels deep", limits.depth);
                Err((name.clone(), over_limit(join_pointer("", key), &cause, "depth")))
            }
            None => Ok(SourceTool { name, members, schema }),
        }
    }
}
