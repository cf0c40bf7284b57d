// Search mode, through the real clients of both SDKs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import module from "node:module";
import { describe, test } from "node:test";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createSchema, createYoga } from "graphql-yoga";
import { createFilter } from "toolshape";
import { fromGraphQL } from "toolshape/graphql";
import { withToolshape } from "toolshape/mcp";
import { bm25 } from "toolshape/search";
import { deployServer, RECEIVED } from "./mcp/deploy.mjs";
import {
  assertLegal,
  EVERYTHING,
  listen,
  listenWith,
  request,
  saveCatalog,
  start,
  TOOLSHAPE,
  textOf,
  V1,
  V2,
  V2_2026,
} from "./mcp/support.mjs";

const FIXED = ["find_tools", "describe_tool", "call_tool"];

const SCHEMA = "type Query { greet(name: String!, region: String): String, shelf(n: Int): Int }";
const shelves = Array.from({ length: 150 }, (_, n) => `query Shelf${n} { shelf(n: ${n}) }`);
const greet = `"""Welcomes a visitor"""
  query Greet($name: String!, $region: String) { greet(name: $name, region: $region) }`;
const CATALOG = fromGraphQL({
  schema: SCHEMA,
  operations: [...shelves, greet].join("\n"),
  headers: { region: "Region" },
  outputSchemas: true,
});

async function serveArguments(context) {
  const greeted = [];
  const Query = { greet: (_, args) => `Hello, ${greeted[greeted.push({ ...args }) - 1].name}` };
  const schema = createSchema({ typeDefs: SCHEMA, resolvers: { Query } });
  const url = await listen(context, createYoga({ schema, logging: false }));
  const file = saveCatalog(context, CATALOG);
  return { greeted, args: ["serve", file, "--endpoint", `${url}/graphql`, "--search"] };
}

async function assertListsFixedTools(client, target) {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    FIXED,
  );
  assertLegal(tools, target);
}

/** As a model under `openai-strict` writes it. */
async function findAndGreet(sdk, client, greeted) {
  await assertListsFixedTools(client, "openai-strict");
  const found = await sdk.call(client, "find_tools", { query: "welcome visitors", limit: null });
  assert.equal(textOf(found), "Greet: Welcomes a visitor");
  const tool = JSON.parse(textOf(await sdk.call(client, "describe_tool", { name: "Greet" })));
  assert.deepEqual(tool.inputSchema.required, ["name"]);

  const call = (args) =>
    sdk.call(client, "call_tool", { name: "Greet", arguments: JSON.stringify(args) });
  const result = await call({ name: "Ada", region: "eu" });
  assert.deepEqual(result.structuredContent, { data: { greet: "Hello, Ada" } });
  const refused = await call({ region: "eu" });
  assert.equal(refused.isError, true);
  assert.match(textOf(refused), /\$\.name: /);
  await call({ Name: "Bo" });
  assert.deepEqual(greeted, [{ name: "Ada", region: "eu" }, { name: "Bo" }]);
}

describe("search", { concurrency: 2, timeout: 180_000 }, () => {
  for (const sdk of [V1, V2_2026]) {
    test(`serve on stdio, with a client of ${sdk.name}`, async (context) => {
      const { args, greeted } = await serveArguments(context);
      const transport = sdk.stdio([...TOOLSHAPE, ...args, "-t", "openai-strict"]);
      await findAndGreet(sdk, await sdk.connect(context, transport), greeted);
    });
  }

  test("serve on HTTP", async (context) => {
    const { args, greeted } = await serveArguments(context);
    const server = start(context, [...args, "-t", "openai-strict", "--port", "0"]);
    const [url] = await server.logged(/http:\S+\/mcp/);
    for (const sdk of [V1, V2_2026]) {
      greeted.length = 0;
      await findAndGreet(sdk, await sdk.connect(context, sdk.http(url)), greeted);
    }
    assert.doesNotMatch(server.log(), /in one request/);
  });

  test("proxy, before the reference server", async (context) => {
    const command = [...TOOLSHAPE, "proxy", "--search", "--", ...EVERYTHING];
    const client = await V2.connect(context, V2.stdio(command));
    await assertListsFixedTools(client, "portable");
    const found = textOf(await V2.call(client, "find_tools", { query: "sum two numbers" }));
    const [name] = found.split(":");
    const call = (args) => V2.call(client, "call_tool", { name, arguments: args });
    assert.match(textOf(await call({ a: 2, b: "3" })), /\b5\b/);
    assert.match(textOf(await call({ a: 2 })), /\$\.b: /);
  });

  test("the adapter, on an HTTP handler", async (context) => {
    const options = { target: "gemini", search: bm25 };
    const url = await listenWith(context, withToolshape(createMcpHandler(deployServer), options));
    const client = await V2_2026.connect(context, V2_2026.http(url));
    await assertListsFixedTools(client, "gemini");
    const found = await V2_2026.call(client, "find_tools", { query: "deploy" });
    const [name] = textOf(found).split(":");
    const args = { name, arguments: JSON.stringify(RECEIVED.args) };
    assert.deepEqual(JSON.parse(textOf(await V2_2026.call(client, "call_tool", args))), RECEIVED);
  });
});

function searchWith(ranker) {
  const filter = createFilter({ search: ranker });
  filter.clientSent(request(1, "tools/list"));
  const tools = ["a", "b"].map((name) => ({ name, inputSchema: { type: "object" } }));
  filter.serverSent({ jsonrpc: "2.0", id: 1, result: { tools } });
  const find = request(2, "tools/call", { name: "find_tools", arguments: { query: "x" } });
  return filter.clientSent(find).deliveries[0].message;
}

test("a ranker of one's own is used, and its failures reach the client", () => {
  assert.equal(textOf(searchWith({ index: () => () => [1, 7, 0] }).result), "b\na");
  const broken = searchWith({ index: () => assert.fail("no model") });
  assert.equal(broken.error.message, "the search failed: no model");
  assert.match(searchWith({ index: () => async () => [0] }).error.message, /not in a promise/);
  for (const search of [true, null, () => []]) {
    assert.throws(() => withToolshape({ send() {} }, { search }), /bm25.*toolshape\/search/);
  }
});

const skip = module.registerHooks === undefined && "this Node cannot tell what it loads";

test("the root import loads neither the ranker nor the tokenizer", { skip }, () => {
  const program = `import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) });
    await import("toolshape");
    await import("toolshape/mcp");`;
  const options = { cwd: import.meta.dirname, encoding: "utf8" };
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", program], options);
  assert.match(loaded, /dist\/shared\/engine\.js/);
  assert.doesNotMatch(loaded, /generators|search\.js|gpt-tokenizer/);
});
