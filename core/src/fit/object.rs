//! Objects: closed, with every property required, renamed, and with added properties for what that
//! would otherwise lose.

use super::codec::{Codec, CodecId};
use super::members::{Members, Rest};
use super::record::{Member, Null, Record, Role};
use super::shape::NEVER_VALID;
use super::{Draft, Fitter, Spot};
use crate::finding::{Code, Grade};
use crate::json::{Json, Map, Text};
use crate::names::{Alphabet, Names};
use crate::schema::{Held, Id, Keyword, Node, Types};

/// An object that is silent on undeclared keys is closed, so the model cannot send any. This is one
/// of the two accepted losses. Say `"additionalProperties": true` to keep them.
const OBJECT_CLOSED: Code = Code::new("object-closed", Grade::Warning);

/// A property that a union's branch, a condition or `required` names is declared on the object.
const PROPERTY_DECLARED: Code = Code::new("property-declared", Grade::Exact);

/// A keyword that constrains nothing is added or left out, as the target wants: empty `properties`
/// or `required`, or `additionalProperties` that takes any value.
const OBJECT_RESPELLED: Code = Code::new("object-respelled", Grade::Exact);

/// The target does not take the property's name. The model sees another, and `call` restores it.
const PROPERTY_RENAMED: Code = Code::new("property-renamed", Grade::Reversible);

/// Undeclared keys travel in the added property `extra_properties`.
const EXTRAS_GATHERED: Code = Code::new("extras-gathered", Grade::Reversible);

/// An advertised object in the making.
#[derive(Default)]
struct Layout {
    properties: Map<Id>,
    required: Vec<Json>,
    members: Map<Member>,
    names: Names,
    alphabet: Option<Alphabet>,
}

impl Layout {
    fn add(
        &mut self,
        name: Text,
        (id, codec): (Id, Option<CodecId>),
        role: Role,
        is_required: bool,
    ) {
        self.required.extend(is_required.then(|| Json::String(name.clone())));
        self.properties.insert(name.clone(), id);
        self.members.insert(name, Member { role, codec });
    }

