import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, LongInteger } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";

const properties = {
  id: { type: "integer" },
  ids: { type: "object", additionalProperties: { type: "integer" } },
  ratio: { type: "number" },
  note: { type: "string" },
  any: {},
};
const tool = { name: "t", inputSchema: { type: "object", properties } };
const { call } = fit(tool, { target: "mcp" });
const writesDigits = "rawJSON" in JSON;

test("an integer that a number would change arrives exactly, however it is spelled", () => {
  for (const [written, value] of [
    ["9007199254740993", 9007199254740993n],
    ["-9007199254740993.0", -9007199254740993n],
    ["9.007199254740993e15", 9007199254740993n],
    ['"4611686018427387907"', 4611686018427387907n],
    ["123456789012345678901234567890", 123456789012345678901234567890n],
  ]) {
    const { id, note } = call("t", `{"note":"\\"1234567890123456789","id":${written}}`).arguments;
    assert.deepEqual([id, note], [new LongInteger(value), '"1234567890123456789'], written);
    assert.equal(String(id), String(value));
    if (writesDigits) assert.equal(JSON.stringify(id), String(value));
    else assert.throws(() => JSON.stringify(id), TypeError);
  }
});

test("a number that prints as it was written stays a number", () => {
  const text =
    '{"id":9007199254740991,"ratio":100000000000000000000,"any":[0.1234567890123456789]}';
  assert.deepEqual(call("t", text).arguments, JSON.parse(text));
});

test("a key named __proto__ stays a key", () => {
  const { ids } = call("t", '{"ids":{"__proto__":9007199254740993}}').arguments;
  assert.deepEqual(Object.entries(ids), [["__proto__", new LongInteger(9007199254740993n)]]);
});

test("an integer that may have been rounded is refused at its place", () => {
  for (const [args, pointer] of [
    [{ id: 2 ** 53 }, "/id"],
    [{ id: 1e24 }, "/id"],
    [{ any: 2 ** 62 }, "/any"],
    [{ id: { toJSON: () => 2 ** 62 }, any: 1n }, "/id"],
  ]) {
    const errors = call("t", args).errors.map((it) => [it.keyword, it.pointer]);
    assert.deepEqual(errors, [["precision", pointer]]);
  }
  assert.equal(call("t", { ratio: 1e24 }).ok, true);
});

test("the advice to write digits as a string works with repair off", () => {
  const strict = fit(tool, { target: "mcp", repair: false });
  assert.match(strict.call("t", { id: 2 ** 62 }).errors[0].message, /as a string/);
  const { argumentsJson } = strict.call("t", { id: "4611686018427387907" });
  assert.equal(argumentsJson, '{"id":4611686018427387907}');
});

test("a bigint is exact, and is not confused with text", () => {
  const { argumentsJson } = call("t", { id: -9007199254740993n, note: '#1 "##2' });
  assert.equal(argumentsJson, String.raw`{"id":-9007199254740993,"note":"#1 \"##2"}`);
});

test("a long integer makes the round trip through express", () => {
  const strict = fit(tool, { target: "openai-strict" });
  const text = '{"ids":{"a":9007199254740993}}';
  assert.equal(strict.call("t", strict.express("t", text).arguments).argumentsJson, text);
});

test("GraphQL variables are exact, or the call is refused", () => {
  const catalog = fromGraphQL({
    schema: "scalar Long type Query { item(id: Long!): String }",
    operations: { "item.graphql": "query Item($id: Long!) { item(id: $id) }" },
    scalars: { Long: { type: "integer" } },
  });
  const { request, errors } = fit(catalog).call("Item", '{"id":9007199254740993}');
  if (writesDigits) assert.equal(JSON.stringify(request.variables), '{"id":9007199254740993}');
  else assert.equal(errors[0].keyword, "precision");
});
