//! Where things are declared, and their comments.

use std::collections::HashMap;

use prost_reflect::prost_types::SourceCodeInfo;

use crate::diagnostic::Location;
use crate::sources::protobuf::types::Origin;

/// Kept apart from the descriptors, where each option would cost a pass over all of them.
#[derive(Default)]
pub(crate) struct Notes {
    files: Vec<String>,
    by_origin: HashMap<Origin, Note>,
}

#[derive(Default)]
struct Note {
    /// 0 where the input has no places.
    line: usize,
    column: usize,
    comment: String,
}

impl Notes {
    /// Adds the next file, and returns its index.
    pub(super) fn add(&mut self, file: &str, info: SourceCodeInfo) -> i32 {
        let index = self.files.len() as i32;
        self.files.push(file.to_owned());
        for location in info.location {
            let position = |at| location.span.get(at).map_or(0, |&it: &i32| it.max(0) as usize) + 1;
            let mut comment = tidy(location.leading_comments());
            if comment.is_empty() {
                comment = tidy(location.trailing_comments());
            }
            let note = Note { line: position(0), column: position(1), comment };
            self.by_origin.entry([&[index], location.path.as_slice()].concat()).or_insert(note);
        }
        index
    }

    /// Adds a line to the comment at `origin`.
    pub(super) fn append(&mut self, origin: &[i32], line: &str) {
        let comment = &mut self.by_origin.entry(origin.to_vec()).or_default().comment;
        comment.extend([if comment.is_empty() { "" } else { "\n" }, line]);
    }

    pub(crate) fn comment(&self, origin: &[i32]) -> Option<&str> {
        Some(self.by_origin.get(origin)?.comment.as_str()).filter(|comment| !comment.is_empty())
    }

    /// The place of `origin`, or of the nearest thing around it that has one.
    pub(crate) fn location(&self, origin: &[i32]) -> Option<Location> {
        let file = self.files.get(usize::try_from(*origin.first()?).ok()?).cloned();
        let note = (1..=origin.len())
            .rev()
            .find_map(|end| self.by_origin.get(origin.get(..end)?).filter(|it| it.line > 0))?;
        Some(Location { file, line: note.line, column: note.column })
    }
}

/// A comment without its margin, and without what is addressed to linters.
fn tidy(comment: &str) -> String {
    let is_directive = |line: &&str| {
        ["buf:lint:", "protolint:", "@ignore-comment"].iter().any(|mark| line.starts_with(mark))
    };
    // A block that opens with `/**` keeps its second star.
    let comment = comment.strip_prefix('*').unwrap_or(comment);
    let lines: Vec<_> = comment.lines().map(str::trim).filter(|line| !is_directive(line)).collect();
    let text = lines.join("\n");
    // AIP-192 puts internal remarks between these marks.
    let (mut public, mut rest) = (String::new(), text.as_str());
    while let Some((before, inside)) = rest.split_once("(--")
        && let Some((_, after)) = inside.split_once("--)")
    {
        public.push_str(before);
        rest = after;
    }
    without_link_targets((public + rest).trim())
}

/// AIP-192's `[Book][library.v1.Book]` as `Book`: a model cannot follow it, and pays for its length.
fn without_link_targets(text: &str) -> String {
    fn bracketed_name(text: &str) -> Option<(&str, &str)> {
        let inside = text.strip_prefix('[')?;
        let is_name =
            |character: char| character.is_ascii_alphanumeric() || "._".contains(character);
        let (name, rest) = inside.split_at_checked(inside.find(|it| !is_name(it))?)?;
        Some((name, rest.strip_prefix(']')?))
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, from_bracket)) = rest.find('[').and_then(|at| rest.split_at_checked(at))
    {
        let link = bracketed_name(from_bracket).and_then(|(label, after)| {
            let (target, after) = bracketed_name(after)?;
            (target.contains('.') && !label.is_empty()).then_some((label, after))
        });
        let (kept, after) = link.or(from_bracket.split_at_checked(1)).unwrap_or_default();
        plain.extend([before, kept]);
        rest = after;
    }
    plain + rest
}
