//! An HTTP response as a tool's result.

use data_encoding::BASE64;

use super::{append, media, members, style, word};
use crate::call::backend::Reply;
use crate::call::result::{self, text_block};
use crate::diagnostic::{DEPTH_CEILING, Limits};
use crate::json::{Json, Map, Text, parse, parse_leniently, text};
use crate::sources::reply::{self, Document};

/// An object with a `status` and no other members than these is a response. Anything else is a body.
const MEMBERS: [&str; 5] = ["status", "statusText", "headers", "body", "bodyBase64"];

/// They say where a new resource or the next page is, and when to try again.
const SHOWN_HEADERS: [&str; 3] = ["Location", "Link", "Retry-After"];

/// The characters of a failure's body that the model is shown.
const EXCERPT: usize = 8000;

enum Content {
    Empty,
    Json(Json),
    Text(Text),
    Bytes(Vec<u8>),
}

pub(super) fn to_result(reply: Reply<'_>, has_output_schema: bool, limits: &Limits) -> Json {
    let value = match reply {
        Reply::Binary(bytes) => Json::object([
            (text!("status"), Json::integer(200)),
            (text!("bodyBase64"), Json::string(BASE64.encode(bytes))),
        ]),
        Reply::Json(text) => {
            parse(text, DEPTH_CEILING).map_or_else(|_| unparsed(text), |it| it.value)
        }
    };
    let status = status_of(&value);
    let response = if status.is_some() { value } else { Json::object([(text!("body"), value)]) };
    let status = status.unwrap_or(200);
    let header = |name: &str| {
        let found = members(response.get("headers")).find(|(it, _)| it.eq_ignore_ascii_case(name));
        let mut joined = String::new();
        for value in found.into_iter().flat_map(|(_, value)| style::items(value)) {
            append(&mut joined, ", ", &style::plain(value));
        }
        joined
    };
    let mut shown = String::new();
    for name in SHOWN_HEADERS.into_iter().filter(|name| !header(name).is_empty()) {
        append(&mut shown, "\n", &format!("{name}: {}", header(name)));
    }
    let media_type = header("content-type");
    let content = content(&response, &media_type, limits);
    if status >= 300 && status != 304 {
        // In another encoding, most of an error's words can still be read.
        let content = match content {
            Content::Bytes(bytes) if media::is_text(&media_type) && !bytes.contains(&0) => {
                Content::Text(String::from_utf8_lossy(&bytes).into_owned().into())
            }
            other => other,
        };
        return result::error(&failure(status, &shown, content));
    }

    let mut structured = has_output_schema.then(|| Json::object([]));
    let block = match content {
        Content::Empty => {
            let meaning = if status == 304 { "nothing has changed" } else { "it succeeded" };
            text_block(&Json::string(format!("HTTP {status}: {meaning}, and there is no content.")))
        }
        Content::Json(value) => text_block(structured.insert(value)),
        Content::Text(text) => text_block(&Json::String(text)),
        Content::Bytes(bytes) => binary_block(&bytes, &media::essence(&media_type)),
    };
    let mut blocks = vec![block];
    blocks.extend((!shown.is_empty()).then(|| text_block(&Json::string(shown))));
    let mut result = Map::default();
    result.insert(text!("content"), Json::array(blocks));
    if let Some(structured) = structured {
        result.insert(text!("structuredContent"), structured);
    }
    result.into()
}

/// A reply that nests too deeply to be read is shown whole, but its status still counts.
fn unparsed(text: &str) -> Json {
    let status = parse_leniently(text, 1).ok().and_then(|it| status_of(&it.value));
    let status = Json::integer(status.unwrap_or(200).into());
    Json::object([(text!("status"), status), (text!("body"), Json::string(text))])
}

fn status_of(reply: &Json) -> Option<u16> {
    let status = reply.get("status")?.as_f64()? as u16;
    let is_response = members(Some(reply)).all(|(key, _)| MEMBERS.contains(&key.as_str()));
    (is_response && (100..600).contains(&status)).then_some(status)
}

