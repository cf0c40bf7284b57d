//! Syntax that GraphQL gained after its 2021 edition, which is the one that the parser reads:
//! descriptions of operations, fragments and variables, and directives on a directive's definition.

use std::ops::Range;

use apollo_parser::{Lexer, TokenKind};
use foldhash::HashMap;

/// A text with spaces in place of the newer syntax, so that all else keeps its offset.
pub(super) struct Blanked {
    pub(super) text: String,
    pub(super) descriptions: Descriptions,
}

/// Where each description is, by the offset of what it describes.
pub(super) type Descriptions = HashMap<usize, Range<usize>>;

/// A token outside all brackets. An opening bracket reaches to its closing one.
type Outer<'a> = (&'a str, Range<usize>);

/// `None` if the text has no newer syntax.
pub(super) fn blank(text: &str) -> Option<Blanked> {
    let (outer, descriptions) = scan(text);
    let mut spans = applied_to_directives(&outer);
    spans.extend(descriptions.values().cloned());
    if spans.is_empty() {
        return None;
    }
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        bytes.get_mut(span)?.fill(b' ');
    }
    Some(Blanked { text: String::from_utf8(bytes).ok()?, descriptions })
}

fn scan(text: &str) -> (Vec<Outer<'_>>, Descriptions) {
    use TokenKind as T;
    let (mut outer, mut descriptions) = (Vec::<Outer<'_>>::new(), Descriptions::default());
    let (mut depth, mut previous, mut string) = (0_usize, T::Eof, None);
    let tokens = Lexer::new(text).flatten();
    for token in tokens.filter(|it| !matches!(it.kind(), T::Whitespace | T::Comment | T::Comma)) {
        let (kind, span) = (token.kind(), token.index()..token.index() + token.data().len());
        if let (0, "query" | "mutation" | "subscription" | "fragment") | (1, "$") =
            (depth, token.data())
        {
            descriptions.extend(string.map(|string| (span.start, string)));
        }
        let is_value = matches!(previous, T::Eq | T::Colon);
        (previous, string) = (kind, (kind == T::StringValue && !is_value).then(|| span.clone()));
        match outer.last_mut() {
            Some((_, bracket)) if depth > 0 => bracket.end = span.end,
            _ => outer.push((token.data(), span)),
        }
        match kind {
            T::LCurly | T::LParen | T::LBracket => depth += 1,
            T::RCurly | T::RParen | T::RBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (outer, descriptions)
}

/// The `@b` of `directive @a @b on FIELD`, and all of `extend directive @a @b`.
fn applied_to_directives(mut rest: &[Outer<'_>]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    while let [(word, whole), after @ ..] = rest {
        let start = match (*word, after) {
            ("extend", [("directive", _), after @ ..]) => {
                rest = after;
                Some(whole.start)
            }
            ("directive", _) => {
                rest = after;
                take_directive(&mut rest)
            }
            _ => {
                rest = after;
                None
            }
        };
        if let Some(start) = start {
            let end = std::iter::from_fn(|| take_directive(&mut rest)).last();
            spans.extend(end.map(|end| start..end));
        }
    }
    spans
}

/// Passes `@name` and its arguments, and tells where they end.
fn take_directive(rest: &mut &[Outer<'_>]) -> Option<usize> {
    let ([("@", _), _, ("(", last), after @ ..] | [("@", _), (_, last), after @ ..]) = *rest else {
        return None;
    };
    *rest = after;
    Some(last.end)
}
