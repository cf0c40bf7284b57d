//! Wraps a branch of a union in an object of one property where it could be taken for another.

use super::Fitter;
use super::codec::{Codec, CodecId};
use super::overlap::Overlap;
use super::travel::{Inbound, Outbound};
use super::union::{Branch, Union};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Text};
use crate::schema::names::Names;
use crate::schema::{Keyword, Node, Types};
use crate::validate::{Kind, Step};

/// Once re-encoded, this branch of a union looks like another, as JSON text does beside a string.
/// The model writes it inside an object of one property, which `call` unwraps.
const BRANCH_TAGGED: Code = Code::new("branch-tagged", Grade::Reversible);

/// In a larger union, comparing every pair of branches would cost more than tagging them.
const COMPARED: usize = 300;

#[derive(Debug)]
pub(super) struct Tagged {
    pub(super) tag: Text,
    pub(super) inner: Option<CodecId>,
}

impl Fitter<'_> {
    /// Comes last, when it is known what every definition looks like. Tags only make a union's
    /// values harder to mistake, but they change its type, so outer unions are looked at again.
    pub(super) fn tag_confusable_branches(&mut self) {
        loop {
            let mut has_tagged = false;
            for id in self.plan.ids() {
                let Some(Codec::Union(union)) = self.plan.get(id) else { continue };
                let mut branches = union.branches.clone();
                if self.tag_in(&mut branches) {
                    has_tagged = true;
                    self.plan.set(id, Codec::Union(Union { branches }));
                }
            }
            if !has_tagged {
                return;
            }
        }
    }

    fn tag_in(&mut self, branches: &mut [Branch]) -> bool {
        let is_tagged = |fitter: &Self, branch: &Branch| {
            matches!(branch.codec.and_then(|id| fitter.plan.get(id)), Some(Codec::Tagged(_)))
        };
        let mut names = None;
        for index in (0..branches.len()).rev() {
            let Some(branch) =
                branches.get(index).copied().filter(|branch| !is_tagged(self, branch))
            else {
                continue;
            };
            let overlap = Overlap { tree: self.tree, plan: &self.plan };
            let is_encoded = self.plan.active(branch.codec).is_some();
            let is_mistaken_for = |other: &Branch| match is_tagged(self, other) {
                true => !overlap.is_disjoint(branch.wire, other.wire),
                false => {
                    is_encoded
                        && other.wire != branch.wire
                        && overlap
                            .is_confusable((branch.wire, branch.codec), (other.wire, other.codec))
                }
            };
            let needs_tag = branches.len() > COMPARED || branches.iter().any(is_mistaken_for);
            if needs_tag && branches.iter().any(|it| self.plan.active(it.codec).is_some()) {
                let names = names.get_or_insert_with(|| self.names_in(branches));
                let codec = Some(self.wrap(branch, names));
                branches.get_mut(index).into_iter().for_each(|branch| branch.codec = codec);
            }
        }
        names.is_some()
    }

    fn names_in(&self, branches: &[Branch]) -> Names {
        let (mut names, mut pending): (Names, Vec<_>) =
            (Names::default(), branches.iter().map(|branch| branch.wire).collect());
        while let Some(node) = pending.pop().map(|id| self.tree.resolved(id)) {
            node.properties().for_each(|(name, _)| names.reserve(name));
            pending.extend(node.branches());
        }
        self.allowed.reserved_names.iter().for_each(|name| names.reserve(&name.into()));
        names
    }

    fn wrap(&mut self, branch: Branch, names: &mut Names) -> CodecId {
        let inner: Node = self.tree[branch.wire].clone();
        let wish = match self.plan.acting(branch.codec) {
            Some(Codec::JsonText(_)) => "json",
            Some(Codec::Entries(_)) => "entries",
            Some(Codec::Choices(_)) => "literal",
            _ if inner.types == Types::ARRAY => "list",
            _ => "option",
        };
        let (tag, place) = (names.fresh(wish), inner.place);
        self.tree.note(
            BRANCH_TAGGED,
            place,
            format!("written inside {{\"{tag}\": …}}, to tell it from another branch"),
        );
        let inner = self.tree.add(inner);
        if let Some(description) = self.provisional.remove(&branch.wire) {
            self.provisional.insert(inner, description);
        }
        let wrapper = self.closed_object(place, [(tag.clone(), inner)]);
        self.tree.replace(branch.wire, wrapper);
        self.plan.add(Codec::Tagged(Tagged { tag, inner: branch.codec }))
    }
}

impl Tagged {
    pub(super) fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        Json::object([(self.tag.clone(), outbound.express(self.inner, value))])
    }

    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let Some(inner) = sent.get(&self.tag) else { return sent.clone() };
        if sent.as_object().is_some_and(|members| members.len() > 1) {
            inbound.fault(Kind::Undeclared {
                keyword: Keyword::AdditionalProperties,
                declared: vec![self.tag.clone()],
            });
        }
        inbound.descend(self.inner, inner, &[Step::Key(self.tag.clone())], None)
    }
}
