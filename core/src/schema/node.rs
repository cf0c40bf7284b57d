//! One subschema.

use super::{Id, Keyword, Place, Types};
use crate::json::{Json, Map, Text};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Where it, or what it was made from, stands in the source.
    pub(crate) place: Place,
    /// Null is valid whatever the entries say. They then do not mention null.
    pub(crate) nullable: bool,
    /// It was written as `true` or `false`.
    pub(crate) was_boolean: bool,
    /// What its `type` allows.
    pub(crate) types: Types,
    /// Every type that a valid value may have. For null, exactly whether null is valid.
    pub(crate) admits: Types,
    /// In the order that they were written.
    pub(crate) entries: Vec<(Keyword, Operand)>,
}

/// The value of a keyword.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Data(Json),
    One(Id),
    List(Vec<Id>),
    Named(Box<Map<Id>>),
    /// The name that the target has under `$defs`, and the target.
    Reference(Text, Id),
    Conditional {
        when: Id,
        then: Option<Id>,
        otherwise: Option<Id>,
    },
    /// A keyword that JSON Schema does not define.
    Extension(Box<(Text, Json)>),
}

impl Operand {
    pub(crate) fn each_child(&self, mut visit: impl FnMut(Id)) {
        match self {
            Self::Data(_) | Self::Extension(_) => {}
            Self::One(id) | Self::Reference(_, id) => visit(*id),
            Self::List(ids) => ids.iter().copied().for_each(visit),
            Self::Named(ids) => ids.values().copied().for_each(visit),
            Self::Conditional { when, then, otherwise } => {
                [Some(*when), *then, *otherwise].into_iter().flatten().for_each(visit);
            }
        }
    }
}

impl Node {
    /// A schema that takes any value.
    pub(crate) const fn any(place: Place) -> Self {
        Self {
            place,
            nullable: false,
            was_boolean: false,
            types: Types::ALL,
            admits: Types::ALL,
            entries: Vec::new(),
        }
    }

    pub(crate) fn typed(place: Place, types: Types) -> Self {
        let mut node = Self::any(place);
        node.set_types(types);
        node
    }

    pub(crate) fn with(mut self, keyword: Keyword, operand: Operand) -> Self {
        self.set(keyword, operand);
        self
    }

    pub(crate) fn get(&self, keyword: Keyword) -> Option<&Operand> {
        self.entries.iter().find(|(key, _)| *key == keyword).map(|(_, operand)| operand)
    }

    pub(crate) fn get_mut(&mut self, keyword: Keyword) -> Option<&mut Operand> {
        self.entries.iter_mut().find(|(key, _)| *key == keyword).map(|(_, operand)| operand)
    }

    pub(crate) fn has(&self, keyword: Keyword) -> bool {
        self.get(keyword).is_some()
    }

    /// Replaces the keyword's value where it stands, or appends it.
    pub(crate) fn set(&mut self, keyword: Keyword, operand: Operand) {
        match self.get_mut(keyword) {
            Some(slot) => *slot = operand,
            None => self.entries.push((keyword, operand)),
        }
    }

    pub(crate) fn set_data(&mut self, keyword: Keyword, value: Json) {
        self.set(keyword, Operand::Data(value));
    }

    pub(crate) fn take(&mut self, keyword: Keyword) -> Option<Operand> {
        let index = self.entries.iter().position(|(key, _)| *key == keyword)?;
        Some(self.entries.remove(index).1)
    }

    pub(crate) fn set_types(&mut self, types: Types) {
        if types == self.types {
            return;
        }
        self.types = types;
        match self.get_mut(Keyword::Type) {
            _ if types == Types::ALL => drop(self.take(Keyword::Type)),
            Some(slot) => *slot = Operand::Data(types.to_json()),
            None => self.entries.insert(0, (Keyword::Type, Operand::Data(types.to_json()))),
        }
    }

