//! `include` and `exclude`, which every source takes.

use serde_json::{Value, json};
use toolshape::api::parse_options;

fn names(catalog: Result<String, toolshape::Error>) -> String {
    let catalog: Value = match catalog {
        Ok(text) => serde_json::from_str(&text).unwrap(),
        Err(error) => return error.to_string(),
    };
    let tools = catalog["tools"].as_array().unwrap().iter();
    tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn graphql(mut options: Value) -> String {
    options["schema"] = "type Query { books: Int, me: Int } type Mutation { burn: Int }".into();
    options["operations"] = json!({
        "./shop/read.graphql": "query Books { books } query Both { me ...More }",
        "admin\\write.graphql": "mutation BurnAll { burn } fragment More on Query { n: books }",
    });
    names(toolshape::graphql::from_graphql(&parse_options(options).unwrap()))
}

fn protobuf(mut options: Value) -> String {
    options["files"]["a.proto"] = r#"syntax = "proto3"; package p.v1;
        import "google/api/annotations.proto";
        message M {}
        service Books {
          rpc Get(M) returns (M) { option (google.api.http).get = "/v1/books"; }
          rpc Burn(M) returns (M) { option (google.api.http).delete = "/v1/books"; }
        }
        service Shops {
          rpc Find(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; }
          rpc Open(M) returns (M);
        }"#
    .into();
    names(toolshape::protobuf::from_protobuf(&parse_options(options).unwrap()))
}

#[test]
fn graphql_operations_are_chosen_by_root_field_name_file_and_kind() {
    for (options, expected) in [
        (json!({"include": {"tags": ["books"]}}), "Books Both"),
        (json!({"include": {"names": ["Books", "*All"]}}), "Books BurnAll"),
        (json!({"include": {"names": ["burn_all"]}, "naming": "cosmo-unprefixed"}), "burn_all"),
        (json!({"include": {"paths": ["shop/*"]}, "exclude": {"tags": ["me"]}}), "Books"),
        (json!({"exclude": {"paths": ["admin/write.graphql"]}}), "Books Both"),
        (json!({"exclude": {"methods": ["Mutation", "subscription"]}}), "Books Both"),
    ] {
        assert_eq!(graphql(options.clone()), expected, "{options}");
    }
}

#[test]
fn protobuf_methods_are_chosen_by_service_name_path_and_verb() {
    for (options, expected) in [
        (json!({"include": {"methods": ["GET"]}}), "Get Find"),
        (json!({"include": {"tags": ["Shops"], "methods": ["post"]}}), "Open"),
        (json!({"include": {"paths": ["/v1/*", "/p.v1.Shops/Open"]}}), "Get Burn Open"),
        (json!({"exclude": {"tags": ["p.v1.Shops"], "names": ["Books_Burn"]}}), "Get"),
        (json!({"services": ["Books"], "exclude": {"methods": ["delete"]}}), "Get"),
    ] {
        assert_eq!(protobuf(options.clone()), expected, "{options}");
    }
}

#[test]
fn a_choice_that_matches_nothing_names_what_exists() {
    assert_eq!(
        graphql(json!({"exclude": {"names": ["Books", "Burn"]}})),
        "option `exclude.names`: `Burn` matches no operation; the names are `Books`, `Both`, `BurnAll`"
    );
    assert!(protobuf(json!({"exclude": {"methods": ["delet"]}})).contains("are `delete`, `get`"));
    let disjoint = json!({"include": {"tags": ["Books"], "names": ["Open"]}});
    assert!(protobuf(disjoint).contains("leave no operation"));
}
