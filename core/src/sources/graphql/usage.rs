//! Where an operation uses each of its variables, and whether it may. The library checks that only
//! for a variable that is a whole argument, and does not know `@oneOf`.

use apollo_compiler::ast::{DirectiveList, InputValueDefinition, Type, Value, VariableDefinition};
use apollo_compiler::executable::Selection;
use apollo_compiler::{Name, Node, Schema};
use foldhash::HashMap;

use super::document::Document;
use super::newer_rules::is_one_of;
use super::source::Flaw;

/// For the items of a custom scalar that is written as a list. They may be null.
static ANY_VALUE: Type = Type::Named(apollo_compiler::name!("__Any"));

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

pub(super) fn find<'a>(document: &'a Document, schema: &'a Schema) -> Result<Usages<'a>, Flaw> {
    let Document { operation, executable, .. } = document;
    let variables = operation.variables.iter().map(|it| (&it.name, it.as_ref())).collect();
    let mut search = Search {
        schema,
        variables,
        usages: Usages::default(),
        lends_descriptions: true,
        flaw: None,
    };
    for variable in &operation.variables {
        let position =
            Position { declared: None, ty: &variable.ty, has_default: false, is_in_one_of: false };
        variable.default_value.iter().for_each(|default| search.value(default, position));
    }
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
                Selection::Field(field) => pending.push(&field.selection_set),
                Selection::InlineFragment(inline) => pending.push(&inline.selection_set),
                Selection::FragmentSpread(_) => {}
            }
        }
    }
    search.flaw.map_or(Ok(search.usages), Err)
}

struct Search<'a> {
    schema: &'a Schema,
    variables: HashMap<&'a Name, &'a VariableDefinition>,
    usages: Usages<'a>,
    lends_descriptions: bool,
    flaw: Option<Flaw>,
}

/// Where a value stands: in an argument or an input field, or in a list literal there.
#[derive(Clone, Copy)]
struct Position<'a> {
    declared: Option<&'a InputValueDefinition>,
    ty: &'a Type,
    has_default: bool,
    is_in_one_of: bool,
}

impl<'a> Position<'a> {
    fn of(declared: &'a InputValueDefinition) -> Self {
        let has_default = declared.default_value.is_some();
        Self { declared: Some(declared), ty: &declared.ty, has_default, is_in_one_of: false }
    }

    fn is_non_null(self) -> bool {
        self.ty.is_non_null() || self.is_in_one_of
    }

    /// The specification's rule "All Variable Usages Are Allowed".
    fn allows(self, variable: &VariableDefinition) -> bool {
        let has_value =
            variable.ty.is_non_null() || variable.default_value.is_some() || self.has_default;
        *self.ty == ANY_VALUE
            || ((has_value || !self.is_non_null())
                && variable.ty.is_assignable_to(&self.ty.clone().nullable()))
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

    fn input(&mut self, value: &'a Node<Value>, declared: Option<&'a Node<InputValueDefinition>>) {
        if let Some(declared) = declared {
            self.value(value, Position::of(declared));
        }
    }

    fn value(&mut self, value: &'a Node<Value>, position: Position<'a>) {
        match value.as_ref() {
            Value::Null if position.is_in_one_of => {
                self.refuse(value, "a field of a @oneOf input cannot be null".to_owned());
            }
            Value::Variable(name) => {
                let is_non_null = position.is_non_null();
                if let Some(variable) = self.variables.get(name).filter(|it| !position.allows(it)) {
                    let wanted = position.ty.clone();
                    let wanted = if is_non_null { wanted.non_null() } else { wanted };
                    let message = format!(
                        "variable `${name}` of type `{}` cannot be used where `{wanted}` is expected",
                        variable.ty
                    );
                    self.refuse(value, message);
                }
                let usage = self.usages.entry(name).or_default();
                usage.feeds.extend(position.declared.filter(|_| self.lends_descriptions));
                usage.refuses_null |= is_non_null;
                usage.needs_value |= is_non_null && !position.has_default;
            }
            Value::List(items) => {
                let ty = if position.ty.is_list() { position.ty.item_type() } else { &ANY_VALUE };
                let inner = Position { ty, has_default: false, is_in_one_of: false, ..position };
                items.iter().for_each(|item| self.value(item, inner));
            }
            Value::Object(members) => {
                let Some(input) = self.schema.get_input_object(position.ty.inner_named_type())
                else {
                    return;
                };
                let is_in_one_of = is_one_of(input);
                if is_in_one_of && members.len() != 1 {
                    self.refuse(
                        value,
                        format!("the @oneOf input `{}` takes exactly one field", input.name),
                    );
                }
                for (name, member) in members {
                    if let Some(field) = input.fields.get(name) {
                        self.value(member, Position { is_in_one_of, ..Position::of(field) });
                    }
                }
            }
            _ => {}
        }
    }

    fn refuse(&mut self, value: &Node<Value>, message: String) {
        self.flaw.get_or_insert_with(|| Flaw::new(value.location(), message));
    }
}
