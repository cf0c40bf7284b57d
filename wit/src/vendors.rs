//! The `outputs` and `vendors` interfaces.

use std::cell::RefCell;

use toolshape::api::{Answer, to_json};
use toolshape::vendor::{self, Next, Policy};

use crate::api::outputs::{self, FittedOutput};
use crate::api::types::{Error, Finding, Options};
use crate::api::vendors::{self, Ending, GuestExchange, GuestVendorFilter, NextStep};
use crate::{Component, answers, options};

impl outputs::Guest for Component {
    fn fit_output(schema: String, options: Options) -> Result<FittedOutput, Error> {
        let output = toolshape::fit_output(&schema, &options::for_fit(options)?)?;
        let findings = answers::findings(output.findings());
        Ok(FittedOutput { schema: output.schema().to_owned(), findings })
    }

    fn parse_output(schema: String, options: Options, answer: String) -> Result<String, Error> {
        Ok(toolshape::fit_output(&schema, &options::for_fit(options)?)?.parse(&answer).to_json())
    }
}

pub(crate) struct VendorFilter(vendor::VendorFilter);

/// A component without imports cannot be entered twice, so the cell is never borrowed twice.
pub(crate) struct Exchange(RefCell<vendor::Exchange>);

impl vendors::Guest for Component {
    type VendorFilter = VendorFilter;
    type Exchange = Exchange;

    fn watches(url: String) -> bool {
        vendor::VendorFilter::watches(&url)
    }
}

impl GuestVendorFilter for VendorFilter {
    fn create(
        options: Options,
        retries: Option<u32>,
        hold_all: bool,
    ) -> Result<vendors::VendorFilter, Error> {
        let mut policy = Policy::default();
        (policy.target_by_request, policy.hold_all) = (options.targets.is_empty(), hold_all);
        policy.retries = retries.unwrap_or(policy.retries);
        let filter = vendor::VendorFilter::new(&options::for_fit(options)?, policy)?;
        Ok(vendors::VendorFilter::new(Self(filter)))
    }

    fn request(&self, url: String, body: String) -> Result<Option<vendors::Exchange>, Error> {
        let exchange = self.0.request(&url, &body)?;
        Ok(exchange.map(|exchange| vendors::Exchange::new(Exchange(exchange.into()))))
    }
}

impl GuestExchange for Exchange {
    fn request(&self) -> String {
        self.0.borrow().request().to_owned()
    }

    fn take_findings(&self) -> Vec<Finding> {
        answers::findings(&self.0.borrow_mut().take_findings())
    }

    fn push(&self, bytes: Vec<u8>) -> String {
        self.0.borrow_mut().push(&bytes)
    }

    fn end(&self) -> Ending {
        let ending = self.0.borrow_mut().end();
        let next = match ending.next {
            Next::Done => NextStep::Done,
            Next::Retry => NextStep::Retry,
            Next::Refuse => NextStep::Refuse,
        };
        Ending { refusals: to_json(&ending.refusals), rest: ending.rest, next }
    }
}
