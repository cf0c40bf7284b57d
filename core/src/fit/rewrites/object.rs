//! Objects: closed or left open, with their properties renamed, made required, and added to where
//! that would otherwise lose something.

use std::sync::OnceLock;

use super::json_text::{as_text, too_deep};
use super::map::open_object;
use crate::diagnostic::{Code, Grade};
use crate::fit::pass::{Draft, Hint, Members, Pass, Position, Rest};
use crate::fit::plan::{
    CodecId, Comparison, Found, Inbound, Locator, Outbound, Overlap, Part, Side, is_closed,
};
use crate::fit::repair::respell_keys;
use crate::fit::rewrite::Rewrite;
use crate::json::{Json, Map, Set, Text};
use crate::schema::names::{Alphabet, Names};
use crate::schema::{Id, Keyword, Node, Operand, Types};
use crate::validate::{Kind, Spellings, Step};

/// The model cannot send undeclared keys in this object. The source is silent on them. This is the
/// one accepted loss. Say `"additionalProperties": true` to keep them.
const OBJECT_CLOSED: Code = Code::new("object-closed", Grade::Warning);

/// The target requires every property, so an optional one is nullable, and null means omitted.
const OPTIONAL_AS_NULL: Code = Code::new("optional-as-null", Grade::Reversible);

/// A required property that may be null is optional, and leaving it out means null.
const NULL_AS_OMITTED: Code = Code::new("null-as-omitted", Grade::Reversible);

/// A property may be omitted or null, and the target has one way to write both. That way means
/// omitted. To send null, the model names the property in the added list `set_to_null`, as the
/// property's description says.
const NULL_BY_NAME: Code = Code::new("null-by-name", Grade::Reversible);

/// The target does not take the property's name. The model sees another, and `call` restores it.
const PROPERTY_RENAMED: Code = Code::new("property-renamed", Grade::Reversible);

/// Undeclared keys are written in the added property `extra_properties`.
const EXTRAS_GATHERED: Code = Code::new("extras-gathered", Grade::Reversible);

/// How many properties fitting may add to an object. They come last.
const ADDED: usize = 2;

/// The steps that it takes to add a null that the call does not have. This bounds memory too.
const STEPS_PER_NULL: usize = 50;

pub(super) struct Record {
    /// By advertised name.
    members: Map<Member>,
    /// For the values of undeclared keys, where they stay in place.
    rest: Option<CodecId>,
    /// The advertised name of each property that has another in the source.
    renamed: Map<Text>,
    /// The positions of the members that are null when left out.
    null_by_omission: Vec<usize>,
    /// Undeclared keys may be a map's own, so none is taken for a misspelling.
    has_entries: bool,
    /// Of the advertised names. It is made when a call first has another key.
    spellings: OnceLock<Spellings>,
}

impl Rewrite for Record {
    fn apply(pass: &mut Pass<'_>, node: Node, types: Types, at: Position) -> Result<Draft, Node> {
        if types != Types::OBJECT {
            return Err(node);
        }
        Ok(if pass.has_room(at, 1) { object(pass, node, at) } else { too_deep(pass, node, types) })
    }

    fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
        let Some(source) = value.as_object() else { return value.clone() };
        let (mut wire, mut extras, mut nulls) = (Map::default(), Map::default(), Vec::new());
        let gathered = self.added(&Role::Extras);
        for (key, value) in source {
            match self.declared(key) {
                Some((name, Member { role: Role::Property { null, .. }, .. }))
                    if value.is_null() && *null != Null::AsValue =>
                {
                    nulls.extend((*null == Null::ByName).then(|| Json::String(name.clone())));
                }
                Some((name, member)) => {
                    drop(wire.insert(name.clone(), outbound.express(member.codec, value)))
                }
                None if gathered.is_some() => drop(extras.insert(key.clone(), value.clone())),
                None => drop(wire.insert(key.clone(), outbound.express(self.rest, value))),
            }
        }
        let pads = outbound.pads;
        let declared = if pads { 0 } else { self.members.len().saturating_sub(ADDED) };
        for (name, member) in self.members.iter().skip(declared) {
            let added = match member.role {
                Role::Property { null_means_omitted, .. } => {
                    (pads && null_means_omitted && !wire.contains_key(name)).then_some(Json::Null)
                }
                Role::NullList => (pads || !nulls.is_empty()).then(|| Json::array(nulls.clone())),
                Role::Extras if extras.is_empty() => pads.then_some(Json::Null),
                Role::Extras => {
                    Some(outbound.express(member.codec, &std::mem::take(&mut extras).into()))
                }
            };
            wire.extend(added.map(|value| (name.clone(), value)));
        }
        wire.into()
    }

    fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let unquoted = inbound.unquoted(sent, Types::OBJECT);
        let Some(wire) = unquoted.as_ref().unwrap_or(sent).as_object() else { return sent.clone() };
        if !(inbound.spend)(STEPS_PER_NULL * self.null_by_omission.len()) {
            return sent.clone();
        }
        let respelled = self.respelled(wire, inbound);
        let wire = respelled.as_ref().unwrap_or(wire);
        let nulls = self.named_nulls(wire, inbound);
        let mut source = Map::with_capacity(wire.len());
        for (name, value) in wire {
            let at = [Step::Key(name.clone())];
            let mut put = |inbound: &mut Inbound<'_>, key: &Text, value: Json| {
                if source.insert(key.clone(), value).is_some() {
                    inbound.refuse_at(&at, Kind::GivenTwice);
                }
            };
            let member = self.members.get(name);
            let (key, codec) = match member.map(|member| (&member.role, member.codec)) {
                Some((Role::Property { source, .. }, _)) if nulls.contains(name) => {
                    if !value.is_null() {
                        inbound.refuse_at(&at, Kind::ValueAndNull);
                    }
                    put(inbound, source, Json::Null);
                    continue;
                }
                Some((Role::Property { null_means_omitted: true, .. } | Role::Extras, _))
                    if value.is_null() =>
                {
                    continue;
                }
                Some((Role::NullList, _)) => continue,
                Some((Role::Extras, _)) if inbound.may_repair && value.as_str() == Some("") => {
                    continue;
                }
                Some((Role::Extras, codec)) => {
                    match inbound.descend(codec, value, &at, None) {
                        Json::Object(extras) => {
                            extras.iter().for_each(|(key, value)| put(inbound, key, value.clone()))
                        }
                        _ => inbound.refuse_at(&at, Kind::NotExtras),
                    }
                    continue;
                }
                Some((Role::Property { source, .. }, codec)) => (source, codec),
                None => (name, self.rest),
            };
            let value = inbound.descend(codec, value, &at, Some(Step::Key(key.clone())));
            // JSON text that holds null says no more than null does.
            let is_declined = value.is_null() && member.is_some_and(|it| it.role.names_null());
            if !is_declined {
                put(inbound, key, value);
            }
        }
        let named = nulls.iter().filter_map(|name| self.members.position(name));
        let mut positions: Vec<usize> =
            named.chain(self.null_by_omission.iter().copied()).collect();
        positions.sort_by_cached_key(|&position| position);
        for (_, member) in positions.into_iter().filter_map(|position| self.members.at(position)) {
            if let Role::Property { source: key, .. } = &member.role {
                source.insert_if_absent(key.clone(), Json::Null);
            }
        }
        source.into()
    }

    fn locate(&self, locator: &mut Locator<'_>) -> Option<CodecId> {
        let Some(Step::Key(key)) = locator.remaining.first() else {
            if let Some(Kind::Choice { names, .. }) = locator.kind_if(&["not", "oneOf", "anyOf"]) {
                for name in names {
                    *name = self.renamed.get(name).unwrap_or(name).clone();
                }
            }
            let kind = locator.kind_if(&["additionalProperties"])?;
            let declared = self.members.keys().cloned().collect();
            *kind = Kind::Undeclared { keyword: Keyword::AdditionalProperties, declared };
            return None;
        };
        let is_in_place = locator.sent.is_some_and(|sent| sent.get(key).is_some());
        let (steps, name, codec) = match (self.declared(key), self.added(&Role::Extras)) {
            (Some((name, member)), _) => (1, name, member.codec),
            (None, Some((name, extras))) if !is_in_place => (0, name, extras.codec),
            (None, _) => (1, key, self.rest),
        };
        locator.advance(steps, &[Step::Key(name.clone())]);
        codec
    }

    fn part(&self, part: Part<'_>, _: &dyn Fn(Option<CodecId>) -> Option<Found>) -> Option<Found> {
        match part {
            Part::Property(key) => {
                self.declared(key).map(|(name, it)| (Some(name.clone()), it.codec))
            }
            Part::Undeclared => self.rest.map(|rest| (None, Some(rest))),
            Part::Item(_) => None,
        }
    }

    fn only_delegates_to(&self) -> Option<Vec<CodecId>> {
        (!self.changes_keys()).then(|| self.children().collect())
    }

    fn is_confusable(&self, pair: &Comparison<'_>) -> bool {
        let theirs = pair.other_codec.and_then(|it| it.as_a::<Self>());
        let (left, right) = ((pair.node, Some(self)), (pair.other, theirs));
        (theirs.is_none() && pair.other_codec.is_some())
            || [pair.node, pair.other].iter().any(|node| node.types != Types::OBJECT)
            || misreads(pair.overlap, left, right, |ours, theirs| pair.are_confusable(ours, theirs))
            || misreads(pair.overlap, right, left, |_, _| false)
    }
}

