//! The cases in `host-tests/golden`, which the npm package and the component answer too.
//!
//! With `UPDATE_GOLDEN` set, this build's answers become the expected ones.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use toolshape::api::{Answer as _, parse_options};
use toolshape::compose::{self, Block};
use toolshape::filter::{Arrival, Filter};
use toolshape::vendor::{Policy, VendorFilter};
use toolshape::{Error, Options, Reply, Request, Toolset, graphql, openapi, protobuf};

type Answer = Result<Value, Error>;

#[test]
fn every_case_gets_its_expected_answer() {
    let folder = env::var_os("GOLDEN_DIR").map_or_else(own_folder, PathBuf::from);
    let mut differences = Vec::new();
    for (path, mut case) in cases(&folder) {
        let actual = answer(&case).unwrap_or_else(|error| json!({"error": error}));
        // Compared as text, so that the order of keys counts.
        let actual_text = actual.to_string();
        if env::var_os("UPDATE_GOLDEN").is_some() {
            case["expected"] = actual;
            fs::write(path, pretty(&case, 0, 0) + "\n").unwrap();
        } else if case.get("expected").map(Value::to_string).as_ref() != Some(&actual_text) {
            differences.push(format!("{}: {actual_text:.2000}", path.display()));
        }
    }
    let differences = differences.join("\n");
    assert!(
        differences.is_empty(),
        "if these answers are right, run `make golden`:\n{differences}"
    );
}

#[test]
fn every_target_has_a_case_for_each_direction() {
    let cases = cases(&own_folder());
    for target in toolshape::targets() {
        for operation in ["fit", "call"] {
            let is_covered = cases.iter().any(|(_, case)| {
                case["operation"] == operation && case["options"]["target"] == target.name()
            });
            assert!(is_covered, "add a case of `{operation}` for `{}`", target.name());
        }
    }
}

fn own_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../host-tests/golden")
}

fn cases(folder: &Path) -> Vec<(PathBuf, Value)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> =
        paths.map(|it| (it.clone(), parse(&fs::read_to_string(it).unwrap()))).collect();
    assert!(!cases.is_empty(), "there are no cases in {}", folder.display());
    cases
}

fn answer(case: &Value) -> Answer {
    let (name, arguments) = (case["name"].as_str().unwrap_or_default(), &text(&case["arguments"]));
    let (schema, context) = (&text(&case["schema"]), case.get("context").map(Value::to_string));
    let strings = |key: &str| read::<Vec<String>>(&case[key]);
    let server = case["server"].as_str();
    let toolset = || toolshape::fit(&input(case)?, &options(&case["options"])?);
    Ok(match case["operation"].as_str().unwrap() {
        "fit" => {
            toolset().map(|it| json!({"tools": parse(it.tools()), "findings": it.findings()}))?
        }
        "check" => json!(toolshape::check(&input(case)?, &options(&case["options"])?)?),
        "declarations" => parse(&toolset()?.declarations(&options(&case["form"])?)),
        "call" => call(&toolset()?, name, &case["arguments"]),
        "express" => parse(&toolset()?.express_on(server, name, arguments)?.to_json()),
        "result" => parse(&match case.get("replyBytes").map(read::<Vec<u8>>) {
            Some(bytes) => toolset()?.result_on(server, name, Reply::Binary(&bytes))?,
            None => toolset()?.result_on(server, name, Reply::Json(&case["reply"].to_string()))?,
        }),
        "checkHeaders" => {
            parse(&toolset()?.check_headers(name, arguments, &pairs(&case["headers"])).to_json())
        }
        "targets" => {
            let targets = toolshape::targets();
            targets.iter().map(|it| json!({"name": it.name(), "summary": it.summary()})).collect()
        }
        "targetForClient" => toolshape::target_for_client(name).into(),
        "catalog" => parse(&input(case)?),
        "fieldMaskToPaths" => protobuf::field_mask_to_paths(&text(&case["mask"]))?.into(),
        "fieldMaskFromPaths" => protobuf::field_mask_from_paths(&strings("paths"))?.into(),
        "filter" => filter(case)?,
        "output" => {
            let output = toolshape::fit_output(schema, &options(&case["options"])?)?;
            let parsed = parse(&output.parse(&text(&case["answer"])).to_json());
            json!({"schema": parse(output.schema()), "findings": output.findings(), "parsed": parsed})
        }
        "exchange" => exchange(case)?,
        "compose" => composed(case["blocks"].as_array().unwrap())?,
        "pick" => parse(&compose::pick(schema, &strings("names"))?),
        "omit" => parse(&compose::omit(schema, &strings("names"))?),
        "partial" => parse(&compose::partial(schema)?),
        "success" => parse(&compose::success(&case["data"].to_string(), context.as_deref())?),
        "failure" => parse(&compose::failure(&text(&case["message"]), context.as_deref())?),
        "outcomeSchema" => parse(&compose::outcome_schema(schema)?),
        other => panic!("unknown operation {other}"),
    })
}

/// The case's tools, which may have to be made first.
fn input(case: &Value) -> Result<String, Error> {
    if let Some(source) = case.get("graphql") {
        graphql::from_graphql(&options(source)?)
    } else if let Some(mut source) = case.get("openapi").cloned() {
        source["document"] = text(&source["document"]).into();
        openapi::from_openapi(&options(&source)?)
    } else if let Some(source) = case.get("protobuf") {
        protobuf::from_protobuf(&options(source)?)
    } else {
        Ok(text(&case["tools"]))
    }
}

