use super::*;

const SCHEMA: &str = "scalar Stamp enum Size { S L } interface Node { id: ID! }
    type Bus implements Node { id: ID!, size: Size!, at: Stamp, next: Bus! }
    type Tram implements Node { id: ID!, line: Int!, next: Bus! }
    union Ride = Bus | Tram
    type Query { ride: Ride, bus: Bus!, all: [Node]! }";

fn generate_with_outputs(operation: &str) -> Value {
    generate(json!({"schema": SCHEMA, "operations": operation, "outputSchemas": true})).unwrap()
}

#[track_caller]
fn assert_data(operation: &str, valid: Value, invalid: Value) {
    let replies =
        |data: Value| data.as_array().unwrap().iter().map(|it| json!({"data": it})).collect();
    let catalog = generate_with_outputs(operation);
    assert_verdicts(&catalog["tools"][0]["outputSchema"], replies(valid), replies(invalid));
}

#[test]
fn aliases_leaves_and_null_data() {
    assert_data(
        "query Q { b: bus { size at } all { id } }",
        json!([null, {"b": {"size": "S", "at": null}, "all": [null, {"id": "1"}]}, {"b": {"size": "L", "at": 5}, "all": []}]),
        json!([{"b": null, "all": []}, {"b": {"size": "M", "at": 1}, "all": []}, {"b": {"size": "S"}, "all": []}]),
    );
}

#[test]
fn a_key_is_required_only_when_every_response_has_it() {
    assert_data(
        "query Q($s: Boolean!) { bus { ... on Node { id } size @skip(if: $s) ...F @include(if: $s) } }
         fragment F on Bus { at id }",
        json!([{"bus": {"id": "1"}}]),
        json!([{"bus": {}}]),
    );
    assert_data(
        "query Q { ride { __typename ... on Bus { next { id size } } ... on Tram { line next { id at } } } }",
        json!([{"ride": {"__typename": "Bus", "next": {"id": "1", "size": "S"}}},
               {"ride": {"__typename": "Tram", "line": 4, "next": {"id": "1", "at": 0}}}]),
        json!([{"ride": {}}, {"ride": {"__typename": "Bus", "next": {"size": "S"}}}]),
    );
}

#[test]
fn fan_out_below_the_limit_is_cut_to_the_budget() {
    let fragments = (0..13).map(|n| {
        format!("fragment F{n} on Bus {{ a: next {{ ...F{0} }} b: next {{ ...F{0} }} }}", n + 1)
    });
    let operation = format!(
        "query Q {{ bus {{ ...F0 }} }} {} fragment F13 on Bus {{ id }}",
        fragments.collect::<String>()
    );
    let catalog = generate_with_outputs(&operation);
    assert_eq!(codes(&catalog), ["output-schema-cut"]);
    assert!(catalog["tools"][0]["outputSchema"].to_string().len() < 60_000);
}
