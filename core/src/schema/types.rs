//! Sets of JSON types.

use std::ops::{BitAnd, BitOr, Sub};

use crate::json::{Json, Text, text};

/// Numbers are split into integers and fractions, so that `integer` is a subset of `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const STRING: Self = Self(1);
    pub(crate) const INTEGER: Self = Self(2);
    const FRACTION: Self = Self(4);
    pub(crate) const NUMBER: Self = Self(2 | 4);
    pub(crate) const BOOLEAN: Self = Self(8);
    pub(crate) const SCALAR: Self = Self(15);
    pub(crate) const ARRAY: Self = Self(16);
    pub(crate) const OBJECT: Self = Self(32);
    pub(crate) const NULL: Self = Self(64);
    pub(crate) const ALL: Self = Self(127);

    const EACH: [Self; 7] = [
        Self::STRING,
        Self::NUMBER,
        Self::INTEGER,
        Self::BOOLEAN,
        Self::ARRAY,
        Self::OBJECT,
        Self::NULL,
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::EACH.into_iter().find(|one| one.name() == name)
    }

    pub(crate) fn of(value: &Json) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::Bool(_) => Self::BOOLEAN,
            Json::Number(number) if number.is_whole() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            Json::String(_) => Self::STRING,
            Json::Array(_) => Self::ARRAY,
            Json::Object(_) => Self::OBJECT,
        }
    }

    pub(crate) fn of_all(values: &[Json]) -> Self {
        values.iter().map(Self::of).fold(Self::NONE, BitOr::bitor)
    }

    /// Whether the two sets share a type.
    pub(crate) fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The fewest types of JSON Schema that cover the set.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        Self::EACH.into_iter().filter(move |&one| match one {
            Self::NUMBER => self.meets(Self::FRACTION),
            Self::INTEGER => self & Self::NUMBER == Self::INTEGER,
            _ => self.meets(one),
        })
    }

    /// The one type of JSON Schema that covers the set, if one does.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn single(self) -> Option<Self> {
        let mut each = self.each();
        each.next().filter(|_| each.next().is_none())
    }

    fn name(self) -> Text {
        match self {
            Self::STRING => text!("string"),
            Self::NUMBER => text!("number"),
            Self::INTEGER => text!("integer"),
            Self::BOOLEAN => text!("boolean"),
            Self::ARRAY => text!("array"),
            Self::OBJECT => text!("object"),
            _ => text!("null"),
        }
    }

    /// The value of a `type` keyword.
    pub(crate) fn to_json(self) -> Json {
        match self.single() {
            Some(one) => Json::String(one.name()),
            None => Json::array(self.each().map(|one| Json::String(one.name()))),
        }
    }

    pub(crate) fn joined(self, separator: &str) -> String {
        self.each().map(Self::name).collect::<Vec<_>>().join(separator)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
