//! The properties of an advertised object: renamed, made required, and added to where that would
//! otherwise lose something.

use super::codec::CodecId;
use super::hint::Hint;
use super::members::{Members, Rest};
use super::record::{Member, Null, Role};
use super::{Fitter, Spot};
use crate::diagnostic::{Code, Grade};
use crate::json::{Json, Map, Text};
use crate::schema::names::{Alphabet, Names};
use crate::schema::{Id, Keyword, Node, Operand, Types};

/// The target does not take the property's name. The model sees another, and `call` restores it.
const PROPERTY_RENAMED: Code = Code::new("property-renamed", Grade::Reversible);

/// Undeclared keys travel in the added property `extra_properties`.
const EXTRAS_GATHERED: Code = Code::new("extras-gathered", Grade::Reversible);

/// An advertised object in the making.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) properties: Map<Id>,
    pub(super) required: Vec<Json>,
    pub(super) members: Map<Member>,
    /// Empty until a name has to be made up.
    names: Names,
    alphabet: Option<Alphabet>,
}

impl Layout {
    pub(super) fn has_new_names(&self) -> bool {
        !self.names.is_empty()
    }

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
    /// Lowers each declared property of `node`, and adds the list of nulls if one needs it.
    pub(super) fn lay_out(&mut self, members: &Members, node: &Node, spot: Spot) -> Layout {
        let (allowed, mut by_name, mut null_list) = (self.allowed, Vec::new(), None);
        let alphabet =
            if spot.level == 0 { allowed.top_level_names } else { allowed.property_names };
        let mut layout = Layout { alphabet, ..Layout::default() };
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
            let mut draft =
                match members.rest == Rest::Open(id) && self.reshapes && !self.tree[id].is_any() {
                    true => self.lower_again(id, spot.inside()),
                    false => self.lower(id, spot.inside()),
                };
            let is_required = members.required.contains(source);
            let null = self.place_null(&mut draft, id, is_required);
            if null == Null::ByName {
                let list = null_list.get_or_insert_with(|| {
                    layout.unused_name("set_to_null", &members.properties, &allowed.reserved_names)
                });
                draft.hints.push(Hint::essential(format!("for null, name it in {list}")));
                by_name.push(name.clone());
            }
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
        if let Some(name) = null_list {
            let id = self.null_list(node, by_name, spot);

            layout.add(name, (id, None), Role::NullList, allowed.all_required);
        }
        layout
    }

    /// Adds the property in which undeclared keys travel. Their values fit `values`.
    pub(super) fn add_extras(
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
        map.set(Keyword::Description, Operand::Data(Json::string("Any other properties")));
        let mut draft = self.open_object(map, values, spot.inside());
        draft.node.nullable = self.allowed.all_required;
        let lowered = self.commit(draft, spot.inside());
        layout.add(name, lowered, Role::Extras, self.allowed.all_required);
    }
}
