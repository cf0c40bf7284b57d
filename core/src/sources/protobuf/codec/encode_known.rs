//! The encoder's part for the well-known types.

use super::encode::Encoder;
use super::scalar::Scalar;
use super::wire::Payload;
use super::{TYPE_KEY, time};
use crate::json::integer_digits;
use crate::json::{Json, Map, Number, text};
use crate::sources::protobuf::Encoding;
use crate::sources::protobuf::mask::{Masks, join_as_protojson};
use crate::sources::protobuf::rules::Rules;
use crate::sources::protobuf::types::{Kind, Primitive};
use crate::validate::Step;

impl<'a> Encoder<'a> {
    /// Writes the records of a message of any kind.
    pub(super) fn body(&mut self, kind: Kind, value: &'a Json, rules: &Rules) {
        match (kind, value) {
            (Kind::Message(id), Json::Object(members)) => {
                let outside = self.applies_rules;
                self.applies_rules &= !rules.is_ignored;
                self.message(&self.types[id], members, false);
                self.applies_rules = outside;
            }
            (Kind::Any, Json::Object(members)) => self.any(members, rules),
            (Kind::Struct, _) => {
                self.entries(1, (Primitive::String, Kind::Value), value, Rules::NONE);
            }
            (Kind::ListValue, Json::Array(items)) => {
                for item in items.iter() {
                    self.record(1, Kind::Value, item, Rules::NONE, true);
                }
            }
            (Kind::ListValue, _) => self.refuse("type", "must be a list"),
            (Kind::Value, _) => {
                let (number, kind) = match value {
                    Json::Null => (1, Kind::NullValue),
                    Json::Number(number) if is_rounded_by_double(number) => {
                        let phrase = "is an integer that the backend would round, since it holds \
                                      this number as a double; write it as a string";
                        return self.refuse("range", phrase);
                    }
                    Json::Number(_) => (2, Kind::Primitive(Primitive::Double)),
                    Json::String(_) => (3, Kind::Primitive(Primitive::String)),
                    Json::Bool(_) => (4, Kind::Primitive(Primitive::Bool)),
                    Json::Object(_) => (5, Kind::Struct),
                    Json::Array(_) => (6, Kind::ListValue),
                };
                self.record(number, kind, value, Rules::NONE, true);
            }
            (Kind::Wrapper(primitive), _) => {
                self.record(1, Kind::Primitive(primitive), value, rules, false);
            }
            (Kind::Timestamp | Kind::Duration, _) => self.time(kind, value, rules),
            (Kind::FieldMask, _) => self.mask(value),
            _ => self.refuse("type", "must be an object"),
        }
    }

    fn time(&mut self, kind: Kind, value: &'a Json, rules: &Rules) {
        let Some(Scalar::Integer(total)) = self.scalar(kind, value, rules) else { return };
        let (seconds, nanos) = match kind {
            Kind::Timestamp => time::timestamp_fields(total),
            _ => time::duration_fields(total),
        };
        for (number, value) in [(1, seconds), (2, nanos.into())] {
            if value != 0 {
                self.sink.record(number, Payload::Varint(value as u64));
            }
        }
    }

    fn mask(&mut self, value: &Json) {
        if let Err(requirement) = self.write_paths(value) {
            self.refuse("fieldMask", &requirement);
        }
    }

    fn write_paths(&mut self, mask: &Json) -> Result<(), String> {
        let text = mask.as_str().ok_or("must be one string of paths joined by commas")?;
        let is_update_mask = self.update_mask.is_some_and(|it| std::ptr::eq(it, mask));
        let masks = if is_update_mask { self.masks } else { Masks::new(self.types) };
        let paths = masks.to_paths(text)?;
        if self.encoding == Encoding::Protojson {
            self.has_mask_to_respell |= join_as_protojson(&paths)? != text;
        }
        paths.iter().for_each(|path| self.sink.record(1, Payload::Bytes(path.as_bytes())));
        Ok(())
    }

    fn any(&mut self, members: &'a Map<Json>, rules: &Rules) {
        let Some(kind) = self.packed_type(members, rules) else { return };
        let outside = std::mem::replace(&mut self.applies_rules, false);
        let before = self.sink.bytes.len();
        let start = self.sink.open(2);
        match (kind, members.get("value").filter(|_| members.len() == 2)) {
            // Runtimes differ on whether a packed `Empty` has a `value`.
            (Kind::Message(id), Some(Json::Object(value)))
                if value.is_empty() && self.types[id].name == "google.protobuf.Empty" => {}
            (Kind::Message(id), _) => self.message(&self.types[id], members, true),
            (_, Some(value)) => {
                let known = self.faults.len();
                self.body(kind, value, Rules::NONE);
                self.locate(known, || Step::Key(text!("value")));
            }
            (_, None) => self.refuse("required", "must have `@type`, `value` and nothing else"),
        }
        if self.sink.bytes.len() == start {
            self.sink.bytes.truncate(before);
        } else {
            self.sink.close(start);
        }
        self.applies_rules = outside;
    }

    /// Writes the URL of an `Any`, and returns the type to write after it.
    fn packed_type(&mut self, members: &Map<Json>, rules: &Rules) -> Option<Kind> {
        let url = members.get(TYPE_KEY).and_then(Json::as_str);
        let kind = url.and_then(|url| self.types.of_url(url));
        let known = self.faults.len();
        if kind.is_none() && !members.is_empty() {
            let phrase =
                "must be `type.googleapis.com/` and the full name of a message of this API";
            self.refuse("anyType", phrase);
        }
        self.enforce(rules.fault_of(&Scalar::Text(url.unwrap_or_default().into())));
        self.locate(known, || Step::Key(text!(TYPE_KEY)));
        self.sink.record(1, Payload::Bytes(url?.as_bytes()));
        kind
    }
}

/// Whether it is an integer that is neither a double, nor the shortest way to write one.
fn is_rounded_by_double(number: &Number) -> bool {
    let double = number.to_f64();
    let is_changed = |digits| digits != format!("{double}") && digits != format!("{double:.0}");
    number.is_long_integer() && integer_digits(number).is_some_and(is_changed)
}
