//! The short path, for the many results that are only text.

use super::{CONTENT, Fitting, IS_ERROR};
use crate::json::Json;

impl Fitting<'_> {
    /// Whether `sent` is so plain that reshaping would surely leave it as it is.
    pub(super) fn is_plain_text(&self, sent: &Json) -> bool {
        let Some(members) = sent.as_object().filter(|_| self.output.is_none()) else {
            return false;
        };
        let is_plain = |key: &str, value: &Json| match key {
            CONTENT => value.as_array().is_some_and(|blocks| blocks.iter().all(is_plain_block)),
            IS_ERROR => matches!(value, Json::Bool(_)),
            "resultType" => value.as_str() == Some("complete"),
            _ => false,
        };
        members.contains_key(CONTENT)
            && (!self.names_revision || members.contains_key("resultType"))
            && members.iter().all(|(key, value)| is_plain(key, value))
    }
}

fn is_plain_block(block: &Json) -> bool {
    block.as_object().is_some_and(|members| members.len() == 2)
        && block.get("type").and_then(Json::as_str) == Some("text")
        && block.get("text").and_then(Json::as_str).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Limits;
    use crate::json::parse;

    #[test]
    fn it_passes_only_what_reshaping_leaves_alone() {
        let blocks = [
            "",
            r#"{"type":"text","text":"a"},{"text":"","type":"text"}"#,
            r#"{"type":"text","text":1}"#,
            r#"{"type":"text","text":"a","annotations":1}"#,
            r#"{"type":"error","text":"a"}"#,
            "null",
        ];
        let others = [
            "",
            r#","isError":true"#,
            r#","isError":"true""#,
            r#","resultType":"complete""#,
            r#","structuredContent":[1]"#,
        ];
        let (limits, mut passed) = (Limits::default(), 0);
        for (blocks, other) in blocks.iter().flat_map(|it| others.map(|other| (it, other))) {
            let sent = parse(&format!(r#"{{"content":[{blocks}]{other}}}"#), 8).unwrap().value;
            for names_revision in [false, true] {
                let fitting = Fitting { output: None, limits: &limits, names_revision };
                if fitting.is_plain_text(&sent) {
                    assert!(fitting.reshape(&sent, &mut Vec::new()).is_none(), "{sent}");
                    passed += 1;
                }
            }
        }
        assert_eq!(passed, 8);
    }
}
