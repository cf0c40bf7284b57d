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
    pub(super) fn add(
        &mut self,
        severity: Severity,
        subject: Subject,
        code: &'static str,
        message: String,
    ) {
        self.changes.push(self.change(severity, subject, code, message));
    }

    fn change(
        &self,
        severity: Severity,
        subject: Subject,
        code: &'static str,
        message: String,
    ) -> Change {
        let (server, tool) = (self.server.as_ref().map(Text::to_string), self.name.to_string());
        Change {
            severity,
            server,
            tool,
            subject,
            path: String::new(),
            code,
            message,
            example: None,
        }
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
        match (member(old, "outputSchema"), member(new, "outputSchema")) {
            (Some(_), Some(_)) => self.schemas(Subject::Output, old, new),
            (Some(_), None) => self.add(
                Severity::MayBreak,
                Subject::Tool,
                "outputSchema",
                "`outputSchema` was removed".to_owned(),
            ),
            (None, Some(_)) => self.add(
                Severity::Safe,
                Subject::Tool,
                "outputSchema",
                "`outputSchema` was added".to_owned(),
            ),
            _ => {}
        }
        for key in ["title", "description", "annotations", "execution"] {
            // `execution` says whether a call must be made as a task.
            let severity = if key == "execution" { Severity::MayBreak } else { Severity::Safe };
            if member(old, key) != member(new, key) {
                self.add(severity, Subject::Tool, key, format!("`{key}` changed"));
            }
        }
    }

    fn side(&self, tool: &Tool, field: &str, bytes: usize) -> Result<Side<'a>, PendingFinding> {
        tool.fault.clone().map_or(Ok(()), Err)?;
        let (schema, none) = (tool.entry.get(field).unwrap_or(&Json::Null), Map::default());
        let tree = schema::read_unchecked(
            schema,
            field.into(),
            tool.entry.as_object().unwrap_or(&none),
            self.limits,
        )?;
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
        let at_stake = walk.gaps(types, self.limits.depth);
        // The gaps the other way round are what is safe.
        let back = Walk::new(sender.pick(Sender::New, Sender::Old), [&old, &new], &budgets[1]);
        let others = back.gaps(types, self.limits.depth);
        let mut changes = Vec::new();
        for found in at_stake {
            let example = walk.witness(&found);
            changes.extend(self.of_gap(subject, found, true, example));
        }
        changes.extend(others.into_iter().filter_map(|it| self.of_gap(subject, it, false, None)));
        changes.sort_by_cached_key(|change| change.severity as usize);
        let mut told = HashSet::default();
        changes.retain(|change| told.insert((change.path.clone(), change.message.clone())));
        for change in &mut changes {
            if (change.code, change.severity, subject)
                == (PROPERTY_REMOVED, Severity::MayBreak, Subject::Input)
            {
                change.message += ", so what a caller sends for it may be ignored";
            }
        }
        self.changes.append(&mut changes);
    }

    fn of_gap(
        &self,
        subject: Subject,
        found: Found<'_>,
        is_at_stake: bool,
        example: Option<Json>,
    ) -> Option<Change> {
        let Gap { code, name, message, probe } = found.gap;
        let severity = match code {
            _ if example.is_some() => Severity::Breaking,
            // These say nothing of a result.
            "default" | "x-mcp-header" if subject == Subject::Output => return None,
            PROPERTY_REMOVED => Severity::MayBreak,
            PROPERTY_ADDED if matches!(probe, Probe::Nothing) => Severity::Safe,
            _ if is_at_stake => Severity::MayBreak,
            // The way back is where a result's removed properties would have shown.
            NOT_COMPARED if subject == Subject::Output => Severity::MayBreak,
            NOT_COMPARED => return None,
            _ => Severity::Safe,
        };
        let path = found.place.path.clone()
            + &name.map(|it| Step::Property(it).written()).unwrap_or_default();
        Some(Change {
            path,
            example: example.map(|it| it.to_string()),
            ..self.change(severity, subject, code, message)
        })
    }

    fn unusable(
        &mut self,
        subject: Subject,
        age: &str,
        PendingFinding { pointer, message, .. }: &PendingFinding,
    ) {
        let message =
            format!("changed, and cannot be compared: the {age} tool's `{pointer}` {message}");
        self.add(Severity::MayBreak, subject, NOT_COMPARED, message);
    }
}
