//! Which target a request is for.

use super::Shared;
use super::formats::AI_SDK;
use crate::diagnostic::Error;
use crate::fit::options::Options;
use crate::fit::profile::{Compiled, Target};

/// How a request asks for a schema to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Usual,
    Strict,
    /// Gemini's `parametersJsonSchema` and `responseJsonSchema`.
    JsonSchema,
}

impl Mode {
    pub(super) fn strict_if(is_strict: bool) -> Self {
        if is_strict { Self::Strict } else { Self::Usual }
    }
}

/// A vendor's targets, each as a name or as JSON text.
#[derive(Clone, Copy)]
pub(super) struct Vendor {
    pub(super) usual: &'static str,
    strict: &'static str,
}

pub(super) const OPENAI: Vendor = Vendor { usual: "openai", strict: "openai-strict" };
/// It is Claude Code that cuts long descriptions, not the API.
pub(super) const ANTHROPIC: Vendor = Vendor {
    usual: r#"{"version":1,"name":"anthropic","extends":"anthropic","lift":["max-description"]}"#,
    strict: "anthropic-strict",
};
pub(super) const GEMINI: Vendor = Vendor::only("gemini");
pub(super) const UNKNOWN: Vendor = Vendor::only("portable");
const AZURE: Vendor =
    Vendor { usual: "azure-openai", strict: r#"["openai-strict","azure-openai"]"# };
/// Some releases of the AI SDK's provider send JSON Schema, and others turn it into `parameters`.
const GEMINI_IN_EITHER_FORM: Vendor = Vendor::only(
    r#"{"version":1,"name":"gemini","extends":"gemini","lift":["no-null-type"],"nullable":"any-of"}"#,
);

/// By how a host's name ends.
const HOSTS: [(&str, Vendor); 7] = [
    (".azure.com", AZURE),
    ("aiplatform.googleapis.com", Vendor::only("vertex")),
    ("generativelanguage.googleapis.com", GEMINI),
    ("api.x.ai", Vendor::only("xai")),
    ("api.mistral.ai", Vendor::only("mistral")),
    ("api.moonshot.ai", Vendor::only("moonshot")),
    (":11434", Vendor::only("ollama")),
];

/// By a word in the name of an AI SDK provider. The first that it has counts.
const PROVIDERS: [(&str, Vendor); 9] = [
    ("anthropic", ANTHROPIC),
    ("azure", AZURE),
    ("openai", OPENAI),
    ("google", GEMINI_IN_EITHER_FORM),
    ("bedrock", Vendor::only("bedrock")),
    ("xai", Vendor::only("xai")),
    ("mistral", Vendor::only("mistral")),
    ("moonshot", Vendor::only("moonshot")),
    ("ollama", Vendor::only("ollama")),
];

impl Vendor {
    const fn only(target: &'static str) -> Self {
        Self { usual: target, strict: target }
    }

    /// The vendor that `url` names, if it is a known one.
    pub(super) fn at(url: &str) -> Option<Self> {
        let found = if let Some(provider) = url.strip_prefix(AI_SDK) {
            PROVIDERS.iter().find(|(word, _)| provider.contains(word))
        } else {
            let address = url.split_once("://").map_or(url, |(_, rest)| rest);
            let host = address.split('/').next().unwrap_or_default();
            // Azure serves Claude too.
            HOSTS.iter().find(|(end, _)| host.ends_with(end) && !address.contains("/anthropic/"))
        };
        found.map(|(_, vendor)| *vendor)
    }

    /// The options to fit tools with.
    pub(super) fn options(self, shared: &Shared, mode: Mode) -> Options {
        let mut options = shared.options.clone();
        if shared.policy.target_by_request {
            options.target = Target::from(match mode {
                Mode::Usual => self.usual,
                Mode::Strict => self.strict,
                Mode::JsonSchema => "gemini-json",
            });
        }
        options
    }

    /// The options to fit an output with. A strict one stays strict under any target that allows
    /// it, because Anthropic and the AI SDK have no other kind.
    pub(super) fn output_options(self, shared: &Shared, mode: Mode) -> Result<Options, Error> {
        let mut options = self.options(shared, mode);
        let is_strict = |target: &Target| {
            Compiled::for_target(target).is_ok_and(|it| it.profile.strict == Some(true))
        };
        if mode == Mode::Strict && !is_strict(&options.target) {
            let both = both(&self.strict.into(), &options.target)?;
            if is_strict(&both) {
                options.target = both;
            }
        }
        Ok(options)
    }
}

/// What two targets accept, however each is written.
pub(super) fn both(first: &Target, second: &Target) -> Result<Target, Error> {
    let text = |target| {
        let compiled = Compiled::for_target(target)?;
        Ok::<_, Error>(serde_json::to_string(&compiled.profile).unwrap_or_default())
    };
    Ok(format!("[{},{}]", text(first)?, text(second)?).as_str().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vendor_has_targets_that_exist() {
        for (_, vendor) in HOSTS.iter().chain(&PROVIDERS) {
            for target in [vendor.usual, vendor.strict] {
                Compiled::for_target(&target.into()).unwrap();
            }
        }
    }
}
