//! The last resort: a value written as JSON text in a string.

use super::codec::Codec;
use super::hint::Hint;
use super::travel::Inbound;
use super::{Draft, Fitter};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, parse};
use crate::schema::{Detail, Keyword, Node, Place, Types};
use crate::validate::Kind;

/// The model writes this value as JSON text in a string, and `call` parses it. That is for any value
/// at all, a free-form object, recursion, and what lies past a limit on depth or size.
const JSON_TEXT: Code = Code::new("json-text", Grade::Reversible);

/// A repair: text that is not JSON stood where JSON text was asked for, and was taken as a string.
const PLAIN_TEXT: Code = Code::new("repair-plain-text", Grade::Warning);

#[derive(Debug)]
pub(super) struct JsonText {
    /// Null is written as text too, and not as itself.
    holds_null: bool,
}

impl Fitter<'_> {
    pub(super) fn as_text(&mut self, mut node: Node) -> Draft {
        self.tree.note(JSON_TEXT, node.place, "written as JSON text, which `call` parses");
        let holds_null = node.admits == Types::ALL;
        let is_bare = node.assertions().all(|(keyword, operand)| {
            *keyword == Keyword::Type
                || (!keyword.is_in_place()
                    && self.tree.phrase(*keyword, operand).is_none()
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
        hints.extend((!is_bare).then(|| self.shape_in_words(&node)));
        node.reduce_to(Types::STRING);
        Draft {
            node,
            hints,
            codec: Some(self.plan.add(Codec::JsonText(JsonText { holds_null }))),
            encodes_null: holds_null,
        }
    }

    /// The branch for what an untyped schema takes besides the objects or arrays that it describes.
    pub(super) fn other_values_as_text(&mut self, place: Place, types: Types) -> Draft {
        let draft = self.as_text(Node { admits: types, ..Node::any(place) });
        Draft { hints: vec![Hint::new("any other value as JSON text")], ..draft }
    }

    pub(super) fn shape_in_words(&self, node: &Node) -> Hint {
        // A definition's name is enough where its fields are in sight, or room is short.
        let name = node.get(Keyword::Ref).and_then(|operand| match operand {
            crate::schema::Operand::Reference(name, target) => Some((name, target)),
            _ => None,
        });
        Hint::new(match name {
            Some((name, _)) if !self.allowance.trim.keeps_sketches() || self.overran => {
                format!("shape: {name}")
            }
            _ => format!("shape: {}", self.tree.sketch_node(node, Detail::Shape)),
        })
    }
}

impl JsonText {
    pub(super) fn express(&self, value: &Json) -> Json {
        if value.is_null() && !self.holds_null {
            Json::Null
        } else {
            Json::string(value.to_string())
        }
    }

    /// A value that is no string has only one reading: itself.
    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let Some(text) = sent.as_str() else { return sent.clone() };
        match inbound.parse(text) {
            Ok(value) => return value,
            Err(error) if error.kind() == crate::diagnostic::ErrorKind::LimitExceeded => {
                inbound.fault_too_deep()
            }
            Err(_) if inbound.may_repair() && !text.trim_start().starts_with(['{', '[', '"']) => {
                inbound.repaired(PLAIN_TEXT, "text that is not JSON was taken as a string");
            }
            Err(_) => inbound.fault(Kind::MalformedJsonText),
        }
        sent.clone()
    }
}

impl Inbound<'_> {
    fn parse(&mut self, text: &str) -> Result<Json, crate::diagnostic::Error> {
        let parsed = parse(text, self.room())?;
        self.saw_unsafe_numbers(parsed.has_unsafe_numbers);
        Ok(parsed.value)
    }

    /// The object or array that `sent` holds as JSON text, where that may be repaired.
    pub(super) fn unquoted(&mut self, sent: &Json, wanted: Types) -> Option<Json> {
        let text = sent.as_str().filter(|_| self.may_repair())?;
        let value = self
            .parse(text)
            .ok()
            .filter(|value| (wanted & (Types::OBJECT | Types::ARRAY)).meets(Types::of(value)))?;
        self.repaired(crate::fit::repair::PARSED_TEXT, crate::fit::repair::PARSED_TEXT_MESSAGE);
        Some(value)
    }
}
