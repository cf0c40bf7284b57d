//! What the generators share: the catalog document and the `headers` option.

use std::collections::BTreeMap;

use super::references;
use crate::diagnostic::{Code, Error, Finding, Grade, Limits, PendingFinding};
use crate::fit::tool::headers::is_token;
use crate::json::{Json, MAX_SAFE_INTEGER, Map, Writer, join_pointer, text};

/// An entry of `headers` names no tool's argument. Write the path as argument names joined by dots,
/// such as `input.region`.
const HEADER_PATH_UNMATCHED: Code = Code::new("header-path-unmatched", Grade::Warning);

/// An entry of `headers` was not applied to this tool. MCP mirrors only a string, an integer or a
/// boolean, and one tool can use a header's name only once.
const HEADER_NOT_APPLIED: Code = Code::new("header-not-applied", Grade::Warning);

/// An argument in `headers` no longer takes null, since clients would drop the tool. The same goes
/// for an object around it. It can still be left out.
const HEADER_NOT_NULLABLE: Code = Code::new("header-not-nullable", Grade::Warning);

const ANNOTATION: &str = "x-mcp-header";

/// Collects the tools that a generator makes.
pub(crate) struct Catalog<'a> {
    headers: Vec<Header<'a>>,
    /// The tools so far, as JSON text with commas between them.
    tools: Writer,
    findings: Vec<Finding>,
}

struct Header<'a> {
    path: &'a str,
    name: &'a str,
    is_matched: bool,
}

impl<'a> Catalog<'a> {
    /// `headers` maps the path of an argument, such as `input.region`, to a header's name.
    pub(crate) fn new(headers: &'a BTreeMap<String, String>) -> Result<Self, Error> {
        if let Some((path, name)) = headers.iter().find(|(_, name)| !is_token(name)) {
            return Err(Error::option(format!(
                "option `headers`: `{path}` is mapped to {name:?}, which is not a header name; \
                 use ASCII letters, digits and hyphens, as in \"Region\""
            )));
        }
        let headers = headers.iter().map(|(path, name)| Header { path, name, is_matched: false });
        Ok(Self { headers: headers.collect(), tools: Writer::default(), findings: Vec::new() })
    }

    pub(crate) fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Adds a tool, with the header annotations that apply to it. Its input schema spells null as
    /// `anyOf: [X, {type: "null"}]` and refers only to its own `#/$defs`.
    pub(crate) fn add(&mut self, mut tool: Map<Json>) {
        let name = tool.get("name").and_then(Json::as_text).cloned().unwrap_or_default();
        if let Some(schema) = tool.get_mut("inputSchema") {
            let remarks = annotate(schema, &mut self.headers);
            self.findings.extend(remarks.iter().map(|remark| remark.about(&name)));
        }
        self.tools.value(&tool.into());
    }

    /// The size of the tools so far.
    pub(crate) fn bytes(&self) -> usize {
        self.tools.len()
    }

    /// The catalog as JSON text. `backend` has a `kind`, and is what its source will open.
    pub(crate) fn finish(mut self, backend: &Json, limits: &Limits) -> Result<String, Error> {
        for Header { path, name, .. } in self.headers.iter().filter(|header| !header.is_matched) {
            let message = format!(
                "no tool has the argument `{path}`, so nothing is mirrored into the header `{name}`; \
                 write the path as argument names joined by dots, outside any list"
            );
            self.findings.push(HEADER_PATH_UNMATCHED.at("", message).about(""));
        }
        let mut writer = Writer::with_capacity(self.tools.len());
        writer.object(|out| {
            out.key("version").raw("1");
            out.key("tools").array(|out| out.raw(&self.tools.finish()));
            // Findings hold only strings and integers, so writing them has no way to fail.
            out.key("findings").raw(&serde_json::to_string(&self.findings).unwrap_or_default());
            out.key("backend").value(backend);
        });
        if writer.len() > limits.input_bytes { Err(too_large(limits)) } else { Ok(writer.finish()) }
    }
}

/// For a catalog that `fit` would refuse under the same limits.
pub(crate) fn too_large(limits: &Limits) -> Error {
    let most = limits.input_bytes;
    let cause = format!(
        "the catalog would have more than {most} bytes (fewer tools, or no `outputSchemas`, take less)"
    );
    Error::over_limit(cause, "inputBytes")
}

