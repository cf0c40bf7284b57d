// `diff` on real tools and on the official test suite. `DIFF_EVERY=1` tries every tool.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fit } from "toolshape";
import { diff } from "toolshape/diff";
import { assertExamples, validatorOf } from "./diff/ajv.mjs";

const corpus = new URL("../../../shared/corpus/", import.meta.url);
const skip = !existsSync(corpus) && "the corpus is missing";
const every = Number(process.env.DIFF_EVERY ?? 24);

function* filesOf(folder) {
  for (const name of readdirSync(new URL(folder, corpus)).filter((it) => it.endsWith(".json"))) {
    yield JSON.parse(readFileSync(new URL(folder + name, corpus), "utf8"));
  }
}

const realTools = () =>
  Array.from(filesOf("tools/"), (list) => list.tools ?? list)
    .flat()
    .filter(
      (tool, index) => index % every === 0 && fit([tool], { target: "mcp" }).tools.length > 0,
    );

let state = 1;
function pick(list) {
  state = (state * 48271) % 2147483647;
  return list[state % list.length];
}

/** The subschemas that a caller's values reach. */
function partsOf(root) {
  const parts = new Set([root]);
  for (const part of parts) {
    const target = part.$ref
      ?.split?.("/")
      .slice(1)
      .reduce((at, key) => at?.[key], root);
    const inner = [
      target,
      part.items,
      part.additionalProperties,
      part.anyOf,
      part.oneOf,
      part.allOf,
      Object.values(part.properties ?? {}),
    ];
    for (const it of inner.flat()) if (it && typeof it === "object") parts.add(it);
  }
  return [...parts];
}

const isFree = (it, type) => it.type === type && !it.enum && !("const" in it);
const optional = (it) =>
  Object.keys(it.properties ?? {}).filter((name) => !it.required?.includes?.(name));

/** Where each applies, and how it narrows a subschema. */
const MUTATIONS = {
  required: [
    (it) => optional(it).length > 0,
    (it) => ({ required: [it.required ?? [], pick(optional(it))].flat() }),
  ],
  added: [
    (it) => it.properties,
    (it) => ({
      properties: { ...it.properties, tenant9: { type: "string" } },
      required: [it.required ?? [], "tenant9"].flat(),
    }),
  ],
  removed: [
    (it) => it.additionalProperties === false && optional(it).length > 0,
    (it) => void delete it.properties[pick(optional(it))],
  ],
  closed: [
    (it) => it.properties && it.additionalProperties === undefined,
    () => ({ additionalProperties: false }),
  ],
  type: [(it) => isFree(it, "string"), () => ({ type: "boolean" })],
  integer: [(it) => isFree(it, "number"), () => ({ type: "integer" })],
  enum: [
    (it) => new Set(it.enum).size > 1,
    (it) => ({ enum: it.enum.filter((value) => value !== it.enum[0]) }),
  ],
  branch: [
    (it) => it.anyOf?.length > 1,
    (it) => void it.anyOf.splice(it.anyOf.indexOf(pick(it.anyOf)), 1),
  ],
  maximum: [
    (it) => isFree(it, "integer") || isFree(it, "number"),
    (it) => ({ maximum: Math.min(it.maximum ?? 1e6, 1e6) - 1 }),
  ],
  minLength: [
    (it) => isFree(it, "string") && !it.pattern,
    (it) => ({ minLength: (it.minLength ?? 0) + 1 }),
  ],
  maxLength: [
    (it) => isFree(it, "string") && !it.pattern,
    (it) => ({ maxLength: Math.min(it.maxLength ?? 300, 300) - 1 }),
  ],
  pattern: [(it) => isFree(it, "string"), () => ({ pattern: "^zz\\d+$" })],
  maxItems: [
    (it) => it.type === "array",
    (it) => ({ maxItems: Math.min(it.maxItems ?? 6, 6) - 1 }),
  ],
  uniqueItems: [
    (it) => it.type === "array" && !it.uniqueItems && !(it.maxItems < 2),
    () => ({ uniqueItems: true }),
  ],
};

test("a real tool is no change from itself in another spelling", { skip }, () => {
  const mirrored = (_, it) =>
    it?.constructor === Object ? Object.fromEntries(Object.entries(it).reverse()) : it;
  const tools = realTools();
  assert.ok(tools.length > 50);
  // `fit` leaves out the bounds that Zod gives every integer, which would be a change.
  const unbounded = (_, it) =>
    typeof it === "number" && Math.abs(it) === Number.MAX_SAFE_INTEGER ? undefined : it;
  for (const tool of JSON.parse(JSON.stringify(tools, unbounded))) {
    assert.deepEqual(diff(tool, tool), []);
    const [fitted] = fit([tool], { target: "mcp", nullable: pick(["any-of", "type-array"]) }).tools;
    const respelled = JSON.stringify({ ...tool, inputSchema: fitted.inputSchema }, mirrored);
    assert.deepEqual([...diff(tool, respelled), ...diff(respelled, tool)], [], tool.name);
  }
});

