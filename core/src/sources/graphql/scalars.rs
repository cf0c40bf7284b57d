//! The JSON Schemas of scalars.

use std::collections::{BTreeMap, BTreeSet};

use apollo_compiler::{Name, Schema};
use serde::Deserialize;
use serde_json::Value;

use super::keywords::{schema_of, typed};
use super::ordered::Ordered;
use crate::diagnostic::{Code, Error, Finding, Grade};
use crate::json::{self, Json, Map, Text, text};
use crate::schema::{Id, Types, read_option};
use crate::sources::references::for_each_reference;

/// Custom scalars were assumed to be strings. GraphQL does not say what they take. Other values are
/// refused. Map each one in the `scalars` option; mapping it to `string` also ends this.
const SCALARS_DEFAULTED: Code = Code::new("scalars-defaulted", Grade::Warning);

/// An entry of `scalars` names no custom scalar.
const SCALAR_UNKNOWN: Code = Code::new("scalar-unknown", Grade::Warning);

const WORDS: [&str; 7] = ["string", "integer", "number", "boolean", "object", "array", "any"];

/// How deep a mapping's own JSON Schema may nest.
const MAX_DEPTH: usize = 32;

/// What custom scalars take, by name. Every entry has been checked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Ordered>")]
pub struct Scalars(BTreeMap<String, Scalar>);

#[derive(Clone, Debug)]
pub(super) struct Scalar {
    /// Refuses null, which the GraphQL type around the scalar allows or not.
    pub(super) schema: Map<Json>,
    /// Whether it refers to parts of itself, which it expects at `#/$defs/` and its name.
    pub(super) has_references: bool,
}

impl Scalars {
    /// Maps the scalar `name` to the text of a JSON Schema, or to one of the words `string`,
    /// `integer`, `number`, `boolean`, `object`, `array` and `any`.
    ///
    /// ```
    /// let mut scalars = toolshape::graphql::Scalars::default();
    /// scalars.insert("Cents", "integer")?;
    /// scalars.insert("Day", r#"{"type": "string", "format": "date"}"#)?;
    /// assert!(scalars.insert("Ratio", "float").is_err());
    /// # Ok::<(), toolshape::Error>(())
    /// ```
    pub fn insert(&mut self, name: &str, mapping: &str) -> Result<(), Error> {
        self.insert_value(name, Json::string(mapping))
    }

    fn insert_value(&mut self, name: &str, mapping: Json) -> Result<(), Error> {
        let scalar = match mapping {
            Json::String(word) if WORDS.contains(&word.as_str()) => from_word(&word),
            Json::String(text) if text.contains('{') => {
                return self.insert_value(name, json::parse(&text, MAX_DEPTH)?.value);
            }
            schema @ Json::Object(_) => from_schema(name, &schema).map_err(|cause| {
                Error::option(format!(
                    "the JSON Schema for the scalar `{name}` is unusable: {cause}"
                ))
            })?,
            other => {
                return Err(Error::option(format!(
                    "the scalar `{name}` is mapped to {other}; use one of {}, or a JSON Schema",
                    WORDS.join(", ")
                )));
            }
        };
        self.0.insert(name.to_owned(), scalar);
        Ok(())
    }

    /// The schema of a built-in, mapped or JSON scalar. `None` where the default applies.
    pub(super) fn get(&self, name: &str) -> Option<Scalar> {
        let is_named = |known: &str| name.eq_ignore_ascii_case(known);
        Some(match name {
            "String" | "ID" => from_word("string"),
            "Float" => from_word("number"),
            "Boolean" => from_word("boolean"),
            "Int" => {
                let mut scalar = from_word("integer");
                scalar.schema.insert(text!("minimum"), Json::integer(i32::MIN.into()));
                scalar.schema.insert(text!("maximum"), Json::integer(i32::MAX.into()));
                scalar
            }
            _ if self.0.contains_key(name) => return self.0.get(name).cloned(),
            _ if is_named("JSON") || is_named("JSONB") => from_word("any"),
            _ if is_named("JSONObject") => from_word("object"),
            _ => return None,
        })
    }

    pub(super) fn is_integer(&self, name: &str) -> bool {
        let word = self.0.get(name).and_then(|scalar| scalar.schema.get("type")?.as_str());
        word == Some("integer") && !matches!(name, "String" | "ID" | "Float" | "Boolean")
    }

