use super::*;

#[test]
fn subgraph_files_load_without_a_word() {
    let schema = json!({
        "a.graphql": r#"extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])
                        extend type Query { user: User @shareable }"#,
        "b.graphql": r#"type User @key(fields: "id") { id: ID! } extend type User { name: String @external }"#,
    });
    let catalog =
        generate(json!({"schema": schema, "operations": "query Q { user { id name } }"})).unwrap();
    assert_eq!((names(&catalog), codes(&catalog)), (vec!["Q"], vec![]));
}

#[test]
fn a_fault_stops_only_the_operations_that_reach_it() {
    let schema = "type Query { fine(old: Int! @deprecated): Int, lost: Missing, twice: Int, twice: ID,
                    same: Int, same: Int, put(i: I): Int, two: Two, key(k: K): Int }
                  input I { q: Query } type Two { a: Int } type Two { b: Int } input K @oneOf { a: Int! }";
    let operations = "query Fine { fine(old: 1) same } query Lost { lost } query Twice { twice }
                      query Put($i: I) { put(i: $i) } query Two { two { b } } query Key($k: K) { key(k: $k) }";
    let catalog = catalog(schema, operations);
    assert_eq!(names(&catalog), ["Fine"]);
    let causes = [
        "`Missing` is not defined",
        "`Query.twice` twice",
        "`Query` is used as an input",
        "`Two` twice",
        "`K.a`",
    ];
    for (message, cause) in messages(&catalog).iter().zip(causes) {
        assert!(message.contains(cause), "{message}");
    }
    assert!(codes(&catalog)[causes.len()..].starts_with(&["graphql-schema-fault"; 7]));
}

#[test]
fn an_unusable_schema_is_one_error() {
    for (schema, expected) in [
        (json!({"s.graphql": "type Query {\n  a: }\ntype {"}), "unusable: s.graphql:2:"),
        (json!("type Other { a: Int }"), "no root type"),
        (json!(""), "no root type"),
        (json!(r#"{"errors": [{"message": "Introspection is off"}]}"#), "no `__schema.types`"),
        (
            json!({"s.json": r#"{"data": "#}),
            "`s.json` starts like an introspection result, but malformed",
        ),
        (
            json!({"__schema": {"types": [{"kind": "OBJECT", "name": "Q", "fields": [{"name": "a"}]}]}}),
            "in `Q`, in `a`",
        ),
        (json!(["type Query { a: Int }"]), "maps file names to texts"),
    ] {
        let error = generate(json!({"schema": schema, "operations": "query Q { a }"})).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_corpus_becomes_tools_from_sdl_and_from_introspection() {
    let corpus =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/graphql");
    if !corpus.exists() {
        return eprintln!("skipped: {} is missing", corpus.display());
    }
    let read = |path: std::path::PathBuf| std::fs::read_to_string(path).unwrap();
    let list = |path: &std::path::Path| {
        std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path())
    };
    let mut count = 0;
    for folder in list(&corpus) {
        let files =
            list(&folder.join("operations")).map(|path| (path.display().to_string(), read(path)));
        let operations: Value = files.collect();
        let tools = |schema: &str| {
            let schema = read(folder.join(schema));
            generate(json!({"schema": schema, "operations": operations, "outputSchemas": true}))
                .unwrap()["tools"]
                .take()
        };
        let from_sdl = tools("schema.graphql");
        count += from_sdl.as_array().unwrap().len();
        if folder.join("introspection.json").exists() {
            assert!(from_sdl == tools("introspection.json"), "{}", folder.display());
        }
    }
    assert_eq!(count, 370);
}

#[test]
fn a_directive_may_have_directives() {
    let schema = r#"directive @a(n: Int @deprecated) @deprecated(reason: "é") @b repeatable on FIELD
        directive @b @deprecated on FIELD extend directive @a @c(n: [1]) type Query { f: Int }"#;
    let catalog = catalog(schema, "query Q { f @a(n: 1) @a @b }");
    assert_eq!((names(&catalog), codes(&catalog)), (vec!["Q"], vec![]));
}

#[test]
fn a_mistyped_default_is_a_warning() {
    let schema = r#"type Query { f(n: Int = "1", x: Float = 9007199254740993): Int }"#;
    let catalog = catalog(schema, "query Q { f }");
    assert_eq!(
        messages(&catalog),
        ["line 1, column 16: `n` of `f` has a default that is no `Int`"]
    );
}
