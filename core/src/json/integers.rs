//! Whole numbers by their digits.

use super::Number;

/// More than any integer type has, and few enough that an exponent cannot make a call much longer.
const MAX_EXPANDED_DIGITS: usize = 40;

/// The plain digits of a whole number, however it is written: `1.2e3` gives `1200`.
pub(crate) fn integer_digits(number: &Number) -> Option<String> {
    let text = number.text().as_str();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (sign, unsigned) = mantissa.strip_prefix('-').map_or(("", mantissa), |rest| ("-", rest));
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Some("0".to_owned());
    }
    let trailing_zeros = digits.len() - digits.trim_end_matches('0').len();
    let shift = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let zeros = usize::try_from(shift + trailing_zeros as i64).ok()?;
    (zeros <= MAX_EXPANDED_DIGITS.max(trailing_zeros))
        .then(|| [sign, significant, &"0".repeat(zeros)].concat())
}
