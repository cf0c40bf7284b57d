//! What a caller can choose.

use serde::{Deserialize, Deserializer};

use crate::diagnostic::{Limits, optional_bound};
use crate::fit::profile::Target;
use crate::schema::Nullable;

/// Options of [`fit`](crate::fit) and [`check`](crate::check).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// `portable` by default.
    pub target: Target,
    /// How null is spelled. By default, as the target wants it.
    pub nullable: Option<Nullable>,
    /// Whether `call` validates. On by default. Without it, the schema does not judge a call, and
    /// only the repairs that need no verdict are made, such as those of keys.
    pub validate: bool,
    /// Whether `call` mends slips that have one reading. On by default.
    pub repair: bool,
    /// Whether `x-mcp-header` is advertised on `number` properties, which current clients refuse.
    pub number_headers: bool,
    /// Whether `call` fills in declared defaults.
    pub apply_defaults: bool,
    /// Whether `call` enforces `format`.
    pub assert_formats: bool,
    /// What a host puts before each tool's name. Only its length counts, and JSON may give just that.
    #[serde(deserialize_with = "prefix_or_length")]
    pub name_prefix: String,
    /// A budget for each input schema. By default the target's, if it has one; 0 for none.
    #[serde(deserialize_with = "optional_bound")]
    pub max_bytes: Option<usize>,
    /// How large an input may be.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::default(),
            nullable: None,
            validate: true,
            repair: true,
            number_headers: false,
            apply_defaults: false,
            assert_formats: false,
            name_prefix: String::new(),
            max_bytes: None,
            limits: Limits::default(),
        }
    }
}

fn prefix_or_length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected the prefix itself, or its length up to 255")]
    enum Given {
        Prefix(String),
        Length(u8),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::Prefix(prefix) => prefix,
        Given::Length(length) => "_".repeat(length.into()),
    })
}