#[derive(Clone, Debug)]
struct Member {
    role: Role,
    codec: Option<CodecId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Role {
    Property {
        source: Text,
        null: Null,
        null_means_omitted: bool,
    },
    /// The names of the properties that are null.
    NullList,
    /// The undeclared keys.
    Extras,
}

/// How the model says that a property is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Null {
    AsValue,
    ByOmission,
    ByName,
}

impl Role {
    /// That of a property that keeps its own name and means what it says.
    fn plain(name: &Text) -> Self {
        Self::Property { source: name.clone(), null: Null::AsValue, null_means_omitted: false }
    }

    /// Whether null leaves the property out, so that it has another way to be null.
    fn names_null(&self) -> bool {
        matches!(self, Self::Property { null: Null::ByName, null_means_omitted: true, .. })
    }
}

impl Record {
    fn new(members: Map<Member>, rest: Option<CodecId>) -> Self {
        let renamed = members.iter().filter_map(|(name, member)| match &member.role {
            Role::Property { source, .. } if source != name => Some((source.clone(), name.clone())),
            _ => None,
        });
        let null_by_omission = (0..).zip(members.values()).filter_map(|(position, member)| {
            matches!(member.role, Role::Property { null: Null::ByOmission, .. }).then_some(position)
        });
        let (renamed, null_by_omission) = (renamed.collect(), null_by_omission.collect());
        Self {
            members,
            rest,
            renamed,
            null_by_omission,
            has_entries: false,
            spellings: OnceLock::new(),
        }
    }

    fn changes_keys(&self) -> bool {
        let is_plain = |member: &Member| {
            matches!(
                member.role,
                Role::Property { null: Null::AsValue, null_means_omitted: false, .. }
            )
        };
        !self.renamed.is_empty() || !self.members.values().all(is_plain)
    }

    fn children(&self) -> impl Iterator<Item = CodecId> {
        self.members.values().filter_map(|member| member.codec).chain(self.rest)
    }

    /// The advertised name and the member for a key of the source, if it is declared.
    fn declared(&self, key: &Text) -> Option<(&Text, &Member)> {
        let found = self.members.get_key_value(self.renamed.get(key).unwrap_or(key));
        found.filter(
            |(_, member)| matches!(&member.role, Role::Property { source, .. } if source == key),
        )
    }

    fn added(&self, role: &Role) -> Option<(&Text, &Member)> {
        self.members.iter().rev().take(ADDED).find(|(_, member)| member.role == *role)
    }

