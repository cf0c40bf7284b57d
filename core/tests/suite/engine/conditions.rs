//! Properties that only conditions declare.

use serde_json::{Value, json};

use super::promises::advertised;
use super::{fit, target_names};

#[test]
fn each_of_several_conditions_may_give_a_property_its_schema() {
    let case = |kind: &str, then: Value| json!({ "if": { "properties": { "kind": { "const": kind } } }, "then": then });
    let holding = |name: &str| json!({ "properties": { "body": { "type": name } } });
    let schema = json!({
        "type": "object",
        "properties": { "kind": { "type": "string" } },
        "required": ["kind"],
        "allOf": [
            case("count", holding("integer")),
            case("flag", holding("boolean")),
            case("list", json!({ "properties": { "kind": {} }, "additionalProperties": { "type": "array" } })),
        ],
    });
    for target in target_names() {
        let fitted = fit(&schema, json!({ "target": target, "repair": false }));
        for (kind, body) in [("count", json!(1)), ("flag", json!(true)), ("list", json!([]))] {
            let call = json!({ "kind": kind, "body": body });
            let wire = fitted.express(&call);
            assert!(advertised(&fitted).is_valid(&wire), "{target} {wire}");
            assert_eq!(fitted.call(&wire).unwrap(), call, "{target}");
        }
        let crossed = fitted.express(&json!({ "kind": "count", "body": true }));
        assert!(fitted.call(&crossed).is_err(), "{target}");
    }
}
