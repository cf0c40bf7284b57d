use super::*;

/// The catalog of an operation whose one variable, `$x`, is declared as `declaration`.
fn with_variable(types: &str, declaration: &str, mut options: Value) -> Result<Value, String> {
    let ty = declaration.split('=').next().unwrap();
    options["schema"] = format!("{types} type Query {{ f(x: {ty}): Int }}").into();
    options["operations"] = format!("query Q($x: {declaration}) {{ f(x: $x) }}").into();
    generate(options)
}

fn input(types: &str, declaration: &str, options: Value) -> Value {
    with_variable(types, declaration, options).unwrap()["tools"][0]["inputSchema"].take()
}

#[track_caller]
fn assert_values(schema: &Value, valid: Value, invalid: Value) {
    let calls =
        |values: Value| values.as_array().unwrap().iter().map(|x| json!({"x": x})).collect();
    assert_verdicts(schema, calls(valid), calls(invalid));
}

#[test]
fn each_list_level_has_its_own_nullability() {
    let schema = input("", "[[Int!]]!", json!({}));
    let valid = json!([[], [null], [[2147483647, -2147483648]]]);
    assert_values(&schema, valid, json!([null, [[null]], [1], [[2147483648_i64]], [[1.5]]]));
    assert_verdicts(&schema, json!([]), json!([{}, {"x": [], "y": 1}]));
}

#[test]
fn a_default_makes_a_non_null_variable_optional_but_not_nullable() {
    assert_verdicts(&input("", "Int! = 20", json!({})), json!([{}]), json!([{"x": null}]));
}