    /// The warnings for idle entries, and for the scalars that took the default.
    pub(super) fn findings(&self, schema: &Schema, defaulted: &BTreeSet<Name>) -> Vec<Finding> {
        let is_custom = |name: &str| schema.get_scalar(name).is_some_and(|it| !it.is_built_in());
        let idle = self.0.keys().filter(|name| !is_custom(name)).map(|name| {
            let message = format!(
                "`{name}` is mapped, but the schema has no custom scalar of that name; \
                 check its spelling or remove the mapping"
            );
            SCALAR_UNKNOWN.at("", message)
        });
        let defaults = defaulted.first().map(|first| {
            let names: Vec<_> = defaulted.iter().map(Name::as_str).collect();
            let message = format!(
                "custom scalars typed as strings by default: {}. Non-string arguments for them will \
                 be refused; map each with the `scalars` option, or as in `--scalar {first}:string`",
                names.join(", ")
            );
            SCALARS_DEFAULTED.at("", message)
        });
        idle.chain(defaults).map(|remark| remark.about("")).collect()
    }
}

impl TryFrom<BTreeMap<String, Value>> for Scalars {
    type Error = Error;

    fn try_from(mappings: BTreeMap<String, Value>) -> Result<Self, Error> {
        let read = |(name, mapping)| Some((name, Ordered::deserialize(mapping).ok()?));
        // Reading one JSON value as another cannot fail.
        Self::try_from(mappings.into_iter().filter_map(read).collect::<BTreeMap<_, _>>())
    }
}

impl TryFrom<BTreeMap<String, Ordered>> for Scalars {
    type Error = Error;

    fn try_from(mappings: BTreeMap<String, Ordered>) -> Result<Self, Error> {
        let mut scalars = Self::default();
        mappings
            .into_iter()
            .try_for_each(|(name, Ordered(mapping))| scalars.insert_value(&name, mapping))?;
        Ok(scalars)
    }
}

impl Default for Scalar {
    fn default() -> Self {
        from_word("string")
    }
}

fn from_word(word: &str) -> Scalar {
    let schema = match word {
        "any" => {
            let types = ["string", "number", "boolean", "object", "array"].map(Json::string);
            schema_of(text!("type"), Json::array(types))
        }
        _ => typed(word),
    };
    Scalar { schema, has_references: false }
}

fn from_schema(name: &str, source: &Json) -> Result<Scalar, String> {
    let mut root = json::parse(&source.to_string(), MAX_DEPTH)
        .map_err(|_| format!("it nests more than {MAX_DEPTH} levels deep"))?
        .value;
    if let Some(schema) = root.as_object_mut() {
        schema.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "$id" | "nullable"));
    }
    let (written, mut has_references) = (root.clone(), false);
    for_each_reference(&mut root, &mut |reference| {
        has_references = true;
        rebase(reference, name)
    })?;
    let tree = read_option(&written, name.into())
        .map_err(|fault| format!("`{}` {}", fault.pointer, fault.message))?;
    let mut schema = root.as_object().cloned().unwrap_or_default();
    if schema.keys().all(|keyword| keyword == "description" || keyword == "title") {
        schema.extend(from_word("any").schema);
    } else if tree[Id::ROOT].admits.meets(Types::NULL) {
        refuse_null(&mut schema);
    }
    Ok(Scalar { schema, has_references })
}

fn refuse_null(schema: &mut Map<Json>) {
    match schema.get_mut("type").and_then(Json::as_array_mut) {
        Some(types) if types.len() > 1 => types.retain(|it| it.as_str() != Some("null")),
        _ => {
            let null = Json::from(typed("null"));
            let refused = match schema.remove("not") {
                Some(other) => schema_of(text!("anyOf"), Json::array([other, null])).into(),
                None => null,
            };
            schema.insert(text!("not"), refused);
        }
    }
}

/// Makes a reference to the mapping's own parts hold once that is the definition `name` of a tool.
fn rebase(reference: &mut Text, name: &str) -> Result<(), String> {
    let pointer = reference.strip_prefix('#').filter(|it| it.is_empty() || it.starts_with('/'));
    let pointer = pointer.ok_or_else(|| {
        format!("it refers to {reference:?}; refer only to its own parts, as `#/$defs/x`")
    })?;
    *reference = format!("#/$defs/{name}{pointer}").into();
    Ok(())
}