fn call(toolset: &Toolset, name: &str, arguments: &Value) -> Value {
    let sent = text(arguments);
    let outcome = toolset.call(name, &sent);
    let mut answer = parse(&outcome.to_json());
    if let Ok(call) = outcome {
        answer["arguments"] = like(arguments, &call.arguments);
        if let Some(request @ Request::Protobuf(_)) = &call.request
            && let Some(bytes) = request.binary_body()
        {
            answer["request"]["body"] = bytes.into();
        }
    }
    answer
}

fn filter(case: &Value) -> Answer {
    let options: Options = options(&case["options"])?;
    let mut filter = Filter::new(&options)?.target_by_client(case["targetByClient"] == true).fork();
    let outcomes = case["messages"].as_array().unwrap().iter().map(|step| {
        let headers = step.get("headers").map(pairs);
        let mut arrival = Arrival::default();
        arrival.headers = headers.as_deref();
        let message = step.get("client").unwrap_or(&step["server"]);
        let outcome = match step.get("client") {
            Some(_) => filter.client_sent(&text(message), arrival),
            None => filter.server_sent(&text(message)),
        };
        // The component has no tickets, so they are no part of what the builds answer alike.
        let outcome = outcome.map(|mut outcome| {
            (outcome.held, outcome.released) = (None, Vec::new());
            for delivery in &mut outcome.deliveries {
                (delivery.ticket, delivery.is_own_request) = (None, false);
            }
            outcome
        });
        let mut answer = json!(outcome);
        for (place, delivery) in outcome.iter().flat_map(|it| &it.deliveries).enumerate() {
            answer["deliveries"][place]["message"] = like(message, &delivery.message);
            answer["deliveries"][place]["headers"] = object(&delivery.headers).into();
        }
        answer
    });
    Ok(outcomes.collect())
}

fn exchange(case: &Value) -> Answer {
    let mut policy = Policy::default();
    policy.target_by_request = case["options"].get("target").is_none();
    policy.retries = read(&case["retries"]);
    let filter = VendorFilter::new(&options(&case["options"])?, policy)?;
    let mut exchange = filter.request(&text(&case["url"]), &case["request"].to_string())?.unwrap();
    let (mut requests, mut passed, mut refusals) = (Vec::new(), String::new(), Vec::new());
    for reply in case["replies"].as_array().unwrap() {
        requests.push(parse(exchange.request()));
        passed += &exchange.push(crate::reply_text(reply).as_bytes());
        let ending = exchange.end();
        passed += &ending.rest;
        refusals.extend(ending.refusals);
    }
    let passed = Vec::from_iter(passed.split_terminator("\n\n"));
    Ok(json!({"requests": requests, "passed": passed, "refusals": refusals}))
}

fn composed(blocks: &[Value]) -> Answer {
    let texts: Vec<_> =
        blocks.iter().map(|it| it.get("override").unwrap_or(it).to_string()).collect();
    let blocks = blocks.iter().zip(&texts).map(|(block, text)| match block.get("override") {
        Some(_) => Block::overriding(text),
        None => Block::new(text),
    });
    Ok(parse(&compose::compose(&blocks.collect::<Vec<_>>())?))
}

fn options<T: DeserializeOwned>(options: &Value) -> Result<T, Error> {
    parse_options(options.as_object().cloned().unwrap_or_default().into())
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// A document, which a case gives as a value or as JSON text.
fn text(document: &Value) -> String {
    document.as_str().map_or_else(|| document.to_string(), str::to_owned)
}

/// `text` in the form that the case gave `like` in.
fn like(like: &Value, text: &str) -> Value {
    if like.is_string() { text.into() } else { parse(text) }
}

fn pairs(object: &Value) -> Vec<(String, String)> {
    object.as_object().unwrap().iter().map(|(name, value)| (name.clone(), text(value))).collect()
}

fn object(pairs: &[(String, String)]) -> Map<String, Value> {
    pairs.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}

/// Keeps on one line whatever fits there, after `taken` columns, so that cases stay short.
fn pretty(value: &Value, indent: usize, taken: usize) -> String {
    let (brackets, entries): (_, Vec<_>) = match value {
        Value::Array(items) => (['[', ']'], items.iter().map(|it| (String::new(), it)).collect()),
        Value::Object(members) => (
            ['{', '}'],
            members.iter().map(|(key, it)| (format!("{}: ", json!(key)), it)).collect(),
        ),
        scalar => return scalar.to_string(),
    };
    let entry = |(key, value): &(String, &Value)| {
        format!("{key}{}", pretty(value, indent + 2, indent + 2 + key.len()))
    };
    let entries: Vec<_> = entries.iter().map(entry).collect();
    let ([open, close], line) = (brackets, entries.join(", "));
    if line.is_empty() || (taken + line.len() < 98 && !line.contains('\n')) {
        return format!("{open}{line}{close}");
    }
    let margin = " ".repeat(indent);
    format!("{open}\n{margin}  {}\n{margin}{close}", entries.join(&format!(",\n{margin}  ")))
}
