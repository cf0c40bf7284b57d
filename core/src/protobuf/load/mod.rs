//! From source files and descriptor sets to the types and methods of an API.

mod annotations;
mod files;
mod notes;
mod outline;
mod source;
mod table;

use prost_reflect::prost_types::method_options::IdempotencyLevel;
use prost_reflect::{DescriptorPool, FileDescriptor, MethodDescriptor};

use self::annotations::Annotations;
pub(super) use self::notes::Notes;
use super::Options;
use super::methods::{Effect, Method, Update};
use super::types::{Origin, Types};
use crate::error::Error;
use crate::limits::Limits;

pub(super) struct Api {
    pub(super) types: Types,
    /// Those of the input's own files, without those of files that are only imported.
    pub(super) methods: Vec<Method>,
    pub(super) notes: Notes,
    /// Every file that is used, without comments.
    pub(super) descriptor_set: Vec<u8>,
}

pub(super) fn compile(options: &Options) -> Result<Api, Error> {
    describe(files::link(options, source::open)?)
}

/// Reads a catalog's descriptor set. It holds all its imports, so the source parser is not linked.
pub(super) fn reopen(descriptor_set: Vec<u8>, limits: Limits) -> Result<Api, Error> {
    let options = Options { descriptor_set: Some(descriptor_set), limits, ..Options::default() };
    describe(files::link(&options, |_, _| Ok(None))?)
}

fn describe(files::Linked { pool, notes, is_import }: files::Linked) -> Result<Api, Error> {
    let descriptor_set = pool.encode_to_vec();
    let mut types = table::build(&pool)?;
    let annotations = Annotations::new(&descriptor_set, &notes)?;
    annotations.apply(&mut types)?;
    let methods = methods(&pool, &is_import)
        .map(|descriptor| method(&descriptor, &types, &annotations))
        .collect::<Result<_, _>>()?;
    Ok(Api { types, methods, notes, descriptor_set })
}

fn methods(pool: &DescriptorPool, is_import: &[bool]) -> impl Iterator<Item = MethodDescriptor> {
    let own = pool.services().filter(|it| is_import.get(it.parent_file().index()) == Some(&false));
    own.flat_map(|service| service.methods().collect::<Vec<_>>())
}

fn method(
    descriptor: &MethodDescriptor,
    types: &Types,
    annotations: &Annotations<'_>,
) -> Result<Method, Error> {
    let origin = origin(&descriptor.parent_file(), descriptor.path());
    let http = annotations.read(types, "MethodOptions", "[google.api.http]", &origin)?;
    let options = descriptor.method_descriptor_proto().options.as_ref();
    let effect = match (options.map(|it| it.idempotency_level()), Effect::of_http(&http)) {
        (Some(IdempotencyLevel::NoSideEffects), _) => Effect::ReadOnly,
        (Some(IdempotencyLevel::Idempotent), Effect::Unknown | Effect::ReadOnly) => {
            Effect::Idempotent
        }
        (_, effect) => effect,
    };
    let input = table::kind_of_message(types, &descriptor.input())?;
    let output = table::kind_of_message(types, &descriptor.output())?;
    Ok(Method {
        service: descriptor.parent_service().full_name().to_owned(),
        name: descriptor.name().to_owned(),
        origin,
        input,
        output,
        is_streaming: descriptor.is_client_streaming() || descriptor.is_server_streaming(),
        effect,
        update: Update::find(types, input, output, &http),
    })
}

fn origin(file: &FileDescriptor, path: &[i32]) -> Origin {
    [&[file.index() as i32], path].concat()
}

/// How deeply declarations, the values of options, or the parts of a name may nest in a file.
/// The compiler recurses on each, with frames too large for the whole of the limit `depth`.
const MAX_NESTING: usize = 40;

fn most_levels(options: &Options) -> usize {
    options.limits.depth.min(MAX_NESTING)
}

fn too_deep(file: &str, most: usize) -> Error {
    let cause = format!("{file} nests more than {most} levels deep");
    if most < MAX_NESTING {
        return Error::over_limit(cause, "depth");
    }
    Error::new(crate::error::ErrorKind::LimitExceeded, format!("{cause}; make it flatter"))
}

fn editions(file: &str) -> Error {
    Error::input(format!(
        "{file} uses protobuf editions, which are not supported; write it with `syntax = \
         \"proto3\"` or `syntax = \"proto2\"`"
    ))
}
