//! How the members of an object travel. `layout.rs` decides it.

use super::codec::CodecId;
use super::travel::{Inbound, Outbound};
use crate::json::{Json, Map, Set, Text};
use crate::schema::Types;
use crate::validate::{Kind, Step};

/// How many properties fitting may add to an object. They come last.
const ADDED: usize = 2;

#[derive(Debug)]
pub(super) struct Record {
    /// By advertised name.
    pub(super) members: Map<Member>,
    /// For the values of undeclared keys, where they stay in place.
    pub(super) rest: Option<CodecId>,
    /// The advertised name of each property that has another in the source.
    renamed: Map<Text>,
    /// The positions of the members that are null when left out.
    null_by_omission: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) role: Role,
    pub(super) codec: Option<CodecId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Role {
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
pub(super) enum Null {
    AsValue,
    ByOmission,
    ByName,
}

impl Role {
    /// That of a property that travels under its own name and means what it says.
    pub(super) fn plain(name: &Text) -> Self {
        Self::Property { source: name.clone(), null: Null::AsValue, null_means_omitted: false }
    }

    /// Whether null leaves the property out, so that it has another way to be null.
    fn names_null(&self) -> bool {
        matches!(self, Self::Property { null: Null::ByName, null_means_omitted: true, .. })
    }
}

impl Record {
    pub(super) fn new(members: Map<Member>, rest: Option<CodecId>) -> Self {
        let renamed = members.iter().filter_map(|(name, member)| match &member.role {
            Role::Property { source, .. } if source != name => Some((source.clone(), name.clone())),
            _ => None,
        });
        let null_by_omission = (0..).zip(members.values()).filter_map(|(position, member)| {
            matches!(member.role, Role::Property { null: Null::ByOmission, .. }).then_some(position)
        });
        Self {
            renamed: renamed.collect(),
            null_by_omission: null_by_omission.collect(),
            members,
            rest,
        }
    }

    pub(super) fn changes_keys(&self) -> bool {
        let is_plain = |member: &Member| {
            matches!(
                member.role,
                Role::Property { null: Null::AsValue, null_means_omitted: false, .. }
            )
        };
        !self.renamed.is_empty() || !self.members.values().all(is_plain)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = CodecId> {
        self.members.values().filter_map(|member| member.codec).chain(self.rest)
    }

    /// The advertised name and the member for a key of the source, if it is declared.
    pub(super) fn declared(&self, key: &Text) -> Option<(&Text, &Member)> {
        let found = self.members.get_key_value(self.renamed.get(key).unwrap_or(key));
        found.filter(
            |(_, member)| matches!(&member.role, Role::Property { source, .. } if source == key),
        )
    }

    pub(super) fn added(&self, role: &Role) -> Option<(&Text, &Member)> {
        self.members.iter().rev().take(ADDED).find(|(_, member)| member.role == *role)
    }

    pub(super) fn express(&self, value: &Json, outbound: &mut Outbound<'_>) -> Json {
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
        let pads = outbound.pads();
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

    pub(super) fn restore(&self, sent: &Json, inbound: &mut Inbound<'_>) -> Json {
        let unquoted = inbound.unquoted(sent, Types::OBJECT);
        let Some(wire) = unquoted.as_ref().unwrap_or(sent).as_object() else { return sent.clone() };
        let nulls = self.named_nulls(wire, inbound);
        let mut source = Map::with_capacity(wire.len());
        for (name, value) in wire {
            let at = [Step::Key(name.clone())];
            let mut put = |inbound: &mut Inbound<'_>, key: &Text, value: Json| {
                if source.insert(key.clone(), value).is_some() {
                    inbound.fault_at(&at, Kind::GivenTwice);
                }
            };
            let member = self.members.get(name);
            let (key, codec) = match member.map(|member| (&member.role, member.codec)) {
                Some((Role::Property { source, .. }, _)) if nulls.contains(name) => {
                    if !value.is_null() {
                        inbound.fault_at(&at, Kind::ValueAndNull);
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
                Some((Role::Extras, _)) if inbound.may_repair() && value.as_str() == Some("") => {
                    continue;
                }
                Some((Role::Extras, codec)) => {
                    match inbound.descend(codec, value, &at, None) {
                        Json::Object(extras) => {
                            extras.iter().for_each(|(key, value)| put(inbound, key, value.clone()))
                        }
                        _ => inbound.fault_at(&at, Kind::NotExtras),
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
        positions.sort_unstable();
        for (_, member) in positions.into_iter().filter_map(|position| self.members.at(position)) {
            if let Role::Property { source: key, .. } = &member.role {
                source.insert_if_absent(key.clone(), Json::Null);
            }
        }
        source.into()
    }

    fn named_nulls(&self, wire: &Map<Json>, inbound: &mut Inbound<'_>) -> Set<Text> {
        let Some((list, sent)) =
            self.added(&Role::NullList).and_then(|(name, _)| wire.get_key_value(name))
        else {
            return Set::default();
        };
        let is_listable =
            |member: &Member| matches!(member.role, Role::Property { null: Null::ByName, .. });
        let mended = super::list::mended(sent, inbound);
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
            inbound.fault_at(&[Step::Key(list.clone())], Kind::NotNullNames(names.collect()));
            Set::default()
        })
    }
}
