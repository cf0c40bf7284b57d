//! What a comparison reports.

use crate::json::Writer;

/// One difference between two lists of tools.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What it means for existing callers.
    pub severity: Severity,
    /// The server that has the tool, if the inputs named their servers.
    pub server: Option<String>,
    /// The tool's name, which for a renamed tool is the old one.
    pub tool: String,
    /// The part of the tool that changed.
    pub subject: Subject,
    /// The place in the arguments or the result, such as `$.items[*].id`. Empty for a whole tool.
    pub path: String,
    /// The JSON Schema keyword that changed, or a word such as `tool-removed`. Codes are stable.
    pub code: &'static str,
    /// What changed, for people.
    pub message: String,
    /// For a break, JSON text that shows it: arguments that only the old tool takes, or a
    /// structured result that only the new one allows.
    pub example: Option<String>,
}

/// What a [`Change`] means for existing callers, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A call that worked is refused, or a result may be one that callers were told not to expect.
    Breaking,
    /// It may be such a change, though no example was found, or it changes what a call does.
    MayBreak,
    /// Callers need not change.
    Safe,
}

/// The part of a tool that a [`Change`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The tool as a whole, or a member that is no schema.
    Tool,
    /// Its `inputSchema`.
    Input,
    /// Its `outputSchema`.
    Output,
}

/// The changes as a JSON list. An example is written as the value that it is, with all its digits.
pub fn to_json(changes: &[Change]) -> String {
    let mut out = Writer::default();
    out.array(|out| changes.iter().for_each(|change| out.object(|out| change.write(out))));
    out.finish()
}

impl Change {
    fn write(&self, out: &mut Writer) {
        out.key("severity").string(match self.severity {
            Severity::Breaking => "breaking",
            Severity::MayBreak => "may-break",
            Severity::Safe => "safe",
        });
        self.server.iter().for_each(|server| out.key("server").string(server));
        out.key("tool").string(&self.tool);
        out.key("subject").string(match self.subject {
            Subject::Tool => "tool",
            Subject::Input => "input",
            Subject::Output => "output",
        });
        out.key("path").string(&self.path);
        out.key("code").string(self.code);
        out.key("message").string(&self.message);
        self.example.iter().for_each(|example| out.key("example").raw(example));
    }
}
