//! A server's response as a tool's result.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::call::backend::Reply;
use crate::call::result;
use crate::diagnostic::Limits;
use crate::json::Json;
use crate::sources::reply::{self, Document};

/// What tells success from failure in a response that is not parsed.
#[derive(Deserialize)]
struct Outline {
    data: Option<IgnoredAny>,
    errors: Option<Vec<IgnoredAny>>,
}

pub(super) fn to_result(reply: Reply<'_>, output_schema: Option<&Json>, limits: &Limits) -> Json {
    let cause = match reply::read_json(reply, true, limits) {
        Ok(Document::Parsed(mut response)) => {
            let has_errors = match response.get("errors") {
                None | Some(Json::Null) => false,
                Some(errors) => errors.as_array().is_none_or(|errors| !errors.is_empty()),
            };
            if has_errors || response.get("data").is_some() {
                if let Some((schema, members)) = output_schema.zip(response.as_object_mut()) {
                    reply::set_aside(members, |name, value| member_fits(schema, name, value));
                }
                return result::structured(response, has_errors);
            }
            // A gateway's own refusal, such as `{"message": "Bad credentials"}`, tells the model why.
            let excerpt: String = response.to_string().chars().take(500).collect();
            format!("it has neither `data` nor `errors`, and reads {excerpt}")
        }
        Ok(Document::Unparsed { text, reason }) => {
            let succeeded = serde_json::from_str(&text).is_ok_and(|Outline { data, errors }| {
                data.is_some() && errors.is_none_or(|errors| errors.is_empty())
            });
            return reply::unparsed_result(text, reason, !succeeded);
        }
        Err(cause) => cause,
    };
    result::error(&format!("The server's reply is not a GraphQL response: {cause}."))
}

fn member_fits(object_schema: &Json, name: &str, value: &Json) -> bool {
    let schema = object_schema.get("properties").and_then(|properties| properties.get(name));
    schema.is_none_or(|schema| fits(schema, value))
}

/// Whether a schema from `output` accepts `value`. It may not if the server is newer than the
/// catalog, and has one more value in an enum, say.
fn fits(schema: &Json, value: &Json) -> bool {
    let listed = |keyword| schema.get(keyword).and_then(Json::as_array);
    if let Some(branches) = listed("anyOf") {
        return branches.iter().any(|branch| fits(branch, value));
    }
    match (schema.get("type").and_then(Json::as_str), value) {
        (None, _) | (Some("null"), Json::Null) | (Some("boolean"), Json::Bool(_)) => true,
        (Some("number"), Json::Number(_)) => true,
        (Some("integer"), Json::Number(number)) => number.is_whole(),
        (Some("string"), Json::String(_)) => listed("enum").is_none_or(|it| it.contains(value)),
        (Some("array"), Json::Array(items)) => {
            schema.get("items").is_none_or(|schema| items.iter().all(|item| fits(schema, item)))
        }
        (Some("object"), Json::Object(members)) => {
            let mut required = listed("required").into_iter().flatten().filter_map(Json::as_str);
            required.all(|name| members.contains_key(name))
                && members.iter().all(|(name, member)| member_fits(schema, name, member))
        }
        _ => false,
    }
}
