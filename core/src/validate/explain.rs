//! Finds what is wrong with a refused value, by walking the schema beside it.

use super::Judge;
use super::parts::unions;
use crate::call::phrase;
use crate::json::{Json, Map, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Types};
use crate::validate::{Kind, Step, Violation};

/// Members or items of one value that are looked into. No report shows more.
const INVALID_PARTS: usize = 5;
const FAULTS: usize = 200;

pub(super) struct Explainer<'a> {
    pub(super) judge: &'a Judge<'a>,
    pub(super) path: Vec<Step>,
    pub(super) faults: Vec<Violation>,
}

impl Judge<'_> {
    /// The faults of arguments that are not valid, in no order. There may be none to be found.
    pub(crate) fn explain(&self, arguments: &Json) -> Vec<Violation> {
        self.rest();
        if let Err(reason) = self.whole() {
            return vec![Violation::backend(
                &[],
                "schema",
                format!("cannot be checked, because the tool's schema does not compile: {reason}"),
            )];
        }
        if arguments.as_object().is_none() {
            return vec![Violation::backend(&[], "type", "must be of type object")];
        }
        if let Err(fault) = self.cost(Id::ROOT, arguments) {
            return vec![fault];
        }
        let mut explainer = Explainer { judge: self, path: Vec::new(), faults: Vec::new() };
        explainer.value(&[Id::ROOT], arguments);
        explainer.faults
    }

    /// The types that `type` keywords allow. Those that only an enum implies are left to it.
    fn declared_types(&self, id: Id) -> Types {
        let node = &self.tree[id];
        let stated = node.entries.iter().fold(node.types, |types, entry| match entry {
            (_, Operand::Reference(_, target)) => types & self.declared_types(*target),
            (Keyword::AllOf, Operand::List(ids)) => {
                ids.iter().fold(types, |types, &id| types & self.declared_types(id))
            }
            (keyword, Operand::List(ids)) if keyword.is_union() => {
                types & ids.iter().fold(Types::NONE, |any, &id| any | self.declared_types(id))
            }
            _ => types,
        });
        if stated == Types::ALL {
            stated
        } else {
            (stated - Types::NULL) | (node.admits & Types::NULL)
        }
    }
}

