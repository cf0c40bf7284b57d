//! The last resort: a value written as JSON text in a string.

use crate::diagnostic::{Code, Grade};
use crate::fit::pass::{Draft, Hint, Pass, Position};
use crate::fit::plan::{CodecId, Comparison, Found, Inbound, Locator, Outbound, Part};
use crate::fit::rewrite::Rewrite;
use crate::json::Json;
use crate::schema::{Keyword, Node, Place, Types};
use crate::validate::Kind;

/// The model writes this value as JSON text in a string, and `call` parses it. That is for any value
/// at all, a free-form object, recursion, and what exceeds a limit on depth or size.
const JSON_TEXT: Code = Code::new("json-text", Grade::Reversible);

/// A repair: text that is not JSON stood where JSON text was asked for, and was taken as a string.
const PLAIN_TEXT: Code = Code::new("repair-plain-text", Grade::Warning);

pub(super) struct JsonText {
    /// Null is written as text too, and not as itself.
    holds_null: bool,
}

impl Rewrite for JsonText {
    fn apply(pass: &mut Pass<'_>, node: Node, _: Types, at: Position) -> Result<Draft, Node> {
        if at.is_cut { Ok(as_text(pass, node)) } else { Err(node) }
    }

    fn express(&self, value: &Json, _: &mut Outbound<'_>) -> Json {
        if value.is_null() && !self.holds_null {
            Json::Null
        } else {
            Json::string(value.to_string())
        }
    }

    /// A value that is no string has only one reading: itself.
    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let Some(text) = sent.as_str() else { return sent.clone() };
        // Alone, `None` and `'a'` are as likely to be plain text as Python.
        match inbound.parse(text, inbound.may_repair && starts_as_json(text)) {
            Ok(value) => return value,
            Err(error) if error.kind() == crate::diagnostic::ErrorKind::LimitExceeded => {
                inbound.refuse_too_deep()
            }
            Err(_) if inbound.may_repair && !starts_as_json(text) => {
                inbound.repaired(PLAIN_TEXT, "text that is not JSON was taken as a string");
            }
            Err(_) => inbound.refuse(Kind::MalformedJsonText),
        }
        sent.clone()
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        locator.enter_text();
        if let Some(Kind::Type { as_text, .. }) = locator.kind_if(&["type"]) {
            *as_text = true;
        }
        None
    }

    fn part(&self, _: Part<'_>, _: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        None
    }

    fn is_confusable(&self, pair: &Comparison<'_>) -> bool {
        pair.other_codec.and_then(|other| other.as_a::<Self>()).is_none()
    }

    fn tag(&self) -> Option<&'static str> {
        Some("json")
    }
}

fn starts_as_json(text: &str) -> bool {
    ["{", "[", "\"", "```json", "```\n{", "```\n["]
        .iter()
        .any(|opening| text.trim_start().starts_with(opening))
}

pub(super) fn as_text(pass: &mut Pass<'_>, mut node: Node) -> Draft {
    pass.findings.add(JSON_TEXT, node.place, "written as JSON text, which `call` parses");
    let holds_null = node.admits == Types::ALL;
    let is_bare = node.assertions().all(|(keyword, operand)| {
        *keyword == Keyword::Type
            || (!keyword.is_in_place()
                && pass.tree.phrase(*keyword, operand).is_none()
                && node.properties().next().is_none()
                && !matches!(keyword, Keyword::Items | Keyword::Required))
    });
    let what = match node.admits - Types::NULL {
        Types::OBJECT => "an object",
        Types::ARRAY => "an array",
        _ if is_bare && holds_null => "any value",
        _ => "a value",
    };
    let mut hints = vec![Hint::new(format!("{what} as JSON text"))];
    hints.extend((!is_bare).then(|| pass.shape_in_words(&node)));
    node.reduce_to(Types::STRING);
    Draft { hints, encodes_null: holds_null, ..pass.encoded(node, JsonText { holds_null }) }
}

/// An object or an array for which there is no level left.
pub(super) fn too_deep(pass: &mut Pass<'_>, node: Node, only: Types) -> Draft {
    as_text(pass, Node { admits: node.admits & (only | Types::NULL), ..node })
}

/// The branch for what an untyped schema takes besides the objects or arrays that it describes.
pub(super) fn other_values_as_text(pass: &mut Pass<'_>, place: Place, types: Types) -> Draft {
    let draft = as_text(pass, Node { admits: types, ..Node::any(place) });
    Draft { hints: vec![Hint::new("any other value as JSON text")], ..draft }
}
