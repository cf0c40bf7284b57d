const TOOL: &str = r#"{"name": "label", "inputSchema": {"type": "object", "required": ["labels"],
    "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}}"#;

const OPENAPI: &str = "
openapi: 3.1.0
paths: {/a: {post: {operationId: t, requestBody: {content: {application/json: {schema:
  {type: object, properties: {zebra: {type: string}, ant: {type: string}}}}}}}}}";
const GRAPHQL: &str = "type Query { t(zebra: ID, ant: ID): ID }";
const OPERATION: &str = "query t($zebra: ID, $ant: ID) { t(zebra: $zebra, ant: $ant) }";
const PROTO: &str = "syntax = 'proto3'; message M { string zebra = 1; string ant = 2; }
    service S { rpc t(M) returns (M); }";

/// Each source's schema, arguments and request keep an order that `serde_json` would sort away.
fn assert_order_is_kept() -> Result<(), toolshape::Error> {
    let is_kept =
        |json: &str| matches!((json.find("zebra"), json.find("ant")), (Some(a), Some(b)) if a < b);
    let sorted = serde_json::json!({ "zebra": 1, "ant": 2 }).to_string();
    assert!(!is_kept(&sorted), "something has turned on `preserve_order`");

    let mut openapi = toolshape::openapi::Options::default();
    openapi.document = OPENAPI.into();
    let mut graphql = toolshape::graphql::Options::default();
    (graphql.schema, graphql.operations) = (GRAPHQL.into(), OPERATION.into());
    let mut protobuf = toolshape::protobuf::Options::default();
    protobuf.files.insert("s.proto".into(), PROTO.into());
    protobuf.output_schemas = false;
    for catalog in [
        toolshape::openapi::from_openapi(&openapi)?,
        toolshape::graphql::from_graphql(&graphql)?,
        toolshape::protobuf::from_protobuf(&protobuf)?,
    ] {
        let toolset = toolshape::fit(&catalog, &Default::default())?;
        // The trailing comma is repaired, so the arguments are written anew.
        let call = toolset.call("t", r#"{"zebra": "z", "ant": "a",}"#).expect("it is valid");
        let request = call.request.expect("it has a backend").to_json();
        // A GraphQL request has both names in its query too, before its variables.
        let sent = request.rsplit("variables").next().unwrap_or_default();
        for json in
            [toolset.tools(), &toolset.declarations(&Default::default()), &call.arguments, sent]
        {
            assert!(is_kept(json), "{json}");
        }
    }
    Ok(())
}

fn main() -> Result<(), toolshape::Error> {
    let mut options = toolshape::Options::default();
    options.target = "openai-strict".into();
    let toolset = toolshape::fit(TOOL, &options)?;
    match toolset.call("label", r#"{"labels": [{"key": "team", "value": "billing"}]}"#) {
        Ok(call) => println!("{}", call.arguments),
        Err(refusal) => println!("{}", refusal.result),
    }
    assert_order_is_kept()
}
