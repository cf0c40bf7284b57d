//! What a target would refuse or mangle in tools as they are.
//!
//! It reads the JSON as it was written, since spelling matters here, and asks nothing of fitting.
//! That lets it judge fitted tools too.

mod local;
mod whole;

use crate::diagnostic::{Code, Error, Finding, Grade};
use crate::fit::options::Options;
use crate::fit::profile::declaration::Form;
use crate::fit::profile::{Compiled, Effect};
use crate::fit::rules::{Rule, Subschemas};
use crate::fit::tool::input::{Input, SourceTool, on_server, repeated_name};
use crate::json::{Json, Set, text};
use crate::schema::{self, BARE_PROPERTIES, Root, SCHEMA_MENDED};
use whole::{Request, Whole};

/// `check` was given no tool. It can vouch for none.
const NO_TOOLS: Code = Code::new("no-tools", Grade::Error);

/// `check` was given a page with a `nextCursor`, so later tools went unchecked.
const LIST_INCOMPLETE: Code = Code::new("list-incomplete", Grade::Error);

/// Reports what the target would do to the tools as they are: an `error` where it would refuse one,
/// and a `warning` where it would mangle or drop something. `input` is as for [`fit`](crate::fit).
pub fn check(input: &str, options: &Options) -> Result<Vec<Finding>, Error> {
    let target = Compiled::for_target(&options.target)?;
    let mut inputs = Input::read_all(input, &options.limits)?;
    if matches!(target.profile.declaration, Some(Form::Gemini | Form::GeminiJson)) {
        inputs.iter_mut().for_each(Input::read_bare_names_as_functions);
    }
    let has_budget = target.allowed.strict_budget.is_some();
    let (strict_rules, other_rules) =
        (graded_rules(&target, options, true), graded_rules(&target, options, !has_budget));
    let mut request = Request::new(target.allowed.strict_budget);
    let (mut all, mut names) = (Vec::new(), Set::default());
    for input in &inputs {
        let mut findings = Vec::new();
        for (tool, origin) in input.tools(&options.limits).zip(input.origins()) {
            match tool {
                Ok(tool) if !names.insert(tool.name) => {
                    findings.push(repeated_name().about(tool.name))
                }
                Ok(tool) => {
                    findings.extend(mistyped_fields(&tool));
                    let rules = if tool.may_be_strict() { &strict_rules } else { &other_rules };
                    let as_sent = origin.with_enums_as_sent.as_ref();
                    findings.extend(check_tool(&tool, as_sent, rules, &mut request, options));
                }
                Err((name, finding)) => findings.push(finding.about(&name)),
            }
        }
        if input.has_next_page {
            let message = "the list has more pages, which were not checked; give all its tools in one list, or check the server itself";
            findings.push(LIST_INCOMPLETE.at("", message).about(""));
        }
        all.extend_from_slice(&input.findings);
        all.extend(findings.into_iter().map(|finding| on_server(input.server.as_ref(), finding)));
    }
    if inputs.iter().all(|input| input.entries().is_empty()) {
        all.push(NO_TOOLS.at("", "the list is empty, so nothing was checked").about(""));
    }
    Ok(all)
}

/// What fitting leaves out with a warning is an error in a tool that keeps it.
fn mistyped_fields(tool: &SourceTool<'_>) -> impl Iterator<Item = Finding> {
    let mut findings = Vec::new();
    for (key, value) in tool.members {
        crate::fit::tool::fields::sound(key, value, &mut findings);
    }
    findings.into_iter().map(|finding| Finding { grade: Grade::Error, ..finding.about(tool.name) })
}

/// The target's rules, errors first, with the option `maxBytes` in place of its own.
fn graded_rules(target: &Compiled, options: &Options, is_strict: bool) -> Vec<(Rule, Grade)> {
    let grade = |effect| if effect == Effect::Refused { Grade::Error } else { Grade::Warning };
    let entries = target.profile.rules.iter().filter(|entry| is_strict || !entry.strict_only);
    let mut rules: Vec<_> = entries.map(|it| (it.rule.clone(), grade(it.effect))).collect();
    if let Some(most) = options.max_bytes {
        rules.retain(|(rule, _)| !matches!(rule, Rule::MaxBytes(_)));
        rules.extend((most > 0).then_some((Rule::MaxBytes(most), Grade::Warning)));
    }
    rules.sort_by_cached_key(|(_, grade)| usize::from(*grade != Grade::Error));
    rules
}

fn check_tool(
    tool: &SourceTool<'_>,
    with_enums_as_sent: Option<&Json>,
    rules: &[(Rule, Grade)],
    request: &mut Request,
    options: &Options,
) -> Vec<Finding> {
    let (mut findings, mut tree) = (Vec::new(), None);
    match schema::read(tool.schema, text!("inputSchema"), tool.members, &options.limits) {
        Ok((read, mut found)) => {
            // No vendor mends these, as fitting does.
            found.retain(|code| code == SCHEMA_MENDED || code == BARE_PROPERTIES);
            let found = found.with_pointers(&read).into_iter().map(|it| it.about(tool.name));
            findings.extend(found.map(|finding| Finding { grade: Grade::Error, ..finding }));
            tree = Some(read);
        }
        Err(finding) => findings.push(finding.about(tool.name)),
    }
    let root = Root::of(tool.schema, "inputSchema", &options.limits);
    let tool = &SourceTool { schema: &root.schema, ..*tool };
    let as_written = |pointer: String| {
        let Some(below) = pointer.strip_prefix("/inputSchema") else { return pointer };
        let below = below.strip_prefix("/properties").filter(|_| root.is_bare_map).unwrap_or(below);
        let wrapper = root.wrapper.as_ref().map(|key| format!("/{key}")).unwrap_or_default();
        format!("/inputSchema{wrapper}{below}")
    };
    let whole = Whole::new(tool, tree.as_ref(), request, options);
    let subschemas = Subschemas::of(tool.schema);
    let sent_root = with_enums_as_sent.map(|it| Root::of(it, "inputSchema", &options.limits));
    let as_sent = sent_root.as_ref().map(|root| Subschemas::of(&root.schema));
    // Rules overlap where one target extends another. The graver of two equal violations is enough.
    let mut seen = Set::default();
    for (rule, grade) in rules {
        let judged = as_sent.as_ref().filter(|_| matches!(rule, Rule::StringEnums));
        let local =
            judged.unwrap_or(&subschemas).iter().flat_map(|subschema| subschema.violations(rule));
        let violations = whole.violations(rule).into_iter().chain(local);
        findings.extend(violations.filter(|violation| seen.insert(violation.clone())).map(
            |(pointer, message)| Finding {
                tool: tool.name.to_string(),
                code: rule.name(),
                pointer: as_written(pointer),
                message,
                grade: *grade,
                location: None,
            },
        ));
    }
    findings
}
