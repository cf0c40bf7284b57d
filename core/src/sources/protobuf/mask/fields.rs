//! Follows a path through the messages of an API, to tell fields from map keys.

use foldhash::{HashMap, HashSet};

use super::syntax::{self, to_camel_case, to_snake_case, without_needless_backticks};
use crate::sources::protobuf::types::{Field, Kind, Message, MessageId, Shape, Types, list};

/// What one segment of a path is.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Field(&'a Message, &'a Field),
    Key,
    /// It lies in a type whose fields are not known.
    Unknown,
}

/// Why a path does not lead through a message.
pub(super) enum DeadEnd<'a> {
    NoSuchField(&'a Message),
    ReplacedWhole(&'a Field),
}

impl DeadEnd<'_> {
    /// Quotes nothing of the path.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::NoSuchField(message) => {
                let names = writable_names(message, |_| true);
                format!("names no field of `{}`, which has {names}", message.name)
            }
            Self::ReplacedWhole(field) => {
                format!("goes on past `{}`, which is replaced whole", field.name)
            }
        }
    }
}

/// The meaning of each segment of a path that starts at `root`. An update cannot go on into the
/// items of a list, but many a read mask does.
pub(super) fn follow<'a>(
    types: &'a Types,
    root: MessageId,
    segments: &[&str],
    enters_lists: bool,
) -> Result<Vec<Meaning<'a>>, DeadEnd<'a>> {
    let (mut message, mut meanings) = (&types[root], Vec::with_capacity(segments.len()));
    while let Some(segment) = segments.get(meanings.len()) {
        let field = field_named(message, segment).ok_or(DeadEnd::NoSuchField(message))?;
        meanings.push(Meaning::Field(message, field));
        if meanings.len() == segments.len() {
            break;
        }
        let is_map = matches!(field.shape, Shape::Map { .. });
        meanings.extend(is_map.then_some(Meaning::Key));
        match (field.shape, field.kind) {
            (Shape::List { .. }, Kind::Message(inner)) if enters_lists => message = &types[inner],
            (Shape::List { .. }, _) | (Shape::Single, Kind::Primitive(_) | Kind::Enum(_)) => {
                return Err(DeadEnd::ReplacedWhole(field));
            }
            (_, Kind::Message(inner)) => message = &types[inner],
            // After a map of scalars, more segments can only be the rest of a key that has dots.
            (_, Kind::Struct | Kind::Value | Kind::Primitive(_) | Kind::Enum(_)) => {
                meanings.resize(segments.len(), Meaning::Key);
            }
            _ => meanings.resize(segments.len(), Meaning::Unknown),
        }
    }
    Ok(meanings)
}

/// A mask names a field by its proto name, or by that in lowerCamelCase, whatever its `json_name`.
fn field_named<'a>(message: &'a Message, segment: &str) -> Option<&'a Field> {
    let by_proto_name = |name: &str| message.field(name).filter(|field| field.proto_name == name);
    by_proto_name(without_needless_backticks(segment))
        .or_else(|| by_proto_name(&to_snake_case(segment)))
        .or_else(|| message.field(segment).filter(|it| to_camel_case(&it.proto_name) == segment))
}

/// How a mask is expected to name a field of `message`.
pub(super) fn name_in_mask(message: &Message, field: &Field) -> String {
    let camel_case = to_camel_case(&field.proto_name);
    match field_named(message, &camel_case) {
        Some(found) if found.number == field.number => camel_case,
        _ => field.proto_name.to_string(),
    }
}

/// The fields that an update can change, among those that are `wanted`.
pub(crate) fn writable_names(message: &Message, wanted: impl Fn(&Field) -> bool) -> String {
    let is_writable = |it: &&Field| {
        !it.is_output_only && !it.is_immutable && syntax::is_identifier(&it.proto_name)
    };
    let fields = message.fields.iter().filter(is_writable).filter(|field| wanted(field));
    list(fields.map(|field| name_in_mask(message, field)))
}

/// The messages at which a path could start with `segment`.
pub(super) fn roots<'a>(types: &'a Types, segment: &str) -> &'a [MessageId] {
    let by_name = types.mask_roots.get_or_init(|| {
        let (mut by_name, mut seen) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
        for (message, id) in types.messages.iter().zip((0..).map(MessageId)) {
            // Fields of one name and type lead on alike, so one message stands for all that have one.
            let fields = message.fields.iter();
            for field in fields.filter(|it| seen.insert((&it.proto_name, it.shape, it.kind))) {
                by_name.entry(to_camel_case(&field.proto_name)).or_default().push(id);
            }
        }
        by_name
    });
    by_name.get(&to_camel_case(without_needless_backticks(segment))).map_or(&[], Vec::as_slice)
}
