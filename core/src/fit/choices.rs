//! `enum` and `const`, and null where it can only be a word.

use std::sync::OnceLock;

use super::codec::Codec;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Set, Text};
use crate::schema::names::Names;
use crate::schema::{Keyword, Node, Operand, Types, ValueIndex};

/// `const` is written as an enum of one, or an enum without members that could never be valid.
const ENUM_RESPELLED: Code = Code::new("enum-respelled", Grade::Exact);

/// The members of an enum are written as strings, which `call` maps back.
const ENUM_AS_STRINGS: Code = Code::new("enum-as-strings", Grade::Reversible);

/// The target has no way to write null here, so the model writes the string `"null"`.
const NULL_AS_WORD: Code = Code::new("null-as-word", Grade::Reversible);

/// Each label with the value that it stands for.
#[derive(Debug)]
pub(super) struct Choices(pub(super) Map<Json>, OnceLock<ValueIndex>);

impl Choices {
    /// No label has a `refused` character, and none that is made up has a double quote.
    fn new(values: &[Json], refused: &str) -> Self {
        let own = |value: &Json| {
            value.as_text().filter(|text| !text.is_empty() && !has_any(text, refused)).cloned()
        };
        let respell = |character: char| match character {
            '"' if !refused.contains('\'') => '\'',
            _ if character != '"' && !refused.contains(character) => character,
            _ if character.is_whitespace() && !refused.contains(' ') => ' ',
            _ => '_',
        };
        let mut names = Names::default();
        values.iter().filter_map(own).for_each(|text| names.reserve(&text));
        let mut made_up = |value: &Json| {
            let text = value.as_str().filter(|text| !text.is_empty());
            let text = text.map_or_else(|| value.to_string(), str::to_owned);
            names.fresh(&text.chars().map(respell).collect::<String>())
        };
        let labelled = |value: &Json| (own(value).unwrap_or_else(|| made_up(value)), value.clone());
        Self(values.iter().map(labelled).collect(), OnceLock::new())
    }

    pub(super) fn labels(&self) -> Json {
        Json::array(self.0.keys().cloned().map(Json::String))
    }

    pub(super) fn express(&self, value: &Json) -> Json {
        let index = self.1.get_or_init(|| ValueIndex::new(self.0.values()));
        index
            .position(value)
            .and_then(|position| self.0.at(position))
            .map_or_else(|| value.clone(), |(label, _)| Json::String(label.clone()))
    }

    pub(super) fn restore(&self, sent: &Json) -> Json {
        sent.as_str().and_then(|label| self.0.get(label)).unwrap_or(sent).clone()
    }
}

