//! The calls and outputs of one reply, as a format finds them in its events.

mod reader;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use reader::Reader;

use super::part::{Part, Role, incomplete};
use crate::diagnostic::Finding;
use crate::json::Map;
use crate::mcp::RefusalReport;
use crate::mcp::scan::quote;
use crate::vendors::exchange::Context;
use crate::vendors::node::Node;

/// Without it, a small model often repeats the refused value, as `make eval EVAL=--wording` shows.
const CALL_AGAIN: &str = "Call the tool again, with this corrected.";
const NOT_RUN: &str = "Not run, because another call of this turn was refused. Send it again.";

/// When an event may go to the client, as far as its parts allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pace {
    /// When those before it have gone.
    #[default]
    InTurn,
    /// At once, and so those before it too.
    Urgent,
    /// At once, past any that wait.
    Aside,
    /// With the next urgent one, because a retry would have to replace it.
    Opening,
}

/// What a format has found in one event.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) pace: Pace,
    /// Once the client has it, no other reply can continue this one.
    pub(crate) bars_retry: bool,
    /// Though it is an aside, it may pass only calls, and not what waits before them.
    pub(crate) follows_opening: bool,
    /// It starts a block that a retry's must follow: a numbered one, or Chat's one message.
    pub(crate) is_numbered: bool,
    /// It is the vendor's own error.
    pub(crate) is_failure: bool,
    pub(super) places: Vec<(usize, Role, Range<usize>)>,
    pub(super) usage: Option<Range<usize>>,
}

/// What to tell the model. Each text is a JSON string.
pub(crate) struct Feedback {
    pub(crate) results: Vec<CallResult>,
    /// For a turn without calls: why its output was refused.
    pub(crate) complaint: Option<String>,
}

/// Each field is a JSON string, but `id` is empty for a call without one.
pub(crate) struct CallResult {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) text: String,
}

/// The parts of one of a reply's alternatives.
#[derive(Default)]
struct Choice {
    by_key: Map<usize>,
    /// The calls and the texts that may still be open, oldest first.
    calls: Vec<usize>,
    texts: Vec<usize>,
    has_calls: bool,
    /// A call of another kind has come after its last text.
    awaits_result: bool,
}

pub(crate) struct Parts {
    pub(in crate::vendors) context: Arc<Context>,
    pub(super) list: Vec<Part>,
    choices: Map<Choice>,
    /// Those that the present event has touched.
    touched: Vec<usize>,
    /// No retry would help, or none could be written.
    pub(super) is_final: bool,
    pub(super) has_stopped: bool,
    pub(super) has_refusal: bool,
    is_cut_short: bool,
    pub(crate) findings: Vec<Finding>,
}

impl Parts {
    pub(super) fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            list: Vec::new(),
            choices: Map::default(),
            touched: Vec::new(),
            is_final: false,
            has_stopped: false,
            has_refusal: false,
            is_cut_short: false,
            findings: Vec::new(),
        }
    }

    /// Reads an event, and judges the parts that it completes.
    pub(super) fn read(&mut self, data: &str, number: usize) -> Reading {
        let format = self.context.format;
        if data == "[DONE]" {
            self.stop_all();
            return Reading::default();
        }
        let mut reader = Reader::new(self, data, number);
        let node = Node::read(data);
        if node.is_object() {
            format.read(&node, &mut reader);
        }
        let event = reader.event;
        self.judge();
        event
    }

    fn judge(&mut self) {
        for index in std::mem::take(&mut self.touched) {
            if let Some(part) = self.list.get_mut(index)
                && part.is_closed
                && part.verdict.is_none()
            {
                self.findings.extend(part.judge(&self.context, !self.is_cut_short));
                self.has_refusal |= matches!(part.verdict, Some(Err(_)));
            }
        }
    }

    fn close(&mut self, index: usize, may_be_prose: bool) {
        if let Some(part) = self.list.get_mut(index).filter(|part| !part.is_closed) {
            (part.is_closed, part.may_be_prose) = (true, may_be_prose);
            self.touched.push(index);
        }
    }

    /// Of a choice's texts only the last must be an output, and only in a turn without calls. One
    /// that was cut short passes as the fragment that it is.
    fn stop(&mut self, choice: &str, is_whole: bool) {
        self.has_stopped = true;
        self.is_cut_short |= !is_whole;
        self.is_final |= !is_whole;
        let Some(choice) = self.choices.get_mut(choice) else { return };
        let (calls, texts) = (std::mem::take(&mut choice.calls), std::mem::take(&mut choice.texts));
        let last = texts.last().copied().filter(|_| !choice.has_calls && !choice.awaits_result);
        let is_json = |part: &Part| Node::read(&part.text()).exists();
        let answer = last.filter(|&it| is_whole || self.list.get(it).is_some_and(is_json));
        calls.into_iter().for_each(|index| self.close(index, false));
        texts.into_iter().for_each(|index| self.close(index, Some(index) != answer));
    }

    pub(super) fn stop_all(&mut self) {
        for choice in Vec::from_iter(self.choices.keys().cloned()) {
            self.stop(&choice, true);
        }
        self.choices = Map::default();
        self.has_stopped = true;
        self.judge();
    }

    /// The stream has ended, perhaps without saying that the reply has.
    pub(super) fn break_off(&mut self) {
        for part in self.list.iter_mut().filter(|part| !part.is_closed) {
            (self.is_final, self.is_cut_short) = (true, true);
            if part.is_call {
                part.verdict = Some(Err(incomplete()));
                self.has_refusal = true;
            }
        }
        self.stop_all();
    }

    /// How many calls were accepted, and how many of those repaired.
    pub(crate) fn calls_accepted(&self) -> (usize, usize) {
        let calls = self.list.iter().filter(|part| part.is_call);
        let accepted = calls.filter_map(|part| part.verdict.as_ref()?.as_ref().ok());
        (accepted.clone().count(), accepted.filter(|it| it.is_repaired).count())
    }

    pub(super) fn refusals(&self) -> Vec<RefusalReport> {
        let report = |part: &Part| {
            let errors = part.verdict.as_ref()?.as_ref().err()?.errors.clone();
            Some(RefusalReport { tool: part.source_name(&self.context).to_owned(), errors })
        };
        self.list.iter().filter_map(report).collect()
    }

    pub(crate) fn feedback(&self) -> Feedback {
        let refused = |part: &Part| {
            let refusal = part.verdict.as_ref()?.as_ref().err()?;
            Some(match part.is_call {
                true => {
                    let errors = Node::read(&refusal.result)["content"].first()["text"].string();
                    quote(&format!("{errors}\n{CALL_AGAIN}"))
                }
                false => quote(&format!("Answer again, as the schema demands:\n{refusal}")),
            })
        };
        let results = self.list.iter().filter(|part| part.is_call).map(|part| CallResult {
            id: if part.id.is_empty() { String::new() } else { quote(&part.id) },
            name: quote(&part.name),
            text: refused(part).unwrap_or_else(|| quote(NOT_RUN)),
        });
        let complaint = self.list.iter().filter(|part| !part.is_call).find_map(refused);
        Feedback { results: results.collect(), complaint }
    }
}
