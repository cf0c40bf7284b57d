//! Fills the table of types from linked descriptors.

use prost_reflect::{
    DescriptorPool, EnumDescriptor, ExtensionDescriptor, FieldDescriptor, MessageDescriptor,
};

use super::origin;
use crate::error::Error;
use crate::json::{Map, Text};
use crate::protobuf::rules::Rules;
use crate::protobuf::types::{
    Choice, Enum, EnumId, Field, Kind, Message, MessageId, Need, Primitive, Shape, Types,
};

pub(super) fn build(pool: &DescriptorPool) -> Result<Types, Error> {
    let mut types =
        Types { enums: pool.all_enums().map(enumeration).collect(), ..Types::default() };
    let mut ordinary = Vec::new();
    for descriptor in pool.all_messages() {
        let kind = well_known(descriptor.full_name()).unwrap_or_else(|| {
            ordinary.push(descriptor.clone());
            Kind::Message(MessageId(ordinary.len() - 1))
        });
        types.by_name.insert(descriptor.full_name().into(), kind);
    }
    let enums = types.enums.iter().enumerate().map(|(id, it)| (it.name.clone(), EnumId(id)));
    let table = Table { types: &types, enums: enums.collect() };
    types.messages = ordinary.iter().map(|it| table.message(it)).collect::<Result<_, _>>()?;
    Ok(types)
}

pub(super) fn kind_of_message(types: &Types, message: &MessageDescriptor) -> Result<Kind, Error> {
    types.by_name.get(message.full_name()).copied().ok_or_else(|| invalid(message.full_name()))
}

fn invalid(name: &str) -> Error {
    Error::input(format!("`{name}` is not declared as protobuf allows; check it with `protoc`"))
}

fn well_known(name: &str) -> Option<Kind> {
    Some(match name.strip_prefix("google.protobuf.")? {
        "Any" => Kind::Any,
        "Duration" => Kind::Duration,
        "FieldMask" => Kind::FieldMask,
        "ListValue" => Kind::ListValue,
        "Struct" => Kind::Struct,
        "Timestamp" => Kind::Timestamp,
        "Value" => Kind::Value,
        "BoolValue" => Kind::Wrapper(Primitive::Bool),
        "BytesValue" => Kind::Wrapper(Primitive::Bytes),
        "DoubleValue" => Kind::Wrapper(Primitive::Double),
        "FloatValue" => Kind::Wrapper(Primitive::Float),
        "Int32Value" => Kind::Wrapper(Primitive::Int32),
        "Int64Value" => Kind::Wrapper(Primitive::Int64),
        "StringValue" => Kind::Wrapper(Primitive::String),
        "UInt32Value" => Kind::Wrapper(Primitive::Uint32),
        "UInt64Value" => Kind::Wrapper(Primitive::Uint64),
        _ => return None,
    })
}

fn enumeration(descriptor: EnumDescriptor) -> Enum {
    let file = descriptor.parent_file();
    let declared = descriptor.enum_descriptor_proto().value.iter().zip(0..);
    let values: Map<_> = declared
        .map(|(value, index)| {
            let path = [descriptor.path(), &[2, index]].concat();
            (Text::from(value.name()), (value.number(), origin(&file, &path)))
        })
        .collect();
    let mut by_number: Vec<_> = values.iter().map(|(name, it)| (it.0, name.clone())).collect();
    by_number.sort_by_key(|&(number, _)| number);
    by_number.dedup_by_key(|&mut (number, _)| number);
    let origin = origin(&file, descriptor.path());
    Enum { name: descriptor.full_name().into(), origin, values, by_number }
}

struct Table<'a> {
    types: &'a Types,
    enums: Map<EnumId>,
}