    /// Renames the misspelt keys whose members are restored in some way. The others can wait for
    /// `call`, which goes by the source schema.
    fn respelled(&self, wire: &Map<Json>, inbound: &mut Inbound<'_>) -> Option<Map<Json>> {
        let is_known =
            |key: &Text| self.members.contains_key(key) || self.renamed.contains_key(key);
        if !inbound.may_repair_keys || self.has_entries || wire.keys().all(is_known) {
            return None;
        }
        let spellings = self.spellings.get_or_init(|| Spellings::new(self.members.keys()));
        let meant = |key: &Text| {
            let name = spellings.meant(key, |_| true).filter(|_| !is_known(key))?;
            match self.members.get(name)? {
                Member { role, codec: None } if *role == Role::plain(name) => return None,
                Member { role: Role::Property { source, .. }, .. } => inbound.respelled(source),
                _ => inbound.respelled(name),
            }
            Some(name.clone())
        };
        let is_omitted = |name: &Text, value: &Json| {
            let role = self.members.get(name).map(|member| &member.role);
            value.is_null()
                && !matches!(role, Some(Role::Property { null_means_omitted: false, .. }))
        };
        let respelled = respell_keys(wire, meant, is_omitted);
        respelled.map_err(|name| inbound.refuse_at(&[Step::Key(name)], Kind::SpelledTwice)).ok()
    }

    fn named_nulls(&self, wire: &Map<Json>, inbound: &mut Inbound<'_>) -> Set<Text> {
        let Some((list, sent)) =
            self.added(&Role::NullList).and_then(|(name, _)| wire.get_key_value(name))
        else {
            return Set::default();
        };
        let is_listable =
            |member: &Member| matches!(member.role, Role::Property { null: Null::ByName, .. });
        let mended = inbound.as_list(sent);
        let sent = mended.as_ref().unwrap_or(sent);
        let names = if sent.is_null() { Some(&[][..]) } else { sent.as_array() };
        let listed = |name: &Json| {
            name.as_text().filter(|name| self.members.get(name).is_some_and(is_listable)).cloned()
        };
        names.and_then(|names| names.iter().map(listed).collect()).unwrap_or_else(|| {
            let names = self
                .members
                .iter()
                .filter(|(_, member)| is_listable(member))
                .map(|(name, _)| name.clone());
            inbound.refuse_at(&[Step::Key(list.clone())], Kind::NotNullNames(names.collect()));
            Set::default()
        })
    }
}

/// An advertised object in the making.
struct Layout<'a> {
    properties: Map<Id>,
    required: Vec<Json>,
    members: Map<Member>,
    /// Empty until a name has to be made up.
    names: Names,
    alphabet: Option<Alphabet>,
    /// The source's properties and the target's reserved names.
    taken: Option<(&'a Map<Id>, &'a [String])>,
}

impl Layout<'_> {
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
    #[inline(never)]
    fn unused_name(&mut self, wish: &str) -> Text {
        if let Some((source, reserved)) = self.taken.take() {
            source.keys().for_each(|name| self.names.reserve(name));
            reserved.iter().for_each(|name| self.names.reserve(&name.into()));
        }
        self.names.legal(wish, self.alphabet)
    }
}

