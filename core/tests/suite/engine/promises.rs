//! The three promises, as checks on one fitted tool. `Err` says how one is broken.

use jsonschema::Validator;
use serde_json::{Value, json};

use super::{Fitted, options, parse};

pub(super) fn validator(schema: &Value) -> Validator {
    jsonschema::draft202012::options().should_validate_formats(false).build(schema).unwrap()
}

/// What a model may write: the advertised schema, with OpenAPI's `nullable` given its meaning.
pub(super) fn advertised(fitted: &Fitted) -> Validator {
    fn respell(schema: &mut Value) {
        match schema {
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(members) => members.values_mut().for_each(respell),
            _ => {}
        }
        if schema.get("nullable") == Some(&json!(true)) {
            *schema = json!({ "anyOf": [schema.take(), { "type": "null" }] });
        }
    }
    let mut schema = fitted.schema();
    respell(&mut schema);
    validator(&schema)
}

pub(super) fn legal(fitted: &Fitted, with: &Value) -> Result<(), String> {
    let mut faults = toolshape::check(fitted.toolset.tools(), &options(with)).unwrap();
    // Fitting says so itself when these cannot be met.
    let admitted = |code| fitted.codes().contains(&code);
    faults.retain(|fault| match fault.code.as_str() {
        "max-bytes" => !admitted("over-budget"),
        "no-empty-properties" => !admitted("root-empty"),
        _ => true,
    });
    faults.first().map_or(Ok(()), |fault| Err(format!("illegal: {fault:?}")))
}

pub(super) fn reported(fitted: &Fitted, source: &Value) -> Result<(), String> {
    let is_silent = fitted.codes().is_empty() && fitted.schema() != *source;
    if is_silent { Err("changed without a finding".to_owned()) } else { Ok(()) }
}

pub(super) fn lossless(fitted: &Fitted, wire: &Validator, value: &Value) -> Result<(), String> {
    let sent = fitted.express(value);
    if let Err(error) = wire.validate(&sent) {
        return Err(format!("{value} cannot be written as {sent}: {error}"));
    }
    let text = sent.to_string();
    let mut call = fitted.toolset.call("t", &text);
    // The one exception: an extra key that spells a declared one gets through only with repair off.
    let is_respelled = match &call {
        Ok(call) => call.repairs.iter().any(|repair| repair.code == "repair-key-spelling"),
        Err(refusal) => refusal.to_string().contains("two spellings"),
    };
    if is_respelled && [r#""a b":"#, r#""a_b":"#].iter().any(|key| value.to_string().contains(key))
    {
        let mut options = toolshape::CallOptions::default();
        options.repair = Some(false);
        call = fitted.toolset.call_with("t", &text, &options);
    }
    let call = call.map_err(|refusal| format!("{value}, as {sent}, is refused: {refusal}"))?;
    if call.repairs.iter().any(|repair| repair.code != "unsafe-integer") {
        return Err(format!("{value}, as {sent}, needed {:?}", call.repairs));
    }
    let back = parse(&call.arguments);
    let is_equal = validator(&json!({ "const": value })).is_valid(&back);
    is_equal.then_some(()).ok_or_else(|| format!("{value}, as {sent}, came back as {back}"))
}

pub(super) fn guarded(fitted: &Fitted, source: &Validator, sent: &Value) -> Result<(), String> {
    match fitted.call(sent) {
        Ok(passed) if !source.is_valid(&passed) => Err(format!("{sent} got through as {passed}")),
        // Only a refusal whose cause was not found blames a whole schema.
        Err(refusal) if refusal.errors.first().is_none_or(|it| it.keyword == "allOf") => {
            Err(format!("{sent} is refused without a reason"))
        }
        _ => Ok(()),
    }
}
