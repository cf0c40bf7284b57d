import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { InMemoryTransport as MemoryV1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server as ServerV1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  createMcpHandler,
  InMemoryTransport,
  McpServer,
  Server,
} from "@modelcontextprotocol/server";
import { createFilter, fit, targetForClient } from "toolshape";
import { defineTool } from "toolshape/compose";
import { fromGraphQL } from "toolshape/graphql";
import { registerTools, withToolshape } from "toolshape/mcp";
import { z } from "zod";
import { DEPLOY, DEPLOY_NAME, deployServer, RECEIVED, WRITTEN } from "./mcp/deploy.mjs";
import { exerciseEverything, exerciseFilesystem, PAIRS } from "./mcp/reference.mjs";
import {
  assertLegal,
  DEPLOY_ON_STDIO,
  EVERYTHING,
  FILESYSTEM,
  listen,
  listenWith,
  request,
  SCRIPTED,
  signal,
  temporaryFolder,
  textOf,
  V1,
  V2,
  V2_2026,
} from "./mcp/support.mjs";

const INFO = { name: "test", version: "1" };
const GEMINI = { target: "gemini" };
const deploy = async (sdk, client, args = WRITTEN) =>
  JSON.parse(textOf(await sdk.call(client, DEPLOY_NAME, args)));

async function inMemory(context, sdk, server, options, clientOptions) {
  const [near, far] = (sdk === V1 ? MemoryV1 : InMemoryTransport).createLinkedPair();
  await server.connect(withToolshape(far, options));
  return sdk.connect(context, near, clientOptions);
}

function searchServer(sdk) {
  const server = new (sdk === V1 ? McpServerV1 : McpServer)(INFO);
  const inputSchema = z.object({ query: z.string().min(2), limit: z.number().int().optional() });
  server.registerTool("search", { inputSchema }, (args, extra) => ({
    content: [{ type: "text", text: JSON.stringify({ ...args, user: extra.authInfo?.clientId }) }],
  }));
  return server;
}

function post(handler, body, headers = {}, options = undefined) {
  const accept = "application/json, text/event-stream";
  const init = {
    method: "POST",
    body,
    headers: { "content-type": "application/json", accept, ...headers },
  };
  return handler.fetch(new Request("http://localhost/mcp", init), options);
}

for (const [sdk, target] of PAIRS) {
  test(`a ${sdk.name} client uses the reference servers under ${target}`, async (context) => {
    const folder = temporaryFolder(context);
    const connect = (command) =>
      sdk.connect(context, withToolshape(sdk.stdio(command), { target }));
    await exerciseEverything(sdk, await connect(EVERYTHING), target);
    await exerciseFilesystem(sdk, await connect([...FILESYSTEM, folder]), target, folder);
  });
}

for (const sdk of [V1, V2]) {
  test(`a ${sdk.name} server gets restored calls, and the hooks get the rest`, async (context) => {
    const heard = { findings: [], repairs: [], refusals: [] };
    const server = searchServer(sdk);
    const client = await inMemory(context, sdk, server, {
      target: "openai-strict",
      onFindings: (findings) => heard.findings.push(...findings),
      onRepairs: (repairs) => heard.repairs.push(...repairs),
      onRefusal: (refusal) => heard.refusals.push(refusal),
    });
    const search = async (args) => textOf(await sdk.call(client, "search", args));
    const early = await Promise.all([
      search({ query: "ab", limit: null }),
      search({ query: "cd", limit: "5" }),
    ]);
    assert.deepEqual(early, ['{"query":"ab"}', '{"query":"cd","limit":5}']);
    assert.match(await search({ query: "a", limit: null }), /\$\.query/);
    await assert.rejects(sdk.call(client, "nothing", {}), { code: -32602 });
    assertLegal((await client.listTools()).tools, "openai-strict");

    assert.ok(heard.findings.some(({ tool }) => tool === "search"));
    assert.deepEqual(
      heard.repairs.map(({ pointer }) => pointer),
      ["/limit"],
    );
    assert.deepEqual(
      heard.refusals.map(({ tool, errors }) => [tool, errors[0].keyword]),
      [
        ["search", "minLength"],
        ["nothing", "tool"],
      ],
    );

    server.registerTool("later", {}, () => ({ content: [{ type: "text", text: "here" }] }));
    assert.equal(textOf(await sdk.call(client, "later", {})), "here");
  });

  test(`a ${sdk.name} client lists a server that has malformed tools`, async (context) => {
    const logged = context.mock.method(console, "error", () => {});
    const transport = withToolshape(sdk.stdio(SCRIPTED), GEMINI);
    const client = await sdk.connect(context, transport);
    assert.equal(typeof transport.pid, "number");
    const { tools } = await client.listTools();
    assert.equal(tools[0].name, "echo");
    assert.ok(!tools.some(({ name }) => name === "broken"));
    assert.deepEqual([tools[1].name, "description" in tools[1]], ["undescribed", false]);
    assert.match(logged.mock.calls[0].arguments[0], /^toolshape: error\[.+\] broken: /);
  });
}

