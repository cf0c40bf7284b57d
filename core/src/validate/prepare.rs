//! A schema as the tree writes it, changed into what the `jsonschema` crate is given.

use serde_json::{Value, json};

use super::keywords::{EXACT_CONST, EXACT_ENUM, NUMERIC, STEP};
use crate::json::{Json, Map, Set, Text};
use crate::pattern::KeyPattern;

/// The subschemas in the operand of `keyword`.
fn subschemas<'a>(keyword: &str, operand: &'a Json) -> impl Iterator<Item = &'a Json> + use<'a> {
    let (listed, named) = match keyword {
        "$defs" | "properties" | "patternProperties" | "dependentSchemas" => {
            (None, operand.as_object())
        }
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => (operand.as_array(), None),
        "not"
        | "if"
        | "then"
        | "else"
        | "items"
        | "contains"
        | "propertyNames"
        | "additionalProperties"
        | "unevaluatedItems"
        | "unevaluatedProperties" => (Some(std::slice::from_ref(operand)), None),
        _ => (None, None),
    };
    listed.into_iter().flatten().chain(named.into_iter().flat_map(Map::values))
}

fn members(schema: &Json) -> impl Iterator<Item = (&str, &Json)> {
    schema.as_object().into_iter().flatten().map(|(keyword, operand)| (keyword.as_str(), operand))
}

/// Whether the crate compares with this value exactly.
fn is_exact_as_is(value: &Json) -> bool {
    match value {
        Json::Number(number) => number.text().parse::<i64>().is_ok() && number.text() != "-0",
        _ => value.depth() == 0,
    }
}

/// The budget is charged when the crate looks at a value. A subschema that may not look is made to,
/// or any number of them could be applied to each item of a list for nothing.
fn meter(schema: &mut Value) {
    match schema {
        Value::Bool(true) => *schema = json!({ STEP: "" }),
        Value::Bool(false) => *schema = json!({ "not": { STEP: "" } }),
        Value::Object(keywords) => {
            let looks = |(keyword, operand): (&String, &Value)| match keyword.as_str() {
                "type" | "const" | "enum" | "$ref" | STEP => true,
                "properties" => operand.as_object().is_some_and(|it| !it.is_empty()),
                _ => false,
            };
            if !keywords.iter().any(looks) {
                keywords.insert(STEP.to_owned(), "".into());
            }
        }
        _ => {}
    }
}

/// Meters the subschemas that apply to the same value as `keywords`, or may through a reference.
fn meter_in_place(keywords: &mut serde_json::Map<String, Value>) {
    let meter_branch = |branch: &mut Value| {
        meter(branch);
        // The crate merges the properties of an `allOf`, and looks at the object only once.
        let properties = branch.get_mut("properties").and_then(Value::as_object_mut);
        properties.into_iter().flat_map(|it| it.values_mut()).for_each(meter);
    };
    for (keyword, operand) in keywords {
        match (keyword.as_str(), operand) {
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => {
                all.iter_mut().for_each(meter_branch)
            }
            ("not" | "if", condition) => meter(condition),
            ("$defs", Value::Object(all)) => all.values_mut().for_each(meter_branch),
            _ => {}
        }
    }
}

pub(super) struct Prepared {
    pub(super) schema: Value,
    pub(super) has_patterns: bool,
    pub(super) key_patterns: Vec<KeyPattern>,
    /// Whether anything was left out for the sake of an undecided pattern.
    pub(super) is_relaxed: bool,
}

/// Where a match of an `undecided` pattern could make a value invalid, as under `not`, the keyword is
/// left out or loosened. Elsewhere it is enough that such a match counts as a match.
pub(super) fn prepare(root: &Json, undecided: &Set<Text>) -> Prepared {
    let mut preparer = Preparer {
        undecided,
        undecided_targets: Set::default(),
        prepared: Prepared {
            schema: Value::Null,
            has_patterns: false,
            key_patterns: Vec::new(),
            is_relaxed: false,
        },
    };
    if !undecided.is_empty() {
        preparer.find_undecided_targets(root);
    }
    let schema = preparer.schema(root);
    Prepared { schema, ..preparer.prepared }
}

struct Preparer<'a> {
    undecided: &'a Set<Text>,
    /// The references that lead to an undecided pattern.
    undecided_targets: Set<String>,
    prepared: Prepared,
}

