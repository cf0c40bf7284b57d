//! The `tools` interface: a toolset that lasts for one call.

use crate::api::tools::{Fitted, Guest, Profile};
use crate::api::toolsets::GuestToolset;
use crate::api::types::{
    CallOutcome, DeclarationOptions, Error, Expressed, Finding, Header, HeaderMismatch, Options,
    Payload,
};
use crate::toolsets::Toolset;
use crate::{Component, answers, options};

impl Guest for Component {
    fn fit(input: String, options: Options) -> Result<Fitted, Error> {
        let toolset = Toolset::new(&input, options)?;
        Ok(Fitted { tools: toolset.tools(), findings: toolset.findings() })
    }

    fn check(input: String, options: Options) -> Result<Vec<Finding>, Error> {
        Ok(answers::findings(&toolshape::check(&input, &options::for_fit(options)?)?))
    }

    fn declarations(
        input: String,
        options: Options,
        form: DeclarationOptions,
    ) -> Result<String, Error> {
        Toolset::new(&input, options)?.declarations(form)
    }

    fn call(
        input: String,
        options: Options,
        name: String,
        arguments: String,
    ) -> Result<CallOutcome, Error> {
        Ok(Toolset::new(&input, options)?.call(name, arguments))
    }

    fn call_json(
        input: String,
        options: Options,
        name: String,
        arguments: String,
    ) -> Result<String, Error> {
        Ok(Toolset::new(&input, options)?.call_json(name, arguments))
    }

    fn express(
        input: String,
        options: Options,
        name: String,
        arguments: String,
    ) -> Result<Expressed, Error> {
        Toolset::new(&input, options)?.express(name, arguments)
    }

    fn result(
        input: String,
        options: Options,
        name: String,
        reply: Payload,
    ) -> Result<String, Error> {
        Toolset::new(&input, options)?.result(name, reply)
    }

    fn server_of(input: String, options: Options, name: String) -> Result<Option<String>, Error> {
        Ok(Toolset::new(&input, options)?.server_of(name))
    }

    fn express_on(
        input: String,
        options: Options,
        server: Option<String>,
        name: String,
        arguments: String,
    ) -> Result<Expressed, Error> {
        Toolset::new(&input, options)?.express_on(server, name, arguments)
    }

    fn result_on(
        input: String,
        options: Options,
        server: Option<String>,
        name: String,
        reply: Payload,
    ) -> Result<String, Error> {
        Toolset::new(&input, options)?.result_on(server, name, reply)
    }

    fn check_headers(
        input: String,
        options: Options,
        name: String,
        arguments: String,
        headers: Vec<Header>,
    ) -> Result<Option<HeaderMismatch>, Error> {
        Ok(Toolset::new(&input, options)?.check_headers(name, arguments, headers))
    }

    fn targets() -> Vec<Profile> {
        let profile = |target: &toolshape::Profile| Profile {
            name: target.name().to_owned(),
            summary: target.summary().to_owned(),
            document: toolshape::api::to_json(target),
        };
        toolshape::targets().iter().map(profile).collect()
    }

    fn target_for_client(client_name: String) -> String {
        toolshape::target_for_client(&client_name).to_owned()
    }
}
