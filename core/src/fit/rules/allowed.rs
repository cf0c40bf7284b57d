//! A profile's rules, compiled into the questions that fitting asks.

use serde_json::Value;

use super::{Budget, OwnRule, Rule};
use crate::json::{Json, Text};
use crate::pattern::{self, Construct, Support, is_anchored};
use crate::schema::names::Alphabet;
use crate::schema::{Keyword, Keywords, Nullable, Recursion, Types};

/// The keywords that every other one is rewritten into.
const ESSENTIAL: [Keyword; 6] = [
    Keyword::Type,
    Keyword::Properties,
    Keyword::Required,
    Keyword::Items,
    Keyword::Enum,
    Keyword::Description,
];

pub(crate) const LENGTHS: [Keyword; 2] = [Keyword::MinLength, Keyword::MaxLength];
const COUNTS: [Keyword; 2] = [Keyword::MinItems, Keyword::MaxItems];

/// Some lists of keywords, each either refused or the only ones allowed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    lists: Vec<(bool, Vec<String>)>,
    refused: Keywords,
}

impl Vocabulary {
    fn restrict(&mut self, is_exhaustive: bool, names: &[String]) {
        self.lists.push((is_exhaustive, names.to_vec()));
        for &keyword in Keyword::ALL.iter().filter(|&&keyword| keyword != Keyword::Extension) {
            let needs: &[&str] = match keyword {
                Keyword::If => &["if", "then", "else"],
                Keyword::Ref => &["$ref", "$defs"],
                _ => &[keyword.name()],
            };
            if !needs.iter().all(|name| self.has_name(name)) {
                self.refused.insert(keyword);
            }
        }
    }

    pub(crate) fn has(&self, keyword: Keyword) -> bool {
        !self.refused.has(keyword)
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.lists
            .iter()
            .all(|(is_exhaustive, names)| names.iter().any(|it| it == name) == *is_exhaustive)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.refused.is_empty()
    }
}

/// Each flag and limit is that of the [`Rule`] of the same name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allowed {
    pub(crate) keywords: Vocabulary,
    pub(crate) root_keywords: Vocabulary,
    pub(crate) tool_names: Option<Alphabet>,
    pub(crate) property_names: Option<Alphabet>,
    pub(crate) top_level_names: Option<Alphabet>,
    pub(crate) reserved_names: Vec<String>,
    pub(crate) no_empty_description: bool,
    pub(crate) max_description: Option<usize>,
    pub(crate) no_lengths_with_patterns: bool,
    pub(crate) root_properties: bool,
    pub(crate) typed: bool,
    pub(crate) single_type: bool,
    pub(crate) no_null_type: bool,
    pub(crate) no_empty_schemas: bool,
    pub(crate) array_items: bool,
    pub(crate) string_enums: bool,
    pub(crate) closed_objects: bool,
    pub(crate) closed_by_default: bool,
    pub(crate) all_required: bool,
    pub(crate) objects_have_properties: bool,
    pub(crate) no_empty_properties: bool,
    pub(crate) no_root_references: bool,
    pub(crate) bare_references: bool,
    pub(crate) bare_unions: bool,
    pub(crate) refused_recursion: Option<Recursion>,
    pub(crate) max_levels: Option<usize>,
    pub(crate) max_properties: Option<usize>,
    pub(crate) max_enum_values: Option<usize>,
    pub(crate) max_long_enum_characters: Option<usize>,
    pub(crate) max_characters: Option<usize>,
    pub(crate) max_branches: Option<usize>,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) max_request_bytes: Option<usize>,
    pub(crate) max_repeats: Option<usize>,
    pub(crate) max_tools: Option<usize>,
    pub(crate) strict_budget: Option<Budget>,
    /// Some rule can change the structure of a schema below its root.
    pub(crate) reshapes: bool,
    formats: Option<Vec<String>>,
    refused_constructs: Vec<Construct>,
    no_null_in_enums: bool,
    anchored_patterns: bool,
    portable_patterns: bool,
    integer_bounds_only: bool,
    safe_numbers: bool,
    max_values: Vec<(Keyword, usize)>,
    own: Vec<(&'static str, Value)>,
}

