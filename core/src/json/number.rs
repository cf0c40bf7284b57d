//! Numbers, which keep their digits and are judged by them.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::Text;

/// The largest integer that a double, and so JavaScript, tells apart from the next one.
pub(crate) const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A number within the range of doubles, as it was written. Comparisons are exact.
#[derive(Clone, Debug)]
pub(crate) struct Number(pub(super) Text);

/// A number as 0.`digits` × 10^`point`. The digits neither start nor end with a zero, so zero has none.
struct Decimal<'a> {
    sign: i8,
    /// They may have a decimal point among them, which means nothing here.
    written: &'a str,
    point: i64,
}

impl<'a> Decimal<'a> {
    fn of(text: &'a str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let significant = mantissa.trim_start_matches(['-', '0', '.']);
        let written = significant.trim_end_matches(['0', '.']);
        if written.is_empty() {
            return Self { sign: 0, written, point: 0 };
        }
        let first = (mantissa.len() - significant.len()) as i64;
        let dot = mantissa.find('.').unwrap_or(mantissa.len()) as i64;
        let point = exponent.parse::<i64>().unwrap_or(0) + dot - first + i64::from(first > dot);
        Self { sign: if text.starts_with('-') { -1 } else { 1 }, written, point }
    }

    fn digits(&self) -> impl Iterator<Item = u8> + use<'a> {
        self.written.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0')
    }

    /// The power of ten of the last digit.
    fn scale(&self) -> i64 {
        self.point - self.digits().count() as i64
    }
}

impl Number {
    /// `value` must display as a JSON number.
    pub(crate) fn of(value: impl ToString) -> Self {
        Self(value.to_string().into())
    }

    /// An integer if it is written as one and has 64 bits at most, and else the nearest double.
    pub(crate) fn to_serde(&self) -> serde_json::Number {
        let text = self.text();
        let signed = || text.parse::<i64>().ok().filter(|_| text != "-0").map(Into::into);
        let integer = text.parse::<u64>().ok().map(Into::into).or_else(signed);
        integer.or_else(|| serde_json::Number::from_f64(self.to_f64())).unwrap_or_else(|| 0.into())
    }

    pub(crate) fn text(&self) -> &Text {
        &self.0
    }

    pub(crate) fn to_f64(&self) -> f64 {
        self.0.parse().unwrap_or_default()
    }

    /// Its exact value, however it is written, if that is an integer of 64 bits.
    pub(crate) fn to_i64(&self) -> Option<i64> {
        self.0.parse().ok().or_else(|| {
            let decimal = Decimal::of(&self.0);
            let zeros = u32::try_from(decimal.scale()).ok().filter(|_| decimal.point <= 19)?;
            let digits = decimal.digits().fold(0, |sum, digit| sum * 10 + i128::from(digit));
            (i128::from(decimal.sign) * digits * 10_i128.pow(zeros)).try_into().ok()
        })
    }

    /// Whether it is written with neither a fraction nor an exponent.
    pub(crate) fn is_plain_integer(&self) -> bool {
        !self.0.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
    }

    /// Whether it is a plain integer with so few digits that a double surely holds it.
    #[inline]
    pub(super) fn is_short_integer(&self) -> bool {
        self.0.len() <= 15 && self.is_plain_integer()
    }

    /// Whether it has as few digits, no exponent, and a fraction that does not end in a zero.
    #[inline]
    pub(super) fn is_short_fraction(&self) -> bool {
        let bytes = self.0.as_bytes();
        bytes.len() <= 15
            && bytes.last() != Some(&b'0')
            && bytes.iter().rfind(|byte| !byte.is_ascii_digit()) == Some(&b'.')
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.is_plain_integer() || Decimal::of(&self.0).scale() >= 0
    }

    /// Whether it is an integer that a double may round. From 1e21 on, only plain digits count: an
    /// exponent there is how doubles are written.
    pub(crate) fn is_long_integer(&self) -> bool {
        self.is_unsafe() && (self.is_plain_integer() || self.to_f64().abs() < 1e21)
    }

