//! JSON Schemas for the protojson of requests and replies.

mod choices;
mod document;
mod node;

use std::collections::HashSet;

use self::document::{Document, View};
use super::Options;
use super::load::Api;
use super::methods::Method;
use super::types::{Kind, MessageId, Need, Types, list};
use crate::finding::{Code, Finding, Grade};
use crate::json::Json;

/// A protovalidate rule is not checked by `call`, so only the backend enforces it: a CEL
/// expression, a rule that needs the current time, or one on a field mask.
const RULE_NOT_ENFORCED: Code = Code::new("rule-not-enforced", Grade::Warning);

pub(super) struct Generator<'a> {
    api: &'a Api,
    checks_mask_paths: bool,
    /// The messages that ask for less in a partial update than they otherwise do.
    relaxable: HashSet<MessageId>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(api: &'a Api, options: &Options) -> Self {
        Self { api, checks_mask_paths: options.check_mask_paths, relaxable: relaxable(&api.types) }
    }

    /// The input schema, and a finding for each declaration in it with rules that are not enforced.
    pub(super) fn input(&self, tool: &str, method: &Method) -> (Json, Vec<Finding>) {
        let (schema, unenforced) =
            Document::write(self, method.input, View::Input, method.update.as_ref());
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
        (schema, findings.collect())
    }

    pub(super) fn output(&self, method: &Method) -> Json {
        Document::write(self, method.output, View::Output, None).0
    }
}

/// The messages that have an annotated requirement, or hold one such message.
fn relaxable(types: &Types) -> HashSet<MessageId> {
    let mut holders = vec![Vec::new(); types.messages.len()];
    let mut pending = Vec::new();
    for (message, id) in types.messages.iter().zip((0..).map(MessageId)) {
        for held in message.fields.iter().filter_map(|field| field.single_message()) {
            holders.get_mut(held.0).into_iter().for_each(|holders| holders.push(id));
        }
        if message.fields.iter().any(|field| field.need == Need::Annotated)
            || message.choices.iter().any(|choice| choice.is_required)
        {
            pending.push(id);
        }
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(holders.get(id.0).into_iter().flatten());
        }
    }
    found
}

/// A message or an enum as one schema sees it.
type Usage = (Kind, View);
