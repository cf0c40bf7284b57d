//! A description as a whole: its version, its operations, its servers and its security schemes.

use super::backend::style::plain;
use super::files::{Files, Node};
use super::flaw::Flaw;
use crate::diagnostic::Error;
use crate::json::{Json, Map, Text, text};
use crate::schema::names::Names;
use crate::sources::selection::Facet;

const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    Swagger2,
    OpenApi30,
    /// Also 3.2, which only adds to it.
    OpenApi31,
}

pub(super) struct Description<'a> {
    pub(super) files: &'a Files<'a>,
    pub(super) root: Node<'a>,
    pub(super) version: Version,
    /// Where each security scheme puts its credential: `{in, name, scheme?}`.
    pub(super) schemes: Map<Json>,
}

pub(super) struct Operation<'a> {
    pub(super) tool: Text,
    /// The name that it would have had, if another operation had not taken that.
    pub(super) wished: Option<String>,
    pub(super) method: String,
    pub(super) path: &'a str,
    pub(super) node: Node<'a>,
    /// The path item that has it.
    pub(super) item: Node<'a>,
}

impl Operation<'_> {
    pub(super) fn labels(&self, facet: Facet) -> Vec<String> {
        match facet {
            Facet::Tags => self.node.get("tags").items().map(|tag| plain(tag.value)).collect(),
            Facet::Names => {
                let names = [self.node.word("operationId"), &self.tool];
                names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
            }
            Facet::Paths => vec![self.path.to_owned()],
            Facet::Methods => vec![self.method.to_ascii_lowercase()],
        }
    }

    /// The `operationId` in the characters that MCP allows in a name, unless that would lose letters.
    fn own_name(&self) -> Option<String> {
        let id = self.node.word("operationId");
        Some(as_name(id)).filter(|name| !name.is_empty() && id.is_ascii())
    }
}