impl Fitter<'_> {
    /// The node as an enum. Otherwise the node without one, and with its members described.
    pub(super) fn choices(&mut self, node: Node, types: Types, spot: Spot) -> Result<Draft, Draft> {
        let Some(listed) = node.choices() else { return Err(node.into()) };
        let values = distinct(listed.iter().filter(|value| types.meets(Types::of(value))));
        let is_unchanged = values.len() == listed.len();
        let only = Types::of_all(&values).single().filter(|only| Types::SCALAR.meets(*only));
        let are_words = only == Some(Types::STRING) && !values.contains(&Json::string(""));
        let is_refused = |value: &Json| {
            value.as_str().is_some_and(|text| has_any(text, &self.allowed.refused_in_enums))
        };
        let is_taken = only.is_some()
            && !values.iter().any(is_refused)
            && (are_words || !self.allowed.string_enums);
        let mut draft = Draft::from(node);
        if values.is_empty()
            || values.len() > self.allowance.enum_size
            || self.enum_values + values.len() > self.allowance.enum_values
            || (!is_taken && (spot.is_plain || only == Some(Types::BOOLEAN)))
        {
            self.withhold_all(&mut draft, &[Keyword::Const, Keyword::Enum]);
            return Err(draft);
        }
        self.enum_values += values.len();
        let place = draft.node.place;
        // The members say all that the other constraints could, short of ruling some of them out.
        if is_taken {
            let keeps_const =
                draft.node.has(Keyword::Const) && self.allowed.keywords.has(Keyword::Const);
            let keyword = if keeps_const { Keyword::Const } else { Keyword::Enum };
            if !keeps_const && (!is_unchanged || draft.node.has(Keyword::Const)) {
                self.tree.note(
                    ENUM_RESPELLED,
                    place,
                    "written as an enum of the values that can be valid",
                );
                draft.node.entries.retain(|(keyword, _)| *keyword != Keyword::Const);
                draft.node.set(Keyword::Enum, Operand::Data(Json::array(values)));
            }
            let first = draft.node.entries.iter().position(|(it, _)| *it == keyword);
            let mut index = 0..;
            draft.node.entries.retain(|(it, _)| {
                (index.next() == first) || !matches!(it, Keyword::Const | Keyword::Enum)
            });
            self.give_types(&mut draft.node, only.unwrap_or(types));
            let types = draft.node.types;
            self.sift(&mut draft, types, |it| it == keyword);
            return Ok(draft);
        }
        self.tree.note(
            ENUM_AS_STRINGS,
            place,
            "its members are written as strings, which `call` maps back",
        );
        Ok(self.labelled(draft.node, &values))
    }

    fn labelled(&mut self, mut node: Node, values: &[Json]) -> Draft {
        let choices = Choices::new(values, &self.allowed.refused_in_enums);
        node.reduce_to(Types::STRING);
        node.set(Keyword::Enum, Operand::Data(choices.labels()));
        Draft { codec: Some(self.plan.add(Codec::Choices(choices))), ..node.into() }
    }

    pub(super) fn only_null(&mut self, mut node: Node) -> Draft {
        if self.allowed.no_null_type || self.nullable == crate::schema::Nullable::Omit {
            return self.null_as_word(node);
        }
        node.entries.retain(|(keyword, _)| keyword.is_annotation() || *keyword == Keyword::Type);
        node.set_types(Types::NULL);
        node.into()
    }

    fn null_as_word(&mut self, node: Node) -> Draft {
        self.tree.note(NULL_AS_WORD, node.place, "null is written as the string \"null\"");
        Draft { encodes_null: true, ..self.labelled(node, &[Json::Null]) }
    }

    /// A nullable draft, as a union of the rest of it and the word for null.
    pub(super) fn with_null_as_word(&mut self, mut draft: Draft, spot: Spot) -> Draft {
        let place = draft.node.place;
        draft.node.nullable = false;
        let others = self.tree.add(Node::typed(place, Types::ALL - Types::NULL));
        let null = self.tree.add(Node::typed(place, Types::NULL));
        let branches = vec![(others, draft), (null, self.null_as_word(Node::any(place)))];
        self.gather(Node::any(place), branches, spot)
    }

    /// A string that is one of `names`.
    pub(super) fn one_of_names(
        &mut self,
        beside: &Node,
        names: Vec<Text>,
        spot: Spot,
    ) -> crate::schema::Id {
        let names = Operand::Data(Json::array(names.into_iter().map(Json::String)));
        let source =
            self.tree.add(Node::typed(beside.place, Types::STRING).with(Keyword::Enum, names));
        self.child(source, Spot { is_plain: true, ..spot }).0
    }
}

fn has_any(text: &str, characters: &str) -> bool {
    characters.chars().any(|character| text.contains(character))
}

fn distinct<'a>(values: impl Iterator<Item = &'a Json>) -> Vec<Json> {
    let mut words: Set<&Text> = Set::default();
    let mut others: Set<String> = Set::default();
    let is_new = |value: &&'a Json| match value.as_text() {
        Some(word) => words.insert(word),
        None => others.insert(value.to_string()),
    };
    values.filter(is_new).cloned().collect()
}
