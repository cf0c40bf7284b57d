use super::*;

fn with_parameter(mut parameter: Value) -> Api {
    parameter["name"] = "color".into();
    if parameter.get("content").is_none() && parameter.get("schema").is_none() {
        parameter["schema"] = json!({"anyOf": [{"type": "object"}, {}]});
    }
    let path = if parameter["in"] == "path" { "/{color}" } else { "/" };
    Api::post(path, json!({"parameters": [parameter]}), json!({}))
}

fn sent(api: &Api, value: Value) -> String {
    let request = api.request(json!({"color": value}));
    let header = request["headers"].as_object().unwrap().values().next();
    header.unwrap_or(&request["path"]).as_str().unwrap().trim_start_matches(['/', '?']).to_owned()
}

/// The table "Style Examples" of OpenAPI 3.2.
#[test]
fn every_style_is_written_as_the_specification_shows() {
    let table = "
        path   matrix         false ;color=blue ;color=blue,black ;color=R,100,G,200
        path   matrix         true  ;color=blue ;color=blue;color=black ;R=100;G=200
        path   label          false .blue .blue,black .R,100,G,200
        path   label          true  .blue .blue.black .R=100.G=200
        path   simple         false blue blue,black R,100,G,200
        path   simple         true  blue blue,black R=100,G=200
        header simple         false blue blue,black R,100,G,200
        header simple         true  blue blue,black R=100,G=200
        query  form           false color=blue color=blue,black color=R,100,G,200
        query  form           true  color=blue color=blue&color=black R=100&G=200
        query  form           -     color=blue color=blue&color=black R=100&G=200
        query  spaceDelimited -     color=blue color=blue%20black color=R%20100%20G%20200
        query  pipeDelimited  -     color=blue color=blue%7Cblack color=R%7C100%7CG%7C200
        query  deepObject     -     color=blue color%5B0%5D=blue&color%5B1%5D=black color%5BR%5D=100&color%5BG%5D=200
        cookie cookie         -     color=blue color=blue;_color=black R=100;_G=200";
    for row in table.trim().lines() {
        let row: Vec<_> = row.split_whitespace().collect();
        let explode = row[2].parse::<bool>().ok();
        let api = with_parameter(json!({"in": row[0], "style": row[1], "explode": explode}));
        let values = [json!("blue"), json!(["blue", "black"]), json!({"R": 100, "G": 200})];
        assert_eq!(values.map(|it| sent(&api, it).replace(' ', "_")), row[3..], "{row:?}");
    }
}

#[test]
fn an_argument_adds_no_segment_to_the_path() {
    let api = with_parameter(json!({"in": "path"}));
    assert_eq!(sent(&api, json!("../a/b?c#d\\ü%2e")), "..%2Fa%2Fb%3Fc%23d%5C%C3%BC%252e");
    assert_eq!(sent(&api, json!("...")), "...");
    for value in [json!(""), json!("."), json!(".."), json!([]), json!([".."]), json!(null)] {
        assert!(api.refusal(json!({"color": value})).contains("$.color"));
    }
    let reserved = with_parameter(json!({"in": "path", "allowReserved": true}));
    assert_eq!(sent(&reserved, json!("a:b/c?d")), "a:b%2Fc%3Fd");
    reserved.refusal(json!({"color": "%2e%2E"}));
    with_parameter(json!({"in": "path", "style": "label"})).refusal(json!({"color": "."}));

    let parameters = ["a", "b"].map(|name| json!({"name": name, "in": "path", "schema": {}}));
    let two = Api::post("/x/{a}.{b}/y", json!({"parameters": parameters}), json!({}));
    two.assert_verdicts(json!([{"a": "", "b": "z"}]), json!([{"a": ".", "b": ""}]));
}

#[test]
fn an_argument_adds_no_key_to_the_query() {
    let api = with_parameter(json!({"in": "query", "schema": {}}));
    assert_eq!(sent(&api, json!("a&b=c d+#")), "color=a%26b%3Dc%20d%2B%23");
    assert_eq!(sent(&api, json!({"admin": 1})), "color=%7B%22admin%22%3A1%7D");
    let reserved = with_parameter(json!({"in": "query", "allowReserved": true}));
    assert_eq!(sent(&reserved, json!("a/b:c&d;e#%20%")), "color=a/b:c%26d%3Be%23%20%25");

    let declared = json!({"type": "object", "properties": {"R": {}}});
    let declared = with_parameter(json!({"in": "query", "schema": declared}));
    declared.assert_verdicts(json!([{"color": {"R": 1}}]), json!([{"color": {"admin": 1}}]));
    with_parameter(json!({"in": "query", "style": "deepObject"}))
        .refusal(json!({"color": {"a][b": 1}}));
    with_parameter(json!({"in": "query", "style": "pipeDelimited"}))
        .refusal(json!({"color": ["a|b"]}));
}

