//! Takes the arguments out of what a model or a host has put around and beside them.

use super::keys;
use crate::diagnostic::{Code, ErrorKind, Grade};
use crate::fit::Plan;
use crate::fit::repair::{
    MayRepair, PARSED_TEXT, PARSED_TEXT_MESSAGE, PLACEHOLDER, Repairs, SLOPPY_TEXT,
    SLOPPY_TEXT_MESSAGE, is_placeholder,
};
use crate::json::{Ambiguity, Json, Map, Text, parse_sloppy};
use crate::schema::{Id, Keyword, Node};
use crate::validate::{Declared, Kind, Step, Validation, Violation};

/// A repair: the arguments were sent inside an envelope, such as `{"name": …, "arguments": {…}}`, or
/// without the one object that the tool wants around them.
const ENVELOPE: Code = Code::new("repair-envelope", Grade::Warning);
const OPENED: &str = "the arguments were taken out of an envelope";

/// A repair: a key that a known host adds to calls, and that the tool does not declare, was left out.
const HOST_KEY: Code = Code::new("repair-host-key", Grade::Warning);

/// How many envelopes may lie inside each other.
const LAYERS: usize = 3;

/// Only words that mean nothing themselves: `{"exclude": {"id": 1}}` is not `{"id": 1}`.
#[inline]
fn is_envelope_key(key: &str) -> bool {
    matches!(key, "arguments" | "args" | "kwargs" | "parameters" | "params" | "properties")
        || matches!(key, "input" | "inputs" | "tool_input" | "action_input" | "function")
        || matches!(key, "Arguments" | "toolInput" | "tool_args" | "toolArgs" | "tool_arguments")
        || matches!(key, "request" | "payload" | "data" | "body" | "result" | "raw" | "")
}

/// The first five are added by Gemini CLI, Cline, Cursor, CrewAI and SiYuan. `_meta` belongs beside
/// the arguments.
#[inline]
fn is_host_key(key: &str) -> bool {
    matches!(key, "wait_for_previous" | "task_progress" | "random_string" | "security_context")
        || matches!(key, "_sessionID" | "tool_call_description" | "_meta")
        || is_n8n_key(key)
}

#[inline]
fn is_n8n_key(key: &str) -> bool {
    matches!(key, "toolCallId" | "chatInput")
}

/// n8n adds these too, but they are common words, so they count only beside one of its own.
fn is_n8n_companion(key: &str) -> bool {
    matches!(key, "sessionId" | "action" | "tool")
}

/// Whether an undeclared key might be an envelope's or a host's. `names` are those of the tool.
#[inline]
pub(super) fn has_suspect_key<'a>(
    sent: &Map<Json>,
    names: [&str; 2],
    advertised: impl Fn() -> &'a Node,
) -> bool {
    let is_suspect = |key: &str| is_envelope_key(key) || is_host_key(key) || names.contains(&key);
    sent.keys().any(|key| is_suspect(key) && advertised().property(key).is_none())
}

fn starts_as_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// What is known of a call before its arguments are restored.
pub(super) struct Opener<'v, 'a> {
    pub(super) validation: &'v Validation<'a>,
    /// The root of the advertised schema.
    pub(super) advertised: &'a Node,
    pub(super) plan: &'a Plan,
    /// The tool's advertised name, and that in the source.
    pub(super) names: [&'v str; 2],
    pub(super) depth: usize,
}

impl Opener<'_, '_> {
    /// Whether [`Self::open`] has anything to look at. It is quick, since every call asks.
    #[inline]
    pub(super) fn may_apply(&self, sent: &Json) -> bool {
        let Some(members) = sent.as_object() else { return true };
        has_suspect_key(members, self.names, || self.advertised)
            || self.sole_property().is_some_and(|(name, _)| !members.contains_key(name))
    }

