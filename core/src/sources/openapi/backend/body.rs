//! The body of a request. Its rule may have:
//!
//! - `kind`: `json`, `form`, `multipart`, `text` or `file`. `type`: the media types that it may have.
//! - `argument`: the one that is the body. Without it, all that are no parameters are its fields.
//! - `fields`: those that it may have, if not any. Or `reserved`: those that it may not have.
//! - `needs`: the fields that it has if it has any.
//! - `required`: it is sent even with no fields.
//! - `encoding`: a rule for each field of a form. In a multipart body, `file` marks a file.

use data_encoding::BASE64;
use percent_encoding::percent_decode_str;

use super::style::{self, Place, Requirement};
use super::{Refused, append, is_set, media, members, refuse, word, words};
use crate::call::request::HttpBody;
use crate::fit::tool::headers::is_token;
use crate::json::{Json, Map, Step};
use crate::validate::{Kind, Violation};

const BYTES: &str = "application/octet-stream";
const BOUNDARY: &str = "toolshape-boundary-";

/// The media type and the body, if the request has one.
pub(super) fn write(
    operation: &Json,
    arguments: &Json,
) -> Result<Option<(String, HttpBody)>, Refused> {
    let Some(rule) = operation.get("body") else { return Ok(None) };
    let whole = rule.get("argument").and_then(Json::as_str);
    let value = match whole {
        Some(argument) => arguments.get(argument).cloned(),
        None => fields(operation, rule, arguments)?,
    };
    let Some(value) = value else { return Ok(None) };
    let rule_for = |name| rule.get("encoding").and_then(|it| it.get(name)).unwrap_or(&Json::Null);
    let refuse = |field: &str, requirement| refuse(whole.unwrap_or(field), requirement);
    let mut media_type = word(rule, "type").to_owned();
    let bytes = match (word(rule, "kind"), &value) {
        ("json", _) => value.to_string().into_bytes(),
        (_, Json::Null) => return Ok(None),
        ("form", Json::Object(fields)) => {
            let mut text = String::new();
            for (name, value) in fields.iter() {
                let field = style::form_field(name, value, rule_for(name));
                append(&mut text, "&", &field.map_err(|it| refuse(name, it))?);
            }
            text.into_bytes()
        }
        ("multipart", Json::Object(fields)) => {
            // Servers that stream an upload need the parts in the order that they declare.
            let declared = words(rule, "fields").filter_map(|name| fields.get_key_value(name));
            let as_sent = fields.iter().filter(|_| rule.get("fields").is_none());
            let mut parts = Vec::new();
            for (name, value) in declared.chain(as_sent) {
                add_parts(name, value, rule_for(name), &mut parts)
                    .map_err(|it| refuse(name, it))?;
            }
            let boundary = boundary(&parts);
            media_type = format!("multipart/form-data; boundary={boundary}");
            let mut bytes = Vec::new();
            for part in parts {
                bytes.extend([b"--", boundary.as_bytes(), b"\r\n", &part, b"\r\n"].concat());
            }
            bytes.extend([b"--", boundary.as_bytes(), b"--\r\n"].concat());
            bytes
        }
        ("form" | "multipart", _) => return Err(refuse("", "must be an object of fields")),
        ("file", _) => {
            let file = File::read(&value).map_err(|it| refuse("", it))?;
            media_type = media::choose(&media_type, file.media_type.as_deref(), BYTES).to_owned();
            file.bytes
        }
        _ => style::plain(&value).into_bytes(),
    };
    let body = String::from_utf8(bytes)
        .map_or_else(|error| HttpBody::Binary(error.into_bytes()), HttpBody::Text);
    Ok(Some((media_type, body)))
}

/// The object of the arguments that are no parameters. `None` where an optional body has none.
fn fields(operation: &Json, rule: &Json, arguments: &Json) -> Result<Option<Json>, Refused> {
    let is_parameter = |name| operation.get("parameters").and_then(|it| it.get(name)).is_some();
    let mut fields = Map::default();
    for (name, value) in members(Some(arguments)).filter(|(name, _)| !is_parameter(name)) {
        let is_among = |list| words(rule, list).any(|it| it == name);
        if is_among("reserved") || (rule.get("fields").is_some() && !is_among("fields")) {
            return Err(refuse(name, "is not an argument of this tool; leave it out"));
        }
        fields.insert(name.clone(), value.clone());
    }
    if fields.is_empty() && !is_set(rule, "required") {
        return Ok(None);
    }
    match words(rule, "needs").find(|name| !fields.contains_key(name)) {
        Some(name) => {
            let kind = Kind::Missing { given: None };
            Err(Box::new(Violation::new(&[Step::Key(name.clone())], kind)))
        }
        None => Ok(Some(fields.into())),
    }
}

