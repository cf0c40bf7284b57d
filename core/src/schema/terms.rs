//! Lets a sketch or a phrase use other names and values than the source's.

use crate::json::{Json, Text};

/// The names and the forms of values that a sketch uses, at one place in the arguments.
pub(crate) trait Terms: Copy {
    /// What a property of the source is called here, and the terms for its value.
    fn property(self, name: &Text) -> (Text, Self) {
        (name.clone(), self)
    }
    /// The terms for the values of undeclared keys.
    fn undeclared(self) -> Self {
        self
    }
    /// The terms for one item of a tuple, or for the items after those.
    fn item(self, _index: Option<usize>) -> Self {
        self
    }
    fn value(self, value: &Json) -> Json {
        value.clone()
    }
}

/// The source's own terms.
#[derive(Clone, Copy)]
pub(super) struct AsWritten;

impl Terms for AsWritten {}
