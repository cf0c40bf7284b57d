//! Maps, for targets whose objects are all closed: a list of `{key, value}`.

use super::codec::{Codec, CodecId};
use super::travel::{Inbound, Outbound};
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Text, text};
use crate::schema::{Id, Keyword, Node, Operand, Types};
use crate::validate::{Kind, Step};

/// The model writes a map as a list of `{key, value}`, and `call` turns it back. A repeated key is
/// refused.
const MAP_AS_ENTRIES: Code = Code::new("map-as-entries", Grade::Reversible);

#[derive(Debug)]
pub(super) struct Entries {
    pub(super) value: Option<CodecId>,
}

impl Fitter<'_> {
    /// An object with any keys, whose values fit `values`. `node` has its other constraints.
    pub(super) fn open_object(&mut self, mut node: Node, values: Id, spot: Spot) -> Draft {
        if self.tree[values].is_any() || spot.level + 2 > self.allowance.levels {
            node.admits = Types::OBJECT;
            node.set(Keyword::AdditionalProperties, Operand::One(values));
            return self.as_text(node);
        }
        self.tree.note(MAP_AS_ENTRIES, node.place, "written as a list of {key, value}");
        let (place, inner) = (node.place, spot.inside().inside());
        let key = self
            .key_schema(&mut node, inner)
            .unwrap_or_else(|| self.tree.add(Node::typed(place, Types::STRING)));
        let (value, codec) = self.child(values, inner);
        let entry = self.closed_object(place, [(text!("key"), key), (text!("value"), value)]);
        let mut draft = Draft::from(node);
        draft.node.entries.retain(|(keyword, _)| {
            !matches!(
                keyword,
                Keyword::Properties | Keyword::AdditionalProperties | Keyword::Required
            )
        });
        self.withhold_all(&mut draft, &[Keyword::MinProperties, Keyword::MaxProperties]);
        self.sift(&mut draft, Types::OBJECT, |_| false);
        draft.node.set_types(Types::ARRAY);
        draft.node.set(Keyword::Items, Operand::One(self.tree.add(entry)));
        draft.codec = Some(self.plan.add(Codec::Entries(Entries { value: codec })));
        draft
    }

    /// Takes `propertyNames` out of the node, and gives it as an advertised string.
    pub(super) fn key_schema(&mut self, node: &mut Node, spot: Spot) -> Option<Id> {
        let names = node.one(Keyword::PropertyNames)?;
        if !self.tree[names].has(Keyword::Type) {
            let place = self.tree[names].place;
            self.tree.note(super::shape::TYPES_SPELLED_OUT, place, "given the type of a key");
        }
        let string = self.tree.add(Node::typed(node.place, Types::STRING));
        let names = self.both(string, names);
        let (id, codec) = self.child(names, Spot { is_plain: true, ..spot });
        codec.is_none().then(|| node.take(Keyword::PropertyNames))?;
        Some(id)
    }

    /// A closed object that requires all of `properties`, which are advertised nodes.
    pub(super) fn closed_object(
        &self,
        place: crate::schema::Place,
        properties: impl IntoIterator<Item = (Text, Id)>,
    ) -> Node {
        let properties: Map<Id> = properties.into_iter().collect();
        let required = Json::array(properties.keys().cloned().map(Json::String));
        let mut node = Node::typed(place, Types::OBJECT)
            .with(Keyword::Properties, Operand::Named(Box::new(properties)))
            .with(Keyword::Required, Operand::Data(required));
        if self.allowed.closed_objects {
            node.set(Keyword::AdditionalProperties, Operand::One(self.nothing));
        }
        node
    }
}

impl Entries {
    pub(super) fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let Some(members) = value.as_object() else { return value.clone() };
        let entry = |(key, member): (&Text, &Json)| {
            Json::object([
                (text!("key"), Json::String(key.clone())),
                (text!("value"), outbound.express(self.value, member)),
            ])
        };
        Json::array(members.iter().map(entry))
    }

    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let unquoted = inbound.unquoted(sent, Types::ARRAY | Types::OBJECT);
        let mut members = Map::default();
        match unquoted.as_ref().unwrap_or(sent) {
            Json::Array(entries) => {
                for (index, entry) in entries.iter().enumerate() {
                    let at = |name: Text| [Step::Index(index), Step::Key(name)];
                    let (Some(Json::String(key)), Some(value), Some(2)) =
                        (entry.get("key"), entry.get("value"), entry.as_object().map(Map::len))
                    else {
                        inbound.fault_at(&[Step::Index(index)], Kind::NotAnEntry);
                        continue;
                    };
                    let value = inbound.descend(
                        self.value,
                        value,
                        &at(text!("value")),
                        Some(Step::Key(key.clone())),
                    );
                    if members.insert(key.clone(), value).is_some() {
                        inbound.fault_at(&at(text!("key")), Kind::RepeatedKey);
                    }
                }
            }
            // The map itself can mean nothing else.
            Json::Object(map) => members.extend(map.iter().map(|(key, value)| {
                let step = Step::Key(key.clone());
                (
                    key.clone(),
                    inbound.descend(
                        self.value,
                        value,
                        std::slice::from_ref(&step),
                        Some(step.clone()),
                    ),
                )
            })),
            _ => return sent.clone(),
        }
        members.into()
    }

    /// Where in `sent` the member `key` was written.
    pub(super) fn locate(sent: &Json, key: &Text) -> Vec<Step> {
        let index = sent.as_array().and_then(|entries| {
            entries.iter().position(|entry| entry.get("key").and_then(Json::as_text) == Some(key))
        });
        index.map_or_else(
            || vec![Step::Key(key.clone())],
            |index| vec![Step::Index(index), Step::Key(text!("value"))],
        )
    }
}
