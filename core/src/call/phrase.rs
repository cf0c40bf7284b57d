//! The words of an error. They come from the schema, and never from the value.

use crate::json::{Json, Text};
use crate::schema::{Keyword, Operand, Tree};
use crate::validate::Kind;

/// Lists in an error trail off after this many members.
const SHOWN: usize = 40;

/// Values as a JSON list with blanks.
pub(crate) fn listed(values: &[Json]) -> String {
    let shown: Vec<String> = values.iter().take(SHOWN).map(Json::to_string).collect();
    format!("[{}{}]", shown.join(", "), if values.len() > SHOWN { ", …" } else { "" })
}

/// For an object with an undeclared key, which is not named.
pub(crate) fn undeclared<'a>(declared: impl Iterator<Item = &'a Text>) -> String {
    let names: Vec<Json> = declared.take(SHOWN + 1).cloned().map(Json::String).collect();
    match names[..] {
        [] => "has a property that is not accepted; it takes none".to_owned(),
        _ => format!("has a property that is not accepted; the properties are {}", listed(&names)),
    }
}

/// Continues a violation's path, as in "must be at least 1".
pub(crate) fn requirement(kind: &Kind) -> String {
    match kind {
        Kind::Type { expected, as_text: false } => {
            format!("must be of type {}", expected.joined(" or "))
        }
        Kind::Type { expected, as_text: true } => {
            format!("must be JSON text for a value of type {}", expected.joined(" or "))
        }
        Kind::Enum(values) => format!("must be one of {}", listed(values)),
        Kind::Undeclared { declared, .. } => undeclared(declared.iter()),
        Kind::MalformedJsonText => "must be well-formed JSON text".to_owned(),
        Kind::TooDeep => "nests too deeply (limit `depth`); send less".to_owned(),
        Kind::NotEntries => "must be a list of {key, value}".to_owned(),
        Kind::NotAnEntry => "must be an object with just a string `key` and a `value`".to_owned(),
        Kind::RepeatedKey => "repeats an earlier key".to_owned(),
        Kind::GivenTwice => {
            "gives a property that is also given elsewhere in this object".to_owned()
        }
        Kind::NotExtras => "must hold the other properties, written as its schema says".to_owned(),
        Kind::ValueAndNull => {
            "has a value, and is also listed as a field to set to null".to_owned()
        }
        Kind::NotNullNames(names) => {
            let names: Vec<Json> = names.iter().cloned().map(Json::String).collect();
            format!("must be a list of names from {}", listed(&names))
        }
        Kind::WrongBranch => "must be written exactly as one of its schema's branches".to_owned(),
        Kind::Backend { requirement, .. } => requirement.clone(),
    }
}

pub(crate) fn for_keyword(tree: &Tree, keyword: Keyword, held: &Operand) -> String {
    use Keyword as K;
    let counted = |count: &Json, one: &str, many: &str| {
        format!("{count} {}", if count.as_f64() == Some(1.0) { one } else { many })
    };
    match (keyword, held) {
        (K::Const, Operand::Data(value)) => format!("must be {value}"),
        (K::Enum, Operand::Data(Json::Array(values))) => {
            format!("must be one of {}", listed(values))
        }
        (K::Minimum, Operand::Data(bound)) => format!("must be greater than or equal to {bound}"),
        (K::Maximum, Operand::Data(bound)) => format!("must be less than or equal to {bound}"),
        (K::ExclusiveMinimum, Operand::Data(bound)) => format!("must be greater than {bound}"),
        (K::ExclusiveMaximum, Operand::Data(bound)) => format!("must be less than {bound}"),
        (K::MultipleOf, Operand::Data(step)) => format!("must be a multiple of {step}"),
        (K::MinLength, Operand::Data(count)) => {
            format!("must be at least {}", counted(count, "character", "characters"))
        }
        (K::MaxLength, Operand::Data(count)) => {
            format!("must be at most {}", counted(count, "character", "characters"))
        }
        (K::MinItems, Operand::Data(count)) => {
            format!("must have at least {}", counted(count, "item", "items"))
        }
        (K::MaxItems, Operand::Data(count)) => {
            format!("must have at most {}", counted(count, "item", "items"))
        }
        (K::MinProperties, Operand::Data(count)) => {
            format!("must have at least {}", counted(count, "property", "properties"))
        }
        (K::MaxProperties, Operand::Data(count)) => {
            format!("must have at most {}", counted(count, "property", "properties"))
        }
        (K::UniqueItems, _) => "must not repeat an item".to_owned(),
        (K::Pattern, Operand::Data(Json::String(pattern))) => {
            format!("must match the pattern {pattern}")
        }
        (K::Format, Operand::Data(Json::String(format))) => {
            format!("must have the format {format}")
        }
        (K::Not, Operand::One(id)) => {
            format!("must not match {}", tree.sketch(*id, crate::schema::Detail::Condition))
        }
        (K::Contains, Operand::One(id)) => format!(
            "has too few or too many items that match {}",
            tree.sketch(*id, crate::schema::Detail::Condition)
        ),
        (K::PropertyNames, Operand::One(id)) => format!(
            "has a key that does not match {}",
            tree.sketch(*id, crate::schema::Detail::Condition)
        ),
        _ => format!("fails the schema's {} constraint", keyword.name()),
    }
}
