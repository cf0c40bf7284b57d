//! Keeps `$ref`s pointing at the same schemas when a schema becomes part of another.

use percent_encoding::percent_decode_str;

use crate::diagnostic::Error;
use crate::json::pointer::{step, unescape};
use crate::json::{Json, Map, Text, join_pointer, text};
use crate::schema::names::fingerprint;
use crate::schema::references::{definition_name, for_each_reference};

const DEFINITION_KEYWORDS: [&str; 2] = ["$defs", "definitions"];

/// A schema that refers to nothing but its definitions, and so can be moved anywhere beside them.
pub(crate) struct Detached {
    pub(crate) body: Json,
    pub(crate) definitions: Map<Json>,
}

/// Takes the definitions out of `root`. Any other part that a `$ref` points at, the root included,
/// is copied to a definition of its own.
pub(crate) fn detach(root: &Json, label: &str) -> Result<Detached, Error> {
    let mut mover = Mover {
        root,
        label,
        suffix: format!("{:08x}", fingerprint(&root.to_string())),
        names: Map::default(),
        pending: Vec::new(),
    };
    for keyword in DEFINITION_KEYWORDS {
        for name in root.get(keyword).and_then(Json::as_object).into_iter().flat_map(Map::keys) {
            mover.definition_for(&join_pointer(&format!("/{keyword}"), name))?;
        }
    }
    let mut body = without_frame(root);
    for_each_reference(&mut body, &mut |reference| mover.redirect(reference))?;

    let mut definitions = Map::default();
    while let Some((name, mut schema)) = mover.pending.get(definitions.len()).cloned() {
        for_each_reference(&mut schema, &mut |reference| mover.redirect(reference))?;
        if definitions.insert(name.clone(), schema).is_some() {
            let message = format!("{label} has two definitions named `{name}`; rename one");
            return Err(Error::input(message));
        }
    }
    Ok(Detached { body, definitions })
}

/// An object whose one property, `value`, is `schema`. There is none if `schema` is a plain object
/// already, which is what vendors want at the root.
pub(crate) fn wrapped(schema: &Json) -> Result<Option<Json>, Error> {
    let is_object = match schema.get("type").map(Json::as_str) {
        Some(name) => name.is_some_and(|name| name.eq_ignore_ascii_case("object")),
        None => schema.get("properties").is_some(),
    };
    if is_object && schema.get("nullable") != Some(&Json::Bool(true)) {
        return Ok(None);
    }
    let Detached { body, definitions } = detach(schema, "the output schema")?;
    let mut root = Map::default();
    if let Some(draft) = schema.get("$schema") {
        root.insert(text!("$schema"), draft.clone());
    }
    root.insert(text!("type"), Json::string("object"));
    root.insert(text!("properties"), Json::object([(text!("value"), body)]));
    root.insert(text!("required"), Json::array([Json::string("value")]));
    root.insert(text!("additionalProperties"), Json::Bool(false));
    if !definitions.is_empty() {
        root.insert(text!("$defs"), definitions.into());
    }
    Ok(Some(root.into()))
}

/// What `reference`, from a [`Detached`] schema, points at.
pub(crate) fn definition<'a, V>(definitions: &'a Map<V>, reference: &str) -> Option<&'a V> {
    definitions.get(definition_name(reference)?.as_str())
}

struct Mover<'a> {
    root: &'a Json,
    label: &'a str,
    /// Sets the names that we make up for this block apart from those of any other block.
    suffix: String,
    /// The definition that each pointer has become.
    names: Map<Text>,
    pending: Vec<(Text, Json)>,
}

impl Mover<'_> {
    fn redirect(&mut self, reference: &mut Text) -> Result<(), Error> {
        let own_id = self.root.get("$id").and_then(Json::as_str).unwrap_or_default();
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let is_local = document.is_empty() || document == own_id.trim_end_matches('#');
        if is_local && (fragment.is_empty() || fragment.starts_with('/')) {
            let name = self.definition_for(&percent_decode_str(fragment).decode_utf8_lossy())?;
            *reference =
                join_pointer("#/$defs", &name).replace('%', "%25").replace(' ', "%20").into();
        }
        Ok(())
    }

    fn definition_for(&mut self, pointer: &str) -> Result<Text, Error> {
        if let Some(name) = self.names.get(pointer) {
            return Ok(name.clone());
        }
        let tokens: Vec<String> = pointer.split('/').skip(1).map(unescape).collect();
        let target = tokens.iter().try_fold(self.root, |schema, token| step(schema, token));
        let Some(target) = target else {
            let message = format!("{} refers to `#{pointer}`, which it does not have", self.label);
            return Err(Error::input(message));
        };
        let name: Text = match tokens.as_slice() {
            // Zod calls the first recursive type of every schema `__schema0`.
            [keyword, name]
                if DEFINITION_KEYWORDS.contains(&keyword.as_str()) && !name.starts_with("__") =>
            {
                name.as_str().into()
            }
            _ => format!("schema{}_{}", self.pending.len(), self.suffix).into(),
        };
        let schema = if tokens.is_empty() { without_frame(target) } else { target.clone() };
        self.names.insert(pointer.into(), name.clone());
        self.pending.push((name.clone(), schema));
        Ok(name)
    }
}

/// A root without the keywords that belong to the document rather than to the schema.
fn without_frame(root: &Json) -> Json {
    let mut schema = root.clone();
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|key, _| !matches!(&**key, "$schema" | "$id" | "$defs" | "definitions"));
    }
    schema
}
