//! An operation's request body: the media type to send, and the arguments that make it up.

use super::backend::media;
use super::description::Version;
use super::files::Node;
use super::flaw::Flaw;
use super::parameters::{self, Declared};
use super::schema::object::Object;
use super::tool::{Builder, described, noted};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, text};

/// A body in a format such as XML is taken as unchecked text. toolshape cannot write that media
/// type from a schema.
const BODY_AS_TEXT: Code = Code::new("body-as-text", Grade::Warning);

/// A multipart body names no part, so its file is sent as `file`.
const PART_UNNAMED: Code = Code::new("body-part-unnamed", Grade::Warning);

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const JSON: &str = "application/json";

const FILE_NOTE: &str = "A file: its text, or `data:TYPE;name=NAME;base64,DATA`.";

pub(super) struct Body {
    pub(super) shape: Shape,
    pub(super) is_required: bool,
    pub(super) rule: Map<Json>,
}

pub(super) enum Shape {
    /// Each of its properties is an argument.
    Fields(Object),
    /// One argument with this schema is the body.
    Whole(Json),
}

type Offer<'a> = (&'a str, Node<'a>);

/// The schema of one media type.
struct Offered {
    schema: Json,
    object: Object,
    class: Class,
}

/// What a body's schema describes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Object,
    List,
    File,
    Scalar,
    Unstated,
}

impl Class {
    fn has_parts(self) -> bool {
        matches!(self, Self::Object | Self::List)
    }
}

/// In the order in which they are preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Json,
    OtherJson,
    /// Kubernetes offers it first, with the schema of a merge patch.
    JsonPatch,
    Form,
    Multipart,
    /// A range that JSON is in, or YAML, of which JSON is a part.
    TakesJson,
    Text,
    Bytes,
    Unwritable,
}

