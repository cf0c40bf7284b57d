//! Descriptions, defaults, examples and unknown keywords.

use super::hint::{Description, Hint};
use super::redundant::REDUNDANCY_DROPPED;
use super::{Draft, Pass, Position, Trim};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;
use crate::schema::{Keyword, Node, Operand};

/// An annotation that the target does not take is left out. `default`, `examples` and `deprecated`
/// move into the description, as they also do where the value is re-encoded.
pub(super) const ANNOTATION_DROPPED: Code = Code::new("annotation-dropped", Grade::Exact);

/// The target takes nothing beside `$ref` or `anyOf`. The reference goes into an `anyOf`, or the
/// annotations of a union go into its first branch.
const ANNOTATION_MOVED: Code = Code::new("annotation-moved", Grade::Exact);

impl Pass<'_> {
    /// Keeps the annotations that the target takes, and puts the draft's hints in its description.
    /// Gives that description's parts if it may have to be written again.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn annotate(&mut self, draft: &mut Draft, at: Position) -> Option<Description> {
        let (place, trim) = (draft.node.place, self.allowance.trim);
        let (is_encoded, keeps_references) =
            (draft.codec.is_some(), self.allowance.keeps_references);
        let Draft { node, hints, codec, .. } = draft;
        node.entries.retain(|(keyword, operand)| {
            let (name, is_taken) = match (keyword, operand) {
                _ if !keyword.is_annotation() || *keyword == Keyword::Description => return true,
                // Headers are put back once it is known that they can stay.
                (Keyword::Header, _) | (Keyword::Default, Operand::Data(Json::Null)) => {
                    return false;
                }
                _ if !trim.keeps_extras()
                    && !matches!(keyword, Keyword::Default | Keyword::Deprecated) =>
                {
                    return false;
                }
                // OpenAPI's mapping would point at definitions that are gone.
                (_, Operand::Extension(extension))
                    if !keeps_references && extension.0 == "discriminator" =>
                {
                    (extension.0.clone(), false)
                }
                (_, Operand::Extension(extension)) => {
                    let (name, value) = &**extension;
                    let is_known = self.allowed.keywords.has_name(name);
                    (name.clone(), is_known && self.allowed.takes_numbers_in(value))
                }
                (_, Operand::Data(value)) if !self.allowed.takes_numbers_in(value) => {
                    (keyword.text(), false)
                }
                (Keyword::Default | Keyword::Examples, _) if is_encoded => (keyword.text(), false),
                (Keyword::Dialect, _) => {
                    let message = "left out: 2020-12 is the default";
                    self.findings.add_at(REDUNDANCY_DROPPED, place, *keyword, message);
                    return false;
                }
                _ => (keyword.text(), self.allowed.keywords.has(*keyword)),
            };
            if !is_taken {
                let hint = Hint::of(self.tree, *keyword, operand);
                let message = if hint.is_some() {
                    "moved into the description"
                } else {
                    "left out: the target does not take it"
                };
                self.findings.add_at(ANNOTATION_DROPPED, place, name, message);
                hints.extend(hint);
            }
            is_taken
        });
        if trim == Trim::NOTHING && hints.is_empty() {
            return None;
        }
        let own = node.description().and_then(|text| trim.description(text, at.level));
        let mut description = Description { own, hints: std::mem::take(hints), codec: *codec };
        description.write(&trim, node);
        description.is_provisional().then_some(description)
    }

    /// Reports the annotations that will be moved when the node is written.
    pub(super) fn report_moved_annotations(&mut self, node: &Node) {
        let is_bare = (self.allowed.bare_references && node.has(Keyword::Ref))
            || (self.allowed.bare_unions && node.has(Keyword::AnyOf));
        if is_bare && node.entries.len() > 1 {
            let message = "nothing stands beside `$ref` or `anyOf`";
            self.findings.add(ANNOTATION_MOVED, node.place, message);
        }
    }
}
