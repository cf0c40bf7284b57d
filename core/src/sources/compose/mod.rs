//! Builds a server's tools from shared blocks, so that each parameter and reply shape is defined
//! once.
//!
//! A block is an object schema as JSON text. Every operation returns one flat object schema, which
//! is a block again.
//!
//! ```
//! use toolshape::compose::{Block, compose};
//!
//! let path = r#"{"properties":{"path":{"type":"string"}},"required":["path"]}"#;
//! let limit = r#"{"properties":{"limit":{"type":"integer"}}}"#;
//! assert_eq!(
//!     compose(&[Block::new(path), Block::new(limit)])?,
//!     r#"{"type":"object","properties":{"path":{"type":"string"},"limit":{"type":"integer"}},"required":["path"]}"#,
//! );
//! # Ok::<(), toolshape::Error>(())
//! ```

mod condition;
mod outcome;
mod read;
mod shape;

use std::collections::HashSet;

pub use outcome::{failure, outcome, outcome_schema, success};
use shape::{OnConflict, Shape};

use crate::diagnostic::{Error, Limits};
use crate::json::{self, Json};

/// An object schema to [`compose`].
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    schema: &'a str,
    on_conflict: OnConflict,
}

impl<'a> Block<'a> {
    /// A block that must agree with the blocks before it wherever both define a name.
    pub fn new(schema: &'a str) -> Self {
        Self { schema, on_conflict: OnConflict::Refuse }
    }

    /// A block whose definitions replace those of the blocks before it.
    pub fn overriding(schema: &'a str) -> Self {
        Self { schema, on_conflict: OnConflict::Replace }
    }
}

/// One object schema with the properties of all `blocks`, in their order.
///
/// Two different definitions of one name are an error that names both blocks, unless the later
/// block is [overriding](Block::overriding). So is a closed block beside one that asks for a property
/// which no block declares.
pub fn compose(blocks: &[Block<'_>]) -> Result<String, Error> {
    let mut whole: Option<Shape> = None;
    for (number, block) in (1..).zip(blocks) {
        let shape = read::shape(block.schema, &format!("block {number}"))?;
        whole = Some(match whole {
            Some(earlier) => earlier.join(shape, block.on_conflict)?,
            None => shape,
        });
    }
    let whole = whole.unwrap_or_default();
    whole.check_closure()?;
    Ok(whole.into_json().to_string())
}

/// `schema` with only the properties in `names`, in the schema's order.
pub fn pick(schema: &str, names: &[impl AsRef<str>]) -> Result<String, Error> {
    select(schema, names, true)
}

/// `schema` without the properties in `names`.
pub fn omit(schema: &str, names: &[impl AsRef<str>]) -> Result<String, Error> {
    select(schema, names, false)
}

/// `schema` with none of its properties required. Nested objects stay as they are.
pub fn partial(schema: &str) -> Result<String, Error> {
    let mut shape = read::shape(schema, "the schema")?;
    shape.required = Default::default();
    Ok(shape.into_json().to_string())
}

fn select(schema: &str, names: &[impl AsRef<str>], keep_named: bool) -> Result<String, Error> {
    let shape = read::shape(schema, "the schema")?;
    if let Some(unknown) = names.iter().map(AsRef::as_ref).find(|name| !shape.has(name)) {
        let known: Vec<String> = shape.properties.keys().map(|name| format!("`{name}`")).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(Error::input(format!(
            "the schema has no property `{unknown}`; it has {known}"
        )));
    }
    let names: HashSet<&str> = names.iter().map(AsRef::as_ref).collect();
    Ok(shape.retain(|name| names.contains(name) == keep_named)?.into_json().to_string())
}

fn parse(text: &str) -> Result<Json, Error> {
    let limits = Limits::default();
    limits.admit(text.len())?;
    Ok(json::parse(text, limits.depth)?.value)
}
