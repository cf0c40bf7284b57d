//! Arrays and tuples.

use super::codec::{Codec, CodecId};
use super::travel::{Inbound, Outbound};
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Operand, Place, Types};
use crate::validate::Step;

/// An array without `items` is given some, which take any value.
const ITEMS_ADDED: Code = Code::new("items-added", Grade::Exact);

#[derive(Debug)]
pub(super) struct List {
    pub(super) prefix: Vec<Option<CodecId>>,
    pub(super) rest: Option<CodecId>,
}

impl Fitter<'_> {
    pub(super) fn list(&mut self, node: Node, spot: Spot) -> Draft {
        let mut draft = Draft::from(node);
        self.give_types(&mut draft.node, Types::ARRAY);
        let mut prefix = draft.node.list(Keyword::PrefixItems).to_vec();
        let most = draft.node.data(Keyword::MaxItems).and_then(Json::as_f64);
        let ends_with_prefix =
            !prefix.is_empty() && most.is_some_and(|most| most <= prefix.len() as f64);
        let mut rest = draft.node.one(Keyword::Items);
        if !prefix.is_empty() && !self.allowed.keywords.has(Keyword::PrefixItems) {
            self.withhold_all(&mut draft, &[Keyword::PrefixItems]);
            if !ends_with_prefix {
                prefix.push(rest.unwrap_or_else(|| self.anything(&draft.node)));
            }
            rest = Some(self.either(std::mem::take(&mut prefix)));
        }
        if rest.is_none() && (self.allowed.array_items || (self.allowed.typed && !ends_with_prefix))
        {
            rest = Some(self.items_of_any_value(draft.node.place));
        }
        self.sift(&mut draft, Types::ARRAY, |keyword| {
            matches!(keyword, Keyword::Items | Keyword::PrefixItems)
        });
        let (ids, prefix): (Vec<_>, Vec<_>) =
            prefix.into_iter().map(|item| self.child(item, spot.inside())).unzip();
        if !ids.is_empty() {
            draft.node.set(Keyword::PrefixItems, Operand::List(ids));
        }
        let (id, rest) = rest.map(|rest| self.child(rest, spot.inside())).unzip();
        id.into_iter().for_each(|id| draft.node.set(Keyword::Items, Operand::One(id)));
        let list = List { prefix, rest: rest.flatten() };
        draft.codec = list.children().next().is_some().then(|| self.plan.add(Codec::List(list)));
        draft
    }

    /// The `items` for an array that has none.
    pub(super) fn items_of_any_value(&mut self, place: Place) -> Id {
        self.tree.note(ITEMS_ADDED, place, "given `items` that take any value");
        self.tree.add(Node::any(place))
    }
}

impl List {
    pub(super) fn children(&self) -> impl Iterator<Item = CodecId> + use<> {
        self.prefix.clone().into_iter().chain([self.rest]).flatten()
    }

    pub(super) fn at(&self, index: usize) -> Option<CodecId> {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }

    pub(super) fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let Some(items) = value.as_array() else { return value.clone() };
        Json::array(
            items.iter().enumerate().map(|(index, item)| outbound.express(self.at(index), item)),
        )
    }

    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let repaired = mended(sent, inbound);
        let Some(items) = repaired.as_ref().unwrap_or(sent).as_array() else { return sent.clone() };
        let restore = |(index, item)| {
            inbound.descend(self.at(index), item, &[Step::Index(index)], Some(Step::Index(index)))
        };
        Json::array(items.iter().enumerate().map(restore))
    }
}

/// A list that was sent as JSON text or as its one item. These repairs cannot wait for validation,
/// since the items have yet to be restored.
pub(super) fn mended(sent: &Json, inbound: &mut Inbound<'_>) -> Option<Json> {
    inbound.unquoted(sent, Types::ARRAY).or_else(|| {
        (inbound.may_repair() && crate::fit::repair::is_lone_value(sent)).then(|| {
            inbound.repaired(crate::fit::repair::WRAPPED, crate::fit::repair::WRAPPED_MESSAGE);
            Json::array([sent.clone()])
        })
    })
}
