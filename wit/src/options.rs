//! Option records as the JSON that the core reads, so that every build checks and words them alike.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::types::{DeclarationOptions, Error, ErrorKind, Nullable, Options, Target};

pub(crate) fn for_fit(options: Options) -> Result<toolshape::Options, Error> {
    let targets = options.targets.into_iter().map(|target| match target {
        Target::BuiltIn(name) => Ok(name.into()),
        Target::Profile(document) => parse("targets", &document),
    });
    let target = match <[Value; 1]>::try_from(targets.collect::<Result<Vec<_>, _>>()?) {
        Ok([one]) => Some(one),
        Err(several) => (!several.is_empty()).then(|| several.into()),
    };
    let nullable = options.nullable.map(|spelling| match spelling {
        Nullable::AnyOf => "any-of",
        Nullable::TypeArray => "type-array",
        Nullable::Keyword => "keyword",
        Nullable::Omit => "omit",
    });
    let fields = json!({
        "target": target,
        "nullable": nullable,
        "repair": options.repair,
        "numberHeaders": options.number_headers,
        "applyDefaults": options.apply_defaults,
        "assertFormats": options.assert_formats,
        "namePrefix": options.name_prefix,
        "maxBytes": options.max_bytes,
        "limits": object(options.limits),
    });
    read(fields, options.more)
}

pub(crate) fn for_declarations(
    form: DeclarationOptions,
) -> Result<toolshape::DeclarationOptions, Error> {
    read(json!({"chatCompletions": form.chat_completions}), form.more)
}

/// Reads the members of `fields` that are not null, with those of `more`.
pub(crate) fn read<T: DeserializeOwned>(
    mut fields: Value,
    more: Option<String>,
) -> Result<T, Error> {
    let more = more.map_or(Ok(json!({})), |text| parse("more", &text))?;
    let (Some(members), Value::Object(more)) = (fields.as_object_mut(), more) else {
        return Err(invalid("option `more` must be a JSON object".into()));
    };
    members.retain(|_, value| !value.is_null());
    for (key, value) in more {
        if members.insert(key.clone(), value).is_some() {
            return Err(invalid(format!("option `{key}` is given twice; take it out of `more`")));
        }
    }
    Ok(toolshape::api::parse_options(fields)?)
}

/// Pairs as an object, or null if there are none.
pub(crate) fn object(pairs: Vec<(String, impl Into<Value>)>) -> Value {
    if pairs.is_empty() { Value::Null } else { pairs.into_iter().collect() }
}

/// The JSON text in the option `name`.
pub(crate) fn parse(name: &str, text: &str) -> Result<Value, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    serde_json::from_str(text)
        .map_err(|cause| invalid(format!("option `{name}` holds malformed JSON: {cause}")))
}

fn invalid(message: String) -> Error {
    Error { kind: ErrorKind::InvalidOption, message, location: None }
}
