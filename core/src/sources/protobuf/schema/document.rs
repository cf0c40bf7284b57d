//! One schema. A message that is used once is written in place, and the others go under `$defs`.

use std::collections::{HashMap, HashSet, VecDeque};

use super::node::{self, Node, strings};
use super::view::View;
use super::{Generator, Usage, choices};
use crate::json::{Json, Map, Text, join_pointer, text};
use crate::sources::protobuf::codec::scalar::Scalar;
use crate::sources::protobuf::methods::{Update, VALUE_KEY};
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{EnumId, Field, Kind, MessageId, Shape, Types, list};
use crate::sources::protobuf::{Encoding, mask};

/// How many messages nest in place. Deeper ones are definitions, which bounds the recursion.
const MAX_INLINE_DEPTH: usize = 8;

/// An enum with more values than this is worth a definition, if it is used again.
const MAX_REPEATED_VALUES: usize = 32;

/// Rules that are left to the backend.
pub(super) struct Unenforced<'a> {
    pub(super) subject: String,
    pub(super) rules: &'a [String],
    pub(super) pointer: String,
    pub(super) origin: &'a [i32],
}

pub(super) struct Document<'a> {
    generator: &'a Generator<'a>,
    types: &'a Types,
    update: Option<&'a Update>,
    uses: HashMap<Usage, usize>,
    defined: HashSet<Usage>,
    unwritten: VecDeque<Usage>,
    unenforced: Vec<Unenforced<'a>>,
    /// The bytes that enums may still take. Each use repeats one, so nothing else bounds them.
    room: Option<usize>,
}

/// Where a schema is written.
#[derive(Clone)]
struct Place {
    pointer: String,
    /// How many messages lie around it.
    depth: usize,
}

impl Place {
    fn join(&self, token: &str) -> Self {
        Self { pointer: join_pointer(&self.pointer, token), depth: self.depth }
    }
}

impl<'a> Document<'a> {
    /// `None` if the schema would be larger than a catalog may be.
    pub(super) fn write(
        generator: &'a Generator<'a>,
        kind: Kind,
        view: View,
        update: Option<&'a Update>,
    ) -> Option<(Json, Vec<Unenforced<'a>>)> {
        let mut document = Self {
            generator,
            types: &generator.api.types,
            update,
            uses: HashMap::new(),
            defined: HashSet::new(),
            unwritten: VecDeque::new(),
            unenforced: Vec::new(),
            room: Some(generator.most_bytes),
        };
        let place = Place { pointer: "/inputSchema".to_owned(), depth: 0 };
        let mut root = match kind {
            Kind::Message(id) => {
                document.count_uses(id, view);
                document.message(id, view, &place)
            }
            _ if kind.is_object() => node::leaf(kind, Rules::NONE),
            _ => {
                let value = (text!(VALUE_KEY), node::leaf(kind, Rules::NONE).finish());
                let object = Node::of_type("object").with("properties", Json::object([value]));
                match view.is_output() {
                    true => object,
                    false => object
                        .with("required", strings([VALUE_KEY]))
                        .with("additionalProperties", Json::Bool(false)),
                }
            }
        };
        let mut definitions = Map::default();
        while let Some(usage) = document.unwritten.pop_front() {
            let name = document.name(usage);
            let place = Place { depth: 1, ..place.join("$defs").join(&name) };
            definitions.insert(name, document.in_place(usage, Rules::NONE, &place).finish());
        }
        if !definitions.is_empty() {
            root = root.with("$defs", definitions.into());
        }
        document.room.map(|_| (root.finish(), document.unenforced))
    }

    /// The fields that a view shows, each with the view of its type.
    fn fields(&self, id: MessageId, view: View, is_root: bool) -> Vec<(&'a Field, View)> {
        let is_resource =
            |field: &Field| is_root && self.update.is_some_and(|it| it.field == field.name);
        let shown = self.types[id].fields.iter().filter(|field| view.shows(field, self.update));
        shown
            .map(|it| (it, view.of_field(it, is_resource(it), &self.generator.relaxable)))
            .collect()
    }

    fn count_uses(&mut self, root: MessageId, view: View) {
        let mut pending = self.fields(root, view, true);
        while let Some((field, view)) = pending.pop() {
            let uses = self.uses.entry((field.kind, view)).or_default();
            *uses += 1;
            if let (1, Kind::Message(id)) = (*uses, field.kind) {
                pending.extend(self.fields(id, view, false));
            }
        }
    }

    /// The key under `$defs`.
    fn name(&self, (kind, view): Usage) -> Text {
        match kind {
            Kind::Message(id) => format!("{}{}", self.types[id].name, view.suffix()).into(),
            Kind::Enum(id) => self.types[id].name.clone(),
            _ => Text::new(),
        }
    }

    fn value(&mut self, usage: Usage, rules: &Rules, place: &Place) -> Node {
        let is_shared = self.uses.get(&usage).is_some_and(|&uses| uses > 1);
        let is_definition = match usage.0 {
            Kind::Message(_) => is_shared || place.depth >= MAX_INLINE_DEPTH,
            Kind::Enum(id) => {
                is_shared
                    && rules.checks.is_empty()
                    && self.types[id].values.len() > MAX_REPEATED_VALUES
            }
            _ => false,
        };
        if !is_definition {
            return self.in_place(usage, rules, place);
        }
        if self.defined.insert(usage) {
            self.unwritten.push_back(usage);
        }
        Node::default().with("$ref", Json::string(join_pointer("#/$defs", &self.name(usage))))
    }

