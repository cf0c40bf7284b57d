//! Brings a schema under `maxBytes`, giving up as little as that takes.
//!
//! The steps are taken in full, least useful first, until the schema fits. Then each is taken back
//! as far as the room allows, most useful first.

use super::{Allowance, Hint};
use crate::diagnostic::{Code, Grade};
use crate::json::Text;
use crate::schema::{Findings, Measure, Place};

/// The schema was shortened to meet `maxBytes`. Each step has its own finding. The model is told
/// less, and every call still comes through.
const SHRUNK: Code = Code::new("shrunk", Grade::Warning);

/// The schema could not be shrunk to `maxBytes`. It is advertised at its smallest.
const OVER_BUDGET: Code = Code::new("over-budget", Grade::Warning);

/// The setting of a step that has not been taken.
const ALL: usize = usize::MAX;
/// A description cut to fewer bytes says nothing.
const SHORTEST_DESCRIPTION: usize = 24;
const LONGEST_HINT: usize = 160;

/// Each has a setting: how much it leaves. They are listed in the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Extras,
    /// Bytes in an argument's description, and twice those in a deeper one.
    Sentences,
    /// Bytes in a description below the arguments.
    NestedWords,
    /// Bytes that references may add.
    References,
    Levels,
    /// Members of one enum.
    Enums,
    /// Bytes in an argument's description.
    Words,
    Fields,
    Hints,
}

const STEPS: [Step; 9] = [
    Step::Extras,
    Step::Sentences,
    Step::NestedWords,
    Step::References,
    Step::Levels,
    Step::Enums,
    Step::Words,
    Step::Fields,
    Step::Hints,
];

impl Step {
    /// Its lowest setting, and one at which it no longer helps.
    fn range(self, whole: &Measure, most: usize) -> (usize, usize) {
        match self {
            Self::Extras | Self::Fields | Self::Hints => (0, 1),
            Self::Sentences => (0, most.saturating_mul(2)),
            Self::NestedWords | Self::Words => (0, most),
            Self::References => (512, most.saturating_mul(8)),
            Self::Levels => (2, whole.levels),
            Self::Enums => (20, whole.largest_enum),
        }
    }

    fn outcome(self, setting: usize) -> String {
        let cut = |which: &str| match setting {
            ..SHORTEST_DESCRIPTION => format!("descriptions {which} were left out"),
            _ => format!("descriptions {which} were cut to {setting} bytes"),
        };
        match self {
            Self::Extras => "titles, examples and unknown keywords were left out".to_owned(),
            Self::Sentences => "the longest descriptions lost their last sentences".to_owned(),
            Self::NestedWords => cut("below the arguments"),
            Self::References => "the furthest definitions are named and not spelled out".to_owned(),
            Self::Levels => format!("what lies below level {setting} is only described"),
            Self::Enums => format!("enums of more than {setting} members are only described"),
            Self::Words => cut("of the arguments"),
            Self::Fields => "objects and arrays among the arguments are only described".to_owned(),
            Self::Hints => "described constraints and shapes were left out".to_owned(),
        }
    }
}

/// The setting of each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Trim([usize; STEPS.len()]);

impl Trim {
    pub(crate) const NOTHING: Self = Self([ALL; STEPS.len()]);

    fn get(&self, step: Step) -> usize {
        self.0.get(step as usize).copied().unwrap_or(ALL)
    }

    fn with(mut self, step: Step, setting: usize) -> Self {
        self.0.get_mut(step as usize).into_iter().for_each(|slot| *slot = setting);
        self
    }

    pub(super) fn keeps_extras(&self) -> bool {
        self.get(Step::Extras) == ALL
    }

    /// Cuts the words that fitting adds. The first `needed` say how the value is encoded, and stay.
    pub(super) fn cut_hints(&self, hints: &mut Vec<Hint>, needed: usize) {
        if self.get(Step::Hints) != ALL {
            let mut index = 0..;
            hints.retain(|hint| index.next() < Some(needed) || hint.is_essential);
        }
        // An enum that is only described would otherwise be as long as before.
        if self.get(Step::Enums) != ALL {
            for hint in hints.iter_mut().filter(|hint| hint.words.len() > LONGEST_HINT) {
                hint.words = format!("{}…", words_within(&hint.words, LONGEST_HINT));
            }
        }
    }

    /// What this leaves of `whole`.
    pub(crate) fn of(self, whole: Allowance) -> Allowance {
        let levels = if self.get(Step::Fields) == ALL { self.get(Step::Levels) } else { 1 };
        Allowance {
            levels: whole.levels.min(levels),
            reference_bytes: whole.reference_bytes.min(self.get(Step::References)),
            enum_size: whole.enum_size.min(self.get(Step::Enums)),
            trim: self,
            ..whole
        }
    }

