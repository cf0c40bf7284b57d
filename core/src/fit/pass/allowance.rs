//! How much of the source one pass may spell out. The rest is described.

use super::Trim;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allowance {
    /// Objects and arrays inside each other.
    pub(crate) levels: usize,
    /// The level that a definition may reach down to. Where it would go deeper, it is inlined, so
    /// that `levels` cuts it there alone.
    pub(crate) reach: usize,
    /// References followed one after another.
    pub(crate) references: usize,
    pub(crate) reference_bytes: usize,
    pub(crate) keeps_references: bool,
    /// Members of one enum.
    pub(crate) enum_size: usize,
    /// Members of all enums. The first to come get them.
    pub(crate) enum_values: usize,
    /// Properties of one object.
    pub(crate) width: usize,
    /// Nodes in the tree. Merging can multiply them without any reference.
    pub(crate) nodes: usize,
    /// A constraint may have been left out of a definition, so a reference under `not` is unsafe.
    pub(crate) doubts_references: bool,
    pub(crate) trim: Trim,
}
