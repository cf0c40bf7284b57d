//! The targets that ship with toolshape.

use std::sync::{Arc, OnceLock};

use super::{Compiled, Profile};
use crate::diagnostic::Error;

macro_rules! documents {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../profiles/", $name, ".json"))),)*]
    };
}

const DOCUMENTS: &[(&str, &str)] = documents![
    "mcp",
    "portable",
    "openai",
    "openai-strict",
    "azure-openai",
    "anthropic",
    "anthropic-strict",
    "gemini",
    "gemini-json",
    "vertex",
    "bedrock",
    "xai",
    "moonshot",
    "mistral",
    "llama-cpp",
    "vllm",
    "ollama",
    "codex",
];

/// Clients by their names in lower case without punctuation. One that fronts several vendors does
/// not say which, and so gets what they all take.
const CLIENTS: &[(&str, &str)] = &[
    ("claudecode", "anthropic"),
    ("claudeai", "anthropic"),
    ("codexmcpclient", "codex"),
    ("codex", "codex"),
    ("geminiclimcpclient", "gemini-json"),
    ("opencode", "portable"),
    ("cursorvscode", "portable"),
    ("visualstudiocode", "portable"),
];

pub(super) fn named(name: &str) -> Result<Arc<Compiled>, Error> {
    type Slot = OnceLock<Result<Arc<Compiled>, Error>>;
    static COMPILED: [Slot; DOCUMENTS.len()] = [const { Slot::new() }; DOCUMENTS.len()];
    let Some(((_, document), slot)) =
        DOCUMENTS.iter().zip(&COMPILED).find(|((known, _), _)| *known == name)
    else {
        let names: Vec<&str> = DOCUMENTS.iter().map(|(name, _)| *name).collect();
        return Err(Error::option(format!(
            "unknown target `{name}`; the targets are {}",
            names.join(", ")
        )));
    };
    slot.get_or_init(|| Compiled::for_target(&(*document).into())).clone()
}

/// The built-in targets.
pub fn targets() -> Vec<Profile> {
    DOCUMENTS
        .iter()
        .flat_map(|(name, _)| named(name))
        .map(|target| target.profile.clone())
        .collect()
}

/// The target for an MCP client that gives this name, in any letter case or punctuation. It is
/// `portable` for a client that is not known.
pub fn target_for_client(client_name: &str) -> &'static str {
    let plain: String = client_name.chars().filter(char::is_ascii_alphanumeric).collect();
    CLIENTS
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&plain))
        .map_or("portable", |(_, target)| target)
}
