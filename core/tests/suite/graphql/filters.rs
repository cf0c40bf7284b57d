//! Deep filter types from a real schema, which lies beside the checkout.

use serde_json::{Value, json};
use toolshape::api::parse_options;

use super::generate;

const OPERATION: &str = "query issues($after: String, $before: String, $filter: IssueFilter,
    $first: Int, $includeArchived: Boolean, $last: Int, $orderBy: PaginationOrderBy,
    $sort: [IssueSortInput!]) {
  issues(after: $after, before: $before, filter: $filter, first: $first,
    includeArchived: $includeArchived, last: $last, orderBy: $orderBy, sort: $sort) { nodes { id } }
}";

#[test]
fn linears_issues_is_small_and_says_how_to_filter() {
    let path =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/corpus/large/linear/schema.graphql");
    let Ok(schema) = std::fs::read_to_string(path) else { return };
    let catalog = generate(json!({ "schema": schema, "operations": OPERATION })).unwrap();
    let definitions = catalog["tools"][0]["inputSchema"]["$defs"].as_object().unwrap();
    let fields = definitions.values().filter_map(|it| it["properties"].as_object());
    let fields: Vec<_> = fields.flat_map(|it| it.keys()).collect();
    let arguments = json!({ "filter": {
        "title": { "containsIgnoreCase": "crash" },
        "state": { "name": { "eq": "Todo" } },
        "assignee": { "email": { "eq": "a@example.com" } },
    } });
    for target in toolshape::targets().iter().map(|it| it.name()) {
        let options = parse_options(json!({ "target": target })).unwrap();
        let toolset = toolshape::fit(&catalog.to_string(), &options).unwrap();
        let tools = toolset.tools();
        assert!(tools.len() < 15_000, "{target}: {}", tools.len());
        let sent = toolset.express("issues", &arguments.to_string()).unwrap().arguments;
        let call = toolset.call("issues", &sent).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&call.arguments).unwrap(), arguments);
        // Its host takes only 5 kB.
        if target == "codex" {
            continue;
        }
        for path in [
            "title containsIgnoreCase",
            "state name eq",
            "assignee email eq",
            "project name eq",
            "team key eq",
            "labels name eq",
        ] {
            let end = path.split(' ').try_fold("IssueFilter", |at, it| type_of(tools, at, it));
            assert_eq!(end, Some("string"), "{target}: {path}");
        }
        assert!(tools.contains("ISO 8601") && tools.contains("1 = Urgent"), "{target}");
        let told = fields.iter().filter(|name| tools.contains(&format!("{name}?"))).count();
        assert!(told * 100 >= fields.len() * 90, "{target}: {told} of {}", fields.len());
    }
}

/// Looks a field up as a reader would, in the one entry for its type or in what that builds on.
fn type_of<'a>(tools: &'a str, name: &str, field: &str) -> Option<&'a str> {
    let entries = tools.split("\\n").filter_map(|line| line.split_once(" = {"));
    let mut entries = entries.filter(|(names, _)| names.split(" = ").any(|it| it == name));
    let entry = entries.next()?.1.split('}').next()?;
    assert_eq!(entries.next(), None, "{name}");
    let own =
        entry.split("; ").filter_map(|group| group.split_once(": ")).find_map(|(names, it)| {
            names.split(", ").any(|name| name.trim_end_matches('?') == field).then_some(it)
        });
    own.or_else(|| type_of(tools, entry.split("; ").next()?.trim_start_matches('.'), field))
}

#[test]
fn a_custom_scalar_says_how_it_is_written_beside_each_field() {
    let schema =
        r#""In ISO 8601." scalar Day type Query { a("The first." from: Day, to: Day): Int }"#;
    let catalog = super::catalog(schema, "query A($f: Day, $t: Day) { a(from: $f, to: $t) }");
    let properties = &catalog["tools"][0]["inputSchema"]["properties"];
    assert_eq!(properties["f"]["description"], "The first.\nIn ISO 8601.");
    assert_eq!(properties["t"]["description"], "In ISO 8601.");
}
