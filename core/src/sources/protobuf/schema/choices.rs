//! Oneofs, as conditions beside an object's properties: most vendors refuse a union at the root.

use super::node::{Node, strings};
use super::view::View;
use crate::json::{Json, Map, Text, text};
use crate::sources::protobuf::types::{Choice, Message, list};

/// The conditions grow with the square of the members. With more, only the codec enforces them.
const MAX_STATED_MEMBERS: usize = 32;

/// Each member repeats the sentence, so with more it names the oneof and not all the others.
const MAX_NAMED_MEMBERS: usize = 4;

/// States the choices of `message` on its schema, and on those of its `properties`.
pub(super) fn state(
    mut object: Node,
    properties: &mut Map<Node>,
    message: &Message,
    view: View,
) -> Node {
    let (mut exclusions, mut requirements) = (Map::default(), Vec::new());
    for choice in message.choices.iter().filter(|choice| choice.oneof.is_some() || view.is_ruled())
    {
        let names = message.members(choice).map(|field| field.name.clone());
        let names: Vec<_> = names.filter(|name| properties.contains_key(name)).collect();
        let is_required = view.requires_one_of(choice);
        if names.len() < if is_required { 1 } else { 2 } {
            continue;
        }
        let sentence = sentence(choice, &names, is_required);
        if choice.oneof.is_none() && names.len() > MAX_NAMED_MEMBERS {
            object.sentences.push(sentence);
        } else {
            for name in &names {
                properties
                    .get_mut(name)
                    .into_iter()
                    .for_each(|it| it.sentences.push(sentence.clone()));
            }
        }
        if is_required {
            requirements.push(any_present(&names));
        }
        // Under protovalidate's rule, a member that holds its zero value is not set.
        if choice.oneof.is_some() && names.len() <= MAX_STATED_MEMBERS {
            let mut rest = names.as_slice();
            while let [name, later @ ..] = rest
                && !later.is_empty()
            {
                exclusions.insert(name.clone(), Json::object([(text!("not"), any_present(later))]));
                rest = later;
            }
        }
    }
    if !exclusions.is_empty() {
        object = object.with("dependentSchemas", exclusions.into());
    }
    if !requirements.is_empty() {
        object = object.with("allOf", Json::array(requirements));
    }
    object
}

fn sentence(choice: &Choice, names: &[Text], is_required: bool) -> String {
    let amount = if is_required { "exactly" } else { "at most" };
    match &choice.oneof {
        Some((oneof, _)) if names.len() > MAX_NAMED_MEMBERS => {
            format!("Part of `{oneof}`: set {amount} one of its fields.")
        }
        _ => format!("Set {amount} one of {}.", list(names)),
    }
}

fn any_present(names: &[Text]) -> Json {
    let present = |name: &Text| Json::object([(text!("required"), strings([name.clone()]))]);
    match names {
        [only] => present(only),
        _ => Json::object([(text!("anyOf"), Json::array(names.iter().map(present)))]),
    }
}
