//! Rules for a schema that GraphQL gained after its 2021 edition, which the library checks.

use apollo_compiler::ast::InputValueDefinition;
use apollo_compiler::schema::{ExtendedType, InputObjectType};
use apollo_compiler::{Name, Schema};

use super::defaults;
use super::source::Flaw;

pub(super) fn is_one_of(input: &InputObjectType) -> bool {
    input.directives.has("oneOf")
}

pub(super) fn check_one_of(
    input: &InputObjectType,
    field: &InputValueDefinition,
) -> Result<(), Flaw> {
    if !is_one_of(input) || !(field.ty.is_non_null() || field.default_value.is_some()) {
        return Ok(());
    }
    let message = format!(
        "the schema's `{}.{}` is in a @oneOf input, so it must be nullable and have no default",
        input.name, field.name
    );
    Err(Flaw::new(field.name.location(), message))
}

pub(super) fn broken(schema: &Schema) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    for (owner, definition) in &schema.types {
        let fields = match definition {
            ExtendedType::Object(it) => &it.fields,
            ExtendedType::Interface(it) => &it.fields,
            ExtendedType::InputObject(input) => {
                for field in input.fields.values() {
                    flaws.extend(check_one_of(input, field).err());
                    flaws.extend(fault(owner, field, schema));
                }
                continue;
            }
            _ => continue,
        };
        for field in fields.values() {
            flaws.extend(field.arguments.iter().filter_map(|it| fault(&field.name, it, schema)));
        }
    }
    flaws
}

/// What is wrong with an argument of the field `owner`, or with a field of the input `owner`.
fn fault(owner: &Name, input: &InputValueDefinition, schema: &Schema) -> Option<Flaw> {
    let cause = match &input.default_value {
        None if input.is_required() && input.directives.has("deprecated") => {
            "is required, so it cannot be deprecated".to_owned()
        }
        Some(default) if !defaults::is_of_type(default, &input.ty, schema) => {
            format!("has a default that is no `{}`", input.ty)
        }
        _ => return None,
    };
    Some(Flaw::new(input.name.location(), format!("`{}` of `{owner}` {cause}", input.name)))
}
