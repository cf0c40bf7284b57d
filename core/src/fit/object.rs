//! Objects: whether each is closed or stays open, and the keywords that it is written with.
//!
//! `members.rs` finds what an object may hold, `layout.rs` makes properties of that, and `record.rs`
//! carries their values.

use super::annotation::ANNOTATION_DROPPED;
use super::codec::Codec;
use super::constraint::CONSTRAINT_ENFORCED;
use super::hint::Hint;
use super::layout::Layout;
use super::members::Rest;
use super::record::Record;
use super::{Draft, Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Set};
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// An object that is silent on undeclared keys is closed, so the model cannot send any. This is the
/// one accepted loss. Say `"additionalProperties": true` to keep them.
const OBJECT_CLOSED: Code = Code::new("object-closed", Grade::Warning);

/// A keyword that constrains nothing is added or left out, as the target wants: empty `properties`
/// or `required`, or `additionalProperties` that takes any value.
const OBJECT_RESPELLED: Code = Code::new("object-respelled", Grade::Exact);

impl Fitter<'_> {
    pub(super) fn object(&mut self, node: Node, mut spot: Spot) -> Draft {
        let (allowed, is_root) = (self.allowed, spot.level == 0);
        let mut members = self.members(&node, &mut spot);
        let is_usable = |&id: &Id| self.tree[id].admits != Types::NONE;
        let is_free_form =
            !is_root && members.rest == Rest::Silent && !members.properties.values().any(is_usable);
        self.complete(&mut members, &node, is_free_form);
        let says_rest = allowed.keywords.has(Keyword::AdditionalProperties)
            && (!is_root || allowed.root_keywords.has(Keyword::AdditionalProperties));
        let closes = allowed.closed_objects || !says_rest;
        let lacks_properties = !is_root && members.properties.is_empty();
        let can_be_empty = !(allowed.objects_have_properties
            || (allowed.no_empty_properties && closes)
            || (allowed.closed_by_default && !says_rest));
        match members.rest {
            Rest::Open(values)
                if lacks_properties && (closes || allowed.objects_have_properties) =>
            {
                return self.open_object(node, values, spot);
            }
            _ if lacks_properties && !can_be_empty => {
                return self.as_text(Node { admits: Types::OBJECT, ..node });
            }
            _ => {}
        }
        let mut draft = Draft::from(node);
        let mut layout = self.lay_out(&members, &draft.node, spot);
        // Among renamed properties, an undeclared key could be mistaken for one of them.
        let gathers = closes || layout.has_new_names();
        let (rest, rest_codec) = match members.rest {
            Rest::Open(values) if gathers => {
                self.add_extras(&mut layout, &members, &mut draft.node, values, spot);
                (Some(self.nothing), None)
            }
            Rest::Open(_) if is_free_form && lacks_properties && !allowed.closed_by_default => {
                (None, None)
            }
            Rest::Open(values) if self.tree[values].is_any() => {
                (Some(self.advertise_anything(values, spot, &mut draft.hints)), None)
            }
            Rest::Open(values) => {
                let (id, codec) = self.child(values, spot.inside());
                (Some(id), codec)
            }
            Rest::Closed => (Some(self.nothing), None),
            Rest::Silent => {
                if closes || allowed.closed_by_default {
                    self.tree.note(
                        OBJECT_CLOSED,
                        draft.node.place,
                        "closed, so that undeclared keys cannot be sent",
                    );
                }
                (allowed.closed_objects.then_some(self.nothing), None)
            }
        };
        let record = Record::new(std::mem::take(&mut layout.members), rest_codec);
        self.write_object(&mut draft, layout, rest.filter(|_| says_rest), &record, spot);
        draft.hints.extend(members.descriptions.iter().map(|text| Hint::new(text.as_str())));
        draft.codec = (record.changes_keys() || record.children().next().is_some())
            .then(|| self.plan.add(Codec::Record(record)));
        draft
    }

    /// `additionalProperties` that takes any value needs no type on any target. Where others do, it
    /// must be bare, so its description joins the object's `hints`.
    fn advertise_anything(&mut self, values: Id, spot: Spot, hints: &mut Vec<Hint>) -> Id {
        let mut draft = Draft::from(Node { nullable: false, ..self.tree[values].clone() });
        self.annotate(&mut draft, spot.inside());
        if self.allowed.typed && !draft.node.entries.is_empty() {
            hints.extend(draft.node.description().map(|text| Hint::new(format!("values: {text}"))));
            draft.node.entries.clear();
            let message = "left bare; a description moves to the object";
            self.tree.note(ANNOTATION_DROPPED, draft.node.place, message);
        }
        self.tree.add(draft.node)
    }

    fn write_object(
        &mut self,
        draft: &mut Draft,
        layout: Layout,
        rest: Option<Id>,
        record: &Record,
        spot: Spot,
    ) {
        use Keyword as K;
        let (allowed, is_root) = (self.allowed, spot.level == 0);
        if !is_root {
            self.give_types(&mut draft.node, Types::OBJECT);
        }
        let tells = |keyword: K| {
            allowed.keywords.has(keyword)
                && (!is_root || allowed.root_keywords.has(keyword))
                && !record.changes_keys()
        };
        let keys = if tells(K::PropertyNames) {
            self.key_schema(&mut draft.node, spot.inside())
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
        self.sift(draft, Types::OBJECT, |keyword| {
            matches!(keyword, K::Properties | K::Required | K::AdditionalProperties)
        });
        let node = &mut draft.node;
        let is_said = |keyword: K| node.has(keyword) || allowed.all_required;
        let has_properties = !layout.properties.is_empty()
            || allowed.closed_objects
            || (!allowed.no_empty_properties && is_said(K::Properties));
        let keeps_order = !allowed.all_required
            && !record.changes_keys()
            && node.required().count() == layout.required.len()
            && node.required().all(|name| layout.properties.contains_key(name))
            && requires_each_once(node);
        let required = (!layout.required.is_empty() || is_said(K::Required)).then(|| {
            match node.data(K::Required) {
                Some(written) if keeps_order => written.clone(),
                _ => Json::array(layout.required),
            }
        });
        if rest.is_none() && node.has(K::AdditionalProperties) {
            self.tree.note_keyword(
                CONSTRAINT_ENFORCED,
                node.place,
                K::AdditionalProperties.text(),
                "left out: the target's objects are closed already",
            );
        }
        let entries = [
            (K::Properties, has_properties.then(|| Operand::Named(Box::new(layout.properties)))),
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
            self.tree.note_keyword(OBJECT_RESPELLED, node.place, keyword.text(), change);
        }
        match operand {
            Some(operand) => node.set(keyword, operand),
            None => drop(node.take(keyword)),
        }
    }
}

/// Merging leaves a name in `required` once for each part that requires it.
fn requires_each_once(node: &Node) -> bool {
    node.required().count() < 2
        || node.required().collect::<Set<_>>().len() == node.required().count()
}
