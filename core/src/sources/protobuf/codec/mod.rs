//! Values, between protojson and the wire format or pbjson.
//!
//! `prost-reflect` has a JSON mapping of its own. This one goes straight between JSON and bytes
//! with no message in between, gives each fault its path, and takes the mask `*`.

pub(super) mod decode;
pub(super) mod encode;
mod encode_known;
pub(super) mod pbjson;
pub(super) mod scalar;
mod time;
pub(super) mod walk;
pub(super) mod wire;

/// The member of an `Any` that names the packed type.
pub(super) const TYPE_KEY: &str = "@type";