fn content(response: &Json, media_type: &str, limits: &Limits) -> Content {
    let essence = media::essence(media_type);
    let is_binary = essence == "application/pdf"
        || (!media::is_text(&essence)
            && ["image/", "audio/"].iter().any(|it| essence.starts_with(it)));
    let text = match (response.get("body"), word(response, "bodyBase64")) {
        (Some(Json::String(text)), _) => text.clone(),
        (None | Some(Json::Null), encoded) => {
            let bytes = BASE64.decode(encoded.as_bytes()).unwrap_or_else(|_| encoded.into());
            match String::from_utf8(bytes).map_err(|error| error.into_bytes()) {
                Ok(text) => text.into(),
                Err(bytes) if media_type.to_ascii_lowercase().contains("iso-8859-1") => {
                    bytes.into_iter().map(char::from).collect::<String>().into()
                }
                Err(bytes) => return Content::Bytes(bytes),
            }
        }
        (Some(value), _) if value.depth() <= limits.depth => return Content::Json(value.clone()),
        (Some(value), _) => return Content::Text(value.to_string().into()),
    };
    if text.is_empty() {
        return Content::Empty;
    }
    if is_binary || text.contains('\0') {
        return Content::Bytes(text.as_bytes().to_vec());
    }
    if (essence.is_empty() || media::is_json(&essence))
        && let Ok(Document::Parsed(value)) = reply::read_json(Reply::Json(&text), false, limits)
    {
        return Content::Json(value);
    }
    Content::Text(text)
}

fn binary_block(bytes: &[u8], essence: &str) -> Json {
    let media_type = if essence.is_empty() { "application/octet-stream" } else { essence };
    let (data, mime) = (Json::string(BASE64.encode(bytes)), Json::string(media_type));
    let object = |members: &[(&str, &Json)]| {
        Json::object(members.iter().map(|&(key, value)| (key.into(), value.clone())))
    };
    match media_type.split('/').next() {
        Some(kind @ ("image" | "audio")) => {
            object(&[("type", &Json::string(kind)), ("data", &data), ("mimeType", &mime)])
        }
        _ => {
            let uri = Json::string("urn:toolshape:reply");
            let resource = object(&[("uri", &uri), ("mimeType", &mime), ("blob", &data)]);
            object(&[("type", &Json::string("resource")), ("resource", &resource)])
        }
    }
}

/// What went wrong, whether other arguments or a later call could help, and the API's own words.
fn failure(status: u16, headers: &str, content: Content) -> String {
    let meaning = match status {
        300..400 => "the redirect was not followed, but the call may have taken effect",
        401 | 407 => "the credentials are missing or were refused, and no argument can change that",
        403 => "this is not allowed",
        404 | 410 => "nothing was found, so check the names and identifiers in the call",
        409 | 412 => "the call conflicts with the present state",
        408 | 429 | 503 => "try again later",
        400..500 => "the request was refused",
        _ => "the server failed, and the call may still have taken effect",
    };
    let mut message = format!("The API answered HTTP {status}: {meaning}.");
    append(&mut message, "\n", headers);
    let body = match content {
        Content::Empty => String::new(),
        Content::Bytes(bytes) => format!("({} bytes that are not text)", bytes.len()),
        Content::Text(text) => match between(&text, "<title>", "</title>") {
            Some(title) if text.contains("<html") => {
                format!("(an HTML page, \"{}\")", title.trim())
            }
            _ => text.to_string(),
        },
        // The sentences of problem details, RFC 9457, come first.
        Content::Json(mut value) => {
            let mut lines = String::new();
            for key in ["title", "detail"] {
                if !word(&value, key).is_empty() {
                    append(&mut lines, ": ", word(&value, key));
                    value.as_object_mut().map(|it| it.remove(key));
                }
            }
            if value.as_object().is_none_or(|it| !it.is_empty()) {
                append(&mut lines, "\n", &value.to_string());
            }
            lines
        }
    };
    let cut = body.char_indices().nth(EXCERPT).and_then(|(end, _)| body.get(..end));
    append(&mut message, "\n", cut.unwrap_or(&body));
    message + if cut.is_some() { "… (cut short)" } else { "" }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