#[test]
fn a_default_is_shown_as_a_caller_would_send_it() {
    let types = "enum E { A } input I { e: [E], id: ID, f: Float, s: String, n: Int }";
    let schema = input(types, r#"[I] = {e: A, id: 7, f: 0.1, s: "a\n\u00e9", n: null}"#, json!({}));
    let expected = json!([{"e": ["A"], "id": "7", "f": 0.1, "s": "a\né", "n": null}]);
    assert_eq!(schema["properties"]["x"]["default"], expected);
}

#[test]
fn a_default_that_javascript_would_round_is_left_to_the_server() {
    for default in ["9007199254740993", "{id: [9007199254740993]}"] {
        let schema = input("scalar JSON", &format!("JSON! = {default}"), json!({}));
        assert_eq!(schema["properties"]["x"].get("default"), None);
        assert_verdicts(&schema, json!([{}]), json!([{"x": null}]));
    }
}

#[test]
fn one_of_takes_exactly_one_key_that_is_not_null() {
    let schema = input("input K @oneOf { a: Int, b: ID }", "K!", json!({}));
    let invalid = json!([{}, {"a": null}, {"a": 1, "b": "2"}, {"a": 1, "b": null}, {"c": 1}]);
    assert_values(&schema, json!([{"a": 1}, {"b": "2"}]), invalid);
}

#[test]
fn a_large_input_has_all_its_objects_as_definitions() {
    let fields: String = (0..200).map(|n| format!("f{n}: Int ")).collect();
    let schema = input(&format!("input A {{ b: B }} input B {{ {fields} }}"), "A", json!({}));
    assert_eq!(schema["$defs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["A", "B"]);
    assert_values(&schema, json!([{"b": {"f0": 1}}]), json!([{"b": {"f0": "1"}}]));
}

#[test]
fn only_shared_and_recursive_types_are_definitions() {
    let types = "input A { b: B, once: Once, e: E, f: E } input B { a: [A!] } \
                 input Once { n: Int! = 1 } enum E { X }";
    let schema = input(types, "A", json!({}));
    assert_eq!(schema["$defs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["A", "E"]);
    let valid = json!([null, {"b": {"a": [{"once": {}, "e": null}]}}]);
    assert_values(&schema, valid, json!([{"b": {"a": [{"z": 1}]}}, {"f": "Y"}]));
}

#[test]
fn the_cosmo_option_takes_null_from_input_object_variables_only() {
    let options = json!({"nonNullInputObjects": true, "scalars": {"S": "object"}});
    let types = "scalar S input I { i: I }";
    let schema = input(types, "I = null", options.clone());
    assert_verdicts(&schema, json!([{}, {"x": {"i": null}}]), json!([{"x": null}]));
    assert_eq!(schema["properties"]["x"].get("default"), None);
    assert_values(&input(types, "[I]", options.clone()), json!([null, [null]]), json!([]));
    assert_values(&input(types, "S", options), json!([null, {"a": 1}]), json!(["a"]));
}

#[test]
fn descriptions_come_from_the_nearest_place() {
    let schema = r#""A day." scalar Day
        "A tone." enum Tone { "Red." WARM COLD @deprecated(reason: "Too blue.") PLAIN }
        input In { "From the field." day: Day }
        type Query { "Finds." f("From the argument." a: Day, b: Day, i: In, t: Tone,
                                old: Int @deprecated): Int }"#;
    let operations = r#"
        "Own words." query A("From the variable." $v: Day, $a: Day, $b: Day, $n: Day, $t: Tone, $o: Int,
          # From the comment.
          $c: Day
        ) { v: f(a: $v) c: f(a: $c) f(a: $a, b: $b, i: {day: $n}, t: $t, old: $o) }
        # A licence.

        #import "./other.graphql"
        # Above,
        # in two lines.
        query B { f } # Trailing.
        query C { ...F } fragment F on Query { f again: f }
        query D { __typename }"#;
    for line_end in ["\n", "\r\n"] {
        let catalog = catalog(schema, format!("\u{feff}{}", operations.replace('\n', line_end)));
        let expected =
            ["Own words.", "Above,\nin two lines.", "Finds.", "Runs the GraphQL query D."];
        assert_eq!(column(&catalog["tools"], "description"), expected);
        let properties = &catalog["tools"][0]["inputSchema"]["properties"];
        let expected = [
            "From the variable.\nA day.",
            "From the argument.\nA day.",
            "A day.",
            "From the field.\nA day.",
            "A tone.\nWARM: Red.\nCOLD: Deprecated: Too blue.",
            "Deprecated.",
            "From the comment.\nA day.",
        ];
        let listed = properties.as_object().unwrap().values().cloned().collect();
        assert_eq!(column(&listed, "description"), expected);
        assert_eq!(properties["o"]["deprecated"], true);
    }
}

#[test]
fn one_sorted_warning_lists_the_scalars_that_took_the_default() {
    let types = "scalar Zed scalar Abc scalar Quiet scalar Unused scalar jsonb \
                 input I { z: Zed, a: [Abc], b: Abc, q: Quiet, j: jsonb }";
    let options = json!({"scalars": {"Quiet": "string", "Nope": "any", "Int": "string"}});
    let catalog = with_variable(types, "I", options).unwrap();
    assert_eq!(codes(&catalog), ["scalar-unknown", "scalar-unknown", "scalars-defaulted"]);
    assert!(messages(&catalog)[2].contains("default: Abc, Zed. Non-string"));
}

#[test]
fn scalars_named_for_json_take_json() {
    for name in ["JSON", "Json", "jsonb"] {
        let schema = input(&format!("scalar {name}"), &format!("{name}!"), json!({}));
        assert_values(&schema, json!([1, "a", [null], {"a": null}, false]), json!([null]));
    }
    let schema = input("scalar JSONObject", "JSONObject", json!({}));
    assert_values(&schema, json!([null, {"a": 1}]), json!([[], "{}"]));
}

#[test]
fn a_schema_mapping_keeps_its_references_and_leaves_null_to_graphql() {
    let tree = json!({"type": "object", "$defs": {"n": {"type": "integer"}},
        "properties": {"default": {"$ref": "#/$defs/n"}, "next": {"$ref": "#"}}});
    let schema = input("scalar S", "S", json!({"scalars": {"S": tree}}));
    assert_values(
        &schema,
        json!([null, {"next": {"default": 1}}]),
        json!([{"next": {"default": "1"}}]),
    );
    for mapping in [json!({"type": ["string", "null"]}), json!({"enum": ["a", null]}), json!({})] {
        let schema = input("scalar S", "S!", json!({"scalars": {"S": mapping}}));
        assert_values(&schema, json!(["a"]), json!([null]));
    }
    for types in [json!("string"), json!(["string", "integer"])] {
        let schema =
            input("scalar S", "S!", json!({"scalars": {"S": {"type": types, "nullable": true}}}));
        assert!(!schema.to_string().contains("nullable"), "{schema}");
    }
}

#[test]
fn a_bad_mapping_is_an_error_that_names_the_scalar() {
    for (mapping, expected) in [
        (json!("int"), "\"int\"; use one of string, integer, number, boolean, object, array, any"),
        (json!({"type": "int"}), "is unusable"),
        (json!({"$ref": "other.json"}), "refer only to its own parts"),
    ] {
        let error = with_variable("scalar S", "S", json!({"scalars": {"S": mapping}})).unwrap_err();
        assert!(error.contains("`S`") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_header_is_annotated() {
    let schema =
        input("input I { region: String }", "I!", json!({"headers": {"x.region": "Region"}}));
    assert_eq!(schema["properties"]["x"]["properties"]["region"]["x-mcp-header"], "Region");
}

#[test]
fn a_variable_in_a_non_null_place_may_be_absent_but_not_null() {
    let schema = "input I { n: Int! = 1, l: [Int!], i: I }
        directive @d(n: Int! = 1) on QUERY | FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT | FRAGMENT_DEFINITION
        type Query { f(n: Int! = 1, i: I, l: [I], free: Int, loose: [Int]): Int, g(n: Int!): Int }";
    let input = |operation: &str| {
        let mut catalog = catalog(schema, format!("query Q{operation}"));
        assert_eq!(messages(&catalog), [""; 0], "{operation}");
        catalog["tools"][0]["inputSchema"].take()
    };
    for operation in [
        "($x: Int) { f(n: $x, free: $x) }",
        "($x: Int = 2) { g(n: $x) }",
        "($x: Int) { f(l: [{i: {n: $x}}]) }",
        "($x: Int) { f(l: {n: $x}) }",
        "($x: Int = 2) { f(i: {l: [1, $x]}) }",
        "($x: Int) { ...F } fragment F on Query { ... { f(n: $x) } }",
        "($x: Int) @d(n: $x) { f }",
        "($x: Int) { f @d(n: $x) }",
        "($x: Int) { ... @d(n: $x) { f } }",
        "($x: Int) { ...F @d(n: $x) } fragment F on Query { f }",
        "($x: Int) { ...F } fragment F on Query @d(n: $x) { f }",
    ] {
        assert_verdicts(&input(operation), json!([{}, {"x": 3}]), json!([{"x": null}]));
    }
    let skip = input("($x: Boolean = false) { f @skip(if: $x) }");
    assert_eq!(skip["properties"]["x"], json!({"type": "boolean", "default": false}));
    let null_default = input("($x: Int = null) { f(n: $x) }");
    assert_verdicts(&null_default, json!([{"x": 3}]), json!([{}, {"x": null}]));
    assert_values(&input("($x: Int) { f(free: $x, loose: [$x]) }"), json!([null]), json!([]));
}
