//! `enum` and `const`, and null where it can only be a word.

use std::sync::OnceLock;

use serde_json::Value;

use super::union::gather;
use crate::diagnostic::{Code, Grade};
use crate::fit::pass::{Draft, Pass, Position};
use crate::fit::plan::{CodecId, Comparison, Found, Inbound, Locator, Outbound, Part};
use crate::fit::rewrite::Rewrite;
use crate::fit::rules::OwnRule;
use crate::json::{Json, Map, Set, Text};
use crate::schema::names::Names;
use crate::schema::{Keyword, Node, Types, ValueIndex};
use crate::validate::Kind;

/// `const` is written as an enum of one, or an enum without members that could never be valid.
const ENUM_RESPELLED: Code = Code::new("enum-respelled", Grade::Exact);

/// The members of an enum are written as strings, which `call` maps back.
const ENUM_AS_STRINGS: Code = Code::new("enum-as-strings", Grade::Reversible);

/// The target has no way to write null here, so the model writes the string `"null"`.
const NULL_AS_WORD: Code = Code::new("null-as-word", Grade::Reversible);

/// A string of the characters that no string in an `enum` or a `const` may have.
const ENUMS_WITHOUT: OwnRule = OwnRule {
    name: "enums-without",
    setting: Some(|setting| {
        let is_needed = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let is_usable = setting.as_str().is_some_and(|characters| !characters.contains(is_needed));
        (!is_usable).then_some("a string without letters, digits or `_`")
    }),
    check: |subschema, setting| {
        let message = format!("its strings must have none of the characters {setting}");
        let in_enum = subschema.list("enum").iter().any(|member| breaks(member, setting));
        let in_const = subschema.schema.get("const").is_some_and(|it| breaks(it, setting));
        [subschema.at("enum", in_enum, &message), subschema.at("const", in_const, &message)]
            .concat()
    },
};

/// Each label with the value that it stands for.
pub(super) struct Choices(Map<Json>, OnceLock<ValueIndex>);

impl Rewrite for Choices {
    fn rules() -> &'static [OwnRule] {
        &[ENUMS_WITHOUT]
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn apply(pass: &mut Pass<'_>, node: Node, types: Types, at: Position) -> Result<Draft, Node> {
        if types == Types::NULL {
            return Ok(only_null(pass, node));
        }
        // The root must stay an object.
        if at.level == 0 || node.choices().is_none() {
            Err(node)
        } else {
            Ok(choices(pass, node, types, at))
        }
    }

    /// A nullable draft, as a union of the rest of it and the word for null.
    fn without_null(pass: &mut Pass<'_>, mut draft: Draft, at: Position) -> Draft {
        let place = draft.node.place;
        draft.node.nullable = false;
        let others = pass.tree.add(Node::typed(place, Types::ALL - Types::NULL));
        let null = pass.tree.add(Node::typed(place, Types::NULL));
        let branches = vec![(others, draft), (null, null_as_word(pass, Node::any(place)))];
        gather(pass, Node::any(place), branches, at)
    }

    fn express(&self, value: &Json, _: &mut Outbound<'_>) -> Json {
        let index = self.1.get_or_init(|| ValueIndex::new(self.0.values()));
        index
            .position(value)
            .and_then(|position| self.0.at(position))
            .map_or_else(|| value.clone(), |(label, _)| Json::String(label.clone()))
    }

    fn restore(&self, sent: &Json, _: &mut Inbound<'_>) -> Json {
        sent.as_str().and_then(|label| self.0.get(label)).unwrap_or(sent).clone()
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        *locator.kind_if(&["enum", "const", "type"])? = Kind::Enum(self.labels().collect());
        None
    }

    fn part(&self, _: Part<'_>, _: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        None
    }

    fn is_confusable(&self, pair: &Comparison<'_>) -> bool {
        let Some(Self(theirs, _)) = pair.other_codec.and_then(|it| it.as_a()) else { return true };
        self.0.iter().any(|(label, value)| theirs.get(label).is_some_and(|other| other != value))
    }

