//! What [`from_graphql`](super::from_graphql) takes.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Scalars;
use super::ordered::Ordered;
use crate::diagnostic::Limits;
use crate::json::Json;
use crate::sources::selection::Selection;

/// A schema, its operations, and how to make tools of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Options {
    /// SDL in one or several files, or the JSON result of an introspection query.
    pub schema: Sources,
    /// Operations, and the fragments that they share.
    pub operations: Sources,
    /// The operations to make tools of. All of them by default.
    pub include: Selection,
    /// The operations to leave out.
    pub exclude: Selection,
    /// What custom scalars take. Without an entry, a scalar takes a string.
    pub scalars: Scalars,
    /// How tools are named.
    pub naming: Naming,
    /// Whether to leave mutations out.
    pub exclude_mutations: bool,
    /// Whether a variable whose type is an input object refuses null. It can still be left out.
    pub non_null_input_objects: bool,
    /// Whether tools get an `outputSchema`.
    pub output_schemas: bool,
    /// Arguments to mirror into HTTP headers: a path such as `input.region`, and the header's name.
    pub headers: BTreeMap<String, String>,
    /// How large the input may be.
    pub limits: Limits,
}

/// How a tool's name is made from its operation's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Naming {
    /// Unchanged: `GetUserByID`.
    #[default]
    Operation,
    /// As Cosmo's router names it: `execute_operation_get_user_by_id`.
    Cosmo,
    /// As Cosmo's router does with `omit_tool_name_prefix`: `get_user_by_id`.
    CosmoUnprefixed,
}

/// Texts, from a single string or from pairs of a file's name and its text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Ordered")]
pub struct Sources(Vec<(Option<String>, String)>);

impl Sources {
    pub(super) fn iter(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.0.iter().map(|(name, text)| (name.as_deref(), text.as_str()))
    }

    pub(super) fn bytes(&self) -> usize {
        self.iter().map(|(name, text)| name.map_or(0, str::len) + text.len()).sum()
    }
}

impl From<&str> for Sources {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Sources {
    fn from(text: String) -> Self {
        Self(vec![(None, text)])
    }
}

impl<N: Into<String>, T: Into<String>> FromIterator<(N, T)> for Sources {
    fn from_iter<I: IntoIterator<Item = (N, T)>>(files: I) -> Self {
        Self(files.into_iter().map(|(name, text)| (Some(name.into()), text.into())).collect())
    }
}

impl TryFrom<Ordered> for Sources {
    type Error = String;

    fn try_from(Ordered(value): Ordered) -> Result<Self, String> {
        let mut bodies = [Some(&value), value.get("data")].into_iter().flatten();
        let is_introspection =
            bodies.any(|it| it.get("__schema").and_then(Json::as_object).is_some());
        match &value {
            Json::String(text) => Ok(text.as_str().into()),
            _ if is_introspection => Ok(value.to_string().into()),
            Json::Object(files) => files
                .iter()
                .map(|(name, text)| match text {
                    Json::String(text) => Ok((name.as_str(), text.as_str())),
                    _ => Err(format!("the file `{name}` must be given as its text, in a string")),
                })
                .collect(),
            _ => Err("expected a text, or an object that maps file names to texts".to_owned()),
        }
    }
}
