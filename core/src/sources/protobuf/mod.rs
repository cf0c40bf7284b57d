//! Tools from the unary methods of protobuf services.
//!
//! `load` compiles the input into a table of types. `schema` describes those types to a model, and
//! `codec` moves their values between protojson and what the backend speaks.

mod backend;
mod codec;
mod load;
mod mask;
mod methods;
mod repair;
mod reply;
mod rules;
mod schema;
mod tools;
mod types;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use backend::{KIND, open};
pub use mask::{field_mask_from_paths, field_mask_to_paths};

pub use crate::call::request::{Body, ProtobufRequest as Request};
use crate::diagnostic::{Error, Limits};
use crate::sources::selection::Selection;

/// What [`from_protobuf`] reads, and how.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// Source files, each under the name that an `import` would give it.
    pub files: BTreeMap<String, String>,
    /// More source files, which are read only if imported and whose services give no tools.
    pub imports: BTreeMap<String, String>,
    /// An encoded `google.protobuf.FileDescriptorSet`.
    pub descriptor_set: Option<Vec<u8>>,
    /// The services to make tools of, by full or short name. All of them if empty.
    pub services: Vec<String>,
    /// The methods to make tools of. All of them by default.
    pub include: Selection,
    /// The methods to leave out.
    pub exclude: Selection,
    /// The form of request bodies and of replies.
    pub encoding: Encoding,
    /// Whether the paths of an `update_mask` must be fields of its resource. True by default.
    pub check_mask_paths: bool,
    /// Whether tools get an `outputSchema`. True by default.
    pub output_schemas: bool,
    /// Arguments to mirror into HTTP headers: a path such as `book.region`, and a header's name.
    pub headers: BTreeMap<String, String>,
    /// How large the input may be.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            files: BTreeMap::new(),
            imports: BTreeMap::new(),
            descriptor_set: None,
            services: Vec::new(),
            include: Selection::default(),
            exclude: Selection::default(),
            encoding: Encoding::default(),
            check_mask_paths: true,
            output_schemas: true,
            headers: BTreeMap::new(),
            limits: Limits::default(),
        }
    }
}

/// How a backend spells a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Encoding {
    /// Protobuf's JSON mapping.
    #[default]
    Protojson,
    /// The wire format, without gRPC's five-byte frame header.
    Binary,
    /// The JSON of the `pbjson` crate, in which `FieldMask` and `Any` are ordinary messages.
    Pbjson,
}

/// Makes one tool of each unary method, and returns the catalog as JSON text.
///
/// # Errors
///
/// If an option is wrong, or the input does not compile or exceeds a limit.
pub fn from_protobuf(options: &Options) -> Result<String, Error> {
    if options.files.is_empty() && options.descriptor_set.is_none() {
        return Err(Error::option("there is nothing to read; give `files` or `descriptorSet`"));
    }
    tools::catalog(&load::compile(options)?, options)
}
