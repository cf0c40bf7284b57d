//! An index of a message: where its members and items stand in its text. It takes one pass, decodes
//! no value, and lets an edit keep every other byte.

use std::borrow::Cow;
use std::ops::Index;

use jiter::{Jiter, Peek};

use crate::json::parse;
use crate::mcp::scan::{self, quote};

/// No format keeps anything of interest deeper than this.
const DEPTH: usize = 10;

/// One JSON value. Where there is none, its text is empty.
#[derive(Default)]
pub(super) struct Node<'a> {
    pub(super) key: Cow<'a, str>,
    pub(super) text: &'a str,
    children: Vec<Node<'a>>,
}

pub(super) static ABSENT: Node<'static> =
    Node { key: Cow::Borrowed(""), text: "", children: Vec::new() };

impl<'a> Node<'a> {
    /// Absent unless `text` is one JSON value. Arguments and a request's `tools` are not entered.
    pub(super) fn read(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut scanner = Scanner { text, tokens: Jiter::new(text.as_bytes()) };
        let node = scanner.value(Cow::Borrowed(""), DEPTH);
        node.filter(|_| scanner.tokens.finish().is_ok()).unwrap_or_default()
    }

    /// Vendors and clients write null for what they leave out.
    pub(super) fn exists(&self) -> bool {
        !matches!(self.text, "" | "null")
    }

    pub(super) fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub(super) fn is_true(&self) -> bool {
        self.text == "true"
    }

    /// What a string says, and nothing for any other value.
    pub(super) fn string(&self) -> Cow<'a, str> {
        scan::string(self.text).unwrap_or_else(|| match self.text.starts_with('"') {
            true => Cow::Owned(decode(self.text)),
            false => Cow::Borrowed(""),
        })
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.string() == word
    }

    /// JSON text that is either written in place or held in a string.
    pub(super) fn document(&self) -> Cow<'a, str> {
        if self.text.starts_with('"') || !self.exists() { self.string() } else { self.text.into() }
    }

    /// `document` as a value to stand in this one's place, in a string if this is one.
    pub(super) fn like(&self, document: &str) -> String {
        if self.text.starts_with('"') { quote(document) } else { document.to_owned() }
    }

    pub(super) fn items(&self) -> &[Self] {
        if self.text.starts_with('[') { &self.children } else { &[] }
    }

    pub(super) fn members(&self) -> &[Self] {
        if self.is_object() { &self.children } else { &[] }
    }

    pub(super) fn first(&self) -> &Self {
        self.items().first().unwrap_or(&ABSENT)
    }

    /// This object with members set to JSON text, or taken out by an empty text.
    pub(super) fn with(&self, changes: &[(&str, &str)]) -> String {
        let changed = |key: &str| changes.iter().rfind(|it| it.0 == key).map(|it| it.1);
        let kept = self.members().iter().map(|it| (&*it.key, changed(&it.key).unwrap_or(it.text)));
        let added = changes.iter().copied().filter(|(key, _)| self[key].text.is_empty());
        object(&Vec::from_iter(kept.chain(added)))
    }

    /// This list with more items.
    pub(super) fn followed_by(&self, more: &[String]) -> String {
        let own = self.items().iter().map(|it| it.text.to_owned());
        list(&Vec::from_iter(own.chain(more.iter().cloned())))
    }
}

/// As in JavaScript, the last of two members with one key counts.
impl Index<&str> for Node<'_> {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.members().iter().rfind(|it| it.key == key).unwrap_or(&ABSENT)
    }
}

/// An object of those members that have a text.
pub(super) fn object(members: &[(&str, &str)]) -> String {
    let members = members.iter().filter(|(_, text)| !text.is_empty());
    let written = Vec::from_iter(members.map(|(key, text)| format!("{}:{text}", quote(key))));
    format!("{{{}}}", written.join(","))
}

pub(super) fn list(items: &[String]) -> String {
    format!("[{}]", items.join(","))
}

/// What the JSON string `quoted` says, with U+FFFD for half of a surrogate pair.
pub(super) fn decode(quoted: &str) -> String {
    parse(quoted, 0).ok().and_then(|it| Some(it.value.as_str()?.to_owned())).unwrap_or_default()
}

struct Scanner<'a> {
    text: &'a str,
    tokens: Jiter<'a>,
}

impl<'a> Scanner<'a> {
    fn value(&mut self, key: Cow<'a, str>, room: usize) -> Option<Node<'a>> {
        let peek = self.tokens.peek().ok()?;
        let from = self.text.get(self.tokens.current_index()..)?;
        let is_entered = match peek {
            Peek::Object => !matches!(&*key, "args" | "input" | "parameters"),
            Peek::Array => room != DEPTH - 1 || key != "tools",
            _ => false,
        };
        if is_entered && room > 0 {
            if let Some(children) = self.children(peek, room - 1) {
                let left = self.text.len() - self.tokens.current_index();
                return Some(Node { key, text: from.get(..from.len() - left)?, children });
            }
            // A key with half of a surrogate pair can be passed over, though it cannot be read.
            (self.text, self.tokens) = (from, Jiter::new(from.as_bytes()));
        }
        let text = scan::skip_value(&mut self.text, &mut self.tokens, peek)?;
        Some(Node { key, text, children: Vec::new() })
    }

    fn children(&mut self, peek: Peek, room: usize) -> Option<Vec<Node<'a>>> {
        let mut children = Vec::new();
        if peek == Peek::Array {
            let mut next = self.tokens.known_array().ok()?;
            while next.is_some() {
                children.push(self.value(Cow::Borrowed(""), room)?);
                next = self.tokens.array_step().ok()?;
            }
        } else {
            let mut next = self.tokens.known_object().ok()?.map(|key| share(self.text, key));
            while let Some(key) = next {
                children.push(self.value(key, room)?);
                next = self.tokens.next_key().ok()?.map(|key| share(self.text, key));
            }
        }
        Some(children)
    }
}

/// `part` as a slice of `text` if it lies there; a key with escapes is a copy instead.
fn share<'a>(text: &'a str, part: &str) -> Cow<'a, str> {
    let start = offset(text, part);
    let inside = start.checked_add(part.len()).and_then(|end| text.get(start..end));
    inside.map_or_else(|| Cow::Owned(part.to_owned()), Cow::Borrowed)
}

/// Where `part`, a slice of `text`, starts.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_other_members() {
        let node = Node::read(r#" {"a": 1.50, "\u0062": [ 1 ], "c": "\u003d"} "#);
        let edited = node.with(&[("b", ""), ("d", "2"), ("e", "")]);
        assert_eq!(edited, r#"{"a":1.50,"c":"\u003d","d":2}"#);
    }

    #[test]
    fn what_cannot_be_entered_is_passed_over() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let text = format!(r#"{{"a":{{"b":"\ud83d","c":{{"\ud83d":1}},"d":{deep},"e":2}},"f":3}}"#);
        let node = Node::read(&text);
        assert_eq!(node["a"]["b"].string(), "\u{fffd}");
        assert_eq!([node["a"]["e"].text, node["f"].text], ["2", "3"]);
    }

    #[test]
    fn malformed_text_is_absent() {
        for text in ["", "{", r#"{"a":[1,]}"#, "{}{}", "[DONE]"] {
            assert!(!Node::read(text).exists(), "{text}");
        }
    }
}
