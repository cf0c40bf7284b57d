//! The record of a call's repairs, and those that are made while restoring as well as after it.

use crate::diagnostic::{Code, DEPTH_CEILING, Finding, Grade};
use crate::json::{Json, Map, Text, parse_sloppy, push_token};
use crate::validate::Step;

/// A repair: an object or an array was sent as JSON text.
pub(crate) const PARSED_TEXT: Code = Code::new("repair-json-text", Grade::Warning);
pub(crate) const PARSED_TEXT_MESSAGE: &str = "JSON text was read as the value that it holds";

/// A repair: a lone value was sent for a list.
pub(crate) const WRAPPED: Code = Code::new("repair-lone-value", Grade::Warning);
pub(crate) const WRAPPED_MESSAGE: &str = "a lone value was put in a list";

/// A repair: null or an empty string stood in an optional field that cannot hold it, which was
/// then left out. Or it stood for a call without arguments.
pub(crate) const PLACEHOLDER: Code = Code::new("repair-placeholder", Grade::Warning);

/// A repair: text was JSON but for a slip with one reading, such as Python's literals, a code fence or
/// a trailing comma.
pub(crate) const SLOPPY_TEXT: Code = Code::new("repair-json-syntax", Grade::Warning);
pub(crate) const SLOPPY_TEXT_MESSAGE: &str = "text that was nearly JSON was read as JSON";

/// A repair: a key was a declared one in another letter case or naming convention, such as `dry_run`
/// for `dryRun`.
pub(crate) const RESPELLED: Code = Code::new("repair-key-spelling", Grade::Warning);
pub(crate) const RESPELLED_MESSAGE: &str = "a key in another spelling was read as this one";

/// A call had more repairs than are listed. The message has their number.
const MORE_REPAIRS: Code = Code::new("repairs-truncated", Grade::Warning);

/// How many repairs of one call are listed, and how many bytes of pointers end the list early.
const LISTED: usize = 100;
const POINTER_BYTES: usize = 16 << 10;

/// What separates the items of a list that is written as one string.
const SEPARATORS: [char; 11] = [',', ';', '|', '\n', '\r', '\t', '\u{2028}', '，', '；', '、', '،'];

/// One change that made a call valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    pub(crate) path: Vec<Step>,
    pub(crate) code: Code,
    pub(crate) message: &'static str,
}

/// Which of the repairs that come before validation may be made.
#[derive(Clone, Copy)]
pub(crate) struct MayRepair {
    pub(crate) values: bool,
    pub(crate) keys: bool,
}

/// The first repairs of a call, and the number of all.
#[derive(Debug, Default)]
pub(crate) struct Repairs {
    listed: Vec<Repair>,
    count: usize,
}

impl Repairs {
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn push(&mut self, path: &[Step], code: Code, message: &'static str) {
        self.count += 1;
        if self.listed.len() < LISTED {
            self.listed.push(Repair { path: path.to_vec(), code, message });
        }
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.count += later.count;
        self.listed.extend(later.listed.into_iter().take(LISTED - self.listed.len()));
    }

    /// Adds a finding for each that is listed, and one for all the others.
    #[inline]
    pub(crate) fn report(&self, tool: &str, findings: &mut Vec<Finding>) {
        let (mut unlisted, mut bytes) = (self.count, 0);
        for Repair { path, code, message } in &self.listed {
            let mut pointer = String::new();
            path.iter().for_each(|step| match step {
                Step::Index(index) => push_token(&mut pointer, &index.to_string()),
                Step::Key(key) => push_token(&mut pointer, key),
            });
            (unlisted, bytes) = (unlisted - 1, bytes + pointer.len());
            findings.push(code.at(pointer, *message).about(tool));
            if bytes > POINTER_BYTES {
                break;
            }
        }
        if unlisted > 0 {
            findings
                .push(MORE_REPAIRS.at("", format!("{unlisted} more are not listed")).about(tool));
        }
    }
}

/// Whether it can only be meant as the one item of a list. A string with a separator in it may be
/// several items, unless it is one object as JSON text. Another language's null is no item, and nor is
/// an object that was cut off.
pub(crate) fn is_lone_value(value: &Json) -> bool {
    match value {
        Json::Null | Json::Array(_) => false,
        Json::String(text) => match text.trim_start().chars().next() {
            Some('[') => false,
            Some('{') if parse_sloppy(text, DEPTH_CEILING, true).is_ok() => true,
            Some('{') if text.contains(['"', '\'']) => false,
            _ if matches!(text.as_str(), "None" | "undefined") => false,
            _ => !is_placeholder(value) && !text.contains(SEPARATORS),
        },
        _ => true,
    }
}

/// Whether, in place of a list of lists, these items could be one row or a row each.
pub(crate) fn is_row_or_column(items: &[Json]) -> bool {
    items.len() > 1 && items.iter().all(|item| item.as_array().is_none())
}

pub(crate) fn is_placeholder(value: &Json) -> bool {
    value.is_null() || matches!(value.as_str(), Some("" | "null"))
}

/// `members`, with each key for which a name is `meant` under that name. An error is a name that two
/// keys give different values. A value that `is_omitted` does not count as one.
pub(crate) fn respell_keys(
    members: &Map<Json>,
    mut meant: impl FnMut(&Text) -> Option<Text>,
    is_omitted: impl Fn(&Text, &Json) -> bool,
) -> Result<Map<Json>, Text> {
    let mut respelled = Map::with_capacity(members.len());
    for (key, value) in members {
        let name = meant(key).unwrap_or_else(|| key.clone());
        match respelled.get(&name) {
            Some(earlier) if earlier == value || is_omitted(&name, value) => {}
            Some(earlier) if !is_omitted(&name, earlier) => return Err(name),
            _ => drop(respelled.insert(name, value.clone())),
        }
    }
    Ok(respelled)
}
