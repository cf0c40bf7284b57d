//! Tells the branches of an advertised union apart, by a look at their first few levels.
//!
//! [`matches`] is what restoring goes by, so [`Overlap`] may rely on nothing that it does not check.

use super::{CodecId, Plan, Spend};
use crate::fit::rewrite::Rewrite;
use crate::json::{Json, Map};
use crate::schema::{Id, Keyword, Node, Tree, Types};

const LEVELS: usize = 3;

/// What counts against a branch, by how surely it means that another was meant.
const SLIP: usize = 1;
const UNDECLARED_KEY: usize = 10;
const OTHER_TAG: usize = 1000;

/// An object that declares properties and is silent on others counts as closed.
pub(crate) fn is_closed(tree: &Tree, node: &Node) -> bool {
    match node.one(Keyword::AdditionalProperties) {
        Some(rest) => tree[rest].types == Types::NONE,
        None => node.properties().next().is_some(),
    }
}

fn takes_null(tree: &Tree, id: Id) -> bool {
    let node = &tree[id];
    let inner = node.one(Keyword::Ref).into_iter().chain(node.branches().iter().copied());
    let is_leaf = !node.has(Keyword::Ref) && node.branches().is_empty();
    node.nullable
        || (is_leaf && node.types.meets(Types::NULL))
        || inner.into_iter().any(|inner| takes_null(tree, inner))
}

pub(crate) fn matches(tree: &Tree, wire: Id, value: &Json) -> bool {
    misfit(tree, wire, value, &|_| true) == Some(0)
}

/// How far a value is from what a branch takes: 0 for a match, and `None` for another type. It
/// means nothing once there is no more to `spend`.
pub(crate) fn misfit(tree: &Tree, wire: Id, value: &Json, spend: Spend<'_>) -> Option<usize> {
    misfit_to(tree, wire, value, LEVELS, spend)
}

fn misfit_to(tree: &Tree, id: Id, value: &Json, levels: usize, spend: Spend<'_>) -> Option<usize> {
    let node = tree.resolved(id);
    let parts = value.as_object().map(Map::len).or(value.as_array().map(<[_]>::len));
    let required = node.data(Keyword::Required).and_then(Json::as_array).map_or(0, <[_]>::len);
    spend(1 + node.branches().len() + required + parts.unwrap_or(0)).then_some(())?;
    if value.is_null() {
        return takes_null(tree, id).then_some(0);
    }
    if let branches @ [_, ..] = node.branches() {
        return branches
            .iter()
            .filter_map(|&branch| misfit_to(tree, branch, value, levels, spend))
            .min();
    }
    let inner = |id: Id, value: &Json| match levels {
        0 => 0,
        _ => misfit_to(tree, id, value, levels - 1, spend).unwrap_or(SLIP),
    };
    node.types.meets(Types::of(value)).then(|| match (value, node.choices()) {
        (Json::Object(members), _) => {
            let undeclared = if is_closed(tree, node) { UNDECLARED_KEY } else { 0 };
            let given = members.iter().map(|(name, member)| {
                node.property(name).map_or(undeclared, |id| inner(id, member))
            });
            let missing = node.required().filter(|name| !members.contains_key(name)).map(|_| SLIP);
            given.chain(missing).fold(0, usize::saturating_add)
        }
        (Json::Array(items), _) => {
            let schema = node.one(Keyword::Items).filter(|_| !node.has(Keyword::PrefixItems));
            let each = items.iter().filter_map(|item| Some(inner(schema?, item)));
            each.fold(0, usize::saturating_add)
        }
        (_, None) => 0,
        (_, Some(_)) if tree.lists(tree.resolve(id), value) => 0,
        (Json::String(word), Some([Json::String(tag)])) if !word.eq_ignore_ascii_case(tag) => {
            OTHER_TAG
        }
        _ => SLIP,
    })
}

/// An advertised node and how its values are restored.
pub(crate) type Side = (Id, Option<CodecId>);

pub(crate) struct Overlap<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) plan: &'a Plan,
}

