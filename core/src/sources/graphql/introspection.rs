//! The result of an introspection query, as the definitions that SDL would have given.

use apollo_compiler::ast::{
    self, Definition, DirectiveList, DirectiveLocation, OperationType, Type,
};
use apollo_compiler::{Name, Node, name};

use super::source;
use crate::diagnostic::{Error, Limits};
use crate::json::{self, Json};

/// What is wrong, and where.
type Reading<T> = Result<T, String>;

pub(super) fn read(
    file: Option<&str>,
    text: &str,
    limits: &Limits,
) -> Result<Vec<Definition>, Error> {
    let subject = file.map_or("the GraphQL schema".to_owned(), |file| format!("`{file}`"));
    let document = json::parse(text, limits.depth).map_err(|error| {
        let location = error.location().cloned().into_iter();
        let location =
            location.map(|it| crate::diagnostic::Location { file: file.map(str::to_owned), ..it });
        let message = format!("{subject} starts like an introspection result, but {error}");
        location.fold(Error::new(error.kind(), message), Error::at)
    })?;
    let body = document.value.get("data").unwrap_or(&document.value);
    let schema = body.get("__schema").unwrap_or(body);
    Reader { limits }.schema(schema).map_err(|cause| {
        Error::input(format!(
            "{subject} is not a usable introspection result: {cause}; \
             save the whole response to the standard introspection query, or use SDL"
        ))
    })
}

struct Reader<'a> {
    limits: &'a Limits,
}

impl Reader<'_> {
    fn schema(&self, schema: &Json) -> Reading<Vec<Definition>> {
        if list(schema, "types").is_empty() {
            return Err("it has no `__schema.types`".to_owned());
        }
        let mut definitions = each(schema, "types", |it| self.named_type(it))?;
        definitions.extend(each(schema, "directives", |it| self.directive(it))?);
        let mut root_operations = Vec::new();
        for kind in [OperationType::Query, OperationType::Mutation, OperationType::Subscription] {
            if let Some(root) = schema.get(&format!("{kind}Type")).filter(|it| !it.is_null()) {
                root_operations.push(Node::new((kind, name_of(root)?)));
            }
        }
        if !root_operations.is_empty() {
            let directives = DirectiveList::new();
            definitions.push(
                ast::SchemaDefinition { description: None, directives, root_operations }.into(),
            );
        }
        Ok(definitions)
    }

    fn named_type(&self, ty: &Json) -> Reading<Definition> {
        let (name, description, directives) = (name_of(ty)?, description(ty), directives(ty));
        let implements_interfaces = each(ty, "interfaces", name_of)?;
        let fields = each(ty, "fields", |it| self.field(it))?;
        Ok(match ty.get("kind").and_then(Json::as_str) {
            Some("SCALAR") => ast::ScalarTypeDefinition { description, name, directives }.into(),
            Some("OBJECT") => {
                use ast::ObjectTypeDefinition as Object;
                Object { description, name, implements_interfaces, directives, fields }.into()
            }
            Some("INTERFACE") => {
                use ast::InterfaceTypeDefinition as Interface;
                Interface { description, name, implements_interfaces, directives, fields }.into()
            }
            Some("UNION") => {
                let members = each(ty, "possibleTypes", name_of)?;
                ast::UnionTypeDefinition { description, name, directives, members }.into()
            }
            Some("ENUM") => {
                let values = each(ty, "enumValues", enum_value)?;
                ast::EnumTypeDefinition { description, name, directives, values }.into()
            }
            Some("INPUT_OBJECT") => {
                let fields = each(ty, "inputFields", |it| self.input_value(it))?;
                ast::InputObjectTypeDefinition { description, name, directives, fields }.into()
            }
            _ => return Err("its `kind` is missing or unknown".to_owned()),
        })
    }

    fn field(&self, field: &Json) -> Reading<Node<ast::FieldDefinition>> {
        Ok(Node::new(ast::FieldDefinition {
            description: description(field),
            name: name_of(field)?,
            arguments: each(field, "args", |it| self.input_value(it))?,
            ty: type_reference(field.get("type"))?,
            directives: directives(field),
        }))
    }

    fn input_value(&self, value: &Json) -> Reading<Node<ast::InputValueDefinition>> {
        let default = value.get("defaultValue").and_then(Json::as_str).map(|literal| {
            self.literal(literal).ok_or("its `defaultValue` is not a GraphQL value".to_owned())
        });
        Ok(Node::new(ast::InputValueDefinition {
            description: description(value),
            name: name_of(value)?,
            ty: Node::new(type_reference(value.get("type"))?),
            default_value: default.transpose()?,
            directives: directives(value),
        }))
    }

    /// The parser has no entry point for a lone value.
    fn literal(&self, text: &str) -> Option<Node<ast::Value>> {
        let (parsed, _) = source::parse(&format!("input I{{f:T={text}\n}}"), self.limits);
        match (parsed.definitions.as_slice(), parsed.flaws.as_slice()) {
            ([Definition::InputObjectTypeDefinition(holder)], []) if holder.fields.len() == 1 => {
                holder.fields.first()?.default_value.clone()
            }
            _ => None,
        }
    }

    fn directive(&self, directive: &Json) -> Reading<Definition> {
        use DirectiveLocation as At;
        // Only operations are checked against directives, and they have only these places.
        let places = [
            At::Query,
            At::Mutation,
            At::Subscription,
            At::Field,
            At::FragmentDefinition,
            At::FragmentSpread,
            At::InlineFragment,
            At::VariableDefinition,
        ];
        let listed = list(directive, "locations");
        let is_listed = |place: &At| listed.iter().any(|it| it.as_str() == Some(place.name()));
        Ok(Definition::from(ast::DirectiveDefinition {
            description: None,
            name: name_of(directive)?,
            arguments: each(directive, "args", |it| self.input_value(it))?,
            repeatable: is_true(directive, "isRepeatable"),
            locations: places.into_iter().filter(is_listed).collect(),
        }))
    }
}

