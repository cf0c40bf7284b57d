//! The short path, for the many calls that are valid and need nothing restored, repaired or added.

use super::tool::Tool;
use super::{Call, Toolset};
use crate::call::{CallOptions, Refusal, envelope, keys};
use crate::json::Parsed;

/// A larger call gains nothing here, and one that is invalid would be validated once more.
const MOST_BYTES: usize = 4096;

impl Toolset {
    /// The call, if every step of the whole path would leave `text` as it is. `sent` is its value.
    #[inline]
    pub(super) fn accept_as_sent<'a>(
        &self,
        tool: &Tool,
        (name, text): (&'a str, &'a str),
        sent: &Parsed,
        options: &CallOptions,
    ) -> Result<Option<Call<'a>>, Refusal> {
        let usual = &self.settings.options;
        let only_validates = tool.only_validates()
            && tool.source_name == name
            && !usual.apply_defaults
            && options.validate.unwrap_or(usual.validate);
        let is_plain = text.len() <= MOST_BYTES
            && !text.starts_with('\u{feff}')
            && !sent.was_sloppy
            && !sent.has_unusual_numbers;
        let Some(members) = sent.value.as_object().filter(|_| only_validates && is_plain) else {
            return Ok(None);
        };
        if envelope::has_suspect_key(members, [name; 2], || tool.tree.resolved(tool.fitted.root)) {
            return Ok(None);
        }
        let validation = self.validation(tool, options.pattern_dialect());
        if keys::may_be_misspelt(&validation, &sent.value) {
            return Ok(None);
        }
        let is_valid = validation.is_valid(&sent.value, usual.limits.depth);
        let is_valid = is_valid.map_err(|violation| Refusal::new(&tool.tree, vec![violation]))?;
        Ok(is_valid.then(|| Call {
            name: name.into(),
            server: tool.server.as_deref().map(str::to_owned),
            arguments: text.into(),
            headers: Vec::new(),
            repairs: Vec::new(),
            request: None,
        }))
    }
}
