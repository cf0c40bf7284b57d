//! Finds a definition that is not where its reference says.

use super::DATA_KEYWORDS;
use crate::json::pointer::{step, unescape};
use crate::json::{Json, Map, Text};

/// The keys under which generators put definitions. OpenAPI has `schemas` in `components`.
const TABLES: [&str; 3] = ["$defs", "definitions", "schemas"];

#[derive(Clone)]
pub(super) struct Stray {
    pub(super) schema: Json,
    /// The reference tokens that lead to it from the schema's root, or else from the tool.
    pub(super) path: Vec<Text>,
    pub(super) is_in_tool: bool,
}

impl Stray {
    fn follow(mut self, tokens: &[Text]) -> Option<Self> {
        for token in tokens {
            self.schema = step(&self.schema, token)?.clone();
            self.path.push(token.clone());
        }
        Some(self)
    }
}

pub(super) struct Strays {
    root: Stray,
    /// Every definition by its name. `None` where two of one name differ.
    definitions: Map<Option<Stray>>,
}

impl Strays {
    pub(super) fn new(root: &Json, tool: &Map<Json>) -> Self {
        let start = Stray { schema: root.clone(), path: Vec::new(), is_in_tool: false };
        let mut strays = Self { root: start, definitions: Map::default() };
        strays.gather(root, &mut Vec::new(), false);
        for key in ["$defs", "definitions", "components"] {
            if let Some((key, value)) = tool.get_key_value(key) {
                strays.gather(value, &mut vec![key.clone()], true);
            }
        }
        strays
    }

    fn gather(&mut self, value: &Json, path: &mut Vec<Text>, is_in_tool: bool) {
        let is_table = match &path[..] {
            [.., outer, key] if outer == "properties" => key == "$defs",
            [.., key] if DATA_KEYWORDS.contains(&key.as_str()) => return,
            [.., key] => TABLES.contains(&key.as_str()),
            [] => false,
        };
        let items = (0_usize..).zip(value.as_array().unwrap_or_default());
        let items = items.map(|(index, item)| (Text::from(index.to_string()), item));
        let members = value.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
        for (token, child) in items.chain(members) {
            path.push(token.clone());
            match self.definitions.get_mut(&token) {
                _ if !is_table => {}
                Some(known) => drop(known.take_if(|known| known.schema != *child)),
                None => {
                    let found = Stray { schema: child.clone(), path: path.clone(), is_in_tool };
                    self.definitions.insert(token, Some(found));
                }
            }
            self.gather(child, path, is_in_tool);
            path.pop();
        }
    }

    /// What `reference` means in the subschema at the pointer `from`.
    pub(super) fn find(&self, reference: &str, from: &str) -> Option<Stray> {
        let is_name = !reference.contains(['/', ':', '#']);
        let pointer = reference.strip_prefix('#').or(is_name.then_some(reference))?;
        let wanted = tokens(&percent_encoding::percent_decode_str(pointer).decode_utf8_lossy());
        // A schema that was pasted into another still refers from its own root. The innermost wins.
        let (mut around, mut nearest) = (self.root.clone(), None);
        for token in tokens(from).into_iter().filter(|_| wanted.len() > 1) {
            let Some(inner) = around.follow(&[token]) else { break };
            nearest = inner.clone().follow(&wanted).or(nearest);
            around = inner;
        }
        // Go names a generic type with its package's path, and does not escape the slashes.
        let unescaped = || {
            let table = wanted.iter().position(|token| TABLES.contains(&token.as_str()))?;
            let name: Vec<&str> = wanted.iter().skip(table + 1).map(Text::as_str).collect();
            self.definitions.get(&name.join("/"))?.clone()
        };
        nearest.or_else(unescaped).or_else(|| {
            let table = wanted.iter().rposition(|token| TABLES.contains(&token.as_str()));
            let (name, below) = wanted.get(table.map_or(0, |it| it + 1)..)?.split_first()?;
            self.definitions.get(name)?.clone()?.follow(below)
        })
    }
}

fn tokens(pointer: &str) -> Vec<Text> {
    pointer.trim_start_matches('/').split('/').map(|token| unescape(token).into()).collect()
}
