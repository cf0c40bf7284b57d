//! How a format reports what one event holds.

use std::ops::Range;

use super::{Choice, Pace, Parts, Reading};
use crate::vendors::node::{Node, offset};
use crate::vendors::reply::part::{Part, Role};

/// A `key` tells a part from the others of its choice.
pub(crate) struct Reader<'p> {
    parts: &'p mut Parts,
    data: &'p str,
    /// The event's place in the reply.
    number: usize,
    choice: String,
    pub(crate) event: Reading,
}

impl<'p> Reader<'p> {
    pub(super) fn new(parts: &'p mut Parts, data: &'p str, number: usize) -> Self {
        Self { parts, data, number, choice: "0".to_owned(), event: Reading::default() }
    }

    /// What follows belongs to the alternative with this index.
    pub(crate) fn choose(&mut self, index: &Node<'_>) {
        self.choice = if index.exists() { index.text } else { "0" }.to_owned();
        self.parts.is_final |= self.choice != "0";
    }

    /// A call of another kind, which a retry could not answer. The text before it is no output.
    pub(crate) fn other_call(&mut self) {
        self.parts.is_final = true;
        self.set_awaits_result(true);
    }

    fn set_awaits_result(&mut self, awaits_result: bool) {
        if let Some(choice) = self.parts.choices.get_mut(&self.choice) {
            choice.awaits_result = awaits_result;
        }
    }

    /// The present choice has ended: as the model meant it to, or cut short.
    pub(crate) fn stop(&mut self, is_whole: bool) {
        self.parts.stop(&self.choice, is_whole);
    }

    pub(crate) fn usage(&mut self, counts: &Node<'_>) {
        self.event.usage = counts.is_object().then(|| self.range(counts));
    }

    /// An event that names a call. A new `id` under an old `key` is a new call.
    pub(crate) fn call(&mut self, key: &str, id: &Node<'_>, namespace: &Node<'_>, name: &Node<'_>) {
        let id = id.string();
        let is_same = |it: &Part| it.is_call && (id.is_empty() || it.id.is_empty() || it.id == id);
        let known = self.find(key).filter(|&index| self.parts.list.get(index).is_some_and(is_same));
        let index = known.unwrap_or_else(|| self.open(key, true));
        let is_alias = self.parts.context.offer.tools.is_alias(&namespace.string(), &name.string());
        if is_alias {
            self.place(index, Role::Name, namespace);
        }
        let Some(part) = self.parts.list.get_mut(index) else { return };
        for (own, given) in [
            (&mut part.id, id),
            (&mut part.namespace, if is_alias { "".into() } else { namespace.string() }),
            (&mut part.name, name.string()),
        ] {
            if !given.is_empty() && *own != given {
                (*own, part.verdict) = (given.into_owned(), None);
            }
        }
        self.place(index, if name.is("") { Role::Mention } else { Role::Name }, name);
    }

    /// A call that comes in one piece.
    pub(crate) fn whole_call(&mut self, id: &Node<'_>, name: &Node<'_>, arguments: &Node<'_>) {
        let key = format!("#{}", self.parts.list.len());
        self.call(&key, id, &Node::default(), name);
        self.whole(&key, arguments);
        self.close(&key);
    }

    /// The next piece of a call's arguments.
    pub(crate) fn piece(&mut self, key: &str, piece: &Node<'_>) {
        if !piece.text.starts_with('"') {
            // Some servers send arguments as an object.
            return self.whole(key, piece);
        }
        let Some(index) = self.find(key) else { return };
        let Some(part) = self.parts.list.get_mut(index) else { return };
        part.add_piece(piece);
        if !part.is_closed && part.can_stream(&self.parts.context) {
            part.free_until = Some(self.number);
        }
        self.place(index, Role::Piece, piece);
    }

    /// All of a part's text.
    pub(crate) fn whole(&mut self, key: &str, text: &Node<'_>) {
        if let Some(index) = self.find(key).filter(|_| text.exists()) {
            self.parts
                .list
                .get_mut(index)
                .into_iter()
                .for_each(|it| it.set_whole(&text.document()));
            self.place(index, Role::Whole, text);
        }
    }

    /// An event that has to wait for a part. Gives whether there is one.
    pub(crate) fn mention(&mut self, key: &str) -> bool {
        let found = self.find(key);
        found.into_iter().for_each(|index| self.place(index, Role::Mention, &Node::default()));
        found.is_some()
    }

    /// A call's arguments are whole. A text is closed by what follows it.
    pub(crate) fn close(&mut self, key: &str) {
        self.mention(key);
        let is_call = |index: &usize| self.parts.list.get(*index).is_some_and(|it| it.is_call);
        if let Some(index) = self.find(key).filter(is_call) {
            self.parts.close(index, false);
        }
    }

    /// The next piece of the model's text. Unless that is a structured output, it goes at `pace`.
    pub(crate) fn text(&mut self, key: &str, piece: &Node<'_>, pace: Pace) {
        if piece.text.len() <= 2 || !piece.text.starts_with('"') {
            return;
        }
        if !self.expects_output() {
            self.event.pace = pace;
            return;
        }
        let is_open = |it: &Part| !it.is_call && !it.is_closed;
        if !self.find(key).and_then(|index| self.parts.list.get(index)).is_some_and(is_open) {
            self.open(key, false);
        }
        self.set_awaits_result(false);
        self.piece(key, piece);
    }

    /// All of one of the model's texts.
    pub(crate) fn whole_text(&mut self, key: &str, text: &Node<'_>) {
        if self.expects_output() && !text.is("") {
            if self.find(key).is_none() {
                self.open(key, false);
            }
            self.set_awaits_result(false);
            self.whole(key, text);
        }
    }

    pub(crate) fn expects_output(&self) -> bool {
        self.parts.context.offer.output.is_some()
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.parts.choices.get(&self.choice)?.by_key.get(key).copied()
    }

    fn open(&mut self, key: &str, is_call: bool) -> usize {
        let (index, parts) = (self.parts.list.len(), &mut *self.parts);
        parts.list.push(Part::new(is_call));
        parts.choices.insert_if_absent(self.choice.as_str().into(), Choice::default());
        let Some(choice) = parts.choices.get_mut(&self.choice) else { return index };
        choice.by_key.insert(key.into(), index);
        if !is_call {
            choice.texts.push(index);
            return index;
        }
        // A call ends the texts before it, and the call before it if that is whole.
        let (texts, previous) = (std::mem::take(&mut choice.texts), choice.calls.last().copied());
        choice.calls.push(index);
        choice.has_calls = true;
        texts.into_iter().for_each(|text| parts.close(text, true));
        let is_whole = |it: &Part| !it.is_closed && Node::read(&it.text()).is_object();
        if let Some(previous) = previous.filter(|&it| parts.list.get(it).is_some_and(is_whole)) {
            parts.close(previous, false);
        }
        index
    }

    fn place(&mut self, index: usize, role: Role, node: &Node<'_>) {
        let range = if role == Role::Mention { 0..0 } else { self.range(node) };
        self.event.places.push((index, role, range));
        self.parts.touched.push(index);
    }

    fn range(&self, node: &Node<'_>) -> Range<usize> {
        let start = offset(self.data, node.text);
        start..start.saturating_add(node.text.len())
    }
}
