//! Cuts a reply, which arrives in any pieces, into server-sent events or one JSON document.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    Events,
    Document,
}

#[derive(Default)]
pub(crate) struct Frames {
    buffer: Vec<u8>,
    /// Known from the first byte that is no space or byte order mark.
    pub(crate) framing: Option<Framing>,
    /// How much of the buffer has been looked at, and where its last line starts.
    scanned: usize,
    line_start: usize,
}

impl Frames {
    pub(crate) fn len(&self) -> usize {
        self.buffer.len()
    }

    /// The events that `bytes` complete, each with its blank line.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        self.buffer.extend_from_slice(bytes);
        self.framing = self.framing.or_else(|| {
            let first = bytes.iter().find(|byte| byte.is_ascii_graphic())?;
            Some(if matches!(first, b'{' | b'[') { Framing::Document } else { Framing::Events })
        });
        let (mut events, mut start) = (Vec::new(), 0);
        while self.framing == Some(Framing::Events) {
            let width = match self.buffer.get(self.scanned..).unwrap_or_default() {
                // A line feed may follow.
                [] | [b'\r'] => break,
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => {
                    self.scanned += 1;
                    continue;
                }
            };
            let is_blank = self.scanned == self.line_start;
            self.scanned += width;
            self.line_start = self.scanned;
            if is_blank {
                let event = self.buffer.get(start..self.scanned).unwrap_or_default();
                events.push(String::from_utf8_lossy(event).into_owned());
                start = self.scanned;
            }
        }
        self.buffer.drain(..start);
        (self.scanned, self.line_start) = (self.scanned - start, self.line_start - start);
        events
    }

    /// The document, or an event that lacks its blank line.
    pub(crate) fn rest(&mut self) -> String {
        (self.scanned, self.line_start) = (0, 0);
        String::from_utf8(std::mem::take(&mut self.buffer))
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
    }
}

fn lines(event: &str) -> impl Iterator<Item = &str> {
    event.trim_start_matches('\u{feff}').split(['\r', '\n']).filter(|line| !line.is_empty())
}

/// The data of an event on one line, which to JSON is the same.
pub(crate) fn data(event: &str) -> String {
    let lines = Vec::from_iter(lines(event).filter_map(|line| line.strip_prefix("data:")));
    lines.join(" ").trim().to_owned()
}

/// `event` with other data.
pub(crate) fn with_data(event: &str, data: &str) -> String {
    let fields = lines(event).filter(|line| !line.starts_with("data:"));
    let data = format!("data: {}\n\n", data.replace(['\r', '\n'], " "));
    Vec::from_iter(fields.chain([data.as_str()])).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_do_not_depend_on_the_cuts() {
        let events = ["\u{feff}data: é\r\ndata:2\r\n\r\n", ": ping\n\n", "event: a\rdata: 3\r\r"];
        let stream = events.concat() + "data: 4";
        for size in 1..stream.len() {
            let mut frames = Frames::default();
            let found = stream.as_bytes().chunks(size).flat_map(|bytes| frames.push(bytes));
            assert_eq!(Vec::from_iter(found), events);
            assert_eq!(frames.rest(), "data: 4");
        }
        assert_eq!(events.map(data), ["é 2", "", "3"]);
        assert_eq!(with_data(events[2], "[\n]"), "event: a\ndata: [ ]\n\n");
    }
}
