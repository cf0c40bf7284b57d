//! A tool's description, where the target limits its length. What exceeds it moves into the schema.

use crate::diagnostic::{Code, Grade};
use crate::fit::rules::Allowed;
use crate::json::{Json, Text};
use crate::schema::{Findings, Id, Keyword, Tree};

/// The tool's description is longer than the target takes. Its end moves to the description of the
/// schema's root or, where the root may have none, to that of the first argument.
const DESCRIPTION_MOVED: Code = Code::new("description-moved", Grade::Exact);

/// The end of a description was too long for the target, and was dropped. That happens only where
/// the schema's root may have no description either.
const DESCRIPTION_CUT: Code = Code::new("description-cut", Grade::Warning);

const CONTINUED: &str = " (Continued in the schema.)";

/// In UTF-16 units, which is never less than a vendor counts in characters.
pub(crate) fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Before fitting: gives what stays of the description, and puts the rest in the source schema.
pub(crate) fn shorten(
    description: &Text,
    tree: &mut Tree,
    findings: &mut Findings,
    allowed: &Allowed,
) -> Text {
    let root = &tree[Id::ROOT];
    let holder = match allowed.root_keywords.has(Keyword::Description) {
        true => Some(Id::ROOT),
        false => root.properties().next().map(|(_, id)| id),
    };
    let (Some(holder), Some((start, end))) = (holder, split(description, allowed)) else {
        return description.clone();
    };
    findings.add(DESCRIPTION_MOVED, root.place, "holds the end of the tool's description");
    tree.edit(holder, |node| {
        // Generators often give the schema the tool's own description.
        let own = node.description().filter(|own| !description.contains(own.as_str()));
        let text = own.map_or_else(|| end.to_owned(), |own| format!("{end}\n\n{own}"));
        node.set_data(Keyword::Description, Json::string(text));
    });
    format!("{start}{CONTINUED}").into()
}

/// After fitting, which may have added to the description: cuts what still exceeds the limit.
pub(crate) fn cut(
    description: Text,
    tree: &Tree,
    findings: &mut Findings,
    allowed: &Allowed,
) -> Text {
    let Some((start, _)) = split(&description, allowed) else { return description };
    let message = "has no room for the end of the tool's description, which was left out";
    findings.add(DESCRIPTION_CUT, tree[Id::ROOT].place, message);
    start.into()
}

/// Divides a text that is too long after a paragraph, a sentence or a word, if one ends late enough.
fn split<'a>(text: &'a str, allowed: &Allowed) -> Option<(&'a str, &'a str)> {
    let most = allowed.max_description.filter(|&most| text.len() > most && length(text) > most)?;
    let mut used = CONTINUED.len();
    let (end, _) = text.char_indices().find(|(_, character)| {
        used += character.len_utf16();
        used > most
    })?;
    let room = text.get(..end)?;
    let after = |mark: &str| room.rfind(mark).map(|at| at + mark.len()).filter(|&at| at > end / 2);
    let end = ["\n\n", "\n", ". ", " "].into_iter().find_map(after).unwrap_or(end);
    text.split_at_checked(end).map(|(start, end)| (start.trim_end(), end))
}
