//! The wire format to protojson.

use data_encoding::BASE64;
use prost_reflect::prost::encoding::WireType;

use super::scalar::{self, Scalar};
use super::wire::{self, MALFORMED, Payload};
use super::{TYPE_KEY, time};
use crate::json::{Json, Map, Text, text};
use crate::sources::protobuf::mask::field_mask_from_paths;
use crate::sources::protobuf::types::{Field, Kind, Message, Primitive, Shape, Types};
use crate::validate::{Step, Violation};

/// Boxed, to keep the frames of the recursion small.
pub(crate) type Decoded<T = Json> = Result<T, Box<Violation>>;

/// The records of one field, or the parts of one message: a message that occurs again is merged.
type Parts<'a> = [Payload<'a>];

/// Decodes a message of any kind into JSON that nests at most `room` deep.
pub(crate) fn decode(types: &Types, kind: Kind, bytes: &[u8], room: usize) -> Decoded {
    Decoder { types }.value(kind, &[Payload::Bytes(bytes)], room)
}

/// Decodes one field of a message and passes over the others.
pub(crate) fn decode_field(
    types: &Types,
    field: &Field,
    message: &[u8],
    room: usize,
) -> Decoded<Option<Json>> {
    let mut records = numbered(&[Payload::Bytes(message)], field.number)?;
    records.retain(|&payload| fits(field, payload));
    Decoder { types }.field(field, &records, room)
}

/// The protojson of an `Any`. One of a type that the API does not declare keeps its bytes.
pub(super) fn unpack(types: &Types, url: &str, bytes: &[u8], room: usize) -> Decoded {
    let inner_room = enter(room)?;
    if url.is_empty() && bytes.is_empty() {
        return Ok(Json::object([]));
    }
    let mut members = Map::default();
    members.insert(text!(TYPE_KEY), Json::string(url));
    let value = match types.of_url(url) {
        Some(Kind::Message(id)) => {
            return Decoder { types }.message(&types[id], &[Payload::Bytes(bytes)], members, room);
        }
        Some(kind) => decode(types, kind, bytes, inner_room)?,
        None => Json::string(BASE64.encode(bytes)),
    };
    members.insert(text!("value"), value);
    Ok(members.into())
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    types: &'a Types,
}

