//! Checks a document against the metaschema of JSON Schema 2020-12.

use super::compile::{Compiled, keyword_of};
use super::instance::{Instance, Pass};
use super::keywords::Check;
use super::{Budget, PatternDialect};
use crate::json::Json;

thread_local! {
    /// Building it costs more than checking a whole list of tools.
    static METASCHEMA: Option<Compiled> = compile();
}

/// The crate has one ready, but for its own JSON value, which would link every keyword a second time.
fn compile() -> Option<Compiled> {
    let mut options = jsonschema::options_for::<Instance>();
    for name in ["minimum", "exclusiveMinimum"] {
        options = options
            .with_keyword(name, move |_, bound, _| Check::boxed(name, Some(&bound.to_string())));
    }
    let root = serde_json::json!({ "$ref": "https://json-schema.org/draft/2020-12/schema" });
    options.build(&root).ok()
}

/// The pointer to the first thing that is wrong with `schema`, and what that is.
pub(crate) fn first_violation(schema: &Json) -> Option<(String, String)> {
    let budget = Budget::new(PatternDialect::Ecma);
    let pass = Pass::new(&budget, &[]);
    let error =
        METASCHEMA.with(|metaschema| metaschema.as_ref()?.validate(pass.of(schema)).err())?;
    let message = match keyword_of(&error) {
        _ if budget.is_exhausted() => return None,
        "minimum" => "value is less than 0".to_owned(),
        "exclusiveMinimum" => "value is not greater than 0".to_owned(),
        _ => error.masked().to_string(),
    };
    Some((error.instance_path().to_string(), message))
}