test("on 2026-07-28, the adapter works on either end of stdio", async (context) => {
  const transports = [
    V2.stdio([...DEPLOY_ON_STDIO, "gemini"]),
    withToolshape(V2.stdio(DEPLOY_ON_STDIO), GEMINI),
  ];
  for (const transport of transports) {
    const client = await V2_2026.connect(context, transport);
    assert.deepEqual((await deploy(V2, client)).args, RECEIVED.args);
    assert.match(textOf(await V2.call(client, DEPLOY_NAME, {})), /region/);
  }
});

test("a hook that fails costs nobody an answer", async (context) => {
  const logged = context.mock.method(console, "error", () => {});
  const client = await inMemory(context, V2, searchServer(V2), {
    target: "openai-strict",
    onFindings: () => assert.fail("at once"),
    onRefusal: async () => assert.fail("later"),
  });
  assert.equal((await V2.call(client, "search", {})).isError, true);
  await client.ping();
  assert.deepEqual(
    logged.mock.calls.map((call) => call.arguments[1].message),
    ["at once", "later"],
  );
});

test("a client's name chooses the target only on request", async (context) => {
  const listed = async (clientName, targetByClient) => {
    const client = await inMemory(
      context,
      V2,
      deployServer(),
      { target: "mcp", targetByClient },
      { clientName },
    );
    return (await client.listTools()).tools[0].inputSchema;
  };
  const under = (target) => fit(DEPLOY, { target }).tools[0].inputSchema;
  assert.deepEqual(await listed("gemini-cli-mcp-client", false), under("mcp"));
  assert.deepEqual(
    await listed("gemini-cli-mcp-client", true),
    under(targetForClient("gemini-cli-mcp-client")),
  );
  assert.deepEqual(await listed("someone-new", true), under("portable"));
});

test("a mistake in the options is reported at once", () => {
  const [transport] = InMemoryTransport.createLinkedPair();
  assert.throws(() => withToolshape(transport, { target: "nope" }), { kind: "invalid-option" });
  assert.throws(() => withToolshape(transport, { onFinding() {} }), /onFinding/);
  assert.throws(
    () => withToolshape(transport, { filter: createFilter(), target: "mcp" }),
    /createFilter/,
  );
  assert.throws(() => withToolshape(new McpServer(INFO)), /takes a transport/);
});

test("a client sends the header that gemini could not be told of", async (context) => {
  const url = await listenWith(
    context,
    createMcpHandler(() => deployServer()),
  );
  const client = await V2_2026.connect(context, withToolshape(V2.http(url), GEMINI));
  assert.deepEqual(await deploy(V2, client), RECEIVED);
  assert.doesNotMatch(JSON.stringify(await client.listTools()), /x-mcp-header/);
  assert.deepEqual(await deploy(V2, client), RECEIVED);
});

test("a held call fails with the transport's own error, and the next one works", async (context) => {
  const handler = createMcpHandler(() => deployServer());
  let isDown = false;
  const fetch = (it) => (isDown ? new Response("closed", { status: 503 }) : handler.fetch(it));
  const client = await V2_2026.connect(
    context,
    withToolshape(V2.http(await listenWith(context, { fetch })), GEMINI),
  );
  isDown = true;
  await assert.rejects(deploy(V2, client), { status: 503 });
  isDown = false;
  assert.deepEqual(await deploy(V2, client), RECEIVED);
});

