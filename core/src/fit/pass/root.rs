//! The rules that bind the root alone.

use super::Pass;
use super::annotation::ANNOTATION_DROPPED;
use crate::diagnostic::{Code, Grade};
use crate::json::Text;
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// The root says `"type": "object"`, and has `properties` where the target wants them. Arguments are
/// always an object.
pub(crate) const ROOT_COMPLETED: Code = Code::new("root-completed", Grade::Exact);

/// The target both demands `properties` and refuses it empty, and the tool has no arguments.
const ROOT_EMPTY: Code = Code::new("root-empty", Grade::Warning);

impl Pass<'_> {
    pub(super) fn takes_root_as_it_is(&self) -> bool {
        let (root, keywords) = (&self.tree[Id::ROOT], &self.allowed.root_keywords);
        root.assertions().all(|(keyword, _)| {
            keywords.has(*keyword) && (*keyword != Keyword::Ref || keywords.is_complete())
        }) && self
            .allowed
            .top_level_names
            .is_none_or(|names| root.properties().all(|(name, _)| names.allows(name)))
    }

    /// Makes it a plain object with the keywords that a root may have. Gives the description if that had to go.
    pub(super) fn conform_root(&mut self, root: &mut Node) -> Option<Text> {
        let (allowed, place) = (self.allowed, root.place);
        let source = &self.tree[Id::ROOT];
        let lacks_properties = allowed.root_properties && !source.has(Keyword::Properties);
        if source.types != Types::OBJECT || source.nullable || lacks_properties {
            self.findings.add(ROOT_COMPLETED, place, "written as a plain object");
        }
        root.nullable = false;
        root.set_types(Types::OBJECT);
        if allowed.root_properties && !root.has(Keyword::Properties) {
            root.set(Keyword::Properties, Operand::Named(Box::default()));
        }
        if allowed.no_empty_properties
            && root.named(Keyword::Properties).is_some_and(|it| it.is_empty())
        {
            let message =
                "has empty `properties`, which one rule needs and another refuses; add an argument";
            self.findings.add(ROOT_EMPTY, place, message);
        }
        let displaced = root
            .description()
            .filter(|_| !allowed.root_keywords.has(Keyword::Description))
            .cloned();
        root.entries.retain(|(keyword, operand)| {
            let name = if let Operand::Extension(extension) = operand {
                extension.0.clone()
            } else {
                keyword.text()
            };
            let is_taken = !keyword.is_annotation() || allowed.root_keywords.has_name(&name);
            if !is_taken {
                let message = if *keyword == Keyword::Description {
                    "moved into the tool's description"
                } else {
                    "left out: the root may not have it"
                };
                self.findings.add_at(ANNOTATION_DROPPED, place, name, message);
            }
            is_taken
        });
        displaced
    }
}
