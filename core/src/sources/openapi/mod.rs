//! The operations of an OpenAPI description as MCP tools.

mod backend;
mod body;
mod description;
mod files;
mod flaw;
mod parameters;
mod schema;
mod tool;
mod yaml;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) use backend::{KIND, open};
pub use files::referenced_files;

pub use crate::call::request::{HttpBody as Body, HttpRequest as Request};
use crate::diagnostic::{Code, Error, Grade, Limits};
use crate::json::{Json, Map, Text, text};
use crate::sources::catalog::{Catalog, too_large};
use crate::sources::selection::{Selection, select};
use description::{Description, Operation};
use files::Files;
use flaw::{Flaw, Report};
use schema::{Direction, Schemas};
use tool::Builder;

/// An OpenAPI operation has a broken reference, parameter, path or body. It is left out. The
/// pointer leads into the description.
const OPERATION_FLAWED: Code = Code::new("operation-flawed", Grade::Error);

/// Two OpenAPI operations have the same `operationId`. The later one's tool has a number after it.
const OPERATION_ID_REPEATED: Code = Code::new("operation-id-repeated", Grade::Warning);

/// An object in an OpenAPI description has a key twice. The last value counts.
const KEY_REPEATED: Code = Code::new("description-key-repeated", Grade::Warning);

/// A description, and how to make tools of its operations.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// OpenAPI 3.0, 3.1 or 3.2 or Swagger 2.0, as JSON or YAML text.
    pub document: String,
    /// The document's name, for findings and for files that refer back to it.
    pub file_name: String,
    /// The texts of the files that references lead to, by relative path or URL.
    pub files: BTreeMap<String, String>,
    /// The operations to take. All by default.
    pub include: Selection,
    /// The operations to leave out.
    pub exclude: Selection,
    /// Parameters and body fields that are no arguments, because the sender supplies them.
    pub omit_parameters: Vec<String>,
    /// Whether tools get an `outputSchema`.
    pub output_schemas: bool,
    /// Arguments to mirror into `Mcp-Param-*` headers: a path such as `owner`, and the header's name.
    pub headers: BTreeMap<String, String>,
    /// How large the input may be.
    pub limits: Limits,
}

/// Makes a tool of each operation, and returns the catalog as JSON text.
///
/// An operation that cannot be used is left out, with an error among the catalog's findings.
///
/// ```
/// use toolshape::openapi::{Options, from_openapi};
///
/// let mut options = Options::default();
/// options.document = "
/// openapi: 3.1.0
/// paths:
///   /pets/{name}:
///     get:
///       operationId: getPet
///       parameters: [{ name: name, in: path, schema: { type: string } }]"
///     .into();
/// let toolset = toolshape::fit(&from_openapi(&options)?, &Default::default())?;
/// let call = toolset.call("getPet", r#"{"name": "a/b"}"#)?;
/// assert!(matches!(call.request, Some(toolshape::Request::Http(it)) if it.path == "/pets/a%2Fb"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn from_openapi(options: &Options) -> Result<String, Error> {
    let limits = &options.limits;
    limits
        .admit(options.document.len() + options.files.values().map(String::len).sum::<usize>())?;
    let mut catalog = Catalog::new(&options.headers)?;
    let files = Files::new(options);
    let description = Description::read(&files)?;
    let (operations, flaws) = description.operations();
    files.check_work()?;
    if operations.is_empty() && flaws.is_empty() {
        return Err(Error::input(
            "the description has no operations under `paths` to make tools of",
        ));
    }
    let report = |flaw| Report { code: OPERATION_FLAWED, tool: Text::default(), flaw };
    let mut reports: Vec<_> = flaws.into_iter().map(report).collect();

    let mut inputs = Schemas::new(&description, Direction::Request);
    let mut outputs =
        options.output_schemas.then(|| Schemas::new(&description, Direction::Response));
    let omitted =
        RefCell::new(options.omit_parameters.iter().map(|it| (it.into(), false)).collect());
    let (mut bindings, mut other_bytes) = (Map::default(), 0);
    for operation in select(operations, &options.include, &options.exclude, Operation::labels)? {
        let mut builder = Builder {
            description: &description,
            operation: &operation,
            schemas: &mut inputs,
            omitted: &omitted,
            implied_schemes: Vec::new(),
            remarks: Vec::new(),
        };
        let mut remarks = match builder.build(outputs.as_mut()) {
            Ok((tool, binding)) => {
                catalog.add(tool);
                other_bytes += binding.size();
                bindings.insert(operation.tool.clone(), binding);
                builder.remarks
            }
            Err(flaw) => vec![(OPERATION_FLAWED, flaw)],
        };
        if let Some(name) = &operation.wished {
            let message = format!("an earlier operation is already the tool `{name}`");
            remarks.push((OPERATION_ID_REPEATED, operation.node.flaw(message)));
        }
        for (code, Flaw { at, message }) in remarks {
            let at = if at == 0 { operation.node.identity() } else { at };
            let message = format!("{} {}: {message}", operation.method, operation.path);
            other_bytes += message.len();
            reports.push(Report { code, tool: operation.tool.clone(), flaw: Flaw { at, message } });
        }
        files.check_work()?;
        if catalog.bytes() + other_bytes > limits.input_bytes {
            return Err(too_large(limits));
        }
    }
    if let Some((name, _)) = omitted.borrow().iter().find(|(_, is_met)| !**is_met) {
        return Err(Error::option(format!(
            "option `omitParameters`: no chosen operation has `{name}` outside its path; check its spelling"
        )));
    }
    reports.extend(repeated_keys(&files));
    flaw::findings(reports, &files).into_iter().for_each(|finding| catalog.report(finding));

    let mut backend = Map::from_iter([(text!("kind"), Json::string(KIND))]);
    backend
        .extend(description.server(description.root).map(|it| (text!("server"), Json::string(it))));
    backend.insert(text!("securitySchemes"), description.schemes.clone().into());
    backend.insert(text!("operations"), bindings.into());
    catalog.finish(&backend.into(), limits)
}

fn repeated_keys<'a>(files: &'a Files<'_>) -> impl Iterator<Item = Report> + 'a {
    files.all.values().filter_map(|file| {
        let key = file.content.get()?.as_ref().ok()?.repeated.as_ref()?;
        let name = if file.name.is_empty() { "the description" } else { &file.name };
        let message = format!("an object in {name} has the key `{key}` twice, and the last counts");
        Some(Report { code: KEY_REPEATED, tool: Text::default(), flaw: Flaw { at: 0, message } })
    })
}