fn object(pass: &mut Pass<'_>, node: Node, mut at: Position) -> Draft {
    let (allowed, is_root) = (pass.allowed, at.level == 0);
    let mut members = pass.members(&node, &mut at);
    let is_usable = |&id: &Id| pass.tree[id].admits != Types::NONE;
    let is_free_form =
        !is_root && members.rest == Rest::Silent && !members.properties.values().any(is_usable);
    pass.complete(&mut members, &node, is_free_form);
    let says_rest = allowed.keywords.has(Keyword::AdditionalProperties)
        && (!is_root || allowed.root_keywords.has(Keyword::AdditionalProperties));
    let closes = allowed.closed_objects || !says_rest;
    let lacks_properties = !is_root && members.properties.is_empty();
    let can_be_empty = !(allowed.objects_have_properties
        || (allowed.no_empty_properties && closes)
        || (allowed.closed_by_default && !says_rest));
    match members.rest {
        Rest::Open(values) if lacks_properties && (closes || allowed.objects_have_properties) => {
            return open_object(pass, node, values, at);
        }
        _ if lacks_properties && !can_be_empty => {
            return as_text(pass, Node { admits: Types::OBJECT, ..node });
        }
        _ => {}
    }
    let has_entries = node.has(Keyword::PatternProperties)
        || members.overflow.is_some()
        || matches!(members.rest, Rest::Open(values) if !pass.tree[values].is_any());
    let mut draft = Draft::from(node);
    let mut layout = lay_out(pass, &members, &draft.node, at);
    // Among renamed properties, an undeclared key could be mistaken for one of them.
    let gathers = closes || !layout.names.is_empty();
    let (rest, rest_codec) = match members.rest {
        Rest::Open(values) if gathers => {
            add_extras(pass, &mut layout, &members, &mut draft.node, values, at);
            (Some(pass.nothing), None)
        }
        Rest::Open(_) if is_free_form && lacks_properties && !allowed.closed_by_default => {
            (None, None)
        }
        Rest::Open(values) if pass.tree[values].is_any() => {
            (Some(pass.advertise_anything(values, at, &mut draft.hints)), None)
        }
        Rest::Open(values) => {
            let (id, codec) = pass.child(values, at.inside());
            (Some(id), codec)
        }
        Rest::Closed => (Some(pass.nothing), None),
        Rest::Silent => {
            if closes || allowed.closed_by_default {
                let message = "closed, so that undeclared keys cannot be sent";
                pass.findings.add(OBJECT_CLOSED, draft.node.place, message);
            }
            (allowed.closed_objects.then_some(pass.nothing), None)
        }
    };
    let record =
        Record { has_entries, ..Record::new(std::mem::take(&mut layout.members), rest_codec) };
    let (declared, rest) = ((layout.properties, layout.required), rest.filter(|_| says_rest));
    pass.write_object(&mut draft, declared, rest, record.changes_keys(), at);
    draft.hints.extend(members.descriptions.iter().map(|text| Hint::new(text.as_str())));
    draft.codec = (record.changes_keys() || record.children().next().is_some())
        .then(|| pass.plan.add(record));
    draft
}

/// Lowers each declared property of `node`, and adds the list of nulls if one needs it.
#[cfg_attr(hot_paths, optimize(speed))]
fn lay_out<'a, 'p: 'a>(
    pass: &mut Pass<'p>,
    members: &'a Members,
    node: &Node,
    at: Position,
) -> Layout<'a> {
    let (allowed, mut by_name, mut null_list) = (pass.allowed, Vec::new(), None);
    let alphabet = if at.level == 0 { allowed.top_level_names } else { allowed.property_names };
    let taken = Some((&members.properties, &allowed.reserved_names[..]));
    let count = members.properties.len();
    let mut layout = Layout {
        properties: Map::with_capacity(count),
        required: Vec::with_capacity(if allowed.all_required { count } else { 0 }),
        members: Map::with_capacity(count),
        names: Names::default(),
        alphabet,
        taken,
    };
    for (source, &id) in &members.properties {
        let is_legal = layout.alphabet.is_none_or(|names| names.allows(source))
            && !allowed.reserved_names.iter().any(|it| it == source.as_str());
        let name = if is_legal { source.clone() } else { layout.unused_name(source) };
        if !is_legal {
            let message = format!("the model sees it as `{name}`");
            pass.findings.add(PROPERTY_RENAMED, pass.tree[id].place, message);
        }
        let mut draft = match members.shared == Some(id) {
            true => pass.lower_again(id, at.inside()),
            false => pass.lower(id, at.inside()),
        };
        pass.drop_repeated_title(&mut draft.node, &name);
        let is_required = members.required.contains(source);
        let null = place_null(pass, &mut draft, id, is_required);
        if null == Null::ByName {
            let list = null_list.get_or_insert_with(|| layout.unused_name("set_to_null"));
            draft.hints.push(Hint::essential(format!("for null, name it in {list}")));
            by_name.push(name.clone());
        }
        let role = Role::Property {
            source: source.clone(),
            null,
            null_means_omitted: allowed.all_required && !is_required,
        };
        let lowered = pass.commit(draft, at.inside());
        let is_needed = allowed.all_required || (is_required && null != Null::ByOmission);
        layout.add(name, lowered, role, is_needed);
    }
    if let Some(name) = null_list {
        let id = list_of_nulls(pass, node, by_name, at);
        layout.add(name, (id, None), Role::NullList, allowed.all_required);
    }
    layout
}

