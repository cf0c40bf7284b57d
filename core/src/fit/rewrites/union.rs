//! `anyOf`, `oneOf` and several types, as a plain `anyOf` whose branches each have their own codec.

use super::json_text::{as_text, other_values_as_text};
use crate::diagnostic::{Code, Grade};
use crate::fit::pass::{Draft, Pass, Position, TYPES_SPELLED_OUT};
use crate::fit::plan::{
    Branch, CodecId, Found, Inbound, Locator, Outbound, Part, Spend, matches, misfit,
};
use crate::fit::rewrite::Rewrite;
use crate::json::Json;
use crate::schema::{Id, Keyword, Node, Operand, Tree, Types};

/// A union is written in a plainer way: what stood beside it is in each branch, branches that only
/// list values are one enum, and branches that add nothing are gone.
const UNION_SIMPLIFIED: Code = Code::new("union-simplified", Grade::Exact);

pub(super) struct Union {
    pub(super) branches: Vec<Branch>,
}

impl Rewrite for Union {
    #[cfg_attr(hot_paths, optimize(speed))]
    fn apply(pass: &mut Pass<'_>, node: Node, types: Types, at: Position) -> Result<Draft, Node> {
        let unions = node.entries.iter().filter(|(keyword, _)| keyword.is_union()).count();
        let has_parts = [Keyword::Properties, Keyword::Items, Keyword::PrefixItems]
            .iter()
            .any(|&keyword| node.has(keyword));
        if at.level > 0 && unions == 1 && !has_parts {
            Ok(union(pass, node, at))
        } else if types == Types::ALL - Types::NULL {
            Ok(untyped(pass, node, at))
        } else if types.single().is_some()
            || (types - Types::SCALAR == Types::NONE && !pass.allowed.single_type)
        {
            Err(node)
        } else {
            Ok(split(pass, node, types, Types::NONE, at))
        }
    }

    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let (tree, mut first) = (outbound.tree, None);
        if value.is_null()
            && !self.branches.iter().any(|branch| tree[branch.source].admits == Types::NULL)
        {
            return Json::Null;
        }
        // A branch may take a value whose keys it has no place for, having been closed.
        for branch in &self.branches {
            if (outbound.accepts)(branch.source, value) {
                let wire = outbound.express(branch.codec, value);
                if matches(tree, branch.wire, &wire) || !outbound.may_try_again() {
                    return wire;
                }
                first.get_or_insert(wire);
            }
        }
        first.unwrap_or_else(|| value.clone())
    }

    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let tree = inbound.tree;
        if !(inbound.spend)(1) {
            return sent.clone();
        }
        if let Some((branch, is_guess)) = self.pick(tree, sent, inbound.spend) {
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

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        self.pick(locator.tree, locator.sent?, &|_| true)?.0.codec
    }

    fn part(&self, _: Part<'_>, ask: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        self.branches.iter().find_map(|branch| ask(branch.codec))
    }

    fn only_delegates_to(&self) -> Option<Vec<CodecId>> {
        Some(self.branches.iter().filter_map(|branch| branch.codec).collect())
    }

    fn branches(&self) -> &[Branch] {
        &self.branches
    }
}

/// `node` has one union, and beside it nothing that holds a subschema worth repeating.
#[inline(never)]
fn union(pass: &mut Pass<'_>, mut node: Node, at: Position) -> Draft {
    let place = node.place;
    if node.has(Keyword::OneOf) {
        pass.report_one_of_widened(place);
    }
    let written = node.branches().len();
    let mut ids = Vec::new();
    splice(pass, node.branches(), node.admits - Types::NULL, &mut ids);
    let ids = fold_enums(pass, ids);
    let siblings: Vec<_> =
        node.assertions().filter(|(keyword, _)| !keyword.is_union()).cloned().collect();
    if ids.len() != written || !siblings.is_empty() {
        pass.findings.add(UNION_SIMPLIFIED, place, "written as a plain union");
    }
    if ids.iter().any(|&id| pass.tree[id].is_any()) && siblings.is_empty() {
        if pass.allowed.typed {
            return as_text(pass, node);
        }
        node.reduce_to(Types::ALL);
        return node.into();
    }
    let siblings = pass.tree.add(Node { entries: siblings, ..node });
    let is_free_string = |node: &Node| node.admits.meets(Types::STRING) && node.choices().is_none();
    let is_plain = at.is_plain || ids.iter().any(|&id| is_free_string(pass.tree.resolved(id)));
    let mut branches = Vec::new();
    for id in ids {
        let whole = pass.both(id, siblings);
        let is_listed = pass.tree.resolved(id).choices().is_some();
        let mut draft = pass.lower(whole, at.plain(is_plain && is_listed));
        draft.node.nullable = false;
        branches.push((id, draft));
    }
    gather(pass, node, branches, at)
}

/// The branches that can take one of `types`, with those of plain unions among them.
fn splice(pass: &Pass<'_>, branches: &[Id], types: Types, into: &mut Vec<Id>) {
    for &id in branches.iter().filter(|&&id| pass.tree[id].admits.meets(types)) {
        match &pass.tree[id] {
            inner if inner.entries.len() == 1 && inner.has(Keyword::AnyOf) => {
                splice(pass, inner.branches(), types, into)
            }
            _ => into.push(id),
        }
    }
}

