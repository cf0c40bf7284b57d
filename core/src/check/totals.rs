//! The rules about a tool as a whole.

use super::Breach;
use crate::input::SourceTool;
use crate::json::Json;
use crate::profile::Rule;
use crate::schema::{Id, Measure, Recursion, Tree};

pub(super) fn breach(
    rule: &Rule,
    tool: &SourceTool<'_>,
    measured: Option<(&Tree, Measure)>,
    position: usize,
    prefix: &str,
) -> Option<Breach> {
    let at_root = |message: String| Some(("/inputSchema".to_owned(), message));
    let over = |count: usize, most: usize, what: &str| {
        at_root(format!("has {count} {what}, and the target takes {most}")).filter(|_| count > most)
    };
    let recurs = |kind: Recursion| {
        measured.is_some_and(|(tree, _)| !tree.recursive(Id::ROOT, kind).is_empty())
    };
    let measure = measured.map(|(_, measure)| measure).unwrap_or_default();
    match rule {
        Rule::ToolName(names)
            if !names.alphabet().allows(tool.name)
                || tool.name.len() + prefix.len() > names.alphabet().max_length =>
        {
            let with_prefix = if prefix.is_empty() { "" } else { ", with the host's prefix," };
            Some(("/name".to_owned(), format!("must{with_prefix} be {names}")))
        }
        Rule::MaxTools(most) if position > *most => {
            Some((String::new(), format!("is past the {most} tools that one request may have")))
        }
        Rule::ObjectRoot if tool.schema.get("type").and_then(Json::as_str) != Some("object") => {
            at_root("must say \"type\": \"object\"".to_owned())
        }
        Rule::RootProperties if tool.schema.get("properties").is_none() => {
            at_root("must have `properties`".to_owned())
        }
        Rule::ValidSchema => metaschema_breach(tool.schema),
        Rule::NoRecursion if recurs(Recursion::Any) => at_root("is recursive".to_owned()),
        Rule::RecursionCanEnd if recurs(Recursion::Unavoidable) => at_root(
            "recurs without passing through an optional property or a list that may be empty"
                .to_owned(),
        ),
        Rule::MaxLevels(most) => over(measure.levels, *most, "levels"),
        Rule::MaxProperties(most) => over(measure.properties, *most, "properties"),
        Rule::MaxEnumValues(most) => over(measure.enum_values, *most, "enum members"),
        Rule::MaxLongEnumCharacters(most) => {
            over(measure.long_enum_characters, *most, "characters in one long enum")
        }
        Rule::MaxCharacters(most) => {
            over(measure.characters, *most, "characters in names and enum members")
        }
        Rule::MaxBranches(most) => over(measure.most_branches, *most, "branches in one union"),
        Rule::MaxBytes(most) => over(tool.schema.to_string().len(), *most, "bytes"),
        _ => None,
    }
}

fn metaschema_breach(schema: &Json) -> Option<Breach> {
    let document = schema.to_serde();
    let error = jsonschema::draft202012::meta::validate(&document).err()?;
    Some((
        format!("/inputSchema{}", error.instance_path()),
        format!("is not valid in JSON Schema 2020-12: {}", error.masked()),
    ))
}
