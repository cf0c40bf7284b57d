//! Repeats the pass over a schema until what it makes is within the target's limits.

use foldhash::{HashMap, HashSet};

use super::pass::trim::{self, Trim};
use super::pass::{Allowance, Fitted, Goal, Pass, References, glossary, write_sharing};
use super::rewrites::REWRITES;
use crate::diagnostic::{Code, Grade, PendingFinding};
use crate::schema::{Findings, Id, Mark, Measure, Recursion, Style, Tree, Types};

/// The `inputSchema` does not accept an object. A tool's arguments are always one. The tool is left
/// out; wrap the value in a property.
const ROOT_NOT_OBJECT: Code = Code::new("root-not-object", Grade::Error);

/// No form of the schema is small enough for the target. The tool is left out.
const TARGET_TOO_SMALL: Code = Code::new("target-too-small", Grade::Error);

/// Inlining and re-encoding stop at this depth even where the target sets no limit.
const LEVELS: usize = 32;
const REFERENCES: usize = 64;
/// The glossary may take this part of the budget for references, besides that budget.
const GLOSSARY_SHARE: usize = 4;
/// Where no enum is larger than this, a limit on their size would take all of them at once.
const SMALL_ENUM: usize = 16;

/// The advertised schema and its text. `amend` may add to the schema before it is written.
pub(crate) fn fit_schema(
    tree: &mut Tree,
    findings: &mut Findings,
    goal: Goal<'_>,
    mut amend: impl FnMut(&mut Tree, &mut Findings, &Fitted),
) -> Result<(Fitted, String), PendingFinding> {
    let (allowed, place) = (goal.allowed, tree[Id::ROOT].place);
    if !tree[Id::ROOT].admits.meets(Types::OBJECT) {
        return Err(tree.finding(
            ROOT_NOT_OBJECT,
            place,
            "takes no object; wrap the value in a property of one",
        ));
    }
    let recursive = tree.recursive(Id::ROOT, Recursion::Any);
    let allowance = Allowance {
        levels: if goal.reshapes() {
            allowed.max_levels.unwrap_or(LEVELS).min(LEVELS)
        } else {
            usize::MAX
        },
        reach: usize::MAX,
        references: usize::MAX,
        reference_bytes: goal.limits.expansion_bytes,
        keeps_references: allowed.keeps_references()
            && (recursive.is_empty() || allowed.refused_recursion != Some(Recursion::Any)),
        enum_size: usize::MAX,
        enum_values: usize::MAX,
        width: usize::MAX,
        nodes: (tree.len() * 12).saturating_add(goal.limits.expansion_bytes).saturating_add(1000),
        doubts_references: false,
        trim: Trim::NOTHING,
    };
    let style = Style {
        nullable: goal.nullable,
        bare_references: allowed.bare_references,
        bare_unions: allowed.bare_unions,
        for_validator: false,
    };
    let start = (tree.mark(), findings.len());
    let (heights, named) = Default::default();
    let mut search = Search { start, tree, findings, goal, recursive, heights, named, allowance };
    let mut write = |search: &mut Search<'_>, allowance: Allowance| {
        search.allowance = allowance;
        let fitted = search.within_limits()?;
        if !fitted.mentions.is_empty() {
            let room = allowance.reference_bytes / GLOSSARY_SHARE;
            glossary::define(search.tree, fitted.root, &fitted.mentions, room);
        }
        amend(search.tree, search.findings, &fitted);
        let text = write_sharing(search.tree, search.findings, &fitted, goal, style);
        Some((fitted, text))
    };
    let size = |(fitted, text): &(Fitted, String)| match goal.max_bytes == allowed.max_bytes {
        true => text.len() + fitted.measure.unwritten_bytes(),
        false => text.len(),
    };
    let mut written = write(&mut search, allowance);
    if let (Some(most), Some(first)) = (goal.max_bytes, &written)
        && size(first) > most
    {
        let whole = search.allowance;
        let trim = trim::search(&first.0.measure, size(first), most, |trim| {
            write(&mut search, trim.of(whole)).as_ref().map_or(usize::MAX, size)
        });
        written = write(&mut search, trim.of(whole));
        trim::report(search.findings, place, trim, written.as_ref().map_or(0, size), most);
    }
    let Some((fitted, text)) = written else {
        let message = "exceeds the target's limits in every form; give the tool fewer arguments";
        return Err(tree.finding(TARGET_TOO_SMALL, place, message));
    };
    if allowed.max_repeats.is_some_and(|most| tree.repeats(fitted.root) > most as f64) {
        tree.rewind(start.0);
        findings.truncate(start.1);
        return fit_schema(
            tree,
            findings,
            Goal { allowed: &allowed.without_counts(), ..goal },
            amend,
        );
    }
    tree.report_respelled_nulls(goal.nullable, findings);
    Ok((fitted, text))
}

struct Search<'a> {
    tree: &'a mut Tree,
    findings: &'a mut Findings,
    /// The tree and the number of findings before any pass.
    start: (Mark, usize),
    goal: Goal<'a>,
    recursive: HashSet<Id>,
    /// Those of the source, once `reach` is limited.
    heights: HashMap<Id, usize>,
    /// The definitions that are left to the glossary, once the budget for references has run out.
    named: HashSet<Id>,
    allowance: Allowance,
}

