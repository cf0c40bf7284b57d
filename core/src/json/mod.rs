//! The JSON value that documents and arguments are held in.
//!
//! It differs from `serde_json::Value` where this crate needs it to: strings are slices of the
//! input, numbers keep their digits, and a clone is a reference count.

mod instance;
mod map;
mod parse;
pub(crate) mod pointer;
mod write;

use std::sync::Arc;

use indexmap::IndexSet;

pub(crate) use instance::Instance;
pub(crate) use map::Map;
pub(crate) use parse::{Ambiguity, Parsed, parse, parse_leniently};
pub(crate) use pointer::{Step, join_pointer, push_token};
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

/// The largest integer that a double, and so JavaScript, tells apart from the next one.
pub(crate) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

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

/// A finite number, as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Number(Text);

impl Number {
    pub(crate) fn text(&self) -> &Text {
        &self.0
    }

    pub(crate) fn to_f64(&self) -> f64 {
        self.0.parse().unwrap_or_default()
    }

    /// Whether it is written with neither a fraction nor an exponent.
    pub(crate) fn is_plain_integer(&self) -> bool {
        !self.0.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.is_plain_integer() || self.to_f64().fract() == 0.0
    }

    /// Whether it is an integer that a double may round. From 1e21 on, only plain digits count: an
    /// exponent there is how doubles are written.
    pub(crate) fn is_long_integer(&self) -> bool {
        self.is_unsafe() && (self.is_plain_integer() || self.to_f64().abs() < 1e21)
    }

    /// Whether it lies where doubles no longer hold every integer.
    pub(crate) fn is_unsafe(&self) -> bool {
        self.to_f64().abs() > MAX_SAFE_INTEGER
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        let both_exact = self.is_plain_integer() && other.is_plain_integer() && self.is_unsafe();
        self.0 == other.0 || (!both_exact && self.to_f64() == other.to_f64())
    }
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

    /// A copy for libraries that need one. Integers past 64 bits become doubles.
    pub(crate) fn to_serde(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(number) => {
                number.0.parse().map(serde_json::Value::Number).unwrap_or_default()
            }
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(Self::to_serde).collect(),
            Self::Object(members) => {
                members.iter().map(|(key, value)| (key.as_str(), value.to_serde())).collect()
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
        Self::Number(Number(number.to_string().into()))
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
