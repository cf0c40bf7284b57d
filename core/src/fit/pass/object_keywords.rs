//! The keywords that an advertised object is written with.

use super::annotation::ANNOTATION_DROPPED;
use super::constraint::CONSTRAINT_ENFORCED;
use super::{Draft, Hint, Pass, Position, TYPES_SPELLED_OUT};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Place, Types};

/// A keyword that constrains nothing is added or left out, as the target wants: empty `properties`
/// or `required`, or `additionalProperties` that takes any value.
const OBJECT_RESPELLED: Code = Code::new("object-respelled", Grade::Exact);

impl Pass<'_> {
    /// `additionalProperties` that takes any value needs no type on any target. Where others do, it
    /// must be bare, so its description joins the object's `hints`.
    #[inline(never)]
    pub(crate) fn advertise_anything(
        &mut self,
        values: Id,
        at: Position,
        hints: &mut Vec<Hint>,
    ) -> Id {
        let mut draft = Draft::from(Node { nullable: false, ..self.tree[values].clone() });
        self.annotate(&mut draft, at.inside());
        if self.allowed.typed && !draft.node.entries.is_empty() {
            hints.extend(draft.node.description().map(|text| Hint::new(format!("values: {text}"))));
            draft.node.entries.clear();
            let message = "left bare; a description moves to the object";
            self.findings.add(ANNOTATION_DROPPED, draft.node.place, message);
        }
        draft.node.was_boolean |= self.allowed.no_empty_schemas && draft.node.entries.is_empty();
        self.tree.add(draft.node)
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn write_object(
        &mut self,
        draft: &mut Draft,
        (properties, required): (Map<Id>, Vec<Json>),
        rest: Option<Id>,
        changes_keys: bool,
        at: Position,
    ) {
        use Keyword as K;
        let (allowed, is_root) = (self.allowed, at.level == 0);
        if !is_root {
            self.give_types(&mut draft.node, Types::OBJECT);
        }
        let tells = |keyword: K| {
            allowed.keywords.has(keyword)
                && (!is_root || allowed.root_keywords.has(keyword))
                && !changes_keys
        };
        let keys = if tells(K::PropertyNames) {
            self.key_schema(&mut draft.node, at.inside())
        } else {
            None
        };
        let untold: Vec<K> = [K::MinProperties, K::MaxProperties]
            .into_iter()
            .filter(|&keyword| draft.node.has(keyword) && !tells(keyword))
            .collect();
        self.withhold_all(draft, &untold);
        if let Some(unevaluated) = draft.node.take(K::UnevaluatedProperties) {
            self.withhold(draft.node.place, K::UnevaluatedProperties, &unevaluated);
        }
        self.keep_constraints(draft, Types::OBJECT, |keyword| {
            matches!(keyword, K::Properties | K::Required | K::AdditionalProperties)
        });
        let node = &mut draft.node;
        let is_said = |keyword: K| node.has(keyword) || allowed.all_required;
        let has_properties = !properties.is_empty()
            || allowed.closed_objects
            || (!allowed.no_empty_properties && is_said(K::Properties));
        let keeps_order = !allowed.all_required
            && !changes_keys
            && node.required().count() == required.len()
            && node.required().all(|name| properties.contains_key(name))
            && requires_each_once(node);
        let required =
            (!required.is_empty() || is_said(K::Required)).then(|| match node.data(K::Required) {
                Some(written) if keeps_order => written.clone(),
                _ => Json::array(required),
            });
        if rest.is_none() && node.has(K::AdditionalProperties) {
            let message = "left out: the target's objects are closed already";
            self.findings.add_at(CONSTRAINT_ENFORCED, node.place, K::AdditionalProperties, message);
        }
        let entries = [
            (K::Properties, has_properties.then(|| Operand::Named(Box::new(properties)))),
            (K::Required, required.map(Operand::Data)),
            (K::AdditionalProperties, rest.map(Operand::One)),
            (K::PropertyNames, keys.map(Operand::One)),
        ];
        entries.into_iter().for_each(|(keyword, operand)| self.respell(node, keyword, operand));
    }

    /// Sets or removes a keyword, with a finding where it comes or goes without constraining anything.
    fn respell(&mut self, node: &mut Node, keyword: Keyword, operand: Option<Operand>) {
        let says_nothing = |operand: &Operand| match operand {
            Operand::Named(properties) => properties.is_empty(),
            Operand::Data(names) => names.as_array().is_some_and(<[Json]>::is_empty),
            _ => matches!(operand, Operand::One(id) if self.tree[*id].is_any()),
        };
        let change = match (node.get(keyword), &operand) {
            (None, Some(added)) if says_nothing(added) => {
                Some("added: the target wants it, though it constrains nothing")
            }
            (Some(dropped), None) if says_nothing(dropped) => {
                Some("left out: it constrains nothing")
            }
            _ => None,
        };
        if let Some(change) = change {
            self.findings.add_at(OBJECT_RESPELLED, node.place, keyword, change);
        }
        match operand {
            Some(operand) => node.set(keyword, operand),
            None => drop(node.take(keyword)),
        }
    }

    /// Takes `propertyNames` out of the node, and gives it as an advertised string.
    pub(crate) fn key_schema(&mut self, node: &mut Node, at: Position) -> Option<Id> {
        let names = node.one(Keyword::PropertyNames)?;
        if !self.tree[names].has(Keyword::Type) {
            let place = self.tree[names].place;
            self.findings.add(TYPES_SPELLED_OUT, place, "given the type of a key");
        }
        let string = self.tree.add(Node::typed(node.place, Types::STRING));
        let names = self.both(string, names);
        let (id, codec) = self.child(names, Position { is_plain: true, ..at });
        codec.is_none().then(|| node.take(Keyword::PropertyNames))?;
        Some(id)
    }

    /// A closed object that requires all of `properties`, which are advertised nodes.
    pub(crate) fn closed_object(
        &self,
        place: Place,
        properties: impl IntoIterator<Item = (Text, Id)>,
    ) -> Node {
        let properties: Map<Id> = properties.into_iter().collect();
        let required = Json::array(properties.keys().cloned().map(Json::String));
        let mut node = Node::typed(place, Types::OBJECT)
            .with(Keyword::Properties, Operand::Named(Box::new(properties)))
            .with(Keyword::Required, Operand::Data(required));
        if self.allowed.closed_objects {
            node.set(Keyword::AdditionalProperties, Operand::One(self.nothing));
        }
        node
    }
}

/// Merging leaves a name in `required` once for each part that requires it.
fn requires_each_once(node: &Node) -> bool {
    node.required().count() < 2
        || node.required().collect::<Set<_>>().len() == node.required().count()
}