impl Decoder<'_> {
    /// With no parts, the zero value.
    fn value(self, kind: Kind, parts: &Parts<'_>, room: usize) -> Decoded {
        match kind {
            Kind::Message(id) => self.message(&self.types[id], parts, Map::default(), room),
            Kind::Any => self.any(parts, room),
            Kind::Value => self.dynamic(parts, room),
            Kind::Struct => self.map((Primitive::String, Kind::Value), &numbered(parts, 1)?, room),
            Kind::ListValue => self.list(Kind::Value, &numbered(parts, 1)?, room),
            _ => self.leaf(kind, parts),
        }
    }

    fn message(
        self,
        message: &Message,
        parts: &Parts<'_>,
        mut members: Map<Json>,
        room: usize,
    ) -> Decoded {
        let room = enter(room)?;
        for (field, records) in sort(message, parts)? {
            match self.field(field, &records, room) {
                Ok(value) => members.extend(value.map(|value| (field.name.clone(), value))),
                Err(fault) => return Err(under(Step::Key(field.name.clone()), fault)),
            }
        }
        Ok(members.into())
    }

    /// `None` for a field that protojson leaves out.
    fn field(self, field: &Field, records: &Parts<'_>, room: usize) -> Decoded<Option<Json>> {
        let Some(last) = records.last() else { return Ok(None) };
        let value = match field.shape {
            Shape::Single if last.is_zero() && !field.has_presence => return Ok(None),
            Shape::Single => return self.value(field.kind, records, room).map(Some),
            Shape::List { .. } => self.list(field.kind, records, room),
            Shape::Map { key } => self.map((key, field.kind), records, room),
        };
        value.map(|value| Some(value).filter(|it| !matches!(it.as_array(), Some([]))))
    }

    fn list(self, kind: Kind, records: &Parts<'_>, room: usize) -> Decoded {
        let room = enter(room)?;
        let records = unpacked(kind, records)?;
        let mut items = Vec::with_capacity(records.len());
        for record in records.chunks(1) {
            match self.value(kind, record, room) {
                Ok(item) => items.push(item),
                Err(fault) => return Err(under(Step::Index(items.len()), fault)),
            }
        }
        Ok(Json::Array(items.into()))
    }

    fn map(self, (key, kind): (Primitive, Kind), records: &Parts<'_>, room: usize) -> Decoded {
        let room = enter(room)?;
        let mut entries = Map::default();
        for entry in records.chunks(1) {
            let key = key_of(key, entry)?;
            match self.value(kind, &numbered(entry, 2)?, room) {
                Ok(value) => drop(entries.insert(key, value)),
                Err(fault) => return Err(under(Step::Key(key), fault)),
            }
        }
        Ok(entries.into())
    }

    fn any(self, parts: &Parts<'_>, room: usize) -> Decoded {
        let Scalar::Text(url) = last(Primitive::String, &numbered(parts, 1)?)? else {
            return Err(fault(MALFORMED));
        };
        let bytes = numbered(parts, 2)?.last().map_or(Ok(&[][..]), |&part| bytes_of(part))?;
        unpack(self.types, &url, bytes, room)
    }

    /// A `google.protobuf.Value`.
    fn dynamic(self, parts: &Parts<'_>, room: usize) -> Decoded {
        let (kind, records) = last_alternative(parts)?;
        let value = self.value(kind, &records, room)?;
        if kind == Kind::Primitive(Primitive::Double) && value.as_str().is_some() {
            return Err(fault("is a `Value` that is not finite, which JSON cannot hold"));
        }
        Ok(value)
    }

    /// A value that holds no message.
    fn leaf(self, kind: Kind, parts: &Parts<'_>) -> Decoded {
        let integer = |primitive, records: &Parts<'_>| match last(primitive, records)? {
            Scalar::Integer(value) => Ok(value),
            _ => Err(fault(MALFORMED)),
        };
        match kind {
            Kind::Primitive(primitive) => Ok(last(primitive, parts)?.to_json(primitive)),
            Kind::Wrapper(primitive) => self.leaf(Kind::Primitive(primitive), &numbered(parts, 1)?),
            Kind::Enum(id) => {
                let number = integer(Primitive::Int32, parts)? as i32;
                let name = self.types[id].name_of(number).cloned();
                Ok(name.map_or_else(|| Json::integer(number.into()), Json::String))
            }
            Kind::Timestamp | Kind::Duration => {
                let seconds = integer(Primitive::Int64, &numbered(parts, 1)?)? as i64;
                let nanos = integer(Primitive::Int32, &numbered(parts, 2)?)? as i32;
                let written = match kind {
                    Kind::Timestamp => time::write_timestamp((seconds, nanos)),
                    _ => time::write_duration((seconds, nanos)),
                };
                written.map(Json::string).ok_or_else(|| fault("is a time outside its type's range"))
            }
            Kind::FieldMask => {
                let paths = numbered(parts, 1)?.into_iter();
                let paths = paths.map(|path| bytes_of(path).map(String::from_utf8_lossy));
                join_paths(&paths.collect::<Decoded<Vec<_>>>()?)
            }
            _ => Ok(Json::Null),
        }
    }
}

pub(super) fn join_paths(paths: &[impl AsRef<str>]) -> Decoded {
    let joined = field_mask_from_paths(paths).map(Json::string);
    joined.map_err(|error| fault(&format!("cannot be written as protojson: {error}")))
}

/// The records of each field that the message declares, without those that a later member of the
/// same oneof replaces.
fn sort<'m, 'a>(
    message: &'m Message,
    parts: &Parts<'a>,
) -> Decoded<Vec<(&'m Field, Vec<Payload<'a>>)>> {
    let mut fields = std::collections::BTreeMap::<usize, Vec<Payload<'a>>>::new();
    let mut chosen = vec![None; message.choices.len()];
    for &part in parts {
        for record in wire::records(bytes_of(part)?) {
            let (number, payload) = record.ok_or_else(|| fault(MALFORMED))?;
            let Some(index) = message.index_of_number(number) else { continue };
            let Some(field) = message.fields.get(index).filter(|field| fits(field, payload)) else {
                continue;
            };
            let earlier = field.oneof.and_then(|oneof| chosen.get_mut(oneof)?.replace(index));
            if let Some(replaced) = earlier.filter(|&earlier| earlier != index) {
                fields.remove(&replaced);
            }
            fields.entry(index).or_default().push(payload);
        }
    }
    let found = fields.into_iter();
    Ok(found.filter_map(|(index, records)| Some((message.fields.get(index)?, records))).collect())
}

