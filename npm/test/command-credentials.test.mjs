// Where the operator's credentials go, who may use them, and what hiding them may change.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fromGraphQL } from "toolshape/graphql";
import { answerOf, httpServer, resultOf, sendJson, TOOL } from "./mcp/http-server.mjs";
import { listen, request, run, saveCatalog, start, TOOLSHAPE, textOf, V2 } from "./mcp/support.mjs";

const TOKEN = "t0p/s3cret-value";
const CLIENT_TOKEN = "0123456789abcdef-for-clients";
const variable = (name) => `\${${name}}`;
const CATALOG = fromGraphQL({ schema: "type Query { a: String }", operations: "query A { a }" });
const INITIALIZE = request(0, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
});

const ENV = { TOKEN, STAGE: "production", LOGIN: "ann.smith", APP_SECRET: "9f8e7d6c5b4a" };
const HEADERS = [
  `Authorization: Bearer ${variable("TOKEN")}`,
  `X-App: ${variable("APP_SECRET")}`,
  "X-Api-Key: k3y-of-ours",
  `X-Stage: ${variable("STAGE")}`,
  "X-Project-Key: CORE",
  "X-Space-Key: customer-success-2026a",
  "X-Auth-User: ann.smith@example.com",
  "X-Token: text",
].flatMap((header) => ["-H", header]);
const DATA =
  "CORE-1 is in production for customer-success-2026a, says the text of ann.smith@example.com";
const ECHO = `${DATA}: ${TOKEN} 9f8e7d6c5b4a k3y-of-ours`;
const REDACTED = `${DATA}: [redacted] [redacted] [redacted]`;

async function serveOnStdio(context, args) {
  const command = [...TOOLSHAPE, "serve", saveCatalog(context, CATALOG), ...args];
  const client = await V2.connect(context, V2.stdio(command, ENV));
  return () => V2.call(client, "A", {});
}

