//! A schema as a list of cases, each without a reference, an `allOf` or a union.

use super::budget::Budget;
use super::gap::Step;
use super::side::Side;
use crate::json::{Json, Number, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Types};

const MAX_CASES: usize = 5000;

/// The nodes that apply to a value once a branch of each union is chosen. Null is no case.
#[derive(Clone)]
pub(super) struct Case<'a> {
    pub(super) side: &'a Side<'a>,
    pub(super) types: Types,
    pub(super) ids: Vec<Id>,
    /// Each node with a `oneOf`, and the branch that was chosen of it.
    pub(super) chosen: Vec<(Id, Id)>,
}

#[derive(Clone, Copy)]
enum Pending {
    Node(Id),
    Union(Id, Keyword),
}

impl<'a> Case<'a> {
    /// The cases of the values of `types` that all of `ids` take. `None` if there are too many.
    pub(super) fn all(
        side: &'a Side<'a>,
        ids: &[Id],
        types: Types,
        budget: &Budget,
    ) -> Option<Vec<Self>> {
        let empty = Self { side, types: types - Types::NULL, ids: Vec::new(), chosen: Vec::new() };
        let pending: Vec<_> = ids.iter().rev().copied().map(Pending::Node).collect();
        let (mut open, mut done) = (vec![(empty, pending)], Vec::new());
        while let Some((mut case, mut pending)) = open.pop() {
            budget.spend(1 + case.ids.len() / 16).filter(|()| done.len() < MAX_CASES)?;
            match pending.pop() {
                _ if case.types == Types::NONE => {}
                None => done.push(case),
                Some(Pending::Node(id)) => {
                    if !case.ids.contains(&id) {
                        case.add(id, &mut pending);
                    }
                    open.push((case, pending));
                }
                Some(Pending::Union(holder, keyword)) => {
                    for &branch in side.tree[holder].list(keyword).iter().rev() {
                        budget.spend(1 + case.ids.len() + pending.len())?;
                        let mut case = case.clone();
                        case.chosen.extend((keyword == Keyword::OneOf).then_some((holder, branch)));
                        open.push((case, [&pending[..], &[Pending::Node(branch)]].concat()));
                    }
                }
            }
        }
        Some(done)
    }

    fn add(&mut self, id: Id, pending: &mut Vec<Pending>) {
        let node = &self.side.tree[id];
        self.ids.push(id);
        self.types = self.types & node.admits;
        if matches!(node.data(Keyword::MultipleOf), Some(Json::Number(step)) if step.is_whole()) {
            self.types = self.types - (Types::NUMBER - Types::INTEGER);
        }
        for (keyword, operand) in node.entries.iter().rev() {
            match keyword {
                Keyword::AnyOf | Keyword::OneOf => pending.push(Pending::Union(id, *keyword)),
                Keyword::Ref | Keyword::AllOf => {
                    operand.each_child(|part| pending.push(Pending::Node(part)));
                }
                _ => {}
            }
        }
    }

    pub(super) fn of_type(&self, types: Types) -> Self {
        Self { types: self.types & types, ..self.clone() }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.ids.iter().map(|&id| &self.side.tree[id])
    }

    /// Each node that has `keyword`, with its operand.
    pub(super) fn entries(&self, keyword: Keyword) -> Vec<(Id, &'a Operand)> {
        self.ids.iter().filter_map(|&id| Some((id, self.side.tree[id].get(keyword)?))).collect()
    }

