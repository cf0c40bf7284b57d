//! The `backend` of a GraphQL catalog: each tool's query, and the types that coercion depends on.
//!
//! ```json
//! {"kind": "graphql",
//!  "operations": {"Find": {"query": "…", "operationName": "Find", "variables": {"by": "[Key]"}}},
//!  "inputs": {"Key": {"id": "ID"}}}
//! ```

use std::sync::Arc;

use apollo_compiler::ast::Type;
use apollo_compiler::schema::InputObjectType;

use super::coercion::Coercion;
use super::document::Document;
use super::{Scalars, response};
use crate::call::backend::{Backend, Reply};
use crate::call::request::{GraphqlRequest, Request};
use crate::diagnostic::{Error, Limits};
use crate::fit::repair::Repairs;
use crate::json::{Json, Map, Text, text};
use crate::validate::Violation;

pub(crate) const KIND: &str = "graphql";

#[derive(Default)]
pub(super) struct Binding {
    operations: Map<Json>,
    inputs: Map<Json>,
}

impl Binding {
    pub(super) fn has(&self, tool: &str) -> bool {
        self.operations.contains_key(tool)
    }

    pub(super) fn add_operation(&mut self, tool: &str, document: &Document, scalars: &Scalars) {
        let Document { operation, query, .. } = document;
        let variables = operation.variables.iter().map(|it| entry(&it.name, &it.ty, scalars));
        let members = [
            (text!("query"), Json::string(query.as_str())),
            (text!("operationName"), Json::string(operation.name.as_deref().unwrap_or_default())),
            (text!("variables"), Json::object(variables)),
        ];
        self.operations.insert(tool.into(), Json::object(members));
    }

    pub(super) fn add_input(&mut self, input: &InputObjectType, scalars: &Scalars) {
        if !self.inputs.contains_key(input.name.as_str()) {
            let fields = input.fields.values().map(|it| entry(&it.name, &it.ty, scalars));
            self.inputs.insert(input.name.as_str().into(), Json::object(fields));
        }
    }

    pub(super) fn into_json(self) -> Json {
        Json::object([
            (text!("kind"), Json::string(KIND)),
            (text!("operations"), self.operations.into()),
            (text!("inputs"), self.inputs.into()),
        ])
    }
}

/// Nullability is left to the input schema, and a scalar mapped to integers is coerced as `Int` is.
fn entry(name: &str, ty: &Type, scalars: &Scalars) -> (Text, Json) {
    let lists = std::iter::successors(Some(ty), |it| Some(it.item_type()))
        .take_while(|it| it.is_list())
        .count();
    let named = ty.inner_named_type();
    let named = if scalars.is_integer(named) { "Int" } else { named };
    (name.into(), Json::string(format!("{}{named}{}", "[".repeat(lists), "]".repeat(lists))))
}

struct Operation {
    query: Text,
    name: Text,
    variables: Json,
    output_schema: Option<Json>,
}

struct Server {
    operations: Map<Operation>,
    inputs: Json,
    limits: Limits,
}

pub(crate) fn open(
    binding: &Json,
    tools: &[Json],
    limits: &Limits,
) -> Result<Arc<dyn Backend>, Error> {
    let output_schemas: Map<&Json> = (tools.iter())
        .filter_map(|tool| Some((tool.get("name")?.as_text()?.clone(), tool.get("outputSchema")?)))
        .collect();
    let read = |(tool, operation): (&Text, &Json)| {
        let operation = Operation {
            query: operation.get("query")?.as_text()?.clone(),
            name: operation.get("operationName")?.as_text()?.clone(),
            variables: operation.get("variables")?.clone(),
            output_schema: output_schemas.get(tool).copied().cloned(),
        };
        Some((tool.clone(), operation))
    };
    let operations = binding.get("operations").and_then(Json::as_object);
    let operations = operations.and_then(|it| it.iter().map(read).collect());
    let (operations, inputs) = operations.zip(binding.get("inputs").cloned()).ok_or_else(|| {
        Error::input("the catalog's GraphQL `backend` is damaged; generate the catalog again")
    })?;
    Ok(Arc::new(Server { operations, inputs, limits: *limits }))
}

impl Backend for Server {
    fn keeps_output_schemas(&self) -> bool {
        true
    }

    fn repair(
        &self,
        tool: &str,
        arguments: &mut Json,
        sent_as_doubles: bool,
        repairs: &mut Repairs,
    ) {
        if let Some(Operation { variables, .. }) = self.operations.get(tool) {
            let coercion = Coercion::new(&self.inputs, self.limits.depth);
            coercion.repair(arguments, variables, sent_as_doubles, repairs);
        }
    }

    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>> {
        Ok(self.operations.get(tool).map(|Operation { query, name, variables, .. }| {
            let variables =
                Coercion::new(&self.inputs, self.limits.depth).respell(arguments, variables);
            Request::Graphql(GraphqlRequest {
                query: query.to_string(),
                operation_name: name.to_string(),
                variables: variables.to_string(),
            })
        }))
    }

    fn result(&self, tool: &str, reply: Reply<'_>) -> Option<Json> {
        let operation = self.operations.get(tool)?;
        Some(response::to_result(reply, operation.output_schema.as_ref(), &self.limits))
    }
}
