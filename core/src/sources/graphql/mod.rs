//! GraphQL operations as MCP tools.

mod binding;
mod client;
mod coercion;
mod defaults;
mod descriptions;
mod document;
mod input;
mod introspection;
mod keywords;
mod library;
mod naming;
mod newer_rules;
mod newer_syntax;
mod options;
mod ordered;
mod output;
mod response;
mod scalars;
mod schema;
mod source;
mod usage;

use std::collections::BTreeSet;

use apollo_compiler::Name;
use apollo_compiler::ast::OperationType;

pub(crate) use binding::{KIND, open};
pub use options::{Naming, Options, Sources};
pub use scalars::Scalars;

pub use crate::call::request::GraphqlRequest as Request;
use crate::diagnostic::{Code, Error, Grade};
use crate::json::{Json, Map, text};
use crate::sources::catalog::{Catalog, too_large};
use crate::sources::selection::{Facet, select};
use binding::Binding;
use input::Inputs;
use library::{Library, Operation};
use schema::Types;
use source::{Files, Flaw};

/// A GraphQL operation is malformed, exceeds a limit, or does not fit the schema. It is left out,
/// as is one that reaches a broken part of the schema. The message gives the place.
const OPERATION_INVALID: Code = Code::new("operation-invalid", Grade::Error);

/// A GraphQL subscription cannot be a tool. A tool call has only one result.
const OPERATION_SUBSCRIPTION: Code = Code::new("operation-subscription", Grade::Error);

/// An earlier GraphQL operation took this tool name. The later one is left out.
const OPERATION_NAME_REPEATED: Code = Code::new("operation-name-repeated", Grade::Error);

/// A GraphQL operation's `@client` fields were removed. Only a client's own state can answer them.
const CLIENT_FIELDS: Code = Code::new("operation-client-fields", Grade::Warning);

/// Makes a tool of each query and mutation, and returns the catalog as JSON text.
///
/// An operation that cannot be used is left out, with an error among the catalog's findings.
///
/// ```
/// use toolshape::graphql::{Options, from_graphql};
///
/// let mut options = Options::default();
/// options.schema = "scalar Cents type Query { budget(above: Cents): String }".into();
/// options.operations = "query Budget($above: Cents) { budget(above: $above) }".into();
/// options.scalars.insert("Cents", "integer")?;
/// assert!(from_graphql(&options)?.contains(r#""name":"Budget""#));
/// # Ok::<(), toolshape::Error>(())
/// ```
pub fn from_graphql(options: &Options) -> Result<String, Error> {
    let Options { schema, operations, limits, .. } = options;
    limits.admit(schema.bytes() + operations.bytes())?;
    let mut catalog = Catalog::new(&options.headers)?;
    let mut files = Files::default();
    let (types, warnings) = Types::load(schema, &mut files, limits)?;
    let library = Library::read(operations, &mut files, limits);
    if library.operations.is_empty() && library.stray_flaws.is_empty() {
        return Err(Error::input(
            "there are no GraphQL operations to make tools of; \
             pass `operations` at least one query or mutation",
        ));
    }
    for flaw in &library.stray_flaws {
        catalog.report(files.finding(OPERATION_INVALID, "", flaw));
    }
    let all = library.operations.iter().collect();
    let chosen = select(all, &options.include, &options.exclude, |operation, facet| match facet {
        Facet::Tags => library.root_fields(operation, limits),
        Facet::Names => {
            let names = operation.name.iter();
            names.flat_map(|name| [name.to_string(), options.naming.apply(name)]).collect()
        }
        Facet::Paths => Vec::from_iter(library.path(operation)),
        Facet::Methods => vec![operation.definition.operation_type.name().to_owned()],
    })?;
    let mut generator = Generator {
        options,
        types: &types,
        library: &library,
        files: &files,
        catalog,
        binding: Binding::default(),
        defaulted: BTreeSet::new(),
        other_bytes: 0,
    };
    chosen.into_iter().try_for_each(|operation| generator.add(operation))?;
    let Generator { mut catalog, binding, defaulted, .. } = generator;
    for finding in options.scalars.findings(&types.schema, &defaulted).into_iter().chain(warnings) {
        catalog.report(finding);
    }
    catalog.finish(&binding.into_json(), limits)
}

