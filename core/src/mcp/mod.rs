//! An MCP message filter: toolshape between any client and any server, with no I/O of its own.

mod cache;
mod call;
mod client_list;
mod fetch;
mod from_server;
mod outcome;
mod pages;
mod queue;
mod results;
mod retry;
pub(crate) mod rpc;
pub(crate) mod scan;
mod search;

use std::collections::VecDeque;
use std::sync::Arc;

use cache::{ClientTarget, SharedCache};
use client_list::ListRequest;
use fetch::{Fetch, Fetched, RunningFetch};
pub use outcome::{Delivery, Outcome, RefusalReport, Side, Ticket};
use queue::Queue;
use results::OpenCalls;
use retry::Retry;
use rpc::{Failure, Id, Message, Meta};
#[cfg(feature = "search")]
pub use search::Bm25;
use search::Search;
pub use search::{Ranker, ToolIndex, ToolWords};
use serde::Deserialize;

use crate::diagnostic::{Code, Error, Grade};
use crate::fit::options::Options;
use crate::fit::profile::target_for_client;
use crate::sources::fit_listed;

/// The filter dropped a server's stray output, or a `tools/call` without an id. It could neither
/// forward nor answer it.
const MESSAGE_DROPPED: Code = Code::new("message-dropped", Grade::Warning);

/// How many requests at the server each of the filter's tables keeps track of.
const MAX_UNANSWERED: usize = 1024;

/// Sits on one MCP connection. It fits `tools/list` results, restores and validates `tools/call`
/// requests, answers the calls that it refuses, fits the results of the others, and lets everything
/// else pass.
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
    validator: ServerValidator,
    cache: SharedCache,
    search: Option<Arc<Search>>,
    /// The target for the name that `initialize` gave.
    client_target: ClientTarget,
    /// The client's `tools/list` requests that the server has yet to answer, oldest first.
    lists: VecDeque<ListRequest>,
    /// The page after the last that the client got, if it began its list without a cursor.
    next_client_page: Option<usize>,
    queue: Queue,
    /// Runs for the first message in the queue, whenever there is one.
    fetch: Option<RunningFetch>,
    retries: Vec<(Ticket, Retry)>,
    calls: OpenCalls,
    last_ticket: Ticket,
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
    /// The time in milliseconds, on one clock for a filter and its forks. Without it, a list that
    /// has a `ttlMs` counts as expired, and is fetched again for each call.
    pub now_ms: Option<u64>,
    /// Whether the host holds messages as parsed values whose numbers are doubles. A call is then
    /// refused if one of its integers may have been rounded, or would be once it is restored.
    pub numbers_are_doubles: bool,
    /// How long after it was asked for a list still counts, whatever its `ttlMs`.
    pub(crate) max_list_age_ms: Option<u64>,
}

/// What the host knows of how the server checks a call's arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ServerValidator {
    /// Nothing. The published schema decides, except for a pattern whose verdict depends on the
    /// dialect of regular expressions, which is left to the server.
    #[default]
    Unknown,
    /// The server may check nothing, so the published schema decides everything.
    Absent,
    /// It is an `McpServer` of the TypeScript SDK, which validates before it runs a handler. It
    /// gets each call once restored, and a repaired call only after it has refused that.
    Sdk,
}

/// What is to become of a client's message.
enum Decision {
    Forward,
    Replace(Outcome),
    /// Send this call, and see whether the server's validator refuses it.
    Try(Box<Delivery>, Retry),
    FetchList(Box<Fetch>),
}

impl Decision {
    fn reaches_server(&self) -> bool {
        match self {
            Self::Forward | Self::Try(..) => true,
            Self::Replace(outcome) => outcome.deliveries.iter().any(|it| it.to == Side::Server),
            Self::FetchList(_) => false,
        }
    }

    /// Whether a call goes on with nothing in it to repair.
    fn only_restores(&self) -> bool {
        match self {
            Self::Forward => true,
            Self::Replace(outcome) => outcome.deliveries.iter().all(Delivery::only_restores),
            Self::Try(..) | Self::FetchList(_) => false,
        }
    }
}

impl From<Delivery> for Decision {
    fn from(delivery: Delivery) -> Self {
        Self::Replace(delivery.into())
    }
}

impl Filter {
    /// A filter that fits tools as `options` say.
    pub fn new(options: &Options) -> Result<Self, Error> {
        // A mistake in the options is reported now, not to the first client.
        fit_listed("[]", options)?;
        Ok(Self::sharing(Arc::new(options.clone()), SharedCache::default()))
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
        Self {
            targets_by_client: self.targets_by_client,
            validator: self.validator,
            search: self.search.clone(),
            ..Self::sharing(Arc::clone(&self.options), self.cache.clone())
        }
    }