fn annotate(schema: &mut Json, headers: &mut [Header<'_>]) -> Vec<PendingFinding> {
    let mut remarks = Vec::new();
    let mut used: Vec<&str> = Vec::new();
    for header in headers {
        let Some(mut chain) = Chain::follow(schema, header.path) else { continue };
        header.is_matched = true;
        let Header { path, name, .. } = *header;
        let obstacle = if used.iter().any(|other| other.eq_ignore_ascii_case(name)) {
            "another argument of this tool already is"
        } else if !chain.mark(name) {
            "only a string, an integer or a boolean can be"
        } else {
            used.push(name);
            remarks.extend(chain.narrowed.drain(..).map(|pointer| {
                let message = format!(
                    "no longer takes null, so that `{path}` can be mirrored into the header `{name}`"
                );
                HEADER_NOT_NULLABLE.at(pointer, message)
            }));
            *schema = chain.into_root();
            continue;
        };
        let message = format!("`{path}` is not mirrored into the header `{name}`: {obstacle}");
        remarks.push(HEADER_NOT_APPLIED.at(chain.pointer, message));
    }
    if !used.is_empty() {
        drop_unreached_definitions(schema);
    }
    remarks
}

/// Inline, non-null copies of the schemas from the root down to one argument.
struct Chain<'a> {
    /// Each object around the argument, outermost first, with the property that leads on.
    ancestors: Vec<(Map<Json>, &'a str)>,
    argument: Map<Json>,
    pointer: String,
    /// The places that took null before.
    narrowed: Vec<String>,
}

impl<'a> Chain<'a> {
    /// More steps than this would nest the schema more deeply than any target allows.
    const MAX_STEPS: usize = 32;

    fn follow(root: &Json, path: &'a str) -> Option<Self> {
        let mut chain = Self {
            ancestors: Vec::new(),
            argument: root.as_object()?.clone(),
            pointer: "/inputSchema".to_owned(),
            narrowed: Vec::new(),
        };
        for step in path.splitn(Self::MAX_STEPS, '.') {
            let mut next = chain.argument.get("properties")?.get(step)?.as_object()?.clone();
            chain.pointer = join_pointer(&format!("{}/properties", chain.pointer), step);
            if let Some(branch) = non_null_branch(&next) {
                next = replace(next, "anyOf", branch);
                chain.narrowed.push(chain.pointer.clone());
            }
            if let Some(target) = next.get("$ref").and_then(|target| definition(root, target)) {
                next = replace(next, "$ref", target.clone());
            }
            chain.ancestors.push((std::mem::replace(&mut chain.argument, next), step));
        }
        Some(chain)
    }

    /// Annotates the argument, if its type allows that.
    fn mark(&mut self, name: &str) -> bool {
        match self.argument.get("type").and_then(Json::as_str) {
            Some("string" | "boolean") => {}
            Some("integer") => {
                let most = MAX_SAFE_INTEGER as i64;
                self.argument.insert_if_absent(text!("minimum"), Json::integer(-most));
                self.argument.insert_if_absent(text!("maximum"), Json::integer(most));
            }
            _ => return false,
        }
        self.argument.insert(text!(ANNOTATION), Json::string(name));
        true
    }

    fn into_root(self) -> Json {
        self.ancestors.into_iter().rfold(self.argument.into(), |inner, (mut outer, step)| {
            if let Some(properties) = outer.get_mut("properties").and_then(Json::as_object_mut) {
                properties.insert(step.into(), inner);
            }
            outer.into()
        })
    }
}

fn non_null_branch(schema: &Map<Json>) -> Option<Map<Json>> {
    let [branch, null] = schema.get("anyOf")?.as_array()? else { return None };
    (null.get("type")?.as_str()? == "null").then(|| branch.as_object().cloned())?
}

fn definition<'a>(root: &'a Json, reference: &Json) -> Option<&'a Map<Json>> {
    root.get("$defs")?.get(reference.as_str()?.strip_prefix("#/$defs/")?)?.as_object()
}

