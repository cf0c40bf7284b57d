//! Walks two schemas side by side, shallowest places first, and collects their gaps.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashSet;

use super::alike::{Likeness, NOTES};
use super::budget::Budget;
use super::case::Case;
use super::gap::{Gap, NOT_COMPARED, Probe, Sender, Step, listed};
use super::members::Part;
use super::side::Side;
use crate::json::{Json, Set};
use crate::schema::{Detail, Id, Keyword, Types};

/// What a place or a gap costs, for the memory that it takes.
const STEPS_TO_KEEP: usize = 20;

/// A place in a value, with the schemas that each side applies there.
pub(super) struct Place<'a> {
    /// The place around it, the sender's case there, and the way from there to here.
    pub(super) parent: Option<(Rc<Place<'a>>, Case<'a>, Step)>,
    pub(super) sent: Vec<Id>,
    pub(super) received: Vec<Id>,
    pub(super) types: Types,
    pub(super) path: String,
    depth: usize,
}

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
    compared: HashSet<(bool, [Vec<Id>; 2])>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(sender: Sender, [old, new]: [&'a Side<'a>; 2], budget: &'a Budget) -> Self {
        let (sent, received) = sender.pick((old, new), (new, old));
        Self {
            sender,
            sent,
            received,
            alike: Likeness::new([&sent.tree, &received.tree], budget),
            budget,
        }
    }

    /// The gaps for values of `types` that nest at most `max_depth` deep.
    pub(super) fn gaps(&self, types: Types, max_depth: usize) -> Vec<Found<'a>> {
        let (sent, received, path) = (vec![Id::ROOT], vec![Id::ROOT], "$".to_owned());
        let mut progress = Progress::default();
        progress.pending.push_back(Rc::new(Place {
            parent: None,
            sent,
            received,
            types,
            path,
            depth: 0,
        }));
        while let Some(place) = progress.pending.pop_front() {
            if place.depth > max_depth || self.visit(&place, &mut progress).is_none() {
                let message = "is too complex to be compared in full";
                let gap = Gap::new(NOT_COMPARED, message, Probe::OfTypes(place.types));
                progress.found.push(Found { place, case: None, gap });
                if self.budget.spend(0).is_none() {
                    break;
                }
            }
        }
        progress.found
    }

    fn visit(&self, place: &Rc<Place<'a>>, progress: &mut Progress<'a>) -> Option<()> {
        self.budget.spend(1 + place.path.len() / 16)?;
        if self.alike.of(&place.sent, &place.received) {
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
        let gaps = [self.lost_types(lost, taken), self.lost_choices(place, &sent, taken)];
        let gaps = gaps.into_iter().flatten().chain(self.changed_notes(&sent, &received));
        progress.found.extend(gaps.map(|gap| Found { place: place.clone(), case: None, gap }));
        for case in sent.iter().filter(|case| case.choices().is_none()) {
            for kind in [Types::STRING, Types::NUMBER, Types::ARRAY, Types::OBJECT] {
                let case = case.of_type(kind & taken);
                if case.types != Types::NONE {
                    let is_branch = sent.iter().filter(|it| it.types.meets(kind)).nth(1).is_some();
                    self.follow(place, case, is_branch, &received, progress)?;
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
        let booleans = [Json::Bool(true), Json::Bool(false)];
        let listed_by = |case: &Case<'_>| {
            let is_at_stake = |it: &&Json| (case.types & taken).meets(Types::of(it));
            Vec::from_iter(case.choices().unwrap_or(&booleans).iter().filter(is_at_stake).cloned())
        };
        let values: Set<Json> = sent.iter().flat_map(listed_by).collect();
        let is_lost = |it: &Json| {
            !self.received.takes(&place.received, it) && !self.sent.refuses(&place.sent, it)
        };
        let lost: Vec<Json> = values.into_iter().filter(is_lost).collect();
        (!lost.is_empty())
            .then(|| Gap::new("enum", self.sender.allows(&listed(&lost)), Probe::Listed(lost)))
    }

    fn changed_notes(&self, sent: &[Case<'_>], received: &[Case<'_>]) -> Vec<Gap> {
        let note = |cases: &[Case<'_>], keyword| {
            let entries = cases.first()?.entries(keyword);
            let (id, _) =
                entries.iter().find(|(id, _)| cases.iter().all(|it| it.ids.contains(id)))?;
            cases.first()?.side.tree[*id].data(keyword).cloned()
        };
        let gap = |keyword: Keyword| {
            let (own, other) = (note(sent, keyword), note(received, keyword));
            // A default where there was none only tells what the server did anyway.
            let counts = (own.is_some() || keyword == Keyword::Header)
                && own.as_ref().unwrap_or(&Json::Null) != other.as_ref().unwrap_or(&Json::Null);
            let [own, other] = [own, other].map(|it| it.as_ref().map(Json::to_string));
            counts.then(|| {
                Gap::new(keyword.name(), self.sender.changed(keyword, own, other), Probe::Nothing)
            })
        };
        NOTES.into_iter().filter_map(gap).collect()
    }

    /// Compares a case of one type with the receiver's that is most like it, and goes on into their parts.
    fn follow(
        &self,
        place: &Rc<Place<'a>>,
        case: Case<'a>,
        is_branch: bool,
        received: &[Case<'a>],
        progress: &mut Progress<'a>,
    ) -> Option<()> {
        self.budget.spend(received.len())?;
        let (finite, open): (Vec<_>, Vec<_>) = received
            .iter()
            .filter(|it| it.types.meets(case.types))
            .partition(|it| it.choices().is_some());
        let is_at_root = place.parent.is_none();
        let (gaps, parts) =
            match self.nearest(&case, &open, is_branch || open.len() > 1, is_at_root)? {
                Some((other, mut gaps, parts)) => {
                    if !parts.is_empty()
                        && !progress
                            .compared
                            .insert((case.types == Types::ARRAY, [&case, other].map(identity)))
                    {
                        return Some(());
                    }
                    gaps.extend(self.overlaps(&case, other)?);
                    (gaps, parts)
                }
                None if open.is_empty() => {
                    let values =
                        finite.iter().filter_map(|it| it.choices()).flatten().take(100).cloned();
                    let values = format!("[{}]", listed(&Vec::from_iter(values)));
                    let message = self.sender.changed(Keyword::Enum, None, Some(values));
                    (vec![Gap::new("enum", message, Probe::OfTypes(case.types))], Vec::new())
                }
                None => {
                    let last =
                        case.ids.iter().rfind(|&&id| self.sent.tree[id].has(Keyword::Properties));
                    let sketch = last.map(|&id| self.sent.tree.sketch(id, Detail::Condition));
                    let message =
                        self.sender.allows(sketch.as_deref().unwrap_or("one of its shapes"));
                    (vec![Gap::new("branch", message, Probe::OfTypes(case.types))], Vec::new())
                }
            };
        self.budget.spend(
            (gaps.len() + parts.len())
                .saturating_mul(STEPS_TO_KEEP + place.path.len() / 16 + case.ids.len()),
        )?;
        let found = |gap| Found { place: place.clone(), case: Some(case.clone()), gap };
        progress.found.extend(gaps.into_iter().map(found));
        for Part { step, sent, received } in parts {
            let types = if matches!(step, Step::Key) { Types::STRING } else { Types::ALL };
            let (path, depth) = (place.path.clone() + &step.written(), place.depth + 1);
            let parent = Some((place.clone(), case.clone(), step));
            progress.pending.push_back(Rc::new(Place {
                parent,
                sent,
                received,
                types,
                path,
                depth,
            }));
        }
        Some(())
    }

    /// Any choice is sound, since a case without gaps is taken whole. The nearest reads best.
    fn nearest<'c>(
        &self,
        case: &Case<'a>,
        others: &[&'c Case<'a>],
        heeds_tags: bool,
        is_at_root: bool,
    ) -> Option<Option<Match<'c, 'a>>> {
        let (mut nearest, mut least) = (None, usize::MAX);
        for &other in others {
            if heeds_tags && case.excludes(other, true, self.budget)? {
                continue;
            }
            let (mut gaps, parts) = self.members(case, other, is_at_root)?;
            gaps.extend(self.constraints(case, other)?);
            let differs =
                |part: &&Part| others.len() > 1 && !self.alike.of(&part.sent, &part.received);
            let distance = 2 * gaps.len() + parts.iter().filter(differs).count();
            if distance < least {
                (nearest, least) = (Some((other, gaps, parts)), distance);
            }
            if distance == 0 {
                break;
            }
        }
        Some(nearest)
    }
}

type Match<'c, 'a> = (&'c Case<'a>, Vec<Gap>, Vec<Part>);

/// The nodes that say something themselves, which all uses of a definition share.
fn identity(case: &Case<'_>) -> Vec<Id> {
    let only_leads_on = |keyword| matches!(keyword, Keyword::Ref | Keyword::AllOf | Keyword::AnyOf);
    let says =
        |id: &Id| case.side.tree[*id].assertions().any(|(keyword, _)| !only_leads_on(*keyword));
    case.ids.iter().copied().filter(says).collect()
}
