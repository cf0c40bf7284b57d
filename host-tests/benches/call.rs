//! A warm call through wasmtime beside the same call natively, and what the component costs to load.
//!
//! The floor is the ratio that code as fast as native would have: the native call, plus an empty call
//! with the same arguments and result. `TOOLSHAPE_FLOOR` names the component from `floor.mjs`.
//!
//! Under `cargo test` each job runs a few times and no limit applies, which only shows that it works.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fmt, fs};

use toolshape_host::api::types::{CallOutcome, Options, Target};
use toolshape_host::{Caps, Runtime, component_path, default_options};
use wasmtime::component::{Component, Linker};
use wasmtime::{Result, Store, ensure};

/// It guards against a slower build. docs/performance.md says what keeps the ratio above 2.
const MOST_TIMES_NATIVE: f64 = 3.0;
const ROUNDS: usize = 41;

const NAME: &str = "create_issue";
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

type Job<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

fn main() -> Result<()> {
    let is_measuring = env::args().any(|argument| argument == "--bench");
    let (instances, calls) = if is_measuring { (20, 1000) } else { (1, 1) };
    let started = Instant::now();
    let runtime = Runtime::load(&component_path())?;
    println!("component: {} bytes", fs::metadata(component_path())?.len());
    println!("loading (compiling, unless cached): {:.1?}", started.elapsed());
    let instantiate: Job = Box::new(|| runtime.instantiate(Caps::default()).map(drop));
    let rounds = take_turns(instances, [instantiate])?;
    println!("Medians of {ROUNDS} rounds, with the range of their middle half");
    println!("instantiation: {} µs", Spread::of(&rounds, |[time]| time));

    let (mut instance, mut missed) = (runtime.instantiate(Caps::default())?, Vec::new());
    for (label, target, arguments, is_valid) in CALLS {
        let mut options = toolshape::Options::default();
        options.target = target.into();
        let native = toolshape::fit(TOOLS, &options)?;
        let options =
            Options { targets: vec![Target::BuiltIn(target.into())], ..default_options() };
        let (exports, store) = instance.enter();
        let api = exports.toolshape_core_toolsets().toolset();
        let (toolset, text) =
            (api.call_fit(&mut *store, &TOOLS.into(), &options)??, arguments.into());
        let empty = empty_call(&runtime, arguments, api.call_call(store, toolset, NAME, &text)?)?;
        let has_floor = empty.is_some();

        let natively: Job = Box::new(|| {
            ensure!(black_box(native.call(NAME, black_box(arguments))).is_ok() == is_valid);
            Ok(())
        });
        let through_wasmtime: Job = Box::new(|| {
            let (exports, store) = instance.enter();
            let api = exports.toolshape_core_toolsets().toolset();
            let call = api.call_call(store, toolset, NAME, &text)?;
            ensure!(matches!(call, CallOutcome::Accepted(_)) == is_valid);
            Ok(())
        });
        let empty = empty.unwrap_or_else(|| Box::new(|| Ok(())));
        let rounds = take_turns(calls, [natively, through_wasmtime, empty])?;
        let ratio = Spread::of(&rounds, |[native, sandboxed, _]| sandboxed / native);
        println!("{label} call: ratio {ratio}");
        println!("  native {} µs", Spread::of(&rounds, |[native, ..]| native));
        println!("  wasmtime {} µs", Spread::of(&rounds, |[_, sandboxed, _]| sandboxed));
        if has_floor {
            let floor = Spread::of(&rounds, |[native, _, empty]| (native + empty) / native);
            println!("  empty {} µs, floor {floor}", Spread::of(&rounds, |[.., empty]| empty));
        }
        missed.extend((is_measuring && ratio.low > MOST_TIMES_NATIVE).then_some(label));
    }
    ensure!(missed.is_empty(), "the whole spread is over {MOST_TIMES_NATIVE} for {missed:?}");
    Ok(())
}

/// A call of the floor's component, which takes `arguments` and gives `outcome`.
fn empty_call<'a>(
    runtime: &Runtime,
    arguments: &'a str,
    outcome: CallOutcome,
) -> Result<Option<Job<'a>>> {
    let Some(path) = env::var_os("TOOLSHAPE_FLOOR") else { return Ok(None) };
    let engine = runtime.component().engine();
    let mut store = Store::new(engine, ());
    store.set_epoch_deadline(u32::MAX.into());
    let floor =
        Linker::new(engine).instantiate(&mut store, &Component::from_file(engine, path)?)?;
    let keep = floor.get_typed_func::<(Vec<CallOutcome>,), ()>(&mut store, "keep")?;
    keep.call(&mut store, (vec![outcome],))?;
    let call = floor.get_typed_func::<(&str, &str), (CallOutcome,)>(&mut store, "call")?;
    Ok(Some(Box::new(move || call.call(&mut store, (NAME, arguments)).map(black_box).map(drop))))
}

/// The microseconds for one run of each job, in each round. Taking turns, they meet the same noise.
fn take_turns<const N: usize>(batch: u32, mut jobs: [Job<'_>; N]) -> Result<[[f64; N]; ROUNDS]> {
    let mut rounds = [[0.0; N]; ROUNDS];
    for round in &mut rounds {
        for (job, time) in jobs.iter_mut().zip(round) {
            let started = Instant::now();
            (0..batch).try_for_each(|_| job())?;
            *time = started.elapsed().as_secs_f64() * 1e6 / f64::from(batch);
        }
    }
    Ok(rounds)
}

/// The quartiles of a figure over the rounds.
struct Spread {
    low: f64,
    median: f64,
    high: f64,
}

impl Spread {
    fn of<const N: usize>(rounds: &[[f64; N]; ROUNDS], figure: fn([f64; N]) -> f64) -> Self {
        let mut figures = rounds.map(figure);
        let mut quartile =
            |place: usize| *figures.select_nth_unstable_by(place * ROUNDS / 4, f64::total_cmp).1;
        Self { low: quartile(1), median: quartile(2), high: quartile(3) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2} ({:.2} to {:.2})", self.median, self.low, self.high)
    }
}
