//! The steps by which a schema is brought under `maxBytes`, least useful text first.

use super::allowance::Allowance;
use crate::finding::{Code, Grade};
use crate::json::Text;
use crate::schema::{Id, Measure, Tree};

/// One step taken to meet `maxBytes`. Words were cut or deep values became JSON text, and every
/// call still comes through.
const SHRUNK: Code = Code::new("shrunk", Grade::Warning);

/// The schema is larger than `maxBytes` after every step. It is advertised at its smallest.
const OVER_BUDGET: Code = Code::new("over-budget", Grade::Warning);

const SHORT_DESCRIPTION: usize = 60;

/// Each step includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trim {
    Nothing,
    Extras,
    NestedSentences,
    Sentences,
    NestedDescriptions,
    Levels,
    ShortDescriptions,
    Descriptions,
    Hints,
}

const STEPS: [(Trim, &str); 8] = [
    (Trim::Extras, "titles, examples and unknown keywords were left out"),
    (Trim::NestedSentences, "descriptions below the arguments were cut to their first sentence"),
    (Trim::Sentences, "descriptions of the arguments were cut to their first sentence"),
    (Trim::NestedDescriptions, "descriptions below the arguments were left out"),
    (Trim::Levels, "the deepest levels are described and no longer spelled out"),
    (Trim::ShortDescriptions, "descriptions of the arguments were cut to 60 bytes"),
    (Trim::Descriptions, "descriptions of the arguments were left out"),
    (Trim::Hints, "described constraints and shapes were left out"),
];

/// Takes the next step, if there is one.
pub(super) fn step(allowance: &mut Allowance, measure: &Measure) -> bool {
    if allowance.trim == Trim::Levels {
        // An argument's own fields are worth more than the last words of its description.
        let (levels, references) =
            (allowance.levels.min(measure.levels), allowance.reference_bytes);
        allowance.levels = allowance.levels.min(levels.saturating_sub(1).max(2));
        allowance.reference_bytes = if references > 512 { references * 2 / 3 } else { references };
        if levels > 2 || (references > 512 && measure.definitions > 0) {
            return true;
        }
    }
    if allowance.trim == Trim::Descriptions && allowance.levels > 1 {
        allowance.levels = 1;
        return true;
    }
    let next = STEPS.iter().map(|(trim, _)| *trim).find(|trim| *trim > allowance.trim);
    allowance.trim = next.unwrap_or(allowance.trim);
    next.is_some()
}

pub(super) fn report(tree: &mut Tree, allowance: &Allowance, most: Option<usize>, bytes: usize) {
    let (Some(most), place) = (most, tree[Id::ROOT].place) else { return };
    for (_, what) in STEPS.iter().filter(|(trim, _)| *trim <= allowance.trim) {
        tree.note(SHRUNK, place, format!("to fit in {most} bytes, {what}"));
    }
    if bytes > most {
        tree.note(OVER_BUDGET, place, format!("has {bytes} bytes at its smallest, more than {most}; split the tool or raise `maxBytes`"));
    }
}

impl Trim {
    /// What is left of the description of a node with `level` objects and arrays around it.
    pub(super) fn description(self, text: &Text, level: usize) -> Option<Text> {
        let (cut_from, dropped_from) = match level {
            0 | 1 => (Self::Sentences, Self::Descriptions),
            _ => (Self::NestedSentences, Self::NestedDescriptions),
        };
        if self < cut_from || self >= dropped_from {
            return (self < cut_from).then(|| text.clone());
        }
        let sentence = first_sentence(text.trim());
        let fits = |&(end, _): &(usize, &str)| end <= SHORT_DESCRIPTION;
        let end = sentence.match_indices(' ').take_while(fits).last().map(|(end, _)| end);
        let short = end
            .filter(|_| self >= Self::ShortDescriptions && sentence.len() > SHORT_DESCRIPTION)
            .and_then(|end| sentence.get(..end));
        Some(short.map_or_else(|| sentence.into(), |short| format!("{short}…").into()))
    }
}

fn first_sentence(text: &str) -> &str {
    let paragraph = text.split("\n\n").next().unwrap_or(text);
    let ends_sentence = |&(at, _): &(usize, &str)| {
        let (before, after) = paragraph.split_at_checked(at + 1).unwrap_or_default();
        after.starts_with(char::is_whitespace)
            && !["e.g.", "i.e.", "vs."].iter().any(|it| before.ends_with(it))
    };
    let end = paragraph.match_indices(['.', '!', '?']).find(ends_sentence);
    end.and_then(|(at, _)| paragraph.get(..=at)).unwrap_or(paragraph)
}
