//! One recursive pass over a source schema, which gives each subschema its advertised form.
//!
//! It does all that leaves values as they are. What is `pub(crate)` here is what a rewrite may use.

mod allowance;
mod annotation;
mod constraint;
mod copy;
pub(super) mod glossary;
mod hint;
mod members;
mod merge;
mod object_keywords;
mod redundant;
mod reference;
mod repeated;
mod root;
mod shape;
pub(super) mod trim;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub(super) use allowance::Allowance;
use hint::Description;
pub(super) use hint::Hint;
pub(super) use members::{Members, Rest};
pub(crate) use redundant::drop_repeats_of_tool;
pub(super) use reference::References;
pub(super) use repeated::write_sharing;
pub(crate) use root::ROOT_COMPLETED;
pub(super) use shape::TYPES_SPELLED_OUT;
use trim::Trim;

use super::plan::{CodecId, Plan};
use super::rewrite::{Registered, Rewrite};
use super::rules::Allowed;
use crate::diagnostic::Limits;
use crate::json::Text;
use crate::schema::{Findings, Id, Measure, Named, Node, Nullable, Tree, Types};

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
    pub(super) fn reshapes(&self) -> bool {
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
    /// By advertised node, the definitions that its description only names.
    pub(super) mentions: HashMap<Id, Named>,
    /// The budget for references ran out.
    pub(super) overran: bool,
    /// Roughly the bytes that definitions added.
    pub(super) spent: usize,
    /// A constraint was left out.
    pub(super) loosened: bool,
}

pub(crate) struct Pass<'a> {
    pub(crate) tree: &'a mut Tree,
    pub(crate) findings: &'a mut Findings,
    pub(crate) allowed: &'a Allowed,
    pub(crate) plan: Plan,
    /// The advertised `false`. Nodes from here on were made by this pass.
    pub(crate) nothing: Id,
    goal: Goal<'a>,
    allowance: Allowance,
    rewrites: &'static [Registered],
    refs: References<'a>,
    /// By advertised node, the descriptions to write again when the plan is complete.
    provisional: BTreeMap<Id, Description>,
    mentions: HashMap<Id, Named>,
    /// The enum members spelled out so far.
    enum_values: usize,
    /// How many constraints were left out.
    loosened: usize,
    /// Whether a needless constraint can be left out, once that has been asked.
    may_widen: Option<bool>,
}

/// Where in the advertised schema a node will stand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    /// The objects and arrays around it.
    pub(crate) level: usize,
    /// The references followed to get here.
    references: usize,
    /// It should keep its own type: it is mirrored into a header, or stands beside a string.
    pub(crate) is_plain: bool,
    /// It is in a definition, where `level` counts afresh.
    is_in_definition: bool,
    /// It recurs or exceeds a budget, so it can only be described.
    pub(crate) is_cut: bool,
}

impl Position {
    pub(crate) fn inside(self) -> Self {
        Self { level: self.level + 1, is_plain: false, ..self }
    }

    pub(crate) fn plain(self, is_plain: bool) -> Self {
        Self { is_plain, ..self }
    }
}

/// An advertised node that its parent may still adjust.
pub(crate) struct Draft {
    pub(crate) node: Node,
    /// `None` where the model writes values as the source does.
    pub(crate) codec: Option<CodecId>,
    /// Words to add to its description.
    pub(crate) hints: Vec<Hint>,
    /// Its codec turns null into something else.
    pub(crate) encodes_null: bool,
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

impl<'a> Pass<'a> {
    pub(super) fn new(
        tree: &'a mut Tree,
        findings: &'a mut Findings,
        goal: Goal<'a>,
        allowance: Allowance,
        rewrites: &'static [Registered],
        refs: References<'a>,
    ) -> Self {
        let place = tree[Id::ROOT].place;
        Self {
            nothing: tree.add(Node { was_boolean: true, ..Node::typed(place, Types::NONE) }),
            tree,
            findings,
            allowed: goal.allowed,
            plan: Plan::default(),
            goal,
            allowance,
            rewrites,
            refs,
            provisional: BTreeMap::new(),
            mentions: HashMap::default(),
            enum_values: 0,
            loosened: 0,
            may_widen: None,
        }
    }

    /// Whether the advertised schema has no way to say null.
    pub(crate) fn omits_null(&self) -> bool {
        self.goal.nullable == Nullable::Omit
    }

