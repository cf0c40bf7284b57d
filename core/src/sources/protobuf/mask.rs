//! `google.protobuf.FieldMask`: one string of lowerCamelCase paths in JSON, and a list of
//! snake_case paths on the wire.

use super::types::{Kind, Message, MessageId, Shape, Types, list};
use crate::diagnostic::Error;
use crate::json::Json;

/// The mask that stands for the whole resource (AIP-134).
const EVERYTHING: &str = "*";

pub(super) const SYNTAX: &str = "must be `*`, or lowerCamelCase field paths joined by commas without \
                                 blanks, such as `title,author.givenName`";

/// The paths of a mask as protojson spells it: `"vibe,someField"` has `vibe` and `some_field`.
///
/// # Errors
///
/// If `text` is neither empty, `*` nor lowerCamelCase paths joined by commas.
pub fn field_mask_to_paths(text: &str) -> Result<Vec<String>, Error> {
    if !is_valid(text) {
        return Err(Error::input(format!("{text:?} is not a field mask: it {SYNTAX}")));
    }
    Ok(paths(text).map(to_snake_case).collect())
}

/// The inverse of [`field_mask_to_paths`].
///
/// # Errors
///
/// If a path would not come back the same, as with `line_1` or `givenName`.
pub fn field_mask_from_paths<S: AsRef<str>>(paths: &[S]) -> Result<String, Error> {
    if matches!(paths, [only] if only.as_ref() == EVERYTHING) {
        return Ok(EVERYTHING.to_owned());
    }
    let converted = paths.iter().map(AsRef::as_ref).map(|path| {
        to_camel_case(path).ok_or_else(|| {
            Error::input(format!(
                "the field mask path {path:?} has no JSON form that converts back to it; a path is \
                 field names in lower case joined by dots, with a letter after each underscore, and \
                 `*` stands alone"
            ))
        })
    });
    Ok(converted.collect::<Result<Vec<_>, _>>()?.join(","))
}

/// The paths of a mask, still in lowerCamelCase.
pub(super) fn paths(text: &str) -> impl Iterator<Item = &str> {
    Some(text.trim()).filter(|text| !text.is_empty()).into_iter().flat_map(|text| text.split(','))
}

pub(super) fn is_valid(text: &str) -> bool {
    text.trim() == EVERYTHING || paths(text).all(is_camel_case)
}

fn is_camel_case(path: &str) -> bool {
    path.as_bytes().split(|&byte| byte == b'.').all(|name| {
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.iter().all(u8::is_ascii_alphanumeric)
    })
}

pub(super) fn to_snake_case(path: &str) -> String {
    let mut converted = String::with_capacity(path.len() + 4);
    for character in path.chars() {
        if character.is_ascii_uppercase() {
            converted.push('_');
        }
        converted.push(character.to_ascii_lowercase());
    }
    converted
}

/// `None` unless the result is valid and converts back to `path`.
fn to_camel_case(path: &str) -> Option<String> {
    let mut words = path.split('_');
    let mut converted = words.next()?.to_owned();
    for word in words {
        let mut characters = word.chars();
        converted.push(characters.next()?.to_ascii_uppercase());
        converted.extend(characters);
    }
    (is_camel_case(&converted) && to_snake_case(&converted) == path).then_some(converted)
}

/// What a mask in another form can only mean: `{"paths": [...]}`, a list, or a string with
/// snake_case or with blanks around its commas.
pub(super) fn respell(value: &Json) -> Option<String> {
    let listed = match value.as_object() {
        Some(members) if members.is_empty() => return Some(String::new()),
        Some(members) if members.len() == 1 => members.get("paths")?,
        _ => value,
    };
    let parts = listed.as_array().unwrap_or(std::slice::from_ref(listed));
    let joined = parts.iter().map(Json::as_str).collect::<Option<Vec<_>>>()?.join(",");
    let respell_name = |name: &str| to_camel_case(name).unwrap_or_else(|| name.to_owned());
    let respell_path = |path: &str| path.trim().split('.').map(respell_name).collect::<Vec<_>>();
    let text =
        paths(&joined).map(|path| respell_path(path).join(".")).collect::<Vec<_>>().join(",");
    is_valid(&text).then_some(text)
}

/// The fields that a mask can name and that an update can change. A mask spells the proto name in
/// lowerCamelCase, whatever the field's `json_name` is.
pub(super) fn field_names(message: &Message) -> String {
    let writable = message.fields.iter().filter(|field| !field.is_output_only);
    list(writable.filter_map(|field| to_camel_case(&field.proto_name)))
}

/// Why a valid mask cannot apply to `resource`, in words that quote none of it.
pub(super) fn fault(types: &Types, resource: MessageId, text: &str) -> Option<String> {
    let mut named = paths(text).filter(|&path| path != EVERYTHING).zip(1..);
    named.find_map(|(path, place)| {
        let reason = follow(types, &types[resource], &to_snake_case(path)).err()?;
        Some(format!("must name fields of `{}`, but path {place} {reason}", types[resource].name))
    })
}

fn follow<'a>(types: &'a Types, mut message: &'a Message, path: &str) -> Result<(), String> {
    let mut names = path.split('.').peekable();
    while let Some(name) = names.next() {
        let Some(field) = message.field(name).filter(|field| field.proto_name == name) else {
            let valid = field_names(message);
            return Err(format!("names no field of `{}`, which has {valid}", message.name));
        };
        match (field.shape, field.kind) {
            (Shape::Single, Kind::Message(inner)) => message = &types[inner],
            (Shape::List { .. }, _) | (Shape::Single, Kind::Primitive(_) | Kind::Enum(_))
                if names.peek().is_some() =>
            {
                return Err(format!("goes on past `{}`, which is replaced whole", field.name));
            }
            // What follows is a key of a map, or lies in a well-known type.
            _ => break,
        }
    }
    Ok(())
}
