import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { check, fit, targets } from "toolshape";
import {
  fields,
  INTEGER,
  list,
  nested,
  object,
  range,
  STRING,
  taking,
  tool,
} from "./targets/build.mjs";

const VALUE = "/inputSchema/properties/value";
const ROOT = "/inputSchema";
const WORD = { $ref: "#/$defs/word" };
const WITH_WORD = { $defs: { word: STRING } };

const KEYWORD_VALUES = {
  ...Object.fromEntries(
    Object.entries({
      "anyOf oneOf allOf prefixItems": [{}],
      "if then else contains additionalItems propertyNames contentSchema": {},
      "unevaluatedItems unevaluatedProperties patternProperties $defs definitions": {},
      "dependentRequired dependentSchemas dependencies const": {},
      "nullable uniqueItems": true,
      "$anchor $dynamicAnchor $recursiveAnchor pattern format contentEncoding contentMediaType":
        "a",
      "$ref $dynamicRef $recursiveRef": "#",
    }).flatMap(([keywords, value]) => keywords.split(" ").map((keyword) => [keyword, value])),
  ),
  $schema: "https://json-schema.org/draft/2020-12/schema",
  enum: [{}],
  not: { required: ["other"] },
};
const having = (keyword) => ({ [keyword]: KEYWORD_VALUES[keyword] ?? 1 });

const PATTERNS = {
  lookaround: "^(?=a)a$",
  backreference: "^(a)\\1$",
  "word-boundary": "^a\\b$",
  "unicode-property": "^\\p{L}$",
  "inline-flags": "^(?i:a)$",
  "class-escape": "^\\d$",
  "lazy-quantifier": "^a+?$",
  "special-group": "^(?:a)$",
  "uncommon-syntax": "^[a[]$",
  "json-escape": "^[^a]$",
  "needless-escape": "^a\\/$",
  "repeated-escape": "^a\\.?$",
  "inner-anchor": "^(^a|b)$",
  "long-repetition": "^a{1001}$",
};

const illegalNames = ({ first, maxLength }) => [
  "a b",
  "a".repeat(maxLength + 1),
  ...(first ? ["1a"] : []),
];
const declaring = (name) => object({ [name]: STRING });
const choosing = (count, length = 4) =>
  taking({ ...STRING, enum: range(count, (index) => String(index).padStart(length, "v")) });
const many = (count, inputSchema) =>
  range(count, (index) => tool(inputSchema, { name: `t${index}` }));
const ofBytes = (bytes) => {
  const empty = JSON.stringify(object({}, { description: "" })).length;
  return object({}, { description: "x".repeat(bytes - empty) });
};
const branch = (index) => ({ ...STRING, enum: [`v${index}`] });
const SELF = { $ref: "#" };

/**
 * For each rule and its setting: tools that break it, where, and tools that just keep it.
 * The last is what shows that a rule is not raised for everything.
 */
