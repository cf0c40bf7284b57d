//! Fills in declared defaults.

use crate::json::{Json, Map};
use crate::schema::{Id, Keyword};
use crate::validate::Validation;

/// `value` with the defaults of its absent properties, at any depth. A default that its own schema
/// refuses is left out.
pub(super) fn fill(validation: &Validation<'_>, ids: &[Id], value: &Json) -> Json {
    let applied = || validation.applied_with_branches(ids, value);
    match value {
        _ if ids.is_empty() || validation.is_exhausted() => value.clone(),
        Json::Array(items) => {
            let applied = applied();
            let filled =
                |(at, item)| fill(validation, &validation.item_schemas(&applied, at), item);
            Json::array(items.iter().enumerate().map(filled))
        }
        Json::Object(members) => {
            let (applied, mut filled) = (applied(), Map::with_capacity(members.len()));
            for (key, member) in members.iter() {
                let ids = validation.member_schemas(&applied, key);
                filled.insert(key.clone(), fill(validation, &ids, member));
            }
            for (&name, ids) in applied.properties.iter().filter(|(it, _)| value.get(it).is_none())
            {
                if let Some(default) = ids.iter().find_map(|&id| default_of(validation, id)) {
                    // What is added to many objects must not outgrow the call without bound.
                    validation.spend(4 * (name.len() + default.to_string().len()) as u64);
                    filled.insert(name.clone(), default.clone());
                }
            }
            filled.into()
        }
        _ => value.clone(),
    }
}

fn default_of<'a>(validation: &Validation<'a>, id: Id) -> Option<&'a Json> {
    let default = validation.applied(&[id], None).nodes().find_map(|it| it.data(Keyword::Default));
    default.filter(|default| validation.accepts(id, default))
}
