//! The changes to one tool, and how grave each is.

use foldhash::HashSet;

use super::budget::Budget;
use super::change::{Change, Severity, Subject};
use super::gap::{Gap, NOT_COMPARED, PROPERTY_ADDED, PROPERTY_REMOVED, Probe, Sender, Step};
use super::judge::Judge;
use super::samples::TRIES;
use super::side::Side;
use super::walk::{Found, Walk};
use crate::diagnostic::{Limits, PendingFinding};
use crate::json::{Json, Map, Text};
use crate::schema::{self, Id, Types};

pub(super) struct Tool {
    pub(super) entry: Json,
    /// Why it is no tool.
    pub(super) fault: Option<PendingFinding>,
}

pub(super) struct Report<'a> {
    pub(super) server: &'a Option<Text>,
    pub(super) name: &'a Text,
    pub(super) limits: &'a Limits,
    pub(super) judge: &'a dyn Judge,
    pub(super) changes: &'a mut Vec<Change>,
}

impl<'a> Report<'a> {
    /// Reports a change to the tool as a whole.
    pub(super) fn add(&mut self, severity: Severity, code: &'static str, message: &str) {
        self.changes.push(self.change(severity, Subject::Tool, code, message.to_owned()));
    }

    fn change(
        &self,
        severity: Severity,
        subject: Subject,
        code: &'static str,
        message: String,
    ) -> Change {
        let (server, tool) = (self.server.as_ref().map(Text::to_string), self.name.to_string());
        let (path, example) = (String::new(), None);
        Change { severity, server, tool, subject, path, code, message, example }
    }

