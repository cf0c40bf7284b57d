//! Explains a union through the one branch that the value was meant for, where that is clear.

use super::Judge;
use super::explain::Explainer;
use crate::call::phrase;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Types};
use crate::validate::Step;

/// A property that has its own few values in every branch.
pub(crate) struct Tag {
    name: Text,
    /// For each branch.
    values: Vec<Vec<Json>>,
}

impl Judge<'_> {
    fn choices_of(&self, id: Id, value: &Json) -> Option<&[Json]> {
        self.parts(&[id], value).into_iter().find_map(Node::choices)
    }

    fn tag(&self, branches: &[Id], value: &Json) -> Option<Tag> {
        let parts: Vec<Vec<&Node>> =
            branches.iter().map(|&branch| self.parts(&[branch], value)).collect();
        let values_in = |parts: &Vec<&Node>, name: &Text| {
            parts
                .iter()
                .filter_map(|node| node.property(name))
                .find_map(|id| self.choices_of(id, &Json::Bool(true)))
                .map(<[Json]>::to_vec)
        };
        let tags =
            parts.first()?.iter().flat_map(|node| node.properties()).filter_map(|(name, _)| {
                let values: Vec<Vec<Json>> =
                    parts.iter().map(|parts| values_in(parts, name)).collect::<Option<_>>()?;
                values
                    .windows(2)
                    .any(|pair| pair.first() != pair.last())
                    .then(|| Tag { name: name.clone(), values })
            });
        // The fewer values the branches share, the better it tells them apart.
        tags.min_by_key(|tag| {
            let all = tag.values.iter().flatten().map(Json::to_string);
            all.clone().count() - all.collect::<Set<_>>().len()
        })
    }

    /// Whether the object has the branch's required keys and none that it does not declare.
    fn has_keys_of(&self, branch: Id, value: &Json) -> bool {
        let parts = self.parts(&[branch], value);
        let is_declared = |key: &Text| parts.iter().any(|node| node.property(key).is_some());
        let declares_any = parts.iter().any(|node| node.has(Keyword::Properties));
        parts.iter().flat_map(|node| node.required()).all(|name| value.get(name).is_some())
            && (!declares_any
                || value.as_object().is_some_and(|members| members.keys().all(is_declared)))
    }

    /// The branches that the value may have been meant for. An error is a tag that names none.
    pub(crate) fn meant(&self, branches: &[Id], value: &Json) -> Result<Vec<Id>, Tag> {
        let is_like = |types: Types| {
            types.meets(Types::of(value))
                || (types.meets(Types::NUMBER) && Types::NUMBER.meets(Types::of(value)))
        };
        let mut meant: Vec<Id> =
            branches.iter().copied().filter(|&branch| is_like(self.tree[branch].admits)).collect();
        if value.as_object().is_none() || meant.len() < 2 {
            return Ok(meant);
        }
        let tag = self.tag(&meant, value);
        if let Some((tag, given)) = tag.as_ref().and_then(|tag| Some((tag, value.get(&tag.name)?)))
        {
            meant = meant
                .into_iter()
                .zip(&tag.values)
                .filter(|(_, values)| values.contains(given))
                .map(|(id, _)| id)
                .collect();
        }
        let keyed: Vec<Id> =
            meant.iter().copied().filter(|&branch| self.has_keys_of(branch, value)).collect();
        match tag {
            Some(tag)
                if meant.is_empty() || (value.get(&tag.name).is_none() && keyed.is_empty()) =>
            {
                Err(tag)
            }
            _ => Ok(if keyed.is_empty() { meant } else { keyed }),
        }
    }
}

impl Explainer<'_> {
    pub(crate) fn union(&mut self, keyword: Keyword, branches: &[Id], value: &Json) {
        let judge = self.judge;
        let shapes = || judge.tree.sketch_branches(branches);
        match branches.iter().filter(|&&branch| judge.accepts(branch, value)).take(2).count() {
            0 => {}
            2 if keyword == Keyword::OneOf => {
                return self.fault(keyword, format!("must match only one of {}", shapes()));
            }
            _ => return,
        }
        let listed: Option<Vec<&[Json]>> =
            branches.iter().map(|&branch| judge.choices_of(branch, value)).collect();
        match (listed, judge.meant(branches, value)) {
            (Some(lists), _) => self.fault(
                Keyword::Enum,
                format!("must be one of {}", phrase::listed(&lists.concat())),
            ),
            (_, Ok(meant)) if meant.len() == 1 => self.value(&meant, value),
            (_, Ok(_)) => self.fault(keyword, format!("must match one of {}", shapes())),
            (_, Err(Tag { name, values })) => {
                let (keyword, lead) = if value.get(&name).is_some() {
                    (Keyword::Enum, "")
                } else {
                    (Keyword::Required, "is required, and ")
                };
                let mut values = values.concat();
                values.dedup();
                self.at(Step::Key(name), |explainer| {
                    explainer
                        .fault(keyword, format!("{lead}must be one of {}", phrase::listed(&values)))
                });
            }
        }
    }
}
