//! A backend's reply as a tool's result, in protojson that the output schema accepts.

use data_encoding::BASE64;

use super::codec::decode::{self, Unreadable};
use super::codec::scalar::Scalar;
use super::codec::walk::{Visitor, walk};
use super::codec::{TYPE_KEY, pbjson};
use super::mask::{self, Masks};
use super::methods::{Method, VALUE_KEY};
use super::types::{Field, Kind, Message, Shape, Types};
use super::{Encoding, repair};
use crate::call::backend::Reply;
use crate::call::result;
use crate::diagnostic::Limits;
use crate::json::{Json, Map, Step, text};
use crate::sources::reply::{self, Document, TOO_LARGE};

/// The result, or why the reply is no message of its type.
pub(super) fn to_result(
    types: &Types,
    method: &Method,
    encoding: Encoding,
    reply: Reply<'_>,
    limits: &Limits,
) -> Result<Json, String> {
    let kind = method.output;
    let in_base64 = |bytes, reason| {
        let text = format!("base64:{}", BASE64.encode(bytes));
        Ok(reply::unparsed_result(text.into(), reason, false))
    };
    let mut message = match (encoding, reply) {
        (Encoding::Binary, Reply::Json(_)) => {
            return Err("it is JSON, but the catalog's encoding is `binary`".into());
        }
        (Encoding::Binary, Reply::Binary(bytes)) if bytes.len() > limits.input_bytes => {
            return in_base64(bytes, TOO_LARGE);
        }
        (Encoding::Binary, Reply::Binary(bytes)) => {
            match decode::decode(types, kind, bytes, limits.depth) {
                Ok(message) => message,
                Err(Unreadable::Malformed) => {
                    return Err("it is cut short or is not protobuf".into());
                }
                Err(Unreadable::NoJsonForm) => return in_base64(bytes, "has no form in JSON"),
            }
        }
        _ => match reply::read_json(reply, kind.is_object(), limits)? {
            Document::Parsed(mut message) => {
                if encoding == Encoding::Pbjson {
                    pbjson::unpack(types, kind, &mut message, limits.depth);
                }
                message
            }
            Document::Unparsed { text, reason } => {
                return Ok(reply::unparsed_result(text, reason, false));
            }
        },
    };
    if kind.is_object() && message.as_object().is_none() {
        return Err("it must be an object".into());
    }
    let is_described = fits(types, kind, &message);
    if encoding != Encoding::Binary {
        walk(types, kind, &mut message, &mut Describer { types, encoding });
    }
    if !(kind.is_object() && is_described) {
        let mut members = Map::from_iter([(text!(VALUE_KEY), message)]);
        reply::set_aside(&mut members, |_, _| is_described);
        message = members.into();
    }
    Ok(result::structured(message, false))
}

/// Gives each value the spelling that the output schema describes, or sets its field aside.
struct Describer<'a> {
    types: &'a Types,
    encoding: Encoding,
}

impl Visitor for Describer<'_> {
    fn message(&mut self, message: &Message, members: &mut Map<Json>, _path: &[Step]) {
        repair::respell_members(message, members, |_, _, _| {});
        reply::set_aside(members, |name, value| {
            message.field(name).is_none_or(|field| field_fits(self.types, field, value))
        });
    }

    fn value(&mut self, kind: Kind, value: &mut Json, _path: &[Step]) -> bool {
        let respelled = match kind {
            Kind::FieldMask => mask::paths_in_reply(value)
                .map(|paths| Json::string(Masks::new(self.types).to_text(&paths))),
            _ => repair::respelled_scalar(self.types, kind, value),
        };
        if let Some(respelled) = respelled {
            *value = respelled;
        }
        // What pbjson packs in an `Any` has been decoded from the wire format, and so is described.
        self.encoding != Encoding::Pbjson
    }
}

fn field_fits(types: &Types, field: &Field, value: &Json) -> bool {
    let fits = |value| fits(types, field.kind, value);
    match field.shape {
        Shape::Single => fits(value),
        Shape::List { .. } => value.as_array().is_some_and(|items| items.iter().all(fits)),
        Shape::Map { key: key_type } => value.as_object().is_some_and(|entries| {
            entries.iter().all(|(key, it)| Scalar::read_key(key_type, key).is_ok() && fits(it))
        }),
    }
}

/// Whether the output schema accepts `value` once it is respelled. The fields of a message are not
/// looked at.
fn fits(types: &Types, kind: Kind, value: &Json) -> bool {
    match (kind, value) {
        (Kind::Value, _) | (Kind::Enum(_), Json::String(_)) => true,
        (Kind::Message(_) | Kind::Struct, Json::Object(_)) => true,
        (Kind::ListValue, Json::Array(_)) => true,
        (Kind::Any, Json::Object(any)) => any.get(TYPE_KEY).is_none_or(|it| it.as_str().is_some()),
        (Kind::FieldMask, _) => mask::paths_in_reply(value).is_some(),
        _ => Scalar::read(types, kind, value).is_ok(),
    }
}