/// Adds the parts for one field, each with its headers.
fn add_parts(
    name: &str,
    value: &Json,
    rule: &Json,
    parts: &mut Vec<Vec<u8>>,
) -> Result<(), Requirement> {
    if name.len() > 1000 {
        return Err("must not have a very long key");
    }
    let mut add = |name: &str, file_name: Option<&str>, media_type: &str, content: &[u8]| {
        let mut head = format!("Content-Disposition: form-data; name={}", quoted(name));
        head.extend(file_name.map(|it| format!("; filename={}", quoted(it))));
        append(&mut head, "\r\nContent-Type: ", media_type);
        parts.push([head.as_bytes(), b"\r\n\r\n", content].concat());
    };
    if rule.get("explode").is_some() {
        for (key, text) in style::pairs(name, value, rule, Place::Part)? {
            add(key.as_deref().unwrap_or(name), None, "", text.as_bytes());
        }
        return Ok(());
    }
    for item in style::items(value) {
        let is_nested = matches!(item, Json::Array(_) | Json::Object(_));
        if is_set(rule, "file") && item.as_str().is_some() {
            let file = File::read(item)?;
            let media_type = media::choose(word(rule, "type"), file.media_type.as_deref(), BYTES);
            add(name, Some(file.name.as_deref().unwrap_or(name)), media_type, &file.bytes);
            continue;
        }
        let declared = media::choose(word(rule, "type"), None, "");
        match media::is_json(declared) {
            true => add(name, None, declared, item.to_string().as_bytes()),
            false if is_nested => add(name, None, "application/json", item.to_string().as_bytes()),
            false => add(name, None, declared, style::plain(item).as_bytes()),
        }
    }
    Ok(())
}

/// As browsers write a name, and with no backslash that could hide the closing quote.
fn quoted(name: &str) -> String {
    let mut quoted = String::from('"');
    for character in name.chars() {
        match character {
            '"' | '\\' | '\0'..' ' => {
                quoted += percent_encoding::percent_encode_byte(character as u8)
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// The first numbered one that no part holds. It is not random, so that a call always gives the same bytes.
fn boundary(parts: &[Vec<u8>]) -> String {
    let mut taken = Vec::new();
    for window in parts.iter().flat_map(|part| part.windows(BOUNDARY.len() + 8)) {
        let digits =
            window.strip_prefix(BOUNDARY.as_bytes()).and_then(|it| str::from_utf8(it).ok());
        taken.extend(digits.and_then(|it| it.parse::<usize>().ok()));
    }
    let mut is_taken = vec![false; taken.len() + 1];
    for number in taken {
        is_taken.get_mut(number).into_iter().for_each(|it| *it = true);
    }
    format!("{BOUNDARY}{:08}", is_taken.iter().take_while(|it| **it).count())
}

/// A file, which a model gives as its text or as `data:image/png;name=logo.png;base64,…`.
struct File {
    bytes: Vec<u8>,
    media_type: Option<String>,
    name: Option<String>,
}

impl File {
    fn read(value: &Json) -> Result<Self, Requirement> {
        let text = style::plain(value);
        let url = text.strip_prefix("data:").and_then(|it| it.split_once(','));
        let Some((head, data)) =
            url.and_then(|(head, it)| Some((head.strip_suffix(";base64")?, it)))
        else {
            return Ok(Self { bytes: text.into_bytes(), media_type: None, name: None });
        };
        let is_type =
            |it: &String| it.split_once('/').is_some_and(|(a, b)| is_token(a) && is_token(b));
        let name = head.split(';').find_map(|parameter| parameter.strip_prefix("name="));
        Ok(Self {
            bytes: (BASE64.decode(data.as_bytes()))
                .map_err(|_| "must have padded base64 after the comma of its `data:` URL")?,
            media_type: Some(media::essence(head)).filter(is_type),
            name: name.map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned()),
        })
    }
}
