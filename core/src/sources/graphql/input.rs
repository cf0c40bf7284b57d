//! An operation's variables as a tool's `inputSchema`.

use std::cell::Cell;

use apollo_compiler::ast::{Type, Value, VariableDefinition};
use apollo_compiler::schema::{ExtendedType, InputObjectType};
use apollo_compiler::{Name, Node};
use indexmap::IndexMap;

use super::descriptions::{self, Note};
use super::keywords::{describe, nesting, one_of_values, schema_of, typed, wrap};
use super::schema::Types;
use super::source::{Files, Flaw};
use super::usage::{Usage, Usages};
use super::{Options, defaults, newer_rules};
use crate::json::{Json, Map, text};

/// Types first reached below this level go into `$defs`, so that a long chain of them stays flat.
const MAX_INLINE_LEVEL: usize = 6;

/// With more than this many input fields, every input object goes into `$defs`. `fit` can cut a large schema
/// only at references, and then keeps the shallow levels of all arguments alike.
const MAX_INLINE_FIELDS: usize = 200;

/// The types that an operation's variables reach, nearest first.
pub(super) struct Inputs<'a> {
    types: &'a Types,
    options: &'a Options,
    reached: IndexMap<&'a Name, Reached<'a>, foldhash::fast::RandomState>,
    /// A type's words are repeated at each use, so they can far outgrow the source.
    description_bytes: Cell<usize>,
}

struct Reached<'a> {
    definition: &'a ExtendedType,
    level: usize,
    /// Whether it is written once, in `$defs`. A cycle always has one type that is used twice.
    is_shared: bool,
    is_repeated: bool,
}

/// A variable or an input field.
struct Slot<'a> {
    name: &'a Name,
    ty: &'a Type,
    default: Option<&'a Value>,
    refuses_null: bool,
    is_required: bool,
    note: Note<'a>,
}

impl<'a> Inputs<'a> {
    pub(super) fn reach(
        variables: &'a [Node<VariableDefinition>],
        types: &'a Types,
        options: &'a Options,
    ) -> Result<Self, Flaw> {
        let mut inputs =
            Self { types, options, reached: IndexMap::default(), description_bytes: Cell::new(0) };
        variables.iter().try_for_each(|variable| inputs.note_use(&variable.ty, 1))?;
        let (mut next, mut fields) = (0, 0);
        while let Some((&name, &Reached { definition, level, .. })) = inputs.reached.get_index(next)
        {
            next += 1;
            let Some(object) = definition.as_input_object() else { continue };
            for field in object.fields.values() {
                types.check_unique(name, Some(&field.name))?;
                newer_rules::check_one_of(object, field)?;
                inputs.note_use(&field.ty, level + 1)?;
            }
            fields += object.fields.len();
            if fields > options.limits.schema_nodes {
                let cause = format!(
                    "the variables reach more than {} input fields",
                    options.limits.schema_nodes
                );
                return Err(Flaw::over_limit(None, cause, "schemaNodes"));
            }
        }
        if fields > MAX_INLINE_FIELDS {
            for reached in inputs.reached.values_mut() {
                // As a definition, a scalar keeps its words where `fit` only describes its users.
                reached.is_shared |= reached.definition.is_input_object()
                    || (reached.is_repeated && of_scalar(reached.definition, options).is_some());
            }
        }
        Ok(inputs)
    }

    fn note_use(&mut self, ty: &'a Type, level: usize) -> Result<(), Flaw> {
        let name = ty.inner_named_type();
        let definition = self.types.input(ty)?;
        let is_shared = match definition {
            ExtendedType::Scalar(scalar) if scalar.is_built_in() => false,
            ExtendedType::Scalar(_) => {
                self.options.scalars.get(name).is_some_and(|it| it.has_references)
            }
            _ => level > MAX_INLINE_LEVEL || self.reached.contains_key(name),
        };
        let is_repeated = self.reached.contains_key(name);
        let level = self.reached.get(name).map_or(level, |first| first.level);
        self.reached.insert(name, Reached { definition, level, is_shared, is_repeated });
        Ok(())
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = &'a ExtendedType> {
        self.reached.values().map(|reached| reached.definition)
    }

    pub(super) fn schema(
        &self,
        variables: &'a [Node<VariableDefinition>],
        usages: &Usages<'_>,
        files: &Files<'_>,
    ) -> Result<Json, Flaw> {
        let unused = Usage::default();
        let slots = variables.iter().map(|variable| {
            let (ty, usage) = (&variable.ty, usages.get(&variable.name).unwrap_or(&unused));
            let is_input_object = ty.is_named()
                && self.types.schema.get_input_object(ty.inner_named_type()).is_some();
            Slot {
                name: &variable.name,
                ty,
                default: variable.default_value.as_deref(),
                refuses_null: usage.refuses_null
                    || (self.options.non_null_input_objects && is_input_object),
                is_required: (ty.is_non_null() && variable.default_value.is_none())
                    || usage.requires(variable),
                note: Note::of_variable(variable, &usage.feeds, files),
            }
        });
        let mut root = self.object(slots, 1)?;
        let mut definitions = Map::default();
        for (name, reached) in self.reached.iter().filter(|(_, reached)| reached.is_shared) {
            let mut schema = self.named(reached.definition, 3)?;
            let description = paragraphs([
                summary(reached.definition, &schema),
                details(reached.definition).as_deref(),
            ]);
            describe(&mut schema, description);
            definitions.insert(name.as_str().into(), schema.into());
        }
        if !definitions.is_empty() {
            root.insert(text!("$defs"), definitions.into());
        }
        Ok(root.into())
    }

