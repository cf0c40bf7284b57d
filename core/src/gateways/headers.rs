//! A message's headers in one buffer, so that reading a host's takes no allocation for each.

use std::fmt;
use std::ops::Range;

/// Names in lower case, with their values. A request's include `:method`, `:authority` and `:path`.
#[derive(Clone, Default)]
pub struct Headers {
    bytes: Vec<u8>,
    fields: Vec<(Range<usize>, Range<usize>)>,
}

impl Headers {
    /// Takes over a host's buffer. `fields` says where each name and value is in it.
    pub fn within(bytes: Vec<u8>, fields: Vec<(Range<usize>, Range<usize>)>) -> Self {
        Self { bytes, fields }
    }

    /// Each name with its value, in the order sent.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.fields.iter().map(|(name, value)| (part(&self.bytes, name), part(&self.bytes, value)))
    }

    /// The first value, which is empty if there is none.
    pub fn get(&self, name: &str) -> &[u8] {
        self.values(name).next().unwrap_or_default()
    }

    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        self.iter().filter(move |it| it.0 == name.as_bytes()).map(|it| it.1)
    }

    /// Keeps those whose names `is_kept` takes.
    pub(super) fn retain(&mut self, is_kept: impl Fn(&[u8]) -> bool) {
        self.fields.retain(|(name, _)| is_kept(part(&self.bytes, name)));
    }

    /// Replaces all of this name.
    pub(super) fn set(&mut self, name: &str, value: impl AsRef<[u8]>) {
        self.retain(|it| it != name.as_bytes());
        self.push(name.as_bytes(), value.as_ref());
    }

    pub(super) fn push(&mut self, name: &[u8], value: &[u8]) {
        let (start, middle) = (self.bytes.len(), self.bytes.len() + name.len());
        self.bytes.extend_from_slice(name);
        self.bytes.extend_from_slice(value);
        self.fields.push((start..middle, middle..self.bytes.len()));
    }
}

fn part<'a>(bytes: &'a [u8], place: &Range<usize>) -> &'a [u8] {
    bytes.get(place.clone()).unwrap_or_default()
}

impl<N: AsRef<[u8]>, V: AsRef<[u8]>> FromIterator<(N, V)> for Headers {
    fn from_iter<T: IntoIterator<Item = (N, V)>>(pairs: T) -> Self {
        let mut headers = Self::default();
        pairs.into_iter().for_each(|(name, value)| headers.push(name.as_ref(), value.as_ref()));
        headers
    }
}

impl PartialEq for Headers {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Headers {}

impl fmt::Debug for Headers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = String::from_utf8_lossy;
        formatter.debug_map().entries(self.iter().map(|it| (text(it.0), text(it.1)))).finish()
    }
}
