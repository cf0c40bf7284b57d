//! Where an operation uses each of its variables.

use apollo_compiler::ast::{DirectiveList, InputValueDefinition, Type, Value, VariableDefinition};
use apollo_compiler::executable::Selection;
use apollo_compiler::{Name, Node, Schema};
use foldhash::HashMap;

use super::document::Document;

/// What the places that use one variable ask of it.
#[derive(Default)]
pub(super) struct Usage<'a> {
    /// The arguments and input fields whose descriptions apply to it.
    pub(super) feeds: Vec<&'a InputValueDefinition>,
    /// GraphQL lets a nullable variable stand in a non-null place if either has a default. A server
    /// then refuses null only as it executes, perhaps after an earlier field has written.
    pub(super) refuses_null: bool,
    /// Whether some non-null place has no default of its own.
    needs_value: bool,
}

impl Usage<'_> {
    /// Whether leaving the variable out would put null in a non-null place.
    pub(super) fn requires(&self, variable: &VariableDefinition) -> bool {
        match &variable.default_value {
            Some(default) => default.is_null() && self.refuses_null,
            None => self.needs_value,
        }
    }
}

pub(super) type Usages<'a> = HashMap<&'a Name, Usage<'a>>;

pub(super) fn find<'a>(document: &'a Document, schema: &'a Schema) -> Usages<'a> {
    let Document { operation, executable, .. } = document;
    let mut search = Search { schema, usages: Usages::default(), lends_descriptions: true };
    for field in operation.all_fields(executable) {
        for argument in &field.arguments {
            search.input(&argument.value, field.definition.argument_by_name(&argument.name));
        }
    }
    search.directives(&operation.directives);
    // "Skipped when true" would not tell a model what is skipped.
    search.lends_descriptions = false;
    let mut pending = vec![&operation.selection_set];
    for fragment in executable.fragments.values() {
        search.directives(&fragment.directives);
        pending.push(&fragment.selection_set);
    }
    while let Some(set) = pending.pop() {
        for selection in &set.selections {
            search.directives(selection.directives());
            match selection {
                Selection::Field(field) => pending.extend(&field.selection_set),
                Selection::InlineFragment(inline) => pending.push(&inline.selection_set),
                Selection::FragmentSpread(_) => {}
            }
        }
    }
    search.usages
}

struct Search<'a> {
    schema: &'a Schema,
    usages: Usages<'a>,
    lends_descriptions: bool,
}

/// Where a value stands: in an argument or an input field, or in a list literal there.
#[derive(Clone, Copy)]
struct Position<'a> {
    declared: &'a InputValueDefinition,
    ty: &'a Type,
    has_default: bool,
    is_in_one_of: bool,
}

impl<'a> Position<'a> {
    fn of(declared: &'a InputValueDefinition) -> Self {
        let has_default = declared.default_value.is_some();
        Self { declared, ty: &declared.ty, has_default, is_in_one_of: false }
    }
}

impl<'a> Search<'a> {
    fn directives(&mut self, directives: &'a DirectiveList) {
        for directive in directives {
            let definition = self.schema.directive_definitions.get(&directive.name);
            for argument in &directive.arguments {
                let declared = definition.and_then(|it| it.argument_by_name(&argument.name));
                self.input(&argument.value, declared);
            }
        }
    }

    fn input(&mut self, value: &'a Value, declared: Option<&'a Node<InputValueDefinition>>) {
        if let Some(declared) = declared {
            self.value(value, Position::of(declared));
        }
    }

    fn value(&mut self, value: &'a Value, position: Position<'a>) {
        match value {
            Value::Variable(name) => {
                let usage = self.usages.entry(name).or_default();
                let is_non_null = position.ty.is_non_null() || position.is_in_one_of;
                usage.feeds.extend(self.lends_descriptions.then_some(position.declared));
                usage.refuses_null |= is_non_null;
                usage.needs_value |= is_non_null && !position.has_default;
            }
            Value::List(items) => {
                // A custom scalar can be written as a list too, and may hold null.
                static ANY_VALUE: Type = Type::Named(apollo_compiler::name!("Any"));
                let ty = if position.ty.is_list() { position.ty.item_type() } else { &ANY_VALUE };
                let inner = Position { ty, has_default: false, is_in_one_of: false, ..position };
                items.iter().for_each(|item| self.value(item, inner));
            }
            Value::Object(members) => {
                let Some(input) = self.schema.get_input_object(position.ty.inner_named_type())
                else {
                    return;
                };
                for (name, member) in members {
                    if let Some(field) = input.fields.get(name) {
                        let is_in_one_of = input.is_one_of();
                        self.value(member, Position { is_in_one_of, ..Position::of(field) });
                    }
                }
            }
            _ => {}
        }
    }
}