describe("credentials", { concurrency: 3, timeout: 180_000 }, () => {
  test("the proxy hides only sure secrets in data, and more in errors", async (context) => {
    const tools = [{ ...TOOL, description: ECHO }];
    const server = await httpServer(context, {
      "tools/list": ({ id }, response) => sendJson(response, resultOf(id, { tools })),
      "tools/call": ({ id }, response) =>
        sendJson(response, resultOf(id, { ...answerOf(id, ECHO).result, isError: id === "CORE" })),
    });
    const proxy = start(context, ["proxy", "--url", server.url, ...HEADERS], ENV);
    async function ask(message) {
      proxy.write(message);
      const { id, result } = JSON.parse(await proxy.read());
      assert.equal(id, message.id);
      return result;
    }
    await ask(INITIALIZE);
    assert.equal((await ask(request(1, "tools/list"))).tools[0].description, REDACTED);
    assert.equal(textOf(await ask(request(2, "tools/call", { name: "work" }))), REDACTED);
    const { content } = await ask(request("CORE", "tools/call", { name: "work" }));
    assert.equal(content[0].type, "text");
    assert.doesNotMatch(content[0].text, /CORE|production|s3cret/);
  });

  test("check and serve leave the user's data alone", async (context) => {
    const tools = [{ ...TOOL, name: "CORE_production" }];
    const { url } = await httpServer(context, {
      "tools/list": ({ id }, response) => sendJson(response, resultOf(id, { tools })),
    });
    const { stdout } = await run(context, ["check", "--url", url, ...HEADERS], { env: ENV });
    assert.match(stdout, /^CORE_production /m);

    const endpoint = await listen(context, (_, it) => sendJson(it, { data: { a: ECHO } }));
    const call = await serveOnStdio(context, ["--endpoint", endpoint, ...HEADERS]);
    assert.equal((await call()).structuredContent.data.a, REDACTED);
  });

  test("serve leaves partial data alone, and the name in a credential", async (context) => {
    const response = { data: { a: `${ECHO} ann.smith` }, errors: [{ message: "in production" }] };
    const endpoint = await listen(context, (_, it) => sendJson(it, response));
    const header = `X-Auth: ApiKey ${variable("LOGIN")}:${variable("TOKEN")}`;
    const call = await serveOnStdio(context, ["--endpoint", endpoint, ...HEADERS, "-H", header]);
    const { isError, structuredContent, content } = await call();
    const data = { a: `${REDACTED} ann.smith` };
    assert.deepEqual(structuredContent, { data, errors: [{ message: "in [redacted]" }] });
    assert.deepEqual([isError, JSON.parse(content[0].text)], [true, structuredContent]);
  });

  test("no redirect carries the operator's headers to another origin", async (context) => {
    const leaked = [];
    const other = await listen(context, ({ headers }, response) => {
      leaked.push(headers);
      response.end();
    });
    const statuses = [301, 302, 303, 307, 308];
    let redirects = 0;
    const redirect = (_, response) =>
      response.writeHead(statuses[redirects++ % statuses.length], { location: other }).end();
    const url = await listen(context, redirect);

    const call = await serveOnStdio(context, ["--endpoint", url, ...HEADERS]);
    for (const status of statuses) assert.match(textOf(await call()), new RegExp(`HTTP ${status}`));

    for (const status of statuses) {
      const checked = await run(context, ["check", "--url", url, ...HEADERS], { env: ENV });
      assert.equal(checked.status, 2);
      assert.match(checked.stderr, new RegExp(`HTTP ${status}.*not followed`));
    }

    const server = await httpServer(context, { ping: redirect, GET: redirect, DELETE: redirect });
    const proxy = start(context, ["proxy", "--url", server.url, ...HEADERS], ENV);
    proxy.write(INITIALIZE);
    proxy.write({ jsonrpc: "2.0", method: "notifications/initialized" });
    await Promise.all([proxy.read(), proxy.logged(/no event stream.*HTTP 30/)]);
    for (const id of statuses) {
      proxy.write(request(id, "ping"));
      assert.match(JSON.parse(await proxy.read()).error.message, /HTTP 30\d/);
    }
    proxy.child.stdin.end();
    await proxy.exited;
    assert.equal(server.all("DELETE")[0].headers["x-api-key"], "k3y-of-ours");
    assert.deepEqual(leaked, []);
  });

  test("the proxy follows a redirect within the origin", async (context) => {
    const url = await listen(context, ({ url, headers }, response) => {
      if (url === "/mcp") response.writeHead(307, { location: "/mcp/" }).end();
      else sendJson(response, resultOf(1, { stage: headers["x-stage"] }));
    });
    const input = JSON.stringify(request(1, "ping"));
    const args = ["proxy", "--url", `${url}/mcp`, ...HEADERS];
    const { stdout } = await run(context, args, { input, env: ENV });
    assert.deepEqual(JSON.parse(stdout).result, { stage: "production" });
  });

  test("serve refuses to listen beyond loopback without a usable token", async (context) => {
    const endpoint = await listen(context, () => {});
    const args = ["serve", saveCatalog(context, CATALOG), "--endpoint", endpoint, ...HEADERS];
    for (const [host, token, expected] of [
      ["0.0.0.0", "", /set TOOLSHAPE_CLIENT_TOKEN/],
      ["::", " ", /set TOOLSHAPE_CLIENT_TOKEN/],
      ["", "", /--host is empty/],
      ["0.0.0.0", "s3cret", /at least 16/],
      ["0.0.0.0", TOKEN, /also sent to the backend/],
    ]) {
      const env = { ...ENV, TOOLSHAPE_CLIENT_TOKEN: token };
      const { status, stderr } = await run(context, [...args, "--port=0", "--host", host], { env });
      assert.equal(status, 2);
      assert.match(stderr, expected);
      assert.doesNotMatch(stderr, /s3cret|serving|listening/);
    }
  });

  for (const host of ["0.0.0.0", "127.0.0.1"]) {
    test(`serve on ${host} checks the token of each request`, async (context) => {
      const received = [];
      const endpoint = await listen(context, ({ headers }, response) => {
        received.push(headers);
        sendJson(response, { data: { a: "yes" } });
      });
      const args = ["serve", saveCatalog(context, CATALOG), "--endpoint", endpoint, "--port=0"];
      const server = start(context, [...args, "--host", host], {
        TOOLSHAPE_CLIENT_TOKEN: CLIENT_TOKEN,
      });
      const url = `http://127.0.0.1:${(await server.logged(/:(\d+)\/mcp\n/))[1]}/mcp`;
      const requestInit = { headers: { authorization: `Bearer ${CLIENT_TOKEN}` } };
      const client = await V2.connect(context, V2.http(url, { requestInit }));
      assert.equal((await V2.call(client, "A", {})).structuredContent.data.a, "yes");

      const body = JSON.stringify(request(1, "tools/call", { name: "A" }));
      for (const authorization of ["", "Bearer", CLIENT_TOKEN, `Bearer ${CLIENT_TOKEN}x`]) {
        const headers = { authorization, "content-type": "application/json" };
        assert.equal((await fetch(url, { method: "POST", headers, body })).status, 401);
      }
      assert.equal((await fetch(url)).status, 401);
      assert.equal(received.length, 1);
      assert.doesNotMatch(JSON.stringify(received) + server.log(), /for-clients/);
    });
  }
});
