//! Puts each message through the component's filter, and sees that every request gets an answer.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use toolshape_host::api::filters::{Outcome, Side, Verdict};
use toolshape_host::api::types::{Grade, Options};
use toolshape_host::{Caps, Instance, Runtime};
use wasmtime::component::ResourceAny;
use wasmtime::{Result, format_err};

const PARSE_ERROR: i32 = -32700;
const INTERNAL_ERROR: i32 = -32603;

pub(crate) struct Relay {
    runtime: Runtime,
    caps: Caps,
    options: Options,
    target_by_client: bool,
    sandbox: Option<(Instance, ResourceAny)>,
    /// The client's `initialize`, from which a new filter learns its name.
    greeting: Option<String>,
    /// The client's unanswered requests, by id. The filter's own tables do not outlive a trap.
    open: BTreeMap<String, Open>,
    /// The ids of those that the filter holds, as it last reported them.
    waiting: Vec<String>,
    started: Instant,
}

struct Open {
    id: Value,
    is_list: bool,
}

/// As much of a message as the relay reads. The filter refuses any whose id or method it cannot.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
}

impl Envelope {
    fn of(message: &str) -> Self {
        // serde would also read a batch as this struct's fields.
        let object = Some(message).filter(|it| it.trim_start().starts_with('{'));
        object.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default()
    }
}

impl Relay {
    pub(crate) fn new(
        runtime: Runtime,
        caps: Caps,
        options: Options,
        target_by_client: bool,
    ) -> Result<Self> {
        let mut relay = Self {
            runtime,
            caps,
            options,
            target_by_client,
            sandbox: None,
            greeting: None,
            open: BTreeMap::new(),
            waiting: Vec::new(),
            started: Instant::now(),
        };
        relay.sandbox = Some(relay.start_filter()?);
        Ok(relay)
    }

    fn start_filter(&self) -> Result<(Instance, ResourceAny)> {
        let mut instance = self.runtime.instantiate(self.caps)?;
        let (exports, store) = instance.enter();
        let filters = exports.toolshape_core_filters().filter();
        let filter = filters.call_create(&mut *store, &self.options, self.target_by_client)?;
        let filter = filter.map_err(|error| format_err!(error.message))?;
        if let Some(greeting) = &self.greeting {
            filters.call_client_sent(store, filter, greeting, None)?;
        }
        Ok((instance, filter))
    }

    /// The messages to send for one line.
    pub(crate) fn pass(
        &mut self,
        from: Side,
        line: Result<String, &str>,
    ) -> Result<Vec<(Side, String)>> {
        let message = match (line, from) {
            (Ok(message), _) => message,
            (Err(cause), Side::Client) => {
                return Ok(vec![(Side::Client, error(&Value::Null, PARSE_ERROR, cause))]);
            }
            (Err(cause), Side::Server) => {
                // It may have been the answer to any of them.
                let cause = format!("the server sent something unreadable: {cause}");
                self.sandbox = None;
                let answers = self.fail_open_requests(&cause).into_iter();
                return Ok(answers.map(|answer| (Side::Client, answer)).collect());
            }
        };
        let envelope = Envelope::of(&message);
        if from == Side::Client {
            self.note_request(&envelope, &message);
        }
        let (mut instance, filter) = self.sandbox.take().map_or_else(|| self.start_filter(), Ok)?;
        let (exports, store) = instance.enter();
        let filters = exports.toolshape_core_filters().filter();
        let now_ms = u64::try_from(self.started.elapsed().as_millis())?;
        let verdict = match from {
            Side::Client => {
                filters.call_client_sent_at(&mut *store, filter, &message, None, now_ms)
            }
            Side::Server => filters.call_server_sent(&mut *store, filter, &message),
        };
        let answers =
            verdict.and_then(|it| Ok((it, filters.call_waiting_requests(store, filter)?)));
        let (verdict, waiting) = match answers {
            Ok(answers) => answers,
            // The instance is dropped here, and the next message gets a new one.
            Err(trap) => return Ok(self.fail_after_trap(&envelope, from, &trap)),
        };
        self.sandbox = Some((instance, filter));
        self.waiting = waiting;
        if from == Side::Client && envelope.method.as_deref() == Some("initialize") {
            self.greeting = Some(message.clone());
        }

        Ok(match verdict {
            Verdict::Forward => {
                let to = if from == Side::Client { Side::Server } else { Side::Client };
                self.note_sent(to, &envelope).then_some((to, message)).into_iter().collect()
            }
            Verdict::Replace(outcome) => {
                log(&outcome);
                let deliveries = outcome.deliveries.into_iter().map(|it| (it.to, it.message));
                let deliveries: Vec<_> = deliveries.collect();
                for (to, message) in &deliveries {
                    self.note_sent(*to, &Envelope::of(message));
                }
                deliveries
            }
        })
    }

