//! A flat object schema taken apart, and the ways to join and to trim one.

use super::condition::{Reach, WHOLE_OBJECT_KEYWORDS, Wanted};
use crate::diagnostic::Error;
use crate::json::{Json, Map, Set, Text, text};
use crate::sources::references;

/// Keywords that speak of one block as it was written, and are untrue of anything made from it.
const SELF_DESCRIBING_KEYWORDS: [&str; 5] = ["title", "default", "examples", "$comment", "id"];

/// What to do when a name that is already defined is defined differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OnConflict {
    Refuse,
    Replace,
}

/// A part of a schema, and the block that it came from.
pub(super) struct Sourced {
    value: Json,
    block: Text,
}

impl Sourced {
    pub(super) fn new(value: Json, block: &Text) -> Self {
        Self { value, block: block.clone() }
    }
}

#[derive(Default)]
pub(super) struct Shape {
    pub(super) dialect: Option<Json>,
    pub(super) descriptions: Set<Text>,
    pub(super) properties: Map<Sourced>,
    /// Each name, and a block that requires it.
    pub(super) required: Map<Text>,
    pub(super) conditions: Vec<Sourced>,
    /// Every other keyword, such as `additionalProperties`.
    pub(super) keywords: Map<Sourced>,
    pub(super) definitions: Map<Sourced>,
}

impl Shape {
    pub(super) fn has(&self, name: &str) -> bool {
        self.properties.contains_key(name) || self.required.contains_key(name)
    }

    /// This block, followed by another.
    pub(super) fn join(mut self, mut later: Self, on_conflict: OnConflict) -> Result<Self, Error> {
        for shape in [&mut self, &mut later] {
            shape.check_joinable()?;
            shape.drop_self_description();
        }
        if self.dialect != later.dialect {
            self.dialect = None;
        }
        self.absorb(later, on_conflict)?;
        Ok(self)
    }

    pub(super) fn absorb(&mut self, mut later: Self, on_conflict: OnConflict) -> Result<(), Error> {
        if on_conflict == OnConflict::Replace {
            self.required.retain(|name, _| !later.properties.contains_key(name));
        }
        later.keywords.retain(|keyword, _| {
            !(SELF_DESCRIBING_KEYWORDS.contains(&&**keyword) && self.keywords.contains_key(keyword))
        });
        merge(&mut self.properties, later.properties, "the property", on_conflict)?;
        merge(&mut self.keywords, later.keywords, "the keyword", on_conflict)?;
        merge(&mut self.definitions, later.definitions, "the `$defs` entry", on_conflict)?;
        self.descriptions.extend(later.descriptions);
        self.required.extend(later.required);
        self.conditions.extend(later.conditions);
        Ok(())
    }

    /// Keeps the properties for which `is_kept` holds, and the conditions and definitions that they need.
    pub(super) fn retain(mut self, is_kept: impl Fn(&str) -> bool) -> Result<Self, Error> {
        for condition in std::mem::take(&mut self.conditions) {
            let Reach { names, unbounded_by } = Reach::of(&condition.value);
            if let Some(keyword) = unbounded_by {
                return Err(judges_all_properties(&condition.block, &keyword));
            }
            let kept = names.iter().find(|name| is_kept(name));
            match (kept, names.iter().find(|name| !is_kept(name))) {
                (_, None) => self.conditions.push(condition),
                (None, Some(_)) => {}
                (Some(kept), Some(removed)) => {
                    return Err(Error::input(format!(
                        "{} has a condition on both `{kept}` and `{removed}`; keep both or neither",
                        condition.block
                    )));
                }
            }
        }
        self.properties.retain(|name, _| is_kept(name));
        self.required.retain(|name, _| is_kept(name));
        self.drop_self_description();
        self.drop_unreached_definitions();
        Ok(self)
    }

    pub(super) fn drop_unreached_definitions(&mut self) {
        let users = self.properties.values().chain(&self.conditions).map(|it| it.value.clone());
        let users = Json::array(users.chain([values(&self.keywords).into()]));
        let reached = references::reached(users, &values(&self.definitions));
        self.definitions.retain(|name, _| reached.contains(name));
    }