/// `inner` in place of `keyword`. What stood beside the keyword, such as a description, wins.
fn replace(outer: Map<Json>, keyword: &str, mut inner: Map<Json>) -> Map<Json> {
    inner.extend(outer.into_iter().filter(|(key, _)| key != keyword));
    inner
}

fn drop_unreached_definitions(schema: &mut Json) {
    let Some(root) = schema.as_object_mut() else { return };
    let Some(mut definitions) = root.remove("$defs") else { return };
    let Some(entries) = definitions.as_object_mut() else { return };
    let reached = references::reached(root.clone().into(), entries);
    entries.retain(|name, _| reached.contains(name));
    if !entries.is_empty() {
        root.insert(text!("$defs"), definitions);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::json;

    const SCHEMA: &str = r##"{"type":"object","properties":{
        "id":{"type":"integer"},"ratio":{"anyOf":[{"type":"number"},{"type":"null"}]},
        "input":{"anyOf":[{"$ref":"#/$defs/Input"},{"type":"null"}],"description":"Outer"}},
      "$defs":{"Region":{"type":"string","enum":["EU"]},"Tag":{"type":"string"},
        "Input":{"type":"object","description":"Inner","properties":{
          "region":{"$ref":"#/$defs/Region"},"tag":{"$ref":"#/$defs/Tag"}}}}}"##;

    /// The input schema, and each finding's code and pointer.
    fn annotated(headers: &[(&str, &str)]) -> (Json, Vec<String>) {
        let headers = headers.iter().map(|&(path, name)| (path.into(), name.into())).collect();
        let mut catalog = Catalog::new(&headers).unwrap();
        let tool = json(&format!(r#"{{"name":"t","inputSchema":{SCHEMA}}}"#));
        catalog.add(tool.as_object().unwrap().clone());
        let catalog = json(&catalog.finish(&Json::Null, &Limits::default()).unwrap());
        let findings = catalog.get("findings").unwrap().as_array().unwrap().iter();
        let word = |finding: &Json, key| finding.get(key).unwrap().as_str().unwrap().to_owned();
        let schema = catalog.get("tools").unwrap().as_array().unwrap()[0].get("inputSchema");
        let findings = findings.map(|it| format!("{} {}", word(it, "code"), word(it, "pointer")));
        (schema.unwrap().clone(), findings.collect())
    }

    #[test]
    fn a_header_argument_gets_one_plain_type_and_inline_ancestors() {
        let (schema, findings) = annotated(&[("input.region", "Region"), ("id", "Id")]);
        let expected = r##"{"type":"object","properties":{
            "id":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991,
                  "x-mcp-header":"Id"},
            "ratio":{"anyOf":[{"type":"number"},{"type":"null"}]},
            "input":{"type":"object","description":"Outer","properties":{
              "region":{"type":"string","enum":["EU"],"x-mcp-header":"Region"},
              "tag":{"$ref":"#/$defs/Tag"}}}},
          "$defs":{"Tag":{"type":"string"}}}"##;
        assert_eq!(schema, json(expected));
        assert_eq!(findings, ["header-not-nullable /inputSchema/properties/input"]);
    }

    #[test]
    fn an_entry_that_cannot_apply_changes_nothing() {
        let (schema, findings) = annotated(&[("ratio", "Ratio"), ("input.zone", "Zone")]);
        assert_eq!(schema, json(SCHEMA));
        let expected =
            ["header-not-applied /inputSchema/properties/ratio", "header-path-unmatched "];
        assert_eq!(findings, expected);
    }

    #[test]
    fn a_tool_uses_a_name_once_whatever_its_case() {
        let (schema, findings) = annotated(&[("id", "Key"), ("input.tag", "KEY")]);
        assert_eq!(schema.to_string().matches(ANNOTATION).count(), 1);
        assert_eq!(findings, ["header-not-applied /inputSchema/properties/input/properties/tag"]);
    }

    #[test]
    fn a_name_that_is_no_token_is_refused() {
        for name in ["", "My Region", "Region:", "Zürich", "a\r\nb"] {
            assert!(Catalog::new(&[("id".into(), name.into())].into()).is_err(), "{name:?}");
        }
    }
}
