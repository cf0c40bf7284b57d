//! The requests and results of the tools in a protobuf catalog.

use std::sync::Arc;

use data_encoding::BASE64;
use serde::Deserialize;

use super::codec::encode::encode;
use super::codec::pbjson;
use super::codec::walk::{Visitor, walk, walk_arguments};
use super::load::{self, Api};
use super::mask::{self, Masks};
use super::methods::{Method, VALUE_KEY};
use super::repair::Repairer;
use super::types::{Kind, Types};
use super::{Encoding, reply};
use crate::call::backend::{Backend, Reply};
use crate::call::request::{Body, ProtobufRequest, Request};
use crate::call::result;
use crate::diagnostic::{Error, ErrorKind, Limits};
use crate::fit::repair::Repairs;
use crate::json::{Json, Map, Text, text};
use crate::validate::{Step, Violation};

pub(crate) const KIND: &str = "protobuf";

/// The `backend` member of a catalog. `tools` has each tool's name and method.
pub(super) fn binding<'a>(
    api: &Api,
    options: &super::Options,
    tools: impl Iterator<Item = (&'a Text, &'a Method)>,
) -> Json {
    let encoding = match options.encoding {
        Encoding::Protojson => text!("protojson"),
        Encoding::Binary => text!("binary"),
        Encoding::Pbjson => text!("pbjson"),
    };
    let methods = tools.map(|(name, method)| (name.clone(), Json::string(method.path())));
    Json::object([
        (text!("kind"), Json::String(text!(KIND))),
        (text!("encoding"), Json::String(encoding)),
        (text!("checkMaskPaths"), Json::Bool(options.check_mask_paths)),
        (text!("methods"), Json::object(methods)),
        (text!("descriptorSet"), Json::string(BASE64.encode(&api.descriptor_set))),
    ])
}

/// Reads what [`binding`] wrote. Descriptors are decoded here, once.
pub(crate) fn open(
    binding: &Json,
    _tools: &[Json],
    limits: &Limits,
) -> Result<Arc<dyn Backend>, Error> {
    let damaged = |member: &str| {
        Error::input(format!("the catalog's `backend.{member}` is damaged; generate it again"))
    };
    let descriptor_set = (binding.get("descriptorSet").and_then(Json::as_str))
        .and_then(|text| BASE64.decode(text.as_bytes()).ok())
        .ok_or_else(|| damaged("descriptorSet"))?;
    let encoding = Encoding::deserialize(binding.get("encoding").unwrap_or(&Json::Null).to_serde())
        .map_err(|error| Error::input(format!("the catalog's `backend.encoding`: {error}")))?;
    let Some(&Json::Bool(checks_mask_paths)) = binding.get("checkMaskPaths") else {
        return Err(damaged("checkMaskPaths"));
    };
    let Api { types, methods, .. } =
        load::open(descriptor_set, limits).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => error,
            _ => damaged("descriptorSet"),
        })?;
    let by_path: Map<Method> = methods.into_iter().map(|it| (it.path().into(), it)).collect();
    let methods = binding.get("methods").and_then(Json::as_object).and_then(|tools| {
        let method = |path: &Json| by_path.get(path.as_str()?).cloned();
        tools.iter().map(|(tool, path)| Some((tool.clone(), method(path)?))).collect()
    });
    let methods = methods.ok_or_else(|| damaged("methods"))?;
    Ok(Arc::new(Protobuf { types, methods, encoding, checks_mask_paths, limits: *limits }))
}

struct Protobuf {
    types: Types,
    methods: Map<Method>,
    encoding: Encoding,
    checks_mask_paths: bool,
    limits: Limits,
}

impl Backend for Protobuf {
    fn keeps_output_schemas(&self) -> bool {
        true
    }

    fn repair(
        &self,
        tool: &str,
        arguments: &mut Json,
        sent_as_doubles: bool,
        repairs: &mut Repairs,
    ) {
        if let Some(method) = self.methods.get(tool) {
            let mut repairer = Repairer { masks: self.masks(method), sent_as_doubles, repairs };
            walk_arguments(&self.types, method.input, arguments, &mut repairer);
        }
    }

    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>> {
        let Some(method) = self.methods.get(tool) else { return Ok(None) };
        let body = if method.input.is_object() {
            self.body(method, arguments)?
        } else {
            let message = arguments.get(VALUE_KEY).unwrap_or(&Json::Null);
            self.body(method, message).map_err(|mut faults| {
                faults.iter_mut().for_each(|it| it.path.insert(0, Step::Key(text!(VALUE_KEY))));
                faults
            })?
        };
        let (service, method) = (method.service.clone(), method.name.clone());
        Ok(Some(Request::Protobuf(ProtobufRequest { service, method, body })))
    }

    fn result(&self, tool: &str, reply: Reply<'_>) -> Option<Json> {
        let method = self.methods.get(tool)?;
        let result = reply::to_result(&self.types, method, self.encoding, reply, &self.limits);
        Some(result.unwrap_or_else(|cause| {
            result::error(&format!("The reply of {} could not be read: {cause}.", method.path()))
        }))
    }
}

impl Protobuf {
    fn masks<'a>(&'a self, method: &'a Method) -> Masks<'a> {
        let update = method.update.as_ref().filter(|update| update.is_certain);
        Masks { types: &self.types, update, checks_paths: self.checks_mask_paths }
    }

    fn body(&self, method: &Method, message: &Json) -> Result<Body, Vec<Violation>> {
        let masks = self.masks(method);
        let encoded = encode(masks, method.input, message, self.encoding)?;
        let mut message = message.clone();
        match self.encoding {
            Encoding::Binary => return Ok(Body::Binary(encoded.bytes)),
            Encoding::Pbjson => pbjson::pack(masks, method.input, &mut message),
            Encoding::Protojson if encoded.has_mask_to_respell => {
                walk(&self.types, method.input, &mut message, &mut ProtojsonMasks(masks));
            }
            Encoding::Protojson => {}
        }
        Ok(Body::Json(message.to_string()))
    }
}

/// Respells the masks that [`encode`] has accepted. Protojson changes the case of map keys too.
struct ProtojsonMasks<'a>(Masks<'a>);

impl Visitor for ProtojsonMasks<'_> {
    fn value(&mut self, kind: Kind, value: &mut Json, path: &[Step]) -> bool {
        if let (Kind::FieldMask, Some(text)) = (kind, value.as_str())
            && let Ok(paths) = self.0.at(path).to_paths(text)
            && let Ok(text) = mask::join_as_protojson(&paths)
        {
            *value = Json::string(text);
        }
        true
    }
}
