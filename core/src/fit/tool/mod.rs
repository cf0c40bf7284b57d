//! The parts of a tool around its input schema.

pub(crate) mod declared;
pub(crate) mod description;
pub(crate) mod fields;
pub(crate) mod headers;
pub(crate) mod input;
pub(crate) mod output;
