//! Older drafts and OpenAPI, respelled as 2020-12 one schema object at a time.

use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Text, text};

/// A keyword of an older draft or of OpenAPI is written as JSON Schema 2020-12 writes it: `items`
/// as a list, a boolean `exclusiveMinimum`, `dependencies`, `definitions`, or the `$schema` itself.
pub(super) const DIALECT_UPGRADED: Code = Code::new("dialect-upgraded", Grade::Exact);

/// A keyword with no effect was dropped. The schema's own dialect ignores it, or its value means
/// nothing. Before draft 2019-09 that includes constraints beside a `$ref`.
pub(super) const KEYWORD_IGNORED: Code = Code::new("keyword-ignored", Grade::Warning);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Drafts 4, 6 and 7, which are read alike.
    Draft7,
    Draft2019,
    Draft2020,
}

impl Dialect {
    /// Without a `$schema` it is 2020-12, but older spellings are read in every dialect.
    pub(super) fn of(schema: &Json) -> Option<Self> {
        let Some(uri) = schema.get("$schema").and_then(Json::as_str).filter(|it| !it.is_empty())
        else {
            return Some(Self::Draft2020);
        };
        if uri.starts_with("https://spec.openapis.org/oas/3.") {
            return Some(Self::Draft2020);
        }
        // Snowplow's dialect only adds annotations.
        if uri.contains("://iglucentral.com/schemas/com.snowplowanalytics.self-desc/") {
            return Some(Self::Draft7);
        }
        let name = uri.split_once("://json-schema.org/")?.1.trim_end_matches('#');
        match name.trim_end_matches("schema").trim_end_matches("hyper-").trim_end_matches('/') {
            "draft-04" | "draft-05" | "draft-06" | "draft-07" => Some(Self::Draft7),
            "draft/2019-09" => Some(Self::Draft2019),
            "draft/2020-12" | "" => Some(Self::Draft2020),
            _ => None,
        }
    }

    /// Whether `key` belongs to a later draft, and so constrains nothing in this one.
    pub(super) fn predates(self, key: &str) -> bool {
        match key {
            "prefixItems" | "$dynamicRef" => self != Self::Draft2020,
            "unevaluatedProperties"
            | "unevaluatedItems"
            | "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "$recursiveRef" => self == Self::Draft7,
            _ => false,
        }
    }
}

/// What stands in 2020-12 for the member `key` of `schema`, if it is spelled in an older way.
pub(super) fn upgrade(key: &str, value: &Json, schema: &Map<Json>) -> Option<Vec<(Text, Json)>> {
    let is_true = |key: &str| schema.get(key) == Some(&Json::Bool(true));
    let renamed = |name: Text| Some(vec![(name, value.clone())]);
    match (key, value) {
        ("items", Json::Array(items)) if items.is_empty() => Some(Vec::new()),
        ("items", Json::Array(_)) => renamed(text!("prefixItems")),
        ("additionalItems", _) => match schema.get("items") {
            Some(Json::Array(_)) => renamed(text!("items")),
            _ => Some(Vec::new()),
        },
        ("minimum", _) if is_true("exclusiveMinimum") => renamed(text!("exclusiveMinimum")),
        ("maximum", _) if is_true("exclusiveMaximum") => renamed(text!("exclusiveMaximum")),
        ("exclusiveMinimum" | "exclusiveMaximum", Json::Bool(_)) => Some(Vec::new()),
        ("dependencies", Json::Object(members)) => {
            let (lists, schemas): (Map<Json>, Map<Json>) = members
                .iter()
                .map(|(name, it)| (name.clone(), it.clone()))
                .partition(|(_, it)| it.as_array().is_some());
            let parts = [(text!("dependentRequired"), lists), (text!("dependentSchemas"), schemas)];
            Some(
                parts
                    .into_iter()
                    .filter(|(_, part)| !part.is_empty())
                    .map(|(key, part)| (key, part.into()))
                    .collect(),
            )
        }
        _ => None,
    }
}
