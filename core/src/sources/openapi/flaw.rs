//! What is wrong in a description, and where.

use foldhash::HashMap;

use super::files::{Files, Identity, identity};
use crate::diagnostic::{Code, Finding, Location};
use crate::json::{Json, Text, push_token};

#[derive(Clone)]
pub(super) struct Flaw {
    /// The object that has it, or 0 if that is not known.
    pub(super) at: Identity,
    pub(super) message: String,
}

/// A finding whose place is not worked out yet.
pub(super) struct Report {
    pub(super) code: Code,
    pub(super) tool: Text,
    pub(super) flaw: Flaw,
}

#[derive(Default)]
struct Place {
    file: String,
    pointer: String,
    location: Option<Location>,
}

/// Finds all places in one pass over each file, so that reading need not keep track of them.
pub(super) fn findings(reports: Vec<Report>, files: &Files<'_>) -> Vec<Finding> {
    let mut places: HashMap<Identity, Option<Place>> =
        reports.iter().map(|it| (it.flaw.at, None)).filter(|(at, _)| *at != 0).collect();
    for file in files.all.values() {
        let Some(Ok(content)) = file.content.get().filter(|_| !places.is_empty()) else { continue };
        let mut search = Search { places: &mut places, length: file.text.len(), found: Vec::new() };
        search.look(&content.root, None, &mut Vec::new());
        let mut found = search.found;
        found.sort_unstable();
        let name = Some(file.name.clone()).filter(|name| !name.is_empty());
        let (mut done, mut here) = (0, Location { file: name, line: 1, column: 1 });
        for (offset, at) in found {
            if let Some(offset) = offset {
                let further =
                    Location::of_offset(file.text.get(done..).unwrap_or(""), offset - done);
                here.column = further.column + if further.line == 1 { here.column - 1 } else { 0 };
                (done, here.line) = (offset, here.line + further.line - 1);
            }
            if let Some(Some(place)) = places.get_mut(&at) {
                (place.file, place.location) = (file.name.clone(), offset.map(|_| here.clone()));
            }
        }
    }
    let finding = |Report { code, tool, flaw }| {
        let Some(Some(Place { file, pointer, location })) = places.get(&flaw.at) else {
            return code.at("", flaw.message).about(&tool);
        };
        let message = format!("{} (at {file}#{pointer})", flaw.message);
        Finding { location: location.clone(), ..code.at(pointer.as_str(), message).about(&tool) }
    };
    reports.into_iter().map(finding).collect()
}

struct Search<'a> {
    places: &'a mut HashMap<Identity, Option<Place>>,
    /// Of the file's text. A key that is part of a text of this length knows its offset.
    length: usize,
    found: Vec<(Option<usize>, Identity)>,
}

impl Search<'_> {
    fn look<'j>(
        &mut self,
        value: &'j Json,
        key: Option<&Text>,
        path: &mut Vec<Result<&'j str, usize>>,
    ) {
        if let Some(place @ None) = self.places.get_mut(&identity(value)) {
            let mut pointer = String::new();
            for token in path.iter() {
                push_token(&mut pointer, &token.map_or_else(|at| at.to_string(), str::to_owned));
            }
            *place = Some(Place { pointer, ..Place::default() });
            let first = value.as_object().and_then(|it| it.keys().next());
            let key = key.into_iter().chain(first).find(|it| it.parent().len() == self.length);
            self.found.push((key.map(|it| it.range().start), identity(value)));
        }
        for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
            path.push(Err(index));
            self.look(item, None, path);
            path.pop();
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            path.push(Ok(key));
            self.look(member, Some(key), path);
            path.pop();
        }
    }
}
