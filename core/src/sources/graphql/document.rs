//! One operation with the fragments that it needs: measured, validated and printed.

use apollo_compiler::ast::{self, Definition, Selection};
use apollo_compiler::executable::{self, ExecutableDocument};
use apollo_compiler::{Name, Node};
use foldhash::{HashMap, HashSet};

use super::client::is_local;
use super::library::{Fragment, Library, Operation};
use super::schema::Types;
use super::source::Flaw;
use crate::diagnostic::Limits;

/// The validator looks through all variables at each use of one.
const MAX_VARIABLES: usize = 1000;

/// A valid operation.
pub(super) struct Document {
    pub(super) operation: Node<executable::Operation>,
    pub(super) executable: ExecutableDocument,
    /// The text to send. Servers that predate descriptions in operations would refuse them.
    pub(super) query: String,
}

/// `operation`, called `name`, and then the fragments that it needs.
pub(super) fn assemble(
    operation: &Operation,
    name: &Name,
    library: &Library<'_>,
    limits: &Limits,
) -> Result<ast::Document, Flaw> {
    let mut definition = operation.definition.clone();
    if let Some(extra) = definition.variables.get(MAX_VARIABLES) {
        let message = format!("more than {MAX_VARIABLES} variables; group them in input objects");
        return Err(Flaw::new(extra.location(), message));
    }
    let mut walk = Walk {
        library,
        limits,
        home: operation.file,
        used: Vec::new(),
        extents: HashMap::default(),
    };
    walk.measure(&definition.selection_set, operation.file, 1)?;

    let plain = definition.make_mut();
    plain.name = Some(name.clone());
    let renamed = walk.renamed();
    walk.respell(&mut plain.selection_set, operation.file, &renamed);
    let mut document = ast::Document::new();
    document.definitions.push(definition.into());
    for fragment in &walk.used {
        let mut definition = fragment.definition.clone();
        if !renamed.is_empty() {
            let copy = definition.make_mut();
            copy.name = renamed.get(&fragment.identity).unwrap_or(&copy.name).clone();
            walk.respell(&mut copy.selection_set, fragment.file, &renamed);
        }
        document.definitions.push(Definition::from(definition));
    }
    Ok(document)
}

/// Checks what [`assemble`] gave against the schema.
pub(super) fn validate(document: &ast::Document, types: &Types) -> Result<Document, Flaw> {
    let (executable, flaw) = match document.to_executable_validate(&types.schema) {
        Ok(valid) => (valid.into_inner(), None),
        Err(failure) => {
            let mut flaws = Flaw::all(&failure.errors);
            let (mut flaw, more) = (flaws.next(), flaws.count());
            if let Some(flaw) = flaw.as_mut().filter(|_| more > 0) {
                flaw.message += &format!(" (and {more} more)");
            }
            (failure.partial, flaw)
        }
    };
    let operation = executable.operations.iter().next().cloned();
    if let Some(operation) = &operation {
        // A fault of the schema comes first, since it may be the cause of the operation's.
        check_reached(operation, &executable, types)?;
    }
    match (operation, flaw) {
        (Some(operation), None) => {
            let query = document.serialize().no_indent().to_string();
            Ok(Document { operation, executable, query })
        }
        (_, flaw) => Err(flaw.unwrap_or_else(|| Flaw::new(None, "the operation is invalid"))),
    }
}

fn check_reached(
    operation: &executable::Operation,
    executable: &ExecutableDocument,
    types: &Types,
) -> Result<(), Flaw> {
    let fragments = executable.fragments.values().map(|fragment| &fragment.selection_set);
    let mut pending: Vec<_> = fragments.chain([&operation.selection_set]).collect();
    while let Some(set) = pending.pop() {
        types.check_unique(&set.ty, None)?;
        for selection in &set.selections {
            pending.extend(selection.as_inline_fragment().map(|inline| &inline.selection_set));
            let Some(field) = selection.as_field() else { continue };
            types.check_unique(&set.ty, Some(&field.name))?;
            types.output(field.ty())?;
            for argument in &field.arguments {
                let declared = field.definition.argument_by_name(&argument.name);
                declared.map(|declared| types.input(&declared.ty)).transpose()?;
            }
            pending.push(&field.selection_set);
        }
    }
    Ok(())
}

