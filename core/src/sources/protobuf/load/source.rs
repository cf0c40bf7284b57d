//! Parses one `.proto` file.

use miette::Diagnostic;
use prost_reflect::prost_types::FileDescriptorProto;

use super::{editions, too_deep};
use crate::diagnostic::{Error, Location};

pub(super) fn parse(
    name: &str,
    text: &str,
    most_levels: usize,
) -> Result<FileDescriptorProto, Error> {
    let text =
        text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
    let edition = editions::of_source(&text);
    let text = if let Ok(Some(_)) = edition { editions::as_proto3(&text) } else { text };
    let locate =
        |offset| Location { file: Some(name.to_owned()), ..Location::of_offset(&text, offset) };
    let unknown_edition = edition.err().map(|offset| (offset, Obstacle::Edition));
    if let Some((offset, obstacle)) = unknown_edition.or_else(|| screen(&text, most_levels)) {
        let location = locate(offset);
        let place = place(&location);
        let error = match obstacle {
            Obstacle::Edition => editions::unknown(&place),
            Obstacle::Nesting => too_deep(&place, most_levels),
            Obstacle::MapEntry => Error::input(format!(
                "{place}: the option `map_entry` cannot be set by hand; declare a `map<K, V>` field"
            )),
        };
        return Err(error.at(location));
    }
    protox::file::File::from_source(name, &text).map(Into::into).map_err(|error| {
        let label = error.labels().and_then(Iterator::last);
        let location = locate(label.map_or(text.trim_end().len(), |label| label.offset()));
        fault(&error, Some(location))
    })
}

/// An error of the compiler, with its place and its advice.
pub(super) fn fault(error: &dyn Diagnostic, location: Option<Location>) -> Error {
    let remedy = error.help().map_or("correct the file".to_owned(), |help| help.to_string());
    match location {
        Some(location) => {
            Error::input(format!("{}: {error}; {remedy}", place(&location))).at(location)
        }
        None => Error::input(format!("{error}; {remedy}")),
    }
}

pub(super) fn place(Location { file, line, column }: &Location) -> String {
    format!("{}:{line}:{column}", file.as_deref().unwrap_or_default())
}

/// What the compiler would misreport, overflow its stack on, or panic on.
enum Obstacle {
    Edition,
    Nesting,
    MapEntry,
}

/// The first obstacle and its offset.
fn screen(text: &str, most_levels: usize) -> Option<(usize, Obstacle)> {
    let (mut levels, mut dots, mut previous) = (0_usize, 0, "");
    for (offset, token) in tokens(text) {
        match token {
            "map_entry" if previous == "option" => return Some((offset, Obstacle::MapEntry)),
            "{" | "<" => levels += 1,
            "}" | ">" => levels = levels.saturating_sub(1),
            "." => dots += 1,
            _ => {}
        }
        // Only a name goes on over a dot, and an option's name also over parentheses.
        let in_name = |token| matches!(token, "." | "(" | ")");
        if !in_name(token) && !in_name(previous) {
            dots = 0;
        }
        if levels > most_levels || dots > super::MAX_NESTING {
            return Some((offset, Obstacle::Nesting));
        }
        previous = token;
    }
    None
}

/// Each string, word or other character with its offset, without blanks and comments.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    let all = std::iter::from_fn(move || {
        let offset = text.len() - rest.len();
        let (token, after) =
            rest.split_at_checked(token_length(rest)).filter(|_| !rest.is_empty())?;
        rest = after;
        Some((offset, token))
    });
    all.filter(|(_, it)| {
        !it.starts_with(|first: char| first.is_whitespace() || "/#".contains(first))
    })
}

/// The length of the comment, string, word or character that `text` starts with.
fn token_length(text: &str) -> usize {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let end = match text.as_bytes() {
        [b'/', b'/', ..] | [b'#', ..] => text.find('\n'),
        [b'/', b'*', rest @ ..] => rest.windows(2).position(|pair| pair == b"*/").map(|at| at + 4),
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut is_escaped = false;
            let closing = rest.iter().position(|byte| {
                let closes = *byte == b'\n' || (byte == quote && !is_escaped);
                is_escaped = *byte == b'\\' && !is_escaped;
                closes
            });
            closing.map(|at| at + 2)
        }
        _ if text.starts_with(is_word) => text.find(|character| !is_word(character)),
        _ => text.chars().next().map(char::len_utf8),
    };
    end.unwrap_or(text.len())
}