    fn tag(&self) -> Option<&'static str> {
        Some("literal")
    }
}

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

    fn labels(&self) -> impl Iterator<Item = Json> {
        self.0.keys().cloned().map(Json::String)
    }
}

/// The node as an enum, or else without one and with its members described.
#[inline(never)]
fn choices(pass: &mut Pass<'_>, node: Node, types: Types, at: Position) -> Draft {
    let listed = node.choices().unwrap_or_default();
    let values = distinct(listed.iter().filter(|value| types.meets(Types::of(value))));
    let is_unchanged = values.len() == listed.len();
    let only = Types::of_all(&values).single().filter(|only| Types::SCALAR.meets(*only));
    let are_words = only == Some(Types::STRING) && !values.contains(&Json::string(""));
    let is_refused = |value: &Json| {
        !pass.allowed.takes_numbers_in(value)
            || pass.allowed.settings(&ENUMS_WITHOUT).any(|setting| breaks(value, setting))
    };
    let is_taken = only.is_some()
        && !values.iter().any(is_refused)
        && (are_words || !pass.allowed.string_enums);
    let mut draft = Draft::from(node);
    if values.is_empty()
        || (!is_taken && (at.is_plain || only == Some(Types::BOOLEAN)))
        || !pass.claim_enum(values.len())
    {
        pass.withhold_all(&mut draft, &[Keyword::Const, Keyword::Enum]);
        let mut unlisted = pass.rewrite(draft.node, types, at);
        unlisted.hints.extend(draft.hints);
        return unlisted;
    }

    let place = draft.node.place;
    // The members say all that the other constraints could, short of ruling some of them out.
    if is_taken {
        let keeps_const =
            draft.node.has(Keyword::Const) && pass.allowed.keywords.has(Keyword::Const);
        let keyword = if keeps_const { Keyword::Const } else { Keyword::Enum };
        if !keeps_const && (!is_unchanged || draft.node.has(Keyword::Const)) {
            let message = "written as an enum of the values that can be valid";
            pass.findings.add(ENUM_RESPELLED, place, message);
            draft.node.entries.retain(|(keyword, _)| *keyword != Keyword::Const);
            draft.node.set_data(Keyword::Enum, Json::array(values));
        }
        let first = draft.node.entries.iter().position(|(it, _)| *it == keyword);
        let mut index = 0..;
        draft.node.entries.retain(|(it, _)| {
            (index.next() == first) || !matches!(it, Keyword::Const | Keyword::Enum)
        });
        pass.give_types(&mut draft.node, only.unwrap_or(types));
        let types = draft.node.types;
        pass.keep_constraints(&mut draft, types, |it| it == keyword);
        return draft;
    }
    let message = "its members are written as strings, which `call` maps back";
    pass.findings.add(ENUM_AS_STRINGS, place, message);
    labelled(pass, draft.node, &values)
}

fn labelled(pass: &mut Pass<'_>, mut node: Node, values: &[Json]) -> Draft {
    let refused: String = pass.allowed.settings(&ENUMS_WITHOUT).filter_map(Value::as_str).collect();
    let choices = Choices::new(values, &refused);
    node.reduce_to(Types::STRING);
    node.set_data(Keyword::Enum, Json::array(choices.labels()));
    pass.encoded(node, choices)
}

#[inline(never)]
fn only_null(pass: &mut Pass<'_>, mut node: Node) -> Draft {
    if pass.allowed.no_null_type || pass.omits_null() {
        return null_as_word(pass, node);
    }
    node.entries.retain(|(keyword, _)| keyword.is_annotation() || *keyword == Keyword::Type);
    node.set_types(Types::NULL);
    node.into()
}

fn null_as_word(pass: &mut Pass<'_>, node: Node) -> Draft {
    pass.findings.add(NULL_AS_WORD, node.place, "null is written as the string \"null\"");
    Draft { encodes_null: true, ..labelled(pass, node, &[Json::Null]) }
}

fn breaks(member: &Json, setting: &Value) -> bool {
    member.as_str().zip(setting.as_str()).is_some_and(|(text, refused)| has_any(text, refused))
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
