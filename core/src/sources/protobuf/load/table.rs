//! Fills the table of types from linked descriptors.

use foldhash::HashMap;
use prost_reflect::prost::encoding::{MAX_TAG, MIN_TAG};
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, OneofDescriptorProto,
};

use super::declarations::{Declarations, Declared};
use super::features::Features;
use super::outline::OptionsByOrigin;
use crate::diagnostic::Error;
use crate::json::{Map, Text};
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{
    Choice, Enum, EnumId, Field, Kind, Message, MessageId, Need, Primitive, Shape, Types,
};

pub(super) fn build(
    declared: &Declarations<'_>,
    options: &OptionsByOrigin<'_>,
) -> Result<Types, Error> {
    let mut types =
        Types { enums: declared.enums.iter().map(enumeration).collect(), ..Types::default() };
    let mut ordinary = Vec::new();
    for message in &declared.messages {
        let kind = well_known(&message.name).unwrap_or_else(|| {
            ordinary.push(message);
            Kind::Message(MessageId(ordinary.len() - 1))
        });
        types.by_name.insert(message.name.clone(), kind);
    }
    let enums = types.enums.iter().enumerate().map(|(id, it)| (it.name.clone(), EnumId(id)));
    let mut extensions = HashMap::<_, Vec<_>>::default();
    for extension in &declared.extensions {
        extensions.entry(unrooted(extension.proto.extendee())).or_default().push(extension);
    }
    let table =
        Table { types: &types, ordinary: &ordinary, enums: enums.collect(), extensions, options };
    types.messages = ordinary.iter().map(|it| table.message(it)).collect::<Result<_, _>>()?;
    Ok(types)
}

/// The message that a descriptor names, as in `.library.v1.Book`.
pub(super) fn kind_of_message(types: &Types, name: &str) -> Result<Kind, Error> {
    types.by_name.get(unrooted(name)).copied().ok_or_else(|| invalid(unrooted(name)))
}

fn unrooted(name: &str) -> &str {
    name.strip_prefix('.').unwrap_or(name)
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

fn enumeration(declared: &Declared<'_, EnumDescriptorProto>) -> Enum {
    let values: Map<_> = (declared.inner(2, &declared.proto.value, |value| value.name()))
        .map(|value| (Text::from(value.proto.name()), (value.proto.number(), value.origin)))
        .collect();
    let mut by_number: Vec<_> = values.iter().map(|(name, it)| (it.0, name.clone())).collect();
    by_number.sort_by_key(|&(number, _)| number);
    by_number.dedup_by_key(|&mut (number, _)| number);
    Enum { name: declared.name.clone(), origin: declared.origin.clone(), values, by_number }
}

struct Table<'a> {
    types: &'a Types,
    /// By [`MessageId`].
    ordinary: &'a [&'a Declared<'a, DescriptorProto>],
    enums: Map<EnumId>,
    /// By the message that they extend.
    extensions: HashMap<&'a str, Vec<&'a Declared<'a, FieldDescriptorProto>>>,
    options: &'a OptionsByOrigin<'a>,
}

