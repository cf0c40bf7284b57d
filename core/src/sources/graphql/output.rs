//! An operation's selections as a tool's `outputSchema`, which accepts every valid response.
//!
//! Fragments are flattened into one open object, so a value never has to match exactly one branch.

use apollo_compiler::ast::DirectiveList;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use apollo_compiler::{Name, Schema};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::descriptions::written;
use super::document::Document;
use super::keywords::{describe, nesting, nullable, one_of_values, typed, wrap};
use crate::diagnostic::{Code, Grade, Limits, PendingFinding};
use crate::json::{Json, Map, text};

/// The `outputSchema` omits its deepest fields, to stay within the `limits`. Those are
/// `expansionBytes` and `depth`. It still accepts every valid response.
const OUTPUT_SCHEMA_CUT: Code = Code::new("output-schema-cut", Grade::Warning);

/// A longer enum, such as one of countries, is described as a string.
const MAX_ENUM_VALUES: usize = 50;

/// About what a property's keywords take.
const PROPERTY_BYTES: usize = 56;

/// The levels of JSON above the schema of `data`, and those that a leaf may add below its type.
const ENVELOPE_DEPTH: usize = 5;
const LEAF_DEPTH: usize = 2;

/// An object in the response.
struct Object<'a> {
    /// Each selection set for it, and whether that set applies whenever the object is there.
    sets: Vec<(&'a SelectionSet, bool)>,
    depth: usize,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    field: &'a Field,
    is_required: bool,
    /// Where its value is among the objects, unless it is a leaf.
    object: Option<usize>,
}

/// The fields that share one key of the response.
#[derive(Default)]
struct Occurrences<'a> {
    /// Each field, and whether the key is there because of it alone.
    fields: Vec<(&'a Field, bool)>,
    /// How many of the object's selection sets select the key without a condition.
    sure_sets: usize,
    last_sure_set: Option<usize>,
}

pub(super) fn schema(
    document: &Document,
    schema: &Schema,
    limits: &Limits,
) -> (Json, Option<PendingFinding>) {
    let root = vec![(&document.operation.selection_set, true)];
    let mut objects = vec![Object { sets: root, depth: ENVELOPE_DEPTH, members: Vec::new() }];
    let (mut bytes, mut is_cut, mut next) = (0, false, 0);
    // Level by level, so that what the budget leaves out is the deepest.
    while let Some(object) = objects.get(next) {
        let (keys, set_count, depth) =
            (collect(object, document, schema), object.sets.len(), object.depth);
        let depth_of = |field: &Field| depth + 2 + nesting(field.ty());
        let firsts = || keys.values().filter_map(|it| it.fields.first()).map(|&(field, _)| field);
        bytes += firsts().map(|field| cost(field, schema)).sum::<usize>();
        if bytes > limits.expansion_bytes {
            is_cut = true;
            break;
        }
        let mut members = Vec::new();
        if firsts().any(|field| depth_of(field) + LEAF_DEPTH > limits.depth) {
            is_cut = true;
        } else {
            for Occurrences { fields, sure_sets, .. } in keys.values() {
                let Some(&(field, _)) = fields.first() else { continue };
                let is_required = *sure_sets == set_count || fields.iter().any(|&(_, sure)| sure);
                let sets = fields
                    .iter()
                    .map(|&(it, sure)| (&it.selection_set, sure))
                    .filter(|(set, _)| !set.is_empty());
                let inner =
                    Object { sets: sets.collect(), depth: depth_of(field), members: Vec::new() };
                let object = (!inner.sets.is_empty()).then_some(objects.len());
                objects.extend(object.map(|_| inner));
                members.push(Member { field, is_required, object });
            }
        }
        if let Some(object) = objects.get_mut(next) {
            (object.sets, object.members) = (Vec::new(), members);
        }
        next += 1;
    }
    let remark = is_cut.then(|| {
        let message = "the deepest objects of the response are described without their fields; \
                       select less, or raise the limits `expansionBytes` and `depth`";
        OUTPUT_SCHEMA_CUT.at("/outputSchema", message)
    });
    (envelope(write(&objects, schema)), remark)
}

