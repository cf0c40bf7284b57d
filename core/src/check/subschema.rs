//! The rules about each subschema.

use percent_encoding::percent_decode_str;

use super::Breach;
use crate::headers::is_token;
use crate::json::{Json, Map, Set, Text, join_pointer};
use crate::names::NameRule;
use crate::profile::Rule;
use crate::schema::{Keyword, Types, is_anchored};

const TABLES: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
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

pub(super) struct Subschema<'a> {
    root: &'a Json,
    schema: &'a Json,
    pointer: String,
    /// The keyword that holds it; empty for the root.
    via: &'a str,
    /// Nothing but `properties` leads to it.
    is_on_property_chain: bool,
    /// An earlier subschema has its header's name.
    repeats_header: bool,
}

/// Every subschema as it is written, used or not, in document order.
pub(super) fn all(root: &Json) -> Vec<Subschema<'_>> {
    let (mut found, mut headers) = (Vec::new(), Set::default());
    let mut pending = vec![(root, "/inputSchema".to_owned(), "", true)];
    while let Some((schema, pointer, via, is_on_property_chain)) = pending.pop() {
        let first = pending.len();
        for (key, value) in schema.as_object().into_iter().flatten() {
            let mut hold = |token: Option<&str>, child| {
                let at = join_pointer(&pointer, key);
                let at = token.map_or_else(|| at.clone(), |token| join_pointer(&at, token));
                pending.push((
                    child,
                    at,
                    key.as_str(),
                    is_on_property_chain && key == "properties",
                ));
            };
            match value {
                Json::Object(table) if TABLES.contains(&key.as_str()) => {
                    table.iter().for_each(|(name, child)| hold(Some(name), child))
                }
                _ if !HOLDERS.contains(&key.as_str()) => {}
                Json::Array(list) => list
                    .iter()
                    .enumerate()
                    .for_each(|(index, child)| hold(Some(&index.to_string()), child)),
                _ => hold(None, value),
            }
        }
        pending.get_mut(first..).into_iter().for_each(<[_]>::reverse);
        let header = schema.get(Keyword::Header.name()).and_then(Json::as_str);
        let repeats_header = header.is_some_and(|name| !headers.insert(name.to_ascii_lowercase()));
        found.push(Subschema { root, schema, pointer, via, is_on_property_chain, repeats_header });
    }
    found
}

