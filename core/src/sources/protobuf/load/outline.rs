//! Reads encoded descriptors at the level of records, before any library recurses into them.

use std::collections::HashMap;

use super::too_deep;
use crate::diagnostic::Error;
use crate::sources::protobuf::codec::wire::{self, Payload};
use crate::sources::protobuf::types::Origin;

/// The encoded options of each declaration.
pub(super) type OptionsByOrigin<'a> = HashMap<Origin, &'a [u8]>;

const UNINTERPRETED_OPTION: u32 = 999;
pub(super) const SOURCE_CODE_INFO: u32 = 9;
const BUF_EXTENSION: u32 = 8042;

/// The messages of `descriptor.proto` that have options.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    File,
    Message,
    Field,
    Oneof,
    ExtensionRange,
    Enum,
    EnumValue,
    Service,
    Method,
    Options,
}

impl Part {
    fn child(self, number: u32) -> Option<Self> {
        Some(match (self, number) {
            (Self::File, 4) | (Self::Message, 3) => Self::Message,
            (Self::File, 5) | (Self::Message, 4) => Self::Enum,
            (Self::File, 6) => Self::Service,
            (Self::File, 7) | (Self::Message, 2 | 6) => Self::Field,
            (Self::Message, 5) => Self::ExtensionRange,
            (Self::Message, 8) => Self::Oneof,
            (Self::Enum, 2) => Self::EnumValue,
            (Self::Service, 2) => Self::Method,
            (Self::File | Self::Field, 8)
            | (Self::Message, 7)
            | (Self::Oneof, 2)
            | (Self::ExtensionRange | Self::Enum | Self::EnumValue | Self::Service, 3)
            | (Self::Method, 4) => Self::Options,
            _ => return None,
        })
    }
}

pub(super) fn not_a_set() -> Error {
    Error::input(
        "the descriptor set is cut short or is no FileDescriptorSet; make one with `buf build -o \
         FILE.binpb` or `protoc --include_imports --include_source_info -o FILE.binpb`",
    )
}

/// The files of a descriptor set.
pub(super) fn files(set: &[u8]) -> Result<Vec<&[u8]>, Error> {
    let mut files = Vec::new();
    for record in wire::records(set) {
        if let (1, Payload::Bytes(file)) = record.ok_or_else(not_a_set)? {
            files.push(file);
        }
    }
    if files.is_empty() { Err(not_a_set()) } else { Ok(files) }
}

/// Whether `buf build` says that the file is in the set only because another imports it.
pub(super) fn is_marked_as_import(file: &[u8]) -> bool {
    wire::records(file).any(|record| {
        let Some((BUF_EXTENSION, Payload::Bytes(extension))) = record else { return false };
        wire::records(extension).any(|record| matches!(record, Some((1, Payload::Varint(1)))))
    })
}

/// A file without the fields of these `numbers`.
pub(super) fn without(mut file: &[u8], numbers: &[u32]) -> Vec<u8> {
    let mut kept = Vec::new();
    loop {
        let before = file;
        let Some((number, _)) = wire::read_record(&mut file) else { return kept };
        if !numbers.contains(&number) {
            kept.extend(before.iter().take(before.len() - file.len()));
        }
    }
}

/// Finds the options in the file at `index`, and refuses one that nests more than `most_levels`.
pub(super) fn survey(
    file: &[u8],
    index: usize,
    most_levels: usize,
) -> Result<OptionsByOrigin<'_>, Error> {
    let mut found = HashMap::new();
    let mut pending = vec![(Part::File, vec![index as i32], file)];
    while let Some((part, origin, bytes)) = pending.pop() {
        if part == Part::Field && has_unreadable_default(bytes) {
            return Err(not_a_set());
        }
        let mut counts = [0; 9];
        for record in wire::records(bytes) {
            let (number, payload) = record.ok_or_else(not_a_set)?;
            // Such an option is source text, which would reach the compiler unscreened.
            if part == Part::Options && number == UNINTERPRETED_OPTION {
                return Err(Error::input(
                    "the descriptor set has options that were never resolved; make it with `buf \
                     build` or `protoc`, or give the source files",
                ));
            }
            let (Some(child), Payload::Bytes(bytes)) = (part.child(number), payload) else {
                continue;
            };
            if child == Part::Options {
                found.insert(origin.clone(), bytes);
                pending.push((child, Origin::new(), bytes));
            } else if origin.len() / 2 > most_levels {
                return Err(too_deep("a file in the descriptor set", most_levels));
            } else if let Some(count) = counts.get_mut(number as usize) {
                pending.push((
                    child,
                    [origin.as_slice(), &[number as i32, *count]].concat(),
                    bytes,
                ));
                *count += 1;
            }
        }
    }
    Ok(found)
}

/// Whether a `bytes` field has a default that no compiler writes, and that `prost-reflect` panics on.
fn has_unreadable_default(field: &[u8]) -> bool {
    let records = || wire::records(field).flatten();
    let is_bytes =
        records().any(|record| matches!(record, (5, Payload::Varint(kind)) if kind as i32 == 12));
    let overflows = |part: &str| {
        part.as_bytes()
            .windows(4)
            .any(|it| matches!(it, [b'\\', b'4'..=b'7', b'0'..=b'7', b'0'..=b'7']))
    };
    is_bytes
        && records().any(|record| match record {
            (7, Payload::Bytes(text)) => {
                !text.is_ascii() || String::from_utf8_lossy(text).split(r"\\").any(overflows)
            }
            _ => false,
        })
}
