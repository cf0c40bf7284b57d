use super::*;

const SCHEMA: &str = "input I { i: I, l: [I] } type Query { q: Query, a(i: I): Int }";

/// The number of tools and the messages, from a thread whose stack is 512 kB.
fn on_small_stack(schema: String, operations: String, depth: usize) -> (usize, String) {
    let options = json!({"schema": schema, "operations": operations, "outputSchemas": true, "limits": {"depth": depth}});
    let options: Options = serde_json::from_value(options).unwrap();
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    match thread.spawn(move || from_graphql(&options)).unwrap().join().unwrap() {
        Ok(text) => (
            text.matches("\"inputSchema\"").count(),
            text.split("\"findings\"").nth(1).unwrap().to_owned(),
        ),
        Err(error) => (0, error.to_string()),
    }
}

fn nest(open: &str, inner: &str, close: &str, count: usize) -> String {
    format!("{}{inner}{}", open.repeat(count), close.repeat(count))
}

fn chain(count: usize, body: impl Fn(usize) -> String) -> String {
    let fragments: String =
        (0..count).map(|n| format!("fragment F{n} on Query {{ {} }}", body(n + 1))).collect();
    format!("query Q {{ ...F0 }} {fragments} fragment F{count} on Query {{ a }}")
}

fn nested_operations(count: usize) -> [String; 5] {
    [
        format!("query Q {{ {} }}", nest("q {", "a", "}", count)),
        format!("query Q {{ {} }}", nest("... {", "a", "}", count)),
        format!("query Q {{ a(i: {}) }}", nest("{i:", "null", "}", count)),
        format!("query Q($i: I = {}) {{ a(i: $i) }}", nest("{i:", "null", "}", count / 2)),
        chain(count / 2, |next| format!("q {{ ...F{next} }}")),
    ]
}

#[test]
fn nesting_is_taken_below_the_limit_and_refused_past_it() {
    for operation in nested_operations(120) {
        assert_eq!(on_small_stack(SCHEMA.into(), operation.clone(), 128).0, 1, "{operation}");
    }
    let list = nest("[", "Int", "]", 10_000);
    let typed = format!("query Q($x: {list}) {{ a }}");
    for operation in nested_operations(10_000).into_iter().chain([typed]) {
        let (tools, said) = on_small_stack(SCHEMA.into(), operation, 256);
        assert!(tools == 0 && said.contains("limit `depth`"), "{said}");
    }
    let (_, said) =
        on_small_stack(format!("type Query {{ a: {list} }}"), "query Q { a }".into(), 256);
    assert!(said.contains("limit `depth`"), "{said}");
}

#[test]
fn the_highest_depth_limit_fits_the_stack() {
    for operation in nested_operations(252) {
        let (tools, said) = on_small_stack(SCHEMA.into(), operation, 256);
        assert!(tools == 1 || said.contains("operation-invalid"), "{said}");
    }
}

#[test]
fn fragment_fan_out_is_refused() {
    let operation = chain(50, |next| format!("x: q {{ ...F{next} }} y: q {{ ...F{next} }}"));
    let (tools, said) = on_small_stack(SCHEMA.into(), operation, 128);
    assert!(tools == 0 && said.contains("limit `schemaNodes`"), "{said}");
}

#[test]
fn long_and_branching_chains_of_input_types_stay_flat() {
    for fields in ["a: NEXT", "a: NEXT, b: NEXT"] {
        let types: String = (0..2000)
            .map(|n| format!("input I{n} {{ {} }}", fields.replace("NEXT", &format!("I{}", n + 1))))
            .collect();
        let schema = format!(
            "{types} input I2000 {{ a: Int }} directive @d(i: I1970) on FIELD type Query {{ a(i: I0): Int }}"
        );
        assert_eq!(on_small_stack(schema, "query Q($i: I0) { a(i: $i) }".into(), 128).0, 1);
    }
}

#[test]
fn a_catalog_cannot_outgrow_what_fit_reads() {
    let operations: String =
        (0..100).map(|n| format!("query Q{n}($i: I) {{ a(i: $i) }}")).collect();
    let options =
        json!({"schema": SCHEMA, "operations": operations, "limits": {"inputBytes": 10_000}});
    assert!(generate(options).unwrap_err().contains("limit `inputBytes`"));
}

#[test]
fn all_of_a_catalog_counts_against_the_limit() {
    let operations = "query Q($i: I) { a(i: $i) } query Broken { b }";
    let bytes = catalog(SCHEMA, operations).to_string().len();
    let with_limit = |most: usize| {
        generate(
            json!({"schema": SCHEMA, "operations": operations, "limits": {"inputBytes": most}}),
        )
    };
    assert!(with_limit(bytes - 1).unwrap_err().contains("limit `inputBytes`"));
    let options = toolshape::api::parse_options(json!({"limits": {"inputBytes": bytes}})).unwrap();
    toolshape::fit(&with_limit(bytes).unwrap().to_string(), &options).unwrap();
}

#[test]
fn damaged_text_gets_an_answer() {
    let schema = r#""""D""" enum E { A } input I @oneOf { e: [E!] } union U = Query extend type Query @k(a: {b: [1.5]}) { u: U, a(i: I = {e: A}, s: String): Int }"#;
    let operation = r#""d" query Q($i: I = {e: [A]}, $b: Boolean!) { x: a(i: $i, s: "\u00e9\u{1F600}") u { ...F @skip(if: $b) ... on Query { a } } } fragment F on Query { a }"#;
    let mut random = fastrand::Rng::with_seed(4);
    let mut damage = |text: &str| {
        let mut characters: Vec<char> = text.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..characters.len());
            match random
                .choice("{}()[]$@:!=\"\\#.é\r 0".chars().collect::<Vec<_>>())
                .filter(|_| random.bool())
            {
                Some(character) => characters.insert(at, character),
                None => drop(characters.drain(at..characters.len().min(at + random.usize(1..6)))),
            }
        }
        characters.into_iter().collect::<String>()
    };
    for _ in 0..1500 {
        for (schema, operation) in
            [(damage(schema), operation.into()), (schema.into(), damage(operation))]
        {
            if let Ok(catalog) =
                generate(json!({"schema": schema, "operations": operation, "outputSchemas": true}))
            {
                assert!(!names(&catalog).is_empty() || !codes(&catalog).is_empty(), "{operation}");
            }
        }
    }
}

#[test]
fn a_description_that_is_used_again_and_again_meets_the_limit() {
    let fields: String = (0..20_000).map(|n| format!("\"d\" f{n}: S ")).collect();
    let words = "x".repeat(1 << 20);
    let schema =
        format!(r#""{words}" scalar S input I {{ {fields} }} type Query {{ a(i: I): Int }}"#);
    let (tools, said) = on_small_stack(schema, "query Q($i: I) { a(i: $i) }".into(), 128);
    assert!(tools == 0 && said.contains("limit `inputBytes`"), "{said}");
}