impl Subschema<'_> {
    fn has(&self, key: &str) -> bool {
        self.schema.get(key).is_some()
    }

    fn word(&self, key: &str) -> Option<&str> {
        self.schema.get(key)?.as_str()
    }

    fn list(&self, key: &str) -> &[Json] {
        self.schema.get(key).and_then(Json::as_array).unwrap_or_default()
    }

    fn keys(&self) -> impl Iterator<Item = &Text> {
        self.schema.as_object().into_iter().flat_map(Map::keys)
    }

    fn properties(&self) -> impl Iterator<Item = &Text> {
        self.schema.get("properties").and_then(Json::as_object).into_iter().flat_map(Map::keys)
    }

    fn is(&self, name: &str) -> bool {
        self.word("type") == Some(name)
            || self.list("type").iter().any(|it| it.as_str() == Some(name))
    }

    fn is_object(&self) -> bool {
        self.is("object") || self.has("properties")
    }

    fn here(&self, is_breached: bool, message: &str) -> Vec<Breach> {
        Vec::from_iter(is_breached.then(|| (self.pointer.clone(), message.to_owned())))
    }

    fn at(&self, key: &str, is_breached: bool, message: &str) -> Vec<Breach> {
        Vec::from_iter(
            (is_breached && self.has(key))
                .then(|| (join_pointer(&self.pointer, key), message.to_owned())),
        )
    }

    fn keywords(&self, is_refused: impl Fn(&str) -> bool, message: &str) -> Vec<Breach> {
        self.keys().flat_map(|key| self.at(key, is_refused(key), message)).collect()
    }

    fn names(
        &self,
        is_refused: impl Fn(&str) -> bool,
        message: impl Fn() -> String,
    ) -> Vec<Breach> {
        let at = |name: &Text| join_pointer(&join_pointer(&self.pointer, "properties"), name);
        self.properties()
            .filter(|name| is_refused(name))
            .map(|name| (at(name), message()))
            .collect()
    }

    fn illegal_names(&self, rule: &NameRule) -> Vec<Breach> {
        self.names(|name| !rule.alphabet().allows(name), || format!("its name must be {rule}"))
    }

    pub(super) fn breaches(&self, rule: &Rule) -> Vec<Breach> {
        const NOT_TAKEN: &str = "the target does not take this keyword";
        const NOT_AT_ROOT: &str = "the target does not take this keyword at the root";
        let among = |names: &[String], name: &str| names.iter().any(|it| it == name);
        let is_root = self.via.is_empty();
        let members = self.list("enum");
        let stands_for_the_rest = matches!(
            self.via,
            "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems"
        );
        match rule {
            Rule::NoBooleanSchemas => self.here(
                matches!(self.schema, Json::Bool(_)) && !stands_for_the_rest,
                "must be an object, not `true` or `false`",
            ),
            _ if self.schema.as_object().is_none() => Vec::new(),
            Rule::PropertyNames(rule) => self.illegal_names(rule),
            Rule::TopLevelNames(rule) if is_root => self.illegal_names(rule),
            Rule::ReservedNames(names) => {
                self.names(|name| among(names, name), || "the target reserves this name".to_owned())
            }
            Rule::RootWithout(names) if is_root => {
                self.keywords(|key| among(names, key), NOT_AT_ROOT)
            }
            Rule::RootOnly(names) if is_root => {
                self.keywords(|key| !among(names, key), NOT_AT_ROOT)
            }
            Rule::WithoutKeywords(names) => self.keywords(|key| among(names, key), NOT_TAKEN),
            Rule::OnlyKeywords(names) => self.keywords(|key| !among(names, key), NOT_TAKEN),
            Rule::ValidSchema => self.at(
                "$ref",
                !self.reference_resolves(),
                "must point at a schema inside this one",
            ),
            Rule::HeaderAnnotations => self
                .header_fault()
                .map(|fault| self.at(Keyword::Header.name(), true, fault))
                .unwrap_or_default(),
            Rule::Typed => self.here(
                !(self.has("type")
                    || self.has("anyOf")
                    || self.has("$ref")
                    || stands_for_the_rest
                    || self.via == "propertyNames"),
                "must have a `type`",
            ),
            Rule::SingleType => {
                self.at("type", self.word("type").is_none(), "must be one type, not a list")
            }
            Rule::NoNullType => self.at("type", self.is("null"), "must not be null"),
            Rule::NoNullDefault => self.at(
                "default",
                self.schema.get("default").is_some_and(Json::is_null),
                "must not be null",
            ),
            Rule::ArrayItems => self.here(
                self.is("array") && self.schema.get("items").and_then(Json::as_object).is_none(),
                "an array must have one schema as its `items`",
            ),
            Rule::DeclaredRequired => {
                let is_declared = |name: &str| {
                    self.schema.get("properties").is_some_and(|all| all.get(name).is_some())
                };
                self.at(
                    "required",
                    !self.list("required").iter().filter_map(Json::as_str).all(is_declared),
                    "names a property that is not declared beside it",
                )
            }
            Rule::StringEnums => self.at(
                "enum",
                members.iter().any(|it| it.as_str().is_none_or(str::is_empty)),
                "its members must be strings, and not empty",
            ),
            Rule::UniformEnums => {
                let is_uniform =
                    Types::of_all(members).single().is_some_and(|only| Types::SCALAR.meets(only));
                self.at(
                    "enum",
                    !is_uniform,
                    "its members must be all strings, all numbers or all booleans",
                )
            }
            Rule::PrimitiveEnums => self.at(
                "enum",
                Types::of_all(members).meets(Types::OBJECT | Types::ARRAY),
                "its members must not be objects or arrays",
            ),
            Rule::ClosedObjects => {
                let is_closed = self.schema.get("additionalProperties") == Some(&Json::Bool(false))
                    && self.has("properties");
                self.here(
                    self.is_object() && !is_closed,
                    "an object must have `properties` and say \"additionalProperties\": false",
                )
            }
            Rule::ClosedByDefault => self.here(
                !is_root
                    && self.is_object()
                    && self.properties().next().is_none()
                    && !self.has("additionalProperties"),
                "takes no keys here unless it says \"additionalProperties\": true",
            ),
            Rule::AllRequired => {
                let required: Set<&str> =
                    self.list("required").iter().filter_map(Json::as_str).collect();
                let optional =
                    self.names(|name| !required.contains(name), || "must be required".to_owned());
                [
                    self.here(
                        self.is_object() && !self.has("required") && optional.is_empty(),
                        "an object must have `required`",
                    ),
                    optional,
                ]
                .concat()
            }
            Rule::ObjectsHaveProperties => self.here(
                !is_root && self.is_object() && self.properties().next().is_none(),
                "an object must declare a property",
            ),
            Rule::NoEmptyProperties => {
                self.at("properties", self.properties().next().is_none(), "must not be empty")
            }
            Rule::Formats(names) => self.at(
                "format",
                !among(names, self.word("format").unwrap_or_default()),
                &format!("the target's formats are {}", names.join(", ")),
            ),
            Rule::PatternsWithout(constructs) => self.patterns(
                |pattern| constructs.iter().any(|it| it.is_in(pattern)),
                "uses syntax that the target's patterns lack",
            ),
            Rule::AnchoredPatterns => {
                self.patterns(|pattern| !is_anchored(pattern), "must be anchored with ^ and $")
            }
            Rule::MaxValue { keywords, most } => {
                let is_over = |key: &str| {
                    among(keywords, key)
                        && self
                            .schema
                            .get(key)
                            .and_then(Json::as_f64)
                            .is_some_and(|it| it > *most as f64)
                };
                self.keywords(is_over, &format!("must be at most {most}"))
            }
            Rule::IntegerBoundsOnly => self.keywords(
                |key| {
                    Keyword::named(key).applies_to() == Types::NUMBER
                        && (!self.is("integer") || self.is("number"))
                },
                "counts only on an integer",
            ),
            Rule::ReferencesIntoDefs => self.at(
                "$ref",
                !self.word("$ref").is_some_and(|it| it.starts_with("#/$defs/")),
                "must begin with #/$defs/",
            ),
            Rule::BareReferences => {
                self.at("$ref", self.keys().count() > 1, "must have nothing beside it")
            }
            Rule::BareUnions => {
                self.at("anyOf", self.keys().count() > 1, "must have nothing beside it")
            }
            Rule::PlainUnions => {
                let is_crowded =
                    self.keys().filter(|key| !Keyword::named(key).is_annotation()).count() > 1;
                [
                    self.at("anyOf", is_crowded, "must have only annotations beside it"),
                    self.at("oneOf", is_crowded, "must have only annotations beside it"),
                ]
                .concat()
            }
            _ => Vec::new(),
        }
    }

    fn patterns(&self, is_refused: impl Fn(&str) -> bool, message: &str) -> Vec<Breach> {
        let mut keys = self
            .schema
            .get("patternProperties")
            .and_then(Json::as_object)
            .into_iter()
            .flat_map(Map::keys);
        [
            self.at("pattern", self.word("pattern").is_some_and(&is_refused), message),
            self.at("patternProperties", keys.any(|it| is_refused(it)), message),
        ]
        .concat()
    }

    /// Reading the schema finds the faults of references that are in use. This finds the others.
    fn reference_resolves(&self) -> bool {
        let Some(reference) = self.word("$ref").filter(|_| self.root.get("$id").is_none()) else {
            return true;
        };
        let Some(pointer) = reference.strip_prefix("#/") else { return reference.starts_with('#') };
        let step = |schema: &Json, token: &str| {
            let token = token.replace("~1", "/").replace("~0", "~");
            schema
                .get(&token)
                .or_else(|| schema.as_array()?.get(token.parse::<usize>().ok()?))
                .cloned()
        };
        percent_decode_str(pointer)
            .decode_utf8_lossy()
            .split('/')
            .try_fold(self.root.clone(), |schema, token| step(&schema, token))
            .is_some()
    }

    fn header_fault(&self) -> Option<&'static str> {
        Some(match self.schema.get(Keyword::Header.name())? {
            name if !name.as_str().is_some_and(is_token) => {
                "must be a header's name, made of ASCII letters, digits and hyphens"
            }
            _ if self.repeats_header => "repeats a header's name",
            _ if !self.is_on_property_chain || self.via.is_empty() => {
                "must be on a property reached through `properties` alone"
            }
            _ if !matches!(self.word("type"), Some("string" | "integer" | "boolean")) => {
                "must be on a plain string, integer or boolean"
            }
            _ => return None,
        })
    }
}
