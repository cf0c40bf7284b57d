//! A value as text in a path, a query, a header, a cookie or a form. Its rule may have:
//!
//! - `style`: `label`, `matrix`, `deepObject` or `cookie`. Without one, it is the place's own.
//! - `explode` and `allowReserved`, as in OpenAPI, and `delimiter` where that is no comma.
//! - `json`: the value is written as JSON text.
//! - `keys`: those that an exploded object may have. Or `reserved`: those that it may not have.

use super::{append, is_set, media, members, word, words};
use crate::fit::tool::headers::is_token;
use crate::json::Json;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Path,
    Query,
    Header,
    Cookie,
    /// A part of a multipart body.
    Part,
}

/// What a value must be like to be sent.
pub(super) type Requirement = &'static str;

/// A value under its parameter's name, or under a key of its own. Both are escaped.
pub(super) type Pair = (Option<String>, String);

const DELIMITER_IN_ITEM: Requirement =
    "must not hold the character that the API puts between its items";
const KEY_REFUSED: Requirement =
    "must not have a key that the API does not declare for it, or that names another parameter";

/// The text for a parameter. `None` for what RFC 6570 calls undefined: null, `[]` and `{}`.
pub(super) fn write(
    name: &str,
    value: &Json,
    rule: &Json,
    place: Place,
) -> Result<Option<String>, Requirement> {
    let pairs = pairs(name, value, rule, place)?;
    let style = word(rule, "style");
    let (first, separator, is_named) = match (style, place) {
        ("label", _) => (".", ".", false),
        ("matrix", _) => (";", ";", true),
        (_, Place::Path | Place::Header) => ("", ",", false),
        (_, Place::Cookie) => ("", "; ", true),
        _ => ("", "&", true),
    };
    let name = if place == Place::Cookie { name.to_owned() } else { escape(name, None) };
    let mut text = String::new();
    for (index, (key, value)) in pairs.iter().enumerate() {
        if place == Place::Cookie && (value.contains(';') || !key.as_deref().is_none_or(is_token)) {
            return Err("must not hold `;`, or a key that is no cookie's name");
        }
        text += if index == 0 { first } else { separator };
        if let Some(key) = key.as_ref().or(is_named.then_some(&name)) {
            text += key;
            text += if style == "matrix" && value.is_empty() { "" } else { "=" };
        }
        text += value;
    }
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t')) {
        return Err("must be printable ASCII on one line, since it is sent in a header");
    }
    Ok((!pairs.is_empty()).then_some(text))
}

pub(super) fn pairs(
    name: &str,
    value: &Json,
    rule: &Json,
    place: Place,
) -> Result<Vec<Pair>, Requirement> {
    let style = word(rule, "style");
    let is_verbatim = matches!(place, Place::Header | Place::Part) || style == "cookie";
    // What would end the value, or start another, is escaped whatever `allowReserved` says.
    let reserved = if place == Place::Path { ":@!$&'()*+,=" } else { ":/?@!$'()*," };
    let reserved = is_set(rule, "allowReserved").then_some(reserved);
    let spell = |text: &str, reserved| match is_verbatim {
        true => text.to_owned(),
        false => escape(text, reserved),
    };
    let mut pairs = Vec::new();
    let mut add = |key: Option<&str>, text: &str| {
        pairs.push((key.map(|key| spell(key, None)), spell(text, reserved)));
    };
    let adds_keys = matches!(place, Place::Query | Place::Cookie | Place::Part);
    let may_add_keys = rule.get("keys").or(rule.get("reserved")).is_some();
    match value {
        Json::Null => {}
        _ if is_set(rule, "json") => add(None, &value.to_string()),
        Json::Array(_) | Json::Object(_) if style == "deepObject" => nest(name, value, &mut add)?,
        Json::Array(_) | Json::Object(_) if !is_set(rule, "explode") => {
            let mut texts = Vec::new();
            for (key, member) in members(Some(value)).filter(|(_, member)| !member.is_null()) {
                texts.extend([key.to_string(), plain(member)]);
            }
            texts.extend(value.as_array().unwrap_or_default().iter().flat_map(items).map(plain));
            // Unlike a comma, any other delimiter is escaped just as the text around it is.
            let delimiter = word(rule, "delimiter");
            let mut joined = String::new();
            for (index, text) in texts.iter().enumerate() {
                match delimiter {
                    _ if !delimiter.is_empty() && text.contains(delimiter) => {
                        return Err(DELIMITER_IN_ITEM);
                    }
                    _ if index == 0 => {}
                    "" => joined.push(','),
                    _ => joined += &spell(delimiter, None),
                }
                joined += &spell(text, reserved);
            }
            pairs.extend((!texts.is_empty()).then_some((None, joined)));
        }
        Json::Object(object) if may_add_keys || !adds_keys => {
            for (key, member) in object.iter() {
                check_key(key, rule)?;
                items(member).for_each(|item| add(Some(key), &plain(item)));
            }
        }
        _ => items(value).for_each(|item| add(None, &plain(item))),
    }
    Ok(pairs)
}

