//! Takes out of an operation what only a client library knows, as that library does before it sends.

use apollo_compiler::ast::{
    self, Definition, DirectiveList, DirectiveLocation, Field, Selection, Value,
};
use apollo_compiler::{Name, Node, Schema, name};
use foldhash::HashSet;

use super::source::Flaw;

/// Those of Apollo's clients and Relay that leave the request's meaning alone. Relay's `@arguments`
/// does not, so it is still an error. Those of urql and gql.tada begin with `_`.
const DIRECTIVES: &str = "connection nonreactive unmask nonnull catch catchByDefault \
    apollo_client_ios_localCacheMutation relay refetchable inline no_inline required alias \
    throwOnFieldError raw_response_type preloadable appendEdge prependEdge appendNode prependNode \
    deleteEdge deleteRecord";

/// Whether the client answers it from its own state.
pub(super) fn is_local(selection: &Selection) -> bool {
    match selection {
        Selection::Field(field) => field.directives.has("client"),
        Selection::InlineFragment(inline) => inline.directives.has("client"),
        Selection::FragmentSpread(spread) => spread.directives.has("client"),
    }
}

/// Strips an operation and its fragments, and tells of a local selection that went.
pub(super) fn strip(document: &mut ast::Document, schema: &Schema) -> Result<Option<Flaw>, Flaw> {
    let mut strip = Strip { schema, local: None, is_changed: false, variables: HashSet::default() };
    // The operation is first, and which variables it needs is known only after its fragments.
    for definition in document.definitions.iter_mut().rev() {
        if let Definition::FragmentDefinition(fragment) = definition {
            let fragment = fragment.make_mut();
            strip.directives(&mut fragment.directives, DirectiveLocation::FragmentDefinition);
            strip.selections(&mut fragment.selection_set);
        } else if let Definition::OperationDefinition(operation) = definition {
            if operation.selection_set.iter().all(is_local) {
                let message = "all its fields are `@client`, so it asks nothing of the server";
                return Err(Flaw::new(operation.location(), message));
            }
            let operation = operation.make_mut();
            strip.directives(&mut operation.directives, operation.operation_type.into());
            strip.selections(&mut operation.selection_set);
            operation
                .variables
                .retain(|it| !strip.is_changed || strip.variables.contains(&it.name));
        }
    }
    Ok(strip.local)
}

struct Strip<'a> {
    schema: &'a Schema,
    local: Option<Flaw>,
    is_changed: bool,
    /// Those that what is left uses.
    variables: HashSet<Name>,
}

impl Strip<'_> {
    fn selections(&mut self, set: &mut Vec<Selection>) {
        if let Some(local) = set.iter().find(|it| is_local(it)) {
            let message = "`@client` fields are left out of the request, so no result has them";
            self.local = Some(Flaw::new(local.location(), message));
            self.is_changed = true;
            set.retain(|selection| !is_local(selection));
            // A selection set cannot be empty.
            if set.is_empty() {
                set.push(Selection::Field(Node::new(Field {
                    alias: None,
                    name: name!("__typename"),
                    arguments: Vec::new(),
                    directives: DirectiveList::new(),
                    selection_set: Vec::new(),
                })));
            }
        }
        for selection in set {
            match selection {
                Selection::Field(field) => {
                    let field = field.make_mut();
                    field.arguments.iter().for_each(|argument| self.value(&argument.value));
                    self.directives(&mut field.directives, DirectiveLocation::Field);
                    self.selections(&mut field.selection_set);
                }
                Selection::InlineFragment(inline) => {
                    let inline = inline.make_mut();
                    self.directives(&mut inline.directives, DirectiveLocation::InlineFragment);
                    self.selections(&mut inline.selection_set);
                }
                Selection::FragmentSpread(spread) => {
                    let directives = &mut spread.make_mut().directives;
                    self.directives(directives, DirectiveLocation::FragmentSpread);
                }
            }
        }
    }

    /// A directive that the schema declares for this place is the server's own.
    fn directives(&mut self, directives: &mut DirectiveList, place: DirectiveLocation) {
        directives.retain(|directive| {
            let name = &directive.name;
            let declared = self.schema.directive_definitions.get(name);
            let is_sent = declared.is_some_and(|it| it.locations.contains(&place))
                || !(name.starts_with('_') || DIRECTIVES.split(' ').any(|it| name == it));
            self.is_changed |= !is_sent;
            directive.arguments.iter().filter(|_| is_sent).for_each(|it| self.value(&it.value));
            is_sent
        });
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Variable(name) => drop(self.variables.insert(name.clone())),
            Value::List(items) => items.iter().for_each(|item| self.value(item)),
            Value::Object(members) => members.iter().for_each(|(_, member)| self.value(member)),
            _ => {}
        }
    }
}
