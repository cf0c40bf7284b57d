//! A tree written out with each class as explicit ranges, so that no engine's dialect has a say.

use std::fmt::Write;

use fancy_regex::{Assertion, Expr, LookAround};
use foldhash::HashMap;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::syntax::tokens;

/// The most ranges in all the classes of one pattern. `\p{L}` has about 700.
const MOST_RANGES: usize = 200_000;

/// In [`Spelling::syntax`], the places of a class, of `\b` and of `\B`.
const CLASS: char = '\0';
const BOUNDARY: char = '\u{1}';
const NO_BOUNDARY: char = '\u{2}';

/// What `\d`, `\s`, `\w` and `.` hold in one dialect, as the insides of classes.
type Shorthands = [&'static str; 4];

const ECMA: Shorthands = [
    "0-9",
    r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    "0-9A-Za-z_",
    r"^\n\r\u2028\u2029",
];
/// The least that any of JavaScript, Python, Rust, Go, .NET and Java gives each.
const LEAST: Shorthands = ["0-9", r"\t\n\f\r ", "0-9A-Za-z_", r"^\n\r\x85\u2028\u2029"];
/// The most that any of them gives each.
const MOST: Shorthands = [r"\d", r"\s\x1c-\x1f\ufeff", r"\w\p{N}", r"^\n"];

/// One meaning of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Ecma,
    /// The upper bound matches what any dialect does, and the lower only what all of them do.
    /// `is_ascii` says that the subject is, in which case they agree on word boundaries.
    Bound {
        is_upper: bool,
        is_ascii: bool,
    },
}

impl Reading {
    /// The reading of a part that must not match.
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Ecma => self,
            Self::Bound { is_upper, is_ascii } => Self::Bound { is_upper: !is_upper, is_ascii },
        }
    }
}

/// The characters that `atom` matches, if it matches exactly one.
pub(super) fn class(atom: &Expr, reading: Reading) -> Option<ClassUnicode> {
    let Reading::Bound { is_upper, .. } = reading else { return class_under(atom, ECMA) };
    let (mut one, other) = (class_under(atom, LEAST)?, class_under(atom, MOST)?);
    if is_upper {
        one.union(&other)
    } else {
        one.intersect(&other)
    }
    Some(one)
}

