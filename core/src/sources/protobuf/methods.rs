//! What a method's descriptor and its `google.api.http` option say about it.

use super::types::{Field, Kind, MessageId, Origin, Shape, Types};
use crate::json::{Json, Set, Text};

/// The one member of arguments or a result whose message protojson writes as no object.
pub(super) const VALUE_KEY: &str = "value";

#[derive(Clone)]
pub(super) struct Method {
    /// The service's full name.
    pub(super) service: String,
    pub(super) name: String,
    pub(super) origin: Origin,
    pub(super) input: Kind,
    pub(super) output: Kind,
    pub(super) is_streaming: bool,
    pub(super) effect: Effect,
    /// The verb and the path template of its `google.api.http` option.
    pub(super) route: Option<(&'static str, String)>,
    /// The fields that each of its HTTP paths binds, as in `book.name`.
    pub(super) bound: Vec<String>,
    pub(super) update: Option<Update>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Unknown,
    ReadOnly,
    Idempotent,
    Deletes,
}

/// A request that changes part of a resource, as in AIP-134.
#[derive(Clone)]
pub(super) struct Update {
    /// The JSON name of the request's `update_mask`.
    pub(super) mask: Text,
    /// The JSON name of the field that holds the resource.
    pub(super) field: Text,
    pub(super) resource: MessageId,
    /// Whether the mask is known to be relative to the resource, so that its paths can be checked.
    pub(super) is_certain: bool,
    /// The proto names of the resource's fields that say which one is meant. Many APIs mark them
    /// as output only, although an update cannot do without them.
    pub(super) identifiers: Vec<String>,
}

impl Method {
    /// As in a gRPC request, without the leading slash.
    pub(super) fn path(&self) -> String {
        format!("{}/{}", self.service, self.name)
    }

    pub(super) fn short_service(&self) -> &str {
        self.service.rsplit('.').next().unwrap_or_default()
    }
}

/// The verb and the path template of an `HttpRule`.
pub(super) fn route(http: &Json) -> Option<(&'static str, &str)> {
    let verbs = ["get", "put", "post", "delete", "patch"];
    verbs.into_iter().find_map(|verb| Some((verb, http.get(verb)?.as_str()?)))
}

impl Effect {
    pub(super) fn of_http(http: &Json) -> Self {
        match route(http) {
            Some(("get", _)) => Self::ReadOnly,
            Some(("put", _)) => Self::Idempotent,
            Some(("delete", _)) => Self::Deletes,
            _ => Self::Unknown,
        }
    }
}

impl Update {
    pub(super) fn find(types: &Types, input: Kind, output: Kind, http: &Json) -> Option<Self> {
        let Kind::Message(request) = input else { return None };
        let request = &types[request];
        let mask = request.field("update_mask").or(request.field("updateMask"));
        let mask =
            mask.filter(|mask| (mask.kind, mask.shape) == (Kind::FieldMask, Shape::Single))?;
        let candidates = || request.fields.iter().filter(|field| field.single_message().is_some());
        let body = http.get("body").and_then(Json::as_str);
        let certain = candidates()
            .find(|field| Some(field.proto_name.as_str()) == body)
            .or_else(|| only(candidates().filter(|field| field.kind == output)));
        let field = certain.or_else(|| only(candidates()))?;
        let identifiers = match route(http) {
            Some((_, template)) => bound_in(template, &field.proto_name),
            None => vec!["name".to_owned()],
        };
        Some(Self {
            mask: mask.name.clone(),
            field: field.name.clone(),
            resource: field.single_message()?,
            is_certain: certain.is_some(),
            identifiers,
        })
    }
}

fn only<'a>(mut fields: impl Iterator<Item = &'a Field>) -> Option<&'a Field> {
    fields.next().filter(|_| fields.next().is_none())
}

/// The fields that a template such as `/v1/{book.name=books/*}` binds.
fn variables(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).filter_map(|variable| variable.split(['=', '}']).next())
}

/// Those of them that are fields of `field`.
fn bound_in(template: &str, field: &str) -> Vec<String> {
    let inner = variables(template).filter_map(|it| it.strip_prefix(field)?.strip_prefix('.'));
    inner.filter_map(|rest| rest.split('.').next()).map(str::to_owned).collect()
}

/// The fields without which no route of an `HttpRule` can be taken.
pub(super) fn bound_in_every(http: &Json) -> Vec<String> {
    fn bound(rule: &Json) -> Set<&str> {
        route(rule).into_iter().flat_map(|(_, template)| variables(template)).collect()
    }
    let mut common = bound(http);
    for other in http.get("additionalBindings").and_then(Json::as_array).unwrap_or_default() {
        common = bound(other).into_iter().filter(|it| common.contains(it)).collect();
    }
    common.into_iter().map(str::to_owned).collect()
}
