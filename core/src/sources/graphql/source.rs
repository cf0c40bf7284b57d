//! GraphQL files: their syntax trees, and places in them.

use std::cell::OnceCell;

use apollo_compiler::Node;
use apollo_compiler::ast::Definition;
use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::parser::{FileId, Parser, SourceSpan};
use apollo_compiler::validation::DiagnosticList;
use foldhash::HashMap;

use super::newer_syntax::{self, Descriptions};
use crate::diagnostic::{Code, Error, ErrorKind, Finding, Limits, Location};

const LANDMARK_BYTES: usize = 4096;

/// Something wrong in a source.
#[derive(Clone, Debug)]
pub(super) struct Flaw {
    pub(super) message: String,
    pub(super) span: Option<SourceSpan>,
    pub(super) kind: ErrorKind,
}

impl Flaw {
    pub(super) fn new(span: Option<SourceSpan>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, kind: ErrorKind::InvalidInput }
    }

    pub(super) fn over_limit(span: Option<SourceSpan>, cause: String, limit: &str) -> Self {
        let error = Error::over_limit(cause, limit);
        Self { message: error.to_string(), span, kind: error.kind() }
    }

    pub(super) fn all(diagnostics: &DiagnosticList) -> impl Iterator<Item = Self> {
        let errors = || diagnostics.iter().map(|diagnostic| diagnostic.error);
        // The library drops a selection that it cannot type, and then finds fault with the empty set.
        let has_dropped = errors().filter_map(|it| it.unstable_error_name()).any(|name| {
            name.starts_with("SubselectionOn")
                || matches!(name, "UndefinedField" | "UndefinedTypeInInlineFragmentTypeCondition")
        });
        let causes = errors().filter(move |it| {
            !(has_dropped && it.unstable_error_name() == Some("MissingSubselection"))
        });
        causes.map(|error| {
            let remedy = match error.unstable_error_name() {
                Some("RecursionError" | "RecursionLimitError" | "DeeplyNestedType") => {
                    "; nest at most 128 levels of fields, and chain at most 100 fragments"
                }
                _ => "",
            };
            Self::new(error.location(), format!("{error}{remedy}"))
        })
    }

    pub(super) fn offset(&self) -> usize {
        self.span.map_or(0, |span| span.offset())
    }
}

pub(super) struct Parsed {
    pub(super) definitions: Vec<Definition>,
    /// Syntax errors, in the order of the text.
    pub(super) flaws: Vec<Flaw>,
}

/// Parses text whose places need no reporting.
pub(super) fn parse(text: &str, limits: &Limits) -> (Parsed, Option<FileId>) {
    // The grammar wants a definition, but a file with everything commented out is no mistake.
    if text.split(is_line_end).map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return (Parsed { definitions: Vec::new(), flaws: Vec::new() }, None);
    }
    let mut parser = Parser::new().recursion_limit(limits.depth);
    let (document, mut flaws) = match parser.parse_ast(text, "") {
        Ok(document) => (document, Vec::new()),
        Err(failure) => (failure.partial, Flaw::all(&failure.errors).collect()),
    };
    // The parser reports nothing after it has met its limit.
    if let Some(last) = flaws.last_mut().filter(|_| parser.recursion_reached() > limits.depth) {
        let cause = format!("this nests more than {} levels deep", limits.depth);
        *last = Flaw::over_limit(last.span, cause, "depth");
    }
    (Parsed { definitions: document.definitions, flaws }, document.sources.keys().next().copied())
}

/// The files read so far.
#[derive(Default)]
pub(super) struct Files<'a>(HashMap<FileId, File<'a>>);

struct File<'a> {
    name: Option<&'a str>,
    text: &'a str,
    descriptions: Descriptions,
    /// A place every few kilobytes, so that many flaws in one file do not each cost a pass over it.
    landmarks: OnceCell<Vec<Place>>,
}

