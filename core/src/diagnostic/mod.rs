//! What every layer reports with: errors, findings, and the limits that both name.

mod error;
mod finding;
mod limits;

pub use error::{Error, ErrorKind, Location};
pub(crate) use finding::{Code, PendingFinding};
pub use finding::{Finding, Grade};
pub use limits::Limits;
pub(crate) use limits::{DEPTH_CEILING, optional_bound, over_limit};
