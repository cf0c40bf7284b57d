//! What a block says about several properties at once, such as "one of `id` and `name`".

use crate::json::{Json, Map, Set, Text};

/// The keywords that make up a condition. Those of one schema stay together, as `if` needs `then`.
pub(super) const KEYWORDS: [&str; 9] = [
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
];

/// Keywords that judge all of an object's properties, and so would reach into other blocks.
pub(super) const WHOLE_OBJECT_KEYWORDS: [&str; 6] =
    ["patternProperties", "propertyNames", "minProperties", "maxProperties", "const", "enum"];

/// What a condition depends on.
#[derive(Default)]
pub(super) struct Reach {
    pub(super) names: Vec<Text>,
    /// A keyword by which it may depend on any property at all.
    pub(super) unbounded_by: Option<Text>,
}

impl Reach {
    pub(super) fn of(condition: &Json) -> Self {
        let mut reach = Self::default();
        reach.add(condition);
        reach
    }

    fn add(&mut self, schema: &Json) {
        match schema {
            // A member of `required`, or of a list in `dependentRequired`.
            Json::String(name) => self.names.push(name.clone()),
            Json::Array(members) => members.iter().for_each(|member| self.add(member)),
            Json::Object(keywords) => {
                keywords.iter().for_each(|(keyword, value)| self.add_keyword(keyword, value));
            }
            _ => {}
        }
    }

    fn add_keyword(&mut self, keyword: &Text, value: &Json) {
        let members = value.as_object().into_iter();
        match keyword.as_str() {
            "properties" => self.names.extend(members.flat_map(Map::keys).cloned()),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                for (name, consequence) in members.flatten() {
                    self.names.push(name.clone());
                    self.add(consequence);
                }
            }
            "required" | "allOf" => self.add(value),
            "additionalProperties" | "unevaluatedProperties" | "$ref" => {
                self.unbounded_by = Some(keyword.clone());
            }
            other if WHOLE_OBJECT_KEYWORDS.contains(&other) => {
                self.unbounded_by = Some(keyword.clone());
            }
            other if KEYWORDS.contains(&other) => self.add(value),
            _ => {}
        }
    }
}

/// The properties that a condition asks for or makes room for, and not those that it only tests for
/// or forbids.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) required: Set<Text>,
    pub(super) declared: Set<Text>,
    /// Those that an `if` declares. It asks for none of them, but they count as evaluated.
    pub(super) tested: Set<Text>,
}

impl Wanted {
    pub(super) fn by(condition: &Json) -> Self {
        let mut wanted = Self::default();
        wanted.add(condition);
        wanted
    }

    fn add(&mut self, schema: &Json) {
        match schema {
            Json::String(name) => drop(self.required.insert(name.clone())),
            Json::Array(members) => members.iter().for_each(|member| self.add(member)),
            _ => {}
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let members = value.as_object().into_iter().flatten();
            match keyword.as_str() {
                "properties" => {
                    let usable = members.filter(|(_, schema)| **schema != Json::Bool(false));
                    self.declared.extend(usable.map(|(name, _)| name.clone()));
                }
                "dependentRequired" | "dependentSchemas" | "dependencies" => {
                    members.for_each(|(_, consequence)| self.add(consequence));
                }
                "required" | "allOf" | "anyOf" | "oneOf" | "then" | "else" => self.add(value),
                "if" => {
                    let Self { declared, tested, .. } = Self::by(value);
                    self.tested.extend(declared.into_iter().chain(tested));
                }
                _ => {}
            }
        }
    }
}
