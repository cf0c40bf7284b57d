//! A reply on its way to the client.
//!
//! A whole reply is a stream of one event. Events wait in a queue until the calls that they hold
//! are judged, and then go out with the restored text in place. Whole calls wait on until something
//! urgent follows or the reply stops, so that of parallel calls all arrive or none.

mod part;
mod parts;
mod usage;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

pub(super) use parts::{Feedback, Pace, Reader};
use parts::{Parts, Reading};
use usage::Usage;

use super::exchange::Context;
use super::formats::{Prepared, Preparer};
use super::frames::{self, Frames, Framing};
use super::node::{Node, list};
use crate::call::Refusal;
use crate::diagnostic::Error;
use crate::mcp::RefusalReport;
use crate::mcp::scan::splice;

/// What a place counts against the limit, besides its text.
const PLACE_BYTES: usize = 32;

struct Event {
    /// As it came, with its other fields. It is empty in a document.
    frame: String,
    data: String,
    is_edited: bool,
    number: usize,
    reading: Reading,
    /// The token counts with those of earlier replies added, if there were any.
    total: Option<String>,
}

pub(super) struct Reply {
    pub(super) parts: Parts,
    frames: Frames,
    preparer: Option<Box<dyn Preparer>>,
    queue: VecDeque<Event>,
    /// What the client can have now: events, or the items of a document.
    ready: Vec<String>,
    /// The data of every event, while a retry may need it.
    log: Option<Vec<String>>,
    events: usize,
    logged_bytes: usize,
    /// Those of the queue, and of what the parts have taken from events.
    held_bytes: usize,
    usage: Usage,
    /// How many numbered blocks the client has, once it has anything.
    shown: Option<usize>,
    has_failed: bool,
    /// A reason to refuse it that is about no known part.
    fault: Option<Refusal>,
}

impl Reply {
    pub(super) fn new(context: Arc<Context>, may_retry: bool) -> Self {
        Self {
            preparer: context.format.preparer(None),
            parts: Parts::new(context),
            frames: Frames::default(),
            queue: VecDeque::new(),
            ready: Vec::new(),
            log: may_retry.then(Vec::new),
            events: 0,
            logged_bytes: 0,
            held_bytes: 0,
            usage: Usage::default(),
            shown: None,
            has_failed: false,
            fault: None,
        }
    }

    /// The reply to a retry, which goes on from what the client has of this one.
    pub(super) fn successor(&mut self, may_retry: bool) -> Self {
        let mut next = Self::new(Arc::clone(&self.parts.context), may_retry);
        next.preparer = self.parts.context.format.preparer(self.shown);
        (next.usage, next.shown) = (self.usage.successor(), self.shown);
        next.parts.findings = std::mem::take(&mut self.parts.findings);
        next
    }

    pub(super) fn push(&mut self, bytes: &[u8]) -> String {
        if self.fault.is_some() {
            return String::new();
        }
        for frame in self.frames.push(bytes) {
            self.take(frames::data(&frame), frame);
        }
        let most = self.parts.context.shared.options.limits.input_bytes;
        if self.logged_bytes > most {
            self.log = None;
        }
        if self.frames.len() + self.held_bytes > most {
            let cause = format!("more than {most} bytes of the reply had to be held");
            let message = Error::over_limit(cause, "inputBytes").to_string();
            (self.fault, self.frames) = (Some(part::refusal("limit", &message)), Frames::default());
            self.queue.clear();
        }
        std::mem::take(&mut self.ready).concat()
    }

    pub(super) fn end(&mut self) -> String {
        let rest = self.frames.rest();
        if self.fault.is_some() {
            return String::new();
        }
        let is_document = self.frames.framing == Some(Framing::Document);
        let document = if is_document { Node::read(&rest) } else { Node::default() };
        if !is_document {
            self.take(frames::data(&rest), rest.clone());
            self.parts.break_off();
        } else if document.is_object() {
            self.take(rest.clone(), String::new());
        } else if document.items().is_empty() {
            return rest;
        } else {
            // Gemini streams a list unless it is asked for events.
            document.items().iter().for_each(|item| self.take(item.text.into(), String::new()));
        }
        self.parts.stop_all();
        if self.preparer.as_ref().is_some_and(|preparer| preparer.is_inside_call()) {
            self.fault = Some(part::incomplete());
        }
        self.flush();
        let ready = std::mem::take(&mut self.ready);
        match is_document {
            true if !self.refusals().is_empty() => String::new(),
            true if !document.is_object() => list(&ready),
            _ => ready.concat(),
        }
    }

    /// None if the vendor has reported an error of its own.
    pub(super) fn refusals(&self) -> Vec<RefusalReport> {
        match &self.fault {
            _ if self.has_failed => Vec::new(),
            Some(it) => vec![RefusalReport { tool: String::new(), errors: it.errors.clone() }],
            None => self.parts.refusals(),
        }
    }

