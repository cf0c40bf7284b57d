//! Compiles schemas with the `jsonschema` crate.

use jsonschema::{Draft, PatternCache, PatternOptions, Registry, Validator};
use serde::Deserialize;

use crate::json::{Instance, Json};
use crate::schema::Keyword;

/// Steps that one match may take back. Patterns without lookaround or backreference take none.
const BACKTRACK_LIMIT: usize = 100_000;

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
    fn compile(&self, schema: &serde_json::Value) -> Result<Validator<Instance>, String> {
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
            .map_err(|error| error.to_string())
    }

    pub(super) fn compile_text(&self, schema: &str) -> Result<Validator<Instance>, String> {
        let mut reader = serde_json::Deserializer::from_str(schema);
        // The schema's depth was limited when it was read.
        reader.disable_recursion_limit();
        self.compile(
            &serde_json::Value::deserialize(&mut reader).map_err(|error| error.to_string())?,
        )
    }

    /// A validator for one keyword that holds data.
    pub(super) fn keyword(&self, keyword: Keyword, value: &Json) -> Option<Validator<Instance>> {
        self.compile(&serde_json::json!({ keyword.name(): value.to_serde() })).ok()
    }
}

/// Whether the validator can run this pattern.
pub(crate) fn can_match(pattern: &str) -> bool {
    Compiler::default().keyword(Keyword::Pattern, &Json::string(pattern)).is_some()
}