    /// A legal name that no property of the source or of the layout has.
    fn unused_name(&mut self, wish: &str, source: &Map<Id>, reserved: &[String]) -> Text {
        if self.names.is_empty() {
            source.keys().for_each(|name| self.names.reserve(name));
            reserved.iter().for_each(|name| self.names.reserve(&name.into()));
        }
        self.names.legal(wish, self.alphabet)
    }
}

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
        let mut layout = Layout {
            alphabet: if is_root { allowed.top_level_names } else { allowed.property_names },
            ..Layout::default()
        };
        self.lay_out(&mut layout, &members, &draft.node, spot);
        // Among renamed properties, an undeclared key could be mistaken for one of them.
        let gathers = closes || !layout.names.is_empty();
        let (rest, rest_codec) = match members.rest {
            Rest::Open(values) if gathers => {
                self.add_extras(&mut layout, &members, &mut draft.node, values, spot);
                (Some(self.nothing), None)
            }
            Rest::Open(_) if is_free_form && lacks_properties && !allowed.closed_by_default => {
                (None, None)
            }
            Rest::Open(values) if self.tree[values].is_any() => {
                (Some(self.advertise_anything(values, spot, &mut draft.notes)), None)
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
        draft.notes.extend(members.descriptions.iter().map(Text::to_string));
        draft.codec = (record.changes_keys() || record.children().next().is_some())
            .then(|| self.plan.add(Codec::Record(record)));
        draft
    }

    /// Declares the names that are only required or mentioned, and drops those that cannot be sent.
    fn complete(&mut self, members: &mut Members, node: &Node, is_free_form: bool) {
        if is_free_form {
            members.rest = Rest::Open(self.anything(node));
        }
        for name in members.required.iter().chain(&members.mentioned) {
            if !members.properties.contains_key(name) {
                let values = if let Rest::Open(values) = members.rest {
                    values
                } else {
                    self.anything(node)
                };
                members.properties.insert(name.clone(), values);
            }
        }
        if members.properties.len() > node.properties().count() {
            self.tree.note(
                PROPERTY_DECLARED,
                node.place,
                "declares the properties that only its branches, conditions or `required` named",
            );
        }
        members.properties.retain(|name, &mut id| {
            let is_idle = self.tree[id].admits == Types::NONE && !members.required.contains(name);
            if is_idle {
                self.tree.note(
                    NEVER_VALID,
                    self.tree[id].place,
                    "left out, since no value is valid for it",
                );
            }
            !is_idle
        });
        if members.properties.len() > self.allowance.width {
            members.properties.sort_by_cached_key(|name, _| !members.required.contains(name));
            let moved = members.properties.split_off(self.allowance.width);
            let mut others = Node::typed(node.place, Types::OBJECT)
                .with(Keyword::Properties, Held::Named(Box::new(moved)));
            others.set(
                Keyword::Required,
                Held::Data(Json::array(
                    members
                        .required
                        .iter()
                        .filter(|name| others.property(name).is_some())
                        .cloned()
                        .map(Json::String),
                )),
            );
            members.overflow = Some(others);
            members.rest = Rest::Open(self.anything(node));
        }
    }

    fn lay_out(&mut self, layout: &mut Layout, members: &Members, node: &Node, spot: Spot) {
        let (allowed, mut by_name) = (self.allowed, Vec::new());
        for (source, &id) in &members.properties {
            let is_legal = layout.alphabet.is_none_or(|names| names.allows(source))
                && !allowed.reserved_names.iter().any(|it| it == source.as_str());
            let name = if is_legal {
                source.clone()
            } else {
                layout.unused_name(source, &members.properties, &allowed.reserved_names)
            };
            if !is_legal {
                self.tree.note(
                    PROPERTY_RENAMED,
                    self.tree[id].place,
                    format!("the model sees it as `{name}`"),
                );
            }
            let mut draft = match members.rest == Rest::Open(id)
                && self.reshapes()
                && !self.tree[id].is_any()
            {
                true => self.lower_again(id, spot.inside()),
                false => self.lower(id, spot.inside()),
            };
            let is_required = members.required.contains(source);
            let null = self.place_null(&mut draft, id, is_required, node);
            by_name.extend((null == Null::ByName).then(|| name.clone()));
            let role = Role::Property {
                source: source.clone(),
                null,
                null_means_omitted: allowed.all_required && !is_required,
            };
            let lowered = self.commit(draft, spot.inside());
            layout.add(
                name,
                lowered,
                role,
                allowed.all_required || (is_required && null != Null::ByOmission),
            );
        }
        if !by_name.is_empty() {
            let id = self.null_list(node, by_name, spot);
            let name =
                layout.unused_name("set_to_null", &members.properties, &allowed.reserved_names);
            layout.add(name, (id, None), Role::NullList, allowed.all_required);
        }
    }

    fn add_extras(
        &mut self,
        layout: &mut Layout,
        members: &Members,
        node: &mut Node,
        values: Id,
        spot: Spot,
    ) {
        let name = layout.unused_name(
            "extra_properties",
            &members.properties,
            &self.allowed.reserved_names,
        );
        self.tree.note(EXTRAS_GATHERED, node.place, format!("undeclared keys travel in `{name}`"));
        let mut map =
            members.overflow.clone().unwrap_or_else(|| Node::typed(node.place, Types::OBJECT));
        map.entries.extend(node.entries.extract_if(.., |(keyword, _)| {
            matches!(keyword, Keyword::PatternProperties | Keyword::PropertyNames)
        }));
        map.set(Keyword::Description, Held::Data(Json::string("Any other properties")));
        let mut draft = self.open_object(map, values, spot.inside());
        draft.node.nullable = self.allowed.all_required;
        let lowered = self.commit(draft, spot.inside());
        layout.add(name, lowered, Role::Extras, self.allowed.all_required);
    }

    /// `additionalProperties` that takes any value needs no type on any target. Where others do, it
    /// must be bare, so its description joins the object's `notes`.
    fn advertise_anything(&mut self, values: Id, spot: Spot, notes: &mut Vec<String>) -> Id {
        let mut draft = Draft::from(Node { nullable: false, ..self.tree[values].clone() });
        self.annotate(&mut draft, spot.inside());
        if self.allowed.typed && !draft.node.entries.is_empty() {
            notes.extend(draft.node.description().map(|text| format!("values: {text}")));
            draft.node.entries.clear();
            let message = "left bare; a description moves to the object";
            self.tree.note(super::annotation::ANNOTATION_DROPPED, draft.node.place, message);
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
            && is_distinct(node);
        let required = (!layout.required.is_empty() || is_said(K::Required)).then(|| {
            match node.data(K::Required) {
                Some(written) if keeps_order => written.clone(),
                _ => Json::array(layout.required),
            }
        });
        if rest.is_none() && node.has(K::AdditionalProperties) {
            self.tree.note_keyword(
                super::constraint::CONSTRAINT_ENFORCED,
                node.place,
                K::AdditionalProperties.text(),
                "left out: the target's objects are closed already",
            );
        }
        let entries = [
            (K::Properties, has_properties.then(|| Held::Named(Box::new(layout.properties)))),
            (K::Required, required.map(Held::Data)),
            (K::AdditionalProperties, rest.map(Held::One)),
            (K::PropertyNames, keys.map(Held::One)),
        ];
        for (keyword, held) in entries {
            let says_nothing = |held: &Held| match held {
                Held::Named(properties) => properties.is_empty(),
                Held::Data(names) => names.as_array().is_some_and(<[Json]>::is_empty),
                _ => matches!(held, Held::One(id) if self.tree[*id].is_any()),
            };
            let change = match (node.get(keyword), &held) {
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
            match held {
                Some(held) => node.set(keyword, held),
                None => drop(node.take(keyword)),
            }
        }
    }
}

/// Merging leaves a name in `required` once for each part that requires it.
fn is_distinct(node: &Node) -> bool {
    node.required().count() < 2
        || node.required().collect::<crate::json::Set<_>>().len() == node.required().count()
}
