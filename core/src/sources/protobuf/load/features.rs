//! How a field is encoded, by its file's syntax or by the features of its edition.

use prost_reflect::prost_types::FieldDescriptorProto;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};

use super::declarations::{Declared, Syntax};
use super::outline::OptionsByOrigin;
use crate::sources::protobuf::codec::wire::{self, Payload};

/// Where `FileOptions` and `FieldOptions` have their `features`.
const IN_FILE: u32 = 50;
const IN_FIELD: u32 = 21;

/// Each is a field of `FeatureSet` and one of its values. None is an edition's default.
const IMPLICIT: (u32, u64) = (1, 2);
const LEGACY_REQUIRED: (u32, u64) = (1, 3);
const EXPANDED: (u32, u64) = (3, 2);
const DELIMITED: (u32, u64) = (5, 2);

/// Each holds only for the kinds of field that it can apply to.
pub(super) struct Features {
    pub(super) has_presence: bool,
    pub(super) is_required: bool,
    pub(super) is_packed: bool,
    pub(super) is_delimited: bool,
}

impl Features {
    pub(super) fn of(
        field: &Declared<'_, FieldDescriptorProto>,
        options: &OptionsByOrigin<'_>,
    ) -> Self {
        let Declared { proto, origin, syntax, .. } = field;
        // These features can be set only on a field and on its file.
        let has = |(feature, value)| {
            let set =
                |origin: Option<&[i32]>, number| setting(options.get(origin?)?, number, feature);
            *syntax == Syntax::Editions
                && set(Some(origin), IN_FIELD).or_else(|| set(origin.get(..1), IN_FILE))
                    == Some(value)
        };
        let packed = proto.options.as_ref().and_then(|options| options.packed);
        Self {
            has_presence: *syntax != Syntax::Proto3 && !has(IMPLICIT),
            is_required: proto.label() == Label::Required || has(LEGACY_REQUIRED),
            is_packed: packed.unwrap_or(*syntax != Syntax::Proto2 && !has(EXPANDED)),
            is_delimited: proto.r#type() == Type::Group || has(DELIMITED),
        }
    }
}

/// The value of `feature` in the `FeatureSet` that is field `number` of some encoded options.
fn setting(options: &[u8], number: u32, feature: u32) -> Option<u64> {
    let mut value = None;
    for (found, payload) in wire::records(options).flatten() {
        let (true, Payload::Bytes(features)) = (found == number, payload) else { continue };
        for (found, payload) in wire::records(features).flatten() {
            if let (true, Payload::Varint(set)) = (found == feature, payload) {
                value = Some(set);
            }
        }
    }
    value
}
