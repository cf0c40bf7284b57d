//! The input coercions of GraphQL that an input schema does not advertise.

use crate::diagnostic::{Code, Grade};
use crate::fit::repair::Repairs;
use crate::json::{self, Json, integer_digits};
use crate::validate::Step;

/// A GraphQL `ID` was given as an integer, and is passed on as its digits, as a server reads it.
const GRAPHQL_ID: Code = Code::new("repair-graphql-id", Grade::Exact);

/// A GraphQL list was given as a lone value, and is passed on as a list of one, as a server reads it.
const GRAPHQL_LIST: Code = Code::new("repair-graphql-list", Grade::Exact);

/// Walks arguments beside their types, which are written as `[[Name]]`.
pub(super) struct Coercion<'a> {
    inputs: &'a Json,
    max_depth: usize,
    repairs: Option<&'a mut Repairs>,
    /// Whether an integer beyond 2^53 may have lost digits already.
    sent_as_doubles: bool,
    path: Vec<Step>,
}

impl<'a> Coercion<'a> {
    pub(super) fn new(inputs: &'a Json, max_depth: usize) -> Self {
        Self { inputs, max_depth, repairs: None, sent_as_doubles: false, path: Vec::new() }
    }

    pub(super) fn repair(
        mut self,
        arguments: &mut Json,
        variables: &Json,
        sent_as_doubles: bool,
        repairs: &'a mut Repairs,
    ) {
        (self.repairs, self.sent_as_doubles) = (Some(repairs), sent_as_doubles);
        self.members(arguments, variables);
    }

    /// Valid arguments, with `7.0` as `7` for an `Int`: JSON Schema takes both, but many servers not.
    pub(super) fn respell(mut self, arguments: &Json, variables: &Json) -> Json {
        let mut respelled = arguments.clone();
        if has_disguised_integer(arguments) {
            self.members(&mut respelled, variables);
        }
        respelled
    }

    fn members(&mut self, object: &mut Json, types: &Json) {
        for (key, member) in object.members_mut() {
            if let Some(ty) = types.get(key).and_then(Json::as_str) {
                self.descend(Step::Key(key.clone()), member, ty);
            }
        }
    }

    fn descend(&mut self, step: Step, value: &mut Json, ty: &str) {
        if self.path.len() + 1 < self.max_depth && !value.is_null() {
            self.path.push(step);
            match ty.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(item) => self.list(value, item),
                None => self.named(value, ty),
            }
            self.path.pop();
        }
    }

    fn list(&mut self, value: &mut Json, item_type: &str) {
        // The general repairs read a list that was sent as JSON text.
        let is_lone = value.as_array().is_none() && !self.is_list_as_text(value, item_type);
        if is_lone && self.allows(GRAPHQL_LIST, "a lone value was put into a list") {
            *value = Json::array([std::mem::take(value)]);
        }
        for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
            self.descend(Step::Index(index), item, item_type);
        }
    }

    /// A server would take any string as one `String` or `ID`, so text is a list of those only if
    /// it holds nothing else.
    fn is_list_as_text(&self, value: &Json, item_type: &str) -> bool {
        let text = value.as_str().filter(|text| text.trim_start().starts_with('['));
        let Some(Ok(list)) = text.map(|text| json::parse_sloppy(text, self.max_depth, true)) else {
            return false;
        };
        let mut items = list.value.as_array().into_iter().flatten();
        !matches!(item_type, "String" | "ID")
            || items.all(|item| matches!(item, Json::String(_) | Json::Number(_)))
    }

    fn named(&mut self, value: &mut Json, name: &str) {
        if let Some(fields) = self.inputs.get(name) {
            return self.members(value, fields);
        }
        let Json::Number(number) = value else { return };
        let is_in_doubt = self.sent_as_doubles && number.is_unsafe();
        let Some(digits) = integer_digits(number).filter(|_| !is_in_doubt) else { return };
        if name == "ID" && self.allows(GRAPHQL_ID, "an integer was turned into its digits") {
            *value = Json::string(digits);
        } else if name == "Int" && self.repairs.is_none() {
            *value = json::parse(&digits, 0).map_or_else(|_| value.clone(), |parsed| parsed.value);
        }
    }

    /// Whether repairs are being made. If so, this one is recorded.
    fn allows(&mut self, code: Code, message: &'static str) -> bool {
        if let Some(repairs) = &mut self.repairs {
            repairs.push(&self.path, code, message);
        }
        self.repairs.is_some()
    }
}

fn has_disguised_integer(value: &Json) -> bool {
    match value {
        Json::Number(number) => !number.is_plain_integer() && number.is_whole(),
        Json::Array(items) => items.iter().any(has_disguised_integer),
        Json::Object(members) => members.values().any(has_disguised_integer),
        _ => false,
    }
}
