//! The part of reading that turns each reference into an edge of the [`Tree`](super::Tree).

use std::collections::VecDeque;

use foldhash::HashMap;

use super::dialect::Dialect;
use super::mend::SCHEMA_MENDED;
use super::read::Reader;
use super::resolve::{Resolver, Scope, Unresolved};
use super::stray::{Stray, Strays};
use super::{Id, Keyword, Node, Operand, Place};
use crate::diagnostic::{Code, Grade, PendingFinding};
use crate::json::{Json, Map, Set, Text};
use crate::schema::names::Names;

/// A `$ref` points at nothing. The tool has no definition of that name, or several that differ, and
/// is left out.
const REFERENCE_DANGLING: Code = Code::new("reference-dangling", Grade::Error);

/// A `$ref` points at another document. Nothing is ever fetched. The tool is left out; copy the
/// other schema under `$defs`.
const REFERENCE_REMOTE: Code = Code::new("reference-remote", Grade::Error);

/// References are written as `#/$defs/Name`. Identifiers and anchors, which only served to find
/// their targets, are left out.
pub(super) const REFERENCE_RESPELLED: Code = Code::new("reference-respelled", Grade::Exact);

/// Definitions that nothing refers to are left out.
const DEFINITIONS_UNUSED: Code = Code::new("definitions-unused", Grade::Exact);

pub(super) struct Links {
    resolver: Resolver,
    names: Names,
    targets: HashMap<(Vec<Text>, Scope), (Text, Id)>,
    unread: VecDeque<(Id, Json, Scope)>,
    /// Made at the first reference that points at nothing.
    strays: Option<Strays>,
}

impl Reader<'_> {
    fn links(&mut self) -> &mut Links {
        self.links.get_or_insert_with(|| {
            let resolver = Resolver::new(self.schema, self.dialect == Dialect::Draft7);
            let root = (Vec::new(), resolver.enter(self.schema, &Scope::default()));
            let mut names = Names::default();
            // A definition that has a name keeps it, whichever reference comes first.
            let table = self.schema.get("$defs").or_else(|| self.schema.get("definitions"));
            table
                .and_then(Json::as_object)
                .into_iter()
                .flat_map(Map::keys)
                .for_each(|name| names.reserve(name));
            let targets = [(root, (names.fresh("Root"), Id::ROOT))].into_iter().collect();
            Box::new(Links { resolver, names, targets, unread: VecDeque::new(), strays: None })
        })
    }

    /// The scope inside `schema`, if it may begin a resource.
    pub(super) fn scope_begun_by(&mut self, schema: &Json, outer: &Scope) -> Option<Scope> {
        let is_resource = |key: &Text| {
            matches!(key.as_str(), "$id" | "id" | "$dynamicAnchor" | "$recursiveAnchor")
        };
        schema.as_object()?.keys().any(is_resource).then(|| {
            let root = self.schema;
            let resolver = &self.links().resolver;
            resolver.enter(schema, &resolver.or_root(root, outer))
        })
    }

    /// Reads what the references point at, and what those refer to in turn.
    pub(super) fn read_targets(&mut self) -> Result<(), PendingFinding> {
        while let Some((id, schema, scope)) =
            self.links.as_mut().and_then(|links| links.unread.pop_front())
        {
            let node = self.node(&schema, self.tree[id].place, &scope)?;
            self.tree.replace(id, node);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn refer(
        &mut self,
        node: &mut Node,
        key: &Text,
        reference: &str,
        scope: &Scope,
    ) -> Result<(), PendingFinding> {
        let root = self.schema;
        let resolver = &self.links().resolver;
        let scope = &resolver.or_root(root, scope);
        let found = resolver.resolve(reference, key != "$ref", scope);
        let found = found.map(|(target, scope)| (self.root, target.path, target.schema, scope));
        let found = found.or_else(|why| {
            let stray = self.stray(node.place, key, reference).ok_or(why)?;
            let start = if stray.is_in_tool { Place::TOOL } else { self.root };
            Ok((start, stray.path, stray.schema, scope.clone()))
        });
        let (start, path, schema, scope) = match found {
            Ok(found) => found,
            Err(why) => {
                let (code, fault) = match why {
                    Unresolved::Dangling => (
                        REFERENCE_DANGLING,
                        "points at nothing in this schema; correct it or add the definition",
                    ),
                    Unresolved::Remote => (
                        REFERENCE_REMOTE,
                        "is in another document, and nothing is fetched; copy that schema under `$defs`",
                    ),
                };
                let place = self.tree.place(node.place, key.clone());
                return Err(self.tree.finding(code, place, format!("`{reference}` {fault}")));
            }
        };
        let identity = (path, scope);
        let (name, id) = match self.links().targets.get(&identity) {
            Some(known) => known.clone(),
            None => {
                let steps = identity.0.iter().cloned();
                let place = steps.fold(start, |place, token| self.tree.place(place, token));
                let id = self.tree.add(Node::any(place));
                let links = self.links();
                let name = links.names.for_definition(&identity.0);
                links.unread.push_back((id, schema, identity.1.clone()));
                links.targets.insert(identity, (name.clone(), id));
                (name, id)
            }
        };
        if reference.strip_prefix("#/$defs/") != Some(&name) && (id, reference) != (Id::ROOT, "#") {
            let message = "written as a reference into `$defs`";
            self.findings.add_at(REFERENCE_RESPELLED, node.place, key.clone(), message);
        }
        self.tree.has_references = true;
        let operand = Operand::Reference(name, id);
        if node.has(Keyword::Ref) {
            let second = self.tree.add(Node::any(node.place).with(Keyword::Ref, operand));
            node.set(
                Keyword::AllOf,
                Operand::List([node.list(Keyword::AllOf), &[second]].concat()),
            );
        } else {
            node.set(Keyword::Ref, operand);
        }
        Ok(())
    }

    /// The definition that was meant by a reference which points at nothing.
    fn stray(&mut self, place: Place, key: &Text, reference: &str) -> Option<Stray> {
        let (root, tool, pointer) = (self.schema, self.tool, self.tree.pointer(place));
        let from = pointer.strip_prefix(&self.tree.pointer(self.root)).unwrap_or_default();
        let strays = self.links().strays.get_or_insert_with(|| Strays::new(root, tool));
        let found = strays.find(reference, from)?;
        let message = "must point at where its definition is, and was read as if it did";
        self.findings.add_at(SCHEMA_MENDED, place, key.clone(), message);
        Some(found)
    }

    pub(super) fn report_unused_definitions(&mut self) {
        let mut used: HashMap<String, Set<&Text>> = HashMap::default();
        for (path, _) in self.links.iter().flat_map(|links| links.targets.keys()) {
            if let Some((name, table)) = path.split_last() {
                let table = table.iter().fold(self.tree.pointer(self.root), |at, token| {
                    crate::json::join_pointer(&at, token)
                });
                used.entry(table).or_default().insert(name);
            }
        }
        for &(table, count) in &self.tables {
            if count == 0 || used.get(&self.tree.pointer(table)).map_or(0, Set::len) < count {
                let message = "definitions that nothing refers to were left out";
                self.findings.add(DEFINITIONS_UNUSED, table, message);
            }
        }
    }
}