    /// Whether the filter has yet to send some request on.
    pub(crate) fn is_holding_requests(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Answers every open request with an error.
    pub(crate) fn fail_open_requests(&mut self, cause: &str) -> Vec<String> {
        self.waiting.clear();
        let open = std::mem::take(&mut self.open).into_values();
        open.map(|request| error(&request.id, INTERNAL_ERROR, cause)).collect()
    }

    fn note_request(&mut self, envelope: &Envelope, message: &str) {
        match (&envelope.id, envelope.method.as_deref()) {
            (Some(id), Some(method)) => {
                let request = Open { id: id.clone(), is_list: method == "tools/list" };
                self.open.insert(id.to_string(), request);
            }
            (None, Some("notifications/cancelled")) => {
                let message: Value = serde_json::from_str(message).unwrap_or_default();
                message.pointer("/params/requestId").map(|id| self.open.remove(&id.to_string()));
            }
            _ => {}
        }
    }

    /// False for a response that the client is not waiting for, such as one to a lost filter.
    fn note_sent(&mut self, to: Side, envelope: &Envelope) -> bool {
        match (to, &envelope.id, &envelope.method) {
            (Side::Client, Some(id), None) => self.open.remove(&id.to_string()).is_some(),
            _ => true,
        }
    }

    /// Answers the requests that needed the lost filter or the lost message. Other calls go on.
    fn fail_after_trap(
        &mut self,
        lost: &Envelope,
        from: Side,
        trap: &wasmtime::Error,
    ) -> Vec<(Side, String)> {
        let cause = format!("the gateway's filter was stopped: {}", trap.root_cause());
        eprintln!("gateway: {cause}");
        // The id is the server's own in its request, and in the client's response to that.
        let is_servers = (from == Side::Server) == lost.method.is_some();
        let (servers, clients) =
            (lost.id.as_ref().filter(|_| is_servers), lost.id.as_ref().filter(|_| !is_servers));
        let waiting: Vec<Value> =
            self.waiting.drain(..).filter_map(|id| serde_json::from_str(&id).ok()).collect();
        self.open
            .extract_if(.., |_, it| {
                it.is_list || waiting.contains(&it.id) || Some(&it.id) == clients
            })
            .map(|(_, request)| (Side::Client, error(&request.id, INTERNAL_ERROR, &cause)))
            .chain(servers.map(|id| (Side::Server, error(id, INTERNAL_ERROR, &cause))))
            .collect()
    }
}

fn log(outcome: &Outcome) {
    for finding in &outcome.findings {
        if matches!(finding.grade, Grade::Warning | Grade::Error) {
            let place = format!("{}{}", finding.tool, finding.pointer);
            eprintln!("gateway: {} {place:?}: {}", finding.code, finding.message);
        }
    }
    for refusal in outcome.deliveries.iter().filter_map(|delivery| delivery.refusal.as_ref()) {
        eprintln!("gateway: refused a call of {:?}", refusal.tool);
    }
}

fn error(id: &Value, code: i32, message: &str) -> String {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}).to_string()
}
