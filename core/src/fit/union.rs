//! `anyOf` and `oneOf`, as a plain `anyOf` whose branches each have their own codec.

use super::codec::{Codec, CodecId};
use super::constraint::CONSTRAINT_ENFORCED;
use super::overlap::{matches, misfit};
use super::travel::{Inbound, Outbound};
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Operand, Place, Tree, Types};

/// A union is written in a plainer way: what stood beside it is in each branch, branches that only
/// list values are one enum, and branches that add nothing are gone.
const UNION_SIMPLIFIED: Code = Code::new("union-simplified", Grade::Exact);

#[derive(Debug)]
pub(super) struct Union {
    pub(super) branches: Vec<Branch>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    /// A source node that says which values take this branch.
    pub(super) source: Id,
    pub(super) wire: Id,
    pub(super) codec: Option<CodecId>,
}

impl Fitter<'_> {
    /// A source node for what any of `ids` takes, with repeats left out.
    pub(super) fn either(&mut self, ids: Vec<Id>) -> Id {
        /// Comparing each with all before it would be quadratic.
        const COMPARED: usize = 32;
        let mut distinct: Vec<Id> = Vec::new();
        for id in ids {
            let says_more = |other: Id| {
                self.tree[id]
                    .description()
                    .is_some_and(|own| self.tree[other].description() != Some(own))
            };
            match distinct.iter_mut().take(COMPARED).find(|other| self.tree.same(**other, id)) {
                Some(other) if says_more(*other) => {
                    let words =
                        self.tree[id].data(Keyword::Description).cloned().unwrap_or_default();
                    let mut both = self.tree[*other].clone();
                    let words =
                        Node::any(both.place).with(Keyword::Description, Operand::Data(words));
                    self.merge(&mut both, words);
                    *other = self.tree.add(both);
                }
                Some(_) => {}
                None => distinct.push(id),
            }
        }
        let any = distinct.iter().copied().find(|&id| self.tree[id].is_any());
        any.unwrap_or_else(|| self.tree.combine(Keyword::AnyOf, distinct))
    }

    /// `node` has one union, and beside it nothing that holds a subschema worth repeating.
    pub(super) fn union(&mut self, mut node: Node, spot: Spot) -> Draft {
        let place = node.place;
        if node.has(Keyword::OneOf) {
            self.note_one_of_widened(place);
        }
        let written = node.branches().len();
        let mut ids = Vec::new();
        self.splice(node.branches(), node.admits - Types::NULL, &mut ids);
        let ids = self.fold_enums(ids);
        let siblings: Vec<_> =
            node.assertions().filter(|(keyword, _)| !keyword.is_union()).cloned().collect();
        if ids.len() != written || !siblings.is_empty() {
            self.tree.note(UNION_SIMPLIFIED, place, "written as a plain union");
        }
        if ids.iter().any(|&id| self.tree[id].is_any()) && siblings.is_empty() {
            if self.allowed.typed {
                return self.as_text(node);
            }
            node.reduce_to(Types::ALL);
            return node.into();
        }
        let siblings = self.tree.add(Node { entries: siblings, ..node });
        let is_free_string =
            |node: &Node| node.admits.meets(Types::STRING) && node.choices().is_none();
        let is_plain =
            spot.is_plain || ids.iter().any(|&id| is_free_string(self.tree.resolved(id)));
        let mut branches = Vec::new();
        for id in ids {
            let whole = self.both(id, siblings);
            let is_listed = self.tree.resolved(id).choices().is_some();
            let mut draft = self.lower(whole, Spot { is_plain: is_plain && is_listed, ..spot });
            draft.node.nullable = false;
            branches.push((id, draft));
        }
        self.gather(node, branches, spot)
    }

    pub(super) fn note_one_of_widened(&mut self, place: Place) {
        let message = "written as `anyOf`; `call` enforces that only one branch fits";
        self.tree.note_keyword(CONSTRAINT_ENFORCED, place, Keyword::OneOf.text(), message);
    }

    /// The branches that can take one of `types`, with those of plain unions among them.
    fn splice(&self, branches: &[Id], types: Types, into: &mut Vec<Id>) {
        for &id in branches.iter().filter(|&&id| self.tree[id].admits.meets(types)) {
            match &self.tree[id] {
                inner if inner.entries.len() == 1 && inner.has(Keyword::AnyOf) => {
                    self.splice(inner.branches(), types, into)
                }
                _ => into.push(id),
            }
        }
    }

    /// Joins the branches that only list values, and keeps what each says of its values.
    fn fold_enums(&mut self, mut ids: Vec<Id>) -> Vec<Id> {
        let only_lists = |tree: &Tree, id: Id| {
            let node = &tree[id];
            let is_listing = |(keyword, _): &(Keyword, Operand)| {
                matches!(keyword, Keyword::Type | Keyword::Const | Keyword::Enum)
            };
            node.choices().is_some()
                && node.assertions().all(is_listing)
                && node.admits - Types::NULL - Types::SCALAR == Types::NONE
        };
        let lists: Vec<Id> = ids.iter().copied().filter(|&id| only_lists(self.tree, id)).collect();
        let [first, _, ..] = lists[..] else { return ids };
        let (mut values, mut words) = (Vec::new(), Vec::new());
        for node in lists.iter().map(|&id| &self.tree[id]) {
            let own: Vec<Json> = node
                .choices()
                .unwrap_or_default()
                .iter()
                .filter(|it| node.admits.meets(Types::of(it)))
                .cloned()
                .collect();
            let said = node.description().or(node.data(Keyword::Title).and_then(Json::as_text));
            let names = || {
                own.iter()
                    .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                    .collect::<Vec<_>>()
            };
            words.extend(said.map(|said| format!("{}: {said}", names().join(", "))));
            values.extend(own);
        }
        let mut folded = Node::any(self.tree[first].place)
            .with(Keyword::Enum, Operand::Data(Json::array(values)));
        if !words.is_empty() {
            folded.set(Keyword::Description, Operand::Data(Json::string(words.join("\n"))));
        }
        let folded = self.tree.add(folded);
        ids.retain(|&id| id == first || !only_lists(self.tree, id));
        ids.into_iter().map(|id| if id == first { folded } else { id }).collect()
    }

    /// The union of `branches`, each with its source node, under the annotations of `node`.
    pub(super) fn gather(
        &mut self,
        mut node: Node,
        mut branches: Vec<(Id, Draft)>,
        spot: Spot,
    ) -> Draft {
        let most = self.allowed.max_branches.map_or(usize::MAX, |most| most - 1);
        if branches.len() > 1
            && (branches.len() > most || !self.allowed.keywords.has(Keyword::AnyOf))
        {
            return self.as_text(node);
        }
        node.reduce_to(Types::ALL);
        let is_alone = branches.len() == 1;
        if let Some((_, only)) = branches.pop_if(|_| is_alone) {
            self.merge(&mut node, only.node);
            return Draft { node, ..only };
        }
        let commit = |(source, draft): (Id, Draft)| {
            let (wire, codec) = self.commit(draft, spot);
            Branch { source, wire, codec }
        };
        let branches: Vec<Branch> = branches.into_iter().map(commit).collect();
        node.set(
            Keyword::AnyOf,
            Operand::List(branches.iter().map(|branch| branch.wire).collect()),
        );
        let is_encoded = branches.iter().any(|branch| branch.codec.is_some());
        Draft {
            codec: is_encoded.then(|| self.plan.add(Codec::Union(Union { branches }))),
            ..node.into()
        }
    }
}

