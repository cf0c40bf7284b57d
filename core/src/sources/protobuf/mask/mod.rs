//! `google.protobuf.FieldMask`. A model writes one string, with fields in lowerCamelCase and map keys
//! as they are. A backend gets a list of paths, with fields under their proto names.

mod fields;
mod syntax;

pub(super) use fields::writable_names;
use fields::{Meaning, follow, name_in_mask};
use syntax::{EVERYTHING, in_backticks, is_identifier, without_needless_backticks};
pub(super) use syntax::{to_protojson, to_snake_case};

use super::methods::Update;
use super::types::{MessageId, Types};
use crate::diagnostic::Error;
use crate::json::{Json, Step};

/// Far more than any mask needs. Each path costs many times its length to read.
const MAX_BYTES: usize = 64 << 10;

/// The paths of a mask: `"vibe,someField"` has `vibe` and `some_field`. It knows no message, so it
/// takes a name for a field's unless it is in backticks, as in ``labels.`teamName` ``.
///
/// # Errors
///
/// If `text` is neither empty, `*` nor lowerCamelCase paths joined by commas.
pub fn field_mask_to_paths(text: &str) -> Result<Vec<String>, Error> {
    let paths = Masks::new(&Types::default()).to_paths(text);
    paths.map_err(|rule| Error::input(format!("{text:?} is not a field mask: it {rule}")))
}

/// The inverse of [`field_mask_to_paths`].
///
/// # Errors
///
/// If a path is malformed, as `a..b` is, or `*` is not alone.
pub fn field_mask_from_paths<S: AsRef<str>>(paths: &[S]) -> Result<String, Error> {
    let is_malformed = |path: &&str| !is_path(&syntax::segments(path));
    match paths.iter().map(AsRef::as_ref).find(is_malformed) {
        Some(path) if path != EVERYTHING || paths.len() > 1 => Err(Error::input(format!(
            "the field mask path {path:?} is malformed; a path is field names and map keys joined \
             by dots, a key with a dot, a comma or a blank is in backticks, and `*` stands alone"
        ))),
        _ => Ok(Masks::new(&Types::default()).to_text(paths)),
    }
}

/// Protojson's string for `paths`, or the requirement that one of them breaks.
pub(super) fn join_as_protojson(paths: &[String]) -> Result<String, String> {
    let convert = |(path, place): (&String, usize)| {
        to_protojson(path).ok_or_else(|| {
            format!(
                "cannot be sent to this backend: its encoding, protojson, would change path {place}, \
                 in which a name or a key has a capital letter, a comma, or an underscore that \
                 lowerCamelCase cannot stand for; name the whole map or message around it, and \
                 give all of its value"
            )
        })
    };
    Ok(paths.iter().zip(1..).map(convert).collect::<Result<Vec<_>, _>>()?.join(","))
}

/// The paths that a backend means by a mask in a JSON reply: protojson's string, or pbjson's object.
pub(super) fn paths_in_reply(mask: &Json) -> Option<Vec<String>> {
    match mask.as_str() {
        Some(text) => {
            Some(syntax::paths(text).map(str::trim).map(syntax::from_protojson).collect())
        }
        None => Some(listed(mask)?.into_iter().map(str::to_owned).collect()),
    }
}

/// The strings in `{"paths": [...]}`, in a list, or alone.
fn listed(mask: &Json) -> Option<Vec<&str>> {
    let list = match mask.as_object() {
        Some(members) if members.is_empty() => return Some(Vec::new()),
        Some(members) if members.len() == 1 => members.get("paths")?,
        _ => mask,
    };
    list.as_array().unwrap_or(std::slice::from_ref(list)).iter().map(Json::as_str).collect()
}

/// Reads and writes the masks of one message.
#[derive(Clone, Copy)]
pub(super) struct Masks<'a> {
    pub(super) types: &'a Types,
    /// The one mask whose resource is known. The paths of any other may start at any message.
    pub(super) update: Option<&'a Update>,
    /// Whether the paths of that mask must be fields of its resource.
    pub(super) checks_paths: bool,
}

