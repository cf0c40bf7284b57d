//! Media types.

/// The type without its parameters, in lower case.
pub(crate) fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(crate) fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.ends_with("/json") || essence.ends_with("+json") || essence.contains("/x-amz-json")
}

pub(crate) fn is_text(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.starts_with("text/") || essence.ends_with("xml") || is_json(&essence)
}

/// Of the comma-separated `ranges`, the type to send: `wish` if one allows it, or the first that is
/// no wildcard.
pub(super) fn choose<'a>(ranges: &'a str, wish: Option<&'a str>, otherwise: &'a str) -> &'a str {
    let mut ranges = ranges.split(',').map(str::trim).filter(|range| !range.is_empty()).peekable();
    let takes_any = ranges.peek().is_none();
    let allows = |wish: &str, range: &str| match essence(range).strip_suffix('*') {
        Some(start) => start == "*/" || wish.starts_with(start),
        None => essence(range) == wish,
    };
    let wish = wish.filter(|wish| takes_any || ranges.clone().any(|range| allows(wish, range)));
    wish.or_else(|| ranges.find(|range| !range.contains('*'))).unwrap_or(otherwise)
}
