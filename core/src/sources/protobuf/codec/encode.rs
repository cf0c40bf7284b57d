//! Protojson to the wire format. It checks everything on the way, since no schema covers what an
//! `Any` holds, and so it runs under every encoding.

use prost_reflect::prost::encoding::WireType;

use super::TYPE_KEY;
use super::scalar::{Mismatch, Scalar};
use super::wire::Sink;
use crate::json::{Json, Map};
use crate::sources::protobuf::Encoding;
use crate::sources::protobuf::mask::Masks;
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{
    Choice, Field, Kind, Message, Need, Primitive, Shape, Types, list,
};
use crate::validate::{Budget, PatternDialect, Step, Violation};

/// More faults than this help no one, and a long list could have one in every item.
const MAX_FAULTS: usize = 32;

pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    /// Whether protojson, if that is the encoding, spells some mask otherwise than the model did.
    pub(crate) has_mask_to_respell: bool,
}

/// Encodes a request of any kind, and checks that the backend's `encoding` can carry it.
pub(crate) fn encode(
    masks: Masks<'_>,
    kind: Kind,
    value: &Json,
    encoding: Encoding,
) -> Result<Encoded, Vec<Violation>> {
    let mut encoder = Encoder {
        types: masks.types,
        masks,
        update_mask: masks.update.and_then(|update| value.get(&update.mask)),
        encoding,
        applies_rules: true,
        sink: Sink { bytes: Vec::with_capacity(256) },
        members: Vec::with_capacity(16),
        faults: Vec::new(),
        has_mask_to_respell: false,
        budget: Budget::new(PatternDialect::Ecma),
    };
    encoder.body(kind, value, Rules::NONE);
    let Encoder { sink: Sink { bytes }, mut faults, has_mask_to_respell, .. } = encoder;
    faults.iter_mut().for_each(|fault| fault.path.reverse());
    if faults.is_empty() { Ok(Encoded { bytes, has_mask_to_respell }) } else { Err(faults) }
}

pub(super) struct Encoder<'a> {
    pub(super) types: &'a Types,
    pub(super) masks: Masks<'a>,
    /// The value of the mask that `masks` knows the resource of.
    pub(super) update_mask: Option<&'a Json>,
    pub(super) encoding: Encoding,
    /// False where protovalidate does not look: in an `Any`, or in a field that it must ignore.
    pub(super) applies_rules: bool,
    pub(super) sink: Sink,
    /// The fields that are set in all open messages, to be written in the order of their numbers.
    members: Vec<(&'a Field, &'a Json)>,
    /// Each path is built from its end as the recursion returns, so a valid call builds none.
    pub(super) faults: Vec<Violation>,
    pub(super) has_mask_to_respell: bool,
    /// For all the patterns of the request.
    budget: Budget,
}

impl<'a> Encoder<'a> {
    pub(super) fn refuse(&mut self, keyword: &'static str, phrase: &str) {
        if self.faults.len() < MAX_FAULTS {
            self.faults.push(Violation::backend(&[], keyword, phrase));
        }
    }

    /// Puts the faults found since there were `known` of them under `step`.
    pub(super) fn locate(&mut self, known: usize, step: impl Fn() -> Step) {
        self.faults.iter_mut().skip(known).for_each(|fault| fault.path.push(step()));
    }

    /// `is_packed` says that the members lie beside the `@type` of an `Any`.
    pub(super) fn message(
        &mut self,
        message: &'a Message,
        members: &'a Map<Json>,
        is_packed: bool,
    ) {
        let start = self.members.len();
        self.collect(message, members, is_packed);
        if self.faults.len() < MAX_FAULTS {
            self.check_presence(message, start);
        }
        let mut next = start;
        while let Some(&(field, value)) = self.members.get(next) {
            let known = self.faults.len();
            match field.shape {
                Shape::Single => self.single(field, value, &field.rules, field.has_presence),
                Shape::List { is_packed } => self.list(field, value, is_packed),
                Shape::Map { key } => {
                    self.entries(field.number, (key, field.kind), value, &field.rules)
                }
            }
            self.locate(known, || Step::Key(field.name.clone()));
            next += 1;
        }
        self.members.truncate(start);
    }

    fn collect(&mut self, message: &'a Message, members: &'a Map<Json>, is_packed: bool) {
        let start = self.members.len();
        for (key, value) in members {
            match message.field(key) {
                Some(field) if value.is_null() && !field.takes_null() => {}
                Some(field) => self.members.push((field, value)),
                None if is_packed && key == TYPE_KEY => {}
                None if self.faults.len() >= MAX_FAULTS => {}
                None => {
                    let names = list(message.fields.iter().map(|field| &field.name));
                    let phrase = format!("is no field of `{}`, which has {names}", message.name);
                    let path = [Step::Key(key.clone())];
                    self.faults.push(Violation::backend(&path, "additionalProperties", phrase));
                }
            }
        }
        let set = self.members.get_mut(start..).unwrap_or_default();
        set.sort_unstable_by_key(|(field, _)| field.number);
    }

