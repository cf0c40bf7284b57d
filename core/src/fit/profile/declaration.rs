//! Tools in the form that each vendor's request takes.

use serde::{Deserialize, Serialize};

use crate::json::Writer;

/// Options of [`Toolset::declarations`](crate::Toolset::declarations).
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeclarationOptions {
    /// The nested form of Chat Completions, in place of the flat form of OpenAI's Responses.
    pub chat_completions: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    Mcp,
    Openai,
    ChatCompletions,
    Anthropic,
    Gemini,
    GeminiJson,
    Bedrock,
}

impl Form {
    pub(crate) fn has_strict(self) -> bool {
        !matches!(self, Self::Mcp | Self::Gemini | Self::GeminiJson)
    }
}

pub(crate) struct Declaration<'a> {
    /// The whole MCP tool, as JSON text.
    pub(crate) tool: &'a str,
    pub(crate) name: &'a str,
    pub(crate) description: Option<&'a str>,
    /// JSON text.
    pub(crate) schema: &'a str,
    pub(crate) has_properties: bool,
    pub(crate) strict: Option<bool>,
}

impl Declaration<'_> {
    pub(crate) fn write(mut self, form: Form, options: &DeclarationOptions, out: &mut Writer) {
        self.strict = self.strict.filter(|_| form.has_strict());
        match form {
            Form::Mcp => out.raw(self.tool),
            Form::Openai if !options.chat_completions => out.object(|out| {
                out.key("type").string("function");
                self.members(Some("parameters"), out);
            }),
            Form::Openai | Form::ChatCompletions => out.object(|out| {
                out.key("type").string("function");
                out.key("function").object(|out| self.members(Some("parameters"), out));
            }),
            Form::Anthropic => out.object(|out| self.members(Some("input_schema"), out)),
            // Gemini has refused objects without properties, and needs no schema for no arguments.
            Form::Gemini => {
                out.object(|out| self.members(self.has_properties.then_some("parameters"), out))
            }
            Form::GeminiJson => out.object(|out| self.members(Some("parametersJsonSchema"), out)),
            Form::Bedrock => out.object(|out| {
                out.key("toolSpec").object(|out| {
                    self.members(None, out);
                    out.key("inputSchema").object(|out| out.key("json").raw(self.schema));
                });
            }),
        }
    }

    fn members(&self, schema_key: Option<&str>, out: &mut Writer) {
        out.key("name").string(self.name);
        if let Some(description) = self.description.filter(|text| !text.is_empty()) {
            out.key("description").string(description);
        }
        if let Some(key) = schema_key {
            out.key(key).raw(self.schema);
        }
        if let Some(strict) = self.strict {
            out.key("strict").raw(if strict { "true" } else { "false" });
        }
    }
}
