//! What every rewrite provides.

use std::any::Any;

use super::pass::{Draft, Pass, Position};
use super::plan::{Branch, CodecId, Comparison, Found, Inbound, Locator, Outbound, Part};
use super::rules::OwnRule;
use crate::json::Json;
use crate::schema::{Node, Types};

/// A change to a schema, with its inverse. The functions without `self` make the change. A value of
/// the type is a codec: it carries the values of one subschema that was changed.
pub(crate) trait Rewrite: Any + Send + Sync {
    /// The rules of a profile that only this rewrite heeds.
    fn rules() -> &'static [OwnRule]
    where
        Self: Sized,
    {
        &[]
    }

    /// The advertised form of a source node whose values have `types`. `Err` leaves the node to the
    /// next rewrite.
    fn apply(_: &mut Pass<'_>, node: Node, _: Types, _: Position) -> Result<Draft, Node>
    where
        Self: Sized,
    {
        Err(node)
    }

    /// Is given each draft that is still nullable, where the target has no null.
    fn without_null(_: &mut Pass<'_>, draft: Draft, _: Position) -> Draft
    where
        Self: Sized,
    {
        draft
    }

    /// Runs last, when every node has its advertised form.
    fn revise(_: &mut Pass<'_>)
    where
        Self: Sized,
    {
    }

    /// A source value, as the model would write it.
    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json;

    /// The source value for one that the model wrote, which is never null. What cannot be restored
    /// is given back for validation to judge.
    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json;

    /// Moves a violation on to where the model wrote the value, and gives the codec there. At the
    /// end of its path, says what the model must write.
    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId>;

    /// How a part of the value is named and encoded. `ask` puts the same question to another codec.
    fn part(&self, part: Part<'_>, ask: &dyn Fn(Option<CodecId>) -> Option<Found>)
    -> Option<Found>;

    /// The codecs that it hands parts to, if that is all it does. It is dropped if they do nothing.
    fn only_delegates_to(&self) -> Option<Vec<CodecId>> {
        None
    }

    /// The alternatives, if it is a union.
    fn branches(&self) -> &[Branch] {
        &[]
    }

    /// Whether a value may fit both it and another branch of a union, and be restored differently
    /// by the two. If so it is wrapped in an object, which is always safe.
    fn is_confusable(&self, _: &Comparison<'_>) -> bool {
        true
    }

    /// The key for that object, if a general one will not do.
    fn tag(&self) -> Option<&'static str> {
        None
    }
}

impl dyn Rewrite {
    pub(crate) fn as_a<R: Rewrite>(&self) -> Option<&R> {
        (self as &dyn Any).downcast_ref()
    }
}

/// The functions of one [`Rewrite`] that need no codec.
pub(crate) struct Registered {
    pub(crate) rules: fn() -> &'static [OwnRule],
    pub(crate) apply: fn(&mut Pass<'_>, Node, Types, Position) -> Result<Draft, Node>,
    pub(crate) without_null: fn(&mut Pass<'_>, Draft, Position) -> Draft,
    pub(crate) revise: fn(&mut Pass<'_>),
}

pub(crate) const fn register<R: Rewrite>() -> Registered {
    Registered {
        rules: R::rules,
        apply: R::apply,
        without_null: R::without_null,
        revise: R::revise,
    }
}
