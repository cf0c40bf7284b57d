//! Arrays and tuples.

use super::json_text::too_deep;
use crate::fit::pass::{Draft, Pass, Position};
use crate::fit::plan::{CodecId, Comparison, Found, Inbound, Locator, Outbound, Part};
use crate::fit::repair::{is_lone_value, is_row_or_column};
use crate::fit::rewrite::Rewrite;
use crate::json::Json;
use crate::schema::{Keyword, Node, Operand, Types};
use crate::validate::{Kind, Step};

pub(super) struct List {
    prefix: Vec<Option<CodecId>>,
    rest: Option<CodecId>,
}

impl Rewrite for List {
    fn apply(pass: &mut Pass<'_>, node: Node, types: Types, at: Position) -> Result<Draft, Node> {
        if types != Types::ARRAY {
            return Err(node);
        }
        Ok(if pass.has_room(at, 1) { list(pass, node, at) } else { too_deep(pass, node, types) })
    }

    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let Some(items) = value.as_array() else { return value.clone() };
        Json::array(
            items.iter().enumerate().map(|(index, item)| outbound.express(self.at(index), item)),
        )
    }

    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let repaired = inbound.as_list(sent);
        let Some(items) = repaired.as_ref().unwrap_or(sent).as_array() else { return sent.clone() };
        let is_ambiguous = inbound.may_repair
            && inbound.is_restored_by::<Self>(self.rest)
            && is_row_or_column(items);
        let restore = |(index, item)| {
            if is_ambiguous && index >= self.prefix.len() && is_lone_value(item) {
                let kind = Kind::Type { expected: Types::ARRAY, as_text: false };
                inbound.refuse_at(&[Step::Index(index)], kind);
            }
            inbound.descend(self.at(index), item, &[Step::Index(index)], Some(Step::Index(index)))
        };
        Json::array(items.iter().enumerate().map(restore))
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        let &Step::Index(index) = locator.remaining.first()? else { return None };
        locator.advance(1, &[Step::Index(index)]);
        self.at(index)
    }

    fn part(&self, part: Part<'_>, _: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        let Part::Item(index) = part else { return None };
        Some((None, Some(index.map_or(self.rest, |index| self.at(index))?)))
    }

    fn only_delegates_to(&self) -> Option<Vec<CodecId>> {
        Some(self.prefix.iter().chain([&self.rest]).flatten().copied().collect())
    }

    fn is_confusable(&self, pair: &Comparison<'_>) -> bool {
        let items =
            |node: &Node| node.one(Keyword::Items).filter(|_| !node.has(Keyword::PrefixItems));
        let other_rest = pair.other_codec.map_or(Some(None), |it| Some(it.as_a::<Self>()?.rest));
        let theirs = items(pair.other).zip(other_rest);
        items(pair.node)
            .zip(theirs)
            .is_none_or(|(id, theirs)| pair.are_confusable((id, self.rest), theirs))
    }
}

fn list(pass: &mut Pass<'_>, node: Node, at: Position) -> Draft {
    let mut draft = Draft::from(node);
    pass.give_types(&mut draft.node, Types::ARRAY);
    let mut prefix = draft.node.list(Keyword::PrefixItems).to_vec();
    let most = draft.node.data(Keyword::MaxItems).and_then(Json::as_f64);
    let ends_with_prefix =
        !prefix.is_empty() && most.is_some_and(|most| most <= prefix.len() as f64);
    let mut rest = draft.node.one(Keyword::Items);
    if !prefix.is_empty() && !pass.allowed.keywords.has(Keyword::PrefixItems) {
        pass.withhold_all(&mut draft, &[Keyword::PrefixItems]);
        if !ends_with_prefix {
            prefix.push(rest.unwrap_or_else(|| pass.anything(&draft.node)));
        }
        rest = Some(pass.either(std::mem::take(&mut prefix)));
    }
    if rest.is_none() && (pass.allowed.array_items || (pass.allowed.typed && !ends_with_prefix)) {
        rest = Some(pass.items_of_any_value(draft.node.place));
    }
    pass.keep_constraints(&mut draft, Types::ARRAY, |keyword| {
        matches!(keyword, Keyword::Items | Keyword::PrefixItems)
    });
    let (ids, prefix): (Vec<_>, Vec<_>) =
        prefix.into_iter().map(|item| pass.child(item, at.inside())).unzip();
    if !ids.is_empty() {
        draft.node.set(Keyword::PrefixItems, Operand::List(ids));
    }
    let (id, rest) = rest.map(|rest| pass.child(rest, at.inside())).unzip();
    id.into_iter().for_each(|id| draft.node.set(Keyword::Items, Operand::One(id)));
    let list = List { prefix, rest: rest.flatten() };
    draft.codec = (list.rest.is_some() || list.prefix.iter().any(Option::is_some))
        .then(|| pass.plan.add(list));
    draft
}

impl List {
    fn at(&self, index: usize) -> Option<CodecId> {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}
