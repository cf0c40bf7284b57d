// Schemas that real tools seldom have, each with values that it allows.

const [STRING, INTEGER, NUMBER] = ["string", "integer", "number"].map((type) => ({ type }));
const list = (items, more) => ({ type: "array", items, ...more });
const object = (properties, more) => ({ type: "object", properties, ...more });
const text = (more) => ({ ...STRING, ...more });
const map = (values, more) => ({ type: "object", additionalProperties: values, ...more });

const I64 = [-(2n ** 63n), 2n ** 63n - 1n].map((bound) => JSON.rawJSON(`${bound}`));

const PATTERNS = [
  ["[a-z]+", "abc", "1a1"],
  ["^ab", "abc"],
  ["ab$", "cab"],
  ["^a|b$", "ax", "xb"],
  ["^a$|^b$", "a", "b"],
  ["^(a|b)$", "a", "b"],
  ["^$|^[a-z]+$", "", "ab"],
  ["^(^a|b)c$", "ac"],
  ["^$", ""],
  ["^(|a)$", "", "a"],
  ["^(?:ab)+$", "abab"],
  ["^(?<year>[0-9]{4})$", "2026"],
  ["^\\d{3}$", "123"],
  ["^[\\w.]+$", "a_b.c"],
  ["^\\S+\\s\\S+$", "a b", "é\tü"],
  ["^[\\s\\S]*$", "a\nb"],
  ["^[a-z\\-]+$", "a-b"],
  ["^[a-z\\.\\/]+$", "a./b"],
  ["^[-a]+[b-]$", "-a-"],
  ["^[\\^a]$", "^"],
  ["^[\\[\\]]+$", "[]"],
  ["^a\\/b$", "a/b"],
  ["^a\\-b$", "a-b"],
  ["^a\\.b\\+\\(c\\)$", "a.b+(c)"],
  ["^\\$[0-9]+$", "$5"],
  ["^\\^[0-9]+$", "^5"],
  ["^\\{[a-z]+\\}$", "{a}"],
  ["^a\\.?b\\*+$", "ab*", "a.b**"],
  ["^ab\\.{2}$", "ab.."],
  ["^a\\\\b$", "a\\b"],
  ['^"[a-z]+"$', '"a"'],
  ['^[a-z"]+$', 'a"'],
  ["^a\\nb$", "a\nb"],
  ["^[a\\t]+$", "a\t"],
  ["^.+$", 'a "b"', "a\\b", "é"],
  ["^.{3}$", 'a"b', "a\\b", "🧾🧾🧾"],
  ["^[^/]+/[^/]+$", "a/b", 'a"/b'],
  ["^[^a]{2}$", '"b', "éü"],
  ["^[ -~]+$", 'a "b" \\'],
  ["^\\x41\\u0042$", "AB"],
  ["^[\\u0041-\\u005a]+$", "AB"],
  ["^é+[à-ü]$", "ééü"],
  ["^\\p{L}+$", "éa"],
  ["^(?!x)[a-z]+$", "ab"],
  ["^(?=a)[a-z]+$", "ab"],
  ["^[a-z]+(?<!x)$", "ab"],
  ["^(a|b)\\1$", "aa"],
  ["^\\ba\\b$", "a"],
  ["^a+?b$", "aab"],
  ["^a{2,}$", "aaa"],
  ["^[a-z]{1,3000}$", "abc"],
  ["^([a-z]{1,60}\\.){1,60}$", "a.b."],
];

