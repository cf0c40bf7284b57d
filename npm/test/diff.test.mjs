import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { diff } from "toolshape/diff";
import { fromGraphQL } from "toolshape/graphql";
import { z } from "zod";
import { assertExamples } from "./diff/ajv.mjs";

const DRAFT7 = "http://json-schema.org/draft-07/schema#";
const [string, integer, number, boolean] = ["string", "integer", "number", "boolean"].map(
  (type) => (more) => ({ type, ...more }),
);
const array = (items, more) => ({ type: "array", items, ...more });
const object = (properties, required = [], more = {}) => ({
  type: "object",
  properties,
  required,
  ...more,
});
const closed = (properties, required) =>
  object(properties, required, { additionalProperties: false });
const map = (values, more) => ({ type: "object", additionalProperties: values, ...more });
const tagged = (kind, more) =>
  object({ kind: { const: kind }, ...more }, ["kind", ...Object.keys(more)]);
const ref = (name) => ({ $ref: `#/$defs/${name}` });

/** Each change in a line. Ajv must agree with every example. */
function lines(before, after) {
  const changes = diff(before, after);
  assertExamples(changes, before, after);
  return changes.map(({ severity, path, message }) =>
    `${severity} ${path} ${message}`.replace("  ", " "),
  );
}

const ofInputs = (...schemas) =>
  lines(...schemas.map((inputSchema) => ({ name: "t", inputSchema })));
const ofOutputs = (...schemas) =>
  lines(...schemas.map((outputSchema) => ({ name: "t", inputSchema: object({}), outputSchema })));

/** An example must fill in the required sibling too. */
const ofValues = (...schemas) =>
  ofInputs(
    ...schemas.map((v) => object({ id: string({ pattern: "^[A-Z]{3}-\\d{2,}$" }), v }, ["id"])),
  );

