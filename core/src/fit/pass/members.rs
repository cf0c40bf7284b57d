//! All the members that an object may have, including those that only a branch or a condition names.

use super::shape::NEVER_VALID;
use super::{Pass, Position};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// A property that a union's branch, a condition or `required` names is declared on the object.
const PROPERTY_DECLARED: Code = Code::new("property-declared", Grade::Exact);

/// An object is written as closed, because `propertyNames` lists only declared keys, or the required
/// ones reach `maxProperties`.
const OBJECT_FULL: Code = Code::new("object-full", Grade::Exact);

/// What an object says of the keys that it does not declare.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rest {
    #[default]
    Silent,
    Closed,
    Open(Id),
}

/// In source nodes. Every object that the schema takes, and that has no key on which the schema is
/// silent, fits these.
#[derive(Default)]
pub(crate) struct Members {
    pub(crate) properties: Map<Id>,
    pub(crate) required: Set<Text>,
    /// Names that a condition speaks of without saying what they hold.
    pub(crate) mentioned: Set<Text>,
    pub(crate) rest: Rest,
    /// The schema of undeclared keys, which names that are only required have too.
    pub(crate) shared: Option<Id>,
    /// An object of the properties that the target has no room for. They are written as undeclared keys.
    pub(crate) overflow: Option<Node>,
    /// What the branches say of themselves.
    pub(crate) descriptions: Set<Text>,
}

