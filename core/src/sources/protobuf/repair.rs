//! Turns the other spellings that protojson reads, and the usual mistakes in a mask, into the one
//! spelling that the schemas describe.

use super::codec::scalar::Scalar;
use super::codec::walk::{Visitor, walk};
use super::mask;
use super::types::{Kind, Message, Primitive, Types};
use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repair;
use crate::json::{Json, Map};
use crate::validate::Step;

/// A field mask was sent as `{"paths": [...]}`, as a list, in snake_case or with blanks. It was
/// rewritten as one string of lowerCamelCase paths.
const FIELD_MASK: Code = Code::new("repair-field-mask", Grade::Exact);

/// A protobuf field was sent under its name in the `.proto` file, and was given its JSON name.
const PROTO_NAME: Code = Code::new("repair-proto-name", Grade::Exact);

/// A value was sent in a form that protojson reads but does not write, such as a number for a
/// 64-bit integer or an enum, or null for an unset field. It was rewritten or left out.
const PROTO_VALUE: Code = Code::new("repair-proto-value", Grade::Exact);

/// Respells `value`, and returns the changes. With `is_rounded`, a number beyond 2^53 is left alone:
/// as a string it would look exact.
pub(super) fn respell(
    types: &Types,
    kind: Kind,
    value: &mut Json,
    is_rounded: bool,
) -> Vec<Repair> {
    let mut speller = Speller { types, is_rounded, repairs: Vec::new() };
    walk(types, kind, value, &mut speller);
    speller.repairs
}

struct Speller<'a> {
    types: &'a Types,
    is_rounded: bool,
    repairs: Vec<Repair>,
}

impl Visitor for Speller<'_> {
    fn message(&mut self, message: &Message, members: &mut Map<Json>, path: &[Step]) {
        let mut report = |name, code, message| {
            self.repairs.push(Repair { path: [path, &[Step::Key(name)]].concat(), code, message });
        };
        members.retain(|key, value| {
            let unset = message.field(key).filter(|field| value.is_null() && !field.takes_null());
            if let Some(field) = unset {
                report(field.name.clone(), PROTO_VALUE, "was null, and is left out");
            }
            unset.is_none()
        });
        for index in 0..members.len() {
            let field = members.at(index).and_then(|(key, _)| message.field(key));
            // A field that was sent under both names has no one reading.
            if let Some(field) = field
                && members.rename(index, &field.name)
            {
                report(field.name.clone(), PROTO_NAME, "was sent under its proto name");
            }
        }
    }

    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        let (code, message) = match kind {
            Kind::FieldMask => (FIELD_MASK, "was rewritten as one string of paths"),
            _ => (PROTO_VALUE, "was rewritten as protojson writes it"),
        };
        if let Some(respelled) = self.respelled(kind, value).filter(|respelled| respelled != value)
        {
            *value = respelled;
            self.repairs.push(Repair { path: path.to_vec(), code, message });
        }
        true
    }
}

impl Speller<'_> {
    fn respelled(&self, kind: Kind, value: &Json) -> Option<Json> {
        let read = || Scalar::read(self.types, kind, value).ok();
        match (kind, value) {
            (Kind::FieldMask, _) => mask::respell(value).map(Json::string),
            (Kind::NullValue, _) => read().map(|_| Json::Null),
            (Kind::Enum(id), Json::Number(_)) => {
                let Scalar::Integer(number) = read()? else { return None };
                self.types[id].name_of(number as i32).cloned().map(Json::String)
            }
            (Kind::Primitive(primitive) | Kind::Wrapper(primitive), Json::Number(number))
                if primitive.is_long() && !(self.is_rounded && number.is_unsafe()) =>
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
}
