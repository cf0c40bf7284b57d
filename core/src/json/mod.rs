//! The JSON value that documents and arguments are held in.
//!
//! It differs from `serde_json::Value` where this crate needs it to: strings are slices of the
//! input, numbers keep their digits, and a clone is a reference count.

mod integers;
mod map;
mod number;
mod parse;
pub(crate) mod pointer;
mod sloppy;
mod write;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;

pub(crate) use integers::integer_digits;
pub(crate) use map::{Iter as Members, Map};
pub(crate) use number::{MAX_SAFE_INTEGER, Number};
pub(crate) use parse::{Ambiguity, Parsed, parse, parse_leniently};
pub(crate) use pointer::{Step, join_pointer, push_token};
pub(crate) use sloppy::{parse_arguments, parse_sloppy};
pub(crate) use write::Writer;

/// A shared string.
pub(crate) type Text = arcstr::Substr;

/// Distinct values in the order that they came.
pub(crate) type Set<V> = IndexSet<V, foldhash::fast::RandomState>;

/// A [`Text`] from a literal, without allocating.
macro_rules! text {
    ($literal:expr) => {
        arcstr::Substr::full(arcstr::literal!($literal))
    };
}
pub(crate) use text;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Arc<Vec<Json>>),
    Object(Arc<Map<Json>>),
}

impl Json {
    pub(crate) fn array(items: impl IntoIterator<Item = Json>) -> Self {
        Self::Array(Arc::new(items.into_iter().collect()))
    }

    pub(crate) fn object(members: impl IntoIterator<Item = (Text, Json)>) -> Self {
        Self::Object(Arc::new(members.into_iter().collect()))
    }

    pub(crate) fn string(text: impl Into<Text>) -> Self {
        Self::String(text.into())
    }

    pub(crate) fn integer(value: i64) -> Self {
        Self::Number(Number(value.to_string().into()))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn as_text(&self) -> Option<&Text> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    pub(crate) fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number.to_f64()) } else { None }
    }

    pub(crate) fn as_array(&self) -> Option<&[Json]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub(crate) fn as_object(&self) -> Option<&Map<Json>> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    pub(crate) fn as_array_mut(&mut self) -> Option<&mut Vec<Json>> {
        if let Self::Array(items) = self { Some(Arc::make_mut(items)) } else { None }
    }

    pub(crate) fn as_object_mut(&mut self) -> Option<&mut Map<Json>> {
        if let Self::Object(members) = self { Some(Arc::make_mut(members)) } else { None }
    }

    /// The members of an object, and none of anything else.
    pub(crate) fn members_mut(&mut self) -> impl Iterator<Item = (&Text, &mut Json)> {
        self.as_object_mut().into_iter().flat_map(Map::iter_mut)
    }

    /// The member `key`, if this is an object that has it.
    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        self.as_object()?.get(key)
    }

    /// Whether the two are equal. That is known at once where one is a clone of the other.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Object(own), Self::Object(other)) if Arc::ptr_eq(own, other))
            || self == other
    }

    /// How many arrays and objects nest here; 0 for a scalar.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Array(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Object(members) => 1 + members.values().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// About how many bytes its text has.
    pub(crate) fn size(&self) -> usize {
        2 + match self {
            Self::Null | Self::Bool(_) => 2,
            Self::Number(number) => number.text().len(),
            Self::String(text) => text.len(),
            Self::Array(items) => items.iter().map(Self::size).sum(),
            Self::Object(members) => members.iter().map(|(key, it)| key.len() + it.size()).sum(),
        }
    }

    /// A copy for libraries that need one. Integers beyond 64 bits become doubles.
    pub(crate) fn to_serde(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(number) => number.to_serde().into(),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(Self::to_serde).collect(),
            Self::Object(members) => {
                members.iter().map(|(key, value)| (key.as_str(), value.to_serde())).collect()
            }
        }
    }
}

impl Eq for Json {}

/// As with equality, neither the order of members nor the spelling of a number counts.
impl Hash for Json {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(value) => value.hash(state),
            Self::Number(number) => number.hash(state),
            Self::String(text) => text.hash(state),
            Self::Array(items) => items.hash(state),
            Self::Object(members) => {
                // What was hashed so far has the table's random seed in it.
                let each = foldhash::quality::FixedState::with_seed(state.finish());
                state.write_u64(
                    members.iter().map(|it| each.hash_one(it)).fold(0, u64::wrapping_add),
                );
            }
        }
    }
}

impl From<Map<Json>> for Json {
    fn from(members: Map<Json>) -> Self {
        Self::Object(Arc::new(members))
    }
}

impl From<serde_json::Number> for Json {
    fn from(number: serde_json::Number) -> Self {
        Self::Number(Number::of(number))
    }
}

/// Members keep their order, which those of a `serde_json::Value` do only with `preserve_order`.
impl serde::Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Array(items) => out.collect_seq(items.iter()),
            Self::Object(members) => {
                out.collect_map(members.iter().map(|(key, it)| (key.as_str(), it)))
            }
            scalar => scalar.to_serde().serialize(out),
        }
    }
}

/// Compact JSON text.
impl std::fmt::Display for Json {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut writer = Writer::default();
        writer.value(self);
        formatter.write_str(&writer.finish())
    }
}

#[cfg(test)]
pub(crate) fn json(text: &str) -> Json {
    parse(text, 128).unwrap().value
}
