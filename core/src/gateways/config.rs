//! What an operator can set.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::headers::Headers;
use super::http;
use crate::api::parse_options;
use crate::diagnostic::Error;
use crate::fit::options::Options;
use crate::vendors::Policy;

const OWN_OPTIONS: [&str; 9] = [
    "upstream",
    "mcp",
    "models",
    "search",
    "listTtlMs",
    "cacheBytes",
    "ignoreHeaders",
    "retries",
    "holdAll",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OwnOptions {
    /// The upstream's origin, such as `https://api.x.ai`. Default: the request's own host.
    upstream: Option<String>,
    /// The paths at and below which POSTs are MCP. Default: `["/mcp"]`.
    mcp: Option<Vec<String>>,
    /// The paths below which POSTs may be for a model. Default: `["/"]`.
    models: Option<Vec<String>>,
    /// Whether MCP clients see only the three search tools. Default: false.
    search: bool,
    /// How long a list of tools is trusted. Default: 10,000.
    list_ttl_ms: Option<u64>,
    /// How much text of lists an instance keeps. Default: 8 MiB.
    cache_bytes: Option<u32>,
    /// Headers that say nothing about who is calling.
    ignore_headers: Vec<String>,
    /// How often a model is asked to correct a call. Default: 2.
    retries: Option<u32>,
    /// Whether a stream's calls are all held until they are judged. Default: false.
    hold_all: bool,
}

pub(super) struct Config {
    pub(super) options: Options,
    pub(super) policy: Policy,
    /// Its scheme and authority, where they are not the request's own.
    upstream: Option<(String, String)>,
    pub(super) mcp: Paths,
    pub(super) models: Paths,
    pub(super) search: bool,
    pub(super) list_ttl_ms: u64,
    pub(super) cache_bytes: usize,
    pub(super) ignore_headers: Vec<String>,
}

/// The options in `text`, which is a JSON object or blank. A host takes out those of its own.
pub fn read_config(text: &str) -> Result<Map<String, Value>, Error> {
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Map::new()),
        text => serde_json::from_str(text).map_err(|cause| {
            Error::option(format!("the configuration must be a JSON object: {cause}"))
        }),
    }
}

impl Config {
    pub(super) fn read(members: Map<String, Value>) -> Result<Self, Error> {
        let (own, members): (Map<_, _>, Map<_, _>) =
            members.into_iter().partition(|(name, _)| OWN_OPTIONS.contains(&name.as_str()));
        let own: OwnOptions = parse_options(own.into())?;
        let usual = Policy::default();
        let policy = Policy {
            target_by_request: !members.contains_key("target"),
            retries: own.retries.unwrap_or(usual.retries),
            hold_all: own.hold_all,
        };
        let options = parse_options(members.into()).map_err(|error| match error.to_string() {
            text if text.starts_with("options: unknown field") => {
                Error::option(format!("{text}, or the gateway's `{}`", OWN_OPTIONS.join("`, `")))
            }
            _ => error,
        })?;
        if own.search && !cfg!(feature = "search") {
            return Err(Error::option("option `search`: build with the cargo feature `search`"));
        }
        let mcp = Paths::new("mcp", own.mcp, "/mcp")?;
        Ok(Self {
            options,
            policy,
            upstream: own.upstream.map(|url| origin(&url, &mcp)).transpose()?,
            mcp,
            models: Paths::new("models", own.models, "/")?,
            search: own.search,
            list_ttl_ms: own.list_ttl_ms.unwrap_or(10_000),
            cache_bytes: own.cache_bytes.unwrap_or(8 << 20) as usize,
            ignore_headers: own.ignore_headers.iter().map(|it| it.to_ascii_lowercase()).collect(),
        })
    }

    /// The upstream's host and port, for a request with these headers.
    pub(super) fn authority(&self, headers: &Headers) -> String {
        let own = || http::header(headers, ":authority").into_owned();
        self.upstream.as_ref().map_or_else(own, |(_, authority)| authority.clone())
    }