    pub(super) fn removal(&mut self, tool: &Tool, new_name: Option<&Text>) {
        let (code, message) = match new_name {
            Some(name) => ("tool-renamed", format!("was renamed to `{name}`")),
            None => ("tool-removed", "was removed".to_owned()),
        };
        let call = |side: Side<'_>| {
            side.valid(&[Id::ROOT], Types::OBJECT, TRIES).next().map(|it| it.to_string())
        };
        let example = self.side(tool, "inputSchema", tool.entry.size()).ok().and_then(call);
        self.changes.push(Change {
            example,
            ..self.change(Severity::Breaking, Subject::Tool, code, message)
        });
    }

    pub(super) fn tool(&mut self, old: &Tool, new: &Tool) {
        let member = |tool: &Tool, key| tool.entry.get(key).filter(|it| !it.is_null()).cloned();
        // Any member may count, since a reference can lead out of a schema into its tool.
        if old.entry == new.entry {
            return;
        }
        self.schemas(Subject::Input, old, new);
        let key = "outputSchema";
        match (member(old, key), member(new, key)) {
            (Some(_), Some(_)) => self.schemas(Subject::Output, old, new),
            (Some(_), None) => self.add(Severity::MayBreak, key, "`outputSchema` was removed"),
            (None, Some(_)) => self.add(Severity::Safe, key, "`outputSchema` was added"),
            (None, None) => {}
        }
        for key in ["title", "description", "annotations", "execution"] {
            // `execution` says whether a call must be made as a task.
            let severity = if key == "execution" { Severity::MayBreak } else { Severity::Safe };
            if member(old, key) != member(new, key) {
                self.add(severity, key, &format!("`{key}` changed"));
            }
        }
    }

    fn side(&self, tool: &Tool, field: &str, bytes: usize) -> Result<Side<'a>, PendingFinding> {
        tool.fault.clone().map_or(Ok(()), Err)?;
        let (schema, empty) = (tool.entry.get(field).unwrap_or(&Json::Null), Map::default());
        let members = tool.entry.as_object().unwrap_or(&empty);
        let tree = schema::read_unchecked(schema, field.into(), members, self.limits)?;
        Ok(Side::new(tree, Budget::new(bytes), self.judge))
    }

    fn schemas(&mut self, subject: Subject, old: &Tool, new: &Tool) {
        let (field, types, sender) = match subject {
            Subject::Output => ("outputSchema", Types::ALL, Sender::New),
            _ => ("inputSchema", Types::OBJECT, Sender::Old),
        };
        let bytes = old.entry.size() + new.entry.size();
        let is_same = old.entry.get(field) == new.entry.get(field);
        let (old, new) = match (self.side(old, field, bytes), self.side(new, field, bytes)) {
            (Ok(old), Ok(new)) => (old, new),
            (Err(_), Err(_)) if is_same => return,
            (Err(fault), _) => return self.unusable(subject, "old", &fault),
            (_, Err(fault)) => return self.unusable(subject, "new", &fault),
        };
        let budgets = [Budget::new(bytes), Budget::new(bytes)];
        let walk = Walk::new(sender, [&old, &new], &budgets[0]);
        let mut changes = Vec::new();
        for found in walk.gaps(types, self.limits.depth) {
            let example = walk.example(&found).map(|it| it.to_string());
            let severity = match example {
                Some(_) => Some(Severity::Breaking),
                None => severity_of_loss(subject, &found.gap),
            };
            changes.extend(severity.map(|it| Change { example, ..self.at(it, subject, found) }));
        }
        let back = Walk::new(sender.pick(Sender::New, Sender::Old), [&old, &new], &budgets[1]);
        for found in back.gaps(types, self.limits.depth) {
            let severity = severity_of_gain(subject, &found.gap);
            changes.extend(severity.map(|it| self.at(it, subject, found)));
        }
        changes.sort_by_cached_key(|change| change.severity as usize);
        let mut told = HashSet::default();
        changes.retain(|change| told.insert((change.path.clone(), change.message.clone())));
        for change in &mut changes {
            change.message += match (subject, change.severity, change.code) {
                (Subject::Input, Severity::MayBreak, PROPERTY_REMOVED) => {
                    ", so what a caller sends for it may be ignored"
                }
                (Subject::Input, Severity::MayBreak, PROPERTY_ADDED) => {
                    ", where callers were invited to send any key"
                }
                _ => "",
            };
        }
        self.changes.append(&mut changes);
    }

    fn at(&self, severity: Severity, subject: Subject, found: Found<'_>) -> Change {
        let Gap { code, name, message, .. } = found.gap;
        let last_step = name.map(|it| Step::Property(it).written()).unwrap_or_default();
        let path = found.place.path.clone() + &last_step;
        Change { path, ..self.change(severity, subject, code, message) }
    }

    fn unusable(&mut self, subject: Subject, age: &str, fault: &PendingFinding) {
        let PendingFinding { pointer, message, .. } = fault;
        let message =
            format!("changed, and cannot be compared: the {age} tool's `{pointer}` {message}");
        self.changes.push(self.change(Severity::MayBreak, subject, NOT_COMPARED, message));
    }
}

/// For what the receiver may refuse, though no example shows it. `None` is for no change.
fn severity_of_loss(subject: Subject, gap: &Gap) -> Option<Severity> {
    match (subject, gap.code, &gap.probe) {
        (Subject::Output, "default" | "x-mcp-header", _) => None,
        (Subject::Output, PROPERTY_ADDED, Probe::Nothing) => Some(Severity::Safe),
        _ => Some(Severity::MayBreak),
    }
}

/// For what only the receiver allows. `None` is for no change.
fn severity_of_gain(subject: Subject, gap: &Gap) -> Option<Severity> {
    match (subject, gap.code) {
        (Subject::Output, "default" | "x-mcp-header") => None,
        // Callers may read an optional property of a result, and its removal shows only here.
        (Subject::Output, PROPERTY_REMOVED | NOT_COMPARED) => Some(Severity::MayBreak),
        (_, NOT_COMPARED) => None,
        // The other walk misses this in a branch whose values a wider branch also takes.
        _ if matches!(gap.probe, Probe::Effect) => Some(Severity::MayBreak),
        _ => Some(Severity::Safe),
    }
}