    pub(super) fn data(&self, keyword: Keyword) -> Vec<&'a Json> {
        self.nodes().filter_map(|node| node.data(keyword)).collect()
    }

    pub(super) fn numbers(&self, keyword: Keyword) -> Vec<&'a Number> {
        let number = |it: &'a Json| if let Json::Number(it) = it { Some(it) } else { None };
        self.data(keyword).into_iter().filter_map(number).collect()
    }

    pub(super) fn subschemas(&self, keyword: Keyword) -> Vec<Id> {
        self.nodes().filter_map(|node| node.one(keyword)).collect()
    }

    /// The least and the most characters, items or members, given the keywords for one of those.
    pub(super) fn sizes(&self, [least, most]: [Keyword; 2]) -> (usize, usize) {
        let counts = |keyword| self.numbers(keyword).into_iter().map(|it| it.to_f64() as usize);
        (counts(least).max().unwrap_or(0), counts(most).min().unwrap_or(usize::MAX))
    }

    pub(super) fn is_unique(&self) -> bool {
        self.data(Keyword::UniqueItems).contains(&&Json::Bool(true))
    }

    /// A list that has all its values, if it has a `const` or an `enum`.
    pub(super) fn choices(&self) -> Option<&'a [Json]> {
        self.nodes().filter_map(Node::choices).min_by_key(|choices| choices.len())
    }

    /// Its values that can be tried one by one: its choices, or else its booleans.
    pub(super) fn listed_values(&self) -> impl Iterator<Item = &'a Json> {
        static BOOLEANS: [Json; 2] = [Json::Bool(true), Json::Bool(false)];
        self.choices().unwrap_or(&BOOLEANS).iter().filter(|it| self.types.meets(Types::of(it)))
    }

    pub(super) fn may_take(&self, value: &Json) -> bool {
        self.types.meets(Types::of(value))
            && self.choices().is_none_or(|choices| choices.contains(value))
            && !self.side.refuses(&self.ids, value)
    }

    pub(super) fn declared(&self) -> Set<&'a Text> {
        self.nodes().flat_map(Node::properties).map(|(name, _)| name).collect()
    }

    pub(super) fn required(&self) -> Set<&'a Text> {
        self.nodes().flat_map(Node::required).collect()
    }

    /// Each property that asks for another, with that other.
    pub(super) fn dependencies(&self) -> Set<(&'a Text, &'a Text)> {
        let mut pairs = Set::default();
        for (given, names) in
            self.data(Keyword::DependentRequired).into_iter().filter_map(Json::as_object).flatten()
        {
            let names = names.as_array().unwrap_or_default().iter().filter_map(Json::as_text);
            pairs.extend(names.map(|name| (given, name)));
        }
        pairs
    }

    pub(super) fn key_patterns(&self) -> Set<&'a Text> {
        let tables = self.nodes().filter_map(|node| node.named(Keyword::PatternProperties));
        tables.flat_map(|table| table.keys()).collect()
    }

    /// The schemas of a property. A pattern that may or may not match the name adds none.
    pub(super) fn property(&self, name: &str) -> Vec<Id> {
        let mut ids = Vec::new();
        for node in self.nodes() {
            let mut is_covered = node.property(name).is_some();
            ids.extend(node.property(name));
            for (pattern, &id) in node.named(Keyword::PatternProperties).into_iter().flatten() {
                let matches = self.side.matches(pattern, name);
                is_covered |= matches != Some(false);
                ids.extend((matches == Some(true)).then_some(id));
                if self.side.budget.is_spent() {
                    break;
                }
            }
            ids.extend(node.one(Keyword::AdditionalProperties).filter(|_| !is_covered));
        }
        self.or_unevaluated(ids, Keyword::UnevaluatedProperties)
    }

    /// The nodes that apply to its values only on some condition, gathered as if they were a case.
    /// `inherited` are those that the conditions of outer values have for this part.
    pub(super) fn conditions(&self, inherited: &[Id], budget: &Budget) -> Option<Self> {
        let mut roots = inherited.to_vec();
        for keyword in [Keyword::If, Keyword::DependentSchemas, Keyword::Not] {
            for (_, operand) in self.entries(keyword) {
                operand.each_child(|id| roots.push(id));
            }
        }
        let ids = Vec::from_iter(self.side.tree.reachable(roots, Keyword::is_in_place));
        budget.spend(1 + ids.len())?;
        Some(Self { side: self.side, types: self.types, ids, chosen: Vec::new() })
    }

    /// Every property that it names in any way, be it only in an example.
    pub(super) fn mentioned(&self) -> Set<&'a Text> {
        let mut names = self.declared();
        names.extend(self.required());
        names.extend(self.dependencies().into_iter().flat_map(|(given, name)| [given, name]));
        let tables = self.nodes().filter_map(|node| node.named(Keyword::DependentSchemas));
        names.extend(tables.flat_map(|table| table.keys()));
        let objects = self.examples().chain(self.choices().unwrap_or_default());
        names.extend(objects.filter_map(Json::as_object).flat_map(|object| object.keys()));
        names
    }

    /// Its `examples` and its `default`.
    pub(super) fn examples(&self) -> impl Iterator<Item = &'a Json> + use<'a> {
        let lists = self.data(Keyword::Examples).into_iter().filter_map(Json::as_array);
        lists.flatten().chain(self.data(Keyword::Default))
    }

    /// The schemas of the part that `step` leads to.
    pub(super) fn part(&self, step: &Step) -> Vec<Id> {
        match step {
            Step::Property(name) => self.property(name),
            Step::Undeclared(pattern) => self.undeclared(pattern.as_ref()),
            Step::Key => self.subschemas(Keyword::PropertyNames),
            Step::Item(index) | Step::Items(index) => self.item(*index),
        }
    }

    /// The schemas of an undeclared key that matches `pattern` or, without one, matches none.
    pub(super) fn undeclared(&self, pattern: Option<&Text>) -> Vec<Id> {
        let matched = |node: &Node| node.named(Keyword::PatternProperties)?.get(pattern?).copied();
        let rest = |node: &Node| node.one(Keyword::AdditionalProperties);
        let ids = self.nodes().filter_map(|node| matched(node).or_else(|| rest(node)));
        self.or_unevaluated(ids.collect(), Keyword::UnevaluatedProperties)
    }

    pub(super) fn item(&self, index: usize) -> Vec<Id> {
        let ids = self.nodes().filter_map(|node| node.item(index));
        self.or_unevaluated(ids.collect(), Keyword::UnevaluatedItems)
    }

    /// How many items have a schema of their own.
    pub(super) fn prefix_length(&self) -> usize {
        self.nodes().map(|node| node.list(Keyword::PrefixItems).len()).max().unwrap_or(0)
    }

    fn or_unevaluated(&self, ids: Vec<Id>, keyword: Keyword) -> Vec<Id> {
        if ids.is_empty() { self.subschemas(keyword) } else { ids }
    }

    /// Whether the two surely share no value. Objects are told apart by a required property. With
    /// `only_tags` that must be one whose values both list, as the tag of a tagged union is.
    pub(super) fn excludes(&self, other: &Self, only_tags: bool, budget: &Budget) -> Option<bool> {
        if self.types & other.types != Types::OBJECT {
            return self.shares_no_value(other, budget);
        }
        let required = [self, other].map(Self::required);
        budget.spend(1 + required.iter().map(Set::len).sum::<usize>())?;
        'names: for name in required.into_iter().flatten() {
            let (own, others) = (self.property(name), other.property(name));
            if (self.side.admitted(&own) & other.side.admitted(&others)).meets(Types::NULL) {
                continue;
            }
            let own = Self::all(self.side, &own, Types::ALL, budget)?;
            let others = Self::all(other.side, &others, Types::ALL, budget)?;
            let are_tags =
                |all: &[Self]| !all.is_empty() && all.iter().all(|it| it.choices().is_some());
            if only_tags && !(are_tags(&own) && are_tags(&others)) {
                continue;
            }
            for (own, other) in own.iter().flat_map(|own| others.iter().map(move |it| (own, it))) {
                if !own.shares_no_value(other, budget)? {
                    continue 'names;
                }
            }
            return Some(true);
        }
        Some(false)
    }

    fn shares_no_value(&self, other: &Self, budget: &Budget) -> Option<bool> {
        let Some((own, others)) = self.choices().zip(other.choices()) else {
            return budget.spend(1).map(|()| !self.types.meets(other.types));
        };
        budget.spend(1 + own.len().saturating_mul(others.len()) / 16)?;
        Some(!own.iter().any(|it| others.contains(it)))
    }
}
