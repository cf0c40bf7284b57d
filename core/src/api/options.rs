//! Options from JSON.

use serde::de::DeserializeOwned;

use crate::diagnostic::Error;

/// Reads any of this crate's options from JSON. An error names the option and the valid choices.
pub fn parse_options<T: DeserializeOwned>(value: serde_json::Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(&value).map_err(|error| {
        let fault = error.inner().to_string();
        match error.path().to_string() {
            path if path == "." || fault.contains(&format!("field `{path}`")) => {
                Error::option(format!("options: {fault}"))
            }
            path => Error::option(format!("option `{path}`: {fault}")),
        }
    })
}