impl Overlap<'_> {
    /// Whether some value may match both sides and be restored differently by them.
    pub(crate) fn is_confusable(&self, left: Side, right: Side) -> bool {
        self.confusable(left, right, LEVELS)
    }

    /// Whether no value other than null matches both.
    pub(crate) fn is_disjoint(&self, left: Id, right: Id) -> bool {
        self.disjoint(left, right, LEVELS)
    }

    fn disjoint(&self, left: Id, right: Id, levels: usize) -> bool {
        let (a, b) = (self.tree.resolved(left), self.tree.resolved(right));
        match (a.branches(), b.branches(), a.choices().zip(b.choices())) {
            (branches @ [_, ..], _, _) => {
                branches.iter().all(|&branch| self.disjoint(branch, right, levels))
            }
            (_, branches @ [_, ..], _) => {
                branches.iter().all(|&branch| self.disjoint(left, branch, levels))
            }
            (_, _, Some((ours, _))) => {
                !ours.iter().any(|value| self.tree.lists(self.tree.resolve(right), value))
            }
            _ => match (a.types & b.types) - Types::NULL {
                Types::NONE => true,
                Types::OBJECT => self.rules_out(a, b, levels) || self.rules_out(b, a, levels),
                _ => false,
            },
        }
    }

    /// Whether `node` requires a property that `other` cannot have, or not with such a value.
    fn rules_out(&self, node: &Node, other: &Node, levels: usize) -> bool {
        node.required().any(|name| match (node.property(name), other.property(name)) {
            (_, None) => is_closed(self.tree, other),
            (Some(ours), Some(theirs)) => {
                levels > 0
                    && !(takes_null(self.tree, ours) && takes_null(self.tree, theirs))
                    && self.disjoint(ours, theirs, levels - 1)
            }
            (None, Some(_)) => false,
        })
    }

    fn confusable(&self, left: Side, right: Side, levels: usize) -> bool {
        let (ours, theirs) = (self.plan.effective_id(left.1), self.plan.effective_id(right.1));
        if ours == theirs || self.disjoint(left.0, right.0, levels) {
            return false;
        }
        let codec = |id: Option<CodecId>| id.and_then(|id| self.plan.get(id));
        let (node, other) = (self.tree.resolved(left.0), self.tree.resolved(right.0));
        let (branches, other_branches) = (self.branches(left), self.branches(right));
        if !branches.is_empty() && (ours.is_some() || other_branches.is_empty() || theirs.is_none())
        {
            return branches.into_iter().any(|branch| self.confusable(branch, right, levels));
        }
        match codec(ours) {
            Some(ours) if other_branches.is_empty() => ours.is_confusable(&Comparison {
                overlap: self,
                node,
                other,
                other_codec: codec(theirs),
                levels,
            }),
            _ => self.confusable(right, left, levels),
        }
    }

    /// Its alternatives, if it is a union.
    fn branches(&self, (id, codec): Side) -> Vec<Side> {
        match self.plan.effective(codec) {
            Some(codec) => codec.branches().iter().map(|it| (it.wire, it.codec)).collect(),
            None => self.tree.resolved(id).branches().iter().map(|&it| (it, None)).collect(),
        }
    }
}

/// Two advertised nodes that a value may both match. The codec of `node` is asked about them.
pub(crate) struct Comparison<'a> {
    pub(crate) overlap: &'a Overlap<'a>,
    pub(crate) node: &'a Node,
    pub(crate) other: &'a Node,
    pub(crate) other_codec: Option<&'a (dyn Rewrite + 'static)>,
    levels: usize,
}

impl Comparison<'_> {
    /// Whether a part of the one is confusable with that part of the other.
    pub(crate) fn are_confusable(&self, ours: Side, theirs: Side) -> bool {
        match self.levels {
            0 => self.overlap.plan.effective_id(ours.1) != self.overlap.plan.effective_id(theirs.1),
            levels => self.overlap.confusable(ours, theirs, levels - 1),
        }
    }
}