/// Joins the branches that only list values, and keeps what each says of its values.
fn fold_enums(pass: &mut Pass<'_>, mut ids: Vec<Id>) -> Vec<Id> {
    let only_lists = |tree: &Tree, id: Id| {
        let node = &tree[id];
        let is_listing = |(keyword, _): &(Keyword, Operand)| {
            matches!(keyword, Keyword::Type | Keyword::Const | Keyword::Enum)
        };
        node.choices().is_some()
            && node.assertions().all(is_listing)
            && node.admits - Types::NULL - Types::SCALAR == Types::NONE
    };
    let lists: Vec<Id> = ids.iter().copied().filter(|&id| only_lists(pass.tree, id)).collect();
    let [first, _, ..] = lists[..] else { return ids };
    let (mut values, mut words) = (Vec::new(), Vec::new());
    for node in lists.iter().map(|&id| &pass.tree[id]) {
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
    let mut folded =
        Node::any(pass.tree[first].place).with(Keyword::Enum, Operand::Data(Json::array(values)));
    if !words.is_empty() {
        folded.set_data(Keyword::Description, Json::string(words.join("\n")));
    }
    let folded = pass.tree.add(folded);
    ids.retain(|&id| id == first || !only_lists(pass.tree, id));
    ids.into_iter().map(|id| if id == first { folded } else { id }).collect()
}

/// The union of `branches`, each with its source node, under the annotations of `node`.
pub(super) fn gather(
    pass: &mut Pass<'_>,
    mut node: Node,
    mut branches: Vec<(Id, Draft)>,
    at: Position,
) -> Draft {
    let most = pass.allowed.max_branches.map_or(usize::MAX, |most| most - 1);
    if branches.len() > 1 && (branches.len() > most || !pass.allowed.keywords.has(Keyword::AnyOf)) {
        return as_text(pass, node);
    }
    node.reduce_to(Types::ALL);
    let is_alone = branches.len() == 1;
    if let Some((_, only)) = branches.pop_if(|_| is_alone) {
        pass.merge(&mut node, only.node);
        return Draft { node, ..only };
    }
    let commit = |(source, draft): (Id, Draft)| {
        let (wire, codec) = pass.commit(draft, at);
        Branch { source, wire, codec }
    };
    let branches: Vec<Branch> = branches.into_iter().map(commit).collect();
    node.set(Keyword::AnyOf, Operand::List(branches.iter().map(|branch| branch.wire).collect()));
    let is_encoded = branches.iter().any(|branch| branch.codec.is_some());
    Draft { codec: is_encoded.then(|| pass.plan.add(Union { branches })), ..node.into() }
}

/// A node that takes every type. Only its objects and arrays can have a shape worth showing.
#[inline(never)]
fn untyped(pass: &mut Pass<'_>, node: Node, at: Position) -> Draft {
    let has = |keywords: &[Keyword]| keywords.iter().any(|&keyword| node.has(keyword));
    let mut shaped = Types::NONE;
    if has(&[Keyword::Properties]) {
        shaped = shaped | Types::OBJECT;
    }
    if has(&[Keyword::Items, Keyword::PrefixItems]) {
        shaped = shaped | Types::ARRAY;
    }
    match shaped {
        Types::NONE if pass.allowed.typed => as_text(pass, node),
        Types::NONE => {
            let mut draft = Draft::from(node);
            draft.node.set_types(Types::ALL);
            pass.withhold_all(&mut draft, &[Keyword::Required]);
            pass.keep_constraints(&mut draft, Types::ALL, |_| false);
            draft
        }
        _ => split(pass, node, shaped, Types::ALL - Types::NULL - shaped, at),
    }
}

/// One branch for each of `types`, and one more for all of `others`.
#[inline(never)]
pub(super) fn split(
    pass: &mut Pass<'_>,
    node: Node,
    types: Types,
    others: Types,
    at: Position,
) -> Draft {
    pass.findings.add(TYPES_SPELLED_OUT, node.place, "written with one branch for each type");
    let assertions = Node { entries: node.assertions().cloned().collect(), ..node };
    let mut branches = Vec::new();
    for only in types.each() {
        let source = pass.tree.add(Node::typed(node.place, only));
        branches.push((source, pass.rewrite(assertions.clone(), only, at)));
    }
    if others != Types::NONE {
        let source = pass.tree.add(Node::typed(node.place, others));
        if pass.allowed.typed {
            branches.push((source, other_values_as_text(pass, node.place, others)));
        } else {
            let others = pass.tree[source].clone();
            let draft = pass.rewrite(others, pass.tree[source].admits, at);
            branches.push((source, draft));
        }
    }
    gather(pass, node, branches, at)
}

impl Union {
    /// The branch that `sent` was written for, and whether that is a guess. Tagging leaves at most
    /// one reading of a valid value.
    fn pick(&self, tree: &Tree, sent: &Json, spend: Spend<'_>) -> Option<(&Branch, bool)> {
        let mut nearest: Option<(&Branch, usize)> = None;
        for branch in &self.branches {
            match misfit(tree, branch.wire, sent, spend) {
                Some(0) => return Some((branch, false)),
                Some(distance) if nearest.is_none_or(|(_, least)| distance < least) => {
                    nearest = Some((branch, distance));
                }
                _ => {}
            }
        }
        nearest.map(|(branch, _)| (branch, true))
    }
}
