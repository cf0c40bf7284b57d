//! The `toolsets` interface.

use toolshape::Reply;
use toolshape::api::Answer;

use crate::api::toolsets::{Guest, GuestToolset, Toolset as Handle};
use crate::api::types::{
    CallOutcome, DeclarationOptions, Error, Expressed, Finding, Header, HeaderMismatch, Options,
    Payload,
};
use crate::{Component, answers, options};

pub(crate) struct Toolset(toolshape::Toolset);

impl Toolset {
    pub(crate) fn new(input: &str, options: Options) -> Result<Self, Error> {
        Ok(Self(toolshape::fit(input, &options::for_fit(options)?)?))
    }
}

impl Guest for Component {
    type Toolset = Toolset;
}

impl GuestToolset for Toolset {
    fn fit(input: String, options: Options) -> Result<Handle, Error> {
        Self::new(&input, options).map(Handle::new)
    }

    fn tools(&self) -> String {
        self.0.tools().to_owned()
    }

    fn findings(&self) -> Vec<Finding> {
        answers::findings(self.0.findings())
    }

    fn declarations(&self, form: DeclarationOptions) -> Result<String, Error> {
        Ok(self.0.declarations(&options::for_declarations(form)?))
    }

    fn call(&self, name: String, arguments: String) -> CallOutcome {
        answers::call(self.0.call(&name, &arguments))
    }

    fn call_json(&self, name: String, arguments: String) -> String {
        self.0.call(&name, &arguments).to_json()
    }

    fn express(&self, name: String, arguments: String) -> Result<Expressed, Error> {
        self.express_on(None, name, arguments)
    }

    fn express_on(
        &self,
        server: Option<String>,
        name: String,
        arguments: String,
    ) -> Result<Expressed, Error> {
        let call = self.0.express_on(server.as_deref(), &name, &arguments)?;
        Ok(Expressed { name: call.name, arguments: call.arguments })
    }

    fn result(&self, name: String, reply: Payload) -> Result<String, Error> {
        self.result_on(None, name, reply)
    }

    fn result_on(
        &self,
        server: Option<String>,
        name: String,
        reply: Payload,
    ) -> Result<String, Error> {
        let reply = match &reply {
            Payload::Json(text) => Reply::Json(text),
            Payload::Binary(bytes) => Reply::Binary(bytes),
        };
        Ok(self.0.result_on(server.as_deref(), &name, reply)?)
    }

    fn server_of(&self, name: String) -> Option<String> {
        self.0.server_of(&name).map(str::to_owned)
    }

    fn check_headers(
        &self,
        name: String,
        arguments: String,
        headers: Vec<Header>,
    ) -> Option<HeaderMismatch> {
        let mismatch = self.0.check_headers(&name, &arguments, &headers).err()?;
        Some(HeaderMismatch { code: mismatch.code, message: mismatch.message })
    }
}
