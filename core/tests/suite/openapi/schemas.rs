use super::*;

/// A tool whose body and response are the component `Root`.
fn api(schemas: Value) -> Api {
    let content = json!({"application/json": {"schema": reference("Root")}});
    let body = json!({"required": true, "content": content});
    Api::post(
        "/",
        json!({"requestBody": body, "responses": {"200": {"content": content}}}),
        schemas,
    )
}

#[test]
fn read_only_leaves_inputs_and_write_only_leaves_outputs() {
    let api = api(json!({
        "Id": {"type": "integer", "readOnly": true},
        "Base": {"required": ["made", "name"], "properties": {"id": reference("Id"), "made": {}, "name": {}}},
        "Root": {"required": ["id"], "allOf": [reference("Base"), {"required": ["pin"], "properties": {
            "made": {"readOnly": true}, "pin": {"writeOnly": true}, "plain": reference("Base"), "own": reference("Root")}}]},
    }));
    assert_eq!(api.arguments(), ["name", "pin", "plain", "own"]);
    api.assert_verdicts(
        json!([{"name": 1, "pin": 1, "own": {"name": 1, "pin": 1}, "plain": {"name": 1, "made": 1}}]),
        json!([{"name": 1}, {"name": 1, "pin": 1, "id": 1}, {"name": 1, "pin": 1, "plain": {"name": 1}}]),
    );
    let output = api.tool()["outputSchema"].to_string();
    assert!(output.contains("\"id\"") && !output.contains("\"pin\""), "{output}");
}

#[test]
fn older_spellings_become_json_schema() {
    let api = api(json!({"Root": {"properties": {
        "size": {"type": "integer", "minimum": 0, "exclusiveMinimum": true, "nullable": true, "description": "d"},
        "version": {"type": "string", "enum": [1.5, true], "xml": {}, "x-note": {"$ref": "gone"}},
        "data": {"example": {"$id": "x", "$ref": "gone"}, "default": {"$ref": "gone"}},
        "example": {"$ref": "#/components/schemas/Root/properties/data", "maximum": 1},
    }}}));
    let expected = json!({
        "size": {"description": "d", "anyOf": [{"type": "integer", "exclusiveMinimum": 0}, {"type": "null"}]},
        "version": {"type": "string", "enum": ["1.5", "true"]},
        "data": {"examples": [{"$id": "x", "$ref": "gone"}], "default": {"$ref": "gone"}},
        "example": {"$ref": "#/$defs/data"},
    });
    assert_eq!(api.tool()["inputSchema"]["properties"], expected);
}

#[test]
fn recursion_is_checked_to_any_depth() {
    let next = json!({"nullable": true, "allOf": [reference("Root")]});
    api(
        json!({"Root": {"type": "object", "properties": {"n": {"type": "integer"}, "next": next}}}),
    )
    .assert_verdicts(
        json!([{"next": {"next": {"n": 1, "next": null}}}]),
        json!([{"next": {"next": {"next": {"n": "x"}}}}]),
    );
}

#[test]
fn a_discriminator_tells_apart_branches_that_are_alike() {
    let kind = |field: &str| json!({"properties": {"kind": {"type": "string"}, field: {"type": "integer"}}});
    let discriminator = json!({"propertyName": "kind", "mapping": {"cat": "#/components/schemas/Cat", "puss": "Cat"}});
    let root =
        json!({"oneOf": [reference("Cat"), reference("Dog")], "discriminator": discriminator});
    api(json!({"Root": root, "Cat": kind("lives"), "Dog": kind("bones")})).assert_verdicts(
        json!([{"kind": "cat"}, {"kind": "puss", "lives": 9}, {"kind": "Dog", "bones": 1}]),
        json!([{}, {"kind": "Cat"}, {"kind": "cat", "lives": "x"}, {"kind": "Dog", "other": 1}]),
    );
}

