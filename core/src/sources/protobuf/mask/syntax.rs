//! The text of a field mask, read and written without knowing any message.

pub(super) const RULE: &str = "must be `*`, or lowerCamelCase field paths joined by commas without \
    blanks, such as `title,author.givenName`; put backticks around a map key that has a dot, a \
    comma or a blank";

/// The mask that stands for the whole resource (AIP-134).
pub(super) const EVERYTHING: &str = "*";

/// The paths of a mask.
pub(super) fn paths(mask: &str) -> impl Iterator<Item = &str> {
    let mask = mask.trim();
    split(mask, ',').filter(move |_| !mask.is_empty())
}

/// The parts of a path: each is a field's name or a map's key.
pub(super) fn segments(path: &str) -> Vec<&str> {
    split(path, '.').collect()
}

/// A separator between backticks is part of a key.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |character| {
        is_quoted ^= character == '`';
        character == separator && !is_quoted
    })
}

/// Whether it could be one field's name or one key.
pub(super) fn is_segment(segment: &str) -> bool {
    let needs_backticks = |character: char| character.is_whitespace() || ".,`*".contains(character);
    match between_backticks(segment) {
        Some(inner) => !inner.replace("``", "").contains('`'),
        None => !segment.is_empty() && !segment.contains(needs_backticks),
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn between_backticks(segment: &str) -> Option<&str> {
    segment.strip_prefix('`')?.strip_suffix('`')
}

/// Around an identifier, backticks only say that its case must stay. Not every backend reads them.
pub(super) fn without_needless_backticks(segment: &str) -> &str {
    between_backticks(segment).filter(|inner| is_identifier(inner)).unwrap_or(segment)
}

pub(super) fn in_backticks(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// As protojson reads a path.
pub(crate) fn to_snake_case(path: &str) -> String {
    let mut converted = String::with_capacity(path.len() + 4);
    for character in path.chars() {
        if character.is_ascii_uppercase() {
            converted.push('_');
        }
        converted.push(character.to_ascii_lowercase());
    }
    converted
}

/// As protobuf makes a JSON name. This loses the underscore of `line_1`.
pub(super) fn to_camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut converted = words.next().unwrap_or_default().to_owned();
    for mut characters in words.map(str::chars) {
        converted.extend(characters.next().map(|first| first.to_ascii_uppercase()));
        converted.extend(characters);
    }
    converted
}

/// A path as protojson writes it, if every backend that reads it reads the same path. Runtimes differ
/// on whether they change the case of what is no identifier.
pub(crate) fn to_protojson(path: &str) -> Option<String> {
    let text = to_camel_case(path);
    let is_safe = |segment: &str| is_identifier(segment) || !segment.contains(['_', ',']);
    (to_snake_case(&text) == path && split(path, '.').all(is_safe)).then_some(text)
}

/// The inverse. Protojson writes no underscore, so a name that has one was left as it was.
pub(super) fn from_protojson(path: &str) -> String {
    let read = |segment: &str| match is_identifier(segment) && !segment.contains('_') {
        true => to_snake_case(segment),
        false => segment.to_owned(),
    };
    split(path, '.').map(read).collect::<Vec<_>>().join(".")
}