#[test]
fn a_map_in_the_query_stands_for_no_other_parameter_or_credential() {
    let api = Api::new(json!({"document": "
openapi: 3.1.0
components: {securitySchemes: {key: {type: apiKey, in: query, name: api_key}}}
paths:
  /?v=2:
    get:
      parameters:
        - {name: filter, in: query, schema: {type: object}}
        - {name: limit, in: query, schema: {maximum: 9}}"}));
    assert_eq!(api.request(json!({"filter": {"a": [1, 2]}}))["path"], "/?v=2&a=1&a=2");
    for key in ["limit", "LIMIT", "limit[]", "api_key", "v"] {
        api.refusal(json!({"filter": {key: 99}}));
    }
}

#[test]
fn an_argument_adds_no_header_or_cookie() {
    let header = with_parameter(json!({"in": "header"}));
    assert_eq!(sent(&header, json!("W/\"a b\"%")), "W/\"a b\"%");
    header.assert_verdicts(
        json!([]),
        json!([{"color": "a\r\nX: y"}, {"color": "ü"}, {"color": {"a\n": 1}}]),
    );
    assert_eq!(
        sent(&with_parameter(json!({"in": "cookie"})), json!("a; b=c")),
        "color=a%3B%20b%3Dc"
    );
    let verbatim = with_parameter(json!({"in": "cookie", "style": "cookie"}));
    verbatim.assert_verdicts(json!([]), json!([{"color": "a; b=c"}, {"color": {"a=b": 1}}]));
}

#[test]
fn null_and_empty_lists_are_left_out_but_an_empty_string_is_not() {
    let api = with_parameter(json!({"in": "query", "explode": false}));
    let values = [json!(null), json!([]), json!({}), json!(""), json!(["", "a"]), json!(false)];
    assert_eq!(values.map(|it| sent(&api, it)), ["", "", "", "color=", "color=,a", "color=false"]);
}

#[test]
fn a_parameter_may_have_a_media_type() {
    let content = |name: &str| json!({name: {"schema": {"type": "object"}}});
    let api = with_parameter(json!({"in": "query", "content": content("application/json")}));
    assert_eq!(sent(&api, json!({"a": 1})), "color=%7B%22a%22%3A1%7D");
    let form = content("application/x-www-form-urlencoded");
    let api = with_parameter(json!({"in": "querystring", "content": form}));
    assert_eq!(sent(&api, json!({"a": "b&c", "d": [1, 2]})), "a=b%26c&d=1&d=2");
    let api = with_parameter(json!({"in": "querystring", "content": content("application/json")}));
    assert_eq!(sent(&api, json!({"a": 1})), "%7B%22a%22%3A1%7D");
}

#[test]
fn parameters_are_inherited_and_clashing_names_are_kept_apart() {
    let api = Api::new(json!({"document": "
openapi: 3.1.0
paths:
  /a b/{id}#second:
    parameters:
      - {name: id, in: path, schema: {type: string}}
      - {name: x-mode, in: header, schema: {type: string}}
    put:
      parameters:
        - {name: X-Mode, in: header, schema: {type: integer}}
        - {name: id, in: query, schema: {type: string}}
        - {name: id_path, in: cookie, schema: {type: string}}
        - {name: Host, in: header, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {properties: {id: {type: string}}}}}}"}));
    assert_eq!(api.arguments(), ["id_path_2", "X-Mode", "id_query", "id_path", "id"]);
    assert_eq!(column(&api.catalog["findings"], "code"), ["parameter-ignored"]);
    let arguments =
        json!({"id_path_2": "p", "X-Mode": 1, "id_query": "q", "id_path": "c", "id": "b"});
    let headers = json!({"X-Mode": "1", "cookie": "id_path=c", "content-type": "application/json"});
    assert_eq!(
        api.request(arguments),
        json!({"kind": "http", "method": "PUT", "path": "/a%20b/p?id=q", "headers": headers, "body": r#"{"id":"b"}"#})
    );
}

#[test]
fn swagger_2_has_collection_formats() {
    for (format, query) in [
        ("csv", "a=x,y"),
        ("ssv", "a=x%20y"),
        ("tsv", "a=x%09y"),
        ("pipes", "a=x%7Cy"),
        ("multi", "a=x&a=y"),
    ] {
        let parameter = json!({"name": "a", "in": "query", "required": true, "type": "array",
            "items": {"type": "string"}, "collectionFormat": format});
        let paths = json!({"/": {"get": {"parameters": [parameter]}}});
        let api = Api::new(json!({"document": {"swagger": "2.0", "paths": paths}}));
        assert_eq!(api.request(json!({"a": ["x", "y"]}))["path"], format!("/?{query}"));
        api.assert_verdicts(json!([]), json!([{}, {"a": [1]}]));
    }
}

#[test]
fn credentials_and_omitted_parameters_are_no_arguments() {
    let document = "
openapi: 3.0.3
security: [{oauth: []}]
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}, oauth: {type: oauth2}}
paths:
  /:
    get:
      parameters:
        - {name: x-key, in: header, required: true}
        - {name: Authorization, in: header, required: true}
        - {name: token, in: query, required: true}";
    let api = Api::new(json!({"document": document, "omitParameters": ["token"]}));
    assert!(api.arguments().is_empty());
    api.assert_verdicts(json!([{}]), json!([{"x-key": "a"}]));
    let security = &api.catalog["backend"]["operations"]["get"]["security"];
    assert_eq!(*security, json!([["oauth", "key"], ["oauth"], ["key"]]));
    let misspelt = generate(json!({"document": document, "omitParameters": ["tokn"]}));
    assert!(misspelt.unwrap_err().contains("`tokn`"));
}
