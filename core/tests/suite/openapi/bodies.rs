use super::*;

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

#[test]
fn a_body_that_has_no_fields_is_one_argument() {
    for (schema, value) in [
        (json!({"type": "array"}), json!([1, "a"])),
        (json!({"type": "string"}), json!("a")),
        (json!({"type": "integer", "nullable": true}), json!(null)),
        (json!({"type": "object"}), json!({"a": 1})),
        (json!({"properties": {"a": {}}, "minProperties": 1}), json!({"a": 1})),
        (json!({"oneOf": [{"type": "object", "required": ["a"]}, {"type": "array"}]}), json!([])),
    ] {
        let api = Api::with_body(JSON, json!({"schema": schema}), json!({}));
        assert_eq!(api.request(json!({"body": value}))["body"], value.to_string());
        api.refusal(json!({}));
    }
}

#[test]
fn only_a_body_that_says_so_takes_undeclared_fields() {
    let with = |others: Value| {
        let schema = json!({"properties": {"a": {}}, "additionalProperties": others});
        Api::with_body(JSON, json!({"schema": schema}), json!({}))
    };
    with(json!(null)).assert_verdicts(json!([{"a": 1}]), json!([{"b": 1}]));
    let open = with(json!({"type": "integer"}));
    assert_eq!(open.request(json!({"b": 1}))["body"], r#"{"b":1}"#);
    assert_eq!(open.request(json!({}))["body"], "{}");
    open.refusal(json!({"b": "x"}));
}

#[test]
fn an_optional_body_is_whole_or_absent() {
    let schema = json!({"required": ["a"], "properties": {"a": {}, "b": {}}});
    let api =
        Api::post("/", json!({"requestBody": {"content": {JSON: {"schema": schema}}}}), json!({}));
    assert_eq!(
        api.request(json!({})),
        json!({"kind": "http", "method": "POST", "path": "/", "headers": {}})
    );
    assert_eq!(api.request(json!({"a": 1}))["body"], r#"{"a":1}"#);
    assert!(api.refusal(json!({"b": 1})).contains("$.a"));
}

#[test]
fn the_branches_of_a_union_stand_beside_the_parameters() {
    let branch = |name: &str| json!({"required": [name], "properties": {name: {"type": "integer"}}, "additionalProperties": false});
    let body = json!({"required": true, "content": {JSON: {"schema": {"oneOf": [branch("a"), branch("id")]}}}});
    let parameters = json!([{"name": "id", "in": "path", "schema": {"type": "string"}}]);
    let api = Api::post("/{id}", json!({"parameters": parameters, "requestBody": body}), json!({}));
    assert_eq!(api.request(json!({"id_path": "x", "id": 1}))["body"], r#"{"id":1}"#);
    api.assert_verdicts(json!([]), json!([{"id_path": "x"}, {"id_path": "x", "a": 1, "id": 1}]));
}

#[test]
fn a_form_follows_its_encoding() {
    let properties =
        json!({"a b": {}, "list": {}, "csv": {}, "deep": {}, "plain": {}, "quoted": {}});
    let encoding = json!({"csv": {"explode": false}, "deep": {"style": "deepObject", "explode": true},
        "quoted": {"contentType": JSON}});
    let api = Api::with_body(
        FORM,
        json!({"schema": {"properties": properties}, "encoding": encoding}),
        json!({}),
    );
    let request = api.request(json!({"a b": "&=+", "list": [1, 2], "csv": [1, 2],
        "deep": {"k": [{"n": ""}]}, "plain": {"k": 1}, "quoted": "q"}));
    assert_eq!(request["headers"], json!({"content-type": FORM}));
    assert_eq!(
        request["body"],
        "a%20b=%26%3D%2B&list=1&list=2&csv=1,2&deep%5Bk%5D%5B0%5D%5Bn%5D=&plain=%7B%22k%22%3A1%7D&quoted=%22q%22"
    );
}

#[test]
fn no_text_can_end_its_part() {
    let properties = json!({"file": {"type": "string", "format": "binary"}});
    let schema = json!({"properties": properties, "additionalProperties": true});
    let api = Api::with_body("multipart/form-data", json!({"schema": schema}), json!({}));
    let request = api
        .request(json!({"a\"\r\n": "\r\n--toolshape-boundary-00000000", "meta": {"k": 1},
        "file": "data:text/csv;name=a%22b.csv;base64,eCx5"}));
    assert_eq!(
        request["headers"]["content-type"],
        "multipart/form-data; boundary=toolshape-boundary-00000001"
    );
    let expected = [
        "--toolshape-boundary-00000001",
        "Content-Disposition: form-data; name=\"a%22%0D%0A\"",
        "",
        "\r\n--toolshape-boundary-00000000",
        "--toolshape-boundary-00000001",
        "Content-Disposition: form-data; name=\"meta\"",
        "Content-Type: application/json",
        "",
        "{\"k\":1}",
        "--toolshape-boundary-00000001",
        "Content-Disposition: form-data; name=\"file\"; filename=\"a%22b.csv\"",
        "Content-Type: text/csv",
        "",
        "x,y",
        "--toolshape-boundary-00000001--\r\n",
    ];
    assert_eq!(request["body"], expected.join("\r\n"));
}

#[test]
fn a_file_is_text_or_a_data_url_of_a_type_that_the_api_takes() {
    let body = json!({"required": true, "content": {"image/png": {}, "audio/*": {}}});
    let api = Api::post("/", json!({"requestBody": body}), json!({}));
    let sent = |file: &str| {
        let request = api.request(json!({"body": file}));
        json!([request["headers"]["content-type"], request["body"], request["bodyBase64"]])
    };
    assert_eq!(sent("data: some text"), json!(["image/png", "data: some text", null]));
    assert_eq!(sent("data:audio/wav;base64,/w=="), json!(["audio/wav", null, "/w=="]));
    assert_eq!(sent("data:text/html;base64,YQ=="), json!(["image/png", "a", null]));
    assert_eq!(sent("data:audio/a\r\nX: y;base64,YQ=="), json!(["image/png", "a", null]));
    api.refusal(json!({"body": "data:image/png;base64,?"}));
}

#[test]
fn the_media_type_that_keeps_most_is_chosen() {
    let object = json!({"schema": {"properties": {"body": {"type": "string"}}}});
    for (offered, chosen, body) in [
        ("application/xml text/plain application/json", JSON, r#"{"body":"a"}"#),
        (
            "application/json-patch+json application/merge-patch+json",
            "application/merge-patch+json",
            r#"{"body":"a"}"#,
        ),
        ("multipart/form-data application/x-www-form-urlencoded", FORM, "body=a"),
        ("*/*", JSON, r#"{"body":"a"}"#),
        ("application/xml", "application/xml", "a"),
    ] {
        let content: Value = offered.split(' ').map(|name| (name, object.clone())).collect();
        let api = Api::post("/", json!({"requestBody": {"content": content}}), json!({}));
        let request = api.request(json!({"body": "a"}));
        assert_eq!(
            (&request["headers"]["content-type"], &request["body"]),
            (&json!(chosen), &json!(body))
        );
        assert_eq!(column(&api.catalog["findings"], "code") == ["body-as-text"], body == "a");
    }
}

#[test]
fn swagger_2_has_its_body_among_the_parameters() {
    let api = |parameters: &str| {
        let document = format!(
            "swagger: 2.0\nhost: a.example\nbasePath: /v1\nproduces: [text/xml, application/json]\n\
             definitions: {{Pet: {{properties: {{name: {{type: string, x-nullable: true}}}}}}}}\n\
             paths: {{/: {{post: {{responses: {{200: {{schema: {{}}}}}}, parameters: [{parameters}]}}}}}}"
        );
        Api::new(json!({"document": document}))
    };
    let pet = api("{name: pet, in: body, schema: {$ref: '#/definitions/Pet'}}");
    assert_eq!(pet.catalog["backend"]["server"], "https://a.example/v1");
    let request = pet.request(json!({"name": null}));
    assert_eq!(request["headers"], json!({"accept": JSON, "content-type": JSON}));
    assert_eq!(request["body"], r#"{"name":null}"#);
    let form = api("{name: a, in: formData, type: array, items: {type: integer}, required: true}");
    assert_eq!(form.request(json!({"a": [1, 2]}))["body"], "a=1,2");
    form.refusal(json!({}));
}

#[test]
fn a_closed_body_with_a_choice_of_fields_is_flat() {
    let schema = json!({"properties": {"a": {}, "b": {}}, "additionalProperties": false,
        "oneOf": [{"required": ["a"]}, {"required": ["b"]}]});
    Api::with_body(JSON, json!({"schema": schema}), json!({}))
        .assert_verdicts(json!([{"a": 1}]), json!([{}, {"a": 1, "b": 1}, {"a": 1, "c": 1}]));
}

#[test]
fn parts_have_names_and_the_declared_order() {
    let names = |schema: Value, arguments| {
        let api = Api::with_body("multipart/form-data", json!({"schema": schema}), json!({}));
        let body = api.request(arguments)["body"].as_str().unwrap().to_owned();
        body.split("; name=").skip(1).map(|it| it.split('"').nth(1).unwrap()).collect::<String>()
    };
    assert_eq!(names(json!({"properties": {"a": {}, "b": {}}}), json!({"b": 1, "a": 1})), "ab");
    assert_eq!(names(json!({"type": "string", "format": "binary"}), json!({"file": "x"})), "file");

    let body = json!({"content": {FORM: {"schema": {"type": "array"}}}});
    let document = json!({"openapi": "3.0.0", "paths": {"/": {"put": {"requestBody": body}}}});
    let catalog = generate(json!({"document": document})).unwrap();
    assert_eq!(column(&catalog["findings"], "code"), ["operation-flawed"]);
}

#[test]
fn an_omitted_field_is_no_argument_of_a_union_or_of_an_open_body() {
    let with_token = json!({"required": ["a", "token"], "properties": {"a": {}, "token": {}}});
    let mut open = with_token.clone();
    open["additionalProperties"] = json!(true);
    for schema in [json!({"oneOf": [with_token, {"required": ["b"]}]}), open] {
        let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
        let document = json!({"openapi": "3.1.0", "paths": {"/": {"post": {"requestBody": body}}}});
        Api::new(json!({"document": document, "omitParameters": ["token"]}))
            .assert_verdicts(json!([{"a": 1}]), json!([{"a": 1, "token": "t"}]));
    }
}

#[test]
fn a_json_string_stays_json_whatever_it_holds() {
    let schema = json!({"type": "string", "contentMediaType": "text/markdown"});
    let api = Api::with_body("application/json", json!({"schema": schema}), json!({}));
    assert_eq!(api.request(json!({"body": "a\nb"}))["body"], r#""a\nb""#);
}
