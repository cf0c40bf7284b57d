//! The messages and enums of an API, in the form that a call needs: descriptors answer each
//! question through reference counts and hashed names, which is too slow to ask per value.

use std::ops::Index;
use std::sync::OnceLock;

use super::rules::Rules;
use crate::json::{Map, Text};

/// Where something is declared: the index of its file, then its path in that file's descriptor.
pub(crate) type Origin = Vec<i32>;

#[derive(Default)]
pub(crate) struct Types {
    pub(crate) messages: Vec<Message>,
    pub(crate) enums: Vec<Enum>,
    /// Every message, the well-known ones included, by its full name.
    pub(crate) by_name: Map<Kind>,
    /// Messages by the lowerCamelCase names of their fields. Filled when a field mask first needs it.
    pub(crate) mask_roots: OnceLock<foldhash::HashMap<String, Vec<MessageId>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MessageId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId(pub(super) usize);

/// The type of one value. The well-known types that protojson spells specially are kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Primitive(Primitive),
    Enum(EnumId),
    Message(MessageId),
    Wrapper(Primitive),
    Timestamp,
    Duration,
    FieldMask,
    Any,
    Struct,
    Value,
    ListValue,
    NullValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    Double,
    Float,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
    Bool,
    String,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Single,
    List { is_packed: bool },
    Map { key: Primitive },
}

/// What makes a field necessary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Optional,
    /// Google's `REQUIRED`, which a partial update need not satisfy.
    Annotated,
    /// Proto2's `required`, without which the message cannot be decoded.
    Labelled,
}

pub(crate) struct Message {
    pub(crate) name: Text,
    pub(crate) origin: Origin,
    /// In the order of declaration, then the extensions.
    pub(crate) fields: Vec<Field>,
    /// Indexes into `fields`, by JSON name and by proto name.
    pub(crate) by_name: Map<usize>,
    /// Field numbers in ascending order, each with its index into `fields`.
    pub(crate) by_number: Vec<(u32, usize)>,
    pub(crate) choices: Vec<Choice>,
    pub(crate) has_labelled_fields: bool,
    /// The names of the protovalidate rules on the whole message that are not enforced.
    pub(crate) unenforced: Vec<String>,
}

pub(crate) struct Field {
    /// The JSON name; for an extension, its full name in brackets.
    pub(crate) name: Text,
    pub(crate) proto_name: Text,
    pub(crate) origin: Origin,
    pub(crate) number: u32,
    /// The type of the value, of each item or of each map value.
    pub(crate) kind: Kind,
    pub(crate) shape: Shape,
    pub(crate) is_group: bool,
    /// Whether the zero value differs from no value.
    pub(crate) has_presence: bool,
    /// An index into the message's `choices`.
    pub(crate) oneof: Option<usize>,
    pub(crate) need: Need,
    pub(crate) is_output_only: bool,
    pub(crate) is_immutable: bool,
    pub(crate) is_input_only: bool,
    pub(crate) is_deprecated: bool,
    pub(crate) rules: Rules,
}

/// Fields of which at most one may be set.
pub(crate) struct Choice {
    /// The oneof and its place. `None` for protovalidate's rule of that name, under which a zero
    /// value counts as unset.
    pub(crate) oneof: Option<(Text, Origin)>,
    /// Indexes into the message's `fields`.
    pub(crate) members: Vec<usize>,
    pub(crate) is_required: bool,
}

pub(crate) struct Enum {
    pub(crate) name: Text,
    pub(crate) origin: Origin,
    /// In the order of declaration, each with its place.
    pub(crate) values: Map<(i32, Origin)>,
    /// Numbers in ascending order, each with the first name that it was given.
    pub(crate) by_number: Vec<(i32, Text)>,
}

impl Types {
    /// The type that an `Any` names: what follows the last slash of its URL.
    pub(crate) fn of_url(&self, url: &str) -> Option<Kind> {
        self.by_name.get(url.rsplit_once('/')?.1).copied()
    }
}

#[expect(clippy::indexing_slicing, reason = "ids are handed out as the table is filled")]
impl Index<MessageId> for Types {
    type Output = Message;

    fn index(&self, id: MessageId) -> &Message {
        &self.messages[id.0]
    }
}

#[expect(clippy::indexing_slicing, reason = "ids are handed out as the table is filled")]
impl Index<EnumId> for Types {
    type Output = Enum;

    fn index(&self, id: EnumId) -> &Enum {
        &self.enums[id.0]
    }
}

impl Kind {
    /// The primitive type that carries it. `None` for a message.
    pub(crate) fn on_the_wire(self) -> Option<Primitive> {
        match self {
            Self::Primitive(primitive) => Some(primitive),
            Self::Enum(_) | Self::NullValue => Some(Primitive::Int32),
            _ => None,
        }
    }

    /// Whether JSON's null is a value of this type. For any other it means that a field is unset.
    pub(crate) fn holds_null(self) -> bool {
        matches!(self, Self::Value | Self::NullValue)
    }

    /// Whether protojson spells it as an object, as MCP wants of arguments and of results.
    pub(crate) fn is_object(self) -> bool {
        matches!(self, Self::Message(_) | Self::Any | Self::Struct)
    }
}

impl Primitive {
    /// The least and the greatest value, for an integer type.
    pub(crate) fn range(self) -> Option<(i128, i128)> {
        match self {
            Self::Int32 | Self::Sint32 | Self::Sfixed32 => Some((i32::MIN.into(), i32::MAX.into())),
            Self::Int64 | Self::Sint64 | Self::Sfixed64 => Some((i64::MIN.into(), i64::MAX.into())),
            Self::Uint32 | Self::Fixed32 => Some((0, u32::MAX.into())),
            Self::Uint64 | Self::Fixed64 => Some((0, u64::MAX.into())),
            Self::Double | Self::Float | Self::Bool | Self::String | Self::Bytes => None,
        }
    }

    /// Whether it is an integer type with more values than a double tells apart.
    pub(crate) fn is_long(self) -> bool {
        matches!(self, Self::Int64 | Self::Sint64 | Self::Sfixed64 | Self::Uint64 | Self::Fixed64)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Double | Self::Float)
    }
}

impl Message {
    /// The field with this JSON name or proto name.
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(*self.by_name.get(name)?)
    }

    pub(crate) fn index_of_number(&self, number: u32) -> Option<usize> {
        let found = self.by_number.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        Some(self.by_number.get(found)?.1)
    }

    pub(crate) fn members<'a>(&'a self, choice: &'a Choice) -> impl Iterator<Item = &'a Field> {
        choice.members.iter().filter_map(|&index| self.fields.get(index))
    }
}

impl Field {
    /// The ordinary message that this field holds one of.
    pub(crate) fn single_message(&self) -> Option<MessageId> {
        match (self.shape, self.kind) {
            (Shape::Single, Kind::Message(id)) => Some(id),
            _ => None,
        }
    }

    pub(crate) fn takes_null(&self) -> bool {
        self.shape == Shape::Single && self.kind.holds_null()
    }
}

impl Enum {
    pub(crate) fn name_of(&self, number: i32) -> Option<&Text> {
        let found = self.by_number.binary_search_by_key(&number, |&(number, _)| number).ok()?;
        Some(&self.by_number.get(found)?.1)
    }
}

/// `names` in backticks, with commas between them.
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
