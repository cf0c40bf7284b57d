//! The words that tell a model what a tool and its arguments are for.

use apollo_compiler::ast::{
    DirectiveList, InputValueDefinition, OperationDefinition, Value, VariableDefinition,
};
use apollo_compiler::parser::SourceSpan;
use apollo_compiler::schema::EnumType;
use apollo_compiler::{Name, Node, Schema};
use foldhash::HashMap;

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
}

pub(super) fn of_tool(
    source: &Node<OperationDefinition>,
    document: &Document,
    files: &Files<'_>,
) -> String {
    let Document { operation, executable, .. } = document;
    let roots = operation.root_fields(executable);
    own(&source.description, source.location(), files)
        .or_else(|| joined(roots.filter_map(|field| written(&field.definition.description))))
        .unwrap_or_else(|| {
            let name = operation.name.as_deref().unwrap_or_default();
            format!("Runs the GraphQL {} {name}.", operation.operation_type)
        })
}

/// A note for each variable, in order.
pub(super) fn of_variables<'a>(
    source: &'a OperationDefinition,
    document: &'a Document,
    schema: &'a Schema,
    files: &'a Files<'a>,
) -> impl Iterator<Item = Note<'a>> {
    let mut fed = HashMap::default();
    for field in document.operation.all_fields(&document.executable) {
        for argument in &field.arguments {
            if let Some(declared) = field.definition.argument_by_name(&argument.name) {
                find_uses(&argument.value, declared, schema, &mut fed);
            }
        }
    }
    for directive in &document.operation.directives {
        let definition = schema.directive_definitions.get(&directive.name);
        for argument in &directive.arguments {
            if let Some(declared) = definition.and_then(|it| it.argument_by_name(&argument.name)) {
                find_uses(&argument.value, declared, schema, &mut fed);
            }
        }
    }
    let note = move |variable: &Node<VariableDefinition>| {
        let fed = fed.get(&variable.name).map(Vec::as_slice).unwrap_or_default();
        let description = own(&variable.description, variable.location(), files)
            .or_else(|| joined(fed.iter().filter_map(|argument| written(&argument.description))));
        // A variable is deprecated when everything that it feeds is.
        let reasons = fed.iter().map(|argument| deprecation(&argument.directives));
        Note { description, deprecation: reasons.reduce(|first, next| next.and(first)).flatten() }
    };
    source.variables.iter().map(note)
}

/// Records the argument or input field that each variable in `value` is given to.
fn find_uses<'a>(
    value: &'a Value,
    declared: &'a InputValueDefinition,
    schema: &'a Schema,
    fed: &mut HashMap<&'a Name, Vec<&'a InputValueDefinition>>,
) {
    match value {
        Value::Variable(name) => fed.entry(name).or_default().push(declared),
        Value::List(items) => items.iter().for_each(|item| find_uses(item, declared, schema, fed)),
        Value::Object(members) => {
            let input = schema.get_input_object(declared.ty.inner_named_type());
            for (name, member) in members {
                if let Some(field) = input.and_then(|input| input.fields.get(name)) {
                    find_uses(member, field, schema, fed);
                }
            }
        }
        _ => {}
    }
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
fn own(
    description: &Option<Node<str>>,
    span: Option<SourceSpan>,
    files: &Files<'_>,
) -> Option<String> {
    if let Some(description) = written(description) {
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
