//! Makes up values for a schema. Those of a [`Case`] are guesses, which the judge then sifts.

use std::cell::{Cell, RefCell};
use std::iter::{empty, from_fn, once};

use foldhash::HashMap;

use super::case::Case;
use super::constraints::{ITEMS, MEMBERS};
use super::gap::Step;
use super::side::Side;
use crate::json::{Json, Map, Set, Text};
use crate::pattern::Variant;
use crate::schema::{Id, Keyword, Types};

/// The most that a made-up value may have.
pub(super) const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 32;

/// How many guesses are tried of each case and type.
pub(super) const TRIES: usize = 64;

pub(super) type Values<'a> = Box<dyn Iterator<Item = Json> + 'a>;

#[derive(Default)]
pub(super) struct Samples {
    /// `None` also while one is being looked for, which ends recursion.
    known: RefCell<HashMap<Vec<Id>, Option<Json>>>,
    /// How many values are being made, one inside another.
    depth: Cell<usize>,
}

impl<'a> Side<'a> {
    /// A value that all of `ids` take.
    pub(super) fn sample(&'a self, ids: &[Id]) -> Option<Json> {
        let Samples { known, depth } = &self.samples;
        if !known.borrow().contains_key(ids) && depth.get() < MAX_DEPTH {
            known.borrow_mut().insert(ids.to_vec(), None);
            let found = self.valid(ids, Types::ALL, TRIES).find(|it| it.depth() <= MAX_DEPTH);
            known.borrow_mut().insert(ids.to_vec(), found);
        }
        let sample = known.borrow().get(ids)?.clone()?;
        self.budget.spend(1 + sample.size() / 16).map(|()| sample)
    }

    /// Ends `guesses` once they have used up the budget.
    pub(super) fn within_budget(&'a self, guesses: Values<'a>) -> Values<'a> {
        Box::new(guesses.take_while(|it| self.budget.spend(1 + it.size() / 16).is_some()))
    }

    /// Values of `types` that all of `ids` take, with null last.
    pub(super) fn valid(&'a self, ids: &[Id], types: Types, tries: usize) -> Values<'a> {
        let cases = Case::all(self, ids, types, &self.budget).unwrap_or_default();
        let guesses = cases.into_iter().flat_map(move |case| case.values(tries));
        let ids = ids.to_vec();
        let guesses = guesses.chain(types.meets(Types::NULL).then_some(Json::Null));
        let mut valid =
            guesses.filter(move |it| it.size() <= 2 * MAX_BYTES && self.takes(&ids, it));
        // A recursive schema that refuses every guess would otherwise be tried ever deeper.
        let depth = &self.samples.depth;
        Box::new(from_fn(move || {
            depth.set(depth.get() + 1);
            let value = if depth.get() > MAX_DEPTH { None } else { valid.next() };
            depth.set(depth.get() - 1);
            value
        }))
    }
}

