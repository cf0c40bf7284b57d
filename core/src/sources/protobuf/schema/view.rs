//! One message has several schemas, depending on where it is used.

use std::collections::HashSet;

use crate::sources::protobuf::methods::Update;
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{Choice, Field, Kind, MessageId, Need, Shape, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct View {
    role: Role,
    /// Whether protovalidate's rules apply.
    is_ruled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Input,
    /// The resource of an update: partial, and with the fields that identify it.
    Resource,
    /// Part of the resource of an update, which need not have its required fields.
    Partial,
    /// Open, since a backend may be newer than the catalog.
    Output,
}

impl View {
    pub(super) const INPUT: Self = Self { role: Role::Input, is_ruled: true };
    pub(super) const OUTPUT: Self = Self { role: Role::Output, is_ruled: false };

    pub(super) fn is_output(self) -> bool {
        self.role == Role::Output
    }

    pub(super) fn is_ruled(self) -> bool {
        self.is_ruled
    }

    pub(super) fn rules(self, field: &Field) -> &Rules {
        if self.is_ruled { &field.rules } else { Rules::NONE }
    }

    pub(super) fn shows(self, field: &Field, update: Option<&Update>) -> bool {
        let identifies =
            |update: &Update| update.identifiers.iter().any(|it| field.proto_name == *it);
        match self.role {
            Role::Output => !field.is_input_only,
            Role::Resource if update.is_some_and(identifies) => true,
            _ => !field.is_output_only,
        }
    }

    pub(super) fn requires(self, field: &Field) -> bool {
        let is_annotated = field.need == Need::Annotated || self.rules(field).needs_value;
        field.need == Need::Labelled || (is_annotated && self.role == Role::Input)
    }

    pub(super) fn requires_one_of(self, choice: &Choice) -> bool {
        choice.is_required && self == Self::INPUT
    }

    /// The view of a field's type. `relaxable` is as [`relaxable`] returns it.
    pub(super) fn of_field(
        self,
        field: &Field,
        is_resource: bool,
        relaxable: &HashSet<MessageId>,
    ) -> Self {
        let Kind::Message(id) = field.kind else {
            return if self.is_output() { self } else { Self::INPUT };
        };
        // The items of a list or a map are replaced whole, so they stay complete.
        let is_single = field.shape == Shape::Single;
        let role = match self.role {
            Role::Output => Role::Output,
            _ if is_resource => Role::Resource,
            Role::Resource | Role::Partial if is_single && relaxable.contains(&id) => Role::Partial,
            _ => Role::Input,
        };
        let rules = if is_single { &field.rules } else { field.rules.items() };
        Self { role, is_ruled: self.is_ruled && !rules.is_ignored }
    }

    /// What tells this view's definition from the others in one schema. No protobuf name has a dash.
    pub(super) fn suffix(self) -> &'static str {
        match (self.role, self.is_ruled) {
            (Role::Output, _) | (Role::Input, true) => "",
            (Role::Input, false) => "-unchecked",
            (Role::Resource | Role::Partial, true) => "-partial",
            (Role::Resource | Role::Partial, false) => "-partial-unchecked",
        }
    }
}

/// The messages that ask for less in a partial update: those with a requirement, or around one.
pub(super) fn relaxable(types: &Types) -> HashSet<MessageId> {
    let mut holders = vec![Vec::new(); types.messages.len()];
    let mut pending = Vec::new();
    for (message, id) in types.messages.iter().zip((0..).map(MessageId)) {
        for held in message.fields.iter().filter_map(|field| field.single_message()) {
            holders.get_mut(held.0).into_iter().for_each(|holders| holders.push(id));
        }
        if message
            .fields
            .iter()
            .any(|field| field.need == Need::Annotated || field.rules.needs_value)
            || message.choices.iter().any(|choice| choice.is_required)
        {
            pending.push(id);
        }
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(holders.get(id.0).into_iter().flatten());
        }
    }
    found
}
