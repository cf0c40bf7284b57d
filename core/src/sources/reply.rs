//! What backends share in reading a reply. The call has happened by then, so what cannot be
//! described must still reach the caller, and not as an error that would make it call again.

use serde::de::IgnoredAny;

use crate::call::backend::Reply;
use crate::call::result;
pub(super) use crate::call::result::raw_name;
use crate::diagnostic::{ErrorKind, Limits};
use crate::json::{self, Json, Map, Text, text};

/// A reply that is JSON.
pub(super) enum Document {
    Parsed(Json),
    /// Well formed, but beyond what can be parsed here, for the reason given.
    Unparsed {
        text: Text,
        reason: &'static str,
    },
}

pub(super) const TOO_LARGE: &str = "exceeds the limit `inputBytes`";

/// The JSON that `reply` holds, or why it holds none. Where an object is expected, a string is a
/// body that the caller has not parsed.
pub(super) fn read_json(
    reply: Reply<'_>,
    expects_object: bool,
    limits: &Limits,
) -> Result<Document, String> {
    let text = match reply {
        Reply::Json(text) => text,
        Reply::Binary(bytes) => str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?,
    };
    let text = text.trim_start_matches('\u{feff}');
    if expects_object
        && text.trim_start().starts_with('"')
        && let Ok(Json::String(body)) = json::parse(text, 0).map(|parsed| parsed.value)
    {
        return read_json(Reply::Json(&body), false, limits);
    }
    let reason = match (text.len() <= limits.input_bytes).then(|| json::parse(text, limits.depth)) {
        Some(Ok(parsed)) => return Ok(Document::Parsed(parsed.value)),
        None => TOO_LARGE,
        Some(Err(error)) if error.kind() == ErrorKind::LimitExceeded => "exceeds the limit `depth`",
        Some(Err(_)) => "has a number that no double holds",
    };
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| format!("malformed JSON: {error}"))?;
    Ok(Document::Unparsed { text: text.into(), reason })
}

/// The result for a reply that is passed on as text. Its structured content is empty, since a
/// client demands some where a tool has an output schema.
pub(super) fn unparsed_result(text: Text, reason: &str, is_error: bool) -> Json {
    let note = format!("The backend answered. Its reply {reason}, so it follows as it came.");
    let mut result = result::structured(Json::object([]), is_error);
    if let Some(members) = result.as_object_mut() {
        let block = |text| {
            Json::object([
                (text!("type"), Json::string("text")),
                (text!("text"), Json::String(text)),
            ])
        };
        members.insert(text!("content"), Json::array([block(note.into()), block(text)]));
    }
    result
}

/// Renames each member that the output schema would refuse from `name` to `name@raw`. Output schemas
/// are open, so a client that checks the result then accepts it, with all its data.
pub(super) fn set_aside(members: &mut Map<Json>, fits: impl Fn(&str, &Json) -> bool) {
    for index in 0..members.len() {
        if let Some((name, _)) = members.at(index).filter(|(name, value)| !fits(name, value)) {
            members.rename(index, &raw_name(name));
        }
    }
}
