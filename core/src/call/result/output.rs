//! The `structuredContent` of a result whose tool advertises an output schema.

use std::sync::OnceLock;

use super::{RESULT_SET_ASIDE, as_object, raw_name, set_aside, wrapped};
use crate::diagnostic::{Limits, PendingFinding};
use crate::fit::tool::output::{OutputSchema, WRAPPER};
use crate::json::{Json, Map, parse, text};
use crate::schema::{self, Id, Tree};
use crate::validate::{Compiler, PatternDialect, Validation, Validators};

pub(crate) struct Output {
    schema: OutputSchema,
    /// The advertised schema as a client reads it. It is read for the first result.
    tree: OnceLock<Option<Tree>>,
    validators: Validators,
}

impl Output {
    pub(crate) fn new(schema: OutputSchema) -> Self {
        Self { schema, tree: OnceLock::new(), validators: Validators::default() }
    }

    /// An object that the schema takes, from the result's own structured content or else its texts.
    pub(super) fn structured(
        &self,
        given: Option<&Json>,
        texts: &[&Json],
        limits: &Limits,
        findings: &mut Vec<PendingFinding>,
    ) -> Json {
        let mut readings = self.readings(given, texts, limits);
        let first = readings.next().unwrap_or_else(|| Json::object([]));
        let Some(tree) = self.tree.get_or_init(|| self.read(limits)) else { return first };
        let compiler = Compiler::default();
        let validation = Validation::new(tree, &self.validators, &compiler, PatternDialect::Ecma);
        // What cannot be judged is left as it is.
        let fits = |value: &Json| validation.is_valid(value, usize::MAX) != Ok(false);
        if let Some(fitting) = std::iter::once(first.clone()).chain(readings).find(fits) {
            return fitting;
        }
        let message = "a value breaks the output schema, so its member has `@raw` after its name";
        findings.push(RESULT_SET_ASIDE.at("/outputSchema", message));
        conformed(&validation, &[Id::ROOT], &first)
            .unwrap_or_else(|| Json::object([(raw_name(WRAPPER), first)]))
    }

    /// Each object that the server may have meant, the likeliest first.
    fn readings(
        &self,
        given: Option<&Json>,
        texts: &[&Json],
        limits: &Limits,
    ) -> impl Iterator<Item = Json> {
        let is_wrapped = self.schema.is_wrapped;
        // Room is left for the result and the wrapper around it.
        let decoded = |text: &Json| {
            let parsed = parse(text.as_str()?, limits.depth.saturating_sub(2)).ok()?;
            parsed.ambiguity.is_none().then_some(parsed.value)
        };
        let values = match (given, texts) {
            // It was serialised twice.
            (Some(text @ Json::String(_)), _) if is_wrapped => {
                vec![Some(text.clone()), decoded(text)]
            }
            (Some(text @ Json::String(_)), _) => vec![decoded(text), Some(text.clone())],
            (Some(data), _) if !data.is_null() => vec![Some(data.clone())],
            (_, []) => vec![given.filter(|_| is_wrapped).cloned()],
            (_, &[text]) => {
                let value = decoded(text).unwrap_or_else(|| text.clone());
                // A list is also sent as one block for each item.
                let list = Json::array([value.clone()]);
                // The server's own schema may have the wrapper, as FastMCP's do.
                let may_wrap = is_wrapped || value.as_object().is_none();
                vec![Some(value), may_wrap.then(|| text.clone()), may_wrap.then_some(list)]
            }
            _ => {
                let each = texts.iter().map(|&text| decoded(text).unwrap_or_else(|| text.clone()));
                let each: Vec<_> = each.collect();
                let mut documents = each.iter().filter(|value| value.depth() > 0);
                let only = documents.next().filter(|_| documents.next().is_none()).cloned();
                vec![only, Some(Json::array(each))]
            }
        };
        let values = values.into_iter().flatten();
        values.flat_map(move |value| {
            // The server may have wrapped it already, and an error has a shape of its own.
            let is_ready = value.as_object().is_some_and(|members| {
                given.is_some() || (members.len() == 1 && members.contains_key(WRAPPER))
            });
            let first = if is_wrapped { wrapped(&value) } else { as_object(&value) };
            std::iter::once(first).chain((is_wrapped && is_ready).then_some(value))
        })
    }

    fn read(&self, limits: &Limits) -> Option<Tree> {
        // The source was held to the limits, and spelling null adds levels and subschemas.
        let schema = parse(&self.schema.advertised, usize::MAX).ok()?.value;
        let mut limits = *limits;
        limits.schema_nodes = limits.schema_nodes.saturating_mul(3);
        let read = schema::read(&schema, text!("outputSchema"), &Map::default(), &limits);
        read.ok().map(|(tree, _)| tree)
    }
}

/// `value` with the innermost members set aside that keep the schemas `ids` from taking it, if that
/// is enough.
fn conformed(validation: &Validation<'_>, ids: &[Id], value: &Json) -> Option<Json> {
    if validation.all_accept(ids, value) {
        return Some(value.clone());
    }
    if validation.is_exhausted() {
        return None;
    }
    let applied = validation.applied(ids, Some(value));
    let mut mended = value.clone();
    for (index, item) in mended.as_array_mut().into_iter().flatten().enumerate() {
        *item = conformed(validation, &validation.item_schemas(&applied, index), item)?;
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        let members = mended.as_object_mut()?;
        match conformed(validation, &validation.member_schemas(&applied, key), member) {
            Some(fitting) => drop(members.insert(key.clone(), fitting)),
            None => set_aside(members, key),
        }
    }
    validation.all_accept(ids, &mended).then_some(mended)
}
