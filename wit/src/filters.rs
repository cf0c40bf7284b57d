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

    fn client_sent(&self, message: String, headers: Option<Vec<Header>>) -> Verdict {
        let mut arrival = Arrival::default();
        arrival.headers = headers.as_deref();
        verdict(self.0.borrow_mut().client_sent(&message, arrival))
    }

    fn server_sent(&self, message: String) -> Verdict {
        verdict(self.0.borrow_mut().server_sent(&message))
    }

    fn fork(&self) -> Handle {
        Handle::new(Self(self.0.borrow().fork().into()))
    }
}

fn verdict(outcome: Option<filter::Outcome>) -> Verdict {
    outcome.map_or(Verdict::Forward, |outcome| {
        let deliveries = outcome.deliveries.into_iter().map(delivery).collect();
        Verdict::Replace(Outcome { deliveries, findings: answers::findings(&outcome.findings) })
    })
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
