use super::*;

#[test]
fn tools_are_named_and_hinted_from_their_operations() {
    let document = "
openapi: 3.2.0
paths:
  /pets/{id}:
    parameters: [{name: id, in: path}]
    get: {}
    put: {operationId: get_pets_id, tags: [write]}
    delete: {operationId: pets/drop, deprecated: true, summary: Drop, description: For good., tags: [write]}
    patch: {operationId: pets/drop}
    query: {operationId: 查询v2}
    additionalOperations: {COPY: {}}
  x-note: {get: {}}";
    let catalog = generate(json!({"document": document})).unwrap();
    let names = [
        "get_pets_id_2",
        "get_pets_id",
        "pets_drop",
        "pets_drop_2",
        "query_pets_id",
        "copy_pets_id",
    ];
    assert_eq!(column(&catalog["tools"], "name"), names);
    assert_eq!(column(&catalog["findings"], "code"), ["operation-id-repeated"]);
    assert_eq!(
        column(&catalog["tools"], "description")[1..3],
        ["PUT /pets/{id}", "Deprecated. Drop\n\nFor good."]
    );
    let hints = |name| {
        catalog["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["annotations"][name] == true)
            .collect::<Vec<_>>()
    };
    assert_eq!(hints("readOnlyHint"), [true, false, false, false, true, false]);
    assert_eq!(hints("idempotentHint"), [true, true, true, false, true, false]);

    let chosen = |include| generate(json!({"document": document, "include": include})).unwrap();
    assert_eq!(column(&chosen(json!({"methods": ["GET"]}))["tools"], "name"), ["get_pets_id_2"]);
    let by_all = chosen(json!({"tags": ["write"], "names": ["pets/*"], "paths": ["/pets/*"]}));
    assert_eq!(column(&by_all["tools"], "name"), ["pets_drop"]);
}

#[test]
fn a_flawed_operation_is_left_out_with_its_place() {
    let document = "openapi: 3.0.0
paths:
  /fine: {get: {responses: {200: {$ref: '#/gone'}}}}
  /a/{id}: {get: {}}
  /b:
    get:
      parameters:
        - {name: a, in: side}
    put:
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}
    post:
      requestBody: {$ref: '#/paths/~1b/post/requestBody'}
    patch: 7
  /c: {$ref: 'https://example.com/c.yaml'}
components:
  schemas:
    A:
      properties:
        b: {$ref: '#/gone'}";
    for text in [document.to_owned(), format!("\u{feff}{}", document.replace('\n', "\r\n"))] {
        let catalog = generate(json!({"document": text, "fileName": "api.yaml"})).unwrap();
        assert_eq!(column(&catalog["tools"], "name"), ["get_fine"]);
        let place = |it: &Value| {
            format!(
                "{} {}:{}",
                it["pointer"].as_str().unwrap(),
                it["location"]["line"],
                it["location"]["column"]
            )
        };
        let places: Vec<_> = catalog["findings"].as_array().unwrap().iter().map(place).collect();
        let expected = [
            "/paths/~1c 14:3",
            "/paths/~1a~1{id}/get 4:13",
            "/paths/~1b/get/parameters/0 8:12",
            "/components/schemas/A/properties/b 19:9",
            "/paths/~1b/post/requestBody 12:7",
            "/paths/~1b 5:3",
        ];
        assert_eq!(places, expected);
        assert_eq!(
            catalog["findings"][3]["message"],
            "PUT /b: the reference `#/gone` leads nowhere; add its target or mend it \
             (at api.yaml#/components/schemas/A/properties/b)"
        );
    }
}

#[test]
fn files_refer_to_each_other_and_back() {
    let files = json!({
        "./paths/a.yaml": "get: {parameters: [{$ref: '../shared%20parts.json#/limit'}]}",
        "shared parts.json": r#"{"limit": {"name": "n", "in": "query", "schema": {"$ref": "api.yaml#/x-n"}}}"#,
        "unused.yaml": "[",
    });
    let document = "openapi: 3.1.0\nx-n: {maximum: 3}\npaths: {/a: {$ref: paths/a.yaml}}";
    let api = Api::new(json!({"document": document, "fileName": "api.yaml", "files": files}));
    api.assert_verdicts(json!([{"n": 3}]), json!([{"n": 4}]));
    let text = files["./paths/a.yaml"].as_str().unwrap();
    let referenced =
        toolshape::openapi::referenced_files("paths/a.yaml", text, &Default::default());
    assert_eq!(referenced, ["shared parts.json"]);
}