    fn in_place(&mut self, (kind, view): Usage, rules: &Rules, place: &Place) -> Node {
        match kind {
            Kind::Message(id) => self.message(id, view, place),
            Kind::Enum(id) if self.room.is_some() => {
                let node = self.enumeration(id, view, rules);
                let texts = node.comment.iter().chain(&node.sentences).map(String::len);
                let bytes = texts.chain(self.types[id].values.keys().map(|name| name.len())).sum();
                self.room = self.room.and_then(|room| room.checked_sub(bytes));
                node
            }
            _ => node::leaf(kind, rules),
        }
    }

    fn message(&mut self, id: MessageId, view: View, place: &Place) -> Node {
        let message = &self.types[id];
        let is_root = place.depth == 0;
        let fields = self.fields(id, view, is_root);
        let inside = Place { depth: place.depth + 1, ..place.join("properties") };
        let mut properties = Map::default();
        for &(field, inner) in &fields {
            let (rules, place) = (view.rules(field), inside.join(&field.name));
            let subject = || format!("{}.{}", message.name, field.proto_name);
            self.leave(subject, &rules.unenforced, &field.origin, &place);
            let node = self.field(field, rules, inner, &place);
            properties.insert(field.name.clone(), node);
        }
        if is_root {
            self.explain_mask(&mut properties);
        }
        let mut object = Node::of_type("object").with("properties", Json::Null);
        object.comment = self.comment(&message.origin);
        if !view.is_output() {
            let required = fields.iter().filter(|(field, _)| view.requires(field));
            let required: Vec<_> = required.map(|(field, _)| field.name.clone()).collect();
            if !required.is_empty() {
                object = object.with("required", strings(required));
            }
            object = object.with("additionalProperties", Json::Bool(false));
            object = choices::state(object, &mut properties, message, view);
        }
        if view.is_ruled() {
            self.leave(|| message.name.to_string(), &message.unenforced, &message.origin, place);
        }
        let properties = properties.into_iter().map(|(name, node)| (name, node.finish()));
        object.with("properties", Json::object(properties))
    }

    /// `view` is that of the field's type.
    fn field(&mut self, field: &Field, rules: &Rules, view: View, place: &Place) -> Node {
        let usage = (field.kind, view);
        let mut node = match field.shape {
            Shape::Single => self.value(usage, rules, place),
            Shape::List { .. } => {
                let items = self.value(usage, rules.items(), &place.join("items"));
                Node::of_type("array").with("items", items.finish()).ruled(rules)
            }
            Shape::Map { key } => {
                let values = self.value(usage, rules.items(), &place.join("additionalProperties"));
                let keys = node::key(key, rules.keys()).into_iter();
                keys.fold(Node::of_type("object"), |map, keys| {
                    map.with("propertyNames", keys.finish())
                })
                .with("additionalProperties", values.finish())
                .ruled(rules)
            }
        };
        node.comment = self.comment(&field.origin).or(node.comment);
        if field.is_deprecated { node.with("deprecated", Json::Bool(true)) } else { node }
    }

    fn enumeration(&self, id: EnumId, view: View, rules: &Rules) -> Node {
        let declared = &self.types[id];
        let is_allowed = |number: i32| rules.fault_of(&Scalar::Integer(number.into())).is_none();
        let values = || declared.values.iter().filter(|(_, (number, _))| is_allowed(*number));
        let mut node =
            Node::of_type("string").with("enum", strings(values().map(|it| it.0.clone())));
        if view.is_output() {
            // A value that was added after the catalog was made has only its number, or a new name.
            let names = list(declared.values.keys());
            node = Node::any_of(Node::of_type("string"), Node::of_type("integer"))
                .saying(format!("Known values: {names}."));
        } else {
            node.sentences.extend(values().filter_map(|(name, (_, origin))| {
                Some(format!("{name}: {}", self.comment(origin)?.replace('\n', " ")))
            }));
        }
        Node { comment: self.comment(&declared.origin), ..node }
    }

    fn explain_mask(&self, properties: &mut Map<Node>) {
        let Some(update) = self.update.filter(|update| update.is_certain) else { return };
        let Some(node) = properties.get_mut(&update.mask) else { return };
        let is_carried = |field: &Field| {
            self.generator.encoding != Encoding::Protojson
                || mask::to_protojson(&field.proto_name).is_some()
        };
        let names = mask::writable_names(&self.types[update.resource], is_carried);
        let which = if self.generator.checks_mask_paths { "Valid fields" } else { "Its fields" };
        node.sentences = vec![format!(
            "The fields of `{}` to change, joined by commas, or `*` for all. A dot goes on into a \
             message, or to a map key, which is written as it is, in backticks if it has a dot, a \
             comma or a blank. {which}: {names}.",
            update.field
        )];
    }

    fn leave(
        &mut self,
        subject: impl Fn() -> String,
        rules: &'a [String],
        origin: &'a [i32],
        place: &Place,
    ) {
        if !rules.is_empty() {
            let pointer = place.pointer.clone();
            self.unenforced.push(Unenforced { subject: subject(), rules, pointer, origin });
        }
    }

    fn comment(&self, origin: &[i32]) -> Option<String> {
        self.generator.api.notes.comment(origin).map(str::to_owned)
    }
}
