//! A schema under construction, and the schemas of the types that hold no message.

use crate::json::{Json, Map, Text, text};
use crate::sources::protobuf::codec::scalar::{NON_FINITE, Scalar};
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{Kind, Primitive};

/// The description is kept apart, since the type, the rules and the oneof each add to it.
#[derive(Default)]
pub(super) struct Node {
    pub(super) keywords: Map<Json>,
    /// From the source. A field's comment replaces that of its type.
    pub(super) comment: Option<String>,
    pub(super) sentences: Vec<String>,
}

impl Node {
    pub(super) fn of_type(name: &'static str) -> Self {
        Self::default().with("type", Json::string(name))
    }

    pub(super) fn with(mut self, keyword: &'static str, value: Json) -> Self {
        self.keywords.insert(keyword.into(), value);
        self
    }

    pub(super) fn saying(mut self, sentence: impl Into<String>) -> Self {
        self.sentences.push(sentence.into());
        self
    }

    pub(super) fn any_of(one: Self, other: Self) -> Self {
        Self::default().with("anyOf", Json::array([one.finish(), other.finish()]))
    }

    /// States each rule as a keyword if there is one, and otherwise in words.
    pub(super) fn ruled(mut self, rules: &Rules) -> Self {
        for check in &rules.checks {
            if rules.spares_zero {
                self.sentences.push(format!("Unless empty or zero, it {}.", check.phrase));
            } else if let Some((keyword, value)) = &check.stated {
                self.tighten(keyword, value);
            } else {
                self.sentences.push(format!("It {}.", check.phrase));
            }
        }
        self
    }

    fn tighten(&mut self, keyword: &'static str, value: &Json) {
        // An exclusive bound replaces the bound of the integer's width.
        match keyword {
            "exclusiveMinimum" => drop(self.keywords.remove("minimum")),
            "exclusiveMaximum" => drop(self.keywords.remove("maximum")),
            _ => {}
        }
        let stated = self.keywords.get(keyword).and_then(Json::as_f64);
        if !(keyword.starts_with("min") && stated > value.as_f64()) {
            self.keywords.insert(keyword.into(), value.clone());
        }
    }

    pub(super) fn finish(mut self) -> Json {
        let lines: Vec<_> = self.comment.into_iter().chain(self.sentences).collect();
        if !lines.is_empty() {
            let after_type = usize::from(self.keywords.contains_key("type"));
            let mut keywords = Vec::from_iter(self.keywords);
            keywords.insert(after_type, (text!("description"), Json::string(lines.join("\n"))));
            self.keywords = Map::from_members(keywords);
        }
        self.keywords.into()
    }
}

pub(super) fn strings(names: impl IntoIterator<Item = impl Into<Text>>) -> Json {
    Json::array(names.into_iter().map(Json::string))
}

/// The schema of any kind but an enum or an ordinary message.
pub(super) fn leaf(kind: Kind, rules: &Rules) -> Node {
    let string = Node::of_type("string");
    match kind {
        Kind::Primitive(primitive) | Kind::Wrapper(primitive) if primitive.is_float() => {
            return float(rules);
        }
        Kind::Primitive(primitive) | Kind::Wrapper(primitive) => self::primitive(primitive),
        Kind::Timestamp => string.with("format", Json::string("date-time")),
        Kind::Duration => string
            .with("pattern", Json::string(r"^-?[0-9]+(\.[0-9]{1,9})?s$"))
            .saying("Seconds, as in `1.5s`."),
        Kind::FieldMask => string.saying(
            "Field paths in lowerCamelCase, joined by commas, as in `title,author.givenName`. \
             A map key is written as it is, in backticks if it has a dot, a comma or a blank.",
        ),
        Kind::Any => {
            let url = string.saying("`type.googleapis.com/` and the full name of the message.");
            return Node::of_type("object")
                .with("properties", Json::object([(text!("@type"), url.ruled(rules).finish())]))
                .with("additionalProperties", Json::Bool(true))
                .saying(
                    "A message's fields beside its `@type`; a well-known type goes in `value`.",
                );
        }
        Kind::Struct => Node::of_type("object").with("additionalProperties", Json::Bool(true)),
        Kind::ListValue => Node::of_type("array").with("items", Json::object([])),
        Kind::NullValue => Node::of_type("null"),
        Kind::Value | Kind::Enum(_) | Kind::Message(_) => Node::default(),
    }
    .ruled(rules)
}

/// The schema of a map's keys, unless every string is one.
pub(super) fn key(primitive: Primitive, rules: &Rules) -> Option<Node> {
    let node = match primitive {
        Primitive::String if rules.checks.is_empty() => return None,
        Primitive::String => return Some(Node::of_type("string").ruled(rules)),
        Primitive::Bool => Node::of_type("string").with("enum", strings(["true", "false"])),
        _ => digits(primitive),
    };
    Some(rules.checks.iter().fold(node, |node, check| node.saying(format!("It {}.", check.phrase))))
}

fn primitive(primitive: Primitive) -> Node {
    match (primitive, primitive.range()) {
        (_, Some(_)) if primitive.is_long() => {
            digits(primitive).saying("A 64-bit integer, in a string.")
        }
        (_, Some((least, most))) => Node::of_type("integer")
            .with("minimum", Json::integer(least as i64))
            .with("maximum", Json::integer(most as i64)),
        (Primitive::Bool, _) => Node::of_type("boolean"),
        (Primitive::Bytes, _) => {
            Node::of_type("string").with("contentEncoding", Json::string("base64"))
        }
        _ => Node::of_type("string"),
    }
}

fn digits(primitive: Primitive) -> Node {
    let is_signed = primitive.range().is_some_and(|(least, _)| least < 0);
    let pattern = if is_signed { "^(0|-?[1-9][0-9]*)$" } else { "^(0|[1-9][0-9]*)$" };
    Node::of_type("string").with("pattern", Json::string(pattern))
}

fn float(rules: &Rules) -> Node {
    let mut number = Node::of_type("number").ruled(rules);
    let allowed =
        NON_FINITE.iter().filter(|&&(_, it)| rules.fault_of(&Scalar::Float(it)).is_none());
    let names: Vec<_> = allowed.map(|&(name, _)| name).collect();
    if names.is_empty() {
        return number;
    }
    let sentences = std::mem::take(&mut number.sentences);
    Node { sentences, ..Node::any_of(number, Node::of_type("string").with("enum", strings(names))) }
}