test("a narrower value breaks callers, and the way back is safe", () => {
  const pair = { prefixItems: [string(), integer()] };
  const [a, b] = [{ a: string() }, { b: integer() }];
  const both = { ...a, ...b };
  for (const [wide, narrow, expected] of [
    [{ type: ["string", "null"] }, string(), "$.v no longer allows null"],
    [{ type: ["string", "array"] }, string(), "$.v no longer allows array"],
    [number(), integer(), "$.v no longer allows fractions"],
    [{ enum: ["a", "b", "c"] }, { enum: ["b"] }, '$.v no longer allows "a", "c"'],
    [{ oneOf: [{ const: 1 }, { const: 2 }] }, { const: 1 }, "$.v no longer allows 2"],
    [boolean(), { const: true }, "$.v no longer allows false"],
    [string(), { enum: ["example"] }, '$.v `enum` ["example"] was added'],
    [integer({ maximum: 100 }), integer({ maximum: 50 }), "$.v `maximum` changed from 100 to 50"],
    [number({ minimum: 0.1 }), number({ minimum: 0.11 }), "$.v `minimum` changed from 0.1 to 0.11"],
    [number({ minimum: 0 }), number({ exclusiveMinimum: 0 }), "$.v `exclusiveMinimum` 0 was added"],
    [
      integer({ multipleOf: 7 }),
      integer({ multipleOf: 7, maximum: 30 }),
      "$.v `maximum` 30 was added",
    ],
    [
      integer({ multipleOf: 5 }),
      integer({ multipleOf: 10 }),
      "$.v `multipleOf` changed from 5 to 10",
    ],
    [string(), string({ minLength: 1 }), "$.v `minLength` 1 was added"],
    [
      string({ pattern: "^a\\d+z$" }),
      string({ pattern: "^a\\d+z$", maxLength: 900 }),
      "$.v `maxLength` 900 was added",
    ],
    [string(), string({ pattern: "^[\\w ]*$" }), '$.v `pattern` "^[\\\\w ]*$" was added'],
    [
      string({ pattern: "^a" }),
      string({ pattern: "^a$" }),
      '$.v `pattern` changed from "^a" to "^a$"',
    ],
    [
      string({ format: "uri" }),
      string({ format: "uri", pattern: "^https:" }),
      '$.v `pattern` "^https:" was added',
    ],
    [string(), string({ not: { const: "root" } }), "$.v `not` was added"],
    [array(string()), array(string(), { minItems: 1 }), "$.v `minItems` 1 was added"],
    [
      array(string(), { uniqueItems: true }),
      array(string(), { uniqueItems: true, maxItems: 100 }),
      "$.v `maxItems` 100 was added",
    ],
    [array(integer()), array(integer(), { uniqueItems: true }), "$.v `uniqueItems` true was added"],
    [array(integer()), array(integer(), { contains: { const: 5 } }), "$.v `contains` was added"],
    [
      array(number(), { minItems: 2 }),
      array(integer(), { minItems: 2 }),
      "$.v[*] no longer allows fractions",
    ],
    [
      array(true, { prefixItems: [string(), number()] }),
      array(true, pair),
      "$.v[1] no longer allows fractions",
    ],
    [array(true, pair), array(false, pair), "$.v `maxItems` 2 was added"],
    [object(a), object(a, ["a"]), "$.v.a is now required"],
    [object(a), closed(a), "$.v no longer allows undeclared keys"],
    [
      object(a),
      object(a, [], { unevaluatedProperties: false }),
      "$.v no longer allows undeclared keys",
    ],
    [closed(both), closed(a), "$.v.b was removed"],
    [map(number()), map(integer()), "$.v.* no longer allows fractions"],
    [map(string()), map(string(), { maxProperties: 3 }), "$.v `maxProperties` 3 was added"],
    [
      map(string()),
      map(string(), { propertyNames: { maxLength: 9 } }),
      "$.v.<key> `maxLength` 9 was added",
    ],
    [
      map(false, { patternProperties: { "^x-": number() } }),
      map(false, { patternProperties: { "^x-": integer() } }),
      "$.v.* no longer allows fractions",
    ],
    [
      object(both),
      object(both, [], { dependentRequired: { a: ["b"] } }),
      "$.v.b is now required with `a`",
    ],
    [
      object(both),
      object(both, [], { dependentSchemas: { a: { required: ["b"] } } }),
      "$.v `dependentSchemas` was added",
    ],
    [
      { type: "object" },
      { type: "object", dependentSchemas: { a: { required: ["b"] } } },
      "$.v `dependentSchemas` was added",
    ],
    [
      array(string({ pattern: "^a", minLength: 5 })),
      array(string({ pattern: "^a", minLength: 5 }), { maxItems: 2 }),
      "$.v `maxItems` 2 was added",
    ],
    [object(both), object(both, [], { not: { required: ["a", "b"] } }), "$.v `not` was added"],
    [
      object(both),
      object(
        both,
        [],
        JSON.parse(
          '{"if": {"properties": {"b": {"const": 9}}, "required": ["b"]}, "then": {"required": ["a"]}}',
        ),
      ),
      "$.v `if` was added",
    ],
    [
      { oneOf: [tagged("x", a), tagged("y", b)] },
      tagged("x", a),
      '$.v no longer allows {kind: "y", b}',
    ],
    [
      { anyOf: [tagged("x", a), tagged("y", { b: number() })] },
      { anyOf: [tagged("y", b), tagged("x", a)] },
      "$.v.b no longer allows fractions",
    ],
    [{ allOf: [object(a, ["a"]), object(b)] }, object(both, ["a", "b"]), "$.v.b is now required"],
  ]) {
    assert.deepEqual(ofValues(wide, narrow), [`breaking ${expected}`]);
    // No example shows that one pattern takes all that another does.
    if (wide.pattern !== undefined && wide.pattern !== narrow.pattern) continue;
    const back = ofValues(narrow, wide);
    assert.ok(back.length === 1 && back[0].startsWith("safe "), `${expected}: ${back}`);
  }
});