#[test]
fn a_parent_stands_for_the_schemas_that_extend_it() {
    let child = |parent, field: &str| json!({"allOf": [reference(parent), {"required": [field], "properties": {field: {"type": "integer"}}}]});
    let mut schemas = json!({
        "Root": {"properties": {"pet": reference("Pet"), "cat": reference("Cat")}},
        "Pet": {"discriminator": {"propertyName": "kind"}, "required": ["kind"], "properties": {"kind": {"type": "string"}}},
        "Cat": child("Pet", "lives"), "Lion": child("Cat", "mane"),
    });
    api(schemas.clone()).assert_verdicts(
        json!([{"pet": {"kind": "Pet"}}, {"pet": {"kind": "Lion", "lives": 1, "mane": 1}}, {"cat": {"kind": "Cat", "lives": 1}}]),
        json!([{"pet": {"kind": "Cat"}}, {"pet": {"kind": "Lion", "lives": 1}}, {"pet": {"kind": "Eel"}}]),
    );
    // Listing the children too makes a cycle that never reaches into the value.
    schemas["Pet"]["oneOf"] = json!([reference("Cat")]);
    api(schemas).assert_verdicts(
        json!([{"pet": {"kind": "Cat", "lives": 1}}, {"cat": {"kind": "Cat", "lives": 1}}]),
        json!([{"pet": {"kind": "Cat"}}, {"cat": {"lives": 1}}]),
    );
}

#[test]
fn a_branchs_own_values_and_a_default_mapping_count() {
    let discriminator = json!({"propertyName": "kind", "defaultMapping": "Other"});
    api(json!({
        "Root": {"oneOf": [reference("Cat"), reference("Other")], "discriminator": discriminator},
        "Cat": {"properties": {"lives": {"type": "integer"}}}, "Other": {"properties": {"note": {}}},
    }))
    .assert_verdicts(json!([{}, {"kind": "Eel"}, {"kind": "Cat"}]), json!([{"kind": "Cat", "lives": "x"}]));
    let own = |value| json!({"required": ["kind"], "properties": {"kind": {"enum": [value]}}});
    let root = json!({"oneOf": [reference("Cat"), reference("Dog")], "discriminator": {"propertyName": "kind"}});
    api(json!({"Root": root, "Cat": own("cat"), "Dog": own("dog")}))
        .assert_verdicts(json!([{"kind": "cat"}, {"kind": "dog"}]), json!([{"kind": "Cat"}]));
}