fn collect<'a>(
    object: &Object<'a>,
    document: &'a Document,
    schema: &Schema,
) -> IndexMap<&'a Name, Occurrences<'a>, foldhash::fast::RandomState> {
    let mut keys: IndexMap<_, Occurrences<'a>, _> = IndexMap::default();
    for (index, &(outer, always_applies)) in object.sets.iter().enumerate() {
        let covers =
            |set: &SelectionSet| set.ty == outer.ty || schema.is_subtype(&set.ty, &outer.ty);
        let mut spread = HashSet::default();
        let mut pending: Vec<_> = outer.selections.iter().rev().map(|it| (it, true)).collect();
        while let Some((selection, is_sure)) = pending.pop() {
            let is_sure = is_sure && !is_conditional(selection.directives());
            let inner = match selection {
                Selection::Field(field) => {
                    let key = keys.entry(field.response_key()).or_default();
                    key.fields.push((field, is_sure && always_applies));
                    if is_sure && key.last_sure_set.replace(index) != Some(index) {
                        key.sure_sets += 1;
                    }
                    continue;
                }
                Selection::InlineFragment(inline) => &inline.selection_set,
                Selection::FragmentSpread(it) => match it.fragment_def(&document.executable) {
                    Some(it) if spread.insert((&it.name, is_sure)) => &it.selection_set,
                    _ => continue,
                },
            };
            let is_sure = is_sure && covers(inner);
            pending.extend(inner.selections.iter().rev().map(|it| (it, is_sure)));
        }
    }
    keys
}

fn is_conditional(directives: &DirectiveList) -> bool {
    ["skip", "include", "defer"].iter().any(|name| directives.has(name))
}

fn cost(field: &Field, schema: &Schema) -> usize {
    let values = schema.get_enum(field.ty().inner_named_type()).map(|it| &it.values);
    let values = values.filter(|values| values.len() <= MAX_ENUM_VALUES).into_iter().flatten();
    PROPERTY_BYTES
        + 2 * field.response_key().len()
        + written(&field.definition.description).map_or(0, str::len)
        + values.map(|(value, _)| value.len() + 3).sum::<usize>()
}

/// Writes the last object first, since each holds only later ones.
fn write(objects: &[Object<'_>], schema: &Schema) -> Map<Json> {
    let mut written_objects = vec![Map::default(); objects.len()];
    for (index, object) in objects.iter().enumerate().rev() {
        let (mut properties, mut required) = (Map::default(), Vec::new());
        for Member { field, is_required, object } in &object.members {
            let inner = object.and_then(|index| written_objects.get_mut(index)).map(std::mem::take);
            let mut property = match inner.or_else(|| leaf(field.ty().inner_named_type(), schema)) {
                Some(named) => wrap(field.ty(), named),
                None if field.ty().is_list() => wrap(field.ty(), Map::default()),
                None => Map::default(),
            };
            let description = written(&field.definition.description);
            describe(&mut property, description.filter(|_| field.name != "__typename"));
            let key = field.response_key().as_str();
            properties.insert(key.into(), property.into());
            required.extend(is_required.then(|| Json::string(key)));
        }
        let Some(slot) = written_objects.get_mut(index) else { continue };
        *slot = typed("object");
        if !properties.is_empty() {
            slot.insert(text!("properties"), properties.into());
        }
        if !required.is_empty() {
            slot.insert(text!("required"), Json::array(required));
        }
    }
    written_objects.into_iter().next().unwrap_or_default()
}

/// `None` for a custom scalar: a server need not give one in the form in which it takes it.
fn leaf(name: &Name, schema: &Schema) -> Option<Map<Json>> {
    Some(match (name.as_str(), schema.get_enum(name)) {
        (_, Some(definition)) if definition.values.len() <= MAX_ENUM_VALUES => {
            one_of_values(definition)
        }
        ("String" | "ID", _) | (_, Some(_)) => typed("string"),
        ("Int", _) => typed("integer"),
        ("Float", _) => typed("number"),
        ("Boolean", _) => typed("boolean"),
        _ => return None,
    })
}

fn envelope(data: Map<Json>) -> Json {
    let mut errors = typed("array");
    errors.insert(text!("items"), typed("object").into());
    let members = [(text!("data"), data), (text!("errors"), errors)];
    let mut root = typed("object");
    root.insert(
        text!("properties"),
        Json::object(members.map(|(key, it)| (key, nullable(it).into()))),
    );
    root.into()
}
