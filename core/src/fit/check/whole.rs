//! The rules about a tool as a whole, and about the tools of one request together.

use crate::fit::options::Options;
use crate::fit::rules::{Budget, Rule, RuleViolation};
use crate::fit::tool::description;
use crate::fit::tool::input::SourceTool;
use crate::json::Json;
use crate::schema::names::NameRule;
use crate::schema::{Id, Measure, Recursion, Tree};
use crate::validate::metaschema;

/// What the tools so far have taken.
#[derive(Clone, Copy)]
pub(super) struct Request {
    tools: usize,
    bytes: usize,
    strict_budget: Option<Budget>,
}

impl Request {
    pub(super) fn new(strict_budget: Option<Budget>) -> Self {
        Self { tools: 0, bytes: 0, strict_budget }
    }
}

pub(super) struct Whole<'a> {
    tool: &'a SourceTool<'a>,
    /// `None` if the schema could not be read.
    tree: Option<&'a Tree>,
    options: &'a Options,
    measure: Measure,
    bytes: usize,
    /// With this tool.
    request: Request,
    exceeds_strict_budget: bool,
}

impl<'a> Whole<'a> {
    /// Adds the tool to `request`.
    pub(super) fn new(
        tool: &'a SourceTool<'a>,
        tree: Option<&'a Tree>,
        request: &mut Request,
        options: &'a Options,
    ) -> Self {
        let measure = tree.map(|tree| tree.measure(Id::ROOT)).unwrap_or_default();
        let bytes = tool.schema.to_string().len();
        let budget = request.strict_budget.filter(|_| tool.may_be_strict());
        let left = budget.map(|budget| budget.less(&measure));
        *request = Request {
            tools: request.tools + 1,
            bytes: request.bytes + bytes,
            strict_budget: left.flatten().or(request.strict_budget),
        };
        let exceeds_strict_budget = left == Some(None);
        Self { tool, tree, options, measure, bytes, request: *request, exceeds_strict_budget }
    }

    pub(super) fn violations(&self, rule: &Rule) -> Option<RuleViolation> {
        let (schema, measure) = (self.tool.schema, &self.measure);
        let at = |pointer: &str, message: &str| Some((pointer.to_owned(), message.to_owned()));
        let at_root = |message: &str| at("/inputSchema", message);
        let over = |count: usize, most: usize, what: &str| {
            (count > most)
                .then(|| at_root(&format!("has {count} {what}, and the target takes {most}")))?
        };
        let recurs =
            |kind| self.tree.is_some_and(|tree| !tree.recursive(Id::ROOT, kind).is_empty());
        match rule {
            Rule::ToolName(names) => self.illegal_name(names),
            Rule::NoEmptyDescription
                if self.tool.members.get("description").and_then(Json::as_str) == Some("") =>
            {
                at("/description", "must not be empty; write one or leave it out")
            }
            Rule::MaxDescription(most) => {
                let length = description::length(self.tool.members.get("description")?.as_str()?);
                let message = format!("has {length} characters, and the target takes {most}");
                at("/description", &message).filter(|_| length > *most)
            }
            Rule::ObjectRoot if schema.get("type").and_then(Json::as_str) != Some("object") => {
                at_root("must say \"type\": \"object\"")
            }
            Rule::RootProperties if schema.get("properties").is_none() => {
                at_root("must have `properties`")
            }
            Rule::ValidSchema => metaschema_violation(schema),
            Rule::NoRecursion if recurs(Recursion::Any) => at_root("must not be recursive"),
            Rule::RecursionCanEnd if recurs(Recursion::Unavoidable) => {
                at_root("must recur only through an optional property or a list that may be empty")
            }
            Rule::MaxLevels(most) => over(self.tree?.height(Id::ROOT), *most, "levels"),
            Rule::MaxProperties(most) => over(measure.properties, *most, "properties"),
            Rule::MaxEnumValues(most) => over(measure.enum_values, *most, "enum members"),
            Rule::MaxLongEnumCharacters(most) => {
                over(measure.long_enum_characters, *most, "characters in one long enum")
            }
            Rule::MaxCharacters(most) => {
                over(measure.characters, *most, "characters in names and enum members")
            }
            Rule::MaxBranches(most) => over(measure.most_branches, *most, "branches in one union"),
            Rule::MaxRepeats(most) => {
                let what = "as the product of its lengths and item counts";
                over(self.tree?.repeats(Id::ROOT) as usize, (*most).max(1), what)
            }
            Rule::MaxBytes(most) if self.options.max_bytes.is_some() => {
                over(self.bytes, *most, "bytes")
            }
            Rule::MaxBytes(most) => over(self.bytes + measure.unwritten_bytes(), *most, "bytes"),
            Rule::MaxTools(most) if self.request.tools > *most => {
                at("", &format!("exceeds the {most} tools that one request may have"))
            }
            Rule::MaxRequestBytes(most) if self.request.bytes > *most => {
                at("", &format!("exceeds the {most} bytes of schemas that one request may have"))
            }
            Rule::StrictBudget(_) if self.exceeds_strict_budget => at_root(
                "does not fit in the request's budget for strict tools; declare it `strict: false`",
            ),
            _ => None,
        }
    }

    fn illegal_name(&self, rule: &NameRule) -> Option<RuleViolation> {
        let (name, prefix, alphabet) = (self.tool.name, &self.options.name_prefix, rule.alphabet());
        let with_prefix = if prefix.is_empty() { "" } else { ", with the host's prefix," };
        (!alphabet.allows(name) || name.len() + prefix.len() > alphabet.max_length)
            .then(|| ("/name".to_owned(), format!("must{with_prefix} be {rule}")))
    }
}

fn metaschema_violation(schema: &Json) -> Option<RuleViolation> {
    let (pointer, expected) = metaschema::first_violation(schema)?;
    Some((
        format!("/inputSchema{pointer}"),
        format!("is not valid in JSON Schema 2020-12: it must be {expected}"),
    ))
}
