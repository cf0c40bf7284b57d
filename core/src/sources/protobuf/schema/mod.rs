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
use crate::json::Json;

/// A protovalidate rule is not checked by `call`, so only the backend enforces it: a CEL
/// expression, a rule that needs the current time, or one on a field mask.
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
        let (schema, unenforced) =
            Document::write(self, method.input, View::INPUT, method.update.as_ref())?;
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

    pub(super) fn output(&self, method: &Method) -> Option<Json> {
        Some(Document::write(self, method.output, View::OUTPUT, None)?.0)
    }
}

/// A message or an enum as one schema sees it.
type Usage = (Kind, View);
