//! One operation as a tool, and as an entry of the catalog's backend.

use std::cell::RefCell;

use super::backend::{media, word};
use super::body::{Body, Shape};
use super::description::{Description, Operation, Version};
use super::files::Node;
use super::flaw::Flaw;
use super::parameters::Parameter;
use super::schema::Schemas;
use crate::diagnostic::{Code, Grade};
use crate::fit::tool::headers::is_token;
use crate::json::{Json, Map, Set, Text, text};
use crate::schema::names::Names;

/// An OpenAPI parameter did not become an argument. The message gives the reason.
pub(super) const PARAMETER_IGNORED: Code = Code::new("parameter-ignored", Grade::Warning);

/// An OpenAPI response's schema is flawed, so the tool has no `outputSchema`.
const RESPONSE_UNUSABLE: Code = Code::new("response-unusable", Grade::Warning);

/// In some APIs every response reaches every schema, so an output schema has only the nearest.
const OUTPUT_BYTES: usize = 16_000;

pub(super) struct Builder<'a, 'b> {
    pub(super) description: &'a Description<'a>,
    pub(super) operation: &'b Operation<'a>,
    pub(super) schemas: &'b mut Schemas<'a>,
    /// The option `omitParameters`, with whether each name has been met.
    pub(super) omitted: &'b RefCell<Map<bool>>,
    /// The security schemes that stand for parameters.
    pub(super) implied_schemes: Vec<Text>,
    pub(super) remarks: Vec<(Code, Flaw)>,
}

/// The flat object of arguments.
#[derive(Default)]
struct Arguments {
    properties: Map<Json>,
    required: Vec<Json>,
    names: Names,
}

impl Arguments {
    fn add(&mut self, name: Text, schema: Json, is_required: bool) {
        self.required.extend(is_required.then(|| Json::String(name.clone())));
        self.properties.insert(name, schema);
    }

    /// Adds the parameters, and gives each argument's rule. One whose name is taken gets its place after it.
    fn add_parameters(&mut self, parameters: Vec<Parameter<'_>>) -> Map<Json> {
        let mut keeps_name = |it: &Parameter<'_>| {
            let is_free = !self.names.has(it.name);
            self.names.reserve(&it.name.into());
            is_free
        };
        let kept: Vec<bool> = parameters.iter().map(&mut keeps_name).collect();
        let mut rules = Map::default();
        for (Parameter { name, place, is_required, schema, rule }, is_kept) in
            parameters.into_iter().zip(kept)
        {
            let argument =
                if is_kept { name.into() } else { self.names.fresh(&format!("{name}_{place}")) };
            let own_name = (!is_kept).then(|| (text!("name"), Json::string(name)));
            let head = [(text!("in"), Json::string(place))].into_iter().chain(own_name);
            rules.insert(argument.clone(), Json::object(head.chain(rule)));
            self.add(argument, schema, is_required);
        }
        rules
    }
}

