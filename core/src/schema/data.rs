//! The part of reading that checks and tidies the members which hold no subschema.

use super::dialect::{DIALECT_UPGRADED, KEYWORD_IGNORED};
use super::link::REFERENCE_RESPELLED;
use super::mend::{self, SCHEMA_MENDED};
use super::read::Reader;
use super::resolve::Scope;
use super::{Keyword, Node, Nullable, Operand, Place, Types};
use crate::diagnostic::{Code, Grade, PendingFinding};
use crate::json::{Json, Map, Set, Text, text};
use crate::pattern::{Support, respelled};

/// A pattern is written so that every engine reads it alike. It had one dialect's syntax, such
/// as `\A` or a bare `[` in a class, or a class on which dialects differ, such as `\d` or `.`.
pub(crate) const PATTERN_RESPELLED: Code = Code::new("pattern-respelled", Grade::Exact);
pub(crate) const READ_ALIKE: &str = "written so that more engines read it alike";

/// A pattern cannot be compiled, so the server must check it. It is too large, or has syntax that
/// toolshape cannot match. No call is refused because of it.
const PATTERN_UNCHECKED: Code = Code::new("pattern-unchecked", Grade::Warning);

impl Reader<'_> {
    pub(super) fn pattern(&mut self, written: &Text, place: Place, is_for_keys: bool) -> Text {
        let respelled = respelled(written).map(Text::from);
        if respelled.is_some() {
            self.findings.add(PATTERN_RESPELLED, place, READ_ALIKE);
        }
        let pattern = respelled.unwrap_or_else(|| written.clone());
        match (self.pattern_support)(&pattern, is_for_keys) {
            Support::Matchable => {}
            Support::Unsupported => {
                self.findings.add(
                    PATTERN_UNCHECKED,
                    place,
                    "cannot be compiled, so only the server checks it",
                );
            }
            Support::Invalid => {
                let message = "must be a regular expression of ECMA-262, and was read as a rule that only the server checks";
                self.findings.add(SCHEMA_MENDED, place, message);
            }
        }
        pattern
    }

    pub(super) fn ignore(&mut self, place: Place, key: &Text) -> Result<(), PendingFinding> {
        let message = "has a value that means nothing here, and was left out";
        self.findings.add_at(KEYWORD_IGNORED, place, key.clone(), message);
        Ok(())
    }

    /// Leaves out a value that only says "not set". Any other that is not as `expected` is an error.
    pub(super) fn unset(
        &mut self,
        keyword: Keyword,
        value: &Json,
        place: Place,
        expected: &str,
    ) -> Result<(), PendingFinding> {
        if !mend::is_unset(keyword, value) {
            return Err(self.invalid(place, expected));
        }
        let message = format!("must be {expected}, and was read as not set");
        self.findings.add(SCHEMA_MENDED, place, message);
        Ok(())
    }

    pub(super) fn without_repeats(&mut self, place: Place, key: &Text, list: &Json) -> Json {
        let names = list.as_array().unwrap_or_default();
        if names.len() < 2 {
            return list.clone();
        }
        let distinct: Set<&Text> = names.iter().filter_map(Json::as_text).collect();
        if distinct.len() == names.len() {
            return list.clone();
        }
        self.findings.add_at(DIALECT_UPGRADED, place, key.clone(), "repeats were left out");
        Json::array(distinct.into_iter().cloned().map(Json::String))
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn types(
        &mut self,
        node: &mut Node,
        key: &Text,
        value: &Json,
    ) -> Result<(), PendingFinding> {
        let names = value.as_array().unwrap_or(std::slice::from_ref(value));
        let types = names
            .iter()
            .try_fold(Types::NONE, |all, name| Some(all | Types::named(name.as_str()?)?));
        let Some(types) = types.filter(|&types| types != Types::NONE) else {
            let expected =
                "string, number, integer, boolean, array, object or null, or a list of these";
            let place = self.tree.place(node.place, key.clone());
            let Some(meant) = mend::types_meant(value) else {
                return self.unset(Keyword::Type, value, place, expected);
            };
            node.types = meant;
            node.entries.extend(
                (meant != Types::ALL).then(|| (Keyword::Type, Operand::Data(meant.to_json()))),
            );
            let reading =
                if meant == Types::ALL { "any type".into() } else { meant.joined(" or ") };
            let message = format!("must be a type of JSON Schema, and was read as {reading}");
            self.findings.add(SCHEMA_MENDED, place, message);
            return Ok(());
        };
        node.types = types;
        let mut written = self.without_repeats(node.place, key, value);
        if let Some([only]) = written.as_array() {
            written = only.clone();
            let message = "written without a list";
            self.findings.add_at(DIALECT_UPGRADED, node.place, key.clone(), message);
        }
        node.set_data(Keyword::Type, written);
        Ok(())
    }

    /// Mends what is said of an object in the wrong place: among its properties, or on each of them.
    #[inline(never)]
    pub(super) fn gather_misplaced(
        &mut self,
        node: &mut Node,
        members: &Map<Json>,
        misplaced: &[(&Text, &Json)],
    ) {
        let table = members.get("properties").and_then(Json::as_object).into_iter().flatten();
        let is_marked = |schema: &Json| schema.get("required").and_then(mend::as_boolean);
        let marked = table.filter(|(_, schema)| is_marked(schema) == Some(true));
        let mut names: Vec<&Text> = marked.map(|(name, _)| name).collect();
        for &(key, value) in misplaced {
            let table = self.tree.place(node.place, text!("properties"));
            let message = "must stand beside `properties`, and was read as if it did";
            self.findings.add_at(SCHEMA_MENDED, table, key.clone(), message);
            names.extend(value.as_array().unwrap_or_default().iter().filter_map(Json::as_text));
            if *value == Json::Bool(false) && !node.has(Keyword::AdditionalProperties) {
                let nothing = Node { was_boolean: true, ..Node::typed(table, Types::NONE) };
                node.set(Keyword::AdditionalProperties, Operand::One(self.tree.add(nothing)));
            }
        }
        if !names.is_empty() {
            let names: Set<Text> = node.required().chain(names).cloned().collect();
            node.set_data(Keyword::Required, Json::array(names.into_iter().map(Json::String)));
        }
    }

    /// A member that is not kept as a keyword of 2020-12.
    #[inline(never)]
    pub(super) fn other_member(
        &mut self,
        node: &mut Node,
        key: &Text,
        value: &Json,
        scope: &Scope,
    ) -> Result<(), PendingFinding> {
        let place = node.place;
        match (key.as_str(), value) {
            ("$dynamicRef" | "$recursiveRef", Json::String(reference)) => {
                return self.refer(node, key, reference, scope);
            }
            ("$schema", _)
                if place == self.root
                    && value.as_str() == Some("https://json-schema.org/draft/2020-12/schema") =>
            {
                node.set_data(Keyword::Dialect, value.clone());
            }
            ("$schema", _) => self.findings.add_at(
                DIALECT_UPGRADED,
                place,
                key.clone(),
                "left out: the schema is now 2020-12, which needs none",
            ),
            (
                "$id" | "id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" | "$vocabulary",
                _,
            ) => {
                let message = "left out: no reference needs it";
                self.findings.add_at(REFERENCE_RESPELLED, place, key.clone(), message);
            }
            ("$defs" | "definitions", _) => {
                let table = self.tree.place(place, key.clone());
                self.tables.push((table, value.as_object().map_or(0, Map::len)));
            }
            ("nullable", Json::Bool(nullable)) => {
                node.nullable = *nullable;
                self.tree.null_spellings.push((place, nullable.then_some(Nullable::Keyword)));
            }
            (
                "nullable" | "then" | "else" | "dependencies" | "$dynamicRef" | "$recursiveRef"
                | "contentSchema",
                _,
            ) => return self.ignore(place, key),
            _ => node.entries.push((
                Keyword::Extension,
                Operand::Extension(Box::new((key.clone(), value.clone()))),
            )),
        }
        Ok(())
    }
}
