//! One file for each rewrite. `docs/development.md` shows how to add one.

mod choices;
mod json_text;
mod list;
mod map;
mod object;
mod tag;
mod union;

use super::rewrite::{Registered, register};

/// A node goes to the first that takes it.
pub(super) const REWRITES: &[Registered] = &[
    register::<json_text::JsonText>(),
    register::<choices::Choices>(),
    register::<union::Union>(),
    register::<object::Record>(),
    register::<map::Entries>(),
    register::<list::List>(),
    register::<tag::Tagged>(),
];
