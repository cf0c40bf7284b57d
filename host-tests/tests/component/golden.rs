//! The golden cases, which the native crate and the npm package answer too.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};
use toolshape_host::Instance;
use toolshape_host::api::compose::Block;
use toolshape_host::api::types::{Error, Expressed};

use crate::from_json::{self, pairs, read, text};
use crate::to_json::{self, findings, parse};

type Answer = Result<Value, Error>;

#[test]
fn the_plain_functions_give_the_expected_answers() {
    expect_of_all(|instance, case| Some(plain(instance, case)));
}

#[test]
fn a_toolset_gives_the_same_answers() {
    expect_of_all(|instance, case| {
        let operations = ["fit", "declarations", "call", "express", "result", "checkHeaders"];
        operations.contains(&case["operation"].as_str()?).then(|| by_toolset(instance, case))
    });
}

/// One instance answers them all, so it must still work after each error.
fn expect_of_all(answer: impl Fn(&mut Instance, &Value) -> Option<Answer>) {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden");
    let folder = env::var_os("GOLDEN_DIR").map_or(own, PathBuf::from);
    let mut instance = crate::instance();
    let (mut answered, mut differences) = (0, Vec::new());
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let case = parse(&fs::read_to_string(&path).unwrap());
        let Some(actual) = answer(&mut instance, &case) else { continue };
        // Compared as text, so that the order of keys counts.
        let actual = actual.unwrap_or_else(to_json::error).to_string();
        answered += 1;
        if actual != expected(case).to_string().as_str() {
            differences.push(format!("{}: {actual:.2000}", path.display()));
        }
    }
    assert!(answered > 0, "there are no cases");
    assert!(differences.is_empty(), "other answers than expected:\n{}", differences.join("\n"));
}

/// A filter's report of a refusal is a released WIT record, which cannot gain `pointer` and `params`.
fn expected(mut case: Value) -> Value {
    let outcomes = case["expected"].as_array_mut().into_iter().flatten();
    let deliveries = outcomes.filter_map(|it| it.get_mut("deliveries")?.as_array_mut()).flatten();
    for errors in deliveries.filter_map(|it| it.pointer_mut("/refusal/errors")) {
        *errors = to_json::without_details(errors);
    }
    case["expected"].take()
}

/// The case's tools, which may have to be made first.
fn input(instance: &mut Instance, case: &Value) -> Result<String, Error> {
    let (exports, store) = instance.enter();
    if let Some(options) = case.get("graphql").map(from_json::graphql) {
        exports.toolshape_core_graphql().call_from_graphql(store, &options).unwrap()
    } else if let Some(options) = case.get("openapi").map(from_json::openapi) {
        exports.toolshape_core_openapi().call_from_openapi(store, &options).unwrap()
    } else if let Some(options) = case.get("protobuf").map(from_json::protobuf) {
        exports.toolshape_core_protobuf().call_from_protobuf(store, &options).unwrap()
    } else {
        Ok(text(&case["tools"]))
    }
}

