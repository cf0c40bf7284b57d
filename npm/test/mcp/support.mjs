// Clients of both SDKs, and servers on loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { check } from "toolshape";

export const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const packaged = (name) =>
  path(`../../../node_modules/@modelcontextprotocol/${name}/dist/index.js`);

export const TOOLSHAPE = [process.execPath, path("../../dist/cli/main.js")];
export const EVERYTHING = [process.execPath, packaged("server-everything")];
export const FILESYSTEM = [process.execPath, packaged("server-filesystem")];
export const DEPLOY_ON_STDIO = [process.execPath, path("deploy-on-stdio.mjs")];
export const SCRIPTED = [process.execPath, path("scripted-server.mjs")];

function sdk(name, Client, Stdio, Http, defaults) {
  return {
    name,
    stdio: ([command, ...args], env) => new Stdio({ command, args, env, stderr: "ignore" }),
    http: (url, options) => new Http(new URL(url), options),
    /** A connected client, which is closed when the test ends. */
    async connect(context, transport, { clientName = "test", setUp, ...options } = {}) {
      const client = new Client({ name: clientName, version: "1" }, { ...defaults, ...options });
      setUp?.(client);
      context.after(() => client.close());
      await client.connect(transport);
      return client;
    },
    call: (client, name, args, options) =>
      Client === ClientV1
        ? client.callTool({ name, arguments: args }, undefined, options)
        : client.callTool({ name, arguments: args }, options),
  };
}

export const V1 = sdk("v1", ClientV1, StdioV1, HttpV1);
export const V2 = sdk("v2", v2.Client, StdioV2, v2.StreamableHTTPClientTransport);
export const V2_2026 = sdk(
  "v2 on 2026-07-28",
  v2.Client,
  StdioV2,
  v2.StreamableHTTPClientTransport,
  {
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  },
);

/** Serves a Node request listener until the test ends, and gives its URL. */
export async function listen(context, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export const listenWith = (context, handler) => listen(context, toNodeHandler(handler));

/** The URL of a server of our own that has just been closed. */
export async function closedUrl() {
  let close;
  const url = await listen({ after: (it) => (close = it) }, () => {});
  close();
  return url;
}

export function temporaryFolder(context) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolshape-")));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Saves it as a Windows editor would, and gives the file's path. */
export function saveCatalog(context, catalog) {
  const file = join(temporaryFolder(context), "catalog.JSON");
  writeFileSync(file, `\uFEFF${JSON.stringify(catalog, null, 2).replaceAll("\n", "\r\n")}`);
  return file;
}

/** Starts the command, to be spoken to line by line. */
export function start(context, args, env = {}) {
  const child = spawn(TOOLSHAPE[0], [TOOLSHAPE[1], ...args], { env: { ...process.env, ...env } });
  context.after(() => child.kill());
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  let lines;
  return {
    child,
    exited: once(child, "close").then(([code]) => code),
    log: () => log,
    async logged(pattern) {
      while (!pattern.test(log)) await once(child.stderr, "data");
      return pattern.exec(log);
    },
    write: (message) =>
      child.stdin.write(`${typeof message === "string" ? message : JSON.stringify(message)}\n`),
    async read() {
      lines ??= createInterface(child.stdout)[Symbol.asyncIterator]();
      return (await lines.next()).value;
    },
  };
}

/** Runs the command to its end. */
export async function run(context, args, { input = "", env } = {}) {
  const { child, exited, log } = start(context, args, env);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, status] = await Promise.all([text(child.stdout), exited]);
  return { status, stdout, stderr: log() };
}

export const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });

export const textOf = (result) => result.content.map(({ text }) => text).join("");

export function assertLegal(tools, target) {
  assert.ok(tools.length > 0);
  assert.deepEqual(
    check(tools, { target }).filter(({ grade }) => grade === "error"),
    [],
  );
}

/** A promise, with `resolve` as its method. */
export function signal() {
  let resolve;
  const promise = new Promise((it) => {
    resolve = it;
  });
  return Object.assign(promise, { resolve });
}
