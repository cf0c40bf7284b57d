//! Definitions that are not spelled out are defined in words, once each.

use serde_json::{Value, json};

use super::{fit, taking, target_names};

fn to(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// Filters on `tables` tables that each lead to the next three, as an ORM's or an OpenAPI's do.
fn filters(tables: usize) -> Value {
    let mut schema = taking(to("Where0"));
    let text = json!({ "type": "string", "description": "What to compare with. ".repeat(5) });
    let properties = json!({ "equals": text, "contains": text, "startsWith": text });
    schema["$defs"]["Text"] =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    for table in 0..tables {
        let name = format!("Where{table}");
        let mut properties: Value =
            (0..20).map(|it| (format!("t{table}c{it}"), to("Text"))).collect();
        properties["AND"] = json!({ "type": "array", "items": to(&name) });
        for step in 1..=3 {
            properties[format!("link{step}")] = to(&format!("Where{}", (table + step) % tables));
        }
        schema["$defs"][name] =
            json!({ "type": "object", "properties": properties, "additionalProperties": false });
    }
    schema
}

#[test]
fn deep_filters_are_small_and_keep_the_promises_on_every_target() {
    let good = json!({ "x": { "AND": [{ "link2": { "t2c7": { "equals": "a" } } }] } });
    let bad = json!({ "x": { "link2": { "t2c7": { "equals": [{}] } } } });
    for target in target_names() {
        let fitted = fit(&filters(200), target.as_str());
        let tools = fitted.toolset.tools();
        assert!(tools.len() < 13_000, "{target}: {}", tools.len());
        for name in ["Text", "Where0", "Where3"] {
            assert_eq!(tools.matches(&format!("\\n{name} = {{")).count(), 1, "{target}: {name}");
        }
        assert!(!tools.contains("Where199 ="), "{target}");
        assert_eq!(toolshape::check(tools, &super::options(&json!(target))).unwrap(), []);
        assert_eq!(fitted.call(&fitted.express(&good)).as_ref(), Ok(&good), "{target}");
        assert!(fitted.refusal(fitted.express(&bad)).contains("link2.t2c7.equals"), "{target}");
    }
}

#[test]
fn filters_that_fit_by_reference_stay_schemas_and_are_not_repeated_without() {
    let referring = fit(&filters(10), "anthropic").schema();
    assert_eq!(referring["$defs"].as_object().unwrap().len(), 11);
    let inlining = fit(&filters(10), "portable");
    assert_eq!(inlining.toolset.tools().matches("startsWith").count(), 1);
    assert_eq!(inlining.schema()["properties"]["x"]["type"], "object");
    assert_eq!(fit(&filters(10), "gemini").schema()["properties"]["x"]["type"], "string");
}

#[test]
fn an_entry_groups_fields_and_builds_on_an_earlier_one() {
    let (text, day) = (json!({ "type": "string" }), to("Day"));
    let mut schema = taking(to("Leg"));
    schema["$defs"] = json!({
        "Day": { "type": "string", "format": "date", "description": "In local\n time." },
        "Leg": { "type": "object", "required": ["origin"], "properties": {
            "origin": text, "day": day, "destination": text, "next": to("Leg"), "or": to("Flight") } },
        "Flight": { "type": "object", "required": ["origin"], "properties": {
            "origin": text, "day": day, "destination": text, "next": to("Leg"), "or": to("Flight"),
            "seat": { "type": ["integer", "null"], "minimum": 1 } } },
    });
    let fitted = fit(&schema, "gemini");
    assert_eq!(
        fitted.schema()["properties"]["x"]["properties"]["next"]["description"],
        "An object as JSON text; shape: Leg\n\
         Leg = {origin, destination?: string; day?: Day; next?: Leg; or?: Flight}\n\
         Day = string (format date) /* In local time. */"
    );
    assert!(fitted.toolset.tools().contains("Flight = {...Leg; seat?: integer (at least 1)|null}"));

    let flight = &mut schema["$defs"]["Flight"];
    flight["properties"]["seat"] = text;
    flight["required"] = json!(["origin", "day"]);
    let tools = fit(&schema, "gemini").toolset.tools().to_owned();
    assert!(tools.contains("Flight = {...Leg; day: Day; seat?: string}"), "{tools}");
}
