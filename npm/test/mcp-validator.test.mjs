// On a server, its own validator decides. Where it has none, the published schema does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { InMemoryTransport as MemoryV1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import {
  createMcpHandler,
  InMemoryTransport,
  McpServer,
  Server,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createFilter } from "toolshape";
import { withToolshape } from "toolshape/mcp";
import { z } from "zod";
import { listen, listenWith, signal, textOf, V1, V2, V2_2026 } from "./mcp/support.mjs";

const INFO = { name: "test", version: "1" };
const echo = (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] });

const inputSchema = z
  .object({
    tags: z.preprocess((it) => (typeof it === "string" ? it.split(",") : it), z.array(z.string())),
    code: z.string().regex(/^[a-z]+$/i),
    short: z.string().trim().max(5),
    size: z.int().catch(7),
    loud: z.string().transform((it) => `${it}!`),
    even: z.int().refine(async (it) => it % 2 === 0, "must be even"),
    fail: z.coerce.number(),
    steps: z.array(z.object({ dryRun: z.boolean().optional() })),
  })
  .partial();

function validating(sdk, runs) {
  const server = new (sdk === V1 ? McpServerV1 : McpServer)(INFO);
  server.registerTool("note.add", { inputSchema }, (args) => {
    runs.push(args);
    if (args.fail) throw new Error("Input validation error: the handler's own");
    return echo(args);
  });
  return server;
}

function lowLevel(sdk, runs) {
  const server = new (sdk === V1 ? ServerV1 : Server)(INFO, { capabilities: { tools: {} } });
  const schema = z.object({ even: z.int(), code: z.string().regex(/^\w+$/) }).partial();
  const tools = [{ name: "note.add", description: "Adds.", inputSchema: z.toJSONSchema(schema) }];
  server.setRequestHandler(sdk === V1 ? ListToolsRequestSchema : "tools/list", () => ({ tools }));
  server.setRequestHandler(sdk === V1 ? CallToolRequestSchema : "tools/call", ({ params }) => {
    runs.push(params.arguments);
    return echo(params.arguments);
  });
  return server;
}

async function inMemory(context, sdk, server, options) {
  const [near, far] = (sdk === V1 ? MemoryV1 : InMemoryTransport).createLinkedPair();
  await server.connect(withToolshape(far, options));
  return sdk.connect(context, near);
}

const shared = ({ target, ...hooks }) => ({ ...hooks, filter: createFilter({ target }) });

const overHandler = (sdk, arrange) => async (context, create, options) => {
  const handler = withToolshape(createMcpHandler(create), arrange?.(options) ?? options);
  return sdk.connect(context, sdk.http(await listenWith(context, handler)));
};

const overHttp = (sdk, Transport) => async (context, create, options) => {
  const sharing = shared(options);
  const url = await listen(context, async (incoming, response) => {
    const transport = withToolshape(new Transport({}), sharing);
    await create().connect(transport);
    await transport.handleRequest(incoming, response);
  });
  return sdk.connect(context, sdk.http(url));
};

function overServeStdio(context, create, options) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(create, { transport: withToolshape(far, options) });
  return V2_2026.connect(context, near);
}

const SETUPS = [
  ["a v1 transport", V1, (context, create, options) => inMemory(context, V1, create(), options)],
  ["a v2 transport", V2, (context, create, options) => inMemory(context, V2, create(), options)],
  ["v1 transports that share a filter", V1, overHttp(V1, StreamableHTTPServerTransport)],
  ["v2 transports that share a filter", V2, overHttp(V2, NodeStreamableHTTPServerTransport)],
  ["serveStdio", V2, overServeStdio],
  ["createMcpHandler", V2, overHandler(V2_2026)],
  ["createMcpHandler, with an older client", V2, overHandler(V2)],
  ["createMcpHandler, with a shared filter", V2, overHandler(V2_2026, shared)],
];