fn enum_value(value: &Json) -> Reading<Node<ast::EnumValueDefinition>> {
    let (description, directives) = (description(value), directives(value));
    Ok(Node::new(ast::EnumValueDefinition { description, value: name_of(value)?, directives }))
}

fn type_reference(reference: Option<&Json>) -> Reading<Type> {
    let reference = reference.filter(|it| !it.is_null()).ok_or("its `type` is cut short")?;
    Ok(match reference.get("kind").and_then(Json::as_str) {
        Some("NON_NULL") => type_reference(reference.get("ofType"))?.non_null(),
        Some("LIST") => type_reference(reference.get("ofType"))?.list(),
        _ => Type::Named(name_of(reference)?),
    })
}

fn directives(owner: &Json) -> DirectiveList {
    let deprecated = is_true(owner, "isDeprecated").then(|| {
        let reason = owner.get("deprecationReason").and_then(Json::as_str);
        let arguments = reason.map(|reason| (name!("reason"), reason).into());
        ast::Directive { name: name!("deprecated"), arguments: arguments.into_iter().collect() }
    });
    let one_of = is_true(owner, "isOneOf").then(|| ast::Directive::new(name!("oneOf")));
    deprecated.into_iter().chain(one_of).collect()
}

/// Reads each item of the list `key`, and names the one that cannot be read.
fn each<T>(owner: &Json, key: &str, read: impl Fn(&Json) -> Reading<T>) -> Reading<Vec<T>> {
    let read = |(index, item): (usize, &Json)| {
        read(item).map_err(|cause| match name_of(item) {
            Ok(name) => format!("in `{name}`, {cause}"),
            Err(_) => format!("in `{key}[{index}]`, {cause}"),
        })
    };
    list(owner, key).iter().enumerate().map(read).collect()
}

fn list<'a>(owner: &'a Json, key: &str) -> &'a [Json] {
    owner.get(key).and_then(Json::as_array).unwrap_or_default()
}

fn name_of(owner: &Json) -> Reading<Name> {
    let name = owner.get("name").and_then(Json::as_str).unwrap_or_default();
    Name::new(name).map_err(|_| "a `name` is missing or is no GraphQL name".to_owned())
}

fn description(owner: &Json) -> Option<Node<str>> {
    owner.get("description").and_then(Json::as_str).map(Node::new_str)
}

fn is_true(owner: &Json, key: &str) -> bool {
    owner.get(key) == Some(&Json::Bool(true))
}
