//! A list cut down to the tool that is called, for an instance that will judge no other call.

use crate::fit::options::Options;
use crate::fit::profile::Compiled;
use crate::mcp::scan;
use crate::sources::fit_listed;

/// The name in `request`, if that is a call.
pub(super) fn called_in(request: &str) -> Option<String> {
    scan::string(scan::member(request, "method")?).filter(|method| method == "tools/call")?;
    scan::string(scan::member(scan::member(request, "params")?, "name")?).map(Into::into)
}

/// `response`, which has the first page, as a whole list of the tool `name`. `None` if the other
/// tools may matter to it: they do to a tool that is renamed, and to one that shares their budget.
pub(super) fn list_of(name: &str, response: &str, options: &Options) -> Option<String> {
    let result = scan::member(response, "result")?;
    let mut tools = scan::items(scan::member(result, "tools")?)?;
    tools.retain(|tool| scan::member(tool, "name").and_then(scan::string).as_deref() == Some(name));
    let tools = format!("[{}]", tools.join(","));
    let stands_alone = Compiled::for_target(&options.target).ok()?.allowed.strict_budget.is_none()
        && fit_listed(&format!(r#"{{"result":{tools}}}"#), options).ok()?.advertises(name);
    let list = format!(r#"{{"tools":{tools}}}"#);
    stands_alone.then(|| scan::splice(response, vec![(result, list.into())]))
}
