//! Stand-ins for files that Buf fetches from its registry, so that a workspace does not hold them.
//! A file that the user gives always comes first.

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, UninterpretedOption,
};

const ANNOTATIONS: &str = r#"syntax = "proto3"; package google.api;
    import "google/api/http.proto"; import "google/protobuf/descriptor.proto";
    extend google.protobuf.MethodOptions { HttpRule http = 72295728; }"#;

/// Files that are imported for options which shape no tool, and how the names of those begin.
const UNREAD: [(&str, &str); 9] = [
    (
        "google/api/client.proto",
        "google.api.method_signature google.api.default_host google.api.oauth_scopes \
         google.api.api_version",
    ),
    ("google/api/field_info.proto", "google.api.field_info"),
    ("google/api/resource.proto", "google.api.resource"),
    ("google/api/routing.proto", "google.api.routing"),
    (
        "google/api/visibility.proto",
        "google.api.api_visibility google.api.method_visibility google.api.message_visibility \
         google.api.field_visibility google.api.enum_visibility google.api.value_visibility",
    ),
    ("gnostic/openapi/v3/annotations.proto", "gnostic.openapi.v3."),
    ("gogoproto/gogo.proto", "gogoproto."),
    ("protoc-gen-openapiv2/options/annotations.proto", "grpc.gateway.protoc_gen_openapiv2."),
    ("validate/validate.proto", "validate."),
];

/// The text that stands in for the file `name`, and how the names of its unread options begin.
pub(super) fn stand_in(name: &str) -> Option<(String, &'static str)> {
    let text = match name {
        "google/api/annotations.proto" => ANNOTATIONS,
        "google/api/http.proto" => include_str!("../../../../protos/http.proto"),
        "google/api/field_behavior.proto" => {
            include_str!("../../../../protos/field_behavior.proto")
        }
        "buf/validate/validate.proto" => return Some((protovalidate(), "")),
        _ => return UNREAD.iter().find(|it| it.0 == name).map(|it| (String::new(), it.1)),
    };
    Some((text.to_owned(), ""))
}

fn protovalidate() -> String {
    let mut text = include_str!("../../../../protos/validate.proto").to_owned();
    let names =
        "Float Double Int32 Int64 UInt32 UInt64 SInt32 SInt64 Fixed32 Fixed64 SFixed32 SFixed64";
    for name in names.split(' ') {
        let number = name.to_ascii_lowercase();
        let (finite, example) = match name {
            "Float" | "Double" => ("optional bool finite = 8;", 9),
            "Int64" => ("", 9),
            _ => ("", 8),
        };
        text += &format!(
            "message {name}Rules {{
               optional {number} const = 1;
               optional {number} lt = 2; optional {number} lte = 3;
               optional {number} gt = 4; optional {number} gte = 5;
               repeated {number} in = 6; repeated {number} not_in = 7;
               {finite} repeated {number} example = {example};
               extensions 1000 to max;
             }}"
        );
    }
    text
}

/// Removes the custom options whose names begin with one of `prefixes`, which nothing declares.
pub(super) fn drop_options(file: &mut FileDescriptorProto, prefixes: &[&str]) {
    let is_kept = |option: &UninterpretedOption| {
        let name = option.name.first().filter(|part| part.is_extension);
        let name = name.map_or("", |part| part.name_part.trim_start_matches('.'));
        !prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    // Each kind of declaration has a type of its own for its options.
    macro_rules! filter {
        ($declarations:expr) => {
            for options in $declarations.iter_mut().filter_map(|it| it.options.as_mut()) {
                options.uninterpreted_option.retain(is_kept);
            }
        };
    }
    filter!([&mut *file]);
    filter!(file.extension);
    filter!(file.service);
    for service in &mut file.service {
        filter!(service.method);
    }
    let mut enums: Vec<&mut EnumDescriptorProto> = file.enum_type.iter_mut().collect();
    let mut messages: Vec<&mut DescriptorProto> = file.message_type.iter_mut().collect();
    while let Some(message) = messages.pop() {
        filter!([&mut *message]);
        filter!(message.field);
        filter!(message.extension);
        filter!(message.oneof_decl);
        enums.extend(&mut message.enum_type);
        messages.extend(&mut message.nested_type);
    }
    filter!(enums);
    for declaration in enums {
        filter!(declaration.value);
    }
}
