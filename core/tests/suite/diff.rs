//! Comparing two lists of tools natively. The npm package's tests have Ajv judge each kind of change.

#![cfg(test)]

use serde_json::{Value, json};
use toolshape::diff::{Change, Judge, Options, Severity, Verdicts, diff, diff_with};

fn tool(schema: &Value) -> String {
    json!({"name": "t", "inputSchema": schema}).to_string()
}

fn changes(old: &Value, new: &Value) -> Vec<Change> {
    diff(&tool(old), &tool(new), &Options::default()).unwrap()
}

#[test]
fn an_example_is_a_whole_call() {
    let schema = |most: u32| {
        let line = json!({"type": "object", "required": ["sku"], "properties": {
            "sku": {"type": "string", "pattern": "^SKU-\\d{3}$"}, "count": {"type": "integer", "maximum": most}}});
        json!({"type": "object", "required": ["day"], "properties": {
            "day": {"type": "string", "format": "date"}, "lines": {"type": "array", "items": line}}})
    };
    let [change] = &changes(&schema(99), &schema(9))[..] else { panic!() };
    assert_eq!((change.severity, change.path.as_str()), (Severity::Breaking, "$.lines[*].count"));
    let call = r#"{"day":"2025-01-31","lines":[{"sku":"SKU-111","count":10}]}"#;
    assert_eq!(change.example.as_deref(), Some(call));
}

#[test]
fn without_a_verdict_nothing_is_a_break_and_nothing_is_safe() {
    struct Exhausted;
    impl Judge for Exhausted {
        fn compile(&self, _: &str, _: &str) -> Option<Verdicts> {
            Some(Box::new(|_| Err("limit".to_owned())))
        }
    }
    let [old, new] =
        [json!([1, 2]), json!([1])].map(|it| tool(&json!({"properties": {"a": {"enum": it}}})));
    let changes = diff_with(&old, &new, &Options::default(), &Exhausted).unwrap();
    assert_eq!((changes[0].severity, &changes[0].example), (Severity::MayBreak, &None));
}

#[test]
fn work_is_bounded_and_what_it_leaves_is_reported() {
    let chain = |leaf: Value, length: usize, link: &dyn Fn(Value) -> Value| {
        let next = |index: usize| json!({"$ref": format!("#/$defs/{}", index + 1)});
        let mut definitions: Value =
            (0..length).map(|it| (it.to_string(), link(next(it)))).collect();
        definitions[length.to_string()] = leaf;
        json!({"type": "object", "properties": {"v": {"$ref": "#/$defs/0"}}, "$defs": definitions})
    };
    let doubling = |next: Value| json!({"type": "object", "properties": {"a": next, "b": next}, "required": ["a", "b"]});
    let swelling = |next: Value| json!({"type": "array", "items": next, "minItems": 1000});
    let endless = |next: Value| json!({"type": "array", "items": next, "minItems": 1e300, "uniqueItems": true});
    let branching =
        |next: Value| json!({"allOf": [next], "anyOf": [{"minimum": 1}, {"maximum": 0}]});
    let links: [(usize, &dyn Fn(Value) -> Value); 5] =
        [(60, &doubling), (400, &doubling), (8, &swelling), (1, &endless), (40, &branching)];
    for (length, link) in links {
        let [old, new] = [json!({"type": "number"}), json!({"type": "number", "multipleOf": 3})]
            .map(|it| chain(it, length, link));
        assert!(changes(&old, &new)[0].severity < Severity::Safe, "{length}");
    }
}

#[test]
fn a_declared_property_is_also_held_to_patterns() {
    let schema = |beside: Value| json!({"properties": {"ab": {"type": "string"}}, "additionalProperties": false, "allOf": [beside]});
    let edits = [
        [
            json!({"patternProperties": {"^a": {}}}),
            json!({"patternProperties": {"^a": {"maxLength": 1}}}),
        ],
        [
            json!({"patternProperties": {"^x": {"type": "string"}}}),
            json!({"patternProperties": {"^x": {"type": "string"}}, "additionalProperties": false}),
        ],
    ];
    for [old, new] in edits.map(|it| it.map(schema)) {
        let found = changes(&old, &new);
        assert_eq!((found[0].severity, found[0].path.as_str()), (Severity::Breaking, "$.ab"));
    }
    let unmatched = |most: u32| schema(json!({"patternProperties": {"^x": {"maxLength": most}}}));
    assert!(changes(&unmatched(2), &unmatched(1)).is_empty());
}

#[test]
fn a_property_that_only_a_condition_named_is_not_new() {
    let text = json!({"properties": {"z": {"type": "string"}}});
    for mut old in [
        json!({"if": {"required": ["k"]}, "then": text}),
        json!({"dependentSchemas": {"k": text}}),
        json!({"dependentRequired": {"k": ["z"]}}),
    ] {
        old["properties"] = json!({"k": {"type": "string"}});
        let mut new = old.clone();
        new["properties"]["y"] = json!({"type": "integer"});
        assert_eq!(changes(&old, &new)[0].severity, Severity::Safe, "{new}");
        new["properties"]["z"] = json!({"type": "integer"});
        let found = changes(&old, &new);
        assert_eq!((found[0].severity, found[0].path.as_str()), (Severity::Breaking, "$.z"));
    }
}

#[test]
fn a_recursive_schema_that_refuses_every_guess_is_given_up() {
    let schema = |most: u32| {
        let next = json!({"$ref": "#/$defs/n"});
        let node = json!({"type": "array", "items": next, "not": {"type": "array"}});
        json!({"properties": {"v": next, "n": {"maximum": most}}, "required": ["v"], "$defs": {"n": node}})
    };
    assert_eq!(changes(&schema(2), &schema(1))[0].severity, Severity::MayBreak);
}

#[test]
fn many_definitions_that_lead_to_each_other_are_compared_in_full() {
    const COUNT: usize = 1500;
    let definition = |index: usize| {
        let link = |step| json!({"$ref": format!("#/$defs/{}", (index + 1) * step % COUNT)});
        let properties: Value =
            [1, 7, 31, 101].map(|it| (it.to_string(), link(it))).into_iter().collect();
        (index.to_string(), json!({"type": "object", "properties": properties}))
    };
    let old = json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..COUNT).map(definition))});
    let mut new = old.clone();
    new["$defs"]["1497"]["properties"]["z"] = json!({"type": "string"});
    let [change] = &changes(&old, &new)[..] else { panic!() };
    assert_eq!((change.severity, change.code), (Severity::Safe, "property-added"));
}
