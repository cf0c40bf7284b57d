//! The vocabulary of profiles. The manual's table of rules is made from these comments.

use serde::de::value::StrDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{RuleViolation, Subschema};
use crate::pattern::Construct;
use crate::schema::names::NameRule;

/// One thing that a target demands. Its name is also the code of the findings of `check`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Rule {
    /// `{characters, first?, maxLength}`: the allowed tool names.
    ToolName(NameRule),
    /// The same, for every property's name.
    PropertyNames(NameRule),
    /// The same, for the root's properties only.
    TopLevelNames(NameRule),
    /// A list of names that no property may have.
    ReservedNames(Vec<String>),
    /// A tool's description, if it has one, is not empty.
    NoEmptyDescription,
    /// Characters in a tool's description. At least 64.
    MaxDescription(usize),
    /// The root says `"type": "object"`.
    ObjectRoot,
    /// The root has `properties`.
    RootProperties,
    /// A list of keywords that the root may not have.
    RootWithout(Vec<String>),
    /// A list of the only keywords that the root may have.
    RootOnly(Vec<String>),
    /// The schema passes the 2020-12 metaschema, and its references stay inside it.
    ValidSchema,
    /// `x-mcp-header` stands only where MCP allows it.
    HeaderAnnotations,
    /// A list of keywords that no subschema may have.
    WithoutKeywords(Vec<String>),
    /// A list of the only keywords that a subschema may have.
    OnlyKeywords(Vec<String>),
    /// Every subschema has a `type`, or is a combinator or a reference. `additionalProperties` may
    /// be `{}`.
    Typed,
    /// `type` is never a list.
    SingleType,
    /// `type` is never `null`.
    NoNullType,
    /// `default` is never null.
    NoNullDefault,
    /// No schema is `true` or `false`, except `additionalProperties` and `unevaluated*`.
    NoBooleanSchemas,
    /// No schema is `{}`.
    NoEmptySchemas,
    /// Every array has one schema as its `items`.
    ArrayItems,
    /// `properties` and `required` need `"type": "object"`.
    PropertiesOnObjects,
    /// Every name in `required` is declared beside it.
    DeclaredRequired,
    /// Enum members are strings, and not empty.
    StringEnums,
    /// An enum is not empty, and holds only strings, only numbers or only booleans.
    UniformEnums,
    /// No enum is empty.
    NoEmptyEnums,
    /// No enum holds null.
    NoNullInEnums,
    /// Enum members are neither objects nor arrays.
    PrimitiveEnums,
    /// Every object has `properties` and `"additionalProperties": false`.
    ClosedObjects,
    /// An object takes no undeclared keys unless it says so.
    ClosedByDefault,
    /// The same, but only for objects with `properties`.
    ClosedByProperties,
    /// Every property is required.
    AllRequired,
    /// Every object below the root declares a property.
    ObjectsHaveProperties,
    /// `properties` is never empty.
    NoEmptyProperties,
    /// A list of the only values that `format` may have.
    Formats(Vec<String>),
    /// A list of syntax that patterns may not use: `lookaround`, `backreference`, `word-boundary`,
    /// `unicode-property`, `inline-flags`, `class-escape`, `lazy-quantifier`, `special-group`,
    /// `inner-anchor`, `long-repetition` (a count above 1,000), `needless-escape` (as in `\/`),
    /// `repeated-escape` (as in `a\.?` and `é+`), `json-escape` (whatever can match `"`, `\` or a
    /// control character), and `uncommon-syntax` (what not all of JavaScript, Rust and Python compile).
    PatternsWithout(Vec<Construct>),
    /// A pattern means the same in JavaScript with the `u` flag, Rust's `regex` and Python's `re`.
    PortablePatterns,
    /// Patterns are anchored at both ends.
    AnchoredPatterns,
    /// A string with a `pattern` or a `format` has no `minLength` or `maxLength`.
    NoLengthsWithPatterns,
    /// Every number in the schema is within ±(2^53 - 1).
    SafeNumbers,
    /// `{keywords, most}`: the greatest value that these numeric keywords may have.
    MaxValue { keywords: Vec<String>, most: usize },
    /// The product of nested lengths and item counts.
    MaxRepeats(usize),
    /// Only integers have bounds, which are whole numbers.
    IntegerBoundsOnly,
    /// No reference leads back to itself.
    NoRecursion,
    /// Recursion passes through an optional property or a list that may be empty.
    RecursionCanEnd,
    /// Only the root has `$defs`, and every reference is `#` or names one of them.
    ReferencesIntoDefs,
    /// No reference is `#` alone.
    NoRootReferences,
    /// No reference has an escape, such as `~1` or `%20`.
    UnescapedReferences,
    /// Nothing stands beside `$ref`.
    BareReferences,
    /// Only annotations stand beside `$ref`.
    PlainReferences,
    /// Nothing stands beside `anyOf`.
    BareUnions,
    /// Only annotations stand beside `anyOf` or `oneOf`.
    PlainUnions,
    /// Levels of nested objects and arrays, not counting recursion. At least 4.
    MaxLevels(usize),
    /// Properties in one schema. At least 4.
    MaxProperties(usize),
    /// Enum members in one schema.
    MaxEnumValues(usize),
    /// Characters in one enum of more than 250 members.
    MaxLongEnumCharacters(usize),
    /// Characters in all property names, definition names and enum members of one schema.
    MaxCharacters(usize),
    /// Branches in one union. At least 2.
    MaxBranches(usize),
    /// Bytes in one schema, as if every object had `properties`. The option `maxBytes` replaces it.
    MaxBytes(usize),
    /// Bytes in all the schemas of one request. Fitting only warns of this.
    MaxRequestBytes(usize),
    /// Tools in one request. Fitting only warns of this.
    MaxTools(usize),
    /// `{tools, optionalProperties, unionProperties}`: totals over one request's strict tools.
    /// Tools beyond them are fitted without the `strictOnly` rules.
    StrictBudget(Budget),
    /// One that a rewrite declares in its own file, with its setting or else null.
    #[serde(skip)]
    Own(&'static OwnRule, Value),
}