impl Format {
    fn of(media_type: &str) -> Self {
        match media::essence(media_type).as_str() {
            _ if !media_type.bytes().all(|byte| matches!(byte, b' '..=b'~')) => Self::Unwritable,
            JSON => Self::Json,
            "application/json-patch+json" => Self::JsonPatch,
            "*/*" | "application/*" | "application/*+json" => Self::TakesJson,
            it if media::is_json(it) => Self::OtherJson,
            FORM => Self::Form,
            MULTIPART => Self::Multipart,
            it if it.starts_with("multipart/") => Self::Unwritable,
            it if it.ends_with("yaml") => Self::TakesJson,
            it if media::is_text(it) && !it.contains('*') => Self::Text,
            _ => Self::Bytes,
        }
    }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn body(&mut self, declared: &[Declared<'a>]) -> Result<Option<Body>, Flaw> {
        let (files, operation) = (self.description.files, self.operation.node);
        if self.description.version != Version::Swagger2 {
            let written = operation.get("requestBody");
            let body = files.follow(written)?;
            let offers = body
                .get("content")
                .members()
                .map(|(name, it)| Ok((name.as_str(), files.follow(it)?)));
            return self.choose(body, &offers.collect::<Result<Vec<_>, Flaw>>()?);
        }
        let consumes = operation.get_or("consumes", self.description.root).items();
        let consumes: Vec<_> = consumes.filter_map(|it| it.value.as_str()).collect();
        let at = |place| declared.iter().map(|it| it.node).filter(move |it| it.word("in") == place);
        match at("body").next() {
            Some(body) => {
                let types = if consumes.is_empty() { vec![JSON] } else { consumes };
                self.choose(body, &types.into_iter().map(|it| (it, body)).collect::<Vec<_>>())
            }
            None => self.form_data(&at("formData").collect::<Vec<_>>(), &consumes),
        }
    }

    /// `offers` has each media type, with the object that has its `schema`.
    fn choose(&mut self, body: Node<'a>, offers: &[Offer<'a>]) -> Result<Option<Body>, Flaw> {
        let Some((format, (declared, content))) = self.best(offers)? else { return Ok(None) };
        let mut offered = self.offered(content)?;
        let is_range = declared.contains('*');
        let (kind, media_type) = match (format, offered.class) {
            (Format::Unwritable, _) => {
                let remedy = "offer JSON, a form, text or a file";
                return Err(body.flaw(format!("a {declared:?} body cannot be written; {remedy}")));
            }
            (Format::Multipart, Class::File) => {
                let message = "the multipart body names no part, so its file is sent as `file`";
                self.remarks.push((PART_UNNAMED, content.flaw(message)));
                offered.object = Object::default();
                offered.object.add_property(&text!("file"), &offered.schema);
                offered.object.required.insert(text!("file"));
                ("multipart", declared)
            }
            (Format::Multipart, Class::Object | Class::Unstated) => ("multipart", declared),
            (Format::Form, Class::Object | Class::Unstated) => ("form", declared),
            (Format::Form | Format::Multipart, Class::List) | (Format::Multipart, _) => {
                let mut others = offers.to_vec();
                others.retain(|(name, _)| Format::of(name) != format);
                let flaw = content.flaw("a form needs the schema of an object, to name its fields");
                return self.choose(body, &others)?.map(Some).ok_or(flaw);
            }
            // There `contentMediaType` tells what a JSON string holds.
            (Format::Json | Format::OtherJson, Class::File)
                if self.schemas.find(&offered.schema, "format", false)?.is_none() =>
            {
                ("json", declared)
            }
            (_, Class::File) => ("file", declared),
            (Format::Json | Format::OtherJson | Format::JsonPatch, _) => ("json", declared),
            (Format::TakesJson, class) if class.has_parts() || declared.ends_with("json") => {
                ("json", if is_range { JSON } else { declared })
            }
            (Format::Bytes | Format::TakesJson, Class::Unstated) => ("file", declared),
            _ => (if is_range { "file" } else { "text" }, declared),
        };

        let mut rule = Map::default();
        let Offered { mut schema, mut object, class } = offered;
        if matches!(kind, "form" | "multipart") {
            let encoding = self.encoding(content, &mut object, kind == "multipart")?;
            rule.extend((!encoding.is_empty()).then(|| (text!("encoding"), encoding.into())));
        }
        let is_verbatim = matches!(kind, "text" | "file");
        if is_verbatim && class.has_parts() {
            let message =
                format!("the tool takes its {declared} body as text, which is not checked");
            self.remarks.push((BODY_AS_TEXT, content.flaw(message)));
        }
        if is_verbatim && (class.has_parts() || class == Class::Unstated) {
            schema = Json::object([(text!("type"), Json::string("string"))]);
        }
        let is_required = body.is_set("required");
        let schema = described(schema, body.get("description").value.as_str());
        let shape = match kind {
            "file" => Shape::Whole(as_file(schema)),
            "text" => {
                Shape::Whole(noted(schema, &format!("Sent as {}.", media::essence(declared))))
            }
            _ if object.must_stay_whole || object.is_free_form() => Shape::Whole(schema),
            // Its unions would also bind a call that has no body.
            _ if !is_required && !object.unions.is_empty() => Shape::Whole(schema),
            _ => Shape::Fields(object),
        };
        // A file says which of the types it has.
        let ranges = offers.iter().map(|(name, _)| *name).filter(|name| Format::of(name) == format);
        let ranges = ranges.collect::<Vec<_>>().join(", ");
        rule.insert(text!("kind"), Json::string(kind));
        rule.insert(text!("type"), Json::string(if kind == "file" { &ranges } else { media_type }));
        Ok(Some(Body { shape, is_required, rule }))
    }