impl Preparer<'_> {
    fn schema(&mut self, schema: &Json) -> Value {
        if schema.as_object().is_none() {
            return schema.to_serde();
        }
        let mut out = serde_json::Map::new();
        for (keyword, operand) in members(schema) {
            let (name, value) = match (keyword, operand) {
                ("const", _) if !is_exact_as_is(operand) => {
                    (EXACT_CONST, operand.to_string().into())
                }
                ("enum", Json::Array(values)) if !values.iter().all(is_exact_as_is) => {
                    (EXACT_ENUM, operand.to_string().into())
                }
                _ if NUMERIC.contains(&keyword) => (keyword, operand.to_string().into()),
                _ if subschemas(keyword, operand).next().is_none() => (keyword, operand.to_serde()),
                ("patternProperties", Json::Object(named)) => (
                    keyword,
                    named
                        .iter()
                        .map(|(pattern, part)| (self.key_pattern(pattern), self.schema(part)))
                        .collect(),
                ),
                ("$defs" | "properties" | "dependentSchemas", Json::Object(named)) => (
                    keyword,
                    named.iter().map(|(name, part)| (name.as_str(), self.schema(part))).collect(),
                ),
                (_, Json::Array(parts)) => {
                    (keyword, parts.iter().map(|part| self.schema(part)).collect())
                }
                _ => (keyword, self.schema(operand)),
            };
            self.prepared.has_patterns |= matches!(keyword, "pattern" | "patternProperties");
            out.insert(name.to_owned(), value);
        }
        if !self.undecided.is_empty() && self.is_undecided(schema) {
            self.relax(schema, &mut out);
        }
        meter_in_place(&mut out);
        out.into()
    }

    /// The name of a pattern of `patternProperties`, as the crate is given it.
    fn key_pattern(&mut self, source: &str) -> String {
        let known = &mut self.prepared.key_patterns;
        let index = known.iter().position(|it| *it.source == *source).unwrap_or_else(|| {
            known.push(KeyPattern::new(source));
            known.len() - 1
        });
        // The last alternative matches nothing, and keeps the names of two patterns apart.
        match known.get(index).and_then(|it| it.for_validator.as_deref()) {
            Some(same) if same == source => same.to_owned(),
            Some(respelled) => format!(r"{respelled}|^[^\s\S]{index}"),
            None => format!(r"^[^\s\S]{index}"),
        }
    }

    fn find_undecided_targets(&mut self, root: &Json) {
        let definitions = root.get("$defs").into_iter().flat_map(members);
        let named = definitions.map(|(name, target)| (format!("#/$defs/{name}"), target));
        let mut targets: Vec<_> = [("#".to_owned(), root)].into_iter().chain(named).collect();
        // Definitions mostly refer to later ones, so this order needs few rounds.
        targets.reverse();
        loop {
            let before = targets.len();
            targets.retain(|(name, target)| {
                !(self.is_undecided(target) && self.undecided_targets.insert(name.clone()))
            });
            if targets.len() == before {
                return;
            }
        }
    }

    /// Whether the verdict of `schema` can depend on an undecided pattern.
    fn is_undecided(&self, schema: &Json) -> bool {
        members(schema).any(|(keyword, operand)| match keyword {
            "$defs" => false,
            "$ref" => operand.as_str().is_some_and(|it| self.undecided_targets.contains(it)),
            "pattern" => operand.as_str().is_some_and(|it| self.undecided.contains(it)),
            "patternProperties" if members(operand).any(|(it, _)| self.undecided.contains(it)) => {
                true
            }
            _ => subschemas(keyword, operand).any(|part| self.is_undecided(part)),
        })
    }

    fn relax(&mut self, schema: &Json, out: &mut serde_json::Map<String, Value>) {
        let (before, mut conjuncts) = (out.len(), Vec::new());
        let depends = |keyword| {
            schema
                .get(keyword)
                .is_some_and(|it| subschemas(keyword, it).any(|part| self.is_undecided(part)))
        };
        let mut take = |keyword: &str| out.remove(keyword);
        if depends("not") {
            take("not");
        }
        if depends("contains") {
            take("maxContains");
        }
        if depends("oneOf") {
            conjuncts.push(json!({ "anyOf": take("oneOf") }));
        }
        if depends("if")
            && let [_, Some(then), Some(otherwise)] = ["if", "then", "else"].map(&mut take)
        {
            conjuncts.push(json!({ "anyOf": [then, otherwise] }));
        }
        take("unevaluatedItems");
        take("unevaluatedProperties");
        for (pattern, _) in schema.get("patternProperties").into_iter().flat_map(members) {
            if self.undecided.contains(pattern) {
                out.remove("additionalProperties");
                // It is kept, without its demands, so that the keyword is never empty.
                if let Some(Value::Object(named)) = out.get_mut("patternProperties") {
                    named.insert(self.key_pattern(pattern), true.into());
                }
                self.prepared.is_relaxed = true;
            }
        }
        self.prepared.is_relaxed |= out.len() < before;
        if !conjuncts.is_empty()
            && let Value::Array(all) = out.entry("allOf").or_insert(json!([]))
        {
            all.append(&mut conjuncts);
        }
    }
}
