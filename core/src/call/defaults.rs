//! Fills in declared defaults.

use crate::json::Json;
use crate::schema::{Id, Keyword};
use crate::validate::Judge;
use crate::validate::parts::unions;

impl Judge<'_> {
    /// Valid arguments with the defaults of their absent properties. A default that its own schema
    /// refuses is passed over, and so are all of them if together they make the call invalid.
    pub(crate) fn with_defaults(&self, arguments: &Json) -> Option<Json> {
        self.rest();
        Some(self.filled(vec![Id::ROOT], arguments))
            .filter(|filled| filled != arguments && self.is_valid(filled))
    }

    fn filled(&self, mut ids: Vec<Id>, value: &Json) -> Json {
        if ids.is_empty() || self.is_tired() || !matches!(value, Json::Object(_) | Json::Array(_)) {
            return value.clone();
        }
        let parts = loop {
            let parts = self.parts(&ids, value);
            let taken = unions(&parts).filter_map(|(_, branches)| {
                branches.iter().find(|&&branch| self.accepts(branch, value))
            });
            match taken.filter(|branch| !ids.contains(branch)).copied().collect::<Vec<_>>() {
                more if more.is_empty() => break parts,
                more => ids.extend(more),
            }
        };
        let Some(members) = value.as_object() else {
            let items = value.as_array().unwrap_or_default().iter().enumerate();
            return Json::array(
                items.map(|(index, item)| self.filled(Self::schemas_for_item(&parts, index), item)),
            );
        };
        let mut filled: crate::json::Map<Json> = members
            .iter()
            .map(|(key, member)| {
                (key.clone(), self.filled(self.schemas_for_member(&parts, key), member))
            })
            .collect();
        for (name, id) in parts.iter().flat_map(|node| node.properties()) {
            let declared = || {
                self.parts(&[id], &Json::Bool(true))
                    .into_iter()
                    .find_map(|node| node.data(Keyword::Default))
            };
            if let Some(default) = (!filled.contains_key(name))
                .then(declared)
                .flatten()
                .filter(|it| self.accepts(id, it))
            {
                filled.insert(name.clone(), default.clone());
            }
        }
        filled.into()
    }
}
