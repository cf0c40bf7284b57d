//! Turns the other spellings that protojson reads, and the usual mistakes in a mask, into the one
//! spelling that the schemas describe.

use super::codec::scalar::Scalar;
use super::codec::walk::Visitor;
use super::mask::Masks;
use super::types::{Kind, Message, Primitive, Types};
use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repairs;
use crate::json::{Json, Map, Text};
use crate::validate::Step;

/// A field mask was sent as `{"paths": [...]}`, as a list, in snake_case or with blanks. It was
/// rewritten as one string of lowerCamelCase paths.
const FIELD_MASK: Code = Code::new("repair-field-mask", Grade::Exact);

/// A protobuf field was sent under its name in the `.proto` file, and was given its JSON name.
const PROTO_NAME: Code = Code::new("repair-proto-name", Grade::Exact);

/// A value was sent in a form that protojson reads but does not write, such as a number for a
/// 64-bit integer or an enum, or null for an unset field. It was rewritten or left out.
const PROTO_VALUE: Code = Code::new("repair-proto-value", Grade::Exact);

pub(super) struct Repairer<'a> {
    pub(super) masks: Masks<'a>,
    /// If so, a number beyond 2^53 is left alone: as a string it would look exact.
    pub(super) sent_as_doubles: bool,
    pub(super) repairs: &'a mut Repairs,
}

impl Visitor for Repairer<'_> {
    fn message(&mut self, message: &Message, members: &mut Map<Json>, path: &[Step]) {
        respell_members(message, members, |name, code, words| {
            self.repairs.push(&[path, &[Step::Key(name.clone())]].concat(), code, words);
        });
    }

    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        let (respelled, code, words) = match (kind, &*value) {
            (Kind::FieldMask, _) => {
                let text = self.masks.at(path).repaired(value);
                (text.map(Json::string), FIELD_MASK, "was rewritten as one string of paths")
            }
            (_, Json::Number(number)) if self.sent_as_doubles && number.is_unsafe() => return true,
            _ => {
                let scalar = respelled_scalar(self.masks.types, kind, value);
                (scalar, PROTO_VALUE, "was rewritten as protojson writes it")
            }
        };
        if let Some(respelled) = respelled.filter(|respelled| respelled != value) {
            *value = respelled;
            self.repairs.push(path, code, words);
        }
        true
    }
}

/// Leaves out the fields that are null, and gives the others their JSON names.
pub(super) fn respell_members(
    message: &Message,
    members: &mut Map<Json>,
    mut on_change: impl FnMut(&Text, Code, &'static str),
) {
    members.retain(|key, value| {
        let unset = message.field(key).filter(|field| value.is_null() && !field.takes_null());
        if let Some(field) = unset {
            on_change(&field.name, PROTO_VALUE, "was null, and is left out");
        }
        unset.is_none()
    });
    for index in 0..members.len() {
        let field = members.at(index).and_then(|(key, _)| message.field(key));
        // A field that was sent under both names has no one reading.
        if let Some(field) = field
            && members.rename(index, &field.name)
        {
            on_change(&field.name, PROTO_NAME, "was sent under its proto name");
        }
    }
}

/// A number or an enum value as protojson writes it, if it may be written otherwise.
pub(super) fn respelled_scalar(types: &Types, kind: Kind, value: &Json) -> Option<Json> {
    let read = || Scalar::read(types, kind, value).ok();
    match (kind, value) {
        (Kind::NullValue, _) => read().map(|_| Json::Null),
        (Kind::Enum(id), Json::Number(_)) => {
            let Scalar::Integer(number) = read()? else { return None };
            types[id].name_of(number as i32).cloned().map(Json::String)
        }
        (Kind::Primitive(primitive) | Kind::Wrapper(primitive), Json::Number(_))
            if primitive.is_long() =>
        {
            Some(read()?.to_json(primitive))
        }
        (Kind::Primitive(primitive) | Kind::Wrapper(primitive), Json::String(_))
            if !matches!(primitive, Primitive::String | Primitive::Bytes) =>
        {
            Some(read()?.to_json(primitive))
        }
        _ => None,
    }
}
