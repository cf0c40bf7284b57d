//! The catalog: a name, a description, hints and schemas for each unary method.

use std::collections::{HashMap, HashSet};

use super::load::Api;
use super::methods::{Effect, Method};
use super::types::list;
use super::{Options, backend, schema};
use crate::diagnostic::{Code, Error, Finding, Grade};
use crate::json::{Json, Map, Text, text};
use crate::sources::catalog::{Catalog, too_large};
use crate::sources::selection::{Facet, select};

/// A streaming protobuf method was left out. A tool call is one request and one reply.
const STREAMING_METHOD: Code = Code::new("streaming-method", Grade::Warning);

/// The protobuf input has no method. The catalog is empty. Give the files that hold the services,
/// not only those that hold their messages.
const NO_METHODS: Code = Code::new("no-methods", Grade::Warning);

pub(super) fn catalog(api: &Api, options: &Options) -> Result<String, Error> {
    let mut catalog = Catalog::new(&options.headers)?;
    let methods = of_services(api, &options.services)?;
    let methods =
        select(methods, &options.include, &options.exclude, |it, facet| labels(it, facet))?;
    let (streaming, unary): (Vec<_>, Vec<_>) =
        methods.into_iter().partition(|method| method.is_streaming);
    if api.methods.is_empty() {
        let message = "the input has no service with a method; give the files that declare them";
        catalog.report(NO_METHODS.at("", message).about(""));
    }
    for method in streaming {
        let message = format!("{} is a streaming method, so it is left out", method.path());
        let finding = STREAMING_METHOD.at("", message).about(&method.name);
        catalog.report(Finding { location: api.notes.location(&method.origin), ..finding });
    }
    let names = names(&unary);
    let schemas = schema::Generator::new(api, options);
    let too_large = || too_large(&options.limits);
    for (name, method) in names.iter().zip(&unary) {
        let (input, findings) = schemas.input(name, method).ok_or_else(too_large)?;
        findings.into_iter().for_each(|finding| catalog.report(finding));
        let description = api.notes.comment(&method.origin).map(str::to_owned);
        let description = description.unwrap_or_else(|| format!("Calls {}.", method.path()));
        let mut tool = Map::default();
        tool.insert(text!("name"), Json::String(name.clone()));
        tool.insert(text!("description"), Json::string(description));
        tool.insert(text!("inputSchema"), input);
        if options.output_schemas {
            tool.insert(text!("outputSchema"), schemas.output(method).ok_or_else(too_large)?);
        }
        tool.extend(annotations(method.effect).map(|hints| (text!("annotations"), hints)));
        catalog.add(tool);
        // Every tool repeats the types that it uses, so a small input can make a vast catalog.
        if catalog.bytes() > options.limits.input_bytes {
            return Err(too_large());
        }
    }
    catalog.finish(&backend::binding(api, options, names.iter().zip(unary)), &options.limits)
}

fn of_services<'a>(api: &'a Api, services: &[String]) -> Result<Vec<&'a Method>, Error> {
    let is_in =
        |method: &Method, name: &str| method.service == name || method.short_service() == name;
    if let Some(name) = services.iter().find(|name| !api.methods.iter().any(|it| is_in(it, name))) {
        let mut known: Vec<_> = api.methods.iter().map(|method| &method.service).collect();
        known.dedup();
        let known = if known.is_empty() { "none".to_owned() } else { list(known) };
        return Err(Error::option(format!(
            "option `services`: there is no service `{name}`; the input has {known}"
        )));
    }
    let is_wanted = |method: &&Method| services.iter().any(|name| is_in(method, name));
    Ok(api.methods.iter().filter(|method| services.is_empty() || is_wanted(method)).collect())
}

fn labels(method: &Method, facet: Facet) -> Vec<String> {
    let (verb, template) = method.route.clone().unzip();
    match facet {
        Facet::Tags => vec![method.service.clone(), method.short_service().to_owned()],
        Facet::Names => spellings(method).into(),
        Facet::Paths => template.into_iter().chain([format!("/{}", method.path())]).collect(),
        // Without a route, these are the verbs of the Connect protocol.
        Facet::Methods if method.effect == Effect::ReadOnly => vec![verb.unwrap_or("get").into()],
        Facet::Methods => vec![verb.unwrap_or("post").into()],
    }
}

/// What a method's tool may be called, shortest first.
fn spellings(method: &Method) -> [String; 3] {
    let Method { service, name, .. } = method;
    let full = format!("{}_{name}", service.replace('.', "_"));
    [name.clone(), format!("{}_{name}", method.short_service()), full]
}

/// For each method, the shortest of its spellings that no other method has.
fn names(methods: &[&Method]) -> Vec<Text> {
    let mut uses = HashMap::<String, usize>::new();
    for method in methods {
        for spelling in HashSet::from(spellings(method)) {
            *uses.entry(spelling).or_default() += 1;
        }
    }
    let name = |method: &&Method| {
        let unique = spellings(method).into_iter().find(|name| uses.get(name) == Some(&1));
        // Underscores in the source can make even the longest spellings meet; full names cannot.
        unique.unwrap_or_else(|| format!("{}.{}", method.service, method.name)).into()
    };
    methods.iter().map(name).collect()
}

fn annotations(effect: Effect) -> Option<Json> {
    let hints: &[&str] = match effect {
        Effect::Unknown => return None,
        Effect::ReadOnly => &["readOnlyHint", "idempotentHint"],
        Effect::Idempotent => &["idempotentHint"],
        Effect::Deletes => &["destructiveHint", "idempotentHint"],
    };
    Some(Json::object(hints.iter().map(|&hint| (hint.into(), Json::Bool(true)))))
}