const CASES = {
  "tool-name": (rule) =>
    illegalNames(rule).map((name) => [
      { ...taking(STRING), name },
      "/name",
      { ...taking(STRING), name: "a".repeat(rule.maxLength) },
    ]),
  "property-names": (rule) =>
    illegalNames(rule).map((name) => [
      taking(declaring(name)),
      `${VALUE}/properties/${name}`,
      taking(declaring("a_1")),
    ]),
  "top-level-names": (rule) =>
    illegalNames(rule).map((name) => [
      tool(declaring(name)),
      `${ROOT}/properties/${name}`,
      taking(declaring(name)),
    ]),
  "reserved-names": (names) =>
    names.map((name) => [
      taking(declaring(name)),
      `${VALUE}/properties/${name}`,
      taking(declaring("type")),
    ]),
  "no-empty-description": () => [
    [
      tool(object({}), { description: "" }),
      "/description",
      tool(object({}), { description: undefined }),
    ],
  ],
  "max-description": (most) => {
    const saying = (length) => ({ ...taking(STRING), description: "é".repeat(length) });
    return [[saying(most + 1), "/description", saying(most)]];
  },
  "object-root": () => [[tool({ properties: {} }), ROOT, tool({ type: "object" })]],
  "root-properties": () => [[tool({ type: "object" }), ROOT, tool(object({}))]],
  "root-without": (keywords) =>
    keywords.map((it) => [taking(STRING, having(it)), `${ROOT}/${it}`, taking(having(it))]),
  "root-only": () => [[taking(STRING, { title: "T" }), `${ROOT}/title`, taking({ title: "T" })]],
  "properties-on-objects": () => [
    [
      taking({ ...STRING, required: [] }),
      `${VALUE}/required`,
      taking(object({}, { required: [] })),
    ],
  ],
  "valid-schema": () => [
    [taking(STRING, { $id: "my tool" }), `${ROOT}/$id`, taking(STRING, { $id: "urn:my:tool" })],
    [
      taking({ minimum: 0, exclusiveMinimum: true }),
      `${VALUE}/exclusiveMinimum`,
      taking({ exclusiveMinimum: 0 }),
    ],
    [
      taking(STRING, { $defs: { unused: WORD } }),
      `${ROOT}/$defs/unused/$ref`,
      taking(WORD, WITH_WORD),
    ],
  ],
  "enums-without": (characters) =>
    [...characters].flatMap((it) => [
      [taking({ enum: ["a", `b${it}`] }), `${VALUE}/enum`, taking({ enum: ["a", "b"] })],
      [taking({ const: it }), `${VALUE}/const`, taking({ const: "a" })],
    ]),
  "header-annotations": () => {
    const header = (name, type = "string") => ({ type, "x-mcp-header": name });
    return [
      [taking(header("A B")), `${VALUE}/x-mcp-header`],
      [taking(header("A", "number")), `${VALUE}/x-mcp-header`],
      [taking(list(header("A"))), `${VALUE}/items/x-mcp-header`],
      [tool(object({ first: header("a"), value: header("A") })), `${VALUE}/x-mcp-header`],
    ].map((it) => [...it, taking(object({ inner: header("A") }))]);
  },
  "without-keywords": (keywords) =>
    keywords.map((it) => [taking(having(it)), `${VALUE}/${it}`, taking(declaring(it))]),
  "only-keywords": () => [
    [taking({ ...INTEGER, multipleOf: 2 }), `${VALUE}/multipleOf`, taking(declaring("multipleOf"))],
  ],
  typed: () => {
    const open = (additionalProperties) => taking({ type: "object", additionalProperties });
    return [
      [taking({}), VALUE, taking({ anyOf: [STRING, INTEGER] })],
      [open({ description: "Any." }), `${VALUE}/additionalProperties`, open({})],
    ];
  },
  "single-type": () => [[taking({ type: ["string", "null"] }), `${VALUE}/type`, taking(STRING)]],
  "no-null-type": () => [
    [taking({ type: "null" }), `${VALUE}/type`, taking({ ...STRING, nullable: true })],
  ],
  "no-null-default": () => [
    [taking({ default: null }), `${VALUE}/default`, taking({ default: 0 })],
  ],
  "no-boolean-schemas": () => [[taking(true), VALUE, taking({ additionalProperties: true })]],
  "no-empty-schemas": () => [
    [taking({}), VALUE, taking({ description: "Anything." })],
    [
      taking({ type: "object", additionalProperties: {} }),
      `${VALUE}/additionalProperties`,
      taking({ type: "object", additionalProperties: true }),
    ],
  ],
  "array-items": () => [
    [taking({ type: "array" }), VALUE, taking(list({}))],
    [taking(list([STRING])), VALUE, taking(list(STRING))],
  ],
  "declared-required": () => [[taking({ required: ["a"] }), `${VALUE}/required`, taking(STRING)]],
  "string-enums": () =>
    [[1], [""], ["a", null]].map((members) => [
      taking({ enum: members }),
      `${VALUE}/enum`,
      choosing(2),
    ]),
  "uniform-enums": () =>
    [[1, "a"], [], ["a", null]].map((members) => [
      taking({ enum: members }),
      `${VALUE}/enum`,
      taking({ enum: [1, 2.5] }),
    ]),
  "no-empty-enums": () => [[taking({ enum: [] }), `${VALUE}/enum`, choosing(1)]],
  "no-null-in-enums": () => [
    [taking({ enum: ["a", null] }), `${VALUE}/enum`, taking({ enum: ["a", 1] })],
  ],
  "primitive-enums": () => [
    [taking({ enum: [[]] }), `${VALUE}/enum`, taking({ enum: [1, "a", null] })],
  ],
  "closed-objects": () => [[taking(STRING), ROOT, taking(STRING, { additionalProperties: false })]],
  "closed-by-default": () => [
    [taking({ type: "object" }), VALUE, taking({ type: "object", additionalProperties: true })],
  ],
  "closed-by-properties": () => [[taking(object({})), VALUE, taking({ type: "object" })]],
  "all-required": () => [
    [tool(object({ value: STRING })), VALUE, taking(STRING)],
    [tool(object({})), ROOT, tool(object({}, { required: [] }))],
  ],
  "objects-have-properties": () => [[taking(object({})), VALUE, tool(object({}))]],
  "no-empty-properties": () => [[tool(object({})), `${ROOT}/properties`, tool({ type: "object" })]],
  formats: ([known]) => [
    [taking({ format: "regex" }), `${VALUE}/format`, taking({ format: known })],
  ],
  "patterns-without": (constructs) =>
    constructs.map((it) => [
      taking({ pattern: PATTERNS[it] }),
      `${VALUE}/pattern`,
      taking({ pattern: "^(a|b)+$" }),
    ]),
  "portable-patterns": () =>
    ["^\\d$", "^.$", "^a\\:$", "^(?=a)a$"].map((pattern) => [
      taking({ pattern }),
      `${VALUE}/pattern`,
      taking({ pattern: "^[0-9]\\.$" }),
    ]),
  "anchored-patterns": () =>
    ["a", "^a", "^a|b$"].map((pattern) => [
      taking({ pattern }),
      `${VALUE}/pattern`,
      taking({ pattern: "^(a|b)$" }),
    ]),
  "no-lengths-with-patterns": () =>
    [{ pattern: "^a+$" }, { format: "date" }].map((it) => [
      taking({ ...STRING, ...it, maxLength: 12 }),
      `${VALUE}/maxLength`,
      taking({ ...STRING, maxLength: 12 }),
    ]),
  "safe-numbers": () =>
    Object.entries({
      maximum: (it) => it,
      minimum: (it) => -it,
      default: (it) => it,
      enum: (it) => [1, it],
    }).map(([keyword, value]) => [
      taking({ ...INTEGER, [keyword]: value(2 ** 63) }),
      `${VALUE}/${keyword}`,
      taking({ ...INTEGER, [keyword]: value(Number.MAX_SAFE_INTEGER) }),
    ]),
  "max-value": ({ keywords, most }) =>
    keywords.map((it) => [taking({ [it]: most + 1 }), `${VALUE}/${it}`, taking({ [it]: most })]),
  "max-repeats": (most) => {
    const pairs = (maxLength) => taking(list({ ...STRING, maxLength }, { maxItems: 2 }));
    const named = (maxLength) =>
      taking(list(WORD, { maxItems: 2 }), { $defs: { word: { ...STRING, maxLength } } });
    return [pairs, named].map((make) => [make(most / 2 + 1), ROOT, make(most / 2)]);
  },
  "integer-bounds-only": () => [
    [
      taking({ type: "number", minimum: 1 }),
      `${VALUE}/minimum`,
      taking({ ...INTEGER, minimum: 1 }),
    ],
    [taking({ ...INTEGER, maximum: 2.5 }), `${VALUE}/maximum`, taking({ ...INTEGER, maximum: 2 })],
  ],
  "no-recursion": () => [[taking(list(SELF)), ROOT, taking(WORD, WITH_WORD)]],
  "recursion-can-end": () => [
    [taking({ anyOf: [list(SELF, { minItems: 1 }), STRING] }), ROOT, taking(list(SELF))],
  ],
  "references-into-defs": () => [
    [
      tool(object({ a: STRING, value: { $ref: "#/properties/a" } })),
      `${VALUE}/$ref`,
      taking(WORD, WITH_WORD),
    ],
    [taking(WITH_WORD), `${VALUE}/$defs`, taking(list(SELF))],
  ],
  "no-root-references": () => [
    [taking(list(SELF)), `${VALUE}/items/$ref`, taking(WORD, WITH_WORD)],
  ],
  "unescaped-references": () =>
    Object.entries({ "a/b": "a~1b", "a b": "a%20b" }).map(([name, escaped]) => [
      taking({ $ref: `#/$defs/${escaped}` }, { $defs: { [name]: object({ a: STRING }) } }),
      `${VALUE}/$ref`,
      taking(WORD, WITH_WORD),
    ]),
  "bare-references": () => [
    [taking({ ...WORD, title: "T" }, WITH_WORD), `${VALUE}/$ref`, taking(WORD, WITH_WORD)],
  ],
  "plain-references": () => [
    [
      taking({ ...WORD, minLength: 1 }, WITH_WORD),
      `${VALUE}/$ref`,
      taking({ ...WORD, title: "T" }, WITH_WORD),
    ],
  ],
  "bare-unions": () => [
    [taking({ anyOf: [STRING], title: "T" }), `${VALUE}/anyOf`, taking({ anyOf: [STRING] })],
  ],
  "plain-unions": () => [
    [
      taking({ anyOf: [STRING], ...STRING }),
      `${VALUE}/anyOf`,
      taking({ anyOf: [STRING], title: "T" }),
    ],
  ],
  "max-levels": (most) => [[tool(nested(most + 1)), ROOT, tool(nested(most))]],
  "max-properties": (most) => [
    [taking(object(fields(most))), ROOT, taking(object(fields(most - 1)))],
  ],
  "max-enum-values": (most) => [[choosing(most + 1), ROOT, choosing(most)]],
  "max-long-enum-characters": (most) => [
    [choosing(251, Math.ceil(most / 250)), ROOT, choosing(250, most / 100)],
  ],
  "max-characters": (most) => [
    [choosing(1, most - "value".length + 1), ROOT, choosing(1, most - "value".length)],
  ],
  "max-branches": (most) => [
    [taking({ anyOf: range(most + 1, branch) }), ROOT, taking({ anyOf: range(most, branch) })],
  ],
  "max-bytes": (most) => [[tool(ofBytes(most + 1)), ROOT, tool(ofBytes(most))]],
  "max-request-bytes": (most) => [[many(2, ofBytes(most * 0.51)), "", many(2, ofBytes(most / 2))]],
  "max-tools": (most) => [[many(most + 1, object({})), "", many(most, object({}))]],
  "strict-budget": ({ tools, optionalProperties, unionProperties }) => {
    const union = taking({ type: ["string", "null"] }).inputSchema;
    const withUnions = (count) => many(count, union);
    const withOptional = (count) => [
      tool(object(fields(1)), { name: "first" }),
      tool(object(fields(count - 1))),
    ];
    return [
      [many(tools + 1, object({})), ROOT, many(tools, object({}))],
      [withOptional(optionalProperties + 1), ROOT, withOptional(optionalProperties)],
      [withUnions(unionProperties + 1), ROOT, withUnions(unionProperties)],
    ];
  },
};