    pub(crate) fn data(&self, keyword: Keyword) -> Option<&Json> {
        if let Operand::Data(value) = self.get(keyword)? { Some(value) } else { None }
    }

    pub(crate) fn one(&self, keyword: Keyword) -> Option<Id> {
        if let Operand::One(id) | Operand::Reference(_, id) = self.get(keyword)? {
            Some(*id)
        } else {
            None
        }
    }

    pub(crate) fn list(&self, keyword: Keyword) -> &[Id] {
        if let Some(Operand::List(ids)) = self.get(keyword) { ids } else { &[] }
    }

    pub(crate) fn named(&self, keyword: Keyword) -> Option<&Map<Id>> {
        if let Operand::Named(ids) = self.get(keyword)? { Some(ids) } else { None }
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = (&Text, Id)> {
        self.named(Keyword::Properties).into_iter().flatten().map(|(name, id)| (name, *id))
    }

    pub(crate) fn property(&self, name: &str) -> Option<Id> {
        self.named(Keyword::Properties)?.get(name).copied()
    }

    /// The schema that `prefixItems` or `items` gives the item at `index`.
    pub(crate) fn item(&self, index: usize) -> Option<Id> {
        self.list(Keyword::PrefixItems).get(index).copied().or(self.one(Keyword::Items))
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &Text> {
        let names = self.data(Keyword::Required).and_then(Json::as_array).unwrap_or_default();
        names.iter().filter_map(Json::as_text)
    }

    /// The values that `const` or `enum` lists.
    pub(crate) fn choices(&self) -> Option<&[Json]> {
        let constant = self.data(Keyword::Const).map(std::slice::from_ref);
        constant.or_else(|| self.data(Keyword::Enum)?.as_array())
    }

    /// The branches of its `anyOf` or, without one, of its `oneOf`.
    pub(crate) fn branches(&self) -> &[Id] {
        self.list(if self.has(Keyword::AnyOf) { Keyword::AnyOf } else { Keyword::OneOf })
    }

    pub(crate) fn description(&self) -> Option<&Text> {
        self.data(Keyword::Description)?.as_text().filter(|text| !text.is_empty())
    }

    /// Its entries other than annotations.
    pub(crate) fn assertions(&self) -> impl Iterator<Item = &(Keyword, Operand)> {
        self.entries.iter().filter(|(keyword, _)| !keyword.is_annotation())
    }

    /// Whether `keyword` is its only assertion.
    pub(crate) fn is_only(&self, keyword: Keyword) -> bool {
        let mut assertions = self.assertions();
        assertions.next().is_some_and(|(key, _)| *key == keyword) && assertions.next().is_none()
    }

    pub(crate) fn is_any(&self) -> bool {
        self.assertions().next().is_none()
    }

    /// Whether it is an object or an array, for a limit on how deeply those nest.
    pub(super) fn is_a_level(&self) -> bool {
        self.has(Keyword::Properties)
            || self.has(Keyword::Items)
            || self.has(Keyword::PrefixItems)
            || (self.has(Keyword::Type) && self.types.meets(Types::OBJECT | Types::ARRAY))
    }

    /// Leaves its annotations, and of its constraints only a `type` of `types`.
    pub(crate) fn reduce_to(&mut self, types: Types) {
        self.entries.retain(|(keyword, _)| keyword.is_annotation());
        self.types = Types::ALL;
        self.set_types(types);
    }

    /// Takes over the annotations of a schema that stood around it. The outer ones win.
    pub(crate) fn annotate_from(&mut self, outer: &Self) {
        for (keyword, operand) in
            outer.entries.iter().filter(|(keyword, _)| keyword.is_annotation())
        {
            match operand {
                Operand::Extension(added) => {
                    self.entries.retain(
                        |(_, own)| !matches!(own, Operand::Extension(own) if own.0 == added.0),
                    );
                    self.entries.push((*keyword, operand.clone()));
                }
                _ => self.set(*keyword, operand.clone()),
            }
        }
    }
}