impl Table<'_> {
    fn message(&self, declared: &Declared<'_, DescriptorProto>) -> Result<Message, Error> {
        let proto = declared.proto;
        let mut fields: Vec<_> = (declared.inner(2, &proto.field, FieldDescriptorProto::name))
            .map(|field| self.field(&field))
            .collect::<Result<_, _>>()?;
        // The extensions of a `MessageSet` have a wire format of their own, which is obsolete.
        if !proto.options.as_ref().is_some_and(|options| options.message_set_wire_format()) {
            for extension in self.extensions.get(declared.name.as_str()).into_iter().flatten() {
                fields.push(self.extension(extension)?);
            }
        }
        let oneofs = declared.inner(8, &proto.oneof_decl, OneofDescriptorProto::name);
        let oneofs = oneofs.map(|oneof| Choice {
            oneof: Some((oneof.proto.name().into(), oneof.origin)),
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
        by_number.sort_by_cached_key(|&(number, _)| number as usize);
        let proto_names = indexed().map(|(index, field)| (field.proto_name.clone(), index));
        let json_names = indexed().map(|(index, field)| (field.name.clone(), index));
        Ok(Message {
            name: declared.name.clone(),
            origin: declared.origin.clone(),
            // Where one field's JSON name is another's proto name, the JSON name wins.
            by_name: proto_names.chain(json_names).collect(),
            by_number,
            choices,
            has_labelled_fields: fields.iter().any(|field| field.need == Need::Labelled),
            unenforced: Vec::new(),
            fields,
        })
    }

    fn field(&self, declared: &Declared<'_, FieldDescriptorProto>) -> Result<Field, Error> {
        let proto = declared.proto;
        let features = Features::of(declared, self.options);
        let number = u32::try_from(proto.number()).ok();
        let number = number.filter(|number| (MIN_TAG..=MAX_TAG).contains(number));
        let (number, (kind, shape)) = number
            .zip(self.kind_and_shape(proto, features.is_packed))
            .ok_or_else(|| invalid(&declared.name))?;
        let is_message = matches!(proto.r#type(), Type::Message | Type::Group);
        let oneof = proto.oneof_index.filter(|_| !proto.proto3_optional());
        Ok(Field {
            name: proto.json_name().into(),
            proto_name: proto.name().into(),
            origin: declared.origin.clone(),
            number,
            kind,
            shape,
            is_group: is_message && features.is_delimited && !matches!(shape, Shape::Map { .. }),
            has_presence: shape == Shape::Single
                && (is_message || proto.oneof_index.is_some() || features.has_presence),
            oneof: oneof.and_then(|index| index.try_into().ok()),
            need: if features.is_required { Need::Labelled } else { Need::Optional },
            is_output_only: false,
            is_immutable: false,
            is_input_only: false,
            is_deprecated: proto.options.as_ref().is_some_and(|options| options.deprecated()),
            rules: Rules::default(),
        })
    }

    fn extension(&self, declared: &Declared<'_, FieldDescriptorProto>) -> Result<Field, Error> {
        let (field, name) = (self.field(declared)?, Text::from(format!("[{}]", declared.name)));
        Ok(Field {
            proto_name: name.clone(),
            name,
            has_presence: field.shape == Shape::Single,
            oneof: None,
            need: Need::Optional,
            ..field
        })
    }

    fn kind_and_shape(&self, field: &FieldDescriptorProto, packs: bool) -> Option<(Kind, Shape)> {
        let kind = self.kind(field)?;
        if field.label() != Label::Repeated {
            return Some((kind, Shape::Single));
        }
        if let Some(entry) = self.map_entry(kind) {
            let part = |number| self.kind(entry.field.iter().find(|it| it.number() == number)?);
            let key = part(1).and_then(Kind::on_the_wire);
            let key = key.filter(|key| !key.is_float() && *key != Primitive::Bytes)?;
            return Some((part(2)?, Shape::Map { key }));
        }
        let can_pack =
            !matches!(kind.on_the_wire(), None | Some(Primitive::String | Primitive::Bytes));
        Some((kind, Shape::List { is_packed: can_pack && packs }))
    }

    fn map_entry(&self, kind: Kind) -> Option<&DescriptorProto> {
        let Kind::Message(MessageId(id)) = kind else { return None };
        let message = self.ordinary.get(id)?.proto;
        message.options.as_ref()?.map_entry().then_some(message)
    }

    fn kind(&self, field: &FieldDescriptorProto) -> Option<Kind> {
        let name = unrooted(field.type_name());
        Some(Kind::Primitive(match field.r#type() {
            Type::Message | Type::Group => return self.types.by_name.get(name).copied(),
            Type::Enum if name == "google.protobuf.NullValue" => return Some(Kind::NullValue),
            Type::Enum => return self.enums.get(name).copied().map(Kind::Enum),
            Type::Double => Primitive::Double,
            Type::Float => Primitive::Float,
            Type::Int32 => Primitive::Int32,
            Type::Int64 => Primitive::Int64,
            Type::Uint32 => Primitive::Uint32,
            Type::Uint64 => Primitive::Uint64,
            Type::Sint32 => Primitive::Sint32,
            Type::Sint64 => Primitive::Sint64,
            Type::Fixed32 => Primitive::Fixed32,
            Type::Fixed64 => Primitive::Fixed64,
            Type::Sfixed32 => Primitive::Sfixed32,
            Type::Sfixed64 => Primitive::Sfixed64,
            Type::Bool => Primitive::Bool,
            Type::String => Primitive::String,
            Type::Bytes => Primitive::Bytes,
        }))
    }
}
