//! What a target would refuse or mangle in tools as they are.
//!
//! It reads the JSON as it was written, since spelling matters here, and asks nothing of fitting.
//! That lets it judge fitted tools too.

mod subschema;
mod totals;

use crate::error::Error;
use crate::finding::{Finding, Grade};
use crate::input::{Input, SourceTool, TOOL_REPEATED};
use crate::json::{Set, text};
use crate::options::Options;
use crate::profile::{Budget, Compiled, Effect, Entry, Rule};
use crate::schema::{self, Id};

/// A place in a tool, and what is wrong there.
type Breach = (String, String);

/// Reports what the target would do to the tools as they are: an `error` where it would refuse one,
/// and a `warning` where it would mangle or drop something. `input` is as for [`fit`](crate::fit).
pub fn check(input: &str, options: &Options) -> Result<Vec<Finding>, Error> {
    let target = Compiled::for_target(&options.target)?;
    let input = Input::read(input, &options.limits)?;
    let (mut findings, mut names, mut budget) =
        (input.findings.clone(), Set::default(), target.allowed.strict_budget);
    for tool in input.tools(&options.limits) {
        match tool {
            Ok(tool) if !names.insert(tool.name) => findings.push(
                TOOL_REPEATED
                    .at("/name", "an earlier tool has this name; give each its own")
                    .about(tool.name),
            ),
            Ok(tool) => {
                findings.extend(check_tool(&tool, names.len(), &target, options, &mut budget))
            }
            Err((name, remark)) => findings.push(remark.about(&name)),
        }
    }
    Ok(findings)
}

/// `position` counts from 1.
fn check_tool(
    tool: &SourceTool<'_>,
    position: usize,
    target: &Compiled,
    options: &Options,
    budget: &mut Option<Budget>,
) -> Vec<Finding> {
    let tree = schema::read(tool.schema, text!("inputSchema"), &options.limits);
    let measured = tree.as_ref().ok().map(|tree| (tree, tree.measure(Id::ROOT)));
    let left = budget.zip(measured).map(|(budget, (_, measure))| budget.less(&measure));
    let subschemas = subschema::all(tool.schema);
    let breaches = |rule: &Rule| {
        let whole = totals::breach(rule, tool, measured, position, &options.name_prefix);
        whole
            .into_iter()
            .chain(subschemas.iter().flat_map(|subschema| subschema.breaches(rule)))
            .collect::<Vec<Breach>>()
    };
    let finding = |entry: &Entry, grade: Grade, (pointer, message): Breach| Finding {
        tool: tool.name.to_string(),
        code: entry.rule.name(),
        pointer,
        message,
        grade,
        location: None,
    };
    let mut findings = Vec::from_iter(tree.as_ref().err().map(|remark| remark.about(tool.name)));
    *budget = left.flatten().or(*budget);
    for entry in &target.profile.rules {
        let grade = if entry.effect == Effect::Refused { Grade::Error } else { Grade::Warning };
        let mut found = breaches(&entry.rule);
        if matches!(entry.rule, Rule::StrictBudget(_)) && left == Some(None) {
            let message =
                "does not fit in the request's budget for strict tools; declare it `strict: false`";
            found.push(("/inputSchema".to_owned(), message.to_owned()));
        }
        findings.extend(found.into_iter().map(|breach| finding(entry, grade, breach)));
    }
    // Rules overlap where one target extends another. The graver of two equal findings is enough.
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.grade));
    let mut seen = Set::default();
    findings.retain(|finding| seen.insert((finding.pointer.clone(), finding.message.clone())));
    findings
}