#[test]
fn openapi_3_1_has_identifiers_and_keywords_beside_references() {
    let api = Api::new(json!({"document": "
openapi: 3.1.0
components:
  schemas:
    A: {$id: 'https://example.com/a', $ref: '#/$defs/n', $defs: {n: {$ref: b}}}
    B: {$id: 'https://example.com/b', type: integer}
    C: {$anchor: c, type: boolean}
paths:
  /:
    get:
      parameters:
        - {name: a, in: query, schema: {$ref: 'https://example.com/a', maximum: 5}}
        - {name: c, in: query, schema: {$ref: '#c'}}"}));
    api.assert_verdicts(json!([{"a": 5, "c": true}]), json!([{"a": 6}, {"a": "x"}, {"c": 1}]));
}

#[test]
fn an_output_schema_has_only_the_nearest_definitions() {
    let link = |at: usize| json!({"description": "x".repeat(1000), "properties": {"next": reference(&format!("S{}", at + 1))}});
    let mut schemas: Value = (0..100).map(|at| (format!("S{at}"), link(at))).collect();
    (schemas["Root"], schemas["S100"]) = (reference("S0"), json!({}));
    let api = api(schemas);
    assert_eq!(keys(&api.tool()["inputSchema"]["$defs"]).len(), 100);
    assert!((15_000..18_000).contains(&api.tool()["outputSchema"].to_string().len()));
}

#[test]
fn a_union_has_the_discriminator_of_the_schema_that_its_branches_extend() {
    let child = |field: &str| json!({"allOf": [reference("Pet"), {"properties": {field: {"type": "integer"}}}]});
    let discriminator = json!({"propertyName": "kind", "mapping": {"cat": "Cat"}});
    let mut schemas = json!({
        "Root": {"oneOf": [reference("Cat"), reference("Dog"), reference("Eel")]},
        "Pet": {"discriminator": discriminator, "properties": {"kind": {"type": "string"}}},
        "Cat": child("lives"), "Dog": child("bones"), "Eel": child("volts"),
    });
    schemas["Eel"]["x-ms-discriminator-value"] = json!("#fish.eel");
    for own in [Value::Null, json!({"propertyName": "kind"})] {
        schemas["Root"]["discriminator"] = own;
        api(schemas.clone()).assert_verdicts(
            json!([{"kind": "cat", "lives": 9}, {"kind": "Dog"}, {"kind": "#fish.eel"}]),
            json!([{"kind": "Cat"}, {"kind": "Eel"}, {"kind": "cat", "lives": "x"}]),
        );
    }
}

#[test]
fn what_every_branch_leaves_out_is_not_required_beside_them() {
    let branch = |field: &str| json!({"required": [field], "properties": {"id": {"readOnly": true}, "n": {}, field: {}}});
    let root = json!({"required": ["id", "n"], "oneOf": [reference("A"), reference("B")]});
    api(json!({"Root": root, "A": branch("a"), "B": branch("b")}))
        .assert_verdicts(json!([{"a": 1, "n": 1}]), json!([{"a": 1}, {"a": 1, "n": 1, "id": 1}]));
}

#[test]
fn an_enum_that_its_type_could_never_meet_is_read_as_it_is_meant() {
    api(json!({"Root": {"properties": {
        "list": {"type": "array", "enum": ["a", "b"], "items": {"type": "string"}},
        "pairs": {"type": "array", "enum": [["a", "b"]]},
        "size": {"type": "integer", "enum": ["1", "2"]},
        "flag": {"type": "boolean", "enum": ["true"]},
        "level": {"type": "integer", "format": "int32", "enum": ["low", "high"]},
    }}}))
    .assert_verdicts(
        json!([{"list": ["b", "a"], "pairs": ["a", "b"], "size": 2, "flag": true, "level": "low"}]),
        json!([{"list": ["c"]}, {"pairs": ["a"]}, {"size": 3}, {"flag": false}, {"level": 1}]),
    );
}

/// As in Microsoft Graph, where taking the entry for a parent of its own made a cycle.
#[test]
fn a_parent_that_extends_another_has_its_discriminator_in_an_entry() {
    let own = |field: &str| json!({"properties": {field: {"type": "integer"}}});
    let mut cat = own("lives");
    cat["discriminator"] = json!({"propertyName": "kind", "mapping": {"lion": "zoo.Lion"}});
    let mapping = json!({"cat": "zoo.Cat", "lion": "zoo.Lion", "lynx": "zoo.Lynx"});
    let api = api(json!({
        "Root": {"allOf": [reference("zoo.Lion")], "properties": {"mate": reference("zoo.Cat")}},
        "zoo.Pet": {"discriminator": {"propertyName": "kind", "mapping": mapping}, "properties": {"kind": {}}},
        "zoo.Cat": {"allOf": [reference("zoo.Pet"), cat]},
        "zoo.Lion": {"allOf": [reference("zoo.Cat"), own("mane")]},
        "zoo.Lynx": {"allOf": [reference("zoo.Cat"), own("tufts")]},
    }));
    assert_eq!(api.arguments(), ["kind", "lives", "mane", "mate"]);
    assert!(keys(&api.tool()["inputSchema"]["$defs"]).contains(&"zoo.Lynx"));
    api.assert_verdicts(
        json!([{"mane": 1}, {"mate": {"kind": "cat"}}, {"mate": {"kind": "lynx", "tufts": 2}}]),
        json!([{"mate": {"kind": "lion", "mane": "x"}}, {"mate": {"kind": "zoo.Lynx"}}]),
    );
}

#[test]
fn closed_parts_of_a_nested_object_take_each_others_properties() {
    let closed = |field: &str| json!({"type": "object", "additionalProperties": false, "properties": {field: {"type": "integer"}}});
    let mut schemas = json!({
        "Root": {"properties": {"pet": reference("Pet"), "cat": reference("Cat"), "either": reference("Either")}},
        "Pet": closed("age"), "Cat": closed("lives"),
        "Either": {"additionalProperties": false, "oneOf": [closed("a"), closed("b")]},
    });
    schemas["Cat"]["allOf"] = json!([reference("Pet")]);
    schemas["Cat"]["properties"]["twin"] = json!({"allOf": [reference("Cat")]});
    schemas["Cat"]["properties"]["kitten"] = json!({"allOf": [reference("Cat"), closed("weeks")]});
    api(schemas).assert_verdicts(
        json!([{"cat": {"age": 1, "lives": 9, "twin": {"age": 1}, "kitten": {"age": 0, "weeks": 3}}}, {"either": {"b": 1}}]),
        json!([{"cat": {"age": "x"}}, {"cat": {"other": 1}}, {"pet": {"lives": 9}}, {"either": {"a": 1, "b": 1}}]),
    );
}
