//! Every spelling of null, gathered into [`Node::nullable`].

use serde::{Deserialize, Serialize};

use super::{Findings, Id, Keyword, Node, Operand, Tree, Types};
use crate::diagnostic::{Code, Grade};
use crate::json::Json;

/// Null is spelled as the target, or the `nullable` option, wants it. The same calls are accepted.
const NULL_RESPELLED: Code = Code::new("null-respelled", Grade::Exact);

/// `default: null` is left out. It constrains nothing, and several hosts mangle it.
const NULL_DEFAULT_DROPPED: Code = Code::new("null-default-dropped", Grade::Exact);

/// How an advertised schema says that a value may be null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Nullable {
    /// `{"anyOf": [X, {"type": "null"}]}`.
    #[default]
    AnyOf,
    /// `{"type": ["string", "null"]}`, and null in the `enum` if there is one.
    TypeArray,
    /// OpenAPI's `"nullable": true`.
    Keyword,
    /// Not at all. Null is written as an omitted property, or by name in a list.
    Omit,
}

impl Tree {
    /// Takes null out of the node's `type`, `enum` and union. Its parts are settled already.
    pub(super) fn gather_null(&mut self, id: Id, findings: &mut Findings) {
        let source = &self[id];
        if source.data(Keyword::Default).is_some_and(Json::is_null) {
            findings.add_at(NULL_DEFAULT_DROPPED, source.place, Keyword::Default, "left out");
        }
        let in_type = source.has(Keyword::Type) && source.types.meets(Types::NULL);
        let in_enum = source.choices().is_some_and(|values| values.contains(&Json::Null));
        let is_null = |&branch: &Id| self[branch].admits == Types::NULL;
        let in_union =
            source.branches().iter().any(|branch| is_null(branch) || self[*branch].nullable);
        if !(in_type || in_enum || in_union) || source.admits == Types::NONE {
            return;
        }
        let mut node = source.clone();
        if source.admits == Types::NULL {
            if !source.is_only(Keyword::Type) {
                node.reduce_to(Types::NULL);
                node.nullable = false;
                self.null_spellings.push((node.place, None));
                self.replace(id, node);
            }
            return;
        }
        let takes_null = source.admits.meets(Types::NULL);
        let ends_in_null = source.is_only(Keyword::AnyOf)
            && source.branches().split_last().is_some_and(|(last, others)| {
                is_null(last)
                    && self[*last].entries.len() == 1
                    && !others.iter().any(|it| is_null(it) || self[*it].nullable)
            });
        let spelling = match () {
            () if ends_in_null => Some(Nullable::AnyOf),
            () if in_type && !in_union && takes_null && lists_null_last(source) => {
                Some(Nullable::TypeArray)
            }
            () => None,
        };
        self.null_spellings.push((node.place, spelling));
        strip_null(&mut node);
        if in_union {
            self.strip_null_branches(&mut node);
        }
        node.nullable = takes_null;
        // A `oneOf` refuses null if two branches take it, and only one of them may be left.
        if !takes_null && self.admitted(&node).meets(Types::NULL) {
            node.set_types(node.types - Types::NULL);
        }
        self.replace(id, node);
    }

    /// Reports each null that `written` spells otherwise than the source did.
    pub(crate) fn report_respelled_nulls(&self, written: Nullable, findings: &mut Findings) {
        for (place, _) in self.null_spellings.iter().filter(|(_, read)| *read != Some(written)) {
            findings.add(NULL_RESPELLED, *place, "null is spelled another way");
        }
    }

    #[inline(never)]
    fn strip_null_branches(&mut self, node: &mut Node) {
        let mut branches = node.branches().to_vec();
        branches.retain(|&branch| self[branch].admits != Types::NULL);
        for &branch in &branches {
            let plain = Node { nullable: false, ..self[branch].clone() };
            self.replace(branch, plain);
        }
        let has_any_of = node.has(Keyword::AnyOf);
        if let Some(entry) = node
            .entries
            .iter_mut()
            .find(|(keyword, _)| *keyword == Keyword::AnyOf || (!has_any_of && keyword.is_union()))
        {
            let keyword = if branches.len() == 1 { Keyword::AnyOf } else { entry.0 };
            *entry = (keyword, Operand::List(branches));
        }
    }
}

fn lists_null_last(node: &Node) -> bool {
    let last = |keyword: Keyword| node.data(keyword)?.as_array()?.last();
    last(Keyword::Type).and_then(Json::as_str) == Some("null")
        && last(Keyword::Enum).is_none_or(Json::is_null)
}

#[inline(never)]
fn strip_null(node: &mut Node) {
    if let Some(Json::Array(names)) = node.data(Keyword::Type) {
        let others: Vec<Json> =
            names.iter().filter(|name| name.as_str() != Some("null")).cloned().collect();
        let written = if let [only] = &others[..] { only.clone() } else { Json::array(others) };
        node.set_data(Keyword::Type, written);
        node.types = node.types - Types::NULL;
    }
    if let Some(Operand::Data(values)) = node.get_mut(Keyword::Enum) {
        values
            .as_array_mut()
            .into_iter()
            .for_each(|values| values.retain(|value| !value.is_null()));
    }
}
