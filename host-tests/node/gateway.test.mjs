// The example gateway, as a process between a client and a server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { check } from "toolshape";

const path = (specifier) => fileURLToPath(import.meta.resolve(specifier));
const GATEWAY = process.env.TOOLSHAPE_GATEWAY ?? path("../../target/host/examples/gateway");
const EVERYTHING = path("@modelcontextprotocol/server-everything/dist/index.js");
const TEST_SERVER = [process.execPath, path("./server.mjs")];

/** Starts the gateway, to be spoken to line by line. */
function start(context, options, command = TEST_SERVER) {
  const gateway = spawn(GATEWAY, [...options, "--", ...command]);
  context.after(() => gateway.kill());
  const lines = createInterface(gateway.stdout)[Symbol.asyncIterator]();
  const log = gateway.stderr.toArray().then((chunks) => chunks.join(""));
  const exited = once(gateway, "exit").then(([code]) => code);
  const send = (line) => gateway.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
  const next = async () => JSON.parse((await lines.next()).value);
  const ask = (line) => {
    send(line);
    return next();
  };
  return { send, next, ask, log, exited, leave: () => gateway.stdin.end() };
}

function call(id, name, args = {}) {
  const params = { name, arguments: args };
  return JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params });
}

test("the SDK's client lists and calls the tools of server-everything", async (context) => {
  const client = new Client({ name: "test", version: "1" });
  context.after(() => client.close());
  const args = ["--target", "openai-strict", "--", process.execPath, EVERYTHING];
  const transport = new StdioClientTransport({ command: GATEWAY, args, env: process.env });
  // The first start compiles the component.
  await client.connect(transport, { timeout: 900_000 });

  const { tools } = await client.listTools();
  assert.ok(tools.length >= 10);
  const faults = check(tools, { target: "openai-strict" }).filter(({ grade }) => grade === "error");
  assert.deepEqual(faults, []);

  // A strict model sends null for what it leaves out, and the server itself would refuse that.
  const links = await client.callTool({ name: "get-resource-links", arguments: { count: null } });
  assert.equal(links.content.filter(({ type }) => type === "resource_link").length, 3);
  const refused = await client.callTool({ name: "get-sum", arguments: { a: 1 } });
  assert.match(refused.content[0].text, /^Input validation error: \$\.b/);
  await assert.rejects(client.callTool({ name: "nothing" }), { code: -32602 });

  const progress = [];
  await client.callTool(
    { name: "trigger-long-running-operation", arguments: { duration: 0.3, steps: 3 } },
    undefined,
    { onprogress: (it) => progress.push(it.progress) },
  );
  assert.equal(progress[0], 1);
});

test("a line that is not JSON-RPC gets an error, and the next one is served", async (context) => {
  const { ask } = start(context, []);
  assert.equal((await ask("hello")).error.code, -32700);
  assert.equal((await ask([0xff])).error.code, -32700);
  assert.equal((await ask('{"id":1}')).error.code, -32600);
  assert.equal((await ask(`${call(2, "echo", { text: 7 })}\r`)).result.content[0].text, "7");
});

test("a held call is answered after the client has closed its output", async (context) => {
  const { send, leave, next, exited, log } = start(context, []);
  send(call(1, "echo", { text: "last" }));
  leave();
  assert.equal((await next()).result.content[0].text, "last");
  assert.equal(await exited, 0);
  assert.match(await log, /message-dropped/);
});

test("when the server dies, open requests get an error", async (context) => {
  const { ask, exited } = start(context, []);
  const { id, error } = await ask(call(1, "die"));
  assert.deepEqual([id, error.code], [1, -32603]);
  assert.match(error.message, /server ended.*3/);
  assert.equal(await exited, 1);
});

test("after a trap the instance is replaced", async (context) => {
  const { ask } = start(context, ["--max-memory", "24"]);
  const { id, error } = await ask(call(1, "echo", { text: "x".repeat(32 << 20) }));
  assert.deepEqual([id, error.code], [1, -32603]);
  assert.equal((await ask(call(2, "echo", { text: "again" }))).result.content[0].text, "again");
});

test("a wrong target or command is named at the start", async (context) => {
  for (const [options, command, words] of [
    [["--target", "gemeni"], TEST_SERVER, /gemeni.*gemini/],
    [[], ["./no-such-server"], /cannot start `.\/no-such-server`/],
  ]) {
    const { exited, log } = start(context, options, command);
    assert.equal(await exited, 1);
    assert.match(await log, words);
  }
});
