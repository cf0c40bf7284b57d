//! A list cut down to the tool that is called, for an instance that will judge no other call.

use jiter::{Jiter, Peek};

use crate::fit::options::Options;
use crate::fit::profile::Compiled;
use crate::mcp::{Filter, scan};

/// `response`, which has the first page, as a whole list of the tool `name`. `None` if the other
/// tools may matter to it: they do to a tool that is renamed, and to one that shares their budget.
pub(super) fn list_of(
    name: &str,
    response: &str,
    filter: &mut Filter,
    options: &Options,
) -> Option<String> {
    if Compiled::for_target(&options.target).ok()?.allowed.strict_budget.is_some() {
        return None;
    }
    let mut reader = Reader { text: response, tokens: Jiter::new(response.as_bytes()) };
    let mut tools = Vec::new();
    let result = reader.enter("result", |reader| {
        reader.enter("tools", |reader| reader.collect_named(name, &mut tools)).map(drop)
    })?;
    let list = format!(r#"{{"tools":[{}]}}"#, tools.join(","));
    filter.fit_ahead(&list, name).then(|| scan::splice(response, vec![(result, list.into())]))
}

/// Goes through the list once, where `scan` would once for each level. It gives `None` for anything
/// unusual, which the filter then reads whole.
struct Reader<'a> {
    text: &'a str,
    tokens: Jiter<'a>,
}

impl<'a> Reader<'a> {
    /// Reads an object, with `read` for its one member `name`, and gives that member's text.
    fn enter(
        &mut self,
        name: &str,
        mut read: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<&'a str> {
        let mut found = None;
        let mut next = self.tokens.next_object().ok()?;
        while let Some(key) = next {
            if key == name && found.is_none() {
                self.tokens.peek().ok()?;
                let start = self.tokens.current_index();
                read(self)?;
                found = self.text.get(start..self.tokens.current_index());
            } else if key.eq_ignore_ascii_case(name) || !key.is_ascii() {
                return None;
            } else {
                self.tokens.next_skip().ok()?;
            }
            next = self.tokens.next_key().ok()?;
        }
        found
    }

    /// Reads a list of tools, and keeps the text of those called `name`.
    fn collect_named(&mut self, name: &str, tools: &mut Vec<&'a str>) -> Option<()> {
        let mut next = self.tokens.next_array().ok()?;
        while next == Some(Peek::Object) {
            let start = self.tokens.current_index();
            let written = self.enter("name", |reader| reader.tokens.next_skip().ok())?;
            if scan::string(written)? == name {
                tools.push(self.text.get(start..self.tokens.current_index())?);
            }
            next = self.tokens.array_step().ok()?;
        }
        next.is_none().then_some(())
    }
}
