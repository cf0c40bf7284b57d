//! A converted schema as an object whose properties can stand among other arguments.

use super::Schemas;
use crate::json::{Json, Map, Set, Text, text};
use crate::schema::Keyword;
use crate::sources::openapi::backend::{members, word};
use crate::sources::openapi::flaw::Flaw;

/// References, `allOf`s and unions that nest more deeply than this stay where they are.
const DEEPEST: usize = 24;

/// What a schema and the parts of its `allOf` say together.
#[derive(Default)]
pub(crate) struct Object {
    pub(crate) properties: Map<Json>,
    pub(crate) required: Set<Text>,
    /// `additionalProperties`, if any part has it.
    pub(crate) others: Option<Json>,
    pub(crate) unions: Vec<(Text, Vec<Object>)>,
    pub(crate) description: Option<Json>,
    pub(crate) says_object: bool,
    /// It has a rule that other arguments would disturb, or takes values that are no objects.
    pub(crate) must_stay_whole: bool,
}

impl Object {
    /// This object, and each branch of its unions.
    pub(crate) fn all(&self) -> Vec<&Self> {
        let branches = self.unions.iter().flat_map(|(_, branches)| branches);
        [self].into_iter().chain(branches.flat_map(Self::all)).collect()
    }

    /// The properties that it or a branch declares or requires.
    pub(crate) fn names(&self) -> Set<Text> {
        let all = self.all();
        all.iter().flat_map(|it| it.properties.keys().chain(&it.required)).cloned().collect()
    }

    /// Takes a property out of it and its branches.
    pub(crate) fn remove(&mut self, name: &str) {
        self.properties.remove(name);
        self.required.retain(|it| it != name);
        let branches = self.unions.iter_mut().flat_map(|(_, branches)| branches);
        branches.for_each(|it| it.remove(name));
    }

    /// Whether it or a branch says that it takes undeclared properties.
    pub(crate) fn is_open(&self) -> bool {
        self.all().iter().any(|it| it.others.as_ref().is_some_and(|it| *it != Json::Bool(false)))
    }

    /// Whether it or a branch is a map, or takes any object.
    pub(crate) fn is_free_form(&self) -> bool {
        self.names().is_empty() && self.others != Some(Json::Bool(false))
    }

    /// Adds its unions to `out`, as rules for an object that also has the properties `beside`.
    pub(crate) fn write_unions(&self, beside: &[Text], out: &mut Map<Json>) {
        let mut unions = self.unions.iter().map(|(keyword, branches)| {
            (keyword.clone(), Json::array(branches.iter().map(|it| it.write(beside))))
        });
        out.extend(unions.next());
        let further: Vec<_> = unions.map(|union| Json::object([union])).collect();
        out.extend((!further.is_empty()).then(|| (text!("allOf"), Json::array(further))));
    }

    fn write(&self, beside: &[Text]) -> Json {
        let mut out = Map::default();
        out.extend(self.description.clone().map(|it| (text!("description"), it)));
        let mut properties = self.properties.clone();
        for name in beside.iter().filter(|_| self.others.is_some()) {
            properties.insert_if_absent(name.clone(), Json::object([]));
        }
        out.extend((!properties.is_empty()).then(|| (text!("properties"), properties.into())));
        let required = Json::array(self.required.iter().cloned().map(Json::String));
        out.extend((!self.required.is_empty()).then_some((text!("required"), required)));
        out.extend(self.others.clone().map(|it| (text!("additionalProperties"), it)));
        self.write_unions(beside, &mut out);
        out.into()
    }

    pub(crate) fn add_property(&mut self, name: &Text, schema: &Json) {
        let both = |known: &Json| {
            Json::object([(text!("allOf"), Json::array([known.clone(), schema.clone()]))])
        };
        let is_blank = |it: &Json| it.as_object().is_some_and(Map::is_empty);
        if is_blank(schema) {
            return self.properties.insert_if_absent(name.clone(), schema.clone());
        }
        let known = self.properties.get(name).filter(|known| *known != schema && !is_blank(known));
        self.properties.insert(name.clone(), known.map_or_else(|| schema.clone(), both));
    }
}