    /// The reply as one document, if the model can be asked again.
    pub(super) fn turn_to_retry(&mut self) -> Option<String> {
        let log = self.log.take().filter(|_| !self.parts.is_final && self.fault.is_none())?;
        if self.frames.framing == Some(Framing::Document) {
            self.shown = None;
            if let [whole] = log.as_slice() {
                return Some(whole.clone());
            }
        }
        let events = Vec::from_iter(log.iter().map(|data| Node::read(data)));
        self.parts.context.format.assemble(&events)
    }

    fn take(&mut self, mut data: String, frame: String) {
        if data.is_empty() {
            return self.ready.push(frame);
        }
        if let Some(log) = &mut self.log {
            self.logged_bytes += data.len();
            log.push(data.clone());
        }
        let prepared = self.preparer.as_mut().map(|it| it.prepare(&Node::read(&data)));
        let (mut is_edited, mut is_dropped) = (false, false);
        match prepared.unwrap_or(Prepared::Kept) {
            Prepared::Kept => {}
            Prepared::Dropped => is_dropped = true,
            Prepared::Replaced(text) => (data, is_edited) = (text, true),
        }
        self.events += 1;
        let reading = self.parts.read(&data, self.events);
        let is_inside_call = self.preparer.as_ref().is_some_and(|it| it.is_inside_call());
        let taken = reading.places.iter().map(|(.., range)| range.len() + PLACE_BYTES).sum();
        self.held_bytes += if is_inside_call { frame.len().max(taken) } else { taken };
        let total = reading.usage.clone().and_then(|counts| self.usage.update(data.get(counts)?));
        if !is_dropped {
            self.admit(Event { frame, data, is_edited, number: self.events, reading, total });
        }
    }

    fn admit(&mut self, event: Event) {
        let Reading { pace, is_failure, ref places, .. } = event.reading;
        if is_failure && places.is_empty() {
            self.flush();
            self.queue.clear();
            self.has_failed = true;
            self.release(event);
        } else if self.has_failed {
            // A stream may go on after an error, but its calls have lost pieces.
            if places.is_empty() {
                self.release(event);
            }
        } else if pace == Pace::Aside && places.is_empty() && !self.parts.has_stopped {
            while event.reading.follows_opening
                && !self.parts.has_refusal
                && self.queue.front().is_some_and(|it| it.reading.places.is_empty())
            {
                self.release_first();
            }
            self.release(event);
        } else if !self.parts.has_refusal {
            let is_streaming = |&(index, ..): &(usize, _, _)| {
                self.parts.list.get(index).is_some_and(|part| part.free_until.is_some())
            };
            let may_wait = !places.is_empty()
                || !self.queue.is_empty()
                || (pace == Pace::Opening && self.log.is_some());
            let is_urgent = self.parts.has_stopped
                || matches!(pace, Pace::Urgent | Pace::Aside)
                || places.iter().any(is_streaming);
            self.held_bytes += event.frame.len();
            self.queue.push_back(event);
            if is_urgent || !may_wait {
                self.flush();
            }
        }
    }

    /// Releases the events up to the first that waits for a verdict.
    fn flush(&mut self) {
        while let Some(event) = self.queue.front().filter(|_| !self.parts.has_refusal) {
            let is_ready = |&(index, ..): &(usize, _, _)| {
                self.parts.list.get(index).is_some_and(|part| {
                    part.verdict.is_some() || part.free_until >= Some(event.number)
                })
            };
            if !event.reading.places.iter().all(is_ready) {
                return;
            }
            self.release_first();
        }
    }

    fn release_first(&mut self) {
        if let Some(event) = self.queue.pop_front() {
            self.held_bytes -= event.frame.len();
            self.release(event);
        }
    }

    fn release(&mut self, Event { frame, data, is_edited, reading, total, .. }: Event) {
        let (parts, mut edits) = (&mut self.parts, Vec::new());
        let mut bars_retry = reading.bars_retry;
        for (index, role, range) in reading.places {
            let (Some(part), Some(written)) = (parts.list.get_mut(index), data.get(range)) else {
                continue;
            };
            let is_preview = part.is_call && parts.context.format.pieces_are_previews();
            bars_retry |= match part.verdict {
                Some(_) => !part.may_be_prose,
                None => !is_preview,
            };
            edits
                .extend(part.release(role, written, &parts.context).map(|it| (written, it.into())));
        }
        if let Some((range, total)) = reading.usage.zip(total) {
            edits.extend(data.get(range).map(|counts| (counts, Cow::Owned(total))));
        }
        // Nothing of a document has gone before all of it has.
        parts.is_final |= bars_retry && !frame.is_empty();
        self.shown = Some(self.shown.unwrap_or(0) + usize::from(reading.is_numbered));
        self.ready.push(match (frame.is_empty(), edits.is_empty() && !is_edited) {
            (false, true) => frame,
            (false, false) => frames::with_data(&frame, &splice(&data, edits)),
            (true, _) => splice(&data, edits),
        });
    }
}
