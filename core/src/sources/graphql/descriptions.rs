//! The words that tell a model what a tool and its arguments are for.

use apollo_compiler::Node;
use apollo_compiler::ast::{
    DirectiveList, InputValueDefinition, OperationDefinition, VariableDefinition,
};
use apollo_compiler::parser::SourceSpan;
use apollo_compiler::schema::EnumType;

use super::document::Document;
use super::source::{Files, is_line_end};

/// How many root fields lend a tool their descriptions, and how many arguments lend a variable.
const MAX_LENDERS: usize = 3;

/// What is said about a variable or an input field, as opposed to its type.
pub(super) struct Note<'a> {
    pub(super) description: Option<String>,
    pub(super) deprecation: Option<&'a str>,
}

impl<'a> Note<'a> {
    pub(super) fn of_field(field: &'a InputValueDefinition) -> Self {
        let description = written(&field.description).map(str::to_owned);
        Self { description, deprecation: deprecation(&field.directives) }
    }

    /// `fed` has the arguments and input fields that the variable is given to.
    pub(super) fn of_variable(
        variable: &Node<VariableDefinition>,
        fed: &[&'a InputValueDefinition],
        files: &Files<'_>,
    ) -> Self {
        let description = own(variable.location(), files)
            .or_else(|| joined(fed.iter().filter_map(|argument| written(&argument.description))));
        // A variable is deprecated when everything that it feeds is.
        let reasons = fed.iter().map(|argument| deprecation(&argument.directives));
        Self { description, deprecation: reasons.reduce(|first, next| next.and(first)).flatten() }
    }
}

pub(super) fn of_tool(
    source: &Node<OperationDefinition>,
    document: &Document,
    files: &Files<'_>,
) -> String {
    let Document { operation, executable, .. } = document;
    let roots = operation.root_fields(executable);
    own(source.location(), files)
        .or_else(|| joined(roots.filter_map(|field| written(&field.definition.description))))
        .unwrap_or_else(|| {
            let name = operation.name.as_deref().unwrap_or_default();
            format!("Runs the GraphQL {} {name}.", operation.operation_type)
        })
}

/// A line for each value that has a description or is deprecated.
pub(super) fn of_values(definition: &EnumType) -> Option<String> {
    let lines = definition.values.values().filter_map(|value| {
        let deprecated = deprecation(&value.directives).map(deprecated);
        let words = [written(&value.description), deprecated.as_deref()];
        Some(format!("{}: {}", value.value, joined(words.into_iter().flatten())?))
    });
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

pub(super) fn deprecated(reason: &str) -> String {
    if reason.is_empty() { "Deprecated.".to_owned() } else { format!("Deprecated: {reason}") }
}

pub(super) fn written(description: &Option<Node<str>>) -> Option<&str> {
    description.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The reason, which is empty if none is given.
fn deprecation(directives: &DirectiveList) -> Option<&str> {
    let reason = directives.get("deprecated")?.specified_argument_by_name("reason");
    Some(reason.and_then(|reason| reason.as_str()).unwrap_or_default().trim())
}

fn joined<'a>(descriptions: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut distinct = Vec::new();
    for description in descriptions {
        if distinct.len() < MAX_LENDERS && !distinct.contains(&description) {
            distinct.push(description);
        }
    }
    (!distinct.is_empty()).then(|| distinct.join(" "))
}

/// A description string or else, as Apollo's server reads them, the comment lines right above.
fn own(span: Option<SourceSpan>, files: &Files<'_>) -> Option<String> {
    if let Some(description) = written(&files.description(span)) {
        return Some(description.to_owned());
    }
    let mut rest = files.before(span)?.trim_end_matches([' ', '\t']);
    let mut lines = Vec::new();
    while let Some(above) = rest.strip_suffix("\r\n").or_else(|| rest.strip_suffix(is_line_end)) {
        rest = above.trim_end_matches(|character| !is_line_end(character));
        let line = above.get(rest.len()..).unwrap_or_default().trim();
        match line.strip_prefix('#') {
            // Bundlers and editors read these as instructions.
            Some(comment) if comment.starts_with("import ") || comment == "graphql" => {}
            Some(comment) => lines.push(comment.trim_start_matches('#').trim()),
            None => break,
        }
    }
    lines.reverse();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}