impl Schemas<'_> {
    pub(crate) fn object(&mut self, schema: &Json) -> Result<Object, Flaw> {
        let mut object = Object::default();
        self.gather(schema, &mut object, 0)?;
        Ok(object)
    }

    fn gather(&mut self, schema: &Json, object: &mut Object, depth: usize) -> Result<(), Flaw> {
        self.description.files.spend(4)?;
        if depth > DEEPEST || schema.as_object().is_none() {
            object.must_stay_whole = true;
            return Ok(());
        }
        object.description = object.description.take().or(schema.get("description").cloned());
        if let Some(target) = self.target(schema)? {
            self.gather(&target, object, depth + 1)?;
        }
        for (key, value) in members(Some(schema)) {
            let listed = value.as_array().unwrap_or(std::slice::from_ref(value));
            match key.as_str() {
                "$ref" => {}
                "type" => {
                    let mut types = listed.iter().filter_map(Json::as_str);
                    object.says_object |= types.clone().any(|it| it == "object");
                    object.must_stay_whole |= types.any(|it| it != "object" && it != "null");
                }
                "properties" => {
                    self.description.files.spend(members(Some(value)).count())?;
                    object.says_object = true;
                    members(Some(value)).for_each(|(name, it)| object.add_property(name, it));
                }
                "required" => {
                    object.required.extend(listed.iter().filter_map(Json::as_text).cloned())
                }
                "additionalProperties" | "unevaluatedProperties" => {
                    let is_any = |it: &Json| *it == Json::Bool(true) || *it == Json::object([]);
                    let known = object.others.take().filter(|it| !is_any(it));
                    let has_union = ["anyOf", "oneOf"].iter().any(|it| schema.get(it).is_some());
                    object.must_stay_whole |=
                        key == "unevaluatedProperties" && has_union && !is_any(value);
                    object.must_stay_whole |=
                        known.as_ref().is_some_and(|it| it != value && !is_any(value));
                    object.others = known.or(Some(value.clone()));
                    object.says_object = true;
                }
                "allOf" => listed.iter().try_for_each(|it| self.gather(it, object, depth + 1))?,
                "anyOf" | "oneOf" => {
                    let branches: Vec<_> =
                        listed.iter().filter(|it| word(it, "type") != "null").collect();
                    if let [only] = branches[..] {
                        self.gather(only, object, depth + 1)?;
                        continue;
                    }
                    let mut objects = Vec::new();
                    for branch in branches {
                        let mut inner = Object::default();
                        self.gather(branch, &mut inner, depth + 1)?;
                        object.must_stay_whole |= inner.must_stay_whole || inner.is_free_form();
                        object.says_object |= inner.says_object;
                        objects.push(inner);
                    }
                    object.unions.push((key.clone(), objects));
                }
                key => object.must_stay_whole |= !Keyword::named(key).is_annotation(),
            }
        }
        Ok(())
    }

    /// The first value of `keyword` in a converted schema or in one that it takes in. With `in_items`,
    /// a list's items count too.
    pub(crate) fn find(
        &mut self,
        schema: &Json,
        keyword: &str,
        in_items: bool,
    ) -> Result<Option<Json>, Flaw> {
        let mut pending = vec![schema.clone()];
        for _ in 0..DEEPEST {
            let Some(next) = pending.pop() else { break };
            if let Some(found) = next.get(keyword) {
                return Ok(Some(found.clone()));
            }
            let lists = ["allOf", "anyOf", "oneOf"].map(|it| next.get(it).and_then(Json::as_array));
            pending.extend(
                lists.into_iter().flatten().flat_map(|it| it.iter().take(DEEPEST).rev()).cloned(),
            );
            pending.extend(next.get("items").filter(|_| in_items).cloned());
            pending.extend(self.target(&next)?);
        }
        Ok(None)
    }
}