    /// The arguments, if anything had to be done to get them.
    #[cold]
    pub(super) fn open(
        &self,
        sent: &Json,
        repairs: &mut Repairs,
    ) -> Result<Option<Json>, Violation> {
        let mut made = Repairs::default();
        let members = match sent {
            Json::Object(members) => Some((**members).clone()),
            _ if is_placeholder(sent) || sent.as_array() == Some(&[]) => {
                made.push(&[], PLACEHOLDER, "a placeholder was read as no arguments");
                Some(Map::default())
            }
            Json::Array(items) => {
                made.push(&[], ENVELOPE, OPENED);
                items.first().filter(|_| items.len() == 1).and_then(Json::as_object).cloned()
            }
            _ => {
                made.push(&[], PARSED_TEXT, PARSED_TEXT_MESSAGE);
                self.as_members(sent, &mut made).ok().flatten()
            }
        };
        let Some(members) = members else { return Ok(None) };
        let mut arguments = Json::from(self.layer(members, LAYERS, false, &mut made)?);
        if let Some(name) = self.missing_envelope(&arguments) {
            made.push(&[], ENVELOPE, "the arguments were put in the tool's only property");
            arguments = Json::object([(name.clone(), arguments)]);
        }
        let is_changed = made.count() > 0;
        repairs.append(made);
        Ok(is_changed.then_some(arguments))
    }

    #[inline]
    fn sole_property(&self) -> Option<(&Text, &Id)> {
        self.advertised.named(Keyword::Properties).filter(|it| it.len() == 1)?.at(0)
    }

    /// The tool's only property, if it is required and declares every key that was sent in its place.
    fn missing_envelope(&self, arguments: &Json) -> Option<&Text> {
        let (validation, (name, &id)) = (self.validation, self.sole_property()?);
        let outer = validation.declared(&[Id::ROOT], false, arguments);
        let inner = validation.declared(&[id], false, arguments);
        let belongs_inside =
            |key| self.is_foreign(&outer, key) && (inner.has(key) || self.is_misspelt(&inner, key));
        let members = arguments.as_object().filter(|it| !it.is_empty())?;
        let is_required = outer.possible.required.contains(name) && !outer.has_alternatives;
        (is_required && members.keys().all(belongs_inside)).then_some(name)
    }

    fn may_enclose(&self, key: &str) -> bool {
        is_envelope_key(key) || self.names.contains(&key)
    }

    /// `is_named` says whether an envelope further out has named the tool.
    fn layer(
        &self,
        mut members: Map<Json>,
        layers: usize,
        is_named: bool,
        repairs: &mut Repairs,
    ) -> Result<Map<Json>, Violation> {
        let declared = self.validation.declared(&[Id::ROOT], false, &members.clone().into());
        if !declared.is_free_form && !self.asks_for_extras(&declared) {
            self.drop_host_keys(&declared, &mut members, repairs);
        }
        if self.takes_any_key(&declared) {
            return Ok(members);
        }
        // Even a declared `name` is the call's, in the envelopes of MCP and of the vendors.
        let is_call =
            ["arguments", "parameters", "input"].iter().any(|it| members.contains_key(it));
        let mut contents =
            members.iter().filter(|(key, it)| !self.is_label(&declared, key, it, is_call));
        let (Some((key, content)), None, 1..) = (contents.next(), contents.next(), layers) else {
            return self.gather(&declared, members, repairs);
        };
        if !self.may_enclose(key) || !self.is_foreign(&declared, key) {
            return Ok(members);
        }
        let is_named = is_named || self.names_the_tool(&declared, &members, is_call);
        if !is_named && self.asks_for_extras(&declared) && self.is_extra_argument(&members, key) {
            return Ok(members);
        }
        let mut made = Repairs::default();
        made.push(&[], ENVELOPE, OPENED);
        let inner = match self.as_members(content, &mut made) {
            _ if is_placeholder(content) => Map::default(),
            Ok(Some(inner)) => self.layer(inner, layers - 1, is_named, &mut made)?,
            Ok(None) => return Ok(members),
            Err(kind) => return Err(Violation::new(&[], kind)),
        };
        // Without a key of the tool's inside, it may be an extra argument that is meant as it is.
        let is_own = |key| self.is_own(&declared, key);
        if inner.keys().any(is_own) || (inner.is_empty() && !self.asks_for_extras(&declared)) {
            repairs.append(made);
            return Ok(inner);
        }
        Ok(members)
    }

