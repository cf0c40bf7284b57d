//! An operation's parameters, each with its schema and the rule by which the backend writes it.

use super::backend::style::escape;
use super::backend::{media, word, words};
use super::description::Version;
use super::files::Node;
use super::flaw::Flaw;
use super::tool::{Builder, PARAMETER_IGNORED, described};
use crate::fit::tool::headers::is_token;
use crate::json::{Json, Map, Text, text};

/// The sender of a request decides these. OpenAPI says so of the first three.
const SENDERS_HEADERS: &str = "accept content-type authorization proxy-authorization cookie host \
     content-length transfer-encoding connection upgrade te trailer expect keep-alive accept-encoding";

pub(super) struct Parameter<'a> {
    pub(super) name: &'a str,
    pub(super) place: &'a str,
    pub(super) is_required: bool,
    pub(super) schema: Json,
    pub(super) rule: Map<Json>,
}

/// A parameter as it is written, and what that refers to.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) written: Node<'a>,
    pub(super) node: Node<'a>,
}

impl<'a> Builder<'a, '_> {
    /// Those of the path item and of the operation, which overrides them by name and place.
    pub(super) fn declared_parameters(&self) -> Result<Vec<Declared<'a>>, Flaw> {
        let mut all = Map::default();
        for owner in [self.operation.item, self.operation.node] {
            if owner.has("parameters") && owner.get("parameters").value.as_array().is_none() {
                return Err(owner.flaw("`parameters` must be a list"));
            }
            for written in owner.get("parameters").items() {
                self.description.files.spend(4)?;
                let node = self.description.files.follow(written)?;
                let (name, place) = (node.word("name"), node.word("in"));
                if place.is_empty() || (name.is_empty() && place != "body") {
                    return Err(node.flaw("a parameter needs `name` and `in`"));
                }
                let name = if place == "header" { &name.to_ascii_lowercase() } else { name };
                all.insert(format!("{place} {name}").into(), Declared { written, node });
            }
        }
        Ok(all.values().copied().collect())
    }

    /// `None` for one that is no argument.
    pub(super) fn parameter(
        &mut self,
        declared: Declared<'a>,
    ) -> Result<Option<Parameter<'a>>, Flaw> {
        let Declared { written, node } = declared;
        let (name, place) = (node.word("name"), node.word("in"));
        let is_swagger = self.description.version == Version::Swagger2;
        if let Some(scheme) = self.description.scheme_at(place, name) {
            self.implied_schemes.push(scheme.clone());
            return Ok(None);
        }
        let ignored = match place {
            "body" | "formData" if is_swagger => return Ok(None),
            "path" if self.operation.path.contains(&format!("{{{name}}}")) => None,
            "path" => Some("the path has no place for it"),
            _ if self.omits(name) => return Ok(None),
            "header" | "cookie" if !is_token(name) => Some("HTTP allows no such name"),
            "header" => match name.to_ascii_lowercase().as_str() {
                "accept" | "content-type" | "content-length" => return Ok(None),
                it if SENDERS_HEADERS.split(' ').any(|own| own == it) => {
                    Some("whoever sends the request sets that header")
                }
                _ => None,
            },
            "query" | "querystring" | "cookie" => None,
            _ => {
                let places = "path, query, querystring, header or cookie";
                return Err(node.flaw(format!("`{name}` is `in: {place}`; use {places}")));
            }
        };
        if let Some(reason) = ignored {
            let message = format!("the {place} parameter `{name}` is no argument: {reason}");
            self.remarks.push((PARAMETER_IGNORED, node.flaw(message)));
            return Ok(None);
        }

        let (schema, mut rule) = match node.get("content").members().next() {
            Some((media_type, content)) => {
                let content = self.description.files.follow(content)?;
                let schema = self.schemas.convert(content.get("schema"))?;
                let mut rule = Map::default();
                if place == "querystring" && media::essence(media_type) == super::body::FORM {
                    let mut object = self.schemas.object(&schema)?;
                    rule.insert(
                        text!("encoding"),
                        self.encoding(content, &mut object, false)?.into(),
                    );
                    self.allow_keys(&schema, &mut rule)?;
                } else if media::is_json(media_type) {
                    rule.insert(text!("json"), Json::Bool(true));
                }
                (schema, rule)
            }
            None => {
                // Swagger 2 has the schema's keywords in the parameter, and some later files keep them there.
                let schema = self.schemas.convert(if node.has("schema") {
                    node.get("schema")
                } else {
                    node
                })?;
                let rule = if is_swagger { collection_format(node)? } else { style(node, place)? };
                (schema, rule)
            }
        };
        if matches!(place, "query" | "cookie") && rule.get("explode") == Some(&Json::Bool(true)) {
            self.allow_keys(&schema, &mut rule)?;
        }
        rule.retain(|_, value| *value != Json::Bool(false));
        let mut schema = described(schema, written.get_or("description", node).value.as_str());
        if let Some(members) = schema.as_object_mut().filter(|_| node.is_set("deprecated")) {
            members.insert(text!("deprecated"), Json::Bool(true));
        }
        let is_required = place == "path" || node.is_set("required");
        Ok(Some(Parameter { name, place, is_required, schema, rule }))
    }

    /// The keys of an exploded object become keys of the query, so it has only those that it declares,
    /// unless it is a map.
    pub(super) fn allow_keys(&mut self, schema: &Json, rule: &mut Map<Json>) -> Result<(), Flaw> {
        let object = self.schemas.object(schema)?;
        if object.says_object && (object.is_open() || object.is_free_form()) {
            rule.insert(text!("reserved"), Json::array([]));
        } else if object.says_object {
            rule.insert(text!("keys"), Json::array(object.names().into_iter().map(Json::String)));
        }
        Ok(())
    }

    /// Keeps the keys of exploded objects from standing for credentials or for other parameters.
    pub(super) fn reserve_keys(
        &self,
        parameters: &mut [Parameter<'a>],
        declared: &[Declared<'a>],
    ) -> Result<(), Flaw> {
        let side = |place: &str| if place == "cookie" { "cookie" } else { "query" };
        let fixed = self.operation.path.split_once('?').map_or("", |(_, query)| query);
        let mut taken: Vec<(&str, Text)> = Vec::new();
        taken.extend(
            fixed.split('&').filter_map(|it| Some(("query", it.split('=').next()?.into()))),
        );
        taken.extend(
            self.description.schemes.values().map(|it| (word(it, "in"), word(it, "name").into())),
        );
        taken.extend(declared.iter().map(|it| (it.node.word("in"), it.node.word("name").into())));
        for Parameter { place, rule, .. } in parameters.iter_mut() {
            let Some(keys) = rule.get_mut("keys").and_then(Json::as_array_mut) else { continue };
            let is_credential = |key: &Json| {
                self.description.scheme_at(side(place), key.as_str().unwrap_or_default()).is_some()
            };
            keys.retain(|key| !is_credential(key));
            taken.extend(words(&rule.clone().into(), "keys").map(|key| (side(place), key.clone())));
        }
        for Parameter { name, place, rule, .. } in parameters {
            let Some(reserved) = rule.get_mut("reserved") else { continue };
            self.description.files.spend(taken.len())?;
            let others =
                taken.iter().filter(|(at, it)| *at == side(place) && it != name && !it.is_empty());
            *reserved = Json::array(others.map(|(_, it)| Json::String(it.clone())));
        }
        Ok(())
    }

    /// The path for the backend: escaped, with the names of arguments, and without a fragment, which
    /// descriptions add to have one path twice.
    pub(super) fn template(&self, parameters: &Map<Json>) -> Result<String, Flaw> {
        let (node, path) = (self.operation.node, self.operation.path);
        let in_path = parameters.iter().filter(|(_, rule)| word(rule, "in") == "path");
        let arguments: Map<&Text> = in_path
            .map(|(argument, rule)| {
                (rule.get("name").and_then(Json::as_text).unwrap_or(argument).clone(), argument)
            })
            .collect();
        let literal = |text| escape(text, Some("/?:@!$&'()*+,;="));
        let mut pieces = path.split('#').next().unwrap_or_default().split('{');
        let mut template = literal(pieces.next().unwrap_or_default());
        if !template.starts_with('/') {
            template.insert(0, '/');
        }
        for piece in pieces {
            let (name, after) = piece
                .split_once('}')
                .ok_or_else(|| node.flaw("the path has a `{` that is not closed"))?;
            let argument = arguments.get(name).filter(|_| !template.contains('?') && !name.contains('?')).ok_or_else(|| {
                node.flaw(format!("the path has `{{{name}}}`; declare it `in: path`, and keep queries out of the path"))
            })?;
            template += &format!("{{{argument}}}{}", literal(after));
        }
        Ok(template)
    }
}

/// The rule for a Parameter or an Encoding Object of OpenAPI 3.
pub(super) fn style(node: Node<'_>, place: &str) -> Result<Map<Json>, Flaw> {
    let (style, has_names) = (node.word("style"), matches!(place, "query" | "cookie"));
    let mut rule = Map::default();
    match (style, place) {
        ("" | "simple" | "form", _) => {}
        ("label" | "matrix", "path") | ("deepObject", "query") | ("cookie", "cookie") => {
            rule.insert(text!("style"), Json::string(style));
        }
        ("spaceDelimited", _) => drop(rule.insert(text!("delimiter"), Json::string(" "))),
        ("pipeDelimited", _) => drop(rule.insert(text!("delimiter"), Json::string("|"))),
        _ => {
            return Err(
                node.flaw(format!("OpenAPI has no style `{style}` for a {place} parameter"))
            );
        }
    }
    let by_default = has_names && matches!(style, "" | "form" | "cookie");
    let explodes = if node.has("explode") { node.is_set("explode") } else { by_default };
    rule.insert(text!("explode"), Json::Bool(explodes && style != "deepObject"));
    if node.is_set("allowReserved") {
        rule.insert(text!("allowReserved"), Json::Bool(true));
    }
    Ok(rule)
}

/// The rule for a parameter of Swagger 2.
pub(super) fn collection_format(node: Node<'_>) -> Result<Map<Json>, Flaw> {
    let format = node.word("collectionFormat");
    let delimiter = match format {
        "" | "csv" | "multi" => None,
        "ssv" => Some(" "),
        "tsv" => Some("\t"),
        "pipes" => Some("|"),
        _ => {
            return Err(node.flaw(format!(
                "`{format}` is no `collectionFormat`; use csv, ssv, tsv, pipes or multi"
            )));
        }
    };
    let mut rule = Map::from_iter([(text!("explode"), Json::Bool(format == "multi"))]);
    rule.extend(delimiter.map(|it| (text!("delimiter"), Json::string(it))));
    Ok(rule)
}