impl<'a> Builder<'a, '_> {
    /// The tool, and how the backend makes its requests.
    pub(super) fn build(
        &mut self,
        outputs: Option<&mut Schemas<'a>>,
    ) -> Result<(Map<Json>, Json), Flaw> {
        let Operation { ref tool, ref method, node, item, .. } = *self.operation;
        // Only a reference that leads nowhere is still here.
        self.description.files.follow(node)?;
        if node.identity() == 0 || !is_token(method) {
            return Err(item.flaw("an operation must be an object, under the name of a method"));
        }
        let declared = self.declared_parameters()?;
        let parameters = declared.iter().filter_map(|it| self.parameter(*it).transpose());
        let mut parameters = parameters.collect::<Result<Vec<_>, _>>()?;
        self.reserve_keys(&mut parameters, &declared)?;
        let body = self.body(&declared)?;
        let (input_schema, rules, body) = self.arguments(parameters, body)?;

        let mut tool = Map::from_iter([
            (text!("name"), Json::String(tool.clone())),
            (text!("description"), Json::string(self.prose())),
            (text!("inputSchema"), input_schema),
        ]);
        let responses = self.successes();
        match outputs.map(|schemas| output_schema(&responses, schemas)) {
            Some(Ok(schema)) => tool.extend(schema.map(|it| (text!("outputSchema"), it))),
            Some(Err(flaw)) => self.remarks.push((RESPONSE_UNUSABLE, flaw)),
            None => {}
        }
        tool.insert(text!("annotations"), annotations(method));

        let security = self.description.security(node, &self.implied_schemes);
        let server = self.description.server(node).or_else(|| self.description.server(item));
        let binding = [
            (text!("method"), Some(Json::string(method.as_str()))),
            (text!("path"), Some(Json::string(self.template(&rules)?))),
            (text!("server"), server.map(Json::string)),
            (text!("accept"), accept(&responses).map(Json::string)),
            (text!("security"), (!security.is_empty()).then(|| Json::array(security))),
            (text!("parameters"), (!rules.is_empty()).then(|| rules.into())),
            (text!("body"), body),
        ];
        Ok((tool, Json::object(binding.into_iter().filter_map(|(key, it)| Some((key, it?))))))
    }

    pub(super) fn omits(&self, name: &str) -> bool {
        self.omitted.borrow_mut().get_mut(name).map(|is_met| *is_met = true).is_some()
    }

    /// The input schema, the parameters' rules and the body's rule. A body's fields keep their names.
    fn arguments(
        &mut self,
        parameters: Vec<Parameter<'a>>,
        mut body: Option<Body>,
    ) -> Result<(Json, Map<Json>, Option<Json>), Flaw> {
        let mut arguments = Arguments::default();
        let (mut fields, mut omitted) = (Set::default(), Vec::new());
        if let Some(Body { shape: Shape::Fields(object), .. }) = &mut body {
            omitted.extend(object.names().into_iter().filter(|name| self.omits(name)));
            omitted.iter().for_each(|name| object.remove(name));
            fields = object.names();
        }
        fields.iter().for_each(|name| arguments.names.reserve(name));
        let rules = arguments.add_parameters(parameters);
        let mut rest = Map::from_iter([(text!("additionalProperties"), Json::Bool(false))]);
        let body = body.map(|Body { shape, is_required, mut rule }| {
            let object = match shape {
                Shape::Fields(object) => object,
                Shape::Whole(schema) => {
                    let argument = arguments.names.fresh("body");
                    rule.insert(text!("argument"), Json::String(argument.clone()));
                    arguments.add(argument, schema, is_required);
                    return rule.into();
                }
            };
            let mut needs = Vec::new();
            for name in &fields {
                let is_needed = object.required.contains(name);
                let undeclared = object.unions.is_empty().then(|| Json::object([]));
                match object.properties.get(name).cloned().or(undeclared) {
                    Some(schema) if is_needed && !is_required => {
                        needs.push(Json::String(name.clone()));
                        arguments.add(
                            name.clone(),
                            noted(schema, "Required if a body is sent."),
                            false,
                        );
                    }
                    Some(schema) => arguments.add(name.clone(), schema, is_needed),
                    None => {
                        arguments.required.extend(is_needed.then(|| Json::String(name.clone())))
                    }
                }
            }
            // The branches of a union declare properties too, so there the backend refuses the others.
            match object.others.clone() {
                Some(others) => drop(rest.insert(text!("additionalProperties"), others)),
                None if !object.unions.is_empty() => rest = Map::default(),
                None => {}
            }
            object.write_unions(&rules.keys().cloned().collect::<Vec<_>>(), &mut rest);
            rule.extend(is_required.then_some((text!("required"), Json::Bool(true))));
            rule.extend((!needs.is_empty()).then(|| (text!("needs"), Json::array(needs))));
            if !object.is_open() {
                rule.insert(text!("fields"), Json::array(fields.into_iter().map(Json::String)));
            } else if !omitted.is_empty() {
                rule.insert(text!("reserved"), Json::array(omitted.into_iter().map(Json::String)));
            }
            rule.into()
        });
        let Arguments { properties, required, .. } = arguments;
        let mut root = Map::from_iter([
            (text!("type"), Json::string("object")),
            (text!("properties"), properties.into()),
        ]);
        root.extend((!required.is_empty()).then(|| (text!("required"), Json::array(required))));
        root.extend(rest);
        Ok((self.schemas.complete(root, usize::MAX)?, rules, body))
    }

    fn prose(&self) -> String {
        let Operation { ref method, path, node, item, .. } = *self.operation;
        let from = if node.has("summary") || node.has("description") { node } else { item };
        let (summary, details) = (from.word("summary").trim(), from.word("description").trim());
        let text = match (summary, details) {
            ("", "") => format!("{method} {path}"),
            (_, "") => summary.to_owned(),
            _ if details.starts_with(summary) => details.to_owned(),
            _ => format!("{summary}\n\n{details}"),
        };
        if node.is_set("deprecated") { format!("Deprecated. {text}") } else { text }
    }

    /// The media type and the schema of each response that stands for success.
    fn successes(&self) -> Vec<(&'a str, Result<Node<'a>, Flaw>)> {
        let (files, operation) = (self.description.files, self.operation.node);
        let responses = operation.get("responses");
        let mut chosen: Vec<_> = responses
            .members()
            .filter(|(status, _)| status.starts_with('2'))
            .map(|it| it.1)
            .collect();
        chosen.extend(chosen.is_empty().then(|| responses.get("default")));
        let mut found = Vec::new();
        for response in chosen {
            match files.follow(response) {
                Err(flaw) => found.push(("", Err(flaw))),
                Ok(response) if self.description.version == Version::Swagger2 => {
                    let produces = operation.get_or("produces", self.description.root);
                    let types = produces.items().filter_map(|it| it.value.as_str());
                    let types = types.chain(produces.items().next().is_none().then_some(""));
                    found.extend(
                        types
                            .filter(|_| response.has("schema"))
                            .map(|it| (it, Ok(response.get("schema")))),
                    );
                }
                Ok(response) => {
                    found.extend(response.get("content").members().map(|(name, it)| {
                        (name.as_str(), files.follow(it).map(|it| it.get("schema")))
                    }))
                }
            }
            if files.spend(found.len()).is_err() {
                break;
            }
        }
        found
    }
}

