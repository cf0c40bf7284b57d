//! The `filters` interface.

use std::cell::RefCell;

use toolshape::filter::{self, Arrival};

use crate::api::filters::{
    Delivery, Filter as Handle, Guest, GuestFilter, Outcome, RefusalReport, Side, Verdict,
};
use crate::api::types::{Error, Header, Options};
use crate::{Component, answers, options};

/// A component without imports cannot be entered twice, so the cell is never borrowed twice.
pub(crate) struct Filter(RefCell<filter::Filter>);

impl Guest for Component {
    type Filter = Filter;
}

impl GuestFilter for Filter {
    fn create(options: Options, target_by_client: bool) -> Result<Handle, Error> {
        let filter = filter::Filter::new(&options::for_fit(options)?)?;
        Ok(Handle::new(Self(filter.target_by_client(target_by_client).into())))
    }

    fn create_with_search(options: Options, target_by_client: bool) -> Result<Handle, Error> {
        let filter = filter::Filter::new(&options::for_fit(options)?)?.with_search(filter::Bm25);
        Ok(Handle::new(Self(filter.target_by_client(target_by_client).into())))
    }

    fn client_sent(&self, message: String, headers: Option<Vec<Header>>) -> Verdict {
        self.take_from_client(&message, headers.as_deref(), None)
    }

    fn client_sent_at(&self, message: String, headers: Option<Vec<Header>>, now: u64) -> Verdict {
        self.take_from_client(&message, headers.as_deref(), Some(now))
    }

    fn server_sent(&self, message: String) -> Verdict {
        verdict(self.0.borrow_mut().server_sent(&message))
    }

    fn waiting_requests(&self) -> Vec<String> {
        self.0.borrow().waiting_requests().map(str::to_owned).collect()
    }

    fn cancel(&self, id: String) -> Outcome {
        outcome(self.0.borrow_mut().cancel(&id))
    }

    fn invalidate(&self) {
        self.0.borrow_mut().invalidate();
    }

    fn fork(&self) -> Handle {
        Handle::new(Self(self.0.borrow().fork().into()))
    }
}

impl Filter {
    fn take_from_client(
        &self,
        text: &str,
        headers: Option<&[Header]>,
        now: Option<u64>,
    ) -> Verdict {
        let mut arrival = Arrival::default();
        arrival.headers = headers;
        arrival.now_ms = now;
        verdict(self.0.borrow_mut().client_sent(text, arrival))
    }
}

fn verdict(replacement: Option<filter::Outcome>) -> Verdict {
    replacement.map(outcome).map_or(Verdict::Forward, Verdict::Replace)
}

fn outcome(outcome: filter::Outcome) -> Outcome {
    let deliveries = outcome.deliveries.into_iter().map(delivery).collect();
    Outcome { deliveries, findings: answers::findings(&outcome.findings) }
}

fn delivery(delivery: filter::Delivery) -> Delivery {
    let refusal = |it: filter::RefusalReport| RefusalReport {
        tool: it.tool,
        errors: answers::errors(it.errors),
    };
    Delivery {
        to: match delivery.to {
            filter::Side::Client => Side::Client,
            filter::Side::Server => Side::Server,
        },
        message: delivery.message,
        headers: delivery.headers,
        repairs: answers::findings(&delivery.repairs),
        refusal: delivery.refusal.map(refusal),
        status: delivery.status,
    }
}
