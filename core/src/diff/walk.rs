//! Walks two schemas side by side, shallowest places first, and collects their gaps.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashSet;

use super::alike::Likeness;
use super::budget::{Budget, STEPS_TO_KEEP};
use super::case::Case;
use super::gap::{Gap, NOT_COMPARED, Probe, Sender, Step, listed};
use super::members::{Comparison, Part};
use super::side::Side;
use super::unenforced::ACTIVE_ANNOTATIONS;
use crate::json::{Json, Set, Text};
use crate::schema::{Detail, Id, Keyword, Types};

/// A place in a value, with the schemas that each side applies there.
pub(super) struct Place<'a> {
    /// The place around it, the sender's case there, and the way from there to here.
    pub(super) parent: Option<(Rc<Place<'a>>, Case<'a>, Step)>,
    pub(super) sent: Vec<Id>,
    pub(super) received: Vec<Id>,
    /// What the sender's conditions further out say about this place.
    conditions: Vec<Id>,
    types: Types,
    pub(super) path: String,
    depth: usize,
}

/// A gap, and where it is.
pub(super) struct Found<'a> {
    pub(super) place: Rc<Place<'a>>,
    /// The sender's case that has the gap, unless all its cases there are meant.
    pub(super) case: Option<Case<'a>>,
    pub(super) gap: Gap,
}

/// What a comparison of two schemas works with.
pub(super) struct Walk<'a> {
    pub(super) sender: Sender,
    pub(super) sent: &'a Side<'a>,
    pub(super) received: &'a Side<'a>,
    pub(super) alike: Likeness<'a>,
    pub(super) budget: &'a Budget,
}

#[derive(Default)]
struct Progress<'a> {
    found: Vec<Found<'a>>,
    pending: VecDeque<Rc<Place<'a>>>,
    /// The pairs of objects or arrays that were compared, so a shared definition is reported once.
    compared: HashSet<(bool, [Vec<Id>; 3])>,
}

impl<'a> Progress<'a> {
    fn add(&mut self, gaps: Vec<Gap>, place: &Rc<Place<'a>>, case: Option<&Case<'a>>) {
        let found = |gap| Found { place: place.clone(), case: case.cloned(), gap };
        self.found.extend(gaps.into_iter().map(found));
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(sender: Sender, [old, new]: [&'a Side<'a>; 2], budget: &'a Budget) -> Self {
        let (sent, received) = sender.pick((old, new), (new, old));
        let alike = Likeness::new([&sent.tree, &received.tree], budget);
        Self { sender, sent, received, alike, budget }
    }

    /// The gaps for values of `types` that nest at most `max_depth` deep.
    pub(super) fn gaps(&self, types: Types, max_depth: usize) -> Vec<Found<'a>> {
        let (sent, received, path) = (vec![Id::ROOT], vec![Id::ROOT], "$".to_owned());
        let root =
            Place { parent: None, sent, received, conditions: vec![], types, path, depth: 0 };
        let mut progress = Progress { pending: [Rc::new(root)].into(), ..Progress::default() };
        while let Some(place) = progress.pending.pop_front() {
            if place.depth > max_depth || self.visit(&place, &mut progress).is_none() {
                let message = "is too complex to be compared in full";
                let gap = Gap::new(NOT_COMPARED, message, Probe::OfTypes(place.types));
                progress.add(vec![gap], &place, None);
                if self.budget.is_spent() {
                    break;
                }
            }
        }
        progress.found
    }