/// A rule that one rewrite alone heeds. The comment on its constant is its entry in the manual.
#[derive(Debug)]
pub(crate) struct OwnRule {
    pub(crate) name: &'static str,
    /// For a rule that takes a setting: what that must be, if the given one is not.
    pub(crate) setting: Option<fn(&Value) -> Option<&'static str>>,
    /// How one subschema breaks the rule under a setting.
    pub(crate) check: fn(&Subschema<'_>, &Value) -> Vec<RuleViolation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Budget {
    pub(crate) tools: usize,
    pub(crate) optional_properties: usize,
    pub(crate) union_properties: usize,
}

impl Budget {
    /// What is left after one more tool, if it fits.
    pub(crate) fn less(self, measure: &crate::schema::Measure) -> Option<Self> {
        Some(Self {
            tools: self.tools.checked_sub(1)?,
            optional_properties: self
                .optional_properties
                .checked_sub(measure.optional_properties)?,
            union_properties: self.union_properties.checked_sub(measure.union_properties)?,
        })
    }
}

impl Rule {
    /// The names of those that no rewrite owns.
    pub(crate) fn common_names() -> &'static [&'static str] {
        let unknown = Self::deserialize(StrDeserializer::<Variants>::new(""));
        unknown.err().map(|Variants(names)| names).unwrap_or_default()
    }

    /// Its name in a profile.
    pub(crate) fn name(&self) -> String {
        match self.to_json() {
            Value::Object(tagged) => tagged.into_iter().map(|(name, _)| name).collect(),
            name => name.as_str().unwrap_or_default().to_owned(),
        }
    }

    pub(crate) fn to_json(&self) -> Value {
        match self {
            Self::Own(rule, Value::Null) => rule.name.into(),
            Self::Own(rule, setting) => Value::from_iter([(rule.name, setting.clone())]),
            common => serde_json::to_value(common).unwrap_or_default(),
        }
    }
}

/// An error that keeps only the list of variants that serde gives with an unknown one.
#[derive(Debug)]
struct Variants(&'static [&'static str]);

impl std::fmt::Display for Variants {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.join(", "))
    }
}

impl std::error::Error for Variants {}

impl serde::de::Error for Variants {
    fn custom<T>(_: T) -> Self {
        Self(&[])
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Self(known)
    }
}
