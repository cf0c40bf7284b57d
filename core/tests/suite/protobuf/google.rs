//! What Google's annotations say about names, routes and masks.

use serde_json::{Value, json};

use super::{Tool, file, generate};

const LIBRARY: &str = r#"import "google/api/resource.proto";
    option (google.api.resource_definition) = { type: "x/Author" pattern: "authors/{author}" };
    message Book {
      option (google.api.resource) = {
        type: "x/Book" pattern: "shelves/{shelf}/books/{book}" pattern: "boxes/{box}/books/{book}"
      };
      string name = 1 [(google.api.field_behavior) = IDENTIFIER];
      // Who wrote it.
      repeated string authors = 2 [(google.api.resource_reference).type = "x/Author"];
      // As in `authors/*`.
      string editor = 3 [(google.api.resource_reference).type = "x/Author"];
      string isbn = 4 [(google.api.field_behavior) = IMMUTABLE];
      string etag = 5 [(google.api.field_behavior) = OUTPUT_ONLY];
    }
    message Request {
      string parent_name = 1 [(google.api.resource_reference).child_type = "x/Book"];
      string room = 2;
      Book book = 3;
      google.protobuf.FieldMask update_mask = 4;
    }"#;

fn source(http: &str) -> String {
    file(&format!(
        "{LIBRARY} service S {{ rpc R(Request) returns (Book) {{ option (google.api.http) = {{ {http} }}; }} }}"
    ))
}

fn schema(http: &str) -> Value {
    generate(&source(http), json!({})).unwrap()["tools"][0]["inputSchema"].take()
}

#[test]
fn a_field_that_holds_a_name_gives_its_pattern_once() {
    let schema = schema("");
    let (request, book) = (&schema["properties"], &schema["properties"]["book"]["properties"]);
    assert_eq!(request["parentName"]["description"], "Formats: `shelves/{shelf}`, `boxes/{box}`.");
    assert_eq!(
        book["name"]["description"],
        "Formats: `shelves/{shelf}/books/{book}`, `boxes/{box}/books/{book}`."
    );
    assert_eq!(book["authors"]["description"], "Who wrote it.\nFormat: `authors/{author}`.");
    assert_eq!(book["editor"]["description"], "As in `authors/*`.");
}

#[test]
fn a_field_that_every_route_binds_is_required() {
    let both = r#"get: "/{parent_name=shelves/*}/{room}" additional_bindings { get: "/{parent_name=boxes/*}" }"#;
    assert_eq!(schema(both)["required"], json!(["parentName"]));
    assert_eq!(schema(r#"get: "/books""#).get("required"), None);
    let update =
        Tool::new(&source(r#"patch: "/{book.name=shelves/*/books/*}" body: "book""#), json!({}));
    assert_eq!(update.refusal(&json!({})).0, "$.book");
    assert_eq!(update.refusal(&json!({ "book": { "editor": "a" } })).0, "$.book.name");
    update.body(&json!({ "book": { "name": "a" } }));
}

#[test]
fn a_mask_offers_only_what_can_change() {
    let description = schema("")["properties"]["updateMask"]["description"].to_string();
    assert!(description.ends_with("Valid fields: `authors`, `editor`.\""), "{description}");
}