test("another spelling is no change", () => {
  const [a, b] = [string({ minLength: 1 }), integer()];
  for (const spellings of [
    [
      { type: ["string", "null"] },
      { anyOf: [{ type: "null" }, string()], default: null },
      string({ nullable: true }),
    ],
    [
      { enum: ["a", "b"] },
      string({ enum: ["b", "a"] }),
      { oneOf: [{ const: "a" }, { const: "b" }] },
    ],
    [
      integer({ exclusiveMinimum: 0 }),
      integer({ minimum: 1 }),
      integer({ minimum: 0, exclusiveMinimum: true }),
    ],
    [boolean(), { enum: [false, true] }],
    [integer(), number({ multipleOf: 1 })],
    [{ type: ["string", "integer"] }, { oneOf: [integer(), string({ minLength: 0 })] }],
    [
      object({ a, b }, ["a", "b"]),
      object({ b, a }, ["b", "a"], { title: "T", additionalProperties: true }),
      { allOf: [object({ a }, ["a"]), object({ b }, ["b"])] },
    ],
    [
      { anyOf: [tagged("x", { a }), tagged("y", { b })] },
      { oneOf: [tagged("y", { b }), tagged("x", { a })] },
    ],
    [{ oneOf: [object({ a }), object({ b })] }, { oneOf: [object({ b }), object({ a })] }],
    [{ type: "object" }, map({}, { propertyNames: string() })],
  ]) {
    for (const one of spellings) {
      for (const other of spellings)
        assert.deepEqual(ofValues(one, other), [], JSON.stringify([one, other]));
    }
  }
  const older = object({ p: { $ref: "#/definitions/P" }, a }, [], {
    $schema: DRAFT7,
    definitions: { P: array([a, b], { additionalItems: false }) },
    dependencies: { p: ["a"] },
  });
  const newer = object({ a, p: array(false, { prefixItems: [a, b] }) }, [], {
    dependentRequired: { p: ["a"] },
  });
  assert.deepEqual([ofInputs(older, newer), ofInputs(newer, older)], [[], []]);
});

test("what no example shows, or changes what a call does, may break", () => {
  const either = (pattern) => string({ pattern });
  for (const [before, after, expected] of [
    [either("^a+$"), either("^a*$"), '$.v `pattern` changed from "^a+$" to "^a*$"'],
    [string(), string({ format: "uri" }), '$.v `format` "uri" was added'],
    [integer({ not: { minimum: 5 } }), integer({ not: { minimum: 6 } }), "$.v `not` changed"],
    [integer({ default: 10 }), integer({ default: 20 }), "$.v `default` changed from 10 to 20"],
    [string({ default: null }), string({ default: "a" }), '$.v `default` changed from null to "a"'],
    [string(), string({ "x-mcp-header": "Region" }), '$.v `x-mcp-header` "Region" was added'],
    [string(), string({ maxLength: 1e9 }), "$.v `maxLength` 1000000000 was added"],
    [
      object({ a: string(), b: string() }),
      object({ a: string() }),
      "$.v.b was removed, so what a caller sends for it may be ignored",
    ],
  ]) {
    assert.deepEqual(ofValues(before, after), [`may-break ${expected}`]);
  }
});