for (const sdk of [V1, V2_2026]) {
  test(`a held call that ${sdk.name} cancels does not hold up the next`, async (context) => {
    const handler = createMcpHandler(() => deployServer());
    const asked = signal();
    let lists = 0;
    const fetch = async (it) => {
      const isList = (await it.clone().text()).includes("tools/list");
      if (!isList || lists++ > 0) return handler.fetch(it);
      asked.resolve();
      return signal();
    };
    const client = await sdk.connect(
      context,
      withToolshape(sdk.http(await listenWith(context, { fetch })), GEMINI),
    );
    const abort = new AbortController();
    const cancelled = sdk.call(client, DEPLOY_NAME, WRITTEN, { signal: abort.signal });
    await asked;
    abort.abort();
    await assert.rejects(cancelled);
    assert.deepEqual((await deploy(sdk, client)).args, RECEIVED.args);
  });
}

for (const sdk of [V1, V2, V2_2026]) {
  test(`a ${sdk.name} client uses createMcpHandler behind the adapter`, async (context) => {
    const url = await listenWith(
      context,
      withToolshape(
        createMcpHandler(() => deployServer()),
        GEMINI,
      ),
    );
    const client = await sdk.connect(context, sdk.http(url));
    assert.deepEqual(await deploy(sdk, client), RECEIVED);
    assertLegal((await client.listTools()).tools, "gemini");
    assert.match(textOf(await sdk.call(client, DEPLOY_NAME, {})), /region/);
  });
}

test("the handler judges each call by its caller's list, unless a filter is shared", async () => {
  let servers = 0;
  const create = ({ authInfo }) => {
    servers++;
    const region = { type: "string", enum: [authInfo.clientId] };
    return deployServer({}, { type: "object", properties: { region } });
  };
  const call = async (handler, clientId) => {
    const body = request(1, "tools/call", { name: DEPLOY_NAME, arguments: { region: clientId } });
    return (await post(handler, JSON.stringify(body), {}, { authInfo: { clientId } })).text();
  };
  const separate = withToolshape(createMcpHandler(create), GEMINI);
  const answers = await Promise.all(["ann", "bob", "ann"].map((user) => call(separate, user)));
  answers.push(await call(separate, "bob"));
  assert.deepEqual(
    answers.map((it) => /user\W+(\w+)/.exec(it)?.[1]),
    ["ann", "bob", "ann", "bob"],
  );

  const shared = withToolshape(createMcpHandler(create), { filter: createFilter(GEMINI) });
  await call(shared, "ann");
  servers = 0;
  assert.match(await call(shared, "ann"), /user\W+ann/);
  assert.equal(servers, 1);
});

test("the handler passes a cancellation on, also after a garbage collection", async (context) => {
  const [running, aborted, abort] = [signal(), signal(), new AbortController()];
  const create = () => {
    const server = new McpServer(INFO);
    server.registerTool("wait", {}, ({ mcpReq }) => {
      mcpReq.signal.addEventListener("abort", aborted.resolve);
      running.resolve();
      return aborted.then(() => ({ content: [] }));
    });
    return server;
  };
  const url = await listenWith(context, withToolshape(createMcpHandler(create)));
  const client = await V2_2026.connect(context, V2.http(url));
  const cancelled = V2.call(client, "wait", {}, { signal: abort.signal });
  await running;
  await new Promise(setImmediate);
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  abort.abort();
  await Promise.all([assert.rejects(cancelled), aborted]);
});

test("the handler refuses bad requests with the right status", async () => {
  const inner = createMcpHandler(() => deployServer());
  const handler = withToolshape(inner, { target: "mcp", maxRequestBodySize: 1000 });
  assert.equal(handler.notify, inner.notify);
  const [{ name }] = fit(DEPLOY, { target: "mcp" }).tools;
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const body = JSON.stringify(
    request(1, "tools/call", { name, arguments: { region: "eu" }, _meta }),
  );
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": name,
  };
  const answer = async (...args) => {
    const response = await post(handler, ...args);
    const { id, error } = await response.json();
    return [response.status, id, error?.code];
  };
  assert.deepEqual(await answer(body, { ...headers, "mcp-param-region": "eu" }), [
    200,
    1,
    undefined,
  ]);
  assert.deepEqual(await answer(body, { ...headers, "mcp-param-region": "us" }), [400, 1, -32020]);
  assert.deepEqual(await answer(body, headers), [400, 1, -32020]);
  assert.deepEqual(await answer(body, { "content-type": "text/plain" }), [415, 1, -32000]);
  assert.deepEqual(await answer("{"), [400, null, -32700]);
  assert.equal((await post(handler, "null")).status, 400);
  assert.equal((await post(handler, `[${body}]`)).status, 400);
  assert.deepEqual(await answer(body.padEnd(1001)), [413, null, -32600]);
});