    /// `None` if the place cannot be compared in full.
    fn visit(&self, place: &Rc<Place<'a>>, progress: &mut Progress<'a>) -> Option<()> {
        self.budget.spend(1 + place.path.len() / 16)?;
        if self.alike.schemas(&place.sent, &place.received) {
            return Some(());
        }
        let sent = Case::all(self.sent, &place.sent, place.types, self.budget)?;
        let received = Case::all(self.received, &place.received, place.types, self.budget)?;
        let types_of = |side: &Side<'_>, ids: &[Id], cases: &[Case<'_>]| {
            cases
                .iter()
                .fold(side.admitted(ids) & place.types & Types::NULL, |all, it| all | it.types)
        };
        let taken = types_of(self.received, &place.received, &received);
        let lost = types_of(self.sent, &place.sent, &sent) - taken;
        self.budget
            .spend(sent.iter().chain(&received).filter_map(Case::choices).map(<[_]>::len).sum())?;
        let mut gaps = Vec::from_iter(self.lost_types(lost, taken));
        gaps.extend(self.lost_choices(place, &sent, taken));
        for keyword in ACTIVE_ANNOTATIONS {
            gaps.extend(self.changed_annotation(keyword, [&sent, &received]));
        }
        progress.add(gaps, place, None);
        progress.add(self.unchecked_on_choices(&sent, &received)?, place, None);
        for case in sent.iter().filter(|case| case.choices().is_none()) {
            for kind in [Types::STRING, Types::NUMBER, Types::ARRAY, Types::OBJECT] {
                let case = case.of_type(kind & taken);
                if case.types != Types::NONE {
                    let is_branch = sent.iter().filter(|it| it.types.meets(kind)).nth(1).is_some();
                    self.compare_case(place, &case, is_branch, &received, progress)?;
                }
            }
        }
        Some(())
    }

    fn lost_types(&self, lost: Types, taken: Types) -> Option<Gap> {
        let mut names = lost.joined(" or ");
        if taken.meets(Types::INTEGER) {
            names = names.replace("number", "fractions");
        }
        let message = self.sender.allows(if taken == Types::NONE { "any value" } else { &names });
        (lost != Types::NONE).then(|| Gap::new("type", message, Probe::OfTypes(lost)))
    }

    /// Where the sender's values can be listed, each is tried.
    fn lost_choices(&self, place: &Place<'_>, sent: &[Case<'_>], taken: Types) -> Option<Gap> {
        let values = sent.iter().flat_map(Case::listed_values);
        let values: Set<&Json> = values.filter(|it| taken.meets(Types::of(it))).collect();
        let is_lost = |it: &&Json| {
            !self.received.takes(&place.received, it) && !self.sent.refuses(&place.sent, it)
        };
        let lost: Vec<Json> = values.into_iter().filter(is_lost).cloned().collect();
        (!lost.is_empty())
            .then(|| Gap::new("enum", self.sender.allows(&listed(&lost)), Probe::Listed(lost)))
    }

    /// Compares a case of one type with the receiver's that is most like it, and queues their parts.
    fn compare_case(
        &self,
        place: &Rc<Place<'a>>,
        case: &Case<'a>,
        is_branch: bool,
        received: &[Case<'a>],
        progress: &mut Progress<'a>,
    ) -> Option<()> {
        self.budget.spend(received.len())?;
        let of_type = || received.iter().filter(|it| it.types.meets(case.types));
        let unlisted: Vec<_> = of_type().filter(|it| it.choices().is_none()).collect();
        let conditions = case.conditions(&place.conditions, self.budget)?;
        let known_keys = case.known_keys(&conditions, place.parent.is_none());
        let is_in_union = is_branch || unlisted.len() > 1;
        let Some((other, Comparison { mut gaps, parts })) =
            self.nearest(case, &unlisted, is_in_union, known_keys.as_ref())?
        else {
            let gap = if unlisted.is_empty() {
                let choices = Set::from_iter(of_type().flat_map(Case::listed_values).take(100));
                let choices = Some(format!("[{}]", listed(choices)));
                let message = self.sender.changed(Keyword::Enum, None, choices);
                Gap::new("enum", message, Probe::OfTypes(case.types))
            } else {
                self.lost_branch(case)
            };
            progress.add(vec![gap], place, Some(case));
            return self.budget.spend(STEPS_TO_KEEP + case.ids.len());
        };
        let pair = (case.types == Types::ARRAY, [case, other, &conditions].map(identity));
        if !parts.is_empty() && !progress.compared.insert(pair) {
            return Some(());
        }
        gaps.extend(self.overlaps(case, other)?);
        let cost = STEPS_TO_KEEP + place.path.len() / 16 + case.ids.len() + conditions.ids.len();
        self.budget.spend((gaps.len() + parts.len()).saturating_mul(cost))?;
        progress.add(gaps, place, Some(case));
        for Part { step, sent, received } in parts {
            let types = if matches!(step, Step::Key) { Types::STRING } else { Types::ALL };
            let (path, depth) = (place.path.clone() + &step.written(), place.depth + 1);
            let conditions = conditions.part(&step);
            let parent = Some((place.clone(), case.clone(), step));
            let part = Place { parent, sent, received, conditions, types, path, depth };
            progress.pending.push_back(Rc::new(part));
        }
        Some(())
    }

    fn lost_branch(&self, case: &Case<'_>) -> Gap {
        let last = case.ids.iter().rfind(|&&id| self.sent.tree[id].has(Keyword::Properties));
        let sketch = last.map(|&id| self.sent.tree.sketch(id, Detail::Condition));
        let message = self.sender.allows(sketch.as_deref().unwrap_or("one of its shapes"));
        Gap::new("branch", message, Probe::OfTypes(case.types))
    }

    /// The one of `others` that differs least from `case`, leaving out those with another tag. Any
    /// would be sound, since one that has no gaps takes the whole case. The nearest reads best.
    fn nearest<'c>(
        &self,
        case: &Case<'a>,
        others: &[&'c Case<'a>],
        is_in_union: bool,
        known_keys: Option<&Set<&Text>>,
    ) -> Option<Option<(&'c Case<'a>, Comparison)>> {
        let (mut nearest, mut least) = (None, usize::MAX);
        for &other in others {
            if is_in_union && case.excludes(other, true, self.budget)? {
                continue;
            }
            let mut found = self.members(case, other, known_keys)?;
            found.gaps.extend(self.constraints(case, other)?);
            let differs =
                |part: &&Part| others.len() > 1 && !self.alike.schemas(&part.sent, &part.received);
            let distance = 2 * found.gaps.len() + found.parts.iter().filter(differs).count();
            if distance < least {
                (nearest, least) = (Some((other, found)), distance);
            }
            if distance == 0 {
                break;
            }
        }
        Some(nearest)
    }
}

/// The nodes that say something themselves, which all uses of a definition share.
fn identity(case: &Case<'_>) -> Vec<Id> {
    let only_leads_on = |keyword| matches!(keyword, Keyword::Ref | Keyword::AllOf | Keyword::AnyOf);
    let says =
        |id: &Id| case.side.tree[*id].assertions().any(|(keyword, _)| !only_leads_on(*keyword));
    case.ids.iter().copied().filter(says).collect()
}
