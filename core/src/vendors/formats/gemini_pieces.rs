//! Joins a call that Vertex AI streams as `partialArgs`, each a value at a JSON Path, into one part.

use super::{Prepared, Preparer};
use crate::diagnostic::DEPTH_CEILING;
use crate::json::{Json, Map, Step, parse};
use crate::mcp::scan::splice;
use crate::vendors::node::{Node, decode, list};

/// The calls that have begun, by their candidate's index.
#[derive(Default)]
pub(super) struct Joiner(Map<Option<OpenCall>>);

struct OpenCall {
    /// Its first part, which has the name and the signature.
    part: String,
    arguments: Json,
    /// The path of a string that is still coming, and its pieces so far, escaped.
    string: Option<(String, String)>,
    /// A piece could not be placed, so the arguments are not what the model wrote.
    is_damaged: bool,
}

impl Preparer for Joiner {
    fn prepare(&mut self, event: &Node<'_>) -> Prepared {
        let mut edits = Vec::new();
        for candidate in event["candidates"].items() {
            let parts = &candidate["content"]["parts"];
            let index = if candidate["index"].exists() { candidate["index"].text } else { "0" };
            let mut open = self.0.get_mut(index).and_then(Option::take);
            let is_piece = |part: &Node<'_>| {
                let call = &part["functionCall"];
                call["partialArgs"].exists() || call["willContinue"].is_true()
            };
            if parts.exists() && (open.is_some() || parts.items().iter().any(is_piece)) {
                let mut joined = Vec::new();
                parts.items().iter().for_each(|part| take(part, &mut open, &mut joined));
                edits.push((parts.text, list(&joined).into()));
            }
            if open.is_some() {
                self.0.insert(index.into(), open);
            }
        }
        if edits.is_empty() {
            Prepared::Kept
        } else {
            Prepared::Replaced(splice(event.text, edits))
        }
    }

    fn is_inside_call(&self) -> bool {
        self.0.values().any(Option::is_some)
    }
}

fn take(part: &Node<'_>, open: &mut Option<OpenCall>, joined: &mut Vec<String>) {
    let (call, pieces) = (&part["functionCall"], part["functionCall"]["partialArgs"].items());
    if !call.exists() {
        return joined.push(part.text.to_owned());
    }
    if call["name"].exists() && finish(open, joined) {
        let arguments = parse(call["args"].text, DEPTH_CEILING).map_or(Json::Null, |it| it.value);
        let next = OpenCall { part: part.text.into(), arguments, string: None, is_damaged: false };
        *open = Some(next);
    }
    let Some(own) = open else { return };
    pieces.iter().for_each(|piece| own.add(piece));
    if !pieces.iter().chain([call]).any(|it| it["willContinue"].is_true()) {
        finish(open, joined);
    }
}

/// Gives whether no call is open now. A damaged one stays open, so the reply counts as incomplete.
fn finish(open: &mut Option<OpenCall>, joined: &mut Vec<String>) -> bool {
    open.iter_mut().for_each(OpenCall::end_string);
    joined.extend(open.take_if(|call| !call.is_damaged).map(OpenCall::into_part));
    open.is_none()
}

impl OpenCall {
    fn add(&mut self, piece: &Node<'_>) {
        let path = piece["jsonPath"].string();
        if self.string.as_ref().is_some_and(|(open, _)| *open != path) {
            self.end_string();
        }
        let quoted = piece["stringValue"].text.strip_prefix('"');
        if let Some(escaped) = quoted.and_then(|it| it.strip_suffix('"')) {
            self.string.get_or_insert_with(|| (path.into(), String::new())).1 += escaped;
        } else if self.string.is_none() {
            let scalar =
                [&piece["numberValue"], &piece["boolValue"]].into_iter().find(|it| it.exists());
            // An empty list or object has no value, and its path ends in `[]` or `{}`.
            let (path, text) = match (scalar, path.split_at_checked(path.len().saturating_sub(2))) {
                (Some(scalar), _) => (&*path, scalar.text),
                _ if !piece["nullValue"].text.is_empty() => (&*path, "null"),
                _ if piece["willContinue"].is_true() => return,
                (_, Some((path, empty @ ("[]" | "{}")))) => (path, empty),
                _ => (&*path, "{}"),
            };
            self.put(path, parse(text, 1).ok().map(|it| it.value));
        }
    }

    fn end_string(&mut self) {
        if let Some((path, escaped)) = self.string.take() {
            self.put(&path, Some(Json::string(decode(&format!("\"{escaped}\"")))));
        }
    }

    fn put(&mut self, path: &str, value: Option<Json>) {
        let place = steps(path).and_then(|steps| steps.iter().try_fold(&mut self.arguments, enter));
        match (place, value) {
            (Some(place @ Json::Null), Some(value)) => *place = value,
            // This only ends a list or an object that has been filled.
            (Some(_), Some(Json::Array(_) | Json::Object(_))) => {}
            _ => self.is_damaged = true,
        }
    }

    fn into_part(self) -> String {
        let arguments = match self.arguments {
            Json::Null => "{}".to_owned(),
            arguments => arguments.to_string(),
        };
        let part = Node::read(&self.part);
        let changes = [("args", &*arguments), ("partialArgs", ""), ("willContinue", "")];
        part.with(&[("functionCall", &part["functionCall"].with(&changes))])
    }
}

/// The member or item at `step`, which is made if it is new.
fn enter<'j>(value: &'j mut Json, step: &Step) -> Option<&'j mut Json> {
    if value.is_null() {
        *value = if matches!(step, Step::Key(_)) { Json::object([]) } else { Json::array([]) };
    }
    match step {
        Step::Key(key) => {
            let members = value.as_object_mut()?;
            members.insert_if_absent(key.clone(), Json::Null);
            members.get_mut(key)
        }
        Step::Index(index) => {
            let items = value.as_array_mut()?;
            items.extend((items.len() == *index).then_some(Json::Null));
            items.get_mut(*index)
        }
    }
}

/// The steps of a path such as `$.a[0]['b.c']`.
fn steps(path: &str) -> Option<Vec<Step>> {
    let (mut rest, mut steps) = (path.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() && steps.len() < DEPTH_CEILING {
        let (step, after) = match rest.split_at_checked(1)? {
            (".", name) => {
                let (name, after) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
                (Step::Key(name.into()), after)
            }
            ("[", inside) => match inside.split_at_checked(1)? {
                (mark @ ("'" | "\""), name) => {
                    let (name, after) = name.split_once(&format!("{mark}]"))?;
                    let escaped =
                        name.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"");
                    (Step::Key(decode(&format!("\"{escaped}\"")).into()), after)
                }
                _ => inside
                    .split_once(']')
                    .and_then(|(index, after)| Some((Step::Index(index.parse().ok()?), after)))?,
            },
            _ => return None,
        };
        steps.push(step);
        rest = after;
    }
    rest.is_empty().then_some(steps)
}