/** Rules about a whole request, of which fitting can only warn. */
const WARNINGS = {
  "max-request-bytes": "target-disagrees",
  "max-tools": "target-disagrees",
};

const parts = ({ rule }) => (typeof rule === "string" ? [rule] : Object.entries(rule)[0]);

for (const { name: target, rules } of targets()) {
  describe(`each rule of ${target} is triggered`, () => {
    for (const entry of rules) {
      const [code, setting] = parts(entry);
      test(code, () => {
        assert.match(
          `${entry.source} ${entry.confidence} ${entry.checked}`,
          /^\S.{9,} [a-z-]+ \d{4}-\d\d-\d\d$/,
        );
        const grade = { refused: "error", mangled: "warning" }[entry.effect];
        const alone = (tools) =>
          check(tools, { target: { version: 1, rules: [entry] } })
            .filter((it) => it.code === code)
            .map((it) => [it.pointer, it.grade]);

        for (const [breaking, pointer, keeping] of CASES[code](setting)) {
          assert.deepEqual([alone(breaking), alone(keeping)], [[[pointer, grade]], []]);
          assert.ok(check(breaking, { target }).some((it) => it.pointer === pointer));
          const { tools, findings } = fit(breaking, { target });
          if (code in WARNINGS) assert.ok(findings.some((it) => it.code === WARNINGS[code]));
          else assert.deepEqual(check(tools, { target }), [], JSON.stringify(tools).slice(0, 500));
        }
      });
    }
  });
}