fn plain(instance: &mut Instance, case: &Value) -> Answer {
    let input = &input(instance, case)?;
    let (exports, store) = instance.enter();
    let (tools, compose) = (exports.toolshape_core_tools(), exports.toolshape_core_compose());
    let protobuf = exports.toolshape_core_protobuf();
    let options = &from_json::options(&case["options"]);
    let (name, arguments) = (case["name"].as_str().unwrap_or_default(), &text(&case["arguments"]));
    let (schema, context) = (&text(&case["schema"]), case.get("context").map(Value::to_string));
    let strings = |key: &str| read::<Vec<String>>(&case[key]);
    let server = case["server"].as_str();
    let document = match case["operation"].as_str().unwrap() {
        "fit" => {
            let fitted = tools.call_fit(store, input, options).unwrap()?;
            return Ok(
                json!({"tools": parse(&fitted.tools), "findings": findings(&fitted.findings)}),
            );
        }
        "check" => return Ok(findings(&tools.call_check(store, input, options).unwrap()?)),
        "call" => {
            let call = tools.call_call(&mut *store, input, options, name, arguments).unwrap()?;
            let server = tools.call_server_of(&mut *store, input, options, name).unwrap()?;
            let as_json = tools.call_call_json(store, input, options, name, arguments).unwrap()?;
            return Ok(to_json::call(call, server, &parse(&as_json), &case["arguments"]));
        }
        "express" if server.is_some() => {
            let call = tools.call_express_on(store, input, options, server, name, arguments);
            return call.unwrap().map(expressed);
        }
        "express" => {
            return tools
                .call_express(store, input, options, name, arguments)
                .unwrap()
                .map(expressed);
        }
        "checkHeaders" => {
            let headers = pairs(&case["headers"]);
            let check = tools.call_check_headers(store, input, options, name, arguments, &headers);
            return check.unwrap().map(to_json::header_check);
        }
        "targets" => {
            let targets = tools.call_targets(store).unwrap();
            assert!(targets.iter().all(|target| parse(&target.document).is_object()));
            return Ok(targets
                .iter()
                .map(|it| json!({"name": it.name, "summary": it.summary}))
                .collect());
        }
        "targetForClient" => return Ok(tools.call_target_for_client(store, name).unwrap().into()),
        "fieldMaskToPaths" => {
            return protobuf
                .call_field_mask_to_paths(store, &text(&case["mask"]))
                .unwrap()
                .map(Value::from);
        }
        "fieldMaskFromPaths" => {
            return protobuf
                .call_field_mask_from_paths(store, &strings("paths"))
                .unwrap()
                .map(Value::from);
        }
        "filter" => return filter(instance, case),
        "output" => {
            let (outputs, answer) = (exports.toolshape_core_outputs(), &text(&case["answer"]));
            let fitted = outputs.call_fit_output(&mut *store, schema, options).unwrap()?;
            let parsed = outputs.call_parse_output(store, schema, options, answer).unwrap()?;
            let (schema, found) = (parse(&fitted.schema), findings(&fitted.findings));
            return Ok(json!({"schema": schema, "findings": found, "parsed": parse(&parsed)}));
        }
        "exchange" => return exchange(instance, case),
        "catalog" => Ok(Ok(input.clone())),
        "declarations" => {
            tools.call_declarations(store, input, options, &from_json::form(&case["form"]))
        }
        "result" if server.is_some() => {
            tools.call_result_on(store, input, options, server, name, &from_json::reply(case))
        }
        "result" => tools.call_result(store, input, options, name, &from_json::reply(case)),
        "compose" => {
            let blocks = read::<Vec<Value>>(&case["blocks"]).into_iter().map(|block| Block {
                overrides: block.get("override").is_some(),
                schema: block.get("override").unwrap_or(&block).to_string(),
            });
            compose.call_compose(store, &blocks.collect::<Vec<_>>())
        }
        "pick" => compose.call_pick(store, schema, &strings("names")),
        "omit" => compose.call_omit(store, schema, &strings("names")),
        "partial" => compose.call_partial(store, schema),
        "success" => compose.call_success(store, &case["data"].to_string(), context.as_ref()),
        "failure" => compose.call_failure(store, &text(&case["message"]), context.as_ref()),
        "outcomeSchema" => compose.call_outcome_schema(store, schema),
        other => panic!("unknown operation {other}"),
    };
    Ok(parse(&document.unwrap()?))
}

