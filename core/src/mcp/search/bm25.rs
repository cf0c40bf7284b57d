//! The built-in ranker.

use bm25::{Embedder, EmbedderBuilder, Scorer, Tokenizer};
use rust_stemmers::{Algorithm, Stemmer};

use super::{Ranker, ToolIndex, ToolWords};

/// How much a match in the description counts, beside one in the name, title or opening line.
const DESCRIPTION_WEIGHT: f32 = 0.3;
/// The words of one text that are indexed. Scoring takes time for each of them.
const MOST_WORDS: usize = 500;
/// A longer word is no English, and stemming it can take quadratic time.
const LONGEST_STEMMED: usize = 64;
/// From here on, Unicode has the scripts that put no space between words.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// Ranks tools by Okapi BM25 over their names, titles and descriptions, with English stemming.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bm25;

impl Ranker for Bm25 {
    fn index(&self, tools: Vec<ToolWords>) -> Result<Box<dyn ToolIndex>, String> {
        let heading = |it: &ToolWords| format!("{} {} {}", it.name, it.title, it.opening());
        let headings: Vec<String> = tools.iter().map(heading).collect();
        Ok(Box::new(Index {
            headings: Field::new(&Vec::from_iter(headings.iter().map(String::as_str))),
            descriptions: Field::new(&Vec::from_iter(tools.iter().map(|it| &*it.description))),
            tools: tools.len(),
        }))
    }
}

/// Two fields are scored apart, so that a long description does not drown a telling name.
struct Index {
    headings: Field,
    descriptions: Field,
    tools: usize,
}

impl ToolIndex for Index {
    fn find(&self, query: &str, limit: usize) -> Result<Vec<usize>, String> {
        let mut scores: Vec<(usize, f32)> = (0..self.tools).map(|at| (at, 0.0)).collect();
        for (field, weight) in [(&self.headings, 1.0), (&self.descriptions, DESCRIPTION_WEIGHT)] {
            for found in field.scorer.matches(&field.embedder.embed(query)) {
                if let Some((_, score)) = scores.get_mut(found.id) {
                    *score += weight * found.score;
                }
            }
        }
        scores.retain(|(_, score)| *score > 0.0);
        // The sort is stable, so tools that tie stay in the server's order.
        scores.sort_by(|(_, left), (_, right)| right.total_cmp(left));
        Ok(scores.into_iter().take(limit).map(|(position, _)| position).collect())
    }
}

struct Field {
    embedder: Embedder<u64, Stems>,
    scorer: Scorer<usize, u64>,
}

impl Field {
    fn new(texts: &[&str]) -> Self {
        let embedder = EmbedderBuilder::with_tokenizer_and_fit_to_corpus(Stems, texts).build();
        let mut scorer = Scorer::new();
        texts.iter().enumerate().for_each(|(at, text)| scorer.upsert(&at, embedder.embed(text)));
        Self { embedder, scorer }
    }
}

/// Splits identifiers as well as prose, which the library's own tokenizer does not.
struct Stems;

impl Tokenizer for Stems {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let stemmer = Stemmer::create(Algorithm::English);
        let words = text.split(|it: char| !it.is_alphanumeric()).flat_map(whole_and_parts);
        let stem = |word: String| match word.len() {
            ..=LONGEST_STEMMED => stemmer.stem(&word).into_owned(),
            _ => word,
        };
        words.take(MOST_WORDS).map(str::to_lowercase).map(stem).collect()
    }
}

/// `getHTTPStatus` gives `get`, `HTTP`, `Status` and itself. Each ideograph is a part.
fn whole_and_parts(word: &str) -> Vec<&str> {
    let (mut parts, mut start, mut previous) = (Vec::new(), 0, ' ');
    let mut characters = word.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let opens_word = characters.peek().is_some_and(|(_, next)| next.is_lowercase());
        let is_hump = character.is_uppercase() && (!previous.is_uppercase() || opens_word);
        if at > 0 && (is_hump || character.max(previous) >= FIRST_IDEOGRAPH) {
            parts.extend(word.get(start..at));
            start = at;
        }
        previous = character;
    }
    parts.extend(word.get(start..).filter(|_| start > 0));
    parts.extend(Some(word).filter(|word| !word.is_empty()));
    parts
}

#[test]
fn identifiers_are_split_and_kept_whole() {
    let stems = |text| Stems.tokenize(text).join(" ");
    assert_eq!(stems("issues/list-comments"), "issu list comment");
    assert_eq!(stems("getHTTPCode GitHub"), "get http code gethttpcod git hub github");
    assert_eq!(stems("查询天气"), "查 询 天 气 查询天气");
    let blob = "ay".repeat(500_000) + "s";
    assert!(Stems.tokenize(&blob) == [blob]);
}