    /// A closed object that is `depth` levels of JSON deep.
    fn object<'s>(
        &self,
        slots: impl Iterator<Item = Slot<'s>>,
        depth: usize,
    ) -> Result<Map<Json>, Flaw> {
        let (mut properties, mut required) = (Map::default(), Vec::new());
        for slot in slots {
            if slot.is_required {
                required.push(Json::string(slot.name.as_str()));
            }
            properties.insert(slot.name.as_str().into(), self.property(&slot, depth + 2)?.into());
        }
        let mut schema = typed("object");
        schema.insert(text!("properties"), properties.into());
        if !required.is_empty() {
            schema.insert(text!("required"), Json::array(required));
        }
        schema.insert(text!("additionalProperties"), Json::Bool(false));
        Ok(schema)
    }

    fn property(&self, slot: &Slot<'_>, depth: usize) -> Result<Map<Json>, Flaw> {
        let narrowed = slot.refuses_null.then(|| slot.ty.clone().non_null());
        let ty = narrowed.as_ref().unwrap_or(slot.ty);
        let (name, depth, most) =
            (ty.inner_named_type(), depth + nesting(ty), self.options.limits.depth);
        if depth > most {
            let cause =
                format!("the schema for `{}` would nest more than {most} levels deep", slot.name);
            return Err(Flaw::over_limit(slot.name.location(), cause, "depth"));
        }
        let definition = self.types.input(ty)?;
        let is_shared = self.reached.get(name).is_some_and(|reached| reached.is_shared);
        let mut named = match is_shared {
            true => schema_of(text!("$ref"), Json::string(format!("#/$defs/{name}"))),
            false => self.named(definition, depth)?,
        };
        let deprecation = slot.note.deprecation.map(descriptions::deprecated);
        let own = slot.note.description.as_deref();
        // A definition carries its own words, unless they would be hidden by the property's.
        let is_told = !is_shared || (!ty.is_list() && (own.is_some() || deprecation.is_some()));
        let lead = own.or_else(|| is_told.then(|| summary(definition, &named))?);
        // Only a custom scalar's own words say how it is written.
        let form = of_scalar(definition, self.options).filter(|it| is_told && lead != Some(it));
        let details = is_told.then(|| details(definition)).flatten();
        let description =
            paragraphs([lead, form.as_deref(), details.as_deref(), deprecation.as_deref()]);
        named.remove("description");
        self.spend(description.as_ref().map_or(0, String::len))?;

        let mut schema = wrap(ty, named);
        describe(&mut schema, description);
        if let Some(default) =
            slot.default.and_then(|it| defaults::to_json(it, ty, &self.types.schema))
        {
            schema.insert(text!("default"), default);
        }
        if deprecation.is_some() {
            schema.insert(text!("deprecated"), Json::Bool(true));
        }
        Ok(schema)
    }

    fn spend(&self, bytes: usize) -> Result<(), Flaw> {
        let most = self.options.limits.input_bytes;
        self.description_bytes.set(self.description_bytes.get() + bytes);
        if self.description_bytes.get() <= most {
            return Ok(());
        }
        let cause = format!("the arguments' descriptions have more than {most} bytes");
        Err(Flaw::over_limit(None, cause, "inputBytes"))
    }

    pub(super) fn description_bytes(&self) -> usize {
        self.description_bytes.get()
    }

    fn named(&self, definition: &ExtendedType, depth: usize) -> Result<Map<Json>, Flaw> {
        match definition {
            ExtendedType::InputObject(object) => self.input_object(object, depth),
            ExtendedType::Enum(definition) => Ok(one_of_values(definition)),
            _ => Ok(self.options.scalars.get(definition.name()).unwrap_or_default().schema),
        }
    }

    fn input_object(&self, object: &InputObjectType, depth: usize) -> Result<Map<Json>, Flaw> {
        let is_one_of = newer_rules::is_one_of(object);
        let slots = object.fields.values().map(|field| Slot {
            name: &field.name,
            ty: &field.ty,
            default: field.default_value.as_deref(),
            refuses_null: is_one_of,
            is_required: field.is_required(),
            note: Note::of_field(field),
        });
        let mut schema = self.object(slots, depth)?;
        if is_one_of {
            schema.insert(text!("minProperties"), Json::integer(1));
            schema.insert(text!("maxProperties"), Json::integer(1));
        }
        Ok(schema)
    }
}

/// A type's description. One in a scalar's mapping wins, and those of built-in scalars say nothing.
fn summary<'a>(definition: &'a ExtendedType, schema: &'a Map<Json>) -> Option<&'a str> {
    let declared = definition.description().filter(|_| !definition.is_built_in());
    schema.get("description").and_then(Json::as_str).or(declared.map(|text| text.trim()))
}

/// The description of a custom scalar.
fn of_scalar(definition: &ExtendedType, options: &Options) -> Option<String> {
    definition.as_scalar()?;
    let mapped = options.scalars.get(definition.name()).unwrap_or_default().schema;
    summary(definition, &mapped).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// What a caller must know of a type, whoever describes its use.
fn details(definition: &ExtendedType) -> Option<String> {
    descriptions::of_values(definition.as_enum()?)
}

fn paragraphs<const N: usize>(parts: [Option<&str>; N]) -> Option<String> {
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| parts.join("\n"))
}