    /// Whether an envelope has the tool's name: as its key, beside it, or in OpenAI's `function`.
    fn names_the_tool(&self, declared: &Declared<'_>, members: &Map<Json>, is_call: bool) -> bool {
        members.iter().any(|(key, value)| match key.as_str() {
            name if self.names.contains(&name) => true,
            "function" => {
                let name = value.get("arguments").and(value.get("name")).and_then(Json::as_str);
                name.is_some_and(|it| self.is_this_tool(it))
            }
            "type" | "id" | "args" => false,
            _ => self.is_label(declared, key, value, is_call),
        })
    }

    /// Whether the call is valid as it was sent, and the model was told to write an extra `key` just
    /// there. Some targets have it write extra keys inside an added property.
    fn is_extra_argument(&self, members: &Map<Json>, key: &Text) -> bool {
        let (validation, sent) = (self.validation, members.clone().into());
        let as_sent = MayRepair { values: false, keys: false };
        let call = self.plan.restore(validation, &sent, as_sent, self.depth, Repairs::default());
        let accepts = |id, value: &_| validation.accepts(id, value);
        call.violations.is_empty()
            && !matches!(validation.is_valid(&call.value, self.depth), Ok(false))
            && self.plan.express(validation.tree, &call.value, &accepts).get(key).is_some()
    }

    /// Puts the tool's keys that stand in an envelope beside those that do not. An open object would
    /// take the envelope, and the server would act without them.
    fn gather(
        &self,
        declared: &Declared<'_>,
        mut members: Map<Json>,
        repairs: &mut Repairs,
    ) -> Result<Map<Json>, Violation> {
        let is_own = |key: &Text| self.is_own(declared, key);
        let found = ["arguments", "kwargs"].iter().find_map(|it| members.get_key_value(it));
        let Some((key, content)) = found.filter(|(key, _)| {
            self.is_foreign(declared, key)
                && !self.asks_for_extras(declared)
                && members.keys().any(is_own)
        }) else {
            return Ok(members);
        };
        let (key, mut made) = (key.clone(), Repairs::default());
        made.push(&[], ENVELOPE, OPENED);
        let inner =
            self.as_members(content, &mut made).map_err(|kind| Violation::new(&[], kind))?;
        let Some(inner) = inner.filter(|it| it.keys().any(is_own)) else { return Ok(members) };
        members.remove(&key);
        for (name, value) in &inner {
            if members.insert(name.clone(), value.clone()).is_some_and(|outer| outer != *value) {
                return Err(Violation::new(&[], Kind::Ambiguous(Ambiguity::RepeatedKey)));
            }
        }
        repairs.append(made);
        Ok(members)
    }

    /// The object that `value` is, or holds as JSON text. An error is text that starts as one.
    fn as_members(&self, value: &Json, repairs: &mut Repairs) -> Result<Option<Map<Json>>, Kind> {
        let Some(text) = value.as_str() else { return Ok(value.as_object().cloned()) };
        match parse_sloppy(text, self.depth, true) {
            // It was encoded once more. What starts with a brace is no string, so this ends there.
            Ok(parsed)
                if parsed.ambiguity.is_none()
                    && parsed.value.as_str().is_some_and(starts_as_object) =>
            {
                self.as_members(&parsed.value, repairs)
            }
            Ok(parsed) => {
                if parsed.was_sloppy {
                    repairs.push(&[], SLOPPY_TEXT, SLOPPY_TEXT_MESSAGE);
                }
                let members = parsed.value.as_object().cloned();
                parsed.ambiguity.map_or(Ok(members), |(it, _)| Err(Kind::Ambiguous(it)))
            }
            Err(error) if error.kind() == ErrorKind::LimitExceeded => Err(Kind::TooDeep),
            Err(_) if starts_as_object(text) => Err(Kind::MalformedJsonText),
            Err(_) => Ok(None),
        }
    }

