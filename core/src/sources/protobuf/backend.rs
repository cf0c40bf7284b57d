//! The requests and results of the tools in a protobuf catalog.

use std::sync::Arc;

use data_encoding::BASE64;
use serde::Deserialize;

use super::codec::decode::decode;
use super::codec::encode::{Scrutiny, encode};
use super::codec::pbjson;
use super::load::{self, Api};
use super::methods::{Method, Update, VALUE_KEY};
use super::types::{Kind, Types};
use super::{Encoding, mask, repair};
use crate::call::backend::{Backend, Reply};
use crate::call::request::{Body, ProtobufRequest, Request};
use crate::call::result;
use crate::diagnostic::{Error, ErrorKind, Limits};
use crate::fit::repair::Repair;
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
pub(crate) fn open(binding: &Json, limits: &Limits) -> Result<Arc<dyn Backend>, Error> {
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
    let Api { types, methods, .. } = load::read(descriptor_set, Default::default(), limits)
        .map_err(|error| match error.kind() {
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
    fn repair(&self, tool: &str, arguments: &mut Json, is_rounded: bool) -> Vec<Repair> {
        let Some(&Method { input, .. }) = self.methods.get(tool) else { return Vec::new() };
        if input.is_object() {
            return repair::respell(&self.types, input, arguments, is_rounded);
        }
        let value = arguments.as_object_mut().and_then(|it| it.get_mut(VALUE_KEY));
        let made =
            value.into_iter().flat_map(|it| repair::respell(&self.types, input, it, is_rounded));
        made.map(|repair| Repair { path: under_value(repair.path), ..repair }).collect()
    }

    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>> {
        let Some(method) = self.methods.get(tool) else { return Ok(None) };
        let body = if method.input.is_object() {
            self.body(method, arguments)?
        } else {
            let wrap = |fault: Violation| Violation { path: under_value(fault.path), ..fault };
            self.body(method, arguments.get(VALUE_KEY).unwrap_or(&Json::Null))
                .map_err(|faults| faults.into_iter().map(wrap).collect::<Vec<_>>())?
        };
        let (service, method) = (method.service.clone(), method.name.clone());
        Ok(Some(Request::Protobuf(ProtobufRequest { service, method, body })))
    }

    fn result(&self, tool: &str, reply: Reply<'_>) -> Option<Json> {
        let method = self.methods.get(tool)?;
        Some(match self.read(method.output, reply) {
            Ok(message) if method.output.is_object() => result::structured(message, false),
            Ok(value) => result::structured(Json::object([(text!(VALUE_KEY), value)]), false),
            Err(cause) => result::error(&format!(
                "The reply of {} could not be read: {cause}.",
                method.path()
            )),
        })
    }
}

impl Protobuf {
    fn body(&self, method: &Method, message: &Json) -> Result<Body, Vec<Violation>> {
        let encoded = encode(&self.types, method.input, message, Scrutiny::Request)?;
        if let Some(fault) = self.mask_fault(method, message) {
            return Err(vec![fault]);
        }
        let mut message = message.clone();
        match self.encoding {
            Encoding::Binary => return Ok(Body::Binary(encoded.bytes)),
            Encoding::Pbjson => pbjson::from_protojson(&self.types, method.input, &mut message),
            Encoding::Protojson if encoded.has_padded_mask => {
                repair::respell(&self.types, method.input, &mut message, true);
            }
            Encoding::Protojson => {}
        }
        Ok(Body::Json(message.to_string()))
    }

    fn mask_fault(&self, method: &Method, message: &Json) -> Option<Violation> {
        let Update { mask, resource, .. } =
            method.update.as_ref().filter(|update| self.checks_mask_paths && update.is_certain)?;
        let phrase = mask::fault(&self.types, *resource, message.get(mask)?.as_str()?)?;
        Some(Violation::backend(&[Step::Key(mask.clone())], "fieldMask", phrase))
    }

    /// The reply as protojson, or why it is not a message of its type.
    fn read(&self, kind: Kind, reply: Reply<'_>) -> Result<Json, String> {
        let Self { types, limits, .. } = self;
        if self.encoding == Encoding::Binary {
            let Reply::Binary(bytes) = reply else {
                return Err("it is JSON, but the catalog's encoding is `binary`".into());
            };
            limits.admit(bytes.len()).map_err(|error| error.for_model("ask for less"))?;
            return decode(types, kind, bytes, limits.depth).map_err(|fault| describe(&fault));
        }
        let mut message =
            if kind.is_object() { reply.to_object(limits)? } else { reply.to_value(limits)? };
        if self.encoding == Encoding::Pbjson {
            pbjson::to_protojson(types, kind, &mut message, limits.depth)
                .map_err(|fault| describe(&fault))?;
        }
        repair::respell(types, kind, &mut message, false);
        match encode(types, kind, &message, Scrutiny::Reply) {
            Ok(_) => Ok(message),
            Err(faults) => Err(faults.iter().map(describe).collect::<Vec<_>>().join("; ")),
        }
    }
}

fn under_value(mut path: Vec<Step>) -> Vec<Step> {
    path.insert(0, Step::Key(text!(VALUE_KEY)));
    path
}

fn describe(Violation { path, kind }: &Violation) -> String {
    let phrase = crate::call::phrase::requirement(kind);
    const SHOWN_STEPS: usize = 12;
    let step = |step: &Step| match step {
        Step::Index(index) => format!("[{index}]"),
        Step::Key(key) => format!(".{key}"),
    };
    let place = format!("${}", path.iter().take(SHOWN_STEPS).map(step).collect::<String>());
    match path.len() {
        0 => format!("it {phrase}"),
        1..=SHOWN_STEPS => format!("{place} {phrase}"),
        _ => format!("{place}… {phrase}"),
    }
}
