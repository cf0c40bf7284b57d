//! The `content` of a result. Clients refuse a whole result over one block that is not MCP's.

use super::{set_aside, text_block};
use crate::fit::tool::fields;
use crate::json::{Json, Map, text};

/// How the base64 of each kind of file begins.
const SIGNATURES: [(&str, &str); 6] = [
    ("iVBORw0KGg", "image/png"),
    ("/9j/", "image/jpeg"),
    ("R0lGOD", "image/gif"),
    ("UklGR", "image/webp"),
    ("UklGR", "audio/wav"),
    ("SUQz", "audio/mpeg"),
];

/// The blocks that `content` stands for. What cannot be mended becomes text.
pub(super) fn blocks(content: Option<&Json>) -> Vec<Json> {
    let items = content.map(|it| it.as_array().unwrap_or(std::slice::from_ref(it)));
    let given = items.into_iter().flatten().filter(|item| !item.is_null());
    given.map(|item| mended(item).unwrap_or_else(|| text_block(item))).collect()
}

/// The text of each block that has some.
pub(super) fn texts(blocks: &[Json]) -> Vec<&Json> {
    let of_text = blocks.iter().filter(|it| it.get("type").and_then(Json::as_str) == Some("text"));
    let is_blank = |text: &&Json| text.as_str().is_none_or(|text| text.trim().is_empty());
    of_text.filter_map(|block| block.get("text")).filter(|text| !is_blank(text)).collect()
}

fn mended(item: &Json) -> Option<Json> {
    let mut block = item.as_object()?.clone();
    match item.get("type").and_then(Json::as_str) {
        Some(kind @ ("image" | "audio")) => mend_media(&mut block, kind)?,
        Some("resource") => {
            let resource = block.get_mut("resource")?.as_object_mut()?;
            let string = |key| resource.get(key).and_then(Json::as_str);
            string("uri")?;
            string("text").or(string("blob").filter(|blob| is_base64(blob)))?;
            keep_sound(resource, fields::RESOURCE);
        }
        Some("resource_link") => {
            let uri = block.get("uri").filter(|uri| uri.as_str().is_some())?.clone();
            keep_sound(&mut block, fields::LINK);
            block.insert_if_absent(text!("name"), uri);
        }
        Some("text") => {
            // Go leaves out an empty string. Where another member has a value, that may be the text.
            let is_empty = block.iter().all(|(key, value)| key == "type" || value.is_null());
            let text = if is_empty { &Json::string("") } else { block.get("text")? };
            let text = text_block(text);
            block.extend(text.as_object()?.clone());
        }
        // Such as `{"type": "error", "text": "..."}`.
        _ if block.keys().all(|key| key == "type" || key == "text") => {
            return block.get("text").map(text_block);
        }
        _ => return None,
    }
    keep_sound(&mut block, fields::BLOCK);
    Some(block.into())
}

/// Finds the data and its type where a data URL or a vendor's API would have them.
fn mend_media(block: &mut Map<Json>, kind: &str) -> Option<()> {
    let source = block.get("source").and_then(Json::as_object);
    let string = |key| block.get(key).or_else(|| source?.get(key)).and_then(Json::as_text);
    let written = string("data")?;
    let url = written.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    let data = url.map_or(written.as_str(), |(_, data)| data);
    let named = ["mimeType", "mime_type", "media_type"].into_iter().find_map(string);
    let sniffed = || {
        let is_it =
            |(start, name): &(&str, &str)| data.starts_with(start) && name.starts_with(kind);
        SIGNATURES.into_iter().find(is_it).map(|(_, name)| name)
    };
    let name = named.map(|it| it.as_str()).or(url.map(|(name, _)| name)).or_else(sniffed)?;
    let (data, name) = (is_base64(data).then(|| written.substr_from(data))?, Json::string(name));
    if block.insert(text!("data"), Json::String(data)).is_none() {
        block.remove("source");
    }
    block.insert(text!("mimeType"), name);
    Some(())
}

/// As `atob` reads it: white space and padding are optional.
fn is_base64(text: &str) -> bool {
    let digits = text.trim_ascii_end().trim_end_matches('=');
    let (mut count, padding) = (0, text.trim_ascii_end().len() - digits.len());
    let is_digit = |byte: u8| {
        count += 1;
        byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
    };
    digits.bytes().filter(|byte| !byte.is_ascii_whitespace()).all(is_digit)
        && count % 4 != 1
        && (padding == 0 || (padding < 3 && (count + padding) % 4 == 0))
}

/// Sets aside each optional member that has the wrong type. A null says nothing, and is left out.
pub(super) fn keep_sound(members: &mut Map<Json>, shapes: fields::Shapes) {
    for (key, shape) in shapes {
        let Some(value) = members.get_mut(key) else { continue };
        if shape.fits(value) {
            continue;
        }
        let mut plain = value.clone();
        plain.as_object_mut().into_iter().for_each(|it| it.retain(|_, member| !member.is_null()));
        if value.is_null() {
            members.remove(key);
        } else if shape.fits(&plain) {
            *value = plain;
        } else {
            set_aside(members, key);
        }
    }
}
