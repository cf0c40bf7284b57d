import assert from "node:assert/strict";
import { test } from "node:test";
import { type } from "arktype";
import { check, fitOutput, LongInteger } from "toolshape";
import { z } from "zod";
import { fields, INTEGER, list, object, STRING } from "./targets/build.mjs";

const target = "openai-strict";
const refusedBy = (target, { schema }) =>
  check({ name: "t", inputSchema: schema }, { target }).filter(({ grade }) => grade === "error");

test("any root is fitted, and comes back", () => {
  const tree = { anyOf: [INTEGER, list({ $ref: "#" })] };
  for (const [schema, written, value] of [
    [object({ a: STRING, b: STRING }), { a: "x", b: null }, { a: "x" }],
    [{ ...object({ a: STRING }), nullable: true }, { value: null }, null],
    [{ enum: ["yes", "no"] }, { value: "no" }, "no"],
    [tree, { value: [1, [2]] }, [1, [2]]],
    [true, { value: '{"a":1}' }, { a: 1 }],
    [JSON.stringify(list(STRING)), { value: [] }, []],
  ]) {
    const output = fitOutput(schema, { target });
    assert.deepEqual(refusedBy(target, output), []);
    for (const answer of [written, JSON.stringify(written)]) {
      assert.deepEqual(output.parse(answer), { ok: true, value, repairs: [] });
    }
  }
});

test("findings and repairs point into the source, and errors at what the model wrote", () => {
  const output = fitOutput(list({ ...INTEGER, minimum: 1 }), { target: "anthropic-strict" });
  assert.deepEqual(
    output.findings.map(({ pointer }) => pointer),
    ["", "/items/minimum"],
  );
  assert.equal(output.parse({ value: ["2"] }).repairs[0].pointer, "/0");
  assert.equal(output.parse({ value: [0] }).errors[0].path, "$.value[0]");
});

test("no answer is not an empty object", () => {
  for (const answer of ["", " ", undefined, null, [], "No."]) {
    assert.equal(fitOutput(object({ a: STRING })).parse(answer).ok, false);
  }
});

test("an output over Anthropic's budget stays strict", () => {
  const output = fitOutput(object(fields(40)), { target: "anthropic-strict" });
  assert.deepEqual(refusedBy("anthropic-strict", output), []);
  const rest = Object.keys(output.schema.properties).at(-1);
  assert.deepEqual(output.parse({ p0: "x", [rest]: '{"p39":"y"}' }).value, { p0: "x", p39: "y" });
  assert.equal(output.parse({ [rest]: '{"p39":{}}' }).ok, false);
});

test("a long integer keeps its digits", () => {
  const { value } = fitOutput(INTEGER).parse('{"value":9007199254740993}');
  assert.deepEqual(value, new LongInteger(9007199254740993n));
});

test("a library's defaults, transforms and refinements apply", () => {
  const even = z.number().refine((it) => it % 2 === 0, "must be even");
  const schema = z.object({ "a/b": z.array(even), tag: z.string().trim().default("none") });
  const { parse } = fitOutput(schema, { target });
  assert.deepEqual(parse({ "a/b": [2], tag: null }).value, { "a/b": [2], tag: "none" });
  const [{ path, pointer, message }] = parse({ "a/b": [2, 3], tag: "" }).errors;
  assert.deepEqual([path, pointer, message], ["$.a/b[1]", "/a~1b/1", "must be even"]);
  assert.deepEqual(fitOutput(type("string[]")).parse({ value: ["a"] }).value, ["a"]);
  const slow = fitOutput(z.string().refine(async () => true));
  assert.throws(() => slow.parse({ value: "a" }), /asynchronously/);
});

test("a schema that cannot be used is the programmer's mistake", () => {
  for (const schema of [
    undefined,
    [],
    object({ a: { $ref: "#/none" } }),
    list({ $ref: "#/none" }),
  ]) {
    assert.throws(() => fitOutput(schema), { name: "ToolshapeError", kind: "invalid-input" });
  }
  assert.throws(() => fitOutput(STRING, { target: "none" }), { kind: "invalid-option" });
});

test("an output still parses after many others have pushed it out of memory", () => {
  const first = fitOutput(STRING);
  for (let count = 0; count < 300; count++) fitOutput(INTEGER);
  assert.equal(first.parse({ value: "a" }).value, "a");
});
