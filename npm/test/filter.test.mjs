// What the binding adds to the core's filter, whose own tests are in core/tests/suite/filter.rs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createFilter } from "toolshape";

const properties = { id: { type: "integer" }, zone: { type: "string", "x-mcp-header": "Zone" } };
const tools = [{ name: "a.b", inputSchema: { type: "object", properties } }];
const rpc = (members) => ({ jsonrpc: "2.0", id: 1, ...members });
const call = (args, _meta) =>
  rpc({ method: "tools/call", params: { name: "a_b", arguments: args, _meta } });

function listed() {
  const filter = createFilter({ target: "anthropic" });
  assert.equal(filter.clientSent(rpc({ method: "tools/list" })), null);
  const { deliveries, findings } = filter.serverSent(rpc({ result: { tools } }));
  assert.deepEqual([deliveries[0].message.result.tools[0].name, findings[0].tool], ["a_b", "a.b"]);
  return filter;
}

test("a message that the filter does not watch is not even serialised", () => {
  const unwritable = { toJSON: () => assert.fail("it was serialised") };
  assert.equal(listed().serverSent(rpc({ result: unwritable })), null);
  assert.equal(listed().clientSent(rpc({ method: "resources/read", params: unwritable })), null);
});

test("a batch or a stray value is never taken for such a message", () => {
  for (const message of [[call({})], null, 7, rpc({ method: ["tools/call"] })]) {
    const [{ to, status }] = listed().clientSent(message).deliveries;
    assert.deepEqual([to, status], ["client", 400]);
  }
});

test("text keeps a long integer, and a parsed message that has lost it is refused", () => {
  const text = JSON.stringify(call({ id: 0 })).replace('"id":0', '"id":9007199254740993');
  assert.equal(listed().clientSent(text).deliveries[0].message, text.replace("a_b", "a.b"));
  for (const lost of [text, text.replace("9007199254740993", "1e999")]) {
    const [{ to, message }] = listed().clientSent(JSON.parse(lost)).deliveries;
    assert.deepEqual([to, message.result.isError], ["client", true]);
  }
});

test("a list expires by the clock, or by the time that the host gives", (context) => {
  context.mock.timers.enable({ apis: ["Date"], now: 1000 });
  const filter = createFilter({ target: "anthropic" });
  filter.clientSent(rpc({ method: "tools/list" }));
  filter.serverSent(rpc({ result: { tools, ttlMs: 100 } }));
  const sent = (arrival) =>
    filter.fork().clientSent(call({}), arrival).deliveries[0].message.method;
  assert.deepEqual([sent(), sent({ now: 1100 })], ["tools/call", "tools/list"]);
  context.mock.timers.tick(100);
  assert.deepEqual([sent(), sent({ now: 1099 })], ["tools/list", "tools/call"]);
});

test("tickets say what is held, and what a cancellation releases", () => {
  const filter = listed();
  filter.invalidate();
  const { held, deliveries } = filter.clientSent(call({}));
  assert.deepEqual([deliveries[0].ticket, deliveries[0].isOwnRequest], [held, true]);
  const ping = rpc({ id: 2, method: "ping" });
  const behind = filter.clientSent(ping).held;
  assert.deepEqual(filter.cancel(1), {
    deliveries: [{ to: "server", message: ping, headers: {}, repairs: [], ticket: behind }],
    findings: [],
    released: [held, behind],
  });
  assert.throws(() => filter.setServerValidator("zod"), { kind: "invalid-option" });
});

test("headers come in as Headers and go out as an object", () => {
  const message = call({ zone: "eu" }, { "io.modelcontextprotocol/protocolVersion": "2026-07-28" });
  const sent = { "Mcp-Method": "tools/call", "Mcp-Name": "a_b", "Mcp-Param-Zone": "eu" };
  const pass = (headers) => listed().clientSent(message, { headers }).deliveries[0];
  assert.deepEqual(pass(new Headers(sent)).headers, { ...sent, "Mcp-Name": "a.b" });
  assert.equal(pass({ ...sent, "Mcp-Param-Zone": "us" }).message.error.code, -32020);
});

test("a fork outlives its parent, and a closed filter says so", () => {
  const parent = listed();
  const fork = parent.fork();
  parent.close();
  parent.close();
  assert.equal(fork.clientSent(call({})).deliveries[0].message.params.name, "a.b");
  assert.throws(() => parent.clientSent(call({})), /the filter is closed/);
});

test("options are checked at once", () => {
  for (const options of [{ target: "nobody" }, { targetByClient: "yes" }, { targit: "mcp" }]) {
    assert.throws(() => createFilter(options), { name: "ToolshapeError", kind: "invalid-option" });
  }
});
