//! A call's way back: restore, validate, repair if need be, then headers and the backend's request.

use std::borrow::Cow;

use super::Toolset;
use super::tool::Tool;
use crate::call::Request;
use crate::diagnostic::{Error, ErrorKind, Finding};
use crate::fit::Restored;
use crate::json::{Json, Parsed, parse, push_token};
use crate::validate::{Step, Violation};
use crate::{
    call::{CallOptions, Refusal},
    validate::Judge,
};

/// An accepted call, in the source's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The tool's name in the source. It is borrowed if it was advertised under that name.
    pub name: Cow<'a, str>,
    /// JSON text that the source schema accepts. It is borrowed if the model's text needed no change.
    pub arguments: Cow<'a, str>,
    /// The `Mcp-Param-*` headers, safe to send as they are.
    pub headers: Vec<(String, String)>,
    /// Each slip that was mended.
    pub repairs: Vec<Finding>,
    /// What to send, for a tool made from GraphQL or protobuf.
    pub request: Option<Request>,
}

/// A call as the model would write it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expressed {
    /// The advertised name.
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

impl Toolset {
    /// Turns the model's call of the advertised tool `name` into what the source expects.
    /// `arguments` is JSON text.
    pub fn call<'a>(&self, name: &'a str, arguments: &'a str) -> Result<Call<'a>, Refusal> {
        self.call_with(name, arguments, &CallOptions::default())
    }

    /// The inverse of [`Self::call`], for the source tool `name`. It does not validate.
    pub fn express(&self, name: &str, arguments: &str) -> Result<Expressed, Error> {
        let (advertised, tool) = self.by_source_name(name)?;
        let (value, judge) = (self.read_arguments(arguments)?.value, self.judge(tool));
        if value.as_object().is_none() {
            return Err(Error::input("the arguments must be an object"));
        }
        let wire =
            tool.fitted.plan.express(&tool.tree, &value, &|id, value| judge.accepts(id, value));
        Ok(Expressed { name: advertised.to_string(), arguments: wire.to_string() })
    }

    fn judge<'a>(&'a self, tool: &'a Tool) -> Judge<'a> {
        tool.gate.judge(&tool.tree, &tool.fitted.plan, &self.settings.compiler)
    }

    pub(super) fn read_arguments(&self, text: &str) -> Result<Parsed, Error> {
        let limits = &self.settings.options.limits;
        if text.len() > limits.argument_bytes {
            return Err(Error::over_limit(
                format!("the arguments have more than {} bytes", limits.argument_bytes),
                "argumentBytes",
            ));
        }
        parse(text, limits.depth)
    }