/// JSON where it is offered, and otherwise all that is.
fn accept(responses: &[(&str, Result<Node<'_>, Flaw>)]) -> Option<String> {
    let is_sendable =
        |it: &&str| it.contains('/') && it.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let offered: Set<&str> = responses.iter().map(|(name, _)| *name).filter(is_sendable).collect();
    let json = offered
        .iter()
        .filter(|it| media::is_json(it))
        .min_by_key(|it| media::essence(it) != "application/json");
    let all = || offered.iter().copied().collect::<Vec<_>>().join(", ");
    Some(json.map_or_else(all, |it| (*it).to_owned())).filter(|it| !it.is_empty())
}

fn output_schema<'a>(
    responses: &[(&str, Result<Node<'a>, Flaw>)],
    schemas: &mut Schemas<'a>,
) -> Result<Option<Json>, Flaw> {
    let mut shapes = Set::default();
    for (_, schema) in
        responses.iter().filter(|(it, _)| matches!(*it, "" | "*/*") || media::is_json(it))
    {
        let schema = schemas.convert(schema.clone()?)?;
        if schema.as_object().is_some_and(|it| !it.is_empty())
            && word(&schema, "format") != "binary"
        {
            shapes.insert(schema);
        }
    }
    let root = match shapes.len() {
        0 => return Ok(None),
        1 => shapes.pop().and_then(|it| it.as_object().cloned()).unwrap_or_default(),
        _ => Map::from_iter([(text!("anyOf"), Json::array(shapes))]),
    };
    let root = schemas.without_reference(root)?;
    schemas.complete(root, OUTPUT_BYTES).map(Some)
}

fn annotations(method: &str) -> Json {
    let reads = matches!(method, "GET" | "HEAD" | "OPTIONS" | "TRACE" | "QUERY");
    Json::object([
        (text!("readOnlyHint"), Json::Bool(reads)),
        (text!("destructiveHint"), Json::Bool(!reads)),
        (text!("idempotentHint"), Json::Bool(reads || matches!(method, "PUT" | "DELETE"))),
        (text!("openWorldHint"), Json::Bool(true)),
    ])
}

/// `schema` with `text` before its own description.
pub(super) fn described(schema: Json, text: Option<&str>) -> Json {
    let own = word(&schema, "description").trim().to_owned();
    match text.map(str::trim).filter(|text| !own.contains(text)) {
        Some(text) if text.contains(&own) => with_description(schema, text),
        Some(text) => with_description(schema, &format!("{text}\n\n{own}")),
        None => schema,
    }
}

/// `schema` with `note` after its own description.
pub(super) fn noted(schema: Json, note: &str) -> Json {
    let text = format!("{} {note}", word(&schema, "description").trim());
    with_description(schema, text.trim_start())
}

fn with_description(mut schema: Json, text: &str) -> Json {
    schema.as_object_mut().map(|it| it.insert(text!("description"), Json::string(text)));
    schema
}