test("the built-in profiles use every rule that there is", () => {
  const used = new Set(targets().flatMap(({ rules }) => rules.map((entry) => parts(entry)[0])));
  assert.throws(
    () => check([], { target: { version: 1, extends: "mcp", lift: ["?"] } }),
    ({ message }) => {
      assert.deepEqual(new Set(message.split("the rules are ")[1].split(", ")), used);
      return true;
    },
  );
});

test("errors come first, and a breach of two rules is reported once", () => {
  const findings = check(taking({ type: "integer", minimum: 1, multipleOf: 2 }), {
    target: "vertex",
  });
  assert.deepEqual(
    findings.map(({ grade, pointer }) => [grade, pointer]),
    [
      ["error", `${VALUE}/multipleOf`],
      ["warning", `${VALUE}/minimum`],
    ],
  );
});

test("what a host mends before the vendor sees it is only a warning", () => {
  const lax = {
    ...taking(object({ list: { type: "array" }, mail: { ...STRING, pattern: "(?=@)" } })),
    name: "a.b",
  };
  const grades = (target) => check(lax, { target }).map(({ grade }) => grade);
  assert.deepEqual(grades("openai"), ["error", "error", "error", "warning"]);
  assert.deepEqual(grades("codex"), ["warning", "warning", "warning"]);
});

test("unusable tools are errors, and the others are still checked", () => {
  const tools = [
    7,
    taking({ $ref: "#/$defs/gone" }),
    taking(STRING),
    { ...taking(true), name: "last" },
  ];
  const found = check(tools, { target: "mcp" }).map(({ tool, code }) => `${tool} ${code}`);
  assert.deepEqual(
    [found[0], ...found.slice(-2)],
    [" tool-invalid", "t tool-repeated", "last no-boolean-schemas"],
  );
  assert.ok(found.includes("t valid-schema"));
});

test("a pointer escapes the names in it", () => {
  const [{ pointer }] = check(tool(object({ "a/b~c": true })), { target: "mcp" });
  assert.equal(pointer, "/inputSchema/properties/a~1b~0c");
});
