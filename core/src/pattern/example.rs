//! Strings that a pattern is likely to match. Lookarounds and backreferences are passed over.

use fancy_regex::Expr;

use super::spelling::{Reading, class};
use super::syntax;

/// The most parts of a pattern to visit for one string, beyond one for each character asked for.
const STEPS: usize = 5000;

/// The order in which the members of a class are tried.
const CHARACTERS: &str = "a1A_-. zZ90/:@+bcdefghijklmnopqrstuvwxyBCDEFGHIJKLMNOPQRSTUVWXY2345678\
                          !\"#$%&'()*,;<=>?[\\]^`{|}~é";

/// Which of a pattern's strings to make.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variant {
    /// Which alternative, and which member of each class.
    pub(crate) choice: usize,
    /// Whether each character takes the next choice, as a rule for passwords wants.
    pub(crate) is_mixed: bool,
    /// Repetitions go on until it has this many characters.
    pub(crate) length: usize,
}

pub(crate) fn example(pattern: &str, variant: Variant) -> Option<String> {
    let tree = syntax::parse(pattern)?;
    let write = |spare: usize| {
        let mut writer = Writer { variant, spare, steps: STEPS + 4 * spare, text: Vec::new() };
        writer.write(&tree).map(|()| writer.text)
    };
    let shortest = write(0)?;
    let text = match variant.length.saturating_sub(shortest.len()) {
        0 => shortest,
        spare => write(spare)?,
    };
    Some(text.into_iter().collect())
}

struct Writer {
    variant: Variant,
    /// How many characters optional repetitions may still add.
    spare: usize,
    steps: usize,
    text: Vec<char>,
}

impl Writer {
    fn write(&mut self, expr: &Expr) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        match expr {
            Expr::Literal { val, .. } => self.text.extend(val.chars()),
            Expr::Any { .. } | Expr::Delegate { .. } => {
                let members = members(expr);
                self.push_one_of(&members)?;
            }
            Expr::Alt(all) => self.write(all.get(self.variant.choice.checked_rem(all.len())?)?)?,
            Expr::Repeat { child, lo, hi, .. } => self.repeat(child, *lo, *hi)?,
            Expr::LookAround(..) => {}
            _ => syntax::children(expr).try_for_each(|part| self.write(part))?,
        }
        Some(())
    }

    fn repeat(&mut self, part: &Expr, least: usize, most: usize) -> Option<()> {
        // A class is worked out once, however often it is repeated.
        let members = members(part);
        for count in 0..most {
            let (length, spare) = (self.text.len(), self.spare);
            if count >= least && spare == 0 {
                break;
            }
            self.steps = self.steps.checked_sub(1)?;
            self.push_one_of(&members).or_else(|| self.write(part))?;
            if count >= least {
                self.spare = spare.saturating_sub((self.text.len() - length).max(1));
            }
        }
        Some(())
    }

    fn push_one_of(&mut self, members: &[char]) -> Option<()> {
        let Variant { choice, is_mixed, .. } = self.variant;
        let choice = choice + if is_mixed { self.text.len() } else { 0 };
        self.text.push(*members.get(choice.checked_rem(members.len())?)?);
        Some(())
    }
}

/// Some of the characters that `atom` matches, if it matches just one.
fn members(atom: &Expr) -> Vec<char> {
    let Some(class) = class(atom, Reading::Ecma) else { return Vec::new() };
    let has = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
    let usual: Vec<char> = CHARACTERS.chars().filter(has).collect();
    if usual.is_empty() { class.iter().take(1).map(|range| range.start()).collect() } else { usual }
}