fn by_toolset(instance: &mut Instance, case: &Value) -> Answer {
    let input = &input(instance, case)?;
    let (exports, store) = instance.enter();
    let api = exports.toolshape_core_toolsets().toolset();
    let it = api.call_fit(&mut *store, input, &from_json::options(&case["options"])).unwrap()?;
    let (name, arguments) = (case["name"].as_str().unwrap_or_default(), &text(&case["arguments"]));
    let server = case["server"].as_str();
    let answer = match case["operation"].as_str().unwrap() {
        "fit" => Ok(json!({
            "tools": parse(&api.call_tools(&mut *store, it).unwrap()),
            "findings": findings(&api.call_findings(&mut *store, it).unwrap()),
        })),
        "declarations" => {
            let form = from_json::form(&case["form"]);
            api.call_declarations(&mut *store, it, &form).unwrap().map(|list| parse(&list))
        }
        "call" => {
            let call = api.call_call(&mut *store, it, name, arguments).unwrap();
            let as_json = api.call_call_json(&mut *store, it, name, arguments).unwrap();
            let server = api.call_server_of(&mut *store, it, name).unwrap();
            Ok(to_json::call(call, server, &parse(&as_json), &case["arguments"]))
        }
        "express" if server.is_some() => {
            api.call_express_on(&mut *store, it, server, name, arguments).unwrap().map(expressed)
        }
        "result" if server.is_some() => {
            let result = api.call_result_on(&mut *store, it, server, name, &from_json::reply(case));
            result.unwrap().map(|result| parse(&result))
        }
        "express" => api.call_express(&mut *store, it, name, arguments).unwrap().map(expressed),
        "result" => {
            let result = api.call_result(&mut *store, it, name, &from_json::reply(case));
            result.unwrap().map(|result| parse(&result))
        }
        _ => {
            let headers = pairs(&case["headers"]);
            let check = api.call_check_headers(&mut *store, it, name, arguments, &headers);
            Ok(to_json::header_check(check.unwrap()))
        }
    };
    it.resource_drop(store).unwrap();
    answer
}

fn filter(instance: &mut Instance, case: &Value) -> Answer {
    let (exports, store) = instance.enter();
    let api = exports.toolshape_core_filters().filter();
    let (options, by_client) =
        (from_json::options(&case["options"]), case["targetByClient"] == true);
    let parent = api.call_create(&mut *store, &options, by_client).unwrap()?;
    let filter = api.call_fork(&mut *store, parent).unwrap();
    parent.resource_drop(&mut *store).unwrap();
    let mut verdicts = Vec::new();
    for step in case["messages"].as_array().unwrap() {
        let headers = step.get("headers").map(pairs);
        let message = step.get("client").unwrap_or(&step["server"]);
        let verdict = match step.get("client") {
            Some(_) => {
                api.call_client_sent(&mut *store, filter, &text(message), headers.as_deref())
            }
            None => api.call_server_sent(&mut *store, filter, &text(message)),
        };
        verdicts.push(to_json::verdict(verdict.unwrap(), message));
    }
    filter.resource_drop(store).unwrap();
    Ok(verdicts.into())
}

fn exchange(instance: &mut Instance, case: &Value) -> Answer {
    let (exports, store) = instance.enter();
    let vendors = exports.toolshape_core_vendors();
    let (filters, api) = (vendors.vendor_filter(), vendors.exchange());
    let (options, retries) = (from_json::options(&case["options"]), read(&case["retries"]));
    let filter = filters.call_create(&mut *store, &options, retries, false).unwrap()?;
    let (url, body) = (text(&case["url"]), case["request"].to_string());
    let exchange = filters.call_request(&mut *store, filter, &url, &body).unwrap()?.unwrap();
    filter.resource_drop(&mut *store).unwrap();
    let (mut requests, mut passed, mut refusals) = (Vec::new(), String::new(), Vec::new());
    for reply in case["replies"].as_array().unwrap() {
        requests.push(parse(&api.call_request(&mut *store, exchange).unwrap()));
        let reply: String = match reply.as_array() {
            Some(events) => events.iter().map(|data| format!("data: {data}\n\n")).collect(),
            None => reply.to_string(),
        };
        for bytes in reply.as_bytes().chunks(7) {
            passed += &api.call_push(&mut *store, exchange, bytes).unwrap();
        }
        let ending = api.call_end(&mut *store, exchange).unwrap();
        passed += &ending.rest;
        refusals.extend(read::<Vec<Value>>(&parse(&ending.refusals)));
    }
    exchange.resource_drop(store).unwrap();
    let passed = Vec::from_iter(passed.split_terminator("\n\n"));
    Ok(json!({"requests": requests, "passed": passed, "refusals": refusals}))
}

fn expressed(call: Expressed) -> Value {
    json!({"name": call.name, "arguments": parse(&call.arguments)})
}