/// The size of a selection set once its fragments are written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    selections: usize,
    depth: usize,
}

/// Visits each fragment once, however often it is spread.
struct Walk<'a> {
    library: &'a Library<'a>,
    limits: &'a Limits,
    /// The operation's file.
    home: usize,
    used: Vec<&'a Fragment>,
    /// By a fragment's identity. `None` while the walk is inside it.
    extents: HashMap<usize, Option<Extent>>,
}

impl Walk<'_> {
    fn measure(&mut self, set: &[Selection], file: usize, level: usize) -> Result<Extent, Flaw> {
        let Limits { depth, schema_nodes, .. } = *self.limits;
        let too_deep = |at: &Selection| {
            let cause = format!("with its fragments this nests more than {depth} levels deep");
            Flaw::over_limit(at.location(), cause, "depth")
        };
        let mut total = Extent::default();
        for selection in set.iter().filter(|it| !is_local(it)) {
            let inner = match selection {
                _ if level > depth => return Err(too_deep(selection)),
                Selection::Field(field) => self.measure(&field.selection_set, file, level + 1),
                Selection::InlineFragment(inline) => {
                    self.measure(&inline.selection_set, file, level + 1)
                }
                Selection::FragmentSpread(spread) => {
                    self.enter(&spread.fragment_name, file, level + 1)
                }
            }?;
            total.selections = total.selections.saturating_add(inner.selections).saturating_add(1);
            total.depth = total.depth.max(inner.depth + 1);
            if level + inner.depth > depth {
                return Err(too_deep(selection));
            }
            if total.selections > schema_nodes {
                let cause =
                    format!("with its fragments this has more than {schema_nodes} selections");
                return Err(Flaw::over_limit(selection.location(), cause, "schemaNodes"));
            }
        }
        Ok(total)
    }

    fn enter(&mut self, name: &Name, file: usize, level: usize) -> Result<Extent, Flaw> {
        let fragment = self.library.resolve(name, [file, self.home])?;
        if let Some(extent) = self.extents.get(&fragment.identity) {
            let cycle = || format!("the fragment `{name}` spreads itself; break the cycle");
            return extent.ok_or_else(|| Flaw::new(name.location(), cycle()));
        }
        self.used.push(fragment);
        self.extents.insert(fragment.identity, None);
        let extent = self.measure(&fragment.definition.selection_set, fragment.file, level)?;
        self.extents.insert(fragment.identity, Some(extent));
        Ok(extent)
    }

    /// New names, by identity, where two files each brought in their own fragment of one name.
    fn renamed(&self) -> HashMap<usize, Name> {
        let taken: HashSet<&str> = self.used.iter().map(|it| it.definition.name.as_str()).collect();
        let mut seen = HashSet::default();
        let mut numbers = 2_usize..;
        let repeats = self.used.iter().filter(|it| !seen.insert(&it.definition.name));
        repeats
            .filter_map(|fragment| {
                let mut names =
                    numbers.by_ref().map(|it| format!("{}_{it}", fragment.definition.name));
                let free = names.find(|name| !taken.contains(name.as_str()))?;
                Some((fragment.identity, Name::new(&free).ok()?))
            })
            .collect()
    }

    fn respell(&self, set: &mut [Selection], file: usize, renamed: &HashMap<usize, Name>) {
        if renamed.is_empty() {
            return;
        }
        for selection in set {
            match selection {
                Selection::Field(field) => {
                    self.respell(&mut field.make_mut().selection_set, file, renamed);
                }
                Selection::InlineFragment(inline) => {
                    self.respell(&mut inline.make_mut().selection_set, file, renamed);
                }
                Selection::FragmentSpread(spread) => {
                    let meant = self.library.resolve(&spread.fragment_name, [file, self.home]);
                    if let Some(name) = meant.ok().and_then(|it| renamed.get(&it.identity)) {
                        spread.make_mut().fragment_name = name.clone();
                    }
                }
            }
        }
    }
}
