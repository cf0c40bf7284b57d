//! Lists what a linked descriptor set declares, each thing with its full name and place.
//!
//! Linking has made every type name absolute and filled in every JSON name. So a catalog can be
//! opened without `DescriptorPool`, which would be a tenth of the engine's wasm module.

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    ServiceDescriptorProto,
};

use crate::json::Text;
use crate::sources::protobuf::types::Origin;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Proto2,
    Proto3,
    Editions,
}

pub(super) struct Declared<'a, T> {
    pub(super) name: Text,
    pub(super) origin: Origin,
    pub(super) syntax: Syntax,
    pub(super) proto: &'a T,
}

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub(super) messages: Vec<Declared<'a, DescriptorProto>>,
    pub(super) enums: Vec<Declared<'a, EnumDescriptorProto>>,
    pub(super) extensions: Vec<Declared<'a, FieldDescriptorProto>>,
    pub(super) services: Vec<Declared<'a, ServiceDescriptorProto>>,
}

impl<T> Declared<'_, T> {
    /// What this declares in its list `protos`, which is its field `number` in `descriptor.proto`.
    pub(super) fn inner<'a, U>(
        &self,
        number: i32,
        protos: &'a [U],
        name_of: fn(&U) -> &str,
    ) -> impl Iterator<Item = Declared<'a, U>> {
        protos.iter().zip(0..).map(move |(proto, index)| Declared {
            name: match self.name.as_str() {
                "" => name_of(proto).into(),
                scope => format!("{scope}.{}", name_of(proto)).into(),
            },
            origin: [self.origin.as_slice(), &[number, index]].concat(),
            syntax: self.syntax,
            proto,
        })
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn of(files: &'a [FileDescriptorProto]) -> Self {
        let mut all = Self::default();
        for (proto, index) in files.iter().zip(0..) {
            let syntax = match proto.syntax() {
                "proto3" => Syntax::Proto3,
                "editions" => Syntax::Editions,
                _ => Syntax::Proto2,
            };
            let file =
                Declared { name: proto.package().into(), origin: vec![index], syntax, proto };
            file.inner(4, &proto.message_type, DescriptorProto::name).for_each(|it| all.add(it));
            all.enums.extend(file.inner(5, &proto.enum_type, EnumDescriptorProto::name));
            all.services.extend(file.inner(6, &proto.service, ServiceDescriptorProto::name));
            all.extensions.extend(file.inner(7, &proto.extension, FieldDescriptorProto::name));
        }
        all
    }

    /// `outline::survey` has limited how deep this goes.
    fn add(&mut self, message: Declared<'a, DescriptorProto>) {
        let proto = message.proto;
        message.inner(3, &proto.nested_type, DescriptorProto::name).for_each(|it| self.add(it));
        self.enums.extend(message.inner(4, &proto.enum_type, EnumDescriptorProto::name));
        self.extensions.extend(message.inner(6, &proto.extension, FieldDescriptorProto::name));
        self.messages.push(message);
    }
}