fn class_under(atom: &Expr, [digit, space, word, dot]: Shorthands) -> Option<ClassUnicode> {
    let range = |first, last| ClassUnicode::new([ClassUnicodeRange::new(first, last)]);
    let only = |text: &str| text.parse().ok().map(|character| range(character, character));
    let (mut written, mut ignores_case) = (String::new(), false);
    match atom {
        Expr::Any { newline: true, .. } => return Some(range('\0', char::MAX)),
        Expr::Any { .. } => written.extend(["[", dot, "]"]),
        Expr::Literal { val, casei } => {
            let mut class = only(val)?;
            return (!casei || class.try_case_fold_simple().is_ok()).then_some(class);
        }
        Expr::Delegate { inner, casei } => {
            ignores_case = *casei;
            tokens(inner).for_each(|token| match token.text {
                r"\d" => written.extend(["[", digit, "]"]),
                r"\s" => written.extend(["[", space, "]"]),
                r"\w" => written.extend(["[", word, "]"]),
                r"\D" => written.extend(["[^", digit, "]"]),
                r"\S" => written.extend(["[^", space, "]"]),
                r"\W" => written.extend(["[^", word, "]"]),
                text => written.push_str(text),
            });
        }
        _ => return None,
    }
    let mut parser = regex_syntax::ParserBuilder::new().case_insensitive(ignores_case).build();
    match parser.parse(&written).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => only(str::from_utf8(&literal.0).ok()?),
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct Spelling {
    syntax: String,
    classes: Vec<ClassUnicode>,
    ranges: usize,
    /// Whether more of the pattern may come after the part that is being written.
    is_followed: bool,
    pub(super) has_backreference: bool,
}

impl Spelling {
    /// Of `parts` one after another. None if they have syntax that is not supported.
    pub(super) fn of(parts: &[&Expr], reading: Reading) -> Option<Self> {
        let mut spelling = Self::default();
        spelling.sequence(parts.iter().copied(), reading)?;
        Some(spelling)
    }

    fn sequence<'a>(
        &mut self,
        mut parts: impl ExactSizeIterator<Item = &'a Expr>,
        reading: Reading,
    ) -> Option<()> {
        let is_followed = self.is_followed;
        while let Some(part) = parts.next() {
            self.is_followed = is_followed || parts.len() > 0;
            self.write(part, reading)?;
        }
        Some(())
    }

    fn write(&mut self, expr: &Expr, reading: Reading) -> Option<()> {
        let is_followed = self.is_followed;
        self.is_followed |= matches!(expr, Expr::Repeat { .. } | Expr::LookAround(..));
        match expr {
            Expr::Empty => {}
            Expr::Concat(parts) => self.sequence(parts.iter(), reading)?,
            Expr::Alt(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.syntax.push_str(if index == 0 { "(?:" } else { "|" });
                    self.write(part, reading)?;
                }
                self.syntax.push(')');
            }
            Expr::Group(child) => self.group("(", child, reading)?,
            Expr::AtomicGroup(child) => self.group("(?>", child, reading)?,
            Expr::LookAround(child, kind) => match kind {
                LookAround::LookAhead => self.group("(?=", child, reading)?,
                LookAround::LookBehind => self.group("(?<=", child, reading)?,
                LookAround::LookAheadNeg => self.group("(?!", child, reading.negated())?,
                LookAround::LookBehindNeg => self.group("(?<!", child, reading.negated())?,
            },
            Expr::Repeat { child, lo, hi, greedy } => {
                match **child {
                    Expr::Concat(_) | Expr::Repeat { .. } | Expr::Assertion(_) | Expr::Empty => {
                        self.group("(?:", child, reading)?
                    }
                    _ => self.write(child, reading)?,
                }
                let hi = if *hi == usize::MAX { String::new() } else { hi.to_string() };
                write!(self.syntax, "{{{lo},{hi}}}{}", if *greedy { "" } else { "?" }).ok()?;
            }
            // In ECMA-262, a reference to a group that took no part matches the empty string.
            Expr::Backref { group, casei } => {
                self.has_backreference = true;
                write!(self.syntax, r"(?({group})(?{}:\{group}))", if *casei { "i" } else { "" })
                    .ok()?;
            }
            Expr::Assertion(assertion) => self.assertion(*assertion, reading)?,
            _ => self.class(class(expr, reading)?)?,
        }
        self.is_followed = is_followed;
        Some(())
    }

    fn group(&mut self, opening: &str, child: &Expr, reading: Reading) -> Option<()> {
        self.syntax.push_str(opening);
        self.write(child, reading)?;
        self.syntax.push(')');
        Some(())
    }

    fn class(&mut self, class: ClassUnicode) -> Option<()> {
        self.ranges += class.ranges().len();
        self.syntax.push(CLASS);
        self.classes.push(class);
        (self.ranges <= MOST_RANGES).then_some(())
    }

    fn assertion(&mut self, assertion: Assertion, reading: Reading) -> Option<()> {
        use Assertion::{NotWordBoundary, WordBoundary};
        match (assertion, reading) {
            (Assertion::StartText, _) => self.syntax.push('^'),
            // Python and .NET also end before a last line feed, and Java before any last line break.
            (Assertion::EndText, Reading::Bound { is_upper: true, .. }) => {
                let end = Expr::parse_tree(r"(?:\r\n|[\n\r\x85\u2028\u2029])?$").ok()?;
                // That takes the line break, which what follows may need. Any line's end covers it.
                self.group(
                    if self.is_followed { "(?:(?m:$)|" } else { "(?:" },
                    &end.expr,
                    Reading::Ecma,
                )?;
            }
            (Assertion::EndText, _) => self.syntax.push('$'),
            (Assertion::StartLine { .. }, _) => self.syntax.push_str("(?Rm:^)"),
            (Assertion::EndLine { .. }, _) => self.syntax.push_str("(?Rm:$)"),
            (WordBoundary | NotWordBoundary, Reading::Bound { is_upper, is_ascii: false }) => {
                self.class(ClassUnicode::empty())?;
                self.syntax.push_str(if is_upper { "?" } else { "" });
            }
            (WordBoundary, _) => self.syntax.push(BOUNDARY),
            (NotWordBoundary, _) => self.syntax.push(NO_BOUNDARY),
            _ => return None,
        }
        Some(())
    }

    /// For `regex-automata` without Unicode, over the symbols of `alphabet` as bytes.
    pub(super) fn for_automaton(&self, alphabet: &Alphabet) -> String {
        self.text(Some(alphabet), [r"\b", r"\B"])
    }

    /// For `fancy-regex`, whose own `\b` is Unicode's. Without an alphabet it is over characters.
    pub(super) fn for_backtracking(&self, alphabet: Option<&Alphabet>) -> String {
        let boundaries = ["(?:(?<=W)(?!W)|(?<!W)(?=W))", "(?:(?<=W)(?=W)|(?<!W)(?!W))"];
        let [boundary, no_boundary] = boundaries.map(|it| it.replace('W', "[0-9A-Za-z_]"));
        self.text(alphabet, [&boundary, &no_boundary])
    }

    fn text(&self, alphabet: Option<&Alphabet>, [boundary, no_boundary]: [&str; 2]) -> String {
        let (mut text, mut classes) = (String::new(), self.classes.iter());
        for mark in self.syntax.chars() {
            match (mark, alphabet) {
                (CLASS, Some(alphabet)) => classes
                    .next()
                    .into_iter()
                    .for_each(|it| write_class(&alphabet.class(it), &mut text)),
                (CLASS, None) => {
                    classes.next().into_iter().for_each(|it| write_class(it, &mut text))
                }
                (BOUNDARY, _) => text.push_str(boundary),
                (NO_BOUNDARY, _) => text.push_str(no_boundary),
                _ => text.push(mark),
            }
        }
        text
    }
}

