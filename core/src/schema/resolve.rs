//! Finds what a reference points at: `$id`, anchors, JSON Pointers and the dynamic scope.

use std::sync::Arc;

use foldhash::HashMap;
use jsonschema::uri;
use percent_encoding::percent_decode_str;

use super::{DATA_KEYWORDS, SCHEMA_TABLES};
use crate::json::pointer::{step, unescape};
use crate::json::{Json, Map, Text};

/// Where a schema stands, as far as references care.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    resource: usize,
    /// The resources with dynamic anchors that were entered on the way here, outermost first.
    dynamic: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Target {
    pub(super) schema: Json,
    /// The reference tokens that lead to it from the root.
    pub(super) path: Vec<Text>,
    resource: usize,
}

pub(super) enum Unresolved {
    Dangling,
    Remote,
}

struct Resource {
    uri: String,
    root: Target,
    anchors: Map<Target>,
    /// `$recursiveAnchor` is the dynamic anchor with the empty name.
    dynamic_anchors: Map<Target>,
}

pub(super) struct Resolver {
    resources: Vec<Resource>,
    by_uri: HashMap<String, usize>,
    by_address: HashMap<usize, usize>,
    /// Before 2019-09, nothing beside a `$ref` counts, not even `$id`.
    hides_siblings: bool,
}

impl Resolver {
    pub(super) fn new(root: &Json, hides_siblings: bool) -> Self {
        let mut resolver = Self {
            resources: Vec::new(),
            by_uri: HashMap::default(),
            by_address: HashMap::default(),
            hides_siblings,
        };
        resolver.add_resource("json-schema:///".to_owned(), root, &[]);
        resolver.index(root, &mut Vec::new(), 0);
        resolver
    }

    fn add_resource(&mut self, uri: String, schema: &Json, path: &[Text]) -> usize {
        let resource = self.resources.len();
        self.by_uri.entry(uri.clone()).or_insert(resource);
        self.by_address.extend(address(schema).map(|address| (address, resource)));
        let root = Target { schema: schema.clone(), path: path.to_vec(), resource };
        self.resources.push(Resource {
            uri,
            root,
            anchors: Map::default(),
            dynamic_anchors: Map::default(),
        });
        resource
    }

    fn index(&mut self, schema: &Json, path: &mut Vec<Text>, mut resource: usize) {
        if let Some(items) = schema.as_array() {
            for (index, item) in
                items.iter().enumerate().filter(|(_, item)| item.as_object().is_some())
            {
                self.index_under(index.to_string().into(), item, path, resource);
            }
        }
        let Some(members) = schema.as_object() else { return };
        let word = |key: &str| members.get(key).and_then(Json::as_str);
        let id = word("$id").or_else(|| word("id").filter(|_| self.hides_siblings));
        let id = id
            .filter(|_| !(self.hides_siblings && members.contains_key("$ref")))
            .unwrap_or_default();
        let (base, fragment) = id.split_once('#').unwrap_or((id, ""));
        if let Some(uri) = self.absolute(base, resource).filter(|_| !base.is_empty()) {
            resource = self.add_resource(uri, schema, path);
        }
        let here = || Target { schema: schema.clone(), path: path.clone(), resource };
        let recursive = (members.get("$recursiveAnchor") == Some(&Json::Bool(true))).then_some("");
        if let Some(owner) = self.resources.get_mut(resource) {
            let names = [Some(fragment), word("$anchor"), word("$dynamicAnchor")];
            let names = names.into_iter().flatten().filter(|name| !name.is_empty());
            owner.anchors.extend(names.map(|name| (name.into(), here())));
            let dynamic = word("$dynamicAnchor").into_iter().chain(recursive);
            owner.dynamic_anchors.extend(dynamic.map(|name| (name.into(), here())));
        }
        for (key, value) in members.iter().filter(|(key, _)| !DATA_KEYWORDS.contains(&key.as_str()))
        {
            match value {
                Json::Object(table) if SCHEMA_TABLES.contains(&key.as_str()) => {
                    path.push(key.clone());
                    table.iter().for_each(|(name, member)| {
                        self.index_under(name.clone(), member, path, resource)
                    });
                    path.pop();
                }
                Json::Object(_) | Json::Array(_) => {
                    self.index_under(key.clone(), value, path, resource)
                }
                _ => {}
            }
        }
    }