#[test]
fn what_is_no_description_is_an_error_that_says_why() {
    for (document, words) in [
        ("", "no `openapi` or `swagger`"),
        ("https://example.com/openapi.json", "not its address"),
        ("openapi: 4.0.0", "version 4.0.0"),
        ("openapi: 3.1.0\nwebhooks: {}", "no operations"),
        ("{\"openapi\": \"3.1.0\",\n}", "JSON at line 2"),
        ("openapi: 3.1.0\n  paths: {}", "YAML at line 2"),
        ("a: 1\n---\nb: 2", "second document"),
        (&"[".repeat(100_000), "YAML"),
    ] {
        let error = generate(json!({"document": document})).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    let twice =
        generate(json!({"document": "{openapi: 3.1.0, paths: {/a: {get: {}}, /a: {put: {}}}}"}));
    assert_eq!(column(&twice.unwrap()["findings"], "code"), ["description-key-repeated"]);
}

#[test]
fn references_that_multiply_end_in_an_error() {
    let level = |at: usize| {
        let next = reference(&format!("S{}", at + 1));
        (format!("S{at}"), json!({"oneOf": vec![next; 30]}))
    };
    let mut schemas: Value = (0..12).map(level).collect();
    schemas["S12"] = json!({"required": ["a"]});
    let body = json!({"content": {"application/json": {"schema": reference("S0")}}});
    let document = json!({"openapi": "3.1.0", "paths": {"/": {"put": {"requestBody": body}}}, "components": {"schemas": schemas}});
    let error =
        generate(json!({"document": document, "limits": {"inputBytes": 100_000}})).unwrap_err();
    assert!(error.contains("multiply"), "{error}");
}

/// Puts a value of the wrong kind at each place of a description, and then of its catalog's backend.
#[test]
fn no_misplaced_value_panics() {
    fn places(value: &Value, pointer: String, all: &mut Vec<String>) {
        for (key, member) in value.as_object().into_iter().flatten() {
            places(member, format!("{pointer}/{}", key.replace('/', "~1")), all);
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            places(item, format!("{pointer}/{index}"), all);
        }
        all.push(pointer);
    }
    let variants = |whole: &Value, start: &str| {
        let mut all = Vec::new();
        places(whole.pointer(start).unwrap(), start.to_owned(), &mut all);
        let wrong = [json!(null), json!("{ü"), json!([[]]), json!({"$ref": "#"}), reference("A")];
        let each = all.iter().flat_map(|place| wrong.iter().map(move |value| (place, value)));
        let changed = each.map(|(place, value)| {
            let mut copy = whole.clone();
            *copy.pointer_mut(place).unwrap() = value.clone();
            copy
        });
        changed.collect::<Vec<_>>()
    };
    let content = json!({"multipart/form-data": {"schema": reference("A"), "encoding": {"k": {"explode": true}}}});
    let document = json!({"openapi": "3.1.0", "servers": [{"url": "{a}", "variables": {"a": {"default": "b"}}}],
        "paths": {"/{p}": {"put": {"operationId": "t", "parameters": [{"name": "p", "in": "path", "style": "matrix"}],
            "requestBody": {"required": true, "content": content}}}},
        "components": {"schemas": {
            "A": {"discriminator": {"propertyName": "k", "mapping": {"b": "B"}}, "properties": {"k": {"type": "string"}}},
            "B": {"allOf": [reference("A"), {"properties": {"r": {"readOnly": true}}}]}}}});
    let mut catalogs = variants(&generate(json!({"document": document})).unwrap(), "/backend");
    catalogs.extend(
        variants(&document, "").iter().filter_map(|it| generate(json!({"document": it})).ok()),
    );
    let toolsets =
        catalogs.iter().filter_map(|it| toolshape::fit(&it.to_string(), &Default::default()).ok());
    let accepted = toolsets.filter(|it| it.call("t", r#"{"p": "1", "k": "b"}"#).is_ok()).count();
    assert!(accepted > 50, "{accepted}");
}

#[test]
fn a_path_can_be_put_after_the_server_as_it_is() {
    for (head, expected) in [
        ("openapi: 3.0.0\nservers: [{url: 'https://a.example/v1/'}]", "https://a.example/v1"),
        ("openapi: 3.0.0\nservers: [{url: /}]", ""),
        ("swagger: '2.0'\nhost: a.example\nbasePath: /", "https://a.example"),
        ("swagger: '2.0'\nhost: a.example\nbasePath: v1", "https://a.example/v1"),
    ] {
        let document = format!("{head}\npaths: {{/a: {{get: {{}}}}}}");
        assert_eq!(generate(json!({"document": document})).unwrap()["backend"]["server"], expected);
    }
}

#[test]
fn a_question_mark_in_a_path_parameter_is_a_flaw() {
    let get = json!({"get": {"parameters": [{"name": "id?", "in": "path"}]}});
    let catalog = generate(json!({"document": {"openapi": "3.0.0", "paths": {"/{id?}": get}}}));
    assert_eq!(column(&catalog.unwrap()["findings"], "code"), ["operation-flawed"]);
}
