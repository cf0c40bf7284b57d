//! The JSON Schema Test Suite, each case as the one argument of a tool.

use std::collections::BTreeMap;
use std::path::Path;

use jsonschema::Draft;
use serde_json::{Value, json};

use super::promises::{advertised, guarded, legal, lossless, reported};
use super::{Fitted, fit, parse, taking, target_names};

const DRAFTS: [(&str, Draft, &str); 4] = [
    ("draft4", Draft::Draft4, "http://json-schema.org/draft-04/schema#"),
    ("draft7", Draft::Draft7, "http://json-schema.org/draft-07/schema#"),
    ("draft2019-09", Draft::Draft201909, "https://json-schema.org/draft/2019-09/schema"),
    ("draft2020-12", Draft::Draft202012, "https://json-schema.org/draft/2020-12/schema"),
];

/// Every case on which `call` gives the wrong verdict.
const WRONG_VERDICTS: [&str; 0] = [];

/// The case becomes a resource of its own, which rebases its references.
fn wrap(case: &Value, draft: Draft, dialect: &str) -> Value {
    let mut case = case.clone();
    let named = case.get("$schema").cloned().unwrap_or(json!(dialect));
    if let Some(members) = case.as_object_mut() {
        members.shift_remove("$schema");
        if draft <= Draft::Draft7 && members.contains_key("$ref") {
            // These drafts ignore an identifier beside `$ref`.
            let definitions = members.shift_remove("definitions").unwrap_or(json!({}));
            *members =
                parse(&json!({ "allOf": [members], "definitions": definitions }).to_string())
                    .as_object()
                    .unwrap()
                    .clone();
        }
        let id = if draft == Draft::Draft4 { "id" } else { "$id" };
        members.entry(id).or_insert(json!("https://example.com/case"));
    }
    let mut schema = taking(case);
    schema["$schema"] = named;
    schema
}

/// Whether the value has a key that the target closed out, which is an accepted loss.
fn is_closed_out(fitted: &Fitted, wire: &jsonschema::Validator, value: &Value) -> bool {
    let closes_root_only = fitted.codes().iter().filter(|&&it| it == "object-closed").count() < 2;
    let sent = fitted.express(value);
    !closes_root_only
        && !wire.is_valid(&sent)
        && fitted.call(&sent).is_ok_and(|back| back == *value)
}

#[test]
fn verdicts_are_kept_and_valid_instances_make_the_round_trip() {
    let suite =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/json-schema-test-suite");
    if !suite.exists() {
        return eprintln!("skipped: {} is absent", suite.display());
    }
    let (mut counts, mut failures) = (BTreeMap::<&str, usize>::new(), Vec::new());
    let mut wrong = Vec::new();
    let text = |it: &Value| it["description"].as_str().unwrap().to_owned();
    let mut count = |what, n| *counts.entry(what).or_default() += n;
    for (folder, draft, dialect) in DRAFTS {
        let files = suite.join("tests").join(folder).read_dir().unwrap();
        for file in files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
            for group in parse(&std::fs::read_to_string(&file).unwrap()).as_array().unwrap() {
                let tests = group["tests"].as_array().unwrap();
                let schema = wrap(&group["schema"], draft, dialect);
                let mut fail = |fault: String| {
                    failures.push(format!("{folder}, {}: {fault}", group["description"]));
                };
                let exact = fit(&schema, json!({ "target": "mcp", "repair": false }));
                count("cases", tests.len());
                if exact.codes() == ["reference-remote"] {
                    count("left out: remote reference", tests.len());
                    continue;
                }
                if !DRAFTS.iter().any(|(.., known)| schema["$schema"] == *known) {
                    count("left out: custom metaschema", tests.len());
                    continue;
                }
                let mut instances = Vec::new();
                for test in tests {
                    let value = json!({ "x": test["data"] });
                    let verdict = |is_valid: bool| test["valid"] == is_valid;
                    if verdict(exact.call(&value).is_ok()) {
                        count("verdicts kept", 1);
                        instances.push((value, verdict(true)));
                    } else {
                        wrong.push(format!("{folder}: {}: {}", text(group), text(test)));
                    }
                }
                let source = advertised(&exact);
                for target in target_names() {
                    let fitted = fit(&schema, json!({ "target": target, "repair": false }));
                    let wire = advertised(&fitted);
                    let mut outcomes =
                        vec![legal(&fitted, &json!(target)), reported(&fitted, &schema)];
                    for (value, is_valid) in &instances {
                        outcomes.push(match lossless(&fitted, &wire, value) {
                            _ if !is_valid => guarded(&fitted, &source, &fitted.express(value)),
                            Err(_) if is_closed_out(&fitted, &wire, value) => {
                                count("round trips closed out", 1);
                                continue;
                            }
                            outcome => outcome.inspect(|()| count("round trips", 1)),
                        });
                    }
                    outcomes
                        .into_iter()
                        .filter_map(Result::err)
                        .for_each(|it| fail(format!("{target}: {it}")));
                }
            }
        }
    }
    println!("{counts:#?}");
    assert!(failures.is_empty(), "{} fail:\n{}", failures.len(), failures.join("\n"));
    wrong.sort();
    assert_eq!(wrong, WRONG_VERDICTS);
    assert!(counts["verdicts kept"] >= 3962, "{counts:?}");
}
