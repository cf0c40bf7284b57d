//! Finds the tools in a document, whether they are MCP's or in a vendor's request format.

use crate::json::{Json, Map, Text, join_pointer, text};
use crate::schema::gemini;

/// The key in a tool's `_meta` that, if false, keeps it out of a budget for strict tools.
pub(crate) const STRICT_MARK: &str = "toolshape/strict";

/// The members whose values are functions, even those that have no schema.
const FUNCTIONS: [&str; 5] =
    ["function", "functions", "functionDeclarations", "function_declarations", "toolSpec"];
/// The other members on the way from a request to its tools, or to the schema of its output.
const HOLDERS: [&str; 11] = [
    "tools",
    "toolConfig",
    "config",
    "generationConfig",
    "generation_config",
    "response_format",
    "json_schema",
    "text",
    "format",
    "output_config",
    "output_format",
];
const ARGUMENTS: [&str; 5] =
    ["inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters"];
const OUTPUTS: [&str; 5] =
    ["schema", "responseJsonSchema", "response_json_schema", "responseSchema", "response_schema"];
const SCHEMA_SIGNS: [&str; 10] =
    ["$schema", "$ref", "$defs", "properties", "items", "anyOf", "oneOf", "allOf", "enum", "const"];
const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];

/// No format has a declaration further from the root than this.
pub(super) const MAX_STEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It is taken as it stands, and may be no tool at all.
    Mcp,
    Function,
    /// The schema of a structured output, or a bare schema. It may have any root.
    Output,
    /// A vendor's own tool, such as a web search, which has no schema.
    BuiltIn,
}

/// Where an entry stands in its document, and what it was there.
pub(crate) struct Origin {
    pub(crate) kind: Kind,
    pub(crate) pointer: String,
    /// From the entry to its schema.
    pub(crate) schema_pointer: String,
    /// A schema of Gemini's, with the members of a numeric `enum` still in their quotes.
    pub(crate) with_enums_as_sent: Option<Json>,
}

/// The entries of a document as MCP tools, and the origin of each.
#[derive(Default)]
pub(crate) struct Declared {
    pub(crate) tools: Vec<Json>,
    pub(crate) origins: Vec<Origin>,
}

impl Declared {
    /// Those of a server's answer, which is held to MCP's form. It stands at `pointer`.
    pub(super) fn by_server(answer: &Json, pointer: &str) -> Self {
        let mut declared = Self::default();
        let (list, pointer) = match answer.get("tools") {
            Some(tools) if answer.get("inputSchema").is_none() => (tools, [pointer, "/tools"]),
            _ => (answer, [pointer, ""]),
        };
        for (index, tool) in list.as_array().into_iter().flatten().enumerate() {
            declared.push(tool.clone(), Kind::Mcp, &format!("{}/{index}", pointer.concat()), None);
        }
        if answer.get("inputSchema").is_some() {
            declared.push(answer.clone(), Kind::Mcp, &pointer.concat(), None);
        }
        declared
    }

    pub(super) fn anywhere(document: &Json) -> Self {
        let mut declared = Self::default();
        declared.find(document, "", "", false);
        if declared.tools.is_empty() {
            if document.get("name").is_some() && stray_schema(document).is_some() {
                declared.push(document.clone(), Kind::Mcp, "", None);
            } else if is_schema(document) {
                declared.push(output(document, &Json::Null), Kind::Output, "", Some(String::new()));
            }
        }
        declared
    }

    /// `value` is the member `holder` of its parent, or an item of that member.
    fn find(&mut self, value: &Json, pointer: &str, holder: &str, is_vendors_list: bool) {
        if pointer.matches('/').count() > MAX_STEPS {
            return;
        }
        let is_item = pointer.ends_with(|last: char| last.is_ascii_digit());
        if let Some(items) = value.as_array().filter(|_| !is_item) {
            // Gemini's functions have no mark, so one without a schema is known by its company.
            let has = |key: &str| items.iter().any(|item| item.get(key).is_some());
            let is_vendors_list = !has("inputSchema") && ARGUMENTS.iter().any(|key| has(key));
            if holder.is_empty() || holder == "tools" || FUNCTIONS.contains(&holder) {
                for (index, item) in items.iter().enumerate() {
                    self.find(item, &format!("{pointer}/{index}"), holder, is_vendors_list);
                }
            }
            return;
        }
        let kind = value.get("type").and_then(Json::as_str);
        let is_named = value.get("name").is_some();
        let key = ARGUMENTS.into_iter().find(|key| present(value, key).is_some());
        if value.get("inputSchema").is_some() && holder != "toolSpec" {
            return self.push(value.clone(), Kind::Mcp, pointer, None);
        }
        let is_marked = kind == Some("function") && value.get("function").is_none()
            || FUNCTIONS.contains(&holder)
            || is_vendors_list && is_named && kind.is_none();
        let is_function = match key {
            Some(_) => is_named || is_item || is_marked,
            // A misspelt `parameters` must not pass for a function that has none.
            None => is_marked && stray_schema(value).is_none(),
        };
        if let Some(members) = value.as_object().filter(|_| is_function) {
            let (tool, schema_pointer) = function(members, key, holder);
            let is_gemini = key == Some("parameters")
                && (holder.ends_with("eclarations")
                    || value.get("parameters").and_then(|it| it.get("type")?.as_str())
                        == Some("OBJECT"));
            self.push(tool, Kind::Function, pointer, schema_pointer);
            if is_gemini {
                self.read_last_as_gemini();
            }
            return;
        }

        let count = self.tools.len();
        let is_entered = !(is_item && is_named) || kind == Some("namespace");
        for (key, member) in value.as_object().into_iter().flatten().filter(|_| is_entered) {
            if OUTPUTS.contains(&key.as_str()) && !is_item && member.as_object().is_some() {
                let schema_pointer = Some(join_pointer("", key));
                self.push(output(member, value), Kind::Output, pointer, schema_pointer);
                if matches!(key.as_str(), "responseSchema" | "response_schema") {
                    self.read_last_as_gemini();
                }
            } else if [&HOLDERS[..], &FUNCTIONS].iter().any(|it| it.contains(&key.as_str()))
                && !member.is_null()
            {
                self.find(member, &join_pointer(pointer, key), key, false);
            }
        }
        if self.tools.len() == count && (is_item || is_marked) {
            // Gemini and Bedrock name theirs by the one key, as in `{"googleSearch": {}}`.
            let is_keyed = value.as_object().is_some_and(|members| {
                let mut given = members.values().filter(|it| !it.is_null());
                given.next().is_some_and(|it| it.as_object().is_some()) && given.next().is_none()
            });
            let is_built_in = (is_keyed || kind.is_some()) && !is_marked;
            let is_built_in = is_built_in && !is_schema(value) && stray_schema(value).is_none();
            self.push(
                value.clone(),
                if is_built_in { Kind::BuiltIn } else { Kind::Mcp },
                pointer,
                None,
            );
        }
    }

