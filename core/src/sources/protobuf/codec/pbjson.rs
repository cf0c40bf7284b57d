//! Where the JSON of the `pbjson` crate differs from protojson.

use data_encoding::BASE64;

use super::encode::encode;
use super::scalar::from_base64;
use super::walk::{Visitor, walk};
use super::wire::{self, Payload};
use super::{decode, time};
use crate::json::{Json, Step, text};
use crate::sources::protobuf::Encoding;
use crate::sources::protobuf::mask::Masks;
use crate::sources::protobuf::types::{Kind, Types};

/// Respells a message that [`encode`] has accepted.
pub(crate) fn pack(masks: Masks<'_>, kind: Kind, value: &mut Json) {
    walk(masks.types, kind, value, &mut Packer { masks });
}

/// Respells a reply as JSON that nests at most `room` deep. What is not pbjson stays as it is.
pub(crate) fn unpack(types: &Types, kind: Kind, value: &mut Json, room: usize) {
    walk(types, kind, value, &mut Unpacker { types, room });
}

struct Packer<'a> {
    masks: Masks<'a>,
}

impl Visitor for Packer<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        let masks = self.masks.at(path);
        match (kind, &*value) {
            (Kind::FieldMask, Json::String(text)) => {
                let paths = masks.to_paths(text).into_iter().flatten().map(Json::string);
                *value = Json::object([(text!("paths"), Json::array(paths))]);
            }
            (Kind::Any, Json::Object(_)) => {
                let any = encode(masks, kind, value, Encoding::Binary).map(|it| it.bytes);
                let any = any.unwrap_or_default();
                let field = |wanted: u32| {
                    let found = wire::records(&any).flatten().find(|(number, _)| *number == wanted);
                    if let Some((_, Payload::Bytes(bytes))) = found { bytes } else { &[] }
                };
                *value = Json::object([
                    (text!("typeUrl"), Json::string(&*String::from_utf8_lossy(field(1)))),
                    (text!("value"), Json::string(BASE64.encode(field(2)))),
                ]);
            }
            _ => {}
        }
        false
    }
}

struct Unpacker<'a> {
    types: &'a Types,
    room: usize,
}

impl Unpacker<'_> {
    fn respelled(&self, kind: Kind, value: &Json, depth: usize) -> Option<Json> {
        match (kind, value) {
            (Kind::Any, Json::Object(members)) => {
                let url = members.get("typeUrl").or(members.get("type_url"))?.as_str()?;
                let bytes = from_base64(members.get("value").map_or(Some(""), Json::as_str)?)?;
                decode::unpack(self.types, url, &bytes, self.room.saturating_sub(depth)).ok()
            }
            (Kind::Timestamp, Json::String(text)) => {
                let fields = time::timestamp_fields(time::parse_timestamp(text)?);
                time::write_timestamp(fields).map(Json::string)
            }
            // `serde_json` writes every float that is not finite as null. Dropping it would read as 0.
            (Kind::Primitive(primitive), Json::Null) if primitive.is_float() => {
                Some(Json::String(text!("NaN")))
            }
            _ => None,
        }
    }
}

impl Visitor for Unpacker<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        if let Some(respelled) = self.respelled(kind, value, path.len()) {
            *value = respelled;
        }
        false
    }
}
