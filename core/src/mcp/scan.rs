//! Finds the members of a message as slices of its text, and edits it in place.
//!
//! No tree is built, so a message of any depth costs one pass and keeps every byte that is not
//! edited, the digits of its numbers included.

use std::borrow::Cow;

use jiter::{Jiter, Peek};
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
    pick_into(object, &names, &mut values).map(|()| values)
}

/// One copy serves every `N`. A gateway's caches are cold for each call, so less code is faster.
#[inline(never)]
fn pick_into<'a>(
    object: &'a str,
    names: &[&'static str],
    values: &mut [Option<&'a str>],
) -> Result<(), Unreadable> {
    let mut ambiguous = None;
    members(object, |key, value| {
        let folded = if key.is_ascii() { Cow::Borrowed(key) } else { key.to_uppercase().into() };
        let mut slots = names.iter().zip(&mut *values);
        if let Some((name, slot)) = slots.find(|(name, _)| name.eq_ignore_ascii_case(&folded))
            && (slot.replace(value).is_some() || key != *name)
        {
            ambiguous = Some(*name);
        }
    })
    .ok_or(Unreadable::Malformed)?;
    ambiguous.map_or(Ok(()), |name| Err(Unreadable::Ambiguous(name)))
}

/// The value of one member, if `object` is readable and has it.
pub(crate) fn member<'a>(object: &'a str, name: &'static str) -> Option<&'a str> {
    let [value] = pick(object, [name]).ok()?;
    value
}

/// Visits each key and value. `None` if `object` is not one JSON object.
fn members<'a>(object: &'a str, mut visit: impl FnMut(&str, &'a str)) -> Option<()> {
    let (mut text, mut tokens) = (object, Jiter::new(object.as_bytes()));
    let mut next = tokens.next_object().ok()?;
    while let Some(name) = next {
        // `name` borrows the tokenizer, but unless it had an escape it is a part of `object` too.
        let start = name.as_ptr().addr().wrapping_sub(object.as_ptr().addr());
        let in_place = object.get(start..start.wrapping_add(name.len()));
        let key = in_place.map_or_else(|| Cow::Owned(name.to_owned()), Cow::Borrowed);
        let peek = tokens.peek().ok()?;
        visit(&key, skip_value(&mut text, &mut tokens, peek)?);
        next = tokens.next_key().ok()?;
    }
    tokens.finish().ok()
}

/// The items of a JSON array.
pub(crate) fn items(array: &str) -> Option<Vec<&str>> {
    let (mut text, mut tokens) = (array, Jiter::new(array.as_bytes()));
    let mut items = Vec::new();
    let mut next = tokens.next_array().ok()?;
    while let Some(peek) = next {
        items.push(skip_value(&mut text, &mut tokens, peek)?);
        next = tokens.array_step().ok()?;
    }
    tokens.finish().ok().map(|()| items)
}

/// Passes over the next value of `tokens`, which read `text`, and gives it as it is written.
pub(crate) fn skip_value<'a>(
    text: &mut &'a str,
    tokens: &mut Jiter<'a>,
    peek: Peek,
) -> Option<&'a str> {
    let start = tokens.current_index();
    if tokens.known_skip(peek).is_ok() {
        return text.get(start..tokens.current_index());
    }
    // `jiter` gives up at a lone surrogate and at 200 levels, which JSON allows and `serde_json`
    // skips. `jiter` has no state but its place, so a new one can go on after the value.
    let from_value = text.get(start..)?;
    let mut values = serde_json::Deserializer::from_str(from_value).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = from_value.split_at_checked(values.byte_offset())?;
    (*text, *tokens) = (rest, Jiter::new(rest.as_bytes()));
    Some(value)
}

/// `object` with the value that `edit` gives for each member, and without those that get none.
pub(super) fn edit_members<'a>(
    object: &'a str,
    edit: impl Fn(&str, &'a str) -> Option<&'a str>,
) -> Option<String> {
    let mut kept = Vec::new();
    members(object, |key, value| {
        kept.extend(edit(key, value).map(|value| format!("{}:{value}", quote(key))));
    })?;
    Some(format!("{{{}}}", kept.join(",")))
}

/// What a value that this module found says, if it is a string.
pub(crate) fn string(value: &str) -> Option<Cow<'_, str>> {
    let inside = value.strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') { serde_json::from_str(value).ok() } else { Some(inside.into()) }
}

/// Whether `text` is one JSON string and nothing more.
pub(super) fn is_one_string(text: &str) -> bool {
    let mut tokens = Jiter::new(text.as_bytes());
    text.starts_with('"')
        && tokens.known_skip(Peek::String).is_ok()
        && tokens.current_index() == text.len()
}

/// `text` as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `text` with some of its own slices replaced. The slices must not overlap.
pub(crate) fn splice(text: &str, mut edits: Vec<(&str, Cow<'_, str>)>) -> String {
    edits.sort_by_cached_key(|(part, _)| part.as_ptr().addr());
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
