//! `allOf`, and whatever else applies to one value, merged into one node.
//!
//! The result takes every value that the parts all take. Constraints that cannot be joined stay as
//! repeated entries, of which the first is told and the others are described.

use super::Pass;
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map};
use crate::schema::{Id, Keyword, Node, Operand, Types, ValueIndex};

/// The members of an `allOf`, or the only branch of a union, are merged into one schema. What cannot
/// be merged is enforced.
const ALL_OF_MERGED: Code = Code::new("all-of-merged", Grade::Exact);

impl Pass<'_> {
    /// The node without `allOf` or a union of one. Null is left to its `admits`.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn flatten(&mut self, id: Id) -> Node {
        let mut node = Node { nullable: false, was_boolean: false, ..self.tree[id].clone() };
        let is_wrapper = |(keyword, operand): &mut (Keyword, Operand)| match operand {
            Operand::List(ids) => {
                *keyword == Keyword::AllOf || (keyword.is_union() && ids.len() == 1)
            }
            _ => false,
        };
        let wrappers: Vec<_> = node.entries.extract_if(.., is_wrapper).collect();
        for (keyword, operand) in wrappers {
            // A nullable union of one is how the tree holds "X or null".
            if id < self.nothing && (keyword == Keyword::AllOf || !self.tree[id].nullable) {
                self.findings.add_at(ALL_OF_MERGED, node.place, keyword, "merged into one schema");
            }
            operand.each_child(|part| {
                let part = self.flatten(part);
                self.merge(&mut node, part);
            });
        }
        node
    }

    pub(crate) fn merge(&mut self, node: &mut Node, mut part: Node) {
        if node.is_any() {
            // Findings about the constraints should point at where they were written.
            node.place = part.place;
        }
        self.bound_properties(node, &part);
        self.bound_properties(&mut part, node);
        node.set_types(node.types & part.types);
        for (keyword, operand) in
            part.entries.into_iter().filter(|(keyword, _)| *keyword != Keyword::Type)
        {
            let same_keyword =
                |(own, own_operand): &&mut (Keyword, Operand)| match (own_operand, &operand) {
                    (Operand::Extension(own), Operand::Extension(other)) => own.0 == other.0,
                    _ => *own == keyword,
                };
            let unmerged = match node.entries.iter_mut().find(same_keyword) {
                Some((_, own)) => self.join(keyword, own, operand),
                None => Some(operand),
            };
            node.entries.extend(unmerged.map(|operand| (keyword, operand)));
        }
    }

    /// To `other`, the properties that only `node` declares are additional ones.
    fn bound_properties(&mut self, node: &mut Node, other: &Node) {
        let rest = other
            .one(Keyword::AdditionalProperties)
            .filter(|&rest| !self.tree[rest].is_any() && !other.has(Keyword::PatternProperties));
        if let (Some(rest), Some(Operand::Named(properties))) =
            (rest, node.get_mut(Keyword::Properties))
        {
            for (_, id) in properties.iter_mut().filter(|(name, _)| other.property(name).is_none())
            {
                *id = self.both(*id, rest);
            }
        }
    }

    pub(crate) fn both(&mut self, first: Id, second: Id) -> Id {
        match (self.tree[first].entries.is_empty(), self.tree[second].entries.is_empty()) {
            (true, _) => second,
            (_, true) => first,
            _ => self.tree.combine(Keyword::AllOf, vec![first, second]),
        }
    }

    /// Makes `own` say what both say. Gives `other` back if it cannot.
    fn join(&mut self, keyword: Keyword, own: &mut Operand, other: Operand) -> Option<Operand> {
        use Keyword as K;
        match (keyword, own, other) {
            (
                K::Description,
                Operand::Data(Json::String(own)),
                Operand::Data(Json::String(other)),
            ) => {
                if !own.contains(other.as_str()) {
                    *own = if own.is_empty() { other } else { format!("{own}\n{other}").into() };
                }
            }
            _ if keyword.is_annotation() => {}
            (_, Operand::Data(own), Operand::Data(other)) if *own == other => {}
            (K::Required, Operand::Data(own), Operand::Data(Json::Array(other))) => {
                own.as_array_mut().into_iter().for_each(|own| own.extend(other.iter().cloned()));
            }
            (K::Enum, Operand::Data(own), Operand::Data(Json::Array(other))) => {
                let other = ValueIndex::new(other.iter());
                let is_shared = |value: &Json| other.position(value).is_some();
                own.as_array_mut().into_iter().for_each(|own| own.retain(is_shared));
            }
            (
                K::Minimum | K::ExclusiveMinimum | K::MinLength | K::MinItems | K::MinProperties,
                Operand::Data(own),
                Operand::Data(other),
            ) => {
                if other.as_f64() > own.as_f64() {
                    *own = other;
                }
            }
            (
                K::Maximum | K::ExclusiveMaximum | K::MaxLength | K::MaxItems | K::MaxProperties,
                Operand::Data(own),
                Operand::Data(other),
            ) => {
                if other.as_f64() < own.as_f64() {
                    *own = other;
                }
            }
            (
                K::Items | K::AdditionalProperties | K::PropertyNames,
                Operand::One(own),
                Operand::One(other),
            ) => *own = self.both(*own, other),
            // Each of them spares the keys that the other's part of the schema has evaluated.
            (K::UnevaluatedProperties, Operand::One(own), Operand::One(other)) => {
                *own = self.tree.combine(K::AnyOf, vec![*own, other])
            }
            (K::Properties | K::PatternProperties, Operand::Named(own), Operand::Named(other)) => {
                self.join_named(own, *other)
            }
            (K::PrefixItems, Operand::List(own), Operand::List(other)) => {
                for (index, item) in other.into_iter().enumerate() {
                    match own.get_mut(index) {
                        Some(slot) => *slot = self.both(*slot, item),
                        None => own.push(item),
                    }
                }
            }
            (_, _, other) => return Some(other),
        }
        None
    }

    fn join_named(&mut self, own: &mut Map<Id>, other: Map<Id>) {
        for (name, id) in other {
            let joined = own.get(&name).map_or(id, |&known| self.both(known, id));
            own.insert(name, joined);
        }
    }

    /// A source node that takes any value.
    pub(crate) fn anything(&mut self, beside: &Node) -> Id {
        self.tree.add(Node { was_boolean: true, ..Node::typed(beside.place, Types::ALL) })
    }

    /// A source node for what any of `ids` takes, with repeats left out.
    pub(crate) fn either(&mut self, ids: Vec<Id>) -> Id {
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
}