test("a default may break wherever it stands in a union", () => {
  const changed = "`default` changed from 1 to 2";
  for (const [around, expected] of [
    [(it) => ({ anyOf: [string(), it] }), `$.v ${changed}`],
    [(it) => ({ oneOf: [{ const: "auto" }, { allOf: [it] }, { type: "null" }] }), `$.v ${changed}`],
    [(it) => ({ anyOf: [string(), { ...it, enum: [1, 2] }] }), `$.v ${changed}`],
    [(it) => ({ anyOf: [string(), array({ anyOf: [it, boolean()] })] }), `$.v[*] ${changed}`],
    [(it) => ({ oneOf: [tagged("x", {}), tagged("y", { n: it })] }), `$.v.n ${changed}`],
    [
      (it) => ({ anyOf: [object({ n: it }, ["n"]), object({ n: integer({ default: 1 }) })] }),
      `$.v.n ${changed}`,
    ],
    [
      (it) => ({ anyOf: [string({ default: "a" }), it] }),
      '$.v `default` changed from "a", 1 to "a", 2',
    ],
  ]) {
    const schemas = [1, 2].map((it) => around(integer({ default: it })));
    assert.deepEqual(ofValues(...schemas), [`may-break ${expected}`]);
  }
  const inside = { anyOf: [string(), integer({ default: 1 })] };
  assert.deepEqual(ofValues(inside, { anyOf: [integer(), string()], default: 1 }), []);
});

test("what only the server checks may break listed values too", () => {
  const [listed, date] = [{ enum: ["a", "b"] }, { format: "date" }];
  const added = '$.v `format` "date" was added';
  const unknown = "^\\p{Script=Klingon}$";
  for (const [before, after, expected] of [
    [listed, { ...listed, ...date }, added],
    [listed, string(date), added],
    [{ const: "a" }, { allOf: [{ const: "a" }, date] }, added],
    [{ const: ["a"] }, array(date), added],
    [
      { ...listed, format: "uri" },
      { ...listed, ...date },
      '$.v `format` changed from "uri" to "date"',
    ],
    [listed, { ...listed, contentEncoding: "base64" }, '$.v `contentEncoding` "base64" was added'],
    [
      listed,
      { ...listed, pattern: unknown },
      `$.v \`pattern\` ${JSON.stringify(unknown)} was added`,
    ],
  ]) {
    assert.equal(ofValues(before, after)[0], `may-break ${expected}`);
  }
  const [widened] = ofValues(listed, { anyOf: [string(date), listed] });
  assert.match(widened, /^safe /);
  const keyed = (values) => ({
    properties: { 1: string() },
    patternProperties: { [unknown]: values },
  });
  assert.match(ofValues(keyed({}), keyed(integer()))[0], /^may-break /);
});