/// `name[key][0]`. OpenAPI defines the first level, and the others are as Rails, PHP and `qs` read them.
fn nest(
    name: &str,
    value: &Json,
    add: &mut dyn FnMut(Option<&str>, &str),
) -> Result<(), Requirement> {
    match value {
        Json::Null => {}
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                nest(&format!("{name}[{index}]"), item, add)?;
            }
        }
        Json::Object(object) => {
            for (key, member) in object.iter() {
                // Each value repeats the keys above it, so long ones would multiply the size.
                if key.is_empty() || key.contains(['[', ']']) || name.len() + key.len() > 1000 {
                    return Err("must not have a key that is empty, very long, or holds a bracket");
                }
                nest(&format!("{name}[{key}]"), member, add)?;
            }
        }
        _ => add(Some(name), &plain(value)),
    }
    Ok(())
}

fn check_key(key: &str, rule: &Json) -> Result<(), Requirement> {
    // Some servers ignore case, and some read `key[]` as `key`.
    let stem = |key| str::split(key, '[').next().unwrap_or_default().trim();
    let is_allowed = match rule.get("keys") {
        Some(_) => words(rule, "keys").any(|known| known == key),
        None => {
            key.len() <= 1000
                && !words(rule, "reserved").any(|it| stem(it).eq_ignore_ascii_case(stem(key)))
        }
    };
    if is_allowed { Ok(()) } else { Err(KEY_REFUSED) }
}

/// One field of a form. Its rule has a style, or else may have the media `type` of each item.
pub(super) fn form_field(name: &str, value: &Json, rule: &Json) -> Result<String, Requirement> {
    if rule.get("explode").is_some() {
        return Ok(write(name, value, rule, Place::Query)?.unwrap_or_default());
    }
    if name.len() > 1000 {
        return Err(KEY_REFUSED);
    }
    let is_json = media::is_json(word(rule, "type"));
    let mut text = String::new();
    for item in items(value) {
        let item = if is_json { item.to_string() } else { plain(item) };
        append(&mut text, "&", &format!("{}={}", escape(name, None), escape(&item, None)));
    }
    Ok(text)
}

/// A parameter that is `in: querystring`. It is a form if its rule has an `encoding`.
pub(super) fn whole_query(value: &Json, rule: &Json) -> Result<String, Requirement> {
    let Some(encoding) = rule.get("encoding") else {
        return Ok(pairs("", value, rule, Place::Query)?.pop().unwrap_or_default().1);
    };
    let mut query = String::new();
    for (key, member) in members(Some(value)) {
        check_key(key, rule)?;
        append(
            &mut query,
            "&",
            &form_field(key, member, encoding.get(key).unwrap_or(&Json::Null))?,
        );
    }
    Ok(query)
}

/// The items of a list, or else the value itself, without nulls.
pub(super) fn items(value: &Json) -> impl Iterator<Item = &Json> {
    value.as_array().unwrap_or(std::slice::from_ref(value)).iter().filter(|item| !item.is_null())
}

/// A string as it is, and any other value as JSON.
pub(crate) fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Percent-encodes all but unreserved characters. With `reserved`, those stay too, and so do escapes.
pub(crate) fn escape(text: &str, reserved: Option<&str>) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, byte) in text.bytes().enumerate() {
        let digits = || text.as_bytes().get(at + 1..at + 3).unwrap_or(b"?");
        let is_escape = || byte == b'%' && digits().iter().all(u8::is_ascii_hexdigit);
        if byte.is_ascii_alphanumeric()
            || b"-._~".contains(&byte)
            || reserved.is_some_and(|it| it.as_bytes().contains(&byte) || is_escape())
        {
            escaped.push(byte.into());
        } else {
            escaped += percent_encoding::percent_encode_byte(byte);
        }
    }
    escaped
}
