//! JSON Schemas for the protojson of requests and replies.

mod choices;
mod document;
mod node;
mod view;

use std::collections::HashSet;

use self::document::Document;
use self::view::{View, relaxable};
use super::load::Api;
use super::methods::Method;
use super::types::{Kind, MessageId, list};
use super::{Encoding, Options};
use crate::diagnostic::{Code, Finding, Grade};
use crate::json::{Json, text};

/// A protovalidate rule is left to the backend. It is a CEL expression, a rule that needs the
/// current time, one on a field mask, or a pattern too large to compile.
const RULE_NOT_ENFORCED: Code = Code::new("rule-not-enforced", Grade::Warning);

/// Its methods answer `None` for a schema that would be larger than a catalog may be.
pub(super) struct Generator<'a> {
    api: &'a Api,
    checks_mask_paths: bool,
    encoding: Encoding,
    most_bytes: usize,
    relaxable: HashSet<MessageId>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(api: &'a Api, options: &Options) -> Self {
        Self {
            api,
            checks_mask_paths: options.check_mask_paths,
            encoding: options.encoding,
            most_bytes: options.limits.input_bytes,
            relaxable: relaxable(&api.types),
        }
    }

    /// The input schema, and a finding for each declaration in it with rules that are not enforced.
    pub(super) fn input(&self, tool: &str, method: &Method) -> Option<(Json, Vec<Finding>)> {
        let (mut schema, unenforced) =
            Document::write(self, method.input, View::INPUT, method.update.as_ref())?;
        for path in &method.bound {
            self.require(&mut schema, method.input, path, method);
        }
        let findings = unenforced.into_iter().map(|it| {
            let has_cel = it.rules.iter().any(|rule| rule.starts_with("cel"));
            let sort = if has_cel { "CEL" } else { "protovalidate" };
            let message = format!(
                "`{}` has {sort} rules that are not enforced before the backend: {}",
                it.subject,
                list(it.rules)
            );
            let finding = RULE_NOT_ENFORCED.at(it.pointer, message).about(tool);
            Finding { location: self.api.notes.location(it.origin), ..finding }
        });
        Some((schema, findings.collect()))
    }

    /// Requires each field on a `path` of proto names, down to the first message that is a definition.
    fn require(&self, schema: &mut Json, kind: Kind, path: &str, method: &Method) -> Option<()> {
        let Kind::Message(id) = kind else { return None };
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let (field, schema) = (self.api.types[id].field(first)?, schema.as_object_mut()?);
        let is_shown = match schema.get("properties") {
            Some(properties) => properties.get(&field.name).is_some(),
            None => {
                !field.is_output_only || method.update.as_ref().is_some_and(|it| it.resource == id)
            }
        };
        let (name, required) = (Json::String(field.name.clone()), schema.get("required"));
        let required = required.and_then(Json::as_array).unwrap_or_default();
        if is_shown && !required.contains(&name) {
            let required = Json::array(required.iter().cloned().chain([name]));
            schema.insert(text!("required"), required);
        }
        let inner = schema.get_mut("properties")?.as_object_mut()?.get_mut(&field.name)?;
        self.require(inner, Kind::Message(field.single_message()?), rest, method)
    }

    pub(super) fn output(&self, method: &Method) -> Option<Json> {
        Some(Document::write(self, method.output, View::OUTPUT, None)?.0)
    }
}

/// A message or an enum as one schema sees it.
type Usage = (Kind, View);