test("what Zod 4 adds to the schemas of Zod 3 is no break", () => {
  const before = {
    n: integer(),
    e: string({ format: "email" }),
    d: string({ format: "date-time" }),
  };
  const after = z.object({ n: z.int(), e: z.email(), d: z.iso.datetime() }).partial();
  const changes = ofInputs(object(before), z.toJSONSchema(after, { io: "input" }));
  assert.deepEqual(
    changes.map((it) => it.replace(/ ".*/, "")),
    [
      "may-break $.n no longer allows numbers beyond 2^53",
      "may-break $.e `pattern`",
      "may-break $.d `pattern`",
    ],
  );
  const [declared] = ofValues(integer({ maximum: 1e18 }), integer({ maximum: 2 ** 53 - 1 }));
  assert.match(declared, /^breaking /);
});

test("each example shows its own change", () => {
  const tool = (v) => ({ name: "t", inputSchema: object({ v }) });
  const examples = (...values) => diff(...values.map(tool)).map((it) => [it.code, it.example?.v]);
  assert.deepEqual(examples(integer(), integer({ minimum: 3, maximum: 8 })), [
    ["minimum", 2],
    ["maximum", 9],
  ]);
  assert.deepEqual(
    examples(string({ pattern: "^[a-z_]+$" }), string({ pattern: "^[a-z]+$", minLength: 2 })),
    [
      ["pattern", "a_zbcdefghij"],
      ["minLength", "a"],
    ],
  );
  const [{ example }] = diff(tool(integer()), tool(integer({ maximum: 2n ** 63n })));
  assert.equal(String(example.v), "9223372036854775809");
});

test("a new property breaks only if it is required, or its key had another use", () => {
  const [a, b] = [{ a: string() }, { a: string(), b: integer() }];
  assert.deepEqual(ofInputs(object(a), object(b)), ["safe $.b was added"]);
  assert.deepEqual(ofInputs(object(a), object({ ...a, b: false })), [
    "breaking $.b no longer allows any value",
  ]);
  assert.deepEqual(ofInputs({ type: "object" }, object(a)), ["safe $.a was added"]);
  assert.deepEqual(ofInputs(object(a), object(b, ["b"])), [
    "breaking $.b was added, and is required",
  ]);
  assert.equal(
    ofValues(map(string()), map(string(), { properties: b }))[0],
    "breaking $.v.b no longer allows string",
  );
  assert.match(ofValues({ type: "object" }, object(a))[0], /^breaking \$\.v\.a no longer allows/);
});

test("a key that the old schema implies in any way is not new", () => {
  const [a, b] = [{ a: string() }, { a: string(), b: integer() }];
  for (const hint of [
    { propertyNames: { enum: ["a", "b"] } },
    { minProperties: 2 },
    { dependentSchemas: { b: { required: ["a"] } } },
    { not: { required: ["b"], properties: { b: { const: 0 } } } },
    { examples: [{ b: "x" }] },
    { if: { required: ["a"] }, else: { additionalProperties: string() } },
  ]) {
    const [gravest] = ofInputs(object(a, [], hint), object(b, [], hint));
    assert.match(gravest, /^breaking \$\.b no longer allows /, JSON.stringify(hint));
  }
  const outer = { dependentSchemas: { k: object({ v: { required: ["b"] } }) } };
  const [nested] = ofInputs(...[a, b].map((it) => object({ v: object(it) }, [], outer)));
  assert.match(nested, /^breaking \$\.v\.b no longer allows /);

  for (const [more, expected] of [
    [{ minProperties: 1 }, "safe $.b was added"],
    [{ propertyNames: { enum: ["a"] } }, "safe"],
    [
      { additionalProperties: true },
      "may-break $.b was added, where callers were invited to send any key",
    ],
  ]) {
    const [gravest = "safe"] = ofInputs(object(a, [], more), object(b, [], more));
    assert.equal(gravest, expected);
  }
});

test("a key may match the patterns of two subschemas", () => {
  const schema = (values) => ({
    allOf: [
      map(false, { patternProperties: { "^a": {} } }),
      { patternProperties: { "^ab": values } },
    ],
  });
  assert.match(ofValues(schema(number()), schema(integer()))[0], /^(breaking|may-break) /);
});

test("a branch that overlaps another of a oneOf breaks", () => {
  const [changed] = ofValues(
    { oneOf: [integer(), string()] },
    { oneOf: [integer(), string(), number()] },
  );
  assert.match(changed, /^breaking \$\.v `oneOf`/);
});

test("a recursive definition is reported once, at its shallowest use", () => {
  const tree = (label) =>
    object({ deep: object({ tree: ref("N") }), tree: ref("N") }, ["deep"], {
      $defs: {
        N: object({ label, left: ref("N"), all: array(ref("N"), { minItems: 1 }) }, ["label"]),
      },
    });
  assert.deepEqual(ofInputs(tree(number()), tree(integer())), [
    "breaking $.tree.label no longer allows fractions",
  ]);
  const unrolled = tree(number());
  unrolled.properties.tree = unrolled.$defs.N;
  assert.deepEqual(ofInputs(tree(number()), unrolled), []);
});

test("results are compared the other way round", () => {
  const [a, b] = [{ a: string() }, { a: string(), b: integer() }];
  for (const [before, after, expected] of [
    [object({ a: { enum: [1] } }), object({ a: { enum: [1, 2] } }), "breaking $.a now allows 2"],
    [array(string()), array({ type: ["string", "null"] }), "breaking $[*] now allows null"],
    [object(a, ["a"]), object(a), "breaking $.a is no longer required"],
    [object(b, ["b"]), object(a), "breaking $.b was removed"],
    [closed(a), closed(b), "breaking $.b was added"],
    [object(b), object(a), "may-break $.b was removed"],
    [object(a), undefined, "may-break `outputSchema` was removed"],
    [object(a), object(b, ["b"]), "safe $.b was added, and is required"],
    [
      object({ a: number({ default: 1 }) }),
      object({ a: integer() }),
      "safe $.a no longer allows fractions",
    ],
  ]) {
    assert.deepEqual(ofOutputs(before, after), [expected]);
  }
});

test("tools are removed, renamed, added or unusable", () => {
  const tool = (name, properties, description) => ({
    name,
    description,
    inputSchema: object(properties, Object.keys(properties)),
  });
  const before = [
    tool("gone", {}),
    tool("find", { q: string() }),
    tool("get", { id: string() }, "Gets."),
    tool("bad", {}),
  ];
  const after = [
    tool("search", { q: string() }),
    tool("read", { id: integer() }, "Gets."),
    tool("ping", {}),
    tool("bad", { a: ref("No") }),
  ];
  assert.deepEqual(
    diff(before, after).map(({ severity, tool, code, example }) => [severity, tool, code, example]),
    [
      ["breaking", "gone", "tool-removed", {}],
      ["breaking", "find", "tool-renamed", { q: "example" }],
      ["breaking", "get", "tool-renamed", { id: "example" }],
      ["breaking", "get", "type", { id: "example" }],
      ["may-break", "bad", "not-compared", undefined],
      ["safe", "get", "type", undefined],
      ["safe", "ping", "tool-added", undefined],
    ],
  );
  const [moved] = diff({ servers: { a: [before[0]] } }, { servers: { b: [before[0]] } });
  assert.deepEqual([moved.server, moved.code], ["a", "tool-removed"]);
  assert.throws(() => diff([], { tools: [], nextCursor: "2" }), /the new tools: .*nextCursor/);
  assert.throws(() => diff("{", []), { kind: "invalid-json", message: /the old tools/ });
  assert.throws(() => diff([], [], { target: "mcp" }), { kind: "invalid-option" });
});

const folder = mkdtempSync(join(tmpdir(), "toolshape-"));
after(() => rmSync(folder, { recursive: true }));

/** Runs the command on two files, and it must exit with `status`. */
function command(status, before, after, ...flags) {
  const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
  writeFileSync(join(folder, "old.json"), `\ufeff${JSON.stringify(before)}\r\n`);
  const input = JSON.stringify(after);
  const run = spawnSync(process.execPath, [main, "diff", "old.json", "-", ...flags], {
    input,
    encoding: "utf8",
    cwd: folder,
  });
  assert.equal(run.status, status, run.stderr);
  return run;
}

test("the command compares saved catalogs, and fails on a break", () => {
  const catalog = (variables) =>
    fromGraphQL({
      schema: "type Query { beans(origin: String, first: Int): Int }",
      operations: `query Beans(${variables}) { beans(origin: $origin, first: $first) }`,
    });
  const before = catalog("$origin: String, $first: Int! = 20");
  const after = catalog('$origin: String! = "Kenya", $first: Int = 5');
  assert.equal(
    command(1, before, after).stdout,
    `Breaking
  Beans: $.origin no longer allows null
    call: {"origin":null}

May break
  Beans: $.first \`default\` changed from 20 to 5

Safe
  Beans: $.origin \`default\` "Kenya" was added; $.first now allows null

1 breaking, 1 may break, 2 safe
`,
  );
  assert.deepEqual(JSON.parse(command(1, before, after, "--json").stdout), diff(before, after));
  assert.equal(command(0, before, before).stdout, "no changes\n");
  const milder = catalog("$origin: String, $first: Int! = 5");
  command(0, before, milder);
  command(1, before, milder, "--fail-on", "may-break");
  assert.match(command(2, 5, before).stderr, /^error: old\.json: /);
  assert.match(command(2, before, {}).stderr, /^error: standard input: /);
  assert.ok(!command(1, [{ name: "\u001b[2J", inputSchema: {} }], []).stdout.includes("\u001b"));
});