for (const [name, sdk, connect] of SETUPS) {
  /** Gives a function from arguments to what the handler got and what the client was told. */
  async function open(context, kind, hooks) {
    const runs = [];
    const client = await connect(context, () => kind(sdk, runs), { target: "anthropic", ...hooks });
    return async (args) => {
      const text = textOf(await sdk.call(client, "note_add", args));
      return { runs: runs.splice(0), text };
    };
  }

  test(`an McpServer's validator decides behind ${name}`, async (context) => {
    const [onRepairs, onRefusal] = [context.mock.fn(), context.mock.fn()];
    const call = await open(context, validating, { onRepairs, onRefusal });
    for (const [sent, received] of [
      [{ tags: "a,b" }, { tags: ["a", "b"] }],
      [{ code: "ABC" }, { code: "ABC" }],
      [{ short: "  abc   " }, { short: "abc" }],
      [{ size: "5" }, { size: 7 }],
      [
        { loud: "a", even: "4" },
        { loud: "a!", even: 4 },
      ],
    ]) {
      const { runs, text } = await call(sent);
      assert.deepEqual([runs, JSON.parse(text)], [[received], received]);
    }
    assert.equal(onRepairs.mock.callCount(), 1);

    assert.deepEqual(await call({ fail: "1" }), {
      runs: [{ fail: 1 }],
      text: "Input validation error: the handler's own",
    });
    for (const [sent, words] of [
      [{ even: "3" }, /must be even/],
      [{ code: "1" }, /^Input validation error: \$\.code: /],
      [{ even: 2 ** 62 }, /^Input validation error: \$\.even: /],
    ]) {
      const { runs, text } = await call(sent);
      assert.deepEqual(runs, []);
      assert.match(text, words);
    }
    assert.equal(onRefusal.mock.callCount(), 2);
  });

  test(`Zod gets no misspelt key to drop behind ${name}`, async (context) => {
    const call = await open(context, validating);
    const steps = [{ dryRun: true }];
    assert.deepEqual((await call({ steps: [{ dry_run: true }] })).runs, [{ steps }]);
    const forgiven = await call({ arguments: { Steps: [{ dry_run: true }], size: "5" } });
    assert.deepEqual(forgiven.runs, [{ steps, size: 7 }]);
    const { runs, text } = await call({ steps: [{ dry_run: true, dryRun: false }] });
    assert.deepEqual(runs, []);
    assert.match(text, /steps\[0\]\.dryRun: is given in two spellings/);
  });

  test(`the published schema guards a low-level Server behind ${name}`, async (context) => {
    const call = await open(context, lowLevel);
    assert.deepEqual((await call({ even: "4" })).runs, [{ even: 4 }]);
    for (const sent of [{ even: "many" }, { code: "José" }]) {
      const { runs, text } = await call(sent);
      assert.deepEqual(runs, []);
      assert.match(text, /^Input validation error: \$\./);
    }
  });
}

for (const sdk of [V1, V2]) {
  test(`a ${sdk.name} tool that is added or updated has its new validator`, async (context) => {
    const server = validating(sdk, []);
    const client = await inMemory(context, sdk, server);
    await client.listTools();
    const shape = (word) => (sdk === V1 ? { word } : z.object({ word }));
    const tool = server.registerTool("later", { inputSchema: shape(z.string().max(2)) }, echo);
    const call = async () => textOf(await sdk.call(client, "later", { word: " ab " }));
    assert.match(await call(), /^Input validation error/);
    tool.update({ paramsSchema: shape(z.string().trim().max(2)) });
    assert.equal(await call(), '{"word":"ab"}');
  });

  test(`a repaired call to a ${sdk.name} server can be cancelled`, async (context) => {
    const [running, aborted, abort] = [signal(), signal(), new AbortController()];
    const server = new (sdk === V1 ? McpServerV1 : McpServer)(INFO);
    server.registerTool("wait", { inputSchema }, (_, extra) => {
      (extra.mcpReq ?? extra).signal.addEventListener("abort", aborted.resolve);
      running.resolve();
      return aborted.then(() => ({ content: [] }));
    });
    const client = await inMemory(context, sdk, server);
    const cancelled = sdk.call(client, "wait", { even: "4" }, { signal: abort.signal });
    await running;
    abort.abort();
    await Promise.all([assert.rejects(cancelled), aborted]);
  });

  test(`with validate: false, a ${sdk.name} server gets any call that restores`, async (context) => {
    const client = await inMemory(context, sdk, lowLevel(sdk, []), { validate: false });
    const [{ name }] = (await client.listTools()).tools;
    assert.equal(textOf(await sdk.call(client, name, { even: "many" })), '{"even":"many"}');
  });

  test(`a ${sdk.name} client sends no integer that may have been rounded`, async (context) => {
    const runs = [];
    const [near, far] = (sdk === V1 ? MemoryV1 : InMemoryTransport).createLinkedPair();
    const server = new (sdk === V1 ? McpServerV1 : McpServer)(INFO);
    const anyId = z.object({ id: z.any().meta({ type: "integer" }) });
    server.registerTool("get", { inputSchema: anyId }, (args) => echo(runs.push(args)));
    await server.connect(far);
    const client = await sdk.connect(context, withToolshape(near));
    for (const id of [2 ** 53 + 2, "9007199254740993"]) {
      assert.equal((await sdk.call(client, "get", { id })).isError, true);
    }
    assert.deepEqual(runs, []);
  });
}