    /// A filter for a caller who may be entitled to another list. It judges by none of this one's
    /// pages, and only spares itself the fitting of one that the server gives it too.
    pub(crate) fn fork_apart(&self) -> Self {
        Self { cache: self.cache.outdated_copy(), ..self.fork() }
    }

    /// The server's text of each page that it keeps. Filters that share a page share its text.
    pub(crate) fn listed_pages(&self) -> Vec<Arc<str>> {
        self.cache.lock().sources().cloned().collect()
    }

    pub(crate) fn has_open_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    fn sharing(options: Arc<Options>, cache: SharedCache) -> Self {
        Self {
            options,
            targets_by_client: false,
            validator: ServerValidator::default(),
            cache,
            search: None,
            client_target: None,
            lists: VecDeque::new(),
            next_client_page: None,
            queue: Queue::default(),
            fetch: None,
            retries: Vec::new(),
            calls: OpenCalls::default(),
            last_ticket: 0,
            abandoned: VecDeque::new(),
            requests_made: 0,
        }
    }

    /// Says how the server checks arguments. It holds for the calls that are judged from now on,
    /// and for later forks.
    pub fn set_server_validator(&mut self, validator: ServerValidator) {
        self.validator = validator;
    }

    /// Says that the server's tools may have changed. The next call waits for a new list, here and
    /// in every fork.
    pub fn invalidate(&mut self) {
        self.cache.lock().generation += 1;
    }

    /// Gives up the client's request whose id is the JSON text `id`, as when its connection has
    /// gone. The outcome has the messages that waited behind it.
    pub fn cancel(&mut self, id: &str) -> Outcome {
        let id = Id::of(id);
        self.calls.take(&id);
        self.lists.retain(|request| request.id != id);
        let retries = self.retries.extract_if(.., |(_, retry)| retry.id == id);
        let released = retries.map(|(ticket, _)| ticket).chain(self.queue.remove(&id)).collect();
        let mut outcome = Outcome { released, ..Outcome::default() };
        // The next request fetches with its own credentials, and a silent server is asked anew.
        if let Some(fetch) = self.fetch.take_if(|it| outcome.released.contains(&it.ticket)) {
            self.abandon(fetch.awaited);
            self.drain(None, &mut outcome);
        }
        outcome
    }

    /// The ids, as JSON text, of the requests that wait for the list or behind one that does.
    /// While there are none, no other message waits either.
    pub fn waiting_requests(&self) -> impl Iterator<Item = &str> {
        self.queue.request_ids()
    }

    /// Whether the filter needs to see a well-formed message with this method (`None` for a
    /// response) just now. A host that holds parsed messages need not serialise the others.
    pub fn watches(&self, from: Side, method: Option<&str>) -> bool {
        match (from, method) {
            (Side::Client, Some(rpc::CALL | rpc::LIST | rpc::CANCELLED)) => true,
            (Side::Client, Some(rpc::TASK_RESULT)) => true,
            (Side::Client, Some(rpc::INITIALIZE)) if self.targets_by_client => true,
            // The server may need these two before it can answer with its list.
            (Side::Client, None | Some(rpc::PROGRESS)) => false,
            (Side::Client, Some(_)) => !self.queue.is_empty(),
            (Side::Server, Some(method)) => method == rpc::LIST_CHANGED,
            (Side::Server, None) => {
                self.fetch.is_some()
                    || !self.calls.is_empty()
                    || !self.lists.is_empty()
                    || !self.retries.is_empty()
                    || !self.abandoned.is_empty()
            }
        }
    }

    /// Takes a message on its way to the server. `None` means: forward it as it is.
    pub fn client_sent(&mut self, text: &str, arrival: Arrival<'_>) -> Option<Outcome> {
        self.client_sent_read(text, &Message::read(text), arrival)
    }

    /// The same, for a caller that has read `text` already.
    pub(crate) fn client_sent_read(
        &mut self,
        text: &str,
        read: &Result<Message<'_>, Failure>,
        arrival: Arrival<'_>,
    ) -> Option<Outcome> {
        let message = match read {
            Ok(message) => message,
            Err(failure) => return self.client_sent_other(text, failure, arrival),
        };
        if !self.watches(Side::Client, message.method.as_deref()) {
            return None;
        }
        // It never waits, because the request that it cancels may be what holds up the list.
        if message.method.as_deref() == Some(rpc::CANCELLED) {
            return self.client_cancelled(text, message.param("requestId")?);
        }
        if !self.queue.is_empty() {
            return Some(self.enqueue(text, message.id, arrival));
        }
        match self.decide(message, arrival, None) {
            Decision::Forward => None,
            Decision::Replace(outcome) => Some(outcome),
            Decision::Try(mut first, retry) => {
                let ticket = self.next_ticket();
                first.ticket = Some(ticket);
                self.retries.push((ticket, retry));
                Some(Outcome { held: Some(ticket), ..Outcome::from(*first) })
            }
            Decision::FetchList(_) => Some(self.enqueue(text, message.id, arrival)),
        }
    }