    pub(super) fn into_json(self) -> Json {
        let mut schema = Map::default();
        schema.extend(self.dialect.map(|dialect| (text!("$schema"), dialect)));
        schema.insert(text!("type"), Json::string("object"));
        if !self.descriptions.is_empty() {
            let paragraphs: Vec<&str> = self.descriptions.iter().map(Text::as_str).collect();
            schema.insert(text!("description"), Json::string(paragraphs.join("\n\n")));
        }
        schema.insert(text!("properties"), values(&self.properties).into());
        if !self.required.is_empty() {
            let names = self.required.keys().cloned().map(Json::String);
            schema.insert(text!("required"), Json::array(names));
        }
        schema.extend(values(&self.keywords));

        // A block that comes in twice, through two others, brings its conditions twice.
        let conditions =
            self.conditions.into_iter().map(|it| (it.value.to_string().into(), it.value));
        let conditions: Vec<Json> = conditions.collect::<Map<Json>>().values().cloned().collect();
        match conditions.as_slice() {
            [] => {}
            [Json::Object(only)] => schema.extend(Map::clone(only)),
            _ => schema.extend([(text!("allOf"), Json::array(conditions))]),
        }
        if !self.definitions.is_empty() {
            schema.insert(text!("$defs"), values(&self.definitions).into());
        }
        schema.into()
    }

    /// Refuses a whole that one block closes to a property that another wants. Any block may declare
    /// that property, so this comes after the last.
    pub(super) fn check_closure(&self) -> Result<(), Error> {
        // Beside the first, the second has nothing left to judge.
        let rest = ["additionalProperties", "unevaluatedProperties"]
            .into_iter()
            .find_map(|keyword| Some((keyword, self.keywords.get(keyword)?)));
        let Some((keyword, closer)) = rest.filter(|(_, rest)| rest.value == Json::Bool(false))
        else {
            return Ok(());
        };
        let wanted: Vec<_> =
            self.conditions.iter().map(|it| (Wanted::by(&it.value), &it.block)).collect();
        let mut declared: Set<&Text> = self.properties.keys().collect();
        if keyword == "unevaluatedProperties" {
            declared.extend(wanted.iter().flat_map(|(it, _)| it.declared.iter().chain(&it.tested)));
        }
        let by_conditions = wanted.iter().flat_map(|(wanted, block)| {
            wanted.required.iter().chain(&wanted.declared).map(move |name| (name, *block))
        });
        let shut_out = by_conditions
            .chain(&self.required)
            .find(|(name, block)| **block != closer.block && !declared.contains(name));
        let Some((name, block)) = shut_out else { return Ok(()) };
        Err(Error::input(format!(
            "{} says `\"{keyword}\": false`, which would refuse the property `{name}` that {block} \
             asks for; declare `{name}` in a block's own `properties`, or leave `{keyword}` out",
            closer.block
        )))
    }

    fn check_joinable(&self) -> Result<(), Error> {
        let own = WHOLE_OBJECT_KEYWORDS
            .into_iter()
            .find_map(|keyword| Some((self.keywords.get(keyword)?, Text::from(keyword))));
        let in_condition =
            || self.conditions.iter().find_map(|it| Some((it, Reach::of(&it.value).unbounded_by?)));
        match own.or_else(in_condition) {
            Some((part, keyword)) => Err(judges_all_properties(&part.block, &keyword)),
            None => Ok(()),
        }
    }

    fn drop_self_description(&mut self) {
        self.keywords.retain(|keyword, _| !SELF_DESCRIBING_KEYWORDS.contains(&&**keyword));
    }
}

/// A name keeps the place where it was first defined.
fn merge(
    whole: &mut Map<Sourced>,
    later: Map<Sourced>,
    noun: &str,
    on_conflict: OnConflict,
) -> Result<(), Error> {
    for (name, part) in later {
        match whole.get(&name) {
            Some(earlier) if earlier.value == part.value => {}
            Some(earlier) if earlier.block == part.block => {
                return Err(Error::input(format!(
                    "{} defines {noun} `{name}` twice, and differently; keep one definition",
                    part.block
                )));
            }
            Some(earlier) if on_conflict == OnConflict::Refuse => {
                return Err(Error::input(format!(
                    "{} and {} define {noun} `{name}` differently; make them agree, or mark the \
                     later block as an override",
                    earlier.block, part.block
                )));
            }
            _ => whole.extend([(name, part)]),
        }
    }
    Ok(())
}

fn values(parts: &Map<Sourced>) -> Map<Json> {
    parts.iter().map(|(name, part)| (name.clone(), part.value.clone())).collect()
}

fn judges_all_properties(block: &str, keyword: &str) -> Error {
    Error::input(format!(
        "{block} uses `{keyword}` on the whole object, which would mean something else beside \
         other properties; put that schema inside a property"
    ))
}