    /// Whether it lies where doubles no longer hold every integer.
    pub(crate) fn is_unsafe(&self) -> bool {
        !self.is_short_integer() && self.to_f64().abs() > MAX_SAFE_INTEGER
    }

    /// Whether a double can come near it, and its exponent has at most 18 digits.
    pub(super) fn is_in_range(&self) -> bool {
        let exponent = self.0.split_once(['e', 'E']).map_or("", |(_, exponent)| exponent);
        exponent.trim_start_matches(['+', '-', '0']).len() <= 18 && self.to_f64().is_finite()
    }

    /// Takes time in proportion to the product of the two lengths, whatever the exponents.
    pub(crate) fn is_multiple_of(&self, divisor: &Self) -> bool {
        let (dividend, divisor) = (Decimal::of(&self.0), Decimal::of(&divisor.0));
        let zeros = dividend.scale() - divisor.scale();
        if dividend.sign == 0 || divisor.sign == 0 || zeros < 0 {
            return dividend.sign == 0;
        }
        // A zero only adds the factors 2 and 5, and the divisor has fewer than four of each a digit.
        let zeros = zeros.min(4 * divisor.written.len() as i64) as usize;
        let divisor: Vec<u8> = [0].into_iter().chain(divisor.digits()).collect();
        let mut remainder = vec![0; divisor.len()];
        for digit in dividend.digits().chain(std::iter::repeat_n(0, zeros)) {
            remainder.remove(0);
            remainder.push(digit);
            while remainder >= divisor {
                let mut borrow = 0;
                for (own, other) in remainder.iter_mut().zip(&divisor).rev() {
                    let difference = 10 + *own - other - borrow;
                    (*own, borrow) = (difference % 10, 1 - difference / 10);
                }
            }
        }
        remainder.iter().all(|&digit| digit == 0)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Ok(own), Ok(other)) = (self.0.parse::<i64>(), other.0.parse::<i64>()) {
            return own.cmp(&other);
        }
        let (own, other) = (Decimal::of(&self.0), Decimal::of(&other.0));
        let size = own.point.cmp(&other.point).then_with(|| own.digits().cmp(other.digits()));
        own.sign.cmp(&other.sign).then(if own.sign < 0 { size.reverse() } else { size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let decimal = Decimal::of(&self.0);
        (decimal.sign, decimal.point).hash(state);
        decimal.digits().for_each(|digit| state.write_u8(digit));
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;

    /// `millionths` / 10^6, in one of its many spellings.
    fn spelled(millionths: i128, random: &mut fastrand::Rng) -> Number {
        let (sign, shift) = (if millionths < 0 { "-" } else { "" }, random.u32(..9));
        let (whole, part) =
            (millionths.abs() / 10_i128.pow(shift), millionths.abs() % 10_i128.pow(shift));
        let fraction =
            if shift == 0 { String::new() } else { format!(".{part:0>0$}", shift as usize) };
        let exponent = if shift == 6 { String::new() } else { format!("e{}", shift as i32 - 6) };
        Number(format!("{sign}{whole}{fraction}{exponent}").into())
    }

    #[test]
    fn agrees_with_integer_arithmetic() {
        let (mut random, hasher) =
            (fastrand::Rng::with_seed(1), foldhash::fast::RandomState::default());
        for _ in 0..5000 {
            let mut pick = || {
                random.i128(-30..30) * 10_i128.pow(random.u32(..27))
                    + random.i128(..).rem_euclid(3) / 2
            };
            let (a, b) = (pick(), pick());
            let [x, same, y] = [a, a, b].map(|it| spelled(it, &mut random));
            assert_eq!(x.cmp(&y), a.cmp(&b), "{x:?} {y:?}");
            assert!(x == same && hasher.hash_one(&x) == hasher.hash_one(&same), "{x:?} {same:?}");
            assert_eq!(x.is_multiple_of(&y), a.checked_rem(b).unwrap_or(a) == 0, "{x:?} {y:?}");
            let whole = (a % 1_000_000 == 0).then_some(a / 1_000_000);
            assert_eq!(x.is_whole(), whole.is_some(), "{x:?}");
            assert_eq!(x.to_i64(), whole.and_then(|it| it.try_into().ok()), "{x:?}");
        }
    }
}
