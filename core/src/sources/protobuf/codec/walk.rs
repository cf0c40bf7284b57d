//! Visits each value of a message in JSON, with its type, to respell it in place.

use super::TYPE_KEY;
use crate::json::{Json, Map, text};
use crate::sources::protobuf::methods::VALUE_KEY;
use crate::sources::protobuf::types::{Field, Kind, Message, Shape, Types};
use crate::validate::Step;

pub(crate) trait Visitor {
    /// Sees the members of an ordinary message, before their values are visited.
    fn message(&mut self, _message: &Message, _members: &mut Map<Json>, _path: &[Step]) {}

    /// Sees a value that is no ordinary message. For an `Any`, it says whether to go on into it.
    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool;
}

/// Passes over whatever does not have the shape of its type.
pub(crate) fn walk(types: &Types, kind: Kind, value: &mut Json, visitor: &mut dyn Visitor) {
    Walk { types, visitor, path: Vec::new() }.value(kind, value);
}

/// As [`walk`], for a call's arguments, in which a message that is no object is the member `value`.
pub(crate) fn walk_arguments(
    types: &Types,
    kind: Kind,
    arguments: &mut Json,
    visitor: &mut dyn Visitor,
) {
    let mut walk = Walk { types, visitor, path: Vec::new() };
    if kind.is_object() { walk.value(kind, arguments) } else { walk.wrapped(kind, arguments) }
}

struct Walk<'a> {
    types: &'a Types,
    visitor: &'a mut dyn Visitor,
    path: Vec<Step>,
}

impl Walk<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json) {
        if let Kind::Message(id) = kind {
            return self.message(&self.types[id], value);
        }
        if !self.visitor.value(kind, value, &self.path) || kind != Kind::Any {
            return;
        }
        match value.get(TYPE_KEY).and_then(|url| self.types.of_url(url.as_str()?)) {
            Some(Kind::Message(id)) => self.message(&self.types[id], value),
            Some(packed) => self.wrapped(packed, value),
            None => {}
        }
    }

    fn wrapped(&mut self, kind: Kind, wrapper: &mut Json) {
        if let Some(value) = wrapper.as_object_mut().and_then(|it| it.get_mut(VALUE_KEY)) {
            self.step(Step::Key(text!(VALUE_KEY)), kind, value);
        }
    }

    fn message(&mut self, message: &Message, value: &mut Json) {
        let Some(members) = value.as_object_mut() else { return };
        self.visitor.message(message, members, &self.path);
        for (key, member) in members.iter_mut() {
            if let Some(field) = message.field(key) {
                self.path.push(Step::Key(key.clone()));
                self.field(field, member);
                self.path.pop();
            }
        }
    }

    fn field(&mut self, field: &Field, value: &mut Json) {
        match field.shape {
            Shape::Single => self.value(field.kind, value),
            Shape::List { .. } => {
                for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
                    self.step(Step::Index(index), field.kind, item);
                }
            }
            Shape::Map { .. } => {
                for (key, entry) in value.members_mut() {
                    self.step(Step::Key(key.clone()), field.kind, entry);
                }
            }
        }
    }

    fn step(&mut self, step: Step, kind: Kind, value: &mut Json) {
        self.path.push(step);
        self.value(kind, value);
        self.path.pop();
    }
}