impl<'a> Case<'a> {
    /// The schema's own examples come first, and then up to `tries` guesses of each type.
    pub(super) fn values(&self, tries: usize) -> Values<'a> {
        let own = self.examples().take(4).chain(self.choices().unwrap_or_default());
        let case = self.clone();
        let kinds = [Types::STRING, Types::NUMBER, Types::BOOLEAN, Types::OBJECT, Types::ARRAY];
        let guesses = kinds.into_iter().flat_map(move |kind| -> Values<'a> {
            let all: Values<'a> = match kind {
                _ if case.choices().is_some() || !case.types.meets(kind) => Box::new(empty()),
                Types::STRING => case.strings(),
                Types::NUMBER => case.numbers_near(None),
                Types::BOOLEAN => Box::new([true, false].into_iter().map(Json::Bool)),
                Types::OBJECT => case.objects(Map::default()),
                _ => case.arrays(),
            };
            Box::new(all.take(tries))
        });
        let types = self.types;
        let all = self.side.within_budget(Box::new(own.cloned().chain(guesses)));
        Box::new(all.filter(move |it| types.meets(Types::of(it))))
    }

    /// Arrays of the usual lengths, and then with other first items.
    fn arrays(&self) -> Values<'a> {
        let (case, (least, most)) = (self.clone(), self.sizes(ITEMS));
        let usual = self.prefix_length().max(1).min(most).max(least);
        let plain = [usual, least, usual.saturating_add(1)]
            .into_iter()
            .filter_map(move |it| case.array(it, None));
        let case = self.clone();
        let firsts = once(()).flat_map(move |()| {
            let ids = [case.item(0), case.subschemas(Keyword::Contains)].concat();
            let case = case.clone();
            case.side
                .valid(&ids, Types::ALL, 8)
                .filter_map(move |it| case.array(usual, Some((0, it))))
        });
        Box::new(plain.chain(firsts))
    }

    /// An array of `length` items, one of which may be given with its index.
    pub(super) fn array(&self, length: usize, given: Option<(usize, Json)>) -> Option<Json> {
        let (mut items, mut bytes, prefix) = (Vec::new(), 0, self.prefix_length());
        let mut used: Set<Json> = given.iter().map(|(_, item)| item.clone()).collect();
        let (is_unique, mut distinct) = (self.is_unique(), None);
        for index in 0..length {
            let item = match &given {
                Some((at, item)) if *at == index => item.clone(),
                _ if is_unique => {
                    if index <= prefix || distinct.is_none() {
                        distinct = Some(self.side.valid(
                            &self.item(index),
                            Types::ALL,
                            TRIES.saturating_add(length),
                        ));
                    }
                    distinct.as_mut()?.find(|it| used.insert(it.clone()))?
                }
                _ => self.side.sample(&self.item(index))?,
            };
            bytes += item.size();
            items.push(Some(item).filter(|_| index == 0 || bytes <= MAX_BYTES)?);
        }
        Some(Json::array(items))
    }

    /// Objects that have the `given` members: the least one, then with each other property, with all
    /// of them, and with other values for each.
    pub(super) fn objects(&self, given: Map<Json>) -> Values<'a> {
        let Some(least) = self.object(given.clone(), 0) else { return Box::new(empty()) };
        let names: Vec<&Text> =
            self.declared().into_iter().filter(|it| !given.contains_key(it)).collect();
        let absent = Vec::from_iter(names.iter().copied().filter(|it| least.get(it).is_none()));
        let more = self
            .with_each(absent, given.clone(), |side, ids| Box::new(side.sample(ids).into_iter()));
        let varied = self.with_each(names, given.clone(), |side, ids| {
            Box::new(side.valid(ids, Types::ALL, 8).skip(1).take(4))
        });
        let (case, size) = (self.clone(), self.declared().len());
        let full = once(()).filter_map(move |()| case.object(given.clone(), size));
        Box::new(once(least).chain(more).chain(full).chain(varied))
    }

    /// For each of `names` in turn, objects that have the `given` members and one of its `values`.
    fn with_each(
        &self,
        names: Vec<&'a Text>,
        given: Map<Json>,
        values: fn(&'a Side<'a>, &[Id]) -> Values<'a>,
    ) -> Values<'a> {
        let (case, outer) = (self.clone(), self.clone());
        let members = names.into_iter().flat_map(move |name| {
            values(case.side, &case.property(name)).map(move |value| (name, value))
        });
        Box::new(members.filter_map(move |(name, value)| {
            let mut members = given.clone();
            members.insert(name.clone(), value);
            outer.object(members, 0)
        }))
    }

    /// The `given` members, those that are required, and further ones up to `size` where there are any.
    pub(super) fn object(&self, given: Map<Json>, size: usize) -> Option<Json> {
        let (declared, dependencies) = (self.declared(), self.dependencies());
        self.side.budget.spend(1 + (declared.len() + dependencies.len() + given.len()) / 4)?;
        let sample = |name: &Text| {
            given.get(name).cloned().or_else(|| self.side.sample(&self.property(name)))
        };
        let mut members = Map::default();
        for name in self.required().into_iter().chain(given.keys()) {
            members.insert(name.clone(), sample(name)?);
        }
        let size = size.max(self.sizes(MEMBERS).0);
        for name in declared {
            if members.len() < size && !members.contains_key(name) {
                members.extend(sample(name).map(|it| (name.clone(), it)));
            }
        }
        if members.len() < size {
            let pattern = self.key_patterns().first().copied();
            let value = self.side.sample(&self.undeclared(pattern));
            let keys = self.keys(pattern, size).map_while(|key| Some((key, value.clone()?)));
            for (key, value) in keys {
                self.side.budget.spend(1 + value.size() / 16)?;
                members.insert_if_absent(key, value);
                if members.len() >= size {
                    break;
                }
            }
        }
        while let Some((_, name)) = dependencies
            .iter()
            .find(|(by, name)| members.contains_key(by) && !members.contains_key(name))
        {
            self.side.budget.spend(dependencies.len())?;
            members.insert((*name).clone(), sample(name)?);
        }
        Some(members.into())
    }

    /// About `count` keys that it does not declare, which match `pattern` if one is given.
    fn keys(&self, pattern: Option<&Text>, count: usize) -> impl Iterator<Item = Text> + use<'a> {
        let (case, declared, tries) = (self.clone(), self.declared(), count.saturating_add(8));
        let keys: Values<'a> = match (pattern.cloned(), self.subschemas(Keyword::PropertyNames)) {
            (Some(pattern), _) => Box::new((0..tries).map_while(move |choice| {
                case.matching(&pattern, Variant { choice, is_mixed: false, length: 1 })
            })),
            (None, names) => self.side.valid(&names, Types::STRING, tries),
        };
        keys.filter_map(|it| it.as_text().cloned()).filter(move |it| !declared.contains(it))
    }

    /// Values that have `part` where `step` leads.
    pub(super) fn around(&self, step: &Step, part: Json) -> Values<'a> {
        let with = |key: Text, value: Json| Map::from_iter([(key, value)]);
        match step {
            Step::Property(name) => self.objects(with(name.clone(), part)),
            Step::Undeclared(pattern) => {
                let case = self.clone();
                let keys = self.keys(pattern.as_ref(), 0);
                Box::new(keys.flat_map(move |key| case.objects(with(key, part.clone())).take(4)))
            }
            Step::Key => {
                let member = part.as_text().and_then(|key| {
                    Some(with(key.clone(), self.side.sample(&self.property(key))?))
                });
                let case = self.clone();
                Box::new(member.into_iter().flat_map(move |it| case.objects(it)))
            }
            Step::Item(index) | Step::Items(index) => {
                let length = self.sizes(ITEMS).0.max(index + 1);
                Box::new(self.array(length, Some((*index, part))).into_iter())
            }
        }
    }
}
