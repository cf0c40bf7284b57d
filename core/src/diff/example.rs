//! Looks for a whole value that shows a gap: one that the sender allows and the receiver refuses.

use std::iter::once;

use super::case::Case;
use super::constraints::ITEMS;
use super::gap::{Gap, Probe, Step};
use super::samples::{TRIES, Values};
use super::walk::{Found, Place, Walk};
use crate::json::{Json, Map};
use crate::schema::{Id, Keyword as K, Operand, Types};

/// How many guesses are tried for a gap. A pattern has about 200.
const GUESSES: usize = 300;

impl<'a> Walk<'a> {
    pub(super) fn example(&self, Found { place, case, gap }: &Found<'a>) -> Option<Json> {
        self.sent.budget.spend(1)?;
        let guesses = match (&gap.probe, case) {
            (Probe::Listed(values), _) => Box::new(values.clone().into_iter()),
            (Probe::OfTypes(types), None) => self.sent.valid(&place.sent, *types, TRIES),
            (_, Some(case)) => self.guesses(case, gap)?,
            _ => return None,
        };
        let guesses = self.sent.within_budget(guesses);
        let is_to_blame = |value: &Json| match gap.probe {
            Probe::Against(id, keyword) => self.breaks(id, keyword, value),
            _ => true,
        };
        let shown = guesses.take(GUESSES).filter(|it| is_to_blame(it) && self.shows(place, it));
        shown.take(4).find_map(|value| self.wrapped(place, value))
    }

    fn shows(&self, place: &Place<'_>, value: &Json) -> bool {
        self.sent.takes(&place.sent, value) && self.received.refuses(&place.received, value)
    }

    /// Builds the rest of the value around a part, outwards.
    fn wrapped(&self, mut place: &Place<'a>, mut value: Json) -> Option<Json> {
        while let Some((parent, case, step)) = &place.parent {
            value = case.around(step, value).take(TRIES).find(|it| self.shows(parent, it))?;
            place = parent;
        }
        Some(value)
    }

    /// Whether this keyword refuses the value, so that the example is one of this change.
    fn breaks(&self, id: Id, keyword: K, value: &Json) -> bool {
        match (self.received.tree[id].data(keyword), value) {
            (Some(Json::Number(limit)), Json::Number(number)) => match keyword {
                K::Minimum => number < limit,
                K::Maximum => number > limit,
                K::ExclusiveMinimum => number <= limit,
                K::ExclusiveMaximum => number >= limit,
                _ => !number.is_multiple_of(limit),
            },
            _ => self.received.refuses_for(id, keyword, value),
        }
    }

    fn guesses(&self, case: &Case<'a>, gap: &Gap) -> Option<Values<'a>> {
        Some(match &gap.probe {
            Probe::Nothing | Probe::Effect | Probe::Listed(_) => return None,
            Probe::OfTypes(types) => case.of_type(*types).values(GUESSES),
            Probe::With(step) => with(case, step.clone()),
            Probe::Without(given) => {
                let mut members = Map::default();
                if let Some(name) = given {
                    members.insert(name.clone(), self.sent.sample(&case.property(name))?);
                }
                let name = gap.name.clone()?;
                Box::new(case.objects(members).filter(move |it| it.get(&name).is_none()))
            }
            Probe::Against(id, keyword) => {
                self.against(case, *keyword, self.received.tree[*id].get(*keyword)?)?
            }
        })
    }

    /// Values of `case` that may break a keyword of the receiver's.
    fn against(&self, case: &Case<'a>, keyword: K, operand: &'a Operand) -> Option<Values<'a>> {
        let limit =
            if let Operand::Data(Json::Number(limit)) = operand { Some(limit) } else { None };
        let count = limit.map_or(0, |it| it.to_f64() as usize);
        let size = match keyword {
            K::MinLength | K::MinItems | K::MinProperties => count.checked_sub(1)?,
            _ => count.saturating_add(1),
        };
        let is_past_limit = move |it: &Json| {
            let length = it.as_str().map(|text| text.chars().count());
            let length = length.or(it.as_array().map(<[_]>::len)).or(it.as_object().map(Map::len));
            length.is_some_and(|it| if size < count { it < count } else { it > count })
        };
        let sized: Values<'a> = match keyword {
            K::MinLength | K::MaxLength => {
                Box::new(case.strings_of_length(size).chain(case.strings()))
            }
            K::MinItems | K::MaxItems => {
                Box::new(case.array(size, None).into_iter().chain(case.values(4)))
            }
            K::MinProperties | K::MaxProperties => {
                Box::new(case.object(Map::default(), size).into_iter().chain(case.values(4)))
            }
            K::UniqueItems => {
                let length =
                    case.sizes(ITEMS).0.max(case.prefix_length() + 2).min(case.sizes(ITEMS).1);
                return Some(Box::new(case.array(length, None).into_iter()));
            }
            // A new pattern often only spells out the format, which callers kept to anyway.
            K::Pattern if case.pattern().is_none() && !case.usual_strings().is_empty() => {
                let usual = case.usual_strings().into_iter().take(1);
                let both = usual.flat_map(|it| [it.to_owned(), it.replace("https:", "http:")]);
                return Some(Box::new(both.map(Json::string)));
            }
            K::DependentSchemas => {
                let Operand::Named(table) = operand else { return None };
                let own = case.clone();
                let triggered =
                    table.keys().flat_map(move |it| with(&own, Step::Property(it.clone())));
                return Some(Box::new(self.modelled_on(case, operand).chain(triggered)));
            }
            _ if limit.is_some() && case.types.meets(Types::NUMBER) => {
                return Some(case.numbers_near(limit));
            }
            _ => {
                return Some(Box::new(self.modelled_on(case, operand).chain(case.values(GUESSES))));
            }
        };
        Some(Box::new(sized.take(TRIES).filter(is_past_limit)))
    }

    /// Values of `case` like those of the receiver's subschemas, such as of a `not` or an `if`.
    fn modelled_on(&self, case: &Case<'a>, operand: &Operand) -> Values<'a> {
        let (mut ids, case, received) = (Vec::new(), case.clone(), self.received);
        operand.each_child(|id| ids.push(id));
        let types = case.types;
        let models = ids.into_iter().flat_map(move |id| received.valid(&[id], types, 8).take(4));
        Box::new(models.take(32).flat_map(move |model| -> Values<'a> {
            let Some(members) = model.as_object() else { return Box::new(once(model)) };
            let own = members.iter().filter_map(|(name, value)| {
                let ids = case.property(name);
                let value = case.side.takes(&ids, value).then(|| value.clone());
                Some((name.clone(), value.or_else(|| case.side.sample(&ids))?))
            });
            Box::new(case.objects(own.collect()).take(4))
        }))
    }
}

/// Values of `case` that have the part which `step` leads to.
fn with<'a>(case: &Case<'a>, step: Step) -> Values<'a> {
    let (case, ids) = (case.clone(), case.part(&step));
    let others = case.side.valid(&ids, Types::ALL, 1).take(8);
    let parts = case.side.sample(&ids).into_iter().chain(others);
    Box::new(parts.flat_map(move |it| case.around(&step, it).take(TRIES / 2)))
}
