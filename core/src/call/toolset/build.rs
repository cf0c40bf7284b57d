//! Fits a list of tools: their names, the budgets that they share, and those left out.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Toolset;
use super::tool::Tool;
use crate::call::backend::OpenBackend;
use crate::diagnostic::{Code, Error, Grade, PendingFinding};
use crate::fit::Goal;
use crate::fit::options::Options;
use crate::fit::profile::Compiled;
use crate::fit::rules::{Allowed, Budget};
use crate::fit::tool::input::{Input, SourceTool, on_server, repeated_name};
use crate::json::{Map, Text, Writer};
use crate::schema::Nullable;
use crate::schema::names::{Alphabet, Names};
use crate::validate::Compiler;

/// The target does not take the tool's name, or another server has a tool of that name. The model sees
/// another, and `call` restores it.
const TOOL_RENAMED: Code = Code::new("tool-renamed", Grade::Reversible);

/// The budget for strict tools ran out, so this one is declared `strict: false`. It is fitted
/// without the strict rules, and its `_meta` says `"toolshape/strict": false`. Tools claim the
/// budget in input order.
const NOT_STRICT: Code = Code::new("not-strict", Grade::Warning);

/// The target refuses one of your options, or this many tools. Nothing is changed for it.
const TARGET_DISAGREES: Code = Code::new("target-disagrees", Grade::Warning);

/// The options, checked against the target.
pub(super) struct Settings {
    pub(super) options: Options,
    pub(super) target: Arc<Compiled>,
    pub(super) compiler: Compiler,
    nullable: Nullable,
    tool_names: Option<Alphabet>,
    open_backend: OpenBackend,
}

/// What the tools so far have taken, those of earlier pages included.
#[derive(Clone, Default)]
pub(super) struct Claims {
    advertised: Names,
    /// Each tool's server and name.
    sources: HashSet<(Option<Text>, Text)>,
    budget: Option<Budget>,
    schema_bytes: usize,
}

impl Claims {
    /// Takes the names that can stay, and gives them. They come first, so that a tool is never renamed
    /// to make room for a renamed one.
    fn reserve_legal<'a>(
        &mut self,
        names: impl Iterator<Item = &'a Text>,
        alphabet: Option<Alphabet>,
    ) -> HashSet<&'a Text> {
        let is_legal =
            |name: &&Text| alphabet.is_none_or(|it| it.allows(name)) && !self.advertised.has(name);
        let legal: HashSet<&Text> = names.filter(is_legal).collect();
        legal.iter().for_each(|name| self.advertised.reserve(name));
        legal
    }

    /// Fits one more tool, or says why it is left out.
    fn admit(
        &mut self,
        server: Option<&Text>,
        source: &SourceTool<'_>,
        settings: &Settings,
    ) -> Result<Tool, PendingFinding> {
        let key = (server.cloned(), source.name.clone());
        if self.sources.contains(&key) {
            return Err(repeated_name());
        }
        let tool = settings.fit_tool(source, &mut self.budget)?;
        self.sources.insert(key);
        self.schema_bytes += tool.schema.len();
        Ok(tool)
    }
}

impl Settings {
    fn new(options: &Options, open_backend: OpenBackend) -> Result<Self, Error> {
        let target = Compiled::for_target(&options.target)?;
        let nullable = options.nullable.unwrap_or(target.nullable);
        if nullable == Nullable::Omit && target.allowed.all_required {
            return Err(Error::option(format!(
                "option `nullable`: `{}` requires every property, so it needs null; use `any-of`, `type-array` or `keyword`",
                target.profile.name()
            )));
        }
        let tool_names =
            target.allowed.tool_names.map(|names| names.after(&options.name_prefix)).transpose()?;
        Ok(Self {
            options: options.clone(),
            compiler: Compiler::new(options.assert_formats),
            target,
            nullable,
            tool_names,
            open_backend,
        })
    }

    pub(super) fn goal<'a>(&'a self, allowed: &'a Allowed) -> Goal<'a> {
        let max_bytes = self.options.max_bytes.or(allowed.max_bytes).filter(|&most| most > 0);
        Goal { allowed, nullable: self.nullable, max_bytes, limits: &self.options.limits }
    }

    /// Fits a tool under the strict rules if the budget has room for it, and otherwise without.
    fn fit_tool(
        &self,
        source: &SourceTool<'_>,
        budget: &mut Option<Budget>,
    ) -> Result<Tool, PendingFinding> {
        let target = &self.target;
        if budget.is_none_or(|budget| budget.tools > 0 && source.may_be_strict()) {
            let tool = Tool::new(source, self, &target.allowed, target.profile.strict)?;
            let left = budget.map(|budget| budget.less(&tool.fitted.measure));
            if left != Some(None) {
                *budget = left.flatten();
                return Ok(tool);
            }
        }
        let mut tool = Tool::new(source, self, &target.not_strict, Some(false))?;
        if source.may_be_strict() {
            tool.lost_strictness = true;
            let message = "declared `strict: false`: the request's budget for strict tools has no room for it";
            tool.pending.push(NOT_STRICT.at("/inputSchema", message));
        }
        Ok(tool)
    }

