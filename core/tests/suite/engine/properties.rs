//! The three promises, over generated schemas. `SEEDS=1000..20000` runs others than the usual ones.

use std::ops::Range;

use serde_json::{Value, json};

use super::closed::closed;
use super::generate::Generator;
use super::promises::{advertised, guarded, legal, lossless, reported, validator};
use super::{fit, target_names};

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..250 };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Runs each seed's schema with the options that `choose` makes, and shows the smallest failures.
fn hold(choose: impl Fn(&mut Generator) -> Vec<Value>) {
    let (mut failures, mut round_trips) = (Vec::new(), 0);
    for seed in seeds() {
        let mut generator = Generator::new(seed);
        let schema = generator.root();
        let (source, closed) = (validator(&schema), validator(&closed(&schema)));
        let values = (0..60).map(|_| generator.value(&schema, 5));
        let values: Vec<_> = values
            .filter(|value| value.is_object() && source.is_valid(value) && closed.is_valid(value))
            .take(8)
            .collect();
        for options in choose(&mut generator) {
            let fitted = fit(&schema, options.clone());
            if fitted.schema().is_null() && values.is_empty() {
                continue;
            }
            let mut check = || {
                if fitted.schema().is_null() {
                    return Err(format!("left out: {:?}", fitted.codes()));
                }
                legal(&fitted, &options)?;
                reported(&fitted, &schema)?;
                let wire = advertised(&fitted);
                values.iter().try_for_each(|value| {
                    lossless(&fitted, &wire, value)?;
                    round_trips += 1;
                    let mut sent = fitted.express(value);
                    (0..2).try_for_each(|_| {
                        generator.damage(&mut sent);
                        guarded(&fitted, &source, &sent)
                    })
                })
            };
            if let Err(fault) = check() {
                let wire = fitted.schema();
                failures.push(format!("seed {seed}, {options}: {fault}\n{schema}\n{wire}"));
                break;
            }
        }
    }
    failures.sort_by_key(String::len);
    let smallest = failures[..failures.len().min(6)].join("\n\n");
    assert!(failures.is_empty(), "{} seeds fail:\n\n{smallest}", failures.len());
    assert!(round_trips > seeds().count() * 2, "only {round_trips} values were valid");
}

#[test]
fn the_promises_hold_on_every_target() {
    hold(|_| target_names().into_iter().map(Value::from).collect());
}

#[test]
fn the_promises_hold_on_generated_profiles_and_lists_of_targets() {
    hold(|generator| {
        let mut targets: Vec<Value> = (0..6).map(|_| generator.profile()).collect();
        targets.push(json!(generator.rng.choose_multiple(target_names(), 2)));
        let is_possible = |options: &Value| toolshape::fit("[]", &super::options(options)).is_ok();
        targets.into_iter().map(|target| json!({ "target": target })).filter(is_possible).collect()
    });
}

#[test]
fn the_promises_hold_under_each_spelling_of_null() {
    hold(|_| {
        let spelled = |spelling| json!({ "target": { "version": 1 }, "nullable": spelling });
        ["type-array", "keyword", "omit"].map(spelled).into()
    });
}

#[test]
fn without_repair_the_verdict_is_that_of_the_source() {
    let mut verdicts = [0, 0];
    for seed in seeds() {
        let mut generator = Generator::new(seed);
        let schema = generator.root();
        let fitted = fit(&schema, json!({ "target": "mcp", "repair": false }));
        if fitted.schema().is_null() {
            continue;
        }
        let (source, wire) = (validator(&schema), advertised(&fitted));
        for value in (0..20).map(|_| generator.value(&schema, 5)).filter(Value::is_object) {
            let verdict = source.is_valid(&value);
            assert_eq!(fitted.call(&value).is_ok(), verdict, "seed {seed}: {value}\n{schema}");
            assert_eq!(wire.is_valid(&value), verdict, "seed {seed}: {value}\n{schema}");
            verdicts[usize::from(verdict)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > seeds().count()), "{verdicts:?}");
}
