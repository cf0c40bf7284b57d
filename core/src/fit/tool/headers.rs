//! `x-mcp-header`: arguments mirrored into `Mcp-Param-*` headers.

use data_encoding::BASE64;
use foldhash::HashSet;
use serde::Serialize;

use crate::diagnostic::{Code, Grade};
use crate::fit::Fitted;
use crate::fit::rules::Allowed;
use crate::json::{Json, Text};
use crate::schema::{Findings, Id, Keyword, Operand, Place, Tree, Types};

/// An `x-mcp-header` breaks MCP's rules. They cover its name, its property's type and its place.
/// HTTP clients would drop the tool, so the annotation is withheld and the tool stays.
const HEADER_INVALID: Code = Code::new("header-invalid", Grade::Warning);

/// An `x-mcp-header` is hidden, but `call` still returns the header. The target changed the
/// property's form, or it is nullable, or it is a `number` and `numberHeaders` is off.
const HEADER_WITHHELD: Code = Code::new("header-withheld", Grade::Warning);

const PREFIX: &str = "Mcp-Param-";
const WRAPPER: (&str, &str) = ("=?base64?", "?=");

/// A request's headers do not agree with its arguments. Answer with HTTP 400 and this JSON-RPC error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeaderMismatch {
    /// Always -32020.
    pub code: i32,
    /// Names the header, and never a value.
    pub message: String,
}

impl std::fmt::Display for HeaderMismatch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for HeaderMismatch {}

/// One sound annotation.
pub(crate) struct Header {
    name: Text,
    place: Place,
    types: Types,
    source_path: Vec<Text>,
    /// Where the model writes the value, if the annotation is advertised.
    wire_path: Option<Vec<Text>>,
}

/// RFC 9110's `token`.
pub(crate) fn is_token(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(is_allowed)
}

/// The sound annotations of a source schema. The others are reported.
pub(crate) fn collect(tree: &Tree, findings: &mut Findings) -> Vec<Header> {
    let annotated: Vec<Id> =
        tree.nodes().filter(|(_, node)| node.has(Keyword::Header)).map(|(id, _)| id).collect();
    let (mut headers, mut names, mut reached) =
        (Vec::new(), HashSet::default(), HashSet::default());
    let mut pending = Vec::from_iter((!annotated.is_empty()).then(|| (Id::ROOT, Vec::new())));
    while let Some((id, path)) = pending.pop() {
        let node = &tree[id];
        let children: Vec<_> = node
            .properties()
            .map(|(name, child)| (child, [&path[..], std::slice::from_ref(name)].concat()))
            .collect();
        pending.extend(children.into_iter().rev());
        let Some(name) = node.data(Keyword::Header).filter(|_| id != Id::ROOT) else { continue };
        let (place, name) = (node.place, name.as_text().filter(|name| is_token(name)).cloned());
        reached.insert(tree.pointer(place));
        let reason = match (
            name,
            (node.admits - Types::NULL).single().filter(|only| Types::SCALAR.meets(*only)),
        ) {
            (None, _) => "withheld: a header's name is made of ASCII letters, digits and hyphens",
            (_, None) => "withheld: only a string, an integer or a boolean can be mirrored",
            (Some(name), _) if !names.insert(name.to_ascii_lowercase()) => {
                "withheld: another property has this name, whatever its letter case"
            }
            (Some(name), Some(types)) => {
                headers.push(Header { name, place, types, source_path: path, wire_path: None });
                continue;
            }
        };
        findings.add_at(HEADER_INVALID, place, Keyword::Header, reason);
    }
    for place in annotated.into_iter().map(|id| tree[id].place) {
        if !reached.contains(&tree.pointer(place)) {
            let reason = "withheld: only a property reached from the root through `properties` alone can be mirrored";
            findings.add_at(HEADER_INVALID, place, Keyword::Header, reason);
        }
    }
    headers
}

impl Header {
    /// Annotates the advertised property, if clients would accept that.
    #[inline(never)]
    pub(crate) fn advertise(
        &mut self,
        tree: &mut Tree,
        findings: &mut Findings,
        fitted: &Fitted,
        allowed: &Allowed,
        takes_numbers: bool,
    ) {
        let path = fitted.plan.plain_path(&self.source_path);
        let step = |id: Id, name: &Text| {
            tree[id].property(name).filter(|&property| !tree[property].nullable)
        };
        let property = path.as_ref().and_then(|path| path.iter().try_fold(fitted.root, step));
        let property = property
            .filter(|&id| tree[id].types.single().is_some() && tree[id].types.meets(self.types));
        self.wire_path = None;
        let reason = match property {
            _ if !allowed.keywords.has(Keyword::Header) => {
                "withheld: the target does not take it; `call` still returns the header"
            }
            None => {
                "withheld: the property has no plain `type`, or it or an object around it is nullable or re-encoded; `call` still returns the header"
            }
            Some(id) if tree[id].types == Types::NUMBER && !takes_numbers => {
                "withheld: MCP forbids it on a `number`; make it an `integer` or set `numberHeaders`. `call` still returns the header"
            }
            Some(id) => {
                self.wire_path = path;
                return tree.edit(id, |node| {
                    node.set(Keyword::Header, Operand::Data(Json::String(self.name.clone())))
                });
            }
        };
        findings.add_at(HEADER_WITHHELD, self.place, Keyword::Header, reason);
    }

