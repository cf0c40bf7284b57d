//! Recognises the ways in which a schema says "one of these properties", as for a protobuf `oneof`.

use super::{Applied, Validation};
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Operand};

impl Validation<'_> {
    /// The given properties that exclude each other, if that is why `value` breaks the `not` of
    /// `owner`. Either it forbids a pair, or it applies only because another property is given.
    pub(super) fn excluded_by_not(
        &self,
        applied: &Applied<'_>,
        owner: Id,
        value: &Json,
    ) -> Option<Vec<Text>> {
        let not = self.tree.resolve(self.tree[owner].one(Keyword::Not)?);
        let alternatives = match self.tree[not].is_only(Keyword::AnyOf) {
            true => self.tree[not].branches(),
            false => std::slice::from_ref(&not),
        };
        let trigger = self.trigger(applied, owner, value);
        let mut names = Set::from_iter(trigger.clone());
        for &id in alternatives.iter().filter(|&&id| self.accepts(id, value)) {
            let present = self.only_required(id)?;
            (present.len() + usize::from(trigger.is_some()) == 2).then(|| names.extend(present))?;
        }
        (names.len() > 1).then(|| Vec::from_iter(names))
    }

    /// The property that each branch alone requires, if each has just one.
    #[inline(never)]
    pub(super) fn chosen_by(&self, branches: &[Id]) -> Option<Vec<Text>> {
        let all: Vec<_> = branches.iter().map(|&branch| self.applied(&[branch], None)).collect();
        let is_shared = |name: &Text| all.iter().all(|it| it.required.contains(name));
        let own = all.iter().map(|branch| {
            self.spend((all.len() * branch.required.len()) as u64).then_some(())?;
            let mut own = branch.required.iter().copied().filter(|name| !is_shared(name));
            own.next().filter(|_| own.next().is_none()).cloned()
        });
        let names: Set<Text> = own.collect::<Option<_>>()?;
        (names.len() > 1).then(|| Vec::from_iter(names))
    }

    /// For a value that no branch takes: the properties of which it lacks one, or has too many.
    #[inline(never)]
    pub(super) fn unmade_choice(&self, branches: &[Id], value: &Json) -> Option<Vec<Text>> {
        let (mut first_alone, names) = (value.as_object()?.clone(), self.chosen_by(branches)?);
        let given: Set<_> = names.iter().filter(|name| value.get(name).is_some()).collect();
        first_alone.retain(|key, _| given.get_index_of(&key).is_none_or(|at| at == 0));
        let first_alone = Json::from(first_alone);
        match given.len() {
            0 => Some(names.clone()),
            1 => None,
            _ => (branches.iter().any(|&branch| self.accepts(branch, &first_alone)))
                .then(|| given.into_iter().cloned().collect()),
        }
    }

    /// The given property because of which the subschema `id` applies.
    fn trigger(&self, applied: &Applied<'_>, id: Id, value: &Json) -> Option<Text> {
        let is_given = |name: &Text| value.get(name).is_some();
        let leads_here = |from: Id| self.tree.resolve(from) == id;
        self.spend(applied.nodes.len() as u64);
        applied.nodes().flat_map(|node| &node.entries).find_map(|entry| match entry {
            (Keyword::DependentSchemas, Operand::Named(schemas)) => {
                let found = schemas.iter().find(|(name, it)| leads_here(**it) && is_given(name));
                found.map(|(name, _)| name.clone())
            }
            (_, Operand::Conditional { when, then: Some(then), .. }) if leads_here(*then) => {
                self.only_required(*when).filter(|it| it.len() == 1)?.pop().filter(is_given)
            }
            _ => None,
        })
    }

    /// The names that a schema requires, if it asks nothing else of an object.
    fn only_required(&self, id: Id) -> Option<Vec<Text>> {
        let node = self.tree.resolved(id);
        let is_presence = |keyword| match keyword {
            Keyword::Properties => node.properties().all(|(_, id)| self.tree[id].is_any()),
            _ => matches!(keyword, Keyword::Type | Keyword::Required),
        };
        let asks_no_more = node.assertions().all(|(keyword, _)| is_presence(*keyword));
        asks_no_more.then(|| node.required().cloned().collect())
    }
}
