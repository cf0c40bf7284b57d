//! Where the JSON of the `pbjson` crate differs from protojson.

use data_encoding::BASE64;

use super::decode::{self, Decoded};
use super::encode::{Scrutiny, encode};
use super::scalar::from_base64;
use super::time;
use super::walk::{Visitor, walk};
use super::wire::{self, Payload};
use crate::json::{Json, text};
use crate::sources::protobuf::mask;
use crate::sources::protobuf::types::{Kind, Types};
use crate::validate::{Step, Violation};

/// Respells a message that has passed [`encode`].
pub(crate) fn from_protojson(types: &Types, kind: Kind, value: &mut Json) {
    walk(types, kind, value, &mut Outbound { types });
}

/// Respells a reply as JSON that nests at most `room` deep.
pub(crate) fn to_protojson(
    types: &Types,
    kind: Kind,
    value: &mut Json,
    room: usize,
) -> Decoded<()> {
    let mut inbound = Inbound { types, room, fault: None };
    walk(types, kind, value, &mut inbound);
    inbound.fault.map_or(Ok(()), Err)
}

struct Outbound<'a> {
    types: &'a Types,
}

impl Visitor for Outbound<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json, _path: &[Step]) -> bool {
        match (kind, &*value) {
            (Kind::FieldMask, Json::String(text)) => {
                let paths = mask::paths(text).map(mask::to_snake_case).map(Json::string);
                *value = Json::object([(text!("paths"), Json::array(paths))]);
            }
            (Kind::Any, Json::Object(_)) => {
                let any = encode(self.types, kind, value, Scrutiny::Unruled).map(|it| it.bytes);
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

struct Inbound<'a> {
    types: &'a Types,
    room: usize,
    fault: Option<Box<Violation>>,
}

impl Inbound<'_> {
    fn respelled(&self, kind: Kind, value: &Json, depth: usize) -> Option<Decoded> {
        match (kind, value) {
            (Kind::FieldMask, Json::Object(members)) => {
                let listed = members.get("paths").map_or(Some(&[][..]), Json::as_array);
                let paths =
                    listed.and_then(|it| it.iter().map(Json::as_str).collect::<Option<Vec<_>>>());
                let paths = paths.ok_or_else(|| decode::fault("must have a list of `paths`"));
                Some(paths.and_then(|paths| decode::join_paths(&paths)))
            }
            (Kind::Any, Json::Object(members)) => {
                let url = members.get("typeUrl").or(members.get("type_url"));
                let url = url.map_or(members.is_empty().then_some(""), Json::as_str);
                let bytes =
                    members.get("value").map_or(Some(""), Json::as_str).and_then(from_base64);
                let Some((url, bytes)) = url.zip(bytes) else {
                    return Some(Err(decode::fault("must have `typeUrl`, and `value` in base64")));
                };
                Some(decode::unpack(self.types, url, &bytes, self.room.saturating_sub(depth)))
            }
            (Kind::Timestamp, Json::String(text)) => {
                let fields = time::timestamp_fields(time::parse_timestamp(text)?);
                Some(Ok(Json::string(time::write_timestamp(fields)?)))
            }
            // `serde_json` writes every float that is not finite as null. Dropping it would read as 0.
            (Kind::Primitive(primitive), Json::Null) if primitive.is_float() => {
                Some(Ok(Json::String(text!("NaN"))))
            }
            _ => None,
        }
    }
}

impl Visitor for Inbound<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        match self.respelled(kind, value, path.len()) {
            Some(Ok(respelled)) => *value = respelled,
            Some(Err(mut fault)) => {
                fault.path.splice(..0, path.iter().cloned());
                self.fault.get_or_insert(fault);
            }
            None => {}
        }
        false
    }
}
