//! The fuzz targets that share the property tests' generator and checks.

#![allow(dead_code, reason = "the tests use more of these modules")]

#[path = "../../core/tests/suite/engine/closed.rs"]
mod closed;
#[path = "../../core/tests/suite/engine/fitted.rs"]
mod fitted;
#[path = "../../core/tests/suite/engine/generate.rs"]
mod generate;
#[path = "../../core/tests/suite/engine/promises.rs"]
mod promises;

use std::sync::LazyLock;

use fitted::{Fitted, fit, options, parse, target_names};
use generate::Generator;
use promises::{advertised, guarded, legal, lossless, validator};
use serde_json::{Value, json};

fn target(choice: u8) -> Value {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(target_names);
    json!(NAMES[usize::from(choice) % NAMES.len()])
}

/// Any JSON as a schema: it is left out or made legal, and its valid values make the round trip.
pub fn read_schema(choice: u8, schema: &Value, value: &Value) {
    let (target, exact) =
        (target(choice), fit(schema, json!({ "target": "mcp", "repair": false })));
    let fitted = fit(schema, target.clone());
    if fitted.schema().is_null() {
        return;
    }
    legal(&fitted, &target).unwrap();
    // A tool that does not compile refuses every call, and has no validator to compare with.
    let refusal = exact.call(value).err();
    if !value.is_object() || refusal.as_ref().is_some_and(|it| it.errors[0].keyword == "schema") {
        return;
    }
    let _ = fitted.call(value);
    if refusal.is_none() && validator(&closed::closed(&exact.schema())).is_valid(value) {
        lossless(&fitted, &advertised(&fitted), value).unwrap();
    }
}

/// A generated schema, and a call of it in which `patch` replaces one member.
pub fn restore(seed: u32, choice: u8, patch: &Value) {
    let mut generator = Generator::new(seed.into());
    let schema = generator.root();
    let (fitted, value) = (fit(&schema, target(choice)), generator.value(&schema, 5));
    if fitted.schema().is_null() || !value.is_object() {
        return;
    }
    let (source, mut sent) = (validator(&schema), fitted.express(&value));
    let count = sent.as_object().unwrap().len().max(1);
    if let Some(member) = sent.as_object_mut().unwrap().values_mut().nth(choice as usize % count) {
        *member = patch.clone();
    }
    guarded(&fitted, &source, &sent).unwrap();
    let closed = validator(&closed::closed(&schema));
    for valid in fitted.call(&sent).into_iter().chain([value]) {
        if source.is_valid(&valid) && closed.is_valid(&valid) {
            lossless(&fitted, &advertised(&fitted), &valid).unwrap();
        }
    }
}
