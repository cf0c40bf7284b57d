//! Turns a source schema into one that a target takes, and says how each value travels.
//!
//! One recursive pass, [`Fitter::lower`], gives each subschema its advertised form and a
//! [`Codec`](codec::Codec). Each rewrite has a file that holds its findings, its change to the schema
//! and both directions of its codec. The pass is repeated with a smaller [`Allowance`] until the
//! result is within the target's limits.

mod allowance;
mod annotation;
pub(crate) mod check;
mod choices;
mod codec;
mod constraint;
mod faithful;
mod hint;
mod json_text;
mod layout;
mod list;
mod map;
mod members;
mod merge;
mod object;
mod optional;
pub(crate) mod options;
mod overlap;
pub(crate) mod profile;
mod record;
mod reference;
pub(crate) mod repair;
mod root;
mod shape;
mod shrink;
mod tag;
pub(crate) mod tool;
mod translate;
mod travel;
mod union;

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use allowance::Allowance;
pub(crate) use allowance::fit_schema;
use codec::CodecId;
pub(crate) use codec::Plan;
use hint::{Description, Hint};
pub(crate) use root::ROOT_COMPLETED;
pub(crate) use travel::Restored;

use crate::diagnostic::Limits;
use crate::fit::profile::Allowed;
use crate::json::Text;
use crate::schema::{Id, Measure, Node, Nullable, Tree, Types};

/// What one schema is fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    pub(crate) allowed: &'a Allowed,
    pub(crate) nullable: Nullable,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) limits: &'a Limits,
}

impl Goal<'_> {
    /// Whether the source's structure must be rebuilt, and not merely copied.
    fn reshapes(&self) -> bool {
        self.allowed.reshapes || self.nullable == Nullable::Omit
    }
}

/// An advertised schema. Its nodes are in the source's tree.
pub(crate) struct Fitted {
    pub(crate) root: Id,
    pub(crate) plan: Plan,
    pub(crate) measure: Measure,
    /// What the root would say of itself, where the target allows it no description.
    pub(crate) displaced: Option<Text>,
    /// The budget for references ran out.
    overran: bool,
    /// Roughly the bytes that definitions added.
    spent: usize,
    /// A constraint was left out.
    loosened: bool,
}

/// One pass over a source schema.
struct Fitter<'a> {
    tree: &'a mut Tree,
    allowed: &'a Allowed,
    nullable: Nullable,
    /// See [`Goal::reshapes`].
    reshapes: bool,
    allowance: Allowance,
    plan: Plan,
    /// Nodes from here on were made by fitting.
    source_end: Id,
    /// The advertised `false`.
    nothing: Id,
    /// The source definitions from which a cycle can be reached.
    recursive: &'a HashSet<Id>,
    /// The levels of each source definition. Empty unless the allowance limits their `reach`.
    heights: &'a HashMap<Id, usize>,
    /// The advertised definition, and its codec, for each source definition that stays one.
    definitions: HashMap<Id, (Id, CodecId)>,
    unlowered: VecDeque<(Id, Spot)>,
    /// By advertised node, the descriptions to write again when the plan is complete.
    provisional: BTreeMap<Id, Description>,
    /// The source nodes being lowered, and the definitions being inlined into them.
    open: Vec<Id>,
    /// Roughly the bytes that definitions have added.
    spent: usize,
    /// A reference was cut for want of bytes.
    overran: bool,
    /// The enum members spelled out so far.
    enum_values: usize,
    /// How many constraints were left out.
    loosened: usize,
}

/// Where in the advertised schema a node will stand.
#[derive(Clone, Copy, Default)]
struct Spot {
    /// The objects and arrays around it.
    level: usize,
    /// The references followed to get here.
    references: usize,
    /// It should keep its own type: it is mirrored into a header, or stands beside a string.
    is_plain: bool,
    /// It is in a definition, where `level` counts afresh.
    is_in_definition: bool,
}

impl Spot {
    fn inside(self) -> Self {
        Self { level: self.level + 1, is_plain: false, ..self }
    }
}

/// An advertised node that its parent may still adjust.
struct Draft {
    node: Node,
    /// `None` where values travel as they are.
    codec: Option<CodecId>,
    /// Words to add to its description.
    hints: Vec<Hint>,
    /// Its codec turns null into something else.
    encodes_null: bool,
}

/// An advertised node that has yet to be given its place in the tree.
struct Finished {
    node: Node,
    codec: Option<CodecId>,
    provisional: Option<Description>,
}

impl From<Node> for Draft {
    fn from(node: Node) -> Self {
        Self { node, codec: None, hints: Vec::new(), encodes_null: false }
    }
}

impl Fitter<'_> {
    /// The advertised form of a source node.
    fn lower(&mut self, id: Id, spot: Spot) -> Draft {
        let opened = self.open.len();
        let draft = if self.reshapes { self.reshape(id, spot) } else { self.copy(id, spot) };
        self.open.truncate(opened);
        draft
    }

    /// Lowers a node that its parent takes as it comes.
    fn child(&mut self, id: Id, spot: Spot) -> (Id, Option<CodecId>) {
        let draft = self.lower(id, spot);
        self.commit(draft, spot)
    }

    /// Adds a draft to the tree, which its parent has done with.
    fn commit(&mut self, draft: Draft, spot: Spot) -> (Id, Option<CodecId>) {
        let Finished { node, codec, provisional } = self.finish(draft, spot);
        let id = self.tree.add(node);
        self.provisional.extend(provisional.map(|description| (id, description)));
        (id, codec)
    }

    /// Fills in the node and the codec that were reserved for a definition.
    fn define(&mut self, (id, slot): (Id, CodecId), finished: Finished) {
        self.tree.replace(id, finished.node);
        self.plan.define(slot, finished.codec);
        self.provisional.extend(finished.provisional.map(|description| (id, description)));
    }

    fn finish(&mut self, mut draft: Draft, spot: Spot) -> Finished {
        if draft.node.nullable && self.nullable == Nullable::Omit {
            draft = self.with_null_as_word(draft, spot);
        }
        let provisional = self.annotate(&mut draft, spot);
        self.note_moved_annotations(&draft.node);
        if spot.references > 0 {
            self.spent += reference::weight(&draft.node);
        }
        Finished { node: draft.node, codec: draft.codec, provisional }
    }

    fn run(mut self) -> Fitted {
        let source = &self.tree[Id::ROOT];
        let is_copied = !self.reshapes && self.takes_root_as_it_is();
        let means_the_same_nested = source.types == Types::OBJECT
            && !source.nullable
            && (is_copied || (self.reshapes && source.properties().next().is_some()));
        let (root, slot) = self.reserve_definition(Id::ROOT);
        if !means_the_same_nested || self.allowed.no_root_references {
            self.definitions.clear();
        }
        let draft =
            if is_copied { self.copy(Id::ROOT, Spot::default()) } else { self.reshape_root() };
        let mut finished = self.finish(draft, Spot::default());
        let (codec, mut displaced) = (finished.codec, self.conform_root(&mut finished.node));
        self.define((root, slot), finished);
        self.lower_definitions();
        self.plan.all_required = self.allowed.all_required;
        self.plan.settle(codec);
        self.tag_confusable_branches();
        let measure = self.tree.measure(root);
        self.reword(root, &measure, &mut displaced);
        Fitted {
            root,
            plan: self.plan,
            measure,
            displaced,
            overran: self.overran || self.spent > self.allowance.reference_bytes,
            spent: self.spent,
            loosened: self.loosened > 0,
        }
    }
}