impl<'a> Masks<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        Self { types, update: None, checks_paths: false }
    }

    /// For the mask at `path` in the message.
    pub(super) fn at(self, path: &[Step]) -> Self {
        let is_there = |update: &&Update| matches!(path, [Step::Key(key)] if *key == update.mask);
        Self { update: self.update.filter(is_there), ..self }
    }

    /// The paths for the backend, or the requirement that `text` breaks, which quotes none of it.
    pub(super) fn to_paths(self, text: &str) -> Result<Vec<String>, String> {
        self.read(text, false)
    }

    /// The text for a model. A malformed path is kept whole, in backticks.
    pub(super) fn to_text(self, paths: &[impl AsRef<str>]) -> String {
        paths.iter().map(|path| self.write_path(path.as_ref())).collect::<Vec<_>>().join(",")
    }

    /// What a mask in another form can only mean: `{"paths": [...]}`, a list, or a string with
    /// snake_case or with blanks around its commas. `None` if it is right as it is, or is no mask.
    pub(super) fn repaired(self, mask: &Json) -> Option<String> {
        if mask.as_str().is_some_and(|text| text.trim() == text && self.to_paths(text).is_ok()) {
            return None;
        }
        let joined = listed(mask)?.join(",");
        // A path that names no field is still respelled, so that the refusal is about that path.
        let unchecked = Self { checks_paths: false, ..self };
        Some(self.to_text(&unchecked.read(&joined, true).ok()?))
    }

    /// With `is_lenient`, it takes snake_case, and blanks around commas.
    fn read(self, text: &str, is_lenient: bool) -> Result<Vec<String>, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("must have at most {MAX_BYTES} bytes"));
        }
        let paths = syntax::paths(text).map(|path| if is_lenient { path.trim() } else { path });
        let paths: Vec<_> = paths.collect();
        if paths == [EVERYTHING] {
            return Ok(vec![EVERYTHING.to_owned()]);
        }
        let read = |(path, place)| self.read_path(path, place, is_lenient);
        paths.into_iter().zip(1..).map(read).collect()
    }

    fn read_path(self, path: &str, place: usize, takes_snake_case: bool) -> Result<String, String> {
        let segments = syntax::segments(path);
        if !is_path(&segments) {
            return Err(syntax::RULE.to_owned());
        }
        if let Some(resource) = self.resource().filter(|_| self.checks_paths)
            && let Err(end) = follow(self.types, resource, &segments, false)
        {
            let (name, reason) = (&self.types[resource].name, end.describe());
            return Err(format!("must name fields of `{name}`, but path {place} {reason}"));
        }
        let read = |(segment, meaning)| read_segment(segment, meaning, takes_snake_case);
        let mut readings = self.readings(&segments).into_iter().map(|meanings| {
            Some(
                segments
                    .iter()
                    .copied()
                    .zip(meanings)
                    .map(read)
                    .collect::<Option<Vec<_>>>()?
                    .join("."),
            )
        });
        let first = readings.find_map(|reading| reading).ok_or(syntax::RULE)?;
        if readings.flatten().any(|other| other != first) {
            return Err(format!(
                "must have one meaning, but a name in path {place} could be a map key or one of \
                 several fields; write that name in backticks, exactly as the backend spells it"
            ));
        }
        Ok(first)
    }

    fn write_path(self, path: &str) -> String {
        let segments = syntax::segments(path);
        let is_segment = |&it: &&str| it == EVERYTHING || syntax::is_segment(it);
        if path.len() > MAX_BYTES || !segments.iter().all(is_segment) {
            return in_backticks(path);
        }
        let readings = self.readings(&segments);
        let write = |(index, &segment): (usize, &&str)| {
            let meanings = || readings.iter().filter_map(|meanings| meanings.get(index).copied());
            let expected = match meanings().next() {
                Some(Meaning::Field(message, field)) => name_in_mask(message, field),
                Some(Meaning::Unknown) if is_identifier(segment) => {
                    to_protojson(segment).unwrap_or_else(|| segment.to_owned())
                }
                _ => segment.to_owned(),
            };
            let reads_back =
                |it| read_segment(&expected, it, false).is_some_and(|it| it == segment);
            match is_identifier(segment) && !meanings().all(reads_back) {
                true => in_backticks(segment),
                false => expected,
            }
        };
        segments.iter().enumerate().map(write).collect::<Vec<_>>().join(".")
    }

    /// Each way to take the segments of a path. There is always at least one.
    fn readings(self, segments: &[&str]) -> Vec<Vec<Meaning<'a>>> {
        let from = |root| follow(self.types, root, segments, true).ok();
        if let Some(meanings) = self.resource().and_then(from) {
            return vec![meanings];
        }
        let roots = segments.first().map_or(&[][..], |first| fields::roots(self.types, first));
        let readings: Vec<_> = roots.iter().copied().filter_map(from).collect();
        if readings.is_empty() { vec![vec![Meaning::Unknown; segments.len()]] } else { readings }
    }

    fn resource(self) -> Option<MessageId> {
        self.update.map(|update| update.resource)
    }
}

fn is_path(segments: &[&str]) -> bool {
    segments.first().is_some_and(|first| is_identifier(first) || first.starts_with('`'))
        && segments.iter().all(|segment| syntax::is_segment(segment))
}

/// A segment as the backend spells it. `None` for a field that should be in lowerCamelCase.
fn read_segment(segment: &str, meaning: Meaning<'_>, takes_snake_case: bool) -> Option<String> {
    let is_snake_case = || segment.contains('_') && to_protojson(segment).is_some();
    Some(match meaning {
        Meaning::Key => without_needless_backticks(segment).to_owned(),
        _ if !takes_snake_case && is_identifier(segment) && is_snake_case() => return None,
        Meaning::Field(_, field) => field.proto_name.to_string(),
        Meaning::Unknown => without_needless_backticks(&syntax::from_protojson(segment)).to_owned(),
    })
}
