//! Search mode: the client sees three fixed tools, through which it finds, reads and calls the
//! server's.
//!
//! Only the fixed tools are fitted to the client's target. The server's reach the model as text,
//! which no target has rules for, so they are fitted to `mcp`.

#[cfg(feature = "search")]
mod bm25;
mod directory;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

#[cfg(feature = "search")]
pub use bm25::Bm25;
use directory::Directory;

use super::cache::ClientTarget;
use super::call::CallRequest;
use super::fetch::Fetched;
use super::outcome::{Delivery, Side};
use super::rpc::{self, Failure};
use super::{Arrival, Decision, Filter, scan};
use crate::call::{Call, Toolset};
use crate::diagnostic::Error;
use crate::fit::options::Options;
use crate::sources::fit_listed;

const FIXED_TOOLS: &str = include_str!("tools.json");
const FIND: &str = "find_tools";
const CALL: &str = "call_tool";

/// What a [`Ranker`] is told of a tool. A part that the tool lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolWords {
    /// The name that the model calls it by.
    pub name: String,
    /// Its title for people.
    pub title: String,
    /// Its whole description.
    pub description: String,
}

/// Ranks tools by a model's words, for [`Filter::with_search`].
pub trait Ranker: Send + Sync {
    /// Is called at the first search, and again when the server's tools have changed. An error is
    /// a message for the client.
    fn index(&self, tools: Vec<ToolWords>) -> Result<Box<dyn ToolIndex>, String>;
}

/// The tools of one list, ready to be searched.
pub trait ToolIndex: Send + Sync {
    /// The positions of up to `limit` tools that match `query`, best first.
    fn find(&self, query: &str, limit: usize) -> Result<Vec<usize>, String>;
}

/// What a filter in search mode shares with its forks.
pub(super) struct Search {
    ranker: Box<dyn Ranker>,
    /// Those for the fixed tools.
    options: Options,
    fitted: Mutex<Fitted>,
}

#[derive(Default)]
struct Fitted {
    fixed_tools: BTreeMap<ClientTarget, Arc<Toolset>>,
    directory: Option<Arc<Directory>>,
}

impl Search {
    pub(super) fn fixed_tools(&self, client_target: ClientTarget) -> Result<Arc<Toolset>, Error> {
        let mut fitted = self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(toolset) = fitted.fixed_tools.get(&client_target) {
            return Ok(Arc::clone(toolset));
        }
        let target = client_target.map_or_else(|| self.options.target.clone(), Into::into);
        let toolset =
            Arc::new(fit_listed(FIXED_TOOLS, &Options { target, ..self.options.clone() })?);
        fitted.fixed_tools.insert(client_target, Arc::clone(&toolset));
        Ok(toolset)
    }

    /// The directory of these pages. The ranker is the user's code, so it runs under no lock.
    fn directory(&self, pages: Vec<Arc<Toolset>>) -> Result<Arc<Directory>, String> {
        let lock = || self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().directory.clone().filter(|it| it.is_of(&pages)) {
            return Ok(known);
        }
        let directory = Arc::new(Directory::new(pages, &*self.ranker)?);
        lock().directory = Some(Arc::clone(&directory));
        Ok(directory)
    }
}

impl Filter {
    /// This filter in search mode, for a server with more tools than a host takes. The client sees
    /// only `find_tools`, `describe_tool` and `call_tool`. Calls are checked as ever.
    #[must_use]
    pub fn with_search(self, ranker: impl Ranker + 'static) -> Self {
        let mut options = Options::clone(&self.options);
        // The fixed tools have no server to check them, and need none of the other options.
        let for_fixed_tools = Options {
            target: std::mem::replace(&mut options.target, "mcp".into()),
            nullable: options.nullable.take(),
            name_prefix: std::mem::take(&mut options.name_prefix),
            limits: options.limits,
            apply_defaults: true,
            ..Options::default()
        };
        let (ranker, fitted) = (Box::new(ranker), Mutex::default());
        let search = Some(Arc::new(Search { ranker, options: for_fixed_tools, fitted }));
        // Pages that were fitted before are for another target.
        Self { options: Arc::new(options), cache: Default::default(), search, ..self }
    }

    /// Takes a call to one of the fixed tools.
    pub(super) fn decide_fixed_call(
        &mut self,
        search: &Search,
        request: &CallRequest<'_>,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        let failure = |cause: String| {
            Delivery::failure(request.id, &Failure::new(rpc::INTERNAL_ERROR, cause)).into()
        };
        let fixed_tools = match search.fixed_tools(self.target_of_client(request.meta)) {
            Ok(toolset) if toolset.advertises(&request.name) => toolset,
            Ok(_) => return request.unknown().into(),
            Err(error) => return failure(error.to_string()),
        };
        if let Some(refusal) = request.refuse_headers(&fixed_tools, arrival) {
            return refusal.into();
        }
        let call = match fixed_tools.call(&request.name, request.arguments()) {
            Ok(call) => call,
            Err(refusal) => return request.refuse(refusal).into(),
        };
        if call.name == CALL {
            return self.decide_wrapped_call(request, call, arrival, fetched);
        }
        let pages = match fetched {
            Some(Fetched { error: Some(error), .. }) => {
                return Delivery::error(request.id, error).into();
            }
            Some(fetched) => Some(fetched.toolsets()),
            None => self.cache.lock().whole_list(None, arrival),
        };
        let Some(pages) = pages else {
            return self.needs_list(request.id, request.meta, None, arrival);
        };
        let argument = |name| scan::member(&call.arguments, name).unwrap_or_default();
        let text = |name| scan::string(argument(name)).unwrap_or_default();
        let answer = if call.name == FIND {
            // A whole number may be written as `5.0`.
            let limit = argument("limit").parse::<f64>().unwrap_or_default() as usize;
            match search.directory(pages).and_then(|it| it.find(&text("query"), limit)) {
                Ok(matches) => Some(matches),
                Err(cause) => return failure(format!("the search failed: {cause}")),
            }
        } else {
            directory::describe(&pages, &text("name"))
        };
        answer.map_or_else(|| request.not_found(), |text| request.answer(&text)).into()
    }

    /// Takes `call_tool` as the call that it holds.
    fn decide_wrapped_call(
        &mut self,
        request: &CallRequest<'_>,
        call: Call<'_>,
        arrival: Arrival<'_>,
        fetched: Option<&Fetched>,
    ) -> Decision {
        let [name, arguments] =
            scan::pick(&call.arguments, ["name", "arguments"]).unwrap_or_default();
        let inner = request.unwrapped(name.unwrap_or_default(), arguments.unwrap_or("{}"));
        // The client's headers were for `call_tool`. The server gets those of the inner call.
        let arrival = Arrival { headers: None, ..arrival };
        let mut decision = self.decide_server_call(&inner, arrival, fetched);
        let forwarded = match &mut decision {
            Decision::Replace(outcome) => outcome.deliveries.first_mut(),
            Decision::Try(first, _) => Some(&mut **first),
            Decision::Forward | Decision::FetchList(_) => None,
        };
        if let Some(delivery) = forwarded.filter(|it| it.to == Side::Server) {
            delivery.repairs.extend(call.repairs);
        }
        decision
    }
}