    /// Whether this many more `levels` of objects and arrays may nest here.
    pub(crate) fn has_room(&self, at: Position, levels: usize) -> bool {
        at.level + levels <= self.allowance.levels
    }

    /// Claims room for an enum of this many `members`, if there is any.
    pub(crate) fn claim_enum(&mut self, members: usize) -> bool {
        let Allowance { enum_size, enum_values, .. } = self.allowance;
        let fits = members <= enum_size && self.enum_values + members <= enum_values;
        self.enum_values += if fits { members } else { 0 };
        fits
    }

    /// An advertised node whose values go through `codec`.
    pub(crate) fn encoded(&mut self, node: Node, codec: impl Rewrite) -> Draft {
        Draft { codec: Some(self.plan.add(codec)), ..node.into() }
    }

    /// Makes an advertised node the one property of an object, which takes its place.
    pub(crate) fn nest(&mut self, id: Id, name: Text) {
        let inner = self.tree.add(self.tree[id].clone());
        if let Some(description) = self.provisional.remove(&id) {
            self.provisional.insert(inner, description);
        }
        self.tree.replace(id, self.closed_object(self.tree[id].place, [(name, inner)]));
    }

    /// The advertised form of a source node.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn lower(&mut self, id: Id, at: Position) -> Draft {
        let opened = self.refs.open.len();
        let draft = if self.goal.reshapes() { self.reshape(id, at) } else { self.copy(id, at) };
        self.refs.open.truncate(opened);
        draft
    }

    /// Lowers a node that its parent takes as it comes.
    pub(crate) fn child(&mut self, id: Id, at: Position) -> (Id, Option<CodecId>) {
        let draft = self.lower(id, at);
        self.commit(draft, at)
    }

    /// Adds a draft to the tree, which its parent has done with.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn commit(&mut self, draft: Draft, at: Position) -> (Id, Option<CodecId>) {
        let Finished { node, codec, provisional } = self.finish(draft, at);
        let id = self.tree.add(node);
        self.provisional.extend(provisional.map(|description| (id, description)));
        (id, codec)
    }

    /// Fills in the node and the codec that were reserved for a definition.
    fn define(&mut self, (id, slot): (Id, CodecId), mut finished: Finished) {
        let name = self.tree.last_token(self.tree[id].place);
        self.drop_repeated_title(&mut finished.node, &name);
        self.tree.replace(id, finished.node);
        self.plan.define(slot, finished.codec);
        self.provisional.extend(finished.provisional.map(|description| (id, description)));
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn finish(&mut self, mut draft: Draft, at: Position) -> Finished {
        if draft.node.nullable && self.omits_null() {
            draft =
                self.rewrites.iter().fold(draft, |draft, it| (it.without_null)(self, draft, at));
        }
        self.drop_needless_constraints(&mut draft.node);
        let provisional = self.annotate(&mut draft, at);
        self.report_moved_annotations(&draft.node);
        self.describe_if_empty(&mut draft.node);
        if at.references > 0 {
            self.refs.spent += reference::weight(&draft.node);
        }
        Finished { node: draft.node, codec: draft.codec, provisional }
    }

    pub(super) fn run(mut self) -> Fitted {
        let source = &self.tree[Id::ROOT];
        let is_copied = !self.goal.reshapes() && self.takes_root_as_it_is();
        let means_the_same_nested = source.types == Types::OBJECT
            && !source.nullable
            && (is_copied || (self.goal.reshapes() && source.properties().next().is_some()));
        let (root, slot) = self.reserve_definition(Id::ROOT);
        if !means_the_same_nested || self.allowed.no_root_references {
            self.refs.definitions.clear();
        }
        let draft =
            if is_copied { self.copy(Id::ROOT, Position::default()) } else { self.reshape_root() };
        let mut finished = self.finish(draft, Position::default());
        let (codec, mut displaced) = (finished.codec, self.conform_root(&mut finished.node));
        self.define((root, slot), finished);
        self.lower_definitions();
        self.plan.all_required = self.allowed.all_required;
        self.plan.settle(codec);
        self.rewrites.iter().for_each(|rewrite| (rewrite.revise)(&mut self));
        let measure = self.tree.measure(root);
        self.reword(root, &measure, &mut displaced);
        Fitted {
            root,
            plan: self.plan,
            measure,
            displaced,
            mentions: self.mentions,
            overran: self.refs.overran || self.refs.spent > self.allowance.reference_bytes,
            spent: self.refs.spent,
            loosened: self.loosened > 0,
        }
    }
}
