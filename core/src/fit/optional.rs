//! Keeps "omitted" and "null" apart where the target has one way to write both.

use super::hint::Hint;
use super::record::Null;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::Text;
use crate::schema::{Id, Keyword, Node, Nullable, Operand, Types};

/// The target requires every property, so an optional one is nullable, and null means omitted.
const OPTIONAL_AS_NULL: Code = Code::new("optional-as-null", Grade::Reversible);

/// A required property that may be null is optional, and leaving it out means null.
const NULL_AS_OMITTED: Code = Code::new("null-as-omitted", Grade::Reversible);

/// A property may be omitted or null, and the target has one way to write both. That way means
/// omitted. To send null, the model names the property in the added list `set_to_null`, as the
/// property's description says.
const NULL_BY_NAME: Code = Code::new("null-by-name", Grade::Reversible);

impl Fitter<'_> {
    /// Decides how a property's null travels, and makes the draft nullable or not to match.
    pub(super) fn place_null(&mut self, draft: &mut Draft, source: Id, is_required: bool) -> Null {
        let (place, takes_null) =
            (self.tree[source].place, self.tree[source].admits.meets(Types::NULL));
        let is_ambiguous = if self.allowed.all_required && !is_required {
            draft.node.nullable = draft.node.types != Types::NULL;
            self.tree.note(OPTIONAL_AS_NULL, place, "required and nullable; null means omitted");
            draft
                .hints
                .extend(draft.encodes_null.then(|| Hint::essential("for null, write \"null\"")));
            takes_null && !draft.encodes_null
        } else {
            self.nullable == Nullable::Omit && std::mem::take(&mut draft.node.nullable)
        };
        if !is_ambiguous {
            Null::AsValue
        } else if is_required {
            self.tree.note(NULL_AS_OMITTED, place, "optional; leaving it out means null");
            draft.hints.push(Hint::essential("for null, leave it out"));
            Null::ByOmission
        } else {
            self.tree.note(
                NULL_BY_NAME,
                place,
                "an explicit null is sent by naming it in an added list",
            );
            Null::ByName
        }
    }

    /// The added property in which the model names some of `by_name`, to set them to null.
    pub(super) fn null_list(&mut self, node: &Node, by_name: Vec<Text>, spot: Spot) -> Id {
        let items = self.one_of_names(node, by_name, spot.inside().inside());
        let list = Node::typed(node.place, Types::ARRAY).with(Keyword::Items, Operand::One(items));
        let hint = if self.allowed.all_required {
            "fields to set to null; a null value only leaves a field out"
        } else {
            "fields to set to null"
        };

        self.commit(Draft { hints: vec![Hint::new(hint)], ..list.into() }, spot.inside()).0
    }
}