test("mutations of real tools are found, and Ajv agrees with each example", { skip }, (t) => {
  const counts = { breaking: 0, "may-break": 0, other: 0 };
  for (const { name, inputSchema } of realTools()) {
    const before = { name, inputSchema };
    try {
      validatorOf(inputSchema);
    } catch {
      continue;
    }
    for (let round = 0; round < 3; round++) {
      const after = structuredClone(before);
      const parts = partsOf(after.inputSchema);
      const possible = Object.entries(MUTATIONS).filter(([, [applies]]) => parts.some(applies));
      if (possible.length === 0) break;
      const [kind, [applies, narrow]] = pick(possible);
      const part = pick(parts.filter(applies));
      Object.assign(part, narrow(part));
      const changes = diff(before, after);
      assertExamples(changes, before, after);
      const gravest = changes[0]?.severity in counts ? changes[0].severity : "other";
      counts[gravest]++;
      if (gravest !== "breaking")
        t.diagnostic(`${name}, ${kind}: ${gravest} ${JSON.stringify(part).slice(0, 200)}`);
    }
  }
  t.diagnostic(JSON.stringify(counts));
  const all = counts.breaking + counts["may-break"] + counts.other;
  assert.ok(all > 100 && counts.breaking >= 0.97 * all, JSON.stringify(counts));
  // A few mutations narrow nothing, as a length does beside an enum.
  assert.ok(counts.other <= 0.005 * all, JSON.stringify(counts));
});

/** Where each applies, and how it changes a subschema at no cost to callers. */
const HARMLESS = {
  wording: [() => true, () => ({ description: "Other words.", title: "Other" })],
  added: [
    (it) => Object.keys(it.properties ?? {}).length > 0 && !it.additionalProperties,
    (it) => ({ properties: { tenant9: { type: "string" }, ...it.properties } }),
  ],
  optional: [(it) => it.required?.length > 0, (it) => ({ required: it.required.slice(1) })],
  opened: [(it) => it.additionalProperties === false, (it) => void delete it.additionalProperties],
  choice: [(it) => it.enum, (it) => ({ enum: ["tenant9", ...it.enum.toReversed()] })],
  branch: [(it) => it.anyOf, (it) => ({ anyOf: [{ type: "null" }, ...it.anyOf.toReversed()] })],
  number: [(it) => it.type === "integer", () => ({ type: "number" })],
  nullable: [(it) => it.type === "string", () => ({ type: ["string", "null"] })],
  maximum: [(it) => it.maximum, (it) => ({ maximum: it.maximum + 1 })],
  unbounded: [(it) => it.minLength, (it) => void delete it.minLength],
};

test("harmless edits of real tools are safe", { skip }, () => {
  const alarms = [];
  for (const { name, inputSchema } of realTools()) {
    // A wider branch of a `oneOf` can overlap another, and a `$ref` can name a branch by its index.
    if (/"oneOf"|\/anyOf\//.test(JSON.stringify(inputSchema))) continue;
    const before = { name, inputSchema };
    const after = structuredClone(before);
    for (const [applies, widen] of Object.values(HARMLESS)) {
      const part = pick(partsOf(after.inputSchema).filter(applies));
      if (part) Object.assign(part, widen(part));
    }
    // An edit can take a tool past the limit on depth.
    if (fit([after], { target: "mcp" }).tools.length === 0) continue;
    alarms.push(...diff(before, after).filter(({ severity }) => severity !== "safe"));
  }
  assert.deepEqual(alarms, []);
});

test("no break between two schemas of the official suite passes as safe", { skip }, (t) => {
  const tool = (outputSchema) => ({ name: "t", inputSchema: {}, outputSchema });
  // Ajv departs from the specification on these, or they need other documents.
  const isOdd =
    /\$id|\$dynamic|\$anchor|"\$ref":"[^#]|"enum":\[\]|__proto__|localhost|multipleOf":(1e|0\.0|0\.12)/;
  const counts = { breaking: 0, "may-break": 0 };
  for (const file of filesOf("json-schema-test-suite/tests/draft2020-12/")) {
    const groups = file.filter(
      (it) => !isOdd.test(JSON.stringify(it.schema)) && typeof it.schema === "object",
    );
    const judged = groups.map((it) => ({ ...it, takes: validatorOf(it.schema) }));
    const sound = judged.filter(({ tests, takes }) =>
      tests.every((it) => takes(it.data) === it.valid),
    );
    const values = sound.flatMap(({ tests }) => tests.map((it) => it.data));
    const pairs = sound.flatMap((before) => sound.map((after) => [before, after]));
    for (const [before, after] of pairs.filter((_, index) => index % every === 0)) {
      // Keys that a record does not declare are taken not to be sent.
      const declares = (name) => JSON.stringify(after.schema).includes(`"${name}":`);
      const isSent = (it) =>
        it?.constructor !== Object ||
        Object.entries(it).every(([name, part]) => declares(name) && isSent(part));
      if (!values.some((it) => isSent(it) && after.takes(it) && !before.takes(it))) continue;
      const [{ severity } = {}] = diff(tool(before.schema), tool(after.schema));
      assert.ok(severity in counts, JSON.stringify([before.schema, after.schema]));
      counts[severity]++;
    }
  }
  t.diagnostic(JSON.stringify(counts));
  assert.ok(counts.breaking > 50);
});
