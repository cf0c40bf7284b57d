//! An MCP message filter: toolshape between any client and any server, with no I/O of its own.

mod call;
mod known;
mod list;
mod listing;
mod outcome;
mod rpc;
mod scan;
mod walk;

use std::collections::VecDeque;
use std::sync::Arc;

use call::CallRequest;
use known::{Audience, Shared};
use list::PendingList;
pub use outcome::{Delivery, Outcome, RefusalReport, Side};
use rpc::{Failure, Id, Message, Meta};
use walk::Walk;

use crate::diagnostic::{Code, Error, Grade};
use crate::fit::options::Options;
use crate::fit::profile::target_for_client;
use crate::sources::fit;

/// The message filter dropped something that it could neither forward nor answer: a line from the
/// server that is not JSON-RPC, such as a log line, or a `tools/call` without an id.
const MESSAGE_DROPPED: Code = Code::new("message-dropped", Grade::Warning);

/// Sits on one MCP connection. It fits `tools/list` results, restores and validates `tools/call`
/// requests, answers the calls that it refuses, and lets everything else pass.
///
/// The host gives it every message of both directions. `None` means: forward the message as it is.
/// Otherwise the host sends the [`Outcome`]'s deliveries instead.
///
/// ```
/// use toolshape::filter::{Arrival, Filter, Side};
///
/// let mut filter = Filter::new(&toolshape::Options::default())?;
/// let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
/// assert_eq!(filter.client_sent(ping, Arrival::default()), None);
///
/// // The filter has not seen this tool listed, so it holds the call and asks for the list.
/// let call = r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"search"}}"#;
/// let outcome = filter.client_sent(call, Arrival::default()).unwrap();
/// assert_eq!(outcome.deliveries[0].to, Side::Server);
/// assert!(outcome.deliveries[0].message.contains("tools/list"));
/// # Ok::<(), toolshape::Error>(())
/// ```
pub struct Filter {
    options: Arc<Options>,
    targets_by_client: bool,
    known: Shared,
    /// The target for the name that `initialize` gave.
    client: Audience,
    /// The client's `tools/list` requests that the server has yet to answer, oldest first.
    pending: VecDeque<PendingList>,
    /// The filter's own passes through the list, at most one for each audience and generation.
    walks: Vec<Walk>,
    /// Requests whose responses nothing waits for any more, oldest first.
    abandoned: VecDeque<Id>,
    requests_made: u64,
}

/// What the host knows of a client's message, besides its text.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Arrival<'a> {
    /// The HTTP request's headers, on the server's side. With them, a call is refused if its
    /// `Mcp-Param-*`, `Mcp-Method` or `Mcp-Name` headers do not match its body.
    pub headers: Option<&'a [(String, String)]>,
    /// Whether the host holds messages as parsed values whose numbers are doubles. A call is then
    /// refused if restoring brings out an integer that the host would round.
    #[doc(hidden)]
    pub was_parsed: bool,
}

impl Filter {
    /// A filter that fits tools as `options` say.
    pub fn new(options: &Options) -> Result<Self, Error> {
        // A mistake in the options is reported now, not to the first client.
        fit("[]", options)?;
        Ok(Self::sharing(Arc::new(options.clone()), false, Shared::default()))
    }

    /// Whether a client that gives its name gets [`target_for_client`]'s target, in place of the
    /// configured one.
    #[must_use]
    pub fn target_by_client(self, targets_by_client: bool) -> Self {
        Self { targets_by_client, ..self }
    }