/** Each is a schema and then its values. */
const CASES = {
  ...Object.fromEntries(
    PATTERNS.map(([pattern, ...values]) => [`pattern ${pattern}`, [text({ pattern }), ...values]]),
  ),
  "pattern and length": [text({ pattern: "^[a-z]+$", maxLength: 3 }), "abc"],
  "pattern and format": [text({ pattern: "^2026", format: "date" }), "2026-03-14"],
  "escapes in a string": [STRING, 'a"\\\n\t\u0001', "🧾"],
  "escapes in a short string": [
    text({ minLength: 1, maxLength: 3 }),
    'a"b',
    "a\nb",
    "\\",
    "🧾🧾🧾",
  ],
  "escapes in a string that is not empty": [text({ minLength: 1 }), 'a "b"\n\\'],
  "a long string": [text({ maxLength: 100000 }), "a"],
  "long strings in a long list": [list(text({ maxLength: 200 }), { maxItems: 200 }), ["a"]],
  "a long list": [list(INTEGER, { minItems: 1, maxItems: 5000 }), [1]],
  "the longest string": [text({ maxLength: 1999 }), "a"],
  "the longest list": [list(STRING, { maxItems: 1999 }), ["a"]],
  "a list that must be empty": [list(STRING, { maxItems: 0 }), []],
  "a string that must be empty": [text({ maxLength: 0 }), ""],
  "a list of 1,000": [list(STRING, { maxItems: 1000 }), ["a"]],
  "an unknown format": [text({ format: "password" }), "a"],
  "a format on a number": [{ ...INTEGER, format: "int64" }, 1],
  "a time with an offset": [text({ format: "date-time" }), "2026-03-14T09:30:00+01:00"],
  "a time in microseconds": [text({ format: "date-time" }), "2026-03-14T09:30:00.123456Z"],
  "an address": [text({ format: "uri" }), "https://example.com/a?b=c%20d#e", "mailto:a@b.c"],
  "encoded content": [text({ contentEncoding: "base64", contentMediaType: "image/png" }), "YQ=="],

  "integer bounds": [{ ...INTEGER, minimum: -15, maximum: 1200 }, -15, -1, 0, 99, 1000, 1200],
  "a lower bound": [{ ...INTEGER, minimum: 15 }, 15, 20, 100, 101, 1000000],
  "an upper bound": [{ ...INTEGER, maximum: -15 }, -15, -20, -100],
  "fractional bounds on an integer": [{ ...INTEGER, exclusiveMinimum: -0.5, maximum: 2.5 }, 0, 2],
  "64-bit bounds": [{ ...INTEGER, minimum: 0, maximum: 2 ** 64 }, 0, 5],
  "signed 64-bit bounds": [{ ...INTEGER, minimum: I64[0], maximum: I64[1] }, -5, 5],
  "number bounds": [{ ...NUMBER, exclusiveMinimum: 0, maximum: 1 }, 0.001, 0.5, 1],
  "many digits within bounds": [{ ...NUMBER, minimum: -90, maximum: 90 }, 48.85836998, -0.5],
  "the bounds of a double": [{ ...NUMBER, minimum: -1.7e308, maximum: 1.7e308 }, 1.5],
  "a bound as draft 4 has it": [{ ...INTEGER, minimum: 0, exclusiveMinimum: true }, 1],
  "a multiple": [{ ...NUMBER, multipleOf: 0.25 }, 0.75],

  "any value": [{}, 1, "a", null, [1], { a: { b: 1 } }],
  "any value, described": [{ description: "Anything." }, 1, "a", { a: 1 }],
  "the schema true": [true, 1],
  "a forbidden property": [object({ a: false, b: STRING }), { b: "x" }],
  "an empty enum": [object({ a: { enum: [] }, b: STRING }), { b: "x" }],
  "a mixed enum": [{ enum: [1, "a", null, true, [1], { a: 1 }] }, 1, "a", null, [1], { a: 1 }],
  "escapes in an enum": [
    text({ enum: ['a"b', "a\\b", "a\nb", "é", ""] }),
    'a"b',
    "a\\b",
    "a\nb",
    "é",
    "",
  ],
  "a constant": [{ const: "a" }, "a"],
  "a list of types": [{ type: ["string", "integer", "null"], minimum: 1 }, "a", 1, null],
  "null as OpenAPI has it": [text({ nullable: true }), "a", null],
  "constraints without a type": [{ minLength: 1, maximum: 9 }, "a", 1, true],
  "properties without a type": [{ properties: { a: STRING } }, { a: "x" }],

  "a bare list": [{ type: "array" }, [], [1, "a", { b: [] }]],
  "a list of any values": [list({}), [1, "a"]],
  "a tuple": [{ type: "array", prefixItems: [STRING, INTEGER] }, ["a"], ["a", 1], ["a", 1, true]],
  "a tuple with a rest": [list(INTEGER, { prefixItems: [STRING] }), ["a"], ["a", 1, 2]],
  "a closed tuple": [list(false, { prefixItems: [STRING, INTEGER], minItems: 2 }), ["a", 1]],
  "a tuple as draft 7 has it": [list([STRING, INTEGER]), ["a", 1]],
  "unique items": [list(STRING, { uniqueItems: true }), ["a", "b"]],
  "an item that must be there": [list(INTEGER, { contains: { const: 1 } }), [2, 1]],

  "a bare object": [{ type: "object" }, {}, { a: 1, b: { c: [] } }],
  "empty properties": [object({}), {}, { a: 1 }],
  "an empty closed object": [object({}, { additionalProperties: false }), {}],
  "a map": [map(INTEGER), {}, { a: 1, 'b"': 2 }],
  "a map of any values": [map({}), { a: 1, b: "c", d: { e: 1 } }],
  "a map beside properties": [
    map(STRING, { properties: { name: STRING } }),
    { name: "a", names: "b", other: "c" },
  ],
  "a key that begins a declared one": [map(true, { properties: { name: STRING } }), { n: 1 }],
  "odd names beside a map": [
    map(true, { properties: { "a-b": STRING, "c]": STRING, é: STRING } }),
    { "a-b": "x", é: "y", z: 1 },
  ],
  "odd names": [
    object({ "a b": STRING, 'c"': STRING, "d\\": STRING, "": STRING }),
    { "a b": "w", 'c"': "x", "d\\": "y", "": "z" },
  ],
  "names that look alike": [
    object({ a_b: STRING, "a-b": INTEGER, root: INTEGER, space: STRING }),
    { a_b: "x", "a-b": 1, root: 1, space: "y" },
  ],
  "a required name that is not declared": [object({ a: STRING }, { required: ["b"] }), { b: 1 }],
  "keys by pattern": [{ type: "object", patternProperties: { "^x-": STRING } }, { "x-a": "b" }],
  "named keys": [map(STRING, { propertyNames: { pattern: "^[a-z]+$" } }), { a: "b" }],
  "a count of keys": [map(STRING, { minProperties: 1, maxProperties: 2 }), { a: "b" }],
  "a count of declared keys": [
    object({ a: STRING, b: STRING, c: STRING }, { minProperties: 2 }),
    { a: "x", c: "y" },
  ],
  "nothing unevaluated": [object({ a: STRING }, { unevaluatedProperties: false }), { a: "x" }],
  "a dependent name": [
    object({ a: STRING, b: STRING }, { dependentRequired: { a: ["b"] } }),
    { a: "x", b: "y" },
  ],
  "a dependent schema": [
    object({ a: STRING }, { dependentSchemas: { a: { required: ["a"] } } }),
    { a: "x" },
  ],
  "a condition": [
    object(
      { a: STRING, b: STRING },
      JSON.parse('{"if":{"required":["a"]},"then":{"required":["b"]}}'),
    ),
    { b: "y" },
  ],
  "a negation": [text({ not: { const: "a" } }), "b"],

  "one of two objects": [
    {
      oneOf: [
        object({ a: STRING }, { required: ["a"] }),
        object({ b: STRING }, { required: ["b"] }),
      ],
    },
    { a: "x" },
    { b: "y" },
  ],
  "a union beside properties": [
    object({ a: STRING, b: STRING }, { anyOf: [{ required: ["a"] }, { required: ["b"] }] }),
    { a: "x" },
    { b: "y" },
  ],
  "a union that adds properties": [
    object({ a: STRING }, { anyOf: [object({ b: STRING })] }),
    { a: "x", b: "y" },
  ],
  "a union of constraints": [{ ...INTEGER, anyOf: [{ maximum: 1 }, { minimum: 5 }] }, 0, 7],
  "both of two objects": [
    { allOf: [object({ a: STRING }), object({ b: STRING })] },
    { a: "x" },
    { a: "x", b: "y" },
  ],
  "both of two strings": [{ allOf: [STRING, { minLength: 1 }] }, "a"],
  "all of one": [{ allOf: [INTEGER], description: "A count." }, 1],
  "a reference": [{ $ref: "#/$defs/point" }, { x: 1 }],
  "a reference with an escape": [{ $ref: "#/$defs/a~1b" }, 1],
  "a reference with a percent sign": [{ $ref: "#/$defs/c%20d" }, 1],
  "a reference beside properties": [
    object({ y: INTEGER }, { $ref: "#/$defs/point" }),
    { y: 2, x: 1 },
  ],
  "a reference to a property": [
    object({ a: INTEGER, b: { $ref: "#/properties/value/properties/a" } }),
    { a: 1, b: 2 },
  ],
  "a reference to the root": [list({ $ref: "#" }), [{ value: [] }]],
  recursion: [{ $ref: "#/$defs/tree" }, { children: [{ children: [] }] }],
};

