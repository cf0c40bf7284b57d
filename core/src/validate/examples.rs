//! An example of each well-known `format`, for a refusal to show.

use super::{Applied, Validation};
use crate::json::Json;
use crate::schema::Keyword;

impl Validation<'_> {
    /// A value of the format that all of `applied` take. The schema's own examples come first.
    pub(super) fn example(&self, applied: &Applied<'_>, format: &str) -> Option<Json> {
        let own = applied.nodes().filter_map(|node| node.data(Keyword::Examples)?.as_array());
        let is_short = |it: &&Json| it.as_str().is_some_and(|text| text.len() <= 100);
        let usual = usual(format).iter().map(|&text| Json::string(text));
        let mut all = own.flatten().filter(is_short).take(3).cloned().chain(usual);
        all.find(|example| applied.nodes.iter().all(|&(id, _)| self.accepts(id, example)))
    }
}

/// The later ones are for a `pattern` that takes only part of the format.
pub(crate) fn usual(format: &str) -> &'static [&'static str] {
    match format {
        "date-time" => &[
            "2025-01-31T09:30:00Z",
            "2025-01-31T09:30:00.000Z",
            "2025-01-31T09:30:00.000000Z",
            "2025-01-31T09:30Z",
            "2025-01-31T09:30:00+00:00",
            "2025-01-31T09:30:00",
        ],
        "date" => &["2025-01-31"],
        "time" => &["09:30:00Z", "09:30:00", "09:30"],
        "duration" => &["P1DT2H30M", "1.5s"],
        "email" | "idn-email" => &["name@example.com"],
        "hostname" | "idn-hostname" => &["example.com"],
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" => &["https://example.com/page"],
        "uri-template" => &["https://example.com/{id}"],
        "uuid" | "guid" => {
            &["123e4567-e89b-42d3-a456-426614174000", "01890a5d-ac96-774b-bcce-b302099a8057"]
        }
        "ulid" => &["01ARZ3NDEKTSV4RRFFQ69G5FAV"],
        "ipv4" => &["192.0.2.1"],
        "ipv6" => &["2001:db8::1"],
        "cidrv4" => &["192.0.2.0/24"],
        "cidrv6" => &["2001:db8::/32"],
        "e164" => &["+12025550123"],
        "base64" | "base64url" | "byte" => &["dGVh"],
        "json-pointer" => &["/items/0"],
        "relative-json-pointer" => &["1/name"],
        "regex" => &["^[a-z]+$"],
        _ => &[],
    }
}