/// Adds the property in which undeclared keys travel. Their values fit `values`.
#[inline(never)]
fn add_extras(
    pass: &mut Pass<'_>,
    layout: &mut Layout<'_>,
    members: &Members,
    node: &mut Node,
    values: Id,
    at: Position,
) {
    let name = layout.unused_name("extra_properties");
    pass.findings.add(EXTRAS_GATHERED, node.place, format!("undeclared keys travel in `{name}`"));
    let mut map =
        members.overflow.clone().unwrap_or_else(|| Node::typed(node.place, Types::OBJECT));
    map.entries.extend(node.entries.extract_if(.., |(keyword, _)| {
        matches!(keyword, Keyword::PatternProperties | Keyword::PropertyNames)
    }));
    map.set_data(Keyword::Description, Json::string("Any other properties"));
    let mut draft = open_object(pass, map, values, at.inside());
    draft.node.nullable = pass.allowed.all_required;
    let lowered = pass.commit(draft, at.inside());
    layout.add(name, lowered, Role::Extras, pass.allowed.all_required);
}

/// Decides how the model writes a property's null, and makes the draft nullable or not to match.
fn place_null(pass: &mut Pass<'_>, draft: &mut Draft, source: Id, is_required: bool) -> Null {
    let (place, takes_null) =
        (pass.tree[source].place, pass.tree[source].admits.meets(Types::NULL));
    let is_ambiguous = if pass.allowed.all_required && !is_required {
        draft.node.nullable = draft.node.types != Types::NULL;
        pass.findings.add(OPTIONAL_AS_NULL, place, "required and nullable; null means omitted");
        draft.hints.extend(draft.encodes_null.then(|| Hint::essential("for null, write \"null\"")));
        takes_null && !draft.encodes_null
    } else {
        pass.omits_null() && std::mem::take(&mut draft.node.nullable)
    };
    if !is_ambiguous {
        Null::AsValue
    } else if is_required {
        pass.findings.add(NULL_AS_OMITTED, place, "optional; leaving it out means null");
        draft.hints.push(Hint::essential("for null, leave it out"));
        Null::ByOmission
    } else {
        let message = "an explicit null is sent by naming it in an added list";
        pass.findings.add(NULL_BY_NAME, place, message);
        Null::ByName
    }
}

/// The added property in which the model names some of `by_name`, to set them to null.
#[inline(never)]
fn list_of_nulls(pass: &mut Pass<'_>, node: &Node, by_name: Vec<Text>, at: Position) -> Id {
    let mut names = Node::typed(node.place, Types::STRING);
    names.set_data(Keyword::Enum, Json::array(by_name.into_iter().map(Json::String)));
    let names = pass.tree.add(names);
    let items = pass.child(names, at.inside().inside().plain(true)).0;
    let list = Node::typed(node.place, Types::ARRAY).with(Keyword::Items, Operand::One(items));
    let hint = if pass.allowed.all_required {
        "fields to set to null; a null value only leaves a field out"
    } else {
        "fields to set to null"
    };

    pass.commit(Draft { hints: vec![Hint::new(hint)], ..list.into() }, at.inside()).0
}

/// Whether a key that one object declares or lets through means something else to the other.
fn misreads(
    Overlap { tree, plan }: &Overlap<'_>,
    (node, record): (&Node, Option<&Record>),
    (other, other_record): (&Node, Option<&Record>),
    are_confusable: impl Fn(Side, Side) -> bool,
) -> bool {
    let member = |record: Option<&Record>, name: &Text| {
        let declared = record.and_then(|record| record.members.get(name)).cloned();
        declared.unwrap_or(Member { role: Role::plain(name), codec: None })
    };
    let is_open = !is_closed(tree, other);
    let misreads_property = |(name, id)| {
        let (ours, theirs) = (member(record, name), member(other_record, name));
        match other.property(name) {
            Some(other_id) => {
                ours.role != theirs.role
                    || are_confusable((id, ours.codec), (other_id, theirs.codec))
            }
            None if is_open => ours.role != theirs.role || plan.effective(ours.codec).is_some(),
            None => matches!(ours.role, Role::Property { null: Null::ByOmission, .. }),
        }
    };
    (is_open && other_record.is_some_and(|record| plan.effective(record.rest).is_some()))
        || node.properties().any(misreads_property)
}