/** Where a fitted tool still fails, and on which decoders. `check` reports only the last. */
const LIMITS = {
  // The grammar takes three decimals or none. Without the format, it would not ask for a time at all.
  "a time in microseconds": ["llama.cpp b9222", "llama.cpp f5e6915"],
  // An undeclared key cannot be the start of a declared one, as `n` is of `name`.
  "a key that begins a declared one": ["llama.cpp b9222", "llama.cpp f5e6915"],
  // Beside undeclared keys, a declared name with `]` does not compile, and one with `é` can block them.
  "odd names beside a map": ["llama.cpp b9222", "llama.cpp f5e6915"],
  // A schema with a string's constraints and no `type` takes only strings.
  "constraints without a type": ["llama.cpp f5e6915"],
};

const DEFINITIONS = {
  "#/$defs/point": { point: object({ x: INTEGER }) },
  "#/$defs/a~1b": { "a/b": INTEGER },
  "#/$defs/c%20d": { "c d": INTEGER },
  "#/$defs/tree": { tree: object({ children: list({ $ref: "#/$defs/tree" }) }) },
};

export const HARD_CASES = Object.entries(CASES).map(([id, [schema, ...values]]) => {
  const $defs = DEFINITIONS[schema.$ref];
  const inputSchema = object({ value: schema }, { required: ["value"], ...($defs && { $defs }) });
  const calls = values.map((value) => ({ value }));
  return { id, server: id, tool: { name: "hard", inputSchema }, calls, failsOn: LIMITS[id] };
});
