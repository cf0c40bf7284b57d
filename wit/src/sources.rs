//! The `graphql`, `openapi` and `protobuf` interfaces.

use serde_json::{Value, json};

use crate::Component;
use crate::api::graphql::{self, GraphqlOptions, Scalar, Sources};
use crate::api::openapi::{self, OpenapiOptions};
use crate::api::protobuf::{self, ProtobufOptions};
use crate::api::types::Error;
use crate::options::{self, object};

impl graphql::Guest for Component {
    fn from_graphql(given: GraphqlOptions) -> Result<String, Error> {
        let scalars = given.scalars.into_iter().map(|(name, scalar)| match scalar {
            Scalar::Word(word) => Ok((name, word.into())),
            Scalar::Schema(schema) => options::parse("scalars", &schema).map(|it| (name, it)),
        });
        let fields = json!({
            "scalars": object(scalars.collect::<Result<Vec<(String, Value)>, _>>()?),
            "naming": given.naming,
            "excludeMutations": given.exclude_mutations,
            "nonNullInputObjects": given.non_null_input_objects,
            "outputSchemas": given.output_schemas,
            "headers": object(given.headers),
            "limits": object(given.limits),
        });
        let mut options: toolshape::graphql::Options = options::read(fields, given.more)?;
        options.schema = sources(given.schema);
        options.operations = sources(given.operations);
        Ok(toolshape::graphql::from_graphql(&options)?)
    }
}

fn sources(sources: Sources) -> toolshape::graphql::Sources {
    match sources {
        Sources::Text(text) => text.into(),
        Sources::Files(files) => files.into_iter().collect(),
    }
}

impl openapi::Guest for Component {
    fn from_openapi(given: OpenapiOptions) -> Result<String, Error> {
        let fields = json!({
            "fileName": given.file_name,
            "files": object(given.files),
            "outputSchemas": given.output_schemas,
            "limits": object(given.limits),
        });
        let mut options: toolshape::openapi::Options = options::read(fields, given.more)?;
        options.document = given.document;
        Ok(toolshape::openapi::from_openapi(&options)?)
    }
}

impl protobuf::Guest for Component {
    fn from_protobuf(given: ProtobufOptions) -> Result<String, Error> {
        let fields = json!({
            "files": object(given.files),
            "imports": object(given.imports),
            "services": Some(given.services).filter(|services| !services.is_empty()),
            "encoding": given.encoding,
            "checkMaskPaths": given.check_mask_paths,
            "outputSchemas": given.output_schemas,
            "headers": object(given.headers),
            "limits": object(given.limits),
        });
        let mut options: toolshape::protobuf::Options = options::read(fields, given.more)?;
        options.descriptor_set = given.descriptor_set.or(options.descriptor_set);
        Ok(toolshape::protobuf::from_protobuf(&options)?)
    }

    fn field_mask_to_paths(text: String) -> Result<Vec<String>, Error> {
        Ok(toolshape::protobuf::field_mask_to_paths(&text)?)
    }

    fn field_mask_from_paths(paths: Vec<String>) -> Result<String, Error> {
        Ok(toolshape::protobuf::field_mask_from_paths(&paths)?)
    }
}
