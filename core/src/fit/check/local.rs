//! The rules that one subschema keeps or breaks by itself.

use percent_encoding::percent_decode_str;

use crate::fit::rules::{LENGTHS, Rule, RuleViolation, Subschema, has_unsafe_number, is_fraction};
use crate::fit::tool::headers::is_token;
use crate::json::pointer::{step, unescape};
use crate::json::{Json, Set};
use crate::pattern::{is_anchored, portable};
use crate::schema::names::NameRule;
use crate::schema::{Keyword, Types};

const NOT_TAKEN: &str = "the target does not take this keyword";
const NOT_AT_ROOT: &str = "the target does not take this keyword at the root";
const NOT_ALONE: &str = "must have nothing beside it";
const NOT_PLAIN: &str = "must have only annotations beside it";
const CLOSED: &str = "takes no keys here unless it says \"additionalProperties\": true";

fn among(names: &[String], name: &str) -> bool {
    names.iter().any(|it| it == name)
}

impl Subschema<'_> {
    pub(super) fn violations(&self, rule: &Rule) -> Vec<RuleViolation> {
        let is_root = self.is_root();
        let members = || Types::of_all(self.list("enum"));
        match rule {
            Rule::NoBooleanSchemas => self.here(
                matches!(self.schema, Json::Bool(_)) && !self.stands_for_the_rest(),
                "must be an object, not `true` or `false`",
            ),
            _ if self.schema.as_object().is_none() => Vec::new(),

            Rule::Own(rule, setting) => (rule.check)(self, setting),
            Rule::PropertyNames(rule) => self.illegal_names(rule),
            Rule::TopLevelNames(rule) if is_root => self.illegal_names(rule),
            Rule::ReservedNames(names) => {
                self.properties(|name| among(names, name), "the target reserves this name")
            }

            Rule::RootWithout(names) if is_root => {
                self.keywords(|key| among(names, key), NOT_AT_ROOT)
            }
            Rule::RootOnly(names) if is_root => {
                self.keywords(|key| !among(names, key), NOT_AT_ROOT)
            }
            Rule::WithoutKeywords(names) => self.keywords(|key| among(names, key), NOT_TAKEN),
            Rule::OnlyKeywords(names) => self.keywords(|key| !among(names, key), NOT_TAKEN),
            Rule::HeaderAnnotations => self
                .header_mistake()
                .map(|violation| self.at(Keyword::Header.name(), true, violation))
                .unwrap_or_default(),
            Rule::NoNullDefault => self.at(
                "default",
                self.schema.get("default") == Some(&Json::Null),
                "must not be null",
            ),

            Rule::NoEmptySchemas => self.here(
                !is_root && self.keys().next().is_none(),
                "must not be `{}`, which the target reads as an object",
            ),
            Rule::Typed => self.here(!self.is_typed(), "must have a `type`"),
            Rule::SingleType => {
                self.at("type", self.word("type").is_none(), "must be one type, not a list")
            }
            Rule::NoNullType => self.at("type", self.has_type("null"), "must not be null"),
            Rule::ArrayItems => self.here(
                self.has_type("array")
                    && self.schema.get("items").and_then(Json::as_object).is_none(),
                "an array must have one schema as its `items`",
            ),

            Rule::StringEnums => self.at(
                "enum",
                self.list("enum").iter().any(|it| it.as_str().is_none_or(str::is_empty)),
                "its members must be strings, and not empty",
            ),
            Rule::UniformEnums => self.at(
                "enum",
                !members().single().is_some_and(|only| Types::SCALAR.meets(only)),
                "its members must be all strings, all numbers or all booleans",
            ),
            Rule::PrimitiveEnums => self.at(
                "enum",
                members().meets(Types::OBJECT | Types::ARRAY),
                "its members must not be objects or arrays",
            ),
            Rule::NoEmptyEnums => {
                self.at("enum", self.list("enum").is_empty(), "must not be empty")
            }
            Rule::NoNullInEnums => {
                self.at("enum", members().meets(Types::NULL), "must not hold null")
            }

            Rule::DeclaredRequired => self.at(
                "required",
                !self.required().all(|name| self.declares(name)),
                "names a property that is not declared beside it",
            ),
            Rule::PropertiesOnObjects if !self.has_type("object") => self.keywords(
                |key| matches!(key, "properties" | "required"),
                "needs \"type\": \"object\" beside it",
            ),
            Rule::AllRequired => self.optional_properties(),
            Rule::ClosedObjects => self.here(
                self.is_object() && !self.is_closed(),
                "an object must have `properties` and say \"additionalProperties\": false",
            ),
            Rule::ClosedByDefault => self.here(self.is_silently_open(), CLOSED),
            Rule::ClosedByProperties => {
                self.here(self.is_silently_open() && self.has("properties"), CLOSED)
            }
            Rule::ObjectsHaveProperties => self.here(
                !is_root && self.is_object() && self.declares_nothing(),
                "an object must declare a property",
            ),
            Rule::NoEmptyProperties => {
                self.at("properties", self.declares_nothing(), "must not be empty")
            }

            Rule::Formats(names) if self.word("format").is_some_and(|it| !among(names, it)) => {
                self.at("format", true, &format!("the target's formats are {}", names.join(", ")))
            }
            Rule::PatternsWithout(constructs) => self.patterns(
                |pattern| constructs.iter().any(|it| it.is_in(pattern)),
                "uses syntax that the target's patterns lack",
            ),
            Rule::PortablePatterns => self.patterns(
                |pattern| portable(pattern).is_none_or(|spelling| spelling != pattern),
                "JavaScript, Rust and Python do not all compile it to the same meaning",
            ),
            Rule::AnchoredPatterns => {
                self.patterns(|pattern| !is_anchored(pattern), "must be anchored with ^ and $")
            }
            Rule::NoLengthsWithPatterns if self.has("pattern") || self.has("format") => self
                .keywords(
                    |key| LENGTHS.contains(&Keyword::named(key)),
                    "must not stand beside `pattern` or `format`",
                ),
            Rule::SafeNumbers => self.keywords(
                |key| self.data(key).is_some_and(has_unsafe_number),
                "must have no number beyond 9007199254740991 on either side of 0",
            ),
            Rule::MaxValue { keywords, most } => {
                let value = |key: &str| self.schema.get(key).and_then(Json::as_f64);
                let is_over = |key: &str| among(keywords, key) && value(key) > Some(*most as f64);
                self.keywords(is_over, &format!("must be at most {most}"))
            }
            Rule::IntegerBoundsOnly if !self.has_type("integer") || self.has_type("number") => self
                .keywords(
                    |key| Keyword::named(key).applies_to() == Types::NUMBER,
                    "counts only on an integer",
                ),
            Rule::IntegerBoundsOnly => self.keywords(
                |key| {
                    Keyword::named(key).applies_to() == Types::NUMBER
                        && self.data(key).is_some_and(is_fraction)
                },
                "must be a whole number",
            ),

            Rule::ValidSchema => {
                let is_in_uri = |it: char| it.is_ascii_graphic() && !r#""<>\^`{|}"#.contains(it);
                let is_uri = self.word("$id").is_none_or(|id| id.chars().all(is_in_uri));
                let dangles = !self.reference_resolves();
                let reference = self.at("$ref", dangles, "must point at a schema inside this one");
                [self.at("$id", !is_uri, "must be a URI reference"), reference].concat()
            }
            Rule::ReferencesIntoDefs => {
                let name = self.word("$ref").and_then(|it| it.strip_prefix("#/$defs/"));
                let is_taken =
                    name.is_some_and(|it| !it.contains('/')) || self.word("$ref") == Some("#");
                let references = self.at("$ref", !is_taken, "must name one of the root's `$defs`");
                [references, self.at("$defs", !is_root, "must be at the root")].concat()
            }
            Rule::NoRootReferences => {
                self.at("$ref", self.word("$ref") == Some("#"), "must not point at the root")
            }
            Rule::UnescapedReferences => self.at(
                "$ref",
                self.word("$ref").is_some_and(|it| it.contains(['~', '%'])),
                "must have no `~` or `%`; rename what it points at",
            ),
            Rule::BareReferences => self.at("$ref", self.keys().count() > 1, NOT_ALONE),
            Rule::BareUnions => self.at("anyOf", self.keys().count() > 1, NOT_ALONE),
            Rule::PlainReferences => self.at("$ref", self.assertions() > 1, NOT_PLAIN),
            Rule::PlainUnions if self.assertions() > 1 => {
                self.keywords(|key| Keyword::named(key).is_union(), NOT_PLAIN)
            }

            // No wildcard, so that a new rule cannot go unchecked. These are kept, as their guards say.
            Rule::TopLevelNames(_)
            | Rule::RootWithout(_)
            | Rule::RootOnly(_)
            | Rule::PropertiesOnObjects
            | Rule::Formats(_)
            | Rule::NoLengthsWithPatterns
            | Rule::PlainUnions => Vec::new(),
            // `whole.rs` checks these.
            Rule::ToolName(_)
            | Rule::NoEmptyDescription
            | Rule::MaxDescription(_)
            | Rule::ObjectRoot
            | Rule::RootProperties
            | Rule::NoRecursion
            | Rule::RecursionCanEnd
            | Rule::MaxLevels(_)
            | Rule::MaxProperties(_)
            | Rule::MaxEnumValues(_)
            | Rule::MaxLongEnumCharacters(_)
            | Rule::MaxCharacters(_)
            | Rule::MaxBranches(_)
            | Rule::MaxRepeats(_)
            | Rule::MaxBytes(_)
            | Rule::MaxTools(_)
            | Rule::MaxRequestBytes(_)
            | Rule::StrictBudget(_) => Vec::new(),
        }
    }

    fn keywords(&self, is_refused: impl Fn(&str) -> bool, message: &str) -> Vec<RuleViolation> {
        self.keys().flat_map(|key| self.at(key, is_refused(key), message)).collect()
    }

    fn properties(&self, is_refused: impl Fn(&str) -> bool, message: &str) -> Vec<RuleViolation> {
        let refused = self.names_in("properties").filter(|name| is_refused(name));
        refused.map(|name| (self.pointer(&["properties", name]), message.to_owned())).collect()
    }

    fn illegal_names(&self, rule: &NameRule) -> Vec<RuleViolation> {
        self.properties(|name| !rule.alphabet().allows(name), &format!("its name must be {rule}"))
    }

    fn optional_properties(&self) -> Vec<RuleViolation> {
        if self.is_object() && self.declares_nothing() {
            return self.here(!self.has("required"), "an object must have `required`");
        }
        let required: Set<&str> = self.required().collect();
        self.properties(|name| !required.contains(name), "must be required")
    }

    fn patterns(&self, is_refused: impl Fn(&str) -> bool, message: &str) -> Vec<RuleViolation> {
        let refuses_keys = self.names_in("patternProperties").any(|it| is_refused(it));
        let own = self.at("pattern", self.word("pattern").is_some_and(&is_refused), message);
        [own, self.at("patternProperties", refuses_keys, message)].concat()
    }

    fn assertions(&self) -> usize {
        self.keys().filter(|key| !Keyword::named(key).is_annotation()).count()
    }

    fn required(&self) -> impl Iterator<Item = &str> {
        self.list("required").iter().filter_map(Json::as_str)
    }

    fn declares(&self, name: &str) -> bool {
        self.schema.get("properties").is_some_and(|all| all.get(name).is_some())
    }

    fn declares_nothing(&self) -> bool {
        self.names_in("properties").next().is_none()
    }

    fn is_object(&self) -> bool {
        self.has_type("object") || self.has("properties")
    }

    fn is_closed(&self) -> bool {
        self.has("properties")
            && self.schema.get("additionalProperties") == Some(&Json::Bool(false))
    }

    /// A free-form object that leaves it unsaid. One that declares properties may be closed.
    fn is_silently_open(&self) -> bool {
        let says_more = ["additionalProperties", "anyOf", "oneOf", "allOf", "$ref"];
        !self.is_root()
            && self.is_object()
            && self.declares_nothing()
            && !says_more.iter().any(|key| self.has(key))
    }

    fn stands_for_the_rest(&self) -> bool {
        matches!(self.via, "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems")
    }

    fn is_typed(&self) -> bool {
        ["type", "anyOf", "oneOf", "allOf", "$ref"].iter().any(|key| self.has(key))
            || (self.stands_for_the_rest() && self.keys().next().is_none())
            || self.via == "propertyNames"
    }

    /// Reading the schema finds the faults of references that are in use. This finds the others.
    fn reference_resolves(&self) -> bool {
        let root = self.root();
        let Some(reference) = self.word("$ref").filter(|_| root.get("$id").is_none()) else {
            return true;
        };
        let Some(pointer) = reference.strip_prefix("#/") else { return reference.starts_with('#') };
        let pointer = percent_decode_str(pointer).decode_utf8_lossy();
        pointer.split('/').try_fold(root, |outer, token| step(outer, &unescape(token))).is_some()
    }

    fn header_mistake(&self) -> Option<&'static str> {
        Some(match self.schema.get(Keyword::Header.name())? {
            name if !name.as_str().is_some_and(is_token) => {
                "must be a header's name, made of ASCII letters, digits and hyphens"
            }
            _ if self.repeats_header => "repeats a header's name",
            _ if self.is_root() || self.way_up().any(|it| it.via != "properties") => {
                "must be on a property reached through `properties` alone"
            }
            _ if !matches!(self.word("type"), Some("string" | "integer" | "boolean")) => {
                "must be on a plain string, integer or boolean"
            }
            _ => return None,
        })
    }
}
