//! The wire formats. Each says where things stand in its messages, and decides nothing about them.

mod ai_sdk;
mod anthropic;
mod chat;
mod gemini;
mod gemini_pieces;
mod responses;

use super::WireFormat;
use super::node::Node;
use super::reply::{Feedback, Reader};
use super::request::Outgoing;
use super::tools::{Advertised, Declared};
use super::vendor::Vendor;
use crate::diagnostic::{DEPTH_CEILING, Error};
use crate::json::{Json, parse};

/// What comes before a provider's name, in place of a URL.
pub(super) const AI_SDK: &str = "ai-sdk:";

pub(super) trait Format: Sync {
    fn name(&self) -> &'static str;

    /// Whose format it is, for a host that is not known.
    fn vendor(&self) -> Vendor;

    /// Whether the model's answer to `request` comes in the reply.
    fn can_follow(&self, request: &Node<'_>) -> bool {
        request.is_object()
    }

    /// The entries of a request's `tools`.
    fn declared<'n, 'a>(&self, tools: &'n Node<'a>) -> Vec<Declared<'n, 'a>>;

    /// One of those entries, as the model is to see it.
    fn declare(&self, entry: &Node<'_>, tool: &Advertised) -> String;

    /// Points at the rest of a request: its output's schema, its choice of tool and its history.
    fn send<'a>(&self, request: &Node<'a>, out: &mut Outgoing<'_, 'a>) -> Result<(), Error>;

    /// Points at what a whole reply, or one event of a stream, holds.
    fn read(&self, event: &Node<'_>, reader: &mut Reader<'_>);

    /// Whether clients take a call's arguments from its last event, whatever its pieces said.
    fn pieces_are_previews(&self) -> bool {
        false
    }

    /// What a stream's events go through before they are read. If the stream continues another,
    /// `shown` is the number of blocks that the client has.
    fn preparer(&self, _shown: Option<usize>) -> Option<Box<dyn Preparer>> {
        None
    }

    /// A stream as a whole reply, as far as [`Self::retry`] reads that.
    fn assemble(&self, events: &[Node<'_>]) -> Option<String>;

    /// `request` with the model's turn from `reply`, and `feedback` after it.
    fn retry(&self, request: &Node<'_>, reply: &Node<'_>, feedback: &Feedback) -> String;
}

pub(super) trait Preparer: Send {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared;

    /// Whether it holds the first pieces of a call.
    fn is_inside_call(&self) -> bool {
        false
    }
}

pub(super) enum Prepared {
    Kept,
    /// It is read for its token counts, and not passed on.
    Dropped,
    Replaced(String),
}

pub(super) fn for_url(url: &str) -> Option<WireFormat> {
    const ENDINGS: [(&str, WireFormat); 5] = [
        ("/chat/completions", &chat::Chat),
        ("/responses", &responses::Responses),
        ("/messages", &anthropic::Messages),
        (":generateContent", &gemini::Gemini),
        (":streamGenerateContent", &gemini::Gemini),
    ];
    if url.starts_with(AI_SDK) {
        return Some(&ai_sdk::AiSdk);
    }
    let path = url.split(['?', '#']).next()?.trim_end_matches('/');
    // Vertex AI has these methods for the formats of all its publishers.
    if path.contains("/publishers/anthropic/") && !path.contains("/count-tokens:") {
        let is_message = path.ends_with(":rawPredict") || path.ends_with(":streamRawPredict");
        return is_message.then_some(&anthropic::Messages);
    }
    ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, format)| *format)
}

/// One object that is put together from a stream's deltas.
#[derive(Default)]
struct Merged(crate::json::Map<String>);

impl Merged {
    /// Sets the members that `object` has a value for.
    fn set_all(&mut self, object: &Node<'_>) {
        for member in object.members().iter().filter(|it| it.exists() && it.text != r#""""#) {
            self.set(&member.key, member.text);
        }
    }

    fn set(&mut self, key: &str, text: &str) {
        self.0.insert(key.into(), text.to_owned());
    }

    /// Adds to a string or a list, and sets anything else.
    fn append(&mut self, key: &str, piece: &Node<'_>) {
        let (opening, rest) = piece.text.split_at_checked(1).unwrap_or_default();
        match self.0.get_mut(key).filter(|own| own.starts_with(opening) && own.len() > 2) {
            _ if !piece.exists() => {}
            Some(_) if piece.text.len() == 2 && matches!(opening, "\"" | "[") => {}
            Some(own) if matches!(opening, "\"" | "[") => {
                own.pop();
                *own += if opening == "[" { "," } else { "" };
                *own += rest;
            }
            _ => self.set(key, piece.text),
        }
    }

    fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    fn write(&self) -> String {
        super::node::object(&Vec::from_iter(self.0.iter().map(|(key, it)| (&**key, &**it))))
    }
}

/// Arguments to write in place. A history has no room for text that is not an object.
fn as_object(arguments: &Node<'_>) -> String {
    let parsed = parse(&arguments.document(), DEPTH_CEILING).unwrap_or_default().value;
    if matches!(parsed, Json::Object(_)) { parsed.to_string() } else { "{}".to_owned() }
}
