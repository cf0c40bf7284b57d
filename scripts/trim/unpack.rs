// Added to the copy of `regex-syntax`, to read the tables that `unicode-tables.mjs` packs.

use std::sync::LazyLock;

use crate::unicode_tables::{case_folding_simple::CASE_FOLDING_SIMPLE, perl_word::PERL_WORD};

static WORD_RANGES: LazyLock<Vec<(char, char)>> = LazyLock::new(|| unpack_ranges(PERL_WORD));

static FOLDINGS: LazyLock<Vec<(char, &[char])>> = LazyLock::new(|| {
    let (mut numbers, mut code, mut foldings) = (leb128(CASE_FOLDING_SIMPLE), 0, Vec::new());
    while let (Some(distance), Some(count)) = (numbers.next(), numbers.next()) {
        code += distance;
        let others = numbers.by_ref().take(count as usize).map(|bits| character(code ^ bits));
        foldings.push((character(code), &*Vec::from_iter(others).leak()));
    }
    foldings
});

fn unpack_ranges(bytes: &[u8]) -> Vec<(char, char)> {
    let (mut numbers, mut end, mut ranges) = (leb128(bytes), 0, Vec::new());
    while let (Some(gap), Some(length)) = (numbers.next(), numbers.next()) {
        ranges.push((character(end + gap), character(end + gap + length)));
        end += gap + length;
    }
    ranges
}

fn leb128(bytes: &[u8]) -> impl Iterator<Item = u32> + '_ {
    let numbers = bytes.split_inclusive(|byte| *byte < 128);
    numbers
        .map(|digits| digits.iter().rfold(0, |number, byte| number * 128 + u32::from(byte % 128)))
}

fn character(code: u32) -> char {
    char::from_u32(code).expect("the table held a character")
}
