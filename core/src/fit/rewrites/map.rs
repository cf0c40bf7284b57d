//! Maps, for targets whose objects are all closed: a list of `{key, value}`. `object.rs` asks for it.

use super::json_text::as_text;
use crate::diagnostic::{Code, Grade};
use crate::fit::pass::{Draft, Pass, Position};
use crate::fit::plan::{CodecId, Found, Inbound, Locator, Outbound, Part};
use crate::fit::rewrite::Rewrite;
use crate::json::{Json, Map, Text, text};
use crate::schema::{Id, Keyword, Node, Operand, Types};
use crate::validate::{Kind, Step};

/// The model writes a map as a list of `{key, value}`, and `call` turns it back. A repeated key is
/// refused.
const MAP_AS_ENTRIES: Code = Code::new("map-as-entries", Grade::Reversible);

pub(super) struct Entries {
    value: Option<CodecId>,
}

impl Rewrite for Entries {
    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let Some(members) = value.as_object() else { return value.clone() };
        let entry = |(key, member): (&Text, &Json)| {
            Json::object([
                (text!("key"), Json::String(key.clone())),
                (text!("value"), outbound.express(self.value, member)),
            ])
        };
        Json::array(members.iter().map(entry))
    }

    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let unquoted = inbound.unquoted(sent, Types::ARRAY | Types::OBJECT);
        let mut members = Map::default();
        match unquoted.as_ref().unwrap_or(sent) {
            Json::Array(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    let at = |name: Text| [Step::Index(index), Step::Key(name)];
                    let (Some(Json::String(key)), Some(value), Some(2)) =
                        (entry.get("key"), entry.get("value"), entry.as_object().map(Map::len))
                    else {
                        inbound.refuse_at(&[Step::Index(index)], Kind::NotAnEntry);
                        continue;
                    };
                    let value = inbound.descend(
                        self.value,
                        value,
                        &at(text!("value")),
                        Some(Step::Key(key.clone())),
                    );
                    if members.insert(key.clone(), value).is_some() {
                        inbound.refuse_at(&at(text!("key")), Kind::RepeatedKey);
                    }
                }
            }
            // The map itself can mean nothing else.
            Json::Object(map) => {
                for (key, value) in map.iter() {
                    let step = || Step::Key(key.clone());
                    members.insert(
                        key.clone(),
                        inbound.descend(self.value, value, &[step()], Some(step())),
                    );
                }
            }
            _ => return sent.clone(),
        }
        members.into()
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        let Some(Step::Key(key)) = locator.remaining.first() else {
            *locator.kind_if(&["type"])? = Kind::NotEntries;
            return None;
        };
        let has_key = |entry: &Json| entry.get("key").and_then(Json::as_text) == Some(key);
        match locator.sent.and_then(|sent| sent.as_array()?.iter().position(has_key)) {
            Some(index) => locator.advance(1, &[Step::Index(index), Step::Key(text!("value"))]),
            None => locator.advance(1, &[Step::Key(key.clone())]),
        }
        self.value
    }

    fn part(&self, part: Part<'_>, _: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        (matches!(part, Part::Undeclared) && self.value.is_some()).then_some((None, self.value))
    }

    fn tag(&self) -> Option<&'static str> {
        Some("entries")
    }
}

/// An object with any keys, whose values fit `values`. `node` has its other constraints.
pub(super) fn open_object(pass: &mut Pass<'_>, mut node: Node, values: Id, at: Position) -> Draft {
    if pass.tree[values].is_any() || !pass.has_room(at, 2) {
        node.admits = Types::OBJECT;
        node.set(Keyword::AdditionalProperties, Operand::One(values));
        return as_text(pass, node);
    }
    pass.findings.add(MAP_AS_ENTRIES, node.place, "written as a list of {key, value}");
    let (place, inner) = (node.place, at.inside().inside());
    let key = pass
        .key_schema(&mut node, inner)
        .unwrap_or_else(|| pass.tree.add(Node::typed(place, Types::STRING)));
    let (value, codec) = pass.child(values, inner);
    let entry = pass.closed_object(place, [(text!("key"), key), (text!("value"), value)]);
    let mut draft = Draft::from(node);
    draft.node.entries.retain(|(keyword, _)| {
        !matches!(keyword, Keyword::Properties | Keyword::AdditionalProperties | Keyword::Required)
    });
    pass.withhold_all(&mut draft, &[Keyword::MinProperties, Keyword::MaxProperties]);
    pass.keep_constraints(&mut draft, Types::OBJECT, |_| false);
    draft.node.set_types(Types::ARRAY);
    draft.node.set(Keyword::Items, Operand::One(pass.tree.add(entry)));
    draft.codec = Some(pass.plan.add(Entries { value: codec }));
    draft
}