test("a call that was held keeps its caller, on a v1 server without sessions", async (context) => {
  const url = await listen(context, async (incoming, response) => {
    const transport = withToolshape(new StreamableHTTPServerTransport({}), {
      target: "openai-strict",
    });
    await searchServer(V1).connect(transport);
    await transport.handleRequest(Object.assign(incoming, { auth: { clientId: "ann" } }), response);
  });
  const client = await V1.connect(context, V1.http(url));
  assert.equal(
    textOf(await V1.call(client, "search", { query: "ab", limit: null })),
    '{"query":"ab","user":"ann"}',
  );
});

test("renaming a tool keeps its scope challenge", async (context) => {
  const scopeChallenge = ({ authInfo }) =>
    authInfo.scopes.includes("ship") ? undefined : { scopes: ["ship"] };
  const filter = createFilter(GEMINI);
  let scopes = [];
  const url = await listen(context, async (incoming, response) => {
    const transport = withToolshape(new NodeStreamableHTTPServerTransport({}), { filter });
    await deployServer({ scopeChallenge }).connect(transport);
    await transport.handleRequest(Object.assign(incoming, { auth: { scopes } }), response);
  });
  const client = await V1.connect(context, V1.http(url));
  await assert.rejects(deploy(V1, client), /insufficient_scope: this tool needs ship/);
  await assert.rejects(deploy(V1, client), { code: 403 });
  scopes = ["ship"];
  assert.deepEqual((await deploy(V1, client)).args, RECEIVED.args);

  const handler = withToolshape(
    createMcpHandler(() => deployServer({ scopeChallenge })),
    GEMINI,
  );
  const body = JSON.stringify(request(1, "tools/call", { name: DEPLOY_NAME, arguments: WRITTEN }));
  assert.equal((await post(handler, body, {}, { authInfo: { scopes: [] } })).status, 403);
});

const greet = defineTool({
  name: "greet",
  description: "Greets.",
  input: { type: "object", properties: { name: { type: "string", default: "world" } } },
  output: { type: "string" },
  annotations: { readOnlyHint: true },
  handler: ({ name }, extra) => `${name}, ${(extra.signal ?? extra.mcpReq.signal).aborted}`,
});
const catalog = fromGraphQL({
  schema: "type Query { double(n: Int!): Int }",
  operations: "query Double($n: Int!) { double(n: $n) }",
});

for (const [sdk, Kind] of [
  [V1, McpServerV1],
  [V1, ServerV1],
  [V2, McpServer],
  [V2, Server],
]) {
  test(`registerTools serves tools and a catalog on ${sdk.name}'s ${Kind.name}`, async (context) => {
    const server = new Kind(INFO);
    registerTools(server, [greet]);
    registerTools(server, catalog, {
      send({ variables: { n } }, { signal }) {
        signal.throwIfAborted();
        if (n < 0) throw new Error("the backend is down");
        return { data: { double: n * 2 } };
      },
    });
    assert.throws(() => registerTools(server, [greet]), /already registered/);
    const client = await inMemory(context, sdk, server, { target: "openai-strict" });
    const { tools } = await client.listTools();
    assertLegal(tools, "openai-strict");
    assert.deepEqual(
      tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]),
      [
        ["greet", true],
        ["Double", true],
      ],
    );
    assert.equal(
      (await sdk.call(client, "greet", { name: null })).structuredContent.data,
      "world, false",
    );
    assert.deepEqual((await sdk.call(client, "Double", { n: 4 })).structuredContent, {
      data: { double: 8 },
    });
    const failed = await sdk.call(client, "Double", { n: -1 });
    assert.deepEqual([failed.isError, textOf(failed)], [true, "the backend is down"]);
  });
}

test("registerTools adds to a v2 server's own tools, and says what it cannot do", async (context) => {
  const server = searchServer(V2);
  registerTools(server, [greet]);
  const { tools } = await (await inMemory(context, V2, server)).listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["search", "greet"],
  );
  assert.throws(() => registerTools(searchServer(V1), [greet]), /tools of its own/);
  assert.throws(() => registerTools(new Server(INFO), [DEPLOY]), /defineTool/);
  assert.throws(() => registerTools(new Server(INFO), catalog), /send/);
});
