//! Syntax of other dialects, and the corners of ECMA-262 that the parser does not read, respelled
//! into what both take.

use std::ops::RangeInclusive;

const LEADS: RangeInclusive<u32> = 0xD800..=0xDBFF;
const TRAILS: RangeInclusive<u32> = 0xDC00..=0xDFFF;
const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;
const NOTHING: &str = r"[^\s\S]";

/// Outside a class.
const SPELLINGS: [(&str, &str); 9] = [
    (r"\<", "<"),
    (r"\>", ">"),
    ("[^]", r"[\s\S]"),
    ("[]", NOTHING),
    (r"\A", "^"),
    (r"\Z", "$"),
    (r"\z", "$"),
    ("{,", "{0,"),
    ("(?P<", "(?<"),
];

/// The pattern with the same meaning, if it has anything to respell.
pub(crate) fn respelled(pattern: &str) -> Option<String> {
    let (mut written, mut rest) = (String::new(), pattern);
    // Where the members of the open class begin in `written`.
    let mut class = None;
    while let Some(first) = rest.chars().next() {
        let known = SPELLINGS.iter().filter(|_| class.is_none());
        let spelling = known.copied().find(|(from, _)| rest.starts_with(from));
        if let Some((to, after)) = spelling
            .map(|(from, to)| (to.to_owned(), rest.get(from.len()..).unwrap_or_default()))
            .or_else(|| surrogates(rest, class.is_some()))
        {
            written.push_str(&to);
            rest = after;
            continue;
        }
        let length = rest.chars().take(if first == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
        let (token, after) = rest.split_at_checked(length)?;
        match (token, class) {
            ("[", None) => class = Some(written.len() + 1),
            ("]", Some(start)) => {
                class = None;
                // Surrogates were all that it held.
                match written.get(start..) {
                    Some("") => written.push_str(r"^\s\S"),
                    Some("^") => written.replace_range(start.., r"\s\S"),
                    _ => {}
                }
            }
            // No range begins or ends at a class escape, so the hyphen stands for itself.
            ("-", Some(start)) if written.len() > start && !after.starts_with(']') => {
                let before = written.get(written.len().saturating_sub(2)..);
                if [before, after.get(..2)].into_iter().flatten().any(is_class_escape) {
                    written.push('\\');
                }
            }
            _ => {}
        }
        written.push_str(token);
        rest = after;
    }
    (written != pattern).then_some(written)
}

fn is_class_escape(text: &str) -> bool {
    matches!(text, r"\w" | r"\W" | r"\d" | r"\D" | r"\s" | r"\S")
}

fn unit(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.strip_prefix(r"\u")?.split_at_checked(4)?;
    Some((u32::from_str_radix(digits, 16).ok()?, rest))
}

/// What stands for the escaped surrogates that `text` begins with, and the rest of it. A pair is one
/// character, and no string holds half of one.
fn surrogates(text: &str, in_class: bool) -> Option<(String, &str)> {
    let (first, rest) = unit(text)?;
    if let Some((trail, rest)) =
        unit(rest).filter(|it| LEADS.contains(&first) && TRAILS.contains(&it.0))
    {
        let character = 0x10000 + ((first - LEADS.start()) << 10) + (trail - TRAILS.start());
        return Some((char::from_u32(character)?.to_string(), rest));
    }
    let range = rest.strip_prefix('-').and_then(unit).filter(|_| in_class);
    let (last, rest) = range.unwrap_or((first, rest));
    let written = match (SURROGATES.contains(&first), SURROGATES.contains(&last)) {
        (false, false) => return None,
        (true, true) => if in_class { "" } else { NOTHING }.to_owned(),
        (true, false) => format!(r"\ue000-\u{last:04x}"),
        (false, true) => format!(r"\u{first:04x}-\ud7ff"),
    };
    Some((written, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_dialects_are_respelled() {
        for (from, to) in [
            (r"\A[\w-.]{,3}\Z", r"^[\w\-.]{0,3}$"),
            (r"^[^]*[a-\d]$", r"^[\s\S]*[a\-\d]$"),
            (r"\ud83d\ude00|[\ud800-\udbff]", r"😀|[^\s\S]"),
            (r"[^\ud800-\udfff][a\udc00-\uffff]", r"[\s\S][a\ue000-\uffff]"),
        ] {
            assert_eq!(respelled(from).as_deref(), Some(to));
        }
    }

    #[test]
    fn plain_patterns_stay() {
        for pattern in [r"^[\w-]+[-\d][a-z]$", r"\\A\[]", r"[\u0020-\ud7ff{,]", r"[^\]]"] {
            assert_eq!(respelled(pattern), None, "{pattern}");
        }
    }
}