#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Files<'a> {
    pub(super) fn parse(
        &mut self,
        name: Option<&'a str>,
        text: &'a str,
        limits: &Limits,
    ) -> Parsed {
        let text = without_mark(text);
        let (mut parsed, mut id) = parse(text, limits);
        let mut descriptions = Descriptions::default();
        if !parsed.flaws.is_empty()
            && let Some(blanked) = newer_syntax::blank(text)
        {
            (parsed, id) = parse(&blanked.text, limits);
            descriptions = blanked.descriptions;
        }
        let file = File { name, text, descriptions, landmarks: OnceCell::new() };
        self.0.extend(id.map(|id| (id, file)));
        parsed
    }

    /// The description string of the operation or variable at `span`.
    pub(super) fn description(&self, span: Option<SourceSpan>) -> Option<Node<str>> {
        let file = self.0.get(&span?.file_id())?;
        let string = file.text.get(file.descriptions.get(&span?.offset())?.clone())?;
        // The parser has no entry point for a lone string.
        let (holder, _) = parse(&format!("{string} scalar S"), &Limits::default());
        holder.definitions.first()?.as_scalar_type_definition()?.description.clone()
    }

    /// The text of the file, up to `span`.
    pub(super) fn before(&self, span: Option<SourceSpan>) -> Option<&'a str> {
        self.0.get(&span?.file_id())?.text.get(..span?.offset())
    }

    /// The text of `span`.
    pub(super) fn text(&self, span: Option<SourceSpan>) -> Option<&'a str> {
        self.0.get(&span?.file_id())?.text.get(span?.offset()..span?.end_offset())
    }

    pub(super) fn finding(&self, code: Code, tool: &str, flaw: &Flaw) -> Finding {
        let (message, location) = self.explain(flaw);
        Finding { location, ..code.at("", message).about(tool) }
    }

    pub(super) fn error(&self, flaw: &Flaw) -> Error {
        let (message, location) = self.explain(flaw);
        let error = Error::new(flaw.kind, format!("the GraphQL schema is unusable: {message}"));
        location.into_iter().fold(error, Error::at)
    }

    fn explain(&self, flaw: &Flaw) -> (String, Option<Location>) {
        let location = self.locate(flaw.span);
        let place = match &location {
            Some(Location { file: Some(file), line, column }) => {
                format!("{file}:{line}:{column}: ")
            }
            Some(Location { line, column, .. }) => format!("line {line}, column {column}: "),
            None => String::new(),
        };
        (place + &flaw.message, location)
    }

    fn locate(&self, span: Option<SourceSpan>) -> Option<Location> {
        let (file, offset) = (self.0.get(&span?.file_id())?, span?.offset());
        let landmarks = file.landmarks.get_or_init(|| {
            let start = Place { offset: 0, line: 1, column: 1 };
            let offsets = (0..file.text.len()).step_by(LANDMARK_BYTES);
            let step = |place: &mut Place, offset| {
                *place = place.advance(file.text.as_bytes(), offset);
                Some(*place)
            };
            offsets.scan(start, step).collect()
        });
        let nearest = landmarks.get(offset / LANDMARK_BYTES).or(landmarks.last())?;
        let Place { line, column, .. } = nearest.advance(file.text.as_bytes(), offset);
        Some(Location { file: file.name.map(str::to_owned), line, column })
    }
}

impl Place {
    fn advance(self, text: &[u8], offset: usize) -> Self {
        let passed = text.get(self.offset..offset).unwrap_or_default();
        let mut line = self.line + passed.iter().filter(|&&byte| byte == b'\n').count();
        if passed.contains(&b'\r') {
            let is_lone =
                |&at: &usize| text.get(at) == Some(&b'\r') && text.get(at + 1) != Some(&b'\n');
            line += (self.offset..offset).filter(is_lone).count();
        }
        let last_line = passed.rsplit(|&byte| is_line_end(byte.into())).next().unwrap_or_default();
        let start = if last_line.len() == passed.len() { self.column } else { 1 };
        // Bytes that continue a character are 0b10xxxxxx.
        let characters = last_line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        Self { offset, line, column: start + characters }
    }
}

pub(super) fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

pub(super) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
