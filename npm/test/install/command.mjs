// The installed `toolshape` command, started as a host would start it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import { run } from "./project.mjs";

/** Calls through `proxy` in front of `serve`, and lists through `serve` for gRPC over HTTP. */
export async function assertCommandsWork(project, env = {}) {
  await run(project, "node", ["catalogs.js"], env);
  const backend = createServer((_request, response) => {
    response.setHeader("content-type", "application/json").end('{"data":{"title":"Emma"}}');
  });
  await once(backend.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${backend.address().port}`;
  try {
    const serve = ["toolshape", "serve", "books.json", "--endpoint", `http://${address}`];
    const books = await converse(project, env, ["proxy", "--target", "gemini", "--", ...serve], {
      "tools/list": {},
      "tools/call": { name: "GetTitle", arguments: { id: "b1" } },
    });
    assert.equal(books["tools/list"].tools[0].name, "GetTitle");
    assert.match(books["tools/call"].content[0].text, /Emma/);

    const grpc = ["serve", "shelves.json", "--endpoint", `grpc://${address}`, "--port", "0"];
    assert.match(await listOverHttp(project, env, grpc), /"name":"Add"/);
  } finally {
    backend.close();
  }
}

/** The rest, and each package that is bundled for one of them, against a real gRPC server. */
export async function assertEveryCommandWorks(project) {
  const toolshape = (...args) => run(project, "node_modules/.bin/toolshape", args);
  const names = async (...args) => JSON.parse(await toolshape(...args)).tools.map((it) => it.name);
  const files = {
    "schema.graphql": "type Query { title: String }",
    "title.graphql": "query GetTitle { title }",
    "tides.yaml": "openapi: 3.1.0\npaths: { /tides: { get: { operationId: tides } } }",
    "tool.yaml": "name: tool\ninputSchema: { type: object }",
    "tool.jsonc": '{ "name": "tool", /* It takes nothing. */ "inputSchema": { "type": "object" } }',
    "shelf.proto": `syntax = "proto3";
      message Book { string title = 1; }
      service Shelf { rpc Add(Book) returns (Book); }`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);

  assert.match(await toolshape("targets"), /openai-strict/);
  assert.deepEqual(await names("graphql", "--schema", "schema.graphql", "title.graphql"), [
    "GetTitle",
  ]);
  assert.deepEqual(await names("openapi", "tides.yaml"), ["tides"]);
  assert.deepEqual(await names("protobuf", "shelf.proto"), ["Add"]);
  for (const file of ["tool.yaml", "tool.jsonc"])
    assert.deepEqual(await names("fit", file), ["tool"]);
  assert.match(await toolshape("diff", "--json", "tool.yaml", "tool.jsonc"), /^\[\]$/m);

  const definition = loadSync(join(project, "shelf.proto"));
  const backend = new Server();
  backend.addService(definition.Shelf, {
    Add: ({ request }, reply) => reply(null, { title: `${request.title}, shelved` }),
  });
  new ReflectionService(definition).addToServer(backend);
  const bind = promisify(backend.bindAsync.bind(backend));
  const endpoint = `grpc://127.0.0.1:${await bind("127.0.0.1:0", ServerCredentials.createInsecure())}`;
  try {
    const catalog = await toolshape("protobuf", "--reflect", endpoint, "--encoding", "binary");
    writeFileSync(join(project, "reflected.json"), catalog);
    assert.deepEqual(await names("fit", "reflected.json"), ["Add"]);
    assert.equal(JSON.parse(await toolshape("call", "reflected.json", "Add", "{}")).ok, true);

    const serve = ["serve", "reflected.json", "--endpoint", endpoint];
    const added = await converse(project, {}, serve, {
      "tools/call": { name: "Add", arguments: { title: "Emma" } },
    });
    assert.match(added["tools/call"].content[0].text, /Emma, shelved/);

    const check = ["check", "--target", "mcp", "--tokens"];
    const [cost] = JSON.parse(
      await toolshape(...check, "--", "node_modules/.bin/toolshape", ...serve),
    );
    assert.equal(cost.tool, "Add");
    assert.ok(cost.tokens > 0);
  } finally {
    backend.forceShutdown();
  }
}

/** `requests` has the parameters for each method, and the answer has the results. */
async function converse(cwd, env, args, requests) {
  const options = { cwd, env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn("npx", ["--no", "--", "toolshape", ...args], options);
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (method, params) => {
    send({ id: method, method, params });
    const { value } = await lines.next();
    return JSON.parse(value ?? "{}").result ?? assert.fail(`${method} was answered with ${value}`);
  };
  try {
    const clientInfo = { name: "test", version: "1" };
    await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    send({ method: "notifications/initialized" });
    const results = {};
    for (const [method, params] of Object.entries(requests)) {
      results[method] = await ask(method, params);
    }
    return results;
  } finally {
    child.stdin.end();
    await closed;
  }
}

async function listOverHttp(cwd, env, args) {
  const options = { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] };
  const child = spawn("node_modules/.bin/toolshape", args, options);
  try {
    let log = "";
    for await (const line of createInterface(child.stderr)) {
      log += `${line}\n`;
      const [, url] = /listening on (\S+)/.exec(line) ?? [];
      if (!url) continue;
      const accept = "application/json, text/event-stream";
      const headers = { accept, "content-type": "application/json" };
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
      return await (await fetch(url, { method: "POST", headers, body })).text();
    }
    assert.fail(log);
  } finally {
    child.kill();
  }
}
