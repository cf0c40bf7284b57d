// The example gateway, as a process between a client and a server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { check } from "toolshape";

const path = (specifier) => fileURLToPath(import.meta.resolve(specifier));
const GATEWAY = process.env.TOOLSHAPE_GATEWAY ?? path("../../target/host/examples/gateway");
const EVERYTHING = path("@modelcontextprotocol/server-everything/dist/index.js");

test("the SDK's client lists and calls the tools of server-everything", async (context) => {
  const client = new Client({ name: "test", version: "1" });
  context.after(() => client.close());
  const args = ["openai-strict", process.execPath, EVERYTHING];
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
