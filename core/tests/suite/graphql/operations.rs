use super::*;

const SCHEMA: &str = "type Query { a(n: Int): Int, b: Int, c: Int } type Mutation { set: Int } \
                      type Subscription { tick: Int }";

fn query<'a>(catalog: &'a Value, tool: &str) -> &'a str {
    catalog["backend"]["operations"][tool]["query"].as_str().unwrap()
}

#[test]
fn a_query_has_its_fragments_and_no_descriptions() {
    let files = json!({
        "q.graphql": r#""Op." query Q("Var." $n: Int) { ...F }"#,
        "f.graphql": r#""Fragment." fragment F on Query { a(n: $n) } fragment Idle on Query { no }"#,
        "empty.graphql": "# Nothing yet.\n",
    });
    let catalog = catalog(SCHEMA, files);
    assert_eq!(query(&catalog, "Q"), "query Q($n: Int) { ...F } fragment F on Query { a(n: $n) }");
    assert_eq!(catalog["findings"], json!([]));
}

#[test]
fn differing_fragments_stop_only_an_operation_that_must_choose() {
    let files = json!({
        "1": "query Own { ...F } fragment F on Query { a } fragment Same on Query { c }",
        "2": "fragment F on Query { b } fragment Same on Query {\n c }",
        "3": "query Torn { ...F } query Agreed { ...Same }",
    });
    let catalog = catalog(SCHEMA, files);
    assert_eq!(names(&catalog), ["Own", "Agreed"]);
    assert!(query(&catalog, "Own").ends_with("{ a }"));
    assert!(
        messages(&catalog)[0].starts_with("3:1:17: the fragment `F` is defined in one way in 1")
    );
}

#[test]
fn a_borrowed_fragment_keeps_the_fragments_of_its_own_file() {
    let files = json!({
        "1": "query Q { ...F ...G } fragment F on Query { a }",
        "2": "fragment G on Query { ...F } fragment F on Query { b }",
    });
    let expected = "query Q { ...F ...G } fragment F on Query { a } \
                    fragment G on Query { ...F_2 } fragment F_2 on Query { b }";
    assert_eq!(query(&catalog(SCHEMA, files), "Q"), expected);
}

#[test]
fn what_cannot_be_a_tool_is_left_out_with_its_place() {
    let text = "query A { a }\r\n\"é\" query B { nope }\rsubscription S { tick }\nquery A { b }\n\
                query Loop { ...L } fragment L on Query { ...L }\nquery Z { c }";
    let catalog = catalog(SCHEMA, json!({"ops.gql": format!("\u{feff}{text}")}));
    assert_eq!(names(&catalog), ["A", "Z"]);
    assert_eq!(column(&catalog["findings"], "tool"), ["B", "S", "A", "Loop"]);
    let expected = [
        "operation-invalid",
        "operation-subscription",
        "operation-name-repeated",
        "operation-invalid",
    ];
    assert_eq!(codes(&catalog), expected);
    assert_eq!(
        catalog["findings"][0]["location"],
        json!({"file": "ops.gql", "line": 2, "column": 15})
    );
    assert_eq!(catalog["findings"][1]["location"]["line"], 3);
}

#[test]
fn a_syntax_error_spares_the_other_operations_of_its_file() {
    for broken in
        ["query B { a(n: ) }", "query B { a } b }", "qeury B { a }", "query B($n Int) { a }"]
    {
        let catalog = catalog(SCHEMA, format!("query A {{ a }}\n{broken}\nquery C {{ c }}"));
        assert_eq!(names(&catalog), ["A", "C"], "{broken}");
        assert_eq!(catalog["findings"][0]["location"]["line"], 2, "{broken}");
    }
    assert_eq!(names(&catalog(SCHEMA, "query A { a } query B { b")), ["A"]);
}

#[test]
fn a_broken_fragment_is_not_replaced_by_another_files() {
    let files = json!({"1": "query Q { ...F } fragment F on Query { a(n:) }", "2": "fragment F on Query { b }"});
    assert_eq!(catalog(SCHEMA, files)["tools"], json!([]));
}

