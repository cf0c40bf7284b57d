//! Keeps "omitted" and "null" apart where the target has one way to write both.

use super::hint::Hint;
use super::record::Null;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Node, Nullable, Operand, Types};

/// The target requires every property, so an optional one is nullable, and null means omitted.
const OPTIONAL_AS_NULL: Code = Code::new("optional-as-null", Grade::Reversible);

/// A required property that may be null is optional, and leaving it out means null.
const NULL_AS_OMITTED: Code = Code::new("null-as-omitted", Grade::Reversible);

/// A property may be omitted or null, and the target has one way to write both. That way means
/// omitted. To send null, the model names the property in the added list `set_to_null`.
const NULL_BY_NAME: Code = Code::new("null-by-name", Grade::Reversible);

/// As `null-by-name`, but the property's default is null, so null comes back as omitted. This is
/// one of the two accepted losses.
const NULL_AS_DEFAULT: Code = Code::new("null-as-default", Grade::Warning);

impl Fitter<'_> {
    /// Decides how a property's null travels, and makes the draft nullable or not to match.
    pub(super) fn place_null(
        &mut self,
        draft: &mut Draft,
        source: Id,
        is_required: bool,
        object: &Node,
    ) -> Null {
        let source = &self.tree[source];
        let (place, has_null_default) =
            (source.place, source.data(Keyword::Default).is_some_and(Json::is_null));
        let is_ambiguous = if self.allowed.all_required && !is_required {
            let takes_null = source.admits.meets(Types::NULL) && !draft.encodes_null;
            draft.node.nullable = draft.node.types != Types::NULL;
            self.tree.note(OPTIONAL_AS_NULL, place, "required and nullable; null means omitted");
            takes_null
        } else {
            self.nullable == Nullable::Omit && std::mem::take(&mut draft.node.nullable)
        };
        let (null, code, message) = match () {
            () if !is_ambiguous => return Null::AsValue,
            () if is_required => {
                (Null::ByOmission, NULL_AS_OMITTED, "optional; leaving it out means null")
            }
            () if has_null_default && !counts_presence(object) => (
                Null::AsDefault,
                NULL_AS_DEFAULT,
                "null comes back as omitted, which its default makes the same",
            ),
            () => (
                Null::ByName,
                NULL_BY_NAME,
                "an explicit null is sent by naming it in an added list",
            ),
        };
        self.tree.note(code, place, message);
        null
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

/// Whether an object may be valid with a property that is null, and invalid without it.
fn counts_presence(object: &Node) -> bool {
    object.assertions().any(|(keyword, _)| {
        keyword.is_in_place()
            || matches!(keyword, Keyword::DependentRequired | Keyword::MinProperties)
    })
}