fn write_class(class: &ClassUnicode, text: &mut String) {
    let escaped = |character: char| match u32::from(character) {
        _ if character.is_ascii_alphanumeric() => character.to_string(),
        code @ ..0x100 => format!(r"\x{code:02x}"),
        code => format!(r"\u{{{code:x}}}"),
    };
    text.push_str(if class.ranges().is_empty() { r"[^\s\S" } else { "[" });
    for range in class.iter() {
        text.push_str(&escaped(range.start()));
        if range.start() != range.end() {
            text.extend(["-", &escaped(range.end())]);
        }
    }
    text.push(']');
}

/// One symbol for each set of characters that a pattern cannot tell apart. ASCII stands for itself.
///
/// As an automaton over UTF-8, `\p{L}{0,254}` takes 13 MB. Over symbols it has 254 small states.
pub(super) struct Alphabet {
    /// The first character of each stretch beyond ASCII, in order, and the symbol of that stretch.
    stretches: Vec<(u32, u32)>,
}

impl Alphabet {
    pub(super) fn of(spelling: &Spelling) -> Self {
        let ranges = spelling.classes.iter().flat_map(ClassUnicode::iter);
        let edges = ranges.flat_map(|range| [u32::from(range.start()), u32::from(range.end()) + 1]);
        let mut stretches: Vec<_> = edges.chain([0]).map(|edge| (edge.max(0x80), 0)).collect();
        stretches.sort_by_cached_key(|&(start, _)| start as usize);
        stretches.dedup();
        let (mut alphabet, mut renamed, mut used) = (Self { stretches }, HashMap::default(), 1);
        // Each class splits the sets that it has a part of.
        for class in &spelling.classes {
            for range in class.iter() {
                let covered = alphabet.covered(range);
                for (_, set) in alphabet.stretches.get_mut(covered).unwrap_or_default() {
                    let fresh = used + renamed.len() as u32;
                    *set = *renamed.entry(*set).or_insert(fresh);
                }
            }
            used += renamed.len() as u32;
            renamed.clear();
        }
        for (_, set) in &mut alphabet.stretches {
            let fresh = 0x80 + renamed.len() as u32;
            *set = *renamed.entry(*set).or_insert(fresh);
        }
        alphabet
    }

    pub(super) fn fits_in_bytes(&self) -> bool {
        self.stretches.iter().all(|&(_, symbol)| symbol <= 0xff)
    }

    pub(super) fn bytes(&self) -> usize {
        self.stretches.capacity() * size_of::<(u32, u32)>()
    }

    #[inline]
    pub(super) fn symbol(&self, character: char) -> char {
        if character.is_ascii() {
            return character;
        }
        let stretch = self.stretches.get(self.up_to(character.into()).wrapping_sub(1));
        stretch.and_then(|&(_, symbol)| char::from_u32(symbol)).unwrap_or(character)
    }

    /// How many stretches start at or before `code`.
    fn up_to(&self, code: u32) -> usize {
        self.stretches.partition_point(|&(first, _)| first <= code)
    }

    fn covered(&self, range: &ClassUnicodeRange) -> std::ops::Range<usize> {
        self.up_to(u32::from(range.start()).saturating_sub(1))..self.up_to(range.end().into())
    }

    fn class(&self, class: &ClassUnicode) -> ClassUnicode {
        let ascii = class.iter().filter(|range| range.start().is_ascii());
        let ascii =
            ascii.map(|range| ClassUnicodeRange::new(range.start(), range.end().min('\x7f')));
        let others =
            class.iter().flat_map(|range| self.stretches.get(self.covered(range))).flatten();
        let others = others.filter_map(|&(_, symbol)| char::from_u32(symbol));
        ClassUnicode::new(ascii.chain(others.map(|symbol| ClassUnicodeRange::new(symbol, symbol))))
    }
}
