//! HTTP messages, as hosts hand them over.

use std::borrow::Cow;

use super::headers::Headers;

/// A request for the host to send to the upstream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// All of them, except the body's length.
    pub headers: Headers,
    /// JSON text.
    pub body: String,
}

/// A whole response.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Its headers.
    pub headers: Headers,
    /// Its body.
    pub body: Vec<u8>,
}

impl Response {
    pub(super) fn json(status: u16, body: String) -> Self {
        let headers = Headers::from_iter([("content-type", "application/json")]);
        Self { status, headers, body: body.into() }
    }
}

pub(super) fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

/// Checking is several times faster than a lossy reading, and nearly every value passes.
pub(super) fn text(value: &[u8]) -> Cow<'_, str> {
    str::from_utf8(value).map_or_else(|_| String::from_utf8_lossy(value), Cow::Borrowed)
}

/// The first value as text, which is empty if there is none.
pub(super) fn header<'h>(headers: &'h Headers, name: &str) -> Cow<'h, str> {
    text(headers.get(name))
}

pub(super) fn has_type(headers: &Headers, word: &str) -> bool {
    // The word is most often at the end, as in `application/json`.
    let mut parts = headers.get("content-type").windows(word.len()).rev();
    parts.any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_compressed(headers: &Headers) -> bool {
    let mut encodings = headers.values("content-encoding").map(<[u8]>::trim_ascii);
    encodings.any(|it| !it.is_empty() && !it.eq_ignore_ascii_case(b"identity"))
}

/// Why the upstream might read other text from a request's body than the gateway does.
pub(super) fn unreadable_encoding(headers: &Headers) -> Option<&'static str> {
    let is_other_charset = |parameter: &str| {
        parameter.split_once('=').is_some_and(|(name, value)| {
            let value = value.trim().trim_matches('"');
            name.trim().eq_ignore_ascii_case("charset")
                && !["utf-8", "utf8"].iter().any(|it| it.eq_ignore_ascii_case(value))
        })
    };
    let mut with_parameters =
        headers.values("content-type").filter(|it| it.contains(&b'=')).map(text);
    if is_compressed(headers) {
        Some("a compressed request cannot be checked; send it without Content-Encoding")
    } else if with_parameters.any(|it| it.split(';').any(is_other_charset)) {
        Some("a request in another charset cannot be checked; send it in UTF-8")
    } else {
        None
    }
}
