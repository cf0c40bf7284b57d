//! HTTP messages, as hosts hand them over.

use std::borrow::Cow;

/// Names in lower case, with their values. A request's include `:method`, `:authority` and `:path`.
pub type Headers = Vec<(String, Vec<u8>)>;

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
        let headers = vec![("content-type".into(), "application/json".into())];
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

fn values<'h>(headers: &'h Headers, name: &str) -> impl Iterator<Item = Cow<'h, str>> {
    headers.iter().filter(move |it| it.0 == name).map(|it| text(&it.1))
}

/// The first value, which is empty if there is none.
pub(super) fn header<'h>(headers: &'h Headers, name: &str) -> Cow<'h, str> {
    values(headers, name).next().unwrap_or_default()
}

pub(super) fn set(headers: &mut Headers, name: &str, value: &str) {
    headers.retain(|it| it.0 != name);
    headers.push((name.to_owned(), value.into()));
}

pub(super) fn has_only(headers: &Headers, name: &str, value: &str) -> bool {
    values(headers, name).eq([value])
}

pub(super) fn has_type(headers: &Headers, word: &str) -> bool {
    let value = header(headers, "content-type");
    value.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_compressed(headers: &Headers) -> bool {
    values(headers, "content-encoding")
        .any(|it| !it.trim().is_empty() && !it.trim().eq_ignore_ascii_case("identity"))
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
        values(headers, "content-type").filter(|it| it.bytes().any(|it| it == b'='));
    if is_compressed(headers) {
        Some("a compressed request cannot be checked; send it without Content-Encoding")
    } else if with_parameters.any(|it| it.split(';').any(is_other_charset)) {
        Some("a request in another charset cannot be checked; send it in UTF-8")
    } else {
        None
    }
}