    fn disagreements(&self, claims: &Claims) -> impl Iterator<Item = PendingFinding> + use<> {
        let (tools, bytes) = (claims.sources.len(), claims.schema_bytes);
        let (allowed, name) = (&self.target.allowed, self.target.profile.name());
        let null = (!allowed.takes_null_as(self.nullable))
            .then(|| format!("`{name}` does not take null as the option `nullable` spells it"));
        let count = allowed.max_tools.filter(|&most| tools > most).map(|most| {
            format!("`{name}` takes {most} tools in one request, and there are {tools}")
        });
        let size = allowed.max_request_bytes.filter(|&most| bytes > most).map(|most| {
            format!("`{name}` takes {most} bytes of schemas in one request, and there are {bytes}")
        });
        [null, count, size].into_iter().flatten().map(|message| TARGET_DISAGREES.at("", message))
    }
}

impl Toolset {
    /// As [`crate::fit()`], which says how a catalog's backend is opened.
    pub(crate) fn fit(
        input: &str,
        options: &Options,
        open_backend: OpenBackend,
    ) -> Result<Self, Error> {
        let settings = Settings::new(options, open_backend)?;
        let claims = Claims { budget: settings.target.allowed.strict_budget, ..Claims::default() };
        Self::new(input, Arc::new(settings), claims)
    }

    fn new(input: &str, settings: Arc<Settings>, mut claims: Claims) -> Result<Self, Error> {
        let limits = &settings.options.limits;
        let mut listing = Writer::with_capacity(input.len() + input.len() / 4);
        let mut inputs = Input::read_all(input, limits)?;
        inputs.iter_mut().try_for_each(Input::wrap_outputs)?;
        let (mut backends, mut names) = (Vec::new(), Vec::new());
        for input in &inputs {
            let open = |binding| (settings.open_backend)(binding, input.entries(), limits);
            backends.push(input.backend.as_ref().map(open).transpose()?);
            names.extend(
                input.tools(limits).flatten().map(|it| (input.server.clone(), it.name.clone())),
            );
        }
        let shared = shared_names(&names);
        let own_names = names.iter().map(|(_, name)| name).filter(|name| !shared.contains(name));
        let unchanged = claims.reserve_legal(own_names, settings.tool_names);
        let (mut tools, mut others) = (Map::with_capacity(names.len()), Vec::new());
        listing.array(|listing| {
            for (input, backend) in inputs.iter_mut().zip(backends) {
                for (index, entry) in input.take_entries().into_iter().enumerate() {
                    let server = input.server.as_ref();
                    let fitted = input.tool(index, &entry, limits).and_then(|source| {
                        let tool = claims.admit(server, &source, &settings);
                        Ok((tool.map_err(|finding| (source.name.clone(), finding))?, source))
                    });
                    let (mut tool, source) = match fitted {
                        Ok(fitted) => fitted,
                        Err((name, finding)) => {
                            others.push((tools.len(), on_server(server, finding.about(&name))));
                            continue;
                        }
                    };
                    (tool.server, tool.backend) = (server.cloned(), backend.clone());
                    let mut name = source.name.clone();
                    if !unchanged.contains(source.name) {
                        if let Some(server) = server.filter(|_| shared.contains(source.name)) {
                            name = format!("{server}_{name}").into();
                        }
                        name = claims.advertised.legal(&name, settings.tool_names);
                        tool.pending.insert(
                            0,
                            TOOL_RENAMED.at("/name", format!("the model sees it as `{name}`")),
                        );
                    }
                    tool.list(&name, &source, limits, listing);
                    tools.insert(name, tool);
                }
            }
        });
        others.extend(settings.disagreements(&claims).map(|it| (tools.len(), it.about(""))));
        others.splice(0..0, inputs.iter().flat_map(|it| &it.findings).map(|it| (0, it.clone())));
        let listing = listing.finish();
        Ok(Self { settings, tools, listing, claims, others, findings: Default::default() })
    }

    /// The tools of the next page of a list. Their names avoid all earlier ones, and they go on
    /// with the same budgets.
    pub(crate) fn next_page(&self, input: &str) -> Result<Self, Error> {
        Self::new(input, Arc::clone(&self.settings), self.claims.clone())
    }
}

/// The names that more than one server has a tool of.
fn shared_names(tools: &[(Option<Text>, Text)]) -> HashSet<&Text> {
    let mut first_servers = HashMap::default();
    let named = tools.iter().filter_map(|(server, name)| Some((server.as_ref()?, name)));
    let later =
        named.filter(|&(server, name)| *first_servers.entry(name).or_insert(server) != server);
    later.map(|(_, name)| name).collect()
}
