//! Every subschema of a schema as it is written, whether anything refers to it or not.

use std::ops::Deref;

use crate::json::{Json, Map, Set, Text, push_token};
use crate::schema::{Keyword, SCHEMA_TABLES};

/// A JSON Pointer into a tool, and how a rule is broken there.
pub(crate) type RuleViolation = (String, String);

const HOLDERS: [&str; 16] = [
    "anyOf",
    "oneOf",
    "allOf",
    "not",
    "if",
    "then",
    "else",
    "items",
    "prefixItems",
    "additionalItems",
    "contains",
    "additionalProperties",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
    "contentSchema",
];

/// In document order, the root first.
pub(crate) struct Subschemas<'a>(Vec<Position<'a>>);

pub(crate) struct Position<'a> {
    pub(crate) schema: &'a Json,
    /// The keyword that holds it; empty for the root.
    pub(crate) via: &'a str,
    /// Its name or index under that keyword.
    token: Option<Text>,
    parent: Option<usize>,
    /// An earlier subschema has its header's name.
    pub(crate) repeats_header: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Subschema<'a> {
    all: &'a [Position<'a>],
    position: &'a Position<'a>,
}

impl<'a> Subschemas<'a> {
    pub(crate) fn of(root: &'a Json) -> Self {
        let (mut found, mut headers) = (Vec::new(), Set::default());
        let mut pending = vec![(root, "", None, None)];
        while let Some((schema, via, token, parent)) = pending.pop() {
            let first = pending.len();
            for (key, value) in schema.as_object().into_iter().flatten() {
                let mut hold =
                    |child, token| pending.push((child, key.as_str(), token, Some(found.len())));
                match value {
                    Json::Object(table) if SCHEMA_TABLES.contains(&key.as_str()) => {
                        table.iter().for_each(|(name, child)| hold(child, Some(name.clone())))
                    }
                    _ if !HOLDERS.contains(&key.as_str()) => {}
                    Json::Array(list) => (0_usize..)
                        .zip(list.iter())
                        .for_each(|(index, child)| hold(child, Some(index.to_string().into()))),
                    _ => hold(value, None),
                }
            }
            pending.get_mut(first..).into_iter().for_each(<[_]>::reverse);
            let header = schema.get(Keyword::Header.name()).and_then(Json::as_str);
            let repeats_header = header.is_some_and(|it| !headers.insert(it.to_ascii_lowercase()));
            found.push(Position { schema, via, token, parent, repeats_header });
        }
        Self(found)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Subschema<'_>> {
        self.0.iter().map(|position| Subschema { all: &self.0, position })
    }
}

impl<'a> Deref for Subschema<'a> {
    type Target = Position<'a>;

    fn deref(&self) -> &Position<'a> {
        self.position
    }
}

impl<'a> Subschema<'a> {
    pub(crate) fn root(&self) -> &'a Json {
        self.all.first().unwrap_or(self.position).schema
    }

    pub(crate) fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// Itself and what holds it, up to but without the root.
    pub(crate) fn way_up(&self) -> impl Iterator<Item = &'a Position<'a>> {
        let all = self.all;
        std::iter::successors(Some(self.position), move |it| all.get(it.parent?))
            .filter(|it| it.parent.is_some())
    }

    /// The JSON Pointer, from the tool, of what lies `below` it.
    pub(crate) fn pointer(&self, below: &[&str]) -> String {
        let way: Vec<_> = self.way_up().collect();
        let tokens = way.iter().rev().flat_map(|it| [Some(it.via), it.token.as_deref()]).flatten();
        let mut pointer = "/inputSchema".to_owned();
        tokens.chain(below.iter().copied()).for_each(|token| push_token(&mut pointer, token));
        pointer
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.schema.get(key).is_some()
    }

    pub(crate) fn word(&self, key: &str) -> Option<&str> {
        self.schema.get(key)?.as_str()
    }

    pub(crate) fn list(&self, key: &str) -> &[Json] {
        self.schema.get(key).and_then(Json::as_array).unwrap_or_default()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Text> {
        self.schema.as_object().into_iter().flat_map(Map::keys)
    }

    /// The value of `key`, unless that holds subschemas.
    pub(crate) fn data(&self, key: &str) -> Option<&Json> {
        self.schema.get(key).filter(|_| !HOLDERS.contains(&key) && !SCHEMA_TABLES.contains(&key))
    }

    /// The names in the table under `key`.
    pub(crate) fn names_in(&self, key: &str) -> impl Iterator<Item = &Text> {
        self.schema.get(key).and_then(Json::as_object).into_iter().flat_map(Map::keys)
    }

    pub(crate) fn has_type(&self, name: &str) -> bool {
        self.word("type") == Some(name)
            || self.list("type").iter().any(|it| it.as_str() == Some(name))
    }

    pub(crate) fn here(&self, is_broken: bool, message: &str) -> Vec<RuleViolation> {
        Vec::from_iter(is_broken.then(|| (self.pointer(&[]), message.to_owned())))
    }

    /// A violation at `key`, if it is there.
    pub(crate) fn at(&self, key: &str, is_broken: bool, message: &str) -> Vec<RuleViolation> {
        let violation = || (self.pointer(&[key]), message.to_owned());
        Vec::from_iter((is_broken && self.has(key)).then(violation))
    }
}
