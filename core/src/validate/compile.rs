//! Compiles schemas with the `jsonschema` crate.

use jsonschema::{Draft, PatternCache, PatternOptions, Registry, ValidationError};
use serde::Deserialize;

use super::Budget;
use crate::json::{Instance, Json};
use crate::schema::Keyword;

/// Steps that one match may take back. Patterns without lookaround or backreference take none.
const BACKTRACK_LIMIT: usize = 100_000;

/// A compiled schema.
pub(crate) struct Validator(jsonschema::Validator<Instance>);

impl Validator {
    /// False once the budget is exhausted.
    pub(crate) fn is_valid(&self, value: &Json, budget: &Budget) -> bool {
        self.0.is_valid(value) && budget.spend(1)
    }

    /// Why `value` is invalid: the first errors only, where there are thousands.
    ///
    /// Patterns, bounds, `multipleOf`, `enum` and `const` may come as `ValidationErrorKind::Custom`,
    /// so ask [`keyword_of`] what failed, and take its value from the schema. An error's `instance`
    /// is not filled in: follow its `instance_path`.
    pub(crate) fn errors(&self, value: &Json, budget: &Budget) -> Vec<ValidationError<'static>> {
        let errors = self.0.iter_errors(value).take_while(|_| budget.spend(100));
        errors.map(ValidationError::to_owned).collect()
    }
}

/// The JSON Schema keyword that failed.
pub(crate) fn keyword_of<'a>(error: &'a ValidationError<'_>) -> &'a str {
    error.kind().keyword()
}

/// Whether a pattern of `patternProperties` surely matches `key`. False if that is left to the
/// server, or if the budget is exhausted.
pub(crate) fn key_matches(pattern: &str, key: &str, budget: &Budget) -> bool {
    let validator = Compiler::default().keyword(Keyword::Pattern, &Json::string(pattern));
    validator.is_some_and(|validator| validator.is_valid(&Json::string(key), budget))
}

/// What the validators of one toolset have in common.
#[derive(Clone, Default)]
pub(crate) struct Compiler {
    patterns: PatternCache,
    asserts_formats: bool,
}

impl Compiler {
    pub(crate) fn new(asserts_formats: bool) -> Self {
        Self { asserts_formats, ..Self::default() }
    }

    /// On wasm, `jsonschema` compiles the root's metaschema anew for every validator, and that of
    /// 2020-12 takes longer than most tools. Ours were checked when they were read, so they are
    /// reached through a root of draft 4, whose metaschema is the smallest.
    fn compile(&self, schema: &serde_json::Value) -> Result<Validator, String> {
        const URI: &str = "urn:toolshape:schema";
        let registry = Registry::new()
            .add(URI, Draft::Draft202012.create_resource_ref(schema))
            .and_then(|builder| builder.draft(Draft::Draft202012).prepare())
            .map_err(|error| error.to_string())?;
        jsonschema::options_for::<Instance>()
            .with_draft(Draft::Draft4)
            .with_registry(&registry)
            .should_validate_formats(self.asserts_formats)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
            .with_pattern_cache(self.patterns.clone())
            .build(&serde_json::json!({ "$ref": URI }))
            .map(Validator)
            .map_err(|error| error.to_string())
    }

    pub(super) fn compile_text(&self, schema: &str) -> Result<Validator, String> {
        let mut reader = serde_json::Deserializer::from_str(schema);
        // The schema's depth was limited when it was read.
        reader.disable_recursion_limit();
        self.compile(
            &serde_json::Value::deserialize(&mut reader).map_err(|error| error.to_string())?,
        )
    }

    /// A validator for one keyword that holds data.
    pub(super) fn keyword(&self, keyword: Keyword, value: &Json) -> Option<Validator> {
        self.compile(&serde_json::json!({ keyword.name(): value.to_serde() })).ok()
    }
}

/// Whether the validator can run this pattern.
pub(crate) fn can_match(pattern: &str) -> bool {
    Compiler::default().keyword(Keyword::Pattern, &Json::string(pattern)).is_some()
}
