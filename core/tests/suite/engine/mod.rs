//! Fitting JSON Schema to targets, and the way back for calls.

#![cfg(test)]

mod bare_map;
mod budget;
mod calls;
mod checking;
mod closed;
mod conditions;
mod declared;
mod digits;
mod enums;
mod errors;
mod fitted;
mod generate;
mod glossary;
mod headers;
mod hints;
mod integers;
mod keys;
mod levels;
mod limits;
mod mending;
mod nullable;
mod official;
mod patterns;
mod promises;
mod properties;
mod reading;
mod remedies;
mod repair;
mod results;
mod rewrites;
mod servers;
mod sloppy_text;
mod tokens;
mod vendors;

use fitted::{Fitted, fit, options, parse, target_names};
use serde_json::{Value, json};

/// The schema of a tool whose one argument, `x`, is required.
fn taking(x: Value) -> Value {
    json!({ "type": "object", "properties": { "x": x }, "required": ["x"] })
}
