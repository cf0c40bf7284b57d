//! The words and the parameters of each violation. They come from the schema, never from the value.

use crate::json::{Ambiguity, Json, Text, text};
use crate::schema::Keyword;
use crate::validate::{Kind, LISTED, Violation};

/// Beside a format, a longer pattern only spells that out. A shorter one is likely to narrow it.
const READABLE_PATTERN: usize = 60;

/// Values as a JSON list with blanks.
pub(crate) fn listed(values: &[Json]) -> String {
    let shown: Vec<String> = values.iter().take(LISTED).map(Json::to_string).collect();
    format!("[{}{}]", shown.join(", "), if values.len() > LISTED { ", …" } else { "" })
}

fn strings(names: &[Text]) -> Vec<Json> {
    names.iter().take(LISTED + 1).cloned().map(Json::String).collect()
}

/// Names in backticks, as in "`a`, `b` and `c`".
fn in_a_row(names: &[Text], conjunction: &str) -> String {
    let mut shown: Vec<String> =
        names.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
    let last = if names.len() > LISTED { Some("others".to_owned()) } else { shown.pop() };
    format!("{} {conjunction} {}", shown.join(", "), last.unwrap_or_default())
}

/// Its [`requirement`] and its [`params`].
pub(super) fn of(Violation { kind, properties, is_in_text, .. }: &Violation) -> (String, Json) {
    let (mut words, mut params) = (requirement(kind), params(kind));
    if *is_in_text && !properties.is_empty() {
        let (names, whose) = match kind {
            Kind::Missing { .. } => (strings(properties), "its object's"),
            _ => (strings(properties), "the object's"),
        };
        words += &format!("; {whose} properties are {}", listed(&names));
        params.as_object_mut().into_iter().for_each(|it| it.extend(list("properties", &names)));
    }
    (words, params)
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
        Kind::Null => "must not be null".into(),
        Kind::Forbidden => "must be left out".into(),
        Kind::Enum(values) => format!("must be one of {}", listed(values)),
        Kind::Constraint(keyword, operand) => constraint(*keyword, operand),
        Kind::Shape(keyword, sketch) => format!("{} {sketch}", shape(*keyword)),
        Kind::Format { name, example, pattern } => {
            let pattern = pattern.as_ref().filter(|it| it.len() <= READABLE_PATTERN);
            let also =
                pattern.map(|it| format!(", and match the pattern {it}")).unwrap_or_default();
            format!("must have the format {name}, such as {example}{also}")
        }
        Kind::Choice { names, is_missing: true, .. } => {
            format!("give one of {}", in_a_row(names, "or"))
        }
        Kind::Choice { names, .. } => format!("give only one of {}", in_a_row(names, "and")),
        Kind::SeveralBranches(sketch) => format!("must match only one of {sketch}"),
        Kind::Missing { given: None } => "is required".into(),
        Kind::Missing { given: Some(name) } => {
            format!("is required when {} is given", Json::String(name.clone()))
        }
        Kind::MissingTag(values) => format!("is required, and must be one of {}", listed(values)),
        Kind::Undeclared { declared, .. } if declared.is_empty() => {
            "has a property that is not accepted; it takes none".into()
        }
        Kind::Undeclared { declared, .. } => {
            let names = listed(&strings(declared));
            format!("has a property that is not accepted; the properties are {names}")
        }

        Kind::UnknownTool(names) => {
            format!("names an unknown tool; the tools are {}", listed(&strings(names)))
        }
        Kind::Unreadable(error) => error.for_model("send less"),
        Kind::Ambiguous(Ambiguity::RepeatedKey) => "is given twice; give each key once".into(),
        Kind::Ambiguous(Ambiguity::LoneSurrogate) => {
            "has half of a surrogate pair; write the whole character, or leave it out".into()
        }
        Kind::LongInteger { may_quote: true } => {
            "is too long an integer to arrive exactly as a number; write its digits as a string"
                .into()
        }
        Kind::LongInteger { may_quote: false } => {
            "is an integer beyond 2^53, which this server cannot take exactly in any form".into()
        }

        Kind::MalformedJsonText => "must be well-formed JSON text".into(),
        Kind::NotEntries => "must be a list of {key, value}".into(),
        Kind::NotAnEntry => "must be an object with just a string `key` and a `value`".into(),
        Kind::RepeatedKey => "repeats an earlier key".into(),
        Kind::GivenTwice => "gives a property that is also given elsewhere in this object".into(),
        Kind::SpelledTwice => {
            "is given in two spellings, with different values; give it once, spelled like this"
                .into()
        }
        Kind::NotExtras => "must hold the other properties, written as its schema says".into(),
        Kind::ValueAndNull => "has a value, and is also listed as a field to set to null".into(),
        Kind::NotNullNames(names) => {
            format!("must be a list of names from {}", listed(&strings(names)))
        }
        Kind::WrongBranch => "must be written exactly as one of its schema's branches".into(),

        Kind::TooDeep => "nests too deeply (limit `depth`); send less".into(),
        Kind::TooDeepForSchema(most) => {
            format!("nests more than {most} deep, the most that this schema can check; send less")
        }
        Kind::TooCostly => "takes more work to check than one call may have; send less".into(),
        Kind::TooManyRepairs => {
            "is too much to repair in one call; correct the other errors, or send less".into()
        }
        Kind::PatternTooCostly => "may be right, but could not be checked against the schema's \
            pattern within the limit on work; send less text"
            .into(),
        Kind::Uncompilable(reason) => {
            format!("cannot be checked, because the tool's schema does not compile: {reason}")
        }
        Kind::Backend { requirement, .. } => requirement.clone(),
    }
}

