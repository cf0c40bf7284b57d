use serde_json::json;
use toolshape::protobuf::{Body, Options, from_protobuf};
use toolshape::{Error, ErrorKind, Reply};

use super::{ENCODINGS, Tool, echo, file, generate, record};

fn from_set(set: Vec<u8>) -> Result<String, Error> {
    let mut options = Options::default();
    options.descriptor_set = Some(set);
    from_protobuf(&options)
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn an_error_names_the_file_the_line_and_the_remedy() {
    for (source, line, words) in [
        ("syntax = 'proto3';\nmessage M {\n  int32 a = 1\n}", 4, "expected ';'"),
        ("syntax = 'proto3';\nmessage M {", 2, "end of file"),
        ("syntax = 'proto3';\nmessage M {\n  Missing a = 1;\n}", 3, "'Missing' is not defined"),
        ("syntax = 'proto3';\n\nimport 'a/b.proto';", 3, "add it to `files` or `imports`"),
        ("import 'v1/t.proto';", 1, "if \"t.proto\" is meant"),
        ("import 't.proto';", 1, "leads back to this file"),
        ("// Licence\n/* more */ edition = \"2030\";", 2, "use 2023 or 2024"),
        ("edition = '2023';\noption features.field_presence = NO;", 2, "'NO'"),
        ("message M { option map_entry = true; }", 1, "declare a `map<K, V>` field"),
    ] {
        let error = generate(source, json!({})).unwrap_err();
        let message = error.to_string();
        assert!(
            message.starts_with(&format!("t.proto:{line}:")) && message.contains(words),
            "{message}"
        );
        let location = error.location().unwrap();
        assert_eq!((location.file.as_deref(), location.line), (Some("t.proto"), line));
    }
}

#[test]
fn a_descriptor_set_that_cannot_be_used_says_why() {
    let with = |rest: Vec<u8>| record(1, [record(1, "a.proto"), rest].concat());
    let default_of_bytes = |text: &str| {
        let field = [record(1, "f"), vec![0x18, 1, 0x20, 1, 0x28, 12], record(7, text)].concat();
        record(4, [record(1, "M"), record(2, field)].concat())
    };
    for (set, words) in [
        (Vec::new(), "no FileDescriptorSet"),
        (b"syntax = \"proto3\";".to_vec(), "no FileDescriptorSet"),
        (with(record(12, "editions")), "a.proto: this protobuf edition is not supported"),
        (with(default_of_bytes(r"\577")), "no FileDescriptorSet"),
        (with(default_of_bytes(r"\x1é")), "no FileDescriptorSet"),
        (with(record(3, "b.proto")), "--include_imports"),
    ] {
        let message = from_set(set).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn deep_sources_are_refused() {
    on_a_small_stack(|| {
        let deep = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
        for source in [
            deep("message M {", "}"),
            format!("option (o) = {};", deep("{ a: ", "}")),
            format!("option (o) = {{ {} }};", deep("a < ", ">")),
            format!("option (o){} = 1;", deep(".a", " /**/ . (b)")),
            format!("package a{};", deep(".a", "")),
        ] {
            assert_eq!(generate(&source, json!({})).unwrap_err().kind(), ErrorKind::LimitExceeded);
        }
        let link = |it: usize| {
            (format!("{it}.proto"), json!(format!("import public '{}.proto';", it + 1)))
        };
        let imports: serde_json::Map<_, _> = (0..5000).map(link).collect();
        let error = generate("import '0.proto';", json!({"imports": imports})).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);

        let nested = (0..5000).fold(Vec::new(), |inner, _| record(3, inner));
        assert_eq!(
            from_set(record(1, record(4, nested))).unwrap_err().kind(),
            ErrorKind::LimitExceeded
        );
    });
}

#[test]
fn the_deepest_sources_that_are_allowed_compile() {
    on_a_small_stack(|| {
        let option = format!(
            "option (o){} = {{ {} {} }};",
            ".a".repeat(39),
            "a {".repeat(39),
            "}".repeat(39)
        );
        let chain: String =
            (0..3000).map(|it| format!("message C{it} {{ C{} next = 1; }}", it + 1)).collect();
        let source = file(&format!(
            "import 'google/protobuf/descriptor.proto'; message O {{ O a = 1; }}
             extend google.protobuf.FileOptions {{ O o = 5000; }} {option} {}{}
             {chain} message C3000 {{}} service S {{ rpc Go(C0) returns (C0); }}",
            "message M {".repeat(31),
            "}".repeat(31),
        ));
        assert_eq!(generate(&source, json!({})).unwrap()["tools"][0]["name"], "Go");
    });
}

const RECURSIVE: &str = "M child = 1; google.protobuf.Any any = 2; google.protobuf.Value loose = 3;
    map<string, M> map = 4; repeated M list = 5;";

#[test]
fn deep_replies_keep_their_bytes_and_deep_calls_are_encoded() {
    on_a_small_stack(|| {
        let tool = Tool::encoded(&echo(RECURSIVE), "binary");
        let nest =
            |wrap: &dyn Fn(Vec<u8>) -> Vec<u8>| (0..2000).fold(Vec::new(), |inner, _| wrap(inner));
        let any = |inner| [record(1, "a/google.protobuf.Any"), record(2, inner)].concat();
        for reply in [
            nest(&|inner| record(1, inner)),
            nest(&|inner| record(4, record(2, inner))),
            nest(&|inner| record(5, inner)),
            nest(&|inner| record(2, [record(1, "a/t.M"), record(2, inner)].concat())),
            record(2, nest(&any)),
            record(3, nest(&|inner| record(6, record(1, inner)))),
            record(3, nest(&|inner| record(5, record(1, record(2, inner))))),
        ] {
            let result = tool.strict.result("Echo", Reply::Binary(&reply)).unwrap();
            assert!(!result.contains("isError") && result.len() > 2 * reply.len());
        }
        let groups = [[0x7b].repeat(1 << 20), [0x7c].repeat(1 << 20)].concat();
        assert_eq!(tool.read(Reply::Binary(&groups)), Ok(json!({})));

        let deep = format!(r#"{{"loose":{}1{}}}"#, r#"{"a":"#.repeat(126), "}".repeat(126));
        for encoding in ENCODINGS {
            assert!(Tool::encoded(&echo(RECURSIVE), encoding).strict.call("Echo", &deep).is_ok());
        }
    });
}

/// Some bytes changed, dropped or repeated.
fn damage(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut damaged = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..damaged.len());
        match random.u8(..8) {
            0 => drop(damaged.remove(at)),
            1 => damaged.insert(at, damaged[at]),
            2..5 => damaged[at] = random.u8(..20),
            _ => damaged[at] ^= 1 << random.u8(..8),
        }
    }
    damaged
}

#[test]
fn damaged_descriptor_sets_and_replies_never_panic() {
    let source = "package t; enum E { A = 0; } message M { map<string, M> m = 1; oneof o { E e = 2; sint64 s = 3; }
        repeated float f = 4 [packed = true]; optional group G = 5 { optional bytes b = 6 [default = 'x']; }
        extensions 9; } extend M { repeated M x = 9; } service S { rpc Echo(M) returns (M); }";
    let tool = Tool::encoded(source, "binary");
    let set = tool.catalog["backend"]["descriptorSet"].as_str().unwrap();
    let set = data_encoding::BASE64.decode(set.as_bytes()).unwrap();
    let message =
        json!({"m": {"k": {"s": "-5"}}, "e": "A", "f": [1.5], "g": {"b": "eA=="}, "[t.x]": [{}]});
    let Body::Binary(reply) = tool.body(&message) else { panic!() };
    let mut random = fastrand::Rng::with_seed(5);
    let (mut sets, mut catalogs, mut replies) = (0, 0, 0);
    let mut catalog = tool.catalog.clone();
    for _ in 0..5000 {
        sets += usize::from(from_set(damage(&set, &mut random)).is_ok());
        replies += usize::from(tool.read(Reply::Binary(&damage(&reply, &mut random))).is_ok());
        let saved = data_encoding::BASE64.encode(&damage(&set, &mut random));
        catalog["backend"]["descriptorSet"] = saved.into();
        catalog["tools"][0]["inputSchema"] = json!({"type": "object"});
        if let Ok(toolset) = toolshape::fit(&catalog.to_string(), &Default::default()) {
            catalogs += usize::from(toolset.call("Echo", &message.to_string()).is_ok());
            toolset.result("Echo", Reply::Binary(&reply)).unwrap();
        }
    }
    for usable in [sets, catalogs, replies] {
        assert!((100..4900).contains(&usable), "{sets} {catalogs} {replies}");
    }
}

