//! One fitted tool.

use std::ops::Range;
use std::sync::Arc;

use super::build::Settings;
use crate::call::backend::Backend;
use crate::call::result::Output;
use crate::diagnostic::{Code, Finding, Grade, Limits, PendingFinding};
use crate::fit::profile::declaration::Declaration;
use crate::fit::rules::Allowed;
use crate::fit::tool::headers::{self, Header};
use crate::fit::tool::input::{STRICT_MARK, SourceTool, on_server};
use crate::fit::tool::{description, output};
use crate::fit::{Fitted, drop_repeats_of_tool, fit_schema};
use crate::json::{Json, Text, Writer, text};
use crate::schema::{self, Findings, Tree};
use crate::validate::Validators;

/// The tool's description is empty, which the target refuses, and is left out.
const DESCRIPTION_DROPPED: Code = Code::new("description-dropped", Grade::Exact);

pub(super) struct Tool {
    pub(super) source_name: Text,
    pub(super) server: Option<Text>,
    pub(super) backend: Option<Arc<dyn Backend>>,
    pub(super) tree: Tree,
    pub(super) fitted: Fitted,
    pub(super) validators: Validators,
    pub(super) headers: Vec<Header>,
    pub(super) output: Option<Box<Output>>,
    schema_findings: Findings,
    /// About anything but its input schema.
    pub(super) pending: Vec<PendingFinding>,
    description: Option<Text>,
    strict: Option<bool>,
    pub(super) lost_strictness: bool,
    /// The advertised input schema, until the tool is listed.
    pub(super) schema: String,
    /// Where the tool and its input schema stand in the toolset's listing.
    listed: (Range<usize>, Range<usize>),
}

impl Tool {
    pub(super) fn new(
        source: &SourceTool<'_>,
        settings: &Settings,
        allowed: &Allowed,
        strict: Option<bool>,
    ) -> Result<Self, PendingFinding> {
        let options = &settings.options;
        let (mut tree, mut findings) =
            schema::read(source.schema, text!("inputSchema"), source.members, &options.limits)?;
        let own = source.members.get("description").and_then(Json::as_text);
        drop_repeats_of_tool(&mut tree, &mut findings, source.name, own.map(Text::as_str));
        let own = own.map(|text| description::shorten(text, &mut tree, &mut findings, allowed));
        let mut headers = headers::collect(&tree, &mut findings);
        let (fitted, schema) = fit_schema(
            &mut tree,
            &mut findings,
            settings.goal(allowed),
            |tree, findings, fitted| {
                headers.iter_mut().for_each(|header| {
                    header.advertise(tree, findings, fitted, allowed, options.number_headers)
                });
            },
        )?;
        let description = match (own.as_ref(), &fitted.displaced) {
            (Some(own), Some(displaced)) if !own.contains(displaced.as_str()) => {
                Some(format!("{own}\n\n{displaced}").into())
            }
            (own, displaced) => own.or(displaced.as_ref()).cloned(),
        };
        let description = description.map(|it| description::cut(it, &tree, &mut findings, allowed));
        let is_dropped = allowed.no_empty_description && description.as_deref() == Some("");
        let dropped = is_dropped.then(|| DESCRIPTION_DROPPED.at("/description", "left out"));
        let (source_name, validators) =
            (source.name.clone(), Validators::new(fitted.plan.branch_sources()));
        Ok(Self {
            source_name,
            server: None,
            backend: None,
            tree,
            fitted,
            validators,
            headers,
            output: None,
            schema_findings: findings,
            pending: Vec::from_iter(dropped),
            description: description.filter(|_| !is_dropped),
            strict,
            lost_strictness: false,
            schema,
            listed: (0..0, 0..0),
        })
    }

    /// Whether its calls have nothing to be restored, and bring no header or request.
    #[inline]
    pub(super) fn only_validates(&self) -> bool {
        self.backend.is_none() && self.headers.is_empty() && !self.fitted.plan.changes_values()
    }

    /// Writes the advertised tool. Members that toolshape has no business with pass through.
    pub(super) fn list(
        &mut self,
        name: &str,
        source: &SourceTool<'_>,
        limits: &Limits,
        out: &mut Writer,
    ) {
        let is_kept = self.backend.as_ref().is_some_and(|it| it.keeps_output_schemas());
        let output = output::fit(source.members, is_kept, limits, &mut self.pending);
        let schema = std::mem::take(&mut self.schema);
        out.object(|out| {
            self.listed.0.start = out.len() - 1;
            for (key, value) in source.members {
                match (key.as_str(), &self.description) {
                    ("name", _) => out.key(key).string(name),
                    ("description", Some(description)) => out.key(key).string(description),
                    ("description", None) if value.as_str() == Some("") => {}
                    ("_meta", _) if self.lost_strictness => {}
                    ("outputSchema", _) => {
                        output.iter().for_each(|schema| out.key(key).raw(&schema.advertised))
                    }
                    ("inputSchema", _) => {
                        out.key(key).raw(&schema);
                        self.listed.1 = out.len() - schema.len()..out.len();
                    }
                    _ => crate::fit::tool::fields::sound(key, value, &mut self.pending)
                        .iter()
                        .for_each(|value| out.key(key).value(value)),
                }
            }
            if let Some(description) =
                self.description.as_ref().filter(|_| !source.members.contains_key("description"))
            {
                out.key("description").string(description);
            }
            if self.lost_strictness {
                let meta = source.members.get("_meta").and_then(Json::as_object);
                let mut meta = meta.cloned().unwrap_or_default();
                meta.insert(STRICT_MARK.into(), Json::Bool(false));
                out.key("_meta").value(&meta.into());
            }
        });
        self.listed.0.end = out.len();
        self.output = output.map(|schema| Box::new(Output::new(schema)));
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.pending
            .iter()
            .cloned()
            .chain(self.schema_findings.with_pointers(&self.tree))
            .map(|finding| on_server(self.server.as_ref(), finding.about(&self.source_name)))
    }

    pub(super) fn declaration<'a>(&'a self, name: &'a str, listing: &'a str) -> Declaration<'a> {
        let listed = |range: &Range<usize>| listing.get(range.clone()).unwrap_or("null");
        Declaration {
            tool: listed(&self.listed.0),
            name,
            description: self.description.as_deref(),
            schema: listed(&self.listed.1),
            has_properties: self.tree[self.fitted.root].properties().next().is_some(),
            strict: self.strict,
        }
    }
}
