//! Numbers and strings that a case may take.

use super::case::Case;
use super::constraints::CHARACTERS;
use super::samples::{MAX_BYTES, Values};
use crate::json::{Json, Number, Text};
use crate::pattern::{Variant, example};
use crate::schema::Keyword as K;
use crate::validate::usual_examples;

const BOUNDS: [K; 4] = [K::Minimum, K::ExclusiveMinimum, K::Maximum, K::ExclusiveMaximum];

/// For a string without a pattern. One of these will fail most patterns.
const WORDS: [&str; 8] = ["example", "Example 1", "1", "a", "-", "", "é/?", "a\nb"];

/// Enough to try each printable character of a class.
const PATTERN_CHOICES: usize = 96;

/// The steps that it takes to make one string from a pattern, besides those for its length.
const STEPS_PER_EXAMPLE: usize = 50;

/// Its value, if that is an integer of at most 30 digits.
pub(super) fn as_integer(number: &Number) -> Option<i128> {
    let exact = number.text().parse().ok().or(number.to_i64().map(i128::from));
    exact.filter(|it: &i128| it.unsigned_abs() < 10_u128.pow(30))
}

/// To twelve digits, which hides the errors of binary fractions.
fn rounded(value: f64) -> Option<Number> {
    let value: f64 = format!("{value:.11e}").parse().ok()?;
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => Some(Number::of(value as i64)),
        false => serde_json::Number::from_f64(value).map(Number::of),
    }
}

impl<'a> Case<'a> {
    /// Numbers near `mark` and near its own bounds, and then ever larger ones.
    pub(super) fn numbers_near(&self, mark: Option<&Number>) -> Values<'a> {
        let bounds: Vec<&Number> = BOUNDS.iter().flat_map(|&it| self.numbers(it)).collect();
        let step = self.numbers(K::MultipleOf).first().map(|it| it.to_f64());
        let (one, mut found) = (Number::of(1), Vec::new());
        for point in mark.into_iter().chain([&one]).chain(bounds.iter().copied()).take(8) {
            found.push(point.clone());
            found.extend(
                as_integer(point).into_iter().flat_map(|it| [it + 1, it - 1].map(Number::of)),
            );
            let (at, unit) = (point.to_f64(), step.unwrap_or(1.0));
            let multiples = [1.0, 0.0, -1.0, 2.0].map(|it| ((at / unit).floor() + it) * unit);
            let between = bounds.iter().take(4).map(|bound| at / 2.0 + bound.to_f64() / 2.0);
            let near = multiples.into_iter().chain([at + 0.5, at - 0.5]).chain(between);
            found.extend(near.chain([at * 2.0, at / 2.0]).filter_map(rounded));
        }
        let (start, unit) = (bounds.first().map_or(0.0, |it| it.to_f64()), step.unwrap_or(1.0));
        let further = (2..u32::MAX)
            .map_while(move |it| rounded(((start / unit).floor() + f64::from(it)) * unit));
        Box::new(found.into_iter().chain(further).map(Json::Number))
    }

    /// Strings of all kinds, the most natural first.
    pub(super) fn strings(&self) -> Values<'a> {
        let usual = self.usual_strings().into_iter().map(Json::string);
        let (least, most) = self.sizes(CHARACTERS);
        let Some(pattern) = self.pattern() else {
            let numbered = (2..u32::MAX).map(|it| format!("{it}-example"));
            let words = WORDS.into_iter().map(str::to_owned).chain(numbered);
            let fitted =
                words.map_while(move |it| resized(&it, it.chars().count().min(most).max(least)));
            return Box::new(usual.chain(fitted));
        };
        let case = self.clone();
        let variants = (0..PATTERN_CHOICES).flat_map(move |choice| {
            let plain = [1, 12].map(|it: usize| (false, it));
            let all = plain.into_iter().chain((choice < 3).then_some((true, 12)));
            all.map(move |(is_mixed, length)| Variant {
                choice,
                is_mixed,
                length: length.min(most).max(least),
            })
        });
        let mut matching = variants.filter_map(move |it| case.matching(pattern, it));
        let first = matching.next();
        // A pattern that is not anchored also takes text around its match.
        let padded = first.as_ref().and_then(Json::as_str).map(|text| {
            let missing = least.saturating_sub(text.chars().count());
            let padding = "-".repeat(missing.clamp(1, MAX_BYTES));
            [format!("{text}{padding}"), format!("{padding}{text}")].map(Json::string)
        });
        let padded = self.that_match(padded.into_iter().flatten());
        Box::new(self.that_match(usual).chain(first).chain(padded).chain(matching))
    }

    /// Examples of its `format` or its encoding, the most usual first.
    pub(super) fn usual_strings(&self) -> Vec<&'static str> {
        let formats = [self.data(K::Format), self.data(K::ContentEncoding)].concat();
        formats.into_iter().filter_map(Json::as_str).flat_map(usual_examples).copied().collect()
    }

    /// The validator would let any guess pass a pattern that it cannot compile.
    fn that_match(&self, guesses: impl Iterator<Item = Json> + 'a) -> Values<'a> {
        let (side, Some(pattern)) = (self.side, self.pattern()) else { return Box::new(guesses) };
        let matches = move |text: &str| side.matches(pattern, text) == Some(true);
        Box::new(guesses.filter(move |it| it.as_str().is_some_and(matches)))
    }

    pub(super) fn strings_of_length(&self, length: usize) -> Values<'a> {
        let variants = (0..4).map(|choice| Variant { choice, is_mixed: choice > 2, length });
        let matching: Vec<Json> =
            variants.filter_map(|it| self.matching(self.pattern()?, it)).collect();
        let usual = self.strings().take(1).filter_map(move |it| resized(it.as_str()?, length));
        Box::new(matching.into_iter().chain(self.that_match(usual)))
    }

    pub(super) fn matching(&self, pattern: &str, variant: Variant) -> Option<Json> {
        let length = Some(variant.length).filter(|&it| it <= MAX_BYTES)?;
        self.side.budget.spend(STEPS_PER_EXAMPLE + pattern.len() + length / 4)?;
        example(pattern, variant).map(Json::string)
    }

    pub(super) fn pattern(&self) -> Option<&'a Text> {
        self.data(K::Pattern).first()?.as_text()
    }
}

fn resized(text: &str, length: usize) -> Option<Json> {
    let characters = text.chars().chain(std::iter::repeat('a')).take(length);
    (length <= MAX_BYTES).then(|| Json::string(characters.collect::<String>()))
}
