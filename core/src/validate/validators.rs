//! The validators of one tool, each compiled when it is first needed.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::{Compiler, Spellings, Validator};
use crate::json::{Json, Map, Set, Text, text};
use crate::schema::{Id, Keyword, Node, Operand, Style, Tree};

/// How many subschemas the validator may be inside at once. It recurses for each of them, on a
/// stack that has 512 KiB in some WebAssembly hosts.
const NESTED_SUBSCHEMAS: usize = 1024;

#[derive(Default)]
pub(crate) struct Validators {
    /// Subschemas that fitting made, and that a call may ask about besides the source's.
    added: Vec<Id>,
    whole: OnceLock<Result<Validator, String>>,
    /// These two are boxed because few tools need them.
    subschemas: OnceLock<Option<Box<Validator>>>,
    constraints: OnceLock<Option<Box<Validator>>>,
    safe_depth: OnceLock<usize>,
    spellings: OnceLock<Spellings>,
}

impl Validators {
    pub(crate) fn new(added: impl IntoIterator<Item = Id>) -> Self {
        Self { added: Vec::from_iter(added), ..Self::default() }
    }

    /// For a call's arguments. It is the only one that a valid call needs.
    #[inline]
    pub(super) fn whole(&self, tree: &Tree, compiler: &Compiler) -> Result<&Validator, &String> {
        let style = Style { for_validator: true, ..Style::default() };
        self.whole.get_or_init(|| compiler.compile_text(&tree.write(Id::ROOT, style))).as_ref()
    }

    /// For an object that holds a value under the number of any subschema.
    pub(super) fn subschemas(&self, tree: &Tree, compiler: &Compiler) -> Option<&Validator> {
        let compile = || compiler.compile_text(&tree.write_dispatcher(self.roots()));
        self.subschemas.get_or_init(|| compile().ok().map(Box::new)).as_deref()
    }

    /// For an object that holds a value under the [`constraint_key`] of any of the [`constraints`].
    pub(super) fn constraints(&self, tree: &Tree, compiler: &Compiler) -> Option<&Validator> {
        let compile = || {
            let mut properties = Map::default();
            for id in self.reachable(tree) {
                for (keyword, operand) in constraints(&tree[id]) {
                    let schema = Json::object([(keyword.text(), operand.clone())]);
                    properties.insert(constraint_key(id, keyword), schema);
                }
            }
            let schema = Json::object([(text!("properties"), properties.into())]);
            compiler.compile_text(&schema.to_string())
        };
        self.constraints.get_or_init(|| compile().ok().map(Box::new)).as_deref()
    }

    /// How deeply a value may nest before validating it could overflow the stack.
    #[inline]
    pub(super) fn safe_depth(&self, tree: &Tree) -> usize {
        // Without references, the validator goes no deeper than the schema is written.
        if !tree.has_references() {
            return usize::MAX;
        }
        *self.safe_depth.get_or_init(|| {
            let mut known = HashMap::default();
            let chains = self.reachable(tree).into_iter().map(|id| chain(tree, id, &mut known));
            NESTED_SUBSCHEMAS / chains.max().unwrap_or(1)
        })
    }

    /// Of every property that the source declares or requires.
    #[inline]
    pub(super) fn spellings(&self, tree: &Tree) -> &Spellings {
        self.spellings.get_or_init(|| {
            let nodes = tree.reachable([Id::ROOT], |_| true).into_iter().map(|id| &tree[id]);
            Spellings::new(
                nodes.flat_map(|it| it.properties().map(|(name, _)| name).chain(it.required())),
            )
        })
    }

    fn roots(&self) -> impl Iterator<Item = Id> {
        std::iter::once(Id::ROOT).chain(self.added.iter().copied())
    }

    fn reachable(&self, tree: &Tree) -> Set<Id> {
        tree.reachable(self.roots(), |_| true)
    }
}

/// The keywords of a node that need no subschema, other than `type` and those that require properties.
pub(super) fn constraints(node: &Node) -> impl Iterator<Item = (Keyword, &Json)> {
    use Keyword as K;
    node.assertions().filter_map(|entry| match entry {
        (K::Type | K::Required | K::DependentRequired, _) => None,
        (K::MinContains | K::MaxContains | K::ContentEncoding | K::ContentMediaType, _) => None,
        (keyword, Operand::Data(value)) => Some((*keyword, value)),
        _ => None,
    })
}

pub(super) fn constraint_key(id: Id, keyword: Keyword) -> Text {
    format!("{} {}", id.to_text(), keyword.name()).into()
}

/// The longest chain of subschemas from `id` that all apply to one value.
fn chain(tree: &Tree, id: Id, known: &mut HashMap<Id, usize>) -> usize {
    if let Some(&length) = known.get(&id) {
        return length;
    }
    let mut longest = 0;
    for (keyword, operand) in tree[id].entries.iter().filter(|(keyword, _)| keyword.is_in_place()) {
        operand.each_child(|next| {
            let next = if *keyword == Keyword::Ref { tree.aliased(next) } else { next };
            longest = longest.max(chain(tree, next, known));
        });
    }
    known.insert(id, longest + 1);
    longest + 1
}

impl Tree {
    /// `roots`, and all subschemas that they lead to through keywords that are `followed`.
    pub(crate) fn reachable(
        &self,
        roots: impl IntoIterator<Item = Id>,
        followed: impl Fn(Keyword) -> bool,
    ) -> Set<Id> {
        let (mut found, mut visited) = (Set::from_iter(roots), 0);
        while let Some(&id) = found.get_index(visited) {
            for (_, operand) in self[id].entries.iter().filter(|(keyword, _)| followed(*keyword)) {
                operand.each_child(|child| found.extend([child]));
            }
            visited += 1;
        }
        found
    }
}
