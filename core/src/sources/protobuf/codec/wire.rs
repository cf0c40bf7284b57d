//! The records of the wire format, without their meaning.

use prost_reflect::prost::encoding::{self, WireType};

/// The value of one record.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Payload<'a> {
    Varint(u64),
    Fixed32(u32),
    Fixed64(u64),
    Bytes(&'a [u8]),
    Group(&'a [u8]),
}

/// The field number and value of each record, ending with `None` at one that is malformed.
pub(crate) fn records(mut bytes: &[u8]) -> impl Iterator<Item = Option<(u32, Payload<'_>)>> {
    std::iter::from_fn(move || {
        if bytes.is_empty() {
            return None;
        }
        let record = read_record(&mut bytes);
        if record.is_none() {
            bytes = &[];
        }
        Some(record)
    })
}

pub(crate) fn read_record<'a>(bytes: &mut &'a [u8]) -> Option<(u32, Payload<'a>)> {
    let (number, wire_type) = encoding::decode_key(bytes).ok()?;
    if wire_type == WireType::StartGroup {
        return Some((number, Payload::Group(read_group(bytes, number)?)));
    }
    Some((number, read_value(bytes, wire_type)?))
}

/// Reads a value that is no group.
pub(super) fn read_value<'a>(bytes: &mut &'a [u8], wire_type: WireType) -> Option<Payload<'a>> {
    Some(match wire_type {
        WireType::Varint => Payload::Varint(encoding::decode_varint(bytes).ok()?),
        WireType::ThirtyTwoBit => {
            Payload::Fixed32(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?))
        }
        WireType::SixtyFourBit => {
            Payload::Fixed64(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
        }
        WireType::LengthDelimited => {
            let length = usize::try_from(encoding::decode_varint(bytes).ok()?).ok()?;
            Payload::Bytes(bytes.split_off(..length)?)
        }
        WireType::StartGroup | WireType::EndGroup => return None,
    })
}

/// Finds the end of a group of any depth, without recursion.
fn read_group<'a>(bytes: &mut &'a [u8], number: u32) -> Option<&'a [u8]> {
    let start = *bytes;
    let mut open = vec![number];
    loop {
        let length = start.len() - bytes.len();
        match encoding::decode_key(bytes).ok()? {
            (inner, WireType::StartGroup) => open.push(inner),
            (inner, WireType::EndGroup) => {
                open.pop().filter(|&opened| opened == inner)?;
                if open.is_empty() {
                    return start.get(..length);
                }
            }
            (_, wire_type) => drop(read_value(bytes, wire_type)?),
        }
    }
}

impl Payload<'_> {
    pub(super) fn wire_type(self) -> WireType {
        match self {
            Self::Varint(_) => WireType::Varint,
            Self::Fixed32(_) => WireType::ThirtyTwoBit,
            Self::Fixed64(_) => WireType::SixtyFourBit,
            Self::Bytes(_) => WireType::LengthDelimited,
            Self::Group(_) => WireType::StartGroup,
        }
    }

    /// Whether it is what a field without presence leaves out.
    pub(super) fn is_zero(self) -> bool {
        matches!(self, Self::Varint(0) | Self::Fixed32(0) | Self::Fixed64(0) | Self::Bytes([]))
    }
}

/// Appends records to one buffer.
#[derive(Default)]
pub(super) struct Sink {
    pub(super) bytes: Vec<u8>,
}

impl Sink {
    pub(super) fn key(&mut self, number: u32, wire_type: WireType) {
        self.varint(u64::from(number) << 3 | wire_type as u64);
    }

    pub(super) fn record(&mut self, number: u32, payload: Payload<'_>) {
        self.key(number, payload.wire_type());
        self.value(payload);
    }

    pub(super) fn value(&mut self, payload: Payload<'_>) {
        match payload {
            Payload::Varint(value) => self.varint(value),
            Payload::Fixed32(value) => self.bytes.extend_from_slice(&value.to_le_bytes()),
            Payload::Fixed64(value) => self.bytes.extend_from_slice(&value.to_le_bytes()),
            Payload::Bytes(bytes) => {
                self.varint(bytes.len() as u64);
                self.bytes.extend_from_slice(bytes);
            }
            Payload::Group(bytes) => self.bytes.extend_from_slice(bytes),
        }
    }

    /// Starts a record whose length is not known yet. Most are short, so one byte is set aside.
    pub(super) fn open(&mut self, number: u32) -> usize {
        self.key(number, WireType::LengthDelimited);
        self.bytes.push(0);
        self.bytes.len()
    }

    /// Ends the record for which [`Self::open`] returned `start`.
    pub(super) fn close(&mut self, start: usize) {
        let length = self.bytes.len() - start;
        if let (Ok(short @ ..0x80), Some(slot)) = (length.try_into(), self.bytes.get_mut(start - 1))
        {
            *slot = short;
        } else {
            let mut prefix = Vec::with_capacity(10);
            encoding::encode_varint(length as u64, &mut prefix);
            self.bytes.splice(start - 1..start, prefix);
        }
    }

    fn varint(&mut self, value: u64) {
        match u8::try_from(value) {
            Ok(byte @ ..0x80) => self.bytes.push(byte),
            _ => encoding::encode_varint(value, &mut self.bytes),
        }
    }
}
