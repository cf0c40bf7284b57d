//! Bounds on what is read, so that no input can exhaust time, memory or the stack.

use std::fmt;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::diagnostic::{Code, Error, Grade, PendingFinding};

/// A schema exceeds one of the `limits`. The message names it, and the tool is left out.
const OVER_LIMIT: Code = Code::new("over-limit", Grade::Error);

/// The deepest nesting that can be allowed: recursion to it fits in a WebAssembly host's stack.
pub(crate) const DEPTH_CEILING: usize = 256;

/// How large an input may be. Past a limit the answer is an error that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in a list of tools, a catalog, a set of source files or a backend's reply. 32 MiB.
    #[serde(deserialize_with = "bound")]
    pub input_bytes: usize,
    /// Bytes in the arguments of one call. 8 MiB.
    #[serde(deserialize_with = "bound")]
    pub argument_bytes: usize,
    /// Nesting in one schema or one call, and the length of a chain of `$ref`s. 128; at most 256.
    #[serde(deserialize_with = "bound")]
    pub depth: usize,
    /// Subschemas in one schema. 100,000.
    #[serde(deserialize_with = "bound")]
    pub schema_nodes: usize,
    /// Bytes that `$ref` targets may add to one advertised schema. 48,000. What does not fit is
    /// described in words instead, so passing this limit is no error.
    #[serde(deserialize_with = "bound")]
    pub expansion_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            input_bytes: 32 << 20,
            argument_bytes: 8 << 20,
            depth: 128,
            schema_nodes: 100_000,
            expansion_bytes: 48_000,
        }
    }
}

impl Limits {
    /// Refuses limits that cannot be kept, and input of more than [`Self::input_bytes`].
    pub(crate) fn admit(&self, bytes: usize) -> Result<(), Error> {
        if self.depth > DEPTH_CEILING {
            return Err(Error::option(format!(
                "option `limits.depth`: it can be at most {DEPTH_CEILING}"
            )));
        }
        if bytes > self.input_bytes {
            return Err(Error::over_limit(
                format!("the input has {bytes} bytes, more than {}", self.input_bytes),
                "inputBytes",
            ));
        }
        Ok(())
    }
}

/// The reason to leave one tool out. `limit` is the name of the field in the `limits` option.
pub(crate) fn over_limit(pointer: String, cause: &str, limit: &str) -> PendingFinding {
    OVER_LIMIT.at(pointer, Error::over_limit(cause, limit).to_string())
}

/// A whole number of any size. One that no `usize` holds is one that no input can reach, so builds
/// of 32 and of 64 bits take the same options.
#[derive(Clone, Copy)]
struct Bound;

impl Visitor<'_> for Bound {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a whole number")
    }

    fn visit_u64<E>(self, number: u64) -> Result<usize, E> {
        Ok(number.try_into().unwrap_or(usize::MAX))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<usize, E> {
        let refused = |_| E::invalid_value(Unexpected::Signed(number), &self);
        self.visit_u64(number.try_into().map_err(refused)?)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<usize, E> {
        match number >= 0.0 && number.fract() == 0.0 {
            true => Ok(number as usize),
            false => Err(E::invalid_value(Unexpected::Float(number), &self)),
        }
    }
}

fn bound<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    deserializer.deserialize_u64(Bound)
}

pub(crate) fn optional_bound<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<usize>, D::Error> {
    #[derive(Deserialize)]
    struct Given(#[serde(deserialize_with = "bound")] usize);
    Ok(Option::deserialize(deserializer)?.map(|Given(most)| most))
}