    /// Takes the notification `text`, in which `id` is the cancelled request's.
    fn client_cancelled(&mut self, text: &str, id: &str) -> Option<Outcome> {
        let fetch = self.fetch.as_ref().map(|it| (it.ticket, it.awaited.to_json()));
        let freed = self.cancel(id);
        if freed.released.is_empty() {
            return None;
        }
        let mut outcome = Outcome::from(Delivery::new(Side::Server, text));
        // What the server is working on in that request's place is the filter's own list.
        if let Some((_, own_id)) = fetch.filter(|(ticket, _)| freed.released.contains(ticket)) {
            let cancellation = scan::splice(text, vec![(id, own_id.into())]);
            outcome.deliveries.push(Delivery::new(Side::Server, cancellation));
        }
        outcome.append(freed);
        Some(outcome)
    }

    /// Takes text from the client that is not one message.
    fn client_sent_other(
        &mut self,
        text: &str,
        failure: &Failure,
        arrival: Arrival<'_>,
    ) -> Option<Outcome> {
        if text.trim().is_empty() {
            return Some(Outcome::default());
        }
        let Some(batch) = read_batch(text) else {
            let answer = Delivery::failure(rpc::id_of_unreadable(text), failure);
            return Some(answer.bad_request().into());
        };
        if batch.iter().any(|it| matches!(it.method.as_deref(), Some(rpc::CALL | rpc::LIST))) {
            return Some(refuse_batch(&batch));
        }
        let must_wait = !self.queue.is_empty() && batch.iter().all(|it| it.method.is_some());
        must_wait.then(|| self.enqueue(text, None, arrival))
    }

    /// `fetched` is the list that the message has waited for, if it has.
    fn decide(
        &mut self,
        message: &Message<'_>,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        match (message.method.as_deref(), message.id) {
            (Some(rpc::CALL), Some(id)) => self.decide_call(message, id, arrival, fetched),
            (Some(rpc::CALL), None) => {
                Decision::Replace(dropped("the client sent a tools/call without an id"))
            }
            (Some(rpc::LIST), Some(id)) => self.decide_list(message, id, arrival, fetched),
            (Some(rpc::TASK_RESULT), Some(id)) => {
                self.calls.expect_result_of_task(id, message.param("taskId"));
                Decision::Forward
            }
            (Some(rpc::INITIALIZE), _) => {
                self.client_target = self.target_named(message.param("clientInfo"));
                Decision::Forward
            }
            _ => Decision::Forward,
        }
    }

    fn next_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }

    /// The target that the server's tools are fitted to. In search mode it is the same for all.
    fn target_for(&self, meta: Meta<'_>) -> ClientTarget {
        self.target_of_client(meta).filter(|_| self.search.is_none())
    }

    fn target_of_client(&self, meta: Meta<'_>) -> ClientTarget {
        if self.targets_by_client {
            self.target_named(meta.client_info()).or(self.client_target)
        } else {
            None
        }
    }

    fn target_named(&self, client_info: Option<&str>) -> ClientTarget {
        let name = scan::string(scan::member(client_info?, "name")?)?;
        self.targets_by_client.then(|| target_for_client(&name))
    }

    fn options_for(&self, client_target: ClientTarget) -> Options {
        let mut options = Options::clone(&self.options);
        if let Some(target) = client_target {
            options.target = target.into();
        }
        options
    }
}

/// MCP had batches for one revision only. Their answers would have to be gathered into one.
fn refuse_batch(batch: &[Message<'_>]) -> Outcome {
    let cause = "tools/list and tools/call cannot be sent in a batch; send each request by itself";
    let error = Failure::new(rpc::INVALID_REQUEST, cause).to_json();
    let ids = batch.iter().filter(|it| it.method.is_some()).filter_map(|it| it.id);
    let answers: Vec<_> = ids.map(|id| rpc::response(id, "error", &error)).collect();
    if answers.is_empty() {
        dropped(cause)
    } else {
        Delivery::new(Side::Client, format!("[{}]", answers.join(","))).bad_request().into()
    }
}

fn read_batch(text: &str) -> Option<Vec<Message<'_>>> {
    let items = scan::items(text).filter(|items| !items.is_empty())?;
    items.into_iter().map(|item| Message::read(item).ok()).collect()
}

fn dropped(cause: &str) -> Outcome {
    MESSAGE_DROPPED.at("", format!("dropped a message: {cause}")).about("").into()
}
