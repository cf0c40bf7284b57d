//! One entry of a profile's `rules`.

use std::sync::LazyLock;

use serde::de::value::{EnumAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, EnumAccess, Error, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::fit::rewrites::REWRITES;
use crate::fit::rules::{OwnRule, Rule};

pub(super) static RULE_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    Rule::common_names().iter().copied().chain(own_rules().map(|rule| rule.name)).collect()
});

fn own_rules() -> impl Iterator<Item = &'static OwnRule> {
    REWRITES.iter().flat_map(|rewrite| (rewrite.rules)())
}

/// A rule, and the evidence for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[serde(expecting = r#"an object such as {"rule": "typed"}"#)]
pub(crate) struct Entry {
    /// A rule's name, or its name and setting, as in `{"max-levels": 5}`.
    #[serde(deserialize_with = "read_rule", serialize_with = "write_rule")]
    pub(crate) rule: Rule,
    /// `refused`, the default, makes `check` report an error, and `mangled` a warning.
    #[serde(default)]
    pub(crate) effect: Effect,
    /// Whether it binds only the tools that are declared strict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) strict_only: bool,
    /// Where the rule comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    /// `measured`, `documented`, `quoted`, `source-code`, `reported` or `inferred`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    /// The date on which the source was last read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checked: Option<String>,
    /// Why the rule says more than its source, or which of two sources it follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<String>,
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
    /// A run of the real decoder.
    Measured,
    /// The vendor's documentation.
    Documented,
    /// The vendor's documentation, as someone else copied or quoted it.
    Quoted,
    /// The source code of the vendor's SDK or of the host.
    SourceCode,
    /// A user's report or a third party's code.
    Reported,
    /// Carried over from an API that the vendor imitates.
    Inferred,
}

fn write_rule<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    rule.to_json().serialize(serializer)
}

pub(super) fn read_rule<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rule, D::Error> {
    deserializer.deserialize_enum("Rule", &RULE_NAMES, AnyRule)
}

/// Reads a rewrite's own rule, and leaves the others to [`Rule`].
struct AnyRule;

impl<'de> Visitor<'de> for AnyRule {
    type Value = Rule;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a rule")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Rule, A::Error> {
        let (name, variant): (String, _) = data.variant()?;
        let Some(own) = own_rules().find(|rule| rule.name == name) else {
            if !RULE_NAMES.contains(&name.as_str()) {
                return Err(Error::unknown_variant(&name, &RULE_NAMES));
            }
            return Rule::deserialize(EnumAccessDeserializer::new(Named(name, variant)));
        };
        let Some(unmet) = own.setting else {
            return variant.unit_variant().map(|()| Rule::Own(own, Value::Null));
        };
        let setting = variant.newtype_variant()?;
        match unmet(&setting) {
            Some(expected) => Err(Error::custom(format!("`{name}` must be {expected}"))),
            None => Ok(Rule::Own(own, setting)),
        }
    }
}

/// A variant whose name has been read already.
struct Named<V>(String, V);

impl<'de, V: VariantAccess<'de>> EnumAccess<'de> for Named<V> {
    type Error = V::Error;
    type Variant = V;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, V), V::Error> {
        Ok((seed.deserialize(StrDeserializer::new(&self.0))?, self.1))
    }
}
