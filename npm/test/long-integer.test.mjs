import assert from "node:assert/strict";
import { test } from "node:test";
import { createFilter, fit, fitOutput, LongInteger, targets } from "toolshape";
import { compose, omit, partial, pick, success } from "toolshape/compose";
import { fromGraphQL } from "toolshape/graphql";
import { fromOpenAPI } from "toolshape/openapi";
import { fromProtobuf } from "toolshape/protobuf";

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

test("a long integer is found after a string with millions of escapes", () => {
  const note = `${"\n".repeat(5e6)}\\":${"1".repeat(20)}\\`;
  const roomy = fit(tool, { target: "mcp", limits: { argumentBytes: 2e7 } });
  const { id, note: kept } = roomy.call("t", { note, id: 9007199254740993n }).arguments;
  assert.ok(kept === note);
  assert.deepEqual(id, new LongInteger(9007199254740993n));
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

const [LONG, ROUNDED, MOST] = ["9007199254740993", "9007199254740992", "9223372036854775807"];

const openapi = () =>
  fromOpenAPI({
    document: `
      openapi: 3.1.0
      paths:
        /rows:
          get:
            operationId: rows
            parameters:
              - { in: query, name: listed, schema: { type: integer, enum: [1, ${LONG}] } }
              - { in: query, name: fixed, schema: { type: integer, const: ${LONG} } }
              - { in: query, name: usual, schema: { type: integer, default: ${LONG} } }
              - { in: query, name: default, schema: { type: integer, maximum: ${MOST} } }`,
  });

const pathOf = (toolset, name, digits) =>
  toolset.call("rows", `{"${name}":${digits}}`).request?.path;

function assertChoicesAreExact(toolset) {
  for (const name of ["listed", "fixed"]) {
    assert.equal(pathOf(toolset, name, LONG), `/rows?${name}=${LONG}`);
    assert.equal(pathOf(toolset, name, ROUNDED), undefined);
  }
  assert.equal(pathOf(toolset, "default", MOST), `/rows?default=${MOST}`);
}

test("an OpenAPI catalog is fitted with every digit, also once its tools are copied", () => {
  const catalog = openapi();
  assert.equal(catalog.tools[0].inputSchema.properties.default.maximum, Number(MOST));
  const copy = { ...catalog, tools: catalog.tools.map((it) => ({ ...it, title: "Rows" })) };
  for (const input of [catalog, copy, { servers: { one: catalog } }]) {
    assertChoicesAreExact(fit(input));
    assert.equal(pathOf(fit(input), "default", BigInt(MOST) + 1n), undefined);
    const filled = fit(input, { applyDefaults: true }).call("rows", {});
    assert.equal(filled.argumentsJson, `{"usual":${LONG}}`);
  }
});

test("a saved catalog has no wrong value, whether or not the runtime can write digits", () => {
  const saved = JSON.stringify(openapi(), null, 2);
  assertChoicesAreExact(fit(saved));
  const filled = fit(saved, { applyDefaults: true }).call("rows", {});
  assert.equal(filled.argumentsJson, writesDigits ? `{"usual":${LONG}}` : "{}");
  assert.match(saved, RegExp(`"maximum": ${writesDigits ? MOST : Number(MOST)}`));
});

test("a bound that the user changes in a catalog stays changed", () => {
  const catalog = openapi();
  catalog.tools[0].inputSchema.properties.default.maximum = 5;
  assert.equal(pathOf(fit(catalog), "default", 6), undefined);
});

test("a catalog's list keeps its digits when items move, and a replaced value is saved as given", () => {
  const catalog = openapi();
  const { listed, usual } = catalog.tools[0].inputSchema.properties;
  listed.enum.shift();
  assertChoicesAreExact(fit(catalog));
  [listed.enum, usual.default] = [[1, 2], 5];
  const saved = JSON.parse(JSON.stringify(catalog)).tools[0].inputSchema.properties;
  assert.deepEqual([saved.listed.enum, saved.usual.default], [[1, 2], 5]);
});

test("under every target, what the model is shown is accepted and arrives exactly", () => {
  const others = [["mcp", "xai"], ' {"version": 1, "extends": "mcp"}'];
  for (const target of [...targets().map(({ name }) => name), ...others]) {
    const toolset = fit(openapi(), { target });
    const shown = JSON.stringify([toolset.tools, toolset.declarations()]);
    assert.ok(shown.includes(LONG) && !shown.includes(ROUNDED), shown);
    const { request } = toolset.call("rows", { listed: LONG, fixed: LONG });
    assert.equal(request.path, `/rows?listed=${LONG}&fixed=${LONG}`, String(target));
  }
  const output = fitOutput(`{"properties":{"id":{"enum":[${LONG}]}},"type":"object"}`, {
    target: "mcp",
  });
  assert.match(output.schema.properties.id.description, RegExp(LONG));
  assert.equal(String(output.parse({ id: LONG }).value.id), LONG);
});

test("an integer that starts like the greatest safe one keeps its digits", () => {
  for (const digits of ["90071992547409911", "-90071992547409911"]) {
    const text = `{"name":"t","inputSchema":{"properties":{"id":{"enum":[${digits}]}}}}`;
    assert.match(JSON.stringify(fit(text, { target: "mcp" }).tools), RegExp(digits));
  }
});

test("a long bound alone changes nothing in a fitted tool", () => {
  const text = `{"name":"t","inputSchema":{"type":"object","properties":{"enum":{"type":"integer","maximum":${MOST}}}}}`;
  const { tools } = fit(text, { target: "mcp" });
  assert.deepEqual(tools, [JSON.parse(text)]);
  assert.equal(JSON.stringify(tools[0]), writesDigits ? text : JSON.stringify(JSON.parse(text)));
});

test("a GraphQL scalar's schema, a protobuf rule and a block keep their digits", () => {
  const id = { type: "integer", enum: [BigInt(LONG)] };
  const graphql = fromGraphQL({
    schema: "scalar Long type Query { item(id: Long!): String }",
    operations: "query t($id: Long!) { item(id: $id) }",
    scalars: { Long: id },
  });
  const proto = `syntax = "proto3"; import "buf/validate/validate.proto";
    message M { int64 id = 1 [(buf.validate.field).int64.const = ${LONG}]; }
    service S { rpc t(M) returns (M); }`;
  const block = { type: "object", properties: { id, other: {} } };
  const blocks = [compose(block), pick(block, ["id"]), omit(block, ["other"]), partial(block)];
  const tools = blocks.map((inputSchema) => ({ name: "t", inputSchema }));
  for (const input of [graphql.tools, fromProtobuf({ files: { "s.proto": proto } }), ...tools]) {
    const verdicts = [LONG, ROUNDED].map((id) => fit(input).call("t", { id }).ok);
    assert.deepEqual(verdicts, [true, false], JSON.stringify(input));
  }
});

test("a result's numbers stay numbers, and are written exactly where the runtime can", () => {
  const data = { row: { id: BigInt(LONG) } };
  const filter = createFilter();
  const exchange = (id, method, params, result) => {
    filter.clientSent({ jsonrpc: "2.0", id, method, params });
    return filter.serverSent({ jsonrpc: "2.0", id, result })?.deliveries[0].message.result;
  };
  exchange(1, "tools/list", {}, { tools: [tool] });
  for (const { row } of [
    fit(tool).result("t", data).structuredContent,
    success(data).structuredContent.data,
    exchange(2, "tools/call", { name: "t" }, { structuredContent: data }).structuredContent,
  ]) {
    assert.deepEqual(row, { id: Number(LONG) });
    assert.equal(JSON.stringify(row), `{"id":${writesDigits ? LONG : ROUNDED}}`);
  }
});
