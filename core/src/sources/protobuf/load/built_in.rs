//! Stand-ins for files that Buf fetches from its registry, so that a workspace does not hold them.
//! A file that the user gives always comes first.

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, UninterpretedOption,
};

/// Files that are imported for options which shape no tool, and how the names of those begin.
const UNREAD: [(&str, &str); 8] = [
    (
        "google/api/client.proto",
        "google.api.method_signature google.api.default_host google.api.oauth_scopes \
         google.api.api_version",
    ),
    ("google/api/field_info.proto", "google.api.field_info"),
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

/// Whether the file declares only the features of a language's code generator, such as `pb.cpp`.
pub(super) fn is_for_generators(name: &str) -> bool {
    name.starts_with("google/protobuf/") && name.ends_with("_features.proto")
}

/// The text that stands in for the file `name`, and how the names of its unread options begin.
pub(super) fn stand_in(name: &str) -> Option<(String, &'static str)> {
    let mut sections = include_str!("../../../../protos/googleapis.txt").split("\n== ");
    if let Some(text) = sections.find_map(|it| it.strip_prefix(name)?.strip_prefix(['\r', '\n'])) {
        let package = name.rsplit_once('/')?.0.replace('/', ".");
        return Some((format!("syntax = \"proto3\"; package {package};\n{text}"), ""));
    }
    match name {
        "buf/validate/validate.proto" => Some((protovalidate(), "")),
        _ if is_for_generators(name) => Some((String::new(), "")),
        _ => UNREAD.iter().find(|it| it.0 == name).map(|it| (String::new(), it.1)),
    }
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
        let name = match option.name.as_slice() {
            [first, ..] if first.is_extension => first.name_part.trim_start_matches('.'),
            // The compiler knows neither a generator's features nor those of 2024, which only lint.
            [first, feature, ..] if first.name_part == "features" => {
                let lints = ["enforce_naming_style", "default_symbol_visibility"];
                return !feature.is_extension && !lints.contains(&feature.name_part.as_str());
            }
            _ => "",
        };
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