impl Explainer<'_> {
    pub(super) fn fault(&mut self, keyword: Keyword, phrase: impl Into<String>) {
        self.faults.push(Violation::backend(&self.path, keyword.name(), phrase));
    }

    pub(super) fn at(&mut self, step: Step, explain: impl FnOnce(&mut Self)) {
        self.path.push(step);
        explain(self);
        self.path.pop();
    }

    /// `value` does not fit all of `ids`.
    pub(super) fn value(&mut self, ids: &[Id], value: &Json) {
        let judge = self.judge;
        if self.faults.len() > FAULTS || judge.is_tired() {
            return;
        }
        let types = ids.iter().fold(Types::ALL, |types, &id| types & judge.declared_types(id));
        if judge.admitted(ids) == Types::NONE {
            return self.fault(Keyword::Not, "must be left out");
        }
        if !types.meets(Types::of(value)) {
            return self
                .faults
                .push(Violation::new(&self.path, Kind::Type { expected: types, as_text: false }));
        }
        let (parts, found) = (judge.parts(ids, value), self.faults.len());
        let admits = |node: &&Node| node.admits.meets(Types::of(value));
        let demanded = parts
            .iter()
            .filter(|node| !admits(node))
            .map(|node| node.types)
            .find(|types| *types != Types::NONE && !types.meets(Types::of(value)));
        if let Some(types) = demanded {
            return self
                .faults
                .push(Violation::new(&self.path, Kind::Type { expected: types, as_text: false }));
        }
        let takes_null = judge.admitted(ids).meets(Types::NULL);
        for node in &parts {
            let applicable = node
                .entries
                .iter()
                .filter(|(keyword, _)| keyword.applies_to().meets(Types::of(value)));
            applicable
                .for_each(|(keyword, held)| self.keyword(node, *keyword, held, value, takes_null));
        }
        unions(&parts).for_each(|(keyword, branches)| self.union(keyword, branches, value));
        match value {
            Json::Object(members) => self.members(&parts, members),
            Json::Array(items) => {
                let all = items.iter().enumerate().rev().map(|(index, item)| {
                    (Step::Index(index), Judge::schemas_for_item(&parts, index), item)
                });
                self.invalid_parts(all);
            }
            _ => {}
        }
        if self.faults.len() == found && !judge.is_tired() {
            self.by_elimination(&parts, value);
        }
    }

    fn keyword(
        &mut self,
        node: &Node,
        keyword: Keyword,
        held: &Operand,
        value: &Json,
        takes_null: bool,
    ) {
        use Keyword as K;
        let judge = self.judge;
        let holds = match (keyword, held) {
            (
                K::Type
                | K::MinContains
                | K::MaxContains
                | K::ContentEncoding
                | K::ContentMediaType,
                _,
            ) => true,
            (K::Required, _) => {
                return self.missing(node.required(), value, keyword, "is required");
            }
            (K::DependentRequired, Operand::Data(Json::Object(lists))) => {
                for (given, names) in lists.iter().filter(|(given, _)| value.get(given).is_some()) {
                    let names =
                        names.as_array().unwrap_or_default().iter().filter_map(Json::as_text);
                    self.missing(
                        names,
                        value,
                        keyword,
                        &format!("is required when {} is given", Json::String(given.clone())),
                    );
                }
                true
            }
            // Beside null, a constant is the same as an enum, which is how a type array must write it.
            (K::Const, Operand::Data(constant)) if takes_null => {
                return self.keyword(
                    node,
                    K::Enum,
                    &Operand::Data(Json::array([constant.clone()])),
                    value,
                    takes_null,
                );
            }
            (K::Enum, Operand::Data(Json::Array(values))) => values.contains(value),
            (_, Operand::Data(data)) => judge.holds(keyword, data, value).unwrap_or(true),
            (K::Not, Operand::One(id)) => !judge.accepts(*id, value),
            (K::PropertyNames, Operand::One(id)) => value
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .all(|key| judge.accepts(*id, &Json::String(key.clone()))),
            (K::Contains, Operand::One(id)) => {
                let count = value
                    .as_array()
                    .unwrap_or_default()
                    .iter()
                    .filter(|item| judge.accepts(*id, item))
                    .count() as f64;
                let bound = |keyword: K| node.data(keyword).and_then(Json::as_f64);
                count >= bound(K::MinContains).unwrap_or(1.0)
                    && bound(K::MaxContains).is_none_or(|most| count <= most)
            }
            _ => true,
        };
        if !holds {
            self.fault(keyword, phrase::for_keyword(judge.tree, keyword, held));
        }
    }

    fn missing<'n>(
        &mut self,
        names: impl Iterator<Item = &'n Text>,
        value: &Json,
        keyword: Keyword,
        phrase: &str,
    ) {
        for name in names.filter(|name| value.get(name).is_none()).take(INVALID_PARTS) {
            self.at(Step::Key(name.clone()), |explainer| explainer.fault(keyword, phrase));
        }
    }

    fn members(&mut self, parts: &[&Node], members: &Map<Json>) {
        let judge = self.judge;
        let is_closed = |node: &&&Node| {
            node.one(Keyword::AdditionalProperties)
                .is_some_and(|rest| judge.tree[rest].admits == Types::NONE)
        };
        let mut refused: Set<&Text> = Set::default();
        for node in parts.iter().filter(is_closed) {
            let before = refused.len();
            refused.extend(members.keys().filter(|key| judge.declared_for(node, key).is_empty()));
            if refused.len() > before {
                self.fault(
                    Keyword::AdditionalProperties,
                    phrase::undeclared(node.properties().map(|(name, _)| name)),
                );
            }
        }
        let mut sorted: Vec<_> = members.iter().filter(|(key, _)| !refused.contains(key)).collect();
        sorted.sort_unstable_by(|(left, _), (right, _)| right.cmp(left));
        self.invalid_parts(sorted.into_iter().map(|(key, member)| {
            (Step::Key(key.clone()), judge.schemas_for_member(parts, key), member)
        }));
    }

    /// `all` comes in the order of rank, so that the first few invalid ones are the ones to show.
    fn invalid_parts<'v>(&mut self, mut all: impl Iterator<Item = (Step, Vec<Id>, &'v Json)>) {
        let judge = self.judge;
        let invalid = all.by_ref().take_while(|_| !judge.is_tired());
        let invalid = invalid.filter(|(_, ids, part)| !judge.all_accept(ids, part));
        let first: Vec<_> = invalid.take(INVALID_PARTS * 8).collect();
        // A part further on may have a shallower fault, which would rank higher.
        let mistyped = all.filter(|(_, ids, part)| !judge.admitted(ids).meets(Types::of(part)));
        for (step, ids, part) in mistyped.take(INVALID_PARTS).chain(first) {
            self.at(step, |explainer| explainer.value(&ids, part));
        }
    }

    /// What is left when no keyword and no member is at fault: a condition that led to `false`, or
    /// `unevaluated*`. Which keys count as evaluated is the validator's business.
    fn by_elimination(&mut self, parts: &[&Node], value: &Json) {
        let mut entries = parts.iter().flat_map(|node| &node.entries);
        if parts.iter().any(|node| node.admits == Types::NONE)
            && let Some((keyword, held)) =
                entries.find(|(it, _)| matches!(it, Keyword::If | Keyword::DependentSchemas))
        {
            let condition = self.judge.tree.phrase(*keyword, held).unwrap_or_default();
            return self.fault(*keyword, format!("breaks a condition: {condition}"));
        }
        let keyword = if value.as_object().is_some() {
            Keyword::UnevaluatedProperties
        } else {
            Keyword::UnevaluatedItems
        };
        match parts.iter().find_map(|node| node.get(keyword)) {
            Some(Operand::One(rest))
                if keyword == Keyword::UnevaluatedProperties
                    && self.judge.tree[*rest].admits == Types::NONE =>
            {
                let declared: Set<&Text> =
                    parts.iter().flat_map(|node| node.properties()).map(|(name, _)| name).collect();
                self.fault(keyword, phrase::undeclared(declared.into_iter()));
            }
            Some(held) => self.fault(keyword, phrase::for_keyword(self.judge.tree, keyword, held)),
            None if value.is_null() => self.fault(Keyword::Type, "must not be null"),
            None => {}
        }
    }
}
