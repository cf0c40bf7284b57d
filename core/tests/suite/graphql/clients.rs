//! Operations as a client's code has them, and schemas as a subgraph or an editor saves them.

use serde_json::{Value, json};

use super::{catalog, codes, messages, names};

const SCHEMA: &str = "type Query { posts(first: Int): [Post] } type Post { id: ID }";

fn query(catalog: &Value, arguments: Value) -> String {
    let toolset = toolshape::fit(&catalog.to_string(), &Default::default()).unwrap();
    match toolset.call("Q", &arguments.to_string()).unwrap().request {
        Some(toolshape::Request::Graphql(request)) => request.query.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn directives_of_clients_are_not_sent_nor_the_variables_that_only_they_use() {
    let catalog = catalog(
        SCHEMA,
        r#"query Q($first: Int, $key: String!, $all: Boolean = true) @throwOnFieldError {
             posts(first: $first) @connection(key: $key) { ...P @unmask @include(if: $all) } }
           fragment P on Post @_unmask { id @required(action: THROW) }"#,
    );
    assert_eq!(codes(&catalog), [""; 0]);
    assert_eq!(
        query(&catalog, json!({})),
        "query Q($first: Int, $all: Boolean = true) { posts(first: $first) { ...P @include(if: $all) } } \
         fragment P on Post { id }"
    );
}

#[test]
fn a_directive_that_the_server_declares_for_operations_is_sent() {
    let operation = "query Q { posts @connection { id } }";
    for (place, sent) in [("FIELD", operation), ("FIELD_DEFINITION", "query Q { posts { id } }")] {
        let catalog = catalog(&format!("{SCHEMA} directive @connection on {place}"), operation);
        assert_eq!(query(&catalog, json!({})), sent);
    }
}

#[test]
fn other_unknown_directives_and_unused_variables_are_still_faults() {
    for operation in [
        "query Q { posts @inclde(if: true) { id } }",
        "query Q { posts { ...P @arguments(a: 1) } } fragment P on Post { id }",
        "query Q($idle: Int) { posts { id } }",
    ] {
        assert_eq!(codes(&catalog(SCHEMA, operation)), ["operation-invalid"], "{operation}");
    }
}

#[test]
fn local_fields_are_left_out_with_their_fragments_and_variables() {
    let catalog = catalog(
        SCHEMA,
        r#"query Q($first: Int, $cart: CartId!) {
             size @client @export(as: "first")
             cart(id: $cart) @client { ...Cart }
             posts(first: $first) { isRead @client } }
           fragment Cart on Cart { total }
           query Local { cart @client { total } }"#,
    );
    assert_eq!(names(&catalog), ["Q"]);
    assert_eq!(codes(&catalog), ["operation-client-fields", "operation-invalid"]);
    assert!(messages(&catalog)[1].contains("asks nothing of the server"));
    assert_eq!(
        query(&catalog, json!({ "first": 1 })),
        "query Q($first: Int) { posts(first: $first) { __typename } }"
    );
}

#[test]
fn a_subgraph_that_extends_its_schema_keeps_the_usual_roots() {
    let link =
        r#"extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])"#;
    let book = r#"type Book @key(fields: "id") { id: ID! @federation__shareable }"#;
    for roots in [
        "type Query { book: Book } type Mutation { add: Book }",
        "extend type Query { book: Book } extend type Mutation { add: Book }",
        "type Query { book: Book } extend schema { mutation: Writes } type Writes { add: Book }",
    ] {
        let operations = "query Q { book { id } } mutation M { add { id } }";
        let catalog = catalog(&format!("{link} {book} {roots}"), operations);
        assert_eq!((names(&catalog), codes(&catalog)), (vec!["Q", "M"], vec![]), "{roots}");
    }
}

#[test]
fn introspection_may_begin_with_a_byte_order_mark() {
    let field =
        json!({ "name": "motto", "args": [], "type": { "kind": "SCALAR", "name": "String" } });
    let types = json!([{ "kind": "OBJECT", "name": "Query", "fields": [field] }]);
    let schema =
        json!({ "data": { "__schema": { "queryType": { "name": "Query" }, "types": types } } });
    let marked = catalog(&format!("\u{feff}{schema}"), "query Q { motto }");
    assert_eq!(names(&marked), ["Q"]);
    assert_eq!(marked, catalog(&schema.to_string(), "query Q { motto }"));
}
