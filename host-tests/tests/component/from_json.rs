//! A golden case's input as WIT values. What has no field of its own goes into `more`.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use toolshape_host::api::graphql::{GraphqlOptions, Scalar, Sources};
use toolshape_host::api::openapi::OpenapiOptions;
use toolshape_host::api::protobuf::ProtobufOptions;
use toolshape_host::api::types::{DeclarationOptions, Nullable, Options, Payload, Target};

/// A document, which a case gives as a value or as JSON text.
pub(crate) fn text(document: &Value) -> String {
    document.as_str().map_or_else(|| document.to_string(), str::to_owned)
}

pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

pub(crate) fn pairs<T: DeserializeOwned>(object: &Value) -> Vec<(String, T)> {
    object.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), read(it))).collect()
}

pub(crate) fn reply(case: &Value) -> Payload {
    let binary = case.get("replyBytes").map(|bytes| Payload::Binary(read(bytes)));
    binary.unwrap_or_else(|| Payload::Json(case["reply"].to_string()))
}

pub(crate) fn options(options: &Value) -> Options {
    let mut fields = Fields::of(options);
    let target = |target: &Value| match target {
        Value::String(name) => Target::BuiltIn(name.clone()),
        profile => Target::Profile(profile.to_string()),
    };
    Options {
        targets: match fields.take("target") {
            Some(Value::Array(targets)) => targets.iter().map(target).collect(),
            one => one.iter().map(target).collect(),
        },
        nullable: fields.take_if("nullable", |word| match word.as_str()? {
            "any-of" => Some(Nullable::AnyOf),
            "type-array" => Some(Nullable::TypeArray),
            "keyword" => Some(Nullable::Keyword),
            "omit" => Some(Nullable::Omit),
            _ => None,
        }),
        repair: fields.take("repair"),
        number_headers: fields.take("numberHeaders"),
        apply_defaults: fields.take("applyDefaults"),
        assert_formats: fields.take("assertFormats"),
        name_prefix: fields.take("namePrefix"),
        max_bytes: fields.take("maxBytes"),
        limits: fields.pairs("limits"),
        more: fields.rest(),
    }
}

pub(crate) fn form(form: &Value) -> DeclarationOptions {
    let mut fields = Fields::of(form);
    DeclarationOptions { chat_completions: fields.take("chatCompletions"), more: fields.rest() }
}

pub(crate) fn graphql(options: &Value) -> GraphqlOptions {
    let sources = |sources: Option<Value>| match sources.unwrap() {
        Value::String(text) => Sources::Text(text),
        files => Sources::Files(pairs(&files)),
    };
    let scalar = |(name, mapping)| match mapping {
        Value::String(word) => (name, Scalar::Word(word)),
        schema => (name, Scalar::Schema(schema.to_string())),
    };
    let mut fields = Fields::of(options);
    GraphqlOptions {
        schema: sources(fields.take("schema")),
        operations: sources(fields.take("operations")),
        scalars: fields.pairs("scalars").into_iter().map(scalar).collect(),
        naming: fields.take("naming"),
        exclude_mutations: fields.take("excludeMutations"),
        non_null_input_objects: fields.take("nonNullInputObjects"),
        output_schemas: fields.take("outputSchemas"),
        headers: fields.pairs("headers"),
        limits: fields.pairs("limits"),
        more: fields.rest(),
    }
}

pub(crate) fn openapi(options: &Value) -> OpenapiOptions {
    let mut fields = Fields::of(options);
    OpenapiOptions {
        document: text(&fields.take::<Value>("document").unwrap()),
        file_name: fields.take("fileName"),
        files: fields.pairs("files"),
        output_schemas: fields.take("outputSchemas"),
        limits: fields.pairs("limits"),
        more: fields.rest(),
    }
}

pub(crate) fn protobuf(options: &Value) -> ProtobufOptions {
    let mut fields = Fields::of(options);
    ProtobufOptions {
        files: fields.pairs("files"),
        imports: fields.pairs("imports"),
        descriptor_set: fields.take("descriptorSet"),
        services: fields.take("services").unwrap_or_default(),
        encoding: fields.take("encoding"),
        check_mask_paths: fields.take("checkMaskPaths"),
        output_schemas: fields.take("outputSchemas"),
        headers: fields.pairs("headers"),
        limits: fields.pairs("limits"),
        more: fields.rest(),
    }
}

struct Fields(Map<String, Value>);

impl Fields {
    fn of(object: &Value) -> Self {
        Self(object.as_object().cloned().unwrap_or_default())
    }

    fn take_if<T>(&mut self, key: &str, convert: impl Fn(&Value) -> Option<T>) -> Option<T> {
        convert(self.0.get(key)?).inspect(|_| drop(self.0.shift_remove(key)))
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        self.take_if(key, |value| T::deserialize(value).ok())
    }

    fn pairs<T: DeserializeOwned>(&mut self, key: &str) -> Vec<(String, T)> {
        pairs(&self.take(key).unwrap_or_default())
    }

    fn rest(self) -> Option<String> {
        (!self.0.is_empty()).then(|| Value::Object(self.0).to_string())
    }
}
