//! Finds the members of a message as slices of its text, and edits it in place.
//!
//! No tree is built, so a message of any depth costs one pass and keeps every byte that is not
//! edited, the digits of its numbers included. `serde_json` reads each key and value.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// Why an object could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unreadable {
    /// It is not JSON, or not an object.
    Malformed,
    /// It has this member twice, or in another letter case. Readers disagree on which one counts,
    /// so the server might act on a value that the filter never checked.
    Ambiguous(&'static str),
}

/// The values of the members `names`, as JSON text.
pub(super) fn pick<'a, const N: usize>(
    object: &'a str,
    names: [&'static str; N],
) -> Result<[Option<&'a str>; N], Unreadable> {
    let mut values = [None; N];
    let mut ambiguous = None;
    members(object, |key, value| {
        let folded = if key.is_ascii() { Cow::Borrowed(key) } else { key.to_uppercase().into() };
        let mut slots = names.iter().zip(&mut values);
        if let Some((name, slot)) = slots.find(|(name, _)| name.eq_ignore_ascii_case(&folded))
            && (slot.replace(value).is_some() || key != *name)
        {
            ambiguous = Some(*name);
        }
    })
    .ok_or(Unreadable::Malformed)?;
    ambiguous.map_or(Ok(values), |name| Err(Unreadable::Ambiguous(name)))
}

/// The value of one member, if `object` is readable and has it.
pub(super) fn member<'a>(object: &'a str, name: &'static str) -> Option<&'a str> {
    let [value] = pick(object, [name]).ok()?;
    value
}

/// Visits each key and value. `None` if `object` is not one JSON object.
pub(super) fn members<'a>(object: &'a str, mut visit: impl FnMut(&str, &'a str)) -> Option<()> {
    Cursor(object).sequence(b'{', b'}', |cursor| {
        let key = string(cursor.value()?)?;
        cursor.take(b':')?;
        cursor.value().map(|value| visit(&key, value))
    })
}

/// The items of a JSON array.
pub(super) fn items(array: &str) -> Option<Vec<&str>> {
    let mut items = Vec::new();
    Cursor(array).sequence(b'[', b']', |cursor| cursor.value().map(|item| items.push(item)))?;
    Some(items)
}

/// What a value that this module found says, if it is a string.
pub(super) fn string(value: &str) -> Option<Cow<'_, str>> {
    let inside = value.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(value).ok() } else { Some(inside.into()) }
}

/// `text` as a JSON string.
pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `text` with some of its own slices replaced. The slices must not overlap.
pub(super) fn splice(text: &str, mut edits: Vec<(&str, Cow<'_, str>)>) -> String {
    edits.sort_by_key(|(part, _)| part.as_ptr());
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for (part, replacement) in edits {
        let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        edited.push_str(text.get(done..start).unwrap_or_default());
        edited.push_str(&replacement);
        done = start + part.len();
    }
    edited.push_str(text.get(done..).unwrap_or_default());
    edited
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Reads the whole text as entries between two brackets.
    fn sequence(
        mut self,
        open: u8,
        close: u8,
        mut entry: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.take(open)?;
        if self.take(close).is_none() {
            entry(&mut self)?;
            while self.take(b',').is_some() {
                entry(&mut self)?;
            }
            self.take(close)?;
        }
        self.rest().is_empty().then_some(())
    }

    fn take(&mut self, punctuation: u8) -> Option<()> {
        let rest = self.rest();
        rest.get(1..)
            .filter(|_| rest.as_bytes().first() == Some(&punctuation))
            .map(|it| self.0 = it)
    }

    fn value(&mut self) -> Option<&'a str> {
        let text = self.rest();
        let (value, rest) = text.split_at_checked(value_length(text)?)?;
        self.0 = rest;
        Some(value)
    }

    fn rest(&self) -> &'a str {
        let blanks = self.0.bytes().take_while(|it| matches!(it, b' ' | b'\t' | b'\n' | b'\r'));
        self.0.get(blanks.count()..).unwrap_or_default()
    }
}

fn value_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_keep_their_text() {
        let object = " {\"b\" : 1.50 ,\r\n\"\\u0061\":[ \"\\ud83d\" ],\"c\":{}} ";
        assert_eq!(
            pick(object, ["a", "b", "z"]),
            Ok([Some("[ \"\\ud83d\" ]"), Some("1.50"), None])
        );
    }

    #[test]
    fn only_one_whole_object_is_read() {
        for text in
            ["", "[]", "{", "{,}", r#"{"a":1,}"#, r#"{"a"}"#, "{1:2}", "{}{}", r#"{"a":01}"#]
        {
            assert_eq!(pick(text, ["a"]), Err(Unreadable::Malformed), "{text}");
        }
    }

    #[test]
    fn a_member_that_readers_disagree_on_is_refused() {
        for text in [r#"{"args":1,"args":2}"#, r#"{"Args":1}"#, r#"{"args":1,"argſ":2}"#] {
            assert_eq!(pick(text, ["args"]), Err(Unreadable::Ambiguous("args")), "{text}");
        }
    }

    #[test]
    fn any_depth_is_passed_over() {
        let deep = format!(r#"{{"a":{}{},"b":2}}"#, "[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(member(&deep, "b"), Some("2"));
    }

    #[test]
    fn a_splice_changes_nothing_else() {
        let text = r#"{"a": 1, "b": 1e2, "c": 1}"#;
        let [a, c] = pick(text, ["a", "c"]).unwrap().map(Option::unwrap);
        let edited = splice(text, vec![(c, "[]".into()), (a, "\"x\"".into())]);
        assert_eq!(edited, r#"{"a": "x", "b": 1e2, "c": []}"#);
    }
}
