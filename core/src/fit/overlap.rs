//! Tells the branches of an advertised union apart, by a look at their first few levels.
//!
//! [`matches`] is what restoring goes by, so [`Overlap`] may rely on nothing that it does not check.

use super::codec::{Codec, CodecId, Plan};
use super::record::{Member, Null, Record, Role};
use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Node, Tree, Types};

const LEVELS: usize = 3;

/// What counts against a branch, by how surely it means that another was meant.
const SLIP: usize = 1;
const UNDECLARED_KEY: usize = 10;
const OTHER_TAG: usize = 1000;

/// An object that declares properties and is silent on others counts as closed.
fn is_closed(tree: &Tree, node: &Node) -> bool {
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

pub(super) fn matches(tree: &Tree, wire: Id, value: &Json) -> bool {
    misfit(tree, wire, value) == Some(0)
}

/// How far a value is from what a branch takes: 0 for a match, and `None` for another type.
pub(super) fn misfit(tree: &Tree, wire: Id, value: &Json) -> Option<usize> {
    misfit_to(tree, wire, value, LEVELS)
}

fn misfit_to(tree: &Tree, id: Id, value: &Json, levels: usize) -> Option<usize> {
    let node = tree.resolved(id);
    if value.is_null() {
        return takes_null(tree, id).then_some(0);
    }
    if let branches @ [_, ..] = node.branches() {
        return branches.iter().filter_map(|&branch| misfit_to(tree, branch, value, levels)).min();
    }
    let inner = |id: Id, value: &Json| match levels {
        0 => 0,
        _ => misfit_to(tree, id, value, levels - 1).unwrap_or(SLIP),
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
pub(super) type Side = (Id, Option<CodecId>);

pub(super) struct Overlap<'a> {
    pub(super) tree: &'a Tree,
    pub(super) plan: &'a Plan,
}

impl Overlap<'_> {
    /// Whether some value may match both sides and be restored differently by them.
    pub(super) fn is_confusable(&self, left: Side, right: Side) -> bool {
        self.confusable(left, right, LEVELS)
    }

    /// Whether no value other than null matches both.
    pub(super) fn is_disjoint(&self, left: Id, right: Id) -> bool {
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
        let (ours, theirs) = (self.plan.active(left.1), self.plan.active(right.1));
        if ours == theirs || self.disjoint(left.0, right.0, levels) {
            return false;
        }
        let (a, b) = (self.tree.resolved(left.0), self.tree.resolved(right.0));
        let deeper = |left: Side, right: Side| match levels {
            0 => self.plan.active(left.1) != self.plan.active(right.1),
            _ => self.confusable(left, right, levels - 1),
        };
        let codec = |id: Option<CodecId>| id.and_then(|id| self.plan.get(id));
        let items = |node: &Node, rest: Option<CodecId>| {
            node.one(Keyword::Items)
                .filter(|_| !node.has(Keyword::PrefixItems))
                .map(|id| (id, rest))
        };
        let list = |node: &Node, codec: Option<&Codec>| match codec {
            Some(Codec::List(list)) => items(node, list.rest),
            _ => items(node, None).filter(|_| codec.is_none()),
        };
        match (codec(ours), codec(theirs)) {
            (Some(Codec::Union(union)), _) => {
                union.branches.iter().any(|it| self.confusable((it.wire, it.codec), right, levels))
            }
            (_, Some(Codec::Union(_))) => self.confusable(right, left, levels),
            (None, _) if !a.branches().is_empty() => {
                a.branches().iter().any(|&it| self.confusable((it, None), right, levels))
            }
            (_, None) if !b.branches().is_empty() => self.confusable(right, left, levels),
            (Some(Codec::JsonText(_)), Some(Codec::JsonText(_))) => false,
            (Some(Codec::Choices(ours)), Some(Codec::Choices(theirs))) => ours
                .0
                .iter()
                .any(|(label, value)| theirs.0.get(label).is_some_and(|other| other != value)),
            (ours @ (None | Some(Codec::Record(_))), theirs @ (None | Some(Codec::Record(_))))
                if a.types == Types::OBJECT && b.types == Types::OBJECT =>
            {
                self.misreads((a, ours), (b, theirs), deeper)
                    || self.misreads((b, theirs), (a, ours), |_, _| false)
            }
            (ours, theirs) => {
                list(a, ours).zip(list(b, theirs)).is_none_or(|(left, right)| deeper(left, right))
            }
        }
    }

    /// Whether a key that one object declares or lets through means something else to the other.
    fn misreads(
        &self,
        (node, codec): (&Node, Option<&Codec>),
        (other, other_codec): (&Node, Option<&Codec>),
        confusable: impl Fn(Side, Side) -> bool,
    ) -> bool {
        fn record(codec: Option<&Codec>) -> Option<&Record> {
            if let Codec::Record(record) = codec? { Some(record) } else { None }
        }
        let member = |codec, name: &Text| {
            record(codec)
                .and_then(|record| record.members.get(name))
                .cloned()
                .unwrap_or(Member { role: Role::plain(name), codec: None })
        };
        let is_open = !is_closed(self.tree, other);
        let misreads_rest = is_open
            && record(other_codec).is_some_and(|record| self.plan.active(record.rest).is_some());
        misreads_rest
            || node.properties().any(|(name, id)| {
                let (ours, theirs) = (member(codec, name), member(other_codec, name));
                match other.property(name) {
                    Some(other_id) => {
                        ours.role != theirs.role
                            || confusable((id, ours.codec), (other_id, theirs.codec))
                    }
                    None if is_open => {
                        ours.role != theirs.role || self.plan.active(ours.codec).is_some()
                    }
                    None => matches!(ours.role, Role::Property { null: Null::ByOmission, .. }),
                }
            })
    }
}