impl Pass<'_> {
    /// `node` is flattened and has no references.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn members(&mut self, node: &Node, at: &mut Position) -> Members {
        let mut members = Members {
            properties: node.named(Keyword::Properties).cloned().unwrap_or_default(),
            required: node.required().cloned().collect(),
            rest: self.rest_of(node),
            ..Members::default()
        };
        let is_closed = members.rest == Rest::Closed && node.has(Keyword::AdditionalProperties);
        let may_name_more = |(keyword, _): &(Keyword, Operand)| {
            keyword.is_in_place()
                || matches!(keyword, Keyword::DependentRequired | Keyword::Const | Keyword::Enum)
        };
        if !is_closed && node.entries.iter().any(may_name_more) {
            self.add_conditional_members(&mut members, node, at);
        }
        members
    }

    /// Adds what the branches and the conditions of `node` say of its keys.
    #[inline(never)]
    fn add_conditional_members(&mut self, members: &mut Members, node: &Node, at: &mut Position) {
        let is_bounded = node.has(Keyword::AdditionalProperties);
        // Any of several conditions may be the one that gives a property its value.
        let (mut branches, mut is_closed) = (Vec::new(), false);
        for entry in &node.entries {
            let mut cases: Vec<Vec<Option<Id>>> = Vec::new();
            match entry {
                (keyword, Operand::List(branches)) if keyword.is_union() => {
                    cases.push(branches.iter().copied().map(Some).collect())
                }
                (_, Operand::Conditional { when, then, otherwise }) => {
                    let asked = self.case(*when, at).unwrap_or_default();
                    members.mentioned.extend(
                        asked
                            .properties
                            .keys()
                            .cloned()
                            .chain(asked.required)
                            .chain(asked.mentioned),
                    );
                    // Under `unevaluatedProperties`, what `if` lets through counts as evaluated.
                    if let (Rest::Open(_), false) = (asked.rest, is_bounded) {
                        members.rest = Rest::Open(self.anything(node));
                    }
                    cases.push(vec![*then, *otherwise]);
                }
                (Keyword::DependentSchemas, Operand::Named(schemas)) => {
                    members.mentioned.extend(schemas.keys().cloned());
                    cases.extend(schemas.values().map(|&schema| vec![Some(schema), None]));
                }
                (Keyword::DependentRequired, Operand::Data(Json::Object(lists))) => {
                    let needed = lists
                        .values()
                        .filter_map(Json::as_array)
                        .flatten()
                        .filter_map(Json::as_text);
                    members.mentioned.extend(lists.keys().chain(needed).cloned());
                }
                // Only at the root can an object with an enum come here.
                (Keyword::Const | Keyword::Enum, _) => {
                    members.rest = Rest::Open(self.anything(node))
                }
                _ => {}
            }
            for case in cases {
                let alternatives: Vec<Members> = case
                    .into_iter()
                    .filter_map(|id| id.map_or(Some(Members::default()), |id| self.case(id, at)))
                    .collect();
                if let Some((first, others)) = alternatives.split_first() {
                    let is_shared =
                        |name: &&Text| others.iter().all(|other| other.required.contains(*name));
                    members.required.extend(first.required.iter().filter(is_shared).cloned());
                }
                is_closed |= alternatives.iter().all(|branch| branch.rest == Rest::Closed);
                branches.extend(alternatives);
            }
        }
        let rests = self.hoist(members, branches, node);
        if !is_bounded && !rests.is_empty() {
            members.rest = Rest::Open(self.either(rests));
        } else if !is_bounded && is_closed {
            members.rest = Rest::Closed;
        }
    }

    /// Declares the names that are only required or mentioned, and drops those that cannot be sent.
    pub(crate) fn complete(&mut self, members: &mut Members, node: &Node, is_free_form: bool) {
        if is_free_form {
            members.rest = Rest::Open(self.anything(node));
        }
        for name in members.required.iter().chain(&members.mentioned) {
            if !members.properties.contains_key(name) {
                let values = if let Rest::Open(values) = members.rest {
                    values
                } else {
                    self.anything(node)
                };
                members.properties.insert(name.clone(), values);
            }
        }
        if members.properties.len() > node.properties().count() {
            let message =
                "declares the properties that only its branches, conditions or `required` named";
            self.findings.add(PROPERTY_DECLARED, node.place, message);
        }
        let names = node.one(Keyword::PropertyNames).and_then(|id| self.listed_names(id));
        let most = node.data(Keyword::MaxProperties).and_then(Json::as_f64);
        let is_full = most.is_some_and(|most| most <= members.required.len() as f64);
        if let Rest::Open(values) = members.rest {
            members.shared = Some(values);
            let is_declared = |name: &Text| members.properties.contains_key(name);
            if is_full || names.as_ref().is_some_and(|names| names.iter().all(is_declared)) {
                self.findings.add(OBJECT_FULL, node.place, "closed, since no other key is valid");
                members.rest = Rest::Closed;
            }
        }
        members.properties.retain(|name, &mut id| {
            let is_barred = is_full || names.as_ref().is_some_and(|names| !names.contains(name));
            let is_idle = (is_barred || self.tree[id].admits == Types::NONE)
                && !members.required.contains(name);
            if is_idle {
                let message = "left out, since no value is valid for it";
                self.findings.add(NEVER_VALID, self.tree[id].place, message);
            }
            !is_idle
        });
        if members.properties.len() > self.allowance.width {
            self.overflow(members, node);
        }
    }

    /// All the keys that a `propertyNames` may take, if it lists them.
    fn listed_names(&self, id: Id) -> Option<Set<Text>> {
        let node = &self.tree[id];
        if !node.admits.meets(Types::STRING) {
            return Some(Set::default());
        }
        if let Some(values) = node.choices() {
            return Some(values.iter().filter_map(Json::as_text).cloned().collect());
        }
        let mut parts = node.list(Keyword::AllOf).iter().copied().chain(node.one(Keyword::Ref));
        parts.find_map(|part| self.listed_names(part)).or_else(|| {
            let each = node.branches().iter().map(|&branch| self.listed_names(branch));
            let lists = each.collect::<Option<Vec<_>>>().filter(|lists| !lists.is_empty())?;
            Some(lists.into_iter().flatten().collect())
        })
    }

    /// Keeps as many properties as the allowance has room for, the required ones first.
    #[inline(never)]
    fn overflow(&mut self, members: &mut Members, node: &Node) {
        let mut kept = Vec::from_iter(std::mem::take(&mut members.properties));
        kept.sort_by_cached_key(|(name, _)| usize::from(!members.required.contains(name)));
        let moved = Map::from_members(kept.split_off(self.allowance.width));
        members.properties = Map::from_members(kept);
        let required = members.required.iter().filter(|name| moved.contains_key(name));
        let required = Json::array(required.cloned().map(Json::String));
        let others = Node::typed(node.place, Types::OBJECT)
            .with(Keyword::Properties, Operand::Named(Box::new(moved)))
            .with(Keyword::Required, Operand::Data(required));
        members.overflow = Some(others);
        members.rest = Rest::Open(self.anything(node));
    }

    fn rest_of(&mut self, node: &Node) -> Rest {
        let mut values: Vec<Id> = node
            .named(Keyword::PatternProperties)
            .into_iter()
            .flat_map(Map::values)
            .copied()
            .collect();
        let stated =
            node.one(Keyword::AdditionalProperties).or(node.one(Keyword::UnevaluatedProperties));
        if stated.is_none() && values.is_empty() {
            return Rest::Silent;
        }
        values.extend(
            stated.or_else(|| node.properties().next().is_none().then(|| self.anything(node))),
        );
        values.retain(|&id| self.tree[id].admits != Types::NONE);
        if values.is_empty() { Rest::Closed } else { Rest::Open(self.either(values)) }
    }

    /// The members of one branch, unless it takes no object.
    fn case(&mut self, id: Id, at: &mut Position) -> Option<Members> {
        if !self.tree[id].admits.meets(Types::OBJECT) {
            return None;
        }
        let opened = self.refs.open.len();
        let (mut node, mut inner) = (self.flatten(id), *at);
        self.inline(&mut node, &mut inner, true);
        at.references = at.references.max(usize::from(inner.references > 0));
        let mut members = self.members(&node, at);
        members.descriptions.extend(node.description().cloned());
        self.refs.open.truncate(opened);
        Some(members)
    }

    /// Declares the properties of `branches`, and gives the schemas that undeclared keys may have.
    fn hoist(&mut self, members: &mut Members, branches: Vec<Members>, node: &Node) -> Vec<Id> {
        let rest_of = |branch: &Members| match (branch.rest, members.rest) {
            (Rest::Open(rest), _) | (Rest::Silent, Rest::Open(rest)) => Some(rest),
            _ => None,
        };
        let mut rests: Set<Id> = branches.iter().filter_map(rest_of).collect();
        let mut hoisted: Map<(Vec<Id>, Set<usize>)> = Map::default();
        for (index, branch) in branches.iter().enumerate() {
            for (name, &id) in
                branch.properties.iter().filter(|(name, _)| !members.properties.contains_key(name))
            {
                hoisted.insert_if_absent(name.clone(), Default::default());
                if let Some((schemas, declarers)) = hoisted.get_mut(name) {
                    schemas.push(id);
                    declarers.insert(index);
                }
            }
        }
        let open: Vec<(usize, Id)> = branches
            .iter()
            .enumerate()
            .filter_map(|(index, branch)| Some((index, rest_of(branch)?)))
            .collect();
        for branch in &branches {
            let unstated = branch
                .required
                .iter()
                .chain(&branch.mentioned)
                .filter(|name| !branch.properties.contains_key(name));
            for name in unstated {
                match hoisted.get_mut(name) {
                    Some((schemas, _)) => schemas.push(self.anything(node)),
                    None => drop(members.mentioned.insert(name.clone())),
                }
            }
        }
        for (name, (mut schemas, declarers)) in hoisted {
            schemas.extend(
                open.iter().filter(|(index, _)| !declarers.contains(index)).map(|(_, rest)| *rest),
            );
            members.properties.insert(name, self.either(schemas));
        }
        if let Rest::Open(own) = members.rest {
            rests.insert(own);
        }
        members.descriptions.extend(branches.into_iter().flat_map(|branch| branch.descriptions));
        rests.into_iter().collect()
    }
}
