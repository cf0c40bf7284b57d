//! One call or one structured output, from its first piece to its verdict.

use crate::call::{CallError, CallOptions, Refusal};
use crate::diagnostic::Finding;
use crate::mcp::scan::quote;
use crate::vendors::exchange::Context;
use crate::vendors::node::{Node, decode};
use crate::vendors::spellings::SourceCall;

/// What a place in an event holds of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Name,
    /// The next piece of its text, in a string.
    Piece,
    /// All of its text, in a string or in place.
    Whole,
    /// Nothing, but the event is about it.
    Mention,
}

#[derive(Default)]
pub(super) struct Part {
    pub(super) is_call: bool,
    pub(super) id: String,
    pub(super) namespace: String,
    /// As the model wrote it.
    pub(super) name: String,
    /// The pieces so far, still escaped, since a cut may lie inside a surrogate pair.
    pieces: String,
    whole: Option<String>,
    /// The first and the last character of the pieces that is no space.
    ends: (Option<char>, Option<char>),
    nesting: Nesting,
    /// How much of `pieces` the client has.
    sent: usize,
    /// The client has all of its text.
    is_delivered: bool,
    /// The last event that may go to the client before the verdict.
    pub(super) free_until: Option<usize>,
    pub(super) is_closed: bool,
    /// A text that is no valid output passes as it is, since the model may just be talking.
    pub(super) may_be_prose: bool,
    pub(super) verdict: Option<Result<Accepted, Refusal>>,
}

/// Follows the braces of JSON text, to know when its first object has ended.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    has_ended: bool,
}

impl Nesting {
    fn take(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' => self.depth += 1,
            b'}' => {
                self.depth = self.depth.saturating_sub(1);
                self.has_ended |= self.depth == 0;
            }
            _ => {}
        }
    }
}

pub(super) struct Accepted {
    name: String,
    text: String,
    /// What the pieces have yet to say, unless they say `text` as they are.
    rest: Option<String>,
    pub(super) is_repaired: bool,
}

impl Part {
    pub(super) fn new(is_call: bool) -> Self {
        Self { is_call, ..Self::default() }
    }

    pub(super) fn add_piece(&mut self, piece: &Node<'_>) {
        let escaped = piece.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        self.pieces += escaped.unwrap_or_default();
        let text = piece.string();
        text.bytes().for_each(|byte| self.nesting.take(byte));
        let (first, last) = (text.trim().chars().next(), text.trim().chars().next_back());
        self.ends = (self.ends.0.or(first), last.or(self.ends.1));
        // Neither space nor more of a refused text changes a verdict, and judging again costs.
        self.verdict.take_if(|verdict| verdict.is_ok() && first.is_some());
    }

    pub(super) fn set_whole(&mut self, text: &str) {
        if self.whole.as_deref() != Some(text) {
            (self.whole, self.verdict) = (Some(text.to_owned()), None);
        }
    }

    pub(super) fn text(&self) -> String {
        self.whole.clone().unwrap_or_else(|| self.decoded(self.pieces.len()))
    }

    fn decoded(&self, length: usize) -> String {
        decode(&format!("\"{}\"", self.pieces.get(..length).unwrap_or_default()))
    }

    /// Whether the pieces so far can go out unjudged. Some clients run a call as soon as its text
    /// parses, so a piece that may be the last cannot, whatever follows it.
    pub(super) fn can_stream(&self, context: &Context) -> bool {
        let (offer, options) = (&context.offer, &context.shared.options);
        let needs_restoring = match offer.tools.by_name(&self.namespace, &self.name) {
            _ if !self.is_call => offer.output.as_ref().is_some_and(|it| it.needs_restoring()),
            Some(tool) => tool.needs_restoring,
            None if self.is_foreign(context) => return true,
            None => true,
        };
        !(needs_restoring || options.apply_defaults || context.shared.policy.hold_all)
            && self.whole.is_none()
            && self.ends.0 == Some('{')
            && self.ends.1 != Some('}')
            && !self.nesting.has_ended
    }

    /// Whether it calls a tool that the filter was not shown, such as a vendor's own.
    fn is_foreign(&self, context: &Context) -> bool {
        let (tools, namespace, name) = (&context.offer.tools, &self.namespace, &self.name);
        !name.is_empty()
            && tools.by_name(namespace, name).is_none()
            && !tools.has_source(namespace, name)
            // A client that goes by the name alone would run a call from the wrong namespace.
            && (context.offer.has_other_tools || (tools.has_others && !tools.has_anywhere(name)))
    }