    /// The header's name and value for valid arguments, unless the argument is absent or null.
    pub(crate) fn mirror(&self, arguments: &Json) -> Option<(String, String)> {
        let text = match follow(arguments, &self.source_path)? {
            Json::String(text) => encode(text),
            Json::Number(number)
                if self.types == Types::INTEGER
                    && !number.is_plain_integer()
                    && !number.is_unsafe() =>
            {
                format!("{}", number.to_f64() + 0.0)
            }
            value @ (Json::Number(_) | Json::Bool(_)) => value.to_string(),
            _ => return None,
        };
        Some((format!("{PREFIX}{}", self.name), text))
    }

    /// Compares the headers of a request with its arguments as they were sent. `mirrored` gives the
    /// headers of the accepted call, in which a repair or a default may have supplied the value.
    pub(crate) fn check<'a>(
        &self,
        sent: &Json,
        headers: &[(String, String)],
        mirrored: &dyn Fn() -> &'a [(String, String)],
    ) -> Result<(), HeaderMismatch> {
        let Some(path) = &self.wire_path else { return Ok(()) };
        let name = format!("{PREFIX}{}", self.name);
        let given: Vec<&str> = headers
            .iter()
            .filter(|(key, _)| key.eq_ignore_ascii_case(&name))
            .map(|(_, value)| value.as_str())
            .collect();
        let argument = follow(sent, path).filter(|value| Types::SCALAR.meets(Types::of(value)));
        let supplied = || {
            let (_, header) = mirrored().iter().find(|(key, _)| *key == name)?;
            decode(header).map(Json::string)
        };
        let argument = argument.cloned().or_else(supplied);
        let reason = match (&argument, &given[..]) {
            (None, []) => return Ok(()),
            // A client need not know of a default.
            (_, []) if is_left_out(sent, path) => return Ok(()),
            (None, _) => "is present, but its argument is not",
            (Some(_), []) => "is missing",
            (Some(argument), [header]) => match decode(header) {
                Some(text) if agrees(argument, &text) => return Ok(()),
                Some(_) => "does not match its argument",
                None => "is not well formed",
            },
            _ => "is given more than once",
        };
        Err(HeaderMismatch { code: -32020, message: format!("Header mismatch: {name} {reason}") })
    }
}

fn follow<'a>(arguments: &'a Json, path: &[Text]) -> Option<&'a Json> {
    path.iter().try_fold(arguments, |value, key| value.get(key))
}

fn is_left_out(value: &Json, path: &[Text]) -> bool {
    let Some((members, (key, rest))) = value.as_object().zip(path.split_first()) else {
        return false;
    };
    members.get(key).is_none_or(|member| is_left_out(member, rest))
}

fn agrees(argument: &Json, text: &str) -> bool {
    match argument {
        Json::String(own) => own == text,
        _ => {
            text.trim() == text
                && crate::json::parse(text, 0).is_ok_and(|parsed| parsed.value == *argument)
        }
    }
}

/// A header's value for any text. Nothing in it can end the header's line.
pub(crate) fn encode(text: &str) -> String {
    let is_printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    let looks_wrapped = text.starts_with(WRAPPER.0) && text.ends_with(WRAPPER.1);
    if is_printable && text.trim() == text && !looks_wrapped {
        return text.to_owned();
    }
    format!("{}{}{}", WRAPPER.0, BASE64.encode(text.as_bytes()), WRAPPER.1)
}

/// The text in a header's value, if that is well formed.
pub(crate) fn decode(header: &str) -> Option<String> {
    let header = header.trim_matches([' ', '\t']);
    match header.strip_prefix(WRAPPER.0).and_then(|rest| rest.strip_suffix(WRAPPER.1)) {
        Some(wrapped) => String::from_utf8(BASE64.decode(wrapped.as_bytes()).ok()?).ok(),
        None => header
            .bytes()
            .all(|byte| byte == b'\t' || (b' '..=b'~').contains(&byte))
            .then(|| header.to_owned()),
    }
}
