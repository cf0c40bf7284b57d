//! Lets the `jsonschema` crate validate a [`Json`] where it lies.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{self as validated, JsonNumber, NodeIdentity};

use super::{Json, Map, Number};

/// Names [`Json`] as the representation that a validator reads.
pub(crate) struct Instance;

impl validated::Json for Instance {
    type Node<'a> = &'a Json;
    type PreparedKey = String;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = 2;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(&Json) -> T) -> T {
        visit(&Json::string(string))
    }
}

impl JsonNumber for &Number {
    fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.parse().ok()
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.0)
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.0.parse().unwrap_or_else(|_| 0.into()))
    }

    fn is_integer(&self) -> bool {
        self.is_whole()
    }
}

impl<'a> validated::Node<'a, Instance> for &'a Json {
    type Object = &'a Map<Json>;
    type Array = &'a [Json];
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        Json::as_object(self)
    }

    fn as_array(&self) -> Option<Self::Array> {
        Json::as_array(self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        Json::as_str(self).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Self::Number> {
        if let Json::Number(number) = self { Some(number) } else { None }
    }

    fn as_boolean(&self) -> Option<bool> {
        if let Json::Bool(value) = self { Some(*value) } else { None }
    }

    fn is_null(&self) -> bool {
        Json::is_null(self)
    }

    fn json_type(&self) -> JsonType {
        match self {
            Json::Null => JsonType::Null,
            Json::Bool(_) => JsonType::Boolean,
            Json::Number(_) => JsonType::Number,
            Json::String(_) => JsonType::String,
            Json::Array(_) => JsonType::Array,
            Json::Object(_) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match (self, expected) {
            (Json::String(text), _) => expected.as_str() == Some(text),
            (Json::Array(items), serde_json::Value::Array(others)) => {
                items.len() == others.len()
                    && items.iter().zip(others).all(|(item, other)| item.equals_value(other))
            }
            (Json::Object(members), serde_json::Value::Object(others)) => {
                let has = |(key, other): (&String, _)| {
                    members.get(key.as_str()).is_some_and(|member| member.equals_value(other))
                };
                members.len() == others.len() && others.iter().all(has)
            }
            (Json::Array(_) | Json::Object(_), _) => false,
            _ => validated::cmp::equal(&self.to_serde(), expected),
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        Cow::Owned(self.to_serde())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(std::ptr::from_ref::<Json>(self).addr()))
    }
}

pub(crate) struct Members<'a>(super::map::Iter<'a, Json>);

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, &'a Json);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key.as_str(), value))
    }
}

impl<'a> validated::Object<'a, Instance> for &'a Map<Json> {
    type Node = &'a Json;
    type MemberName = &'a str;
    type MembersIter = Members<'a>;

    fn len(&self) -> usize {
        Map::len(self)
    }

    fn get(&self, key: &String) -> Option<&'a Json> {
        Map::get(self, key.as_str())
    }

    fn members(&self) -> Members<'a> {
        Members(self.iter())
    }
}

impl<'a> validated::Array<'a, Instance> for &'a [Json] {
    type Node = &'a Json;
    type ElementsIter = std::slice::Iter<'a, Json>;

    fn len(&self) -> usize {
        <[Json]>::len(self)
    }

    fn elements(&self) -> Self::ElementsIter {
        self.iter()
    }
}