    /// What is left of the description of a node with `level` objects and arrays around it.
    pub(super) fn description(&self, text: &Text, level: usize) -> Option<Text> {
        let (for_sentences, for_words) = match level {
            0 | 1 => (self.get(Step::Sentences), self.get(Step::Words)),
            _ => (self.get(Step::Sentences) / 2, self.get(Step::NestedWords)),
        };
        let room = for_sentences.min(for_words);
        if text.len() <= room {
            return Some(text.clone());
        }
        match sentences_within(text.trim(), room) {
            sentences if sentences.len() <= for_words => Some(sentences.into()),
            _ if for_words < SHORTEST_DESCRIPTION => None,
            first => Some(format!("{}…", words_within(first, for_words - '…'.len_utf8())).into()),
        }
    }
}

/// The least trim under which a schema of `bytes` fits in `most`, or else is smallest. `size` gives
/// its bytes under a trim, and `usize::MAX` where it has no form.
#[inline(never)]
pub(crate) fn search(
    whole: &Measure,
    bytes: usize,
    most: usize,
    mut size: impl FnMut(Trim) -> usize,
) -> Trim {
    let (mut trim, mut smallest) = (Trim::NOTHING, (bytes, Trim::NOTHING));
    for step in STEPS {
        trim = trim.with(step, step.range(whole, most).0);
        smallest = std::cmp::min_by_key(smallest, (size(trim), trim), |(bytes, _)| *bytes);
        if smallest.0 <= most {
            break;
        }
    }
    let (room, mut trim) = (smallest.0.max(most), smallest.1);
    for step in STEPS.into_iter().rev() {
        let (mut fits, mut overruns) = (trim.get(step), step.range(whole, most).1);
        if fits == ALL || size(trim.with(step, ALL)) <= room {
            trim = trim.with(step, ALL);
            continue;
        }
        // A sixteenth more is not worth another pass.
        while fits + 1 + fits / 16 < overruns {
            let middle = fits.midpoint(overruns);
            *(if size(trim.with(step, middle)) <= room { &mut fits } else { &mut overruns }) =
                middle;
        }
        trim = trim.with(step, fits);
    }
    trim
}

#[inline(never)]
pub(crate) fn report(findings: &mut Findings, place: Place, trim: Trim, bytes: usize, most: usize) {
    for step in STEPS.into_iter().filter(|&step| trim.get(step) != ALL) {
        let outcome = step.outcome(trim.get(step));
        findings.add(SHRUNK, place, format!("to fit in {most} bytes, {outcome}"));
    }
    if bytes > most {
        let remedy = "split the tool or raise `maxBytes`";
        let message = format!("has {bytes} bytes at its smallest, more than {most}; {remedy}");
        findings.add(OVER_BUDGET, place, message);
    }
}

/// As many whole sentences as fit in `room`, and the first in any case.
pub(super) fn sentences_within(text: &str, room: usize) -> &str {
    let splits = text.char_indices().filter_map(|(at, _)| text.split_at_checked(at));
    let mut cuts = splits
        .filter(|(before, after)| ends_sentence(before, after))
        .map(|(before, _)| before)
        .chain([text]);
    let first = cuts.next().unwrap_or(text);
    cuts.take_while(|cut| cut.len() <= room).last().unwrap_or(first).trim_end()
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let is_abbreviation = || ["e.g.", "i.e.", "vs."].iter().any(|it| before.ends_with(it));
    // The number of an item in a list, as in `1. First`.
    let is_numbering = || {
        let rest = before.trim_end_matches('.').trim_end_matches(|it: char| it.is_ascii_digit());
        rest.is_empty() || rest.trim_end_matches(' ').ends_with(['\n', ':'])
    };
    match before.chars().next_back() {
        Some('。' | '！' | '？') => true,
        Some('.' | '!' | '?') => {
            after.starts_with(char::is_whitespace) && !is_abbreviation() && !is_numbering()
        }
        // A colon promises more.
        Some(':' | '\r' | '\n') | None => false,
        Some(_) => ["\n\n", "\r\n\r\n", "\n- ", "\n* "].iter().any(|it| after.starts_with(it)),
    }
}

/// As many whole words as fit in `room`, or characters where that would lose half of it.
fn words_within(text: &str, room: usize) -> &str {
    let start = (0..=room).rev().find_map(|end| text.get(..end)).unwrap_or_default();
    let words = start.rsplit_once(char::is_whitespace).map(|(words, _)| words.trim_end());
    words.filter(|words| words.len() > room / 2).unwrap_or(start)
}