    pub(super) fn source_name<'c>(&'c self, context: &'c Context) -> &'c str {
        let tool = context.offer.tools.by_name(&self.namespace, &self.name);
        tool.map_or(&self.name, |tool| &tool.source_name)
    }

    /// Gives the repairs. `may_repair` is false for a reply that was cut short.
    pub(super) fn judge(&mut self, context: &Context, may_repair: bool) -> Vec<Finding> {
        let is_preview = self.is_call && context.format.pieces_are_previews();
        let (text, sent) = (self.text(), self.decoded(if is_preview { 0 } else { self.sent }));
        let exactly = CallOptions { repair: Some(false), ..CallOptions::default() };
        let usually = if may_repair { CallOptions::default() } else { exactly };
        let mut outcome = self.restore(context, &text, &usually);
        if !may_repair && self.is_call && text.trim().is_empty() {
            outcome = Err(incomplete());
        }
        // What the client has cannot be mended.
        if outcome.as_ref().is_ok_and(|(restored, _)| !restored.starts_with(&sent)) {
            outcome = self.restore(context, &text, &exactly).and_then(|(restored, repairs)| {
                let fault = || refusal("incomplete", "changed after a part of it was passed on");
                restored.starts_with(&sent).then_some((restored, repairs)).ok_or_else(fault)
            });
        }
        let (restored, repairs) = match outcome {
            Ok(accepted) => accepted,
            Err(_) if self.may_be_prose => (text.clone(), Vec::new()),
            Err(refusal) => {
                self.verdict = Some(Err(refusal));
                return Vec::new();
            }
        };
        let name = self.source_name(context).to_owned();
        let tool = context.offer.tools.by_name(&self.namespace, &self.name);
        if let Some(tool) = tool.filter(|_| repairs.is_empty() && !text.trim().is_empty()) {
            let call = SourceCall {
                tenant: &context.shared.tenant,
                id: &self.id,
                name: &name,
                arguments: &restored,
            };
            context.shared.memory().spellings.remember(&call, tool, &text);
        }
        let rest = (restored != self.decoded(self.pieces.len())).then(|| {
            restored.strip_prefix(&self.decoded(self.sent)).unwrap_or_default().to_owned()
        });
        self.verdict =
            Some(Ok(Accepted { name, text: restored, rest, is_repaired: !repairs.is_empty() }));
        repairs
    }

    fn restore(
        &self,
        context: &Context,
        text: &str,
        options: &CallOptions,
    ) -> Result<(String, Vec<Finding>), Refusal> {
        let tools = &context.offer.tools;
        let outcome = if !self.is_call {
            let parsed = context.offer.output.as_ref().map(|it| it.parse_with(text, options));
            parsed.map(|parsed| parsed.map(|it| (it.value, it.repairs)))
        } else if self.is_foreign(context) {
            None
        } else {
            let call = tools.call(tools.by_name(&self.namespace, &self.name), text, options);
            call.map(|call| call.map(|it| (it.arguments.into_owned(), it.repairs)))
        };
        outcome.unwrap_or_else(|| Ok((text.to_owned(), Vec::new())))
    }

    /// What goes to the client in place of `written`, a value of an event, if that is something else.
    pub(super) fn release(
        &mut self,
        role: Role,
        written: &str,
        context: &Context,
    ) -> Option<String> {
        let accepted = self.verdict.as_ref().and_then(|verdict| verdict.as_ref().ok());
        match role {
            Role::Name => {
                let name = accepted.map_or_else(|| self.source_name(context), |it| &it.name);
                (name != self.name).then(|| quote(name))
            }
            Role::Piece => match accepted.and_then(|it| it.rest.as_deref()) {
                Some(rest) => {
                    let was_delivered = std::mem::replace(&mut self.is_delivered, true);
                    Some(quote(if was_delivered { "" } else { rest }))
                }
                None => {
                    self.sent += written.len().saturating_sub(2);
                    None
                }
            },
            Role::Whole => {
                self.is_delivered = true;
                let node = Node::read(written);
                accepted.filter(|it| it.text != node.document()).map(|it| node.like(&it.text))
            }
            Role::Mention => None,
        }
    }
}

/// A refusal for a reason that is no fault of the model's.
pub(super) fn refusal(keyword: &str, message: &str) -> Refusal {
    Refusal { errors: vec![CallError::new(keyword, message)], result: String::new() }
}

pub(super) fn incomplete() -> Refusal {
    refusal("incomplete", "is incomplete, because the reply ended early; send the request again")
}