impl Union {
    /// The branch that `sent` was written for, and whether that is a guess. Tagging leaves at most
    /// one reading of a valid value.
    pub(super) fn pick(&self, tree: &Tree, sent: &Json) -> Option<(&Branch, bool)> {
        let mut nearest: Option<(&Branch, usize)> = None;
        for branch in &self.branches {
            match misfit(tree, branch.wire, sent) {
                Some(0) => return Some((branch, false)),
                Some(distance) if nearest.is_none_or(|(_, least)| distance < least) => {
                    nearest = Some((branch, distance));
                }
                _ => {}
            }
        }
        nearest.map(|(branch, _)| (branch, true))
    }

    pub(super) fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let (tree, mut first) = (outbound.tree(), None);
        if value.is_null()
            && !self.branches.iter().any(|branch| tree[branch.source].admits == Types::NULL)
        {
            return Json::Null;
        }
        // A branch may take a value whose keys it has no place for, having been closed.
        for branch in &self.branches {
            if outbound.accepts(branch.source, value) {
                let wire = outbound.express(branch.codec, value);
                if matches(tree, branch.wire, &wire) || !outbound.may_try_again() {
                    return wire;
                }
                first.get_or_insert(wire);
            }
        }
        first.unwrap_or_else(|| value.clone())
    }

    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let tree = inbound.tree();
        if let Some((branch, is_guess)) = self.pick(tree, sent) {
            if is_guess && !Types::SCALAR.meets(Types::of(sent)) {
                inbound.guessed(branch.source);
            }
            return inbound.restore(branch.codec, sent);
        }
        let types = self
            .branches
            .iter()
            .fold(Types::NONE, |all, branch| all | tree.resolved(branch.wire).types);
        if let Some(unquoted) = inbound.unquoted(sent, types) {
            return self.restore(&unquoted, inbound);
        }
        // Repair may yet wrap an object in a list, and its members must be restored by then.
        let list =
            self.branches.iter().find(|branch| tree.resolved(branch.wire).types == Types::ARRAY);
        inbound.restore(
            list.filter(|_| sent.as_object().is_some()).and_then(|branch| branch.codec),
            sent,
        )
    }
}
