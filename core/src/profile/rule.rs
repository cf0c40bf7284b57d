//! The vocabulary of profiles. The manual's table of rules is made from these comments.

use serde::{Deserialize, Serialize};

use crate::names::NameRule;
use crate::schema::Construct;

/// One thing that a target demands. Its name is also the code of the findings of `check`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Rule {
    /// `{characters, first?, maxLength}`: what a tool's name is made of.
    ToolName(NameRule),
    /// `{characters, first?, maxLength}`: what every property's name is made of.
    PropertyNames(NameRule),
    /// `{characters, first?, maxLength}`: the same, for the root's properties alone.
    TopLevelNames(NameRule),
    /// A list of names that no property may have.
    ReservedNames(Vec<String>),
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
    /// Every subschema has a `type`, or is a union or a reference.
    Typed,
    /// `type` is never a list.
    SingleType,
    /// `type` is never `null`.
    NoNullType,
    /// `default` is never null.
    NoNullDefault,
    /// `true` and `false` are no schemas, except as `additionalProperties` or `unevaluated*`.
    NoBooleanSchemas,
    /// Every array has one schema as its `items`.
    ArrayItems,
    /// Every name in `required` is declared beside it.
    DeclaredRequired,
    /// Enum members are strings, and not empty.
    StringEnums,
    /// The members of an enum are all strings, all numbers or all booleans, and there is one at least.
    UniformEnums,
    /// Enum members are neither objects nor arrays.
    PrimitiveEnums,
    /// Every object says `"additionalProperties": false`, and so has `properties`.
    ClosedObjects,
    /// An object with properties takes no others unless it says so.
    ClosedByDefault,
    /// Every property is required.
    AllRequired,
    /// Every object below the root declares a property.
    ObjectsHaveProperties,
    /// `properties` is never empty.
    NoEmptyProperties,
    /// A list of the only values that `format` may have.
    Formats(Vec<String>),
    /// A list of syntax that patterns may not use: `lookaround`, `backreference`, `word-boundary`,
    /// `unicode-property`, `inline-flags`, `class-escape`, `lazy-quantifier`, `special-group`.
    PatternsWithout(Vec<Construct>),
    /// Patterns are anchored at both ends.
    AnchoredPatterns,
    /// `{keywords, most}`: the greatest value that these keywords may have.
    MaxValue { keywords: Vec<String>, most: usize },
    /// Only integers have bounds.
    IntegerBoundsOnly,
    /// No reference leads back to itself.
    NoRecursion,
    /// Recursion passes through an optional property or a list that may be empty.
    RecursionCanEnd,
    /// Every reference begins with `#/$defs/`.
    ReferencesIntoDefs,
    /// Nothing stands beside `$ref`.
    BareReferences,
    /// Nothing stands beside `anyOf`.
    BareUnions,
    /// Only annotations stand beside `anyOf`.
    PlainUnions,
    /// A number: how deeply objects and arrays may nest. At least 4.
    MaxLevels(usize),
    /// A number: properties in one schema. At least 4.
    MaxProperties(usize),
    /// A number: enum members in one schema.
    MaxEnumValues(usize),
    /// A number: characters in one enum of more than 250 members.
    MaxLongEnumCharacters(usize),
    /// A number: characters in all property names, definition names and enum members of one schema.
    MaxCharacters(usize),
    /// A number: branches in one union. At least 2.
    MaxBranches(usize),
    /// A number: bytes in one schema. It is the default of the option `maxBytes`.
    MaxBytes(usize),
    /// A number: tools in one request. Fitting can only warn of it.
    MaxTools(usize),
    /// `{tools, optionalProperties, unionProperties}`: totals over the strict tools of one request.
    /// A tool that does not fit is fitted without the `strictOnly` rules and declared not strict.
    StrictBudget(Budget),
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
    /// Its name in a profile.
    pub(crate) fn name(&self) -> String {
        match serde_json::to_value(self).unwrap_or_default() {
            serde_json::Value::Object(tagged) => tagged.into_iter().map(|(name, _)| name).collect(),
            name => name.as_str().unwrap_or_default().to_owned(),
        }
    }
}

/// A rule, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) rule: Rule,
    #[serde(default)]
    pub(crate) effect: Effect,
    /// It binds only the tools that are declared strict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) strict_only: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    /// The date on which the source was last read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checked: Option<String>,
}

/// What the target does with a tool that breaks a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    #[default]
    Refused,
    Mangled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Confidence {
    /// The vendor's documentation.
    Documented,
    /// The vendor's documentation, as someone else copied or quoted it.
    Quoted,
    /// The source code of the vendor's SDK or of the host.
    SourceCode,
    /// A user's report or a third party's code.
    Reported,
}
