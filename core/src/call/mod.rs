//! The toolset, and the way back for its calls.

pub(crate) mod backend;
mod defaults;
mod envelope;
mod keys;
mod options;
pub(crate) mod phrase;
mod precision;
mod refusal;
mod repair;
pub(crate) mod request;
pub(crate) mod result;
mod toolset;
mod whole_numbers;

pub use backend::Reply;
pub use options::CallOptions;
pub(crate) use phrase::listed;
pub use refusal::{CallError, Refusal};
pub use request::Request;
pub use toolset::{Call, Expressed, Toolset};