    /// Checks which fields are set: the members from `start` on.
    fn check_presence(&mut self, message: &Message, start: usize) {
        let set = self.members.get(start..).unwrap_or_default();
        let value_of = |field: &Field| {
            let found = set.binary_search_by_key(&field.number, |(field, _)| field.number).ok()?;
            Some(set.get(found)?.1)
        };
        let mut faults = Vec::new();
        for pair in set.windows(2) {
            if let [(field, _), (next, _)] = pair
                && field.number == next.number
            {
                let phrase =
                    format!("must not have both `{}` and `{}`", field.name, field.proto_name);
                faults.push(("additionalProperties", phrase));
            }
        }
        if message.has_labelled_fields {
            let needed = message.fields.iter().filter(|field| field.need == Need::Labelled);
            let missing = needed.filter(|field| value_of(field).is_none());
            faults.extend(missing.map(|field| ("required", format!("must have `{}`", field.name))));
        }
        let may_clash = set.iter().filter(|(field, _)| field.oneof.is_some()).count() > 1;
        for choice in message.choices.iter().filter(|choice| may_clash || choice.oneof.is_none()) {
            let given = message.members(choice).filter_map(|field| Some((field, value_of(field)?)));
            if let Some(amount) = self.amount_wanted(choice, given) {
                let names = list(message.members(choice).map(|field| &field.name));
                faults.push(("oneOf", format!("must set {amount} one of {names}")));
            }
        }
        faults.iter().for_each(|(keyword, phrase)| self.refuse(keyword, phrase));
    }

    /// How many members a choice wants, if it has another number of them. That a required one has
    /// none at all is left to the schema, which knows whether the message is a partial update.
    fn amount_wanted<'b>(
        &self,
        choice: &Choice,
        given: impl Iterator<Item = (&'b Field, &'b Json)>,
    ) -> Option<&'static str> {
        if choice.oneof.is_some() {
            return (given.count() > 1).then_some("at most");
        }
        let is_zero = |field: &Field, value: &Json| match value {
            _ if field.has_presence => false,
            Json::Array(items) => items.is_empty(),
            Json::Object(entries) => entries.is_empty(),
            _ => Scalar::read(self.types, field.kind, value).is_ok_and(|scalar| scalar.is_zero()),
        };
        let counts = given.fold((0, 0), |(given, set), (field, value)| {
            (given + 1, set + usize::from(!is_zero(field, value)))
        });
        match counts {
            _ if !self.applies_rules => None,
            (_, 2..) => Some("at most"),
            (1.., 0) if choice.is_required => Some("a value other than zero or empty in exactly"),
            _ => None,
        }
    }

    fn single(&mut self, field: &Field, value: &'a Json, rules: &Rules, keeps_zero: bool) {
        if field.is_group {
            self.sink.key(field.number, WireType::StartGroup);
            self.body(field.kind, value, rules);
            self.sink.key(field.number, WireType::EndGroup);
        } else {
            self.record(field.number, field.kind, value, rules, keeps_zero);
        }
    }

    pub(super) fn record(
        &mut self,
        number: u32,
        kind: Kind,
        value: &'a Json,
        rules: &Rules,
        keeps_zero: bool,
    ) {
        let Some(primitive) = kind.on_the_wire() else {
            let start = self.sink.open(number);
            self.body(kind, value, rules);
            return self.sink.close(start);
        };
        if let Some(scalar) = self.scalar(kind, value, rules)
            && (keeps_zero || !scalar.is_zero())
        {
            self.sink.record(number, scalar.payload(primitive));
        }
    }

    pub(super) fn scalar(
        &mut self,
        kind: Kind,
        value: &'a Json,
        rules: &Rules,
    ) -> Option<Scalar<'a>> {
        match Scalar::read(self.types, kind, value) {
            Ok(scalar) => {
                self.enforce(rules.fault_within(&scalar, &self.budget));
                Some(scalar)
            }
            Err((keyword, phrase)) => {
                self.refuse(keyword, &phrase);
                None
            }
        }
    }

    pub(super) fn enforce(&mut self, fault: Option<Mismatch>) {
        if let Some((keyword, phrase)) = fault.filter(|_| self.applies_rules) {
            self.refuse(keyword, &phrase);
        }
    }

    fn list(&mut self, field: &Field, value: &'a Json, is_packed: bool) {
        let Some(items) = value.as_array() else { return self.refuse("type", "must be a list") };
        self.enforce(field.rules.fault_of_list(self.types, field.kind, items));
        let rules = field.rules.items();
        let packing = field.kind.on_the_wire().filter(|_| is_packed && !items.is_empty());
        let start = packing.map(|_| self.sink.open(field.number));
        for (index, item) in items.iter().enumerate() {
            let known = self.faults.len();
            match packing {
                Some(primitive) => self.packed_item(field.kind, primitive, item, rules),
                None => self.single(field, item, rules, true),
            }
            self.locate(known, || Step::Index(index));
        }
        if let Some(start) = start {
            self.sink.close(start);
        }
    }

    fn packed_item(&mut self, kind: Kind, primitive: Primitive, item: &'a Json, rules: &Rules) {
        if let Some(scalar) = self.scalar(kind, item, rules) {
            self.sink.value(scalar.payload(primitive));
        }
    }

    pub(super) fn entries(
        &mut self,
        number: u32,
        (key_type, kind): (Primitive, Kind),
        value: &'a Json,
        rules: &Rules,
    ) {
        let Some(entries) = value.as_object() else {
            return self.refuse("type", "must be an object");
        };
        self.enforce(rules.fault_of_map(entries.len()));
        for (key, entry) in entries {
            let known = self.faults.len();
            let start = self.sink.open(number);
            self.key(key_type, key, rules.keys());
            self.record(2, kind, entry, rules.items(), true);
            self.sink.close(start);
            self.locate(known, || Step::Key(key.clone()));
        }
    }

    fn key(&mut self, key_type: Primitive, key: &str, rules: &Rules) {
        let fault = match Scalar::read_key(key_type, key) {
            Ok(key) => {
                self.sink.record(1, key.payload(key_type));
                rules.fault_within(&key, &self.budget).filter(|_| self.applies_rules)
            }
            Err(mismatch) => Some(mismatch),
        };
        if let Some((_, phrase)) = fault {
            self.refuse("propertyNames", &format!("has a key that {phrase}"));
        }
    }
}
