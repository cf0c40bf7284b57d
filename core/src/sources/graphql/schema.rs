//! Loads a schema. Its faults count only against the operations that reach them.

use apollo_compiler::ast::{self, Definition, FieldDefinition, InputValueDefinition, Type};
use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::schema::{ComponentName, ExtendedType};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Schema, name};
use foldhash::HashMap;

use super::source::{Files, Flaw, without_mark};
use super::{Sources, introspection, newer_rules};
use crate::diagnostic::{Code, Error, Finding, Grade, Limits};

/// The GraphQL schema breaks the specification. An operation is left out only if the fault leaves
/// the type of something that it uses unknown, which has a finding of its own.
const SCHEMA_FAULT: Code = Code::new("graphql-schema-fault", Grade::Warning);

/// A schema that breaks one rule tends to break it hundreds of times.
const MAX_WARNINGS: usize = 10;

/// A type, or one of its fields.
type Coordinate = (Name, Option<Name>);

pub(super) struct Types {
    pub(super) schema: Valid<Schema>,
    /// What is defined twice, in two different ways.
    conflicts: HashMap<Coordinate, Flaw>,
}

impl Types {
    /// The schema and the warnings about it.
    pub(super) fn load<'a>(
        sources: &'a Sources,
        files: &mut Files<'a>,
        limits: &Limits,
    ) -> Result<(Self, Vec<Finding>), Error> {
        let mut document = ast::Document::new();
        for (name, text) in sources.iter() {
            let text = without_mark(text);
            // No SDL starts with a brace.
            if text.trim_start().starts_with('{') {
                document.definitions.extend(introspection::read(name, text, limits)?);
                continue;
            }
            let parsed = files.parse(name, text, limits);
            if let Some(flaw) = parsed.flaws.first() {
                return Err(files.error(flaw));
            }
            document.definitions.extend(parsed.definitions);
        }
        // A subgraph extends types that it does not define.
        let builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions();
        let (mut schema, mut flaws, conflicts) = match builder.add_ast(&document).build() {
            Ok(schema) => (schema, Vec::new(), HashMap::default()),
            Err(failure) => {
                let conflicts = conflicts(&document, &failure.partial);
                (failure.partial, Flaw::all(&failure.errors).collect(), conflicts)
            }
        };
        if !document.definitions.iter().any(|it| matches!(it, Definition::SchemaDefinition(_))) {
            add_default_roots(&mut schema);
        }
        let is_defined = |(_, root): (_, &ComponentName)| schema.get_object(root).is_some();
        if !schema.schema_definition.iter_root_operations().any(is_defined) {
            let message = "it has no root type; pass `schema` all the files that make it up, \
                           with a `type Query` in one of them";
            return Err(files.error(&Flaw::new(None, message)));
        }
        flaws.extend(broken_rules(&schema));
        flaws.extend(newer_rules::broken(&schema));
        let types = Self { schema: Valid::assume_valid(schema), conflicts };
        Ok((types, warnings(&flaws, files)))
    }

    /// Refuses a type, or a field of it, that has two different definitions.
    pub(super) fn check_unique(&self, owner: &Name, field: Option<&Name>) -> Result<(), Flaw> {
        if self.conflicts.is_empty() {
            return Ok(());
        }
        self.conflicts.get(&(owner.clone(), field.cloned())).cloned().map_or(Ok(()), Err)
    }

    pub(super) fn input(&self, ty: &Type) -> Result<&ExtendedType, Flaw> {
        self.named(ty, "input", ExtendedType::is_input_type)
    }

    pub(super) fn output(&self, ty: &Type) -> Result<&ExtendedType, Flaw> {
        self.named(ty, "output", ExtendedType::is_output_type)
    }

    fn named(
        &self,
        ty: &Type,
        role: &str,
        fits: fn(&ExtendedType) -> bool,
    ) -> Result<&ExtendedType, Flaw> {
        let name = ty.inner_named_type();
        self.check_unique(name, None)?;
        let fault = match self.schema.types.get(name) {
            Some(ExtendedType::Enum(it)) if it.values.is_empty() => "has no values".to_owned(),
            Some(definition) if fits(definition) => return Ok(definition),
            Some(_) => format!("is used as an {role} type, but is not one"),
            None => "is not defined; add the file that defines it".to_owned(),
        };
        Err(Flaw::new(name.location(), format!("the schema's type `{name}` {fault}")))
    }
}

/// The library takes a subgraph's `extend schema @link(...)` for a definition that names no roots.
fn add_default_roots(schema: &mut Schema) {
    let names = [name!("Query"), name!("Mutation"), name!("Subscription")];
    let defaults = names.map(|name| schema.get_object(&name).is_some().then(|| name.into()));
    let roots = schema.schema_definition.make_mut();
    let roots = [&mut roots.query, &mut roots.mutation, &mut roots.subscription];
    for (root, default) in roots.into_iter().zip(defaults) {
        *root = root.take().or(default);
    }
}

