//! Wraps a branch of a union in an object of one property where it could be taken for another.

use super::union::Union;
use crate::diagnostic::{Code, Grade};
use crate::fit::pass::Pass;
use crate::fit::plan::{Branch, CodecId, Found, Inbound, Locator, Outbound, Overlap, Part};
use crate::fit::rewrite::Rewrite;
use crate::json::{Json, Text};
use crate::schema::names::Names;
use crate::schema::{Keyword, Types};
use crate::validate::{Kind, Step};

/// Once re-encoded, this branch of a union looks like another, as JSON text does beside a string.
/// The model writes it inside an object of one property, which `call` unwraps.
const BRANCH_TAGGED: Code = Code::new("branch-tagged", Grade::Reversible);

/// In a larger union, comparing every pair of branches would cost more than tagging them.
const COMPARED: usize = 300;

pub(super) struct Tagged {
    tag: Text,
    inner: Option<CodecId>,
}

impl Rewrite for Tagged {
    /// Tags only make a union's
    /// values harder to mistake, but they change its type, so outer unions are looked at again.
    fn revise(pass: &mut Pass<'_>) {
        loop {
            let mut has_tagged = false;
            for id in pass.plan.ids() {
                let mut branches = pass.plan.get(id).map_or(&[][..], Rewrite::branches).to_vec();
                if tag_in(pass, &mut branches) {
                    has_tagged = true;
                    pass.plan.replace(id, Union { branches });
                }
            }
            if !has_tagged {
                return;
            }
        }
    }

    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        Json::object([(self.tag.clone(), outbound.express(self.inner, value))])
    }

    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let Some(inner) = sent.get(&self.tag) else { return sent.clone() };
        if sent.as_object().is_some_and(|members| members.len() > 1) {
            inbound.refuse(Kind::Undeclared {
                keyword: Keyword::AdditionalProperties,
                declared: vec![self.tag.clone()],
            });
        }
        inbound.descend(self.inner, inner, &[Step::Key(self.tag.clone())], None)
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        locator.sent?.get(&self.tag)?;
        locator.advance(0, &[Step::Key(self.tag.clone())]);
        self.inner
    }

    fn part(&self, _: Part<'_>, ask: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        ask(self.inner)
    }
}

fn tag_in(pass: &mut Pass<'_>, branches: &mut [Branch]) -> bool {
    let is_tagged = |pass: &Pass<'_>, branch: &Branch| {
        branch.codec.and_then(|id| pass.plan.get(id)?.as_a::<Tagged>()).is_some()
    };
    let mut names = None;
    for index in (0..branches.len()).rev() {
        let Some(branch) = branches.get(index).copied().filter(|branch| !is_tagged(pass, branch))
        else {
            continue;
        };
        let overlap = Overlap { tree: pass.tree, plan: &pass.plan };
        let is_encoded = pass.plan.effective_id(branch.codec).is_some();
        let is_mistaken_for = |other: &Branch| match is_tagged(pass, other) {
            true => !overlap.is_disjoint(branch.wire, other.wire),
            false => {
                is_encoded
                    && other.wire != branch.wire
                    && overlap.is_confusable((branch.wire, branch.codec), (other.wire, other.codec))
            }
        };
        let needs_tag = branches.len() > COMPARED || branches.iter().any(is_mistaken_for);
        if needs_tag && branches.iter().any(|it| pass.plan.effective_id(it.codec).is_some()) {
            let names = names.get_or_insert_with(|| names_in(pass, branches));
            let codec = Some(wrap(pass, branch, names));
            branches.get_mut(index).into_iter().for_each(|branch| branch.codec = codec);
        }
    }
    names.is_some()
}

fn names_in(pass: &Pass<'_>, branches: &[Branch]) -> Names {
    let (mut names, mut pending): (Names, Vec<_>) =
        (Names::default(), branches.iter().map(|branch| branch.wire).collect());
    while let Some(node) = pending.pop().map(|id| pass.tree.resolved(id)) {
        node.properties().for_each(|(name, _)| names.reserve(name));
        pending.extend(node.branches());
    }
    pass.allowed.reserved_names.iter().for_each(|name| names.reserve(&name.into()));
    names
}

fn wrap(pass: &mut Pass<'_>, branch: Branch, names: &mut Names) -> CodecId {
    let general = if pass.tree[branch.wire].types == Types::ARRAY { "list" } else { "option" };
    let tag =
        names.fresh(pass.plan.effective(branch.codec).and_then(Rewrite::tag).unwrap_or(general));
    let message = format!("written inside {{\"{tag}\": …}}, to tell it from another branch");
    pass.findings.add(BRANCH_TAGGED, pass.tree[branch.wire].place, message);
    pass.nest(branch.wire, tag.clone());
    pass.plan.add(Tagged { tag, inner: branch.codec })
}