fn as_name(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_-.".contains(it));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

impl<'a> Description<'a> {
    pub(super) fn read(files: &'a Files<'a>) -> Result<Self, Error> {
        let root = files.root(0)?;
        let stated = ["openapi", "swagger"].into_iter().find(|key| root.has(key));
        let stated = stated.map(|key| plain(root.get(key).value)).ok_or_else(|| {
            Error::input(
                "the document is no OpenAPI description: it has no `openapi` or `swagger` at its \
                 top; give the description's own JSON or YAML, not its address",
            )
        })?;
        let mut numbers = stated.split('.');
        let version = match (numbers.next(), numbers.next()) {
            (Some("2"), None | Some("0")) => Version::Swagger2,
            (Some("3"), None | Some("0")) => Version::OpenApi30,
            (Some("3"), Some("1" | "2")) => Version::OpenApi31,
            _ => {
                return Err(Error::input(format!(
                    "the description has the version {stated}; convert it to Swagger 2.0 or \
                     OpenAPI 3.0, 3.1 or 3.2"
                )));
            }
        };
        let mut description = Self { files, root, version, schemes: Map::default() };
        let schemes = description.components("securitySchemes", "securityDefinitions").members();
        description.schemes = schemes
            .filter_map(|(name, it)| Some((name.clone(), credential(files.follow(it).ok()?)?)))
            .collect();
        Ok(description)
    }

    /// A table of components, by its names in OpenAPI 3 and in Swagger 2.
    pub(super) fn components(&self, name: &str, older_name: &str) -> Node<'a> {
        let table = match self.version {
            Version::Swagger2 => self.root.get(older_name),
            _ => self.root.get("components").get(name),
        };
        self.files.follow(table).unwrap_or(table)
    }

    /// Every operation, named, and why any path could not be read.
    pub(super) fn operations(&self) -> (Vec<Operation<'a>>, Vec<Flaw>) {
        let (mut operations, mut flaws) = (Vec::new(), Vec::new());
        let paths = self.root.get("paths");
        let paths = self.files.follow(paths).map_err(|it| flaws.push(it)).ok();
        let paths = paths.into_iter().flat_map(Node::members);
        for (path, own) in paths.filter(|(path, _)| !path.starts_with("x-")) {
            let shared = self.files.follow(own).unwrap_or_else(|flaw| {
                flaws.push(Flaw { message: format!("{path}: {}", flaw.message), ..flaw });
                own
            });
            // A path item may have operations beside its reference.
            let is_reference = shared.identity() != own.identity();
            for item in [own].into_iter().chain(is_reference.then_some(shared)) {
                let usual = item.members().map(|(key, it)| (key.to_ascii_uppercase(), it));
                let usual =
                    usual.filter(|(key, _)| METHODS.iter().any(|it| key.eq_ignore_ascii_case(it)));
                let others = item.get("additionalOperations").members();
                for (method, node) in usual.chain(others.map(|(key, it)| (key.to_string(), it))) {
                    let node = self.files.follow(node).unwrap_or(node);
                    let item = if own.has("parameters") { own } else { shared };
                    let tool = Text::default();
                    operations.push(Operation { tool, wished: None, method, path, node, item });
                }
            }
            if self.files.spend(shared.members().count() * 16).is_err() {
                break;
            }
        }
        // A name of its own is never lost to one that was made up.
        let mut names = Names::default();
        for is_own in [true, false] {
            for operation in operations.iter_mut().filter(|it| it.own_name().is_some() == is_own) {
                let made_up = || format!("{} {}", operation.method.to_lowercase(), operation.path);
                let wish = operation.own_name().unwrap_or_else(|| as_name(&made_up()));
                operation.tool = names.fresh(&wish);
                operation.wished = (is_own && operation.tool != wish).then_some(wish);
            }
        }
        (operations, flaws)
    }

    /// The URL that a request's path goes after, so it ends in no slash.
    pub(super) fn server(&self, node: Node<'a>) -> Option<String> {
        Some(self.first_server(node)?.trim_end_matches('/').to_owned())
    }

    /// The first server that `node` names, with the defaults of its variables.
    fn first_server(&self, node: Node<'a>) -> Option<String> {
        if self.version == Version::Swagger2 {
            let (host, base) = (node.word("host"), node.word("basePath"));
            // Without its slash, the path would make the host another.
            let base =
                if base.is_empty() { "" } else { &format!("/{}", base.trim_start_matches('/')) };
            let schemes: Vec<_> = node.get("schemes").items().map(|it| plain(it.value)).collect();
            let is_plain = schemes.contains(&"http".into()) && !schemes.contains(&"https".into());
            return match host {
                "" => Some(base.to_owned()).filter(|base| !base.is_empty()),
                _ => Some(format!("http{}://{host}{base}", if is_plain { "" } else { "s" })),
            };
        }
        let server = node.get("servers").items().next()?;
        let mut pieces = server.get("url").value.as_str()?.split('{');
        let mut url = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, after) = piece.split_once('}')?;
            let default = server.get("variables").get(name).get("default").value;
            url += &if default.is_null() { format!("{{{name}}}") } else { plain(default) };
            url += after;
            self.files.spend(url.len() / 16).ok()?;
        }
        Some(url)
    }

    /// The scheme whose credential a parameter would stand for.
    pub(super) fn scheme_at(&self, place: &str, name: &str) -> Option<&Text> {
        let is_it = |scheme: &Json| {
            let own = scheme.get("name").and_then(Json::as_str).unwrap_or_default();
            scheme.get("in").and_then(Json::as_str) == Some(place)
                && (own == name || (place == "header" && own.eq_ignore_ascii_case(name)))
        };
        self.files.spend(self.schemes.len()).ok()?;
        self.schemes.iter().find(|(_, scheme)| is_it(scheme)).map(|(name, _)| name)
    }

    /// The sets of schemes that an operation takes, best first. `implied` stand for its parameters.
    pub(super) fn security(&self, operation: Node<'a>, implied: &[Text]) -> Vec<Json> {
        let stated = operation.get_or("security", self.root).items();
        let mut sets: Vec<Vec<Text>> =
            stated.map(|set| set.members().map(|(name, _)| name.clone()).collect()).collect();
        let is_implied = |name: &&Text| sets.iter().all(|set| !set.contains(name));
        let implied: Vec<Text> = implied.iter().filter(is_implied).cloned().collect();
        if !implied.is_empty() {
            let wider: Vec<_> = sets.iter().map(|set| [&set[..], &implied].concat()).collect();
            sets = [wider, sets, vec![implied]].concat();
        }
        sets.into_iter().map(|set| Json::array(set.into_iter().map(Json::String))).collect()
    }
}

/// `None` for a scheme that puts nothing into the request, such as mutual TLS.
fn credential(scheme: Node<'_>) -> Option<Json> {
    let (place, name, prefix) = match scheme.word("type") {
        "apiKey" => (scheme.word("in"), scheme.word("name"), ""),
        "basic" => ("header", "Authorization", "Basic"),
        "oauth2" | "openIdConnect" => ("header", "Authorization", "Bearer"),
        "http" => match scheme.word("scheme") {
            it if it.eq_ignore_ascii_case("basic") => ("header", "Authorization", "Basic"),
            it if it.eq_ignore_ascii_case("bearer") => ("header", "Authorization", "Bearer"),
            other => ("header", "Authorization", other),
        },
        _ => return None,
    };
    let members = [(text!("in"), place), (text!("name"), name), (text!("scheme"), prefix)];
    let members = members.into_iter().filter(|(_, value)| !value.is_empty());
    Some(Json::object(members.map(|(key, value)| (key, Json::string(value)))))
}
