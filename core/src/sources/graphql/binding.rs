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

use super::Scalars;
use super::coercion::Coercion;
use super::document::Document;
use crate::call::backend::{Backend, Reply};
use crate::call::request::{GraphqlRequest, Request};
use crate::call::result;
use crate::diagnostic::{Error, Limits};
use crate::fit::repair::Repair;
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
}

struct Server {
    operations: Map<Operation>,
    inputs: Json,
    limits: Limits,
}

pub(crate) fn open(binding: &Json, limits: &Limits) -> Result<Arc<dyn Backend>, Error> {
    let read = |(tool, operation): (&Text, &Json)| {
        let query = operation.get("query")?.as_text()?.clone();
        let name = operation.get("operationName")?.as_text()?.clone();
        Some((
            tool.clone(),
            Operation { query, name, variables: operation.get("variables")?.clone() },
        ))
    };
    let operations = binding.get("operations").and_then(Json::as_object);
    let operations = operations.and_then(|it| it.iter().map(read).collect());
    let (operations, inputs) = operations.zip(binding.get("inputs").cloned()).ok_or_else(|| {
        Error::input("the catalog's GraphQL `backend` is damaged; generate the catalog again")
    })?;
    Ok(Arc::new(Server { operations, inputs, limits: *limits }))
}

impl Backend for Server {
    fn repair(&self, tool: &str, arguments: &mut Json, is_rounded: bool) -> Vec<Repair> {
        let Some(Operation { variables, .. }) = self.operations.get(tool) else {
            return Vec::new();
        };
        Coercion::new(&self.inputs, self.limits.depth).repair(arguments, variables, is_rounded)
    }

    fn request(&self, tool: &str, arguments: &Json) -> Result<Option<Request>, Vec<Violation>> {
        Ok(self.operations.get(tool).map(|Operation { query, name, variables }| {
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
        self.operations.get(tool)?;
        Some(self.read(reply).unwrap_or_else(|cause| {
            result::error(&format!("The server's reply is not a GraphQL response: {cause}."))
        }))
    }
}

impl Server {
    fn read(&self, reply: Reply<'_>) -> Result<Json, String> {
        let response = reply.to_object(&self.limits)?;
        let has_errors = match response.get("errors") {
            None | Some(Json::Null) => false,
            Some(errors) => errors.as_array().is_none_or(|errors| !errors.is_empty()),
        };
        if has_errors || response.get("data").is_some() {
            return Ok(result::structured(response, has_errors));
        }
        // A gateway's own refusal, such as `{"message": "Bad credentials"}`, tells the model why.
        let excerpt: String = response.to_string().chars().take(500).collect();
        Err(format!("it has neither `data` nor `errors`, and reads {excerpt}"))
    }
}