#[test]
fn a_catalog_past_the_input_limit_is_refused() {
    let fields =
        |kind: &str| (1..2000).map(|it| format!("{kind} f{it} = {it};")).collect::<String>();
    let methods: String = (1..200).map(|it| format!("rpc R{it}(M) returns (M);")).collect();
    let many_tools = file(&format!("message M {{ {} }} service S {{ {methods} }}", fields("bool")));
    let long_enum = format!("\n// {}\nenum E {{ A = 0; }}", "a".repeat(100_000));
    for source in [many_tools, echo(&(fields("E") + &long_enum))] {
        let error = generate(&source, json!({"limits": {"inputBytes": 300_000}})).unwrap_err();
        assert!(error.to_string().starts_with("the catalog would have more than"), "{error}");
    }
}

#[test]
fn the_descriptors_in_a_catalog_count_against_the_limit() {
    let source = echo("bool a = 1;");
    let bytes = generate(&source, json!({})).unwrap().to_string().len();
    let with_limit = |most: usize| generate(&source, json!({"limits": {"inputBytes": most}}));
    assert_eq!(with_limit(bytes - 1).unwrap_err().kind(), ErrorKind::LimitExceeded);
    let options = toolshape::api::parse_options(json!({"limits": {"inputBytes": bytes}})).unwrap();
    toolshape::fit(&with_limit(bytes).unwrap().to_string(), &options).unwrap();
}

#[test]
fn a_long_scope_around_many_names_is_refused() {
    let (long, each) = ("p".repeat(300_000), |text: &str| {
        (1..2000).map(|it| text.replace('#', &it.to_string())).collect::<String>()
    });
    for source in [
        format!("package {long}; {}", each("message M# {}")),
        format!("message {long} {{ {} }}", each("optional bool f# = #;")),
        format!("message {long} {{ enum E {{ {} }} }}", each("V# = #;")),
        format!("message M {{}} service {long} {{ {} }}", each("rpc R#(M) returns (M);")),
    ] {
        let error = generate(&source, json!({})).unwrap_err();
        assert!(error.to_string().starts_with("the full names in"), "{error}");
    }
}
