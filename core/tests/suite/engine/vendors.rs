//! Single values over which a vendor refuses a whole request, and what cannot be filled.

use serde_json::{Value, json};

use super::checking::check;
use super::{fit, options, parse, taking};

fn faults(schema: &Value, target: &str) -> Vec<String> {
    check(json!({ "name": "t", "inputSchema": schema }), target)
}

#[test]
fn numbers_that_a_double_rounds_are_enforced_and_not_advertised() {
    let bounded = taking(json!({ "type": "integer", "minimum": 0, "maximum": i64::MAX }));
    let listed = taking(json!({ "type": "integer", "enum": [1, i64::MAX], "default": i64::MAX }));
    for target in ["portable", "anthropic", "openai", "azure-openai"] {
        let fitted = fit(&bounded, target);
        assert_eq!(fitted.schema(), taking(json!({ "type": "integer", "minimum": 0 })));
        assert!(fitted.call(&json!({ "x": u64::MAX })).is_err());
        assert_eq!(
            faults(&bounded, target),
            ["Error safe-numbers /inputSchema/properties/x/maximum"]
        );

        let (fitted, most) = (fit(&listed, target), json!({ "x": i64::MAX }));
        assert_eq!(faults(&fitted.schema(), target), [""; 0]);
        assert_eq!(fitted.call(&fitted.express(&most)), Ok(most));
        assert!(fitted.call(&json!({ "x": 2 })).is_err());
    }
    let safe = taking(json!({ "type": "number", "maximum": 9_007_199_254_740_991_u64 }));
    assert_eq!(fit(&safe, "anthropic").schema(), safe);
    let far = fit(&taking(json!({ "type": "integer", "minimum": i64::MAX })), "anthropic");
    assert_eq!(far.schema()["properties"]["x"]["description"], "At least 9223372036854775807");
}

#[test]
fn enum_members_have_no_slash() {
    let schema = taking(json!({ "type": "string", "enum": ["a/b", "a_b"] }));
    for target in ["xai", "portable"] {
        let fitted = fit(&schema, target);
        assert!(!fitted.schema().to_string().contains('/'));
        for call in [json!({ "x": "a/b" }), json!({ "x": "a_b" })] {
            assert_eq!(fitted.call(&fitted.express(&call)), Ok(call));
        }
        assert_eq!(faults(&schema, target), ["Error enums-without /inputSchema/properties/x/enum"]);
    }
}

fn described(description: &str, schema: Value, target: Value) -> (Value, Vec<String>) {
    let tool = json!({ "name": "t", "description": description, "inputSchema": schema });
    let with = options(&json!({ "target": target }));
    let toolset = toolshape::fit(&tool.to_string(), &with).unwrap();
    assert_eq!(toolshape::check(toolset.tools(), &with).unwrap(), []);
    let codes = toolset.findings().iter().map(|it| it.code.clone()).collect();
    (parse(toolset.tools())[0].clone(), codes)
}

#[test]
fn the_end_of_a_long_description_moves_into_the_schema() {
    let long: String = (0..100).map(|index| format!("Rule {index} is é😀. ")).collect();
    let schema = taking(json!({ "type": "string" }));
    for (target, holder) in [
        (json!("azure-openai"), "/inputSchema/description"),
        (json!("portable"), "/inputSchema/description"),
        (json!(["azure-openai", "bedrock"]), "/inputSchema/properties/x/description"),
    ] {
        let (tool, _) = described(&long, schema.clone(), target);
        let start = tool["description"].as_str().unwrap();
        assert!(start.encode_utf16().count() <= 1024);
        let start = start.strip_suffix("(Continued in the schema.)").unwrap();
        assert_eq!(format!("{start}{}", tool.pointer(holder).unwrap().as_str().unwrap()), long);
    }
    let full = "é".repeat(1024);
    assert_eq!(described(&full, schema.clone(), json!("azure-openai")).0["description"], full);
    let tool = json!({ "name": "t", "description": full + "é", "inputSchema": schema });
    assert_eq!(check(tool, "azure-openai"), ["Error max-description /description"]);

    let (_, codes) = described(&long, json!({}), json!(["azure-openai", "bedrock"]));
    assert!(codes.contains(&"description-cut".to_owned()));
}

#[test]
fn vllm_is_told_a_pattern_without_lengths() {
    let schema = taking(json!({ "type": "string", "pattern": "^a+$", "maxLength": 3 }));
    let told =
        json!({ "type": "string", "pattern": "^a+$", "description": "At most 3 characters" });
    let fitted = fit(&schema, "vllm");
    assert_eq!(fitted.schema(), taking(told));
    assert!(fitted.call(&json!({ "x": "aaaa" })).is_err());
}

#[test]
fn no_place_is_advertised_for_keys_that_cannot_be_valid() {
    let integer = json!({ "type": "integer" });
    let record = |more: Value| {
        let mut record =
            json!({ "type": "object", "additionalProperties": integer, "required": ["a"] });
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        taking(record)
    };
    let names = |schema: &Value| {
        let fitted = fit(schema, "openai-strict");
        let call = json!({ "x": { "a": 1 } });
        assert_eq!(fitted.call(&fitted.express(&call)), Ok(call));
        Vec::from_iter(
            fitted.schema()["properties"]["x"]["properties"].as_object().unwrap().keys().cloned(),
        )
    };
    for more in [
        json!({ "propertyNames": { "type": "string", "enum": ["a"] } }),
        json!({ "propertyNames": { "anyOf": [{ "const": "a" }, { "type": "integer" }] } }),
        json!({ "propertyNames": { "const": "a" }, "properties": { "b": integer } }),
        json!({ "maxProperties": 1, "properties": { "b": integer } }),
    ] {
        assert_eq!(names(&record(more.clone())), ["a"], "{more}");
    }
    for more in [json!({ "propertyNames": { "enum": ["a", "b"] } }), json!({ "maxProperties": 2 })]
    {
        assert_eq!(names(&record(more)), ["a", "extra_properties"]);
    }
}