    /// A filter for another connection or HTTP request to the same server. The two share fitted
    /// tools, so they must be entitled to the same list. Their request ids are kept apart.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self::sharing(Arc::clone(&self.options), self.targets_by_client, self.known.clone())
    }

    fn sharing(options: Arc<Options>, targets_by_client: bool, known: Shared) -> Self {
        Self {
            options,
            targets_by_client,
            known,
            client: None,
            pending: VecDeque::new(),
            walks: Vec::new(),
            abandoned: VecDeque::new(),
            requests_made: 0,
        }
    }

    /// Whether the filter needs to see a well-formed message with this method (`None` for a
    /// response) just now. A host that holds parsed messages need not serialise the others.
    #[doc(hidden)]
    pub fn watches(&self, from: Side, method: Option<&str>) -> bool {
        match (from, method) {
            (Side::Client, Some(rpc::CALL | rpc::LIST | rpc::CANCELLED)) => true,
            (Side::Client, Some(rpc::INITIALIZE)) => self.targets_by_client,
            (Side::Server, Some(rpc::LIST_CHANGED)) => true,
            (Side::Server, None) => {
                !(self.pending.is_empty() && self.walks.is_empty() && self.abandoned.is_empty())
            }
            _ => false,
        }
    }

    /// Takes a message on its way to the server. `None` means: forward it as it is.
    pub fn client_sent(&mut self, text: &str, arrival: Arrival<'_>) -> Option<Outcome> {
        let message = match Message::read(text) {
            Ok(message) => message,
            Err(failure) => return client_sent_other(text, &failure),
        };
        match (message.method.as_deref()?, message.id) {
            (rpc::CALL, Some(id)) => self.call(&message, id, arrival),
            (rpc::CALL, None) => Some(dropped("the client sent a tools/call without an id")),
            (rpc::LIST, Some(id)) => self.list(&message, id),
            (rpc::INITIALIZE, _) => {
                self.client = self.audience_named(message.param("clientInfo"));
                None
            }
            (rpc::CANCELLED, _) => {
                let id = Id::of(message.param("requestId")?);
                self.pending.retain(|pending| pending.id != id);
                self.cancel_held(&id);
                None
            }
            _ => None,
        }
    }

    /// Takes a message on its way to the client. `None` means: forward it as it is.
    pub fn server_sent(&mut self, text: &str) -> Option<Outcome> {
        let failure = match Message::read(text) {
            Ok(message) => return self.server_message(&message),
            Err(failure) => failure,
        };
        if let Some(batch) = read_batch(text) {
            return self.server_batch(&batch);
        }
        if text.trim().is_empty() {
            return Some(Outcome::default());
        }
        // A broken response still ends its request, which would otherwise wait for ever.
        let mut outcome = Outcome::default();
        if let Some(id) = rpc::id_of_broken_response(text) {
            let cause = format!("the server's response is unusable: {}", failure.message);
            let answer = Delivery::failure(id, &Failure::new(rpc::INTERNAL_ERROR, cause));
            outcome = self.server_sent(&answer.message).unwrap_or_else(|| answer.into());
        }
        let cause = format!("the server sent {} bytes: {}", text.len(), failure.message);
        outcome.findings.extend(dropped(&cause).findings);
        Some(outcome)
    }

    fn server_message(&mut self, message: &Message<'_>) -> Option<Outcome> {
        if !self.watches(Side::Server, message.method.as_deref()) {
            return None;
        }
        if message.method.is_some() {
            self.known.lock().generation += 1;
            return None;
        }
        let id = Id::of(message.id?);
        self.continue_walk(&id, message).or_else(|| self.listed(&id, message))
    }

    /// A batch that holds a list is taken apart.
    fn server_batch(&mut self, batch: &[Message<'_>]) -> Option<Outcome> {
        let outcomes: Vec<_> = batch.iter().map(|message| self.server_message(message)).collect();
        outcomes.iter().any(Option::is_some).then(|| {
            let mut all = Outcome::default();
            for (message, outcome) in batch.iter().zip(outcomes) {
                let one =
                    outcome.unwrap_or_else(|| Delivery::new(Side::Client, message.text).into());
                all.deliveries.extend(one.deliveries);
                all.findings.extend(one.findings);
            }
            all
        })
    }

    fn call(&mut self, message: &Message<'_>, id: &str, arrival: Arrival<'_>) -> Option<Outcome> {
        let request = match CallRequest::read(message, id) {
            Ok(request) => request,
            Err(failure) => return Some(Delivery::failure(id, &failure).into()),
        };
        let audience = self.audience(request.meta);
        match self.known.find(audience, &request.name) {
            Some(toolset) => request.judge(&toolset, arrival).map(Outcome::from),
            None => Some(self.hold(message, id, audience, arrival)),
        }
    }

    fn audience(&self, meta: Meta<'_>) -> Audience {
        if self.targets_by_client {
            self.audience_named(meta.client_info()).or(self.client)
        } else {
            None
        }
    }

    fn audience_named(&self, client_info: Option<&str>) -> Audience {
        let name = scan::string(scan::member(client_info?, "name")?)?;
        self.targets_by_client.then(|| target_for_client(&name))
    }

    fn options_for(&self, audience: Audience) -> Options {
        let mut options = Options::clone(&self.options);
        if let Some(target) = audience {
            options.target = target.into();
        }
        options
    }
}

/// Takes text from the client that is not one message.
fn client_sent_other(text: &str, failure: &Failure) -> Option<Outcome> {
    if text.trim().is_empty() {
        return Some(Outcome::default());
    }
    let Some(batch) = read_batch(text) else {
        return Some(Delivery::failure(rpc::id_of_unreadable(text), failure).bad_request().into());
    };
    if !batch.iter().any(|it| matches!(it.method.as_deref(), Some(rpc::CALL | rpc::LIST))) {
        return None;
    }
    // MCP had batches for one revision only. Their answers would have to be gathered into one.
    let cause = "tools/list and tools/call cannot be sent in a batch; send each request by itself";
    let error = Failure::new(rpc::INVALID_REQUEST, cause).to_json();
    let ids = batch.iter().filter(|it| it.method.is_some()).filter_map(|it| it.id);
    let answers: Vec<_> = ids.map(|id| rpc::response(id, "error", &error)).collect();
    Some(if answers.is_empty() {
        dropped(cause)
    } else {
        Delivery::new(Side::Client, format!("[{}]", answers.join(","))).bad_request().into()
    })
}

fn read_batch(text: &str) -> Option<Vec<Message<'_>>> {
    let items = scan::items(text).filter(|items| !items.is_empty())?;
    items.into_iter().map(|item| Message::read(item).ok()).collect()
}

fn dropped(cause: &str) -> Outcome {
    MESSAGE_DROPPED.at("", format!("dropped a message: {cause}")).about("").into()
}
