// What users stored must open in every later release. Never regenerate these files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, fit } from "toolshape";

const saved = (name) => readFileSync(new URL(`fixtures/saved/${name}`, import.meta.url), "utf8");
const errors = (findings) => findings.filter(({ grade }) => grade === "error");

/** The toolset, and the request for a call as a model under a strict target would write it. */
function open(catalog, tool, args) {
  const toolset = fit(saved(catalog), { target: "openai-strict" });
  assert.deepEqual(errors(toolset.findings), []);
  assert.equal(toolset.tools.length, JSON.parse(saved(catalog)).tools.length);
  const sent = toolset.express(tool, args);
  return { ...toolset, request: toolset.call(sent.name, sent.arguments).request };
}

test("a saved GraphQL catalog makes its request, and reads the reply", () => {
  const variables = { lines: [{ bean: "b1", weight: "250" }], extra: { gift: true } };
  const { request, result } = open("graphql-catalog-1.json", "Order", variables);
  assert.deepEqual([request.operationName, request.variables], ["Order", variables]);
  assert.match(request.query, /^mutation Order\(.*order\(lines: \$lines/s);
  assert.match(result("Order", { data: { order: "o7" } }).content[0].text, /"order":"o7"/);
  assert.equal(result("Order", { errors: [{ message: "sold out" }] }).isError, true);
});

test("a saved protobuf catalog makes its request, and reads the reply", () => {
  const args = { room: { vibe: "calm" }, updateMask: "vibe" };
  const { request, result } = open("protobuf-catalog-1.json", "UpdateRoom", args);
  const room = "\x12\x04calm";
  const body = new TextEncoder().encode(`\x0a\x06${room}\x12\x06\x0a\x04vibe`);
  assert.deepEqual(request, { service: "vibe.v1.Rooms", method: "UpdateRoom", body });
  assert.equal(result("UpdateRoom", new TextEncoder().encode(room)).structuredContent.vibe, "calm");
});

const code = { type: "string", maxLength: 3, pattern: "^[A-Z]+$" };
const rates = { type: "object", additionalProperties: { type: "number" } };
const tool = {
  name: "price",
  inputSchema: { type: "object", properties: { code, rates }, required: ["code", "rates"] },
};

test("a saved profile that extends a target keeps its changes", () => {
  const target = JSON.parse(saved("extending-profile-1.json"));
  const { properties } = fit(tool, { target }).tools[0].inputSchema;
  assert.deepEqual([properties.code.maxLength, properties.code.pattern], [3, undefined]);
  assert.equal(properties.rates.type, "array");
});

test("a saved copy of a built-in profile keeps its rules", () => {
  const target = JSON.parse(saved("whole-profile-1.json"));
  const toolset = fit(tool, { target });
  assert.notDeepEqual(errors(check(tool, { target })), []);
  assert.deepEqual(errors(check(toolset.tools, { target })), []);
  const { strict, input_schema } = toolset.declarations()[0];
  assert.deepEqual([strict, input_schema.additionalProperties], [true, false]);
});