impl Allowed {
    pub(crate) fn new<'a>(rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut allowed = Self::default();
        rules.for_each(|rule| allowed.add(rule));
        allowed.top_level_names = allowed
            .top_level_names
            .map(|names| names.and(allowed.property_names))
            .or(allowed.property_names);
        let is_plain_constraint = |keyword: Keyword| {
            use Keyword as K;
            keyword.is_annotation()
                || (keyword.applies_to() - Types::SCALAR == Types::NONE)
                || COUNTS.contains(&keyword)
                || matches!(keyword, K::UniqueItems | K::MinProperties | K::MaxProperties)
        };
        allowed.reshapes |= !allowed.keeps_references()
            || Keyword::ALL
                .iter()
                .any(|&keyword| !allowed.keywords.has(keyword) && !is_plain_constraint(keyword));
        allowed
    }

    fn add(&mut self, rule: &Rule) {
        let lower = |limit: &mut Option<usize>, most: usize| {
            *limit = Some(limit.map_or(most, |other| other.min(most)))
        };
        match rule {
            Rule::ToolName(names) => self.tool_names = Some(names.alphabet().and(self.tool_names)),
            Rule::PropertyNames(names) => {
                self.property_names = Some(names.alphabet().and(self.property_names))
            }
            Rule::TopLevelNames(names) => {
                self.top_level_names = Some(names.alphabet().and(self.top_level_names))
            }
            Rule::ReservedNames(names) => self.reserved_names.extend_from_slice(names),
            Rule::NoEmptyDescription => self.no_empty_description = true,
            Rule::MaxDescription(most) => lower(&mut self.max_description, *most),
            Rule::RootProperties => self.root_properties = true,
            Rule::RootWithout(names) => self.root_keywords.restrict(false, names),
            Rule::RootOnly(names) => self.root_keywords.restrict(true, names),
            Rule::WithoutKeywords(names) => self.keywords.restrict(false, names),
            Rule::OnlyKeywords(names) => self.keywords.restrict(true, names),
            Rule::Typed => self.typed = true,
            Rule::SingleType => self.single_type = true,
            Rule::NoNullType => self.no_null_type = true,
            Rule::NoEmptySchemas => self.no_empty_schemas = true,
            Rule::ArrayItems => self.array_items = true,
            Rule::StringEnums => self.string_enums = true,
            Rule::UniformEnums | Rule::NoNullInEnums => self.no_null_in_enums = true,
            Rule::Own(rule, setting) => self.own.push((rule.name, setting.clone())),
            Rule::ClosedObjects => self.closed_objects = true,
            Rule::ClosedByDefault | Rule::ClosedByProperties => self.closed_by_default = true,
            Rule::AllRequired => self.all_required = true,
            Rule::ObjectsHaveProperties => self.objects_have_properties = true,
            Rule::NoEmptyProperties => self.no_empty_properties = true,
            Rule::Formats(names) => self
                .formats
                .get_or_insert_with(|| names.clone())
                .retain(|name| names.contains(name)),
            Rule::PatternsWithout(constructs) => self.refused_constructs.extend(constructs),
            Rule::PortablePatterns => self.portable_patterns = true,
            Rule::AnchoredPatterns => self.anchored_patterns = true,
            Rule::MaxValue { keywords, most } => {
                self.max_values.extend(keywords.iter().map(|name| (Keyword::named(name), *most)))
            }
            Rule::MaxRepeats(most) => {
                lower(&mut self.max_repeats, (*most).max(1));
                self.max_values.extend(LENGTHS.into_iter().chain(COUNTS).map(|it| (it, *most)));
            }
            Rule::NoLengthsWithPatterns => self.no_lengths_with_patterns = true,
            Rule::SafeNumbers => self.safe_numbers = true,
            Rule::IntegerBoundsOnly => self.integer_bounds_only = true,
            Rule::NoRecursion => self.refused_recursion = Some(Recursion::Any),
            Rule::RecursionCanEnd => {
                self.refused_recursion = self.refused_recursion.max(Some(Recursion::Unavoidable))
            }
            Rule::NoRootReferences => self.no_root_references = true,
            Rule::BareReferences => self.bare_references = true,
            Rule::BareUnions => self.bare_unions = true,
            Rule::MaxLevels(most) => lower(&mut self.max_levels, *most),
            Rule::MaxProperties(most) => lower(&mut self.max_properties, *most),
            Rule::MaxEnumValues(most) => lower(&mut self.max_enum_values, *most),
            Rule::MaxLongEnumCharacters(most) => lower(&mut self.max_long_enum_characters, *most),
            Rule::MaxCharacters(most) => lower(&mut self.max_characters, *most),
            Rule::MaxBranches(most) => lower(&mut self.max_branches, *most),
            Rule::MaxBytes(most) => lower(&mut self.max_bytes, *most),
            Rule::MaxRequestBytes(most) => lower(&mut self.max_request_bytes, *most),
            Rule::MaxTools(most) => lower(&mut self.max_tools, *most),
            Rule::StrictBudget(budget) => {
                let other = self.strict_budget.unwrap_or(*budget);
                self.strict_budget = Some(Budget {
                    tools: budget.tools.min(other.tools),
                    optional_properties: budget.optional_properties.min(other.optional_properties),
                    union_properties: budget.union_properties.min(other.union_properties),
                });
            }
            // Every fitted schema keeps these, or every reshaped one does.
            Rule::ObjectRoot
            | Rule::ValidSchema
            | Rule::HeaderAnnotations
            | Rule::NoNullDefault
            | Rule::NoBooleanSchemas
            | Rule::DeclaredRequired
            | Rule::PropertiesOnObjects
            | Rule::NoEmptyEnums
            | Rule::ReferencesIntoDefs
            | Rule::UnescapedReferences
            | Rule::PlainReferences
            | Rule::PrimitiveEnums
            | Rule::PlainUnions => {}
        }
        self.reshapes |= !matches!(
            rule,
            Rule::ToolName(_)
                | Rule::TopLevelNames(_)
                | Rule::NoEmptyDescription
                | Rule::ObjectRoot
                | Rule::RootProperties
                | Rule::RootWithout(_)
                | Rule::RootOnly(_)
                | Rule::ValidSchema
                | Rule::HeaderAnnotations
                | Rule::WithoutKeywords(_)
                | Rule::OnlyKeywords(_)
                | Rule::NoNullDefault
                | Rule::NoBooleanSchemas
                | Rule::ArrayItems
                | Rule::Formats(_)
                | Rule::PatternsWithout(_)
                | Rule::AnchoredPatterns
                | Rule::PortablePatterns
                | Rule::MaxValue { .. }
                | Rule::IntegerBoundsOnly
                | Rule::SafeNumbers
                | Rule::MaxDescription(_)
                | Rule::MaxBytes(_)
                | Rule::MaxRequestBytes(_)
                | Rule::MaxRepeats(_)
                | Rule::MaxTools(_)
                | Rule::StrictBudget(_)
        );
    }

    /// For a schema that exceeds `max-repeats`: without item counts, nothing multiplies.
    pub(crate) fn without_counts(&self) -> Self {
        let mut allowed = Self { max_repeats: None, ..self.clone() };
        allowed.max_values.extend(COUNTS.map(|keyword| (keyword, 1)));
        allowed
    }

    /// The setting of a rewrite's own rule, once for each time that the target has the rule.
    pub(crate) fn settings(&self, rule: &'static OwnRule) -> impl Iterator<Item = &Value> {
        self.own.iter().filter(|(name, _)| *name == rule.name).map(|(_, setting)| setting)
    }

    pub(crate) fn keeps_references(&self) -> bool {
        let can_annotate =
            !self.bare_references || (self.keywords.has(Keyword::AnyOf) && !self.bare_unions);
        self.keywords.has(Keyword::Ref) && self.root_keywords.has_name("$defs") && can_annotate
    }

    /// `value` as the target can be told it under `keyword`, of a value of one of `types`.
    pub(crate) fn spelling(&self, keyword: Keyword, value: &Json, types: Types) -> Option<Json> {
        match value {
            _ if !self.takes(keyword, value, types) => None,
            Json::String(source) if keyword == Keyword::Pattern => {
                self.pattern_spelling(source).map(Json::String)
            }
            _ => Some(value.clone()),
        }
    }

    fn takes(&self, keyword: Keyword, value: &Json, types: Types) -> bool {
        let is_over = |&(limited, most): &(Keyword, usize)| {
            limited == keyword && value.as_f64().is_some_and(|it| it > most as f64)
        };
        let text = value.as_str().unwrap_or_default();
        self.keywords.has(keyword)
            && !self.max_values.iter().any(is_over)
            && self.takes_numbers_in(value)
            && match keyword {
                Keyword::Format => {
                    self.formats.as_ref().is_none_or(|formats| formats.iter().any(|it| it == text))
                }
                _ if keyword.applies_to() == Types::NUMBER => {
                    !self.integer_bounds_only || (types == Types::INTEGER && !is_fraction(value))
                }
                _ => true,
            }
    }

    pub(crate) fn takes_numbers_in(&self, value: &Json) -> bool {
        !(self.safe_numbers && has_unsafe_number(value))
    }

    pub(crate) fn pattern_spelling(&self, source: &Text) -> Option<Text> {
        let spelling = match self.portable_patterns {
            true => pattern::portable(source)?,
            false if pattern::support(source, false) == Support::Invalid => return None,
            false => source.clone(),
        };
        let escape = Construct::NeedlessEscape;
        let spelling = match self.refused_constructs.contains(&escape) && escape.is_in(&spelling) {
            true => pattern::with_fewer_escapes(&spelling)?,
            false => spelling,
        };
        let is_taken = !self.refused_constructs.iter().any(|construct| construct.is_in(&spelling))
            && (!self.anchored_patterns || is_anchored(&spelling));
        is_taken.then_some(spelling)
    }

    pub(crate) fn takes_null_as(&self, spelling: Nullable) -> bool {
        match spelling {
            Nullable::AnyOf => !self.no_null_type && self.keywords.has(Keyword::AnyOf),
            Nullable::TypeArray => {
                !(self.single_type || self.string_enums || self.no_null_in_enums)
                    && self.takes_null_as(Nullable::AnyOf)
            }
            Nullable::Keyword => self.keywords.has_name("nullable"),
            Nullable::Omit => !self.all_required,
        }
    }

    /// Why no tool could be fitted to these rules, if that is so.
    pub(crate) fn contradiction(&self) -> Option<String> {
        let at_root =
            |keyword: Keyword| self.keywords.has(keyword) && self.root_keywords.has(keyword);
        let lacking = ESSENTIAL.iter().enumerate().find(|&(index, &keyword)| {
            !self.keywords.has(keyword) || (index < 3 && !at_root(keyword))
        });
        let alphabets = [
            ("tool-name", self.tool_names),
            ("property-names", self.property_names),
            ("top-level-names", self.top_level_names),
        ];
        let limits = [
            ("max-levels", self.max_levels, 4),
            ("max-properties", self.max_properties, 4),
            ("max-description", self.max_description, 64),
            ("max-branches", self.max_branches, 2),
        ];
        if let Some((_, keyword)) = lacking {
            Some(format!(
                "a rule refuses `{}`, without which no tool can be written",
                keyword.name()
            ))
        } else if let Some((rule, _)) =
            alphabets.iter().find(|(_, names)| names.is_some_and(|it| !it.is_workable()))
        {
            Some(format!(
                "`{rule}` must allow lower-case letters, digits, `_` and {} characters",
                crate::schema::names::SHORTEST_LIMIT
            ))
        } else if let Some((rule, _, least)) =
            limits.iter().find(|(_, most, least)| most.is_some_and(|most| most < *least))
        {
            Some(format!("`{rule}` must be at least {least}"))
        } else if self.closed_objects && !at_root(Keyword::AdditionalProperties) {
            Some(
                "`closed-objects` needs `additionalProperties`, which another rule refuses"
                    .to_owned(),
            )
        } else {
            None
        }
    }
}

pub(crate) fn is_fraction(value: &Json) -> bool {
    value.as_f64().is_some_and(|number| number.fract() != 0.0)
}

pub(crate) fn has_unsafe_number(value: &Json) -> bool {
    match value {
        Json::Number(number) => number.is_unsafe(),
        Json::Array(items) => items.iter().any(has_unsafe_number),
        Json::Object(members) => members.values().any(has_unsafe_number),
        _ => false,
    }
}
