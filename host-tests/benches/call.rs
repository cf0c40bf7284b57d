//! A warm call through wasmtime beside the same call natively, and what the component costs to load.
//!
//! Under `cargo test` each job runs a few times and no limit applies, which only shows that it works.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use toolshape_host::api::types::{CallOutcome, Options, Target};
use toolshape_host::{Caps, Runtime, component_path, default_options};
use wasmtime::{Result, ensure};

const MOST_TIMES_NATIVE: f64 = 3.0;

const TOOLS: &str = r#"[{"name":"create_issue","inputSchema":{"type":"object","properties":{
    "repository":{"type":"string","pattern":"^[a-z-]+/[a-z-]+$"},
    "title":{"type":"string","minLength":1},
    "body":{"type":"string"},
    "priority":{"type":"integer","minimum":1,"maximum":5},
    "labels":{"type":"array","items":{"type":"string","enum":["bug","docs","feature"]}},
    "fields":{"type":"object","additionalProperties":{"type":"string"}}},
  "required":["repository","title"]}}]"#;

/// What is measured, the target, the arguments, and whether they are accepted.
const CALLS: [(&str, &str, &str, bool); 3] = [
    (
        "unchanged",
        "portable",
        r#"{"repository":"harbour/tides","title":"High water is an hour late","priority":2,
            "labels":["bug"],"fields":{"port":"Brest"}}"#,
        true,
    ),
    (
        "restored",
        "openai-strict",
        r#"{"repository":"harbour/tides","title":"High water is an hour late","body":null,
            "priority":2,"labels":["bug"],"fields":[{"key":"port","value":"Brest"}]}"#,
        true,
    ),
    ("refused", "portable", r#"{"repository":"tides","title":"","priority":9}"#, false),
];

fn main() -> Result<()> {
    let is_measuring = env::args().any(|argument| argument == "--bench");
    let (instances, calls) = if is_measuring { (100, 2000) } else { (1, 1) };
    let started = Instant::now();
    let runtime = Runtime::load(&component_path())?;
    println!("component: {} bytes", fs::metadata(component_path())?.len());
    println!("loading (compiling, unless cached): {:.1?}", started.elapsed());
    let [instantiation] =
        medians(instances, [&mut || runtime.instantiate(Caps::default()).map(drop)])?;
    println!("instantiation: {instantiation:.1?}");

    let (mut instance, mut worst) = (runtime.instantiate(Caps::default())?, 0.0_f64);
    for (label, target, arguments, is_valid) in CALLS {
        let mut options = toolshape::Options::default();
        options.target = target.into();
        let native = toolshape::fit(TOOLS, &options)?;
        let options =
            Options { targets: vec![Target::BuiltIn(target.into())], ..default_options() };
        let (exports, store) = instance.enter();
        let api = exports.toolshape_core_toolsets().toolset();
        let (toolset, text) = (api.call_fit(store, &TOOLS.into(), &options)??, arguments.into());

        let mut natively = || {
            ensure!(native.call("create_issue", black_box(arguments)).is_ok() == is_valid);
            Ok(())
        };
        let mut through_wasmtime = || {
            let (exports, store) = instance.enter();
            let api = exports.toolshape_core_toolsets().toolset();
            let call = api.call_call(store, toolset, "create_issue", &text)?;
            ensure!(matches!(call, CallOutcome::Accepted(_)) == is_valid);
            Ok(())
        };
        let [native, sandboxed] = medians(calls, [&mut natively, &mut through_wasmtime])?;
        let ratio = sandboxed.div_duration_f64(native);
        println!("{label} call: native {native:.1?}, wasmtime {sandboxed:.1?}, ratio {ratio:.2}");
        worst = worst.max(ratio);
    }
    let is_within_limit = !is_measuring || worst <= MOST_TIMES_NATIVE;
    ensure!(is_within_limit, "a ratio is over its limit of {MOST_TIMES_NATIVE}");
    Ok(())
}

/// The median time of one run of each job. Their batches take turns, so that noise hits all alike.
fn medians<const N: usize>(
    batch: u32,
    mut jobs: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[Duration; N]> {
    let mut samples = [[Duration::ZERO; N]; 21];
    for round in &mut samples {
        for (job, sample) in jobs.iter_mut().zip(round) {
            let started = Instant::now();
            (0..batch).try_for_each(|_| job())?;
            *sample = started.elapsed() / batch;
        }
    }
    Ok(std::array::from_fn(|job| {
        let mut times = samples.map(|round| round.get(job).copied().unwrap_or_default());
        *times.select_nth_unstable(samples.len() / 2).1
    }))
}
