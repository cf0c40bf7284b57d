//! The operations and fragments of all files, and which fragment a spread means.

use apollo_compiler::ast::{Definition, FragmentDefinition, OperationDefinition, Selection};
use apollo_compiler::{Name, Node};
use foldhash::{HashMap, HashSet};

use super::source::{Files, Flaw, Parsed};
use super::{Sources, naming};
use crate::diagnostic::Limits;

pub(super) struct Operation {
    pub(super) definition: Node<OperationDefinition>,
    /// Its own name or else its file's.
    pub(super) name: Option<Name>,
    pub(super) file: usize,
    /// The first syntax error in it.
    pub(super) flaw: Option<Flaw>,
}

pub(super) struct Fragment {
    pub(super) definition: Node<FragmentDefinition>,
    pub(super) file: usize,
    /// The same for identical repeats.
    pub(super) identity: usize,
    flaw: Option<Flaw>,
}

#[derive(Default)]
pub(super) struct Library<'a> {
    pub(super) operations: Vec<Operation>,
    /// For each file that has any, the first syntax error that is in no operation.
    pub(super) stray_flaws: Vec<Flaw>,
    file_names: Vec<Option<&'a str>>,
    fragments: Vec<Fragment>,
    identities: HashMap<Node<FragmentDefinition>, usize>,
    /// The differing fragments of one name, in one file and in all.
    by_name: HashMap<(Option<usize>, Name), Vec<usize>>,
    listed: HashSet<(Option<usize>, usize)>,
}

impl<'a> Library<'a> {
    pub(super) fn read(sources: &'a Sources, files: &mut Files<'a>, limits: &Limits) -> Self {
        let mut library = Self::default();
        for (name, text) in sources.iter() {
            let parsed = files.parse(name, text, limits);
            library.add_file(name, parsed, files);
        }
        library
    }

    fn add_file(&mut self, name: Option<&'a str>, parsed: Parsed, files: &Files<'_>) {
        let file = self.file_names.len();
        self.file_names.push(name);
        let Parsed { mut definitions, flaws } = parsed;
        if !flaws.is_empty() {
            // After a syntax error, any leftover pair of braces is read as an anonymous query.
            definitions.retain(|definition| definition.name().is_some());
        }
        let (own_flaws, mut stray) = assign(&definitions, flaws, files);
        for (definition, flaw) in definitions.into_iter().zip(own_flaws) {
            if let Definition::OperationDefinition(definition) = definition {
                let name = definition.name.clone().or_else(|| naming::from_file(name?));
                self.operations.push(Operation { definition, name, file, flaw });
                continue;
            }
            stray = stray.or_else(|| flaw.clone());
            if let Definition::FragmentDefinition(definition) = definition {
                self.add_fragment(definition, file, flaw);
            }
        }
        self.stray_flaws.extend(stray);
    }

    fn add_fragment(
        &mut self,
        definition: Node<FragmentDefinition>,
        file: usize,
        flaw: Option<Flaw>,
    ) {
        let index = self.fragments.len();
        let identity = match flaw {
            None => *self.identities.entry(definition.clone()).or_insert(index),
            Some(_) => index,
        };
        for scope in [Some(file), None] {
            if self.listed.insert((scope, identity)) {
                self.by_name.entry((scope, definition.name.clone())).or_default().push(index);
            }
        }
        self.fragments.push(Fragment { definition, file, identity, flaw });
    }

    /// The name of the operation's file, spelled alike on every system.
    pub(super) fn path(&self, operation: &Operation) -> Option<String> {
        let name = (*self.file_names.get(operation.file)?)?.replace('\\', "/");
        Some(name.trim_start_matches("./").to_owned())
    }

    /// The root fields that the operation selects, also through fragments.
    pub(super) fn root_fields(&self, operation: &Operation, limits: &Limits) -> Vec<String> {
        let (mut fields, mut seen) = (Vec::new(), HashSet::default());
        let mut pending = vec![(&operation.definition.selection_set, operation.file)];
        // An operation with more selections than this is left out anyway.
        let mut room = limits.schema_nodes;
        while let Some((set, file)) = pending.pop() {
            let Some(left) = room.checked_sub(set.len()) else { break };
            room = left;
            for selection in set {
                match selection {
                    Selection::Field(field) => fields.push(field.name.to_string()),
                    Selection::InlineFragment(it) => pending.push((&it.selection_set, file)),
                    Selection::FragmentSpread(spread) => {
                        let meant = self.resolve(&spread.fragment_name, [file, operation.file]);
                        let new = meant.ok().filter(|it| seen.insert((it.identity, it.file)));
                        pending.extend(new.map(|it| (&it.definition.selection_set, it.file)));
                    }
                }
            }
        }
        fields
    }

    /// The fragment `name` of the first of `files` that has one, or else of any file.
    pub(super) fn resolve(&self, name: &Name, files: [usize; 2]) -> Result<&Fragment, Flaw> {
        let mut scopes = files.into_iter().map(Some).chain([None]);
        let found = scopes.find_map(|scope| self.by_name.get(&(scope, name.clone())));
        let mut candidates = found.into_iter().flatten().filter_map(|&it| self.fragments.get(it));
        let place = |it: &Fragment| {
            self.file_names.get(it.file).copied().flatten().unwrap_or("the operations")
        };
        let message = match (candidates.next(), candidates.next()) {
            (Some(only), None) => return only.flaw.clone().map_or(Ok(only), Err),
            (Some(one), Some(other)) if one.file == other.file => format!(
                "the fragment `{name}` has two different definitions in {}; rename one",
                place(one)
            ),
            (Some(one), Some(other)) => format!(
                "the fragment `{name}` is defined in one way in {} and in another in {}; \
                 rename one, or define it in this file",
                place(one),
                place(other)
            ),
            (None, _) => format!("no file defines the fragment `{name}`; add the one that does"),
        };
        Err(Flaw::new(name.location(), message))
    }
}

/// The first syntax error of each definition, and the first that is outside all of them.
fn assign(
    definitions: &[Definition],
    flaws: Vec<Flaw>,
    files: &Files<'_>,
) -> (Vec<Option<Flaw>>, Option<Flaw>) {
    let mut own = vec![None; definitions.len()];
    let mut stray = None;
    for flaw in flaws {
        let starts_before =
            |it: &Definition| it.location().is_none_or(|at| at.offset() < flaw.offset());
        let owner = definitions.partition_point(starts_before).checked_sub(1).filter(|&index| {
            let span = definitions.get(index).and_then(Definition::location);
            // A brace left over, or missing, means that the definition did not end as intended.
            span.is_some_and(|span| flaw.offset() < span.end_offset())
                || !files.text(span).is_some_and(|text| text.trim_end().ends_with('}'))
                || matches!(files.text(flaw.span), Some("}" | ""))
        });
        owner.and_then(|index| own.get_mut(index)).unwrap_or(&mut stray).get_or_insert(flaw);
    }
    (own, stray)
}
