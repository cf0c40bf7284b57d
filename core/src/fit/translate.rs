//! Places and words in the source's terms, put into the model's.

use super::codec::{Codec, Plan};
use super::map::Entries;
use super::record::Role;
use super::tag::Tagged;
use crate::json::{Json, Text};
use crate::schema::{Keyword, Tree};
use crate::validate::{Kind, Step, Violation};

impl Plan {
    /// The advertised names along a path of properties, unless the value at its end is re-encoded.
    pub(crate) fn plain_path(&self, path: &[Text]) -> Option<Vec<Text>> {
        let mut codec = self.active(self.root);
        let mut step = |key: &Text| match codec.and_then(|id| self.get(id)) {
            None => Some(key.clone()),
            Some(Codec::Record(record)) => record.declared(key).map(|(name, member)| {
                codec = self.active(member.codec);
                name.clone()
            }),
            Some(_) => None,
        };
        path.iter().map(&mut step).collect::<Option<Vec<_>>>().filter(|_| codec.is_none())
    }

    /// Moves a fault from the restored arguments to where the model wrote the value.
    pub(crate) fn translate(&self, tree: &Tree, sent: &Json, fault: &mut Violation) {
        let (mut codec, mut sent) = (self.root, Some(sent));
        let mut remaining = std::mem::take(&mut fault.path).into_iter().peekable();
        while let Some(current) = self.acting(codec) {
            let (steps, next) = match (current, remaining.peek()) {
                (Codec::Union(union), _) => (
                    Vec::new(),
                    sent.and_then(|sent| union.pick(tree, sent))
                        .and_then(|(branch, _)| branch.codec),
                ),
                (Codec::Tagged(Tagged { tag, inner }), _)
                    if sent.is_some_and(|sent| sent.get(tag).is_some()) =>
                {
                    (vec![Step::Key(tag.clone())], *inner)
                }
                (Codec::List(list), Some(&Step::Index(index))) => {
                    (Vec::from_iter(remaining.next()), list.at(index))
                }
                (Codec::Entries(entries), Some(Step::Key(key))) => {
                    let steps = Entries::locate(sent.unwrap_or(&Json::Null), key);
                    remaining.next();
                    (steps, entries.value)
                }
                (Codec::Record(record), Some(Step::Key(key))) => {
                    match (record.declared(key), record.added(&Role::Extras)) {
                        (None, Some((name, extras)))
                            if sent.is_none_or(|sent| sent.get(key).is_none()) =>
                        {
                            (vec![Step::Key(name.clone())], extras.codec)
                        }
                        (None, _) => (Vec::from_iter(remaining.next()), record.rest),
                        (Some((name, member)), _) => (
                            Vec::from_iter(remaining.next().map(|_| Step::Key(name.clone()))),
                            member.codec,
                        ),
                    }
                }
                (_, None) => return rephrase(current, fault),
                _ => break,
            };
            sent = steps.iter().try_fold(sent, |sent, step| Some(step.of(sent?))).flatten();
            fault.path.extend(steps);
            codec = next;
        }
        fault.path.extend(remaining);
    }
}

/// Says what the model must write, where that differs from what the source wants.
fn rephrase(codec: &Codec, fault: &mut Violation) {
    let is_about = |keywords: &[&str]| keywords.contains(&fault.kind.keyword());
    let kind = match codec {
        Codec::Choices(choices) => is_about(&["enum", "const", "type"])
            .then(|| Kind::Enum(choices.labels().as_array().unwrap_or_default().to_vec())),
        Codec::JsonText(_) => match fault.kind {
            Kind::Type { expected, .. } => Some(Kind::Type { expected, as_text: true }),
            _ => None,
        },
        Codec::Entries(_) => is_about(&["type"]).then_some(Kind::NotEntries),
        Codec::Record(record) => is_about(&["additionalProperties"]).then(|| Kind::Undeclared {
            keyword: Keyword::AdditionalProperties,
            declared: record.members.keys().cloned().collect(),
        }),
        Codec::List(_) | Codec::Union(_) | Codec::Tagged(_) | Codec::Defined(_) => None,
    };
    kind.into_iter().for_each(|kind| fault.kind = kind);
}
