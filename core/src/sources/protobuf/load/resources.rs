//! Says how a resource is named, in each field that holds such a name (AIP-122).
//!
//! It is said in words and not enforced, since servers also take aliases and wildcards.

use std::collections::HashMap;

use super::Api;
use super::annotations::Annotations;
use crate::diagnostic::Error;
use crate::json::{Json, Set};
use crate::sources::protobuf::types::{Origin, list};

/// Every reference repeats them.
const MOST_PATTERNS: usize = 8;
const LONGEST_PATTERN: usize = 400;

pub(super) fn describe_names(api: &mut Api, files: usize) -> Result<(), Error> {
    let (types, annotations) = (&api.types, Annotations::new(&api.descriptor_set, &api.notes)?);
    let word = |option: &Json, key| option.get(key).and_then(Json::as_str).map(str::to_owned);
    let patterns_of = |resource: &Json| -> Vec<String> {
        let patterns = resource.get("pattern").and_then(Json::as_array).unwrap_or_default();
        let patterns = patterns.iter().filter_map(Json::as_str);
        let patterns = patterns.filter(|it| *it != "*" && it.len() <= LONGEST_PATTERN);
        patterns.take(MOST_PATTERNS).map(str::to_owned).collect()
    };
    let mut by_type = HashMap::new();
    let mut named: HashMap<&Origin, Vec<String>> = HashMap::new();
    for file in 0..files as i32 {
        let defined =
            annotations.read(types, "FileOptions", "[google.api.resource_definition]", &[file])?;
        for resource in defined.as_array().unwrap_or_default() {
            by_type.extend(word(resource, "type").map(|name| (name, patterns_of(resource))));
        }
    }
    for message in &types.messages {
        let resource =
            annotations.read(types, "MessageOptions", "[google.api.resource]", &message.origin)?;
        let Some(name) = word(&resource, "type") else { continue };
        let field = message.field(word(&resource, "nameField").as_deref().unwrap_or("name"));
        named.extend(field.map(|field| (&field.origin, patterns_of(&resource))));
        by_type.insert(name, patterns_of(&resource));
    }
    for field in types.messages.iter().flat_map(|message| &message.fields) {
        let reference = annotations.read(
            types,
            "FieldOptions",
            "[google.api.resource_reference]",
            &field.origin,
        )?;
        let patterns = |key| by_type.get(&word(&reference, key)?);
        if let Some(own) = patterns("type") {
            named.insert(&field.origin, own.clone());
        } else if let Some(children) = patterns("childType") {
            named.insert(&field.origin, children.iter().filter_map(|it| parent(it)).collect());
        }
    }
    for (origin, patterns) in named {
        let comment = api.notes.comment(origin).unwrap_or_default();
        // Many comments already give a pattern, with stars or other names for its variables.
        let (told, patterns) = (with_stars(comment), Set::from_iter(patterns));
        if !patterns.is_empty() && !patterns.iter().any(|it| told.contains(&with_stars(it))) {
            let lead = if patterns.len() == 1 { "Format" } else { "Formats" };
            api.notes.append(origin, &format!("{lead}: {}.", list(patterns)));
        }
    }
    Ok(())
}

/// `shelves/{shelf}` for `shelves/{shelf}/books/{book}`, and for the singleton `shelves/{shelf}/config`.
fn parent(pattern: &str) -> Option<String> {
    let (rest, last) = pattern.rsplit_once('/')?;
    Some(if last.starts_with('{') { rest.rsplit_once('/')?.0 } else { rest }.to_owned())
}

fn with_stars(text: &str) -> String {
    let parts = text.split('{').map(|part| part.split_once('}').map_or(part, |(_, after)| after));
    parts.collect::<Vec<_>>().join("*")
}
