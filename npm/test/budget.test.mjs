// Calls that are costly to judge, each in a process with a cap on its wasm memory and a deadline.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

const PAGES_PER_MIB = 16;
/** Generous, since the module may be unoptimised and the machine busy. */
const DEADLINE_MS = 120_000;

/** Fits and calls a tool that takes `x`, `times` over, and returns the last answer. */
function call({ schema, definitions, x, mebibytes = 64, times = 1 }) {
  const script = `
    import { readFileSync } from "node:fs";
    import { fit } from "toolshape";
    const { inputSchema, args } = JSON.parse(readFileSync(0, "utf8"));
    let answer;
    for (let round = 0; round < ${times}; round++) {
      answer = fit({ name: "t", inputSchema }, { target: "mcp" }).call("t", args);
    }
    console.log(JSON.stringify(answer));`;
  const inputSchema = { type: "object", properties: { x: schema }, $defs: definitions };
  const cap = `--wasm-max-mem-pages=${mebibytes * PAGES_PER_MIB}`;
  const printed = execFileSync(process.execPath, [cap, "--input-type=module", "--eval", script], {
    cwd: import.meta.dirname,
    input: JSON.stringify({ inputSchema, args: { x } }),
    maxBuffer: 64 << 20,
    timeout: DEADLINE_MS,
  });
  return JSON.parse(printed);
}

const list = (items) => ({ type: "array", items });
const make = (length, item) => Array.from({ length }, (_, index) => item(index));

test("many strings against a backtracking pattern", () => {
  const x = Array(5000).fill("a".repeat(18));
  const { errors } = call({ schema: list({ not: { pattern: String.raw`^(a|aa)+\1b` } }), x });
  assert.equal(errors[0].keyword, "patternLimit");
  assert.equal(call({ schema: list({ pattern: "^(?=.*a)(a|aa)+$" }), x }).ok, true);
});

test("many repairs under a long key", () => {
  const key = "k".repeat(20_000);
  const schema = { type: "object", additionalProperties: list({ type: "string" }) };
  const answer = call({ schema, x: { [key]: Array(20_000).fill(1) } });
  assert.deepEqual(answer.arguments.x, { [key]: Array(20_000).fill("1") });
  assert.equal(answer.repairs.at(-1).code, "repairs-truncated");
});

test("every item of a long list of tagged unions is repaired", () => {
  const branch = (kind) => ({
    type: "object",
    properties: { kind: { const: `k${kind}` }, n: { type: "integer" } },
    required: ["kind", "n"],
  });
  const x = Array(4000).fill({ kind: "k19", n: "1" });
  const answer = call({ schema: list({ oneOf: make(20, branch) }), x });
  assert.deepEqual(answer.arguments.x, Array(4000).fill({ kind: "k19", n: 1 }));
});

test("the case of many enum members is repaired", () => {
  const members = (prefix) => make(8000, (index) => `${prefix}-member-${index}`);
  const answer = call({ schema: list({ enum: members("a") }), x: members("A") });
  assert.deepEqual(answer.arguments.x, members("a"));
});

test("errors under a wide intersection", () => {
  const part = (index) => ({ properties: { [`p${index}`]: { type: "integer" } } });
  const x = Object.fromEntries(make(10_000, (index) => [`p${index}`, true]));
  const { errors } = call({ schema: { allOf: make(10_000, part) }, x, mebibytes: 256 });
  assert.equal(`${errors[0].path}: ${errors[0].message}`, "$.x.p9999: must be of type integer");
});

test("forgotten toolsets do not keep a large pattern each", () => {
  const schema = { type: "string", pattern: String.raw`^\p{L}[\p{L}\p{N} ]{0,254}$` };
  assert.equal(call({ schema, x: "Zoë 2", times: 150 }).ok, true);
});

test("a deep value under a long chain of references", () => {
  const chain = (link) => ({
    ...make(80, (index) => link({ $ref: `#/$defs/${index + 1}` })),
    80: { type: ["array", "integer"], items: { $ref: "#/$defs/0" } },
  });
  const [schema, x] = [{ $ref: "#/$defs/0" }, JSON.parse(`${"[".repeat(126)}1${"]".repeat(126)}`)];
  assert.deepEqual(call({ schema, x, definitions: chain((next) => next) }).arguments, { x });
  const { errors } = call({ schema, x, definitions: chain((next) => ({ ...next, maxItems: 1 })) });
  assert.equal(errors[0].keyword, "limit");
});
