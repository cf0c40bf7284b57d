//! Lets files of editions 2023 and 2024 through a compiler that predates them.
//!
//! Such a file is parsed as proto3, whose fields need no label, and linked as proto2, which forbids
//! least. Then it gets its edition back. Its `features` are ordinary options until `features.rs`.

use prost_reflect::prost::encoding::{bytes, string, uint64};

use super::{outline, source};
use crate::diagnostic::Error;
use crate::sources::protobuf::codec::wire::{self, Payload};

/// The fields of `FileDescriptorProto`.
pub(super) const SYNTAX: u32 = 12;
const EDITION: u32 = 14;
/// Each edition with its number in `descriptor.proto`.
const EDITIONS: [(&str, u64); 2] = [("2023", 1000), ("2024", 1001)];
/// The option that stands where a `default` stood. Proto3 has none, and no call needs one.
pub(super) const NO_DEFAULT: &str = "unread_default";

/// The edition that a source declares. For an unknown one, `Err` has the offset of its name.
pub(super) fn of_source(text: &str) -> Result<Option<u64>, usize> {
    let mut tokens = source::tokens(text.trim_start_matches('\u{feff}'));
    let [Some((_, "edition")), Some((_, "=")), Some((offset, name))] =
        [(); 3].map(|()| tokens.next())
    else {
        return Ok(None);
    };
    let known = EDITIONS.iter().find(|(known, _)| *known == name.trim_matches(['"', '\'']));
    known.map(|&(_, number)| Some(number)).ok_or(offset)
}

/// The edition of an encoded file whose syntax is `editions`.
pub(super) fn of_descriptor(name: &str, file: &[u8]) -> Result<u64, Error> {
    let numbers = wire::records(file).filter_map(|record| match record? {
        (EDITION, Payload::Varint(number)) => Some(number),
        _ => None,
    });
    numbers
        .last()
        .filter(|number| EDITIONS.iter().any(|it| it.1 == *number))
        .ok_or_else(|| unknown(name))
}

pub(super) fn unknown(place: &str) -> Error {
    Error::input(format!("{place}: this protobuf edition is not supported; use 2023 or 2024"))
}

/// The text without what only editions may have, and with each line where it was.
pub(super) fn as_proto3(text: &str) -> String {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    let (mut previous, mut statement) = (";", "");
    let mut tokens = source::tokens(text).enumerate().peekable();
    while let Some((index, (offset, token))) = tokens.next() {
        let next = tokens.peek().map_or("", |(_, (_, next))| next);
        let is_name = |token: &str| token.starts_with(|it: char| it.is_alphabetic() || it == '_');
        let opens = matches!(previous, ";" | "{" | "}");
        statement = match token {
            "reserved" if opens && is_name(next) => token,
            "default" if matches!(previous, "[" | ",") && next == "=" => token,
            "," | "]" if statement == "default" => "",
            ";" => "",
            _ => statement,
        };
        let respelled = match (statement, token) {
            _ if index == 0 => "syntax".to_owned(),
            _ if index == 2 => r#""proto3""#.to_owned(),
            ("reserved", _) if !opens && is_name(token) => format!(r#""{token}""#),
            ("default", "default") if next == "=" => format!("({NO_DEFAULT})=0"),
            ("default", _) => String::new(),
            (_, "export" | "local") if opens && matches!(next, "message" | "enum") => String::new(),
            (_, "option") if previous == "import" => String::new(),
            _ => token.to_owned(),
        };
        out.push_str(text.get(copied..offset).unwrap_or_default());
        out.push_str(&respelled);
        out.extend(std::iter::repeat_n(' ', token.len().saturating_sub(respelled.len())));
        (previous, copied) = (token, offset + token.len());
    }
    out + text.get(copied..).unwrap_or_default()
}

/// A linked set in which each file has the edition that it came with.
pub(super) fn restore(set: &[u8], editions: &[Option<u64>]) -> Result<Vec<u8>, Error> {
    let mut restored = Vec::with_capacity(set.len());
    for (file, edition) in outline::files(set)?.into_iter().zip(editions) {
        let mut file = file.to_vec();
        if let Some(edition) = edition {
            string::encode(SYNTAX, &"editions".to_owned(), &mut file);
            uint64::encode(EDITION, edition, &mut file);
        }
        bytes::encode(1, &file, &mut restored);
    }
    Ok(restored)
}
