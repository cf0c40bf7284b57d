//! The custom options that shape a tool: `google.api.field_behavior` and protovalidate's.

use super::outline::{self, OptionsByOrigin};
use super::{MAX_NESTING, Notes, source};
use crate::diagnostic::Error;
use crate::json::Json;
use crate::sources::protobuf::codec::decode::decode_field;
use crate::sources::protobuf::rules::{self, Rules};
use crate::sources::protobuf::types::{Choice, Kind, Message, Need, Types};

pub(super) struct Annotations<'a> {
    pub(super) options: OptionsByOrigin<'a>,
    notes: &'a Notes,
}

/// What the options of one message say.
struct Annotated {
    /// For each field, its behaviours and its rules.
    fields: Vec<(Json, Rules)>,
    /// For each oneof, whether it is required.
    oneofs: Vec<bool>,
    choices: Vec<Choice>,
    unenforced: Vec<String>,
}

impl<'a> Annotations<'a> {
    pub(super) fn new(descriptor_set: &'a [u8], notes: &'a Notes) -> Result<Self, Error> {
        let mut options = OptionsByOrigin::new();
        for (index, file) in outline::files(descriptor_set)?.into_iter().enumerate() {
            options.extend(outline::survey(file, index, MAX_NESTING)?);
        }
        Ok(Self { options, notes })
    }

    /// The protojson of one option of the declaration at `origin`, or null. `holder` is the message
    /// of `descriptor.proto` that the option extends.
    pub(super) fn read(
        &self,
        types: &Types,
        holder: &str,
        option: &str,
        origin: &[i32],
    ) -> Result<Json, Error> {
        let Some(bytes) = self.options.get(origin) else { return Ok(Json::Null) };
        let field = match types.by_name.get(format!("google.protobuf.{holder}").as_str()) {
            Some(&Kind::Message(id)) => types[id].field(option),
            _ => None,
        };
        let Some(field) = field else { return Ok(Json::Null) };
        decode_field(types, field, bytes, MAX_NESTING).map(Option::unwrap_or_default).map_err(
            |_| {
                let location = self.notes.location(origin);
                let place =
                    location.as_ref().map_or("the descriptor set".to_owned(), source::place);
                let message =
                    format!("{place}: the option {option} is malformed or nests too deeply");
                location.into_iter().fold(Error::input(message), Error::at)
            },
        )
    }

    pub(super) fn apply(&self, types: &mut Types) -> Result<(), Error> {
        let annotated = types.messages.iter().map(|message| self.about(types, message));
        let annotated = annotated.collect::<Result<Vec<_>, _>>()?;
        for (message, annotated) in types.messages.iter_mut().zip(annotated) {
            for (field, (behaviors, rules)) in message.fields.iter_mut().zip(annotated.fields) {
                let behaviors = behaviors.as_array().unwrap_or_default();
                let has = |name| behaviors.iter().any(|behavior| behavior.as_str() == Some(name));
                field.is_output_only = has("OUTPUT_ONLY") && field.need != Need::Labelled;
                field.is_immutable = has("IMMUTABLE") || has("IDENTIFIER");
                field.is_input_only = has("INPUT_ONLY");
                // On a member of a oneof, Google's APIs write REQUIRED to mean "if it is chosen".
                if has("REQUIRED") && field.oneof.is_none() && field.need == Need::Optional {
                    field.need = Need::Annotated;
                }
                field.rules = rules;
            }
            for (choice, is_required) in message.choices.iter_mut().zip(annotated.oneofs) {
                choice.is_required = is_required;
            }
            message.choices.extend(annotated.choices);
            message.unenforced = annotated.unenforced;
        }
        Ok(())
    }

    fn about(&self, types: &Types, message: &Message) -> Result<Annotated, Error> {
        let is_required = |rule: &Json| rule.get("required") == Some(&Json::Bool(true));
        let rules =
            self.read(types, "MessageOptions", "[buf.validate.message]", &message.origin)?;
        let choice = |rule: &Json| {
            let names = rule.get("fields").and_then(Json::as_array).unwrap_or_default().iter();
            let members = names.filter_map(|name| message.by_name.get(name.as_str()?).copied());
            Choice { oneof: None, members: members.collect(), is_required: is_required(rule) }
        };
        let listed = rules.get("oneof").and_then(Json::as_array).unwrap_or_default();
        let choices: Vec<_> = listed.iter().map(choice).collect();
        let names = rules.as_object().into_iter().flat_map(|rules| rules.keys());
        let unenforced = names.filter(|name| *name != "oneof").map(|it| rules::label(it)).collect();

        let mut fields = Vec::new();
        for (index, field) in message.fields.iter().enumerate() {
            let read = |option| self.read(types, "FieldOptions", option, &field.origin);
            let is_chosen = choices.iter().any(|choice| choice.members.contains(&index));
            let rules = Rules::of_field(types, field, &read("[buf.validate.field]")?, is_chosen);
            fields.push((read("[google.api.field_behavior]")?, rules));
        }
        let mut oneofs = Vec::new();
        for (_, origin) in message.choices.iter().filter_map(|choice| choice.oneof.as_ref()) {
            let rule = self.read(types, "OneofOptions", "[buf.validate.oneof]", origin)?;
            oneofs.push(is_required(&rule));
        }
        Ok(Annotated { fields, oneofs, choices, unenforced })
    }
}