/// A record of another wire type than its field's is an unknown field.
fn fits(field: &Field, payload: Payload<'_>) -> bool {
    let found = payload.wire_type();
    match (field.shape, field.kind.on_the_wire()) {
        _ if field.is_group => found == WireType::StartGroup,
        (Shape::Single, Some(primitive)) => found == scalar::wire_type(primitive),
        (Shape::List { .. }, Some(primitive)) if found == scalar::wire_type(primitive) => true,
        _ => found == WireType::LengthDelimited,
    }
}

/// One record for each item of a list, whether or not it was packed.
fn unpacked<'a>(kind: Kind, records: &Parts<'a>) -> Decoded<Vec<Payload<'a>>> {
    let item_type = kind.on_the_wire().map_or(WireType::LengthDelimited, scalar::wire_type);
    let mut items = Vec::with_capacity(records.len());
    for &record in records {
        match record {
            Payload::Bytes(mut packed) if item_type != WireType::LengthDelimited => {
                while !packed.is_empty() {
                    let item = wire::read_value(&mut packed, item_type);
                    items.push(item.ok_or_else(|| fault(MALFORMED))?);
                }
            }
            _ => items.push(record),
        }
    }
    Ok(items)
}

/// The member of a `Value`'s oneof that was set last. One with no member is read as null.
fn last_alternative<'a>(parts: &Parts<'a>) -> Decoded<(Kind, Vec<Payload<'a>>)> {
    let (mut chosen, mut records) = (Kind::NullValue, Vec::new());
    for &part in parts {
        for record in wire::records(bytes_of(part)?) {
            let (number, payload) = record.ok_or_else(|| fault(MALFORMED))?;
            let kind = match number {
                1 => Kind::NullValue,
                2 => Kind::Primitive(Primitive::Double),
                3 => Kind::Primitive(Primitive::String),
                4 => Kind::Primitive(Primitive::Bool),
                5 => Kind::Struct,
                6 => Kind::ListValue,
                _ => continue,
            };
            if std::mem::replace(&mut chosen, kind) != kind {
                records.clear();
            }
            records.push(payload);
        }
    }
    Ok((chosen, records))
}

/// The records of field `wanted` in a message.
fn numbered<'a>(parts: &Parts<'a>, wanted: u32) -> Decoded<Vec<Payload<'a>>> {
    let mut found = Vec::new();
    for &part in parts {
        for record in wire::records(bytes_of(part)?) {
            let (number, payload) = record.ok_or_else(|| fault(MALFORMED))?;
            found.extend((number == wanted).then_some(payload));
        }
    }
    Ok(found)
}

fn last<'a>(primitive: Primitive, records: &Parts<'a>) -> Decoded<Scalar<'a>> {
    match records.iter().rfind(|payload| payload.wire_type() == scalar::wire_type(primitive)) {
        Some(&payload) => {
            Scalar::of_payload(primitive, payload).ok_or_else(|| fault("is not UTF-8"))
        }
        None => Ok(Scalar::zero(primitive)),
    }
}

fn key_of(primitive: Primitive, entry: &Parts<'_>) -> Decoded<Text> {
    let key = last(primitive, &numbered(entry, 1)?)?.to_json(primitive);
    Ok(key.as_text().cloned().unwrap_or_else(|| key.to_string().into()))
}

fn bytes_of(part: Payload<'_>) -> Decoded<&[u8]> {
    match part {
        Payload::Bytes(bytes) | Payload::Group(bytes) => Ok(bytes),
        _ => Err(fault(MALFORMED)),
    }
}

fn enter(room: usize) -> Decoded<usize> {
    room.checked_sub(1).ok_or_else(|| {
        Box::new(Violation::backend(&[], "depth", "nests too deeply (limit `depth`); ask for less"))
    })
}

pub(super) fn fault(phrase: &str) -> Box<Violation> {
    Box::new(Violation::backend(&[], "encoding", phrase))
}

fn under(step: Step, mut fault: Box<Violation>) -> Box<Violation> {
    fault.path.insert(0, step);
    fault
}
