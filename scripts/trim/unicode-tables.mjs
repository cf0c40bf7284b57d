// Stores the Unicode tables of `regex-syntax` as small differences in LEB128. As sorted characters of
// four bytes each, they hardly compress. `unpack.rs` reads them back.

import { readFileSync } from "node:fs";
import { leb128 } from "../wasm-format.mjs";

const ESCAPES = { 0: 0, t: 9, n: 10, r: 13 };

/** @type {(source: string) => number[]} The characters that Rust source has as literals. */
const characters = (source) =>
  [...source.matchAll(/'(?:\\u\{(\w+)\}|\\(.)|([^\\]))'/gu)].map(([, hex, escaped, plain]) =>
    hex ? Number.parseInt(hex, 16) : (ESCAPES[escaped] ?? (escaped ?? plain).codePointAt(0)),
  );

/** @type {(numbers: number[]) => string} */
const packed = (numbers) => `&[${numbers.flatMap(leb128)}]`;

/** @type {(codes: number[]) => string} Each end of a range, as its distance from the one before. */
const packedRanges = (codes) => packed(codes.map((code, at) => code - (codes[at - 1] ?? 0)));

/**
 * For each character: its distance from the one before, how many others it folds with, and the bits in
 * which each of those differs from it.
 * @param {string} table
 * @returns {string}
 */
function packedFoldings(table) {
  const rows = table.split("]),").map(characters).slice(0, -1);
  const numbers = rows.flatMap(([code, ...others], at) => [
    code - (rows[at - 1]?.[0] ?? 0),
    others.length,
    ...others.map((other) => other ^ code),
  ]);
  return packed(numbers);
}

/** @type {import("./edits.mjs").Edit[]} */
export const PACKED_TABLES = [
  [
    "unicode_tables/",
    /&'static \[\(char, char\)\] =\s+&\[(.*?)\];\n/gs,
    (_, table) => `&'static [u8] = ${packedRanges(characters(table))};\n`,
  ],
  [
    "unicode_tables/case_folding_simple.rs",
    /&'static \[\(char, &'static \[char\]\)\] = &\[(.*)\];\n/gs,
    (_, table) => `&'static [u8] = ${packedFoldings(table)};\n`,
  ],
  ["unicode", /\[\(char, char\)\]/g, "[u8]"],
  [
    "unicode.rs",
    /hir_class\(&\[(.*?)\]\)/g,
    (_, range) => `hir_class(${packedRanges(characters(range.replace("\\x7F", "\\u{7F}")))})`,
  ],
  ["unicode.rs", /(?<=Vec<hir::ClassUnicodeRange> = )ranges/g, "unpack_ranges(ranges)"],
  ["unicode.rs", /Ok\(PERL_WORD\n/g, "Ok(WORD_RANGES\n"],
  ["unicode.rs", /(?<=table: )crate::\S+CASE_FOLDING_SIMPLE/g, "&FOLDINGS"],
  ["unicode.rs", /$/g, readFileSync(new URL("unpack.rs", import.meta.url), "utf8")],
];