/// Custom directives change no type, so they are not checked: federation uses them undeclared.
fn broken_rules(schema: &Schema) -> Vec<Flaw> {
    let mut plain = schema.clone();
    plain.directive_definitions = Schema::new().directive_definitions;
    let Err(failure) = plain.validate() else { return Vec::new() };
    let errors = failure.errors.iter().map(|diagnostic| diagnostic.error);
    errors
        .filter(|error| error.unstable_error_name() != Some("UndefinedDirective"))
        .map(|error| Flaw::new(error.location(), error.to_string()))
        .collect()
}

fn warnings(flaws: &[Flaw], files: &Files<'_>) -> Vec<Finding> {
    let rest = flaws.len().saturating_sub(MAX_WARNINGS);
    let summary =
        Flaw::new(None, format!("the schema has {rest} more faults, which are not listed"));
    let listed = flaws.iter().take(MAX_WARNINGS).chain((rest > 0).then_some(&summary));
    listed.map(|flaw| files.finding(SCHEMA_FAULT, "", flaw)).collect()
}

/// The definitions that `schema` dropped for an earlier one that says something else.
fn conflicts(document: &ast::Document, schema: &Schema) -> HashMap<Coordinate, Flaw> {
    let mut conflicts = HashMap::default();
    for definition in &document.definitions {
        let Some(owner) = definition.name() else { continue };
        let Some(kept) = schema.types.get(owner).filter(|kept| !kept.is_built_in()) else {
            continue;
        };
        let mut differing = Vec::new();
        let agrees = compare(definition, kept, &mut differing);
        for field in differing.into_iter().map(Some).chain((!agrees).then_some(None)) {
            let subject = field.map_or(owner.to_string(), |field| format!("{owner}.{field}"));
            let message = format!(
                "the schema defines `{subject}` twice, in different ways; \
                 remove one definition, or use `extend` to add to a type"
            );
            let flaw = Flaw::new(field.unwrap_or(owner).location(), message);
            conflicts.entry((owner.clone(), field.cloned())).or_insert(flaw);
        }
    }
    conflicts
}

/// Whether `kept` has every member of `definition`. Fields that it types otherwise are collected.
fn compare<'a>(
    definition: &'a Definition,
    kept: &ExtendedType,
    differing: &mut Vec<&'a Name>,
) -> bool {
    use Definition as D;
    macro_rules! fields {
        ($written:expr, $kept:expr, $same:ident) => {
            $written.fields.iter().all(|field| {
                let kept = $kept.fields.get(&field.name);
                differing.extend(kept.filter(|kept| !$same(field, kept)).map(|_| &field.name));
                kept.is_some()
            })
        };
    }
    match (definition, kept) {
        (D::ObjectTypeDefinition(it), ExtendedType::Object(kept)) => fields!(it, kept, same_field),
        (D::ObjectTypeExtension(it), ExtendedType::Object(kept)) => fields!(it, kept, same_field),
        (D::InterfaceTypeDefinition(it), ExtendedType::Interface(kept)) => fields!(it, kept, same_field),
        (D::InterfaceTypeExtension(it), ExtendedType::Interface(kept)) => fields!(it, kept, same_field),
        (D::InputObjectTypeDefinition(it), ExtendedType::InputObject(kept)) => fields!(it, kept, same_input),
        (D::InputObjectTypeExtension(it), ExtendedType::InputObject(kept)) => fields!(it, kept, same_input),
        (D::EnumTypeDefinition(it), ExtendedType::Enum(kept)) => {
            it.values.iter().all(|value| kept.values.contains_key(&value.value))
        }
        (D::UnionTypeDefinition(it), ExtendedType::Union(kept)) => {
            it.members.iter().all(|member| kept.members.contains(member.as_str()))
        }
        (D::EnumTypeExtension(_), ExtendedType::Enum(_))
        | (D::UnionTypeExtension(_), ExtendedType::Union(_))
        | (D::ScalarTypeDefinition(_) | D::ScalarTypeExtension(_), ExtendedType::Scalar(_))
        // These only share the type's name.
        | (D::DirectiveDefinition(_), _)
        | (D::OperationDefinition(_) | D::FragmentDefinition(_), _) => true,
        _ => false,
    }
}

fn same_field(one: &FieldDefinition, other: &FieldDefinition) -> bool {
    one.ty == other.ty
        && one.arguments.len() == other.arguments.len()
        && one.arguments.iter().zip(&other.arguments).all(|(one, other)| same_input(one, other))
}

fn same_input(one: &InputValueDefinition, other: &InputValueDefinition) -> bool {
    one.name == other.name && one.ty == other.ty && one.default_value == other.default_value
}
