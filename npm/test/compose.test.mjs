import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { type } from "arktype";
import { compose, failure, omit, override, partial, pick, success } from "toolshape/compose";
import { z } from "zod";

const string = { type: "string" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const validator = (schema) => new Ajv({ strict: false }).compile(schema);
const refusal = (message) => ({ name: "ToolshapeError", kind: "invalid-input", message });

const path = object(
  { path: { ...string, description: "Where" } },
  { title: "Path", required: ["path"] },
);
const range = object({ start: { type: "integer", default: 1 }, end: { type: "integer" } });

test("compose keeps order, descriptions and defaults", () => {
  const expected = object({ ...range.properties, ...path.properties }, { required: ["path"] });
  assert.equal(JSON.stringify(compose(range, path)), JSON.stringify(expected));
  assert.deepEqual(compose(), object({}));
});

test("a block may come in twice", () => {
  assert.deepEqual(compose(compose(path, range), path), compose(path, range));
});

test("two definitions of a name are an error that names both blocks", () => {
  assert.throws(
    () => compose(path, range, object({ path: string })),
    refusal(/^block 1 \("Path"\) and block 3 define the property `path` differently/),
  );
  const withId = (Id) => object({}, { $defs: { Id } });
  assert.throws(
    () => compose(withId(string), withId({ type: "integer" })),
    refusal(/^block 1 and block 2 define the `\$defs` entry `Id` differently/),
  );
});

test("an override takes the earlier place, and decides whether the property is required", () => {
  const composed = compose(path, range, override(object({ path: { type: "array" } })));
  assert.deepEqual(Object.keys(composed.properties), ["path", "start", "end"]);
  assert.deepEqual(composed.properties.path, { type: "array" });
  assert.equal(composed.required, undefined);
});

test("a closed block closes the whole, around every property", () => {
  const valid = validator(compose({ ...path, additionalProperties: false }, range));
  assert.ok(valid({ path: "a", end: 2 }));
  assert.ok(!valid({ path: "a", other: 2 }));
});

test("Zod, ArkType and JSON Schema blocks mix", () => {
  const composed = compose(
    z.object({ limit: z.number().default(5).describe("How many") }),
    type({ query: "string", "exact?": "boolean" }),
    path,
  );
  assert.deepEqual(Object.keys(composed.properties), ["limit", "query", "exact", "path"]);
  assert.deepEqual(composed.properties.limit, {
    type: "number",
    default: 5,
    description: "How many",
  });
  assert.deepEqual(composed.required, ["query", "path"]);
});

test("a root made of allOf and $ref is flattened", () => {
  const block = { allOf: [{ $ref: "#/definitions/Path" }, range], definitions: { Path: path } };
  assert.deepEqual(compose(block, object({})), compose(path, range));
  assert.deepEqual(compose({ type: "object", $ref: "#" }), object({}));
});

test("a reference to a block's root goes on meaning that block", () => {
  const tree = object({ name: string, child: { $ref: "#" } }, { required: ["name"] });
  const valid = validator(compose(tree, path));
  assert.ok(valid({ path: "p", name: "a", child: { name: "b" } }));
  assert.ok(!valid({ path: "p", name: "a", child: { name: "b", child: {} } }));
});

test("the made-up names of two recursive Zod types do not collide", () => {
  const nested = (leaf) => {
    const list = z.lazy(() => z.union([leaf, z.array(list)]));
    return list;
  };
  const words = z.object({ words: nested(z.string()) });
  const valid = validator(compose(words, z.object({ counts: nested(z.number()) }), words));
  assert.ok(valid({ words: [["a"]], counts: [[1]] }));
  assert.ok(!valid({ words: [["a"]], counts: [["a"]] }));
});

test("data and names that look like keywords are left alone", () => {
  const block = JSON.parse(`{"type": "object", "properties": {
    "__proto__": {"default": {"$ref": "#/nowhere"}}, "default": {"$ref": "#/definitions/a~1b"}},
    "definitions": {"a/b": {"type": "string"}}}`);
  assert.equal(
    JSON.stringify(compose(block)),
    '{"type":"object","properties":{"__proto__":{"default":{"$ref":"#/nowhere"}},' +
      '"default":{"$ref":"#/$defs/a~1b"}},"$defs":{"a/b":{"type":"string"}}}',
  );
});

test("pick and omit keep the schema's order, and only the definitions still needed", () => {
  const $defs = { A: { items: { $ref: "#/$defs/B" } }, B: string, C: string };
  const properties = { a: { $ref: "#/$defs/A" }, b: string, c: { $ref: "#/$defs/C" } };
  const block = object(properties, { required: ["c", "a"], $defs });
  const expected = object(
    { a: properties.a, b: string },
    { required: ["a"], $defs: { A: $defs.A, B: string } },
  );
  assert.equal(JSON.stringify(pick(block, ["b", "a"])), JSON.stringify(expected));
  assert.deepEqual(omit(block, ["c"]), expected);
  assert.throws(() => omit(block, ["d"]), refusal(/no property `d`; it has `a`, `b`, `c`$/));
});

test("a reference to an omitted property still holds", () => {
  const valid = validator(omit(object({ a: string, b: { $ref: "#/properties/a" } }), ["a"]));
  assert.ok(valid({ a: 1, b: "x" }));
  assert.ok(!valid({ b: 1 }));
});

test("partial frees only the top level", () => {
  const block = object({ inner: path }, { required: ["inner"] });
  assert.deepEqual(partial(block), object({ inner: path }));
});

test("conditions among properties are kept, or the loss is refused", () => {
  const either = (a, b) =>
    object({ [a]: string, [b]: string }, { anyOf: [{ required: [a] }, { required: [b] }] });
  const both = compose(either("id", "name"), either("url", "file"));
  assert.ok(validator(both)({ id: "1", file: "f" }));
  assert.ok(!validator(both)({ id: "1" }));
  assert.deepEqual(omit(both, ["url", "file"]), either("id", "name"));
  assert.throws(() => omit(both, ["url"]), refusal(/condition on both `file` and `url`/));
  assert.throws(
    () => compose(path, object({}, { maxProperties: 1 })),
    refusal(/^block 2 uses `maxProperties` on the whole object/),
  );
});

test("what is no object schema is refused", () => {
  for (const block of [string, null, undefined, [], "{}", z.union([z.object({}), z.string()])]) {
    assert.throws(() => compose(path, block), refusal(/^block 2 is not an object schema/));
  }
  assert.throws(() => compose({ "~standard": {} }), refusal(/Standard JSON Schema/));
  assert.throws(() => compose(object({ a: { $ref: "#/$defs/A" } })), refusal(/`#\/\$defs\/A`/));
  assert.throws(() => pick(path, "path"), refusal(/must be a list/));
});

test("success and failure have one shape, as text and as structured content", () => {
  const shaped = (structuredContent) => ({
    content: [{ type: "text", text: JSON.stringify(structuredContent) }],
    structuredContent,
  });
  assert.deepEqual(
    success([1], { path: "a" }),
    shaped({ success: true, error: null, data: [1], path: "a" }),
  );
  assert.deepEqual(failure(new Error("gone"), { path: "a" }), {
    ...shaped({ success: false, error: "gone", path: "a" }),
    isError: true,
  });
  assert.equal(failure({ token: "secret" }).structuredContent.error, "the tool failed");
  assert.throws(() => failure("gone", { success: true }), refusal(/has a field `success`/));
});