#[test]
fn tools_are_named_and_annotated() {
    let files = json!({"x/list-all.graphql": "{ a }", "m.graphql": "mutation SetByID { set }"});
    let with = |key: &str, value: Value| {
        generate(json!({"schema": SCHEMA, "operations": files, key: value})).unwrap()
    };
    let plain = with("naming", json!("operation"));
    assert_eq!(names(&plain), ["list_all", "SetByID"]);
    assert_eq!(plain["tools"][0]["annotations"]["readOnlyHint"], true);
    assert_eq!(plain["tools"][1]["annotations"]["readOnlyHint"], false);
    assert_eq!(names(&with("naming", json!("cosmo")))[1], "execute_operation_set_by_id");
    assert_eq!(names(&with("naming", json!("cosmo-unprefixed")))[1], "set_by_id");
    assert_eq!(names(&with("excludeMutations", json!(true))), ["list_all"]);
}

#[test]
fn no_operations_at_all_is_an_error() {
    let error = generate(json!({"schema": SCHEMA, "operations": {}})).unwrap_err();
    assert!(error.contains("no GraphQL operations"), "{error}");
}

#[test]
fn a_place_far_into_a_file_is_counted_in_lines_and_characters() {
    let text = format!("{}\"{}\" query Q {{ nope }}", "#é\r\n".repeat(5000), "é".repeat(5000));
    let location = &catalog(SCHEMA, text)["findings"][0]["location"];
    assert_eq!(*location, json!({"line": 5001, "column": 5014}));
}

#[test]
fn only_a_string_in_the_place_of_a_description_is_one() {
    let schema = r#"type Query { "Field." query(s: [String], t: String): Int }"#;
    let text = r#""""
        Größe "\""" $x
        """ # Between.
        query Q($a: String = "kept" $b: [String] = ["x"] "Of \u00e9." $c: String, "" $d: String) {
            one: query(s: ["y" $a $c], t: $d) two: query(s: $b)
        }"#;
    let catalog = catalog(schema, text);
    let tool = &catalog["tools"][0];
    assert_eq!(tool["description"], r#"Größe """" $x"#);
    let said = |name: &str| tool["inputSchema"]["properties"][name]["description"].as_str();
    assert_eq!(["a", "b", "c", "d"].map(said), [None, None, Some("Of é."), None]);
    let sent = query(&catalog, "Q");
    assert!(sent.contains(r#"= "kept""#) && sent.contains(r#"["y", $a, $c]"#), "{sent}");
}

#[test]
fn values_inside_an_argument_are_checked_too() {
    let schema = "type Query { f(k: K, i: I, l: [Int!]): Int } input K @oneOf { a: Int, b: Int }
                  input I { n: Int!, d: Int! = 1, l: [Int] }";
    for (operation, fault) in [
        ("($v: Int!) { f(k: {a: $v}, i: {n: $v}, l: [$v]) }", None),
        ("($v: Int = 1) { f(k: {a: $v}, i: {n: $v}, l: [$v]) }", None),
        ("($v: Int) { f(i: {n: 1, d: $v, l: [$v]}) }", None),
        ("($v: Int) { f(l: [$v]) }", Some("`$v` of type `Int` cannot be used where `Int!`")),
        ("($v: Int) { f(i: {n: $v}) }", Some("where `Int!`")),
        ("($v: Int) { f(k: {a: $v}) }", Some("where `Int!`")),
        ("($v: Int) { f(i: {n: 1, l: $v}) }", Some("where `[Int]`")),
        ("{ f(k: {a: 1, b: 2}) }", Some("exactly one field")),
        ("($k: K = {}) { f(k: $k) }", Some("exactly one field")),
        ("{ f(k: {a: null}) }", Some("cannot be null")),
    ] {
        let catalog = catalog(schema, format!("query Q {operation}"));
        assert_eq!(names(&catalog).is_empty(), fault.is_some(), "{operation}");
        assert!(fault.is_none_or(|it| messages(&catalog)[0].contains(it)), "{catalog}");
    }
}
