//! Tells the branches of an advertised union apart, by a look at their first few levels.
//!
//! [`matches`] is what restoring goes by, so [`Overlap`] may rely on nothing that it does not check.

use super::codec::{Codec, CodecId, Plan};
use super::record::{Member, Null, Record, Role};
use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Node, Tree, Types};

const LEVELS: usize = 3;

/// How closely a value must fit a branch. All but the first serve to explain or repair a bad call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strictness {
    Exact,
    /// Required properties may be missing.
    Incomplete,
    /// Only its type and the enums among its properties count.
    Tagged,
    Type,
}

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

pub(super) fn matches(tree: &Tree, wire: Id, value: &Json, strictness: Strictness) -> bool {
    matches_to(tree, wire, value, strictness, LEVELS)
}

fn matches_to(tree: &Tree, id: Id, value: &Json, strictness: Strictness, levels: usize) -> bool {
    let node = tree.resolved(id);
    if value.is_null() {
        return takes_null(tree, id);
    }
    if let branches @ [_, ..] = node.branches() {
        return branches.iter().any(|&branch| matches_to(tree, branch, value, strictness, levels));
    }
    if !node.types.meets(Types::of(value)) || strictness == Strictness::Type {
        return node.types.meets(Types::of(value));
    }
    let inner =
        |id: Id, value: &Json| levels == 0 || matches_to(tree, id, value, strictness, levels - 1);
    match value {
        Json::Object(members) if strictness == Strictness::Tagged => {
            let is_tag = |(_, id): &(&Text, Id)| {
                tree.resolved(*id).choices().is_some_and(|values| values.len() == 1)
            };
            let mut tags = node.properties().filter(is_tag).peekable();
            tags.peek().is_some()
                && tags.all(|(name, id)| members.get(name).is_some_and(|member| inner(id, member)))
        }
        Json::Object(members) => {
            let fits = |(name, member): (&Text, &Json)| {
                node.property(name).map_or(!is_closed(tree, node), |id| inner(id, member))
            };
            members.iter().all(fits)
                && (strictness > Strictness::Exact
                    || node.required().all(|name| members.contains_key(name)))
        }
        Json::Array(items) => {
            let schema = node.one(Keyword::Items).filter(|_| !node.has(Keyword::PrefixItems));
            schema.is_none_or(|id| items.iter().all(|item| inner(id, item)))
        }
        _ => node.choices().is_none_or(|values| values.contains(value)),
    }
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
            (_, _, Some((ours, theirs))) => !ours.iter().any(|value| theirs.contains(value)),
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