fn constraint(keyword: Keyword, operand: &Json) -> String {
    use Keyword as K;
    let counted = |one, many| if operand.as_f64() == Some(1.0) { one } else { many };
    let (characters, items) = (counted("character", "characters"), counted("item", "items"));
    let (properties, text) = (counted("property", "properties"), operand.as_str().unwrap_or(""));
    match keyword {
        K::Const => format!("must be {operand}"),
        K::Minimum => format!("must be greater than or equal to {operand}"),
        K::Maximum => format!("must be less than or equal to {operand}"),
        K::ExclusiveMinimum => format!("must be greater than {operand}"),
        K::ExclusiveMaximum => format!("must be less than {operand}"),
        K::MultipleOf => format!("must be a multiple of {operand}"),
        K::MinLength => format!("must be at least {operand} {characters}"),
        K::MaxLength => format!("must be at most {operand} {characters}"),
        K::MinItems => format!("must have at least {operand} {items}"),
        K::MaxItems => format!("must have at most {operand} {items}"),
        K::MinProperties => format!("must have at least {operand} {properties}"),
        K::MaxProperties => format!("must have at most {operand} {properties}"),
        K::UniqueItems => "must not repeat an item".into(),
        K::Pattern => format!("must match the pattern {text}"),
        _ => format!("must have the {} {text}", keyword.name()),
    }
}

/// What leads up to the sketch of a keyword's subschemas.
fn shape(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::AnyOf | Keyword::OneOf => "must match one of",
        Keyword::Not => "must not match",
        Keyword::Contains => "has too few or too many items that match",
        Keyword::PropertyNames => "has a key that does not match",
        Keyword::If | Keyword::DependentSchemas => "breaks a condition:",
        Keyword::UnevaluatedProperties => "has an undeclared property that does not match",
        Keyword::UnevaluatedItems => "has a further item that does not match",
        _ => "must match",
    }
}

fn list(name: &str, values: &[Json]) -> impl Iterator<Item = (Text, Json)> + use<> {
    let shown = (name.into(), Json::array(values.iter().take(LISTED).cloned()));
    let more = (values.len() > LISTED).then(|| (text!("truncated"), Json::Bool(true)));
    [shown].into_iter().chain(more)
}

/// What [`requirement`] says, for a program.
fn params(kind: &Kind) -> Json {
    let one = |name: &str, value: Json| Json::object([(name.into(), value)]);
    let listing = |name: &str, values: &[Json]| Json::object(list(name, values));
    let count = |count: usize| Json::integer(count as i64);
    match kind {
        Kind::Type { expected, .. } => {
            one("types", Json::array(expected.each().map(|it| it.to_json())))
        }
        Kind::Enum(values) | Kind::MissingTag(values) => listing("values", values),
        Kind::NotNullNames(names) => listing("values", &strings(names)),
        Kind::Constraint(Keyword::Const, value) => listing("values", std::slice::from_ref(value)),
        Kind::Constraint(keyword, text @ Json::String(_)) => one(keyword.name(), text.clone()),
        Kind::Constraint(_, number @ Json::Number(_)) => one("limit", number.clone()),
        Kind::TooDeepForSchema(most) => one("limit", count(*most)),
        Kind::Shape(_, sketch) | Kind::SeveralBranches(sketch) => {
            one("shape", Json::string(sketch.as_str()))
        }
        Kind::Format { name, example, pattern } => {
            let pattern = pattern.clone().map(|it| (text!("pattern"), Json::String(it)));
            let format = (text!("format"), Json::String(name.clone()));
            Json::object(pattern.into_iter().chain([format, (text!("example"), example.clone())]))
        }
        Kind::Choice { names, shape, .. } => {
            let shape = (text!("shape"), Json::string(shape.as_str()));
            Json::object([shape].into_iter().chain(list("properties", &strings(names))))
        }
        Kind::Missing { given: Some(name) } => one("given", Json::String(name.clone())),
        Kind::Undeclared { declared, .. } => listing("properties", &strings(declared)),
        Kind::UnknownTool(names) => listing("tools", &strings(names)),
        Kind::LongInteger { may_quote } => one("mayQuote", Json::Bool(*may_quote)),
        Kind::TooDeep => one("option", Json::string("depth")),
        Kind::Unreadable(error) => match (error.limit(), error.location()) {
            (Some(name), _) => one("option", Json::string(name)),
            (None, at) => Json::object(at.into_iter().flat_map(|at| {
                [(text!("line"), count(at.line)), (text!("column"), count(at.column))]
            })),
        },
        _ => Json::object([]),
    }
}