    pub(super) fn addressed(&self, mut headers: Headers) -> Headers {
        if let Some((scheme, authority)) = &self.upstream {
            headers.set(":scheme", scheme);
            headers.set(":authority", authority);
        }
        headers
    }

    /// A reply's `Location` as a path, if it is at the upstream's own address. A client that went
    /// there would leave the gateway out, and its calls would not be checked.
    pub(super) fn location_at_gateway(&self, headers: &Headers) -> Option<String> {
        let ((_, upstream), location) =
            (self.upstream.as_ref()?, http::header(headers, "location"));
        let ("http" | "https", rest) = location.split_once("://")? else { return None };
        let (authority, path) = rest.split_at(rest.find('/')?);
        (authority.eq_ignore_ascii_case(upstream) && is_only_a_path(path)).then(|| path.to_owned())
    }
}

/// To a parser of URLs, `//a/b` is the path `/b` at the host `a`.
fn is_only_a_path(text: &str) -> bool {
    text.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']))
}

/// An MCP server's address is usually given with its path, so that one is let through.
fn origin(url: &str, mcp: &Paths) -> Result<(String, String), Error> {
    let fault = |remedy: &str| Err(Error::option(format!("option `upstream`: {remedy}")));
    let Some((scheme @ ("http" | "https"), rest)) = url.trim().split_once("://") else {
        return fault("it must begin with http:// or https://");
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._:[]".contains(it);
    if authority.is_empty() || !authority.chars().all(is_plain) || path.contains(['?', '#']) {
        return fault("it must have a host and perhaps a port, with no user, password or query");
    }
    if path.len() > 1 && !mcp.contains(path.as_bytes()) {
        return fault("requests keep their own paths, so leave this one out, or name it in `mcp`");
    }
    Ok((scheme.to_owned(), authority.to_owned()))
}

/// Some paths, as their segments, with everything below them.
pub(super) struct Paths(Vec<Vec<String>>);

impl Paths {
    fn new(option: &str, paths: Option<Vec<String>>, default: &str) -> Result<Self, Error> {
        let read = |path: &String| {
            if !path.starts_with('/') || path.contains(['?', '*']) {
                let remedy = "a path begins with `/`, and has no query or wildcard";
                return Err(Error::option(format!("option `{option}`: {remedy}")));
            }
            Ok(segments(&folded(path)).map(str::to_owned).collect())
        };
        let paths = paths.unwrap_or_else(|| vec![default.to_owned()]);
        paths.iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// Servers differ in which spellings they take for one path, so any such spelling counts.
    pub(super) fn contains(&self, path: &[u8]) -> bool {
        let is_exactly = |listed: &Vec<String>| {
            let rest = listed.iter().try_fold(path, |rest, name| {
                rest.strip_prefix(b"/")?.strip_prefix(name.as_bytes())
            });
            rest.is_some_and(<[u8]>::is_empty)
        };
        self.0.iter().any(is_exactly) || self.contains_other_spelling(&http::text(path))
    }

    fn contains_other_spelling(&self, path: &str) -> bool {
        let path = folded(path);
        // Servers also differ in which segments a `..` takes back, so then any may be gone.
        let may_skip = !is_only_a_path(&path) || segments(&path).any(|it| it == "..");
        self.0.iter().any(|listed| {
            let mut sent = segments(&path);
            listed.iter().all(|name| {
                // Rails routes `/mcp.json` as `/mcp`.
                let is_it = |segment: &str| {
                    let suffix = segment.strip_prefix(name.as_str());
                    suffix.is_some_and(|it| it.is_empty() || it.starts_with('.'))
                };
                if may_skip { sent.any(is_it) } else { sent.next().is_some_and(is_it) }
            })
        })
    }
}

fn folded(path: &str) -> String {
    let path = path.split(['?', '#']).next().unwrap_or_default();
    percent_decode_str(path).decode_utf8_lossy().to_ascii_lowercase()
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    let without_parameters = path.split(['/', '\\']).filter_map(|it| it.split(';').next());
    without_parameters.filter(|it| !matches!(*it, "" | "."))
}
