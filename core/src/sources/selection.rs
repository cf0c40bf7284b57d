//! The options `include` and `exclude`, by which every source chooses its operations.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::diagnostic::Error;

/// How many of the values that exist an error lists.
const MOST_LISTED: usize = 12;

/// It is no mistake to exclude one of these from an API that has none.
const METHODS: &str = "get put post delete patch head options trace query mutation subscription";

/// Operations, by what they are called. In an entry, `*` stands for any run of characters.
///
/// As `include`, it takes the operations that match an entry of each list that is not empty.
/// As `exclude`, it leaves out those that match any entry at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// An OpenAPI tag, a root field that a GraphQL operation selects, or a protobuf service.
    pub tags: Vec<String>,
    /// The name of the operation, or of its tool.
    pub names: Vec<String>,
    /// An HTTP path template, a GraphQL operation's file, or a gRPC path.
    pub paths: Vec<String>,
    /// An HTTP method, or GraphQL's `query` or `mutation`, in any letter case.
    pub methods: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Facet {
    Tags,
    Names,
    Paths,
    Methods,
}

impl Selection {
    fn lists(&self) -> [(Facet, &'static str, &[String]); 4] {
        [
            (Facet::Tags, "tags", &self.tags),
            (Facet::Names, "names", &self.names),
            (Facet::Paths, "paths", &self.paths),
            (Facet::Methods, "methods", &self.methods),
        ]
    }
}

/// The operations that `include` takes and `exclude` leaves, in order. `labels` gives what an
/// operation is called in one respect, with methods in lower case.
///
/// An entry that matches nothing is an error: a misspelt one would hide a tool, or expose one.
pub(crate) fn select<T>(
    operations: Vec<T>,
    include: &Selection,
    exclude: &Selection,
    labels: impl Fn(&T, Facet) -> Vec<String>,
) -> Result<Vec<T>, Error> {
    let mut is_kept = vec![true; operations.len()];
    for (option, selection, keeps) in [("include", include, true), ("exclude", exclude, false)] {
        for (facet, list, entries) in selection.lists().into_iter().filter(|it| !it.2.is_empty()) {
            let labels: Vec<_> = operations.iter().map(|it| labels(it, facet)).collect();
            let mut is_matched = vec![false; operations.len()];
            for given in entries {
                let is_method = facet == Facet::Methods;
                let entry = if is_method { given.to_ascii_lowercase() } else { given.clone() };
                let mut is_sound = is_method && !keeps && METHODS.split(' ').any(|it| it == entry);
                for (labels, is_matched) in labels.iter().zip(&mut is_matched) {
                    if labels.iter().any(|label| matches(&entry, label)) {
                        (*is_matched, is_sound) = (true, true);
                    }
                }
                if !is_sound {
                    return Err(Error::option(format!(
                        "option `{option}.{list}`: `{given}` matches no operation; {}",
                        existing(list, &entry, &labels)
                    )));
                }
            }
            is_kept.iter_mut().zip(is_matched).for_each(|(kept, it)| *kept &= it == keeps);
        }
    }
    if !operations.is_empty() && !is_kept.contains(&true) {
        return Err(Error::option(
            "options `include` and `exclude` leave no operation; one must match every list of \
             `include` and no entry of `exclude`, so give fewer",
        ));
    }
    Ok(operations.into_iter().zip(is_kept).filter_map(|(it, kept)| kept.then_some(it)).collect())
}

fn matches(entry: &str, label: &str) -> bool {
    let Some((start, others)) = entry.split_once('*') else { return entry == label };
    let (middle, end) = others.rsplit_once('*').unwrap_or(("", others));
    let inside = label.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after =
        |rest| middle.split('*').try_fold(rest, |rest: &str, it| Some(rest.split_once(it)?.1));
    inside.and_then(after).is_some()
}

/// Names the labels that exist, or those of them that are most like `entry`.
fn existing(list: &str, entry: &str, labels: &[Vec<String>]) -> String {
    fn pairs(text: &str) -> BTreeSet<Vec<u8>> {
        text.to_ascii_lowercase().as_bytes().windows(2).map(<[u8]>::to_vec).collect()
    }
    let mut all: Vec<_> = labels.iter().flatten().collect::<BTreeSet<_>>().into_iter().collect();
    let lead = match all.len() {
        0 => return format!("none has {list}"),
        1..=MOST_LISTED => format!("the {list} are"),
        count => {
            let wanted = pairs(entry);
            all.sort_by_cached_key(|label| pairs(label).symmetric_difference(&wanted).count());
            format!("the nearest of the {count} {list} are")
        }
    };
    let listed: Vec<_> = all.iter().take(MOST_LISTED).map(|label| format!("`{label}`")).collect();
    format!("{lead} {}", listed.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_special() {
        for (entry, label, expected) in [
            ("*", "", true),
            ("/repos/*/issues", "/repos/{owner}/{repo}/issues", true),
            ("/repos/*/issues", "/repos/{owner}/issues/{id}", false),
            ("a*b*c*d", "a-c-b-d", false),
            ("a*b*c*d", "abcd", true),
            ("ab*ba", "aba", false),
            ("a.c", "abc", false),
            ("Get", "GetBook", false),
        ] {
            assert_eq!(matches(entry, label), expected, "{entry} {label}");
        }
    }

    #[test]
    fn among_many_an_error_names_the_nearest_first() {
        let names = (0..40).map(|it| format!("op{it}")).chain(["listIssues".to_owned()]).collect();
        let include = Selection { names: vec!["listissue".into()], ..Selection::default() };
        let error = select(names, &include, &Selection::default(), |it, _| vec![String::clone(it)]);
        let message = error.unwrap_err().to_string();
        assert!(message.contains("the nearest of the 41 names are `listIssues`, "), "{message}");
    }
}
