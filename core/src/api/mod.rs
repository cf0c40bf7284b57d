//! The boundary that every binding shares: options come in as JSON, and answers go out as JSON.
//!
//! A binding only carries these across, so every build checks, words and spells them alike.

mod answer;
mod entries;
mod options;

pub use answer::{Answer, to_json};
pub use entries::entries;
pub use options::parse_options;