impl Table<'_> {
    fn message(&self, descriptor: &MessageDescriptor) -> Result<Message, Error> {
        let mut fields: Vec<_> =
            descriptor.fields().map(|it| self.field(&it)).collect::<Result<_, _>>()?;
        fields.sort_by(|one, other| one.origin.cmp(&other.origin));
        // The extensions of a `MessageSet` have a wire format of their own, which is obsolete.
        let options = descriptor.descriptor_proto().options.as_ref();
        if !options.is_some_and(|options| options.message_set_wire_format()) {
            for extension in descriptor.extensions() {
                fields.push(self.extension(&extension)?);
            }
        }
        let file = descriptor.parent_file();
        let oneofs = descriptor.oneofs().map(|oneof| Choice {
            oneof: Some((oneof.name().into(), origin(&file, oneof.path()))),
            members: Vec::new(),
            is_required: false,
        });
        let mut choices: Vec<_> = oneofs.collect();
        for (index, field) in fields.iter().enumerate() {
            if let Some(choice) = field.oneof.and_then(|oneof| choices.get_mut(oneof)) {
                choice.members.push(index);
            }
        }
        // The oneofs that stand for `optional` come last, and have been given no members.
        while choices.pop_if(|choice| choice.members.is_empty()).is_some() {}
        let indexed = || fields.iter().enumerate();
        let mut by_number: Vec<_> = indexed().map(|(index, field)| (field.number, index)).collect();
        by_number.sort_unstable();
        let proto_names = indexed().map(|(index, field)| (field.proto_name.clone(), index));
        let json_names = indexed().map(|(index, field)| (field.name.clone(), index));
        Ok(Message {
            name: descriptor.full_name().into(),
            origin: origin(&file, descriptor.path()),
            // Where one field's JSON name is another's proto name, the JSON name wins.
            by_name: proto_names.chain(json_names).collect(),
            by_number,
            choices,
            has_labelled_fields: fields.iter().any(|field| field.need == Need::Labelled),
            unenforced: Vec::new(),
            fields,
        })
    }

    fn field(&self, descriptor: &FieldDescriptor) -> Result<Field, Error> {
        let (kind, shape) = match descriptor.kind() {
            prost_reflect::Kind::Message(entry) if descriptor.is_map() => {
                let part = |number| self.kind(entry.get_field(number)?.kind());
                let key = part(1).and_then(Kind::on_the_wire);
                let key = key.filter(|key| !key.is_float() && *key != Primitive::Bytes);
                part(2).zip(key.map(|key| Shape::Map { key }))
            }
            kind => self.kind(kind).zip(Some(shape(descriptor.is_list(), descriptor.is_packed()))),
        }
        .ok_or_else(|| invalid(descriptor.full_name()))?;
        let proto = descriptor.field_descriptor_proto();
        let oneof = proto.oneof_index.filter(|_| !proto.proto3_optional());
        Ok(Field {
            name: descriptor.json_name().into(),
            proto_name: descriptor.name().into(),
            origin: origin(&descriptor.parent_file(), descriptor.path()),
            is_group: descriptor.is_group(),
            has_presence: descriptor.supports_presence(),
            oneof: oneof.and_then(|index| index.try_into().ok()),
            need: if descriptor.is_required() { Need::Labelled } else { Need::Optional },
            is_deprecated: proto.options.as_ref().is_some_and(|options| options.deprecated()),
            ..plain(descriptor.number(), kind, shape)
        })
    }

    fn extension(&self, descriptor: &ExtensionDescriptor) -> Result<Field, Error> {
        let kind = self.kind(descriptor.kind()).ok_or_else(|| invalid(descriptor.full_name()))?;
        let name = Text::from(format!("[{}]", descriptor.full_name()));
        Ok(Field {
            proto_name: name.clone(),
            name,
            origin: origin(&descriptor.parent_file(), descriptor.path()),
            is_group: descriptor.is_group(),
            has_presence: !descriptor.is_list(),
            ..plain(descriptor.number(), kind, shape(descriptor.is_list(), descriptor.is_packed()))
        })
    }

    fn kind(&self, kind: prost_reflect::Kind) -> Option<Kind> {
        use prost_reflect::Kind as Declared;
        Some(Kind::Primitive(match kind {
            Declared::Message(message) => return kind_of_message(self.types, &message).ok(),
            Declared::Enum(it) if it.full_name() == "google.protobuf.NullValue" => {
                return Some(Kind::NullValue);
            }
            Declared::Enum(it) => return self.enums.get(it.full_name()).copied().map(Kind::Enum),
            Declared::Double => Primitive::Double,
            Declared::Float => Primitive::Float,
            Declared::Int32 => Primitive::Int32,
            Declared::Int64 => Primitive::Int64,
            Declared::Uint32 => Primitive::Uint32,
            Declared::Uint64 => Primitive::Uint64,
            Declared::Sint32 => Primitive::Sint32,
            Declared::Sint64 => Primitive::Sint64,
            Declared::Fixed32 => Primitive::Fixed32,
            Declared::Fixed64 => Primitive::Fixed64,
            Declared::Sfixed32 => Primitive::Sfixed32,
            Declared::Sfixed64 => Primitive::Sfixed64,
            Declared::Bool => Primitive::Bool,
            Declared::String => Primitive::String,
            Declared::Bytes => Primitive::Bytes,
        }))
    }
}

fn shape(is_list: bool, is_packed: bool) -> Shape {
    if is_list { Shape::List { is_packed } } else { Shape::Single }
}

/// A field with no name and no annotation.
fn plain(number: u32, kind: Kind, shape: Shape) -> Field {
    Field {
        name: Text::new(),
        proto_name: Text::new(),
        origin: Vec::new(),
        number,
        kind,
        shape,
        is_group: false,
        has_presence: false,
        oneof: None,
        need: Need::Optional,
        is_output_only: false,
        is_input_only: false,
        is_deprecated: false,
        rules: Rules::default(),
    }
}
