//! `Timestamp` and `Duration`, each as a count of nanoseconds.

use prost_reflect::prost_types::{Duration, Timestamp};

pub(super) const TIMESTAMP: &str = "must be an RFC 3339 time in the years 1 to 9999, with at most 9 \
                                    decimals, such as `2026-03-04T05:06:07Z`";
pub(super) const DURATION: &str = "must be seconds followed by `s`, with at most 9 decimals and \
                                   within 315576000000 of zero, such as `1.5s`";

const NANOS: i128 = 1_000_000_000;
const TIMESTAMP_SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
const DURATION_SECONDS: std::ops::RangeInclusive<i64> = -315_576_000_000..=315_576_000_000;

pub(super) fn parse_timestamp(text: &str) -> Option<i128> {
    // `prost-types` also reads a date alone, a missing offset and a leap second; protojson does not.
    let (whole, rest) = text.split_at_checked(19)?;
    let offset = skip_fraction(rest)?;
    let is_strict = has_form(whole, "9999-99-99T99:59:59")
        && ["Z", "+29:59", "-29:59"].iter().any(|form| has_form(offset, form));
    let Timestamp { seconds, nanos } = is_strict.then(|| text.parse().ok())??;
    TIMESTAMP_SECONDS.contains(&seconds).then(|| join(seconds, nanos))
}

pub(super) fn parse_duration(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let rest = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
    let is_strict = rest.len() < unsigned.len() && skip_fraction(rest)? == "s";
    let Duration { seconds, nanos } = is_strict.then(|| text.parse().ok())??;
    DURATION_SECONDS.contains(&seconds).then(|| join(seconds, nanos))
}

/// The `seconds` and `nanos` of a `Timestamp`, whose `nanos` count forward.
pub(super) fn timestamp_fields(total: i128) -> (i64, i32) {
    (total.div_euclid(NANOS) as i64, total.rem_euclid(NANOS) as i32)
}

/// The `seconds` and `nanos` of a `Duration`, which have the same sign.
pub(super) fn duration_fields(total: i128) -> (i64, i32) {
    ((total / NANOS) as i64, (total % NANOS) as i32)
}

pub(super) fn write_timestamp((seconds, nanos): (i64, i32)) -> Option<String> {
    let is_valid = TIMESTAMP_SECONDS.contains(&seconds) && (0..NANOS).contains(&nanos.into());
    is_valid.then(|| Timestamp { seconds, nanos }.to_string())
}

pub(super) fn write_duration((seconds, nanos): (i64, i32)) -> Option<String> {
    let is_valid = DURATION_SECONDS.contains(&seconds)
        && duration_fields(join(seconds, nanos)) == (seconds, nanos);
    is_valid.then(|| Duration { seconds, nanos }.to_string())
}

fn join(seconds: i64, nanos: i32) -> i128 {
    i128::from(seconds) * NANOS + i128::from(nanos)
}

/// What follows a point and one to nine digits, or all of `text` if it starts with no point.
fn skip_fraction(text: &str) -> Option<&str> {
    let Some(fraction) = text.strip_prefix('.') else { return Some(text) };
    let rest = fraction.trim_start_matches(|character: char| character.is_ascii_digit());
    (1..=9).contains(&(fraction.len() - rest.len())).then_some(rest)
}

/// A digit in `form` stands for any digit up to it.
fn has_form(text: &str, form: &str) -> bool {
    text.len() == form.len()
        && text.bytes().zip(form.bytes()).all(|(byte, wanted)| match wanted {
            b'0'..=b'9' => (b'0'..=wanted).contains(&byte),
            _ => byte == wanted,
        })
}
