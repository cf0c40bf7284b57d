// What the optimised wasm builds change in each crate, and why no answer depends on it.
// npm/test/trimmed-crates.test.mjs goes through these places in the built package.

import { readFileSync } from "node:fs";
import { PACKED_TABLES } from "./unicode-tables.mjs";

/** @typedef {[pathPrefix: string, pattern: RegExp, replacement: string | ((...found: string[]) => string)]} Edit */

/**
 * Makes the functions whose name matches `name` return `value` at once.
 * @type {(path: string, name: string, value: string) => Edit}
 */
const returns = (path, name, value) => [
  path,
  new RegExp(`\\bfn (?:${name})[<(][^{;]*\\{`, "g"),
  `$& if true { return ${value}; }`,
];

/** @type {(path: string, name: string) => Edit} */
const neverCalled = (path, name) => returns(path, name, "unreachable!()");

/** @type {(path: string, feature: string) => Edit} */
const withoutFeature = (path, feature) => [
  path,
  new RegExp(`feature = "(${feature})"`, "g"),
  "any()",
];

const FOR_SPEED = '#[cfg_attr(target_family = "wasm", optimize(speed))] $&';
const SKIP_PLAIN = readFileSync(new URL("skip-plain.rs", import.meta.url), "utf8");
const ALL_BUT_VERDICTS =
  "(?:validate|collect_errors)(?:_by_reference)?|evaluate(?:_units|_with_location)?";

/** @type {Record<string, Edit[]>} */
export const EDITS = {
  jsonschema: [
    // Our root is always the same `$ref`, yet checking it takes half of a first call.
    ["compiler.rs", /if config\.validate_schema \{/g, "if false {"],

    // The core asks only for verdicts, never for errors or annotations.
    ...["keywords/", "node.rs", "validator.rs"].map((path) => neverCalled(path, ALL_BUT_VERDICTS)),

    // `validate/keywords.rs` replaces these keywords.
    ...["minmax", "multiple_of", "pattern.rs"].map((it) =>
      neverCalled(`keywords/${it}`, "compile\\w*"),
    ),

    // The core writes every schema in draft 2020-12, and without annotations.
    ...["legacy/", "additional_items", "content"].map((it) =>
      neverCalled(`keywords/${it}`, "compile\\w*"),
    ),
    neverCalled("keywords/dependencies.rs", "compile(?=<'a, F: Json>\\(\\s+ctx: [^,]+,\\s+_: )"),
    neverCalled("keywords/ref_.rs", "compile_recursive_ref"),

    // Patterns for keys get one engine, and none of the shortcuts beside it.
    ["keywords/", /PatternEngineOptions::Regex \{ \.\. \} => \{/g, "$& if true { unreachable!() }"],
    ["keywords/pattern_properties.rs", /try_compile_as_(literals|sequences)\(&ctx, map\)/g, "None"],
    returns("compiler.rs", "analyze_pattern|get_or_compile_sequence", "None"),
    ["regex.rs", /if syntax == PatternSyntax::Engine \{/g, "if true {"],

    // The core has already matched each key under a lower limit, so every match here finishes.
    returns("validator.rs", "is_match", "regex.is_match(subject).unwrap_or(false)"),
    neverCalled("validator.rs", "valid_under_every_outcome"),

    // Its code is compiled with the core's, for size. Nearly every call goes through these.
    ["lib.rs", /^/g, '#![cfg_attr(target_family = "wasm", feature(optimize_attribute))]\n'],
    ["node.rs", /(pub\(crate\) )?fn is_valid(_child)?\(/g, FOR_SPEED],
    ...["properties", "required", "items"].map((it) => [
      `keywords/${it}`,
      /fn is_valid\(/g,
      FOR_SPEED,
    ]),
    ["keywords/additional_properties", /(?<=NotEmptyFalse\w*<M>\s*\{\s*)fn is_valid\(/g, FOR_SPEED],
  ],

  jiter: [
    // It has SIMD for x86 and Arm, but reads strings byte by byte in wasm.
    [
      "simd/fallback_string.rs",
      /^(?= {4}while let Some\(next\) = data\.get\(index\))/gm,
      SKIP_PLAIN,
    ],

    // It would parse a number only to say which kind was not expected. The core peeks first.
    returns(
      "jiter.rs",
      "wrong_num",
      "JiterError::wrong_type(expected, JsonType::Float, self.parser.index)",
    ),
  ],

  // The core reads doubles with the standard library, and so needs no second exact parser.
  serde_json: [withoutFeature("", "float_roundtrip")],

  "regex-automata": [
    // These speed up searches in long texts, and a call's strings are short.
    withoutFeature("", "perf-inline|perf-literal-[a-z]+"),
    withoutFeature("meta/", "dfa-onepass|nfa-backtrack"),
    [
      "meta/strategy.rs",
      /\npub\(super\) fn new\([^{]*\{/g,
      "$& if true { return Ok(Arc::new(Core::new(info.clone(), None, hirs)?)); }",
    ],
    // Nothing asks which of several patterns match.
    neverCalled("meta/strategy.rs", "which_overlapping_matches"),
    // Nothing prints an engine, but its vtable would keep the code that does.
    [
      "meta/strategy.rs",
      /#\[derive\(Debug\)\]\n(?=struct Core )/g,
      "impl Debug for Core { fn fmt(&self, _: &mut core::fmt::Formatter) -> core::fmt::Result { Ok(()) } }\n",
    ],
  ],

  "regex-syntax": [
    // JSON Schema's patterns cannot name a character's age or its class for breaking text.
    withoutFeature("", "unicode-age|unicode-segment"),
    ...PACKED_TABLES,
  ],
};