    fn index_under(&mut self, token: Text, schema: &Json, path: &mut Vec<Text>, resource: usize) {
        path.push(token);
        self.index(schema, path, resource);
        path.pop();
    }

    fn absolute(&self, reference: &str, resource: usize) -> Option<String> {
        if reference.is_empty() {
            return None;
        }
        let base = uri::from_str(&self.resources.get(resource)?.uri).ok()?;
        Some(uri::resolve_against(&base.borrow(), reference).ok()?.as_str().to_owned())
    }

    /// The scope inside `schema`, which may begin a resource.
    pub(super) fn enter(&self, schema: &Json, outer: &Scope) -> Scope {
        self.scope_in(self.resource_at(schema).unwrap_or(outer.resource), outer)
    }

    /// The default scope stands for the root's, which is not known until a resolver is needed.
    pub(super) fn or_root(&self, root: &Json, scope: &Scope) -> Scope {
        if *scope == Scope::default() { self.enter(root, scope) } else { scope.clone() }
    }

    fn resource_at(&self, schema: &Json) -> Option<usize> {
        self.by_address.get(&address(schema)?).copied()
    }

    fn scope_in(&self, resource: usize, outer: &Scope) -> Scope {
        let mut dynamic = outer.dynamic.clone();
        let anchors = |resource: usize| self.resources.get(resource).map(|it| &it.dynamic_anchors);
        // Only the outermost anchor of a name is ever used, so the others make no new scope.
        let is_new = |name: &Text| {
            !outer.dynamic.iter().filter_map(|&it| anchors(it)).any(|it| it.contains_key(name))
        };
        if anchors(resource).is_some_and(|anchors| anchors.keys().any(is_new)) {
            dynamic.push(resource);
        }
        Scope { resource, dynamic }
    }

    pub(super) fn resolve(
        &self,
        reference: &str,
        is_dynamic: bool,
        scope: &Scope,
    ) -> Result<(Target, Scope), Unresolved> {
        let (base, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = match base {
            "" => Some(scope.resource),
            _ => self.absolute(base, scope.resource).and_then(|uri| self.by_uri.get(&uri).copied()),
        };
        let resource =
            resource.and_then(|index| self.resources.get(index)).ok_or(Unresolved::Remote)?;
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let outermost = || {
            let mut entered = scope.dynamic.iter().filter_map(|&index| self.resources.get(index));
            entered.find_map(|resource| resource.dynamic_anchors.get(&fragment))
        };
        let dynamic = (is_dynamic && resource.dynamic_anchors.contains_key(&fragment))
            .then(outermost)
            .flatten();
        let target = match (dynamic, fragment.strip_prefix('/')) {
            (Some(target), _) => Some(target.clone()),
            (None, Some(pointer)) => self.follow(resource.root.clone(), pointer),
            (None, None) if fragment.is_empty() => Some(resource.root.clone()),
            (None, None) => resource.anchors.get(&fragment).cloned(),
        };
        let target = target.ok_or(Unresolved::Dangling)?;
        let scope = self.scope_in(target.resource, scope);
        Ok((target, scope))
    }

    fn follow(&self, mut target: Target, pointer: &str) -> Option<Target> {
        for token in pointer.split('/') {
            let token = unescape(token);
            target.schema = step(&target.schema, &token)?.clone();
            target.path.push(token.into());
            target.resource = self.resource_at(&target.schema).unwrap_or(target.resource);
        }
        Some(target)
    }
}

fn address(schema: &Json) -> Option<usize> {
    if let Json::Object(members) = schema { Some(Arc::as_ptr(members).addr()) } else { None }
}
