//! The keywords of JSON Schema 2020-12 that a [`Node`](super::Node) can hold.

use super::Types;

use crate::json::{Json, Text, text};

macro_rules! keywords {
    ($($variant:ident $name:literal $applies_to:ident,)*) => {
        /// Listed in the order that errors about one value are reported in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Keyword {
            $($variant,)*
        }

        impl Keyword {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];

            #[cfg_attr(hot_paths, optimize(speed))]
            pub(crate) fn named(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Extension,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) fn text(self) -> Text {
                match self {
                    $(Self::$variant => text!($name),)*
                }
            }

            /// The types of value that it says something about. None for an annotation.
            pub(crate) fn applies_to(self) -> Types {
                match self {
                    $(Self::$variant => Types::$applies_to,)*
                }
            }
        }
    };
}

keywords! {
    Type "type" ALL,
    Const "const" ALL,
    Enum "enum" ALL,
    Required "required" OBJECT,
    DependentRequired "dependentRequired" OBJECT,
    Properties "properties" OBJECT,
    PatternProperties "patternProperties" OBJECT,
    AdditionalProperties "additionalProperties" OBJECT,
    UnevaluatedProperties "unevaluatedProperties" OBJECT,
    PropertyNames "propertyNames" OBJECT,
    MinProperties "minProperties" OBJECT,
    MaxProperties "maxProperties" OBJECT,
    DependentSchemas "dependentSchemas" OBJECT,
    Minimum "minimum" NUMBER,
    ExclusiveMinimum "exclusiveMinimum" NUMBER,
    Maximum "maximum" NUMBER,
    ExclusiveMaximum "exclusiveMaximum" NUMBER,
    MultipleOf "multipleOf" NUMBER,
    MinLength "minLength" STRING,
    MaxLength "maxLength" STRING,
    Pattern "pattern" STRING,
    Format "format" SCALAR,
    ContentEncoding "contentEncoding" STRING,
    ContentMediaType "contentMediaType" STRING,
    MinItems "minItems" ARRAY,
    MaxItems "maxItems" ARRAY,
    UniqueItems "uniqueItems" ARRAY,
    PrefixItems "prefixItems" ARRAY,
    Items "items" ARRAY,
    UnevaluatedItems "unevaluatedItems" ARRAY,
    Contains "contains" ARRAY,
    MinContains "minContains" ARRAY,
    MaxContains "maxContains" ARRAY,
    Ref "$ref" ALL,
    AllOf "allOf" ALL,
    Not "not" ALL,
    If "if" ALL,
    AnyOf "anyOf" ALL,
    OneOf "oneOf" ALL,
    Dialect "$schema" NONE,
    Title "title" NONE,
    Description "description" NONE,
    Default "default" NONE,
    Examples "examples" NONE,
    Deprecated "deprecated" NONE,
    ReadOnly "readOnly" NONE,
    WriteOnly "writeOnly" NONE,
    Comment "$comment" NONE,
    Header "x-mcp-header" NONE,
    Extension "" NONE,
}

/// The keywords of any draft whose value maps names, which may look like keywords, to schemas.
pub(crate) const SCHEMA_TABLES: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];

/// Keywords whose value is data, in which a `$ref` or an `$id` means nothing.
pub(crate) const DATA_KEYWORDS: [&str; 5] = ["const", "default", "enum", "example", "examples"];

impl Keyword {
    pub(crate) fn is_annotation(self) -> bool {
        self.applies_to() == Types::NONE
    }

    pub(crate) fn is_union(self) -> bool {
        matches!(self, Self::AnyOf | Self::OneOf)
    }

    /// Whether its subschemas apply to the value itself, and not to a part of it.
    pub(crate) fn is_in_place(self) -> bool {
        self.is_union()
            || matches!(
                self,
                Self::Ref | Self::AllOf | Self::Not | Self::If | Self::DependentSchemas
            )
    }

    /// What the value of a keyword that holds data must be, if it is not that.
    pub(crate) fn unmet_by(self, value: &Json) -> Option<&'static str> {
        use Keyword as K;
        let is_names = |value: &Json| {
            value.as_array().is_some_and(|names| names.iter().all(|name| name.as_str().is_some()))
        };
        let number = value.as_f64();
        let (holds, expected) = match self {
            K::Minimum | K::Maximum | K::ExclusiveMinimum | K::ExclusiveMaximum => {
                (number.is_some(), "a number")
            }
            K::MultipleOf => (number.is_some_and(|step| step > 0.0), "a number above 0"),
            K::MinLength
            | K::MaxLength
            | K::MinItems
            | K::MaxItems
            | K::MinContains
            | K::MaxContains
            | K::MinProperties
            | K::MaxProperties => (
                number.is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
                "an integer of 0 or more",
            ),
            K::UniqueItems | K::Deprecated | K::ReadOnly | K::WriteOnly => {
                (matches!(value, Json::Bool(_)), "true or false")
            }
            K::Enum | K::Examples => (value.as_array().is_some(), "a list"),
            K::Required => (is_names(value), "a list of names"),
            K::DependentRequired => (
                value.as_object().is_some_and(|lists| lists.values().all(is_names)),
                "an object of lists of names",
            ),

            K::AllOf | K::AnyOf | K::OneOf | K::PrefixItems => {
                (false, "a list of one or more schemas")
            }
            K::Properties | K::PatternProperties | K::DependentSchemas => {
                (false, "an object of schemas")
            }
            _ => (value.as_str().is_some(), "a string"),
        };
        (!holds).then_some(expected)
    }
}

impl From<Keyword> for Text {
    fn from(keyword: Keyword) -> Self {
        keyword.text()
    }
}

/// A set of keywords.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keywords(u64);

impl Keywords {
    pub(crate) fn has(self, keyword: Keyword) -> bool {
        self.0 & (1 << keyword as u8) != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn insert(&mut self, keyword: Keyword) {
        self.0 |= 1 << keyword as u8;
    }
}
