//! The keywords that a profile may name. A misspelled one would make its rule do nothing.

use crate::schema::Keyword;

/// Those that no [`Keyword`] stands for: of 2020-12, of older drafts, of OpenAPI and of Gemini.
/// Saved profiles rely on each, so none may be taken out.
const OTHERS: &str = "\
    $id $anchor $dynamicAnchor $dynamicRef $defs $vocabulary then else contentSchema \
    id definitions dependencies additionalItems $recursiveAnchor $recursiveRef \
    nullable discriminator example externalDocs xml \
    propertyOrdering";

/// What to say of the first of `names` that is no keyword. `custom` are the profile's own.
pub(super) fn unknown(names: &[String], custom: &[String]) -> Option<String> {
    let name = names.iter().find(|name| !is_known(name) && !custom.contains(name))?;
    Some(format!(
        "unknown keyword `{name}`; check its spelling, or list it in `customKeywords` if it is a vendor's own"
    ))
}

fn is_known(name: &str) -> bool {
    Keyword::named(name) != Keyword::Extension
        || name.starts_with("x-")
        || OTHERS.split(' ').any(|other| other == name)
}
