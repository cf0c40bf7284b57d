//! From source files and descriptor sets to the types and methods of an API.

mod annotations;
mod built_in;
mod declarations;
mod editions;
mod features;
mod files;
mod names;
mod notes;
mod outline;
mod resources;
mod source;
mod table;

use prost_reflect::prost::Message as _;
use prost_reflect::prost_types::method_options::IdempotencyLevel;
use prost_reflect::prost_types::{FileDescriptorSet, MethodDescriptorProto};

use self::annotations::Annotations;
use self::declarations::{Declarations, Declared};
use self::names::NameBytes;
pub(super) use self::notes::Notes;
use super::Options;
use super::methods::{Effect, Method, Update, bound_in_every, route};
use super::types::Types;
use crate::diagnostic::{Error, Limits};

pub(super) struct Api {
    pub(super) types: Types,
    /// Those of the input's own files, without those of files that are only imported.
    pub(super) methods: Vec<Method>,
    pub(super) notes: Notes,
    /// Every file that is used, without comments.
    pub(super) descriptor_set: Vec<u8>,
}

pub(super) fn compile(options: &Options) -> Result<Api, Error> {
    let files::Linked { pool, notes, is_import, editions } = files::link(options)?;
    let descriptor_set = editions::restore(&pool.encode_to_vec(), &editions)?;
    let mut api = read(&decode(&descriptor_set)?, descriptor_set, notes)?;
    resources::describe_names(&mut api, editions.len())?;
    let is_own = |file: &i32| is_import.get(*file as usize) == Some(&false);
    api.methods.retain(|method| method.origin.first().is_some_and(is_own));
    Ok(api)
}

/// Reads the descriptor set of a catalog, which [`compile`] has linked.
pub(super) fn open(descriptor_set: Vec<u8>, limits: &Limits) -> Result<Api, Error> {
    let set = decode(&descriptor_set)?;
    let mut names = NameBytes::default();
    set.file.iter().try_for_each(|file| names.admit(file, limits))?;
    read(&set, descriptor_set, Notes::default())
}

fn decode(descriptor_set: &[u8]) -> Result<FileDescriptorSet, Error> {
    FileDescriptorSet::decode(descriptor_set).map_err(|_| outline::not_a_set())
}

/// `set` is `descriptor_set` as it is decoded, without its custom options.
fn read(set: &FileDescriptorSet, descriptor_set: Vec<u8>, notes: Notes) -> Result<Api, Error> {
    let annotations = Annotations::new(&descriptor_set, &notes)?;
    let declared = Declarations::of(&set.file);
    let mut types = table::build(&declared, &annotations.options)?;
    annotations.apply(&mut types)?;
    let mut methods = Vec::new();
    for service in &declared.services {
        for declared in service.inner(2, &service.proto.method, MethodDescriptorProto::name) {
            methods.push(method(&service.name, declared, &types, &annotations)?);
        }
    }
    Ok(Api { types, methods, notes, descriptor_set })
}

fn method(
    service: &str,
    Declared { proto, origin, .. }: Declared<'_, MethodDescriptorProto>,
    types: &Types,
    annotations: &Annotations<'_>,
) -> Result<Method, Error> {
    let http = annotations.read(types, "MethodOptions", "[google.api.http]", &origin)?;
    let level = proto.options.as_ref().map(|options| options.idempotency_level());
    let effect = match (level, Effect::of_http(&http)) {
        (Some(IdempotencyLevel::NoSideEffects), _) => Effect::ReadOnly,
        (Some(IdempotencyLevel::Idempotent), Effect::Unknown | Effect::ReadOnly) => {
            Effect::Idempotent
        }
        (_, effect) => effect,
    };
    let input = table::kind_of_message(types, proto.input_type())?;
    let output = table::kind_of_message(types, proto.output_type())?;
    Ok(Method {
        service: service.to_owned(),
        name: proto.name().to_owned(),
        origin,
        input,
        output,
        is_streaming: proto.client_streaming() || proto.server_streaming(),
        effect,
        route: route(&http).map(|(verb, template)| (verb, template.to_owned())),
        bound: bound_in_every(&http),
        update: Update::find(types, input, output, &http),
    })
}

/// How deeply declarations, the values of options, or the parts of a name may nest in a file.
/// The compiler recurses on each, with frames too large for the whole of the limit `depth`.
const MAX_NESTING: usize = 40;

fn too_deep(file: &str, most: usize) -> Error {
    let cause = format!("{file} nests more than {most} levels deep");
    if most < MAX_NESTING {
        return Error::over_limit(cause, "depth");
    }
    Error::new(crate::diagnostic::ErrorKind::LimitExceeded, format!("{cause}; make it flatter"))
}
