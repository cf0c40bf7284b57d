//! The core's answers as WIT values.

use toolshape::protobuf::Body;

use crate::api::types::{
    AcceptedCall, BackendRequest, CallError, CallOutcome, Error, ErrorKind, Finding, Grade,
    GraphqlRequest, Location, Payload, ProtobufRequest, Refusal,
};

pub(crate) fn findings(findings: &[toolshape::Finding]) -> Vec<Finding> {
    findings.iter().map(finding).collect()
}

pub(crate) fn call(call: Result<toolshape::Call<'_>, toolshape::Refusal>) -> CallOutcome {
    match call {
        Ok(call) => CallOutcome::Accepted(AcceptedCall {
            name: call.name.into_owned(),
            arguments: call.arguments.into_owned(),
            headers: call.headers,
            repairs: findings(&call.repairs),
            request: call.request.map(request),
        }),
        Err(it) => CallOutcome::Refused(Refusal { errors: errors(it.errors), result: it.result }),
    }
}

pub(crate) fn errors(errors: Vec<toolshape::CallError>) -> Vec<CallError> {
    let error =
        |toolshape::CallError { path, keyword, message, .. }| CallError { path, keyword, message };
    errors.into_iter().map(error).collect()
}

impl From<toolshape::Error> for Error {
    fn from(error: toolshape::Error) -> Self {
        let kind = match error.kind() {
            toolshape::ErrorKind::InvalidJson => ErrorKind::InvalidJson,
            toolshape::ErrorKind::InvalidInput => ErrorKind::InvalidInput,
            toolshape::ErrorKind::InvalidOption => ErrorKind::InvalidOption,
            toolshape::ErrorKind::UnknownTool => ErrorKind::UnknownTool,
            toolshape::ErrorKind::LimitExceeded => ErrorKind::LimitExceeded,
        };
        Self { kind, message: error.to_string(), location: error.location().map(location) }
    }
}

fn finding(finding: &toolshape::Finding) -> Finding {
    Finding {
        tool: finding.tool.clone(),
        code: finding.code.clone(),
        pointer: finding.pointer.clone(),
        message: finding.message.clone(),
        grade: match finding.grade {
            toolshape::Grade::Exact => Grade::Exact,
            toolshape::Grade::Reversible => Grade::Reversible,
            toolshape::Grade::Enforced => Grade::Enforced,
            toolshape::Grade::Warning => Grade::Warning,
            toolshape::Grade::Error => Grade::Error,
        },
        location: finding.location.as_ref().map(location),
    }
}

fn location(location: &toolshape::Location) -> Location {
    // A `usize` has 32 bits here.
    let (line, column) = (location.line as u32, location.column as u32);
    Location { file: location.file.clone(), line, column }
}

fn request(request: toolshape::Request) -> BackendRequest {
    match request {
        toolshape::Request::Graphql(it) => BackendRequest::Graphql(GraphqlRequest {
            query: it.query,
            operation_name: it.operation_name,
            variables: it.variables,
        }),
        toolshape::Request::Protobuf(it) => BackendRequest::Protobuf(ProtobufRequest {
            service: it.service,
            method: it.method,
            body: match it.body {
                Body::Json(text) => Payload::Json(text),
                Body::Binary(bytes) => Payload::Binary(bytes),
            },
        }),
        other => BackendRequest::Other(other.to_json()),
    }
}