    /// Gemini declares a function without arguments by its name and description alone.
    pub(super) fn read_bare_names_as_functions(&mut self) {
        let is_by_server = self.origins.iter().any(|it| it.pointer.starts_with("/result"));
        if !is_by_server && self.tools.iter().all(is_only_named) {
            for tool in &mut self.tools {
                if let Some(members) = tool.as_object() {
                    *tool = function(members, None, "").0;
                }
            }
        }
    }

    fn push(&mut self, tool: Json, kind: Kind, pointer: &str, schema_pointer: Option<String>) {
        let schema_pointer = schema_pointer.unwrap_or_else(|| "/inputSchema".to_owned());
        self.tools.push(tool);
        let pointer = pointer.to_owned();
        self.origins.push(Origin { kind, pointer, schema_pointer, with_enums_as_sent: None });
    }

    fn read_last_as_gemini(&mut self) {
        if let (Some(tool), Some(origin)) = (self.tools.last_mut(), self.origins.last_mut())
            && let Some((_, schema)) = tool.members_mut().find(|it| it.0.as_str() == "inputSchema")
        {
            origin.with_enums_as_sent = Some(gemini::with_enums_as_sent(schema));
            gemini::convert(schema);
        }
    }
}

/// Vendors' SDKs write null for what they leave out.
fn present<'a>(holder: &'a Json, key: &str) -> Option<&'a Json> {
    holder.get(key).filter(|value| !value.is_null())
}

fn is_only_named(entry: &Json) -> bool {
    let mut keys = entry.as_object().into_iter().flat_map(Map::keys);
    entry.get("name").is_some() && keys.all(|key| matches!(key.as_str(), "name" | "description"))
}

/// A function, whose schema is under `key`, as an MCP tool, and the way to that schema.
fn function(members: &Map<Json>, key: Option<&str>, holder: &str) -> (Json, Option<String>) {
    let mut pointer = key.map(|key| join_pointer("", key));
    let mut tool = Map::default();
    for (name, value) in members {
        if Some(name.as_str()) == key {
            let inner = value.get("json").filter(|_| holder == "toolSpec");
            pointer.iter_mut().filter(|_| inner.is_some()).for_each(|it| it.push_str("/json"));
            tool.insert(text!("inputSchema"), inner.unwrap_or(value).clone());
        } else if !value.is_null() && !matches!(name.as_str(), "type" | "strict") {
            tool.insert(name.clone(), value.clone());
        }
    }
    let no_arguments =
        [(text!("type"), Json::string("object")), (text!("properties"), Map::default().into())];
    tool.insert_if_absent(text!("inputSchema"), Json::object(no_arguments));
    // Where strict tools have a budget, this is how one stays out of it.
    let has_budget = matches!(key, Some("input_schema" | "inputSchema"));
    if has_budget && members.get("strict") == Some(&Json::Bool(false)) {
        let mark = Json::object([(STRICT_MARK.into(), Json::Bool(false))]);
        tool.insert_if_absent(text!("_meta"), mark);
    }
    (tool.into(), pointer)
}

/// `schema` as a tool, with the name and description that `holder` gives it.
fn output(schema: &Json, holder: &Json) -> Json {
    let mut tool = Map::default();
    tool.insert(text!("name"), present(holder, "name").cloned().unwrap_or(Json::string("output")));
    if let Some(description) = present(holder, "description") {
        tool.insert(text!("description"), description.clone());
    }
    tool.insert(text!("inputSchema"), schema.clone());
    tool.into()
}

fn is_schema(value: &Json) -> bool {
    let is_type = |name: &str| TYPES.iter().any(|it| it.eq_ignore_ascii_case(name));
    value.get("type").is_some_and(|it| it.as_array().is_some() || it.as_str().is_some_and(is_type))
        || SCHEMA_SIGNS.iter().any(|key| value.get(key).is_some())
}

/// The member of an entry that holds a schema, but is not named as one that does.
pub(super) fn stray_schema(entry: &Json) -> Option<&Text> {
    let is_known = |key: &str| {
        OUTPUTS[1..].contains(&key) || matches!(key, "outputSchema" | "output_schema" | "response")
    };
    let mut members = entry.as_object()?.iter();
    members.find(|(key, value)| !is_known(key) && is_schema(value)).map(|(key, _)| key)
}
