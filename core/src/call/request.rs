//! What to send for an accepted call, in each protocol that a backend can speak.

use data_encoding::BASE64;
use serde::{Serialize, Serializer, ser};

use crate::diagnostic::DEPTH_CEILING;
use crate::json::{Json, Writer, parse};

/// What to send to the backend for an accepted call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Request {
    /// For a tool made from a GraphQL operation.
    Graphql(GraphqlRequest),
    /// For a tool made from a protobuf method.
    Protobuf(ProtobufRequest),
    /// For a tool made from an OpenAPI operation.
    Http(HttpRequest),
}

/// An HTTP request without its server and its credentials. It serializes as [`Request::to_json`] has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpRequest {
    /// Such as `GET`.
    pub method: String,
    /// The encoded path and query, to put after the server's URL.
    pub path: String,
    /// Each name and value, safe to send as they are.
    pub headers: Vec<(String, String)>,
    /// What to send, exactly.
    pub body: Option<HttpBody>,
}

/// The body of an HTTP request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HttpBody {
    /// One that is UTF-8.
    Text(String),
    /// Any other.
    Binary(Vec<u8>),
}

/// A request for a GraphQL server. It serializes as the body of a POST.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphqlRequest {
    /// The operation and the fragments that it needs. It is the same for every call of a tool.
    pub query: String,
    /// The operation's name.
    pub operation_name: String,
    /// The call's arguments, as JSON text.
    #[serde(serialize_with = "as_value")]
    pub variables: String,
}

/// One unary call to make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProtobufRequest {
    /// The service's full name, such as `library.v1.Library`.
    pub service: String,
    /// The method's name, such as `GetBook`.
    pub method: String,
    /// The request message, in the catalog's encoding.
    pub body: Body,
}

/// A request message. It serializes as the JSON value that it holds, or as bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// JSON text.
    Json(String),
    /// The wire format.
    Binary(Vec<u8>),
}

impl Request {
    /// The request as a JSON object, in which every number keeps its digits. Where
    /// [`Self::binary_body`] has the body, a protobuf request's `body` is null, and an HTTP request
    /// has `bodyBase64` in its place.
    pub fn to_json(&self) -> String {
        let mut writer = Writer::default();
        writer.object(|out| match self {
            Self::Graphql(GraphqlRequest { query, operation_name, variables }) => {
                out.key("query").string(query);
                out.key("operationName").string(operation_name);
                out.key("variables").raw(variables);
            }
            Self::Protobuf(ProtobufRequest { service, method, body }) => {
                out.key("service").string(service);
                out.key("method").string(method);
                out.key("body").raw(match body {
                    Body::Json(text) => text,
                    Body::Binary(_) => "null",
                });
            }
            Self::Http(request) => request.write(out),
        });
        writer.finish()
    }

    /// The body, if it is not JSON.
    pub fn binary_body(&self) -> Option<&[u8]> {
        match self {
            Self::Protobuf(ProtobufRequest { body: Body::Binary(bytes), .. }) => Some(bytes),
            Self::Http(HttpRequest { body: Some(HttpBody::Binary(bytes)), .. }) => Some(bytes),
            Self::Protobuf(_) | Self::Graphql(_) | Self::Http(_) => None,
        }
    }
}

impl HttpRequest {
    fn write(&self, out: &mut Writer) {
        out.key("kind").string("http");
        out.key("method").string(&self.method);
        out.key("path").string(&self.path);
        out.key("headers").object(|out| {
            self.headers.iter().for_each(|(name, value)| out.key(name).string(value))
        });
        match &self.body {
            Some(HttpBody::Text(text)) => out.key("body").string(text),
            Some(HttpBody::Binary(bytes)) => out.key("bodyBase64").string(&BASE64.encode(bytes)),
            None => {}
        }
    }
}

impl Serialize for HttpRequest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut writer = Writer::default();
        writer.object(|out| self.write(out));
        as_value(&writer.finish(), serializer)
    }
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Json(text) => as_value(text, serializer),
            Self::Binary(bytes) => serializer.serialize_bytes(bytes),
        }
    }
}

fn as_value<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let parsed = parse(text, DEPTH_CEILING).map_err(ser::Error::custom)?;
    if parsed.has_unusual_numbers && exceeds_64_bits(&parsed.value) {
        return Err(ser::Error::custom("serde would round an integer; use `Request::to_json`"));
    }
    parsed.value.serialize(serializer)
}

fn exceeds_64_bits(value: &Json) -> bool {
    match value {
        Json::Number(number) if number.is_plain_integer() => {
            number.text().parse::<i64>().is_err() && number.text().parse::<u64>().is_err()
        }
        Json::Array(items) => items.iter().any(exceeds_64_bits),
        Json::Object(members) => members.values().any(exceeds_64_bits),
        _ => false,
    }
}