    fn drop_host_keys(
        &self,
        declared: &Declared<'_>,
        members: &mut Map<Json>,
        repairs: &mut Repairs,
    ) {
        let is_added = |key: &Text| is_host_key(key) && self.is_foreign(declared, key);
        let is_from_n8n = members.keys().any(|key| is_n8n_key(key) && is_added(key));
        members.retain(|key, _| {
            // n8n's `sessionId` is its own, and no misspelling of a tool's `session_id`.
            let is_dropped = is_added(key)
                || (is_from_n8n && is_n8n_companion(key) && !self.has_place(declared, key));
            if is_dropped {
                let message = "a key that the host added was left out";
                repairs.push(&[Step::Key(key.clone())], HOST_KEY, message);
            }
            !is_dropped
        });
    }

    /// Whether the member only says which call the envelope holds.
    fn is_label(&self, declared: &Declared<'_>, key: &Text, value: &Json, is_call: bool) -> bool {
        match (key.as_str(), value.as_str()) {
            ("name", Some(name)) if is_call && self.names.contains(&name) => true,
            ("name" | "tool" | "tool_name" | "toolName" | "recipient_name", Some(name)) => {
                self.is_this_tool(name) && self.is_foreign(declared, key)
            }
            ("type", Some("function" | "tool_use" | "object")) => self.is_foreign(declared, key),
            ("id", Some(id)) => {
                (id.starts_with("call_") || id.starts_with("toolu_"))
                    && self.is_foreign(declared, key)
            }
            // As beside Python's `kwargs`.
            ("args", _) => value.as_array() == Some(&[]) && self.is_foreign(declared, key),
            _ => false,
        }
    }

    /// Hosts put the name of the server in front, as in `mcp__notes__add`.
    fn is_this_tool(&self, name: &str) -> bool {
        let is_prefix = |it: &str| it.is_empty() || it.ends_with(['_', '.', '/', ':', '-']);
        self.names.iter().any(|it| name.strip_suffix(it).is_some_and(is_prefix))
    }

    /// A root without properties is a tool without arguments only if it says so.
    fn takes_any_key(&self, declared: &Declared<'_>) -> bool {
        let says_none = declared.rest().next().is_some()
            || declared.possible.nodes().any(|node| node.has(Keyword::Properties));
        declared.is_free_form
            || (declared.possible.properties.is_empty()
                && (self.asks_for_extras(declared) || !says_none))
    }

    fn asks_for_extras(&self, declared: &Declared<'_>) -> bool {
        declared.rest().any(|id| self.validation.tree.resolved(id).is_any())
    }

    fn is_declared(&self, declared: &Declared<'_>, key: &Text) -> bool {
        declared.has(key) || self.advertised.property(key).is_some()
    }

    fn is_misspelt(&self, declared: &Declared<'_>, key: &Text) -> bool {
        keys::meant(self.validation, declared, key).is_some()
    }

    fn is_own(&self, declared: &Declared<'_>, key: &Text) -> bool {
        self.is_declared(declared, key) || self.is_misspelt(declared, key)
    }

    fn has_place(&self, declared: &Declared<'_>, key: &Text) -> bool {
        self.is_declared(declared, key) || self.validation.is_map_key(declared, key)
    }

    fn is_foreign(&self, declared: &Declared<'_>, key: &Text) -> bool {
        !self.has_place(declared, key) && !self.is_misspelt(declared, key)
    }
}