    fn best(&mut self, offers: &[Offer<'a>]) -> Result<Option<(Format, Offer<'a>)>, Flaw> {
        self.description.files.spend(offers.len())?;
        let ranked = || offers.iter().map(|offer| (Format::of(offer.0), *offer));
        let best = ranked().min_by_key(|(format, _)| *format);
        let multipart = ranked().find(|(format, _)| *format == Format::Multipart);
        let (Some((Format::Form, _)), Some((_, (_, content)))) = (best, multipart) else {
            return Ok(best);
        };
        let mut object = self.offered(content)?.object;
        let rules = self.encoding(content, &mut object, true)?;
        Ok(if rules.values().any(|rule| rule.get("file").is_some()) { multipart } else { best })
    }

    fn offered(&mut self, content: Node<'a>) -> Result<Offered, Flaw> {
        let schema = self.schemas.convert(content.get("schema"))?;
        let object = self.schemas.object(&schema)?;
        let stated = self.schemas.find(&schema, "type", false)?;
        let class = match stated.as_ref().and_then(Json::as_str) {
            _ if object.says_object => Class::Object,
            Some("array") => Class::List,
            Some("string") if self.is_file(&schema)? => Class::File,
            Some(_) => Class::Scalar,
            None => Class::Unstated,
        };
        Ok(Offered { schema, object, class })
    }

    /// The rules for the fields of a form that need one. The schemas of files are told how to give one.
    pub(super) fn encoding(
        &mut self,
        content: Node<'a>,
        object: &mut Object,
        is_multipart: bool,
    ) -> Result<Map<Json>, Flaw> {
        let mut rules = Map::default();
        let fields: Vec<_> = object.all().iter().flat_map(|it| it.properties.clone()).collect();
        for (name, schema) in fields {
            let stated = content.get("encoding").get(&name);
            let media_type = stated.word("contentType");
            let mut rule = Map::default();
            if is_multipart && self.is_file(&schema)? {
                rule.insert(text!("file"), Json::Bool(true));
                object
                    .properties
                    .get_mut(&name)
                    .into_iter()
                    .for_each(|it| *it = as_file(it.clone()));
            } else if ["style", "explode", "allowReserved"].iter().any(|it| stated.has(it)) {
                rule = parameters::style(stated, "query")?;
                if rule.get("explode") == Some(&Json::Bool(true)) {
                    self.allow_keys(&schema, &mut rule)?;
                }
            }
            if !media_type.is_empty() && !media_type.contains(char::is_control) {
                rule.insert(text!("type"), Json::string(media_type));
            }
            if let Some(reserved) = rule.get_mut("reserved") {
                self.description.files.spend(object.properties.len())?;
                *reserved = Json::array(
                    object.names().into_iter().filter(|it| *it != name).map(Json::String),
                );
            }
            rules.extend((!rule.is_empty()).then(|| (name, rule.into())));
        }
        Ok(rules)
    }

    /// Whether a schema, or that of its items, stands for bytes. OpenAPI 3.1 says so by having no type.
    fn is_file(&mut self, schema: &Json) -> Result<bool, Flaw> {
        let mut find = |keyword| self.schemas.find(schema, keyword, true);
        if find("format")?.is_some_and(|it| it.as_str() == Some("binary")) {
            return Ok(true);
        }
        let has_own_type = find("contentMediaType")?
            .is_some_and(|it| !media::is_json(it.as_str().unwrap_or_default()));
        let item = schema.get("items").unwrap_or(schema);
        let is_blank = item
            .as_object()
            .is_some_and(|it| it.keys().all(|key| key == "description" || key == "title"));
        Ok((has_own_type && find("contentEncoding")?.is_none())
            || (is_blank && self.description.version == Version::OpenApi31))
    }

    /// The body that the `formData` parameters of Swagger 2 make up.
    fn form_data(&mut self, fields: &[Node<'a>], consumes: &[&str]) -> Result<Option<Body>, Flaw> {
        let offers = |format| consumes.iter().any(|it| Format::of(it) == format);
        let mut is_multipart = offers(Format::Multipart) && !offers(Format::Form);
        let (mut object, mut encoding) = (Object::default(), Map::default());
        for &field in fields {
            let (name, mut schema) = (field.word("name").into(), self.schemas.convert(field)?);
            if self.is_file(&schema)? {
                (is_multipart, schema) = (true, as_file(schema));
                encoding
                    .insert(Clone::clone(&name), Json::object([(text!("file"), Json::Bool(true))]));
            } else if field.word("type") == "array" {
                encoding.insert(name.clone(), parameters::collection_format(field)?.into());
            }
            object.add_property(&name, &schema);
            object.required.extend(field.is_set("required").then_some(name));
        }
        let (kind, media_type) =
            if is_multipart { ("multipart", MULTIPART) } else { ("form", FORM) };
        let rule = Map::from_iter([
            (text!("encoding"), encoding.into()),
            (text!("kind"), Json::string(kind)),
            (text!("type"), Json::string(media_type)),
        ]);
        let is_required = !object.required.is_empty();
        Ok((!fields.is_empty()).then(|| Body { shape: Shape::Fields(object), is_required, rule }))
    }
}

/// A file is given as a string, whatever its schema says of the bytes.
fn as_file(schema: Json) -> Json {
    let mut members = schema.as_object().cloned().unwrap_or_default();
    if members.get("type").and_then(Json::as_str) == Some("array") {
        members.insert(text!("items"), Json::object([(text!("type"), Json::string("string"))]));
    } else if ["$ref", "allOf", "anyOf", "oneOf"].iter().all(|it| !members.contains_key(it)) {
        members.insert_if_absent(text!("type"), Json::string("string"));
        members.remove("format");
    }
    noted(members.into(), FILE_NOTE)
}
