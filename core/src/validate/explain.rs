//! Finds the few violations that best say why a value was refused.
//!
//! `jsonschema` says which constraints a value breaks. This file chooses where to ask it: in the
//! invalid parts that would rank first, and in the one branch of a union that was meant.

use super::validators::{constraint_key, constraints};
use super::{Applied, Kind, LISTED, STEPS_PER_VERDICT, Step, Validation, Violation};
use crate::json::{Json, Map, Text};
use crate::schema::{Detail, Id, Keyword, Node, Operand, Types};

/// How many of one value's members or items are looked into.
const INVALID_PARTS: usize = 40;
/// How many of its missing or mistyped ones are reported. No refusal shows more.
const SHOWN: usize = 5;
const VIOLATIONS: usize = 200;

struct Search<'v, 'a> {
    validation: &'v Validation<'a>,
    path: Vec<Step>,
    found: Vec<Violation>,
}

impl Validation<'_> {
    /// At least one violation of arguments that are not valid. They are in no order.
    pub(crate) fn explain(&self, arguments: &Json) -> Vec<Violation> {
        let mut search = Search { validation: self, path: Vec::new(), found: Vec::new() };
        match arguments {
            Json::Object(_) => search.value(&[Id::ROOT], arguments),
            _ => search.report(Kind::Type { expected: Types::OBJECT, as_text: false }),
        }
        if search.found.is_empty() {
            search.found.extend(self.check_budget().err());
        }
        search.found
    }

    /// The types that `type` keywords allow. Those that only an enum implies are left to it.
    fn declared_types(&self, id: Id) -> Types {
        let node = &self.tree[id];
        if !self.spend(1) {
            return Types::ALL;
        }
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

impl Search<'_, '_> {
    fn is_over(&self) -> bool {
        self.found.len() >= VIOLATIONS || self.validation.is_exhausted()
    }

    #[inline(never)]
    fn report(&mut self, kind: Kind) {
        if !self.is_over() {
            self.found.push(Violation::new(&self.path, kind));
        }
    }

    /// As [`Self::report`], with the properties of the object that it is about.
    #[inline(never)]
    fn report_with(&mut self, kind: Kind, object: &Applied<'_>) {
        if !self.is_over() {
            let properties =
                object.properties.keys().take(LISTED + 1).map(|&it| it.clone()).collect();
            self.found.push(Violation { properties, ..Violation::new(&self.path, kind) });
        }
    }

    fn at(&mut self, step: Step, search: impl FnOnce(&mut Self)) {
        self.path.push(step);
        search(self);
        self.path.pop();
    }

    /// `value` does not fit all of `ids`.
    fn value(&mut self, ids: &[Id], value: &Json) {
        let (validation, before) = (self.validation, self.found.len());
        if self.is_over() {
            return;
        }
        let applied = validation.applied(ids, Some(value));
        if let Some(kind) = self.wrong_type(ids, &applied, value) {
            return self
                .report_with(kind, &validation.declared(ids, false, &Json::object([])).possible);
        }
        self.constraints(&applied, value, validation.admitted(ids).meets(Types::NULL));
        value.as_object().into_iter().for_each(|members| self.missing(&applied, members));
        applied.nodes.iter().for_each(|&(id, _)| self.conditions(&applied, id, value));
        for &(keyword, branches) in &applied.unions {
            self.union(keyword, branches, value);
        }
        match value {
            Json::Object(members) => self.members(&applied, members),
            Json::Array(items) => {
                self.parts(&mut items.iter().enumerate().rev().map(|(at, item)| {
                    (Step::Index(at), validation.item_schemas(&applied, at), item)
                }))
            }
            _ => {}
        }
        if self.found.len() == before {
            self.by_elimination(&applied, value);
        }
    }

    /// Of a value that has the wrong type, nothing else is worth saying.
    #[inline(never)]
    fn wrong_type(&self, ids: &[Id], applied: &Applied<'_>, value: &Json) -> Option<Kind> {
        let (validation, own) = (self.validation, Types::of(value));
        if validation.admitted(ids) == Types::NONE {
            return Some(Kind::Forbidden);
        }
        let declared = ids.iter().fold(Types::ALL, |all, &id| all & validation.declared_types(id));
        let refusing = applied.nodes().filter(|node| !node.admits.meets(own));
        let conditional = refusing.map(|node| node.types).filter(|types| *types != Types::NONE);
        let expected = [declared].into_iter().chain(conditional).find(|it| !it.meets(own))?;
        Some(Kind::Type { expected, as_text: false })
    }

    /// The broken keywords that need no subschema.
    #[inline(never)]
    fn constraints(&mut self, applied: &Applied<'_>, value: &Json, takes_null: bool) {
        let Validation { tree, validators, compiler, budget, .. } = self.validation;
        let holds = |id, keyword| {
            let envelope = Json::object([(constraint_key(id, keyword), value.clone())]);
            let validator = validators.constraints(tree, compiler);
            budget.spend(STEPS_PER_VERDICT)
                && validator.is_none_or(|it| it.is_valid(&envelope, budget))
        };
        let asked = applied.nodes.iter().filter(|(_, node)| !(node.nullable && value.is_null()));
        for &(id, node) in asked {
            for (keyword, operand) in constraints(node).filter(|&(it, _)| !holds(id, it)) {
                let plain = || Kind::Constraint(keyword, operand.clone());
                self.report(match (keyword, operand) {
                    (Keyword::Enum, Json::Array(values)) => one_of(values.iter()),
                    // Beside null, a type array must write a constant as an enum. Both read alike.
                    (Keyword::Const, only) if takes_null => one_of([only]),
                    (Keyword::Pattern | Keyword::Format, _) => {
                        self.format(applied, keyword, operand).unwrap_or_else(plain)
                    }
                    _ => plain(),
                });
            }
        }
    }

    /// The first few properties that an object lacks.
    #[inline(never)]
    fn missing(&mut self, applied: &Applied<'_>, members: &Map<Json>) {
        let (validation, mut count) = (self.validation, 0);
        for node in applied.nodes() {
            let lists = node.data(Keyword::DependentRequired).and_then(Json::as_object);
            let always = node.data(Keyword::Required).map(|names| (None, names));
            let dependent = lists.into_iter().flatten().map(|(given, names)| (Some(given), names));
            for (given, names) in always.into_iter().chain(dependent) {
                let names = names.as_array().unwrap_or_default();
                if !validation.spend(2 + 2 * names.len() as u64)
                    || given.is_some_and(|it| !members.contains_key(it))
                {
                    continue;
                }
                for name in names.iter().filter_map(Json::as_text) {
                    if count < SHOWN && !members.contains_key(name) {
                        count += 1;
                        let given = given.filter(|_| node.required().all(|it| it != name)).cloned();
                        self.at(Step::Key(name.clone()), |search| {
                            search.report_with(Kind::Missing { given }, applied)
                        });
                    }
                }
            }
        }
    }

    /// A format's name and an example say more than the pattern that spells it out.
    fn format(&self, applied: &Applied<'_>, keyword: Keyword, operand: &Json) -> Option<Kind> {
        let pattern = operand.as_text().filter(|_| keyword == Keyword::Pattern).cloned();
        let name = match pattern {
            Some(_) => applied.nodes().find_map(|node| node.data(Keyword::Format))?.as_text()?,
            None => operand.as_text()?,
        };
        let example = self.validation.example(applied, name)?;
        Some(Kind::Format { name: name.clone(), example, pattern })
    }

    /// Of `a`, `b` and `c`, it would add nothing that `b` and `c` exclude each other too.
    #[inline(never)]
    fn choice(&mut self, keyword: Keyword, mut names: Vec<Text>, value: &Json, shape: String) {
        names.truncate(LISTED + 1);
        let covers = |it: &Violation| {
            matches!(&it.kind, Kind::Choice { names: told, .. }
                if it.path == self.path && names.iter().all(|name| told.contains(name)))
        };
        if !self.found.iter().any(covers) {
            let is_missing = names.iter().all(|name| value.get(name).is_none());
            self.report(Kind::Choice { keyword, names, is_missing, shape });
        }
    }

    /// Keywords whose subschema is a condition on the value, and not the schema of a part.
    #[inline(never)]
    fn conditions(&mut self, applied: &Applied<'_>, owner: Id, value: &Json) {
        let (validation, node) = (self.validation, &self.validation.tree[owner]);
        for keyword in [Keyword::Not, Keyword::PropertyNames, Keyword::Contains] {
            let Some(id) = node.one(keyword).filter(|_| !self.is_over()) else { continue };
            let is_broken = match (keyword, value) {
                (Keyword::Not, _) => validation.accepts(id, value),
                (Keyword::PropertyNames, Json::Object(members)) => {
                    !members.keys().all(|key| validation.accepts(id, &Json::String(key.clone())))
                }
                (Keyword::Contains, Json::Array(items)) => {
                    let count = items.iter().filter(|item| validation.accepts(id, item)).count();
                    let bound = |keyword| node.data(keyword).and_then(Json::as_f64);
                    let least = bound(Keyword::MinContains).unwrap_or(1.0);
                    let most = bound(Keyword::MaxContains).unwrap_or(f64::MAX);
                    !(least..=most).contains(&(count as f64))
                }
                _ => false,
            };
            if is_broken {
                let shape = validation.tree.sketch(id, Detail::Condition);
                let may_exclude = keyword == Keyword::Not && value.as_object().is_some();
                match may_exclude
                    .then(|| validation.excluded_by_not(applied, owner, value))
                    .flatten()
                {
                    Some(names) => self.choice(keyword, names, value, shape),
                    None => self.report(Kind::Shape(keyword, shape)),
                }
            }
        }
    }

    fn union(&mut self, keyword: Keyword, branches: &[Id], value: &Json) {
        let validation = self.validation;
        let shapes = || validation.tree.sketch_branches(branches);
        let candidates = validation.candidates(branches, value);
        let taking = candidates.iter().copied().filter(|&branch| validation.accepts(branch, value));
        let taking: Vec<Id> =
            taking.take(if keyword == Keyword::OneOf { LISTED } else { 1 }).collect();
        match taking.len() {
            0 if !self.is_over() => {}
            2.. => {
                return match value.as_object().and_then(|_| validation.chosen_by(&taking)) {
                    Some(names) => self.choice(keyword, names, value, shapes()),
                    None => self.report(Kind::SeveralBranches(shapes())),
                };
            }
            _ => return,
        }
        let lists = branches.iter().map(|&branch| validation.choices(branch, Some(value)));
        if let Some(lists) = lists.collect::<Option<Vec<_>>>() {
            return self.report(one_of(lists.into_iter().flatten()));
        }
        match validation.meant(branches, value) {
            Ok(meant) if meant.len() == 1 => self.value(&meant, value),
            Ok(_) => match validation.unmade_choice(&candidates, value) {
                Some(names) => self.choice(keyword, names, value, shapes()),
                None => self.report(Kind::Shape(keyword, shapes())),
            },
            Err(tag) => {
                let mut values: Vec<Json> = tag.values.iter().map(|(_, it)| it.clone()).collect();
                values.dedup();
                values.truncate(LISTED + 1);
                let kind =
                    if value.get(&tag.name).is_some() { Kind::Enum } else { Kind::MissingTag };
                self.at(Step::Key(tag.name.clone()), |search| search.report(kind(values)));
            }
        }
    }

    fn members(&mut self, applied: &Applied<'_>, members: &Map<Json>) {
        let validation = self.validation;
        let mut accepted: Vec<_> = members.iter().collect();
        for node in &applied.with_other_keys {
            let (others, before) = (node.one(Keyword::AdditionalProperties), accepted.len());
            if others.is_some_and(|id| validation.tree[id].admits == Types::NONE) {
                accepted.retain(|(key, _)| {
                    node.property(key).is_some() || validation.matching(node, key).next().is_some()
                });
            }
            if accepted.len() < before {
                let declared = node.properties().map(|(name, _)| name);
                self.report(undeclared(Keyword::AdditionalProperties, declared));
            }
        }
        validation.spend(10 * accepted.len() as u64);
        accepted.sort_unstable_by(|(left, _), (right, _)| right.cmp(left));
        self.parts(&mut accepted.into_iter().map(|(key, member)| {
            (Step::Key(key.clone()), validation.member_schemas(applied, key), member)
        }));
    }

    /// `all` comes in the order of rank, so that the first few invalid ones are the ones to show.
    fn parts(&mut self, all: &mut dyn Iterator<Item = (Step, Vec<Id>, &Json)>) {
        let validation = self.validation;
        let (mut invalid, mut mistyped) = (0, 0);
        while let Some((step, ids, part)) = all.next().filter(|_| !self.is_over()) {
            // Further on, only a part of the wrong type may rank above deeper violations.
            if invalid < INVALID_PARTS && !validation.all_accept(&ids, part) {
                invalid += 1;
            } else if mistyped < SHOWN && !validation.admitted(&ids).meets(Types::of(part)) {
                mistyped += 1;
            } else {
                continue;
            }
            self.at(step, |search| search.value(&ids, part));
        }
    }

    /// What is left when no keyword and no part is to blame: a condition that led to `false`, or
    /// `unevaluated*`. Which parts count as evaluated is the library's business.
    #[inline(never)]
    fn by_elimination(&mut self, applied: &Applied<'_>, value: &Json) {
        let tree = self.validation.tree;
        let find = |keyword| applied.nodes().find_map(|node| Some((keyword, node.get(keyword)?)));
        let is_false = |node: &Node| node.admits == Types::NONE;
        let suspect = match value {
            _ if applied.nodes().any(is_false) => {
                find(Keyword::If).or_else(|| find(Keyword::DependentSchemas))
            }
            Json::Object(_) => find(Keyword::UnevaluatedProperties),
            Json::Array(_) => find(Keyword::UnevaluatedItems),
            _ => None,
        };
        self.report(match suspect {
            Some((keyword @ Keyword::UnevaluatedProperties, Operand::One(id)))
                if is_false(&tree[*id]) =>
            {
                undeclared(keyword, applied.properties.keys().copied())
            }
            Some((keyword, Operand::One(id))) => {
                Kind::Shape(keyword, tree.sketch(*id, Detail::Condition))
            }
            Some((keyword, operand)) => {
                Kind::Shape(keyword, tree.phrase(keyword, operand).unwrap_or_default())
            }
            None if value.is_null() => Kind::Null,
            None => {
                let shape = applied.nodes().next().map(|it| tree.sketch_node(it, Detail::Shape));
                Kind::Shape(Keyword::AllOf, shape.unwrap_or_default())
            }
        });
    }
}

fn one_of<'a>(values: impl IntoIterator<Item = &'a Json>) -> Kind {
    Kind::Enum(values.into_iter().take(LISTED + 1).cloned().collect())
}

fn undeclared<'a>(keyword: Keyword, declared: impl Iterator<Item = &'a Text>) -> Kind {
    Kind::Undeclared { keyword, declared: declared.take(LISTED + 1).cloned().collect() }
}
