//! The stdio transport: one message a line. Each pipe has a thread, so none can block another.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;

use toolshape_host::api::filters::Side;

/// Twice the component's own limit for a list of tools.
const MAX_LINE: u64 = 64 << 20;

pub(crate) enum Event {
    /// A line, or why it could not be read.
    Line(Side, Result<String, &'static str>),
    Closed(Side),
}

/// Reports each line of `input`, and then its end.
pub(crate) fn watch(side: Side, input: impl Read + Send + 'static, events: Sender<Event>) {
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Some(line) = read_line(&mut input) {
            if events.send(Event::Line(side, line)).is_err() {
                return;
            }
        }
        let _ = events.send(Event::Closed(side));
    });
}

/// Writes each message to `output`, which is closed when the sender is dropped.
pub(crate) fn feed(mut output: impl Write + Send + 'static) -> Sender<String> {
    let (sender, messages) = mpsc::channel::<String>();
    thread::spawn(move || {
        messages.iter().try_for_each(|it| output.write_all((it + "\n").as_bytes()))
    });
    sender
}

fn read_line(input: &mut impl BufRead) -> Option<Result<String, &'static str>> {
    let mut line = Vec::new();
    let length = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
    if length as u64 == MAX_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        return Some(Err("the line is longer than 64 MiB"));
    }
    line.truncate(line.trim_ascii_end().len());
    (length > 0).then(|| String::from_utf8(line).map_err(|_| "the line is not UTF-8"))
}
