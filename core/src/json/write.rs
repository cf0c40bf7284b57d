//! Compact JSON text, written straight into one buffer.

use super::Json;

/// Writes values and keys in document order, and puts the commas between them.
#[derive(Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes) }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn finish(self) -> String {
        // Only strings were appended, so this is valid UTF-8.
        String::from_utf8(self.bytes).unwrap_or_default()
    }

    /// Appends text that already is one JSON value.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn raw(&mut self, json: &str) {
        self.separate();
        self.bytes.extend_from_slice(json.as_bytes());
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn string(&mut self, text: &str) {
        self.separate();
        if needs_escapes(text) {
            // Writing a string into memory has no way to fail.
            let _ = serde_json::to_writer(&mut self.bytes, text);
        } else {
            self.bytes.reserve(text.len() + 3);
            self.bytes.push(b'"');
            self.bytes.extend_from_slice(text.as_bytes());
            self.bytes.push(b'"');
        }
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn key(&mut self, key: &str) -> &mut Self {
        self.string(key);
        self.bytes.push(b':');
        self
    }

    pub(crate) fn object(&mut self, members: impl FnOnce(&mut Self)) {
        self.raw("{");
        members(self);
        self.bytes.push(b'}');
    }

    pub(crate) fn array(&mut self, items: impl FnOnce(&mut Self)) {
        self.raw("[");
        items(self);
        self.bytes.push(b']');
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn value(&mut self, value: &Json) {
        match value {
            Json::Null => self.raw("null"),
            Json::Bool(true) => self.raw("true"),
            Json::Bool(false) => self.raw("false"),
            Json::Number(number) => self.raw(number.text()),
            Json::String(text) => self.string(text),
            Json::Array(items) => self.array(|out| items.iter().for_each(|item| out.value(item))),
            Json::Object(members) => self
                .object(|out| members.iter().for_each(|(key, member)| out.key(key).value(member))),
        }
    }

    fn separate(&mut self) {
        if !matches!(self.bytes.last(), None | Some(b'{' | b'[' | b':')) {
            self.bytes.push(b',');
        }
    }
}

/// It looks at whole blocks without a branch, so that the compiler can use SIMD.
#[cfg_attr(hot_paths, optimize(speed))]
fn needs_escapes(text: &str) -> bool {
    let is_special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    let has_special =
        |block: &[u8; 16]| block.iter().fold(false, |found, &it| found | is_special(it));
    let bytes = text.as_bytes();
    match bytes.last_chunk() {
        Some(last) => bytes.as_chunks().0.iter().any(has_special) || has_special(last),
        None => bytes.iter().any(|&byte| is_special(byte)),
    }
}
