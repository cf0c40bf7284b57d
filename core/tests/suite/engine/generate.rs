//! Seeded schemas, values for them, damage to values, and profiles.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Few, so that branches collide, and with those that fitting adds or must rename among them.
const NAMES: [&str; 12] = [
    "a",
    "b",
    "c",
    "kind",
    "key",
    "value",
    "json",
    "set_to_null",
    "extra_properties",
    "a b",
    "a_b",
    "type",
];
const WORDS: [&str; 10] = ["", "a", "b", "ab", "null", "1", "true", "{}", "[1]", "\"a\""];
const DEFINITIONS: [&str; 3] = ["A", "B", "C"];

pub(super) struct Generator {
    pub(super) rng: Rng,

    definitions: Value,
}

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), definitions: Value::Null }
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn several<T>(&mut self, least: usize, most: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(least..=most)).map(|_| make(self)).collect()
    }

    /// Adds each member of `optional` to `schema` with a chance of one in `n`.
    fn sprinkle(&mut self, mut schema: Value, n: u32, optional: Value) -> Value {
        for (key, value) in optional.as_object().unwrap() {
            if schema.is_object() && self.one_in(n) {
                schema[key] = value.clone();
            }
        }
        schema
    }

    pub(super) fn root(&mut self) -> Value {
        let mut root = match self.rng.u32(..8) {
            0 => self.combined(2, Self::object),
            _ => self.object(3),
        };
        let definition = |it: &mut Self| if it.one_in(4) { it.scalar() } else { it.object(2) };
        self.definitions = DEFINITIONS.iter().map(|name| (*name, definition(self))).collect();
        root["$defs"] = self.definitions.clone();
        root
    }

    fn schema(&mut self, depth: u32) -> Value {
        let schema = match self.rng.u32(..if depth == 0 { 8 } else { 17 }) {
            0..=4 => self.scalar(),
            5 => json!({ "enum": self.several(1, 3, |it| it.any(1)) }),
            6 => self.pick(&[json!({}), json!(true), json!({}), json!(false)]),
            7 => json!({ "$ref": format!("#/$defs/{}", self.pick(&DEFINITIONS)) }),
            8..=10 => self.object(depth),
            11 | 12 => self.array(depth),
            13 => self.combined(depth - 1, Self::object),
            14 => json!({ "anyOf": [self.schema(depth - 1), { "type": "null" }] }),
            _ => self.combined(depth - 1, Self::schema),
        };
        let default = self.any(1);
        let not = self.scalar();
        self.sprinkle(
            schema,
            14,
            json!({ "description": "Words.", "default": default, "not": not }),
        )
    }

    fn combined(&mut self, depth: u32, part: fn(&mut Self, u32) -> Value) -> Value {
        let keyword = self.pick(&["anyOf", "anyOf", "oneOf", "allOf"]);
        let most = if keyword == "allOf" { 2 } else { 3 };
        let mut schema = json!({ keyword: self.several(1, most, |it| part(it, depth)) });
        if self.one_in(8) {
            schema["unevaluatedProperties"] = json!(false);
        }
        schema
    }

    fn scalar(&mut self) -> Value {
        let (schema, optional) = match self.rng.u32(..9) {
            0..=2 => {
                let pattern = self.pick(&["^a", "^[ab]*$", "(?=a)", r"^\w+$"]);
                let optional =
                    json!({ "minLength": 1, "maxLength": 3, "pattern": pattern, "format": "uri" });
                (json!({ "type": "string" }), optional)
            }
            3 | 4 => (
                json!({ "type": self.pick(&["integer", "number"]) }),
                json!({ "minimum": 0, "exclusiveMaximum": 2.5, "multipleOf": 2, "enum": [0, 1, 2] }),
            ),
            5 => (json!({ "type": self.pick(&["boolean", "boolean", "null"]) }), json!({})),
            6 => (json!({ "const": self.pick(&WORDS) }), json!({ "type": "string" })),
            7 => (json!({ "enum": ["a", "b"] }), json!({ "type": "string" })),
            _ => {
                let mut types = ["string", "integer", "boolean", "null", "array", "object"];
                self.rng.shuffle(&mut types);
                (json!({ "type": types[..self.rng.usize(2..4)] }), json!({ "minLength": 1 }))
            }
        };
        self.sprinkle(schema, 4, optional)
    }

    fn array(&mut self, depth: u32) -> Value {
        let mut schema = json!({ "type": "array" });
        if self.one_in(4) {
            schema["prefixItems"] = self.several(1, 2, |it| it.schema(depth - 1)).into();
        }
        if !self.one_in(5) {
            schema["items"] = self.schema(depth - 1);
        }
        let contains = self.scalar();
        let optional =
            json!({ "minItems": 1, "maxItems": 2, "uniqueItems": true, "contains": contains });
        self.sprinkle(schema, 7, optional)
    }

    fn object(&mut self, depth: u32) -> Value {
        let inner = depth.saturating_sub(1);
        let properties: Map<_, _> = self
            .several(0, 4, |it| (it.pick(&NAMES).into(), it.schema(inner)))
            .into_iter()
            .collect();
        let mut required: Vec<&str> =
            properties.keys().map(String::as_str).filter(|_| self.rng.bool()).collect();
        if self.one_in(12) && !properties.contains_key("b") {
            required.push("b");
        }
        let mut schema =
            json!({ "type": "object", "properties": properties, "required": required });
        match self.rng.u32(..10) {
            0..=2 => schema["additionalProperties"] = json!(false),
            3 => schema["additionalProperties"] = json!(true),
            4 => schema["additionalProperties"] = self.schema(inner),
            _ => {}
        }
        for keyword in ["type", "required"] {
            if self.one_in(10) {
                schema.as_object_mut().unwrap().shift_remove(keyword);
            }
        }
        if self.one_in(12) {
            schema["if"] = json!({ "required": ["a"] });
            schema["then"] = self.object(0);
        }
        if self.one_in(12) {
            schema["oneOf"] = json!([{ "required": ["a"] }, { "required": ["b"] }]);
        }
        let by_pattern = self.scalar();
        let optional = json!({
            "patternProperties": { "^k": by_pattern },
            "propertyNames": { "maxLength": 5 },
            "dependentRequired": { "a": ["b"] },
            "minProperties": 1,
        });
        self.sprinkle(schema, 14, optional)
    }

    fn any(&mut self, depth: u32) -> Value {
        let kinds = ["string", "string", "number", "boolean", "null", "array", "object"];
        let kind = self.pick(&kinds[..if depth == 0 { 5 } else { 7 }]);
        self.of_type(&json!({}), kind, depth)
    }

    /// A value that has a fair chance of being valid.
    pub(super) fn value(&mut self, schema: &Value, depth: u32) -> Value {
        if let Some(value) = schema.get("const") {
            return value.clone();
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        let mut parts: Vec<Value> = schema["allOf"].as_array().cloned().unwrap_or_default();
        for keyword in ["anyOf", "oneOf"] {
            parts.extend(schema[keyword].as_array().map(|branches| self.pick(branches)));
        }
        let name = schema["$ref"].as_str().and_then(|it| it.rsplit('/').next());
        parts.extend(name.map(|name| self.definitions[name].clone()));
        parts.extend(schema.get("then").filter(|_| self.rng.bool()).cloned());
        let own = match &schema["type"] {
            Value::Array(kinds) => Some(self.pick(kinds)),
            Value::Null if schema.get("properties").or(schema.get("required")).is_some() => {
                (!self.one_in(6)).then(|| json!("object"))
            }
            kind => Some(kind.clone()).filter(Value::is_string),
        };
        let own = own.map(|kind| self.of_type(schema, kind.as_str().unwrap(), depth));
        let values: Vec<Value> = parts.iter().map(|part| self.value(part, depth)).collect();
        let joined = own.into_iter().chain(values).reduce(|all, part| match (all, part) {
            (Value::Object(all), Value::Object(part)) => part.into_iter().chain(all).collect(),
            (all, _) => all,
        });
        joined.unwrap_or_else(|| self.any(depth.min(2)))
    }

    fn of_type(&mut self, schema: &Value, kind: &str, depth: u32) -> Value {
        match kind {
            "string" => self.pick(&WORDS).into(),
            "integer" => self.rng.i32(-1..3).into(),
            "number" => self.pick(&[json!(0), json!(1), json!(2), json!(1.5)]),
            "boolean" => self.rng.bool().into(),
            "array" if depth == 0 => json!([]),
            "array" => (0..self.rng.usize(..3))
                .map(|at| {
                    self.value(schema["prefixItems"].get(at).unwrap_or(&schema["items"]), depth - 1)
                })
                .collect(),
            "object" if depth == 0 => json!({}),
            "object" => {
                let mut names: Vec<String> =
                    serde_json::from_value(schema["required"].clone()).unwrap_or_default();
                let declared = schema["properties"].as_object().into_iter().flat_map(Map::keys);
                names.extend(declared.filter(|_| self.rng.bool()).cloned());
                if schema["additionalProperties"] != false && self.rng.bool() {
                    names.extend(self.several(0, 2, |it| it.pick(&NAMES).to_owned()));
                }
                let member = |name: String| {
                    let declared = schema["properties"].get(&name);
                    (
                        name,
                        self.value(declared.unwrap_or(&schema["additionalProperties"]), depth - 1),
                    )
                };
                names.into_iter().map(member).collect()
            }
            _ => Value::Null,
        }
    }

    /// Changes one place in the value.
    pub(super) fn damage(&mut self, value: &mut Value) {
        let (goes_deeper, at) = (!self.one_in(4), self.rng.usize(..1000));
        match value {
            Value::Array(items) if goes_deeper && !items.is_empty() => {
                let at = at % items.len();
                self.damage(&mut items[at]);
            }
            Value::Object(members) if goes_deeper && !members.is_empty() => {
                let at = at % members.len();
                self.damage(members.values_mut().nth(at).unwrap());
            }
            Value::Object(members) if self.one_in(3) => drop(members.shift_remove(NAMES[at % 3])),
            Value::Object(members) if self.rng.bool() => {
                members.insert(self.pick(&NAMES).into(), self.any(1));
            }
            _ if self.one_in(4) => *value = value.to_string().into(),
            _ => *value = self.any(1),
        }
    }

    /// It may be impossible.
    pub(super) fn profile(&mut self) -> Value {
        let mut refused = vec![
            "$ref",
            "anyOf",
            "oneOf",
            "allOf",
            "not",
            "if",
            "const",
            "prefixItems",
            "pattern",
            "additionalProperties",
            "patternProperties",
            "propertyNames",
            "contains",
            "default",
            "minimum",
            "exclusiveMaximum",
            "minItems",
            "unevaluatedProperties",
            "nullable",
        ];
        refused.retain(|_| self.one_in(5));
        let names = json!({ "characters": "a-z0-9_", "maxLength": 16 });
        let mut rules = json!([
            "root-properties", "typed", "single-type", "no-null-type", "no-null-default",
            "no-boolean-schemas", "array-items", "declared-required", "string-enums",
            "uniform-enums", "primitive-enums", "closed-objects", "closed-by-default",
            "all-required", "objects-have-properties", "no-empty-properties", "anchored-patterns",
            "integer-bounds-only", "no-recursion", "recursion-can-end", "references-into-defs",
            "bare-references", "bare-unions", "plain-unions", "no-empty-enums", "no-null-in-enums",
            "closed-by-properties", "properties-on-objects", "no-root-references", "plain-references",
            "safe-numbers", "no-lengths-with-patterns",
            { "enums-without": "\"\n/" }, { "without-keywords": refused }, { "without-keywords": refused },
            { "root-without": ["anyOf", "oneOf", "allOf", "if", "description"] },
            { "property-names": names }, { "top-level-names": names },
            { "reserved-names": ["type", "kind"] }, { "formats": ["date"] },
            { "patterns-without": ["lookaround", "class-escape"] },
            { "max-levels": self.rng.usize(4..7) }, { "max-properties": self.rng.usize(4..30) },
            { "max-enum-values": self.rng.usize(..8) }, { "max-branches": self.rng.usize(2..5) },
            { "max-bytes": self.rng.usize(200..2000) },
        ]);
        let chance = self.pick(&[2, 4, 12]);
        let rules = rules.as_array_mut().unwrap().drain(..).filter(|_| self.one_in(chance));
        let rules: Vec<Value> = rules.map(|rule| json!({ "rule": rule })).collect();
        json!({ "version": 1, "rules": rules })
    }
}