struct Generator<'a> {
    options: &'a Options,
    types: &'a Types,
    library: &'a Library<'a>,
    files: &'a Files<'a>,
    catalog: Catalog<'a>,
    binding: Binding,
    /// The custom scalars that some tool takes, and that nothing maps.
    defaulted: BTreeSet<Name>,
    /// What was made besides the tools: chiefly the queries, each with its copy of the fragments.
    other_bytes: usize,
}

impl Generator<'_> {
    fn add(&mut self, operation: &Operation) -> Result<(), Error> {
        let kind = operation.definition.operation_type;
        if kind.is_mutation() && self.options.exclude_mutations {
            return Ok(());
        }
        let tool =
            operation.name.as_ref().map(|name| self.options.naming.apply(name)).unwrap_or_default();
        let here = |message: &str| Flaw::new(operation.definition.location(), message);
        let outcome = match (&operation.flaw, &operation.name) {
            (Some(flaw), _) => Err((OPERATION_INVALID, flaw.clone())),
            _ if kind.is_subscription() => Err((
                OPERATION_SUBSCRIPTION,
                here("a subscription cannot be a tool; write a query to poll"),
            )),
            (_, None) => Err((OPERATION_INVALID, here("the operation has no name; give it one"))),
            _ if self.binding.has(&tool) => Err((
                OPERATION_NAME_REPEATED,
                here(&format!("an earlier operation already is the tool `{tool}`; rename one")),
            )),
            (_, Some(name)) => {
                self.convert(operation, name, &tool).map_err(|it| (OPERATION_INVALID, it))
            }
        };
        if let Err((code, flaw)) = outcome {
            // What has no place of its own, such as a type from introspection, is shown at its user.
            let span = flaw.span.filter(|&it| self.files.text(Some(it)).is_some());
            let flaw = Flaw { span: span.or(operation.definition.location()), ..flaw };
            self.catalog.report(self.files.finding(code, &tool, &flaw));
        }
        if self.catalog.bytes() + self.other_bytes > self.options.limits.input_bytes {
            return Err(too_large(&self.options.limits));
        }
        Ok(())
    }

    fn convert(&mut self, operation: &Operation, name: &Name, tool_name: &str) -> Result<(), Flaw> {
        let Self { options, types, files, .. } = *self;
        let mut assembled = document::assemble(operation, name, self.library, &options.limits)?;
        let spans = assembled.definitions.iter().filter_map(|definition| definition.location());
        self.other_bytes += spans.map(|span| span.node_len()).sum::<usize>();
        let local = client::strip(&mut assembled, &types.schema)?;
        let document = document::validate(&assembled, types)?;
        let source = &operation.definition;
        let variables = &document.operation.variables;
        let usages = usage::find(&document, &types.schema)?;
        let inputs = Inputs::reach(variables, types, options)?;
        let input_schema = inputs.schema(variables, &usages, files);
        // Work on an operation that is left out counts too, or many such would take without end.
        let input_schema =
            input_schema.inspect_err(|_| self.other_bytes += inputs.description_bytes())?;

        let mut tool = Map::from_iter([
            (text!("name"), Json::string(tool_name)),
            (text!("description"), Json::string(descriptions::of_tool(source, &document, files))),
            (text!("inputSchema"), input_schema),
        ]);
        if options.output_schemas {
            let (schema, remark) = output::schema(&document, &types.schema, &options.limits);
            tool.insert(text!("outputSchema"), schema);
            remark.into_iter().for_each(|remark| self.catalog.report(remark.about(tool_name)));
        }
        tool.insert(text!("annotations"), annotations(source.operation_type));
        self.catalog.add(tool);
        if let Some(flaw) = local {
            self.catalog.report(files.finding(CLIENT_FIELDS, tool_name, &flaw));
        }

        self.binding.add_operation(tool_name, &document, &options.scalars);
        for definition in inputs.definitions() {
            if let Some(input) = definition.as_input_object() {
                self.binding.add_input(input, &options.scalars);
            } else if definition.is_scalar() && options.scalars.get(definition.name()).is_none() {
                self.defaulted.insert(definition.name().clone());
            }
        }
        Ok(())
    }
}

fn annotations(kind: OperationType) -> Json {
    let reads = kind.is_query();
    Json::object([
        (text!("readOnlyHint"), Json::Bool(reads)),
        (text!("destructiveHint"), Json::Bool(!reads)),
        (text!("idempotentHint"), Json::Bool(reads)),
        (text!("openWorldHint"), Json::Bool(true)),
    ])
}