impl Search<'_> {
    fn pass(&mut self, allowance: Allowance) -> Fitted {
        self.tree.rewind(self.start.0);
        self.findings.truncate(self.start.1);
        let references = References::new(&self.recursive, &self.heights, &self.named);
        Pass::new(self.tree, self.findings, self.goal, allowance, REWRITES, references).run()
    }

    /// Follows as many references in a row as the budget covers everywhere, so that it goes to the
    /// shallow levels first. Where not even one is covered, the first to come get it.
    fn within_reference_budget(&mut self) -> Fitted {
        self.named.clear();
        let fitted = self.pass(self.allowance);
        if !fitted.overran {
            return fitted;
        }
        self.tree.rewind(self.start.0);
        let Allowance { keeps_references, reference_bytes, .. } = self.allowance;
        self.named = glossary::better_named(self.tree, &self.recursive, keeps_references);
        // Filters have no end, so more levels of them would only make the tool longer.
        let enough = reference_bytes / if self.named.is_empty() { 1 } else { GLOSSARY_SHARE };
        let (mut fits, mut overruns) = (1, REFERENCES.min(self.allowance.references));
        while fits + 1 < overruns {
            let references = (fits * 2).min(fits.midpoint(overruns));
            let fitted = self.pass(Allowance { references, ..self.allowance });
            *(if fitted.overran || fitted.spent > enough { &mut overruns } else { &mut fits }) =
                references;
        }
        let allowance = Allowance { references: fits, ..self.allowance };
        let (fitted, most) = (self.pass(allowance), allowance.reference_bytes);
        if fitted.spent <= most.saturating_add(most / 8) {
            return fitted;
        }
        // Definitions were let in at their size in the source, and have grown since.
        let reference_bytes = (most as f64 * most as f64 / fitted.spent as f64) as usize;
        self.pass(Allowance { reference_bytes, ..allowance })
    }

    fn within_limits(&mut self) -> Option<Fitted> {
        loop {
            let fitted = self.within_reference_budget();
            let before = self.allowance;
            let is_copy = before.levels > LEVELS || !self.goal.allowed.reshapes;
            let refused = self.goal.allowed.refused_recursion;
            if is_copy && fitted.loosened && self.tree.has_references() && !before.doubts_references
            {
                self.allowance.doubts_references = true;
            } else if refused.is_some_and(|kind| {
                before.keeps_references && !self.tree.recursive(fitted.root, kind).is_empty()
            }) {
                self.allowance.keeps_references = false;
            } else if !self.tighten(&fitted.measure) && !self.shorten_reach(&fitted) {
                return Some(fitted);
            }
            if self.allowance == before {
                return None;
            }
        }
    }

    /// Whether references exceed the limit on levels. If so, fewer of them will be kept.
    #[inline(never)]
    fn shorten_reach(&mut self, fitted: &Fitted) -> bool {
        let Some(most) = self.goal.allowed.max_levels else { return false };
        let Measure { levels, definitions, .. } = fitted.measure;
        if levels * (definitions + 1) <= most || self.tree.height(fitted.root) <= most {
            return false;
        }
        if self.heights.is_empty() {
            self.heights = self.tree.heights(Id::ROOT);
        }
        // Re-encoding adds levels to those of the source, so the limit itself may be too generous.
        match self.allowance.reach.checked_sub(1) {
            Some(reach) => self.allowance.reach = reach.min(most).min(LEVELS),
            None => self.allowance.keeps_references = false,
        }
        true
    }

    /// Whether a limit is exceeded. If so, takes away what is missed least, where anything is left.
    fn tighten(&mut self, measure: &Measure) -> bool {
        let (allowed, allowance) = (self.goal.allowed, &mut self.allowance);
        let over = |count: usize, most: Option<usize>| most.is_some_and(|most| count > most);
        let (too_deep, too_wordy) = (
            over(measure.levels, allowed.max_levels),
            over(measure.characters, allowed.max_characters),
        );
        let too_many = over(measure.properties, allowed.max_properties);
        let enums_too_large = over(measure.enum_values, allowed.max_enum_values)
            || over(measure.long_enum_characters, allowed.max_long_enum_characters);
        if !(too_deep || too_wordy || too_many || enums_too_large) {
            return false;
        }
        let cuts_enums = !too_deep && !too_many && measure.largest_enum > 0;
        if cuts_enums && allowance.enum_values > 0 && measure.largest_enum <= SMALL_ENUM {
            allowance.enum_values = measure.enum_values.min(allowance.enum_values) * 7 / 8;
        } else if cuts_enums && allowance.enum_size > 0 {
            allowance.enum_size = measure.largest_enum.min(allowance.enum_size) * 3 / 4;
        } else if allowance.keeps_references && self.tree.has_references() && !too_deep {
            // `levels` counts afresh in each definition, so fewer of them would not make fewer definitions.
            allowance.keeps_references = false;
        } else if allowance.levels > 1 {
            allowance.levels = (allowance.levels.min(measure.levels).max(2)) - 1;
        } else {
            let room = allowed.max_properties.map_or(usize::MAX, |most| most - 2);
            allowance.width = (allowance.width.min(measure.properties) * 7 / 8).min(room);
        }
        true
    }
}