    /// As [`Self::call`], with options for this call.
    pub fn call_with<'a>(
        &self,
        name: &'a str,
        text: &'a str,
        call: &CallOptions,
    ) -> Result<Call<'a>, Refusal> {
        let Some(tool) = self.tools.get(name) else {
            let names: Vec<Json> = self.tools.keys().cloned().map(Json::String).collect();
            return Err(Refusal::plain(
                "tool",
                format!("names an unknown tool; the tools are {}", crate::call::listed(&names)),
            ));
        };
        // Vendors stream no text at all for a call without arguments.
        let text = if text.trim().is_empty() { "{}" } else { text };
        let sent = self.read_arguments(text).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => Refusal::plain("limit", error.for_model("send less")),
            _ => Refusal::plain("json", error.to_string()),
        })?;
        // The backend's parser might keep another of two equal keys than the one that was validated.
        let is_clean = sent.ambiguity.is_none() && !text.starts_with('\u{feff}');
        let name = match tool.source_name == name {
            true => Cow::Borrowed(name),
            false => Cow::Owned(tool.source_name.to_string()),
        };
        // Most calls are valid, and need nothing restored, added or reported.
        if is_clean
            && !sent.has_unsafe_numbers
            && self.only_validates(tool)
            && self.judge(tool).is_valid(&sent.value)
        {
            let arguments = Cow::Borrowed(text);
            return Ok(Call { name, arguments, headers: vec![], repairs: vec![], request: None });
        }
        self.work_on(tool, name, &sent, is_clean.then_some(text), call)
    }

    fn only_validates(&self, tool: &Tool) -> bool {
        tool.fitted.plan.changes_nothing()
            && tool.headers.is_empty()
            && self.backend.is_none()
            && !self.settings.options.apply_defaults
    }

    /// `text` is what was `sent`, if it may go on as it is.
    #[inline(never)]
    fn work_on<'a>(
        &self,
        tool: &Tool,
        name: Cow<'a, str>,
        sent: &Parsed,
        text: Option<&'a str>,
        call: &CallOptions,
    ) -> Result<Call<'a>, Refusal> {
        let options = &self.settings.options;
        let validates = call.validate.unwrap_or(options.validate);
        let (may_repair, is_rounded) =
            (call.repair.unwrap_or(options.repair), call.sent_as_doubles);
        let mut restored =
            tool.fitted.plan.restore(&tool.tree, &sent.value, may_repair, options.limits.depth);
        if !restored.faults.is_empty() {
            return Err(Refusal::ranked(&tool.tree, restored.faults));
        }
        let judge = self.judge(tool);
        let mut outcome = self.admit(tool, &judge, &mut restored.value, validates);
        if outcome.is_err()
            && may_repair
            && validates
            && self.repair(tool, &judge, &mut restored, is_rounded)
        {
            outcome = self.admit(tool, &judge, &mut restored.value, validates);
        }
        if outcome.is_ok() && validates {
            let faults = restored.wrong_guesses(|id, value| judge.accepts(id, value));
            outcome = if faults.is_empty() { outcome } else { Err(Some(faults)) };
        }
        let Restored { value, mut repairs, has_unsafe_numbers, .. } = restored;
        let request = outcome.map_err(|faults| {
            let mut faults = faults.unwrap_or_else(|| judge.explain(&value));
            faults
                .iter_mut()
                .for_each(|fault| tool.fitted.plan.translate(&tool.tree, &sent.value, fault));
            Refusal::ranked(&tool.tree, faults)
        })?;
        if sent.has_unsafe_numbers || has_unsafe_numbers {
            repairs.extend(judge.unsafe_integers(&value, is_rounded.then_some(&sent.value)));
        }
        Ok(Call {
            name,
            arguments: match text.filter(|_| value.is_copy_of(&sent.value)) {
                Some(text) => Cow::Borrowed(text),
                None => Cow::Owned(value.to_string()),
            },
            headers: tool.headers.iter().filter_map(|header| header.mirror(&value)).collect(),
            repairs: repairs
                .iter()
                .map(|repair| {
                    repair.code.at(pointer(&repair.path), repair.message).about(&tool.source_name)
                })
                .collect(),
            request,
        })
    }

    /// The request for valid arguments. Otherwise the backend's faults, or none if the schema refused.
    fn admit(
        &self,
        tool: &Tool,
        judge: &Judge<'_>,
        arguments: &mut Json,
        validates: bool,
    ) -> Result<Option<Request>, Option<Vec<Violation>>> {
        if arguments.as_object().is_none() || (validates && !judge.is_valid(arguments)) {
            return Err(None);
        }
        if let Some(filled) =
            self.settings.options.apply_defaults.then(|| judge.with_defaults(arguments)).flatten()
        {
            *arguments = filled;
        }
        self.backend
            .as_ref()
            .map_or(Ok(None), |backend| backend.request(&tool.source_name, arguments).map_err(Some))
    }

    /// Whether anything was mended.
    fn repair(
        &self,
        tool: &Tool,
        judge: &Judge<'_>,
        restored: &mut Restored,
        is_rounded: bool,
    ) -> bool {
        let before = restored.repairs.len();
        if let Some(backend) = &self.backend {
            restored.repairs.extend(backend.repair(
                &tool.source_name,
                &mut restored.value,
                is_rounded,
            ));
        }
        if let Some(mut mended) =
            judge.repair(&restored.value, self.settings.options.limits.depth, is_rounded)
        {
            restored.value = mended.value;
            restored.repairs.append(&mut mended.repairs);
            restored.has_unsafe_numbers |= mended.has_unsafe_numbers;
        }
        restored.repairs.len() > before
    }
}

fn pointer(path: &[Step]) -> String {
    path.iter().fold(String::new(), |mut pointer, step| {
        match step {
            Step::Index(index) => push_token(&mut pointer, &index.to_string()),
            Step::Key(key) => push_token(&mut pointer, key),
        }
        pointer
    })
}
