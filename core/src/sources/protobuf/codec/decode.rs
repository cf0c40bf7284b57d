//! The wire format to protojson.
//!
//! A time out of range and a `Value` that is not finite come as ordinary messages, the time under
//! `name@raw`. A field with no form in JSON at all comes as `name@base64`, the bytes of its records.

use data_encoding::BASE64;
use prost_reflect::prost::encoding::WireType;

use super::scalar::{self, Scalar};
use super::wire::{self, Payload};
use super::{TYPE_KEY, time};
use crate::json::{Json, Map, Text, text};
use crate::sources::protobuf::mask::Masks;
use crate::sources::protobuf::types::{Field, Kind, Message, Primitive, Shape, Types};
use crate::sources::reply::raw_name;

#[derive(Clone, Copy)]
pub(crate) enum Unreadable {
    /// It is cut short, or is not protobuf.
    Malformed,
    /// It nests too deeply, or has a string that is not UTF-8.
    NoJsonForm,
}

type Decoded<T = Json> = Result<T, Unreadable>;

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

/// The protojson of an `Any`. It keeps its bytes if they are no message that the API declares.
pub(super) fn unpack(types: &Types, url: &str, bytes: &[u8], room: usize) -> Decoded {
    let inner_room = enter(room)?;
    if url.is_empty() && bytes.is_empty() {
        return Ok(Json::object([]));
    }
    let members = Map::from_iter([(text!(TYPE_KEY), Json::string(url))]);
    let with = |value| Json::object(members.clone().into_iter().chain([(text!("value"), value)]));
    let unpacked = types.of_url(url).map(|kind| match kind {
        Kind::Message(id) => {
            Decoder { types }.message(&types[id], &[Payload::Bytes(bytes)], members.clone(), room)
        }
        _ => decode(types, kind, bytes, inner_room).map(with),
    });
    Ok(unpacked.and_then(Result::ok).unwrap_or_else(|| with(Json::string(BASE64.encode(bytes)))))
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
                Ok(value) => members.extend(value.map(|value| (name_for(field, &value), value))),
                Err(Unreadable::NoJsonForm) => members.extend([in_base64(field, &records)?]),
                Err(Unreadable::Malformed) => return Err(Unreadable::Malformed),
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
            items.push(self.value(kind, record, room)?);
        }
        Ok(Json::Array(items.into()))
    }

    fn map(self, (key, kind): (Primitive, Kind), records: &Parts<'_>, room: usize) -> Decoded {
        let room = enter(room)?;
        let mut entries = Map::default();
        for entry in records.chunks(1) {
            entries.insert(key_of(key, entry)?, self.value(kind, &numbered(entry, 2)?, room)?);
        }
        Ok(entries.into())
    }

    fn any(self, parts: &Parts<'_>, room: usize) -> Decoded {
        let url = text_of(numbered(parts, 1)?.last().copied().unwrap_or(Payload::Bytes(&[])))?;
        let bytes = numbered(parts, 2)?.last().map_or(Ok(&[][..]), |&part| bytes_of(part))?;
        unpack(self.types, url, bytes, room)
    }

    /// A `google.protobuf.Value`.
    fn dynamic(self, parts: &Parts<'_>, room: usize) -> Decoded {
        let (kind, records) = last_alternative(parts)?;
        let value = self.value(kind, &records, room)?;
        if kind == Kind::Primitive(Primitive::Double) && value.as_str().is_some() {
            return Ok(Json::object([(text!("numberValue"), value)]));
        }
        Ok(value)
    }

    /// A value that holds no message.
    fn leaf(self, kind: Kind, parts: &Parts<'_>) -> Decoded {
        let integer = |primitive, records: &Parts<'_>| match last(primitive, records)? {
            Scalar::Integer(value) => Ok(value),
            _ => Err(Unreadable::Malformed),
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
                Ok(written.map(Json::string).unwrap_or_else(|| {
                    let (seconds, nanos) = (seconds.to_string(), Json::integer(nanos.into()));
                    Json::object([
                        (text!("seconds"), Json::string(seconds)),
                        (text!("nanos"), nanos),
                    ])
                }))
            }
            Kind::FieldMask => {
                let paths = numbered(parts, 1)?.into_iter();
                let paths = paths.map(text_of).collect::<Decoded<Vec<_>>>()?;
                Ok(Json::string(Masks::new(self.types).to_text(&paths)))
            }
            _ => Ok(Json::Null),
        }
    }
}

fn name_for(field: &Field, value: &Json) -> Text {
    let has_raw_time = matches!(field.kind, Kind::Timestamp | Kind::Duration)
        && value.depth() > usize::from(field.shape != Shape::Single);
    if has_raw_time { raw_name(&field.name) } else { field.name.clone() }
}

fn in_base64(field: &Field, records: &Parts<'_>) -> Decoded<(Text, Json)> {
    let encoded = records.iter().map(|&record| Ok(Json::string(BASE64.encode(bytes_of(record)?))));
    Ok((
        format!("{}@base64", field.name).into(),
        Json::array(encoded.collect::<Decoded<Vec<_>>>()?),
    ))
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
            let (number, payload) = record.ok_or(Unreadable::Malformed)?;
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
                    items.push(item.ok_or(Unreadable::Malformed)?);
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
            let (number, payload) = record.ok_or(Unreadable::Malformed)?;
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
            let (number, payload) = record.ok_or(Unreadable::Malformed)?;
            found.extend((number == wanted).then_some(payload));
        }
    }
    Ok(found)
}

fn last<'a>(primitive: Primitive, records: &Parts<'a>) -> Decoded<Scalar<'a>> {
    match records.iter().rfind(|payload| payload.wire_type() == scalar::wire_type(primitive)) {
        Some(&payload) => Scalar::of_payload(primitive, payload).ok_or(Unreadable::NoJsonForm),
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
        _ => Err(Unreadable::Malformed),
    }
}

fn text_of(part: Payload<'_>) -> Decoded<&str> {
    str::from_utf8(bytes_of(part)?).map_err(|_| Unreadable::NoJsonForm)
}

fn enter(room: usize) -> Decoded<usize> {
    room.checked_sub(1).ok_or(Unreadable::NoJsonForm)
}
