//! A way in which one schema may refuse what another allows, and the words for it.

use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Operand, Types};

pub(super) const PROPERTY_ADDED: &str = "property-added";
pub(super) const PROPERTY_REMOVED: &str = "property-removed";
pub(super) const NOT_COMPARED: &str = "not-compared";

// A change that shows from both sides is worded alike from both, and so is reported once.
pub(super) const ADDED: &str = "was added";
pub(super) const ADDED_AS_REQUIRED: &str = "was added, and is required";
pub(super) const REMOVED: &str = "was removed";

/// After this many characters a value in a message trails off.
const ROOM: usize = 100;

pub(super) struct Gap {
    pub(super) code: &'static str,
    /// The property that it is about, if it is found at the object.
    pub(super) name: Option<Text>,
    pub(super) message: String,
    pub(super) probe: Probe,
}

/// Which of the sender's values may show a gap.
pub(super) enum Probe {
    /// None can: no validator refuses a value for it.
    Nothing,
    /// None can, but a call that both take now does something else.
    Effect,
    Listed(Vec<Json>),
    OfTypes(Types),
    /// Those that break this keyword of this node of the receiver.
    Against(Id, Keyword),
    /// Objects that have this member.
    With(Step),
    /// Objects without the gap's property, and with this one if one is given.
    Without(Option<Text>),
}

/// From a value to one of its parts.
#[derive(Clone)]
pub(super) enum Step {
    Property(Text),
    /// An undeclared key, which matches the pattern if there is one.
    Undeclared(Option<Text>),
    /// The key of any member.
    Key,
    Item(usize),
    /// Any item from this one on.
    Items(usize),
}

impl Step {
    pub(super) fn written(&self) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-' | '$');
        match self {
            Self::Property(name) if !name.is_empty() && name.chars().all(is_plain) => {
                format!(".{name}")
            }
            Self::Property(name) => format!("[{}]", Json::String(name.clone())),
            Self::Undeclared(_) => ".*".to_owned(),
            Self::Key => ".<key>".to_owned(),
            Self::Item(index) => format!("[{index}]"),
            Self::Items(_) => "[*]".to_owned(),
        }
    }
}

impl Gap {
    pub(super) fn new(code: &'static str, message: impl Into<String>, probe: Probe) -> Self {
        Self { code, name: None, message: message.into(), probe }
    }

    /// For the property `name` of the object at which it is found.
    pub(super) fn about(self, name: &Text) -> Self {
        Self { name: Some(name.clone()), ..self }
    }
}

/// Which schema sends. Messages always tell how the old one became the new one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sender {
    Old,
    New,
}

impl Sender {
    /// The first if the sender is the old schema.
    pub(super) fn pick<T>(self, if_old: T, if_new: T) -> T {
        if self == Self::Old { if_old } else { if_new }
    }

    /// For values that only the sender allows.
    pub(super) fn allows(self, values: &str) -> String {
        format!("{} allows {}", self.pick("no longer", "now"), shortened(values))
    }

    /// For a keyword, given its operand on each side that has it. A subschema is given as "".
    pub(super) fn changed(
        self,
        keyword: Keyword,
        sent: Option<String>,
        received: Option<String>,
    ) -> String {
        let (old, new) = self.pick((&sent, &received), (&received, &sent));
        let spaced =
            |it: &str| if it.is_empty() { String::new() } else { format!(" {}", shortened(it)) };
        let words = match (old.as_deref(), new.as_deref()) {
            (Some(""), Some(_)) | (None, None) => " changed".to_owned(),
            (Some(old), Some(new)) => format!(" changed from{} to{}", spaced(old), spaced(new)),
            (Some(old), None) => format!("{} was removed", spaced(old)),
            (None, Some(new)) => format!("{} was added", spaced(new)),
        };
        format!("`{}`{words}", keyword.name())
    }
}

pub(super) fn shown(operand: &Operand) -> String {
    if let Operand::Data(value) = operand { value.to_string() } else { String::new() }
}

pub(super) fn listed<'a>(values: impl IntoIterator<Item = &'a Json>) -> String {
    values.into_iter().take(ROOM).map(Json::to_string).collect::<Vec<_>>().join(", ")
}

fn shortened(text: &str) -> String {
    let mut characters = text.chars();
    let start: String = characters.by_ref().take(ROOM).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
