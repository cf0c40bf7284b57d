//! Pairs the tools of two lists.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::change::{Change, Severity};
use super::judge::Judge;
use super::report::{Report, Tool};
use crate::diagnostic::{Error, Limits};
use crate::fit::tool::input::Input;
use crate::json::{Json, Text};

/// A tool's server and name.
type Key = (Option<Text>, Text);

/// Of two tools with one name, the first counts.
type Tools = IndexMap<Key, Tool, foldhash::fast::RandomState>;

pub(super) fn compare(
    old: &str,
    new: &str,
    limits: &Limits,
    judge: &dyn Judge,
) -> Result<Vec<Change>, Error> {
    let (old, new) = (read(old, "old", limits)?, read(new, "new", limits)?);
    let renamed = renamed(&old, &new);
    let mut changes = Vec::new();
    for (key @ (server, name), tool) in &old {
        let mut report = Report { server, name, limits, judge, changes: &mut changes };
        let new_name = renamed.get(key).copied();
        if !new.contains_key(key) {
            report.removal(tool, new_name.map(|(_, name)| name));
        }
        if let Some(successor) = new.get(new_name.unwrap_or(key)) {
            report.tool(tool, successor);
        }
    }
    let successors: HashSet<_> = renamed.into_values().collect();
    for (server, name) in
        new.keys().filter(|key| !old.contains_key(*key) && !successors.contains(key))
    {
        let mut report = Report { server, name, limits, judge, changes: &mut changes };
        report.add(Severity::Safe, "tool-added", "was added");
    }
    Ok(changes)
}

fn read(text: &str, age: &str, limits: &Limits) -> Result<Tools, Error> {
    let about = |error: Error| {
        let location = error.location().cloned().into_iter();
        location.fold(Error::new(error.kind(), format!("the {age} tools: {error}")), Error::at)
    };
    let mut tools = Tools::default();
    for input in Input::read_all(text, limits).map_err(about)? {
        if input.has_next_page {
            let message =
                "they have a `nextCursor`, so some are missing; join all pages into one list";
            return Err(about(Error::input(message)));
        }
        for (entry, tool) in input.entries().iter().zip(input.tools(limits)) {
            let (name, fault) =
                tool.map_or_else(|(name, it)| (name, Some(it)), |it| (it.name.clone(), None));
            // No caller can call an entry without a name.
            if !name.is_empty() {
                tools
                    .entry((input.server.clone(), name))
                    .or_insert(Tool { entry: entry.clone(), fault });
            }
        }
    }
    Ok(tools)
}

/// A tool counts as renamed if it is gone, and exactly one added tool has its description or else
/// its arguments.
fn renamed<'a>(old: &'a Tools, new: &'a Tools) -> HashMap<&'a Key, &'a Key> {
    let mut renamed = HashMap::default();
    for member in ["inputSchema", "description"] {
        let mut sharing: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::default();
        for (key, tool) in old.iter().chain(new) {
            let Some(value) = tool.entry.get(member).filter(|it| is_telling(it)) else { continue };
            let (gone, added) = sharing.entry((&key.0, value)).or_default();
            gone.extend((!new.contains_key(key)).then_some(key));
            added.extend((!old.contains_key(key)).then_some(key));
        }
        for (gone, added) in sharing.values() {
            if let ([gone], [added]) = (&gone[..], &added[..]) {
                renamed.insert(*gone, *added);
            }
        }
    }
    renamed
}

/// Many tools have no description, or no arguments.
fn is_telling(member: &Json) -> bool {
    member.as_str().is_some_and(|text| !text.is_empty())
        || member.get("properties").and_then(Json::as_object).is_some_and(|it| !it.is_empty())
}
